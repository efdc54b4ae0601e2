#pragma once

#include <span>
#include <string>

#include "analyzer/source/file_system.h"

namespace scriptlint::app {

struct Preferences;

/// The path itself if it is a folder, and otherwise the one that holds it.
std::string folder_of(const std::string& path, const FileSystem& files);

/// The deepest folder that holds them all.
std::string common_folder(std::span<const std::string> given, const FileSystem& files);

/// The nearest folder at or above this one that has a `.git`. Empty when there is none.
std::string repository_above(std::string folder, const FileSystem& files);

/// The nearest folder at or above this one that has our configuration or a `.git`. Empty when there
/// is none. Throws a `UsageError`.
std::string marked_root_above(std::string folder, const Preferences& preferences,
                              const FileSystem& files);

/// The marked root; failing that a folder with a `pyproject.toml`, and then an editor's folder.
std::string root_above(const std::string& folder, const Preferences& preferences,
                       const FileSystem& files);

}  // namespace scriptlint::app
