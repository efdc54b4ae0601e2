#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/workspace.h"
#include "reporters/report.h"

namespace scriptlint::app {

/// How a run is carried out. Nothing here changes its report.
struct Controls {
  /// Zero for one on each core.
  unsigned threads = 0;
  std::function<void(size_t done, size_t total)> on_progress;
  /// The path of the file whose names' types are wanted.
  std::string record_types_in;
  /// Keeps the trees of unchanged files from one run to the next.
  ParseCache* cache = nullptr;
  /// Keeps what is known of one project from one run to the next.
  judging::Memory* memory = nullptr;
};

struct Analysis {
  /// Owns the files that the report points into.
  std::unique_ptr<Project> project;
  Report report;
  std::vector<script::TypedName> typed_names;
};

/// Checks a project from start to end. The file system must outlive the result.
Analysis analyze(const Workspace& workspace, const FileSystem& files,
                 const Controls& controls = {});

/// `cache` may be null.
std::unique_ptr<Project> open_project(const Workspace& workspace, const FileSystem& files,
                                      ParseCache* cache);

/// Checks a project that is already open. The result does not own it.
Analysis analyze(const Workspace& workspace, const Project& project, const FileSystem& files,
                 const Controls& controls);

/// Whether the fix edits only files that the user named.
bool is_applicable(const Fix& fix, const Project& project);

/// Shows one of the diagnostics that an entry can mend in one step, with a note on the others.
void fold_shared_remedies(Report& report);

/// Adds another project's report, and keeps the diagnostics in order.
void merge_into(Report& report, Report other);

}  // namespace scriptlint::app
