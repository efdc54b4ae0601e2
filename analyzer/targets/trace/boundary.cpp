#include "analyzer/targets/trace/boundary.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/targets/trace/findings.h"

namespace scriptlint::targets {
namespace {

using namespace tracing;
using Kind = UntraceableValue::Kind;

/// Walks an input or a result down to its tensors.
struct Flattening {
  Run& run;
  Span span;
  bool is_result = false;
  bool takes_dicts = true;
  /// Why what seems to be a number or another plain value may yet be accepted.
  std::string excuse;

  bool is_tensor(Value value) const { return value->is<eval::Tensor>() || symbol_of(run, value); }

  void reject(Kind kind, Value value, std::string condition = {}) const {
    refuse(run, span,
           UntraceableValue{kind, is_result, eval::python_type_name(*value), value->origin},
           std::move(condition));
  }

  void check(Value value) const {
    const eval::Nesting nesting(run.in);
    if (is_tensor(value) || doubt_if_unknown(run, value)->is<eval::Unknown>()) return;
    const auto* const instance = value->as<eval::Instance>();
    if (instance && (instance->cls->doubt || instance->payload ||
                     instance->cls->derives_from("torch.Tensor"))) {
      doubt(run, fmt::format("we cannot tell whether the tracer takes a `{}`", instance->cls->name),
            span);
      return;
    }
    const std::vector<Value> parts = parts_of(value);
    if (value->is<eval::Dict>() && !takes_dicts) return reject(Kind::Dict, value);
    if (const auto* list = value->as<eval::List>()) {
      const auto is_nested = [&](Value part) { return !parts_of(part).empty(); };
      if ((list->is_complete && parts.empty()) ||
          (is_result && std::ranges::any_of(parts, is_nested)))
        return reject(Kind::List, value, list->is_complete ? "" : "if the list holds such an item");
    } else if (!value->is<eval::Tuple>() && !value->is<eval::Dict>()) {
      return reject(Kind::Type, value, !is_result || eval::is_number(value) ? excuse : "");
    }
    if (!value->is<eval::Tuple>() && std::ranges::any_of(parts, [&](Value part) {
          return is_tensor(part) != is_tensor(parts.front()) && !parts_of(part).empty();
        })) {
      return reject(Kind::List, value);
    }
    for (Value part : parts) check(part);
  }
};

Type traced_type(const Run& run, Value value, int depth = 0) {
  constexpr int deepest = 4;
  if (value->is<eval::Tensor>() || symbol_of(run, value)) return Type(TypeKind::Tensor);
  const std::vector<Value>* const items = depth < deepest ? eval::sequence_of(value) : nullptr;
  if (items == nullptr || items->empty()) return {};
  std::vector<Type> parts;
  for (Value item : *items) parts.push_back(traced_type(run, item, depth + 1));
  return value->is<eval::List>() ? Type::list(parts.front()) : Type::tuple(std::move(parts));
}

}  // namespace

Signature traced_signature(const Run& run, const eval::Arguments& inputs, Value result) {
  Signature signature{.name = "forward", .result = traced_type(run, result)};
  const auto parameters = parameters_for(run.request.subject);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const bool is_named =
        index < parameters.size() && parameters[index].kind != ast::Parameter::Kind::VarArgs;
    signature.parameters.push_back({is_named ? std::string(parameters[index].name.text)
                                             : fmt::format("argument_{}", index + 1),
                                    traced_type(run, inputs[index])});
  }
  return signature;
}

void check_traced_modules(Run& run, const std::vector<eval::Instance*>& modules) {
  using enum UntraceableSubject::Kind;
  for (const eval::Instance* module : modules) {
    if (module->backward_hook) refuse(run, module->backward_hook, UntraceableSubject{BackwardHook});
    std::vector<Value> weights;
    for (const eval::Member& member : module->attributes.all) {
      if (member.role == eval::Member::Role::Plain || !member.value->is<eval::Tensor>()) continue;
      if (std::ranges::count(weights, member.value) > 0)
        refuse(run, member.assigned_at, UntraceableSubject{SharedParameter, member.name});
      weights.push_back(member.value);
    }
  }
}

void check_traced_inputs(Run& run, const eval::Arguments& inputs) {
  for (const auto* some : {&inputs.positional, &inputs.keywords}) {
    for (const eval::Argument& input : *some) {
      const bool is_given = run.request.options && run.request.samples && !input.value->assumption;
      const Flattening flattening{run, is_given ? run.request.call : input.span, false, true,
                                  is_given ? "" : "unless a tensor is given in its place"};
      flattening.check(input.value);
    }
  }
}

void check_traced_result(Run& run, Value result, bool is_strict, bool may_hold_sizes) {
  Flattening flattening{run, place_of_result(run, run.request.subject, result), true, !is_strict};
  if (run.has_called_assumed) flattening.excuse = "unless an argument that it calls changes that";
  if (may_hold_sizes) flattening.excuse = "unless it is computed from a size";
  flattening.check(result);
  const auto* const tensor = result->as<eval::Tensor>();
  if (tensor && tensor->serial < run.first_serial &&
      !sources_of(run, *tensor).has(Sources::Input) && eval::as_module(run.request.subject) &&
      run.effects == 0) {
    flattening.reject(Kind::Constant, result);
  }
}

}  // namespace scriptlint::targets
