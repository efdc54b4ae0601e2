#pragma once

#include <vector>

#include "analyzer/source/file_system.h"
#include "app/analysis.h"
#include "app/batch.h"

namespace scriptlint::app {

struct FixedProject {
  /// Of the files as they are after the changes.
  Analysis analysis;
  std::vector<FileChange> changes;
  bool has_dropped_fixes = false;
};

/// Fixes and checks again until nothing changes, and takes back each fix that left an entry worse
/// off. It writes to the overlay alone.
FixedProject fix_until_settled(const Workspace& workspace, Overlay& files,
                               const Controls& controls = {});

}  // namespace scriptlint::app
