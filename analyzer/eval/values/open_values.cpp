#include "analyzer/eval/values/open_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/cutoffs.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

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
  // One helper may make sequences of unknown length from different causes.
  return mix(fingerprint_of(value->origin), items_of(*value) ? value->fingerprint : 0);
}

/// The operand that best explains a result: a real unknown before an assumed one.
Value main_cause(std::initializer_list<Value> operands) {
  const auto weight = [](Value operand) {
    if (unknown_behind(*operand)) return operand->assumption ? 3 : 4;
    if (operand->assumption) return 2;
    return is_open(*operand) ? 1 : 0;
  };
  return *std::ranges::max_element(operands, {}, weight);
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
    note_use(in, *operand);
  }
  if (Observer* observer = observer_of(in)) observer->derived(operands, result);
  return result;
}

Value unless_mask(Interpreter& in, Value value) {
  const auto* const flag = value->as<Bool>();
  if (flag == nullptr || flag->compared == nullptr) return value;
  Unknown* const unknown = in.unknown_from(*flag->compared);
  unknown->fingerprint = value->fingerprint;
  return unknown;
}

Value accumulated(Interpreter& in, Value value, Value loop_cause) {
  if (is_number(value) || value->is<Str>())
    return derived(in, value->kind, "counted", {loop_cause, value});
  const auto* const tuple = value->as<Tuple>();
  if (tuple == nullptr || tuple->cls) return value;
  Tuple* const longer = shallow_copy(in, *tuple);
  lose_length(in, longer, *loop_cause);
  return longer;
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

}  // namespace scriptlint::eval
