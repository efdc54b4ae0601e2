#include "analyzer/eval/values/open_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

constexpr uint64_t negation_bit = 1;

uint64_t fingerprint_within(Value value, int depth) {
  value = unwrap(value);
  if (is_open(*value)) return value->fingerprint;
  if (const auto number = number_of(value)) return mix(1, std::bit_cast<uint64_t>(*number + 0.0));
  if (const std::string* text = text_of(value)) return fingerprint_of(*text);
  if (const auto* external = value->as<External>()) return fingerprint_of(external->name);
  if (const auto* cls = value->as<Class>()) return fingerprint_of(cls->name);
  if (const auto* items = sequence_of(value)) {
    // The start of a sequence tells most apart, and keeps this quick for a huge or cyclic one.
    uint64_t result = mix(2, items->size());
    for (size_t i = 0; depth < 2 && i < std::min<size_t>(items->size(), 8); ++i) {
      result = mix(result, fingerprint_within((*items)[i], depth + 1));
    }
    return result;
  }
  if (value->is<None>() || value->is<Opaque>() || value->is<Generic>() ||
      value->is<BoundMethod>()) {
    return mix(3, static_cast<uint64_t>(value->kind));
  }
  if (const auto* instance = value->as<Instance>()) return fingerprint_of(instance->cls->name);
  return fingerprint_of(value->origin);
}

/// The operand that best explains a result: a real unknown before an assumed one.
Value main_cause(std::initializer_list<Value> operands) {
  const auto weight = [](Value operand) {
    if (operand->is<Unknown>()) return operand->assumption ? 3 : 4;
    if (operand->assumption) return 2;
    return is_open(*operand) ? 1 : 0;
  };
  return *std::ranges::max_element(operands, {}, weight);
}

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

/// What an import makes of a choice outlives the run.
void note_reliance(Interpreter& in, uint64_t question) {
  if (!in.is_importing || std::ranges::count(in.modules().choices, question, &Choice::question) > 0)
    return;
  const auto choice = std::ranges::find(in.path().choices, question, &Choice::question);
  if (choice == in.path().choices.end()) return;
  in.modules().choices.push_back(*choice);
  if (choice->answer) solve(in.path(), question, in.modules().solutions);
}

void escape_within(Interpreter& in, Value value, const Doubt& doubt, int depth) {
  if (depth > 3) return;
  ++in.budget().steps;
  if (in.budget().steps > 2 * limits::steps_per_run) return;
  const auto escape_all = [&](const std::vector<Value>& items) {
    for (Value item : items) escape_within(in, item, doubt, depth + 1);
  };
  if (auto* list = value->as<List>()) {
    modify(in, *list).is_complete = false;
    escape_all(list->items);
  } else if (auto* tuple = value->as<Tuple>()) {
    escape_all(tuple->items);
  } else if (auto* dict = value->as<Dict>()) {
    modify(in, *dict).is_complete = false;
    for (const Dict::Item& item : dict->items) escape_within(in, item.value, doubt, depth + 1);
  } else if (auto* instance = value->as<Instance>()) {
    if (!instance->doubt && !instance->cls->derives_from("enum.Enum"))
      modify(in, *instance).doubt = doubt;
  } else if (auto* set = opaque_as<Set>(value)) {
    modify(in, *set->members).is_complete = false;
  } else if (TensorFacts* contents = contents_of(value)) {
    contents->numbers.reset();
  }
}

}  // namespace

uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t bits = (std::rotl(first, 23) ^ second) * 0x9E3779B97F4A7C15ULL + first;
  bits = (bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9ULL;
  return (bits ^ (bits >> 29)) & ~negation_bit;
}

uint64_t fingerprint_of(Value value) { return fingerprint_within(value, 0); }

uint64_t fingerprint_of(std::string_view text) {
  return mix(0, std::hash<std::string_view>{}(text));
}

uint64_t fingerprint_of(Span span) {
  return mix(mix(std::hash<const void*>{}(span.file), span.begin), span.end);
}

Value derived(Interpreter& in, Kind kind, std::string_view operation,
              std::initializer_list<Value> operands) {
  Value cause = main_cause(operands);
  Value result = nullptr;
  switch (kind) {
    case Kind::Bool:
      result = in.boolean({});
      break;
    case Kind::Int:
      result = in.integer({});
      break;
    case Kind::Float:
      result = in.real({});
      break;
    case Kind::Str:
      result = in.string({});
      break;
    case Kind::Tensor:
      result = in.tensor();
      if (Observer* observer = observer_of(in)) observer->derived(operands, result);
      return result;
    case Kind::None:
      return in.none();
    default:
      result = derived_graph_value(in, operation, operands);
      if (result == nullptr) result = in.unknown_from(*cause);
  }
  result->assumption = cause->assumption;
  result->fingerprint = fingerprint_of(operation);
  for (Value operand : operands) {
    result->fingerprint = mix(result->fingerprint, fingerprint_of(operand));
  }
  if (Observer* observer = observer_of(in)) observer->derived(operands, result);
  return result;
}

Value negated(Interpreter& in, Value value) {
  if (const auto known = known_truth(in, value)) return in.boolean(!*known);
  Value result = in.boolean({});
  result->assumption = value->assumption;
  result->fingerprint = fingerprint_of(value) ^ negation_bit;
  return result;
}

Value merged(Interpreter& in, Value test, Value first, Value second) {
  if (first == second) return first;
  const auto is_scalar = [](Value value) { return is_number(value) || value->is<Str>(); };
  const auto is_assumed = [](Value value) { return value->is<Unknown>() && value->assumption; };
  if (first->kind == second->kind && (is_scalar(first) || first->is<Unknown>())) {
    // A str often picks a layer later on, so each is worth its own path.
    if (first->is<Str>() && !is_open(*first) && !is_open(*second)) return nullptr;
    return derived(in, first->kind, "either", {first, second, test});
  }
  if ((is_assumed(first) && is_scalar(second)) || (is_scalar(first) && is_assumed(second))) {
    return derived(in, Kind::Unknown, "either", {first, second});
  }
  return nullptr;
}

std::optional<bool> earlier_answer(Interpreter& in, const Object& tested) {
  const auto& answers = in.path().answers;
  const auto found = answers.find(tested.fingerprint & ~negation_bit);
  if (found == answers.end()) return std::nullopt;
  cut_open_recursion(in, 32);
  note_reliance(in, found->first);
  return found->second != ((tested.fingerprint & negation_bit) != 0);
}

void settle(Interpreter& in, const Object& tested, bool answer) {
  Path& path = in.path();
  const uint64_t question = tested.fingerprint & ~negation_bit;
  const bool holds = answer != ((tested.fingerprint & negation_bit) != 0);
  path.answers.emplace(question, holds);
  if (holds) solve(path, question, path.solutions);
}

bool choose(Interpreter& in, const Object& tested, const std::string& if_true,
            const std::string& if_false) {
  if (const auto earlier = earlier_answer(in, tested)) return *earlier;
  if (in.path().is_speculating) throw Undecided{};
  if (tested.assumption && std::ranges::count(in.path().choices, in.here, &Choice::span) >= 2)
    cut_open_recursion(in, 2);
  Path& path = in.path();
  const uint64_t question = tested.fingerprint & ~negation_bit;
  const bool holds = path.planned_answer(question);
  const bool answer = holds != ((tested.fingerprint & negation_bit) != 0);

  std::string description = answer ? if_true : if_false;
  if (description.empty()) {
    const std::string_view test = in.here.text();
    description = fmt::format("{} is {}", quoted(test), answer);
    if (tested.assumption && test.find(tested.assumption->parameter) == std::string_view::npos) {
      description += fmt::format(", which hangs on `{}`", tested.assumption->parameter);
    }
  }
  path.choices.push_back({question, holds, std::move(description), in.here});
  note_reliance(in, question);
  settle(in, tested, answer);
  return answer;
}

void note_assumption(Interpreter& in, std::string assumption, Doubt::Kind kind) {
  std::vector<Doubt>& premises = in.path().premises;
  if (std::ranges::find(premises, assumption, &Doubt::reason) == premises.end())
    premises.push_back({std::move(assumption), {}, kind});
}

void escape(Interpreter& in, Value value, const Doubt& doubt) {
  escape_within(in, value, doubt, 0);
}

void lose_length(Interpreter& in, Value container, const Object& cause) {
  if (auto* instance = container->as<Instance>()) modify(in, *instance).has_assumed_length = true;
  if (auto* list = container->as<List>()) modify(in, *list).is_complete = false;
  if (auto* tuple = container->as<Tuple>()) modify(in, *tuple).is_complete = false;
  if (auto* dict = container->as<Dict>()) modify(in, *dict).is_complete = false;
  container->assumption = cause.assumption;
}

void note_resize(Interpreter& in, Value container) {
  const OpenLoop& loop = in.frames().open_loop;
  if (loop.cause && container->serial < loop.first_serial) lose_length(in, container, *loop.cause);
}

void forget_effects(Interpreter& in, Scope& scope, const ast::Stmt& statement, Unknown& cause) {
  const auto escape_named = [&](const ast::Expr& expression) {
    const auto* const name = expression.as<ast::Name>();
    for (Scope* outer = &scope; name && outer; outer = outer->parent) {
      const auto found = outer->variables.find(name->id);
      if (found == outer->variables.end() || !found->second.value) continue;
      escape(in, found->second.value, cause.doubt);
      break;
    }
    return true;
  };
  if (!statement.is<ast::FunctionDef>() && !statement.is<ast::ClassDef>()) {
    ast::walk(statement, {.expression = escape_named});
  }
  for (const std::string_view name : names_bound_by(statement)) bind_name(in, scope, name, &cause);
}

}  // namespace scriptlint::eval
