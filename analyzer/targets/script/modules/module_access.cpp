#include "analyzer/targets/script/modules/module_access.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/names.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/missing_attribute.h"
#include "analyzer/targets/script/modules/module_methods.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using AttributeKind = Attribute::Kind;
using Role = eval::Member::Role;
using torch::Feature;

constexpr size_t max_descendants = 50'000;

Cause attribute_cause(const ModuleType& module, std::string_view name) {
  return {module.definition(), std::string(name)};
}

Data key_of(std::string_view name, Span place) {
  Data key = data(TypeKind::Str, place);
  key.is_constant = true;
  key.constant = name;
  return key;
}

/// Why a function cannot be an attribute, although compiled code could call it by its name.
bool is_unscriptable_alone(const eval::Object& value) {
  if (const auto* function = value.as<eval::Function>())
    return function->lambda || !function->overloads.empty();
  const auto* external = value.as<eval::External>();
  const torch::Symbol* symbol = external ? external->symbol : nullptr;
  return symbol && symbol->kind == torch::Symbol::Kind::Function &&
         (symbol->function.signatures.size() > 1 || !symbol->function.refusal.empty());
}

Value value_of(Context& context, const Attribute& attribute, Span place) {
  if (attribute.kind == AttributeKind::Submodule && !attribute.data.type.is(TypeKind::Interface))
    return ModuleRef{attribute.submodule};
  if (attribute.kind == AttributeKind::Function) {
    // An attribute is scripted even if it is marked to be ignored.
    const auto* function = attribute.value->as<eval::Function>();
    if (function) return callable_for(context, compile_function(context.program, *function), place);
    const auto* external = attribute.value->as<eval::External>();
    if (external && external->symbol && external->symbol->kind == torch::Symbol::Kind::Operator &&
        context.has(Feature::ModuleInstance))
      require(context, Feature::OperatorAttribute, place);
    return python_value(context, *attribute.value, place);
  }
  if (const eval::Object* culprit = attribute.inferred.culprit) {
    if (const auto* unknown_value = culprit->as<eval::Unknown>()) {
      doubt(context, *unknown_value, place);
    } else if (!culprit->assumption) {
      doubt(context, "we cannot tell the type of `" + std::string(attribute.name) + "`",
            attribute.assigned_at);
    }
  }
  Data result = attribute.data;
  result.span = place;
  if (result.origin.kind == Origin::Kind::Unstated) result.origin = attribute.origin();
  return result;
}

/// The attributes in one role, with their names. A None among the modules is left out.
template <class Visit>
void for_each_held(const ModuleType& module, Role role, Visit visit) {
  for (const Attribute& attribute : module.attributes) {
    if (attribute.role == role && (role != Role::Submodule || !attribute.value->is<eval::None>()))
      visit(attribute);
  }
}

enum class Shape : uint8_t { Keys, Values, Pairs };

void add_item(Unrolled& items, Shape shape, std::string_view name, Value value, Span place) {
  if (shape == Shape::Keys) {
    items.items.emplace_back(key_of(name, place));
  } else if (shape == Shape::Values) {
    items.items.push_back(std::move(value));
  } else {
    items.items.emplace_back(Unrolled{{key_of(name, place), std::move(value)}});
  }
}

Unrolled held(Context& context, const ModuleType& module, Role role, Shape shape, Span place) {
  Unrolled items{.is_iterator = shape == Shape::Pairs,
                 .has_assumed_length = module.instance.has_assumed_length};
  for_each_held(module, role, [&](const Attribute& attribute) {
    add_item(items, shape, attribute.name, value_of(context, attribute, place), place);
  });
  return items;
}

void add_descendants(Unrolled& items, ModuleType& module, Shape shape, Span place) {
  // Modules that are shared can make a tree far larger than the model.
  if (items.items.size() > max_descendants)
    throw OverBudget("there are too many submodules to loop over", place);
  add_item(items, shape, "", ModuleRef{&module}, place);
  for_each_held(module, Role::Submodule, [&](const Attribute& attribute) {
    if (attribute.submodule) add_descendants(items, *attribute.submodule, shape, place);
  });
}

bool is_dict(const ModuleType& module) {
  return module.container == Container::Dict || module.container == Container::ParameterDict;
}

Role item_role(const ModuleType& module) {
  const bool holds_parameters =
      module.container == Container::ParameterList || module.container == Container::ParameterDict;
  return holds_parameters ? Role::Parameter : Role::Submodule;
}

/// The methods of `nn.Module` and its containers that the compiler implements itself.
std::optional<Value> find_view(Context& context, ModuleType& module, std::string_view name,
                               Span place) {
  const auto view = [&](Role role, Shape shape) {
    return ModuleView{held(context, module, role, shape, place)};
  };
  if (is_dict(module) && name == "keys") return view(item_role(module), Shape::Keys);
  if (is_dict(module) && name == "values") return view(item_role(module), Shape::Values);
  if (is_dict(module) && name == "items") return view(item_role(module), Shape::Pairs);
  if (name == "children") return view(Role::Submodule, Shape::Values);
  if (name == "named_children") return view(Role::Submodule, Shape::Pairs);
  if (name == "named_buffers") return view(Role::Buffer, Shape::Pairs);
  if (name != "modules" && name != "named_modules") return std::nullopt;
  for_each_held(module, Role::Submodule, [&](const Attribute& child) {
    if (child.data.type.is(TypeKind::Interface))
      refuse(context, place,
             UnsupportedFunction{std::string(name), UnsupportedFunction::Why::Refused,
                                 "`" + child.name + "` is declared as an interface"});
  });
  ModuleView all;
  add_descendants(all.result, module, name == "modules" ? Shape::Values : Shape::Pairs, place);
  return all;
}

/// The compiler adds these two to a container, after it has compiled the container's own methods.
std::optional<Value> find_added_method(Context& context, const ModuleType& module,
                                       std::string_view name) {
  const bool is_length = name == "__len__" && module.container != Container::None &&
                         item_role(module) == Role::Submodule;
  const bool is_contains = name == "__contains__" && module.container == Container::Dict;
  const bool is_being_compiled = std::ranges::any_of(
      module.methods, [](const auto& method) { return !method.second->is_finished; });
  if ((!is_length && !is_contains) || is_being_compiled) return std::nullopt;
  Signature& signature = context.program.signatures.emplace_back();
  signature.name = name;
  signature.result = Type(is_length ? TypeKind::Int : TypeKind::Bool);
  if (is_contains) signature.parameters = {{"key", Type(TypeKind::Str)}};
  return Callable{{&signature, 1}};
}

bool is_readable(const Attribute& attribute) {
  return attribute.kind != AttributeKind::Untyped &&
         (attribute.kind != AttributeKind::Function || !is_unscriptable_alone(*attribute.value));
}

UntypedAttribute untyped(const ModuleType& module, const Attribute& attribute) {
  const auto* function = attribute.value->as<eval::Function>();
  const eval::Object& culprit =
      attribute.inferred.culprit ? *attribute.inferred.culprit : *attribute.value;
  const auto why = function && function->lambda
                       ? UntypedAttribute::Why::Lambda
                       : attribute.inferred.failure.value_or(UntypedAttribute::Why::PythonType);
  return {module.cls().name,
          std::string(attribute.name),
          why,
          eval::python_type_name(culprit),
          attribute.assigned_at,
          attribute.value->origin,
          module.definition(),
          &culprit != attribute.value};
}

Value index_by_interface(Context& context, const ModuleType& module, const Type& interface,
                         Span place) {
  for_each_held(module, Role::Submodule, [&](const Attribute& child) {
    if (child.submodule) check_implements(context, data(child.submodule->type, place), interface);
  });
  return data(interface, place);
}

}  // namespace

std::optional<Value> find_attribute(Context& context, ModuleType& module, std::string_view name,
                                    Span place) {
  const Attribute* attribute = module.methods.contains(name) ? nullptr : module.find(name);
  if (const Signature* traced = module.instance.is_traced && name == "forward"
                                    ? traced_signature(context.program, module.instance)
                                    : nullptr)
    return Callable{{traced, 1}};
  // Code that we could not follow may have set or changed any plain attribute.
  if (module.instance.is_traced ||
      (module.doubt() && attribute && attribute->role == Role::Plain)) {
    if (module.instance.is_traced)
      doubt(context, "the signature of a traced module comes from its example inputs", place);
    return unknown(place);
  }
  if (attribute && is_readable(*attribute) && !exported_function(module, *attribute)) {
    if (const auto* flag = attribute->value->as<eval::Bool>(); flag && flag->compared)
      context.unit.guessed_attribute = attribute->name;
    return value_of(context, *attribute, place);
  }
  if (auto view = find_view(context, module, name, place)) return view;
  if (auto method = find_method(context, module, name, place)) return method;
  if (auto added = find_added_method(context, module, name)) return added;
  if (module.doubt()) return unknown(place);
  return std::nullopt;
}

Value read_attribute(Context& context, ModuleType& module, std::string_view name, Span place) {
  if (auto found = find_attribute(context, module, name, place)) return *found;
  if (auto property = read_property(context, module, name, place)) return *property;
  const Cause cause = attribute_cause(module, name);
  if (const Attribute* attribute = module.find(name)) {
    refuse(context, place, untyped(module, *attribute), cause);
  } else if (const auto missing = explain_missing(module.instance, name)) {
    refuse(context, place, *missing, cause);
  } else {
    doubt(context, "`" + std::string(name) + "` of `" + module.cls().name + "` is not modelled",
          place);
  }
  return unknown(place);
}

void write_attribute(Context& context, ModuleType& module, std::string_view name, const Data& value,
                     Span place) {
  using Problem = AttributeAssignment::Problem;
  if (module.doubt()) return;
  const Attribute* attribute = module.find(name);
  const auto fail = [&](Problem problem) {
    const Typed held =
        attribute ? Typed{attribute->assigned_at, attribute->data.type, attribute->origin()}
                  : Typed{};
    refuse(context, place,
           AttributeAssignment{problem, module.cls().name, std::string(name), held, value,
                               module.definition()},
           problem == Problem::WrongType ? cause_of(context, held) : attribute_cause(module, name));
  };
  if (!attribute) {
    const eval::Member* member = module.cls().find(name);
    const auto* property = member ? member->value->as<eval::Property>() : nullptr;
    if (!property) return fail(Problem::Undeclared);
    if (!property->setter) return fail(Problem::ReadOnlyProperty);
    const auto setter = module.methods.find(std::string(name) + ".setter");
    if (setter == module.methods.end()) return;
    call_signatures(
        context, callable_for(context, *setter->second, place),
        {.span = place, .callee = place, .arguments = {{value}}, .label = std::string(name)});
  } else if (attribute->kind == AttributeKind::Constant) {
    fail(Problem::Constant);
  } else if (attribute->kind == AttributeKind::Untyped ||
             attribute->kind == AttributeKind::Function) {
    fail(Problem::Untyped);
  } else if (!is_subtype(value.type, attribute->data.type)) {
    fail(Problem::WrongType);
  } else {
    value_of(context, *attribute, place);
    module.assigned_attribute = attribute->name;
  }
}

Data call_module(Context& context, ModuleType& module, const Call& call) {
  const std::optional<Value> forward = find_attribute(context, module, "forward", call.callee);
  if (!forward) {
    refuse(context, call.callee,
           UnscriptableModule{module.cls().name, UnscriptableModule::Why::NoForward});
    return unknown(call.span);
  }
  const Callable* method = forward->as<Callable>();
  if (!method) return unknown(call.span);
  const Data result = call_signatures(context, *method, call);
  return module.hooked_result ? data(*module.hooked_result, call.span) : result;
}

std::optional<Unrolled> items_of(Context& context, const ModuleType& module, Span place) {
  if (module.container == Container::None) return std::nullopt;
  if (item_role(module) == Role::Parameter) require(context, Feature::ParameterContainer, place);
  return held(context, module, item_role(module), is_dict(module) ? Shape::Keys : Shape::Values,
              place);
}

Value index_module(Context& context, ModuleType& module, Span container, const Data& index,
                   const Type* hint, Span place) {
  using Problem = ModuleIndex::Problem;
  if (index.type.is_unknown() || module.doubt() || (hint && hint->is_unknown()))
    return unknown(place);
  if (module.container == Container::None) {
    refuse(context, place,
           InvalidSubscript{InvalidSubscript::Problem::NotSubscriptable,
                            data(module.type, container), index});
    return unknown(place);
  }
  if (!require(context, is_dict(module) ? Feature::ModuleDictIndex : Feature::ModuleListIndex,
               place))
    return unknown(place);
  if (item_role(module) == Role::Parameter && !require(context, Feature::ParameterContainer, place))
    return unknown(place);
  if (hint && hint->is(TypeKind::Interface) && !(is_dict(module) && index.is_constant)) {
    if (!is_dict(module) && !index.is_constant)
      require(context, Feature::ModuleListInterfaceIndex, place);
    return index_by_interface(context, module, *hint, place);
  }
  const auto fail = [&](Problem problem) -> Value {
    refuse(context, place, ModuleIndex{problem, container, index.span, is_dict(module)});
    return unknown(place);
  };
  if (!index.is_constant || !index.type.is(is_dict(module) ? TypeKind::Str : TypeKind::Int))
    return fail(Problem::NotConstant);

  std::vector<const Attribute*> items;
  for_each_held(module, item_role(module), [&](const Attribute& item) { items.push_back(&item); });
  const auto count = static_cast<int64_t>(items.size());
  if (const auto* key = std::get_if<std::string_view>(&index.constant)) {
    const auto found = std::ranges::find(items, *key, &Attribute::name);
    if (found != items.end()) return value_of(context, **found, place);
  } else if (const auto* position = std::get_if<int64_t>(&index.constant)) {
    if (*position >= -count && *position < count)
      return value_of(context, *items[(*position + count) % count], place);
  } else {
    doubt(context, "we cannot tell the value of this index", index.span);
    return unknown(place);
  }
  if (!module.instance.has_assumed_length) return fail(Problem::NoSuchItem);
  return items.empty() ? unknown(place) : value_of(context, *items.back(), place);
}

}  // namespace scriptlint::script
