#include "analyzer/eval/explore/choices.h"

#include <fmt/format.h>
#include <algorithm>

#include "analyzer/eval/explore/cutoffs.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/override.h"

namespace scriptlint::eval {
namespace {

/// A recursion that hangs on an unknown has no last level. Its first few stand for the rest.
void cut_open_recursion(Interpreter& in, int levels) {
  const std::vector<const Function*>& stack = in.frames().call_stack;
  if (!stack.empty() && std::ranges::count(stack, stack.back()) > levels) {
    throw CannotEvaluate{
        {fmt::format("how deep `{}` recurses is not known", stack.back()->name), in.here}, true};
  }
}

/// If this question, which holds, is an equation, records the value of its unknown.
void solve(const Path& path, uint64_t question, std::unordered_map<uint64_t, Value>& solutions) {
  if (const auto equation = path.equations.find(question); equation != path.equations.end())
    solutions[equation->second.unknown] = equation->second.constant;
}

/// A fingerprint that no other value has, which is quicker to test than a type.
constexpr uint64_t phi_mark = 2;

bool is_negated(uint64_t fingerprint) { return (fingerprint & negation_bit) != 0; }

/// What an import makes of an answer outlives the run.
void note_reliance(Interpreter& in, uint64_t question) {
  ModuleTable& modules = in.modules();
  if (!in.is_importing || modules.settled.contains(question) ||
      std::ranges::count(modules.choices, question, &Choice::question) > 0)
    return;
  const auto choice = std::ranges::find(in.path().choices, question, &Choice::question);
  if (choice == in.path().choices.end()) {
    // It holds only on the way to this run's goal.
    modules.serves_one_run = true;
    return;
  }
  modules.choices.push_back(*choice);
  if (choice->answer) solve(in.path(), question, modules.solutions);
}

void record_answer(Interpreter& in, uint64_t fingerprint, bool answer) {
  Path& path = in.path();
  const uint64_t question = fingerprint & ~negation_bit;
  const bool holds = answer != is_negated(fingerprint);
  if (!path.trial_answers.empty()) {
    path.trial_answers.emplace_back(question, holds);
    return;
  }
  path.answers.emplace(question, holds);
  if (holds) solve(path, question, path.solutions);
  const auto parts = path.conjunctions.find(holds ? question : question | negation_bit);
  if (parts == path.conjunctions.end() || in.is_importing) return;
  const auto [left, right] = parts->second;
  record_answer(in, left, true);
  record_answer(in, right, true);
}

bool take_side(Interpreter& in, const Object& tested, bool preferred, const std::string& if_true,
               const std::string& if_false) {
  if (const auto earlier = earlier_answer(in, tested)) return *earlier;
  Path& path = in.path();
  if (path.is_speculating) throw Undecided{};
  // The earlier choices are searched for each new one.
  in.spend(path.choices.size() / 8);
  if (tested.assumption && std::ranges::count(path.choices, in.here, &Choice::span) >= 2)
    cut_open_recursion(in, 2);
  if (const std::optional<CutOff> cut = call_to_cut_off(in, tested)) throw CutOff(*cut);
  const uint64_t question = tested.fingerprint & ~negation_bit;
  const bool holds = path.planned_answer(question, preferred != is_negated(tested.fingerprint));
  const bool answer = holds != is_negated(tested.fingerprint);
  std::string description = answer ? if_true : if_false;
  if (description.empty()) {
    const std::string_view test = in.here.text();
    description = fmt::format("{} is {}", quoted(test), answer);
    if (tested.assumption && test.find(tested.assumption->parameter) == std::string_view::npos)
      description += fmt::format(", which hangs on `{}`", tested.assumption->parameter);
  }
  path.choices.push_back(
      {question, holds, std::move(description), in.here, tested.assumption != nullptr});
  note_reliance(in, question);
  record_answer(in, tested.fingerprint, answer);
  return answer;
}

}  // namespace

std::optional<bool> earlier_answer(Interpreter& in, const Object& tested) {
  const Path& path = in.path();
  const uint64_t question = tested.fingerprint & ~negation_bit;
  for (const auto& [tried, holds] : path.trial_answers) {
    if (tried == question) return holds != is_negated(tested.fingerprint);
  }
  const auto found = path.answers.find(question);
  if (found == path.answers.end()) return std::nullopt;
  cut_open_recursion(in, 32);
  note_reliance(in, question);
  // An import may have asked it first, on an earlier run that alone knew it for an equation.
  if (found->second) solve(path, question, in.path().solutions);
  return found->second != is_negated(tested.fingerprint);
}

void settle(Interpreter& in, const Object& tested, bool answer) {
  record_answer(in, tested.fingerprint, answer);
  if (in.is_importing) in.modules().settled.insert(tested.fingerprint & ~negation_bit);
}

bool choose(Interpreter& in, const Object& tested, const std::string& if_true,
            const std::string& if_false) {
  return take_side(in, tested, !is_negated(tested.fingerprint), if_true, if_false);
}

bool abandons(Interpreter& in, const Scope& scope, const Object& tested) {
  const Path& path = in.path();
  if (path.is_speculating) return !path.trial_answers.empty() && path.tried_scope == &scope;
  std::vector<Frames::Call>& calls = in.frames().calls;
  if (calls.empty() || calls.back().scope != &scope) return false;
  const std::optional<CutOff> cut = call_to_cut_off(in, tested);
  if (!cut || cut->depth + 1 != calls.size()) return false;
  calls.back().is_cut_early = cut->is_early;
  return true;
}

bool choose_first(Interpreter& in, const Object& tested, bool preferred) {
  return take_side(in, tested, preferred, {}, {});
}

Value connective(Interpreter& in, bool is_and, Value left, Value right) {
  Value result = derived(in, Kind::Bool, is_and ? "and" : "or", {left, right});
  // `a or b` is `not (not a and not b)`.
  const uint64_t flip = is_and ? 0 : negation_bit;
  in.path().conjunctions[result->fingerprint ^ flip] = {left->fingerprint ^ flip,
                                                        right->fingerprint ^ flip};
  return result;
}

void note_assumption(Interpreter& in, std::string assumption, Doubt::Kind kind) {
  std::vector<Doubt>& premises = in.path().premises;
  if (std::ranges::find(premises, assumption, &Doubt::reason) == premises.end())
    premises.push_back({std::move(assumption), {}, kind});
}

Phi* make_phi(Interpreter& in, Value test, Value if_true, Value if_false) {
  auto* const phi = in.make<Phi>();
  phi->doubt = {fmt::format("the value of {} is not known", quoted(in.here.text())), in.here};
  phi->fingerprint = phi_mark;
  phi->test = test;
  phi->if_true = if_true;
  phi->if_false = if_false;
  return phi;
}

Value without_phi(Interpreter& in, Value value) {
  while (value && value->fingerprint == phi_mark) {
    const auto& phi = static_cast<const Phi&>(*value);
    const Override place(in.here, phi.origin);
    value = truth(in, phi.test) ? phi.if_true : phi.if_false;
  }
  return value;
}

}  // namespace scriptlint::eval
