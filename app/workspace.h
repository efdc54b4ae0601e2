#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/project/environment.h"
#include "analyzer/project/project.h"
#include "app/baseline.h"
#include "app/settings.h"

namespace scriptlint::app {

/// What the user asks of every project, over what its own configuration says.
struct Preferences {
  std::string working_folder;
  std::vector<Assignment> assignments;
  /// The arguments of `--config`.
  std::vector<std::string> configs;
  bool isolated = false;
  ActiveEnvironments environments;
  /// The baseline is about to be written, so it need not exist.
  bool writes_baseline = false;
};

/// The given paths that belong to one project, and all that decides how they are checked.
struct Workspace {
  ProjectOptions project;
  /// With the installed release and the baseline's path filled in.
  Settings settings;
  Baseline baseline;
};

/// Sorts absolute paths into their projects and reads each one's configuration, environment and
/// baseline. Throws a `UsageError`.
std::vector<Workspace> open_workspaces(std::span<const std::string> given,
                                       const Preferences& preferences, const FileSystem& files);

}  // namespace scriptlint::app
