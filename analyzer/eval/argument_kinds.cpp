#include "analyzer/eval/argument_kinds.h"

#include <algorithm>
#include <set>

namespace scriptlint::eval {
namespace {

using torch::ArgumentKind;
using torch::LayerParameter;

ArgumentKind kind_of_single(const Object& value) {
  switch (value.kind) {
    case Kind::None:
      return "none";
    case Kind::Bool: {
      const std::optional<bool> flag = value.as<Bool>()->value;
      return !flag ? "bool" : *flag ? "true" : "false";
    }
    case Kind::Int:
      return value.as<Int>()->is_numpy ? "numpy" : value.as<Int>()->value == 0 ? "zero" : "int";
    case Kind::Float:
      return "float";
    case Kind::Str:
      return "str";
    case Kind::Tensor:
      return "tensor";
    case Kind::External:
      return value.as<External>()->name.starts_with("torch.nn.functional.") ? "function" : "";
    case Kind::Instance: {
      const Class& cls = *value.as<Instance>()->cls;
      return cls.definition == nullptr && cls.layer != nullptr ? "layer" : "";
    }
    default:
      return "";
  }
}

ArgumentKind kind_of(const Object& value) {
  const std::vector<Value>* items = items_of(value);
  if (items == nullptr) return kind_of_single(value);

  std::set<ArgumentKind> kinds;
  for (const Object* item : *items) {
    const ArgumentKind kind = kind_of_single(*item);
    kinds.insert(kind == "zero" || item->assumption != nullptr ? "int" : kind);
  }
  ArgumentKind joined = value.is<Tuple>() ? "tuple" : "list";
  char separator = ':';
  for (const ArgumentKind& kind : kinds) {
    joined += separator + kind;
    separator = '+';
  }
  return joined;
}

}  // namespace

bool is_among(const std::vector<ArgumentKind>& kinds, std::string_view kind) {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

const std::vector<Value>* items_of(const Object& value) {
  if (const auto* tuple = value.as<Tuple>()) return &tuple->items;
  if (const auto* list = value.as<List>()) return &list->items;
  return nullptr;
}

ArgumentKind tried_kind(const LayerParameter& parameter, const Object& value) {
  const auto was_tried = [&](std::string_view kind) {
    return is_among(parameter.accepted, kind) || is_among(parameter.breaking, kind);
  };
  ArgumentKind kind = kind_of(value);
  if (kind == "zero" && !was_tried(kind)) kind = "int";
  if (value.assumption != nullptr && !is_among(parameter.accepted, kind) &&
      !parameter.accepted.empty()) {
    return parameter.accepted.front();
  }
  return was_tried(kind) ? kind : "";
}

std::string_view type_name(std::string_view kind) {
  if (kind == "true" || kind == "false") return "bool";
  if (kind == "zero") return "int";
  if (kind == "int" || kind == "float" || kind == "str") return kind;
  return "";
}

std::string expected_type(const LayerParameter& parameter, const Object& value) {
  const std::vector<ArgumentKind>& accepted = parameter.accepted;
  // A sequence of the wrong items calls for a sequence of the right ones.
  if (items_of(value) != nullptr) {
    if (is_among(accepted, "tuple:int")) return "Tuple[int, ...]";
    if (is_among(accepted, "tuple:float")) return "Tuple[float, ...]";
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
  if (value.is<Bool>() && is_among(parameter.accepted, "true") &&
      is_among(parameter.accepted, "false")) {
    return false;
  }
  // The layer calls such an argument in ways that the user's own code may not take.
  const bool is_called =
      is_among(parameter.accepted, "layer") || is_among(parameter.accepted, "function");
  return is_called || !parameter.breaking.empty();
}

std::string nature_of(const Object& value) {
  if (const auto* instance = value.as<Instance>()) return instance->cls->name;
  const ArgumentKind kind = kind_of(value);
  return kind == "zero" ? "int" : kind;
}

}  // namespace scriptlint::eval
