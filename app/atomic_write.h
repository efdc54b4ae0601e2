#pragma once

#include <optional>
#include <span>
#include <string>

#include "reporters/report.h"

namespace scriptlint::app {

struct FileChange {
  std::string path;
  /// The bytes that were read. None for a file that need not exist.
  std::optional<std::string> before;
  std::string after;
};

/// Replaces the files' contents, keeping their permissions and following symbolic links. It
/// changes none of them if one cannot be written or no longer holds what was read. However the
/// process ends, each file has either its old contents or its new.
std::optional<Failure> write_atomically(std::span<const FileChange> changes);

}  // namespace scriptlint::app
