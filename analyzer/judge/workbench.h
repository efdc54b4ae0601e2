#pragma once

#include <memory>
#include <vector>

#include "analyzer/check/script.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/path.h"

namespace scriptlint::judging {

/// An interpreter with its imported modules, and a compiler with what it has made of them.
struct Workbench {
  Workbench(const Project& project, const torch::Release& release, torch::Version version,
            const check::ScriptOptions& options)
      : interpreter(project, release, version), compiler(interpreter, options) {}

  eval::Interpreter interpreter;
  check::Compiler compiler;
};

/// Workbenches between runs, so that one run of the imported modules' bodies serves many.
class WorkbenchPool {
 public:
  /// One whose globals are as this path would make them, or null. The choices that they hang on
  /// become the path's first.
  std::unique_ptr<Workbench> take(const torch::Release& release, eval::Path& path);
  void give_back(std::unique_ptr<Workbench> bench);
  /// Drops those whose globals hang on a choice, which this scenario may never meet.
  void begin_scenario();

 private:
  /// The most recently used is last.
  std::vector<std::unique_ptr<Workbench>> idle_;
};

}  // namespace scriptlint::judging
