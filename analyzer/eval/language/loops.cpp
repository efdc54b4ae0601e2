#include <fmt/format.h>
#include <algorithm>

#include <utility>
#include "analyzer/eval/explore/joins.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/override.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// Forgets the numbers that a loop of unknown length changes from round to round.
void forget_counters(Interpreter& in, Scope& scope, ast::Block body, Value cause) {
  for (const ast::Stmt* statement : body) {
    for (const std::string_view name : names_bound_by(*statement)) {
      Variable* const found = scope.variables.find(name);
      if (found == nullptr) continue;
      Value& value = found->value;
      if (value && is_number(value) && !is_open(*value)) {
        value = derived(in, value->kind, name, {cause, value});
      }
    }
  }
}

/// Forgets the end of each str and tuple that a loop of unknown length adds to.
void forget_accumulated(Interpreter& in, Scope& scope, ast::Block body, Value cause) {
  const auto visit = [&](const ast::Stmt& statement) {
    const ast::Expr* const target = accumulator_of(statement);
    const auto* const name = target ? target->as<ast::Name>() : nullptr;
    Variable* const found = name ? scope.variables.find(name->id) : nullptr;
    if (found && found->value && !is_number(found->value))
      found->value = accumulated(in, found->value, cause);
    return !statement.is<ast::FunctionDef>();
  };
  ast::walk(body, {visit, [](const ast::Expr&) { return false; }});
}

/// Whether a round has set what was None before it, as in `previous = item`. The next round may
/// then take another way.
bool has_left_first_round(const Scope& scope, const Bindings& before) {
  return std::ranges::any_of(before, [&](const auto& binding) {
    Value earlier = binding.second.value;
    return earlier && earlier->is<None>() && !is_absent(scope.variables.get(binding.first).value);
  });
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
  forget_accumulated(in, scope, body, samples.open);
  const Bindings before = bindings_in(scope, body);
  const auto run_samples = [&] {
    Flow last = Flow::Next;
    for (Value sample : samples.values) {
      if (target) assign(in, scope, *target, sample);
      last = execute(in, scope, body);
      if (ends_loop(last)) break;
    }
    return last;
  };
  Flow flow = run_samples();
  if (samples.open->assumption && !ends_loop(flow) && has_left_first_round(scope, before))
    flow = run_samples();
  if (flow == Flow::Abandoned) return flow;
  for (const auto& [name, earlier] : before) {
    Value& value = scope.variables[name].value;
    if (runs && earlier.value && value) value = joined(in, runs, value, earlier.value);
  }
  forget_counters(in, scope, body, samples.open);
  return flow;
}

/// Tells when a long loop has shown that it builds no model. One more round, with its counters
/// unknown, then stands for all the rest.
class LoopWatch {
 public:
  explicit LoopWatch(Interpreter& in)
      : in_(in),
        called_(in.path().modules_called),
        made_(in.path().modules_made),
        steps_(in.budget().steps) {}

  /// It trains or times a model.
  bool runs_model() const {
    return builds_nothing() && in_.path().modules_called != called_ && !in_.frames().is_in_forward;
  }
  /// It fills a large table with numbers.
  bool only_computes() const {
    return in_.budget().steps - steps_ > most_steps && builds_nothing() &&
           in_.path().modules_called == called_;
  }

 private:
  static constexpr uint64_t most_steps = 100'000;

  bool builds_nothing() const { return in_.path().modules_made == made_ && !in_.frames().observer; }

  Interpreter& in_;
  uint32_t called_;
  uint32_t made_;
  uint64_t steps_;
};

/// Tells when a `while` loop goes round without getting anywhere, as one does that waits for the
/// end of a file that we cannot read. It would otherwise use up the whole budget.
class IdleWatch {
 public:
  IdleWatch(Interpreter& in, const Scope& scope) : in_(in), scope_(scope) {}
  ~IdleWatch() { in_.oldest_changed = std::min(in_.oldest_changed, oldest_changed_); }
  IdleWatch(const IdleWatch&) = delete;
  IdleWatch& operator=(const IdleWatch&) = delete;

  /// To be called between rounds.
  bool is_endless() {
    const uint32_t changed = std::exchange(in_.oldest_changed, UINT32_MAX);
    oldest_changed_ = std::min(oldest_changed_, changed);
    const uint64_t locals = changed < round_start_ ? 0 : fingerprint_of_locals();
    idle_rounds_ = locals != 0 && locals == locals_ ? idle_rounds_ + 1 : 0;
    locals_ = locals;
    round_start_ = in_.next_serial();
    return idle_rounds_ > most_idle_rounds;
  }

 private:
  /// Fingerprints do not see deep into a value, so one idle round is no proof.
  static constexpr int most_idle_rounds = 100;

  uint64_t fingerprint_of_locals() const {
    uint64_t all = 1;
    for (const auto& [name, variable] : scope_.variables) {
      Value value = variable.value;
      const TensorFacts* const contents = value ? contents_of(value) : nullptr;
      if (value == nullptr || is_open(*value) || (contents && !contents->numbers)) continue;
      const bool is_plain =
          is_number(value) || value->is<Str>() || value->is<None>() || items_of(*value);
      all = mix(all,
                is_plain && value->serial >= round_start_ ? fingerprint_of(value) : value->serial);
    }
    return all;
  }

  Interpreter& in_;
  const Scope& scope_;
  uint32_t oldest_changed_ = UINT32_MAX;
  uint32_t round_start_ = 0;
  uint64_t locals_ = 0;
  int idle_rounds_ = 0;
};

/// A shorter loop may be one over a model's parts.
constexpr int64_t long_loop = 9;

bool is_counter(Value item) {
  const auto* const tuple = item->as<Tuple>();
  return tuple ? !tuple->cls && std::ranges::all_of(tuple->items, &Object::is<Int>)
               : item->is<Int>();
}

bool is_long_count(Value iterable) {
  if (const auto* range = opaque_as<Range>(iterable)) return range->length >= long_loop;
  const auto* const iterator = opaque_as<Iterator>(iterable);
  const std::vector<Value>& items = iterator ? iterator->items.values : iterable->as<List>()->items;
  return std::ssize(items) >= long_loop && std::ranges::all_of(items, is_counter);
}

/// What stands for this counter and all that follow.
Items later_counts(Interpreter& in, Value counter) {
  Value round = in.integer({});
  const auto* const tuple = counter->as<Tuple>();
  if (tuple == nullptr) return {{round}, round};
  std::vector<Value> parts;
  for (int64_t index = 0; index < std::ssize(tuple->items); ++index)
    parts.push_back(derived(in, Kind::Int, "part", {round, in.integer(index)}));
  return {{in.tuple(std::move(parts))}, round};
}

Flow run_later_rounds(Interpreter& in, Scope& scope, const ast::For& loop, Value counter,
                      bool may_choose) {
  try {
    const Override speculating(in.path().is_speculating, in.path().is_speculating || !may_choose);
    return run_open_loop(in, scope, loop.target, loop.body, later_counts(in, counter));
  } catch (const Undecided&) {
    if (may_choose) throw;
    commit(in);
  }
  forget_effects(in, scope, loop, *in.unknown("this loop is too long to evaluate"));
  return Flow::Next;
}

Flow finish_loop(Interpreter& in, Scope& scope, Flow last, ast::Block otherwise) {
  if (last == Flow::Return || last == Flow::Abandoned) return last;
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
  const LoopWatch watch(in);
  IdleWatch idle(in, scope);
  for (int64_t round = 0; !ends_loop(flow); ++round) {
    if (round >= long_loop && scope.kind != Scope::Kind::Class && idle.is_endless()) {
      throw CannotEvaluate{
          {"this loop does not end with what is known", in.here, Doubt::Kind::ExhaustedBudget}};
    }
    Value test = round >= long_loop && watch.runs_model()
                     ? in.boolean({})
                     : evaluate_test(in, scope, *statement.test);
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
  const LoopWatch watch(in);
  bool was_tested = false;
  for (size_t index = 0; !ends_loop(flow); ++index) {
    Value item = live_item(in, iterable, index);
    if (item == nullptr) break;
    if ((watch.runs_model() || watch.only_computes()) && !std::exchange(was_tested, true) &&
        is_long_count(iterable)) {
      flow = run_later_rounds(in, scope, statement, item, watch.runs_model());
      break;
    }
    assign(in, scope, *statement.target, item);
    flow = execute(in, scope, statement.body);
  }
  return finish_loop(in, scope, flow, statement.otherwise);
}

}  // namespace scriptlint::eval
