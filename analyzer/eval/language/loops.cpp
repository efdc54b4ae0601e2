#include <fmt/format.h>
#include <algorithm>

#include "analyzer/eval/explore/joins.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/override.h"

namespace scriptlint::eval {
namespace {

/// Forgets the numbers that a loop of unknown length changes from round to round.
void forget_counters(Interpreter& in, Scope& scope, ast::Block body, Value cause) {
  for (const ast::Stmt* statement : body) {
    for (const std::string_view name : names_bound_by(*statement)) {
      const auto found = scope.variables.find(name);
      if (found == scope.variables.end()) continue;
      Value& value = found->second.value;
      if (value && is_number(value) && !is_open(*value)) {
        value = derived(in, value->kind, name, {cause, value});
      }
    }
  }
}

/// Runs the body of a loop of unknown length once for each sample; `target` may be null.
Flow run_open_loop(Interpreter& in, Scope& scope, const ast::Expr* target, ast::Block body,
                   const Items& samples) {
  // A walk down a tree that we cannot see would never reach a leaf.
  if (samples.open->is<Unknown>() && in.frames().open_loop.cause &&
      std::ranges::count(in.frames().call_stack, scope.function) > 1)
    return Flow::Next;
  // What a file or unseen code gives may be empty. A count that the model computes is taken not to
  // be.
  Value runs = samples.open->is<Unknown>() && !samples.open->assumption
                   ? derived(in, Kind::Bool, "runs", {samples.open})
                   : nullptr;
  if (runs && std::ranges::any_of(body, sets_attribute)) {
    const std::string loop = quoted(in.here.text());
    if (!choose(in, *runs, fmt::format("the loop {} runs", loop),
                fmt::format("the loop {} has no rounds", loop)))
      return Flow::Next;
  } else if (const Assumption* assumption = samples.open->assumption) {
    note_assumption(in, fmt::format("the loops over `{}` run", assumption->parameter));
  } else {
    note_assumption(in, fmt::format("the loop {} runs", quoted(in.here.text())));
  }
  const Override loop(in.frames().open_loop, {samples.open, in.next_serial()});
  forget_counters(in, scope, body, samples.open);
  const Bindings before = runs ? bindings_in(scope, body) : Bindings{};
  Flow flow = Flow::Next;
  for (Value sample : samples.values) {
    if (target) assign(in, scope, *target, sample);
    flow = execute(in, scope, body);
    if (flow == Flow::Break || flow == Flow::Return) break;
  }
  for (const auto& [name, earlier] : before) {
    Value& value = scope.variables[name].value;
    if (earlier.value && value) value = joined(in, runs, value, earlier.value);
  }
  forget_counters(in, scope, body, samples.open);
  return flow;
}

Flow finish_loop(Interpreter& in, Scope& scope, Flow last, ast::Block otherwise) {
  if (last == Flow::Return) return last;
  return last == Flow::Break ? Flow::Next : execute(in, scope, otherwise);
}

/// The next item of what must not be listed in advance: it may be huge, endless or growing.
Value live_item(Interpreter& in, Value iterable, size_t index) {
  if (const auto* list = iterable->as<List>()) {
    return index < list->items.size() ? list->items[index] : nullptr;
  }
  if (const auto* range = opaque_as<Range>(iterable)) {
    const auto position = static_cast<int64_t>(index);
    return position < range->length ? in.integer(range->start + position * range->step) : nullptr;
  }
  const Items next = iterate(in, iterable, 1);
  return next.values.empty() ? nullptr : next.values[0];
}

bool is_live(Value iterable) {
  if (const auto* list = iterable->as<List>()) return list->is_complete;
  if (const auto* range = opaque_as<Range>(iterable)) return range->open == nullptr;
  const auto* const iterator = opaque_as<Iterator>(iterable);
  return iterator && !iterator->is_view && !iterator->items.open;
}

}  // namespace

Flow execute_while(Interpreter& in, Scope& scope, const ast::While& statement) {
  Flow flow = Flow::Next;
  while (flow != Flow::Break && flow != Flow::Return) {
    Value test = evaluate_test(in, scope, *statement.test);
    const auto known = known_truth(in, test);
    if (known == false) break;
    if (!known) {
      flow = run_open_loop(in, scope, nullptr, statement.body, {{test}, test});
      break;
    }
    flow = execute(in, scope, statement.body);
  }
  return finish_loop(in, scope, flow, statement.otherwise);
}

Flow execute_for(Interpreter& in, Scope& scope, const ast::For& statement) {
  Value iterable = evaluate(in, scope, *statement.iterable);
  if (!is_live(iterable)) {
    Items items = iterate(in, iterable);
    if (items.open) {
      const Flow last = run_open_loop(in, scope, statement.target, statement.body, items);
      return finish_loop(in, scope, last, statement.otherwise);
    }
    iterable = in.list(std::move(items.values));
  }
  Flow flow = Flow::Next;
  for (size_t index = 0; flow != Flow::Break && flow != Flow::Return; ++index) {
    Value item = live_item(in, iterable, index);
    if (item == nullptr) break;
    assign(in, scope, *statement.target, item);
    flow = execute(in, scope, statement.body);
  }
  return finish_loop(in, scope, flow, statement.otherwise);
}

}  // namespace scriptlint::eval
