#pragma once

#include <cstddef>

/// A file past one of these limits is refused. docs/limits.md lists them for users.
namespace scriptlint::syntax {

/// These two are CPython's own.
inline constexpr size_t max_bracket_depth = 200;
inline constexpr size_t max_indent_depth = 100;

/// No tree is deeper than this, so a walk over one may recurse. Each operator of a chain and each
/// `elif` is a level.
inline constexpr size_t max_tree_depth = 500;

inline constexpr size_t max_file_tokens = 2'000'000;
/// For one top-level statement, such as a class, which is parsed in one piece.
inline constexpr size_t max_statement_tokens = 300'000;

}  // namespace scriptlint::syntax
