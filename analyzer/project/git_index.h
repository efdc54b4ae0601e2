#pragma once

#include <string>
#include <vector>

namespace scriptlint {

class FileSystem;

/// The paths that git tracks in the work tree at `top`, relative to it and sorted. They are read
/// from the index, since running git would obey the repository's configuration. None if there is
/// no index that we can read.
std::vector<std::string> tracked_paths(const FileSystem& files, const std::string& top);

}  // namespace scriptlint
