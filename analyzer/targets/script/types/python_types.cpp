#include "analyzer/targets/script/types/python_types.h"

#include <algorithm>
#include <functional>

#include "analyzer/eval/values/objects.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using WhyUntyped = UntypedAttribute::Why;
using enum TypeKind;

/// The type of a value that has no parts.
std::optional<Type> scalar_type(const eval::Object& value) {
  switch (value.kind) {
    case eval::Kind::None:
      return Type(None);
    case eval::Kind::Bool:
      return value.as<eval::Bool>()->is_numpy ? std::nullopt : std::optional(Type(Bool));
    case eval::Kind::Float:
      return Type(Float);
    case eval::Kind::Str:
      return Type(Str);
    case eval::Kind::Int:
      return value.as<eval::Int>()->is_numpy ? std::nullopt : std::optional(Type(Int));
    default:
      break;
  }
  if (const auto* external = value.as<eval::External>();
      external && external->symbol && external->symbol->kind == torch::Symbol::Kind::Constant) {
    return external->symbol->type;
  }
  const auto* opaque = value.as<eval::Opaque>();
  const std::string_view name = opaque ? std::string_view(opaque->type_name) : "";
  if (name == "torch.dtype" || name == "torch.layout" || name == "torch.memory_format" ||
      name == "torch.qscheme")
    return Type(Int);
  if (name == "torch.device") return Type(Device);
  if (name == "torch.Generator") return Type(Generator);
  if (name == "complex") return Type(Complex);
  return std::nullopt;
}

bool is_complete(const eval::Object& value) {
  if (const auto* tuple = value.as<eval::Tuple>()) return tuple->is_complete;
  if (const auto* list = value.as<eval::List>()) return list->is_complete;
  const auto* dict = value.as<eval::Dict>();
  return !dict || dict->is_complete;
}

/// Whether a value is small enough to look all through. One that holds itself is not.
bool is_surveyable(const eval::Object& value, int& budget, int depth = 0) {
  if (--budget < 0 || depth > 16) return false;
  const auto all = [&](const auto& items, auto part) {
    return std::ranges::all_of(items, [&](const auto& item) {
      return is_surveyable(*std::invoke(part, item), budget, depth + 1);
    });
  };
  if (const auto* items = items_of(value)) return all(*items, std::identity());
  if (const auto* dict = value.as<eval::Dict>())
    return all(dict->items, &eval::Dict::Item::key) && all(dict->items, &eval::Dict::Item::value);
  const auto* instance = value.as<eval::Instance>();
  return !instance || !instance->payload || is_surveyable(*instance->payload, budget, depth + 1);
}

bool is_surveyable(const eval::Object& value) {
  int budget = 200'000;
  return is_surveyable(value, budget);
}

class Inference {
 public:
  Inference(Context& context, Span place) : context_(context), place_(place) {}

  Inferred infer(const eval::Object& value) {
    if (value.is<eval::Unknown>()) return {.culprit = &value};
    if (value.is<eval::Tensor>()) return {Type(Tensor)};
    if (const std::optional<Type> scalar = scalar_type(value)) return {*scalar};
    if (const auto* tuple = value.as<eval::Tuple>()) return of_tuple(*tuple);
    if (const auto* list = value.as<eval::List>()) {
      Inferred element = common_type(*list, list->items);
      if (!element.culprit) element.type = Type::list(element.type);
      return element;
    }
    if (const auto* dict = value.as<eval::Dict>()) return of_dict(*dict);
    if (const auto* instance = value.as<eval::Instance>()) return of_instance(*instance);
    const auto* external = value.as<eval::External>();
    if (external && !external->symbol) return {.culprit = &value};
    return {.failure = WhyUntyped::PythonType, .culprit = &value};
  }

 private:
  /// A named tuple loses its names here.
  Inferred of_tuple(const eval::Tuple& tuple) {
    std::vector<Type> types;
    const eval::Object* unsure = tuple.is_complete ? nullptr : &tuple;
    for (const eval::Value item : tuple.items) {
      const Inferred part = infer(*item);
      if (part.failure) return part;
      if (part.culprit) unsure = part.culprit;
      types.push_back(part.type);
    }
    return {tuple.is_complete ? Type::tuple(std::move(types)) : Type(), std::nullopt, unsure};
  }

  Inferred of_dict(const eval::Dict& dict) {
    std::vector<eval::Value> keys;
    std::vector<eval::Value> values;
    for (const eval::Dict::Item& item : dict.items) {
      keys.push_back(item.key);
      values.push_back(item.value);
    }
    const Inferred key = common_type(dict, keys);
    const Inferred value = common_type(dict, values);
    if (key.culprit || value.culprit) return key.failure || !value.culprit ? key : value;
    if (!is_valid_dict_key(key.type))
      return {.failure = WhyUntyped::PythonType, .culprit = keys[0]};
    return {Type::dict(key.type, value.type)};
  }

  Inferred common_type(const eval::Object& container, const std::vector<eval::Value>& items) {
    if (items.empty()) {
      return {.failure =
                  is_complete(container) ? std::optional(WhyUntyped::EmptyContainer) : std::nullopt,
              .culprit = &container};
    }
    std::vector<Type> types;
    const eval::Object* unsure = nullptr;
    for (const eval::Value item : items) {
      const Inferred part = infer(*item);
      if (part.failure) return part;
      if (part.culprit) unsure = part.culprit;
      types.push_back(part.type);
    }
    if (unsure) return {.culprit = unsure};
    const std::optional<Type> common = unify_all(types);
    return common ? Inferred{*common}
                  : Inferred{.failure = WhyUntyped::MixedItems, .culprit = &container};
  }

  Inferred of_instance(const eval::Instance& instance) {
    eval::Class& cls = *instance.cls;
    if (is_module_class(cls)) return {.failure = WhyUntyped::ModulesInList, .culprit = &instance};
    if (cls.doubt) return {.culprit = &instance};
    // The compiler asks whether it is a number or a string before it asks for its class.
    if (cls.derives_from("builtins.str") || cls.derives_from("enum.StrEnum")) return {Type(Str)};
    if (cls.derives_from("builtins.int") || cls.derives_from("enum.IntEnum")) return {Type(Int)};
    if (cls.derives_from("builtins.float")) return {Type(Float)};
    const bool is_enum = cls.derives_from("enum.Enum");
    const bool may_compile =
        is_compilable(cls) &&
        (is_enum || cls.is_scripted || context_.has(torch::Feature::PlainObjectAttribute));
    if (may_compile) {
      // A class that does not compile only costs the attribute its type, unless it is an enum.
      Unit& trial = context_.program.add_unit(cls.name);
      Context aside{context_.program, trial};
      const ClassType& compiled = compile_class(aside, cls, place_);
      if (!is_refused(trial) || (is_enum && context_.has(torch::Feature::Enum))) {
        reach(context_, *compiled.declaration, place_);
        return {compiled.type};
      }
    }
    if (instance.payload) return infer(*instance.payload);
    return {.failure = may_compile ? WhyUntyped::ClassDoesNotCompile : WhyUntyped::PythonType,
            .culprit = &instance};
  }

  Context& context_;
  Span place_;
};

/// Python's own conversions apply, which are looser than the compiler's.
bool scalar_fits(const eval::Object& value, const Type& type) {
  const auto* opaque = value.as<eval::Opaque>();
  const std::optional<Type> own = scalar_type(value);
  const bool is_integer = value.is<eval::Int>() || value.is<eval::Bool>() || (own && own->is(Int));
  const bool may_be_number =
      value.is<eval::Tensor>() || (opaque && opaque->type_name.starts_with("numpy."));
  switch (type.kind()) {
    case Int:
      return is_integer || may_be_number;
    case Float:
    case Scalar:
    case Complex:
      return is_integer || value.is<eval::Float>() || may_be_number || (own && own->is(Complex));
    case Bool:
      return is_integer || value.is<eval::Float>() || value.is<eval::None>() || may_be_number;
    case Device:
      return value.is<eval::Str>() || own == type;
    case Tensor:
      return value.is<eval::Tensor>();
    case Str:
    case None:
      return own == type;
    default:
      return true;
  }
}

/// Whether what is neither a list nor a tuple may yet be read as one of this type, item by item.
bool may_be_iterated(const eval::Object& value, const Type& type) {
  if (value.is<eval::Opaque>()) return true;
  const TypeKind first = type.parts().empty() ? Unknown : type.element().kind();
  if (value.is<eval::Str>()) return first == Str;
  // These lists are converted as a whole, and only from a sequence.
  if (type.is(List) && (first == Int || first == Float || first == Tensor)) return false;
  const auto* tensor = value.as<eval::Tensor>();
  if (!tensor) return value.is<eval::Dict>();
  const auto& shape = tensor->contents.shape;
  const auto rows = shape && !shape->empty() ? eval::int_of(shape->front()) : std::nullopt;
  return type.is(List) || !rows || *rows == std::ssize(type.parts());
}

std::optional<Misfit> misfit(Program* program, const eval::Object& value, const Type& type) {
  if (value.is<eval::Unknown>()) return std::nullopt;
  const Misfit whole{&value, type};
  const std::vector<eval::Value>* items = items_of(value);
  const auto* instance = value.as<eval::Instance>();
  if (instance && instance->payload && !type.is(Class))
    return misfit(program, *instance->payload, type);
  switch (type.kind()) {
    case Optional:
      return value.is<eval::None>() ? std::nullopt : misfit(program, value, type.element());
    case Union:
      return std::ranges::all_of(
                 type.parts(),
                 [&](const Type& member) { return misfit(program, value, member).has_value(); })
                 ? std::optional(whole)
                 : std::nullopt;
    case List:
    case Tuple:
      if (!items) return may_be_iterated(value, type) ? std::nullopt : std::optional(whole);
      if (type.is(Tuple) && !is_complete(value)) return std::nullopt;
      if (type.is(Tuple) && items->size() != type.parts().size()) return whole;
      for (size_t i = 0; i < items->size(); ++i) {
        if (auto found = misfit(program, *(*items)[i], type.parts()[type.is(List) ? 0 : i]))
          return found;
      }
      return std::nullopt;
    case Dict:
      // Python's `dict` takes a sequence of pairs too.
      if (items && (items->empty() || items_of(*items->front()))) return std::nullopt;
      if (!value.is<eval::Dict>()) return whole;
      for (const eval::Dict::Item& item : value.as<eval::Dict>()->items) {
        if (auto found = misfit(program, *item.key, type.parts()[0])) return found;
        if (auto found = misfit(program, *item.value, type.parts()[1])) return found;
      }
      return std::nullopt;
    case Class: {
      const ClassType* cls = program ? class_of(*program, type) : nullptr;
      if (!cls) return std::nullopt;
      if (!instance) return whole;
      for (const auto& [name, field] : cls->attributes) {
        const eval::Member* member = instance->attributes.find(name);
        auto found = member && !field.type.contains(Class)
                         ? find_misfit(program, *member->value, field.type)
                         : std::nullopt;
        if (!found) continue;
        if (!found->declared_at)
          found->declared_at = field.origin.span ? field.origin.span : field.span;
        return found;
      }
      return std::nullopt;
    }
    default:
      return scalar_fits(value, type) ? std::nullopt : std::optional(whole);
  }
}

std::optional<Type> constant_type(const eval::Object& value, bool allows_lists) {
  if (value.is<eval::Unknown>()) return Type();
  const std::vector<eval::Value>* items = items_of(value);
  if (!items) return scalar_type(value);
  if (value.is<eval::List>() && !allows_lists) return std::nullopt;
  std::vector<Type> types;
  for (const eval::Value item : *items) {
    const std::optional<Type> type = constant_type(*item, allows_lists);
    if (!type) return std::nullopt;
    types.push_back(*type);
  }
  return is_complete(value) ? Type::tuple(std::move(types)) : Type();
}

}  // namespace

Inferred infer_type(Context& context, const eval::Object& value, Span place) {
  return is_surveyable(value) ? Inference(context, place).infer(value)
                              : Inferred{.culprit = &value};
}

std::optional<Misfit> find_misfit(Program* program, const eval::Object& value, const Type& type) {
  return is_surveyable(value) ? misfit(program, value, type) : std::nullopt;
}

void doubt_tensor_conversion(Context& context, const eval::Object& value, const Type& type,
                             Span place) {
  if (!value.is<eval::Tensor>() || is_subtype(Type(Tensor), type)) return;
  doubt(context, "whether this Tensor converts to " + type.str() + " hangs on its shape", place);
}

std::optional<Data> constant_of(const eval::Object& value, Span place, bool allows_lists) {
  if (!is_surveyable(value)) return unknown(place);
  const std::optional<Type> type = constant_type(value, allows_lists);
  if (!type) return std::nullopt;
  Data result = data(*type, place);
  if (const auto* flag = value.as<eval::Bool>()) {
    // A constant flag drops a branch, so one whose value we do not know could do anything.
    if (!flag->value) return unknown(place);
    result.constant = *flag->value;
  } else if (const auto* number = value.as<eval::Int>()) {
    if (number->value) result.constant = *number->value;
  } else if (const auto* text = value.as<eval::Str>()) {
    if (text->value) result.constant = std::string_view(*text->value);
  } else if (const auto* opaque = value.as<eval::Opaque>();
             opaque && opaque->type_name == "torch.dtype") {
    result.origin = {Origin::Kind::Dtype, {}, place};
  }
  result.is_constant = true;
  return result;
}

bool is_mutable(const eval::Object& value) {
  const auto* tuple = value.as<eval::Tuple>();
  if (!tuple) return value.is<eval::List>() || value.is<eval::Dict>();
  return is_surveyable(value) &&
         std::ranges::any_of(tuple->items, [](eval::Value item) { return is_mutable(*item); });
}

}  // namespace scriptlint::script
