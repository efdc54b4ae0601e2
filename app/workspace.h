#pragma once

#include <set>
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
  /// An editor's workspace folders, which bound a project that has no other mark.
  std::vector<std::string> editor_folders;

  bool reads_configuration() const;
};

/// The given paths that belong to one project, and all that decides how they are checked.
struct Workspace {
  ProjectOptions project;
  /// With the installed release and the baseline's path filled in.
  Settings settings;
  Baseline baseline;
  /// What the baseline's paths are relative to.
  std::string baseline_root;
  /// Of the projects inside this one. They decide which diagnostics are shown in their files.
  std::vector<Settings> nested;
  /// See `JudgeOptions`.
  std::set<std::string> only_entries_in;

  /// Whether the path is one of the given ones, or under one.
  bool covers(std::string_view path) const;
};

/// The runs that may need a suppression or a record which this one does not: on all of its project,
/// and on all of the repository around that. They have no baseline.
std::vector<Workspace> wider_runs(const Workspace& workspace);

/// Sorts absolute paths into their projects and reads each one's configuration, environment and
/// baseline. Throws a `UsageError`.
std::vector<Workspace> open_workspaces(std::span<const std::string> given,
                                       const Preferences& preferences, const FileSystem& files);

}  // namespace scriptlint::app
