// What goes into an exported program and what comes out.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/locations.h"
#include "analyzer/project/project.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {
namespace {

using eval::Arguments;

constexpr int deepest_container = 8;

/// Whether a file that we have not run may register the class.
bool may_be_registered_elsewhere(const Project& project, const eval::Class& cls) {
  return std::ranges::any_of(project.files(), [&](const std::string& path) {
    const SourceFile* const file = project.source(path);
    const auto has = [&](std::string_view word) {
      return file && file->text().find(word) != std::string_view::npos;
    };
    return (has("register_pytree_node") || has("register_dataclass") || has("register_constant")) &&
           has(cls.name);
  });
}

void check_class(Trace& trace, const eval::Class& cls, bool is_result, Span span) {
  if (cls.is_pytree_node) return;
  if (cls.doubt || may_be_registered_elsewhere(trace.in.project(), cls) ||
      (!is_result && cls.derives_from("enum.Enum")) || cls.derives_from("torch.Tensor")) {
    doubt(trace, fmt::format("we cannot tell whether export can flatten `{}`", cls.name), span);
    return;
  }
  refuse(trace, span,
         UnregisteredClass{cls.name, is_result, cls.is_dataclass,
                           cls.definition ? cls.definition->header : Span()});
}

/// Export takes apart lists, tuples, dicts and registered classes, down to tensors and constants.
void check_flattens(Trace& trace, Value value, bool is_result, Span span, int depth = 0) {
  if (depth > deepest_container) return;
  trace.in.spend(1);
  std::vector<Value> parts;
  if (const auto* list = value->as<eval::List>()) {
    parts = list->items;
  } else if (const auto* tuple = value->as<eval::Tuple>()) {
    parts = tuple->items;
  } else if (const auto* dict = value->as<eval::Dict>()) {
    for (const eval::Dict::Item& item : dict->items) parts.push_back(item.value);
  } else if (const auto* instance = value->as<eval::Instance>()) {
    check_class(trace, *instance->cls, is_result, span);
  } else if (const auto* opaque = value->as<eval::Opaque>()) {
    const std::string& type = opaque->type_name;
    const bool is_refused = type.starts_with("torch.distributions.") ||
                            is_among(type, "set generator torch.dtype torch.device") ||
                            (type == "numpy.ndarray" && !trace.is_strict);
    if (is_result && is_refused) {
      refuse(trace, span, UnregisteredClass{type, true});
    } else {
      doubt(trace, fmt::format("we cannot tell whether export can flatten `{}`", type), span);
    }
  }
  if (is_result) check_raw_data(trace, {value});
  doubt_if_unknown(trace, value);
  for (Value part : parts) check_flattens(trace, part, is_result, span, depth + 1);
}

void declare_axis(Trace& trace, eval::Tensor& tensor, int64_t axis, Value declaration) {
  const auto* const dim = eval::opaque_as<eval::Native>(declaration);
  auto& shape = tensor.contents.shape;
  if (axis < 0 && shape) axis += std::ssize(*shape);
  if (dim == nullptr || dim->type_name != "torch.export.Dim") {
    // `Dim.AUTO` and `Dim.DYNAMIC` let export narrow the range as the code demands.
    doubt_if_unknown(trace, declaration);
    return;
  }
  const auto field = [&](std::string_view name) { return dim->attributes.find(name)->value; };
  const std::string* const name = eval::text_of(field("__name__"));
  // Export takes every dynamic size to be at least 2.
  const Symbol size{.source = Symbol::Source::DeclaredSize,
                    .origin = dim->origin,
                    .dimension = name ? *name : "Dim",
                    .bounds = {{std::max(2.0, eval::number_of(field("min")).value_or(2)),
                                eval::number_of(field("max")).value_or(INFINITY)}}};
  facts_of(trace, &tensor).axes[axis] = size;
  if (shape && axis >= 0 && axis < std::ssize(*shape)) (*shape)[axis] = make_symbol(trace, size);
}

/// The part of `dynamic_shapes` for the item at this position or under this key. May be null.
Value declared_for(Trace& trace, Value shapes, size_t position, Value key) {
  if (shapes == nullptr) return nullptr;
  if (const auto* items = eval::sequence_of(shapes))
    return position < items->size() ? (*items)[position] : nullptr;
  if (auto* dict = shapes->as<eval::Dict>())
    return key ? eval::dict_find(trace.in, *dict, key) : nullptr;
  if (!shapes->is<eval::None>())
    doubt(trace, "we cannot tell which sizes are declared dynamic", shapes->origin);
  return nullptr;
}

Value fake_tensor(Trace& trace, const eval::Tensor& sample, Value shapes) {
  eval::Tensor* const tensor = trace.in.tensor({sample.contents.element, sample.contents.shape});
  trace.tensors[tensor] = {.origin = trace.in.here,
                           .is_mask = sample.contents.element == TensorFacts::Element::Bool};
  if (const auto* by_axis = shapes ? shapes->as<eval::Dict>() : nullptr) {
    for (const eval::Dict::Item& item : by_axis->items) {
      if (const auto axis = eval::int_of(item.key)) declare_axis(trace, *tensor, *axis, item.value);
    }
  } else if (const auto* in_order = shapes ? eval::sequence_of(shapes) : nullptr) {
    for (int64_t axis = 0; axis < std::ssize(*in_order); ++axis)
      declare_axis(trace, *tensor, axis, (*in_order)[axis]);
  } else if (shapes) {
    doubt_if_unknown(trace, shapes);
  }
  return tensor;
}

/// A copy of a sample input whose tensors have lost their contents.
Value faked(Trace& trace, Value sample, Value shapes, int depth = 0) {
  const auto with_fake_items = [&](auto* copy) {
    for (size_t index = 0; index < copy->items.size(); ++index) {
      copy->items[index] =
          faked(trace, copy->items[index], declared_for(trace, shapes, index, nullptr), depth + 1);
    }
    return copy;
  };
  if (depth > deepest_container) return sample;
  trace.in.spend(1);
  if (const auto* tensor = sample->as<eval::Tensor>()) return fake_tensor(trace, *tensor, shapes);
  if (const auto* list = sample->as<eval::List>())
    return with_fake_items(eval::shallow_copy(trace.in, *list));
  if (const auto* tuple = sample->as<eval::Tuple>())
    return with_fake_items(eval::shallow_copy(trace.in, *tuple));
  if (const auto* dict = sample->as<eval::Dict>()) {
    eval::Dict* const copy = eval::dict_copy(trace.in, *dict);
    for (eval::Dict::Item& item : copy->items) {
      item.value =
          faked(trace, item.value, declared_for(trace, shapes, SIZE_MAX, item.key), depth + 1);
    }
    return copy;
  }
  const auto* const instance = sample->as<eval::Instance>();
  if (instance == nullptr || !instance->cls->is_pytree_node) return sample;
  eval::Instance* const copy = eval::shallow_copy(trace.in, *instance);
  for (eval::Member& member : copy->attributes.all)
    member.value = faked(trace, member.value, nullptr, depth + 1);
  return copy;
}

std::span<const ast::Parameter> parameters_after(const eval::Function* function, size_t skipped) {
  const auto all = function ? eval::parameters_of(eval::unwrapped(*function))
                            : std::span<const ast::Parameter>{};
  return all.subspan(std::min(skipped, all.size()));
}

Value input_tensor(Trace& trace, Provenance::Data data) {
  Value tensor = trace.in.tensor();
  trace.tensors[tensor] = {.data = data, .origin = trace.in.here};
  return tensor;
}

/// A value of the annotated type. Export fixes a number to its sample, so it is merely open.
Value input_of_type(Trace& trace, Value type, int depth = 0) {
  eval::Interpreter& in = trace.in;
  if (eval::is_external(type, "torch.Tensor")) return input_tensor(trace, Provenance::Data::Hidden);
  if (eval::is_external(type, "builtins.int")) return in.integer({});
  if (eval::is_external(type, "builtins.float")) return in.real({});
  if (eval::is_external(type, "builtins.bool")) return in.boolean({});
  if (eval::is_external(type, "builtins.str")) return in.string({});
  auto* const cls = type->as<eval::Class>();
  if (cls && cls->is_named_tuple && depth < deepest_container) {
    std::vector<Value> fields;
    for (const eval::Member& field : cls->annotations.all)
      fields.push_back(input_of_type(trace, field.value, depth + 1));
    if (fields.size() == cls->fields.all.size()) return eval::call(in, cls, fields);
  } else if (cls && cls->definition) {
    check_class(trace, *cls, false, in.here);
  }
  const auto* const generic = type->as<eval::Generic>();
  if (generic == nullptr || generic->arguments.empty())
    return in.unknown("the value of this input is not known");

  const std::string_view base = last_name(generic->base);
  std::vector<Value> parts = generic->arguments;
  const bool is_open_tuple = eval::is_external(parts.back(), "builtins.Ellipsis");
  if (is_among(base, "List list Sequence") || is_open_tuple) {
    eval::List* const list =
        eval::list_of(in, {{input_of_type(trace, parts.front(), depth + 1)}, in.integer({})});
    trace.sizes.insert(list);
    return list;
  }
  if (is_among(base, "Tuple tuple")) {
    for (Value& part : parts) part = input_of_type(trace, part, depth + 1);
    return in.tuple(std::move(parts));
  }
  if (is_among(base, "Dict dict Mapping") && parts.size() == 2) {
    auto* const dict = in.make<eval::Dict>();
    dict->items.push_back(
        {input_of_type(trace, parts[0], depth + 1), input_of_type(trace, parts[1], depth + 1)});
    dict->is_complete = false;
    trace.sizes.insert(dict);
    return dict;
  }
  const bool is_optional = std::erase_if(parts, eval::is_absent) > 0 || base == "Optional";
  if (!is_optional || parts.size() != 1) return in.unknown("the value of this input is not known");
  const std::string name(in.here.text().substr(0, in.here.text().find(':')));
  const bool is_given = eval::choose(in, *in.boolean({}), fmt::format("`{}` is given", name),
                                     fmt::format("`{}` is None", name));
  return is_given ? input_of_type(trace, parts.front(), depth + 1) : in.none();
}

}  // namespace

Arguments sample_inputs(Trace& trace, const eval::Function* forward, const Arguments& call) {
  eval::Interpreter& in = trace.in;
  Value positional = call.get(1, "args");
  Value keywords = call.get(2, "kwargs");
  const auto* const samples = positional ? eval::sequence_of(positional) : nullptr;
  if (samples == nullptr || std::ranges::any_of(*samples, &eval::Object::is<eval::Unknown>) ||
      (keywords && keywords->is<eval::Unknown>())) {
    doubt(trace, "the sample inputs are not known", call.call);
    return assumed_inputs(trace, forward, 1);
  }
  const auto parameters = parameters_after(forward, 1);
  Arguments inputs{.call = call.call};
  const auto input_for = [&](Value sample, const ast::Parameter* parameter, std::string_view name) {
    const Override place(in.here, parameter ? parameter->span : call.call);
    check_flattens(trace, sample, false, in.here);
    const size_t position = inputs.positional.size() + inputs.keywords.size();
    Value shapes =
        declared_for(trace, call.keyword("dynamic_shapes"), position, in.string(std::string(name)));
    return faked(trace, sample, shapes);
  };
  for (Value sample : *samples) {
    const ast::Parameter* const parameter =
        inputs.size() < parameters.size() ? &parameters[inputs.size()] : nullptr;
    inputs.positional.push_back(
        {input_for(sample, parameter, parameter ? parameter->name.text : ""), sample->origin, {}});
  }
  const auto* const by_name = keywords ? keywords->as<eval::Dict>() : nullptr;
  for (const eval::Dict::Item& item : by_name ? by_name->items : std::vector<eval::Dict::Item>{}) {
    const std::string* const name = eval::text_of(item.key);
    if (name == nullptr) continue;
    const auto parameter = std::ranges::find(
        parameters, *name, [](const ast::Parameter& each) { return each.name.text; });
    inputs.keywords.push_back(
        {input_for(item.value, parameter == parameters.end() ? nullptr : &*parameter, *name),
         item.value->origin, *name});
  }
  return inputs;
}

Arguments assumed_inputs(Trace& trace, const eval::Function* function, size_t skipped) {
  eval::Interpreter& in = trace.in;
  Arguments inputs{.call = in.here};
  if (function == nullptr)
    inputs.positional.push_back({input_tensor(trace, Provenance::Data::Hidden), in.here, {}});
  for (const ast::Parameter& parameter : parameters_after(function, skipped)) {
    using enum ast::Parameter::Kind;
    if (parameter.default_value || parameter.kind == VarKeywords) continue;
    const Override place(in.here, parameter.span);
    Value value = nullptr;
    if (parameter.kind == VarArgs) {
      inputs.open_spread = doubt_if_unknown(trace, in.unknown("the number of inputs is not known"));
      continue;
    }
    if (parameter.annotation) {
      eval::Scope& scope = *eval::unwrapped(*function).scope;
      Value type = eval::evaluate_in(in, scope, *parameter.annotation);
      if (const std::string* text = eval::text_of(type))
        type = eval::evaluate_text(in, scope, *text);
      value = input_of_type(trace, type);
    } else {
      eval::note_assumption(in, fmt::format("`{}` is a Tensor", parameter.name.text));
      value = input_tensor(trace, Provenance::Data::Guessed);
    }
    if (parameter.kind == KeywordOnly) {
      inputs.keywords.push_back({value, parameter.span, parameter.name.text});
    } else {
      inputs.positional.push_back({value, parameter.span, {}});
    }
  }
  return inputs;
}

void check_result(Trace& trace, const eval::Function* forward, Value result, Span otherwise) {
  const ast::FunctionDef* const definition =
      forward ? eval::unwrapped(*forward).definition : nullptr;
  Span span = definition ? result_span(trace.in.project(), definition->header) : otherwise;
  for (const ast::Expr* value :
       definition ? returned_by(*definition) : std::vector<const ast::Expr*>{}) {
    if (value->span.contains(result->origin)) span = value->span;
  }
  check_flattens(trace, result, true, span);
}

}  // namespace scriptlint::targets
