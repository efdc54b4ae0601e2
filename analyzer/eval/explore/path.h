#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/values/value.h"
#include "analyzer/outcome/verdict.h"

namespace scriptlint::eval {

/// The answers that a run is to give, by question.
using Plan = std::unordered_map<uint64_t, bool>;

/// What uses have shown of the arguments that no call supplies, by fingerprint.
struct Expectations {
  std::unordered_map<uint64_t, Kind> kinds;
  /// Those that the code compares with None.
  std::unordered_set<uint64_t> optional;

  size_t size() const { return kinds.size() + optional.size(); }
};

/// Most helpers that test unseen data, such as one that asks git for a commit, have no bearing on
/// the model. So each is cut off at its first question, until its result turns out to matter.
struct EarlyCutoffs {
  bool are_allowed = false;
  /// The names of the functions that matter.
  std::set<std::string> exempt;
};

/// A block with a goal in it, which an input's default kept the run from.
struct Detour {
  Span avoided;
  uint16_t input = 0;
};

/// One way through the code. The caller fills in the first part, and the run the second.
struct Path {
  /// The answers to give. Any other question is answered with true.
  Plan plan;
  /// Calls to steer towards, where a test is not known.
  std::vector<Span> goals;
  /// The goals all lead to one compiler call, so a side that leads elsewhere is no path to it.
  bool has_one_target = false;
  /// The inputs that get an unknown value in place of their default.
  std::unordered_set<uint16_t> open_inputs;
  /// The functions that were cut off and the statements that ran out of steps, on this run or an
  /// earlier one. They are not followed again.
  std::unordered_set<const ast::Stmt*> skipped;
  /// How often in a row, on this run and earlier ones, the arms of each `if` could not be joined.
  std::unordered_map<const ast::Stmt*, int> failed_joins;
  EarlyCutoffs early_cutoffs;
  /// The function that stands in for the program has callers, which may pass it other arguments.
  bool has_unseen_callers = false;
  /// Leave the arguments that no call supplies without a type, assumed objects unsettled, and the
  /// defaults that unseen callers may replace unknown.
  bool assumes_no_types = false;
  /// Grows during the run. The run is then worth repeating with what it learnt.
  Expectations expectations;

  std::vector<Choice> choices;
  /// What the run took for granted: "`depth` is an int".
  std::vector<Doubt> premises;
  /// A test of an unknown value throws `Undecided` rather than taking a side.
  bool is_speculating = false;
  /// What `contained` last gave for work that failed. It may say why a call was not reached.
  Unknown* last_failure = nullptr;
  bool has_assumed_types = false;
  bool has_assumed_defaults = false;
  /// What must hold for an assumed object or default to be like what the program would have had.
  std::string assumed_condition;
  /// The choices, and the tests that were settled because the other side only raises.
  std::unordered_map<uint64_t, bool> answers;

  /// That an unknown value equals a constant.
  struct Equation {
    uint64_t unknown = 0;
    Value constant = nullptr;
  };
  /// By the fingerprint of the comparison.
  std::unordered_map<uint64_t, Equation> equations;
  /// The constants that unknown values have been taken to equal.
  std::unordered_map<uint64_t, Value> solutions;
  /// For `a and b`, by its fingerprint: those of `a` and `b`.
  std::unordered_map<uint64_t, std::pair<uint64_t, uint64_t>> conjunctions;
  /// The answers that hold while an arm of an `if` is being tried.
  std::vector<std::pair<uint64_t, bool>> trial_answers;
  /// The scope that the innermost such arm runs in.
  const Scope* tried_scope = nullptr;

  /// The input whose default first led away from a goal, and the last that decided anything.
  uint16_t blocking_input = 0;
  uint16_t last_input = 0;
  /// Opening that one costs a run of all the imports, so it is blamed only until the next test.
  bool is_last_input_imported = false;
  /// The inputs whose defaults led away from goals.
  std::vector<Detour> detours;
  /// The functions that were cut off early, by name, and whether anything was computed from that.
  std::map<std::string, bool> cut_early;
  /// The fingerprints of the calls that were cut off, each with whether that was early.
  FlatMap<uint64_t, bool> calls_cut_off;
  /// How often a module was called, and how often one was built, changed or compiled.
  uint32_t modules_called = 0;
  uint32_t modules_made = 0;
  /// What tracers have spent, out of budgets of their own.
  uint64_t traced_steps = 0;
  bool is_test_skipped = false;
  bool has_reached_goal = false;
  /// The statement that is running follows the last goal of its function.
  bool is_past_goals = false;
  /// The `Raised::refusal` of each that the program has caught.
  std::vector<size_t> caught_refusals;

  /// The roots of what this run has scripted or traced.
  std::vector<Instance*> compiled_modules;

  bool planned_answer(uint64_t question, bool otherwise = true) const {
    const auto planned = plan.find(question);
    return planned == plan.end() ? otherwise : planned->second;
  }
};

}  // namespace scriptlint::eval
