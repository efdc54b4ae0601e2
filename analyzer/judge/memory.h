#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/judge/entries.h"
#include "analyzer/judge/exporters.h"
#include "analyzer/judge/reach.h"
#include "analyzer/judge/text_search.h"

namespace scriptlint::judging {

/// What one pass over a file's text tells.
struct Survey {
  const SourceFile* file = nullptr;
  bool is_selected = false;
  bool may_call_compiler = false;
  /// Of the names that other files give to the compiler.
  bool mentions_alias = false;
  bool mentions_class = false;
  bool may_build_graph = false;
  bool may_import_graph = false;
  /// Those that it gives by itself, with no other file's help.
  CompilerAliases aliases;
  /// See `Exporters::used_by`.
  std::vector<std::string> exporters;
  std::vector<ClassOutline> classes;
};

/// The work that is done on one `Project` under one set of options, so that after an edit only
/// what read the edited file is done again.
struct Memory {
  struct Task {
    TaskResult result;
    std::set<std::string> files_read;
  };

  /// One for each of the project's files. One without a `file` is still to be made.
  std::vector<Survey> surveys;
  std::map<std::string, Task> tasks;
  std::shared_ptr<eval::ImportGraph> graph;
  std::unique_ptr<Exporters> exporters;
  /// What the tasks were given, beside files.
  CompilerAliases aliases;
  std::vector<Span> compiled_classes;
  bool has_judged_modules = false;

  /// Must come before `Project::forget`, since results point into the file.
  void forget(const std::string& path) {
    if (graph) graph->forget(path);
    std::erase_if(tasks, [&](const auto& task) { return task.second.files_read.contains(path); });
    for (Survey& survey : surveys) {
      if (survey.file && survey.file->path() == path) survey = {};
    }
  }

  /// The file may now call a function whose callers a task has looked for.
  void note_new_text(const SourceFile& file, Reach& reach) {
    std::erase_if(tasks, [&](const auto& task) {
      return std::ranges::any_of(task.second.result.callees_sought, [&](const auto& callee) {
        return mentions(file.text(), callee.first) && reach.may_import(file.path(), callee.second);
      });
    });
  }
};

}  // namespace scriptlint::judging
