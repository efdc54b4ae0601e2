#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analyzer/source/file_system.h"
#include "app/atomic_write.h"

namespace scriptlint::app {

/// What one round of fixes makes of the files.
struct Round {
  /// By path.
  std::map<std::string, FileChange> changes;
  std::vector<const Fix*> applied;
};

/// Applies, in order, each fix that does not collide with an earlier one and leaves its files valid
/// Python in their own encoding. An edit that several fixes share is made once.
Round apply_fixes(std::span<const Fix* const> fixes, const FileSystem& files);

}  // namespace scriptlint::app
