#pragma once

#include <string>
#include <string_view>

/// Paths as text. A normalised path is absolute and has no `.`, `..`, doubled or final slash.
namespace scriptlint::paths {

/// Normalises `path`, which is relative to the absolute folder `base` unless it starts with `/`.
std::string resolve(std::string_view base, std::string_view path);
/// Normalises a path that is relative to the working directory.
std::string absolute(std::string_view path);

std::string join(std::string_view folder, std::string_view name);
/// The root is its own parent.
std::string_view parent(std::string_view path);
std::string_view name(std::string_view path);
/// Whether `path` is `folder` or lies under it.
bool is_within(std::string_view path, std::string_view folder);
/// What follows `folder` and its slash, for a path within it.
std::string_view relative(std::string_view path, std::string_view folder);

}  // namespace scriptlint::paths
