#pragma once

#include <algorithm>
#include <cstdint>

#include "analyzer/eval/interpreter.h"
#include "analyzer/source/override.h"

/// Evaluation is bounded by counting steps, never by the clock.
namespace scriptlint::eval {

/// A step is one expression or statement, or about 32 bytes of memory.
namespace limits {
/// For one statement at the top of a file, or one call that stands in for a missing caller.
constexpr uint64_t steps_per_statement = 3'000'000;
constexpr uint64_t steps_per_run = 7'000'000;
constexpr int call_depth = 200;
/// Calls, statements, expressions and data together. It bounds our own stack.
constexpr int nesting = 2'000;
}  // namespace limits

/// Moves `Interpreter::here` until the end of the block. The code of a stand-in has no spans, and
/// so happens at the user's call.
class Place : Override<Span> {
 public:
  Place(Interpreter& in, Span span) : Override(in.here, span ? span : in.here) {}
};

/// One step, and one level of recursion until the end of the block. Throws `CannotEvaluate`.
class Nesting {
 public:
  explicit Nesting(Interpreter& in) : budget_(in.budget()) {
    if (++budget_.steps > budget_.step_limit || budget_.nesting >= limits::nesting) run_out(in);
    ++budget_.nesting;
  }
  ~Nesting() { --budget_.nesting; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  [[noreturn]] static void run_out(Interpreter& in);
  Budget& budget_;
};

Unknown* note_failure(Interpreter& in, const Raised& raised);
Unknown* note_failure(Interpreter& in, const CannotEvaluate& failure);

/// Runs `work` with a budget of its own. What raises or runs out gives an `Unknown` that says so.
template <class Work>
Value contained(Interpreter& in, const Work& work, uint64_t steps = limits::steps_per_statement) {
  Budget& budget = in.budget();
  const Override limit(budget.step_limit, std::min(budget.step_limit, budget.steps + steps));
  const Override place(in.here, in.here);
  try {
    return work();
  } catch (const Raised& raised) {
    return note_failure(in, raised);
  } catch (const CannotEvaluate& failure) {
    return note_failure(in, failure);
  }
}

}  // namespace scriptlint::eval
