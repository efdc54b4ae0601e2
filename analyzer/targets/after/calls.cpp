// Holds a call from Python against the compiled signature.

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/targets/after/findings.h"
#include "analyzer/targets/after/stage.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/types/python_types.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::after {
namespace {

using eval::Value;
using Problem = CallMismatch::Problem;

/// Past these, a call is only held against the signature.
constexpr size_t most_rehearsals = 4;

/// Whether we know enough of the value's Python type to say that it does not convert.
bool is_plain_data(Value value, int depth = 0) {
  constexpr int deepest = 4;
  if (value->assumption || depth > deepest) return false;
  const bool is_whole_sequence = eval::items_of(*value) && eval::sequence_of(value);
  if (is_whole_sequence || value->is<eval::Dict>()) {
    return std::ranges::all_of(tracing::parts_of(value), [&](Value part) {
      return !part->is<eval::None>() && is_plain_data(part, depth + 1);
    });
  }
  return eval::is_number(value) || value->is<eval::Str>() || value->is<eval::None>() ||
         eval::contents_of(value);
}

std::optional<Type> scalar_type_of(Value value) {
  const std::optional<script::Data> constant = script::constant_of(*value, {}, false);
  const bool is_scalar = eval::is_number(value) || value->is<eval::Str>();
  return is_scalar && constant && !constant->type.is_unknown() ? std::optional(constant->type)
                                                               : std::nullopt;
}

bool fits(const Stage& stage, const Parameter& parameter, const eval::Argument& argument) {
  Value value = argument.value;
  const bool is_undefined = value->is<eval::None>() && parameter.type.is(TypeKind::Tensor) &&
                            stage.in.release().has(torch::Feature::UnannotatedNoneDefault);
  if (is_undefined || parameter.broadcast_size > 0 || !is_plain_data(value)) return true;
  const std::optional<script::Misfit> misfit = script::find_misfit(nullptr, *value, parameter.type);
  if (!misfit) return true;
  const std::optional<Type> scalar = scalar_type_of(value);
  if (scalar && parameter.is_inferred && parameter.span) {
    report(stage, parameter.span, script::NumberForTensor{parameter.name, {argument.span, *scalar}},
           parameter.span);
  } else {
    const Span call = stage.call.span;
    report(stage, call.contains(argument.span) ? argument.span : call,
           CallMismatch{Problem::WrongType, parameter.name, parameter.span, parameter.type,
                        eval::python_type_name(*value), parameter.is_inferred,
                        stage.held.traced_signature.has_value()});
  }
  return false;
}

/// The value for each parameter, or null for its default. Nothing if the call fails.
std::optional<std::vector<Value>> bind_arguments(const Stage& stage, const Signature& signature) {
  const eval::Arguments& given = *stage.call.arguments;
  const std::vector<Parameter>& parameters = signature.parameters;
  const auto refuse = [&](Problem problem, std::string_view name, Span parameter = {}) {
    report(stage, stage.call.span,
           CallMismatch{.problem = problem,
                        .name = std::string(name),
                        .parameter = parameter,
                        .is_traced = stage.held.traced_signature.has_value()});
    return std::nullopt;
  };
  if (given.size() > parameters.size()) return refuse(Problem::TooMany, "");
  for (const eval::Argument& keyword : given.keywords) {
    if (std::ranges::count(parameters, keyword.name, &Parameter::name) == 0)
      return refuse(Problem::UnknownKeyword, keyword.name);
  }
  std::vector<Value> inputs;
  for (const Parameter& parameter : parameters) {
    const eval::Argument* const argument = given.find(inputs.size(), parameter.name);
    if (!argument && !parameter.has_default)
      return refuse(Problem::Missing, parameter.name, parameter.span);
    if (argument && !fits(stage, parameter, *argument)) return std::nullopt;
    inputs.push_back(argument ? argument->value : nullptr);
  }
  return inputs;
}

/// Null unless exactly one has the name.
const script::EntryPoint* entry_point_for(const Stage& stage) {
  const script::EntryPoint* found = nullptr;
  for (const script::EntryPoint& entry : stage.result.entry_points) {
    if (!stage.call.method.empty() && entry.signature.name != stage.call.method) continue;
    if (found) return nullptr;
    found = &entry;
  }
  return found;
}

/// Where the compiler has warned of what a rehearsal has found, or nowhere.
Span warning_of(const Stage& stage, const Finding& failure) {
  if (const auto* undefined = std::any_cast<UndefinedTensor>(&failure.facts))
    return undefined->parameter;
  for (const Finding& finding : stage.result.outcome.findings) {
    if (std::any_cast<script::TensorBecomesNumber>(&finding.facts) &&
        failure.span.contains(finding.span))
      return finding.span;
  }
  return {};
}

void report_raise(const Stage& stage, Span raise) {
  const std::vector<Finding>& findings = stage.result.outcome.findings;
  const auto warning = std::ranges::find(findings, raise, &Finding::span);
  const bool is_foretold = warning != findings.end();
  if (is_foretold && std::any_cast<script::UnusedFunctionCalled>(&warning->facts))
    return report(stage, raise, warning->facts, raise);
  // It may be a stub for a missing package, behind a test for that package which we took a side at.
  if (is_foretold || !stage.history.is_optional)
    report(stage, raise, script::AlwaysRaises{stage.call.span});
}

}  // namespace

void judge_call(const Stage& stage) {
  const eval::Instance* const module = eval::as_module(stage.call.result);
  // A hook may change the arguments, and Python may have put another method in its place.
  const bool is_intercepted = module && (module->doubt || !module->hooks.empty() ||
                                         module->attributes.find(stage.call.method));
  if (is_intercepted || stage.call.arguments->open_spread) return;
  if (const std::optional<Signature>& traced = stage.held.traced_signature) {
    // Not every release names a graph's inputs as Python does.
    if (stage.call.method == "forward" && stage.call.arguments->keywords.empty())
      bind_arguments(stage, *traced);
    return;
  }
  const script::EntryPoint* const entry = entry_point_for(stage);
  const auto inputs = entry ? bind_arguments(stage, entry->signature) : std::nullopt;
  if (inputs && entry->certain_raise) return report_raise(stage, entry->certain_raise);

  std::vector<Span>& calls = stage.history.calls;
  if (std::ranges::count(calls, stage.call.span) > 0) return;
  // We may have lost track of what an earlier call has left in the module.
  const bool may_have_changed =
      !calls.empty() && module && (!stage.held.members || stage.held.members->keeps_state);
  const bool is_worth_running = inputs && !may_have_changed && calls.size() < most_rehearsals;
  if (auto failure = is_worth_running ? rehearse(stage, entry->signature, *inputs) : std::nullopt) {
    const Span foretold = warning_of(stage, *failure);
    report(stage, failure->span, std::move(failure->facts), foretold);
  }
  if (calls.size() < most_rehearsals) calls.push_back(stage.call.span);
}

}  // namespace scriptlint::after
