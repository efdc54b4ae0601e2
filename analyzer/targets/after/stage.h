#pragma once

#include <any>
#include <optional>
#include <string>

#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/targets/after/after.h"

namespace scriptlint::after {

/// One thing that the program does with a compiled object.
struct Stage {
  eval::Interpreter& in;
  const eval::CompilerCall& call;
  const eval::Compiled& held;
  script::ScriptResult& result;
  History& history;
};

/// The stage fails. That is an error if every run gets there, and otherwise a warning. `foretold`
/// is the place of the compiler's own warning of the same fault, if it has one: only one is kept.
void report(const Stage& stage, Span span, std::any facts, Span foretold = {});

// calls.cpp

void judge_call(const Stage& stage);

// rehearsal.cpp

/// Runs the called code on stand-ins for its tensors. Gives the failure that every path meets.
/// `inputs` has one for each parameter, and the value of one that is left to its default is null.
std::optional<Finding> rehearse(const Stage& stage, const Signature& signature,
                                const std::vector<eval::Value>& inputs);

// saving.cpp

void judge_saving(const Stage& stage);
void judge_loading(const Stage& stage);

}  // namespace scriptlint::after
