#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/import_graph.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/outcome/verdict.h"

namespace scriptlint::eval {

/// A dict that imports may fill. See registries.h.
struct Registry {
  SourceModule* home = nullptr;
  /// The statement at the top of that module that made it, or null.
  const ast::Stmt* maker = nullptr;
  /// The functions of that module that fill it.
  std::vector<std::string_view> fillers;
  /// `ModuleTable::version` when all that may fill it had run.
  uint64_t filled_at = 0;
};

/// A deferred definition whose decorators fill a registry.
struct Registration {
  SourceModule* module = nullptr;
  const ast::FunctionDef* function = nullptr;
  /// In lower case. Its key is likely to be the first, or to stand in the second.
  std::string name;
  std::string decorators;
};

/// The source modules that a program has named, as `sys.modules` holds those that it has run.
struct ModuleTable {
  /// Made when it is first needed, unless one is shared.
  std::shared_ptr<ImportGraph> graph;
  NameMap<SourceModule*> by_path;
  /// In the order in which they were first named.
  std::vector<SourceModule*> all;
  /// The files that imports inside functions have named.
  std::vector<ImportGraph::File*> late_imports;
  /// The files whose imports have been searched for side effects, and those run.
  PointerSet side_effects_run;
  /// Counts the modules that have begun to run, and those imports.
  uint64_t version = 1;
  /// For each package, a `version` and the imports that had been skipped by then.
  std::unordered_map<std::string, std::pair<uint64_t, std::vector<ImportGraph::File*>>> skipped;
  /// The steps that imports have taken. They count against no run.
  uint64_t steps = 0;

  /// The innermost statement at the top of an imported module that is running.
  std::pair<SourceModule*, const ast::Stmt*> running;
  /// For each statement that was last found to branch on an unknown: how many answers the path had.
  FlatMap<const void*, size_t> undecided;
  std::unordered_map<const Dict*, Registry> registries;
  std::vector<Registration> registrations;
  /// The registries that each of those fills.
  std::unordered_map<const ast::FunctionDef*, std::vector<const Dict*>> fills;
  std::unordered_map<const ast::FunctionDef*, Writes> writes;

  // What the modules' globals hang on. A run that differs in any of it needs new globals.
  std::vector<Choice> choices;
  /// As `Path::solutions`, for what those choices imply.
  std::unordered_map<uint64_t, Value> solutions;
  /// The questions that imports have answered without a choice.
  std::unordered_set<uint64_t> settled;
  std::unordered_set<uint16_t> inputs_read;
  bool serves_one_run = false;
};

}  // namespace scriptlint::eval
