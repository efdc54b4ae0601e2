#pragma once

#include <vector>

#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/targets/script/compiler.h"

/// Judges what a program goes on to do with a model that has compiled.
namespace scriptlint::after {

/// What is remembered of one compiled object from stage to stage.
struct History {
  Span compiled_at;
  /// How many choices the run had made by then.
  size_t choices = 0;
  /// The run had also taken a side at some unknown test, so another run may not compile it.
  bool is_optional = false;
  /// The calls of it so far.
  std::vector<Span> calls;
};

/// For an object that is being compiled by the call at `compiled_at`.
History begin_history(eval::Interpreter& in, Span compiled_at);

/// Adds to `result` what fails at this stage, in place of any warning that foretold it.
void judge_stage(eval::Interpreter& in, const eval::CompilerCall& stage,
                 script::ScriptResult& result, History& history);

}  // namespace scriptlint::after
