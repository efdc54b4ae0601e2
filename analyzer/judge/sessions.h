#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/targets/script/compiler.h"

namespace scriptlint::judging {

/// An interpreter with its imported modules, and a compiler with what it has made of them.
struct Session {
  Session(const Project& project, const torch::Release& release, torch::Version version,
          const script::ScriptOptions& options)
      : interpreter(project, release, version), compiler(interpreter, options) {}

  eval::Interpreter interpreter;
  script::Compiler compiler;
  /// The tracers have budgets of their own, but leave their garbage here too.
  uint64_t traced_steps = 0;
};

/// Sessions between runs, so that one run of the imported modules' bodies serves many.
class SessionPool {
 public:
  /// One whose globals are as this path would make them, or null. The choices that they hang on
  /// become the path's first.
  std::unique_ptr<Session> take(const torch::Release& release, eval::Path& path);
  void give_back(std::unique_ptr<Session> session);
  void begin_scenario() { questions_met_.clear(); }

 private:
  /// The most recently used is last.
  std::vector<std::unique_ptr<Session>> idle_;
  /// What this scenario's imports have asked. A session that hangs on another question would add
  /// paths that the scenario does not have.
  std::unordered_set<uint64_t> questions_met_;
};

}  // namespace scriptlint::judging
