#pragma once

#include <string>
#include <string_view>

/// Paths as text. A normalised path starts with a slash and has no `.`, `..`, doubled or final
/// slash. On Windows it is `/C:/folder`, or `//server/share/folder`.
namespace scriptlint::paths {

/// Whether a path, as a user or a program writes it here, needs no folder to start from.
bool is_absolute(std::string_view path);
/// Normalises `path`, which is relative to the normalised folder `base` unless it is absolute.
std::string resolve(std::string_view base, std::string_view path);
/// Normalises a path that is relative to the working directory.
std::string absolute(std::string_view path);
/// The path that an environment variable holds, normalised. Empty when it is not set.
std::string from_environment(const char* variable);
/// A normalised path as users and their tools read it.
std::string_view shown(std::string_view path);

std::string join(std::string_view folder, std::string_view name);
/// The root is its own parent.
std::string_view parent(std::string_view path);
std::string_view name(std::string_view path);
/// Whether `path` is `folder` or lies under it.
bool is_within(std::string_view path, std::string_view folder);
/// What follows `folder` and its slash, for a path within it.
std::string_view relative(std::string_view path, std::string_view folder);

/// What `resolve` does on Windows.
std::string resolve_on_windows(std::string_view base, std::string_view path);
/// A normalised path as Windows takes it, at any length. Empty for one with no drive or server.
std::string to_windows(std::string_view path);

}  // namespace scriptlint::paths
