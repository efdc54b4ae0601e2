#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <functional>
#include "analyzer/eval/imports/import_graph.h"
#include "analyzer/source/flat_map.h"
#include "analyzer/source/memo.h"

namespace scriptlint::judging {

/// Which of the project's files can depend on which, going by their imports. Safe to share between
/// threads. It notes nothing in the `ReadLog`, so a task that asks does not hang on every file.
class Reach {
 public:
  Reach(const Project& project, eval::ImportGraph& graph);

  /// The files that mention `name`, and that import the file that defines it, however indirectly.
  const std::vector<std::string>& files_calling(const std::string& path, std::string_view name);
  /// Whether `importer` is that file, or imports it however indirectly.
  bool may_import(const std::string& importer, const std::string& path);
  /// False if running the file cannot read any of those that the user named.
  bool may_read_selection(const std::string& path);
  /// A hash of the files that patch other modules when this one is imported.
  size_t patches_behind(const std::string& path);

 private:
  /// By file.
  using Answers = FlatMap<const void*, bool>;
  using File = eval::ImportGraph::File;

  const std::vector<File*>& files_mentioning(std::string_view name);
  bool may_import(File& importer, const std::function<bool(File&)>& is_wanted, Answers& known);

  const Project& project_;
  eval::ImportGraph& graph_;
  bool is_all_selected_;
  Memo<std::vector<std::string>> callers_;
  Memo<std::vector<File*>> mentions_;
  std::mutex mutex_;
  Answers reads_selection_;
};

}  // namespace scriptlint::judging
