#pragma once

#include <set>
#include <string>
#include <vector>

#include "analyzer/eval/language/scope.h"
#include "analyzer/judge/exploration.h"
#include "analyzer/judge/reach.h"
#include "analyzer/judge/sites.h"

/// The three sources of entries. Each call is one task, which shares nothing that it changes.
namespace scriptlint::judging {

struct TaskResult {
  std::vector<Entry> entries;
  std::vector<std::string> usage_errors;
  std::vector<Doubt> internal_faults;
  /// The functions whose callers were looked for in every file, each with the file that defines it.
  std::set<std::pair<std::string, std::string>> callees_sought;
};

/// What one file hands to a compiler, from the callers that may read the selection.
TaskResult scripted_entries(ScenarioRunner& runner, Reach& reach, const std::vector<Site>& sites);

/// Roughly how many functions and files that will start from.
size_t count_starts(Reach& reach, const std::vector<Site>& sites);

/// The modules that one file defines, but for those whose headers are in `compiled`.
TaskResult module_entries(ScenarioRunner& runner, const syntax::Tree& tree,
                          const std::vector<Span>& compiled);

/// What "package.module:Net(depth=50)" names.
TaskResult named_entry(ScenarioRunner& runner, const std::string& request);

// What those three share.

Entry undetermined_entry(std::string name, Span span, Doubt doubt);
/// A fault of ours costs the entries of this scenario alone.
Exploration explore_guarded(ScenarioRunner& runner, const Scenario& scenario, TaskResult& result);
eval::SourceModule& loaded_module(eval::Interpreter& in, const std::string& path);
void script_at(eval::Interpreter& in, eval::Value subject, Span span);
/// Builds a module that nothing constructs, and scripts it.
void script_class(eval::Interpreter& in, eval::Value cls, Span span);

}  // namespace scriptlint::judging
