#include "analyzer/eval/library/torch/argument_kinds.h"

#include <algorithm>

namespace scriptlint::eval {
namespace {

using torch::ArgumentKind;
using torch::LayerParameter;
using Form = ArgumentKind::Form;

Form form_of(const Object& value) {
  switch (value.kind) {
    case Kind::None:
      return Form::None;
    case Kind::Bool: {
      const std::optional<bool> flag = value.as<Bool>()->value;
      return !flag ? Form::Bool : *flag ? Form::True : Form::False;
    }
    case Kind::Int:
      if (value.as<Int>()->is_numpy) return Form::NumpyInt;
      return value.as<Int>()->value == 0 ? Form::Zero : Form::Int;
    case Kind::Float:
      return Form::Float;
    case Kind::Str:
      return Form::Str;
    case Kind::Tensor:
      return Form::Tensor;
    case Kind::External:
      return value.as<External>()->name.starts_with("torch.nn.functional.") ? Form::Function
                                                                            : Form::Other;
    case Kind::Instance: {
      const Class& cls = *value.as<Instance>()->cls;
      return cls.definition == nullptr && cls.layer != nullptr ? Form::Layer : Form::Other;
    }
    default:
      return Form::Other;
  }
}

ArgumentKind kind_of(const Object& value) {
  const std::vector<Value>* items = items_of(value);
  if (items == nullptr) return {form_of(value)};

  ArgumentKind kind{value.is<Tuple>() ? Form::Tuple : Form::List};
  for (const Object* item : *items) {
    const Form form = form_of(*item);
    kind = kind.with_item(form == Form::Zero || item->assumption != nullptr ? Form::Int : form);
  }
  return kind;
}

}  // namespace

bool is_among(const std::vector<ArgumentKind>& kinds, ArgumentKind kind) {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

bool is_applied_to_tensor(const LayerParameter& parameter) {
  return is_among(parameter.accepted, {Form::Layer}) &&
         (parameter.name == "activation" || parameter.name == "norm");
}

ArgumentKind tried_kind(const LayerParameter& parameter, const Object& value) {
  const auto was_tried = [&](ArgumentKind kind) {
    return is_among(parameter.accepted, kind) || is_among(parameter.breaking, kind);
  };
  ArgumentKind kind = kind_of(value);
  if (const auto* instance = value.as<Instance>();
      instance && is_applied_to_tensor(parameter) && instance->cls->is_module)
    kind.form = Form::Layer;
  if (kind.form == Form::Zero && !was_tried(kind)) kind.form = Form::Int;
  if (value.assumption != nullptr && !is_among(parameter.accepted, kind) &&
      !parameter.accepted.empty()) {
    return parameter.accepted.front();
  }
  return was_tried(kind) ? kind : ArgumentKind();
}

std::string_view type_name(ArgumentKind kind) {
  switch (kind.form) {
    case Form::True:
    case Form::False:
      return "bool";
    case Form::Zero:
    case Form::Int:
      return "int";
    case Form::Float:
      return "float";
    case Form::Str:
      return "str";
    default:
      return "";
  }
}

std::string expected_type(const LayerParameter& parameter, const Object& value) {
  const std::vector<ArgumentKind>& accepted = parameter.accepted;
  // A sequence of the wrong items calls for a sequence of the right ones.
  if (items_of(value) != nullptr) {
    const ArgumentKind tuple{Form::Tuple};
    if (is_among(accepted, tuple.with_item(Form::Int))) return "Tuple[int, ...]";
    if (is_among(accepted, tuple.with_item(Form::Float))) return "Tuple[float, ...]";
  }
  for (const ArgumentKind& kind : accepted) {
    // When the type is already right, it is the value that is refused.
    if (!type_name(kind).empty()) {
      return std::string(type_name(kind) == type_name(kind_of(value)) ? "" : type_name(kind));
    }
  }
  return "";
}

bool may_break(const LayerParameter& parameter, const Object& value) {
  if (value.assumption != nullptr) return false;
  if (value.is<Bool>() && is_among(parameter.accepted, {Form::True}) &&
      is_among(parameter.accepted, {Form::False})) {
    return false;
  }
  // The layer calls such an argument in ways that the user's own code may not take.
  const bool is_called =
      is_among(parameter.accepted, {Form::Layer}) || is_among(parameter.accepted, {Form::Function});
  return is_called || !parameter.breaking.empty();
}

ArgumentType argument_type_of(const Object& value) {
  if (const auto* instance = value.as<Instance>()) return {.class_name = instance->cls->name};
  const ArgumentKind kind = kind_of(value);
  return {kind.form == Form::Zero ? ArgumentKind{Form::Int} : kind};
}

}  // namespace scriptlint::eval
