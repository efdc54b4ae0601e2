#include "analyzer/eval/explore/joins.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/steering.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/function_ref.h"

namespace scriptlint::eval {
namespace {

/// An arm that does more than this is worth a path of its own.
constexpr uint64_t steps_per_arm = 2'000;
/// An `if` is tried anew for each that it is nested in, which is costly if it never joins.
constexpr int most_failed_joins = 2;

struct Arm {
  /// Nothing if it did not come to its end.
  std::optional<Flow> flow;
  bool raises = false;
  Value returned = nullptr;
  Bindings bindings;
};

/// Runs `work` as if the test had this side. It ends at a choice, or at a change to an older
/// object. Gives whether it raised.
bool speculate(Interpreter& in, Value test, bool side, FunctionRef<void()> work) {
  bool raises = false;
  Path& path = in.path();
  const size_t answers = path.trial_answers.size();
  path.trial_answers.emplace_back(test->fingerprint & ~negation_bit,
                                  side != ((test->fingerprint & negation_bit) != 0));
  try {
    const Checkpoint frozen(in, /*forbids_changes=*/true);
    const Override speculating(path.is_speculating, true);
    Budget& budget = in.budget();
    const Override limit(budget.step_limit,
                         std::min(budget.step_limit, budget.steps + steps_per_arm));
    work();
  } catch (const Raised&) {
    raises = true;
  } catch (const RunEnded&) {
    raises = true;
  } catch (const Undecided&) {
  } catch (const CannotEvaluate&) {
  }
  path.trial_answers.resize(answers);
  return raises;
}

/// Runs `if test: kept.append(item)` in a loop over unseen data, where the item is unknown too.
/// Either side leaves a list of unknown items and unknown length. Gives false for any other `if`.
bool filter_unseen_items(Interpreter& in, Scope& scope, const ast::If& statement, Value test) {
  const OpenLoop loop = in.frames().open_loop;
  if (!loop.cause || observer_of(in) || statement.body.size() != 1 || !statement.otherwise.empty())
    return false;
  const auto* const line = statement.body.front()->as<ast::ExprStmt>();
  const auto* const call = line ? line->value->as<ast::Call>() : nullptr;
  const auto* const method = call ? call->callee->as<ast::Attribute>() : nullptr;
  if (!method || method->name.text != "append" || call->arguments.size() != 1) return false;
  Value kept = nullptr;
  Value item = nullptr;
  speculate(in, test, true, [&] {
    kept = evaluate(in, scope, *method->value);
    if (kept->is<List>()) item = evaluate(in, scope, *call->arguments.front());
  });
  if (!item || !item->is<Unknown>() || item->assumption || kept->serial >= loop.first_serial)
    return false;
  call_method(in, kept, "append", {item});
  return true;
}

/// Leaves the scope and the heap as they were.
Arm try_arm(Interpreter& in, Scope& scope, ast::Block block, Value test, bool side,
            const Bindings& before) {
  if (block.empty()) return {.flow = Flow::Next, .bindings = before};
  Arm arm;
  arm.raises = speculate(in, test, side, [&] {
    const Override<const Scope*> tried(in.path().tried_scope, &scope);
    if (const Flow flow = execute(in, scope, block); flow != Flow::Abandoned) arm.flow = flow;
    arm.returned = scope.returned;
  });
  for (const auto& [name, variable] : before)
    arm.bindings.emplace_back(name, std::exchange(scope.variables[name], variable));
  return arm;
}

/// One value for two that nothing later would tell apart but by their numbers. Otherwise null.
Value merged_alike(Interpreter& in, Value test, Value first, Value second) {
  if (first == second || (first->is<None>() && second->is<None>())) return first;
  if (first->kind != second->kind) return nullptr;
  if (first->is<Int>() && first->as<Int>()->is_numpy != second->as<Int>()->is_numpy) return nullptr;
  if (first->is<Int>() || first->is<Float>()) {
    return number_of(first) && number_of(first) == number_of(second)
               ? first
               : merged(in, test, first, second);
  }
  if (qualified_type_name(*first) == "torch.device")
    return qualified_type_name(*second) == "torch.device" ? first : nullptr;
  const auto* const a = first->as<Tensor>();
  const auto* const b = second->as<Tensor>();
  if (!a || a->is_parameter != b->is_parameter || a->is_buffer || b->is_buffer) return nullptr;
  if (observer_of(in)) return observer_of(in)->joined(first, second);
  const TensorFacts facts{a->contents.element == b->contents.element
                              ? a->contents.element
                              : TensorFacts::Element::Unknown};
  return a->is_parameter ? in.parameter(facts) : in.tensor(facts);
}

std::optional<Flow> try_joining(Interpreter& in, Scope& scope, const ast::If& statement,
                                Value test) {
  // A side that ends the program is not one that the code supports.
  const bool raising_is_fatal = !in.frames().is_trying;
  const auto take = [&](bool side) {
    settle(in, *test, side);
    return execute(in, scope, side ? statement.body : statement.otherwise);
  };
  if (ends_in_raise(statement.body) != ends_in_raise(statement.otherwise)) {
    if (!raising_is_fatal) return std::nullopt;
    return take(ends_in_raise(statement.otherwise));
  }
  if (scope.kind == Scope::Kind::Class || std::ranges::any_of(statement.body, sets_attribute))
    return std::nullopt;

  if (filter_unseen_items(in, scope, statement, test)) return Flow::Next;
  const ast::Stmt* const whole = &statement;
  const Bindings before = bindings_in(scope, {&whole, 1});
  const Arm first = try_arm(in, scope, statement.body, test, true, before);
  if (first.raises && raising_is_fatal) return take(false);
  if (!first.flow) return std::nullopt;
  const Arm second = try_arm(in, scope, statement.otherwise, test, false, before);
  if (second.raises && raising_is_fatal) return take(true);
  if (first.flow != second.flow) return std::nullopt;
  if (first.flow == Flow::Return) {
    scope.returned = merged_alike(in, test, first.returned, second.returned);
    return scope.returned ? first.flow : std::nullopt;
  }
  // What is still to be imported has no value to join yet.
  for (size_t index = 0; index < before.size(); ++index) {
    if (first.bindings[index].second.pending != second.bindings[index].second.pending)
      return std::nullopt;
  }
  for (size_t index = 0; index < before.size(); ++index) {
    auto [name, variable] = first.bindings[index];
    variable.value = joined(in, test, variable.value, second.bindings[index].second.value);
    scope.variables[name] = variable;
  }
  return first.flow;
}

}  // namespace

std::optional<Flow> join_arms(Interpreter& in, Scope& scope, const ast::If& statement, Value test) {
  int& failures = in.path().failed_joins[&statement];
  if (failures >= most_failed_joins) return std::nullopt;
  // It counts as failed until it is joined, so that a recursion does not try it at every level.
  ++failures;
  const std::optional<Flow> flow = try_joining(in, scope, statement, test);
  if (flow && flow != Flow::Abandoned) in.path().failed_joins[&statement] = 0;
  return flow;
}

Value joined(Interpreter& in, Value test, Value if_true, Value if_false) {
  if (if_true == if_false) return if_true;
  Value either = if_true && if_false ? merged_alike(in, test, if_true, if_false) : nullptr;
  return either ? either : make_phi(in, test, if_true, if_false);
}

Bindings bindings_in(Scope& scope, ast::Block block) {
  Bindings bindings;
  if (scope.kind == Scope::Kind::Class) return bindings;
  for (const ast::Stmt* statement : block) {
    for (const std::string_view name : names_bound_by(*statement)) {
      if (std::ranges::count(bindings, name, &Variables::Item::first) > 0) continue;
      bindings.emplace_back(name, scope.variables.get(name));
    }
  }
  return bindings;
}

bool sets_attribute(const ast::Stmt* statement) {
  const auto* const assignment = statement->as<ast::Assign>();
  const auto* const target =
      assignment ? assignment->targets.front()->as<ast::Attribute>() : nullptr;
  return target && target->value->is<ast::Name>();
}

}  // namespace scriptlint::eval
