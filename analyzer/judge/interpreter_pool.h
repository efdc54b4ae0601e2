#pragma once

#include <memory>
#include <vector>

#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/path.h"

namespace scriptlint::judging {

/// Interpreters between runs, so that one run of the imported modules' bodies serves many.
class InterpreterPool {
 public:
  /// One whose globals are as this path would make them, or null. The choices that they hang on
  /// become the path's first.
  std::unique_ptr<eval::Interpreter> take(const torch::Release& release, eval::Path& path);
  void give_back(std::unique_ptr<eval::Interpreter> interpreter);
  /// Drops those whose globals hang on a choice, which this scenario may never meet.
  void begin_scenario();

 private:
  /// The most recently used is last.
  std::vector<std::unique_ptr<eval::Interpreter>> idle_;
};

}  // namespace scriptlint::judging
