#include "analyzer/eval/imports/import_context.h"

#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/values/trail.h"

namespace scriptlint::eval {
namespace {

/// For all the imports of one interpreter.
constexpr uint64_t steps_for_imports = 2 * limits::steps_per_run;

Checkpoint* lasting(Checkpoint* checkpoint) {
  while (checkpoint && checkpoint->forbids_changes()) checkpoint = checkpoint->outer();
  return checkpoint;
}

}  // namespace

ImportContext::ImportContext(Interpreter& in)
    : in_(in),
      is_outermost_(!in.is_importing),
      budget_(in.budget()),
      place_(in.here, in.here),
      importing_(in.is_importing, true),
      speculating_(in.path().is_speculating, true),
      trying_(in.frames().is_trying, false),
      fallible_(in.frames().fallible_try, {}),
      depth_(in.frames().first_of_import, in.frames().call_stack.size()),
      loop_(in.frames().open_loop, {}),
      checkpoint_(in.checkpoint, lasting(in.checkpoint)),
      trial_answers_(in.path().trial_answers, {}) {
  if (is_outermost_) solutions_ = std::exchange(in.path().solutions, in.modules().solutions);
  in.budget().steps = 0;
  in.budget().step_limit = steps_for_imports - std::min(in.modules().steps, steps_for_imports);
}

ImportContext::~ImportContext() {
  in_.modules().steps += in_.budget().steps;
  in_.budget() = budget_;
  in_.path().solutions.merge(solutions_);
}

}  // namespace scriptlint::eval
