#pragma once

#include <cstddef>

/// A file past one of these limits is refused. docs/limits.md lists them for users.
namespace scriptlint::syntax {

/// These two are CPython's own.
inline constexpr size_t max_bracket_depth = 200;
inline constexpr size_t max_indent_depth = 100;

/// No tree is deeper than this, so a walk over one may recurse. Each operator of a chain and each
/// `elif` is a level.
inline constexpr size_t max_tree_depth = 750;

inline constexpr size_t max_file_tokens = 2'000'000;
/// For one statement or item, not counting what its blocks and plain brackets hold. In bytes of
/// its skeleton, which has about one for each token.
inline constexpr size_t max_piece_size = 100'000;

}  // namespace scriptlint::syntax
