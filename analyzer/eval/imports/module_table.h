#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/language/scope.h"
#include "analyzer/outcome/verdict.h"

namespace scriptlint::eval {

/// The source modules that a program has named, as `sys.modules` holds those that it has run.
struct ModuleTable {
  std::unordered_map<std::string, SourceModule*> by_path;
  /// In the order in which they were first named.
  std::vector<SourceModule*> all;
  std::unordered_set<std::string> registry_keys_sought;
  /// The choices on which modules' globals hang. A path that differs in one needs new globals.
  std::vector<Choice> choices;
  /// As `Path::solutions`, for what those choices imply.
  std::unordered_map<uint64_t, Value> solutions;
};

}  // namespace scriptlint::eval
