// The stand-ins that go into the traced code, and where its result comes out.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/word_list.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

using eval::Arguments;

constexpr int deepest_container = 8;

eval::Tensor* input_tensor(Run& run, Sources::Source source, const TensorFacts& sample = {}) {
  eval::Tensor* const tensor =
      run.in.tensor({sample.element, sample.shape, {}, sample.element_bytes});
  TensorFacts& facts = tensor->contents;
  facts.sources = {source};
  tensor->fingerprint = eval::fingerprint_of(run.in.here);
  if (!run.manner.sizes_are_tensors) return tensor;
  const Symbol size{.kind = Symbol::Kind::InputSize, .origin = run.in.here};
  if (!facts.shape) facts.other_size = make_symbol(run, size);
  for (size_t axis = 0; facts.shape && axis < facts.shape->size(); ++axis) {
    Value& each = (*facts.shape)[axis];
    each = each->is<eval::Int>() ? eval::shallow_copy(run.in, *each->as<eval::Int>())
                                 : run.in.integer({});
    run.symbols.add(each, size);
  }
  return tensor;
}

/// A copy of a sample input whose tensors have lost their contents.
Value stand_in(Run& run, Value sample, int depth = 0) {
  const auto with_stand_ins = [&](auto* copy) {
    for (Value& item : copy->items) item = stand_in(run, item, depth + 1);
    return copy;
  };
  if (depth > deepest_container) return sample;
  run.in.spend(1);
  if (const auto* tensor = sample->as<eval::Tensor>())
    return input_tensor(run, Sources::Input, tensor->contents);
  if (const auto* list = sample->as<eval::List>())
    return with_stand_ins(eval::shallow_copy(run.in, *list));
  if (const auto* tuple = sample->as<eval::Tuple>())
    return with_stand_ins(eval::shallow_copy(run.in, *tuple));
  if (const auto* dict = sample->as<eval::Dict>()) {
    eval::Dict* const copy = eval::dict_copy(run.in, *dict);
    for (eval::Dict::Item& item : copy->items) item.value = stand_in(run, item.value, depth + 1);
    return copy;
  }
  const auto* const instance = sample->as<eval::Instance>();
  if (instance == nullptr || !instance->cls->is_pytree_node) return sample;
  eval::Instance* const copy = eval::shallow_copy(run.in, *instance);
  for (eval::Member& member : copy->attributes.all)
    member.value = stand_in(run, member.value, depth + 1);
  return copy;
}

/// A value of the annotated type. A tracer fixes a number to its sample, so it is merely open.
Value input_of_type(Run& run, std::string_view name, Value type, int depth = 0) {
  eval::Interpreter& in = run.in;
  if (eval::is_external(type, "torch.Tensor")) return input_tensor(run, Sources::Input);
  if (eval::is_external(type, "builtins.int")) return in.integer({});
  if (eval::is_external(type, "builtins.float")) return in.real({});
  if (eval::is_external(type, "builtins.bool")) return in.boolean({});
  if (eval::is_external(type, "builtins.str")) return in.string({});
  auto* const cls = type->as<eval::Class>();
  if (cls && cls->is_named_tuple && depth < deepest_container) {
    std::vector<Value> fields;
    for (const eval::Member& field : cls->annotations.all)
      fields.push_back(input_of_type(run, name, field.value, depth + 1));
    if (fields.size() == cls->fields.all.size()) return eval::call(in, cls, fields);
  } else if (cls && cls->definition) {
    run.policy->on_assumed_instance(*cls);
  }
  const auto* const generic = type->as<eval::Generic>();
  if (generic == nullptr || generic->arguments.empty())
    return in.unknown("the value of this input is not known");

  const std::string_view base = generic->base;
  std::vector<Value> parts = generic->arguments;
  const bool is_open_tuple = eval::is_external(parts.back(), "builtins.Ellipsis");
  if (is_among(base, "typing.List builtins.list typing.Sequence collections.abc.Sequence") ||
      is_open_tuple) {
    eval::List* const list =
        eval::list_of(in, {{input_of_type(run, name, parts.front(), depth + 1)}, in.integer({})});
    run.sizes.insert(list);
    return list;
  }
  if (is_among(base, "typing.Tuple builtins.tuple")) {
    for (Value& part : parts) part = input_of_type(run, name, part, depth + 1);
    return in.tuple(std::move(parts));
  }
  if (is_among(base, "typing.Dict builtins.dict typing.Mapping collections.abc.Mapping") &&
      parts.size() == 2) {
    auto* const dict = in.make<eval::Dict>();
    dict->items.push_back({input_of_type(run, name, parts[0], depth + 1),
                           input_of_type(run, name, parts[1], depth + 1)});
    dict->is_complete = false;
    run.sizes.insert(dict);
    return dict;
  }
  const bool is_optional = std::erase_if(parts, eval::is_absent) > 0 || base == "typing.Optional";
  if (!is_optional || parts.size() != 1) return in.unknown("the value of this input is not known");
  const bool is_given = eval::choose(in, *in.boolean({}), fmt::format("`{}` is given", name),
                                     fmt::format("`{}` is None", name));
  return is_given ? input_of_type(run, name, parts.front(), depth + 1) : in.none();
}

Arguments stand_ins_for(Run& run, Value subject, const Arguments& samples) {
  const auto parameters = parameters_for(subject);
  Arguments inputs = samples;
  inputs.call = run.request.call;
  const auto replace = [&](eval::Argument& argument, size_t position) {
    argument.span = position < parameters.size() ? parameters[position].span : inputs.call;
    const Override place(run.in.here, argument.span);
    argument.value = stand_in(run, doubt_if_unknown(run, argument.value));
  };
  for (size_t index = 0; index < inputs.size(); ++index) replace(inputs.positional[index], index);
  for (eval::Argument& keyword : inputs.keywords) {
    const auto parameter = std::ranges::find(
        parameters, keyword.name, [](const ast::Parameter& each) { return each.name.text; });
    replace(keyword, parameter - parameters.begin());
  }
  return inputs;
}

Arguments assumed_inputs(Run& run, Value subject) {
  const eval::Function* const function = function_of(subject);
  eval::Interpreter& in = run.in;
  Arguments inputs{.call = in.here};
  if (function == nullptr)
    inputs.positional.push_back({input_tensor(run, Sources::Input), in.here, {}});
  for (const ast::Parameter& parameter : parameters_for(subject)) {
    using enum ast::Parameter::Kind;
    // A method that is compiled by its decorator has yet to get an instance.
    if (subject == function && function->owner && inputs.size() == 0 &&
        function->binding == eval::Function::Binding::Instance) {
      inputs.positional.push_back({eval::call_with_assumptions(in, function->owner), in.here, {}});
      run.first_serial = in.next_serial();
      continue;
    }
    if (parameter.default_value || parameter.kind == VarKeywords) continue;
    const Override place(in.here, parameter.span);
    Value value = nullptr;
    if (parameter.kind == VarArgs) {
      inputs.open_spread = doubt_if_unknown(run, in.unknown("the number of inputs is not known"));
      continue;
    }
    if (parameter.annotation) {
      eval::Scope& scope = *eval::unwrapped(*function).scope;
      Value type = eval::evaluate_in(in, scope, *parameter.annotation);
      if (const std::string* text = eval::text_of(type))
        type = eval::evaluate_text(in, scope, *text);
      value = input_of_type(run, parameter.name.text, type);
    } else {
      eval::note_assumption(in, fmt::format("`{}` is a Tensor", parameter.name.text));
      value = input_tensor(run, Sources::GuessedInput);
    }
    if (parameter.kind == KeywordOnly) {
      inputs.keywords.push_back({value, parameter.span, parameter.name.text});
    } else {
      inputs.positional.push_back({value, parameter.span, {}});
    }
  }
  return inputs;
}

}  // namespace

const eval::Function* function_of(Value subject) {
  if (const auto* method = subject->as<eval::BoundMethod>()) subject = method->function;
  const eval::Instance* const module = eval::as_module(subject);
  const eval::Member* const forward = module ? module->cls->find("forward") : nullptr;
  return (forward ? forward->value : subject)->as<eval::Function>();
}

std::span<const ast::Parameter> parameters_for(Value subject) {
  const eval::Function* const function = function_of(subject);
  if (function == nullptr) return {};
  const auto all = eval::parameters_of(eval::unwrapped(*function));
  return all.subspan(subject->is<eval::Function>() || all.empty() ? 0 : 1);
}

Arguments traced_inputs(Run& run) {
  const Request& request = run.request;
  const auto is_unknown = [](const eval::Argument& sample) {
    return sample.value->is<eval::Unknown>();
  };
  if (request.samples && !request.samples->open_spread &&
      std::ranges::none_of(request.samples->positional, is_unknown)) {
    return stand_ins_for(run, request.subject, *request.samples);
  }
  if (request.options) eval::note_assumption(run.in, "the samples fit the signature");
  return assumed_inputs(run, request.subject);
}

Span place_of_result(const Run& run, Value subject, Value result) {
  const eval::Function* const function = function_of(subject);
  const ast::FunctionDef* const definition =
      function ? eval::unwrapped(*function).definition : nullptr;
  if (definition == nullptr) return run.request.call;
  for (const ast::Expr* value : returned_by(*definition)) {
    if (value->span.contains(result->origin)) return value->span;
  }
  return result_span(run.in.project(), definition->header);
}

std::vector<Value> parts_of(Value container) {
  if (const std::vector<Value>* items = eval::items_of(*container)) return *items;
  std::vector<Value> values;
  if (const auto* dict = container->as<eval::Dict>()) {
    for (const eval::Dict::Item& item : dict->items) values.push_back(item.value);
  }
  return values;
}

}  // namespace scriptlint::tracing
