#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analyzer/source/file_system.h"
#include "app/analysis.h"
#include "app/atomic_write.h"

namespace scriptlint::app {

/// What one round of fixes makes of the files.
struct Round {
  /// By path.
  std::map<std::string, FileChange> changes;
  size_t applied = 0;
};

/// Applies, in order, each fix that does not collide with an earlier one and leaves its files valid
/// Python in their own encoding. An edit that several fixes share is made once.
Round apply_fixes(std::span<const Fix* const> fixes, const FileSystem& files);

struct FixedProject {
  /// Of the files as they are after the changes.
  Analysis analysis;
  std::vector<FileChange> changes;
};

/// Fixes and checks again until nothing changes. It writes to the overlay alone.
FixedProject fix_until_settled(const Workspace& workspace, Overlay& files,
                               const Controls& controls = {});

}  // namespace scriptlint::app
