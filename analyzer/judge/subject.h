#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/judge/judge.h"
#include "analyzer/targets/after/after.h"
#include "analyzer/targets/mobile/mobile.h"

/// Judging one subject, on one path, for its target.
namespace scriptlint::judging {

struct Subject {
  std::string name;
  Span span;
  Target target = Target::Script;
  script::ScriptResult result;
  targets::Shipment later;
  after::History history;
  /// What the compiler call returned, by which the later stages are recognised.
  eval::Value compiled = nullptr;
  /// The headers of the user's classes that were compiled with it.
  std::vector<Span> classes;
  std::vector<JavaMethod> java;

  /// The refusals that it meets if the program goes on to save it.
  std::vector<Finding> when_saved;
  /// Set while a `torch.compile` waits for the call that gives it samples, with its arguments.
  std::optional<std::pair<eval::CompilerCall, eval::Arguments>> waiting;

  /// The code that should have built it raised an exception.
  bool is_raised = false;
};

/// The target that a call implies.
Target target_of(eval::CompilerCall::Stage stage);

/// The targets that the subject of such a call is judged for.
std::vector<Target> targets_for(eval::CompilerCall::Stage stage, const JudgeOptions& options);

/// Judges what a compiler call is given, in the state that it has then.
Subject judge_subject(eval::Interpreter& in, script::Compiler& compiler,
                      const eval::CompilerCall& call, Target target, const JudgeOptions& options);

/// Records and judges a later stage if it was given this subject.
void note_later_stage(eval::Interpreter& in, Subject& subject, const eval::CompilerCall& call);

/// Settles the target and judges the later stages, once the run has ended and all are known.
void conclude(eval::Interpreter& in, Subject& subject, const JudgeOptions& options);

}  // namespace scriptlint::judging
