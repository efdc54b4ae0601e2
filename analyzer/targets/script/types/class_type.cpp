#include "analyzer/targets/script/types/class_type.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_methods.h"
#include "analyzer/targets/script/types/annotations.h"

namespace scriptlint::script {
namespace {

using torch::Feature;

/// Only the class's own methods are compiled: neither static nor inherited ones.
const eval::Function* own_method(const eval::Class& cls, std::string_view name) {
  const eval::Member* member = cls.members.find(name);
  const auto* function = member ? member->value->as<eval::Function>() : nullptr;
  return function && function->binding != eval::Function::Binding::Static ? function : nullptr;
}

const eval::Property* compiled_property(const eval::Class& cls, std::string_view name) {
  const eval::Member* member = cls.find(name);
  const auto* property = member ? member->value->as<eval::Property>() : nullptr;
  if (!property || !property->getter ||
      FunctionSource(*property->getter).marking() == eval::Function::Marking::Unused)
    return nullptr;
  return is_listed(cls.find("__jit_unused_properties__"), name) ? nullptr : property;
}

Unit& compile_method(Program& program, ClassType& cls, const std::string& key,
                     const eval::Function& function) {
  if (const auto known = cls.methods.find(key); known != cls.methods.end()) return *known->second;
  Unit& unit = program.add_unit(cls.cls.name + "." + key);
  cls.methods[key] = &unit;
  cls.declaration->edges.push_back({&unit});
  const Value self = data(cls.type, {});
  compile_into(program, unit, function, &self);
  return unit;
}

void add_generated(Program& program, ClassType& cls, Signature signature) {
  if (own_method(cls.cls, signature.name) && own_method(cls.cls, signature.name)->definition)
    return;
  Unit& unit = program.add_unit(cls.cls.name + "." + signature.name);
  cls.methods[signature.name] = &unit;
  unit.signatures = {std::move(signature)};
  unit.is_finished = true;
}

Type dataclass_field_type(Context& context, const eval::Class& cls, const eval::Member& field) {
  const eval::Member* annotation = cls.annotations.find(field.name);
  if (!annotation || annotation->value->is<eval::Str>()) {
    doubt(context, "the type of this field is not modelled", field.assigned_at);
    return {};
  }
  const auto* generic = annotation->value->as<eval::Generic>();
  const bool is_wrapped =
      generic && generic->base == "dataclasses.InitVar" && generic->arguments.size() == 1;
  return resolve_annotation(context, is_wrapped ? *generic->arguments[0] : *annotation->value,
                            annotation->assigned_at);
}

/// The compiler writes a dataclass's methods itself, but only under `@torch.jit.script`.
void declare_dataclass(Context& context, ClassType& cls, Span place) {
  const Span header = cls.cls.definition->header;
  if (!cls.cls.is_scripted) {
    refuse(context, place ? place : header,
           UnsupportedFunction{cls.cls.name, UnsupportedFunction::Why::Class,
                               "a dataclass must be decorated with `@torch.jit.script`"});
  } else {
    require(context, Feature::Dataclass, header);
  }
  for (const eval::Member& field : cls.cls.fields.all) {
    cls.attributes.emplace_back(
        field.name, Typed{field.assigned_at, dataclass_field_type(context, cls.cls, field)});
    // A default that the class does not hold comes from a factory.
    if (field.value && !cls.cls.find(field.name) && cls.cls.is_scripted) {
      refuse(context, field.assigned_at,
             UnsupportedFunction{"dataclasses.field", UnsupportedFunction::Why::Refused,
                                 "default factories are not supported"});
    }
  }
  Signature init{.name = "__init__", .result = Type(TypeKind::None)};
  std::vector<eval::Member> parameters;
  eval::init_parameters(cls.cls, parameters);
  for (const eval::Member& parameter : parameters) {
    init.parameters.push_back({.name = parameter.name,
                               .type = dataclass_field_type(context, cls.cls, parameter),
                               .has_default = parameter.value != nullptr,
                               .span = parameter.assigned_at});
  }
  add_generated(context.program, cls, std::move(init));
  add_generated(
      context.program, cls,
      {.name = "__eq__", .parameters = {{"other", cls.type}}, .result = Type(TypeKind::Bool)});
}

void declare_enum(Context& context, ClassType& cls, Span place) {
  require(context, Feature::Enum, place);
  std::vector<const eval::Object*> values;
  for (const eval::Member& member : cls.cls.members.all) {
    const auto* instance = member.value->as<eval::Instance>();
    const eval::Member* value =
        instance && instance->cls == &cls.cls ? instance->attributes.find("value") : nullptr;
    if (value) values.push_back(value->value);
  }
  const auto is_plain = [](const eval::Object* value) {
    return eval::items_of(*value) || value->is<eval::None>() || value->is<eval::Bool>() ||
           value->is<eval::Int>() || value->is<eval::Float>() || value->is<eval::Str>();
  };
  const auto all_are = [&](eval::Kind kind) {
    return !values.empty() &&
           std::ranges::count(values, kind, &eval::Object::kind) == std::ssize(values);
  };
  Type value;
  if (all_are(eval::Kind::Int) || all_are(eval::Kind::Float) || all_are(eval::Kind::Str)) {
    value = infer_type(context, *values.front(), place).type;
  } else if (!values.empty() && std::ranges::all_of(values, is_plain)) {
    refuse(context, place ? place : cls.declaration->header,
           UnsupportedFunction{cls.cls.name, UnsupportedFunction::Why::Class,
                               "an enum's values must be all int, all float or all str"});
  } else {
    doubt(context, "an enum is only modelled when its values are all int, float or str", place);
  }
  cls.attributes = {{"name", {{}, Type(TypeKind::Str)}}, {"value", {{}, value}}};
}

void declare_interface(Context& context, ClassType& cls) {
  for (const eval::Member& member : cls.cls.members.all) {
    const eval::Function* method = own_method(cls.cls, member.name);
    if (!method) continue;
    Unit& unit = context.program.add_unit(cls.cls.name + "." + member.name);
    cls.methods[member.name] = &unit;
    declare_into(context.program, unit, *method);
    reach(context, unit, {});
  }
}

void compile_methods(Program& program, ClassType& cls) {
  // `__init__` goes first, since it declares the attributes.
  if (const eval::Function* init = own_method(cls.cls, "__init__"))
    compile_method(program, cls, "__init__", *init);
  std::vector<std::string> names;
  for (const eval::Class* base : cls.cls.mro) {
    for (const eval::Member& member : base->members.all) names.push_back(member.name);
  }
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (const eval::Function* method = own_method(cls.cls, name)) {
      compile_method(program, cls, name, *method);
    } else if (const eval::Property* property = compiled_property(cls.cls, name)) {
      compile_method(program, cls, name, *property->getter);
      if (property->setter) compile_method(program, cls, name + ".setter", *property->setter);
    }
  }
}

/// The scripted class that `_jit_override_qualname` names, or null.
eval::Class* compiled_in_place_of(Context& context, const eval::Class& cls, Span place) {
  const eval::Member* given = cls.find("_jit_override_qualname");
  if (!given) return nullptr;
  const std::string* name = eval::text_of(given->value);
  eval::Class* other =
      name ? eval::class_by_qualified_name(context.program.interpreter, *name) : nullptr;
  if (other && other->is_scripted && other->definition && !other->find(given->name)) return other;
  doubt(context, "we cannot tell which class stands for `" + cls.name + "`", place);
  return nullptr;
}

bool can_stand_in(const Signature& method, const Signature& declared) {
  return is_subtype(method.result, declared.result) &&
         std::ranges::equal(method.parameters, declared.parameters,
                            [](const Parameter& own, const Parameter& wanted) {
                              return own.name == wanted.name && is_subtype(wanted.type, own.type);
                            });
}

}  // namespace

const Typed* ClassType::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &std::pair<std::string, Typed>::first);
  return found == attributes.end() ? nullptr : &found->second;
}

bool is_compilable(const eval::Class& cls) {
  if (cls.is_interface) return true;
  return cls.definition && !cls.is_ignored && !cls.is_named_tuple && !is_module_class(cls) &&
         !cls.derives_from("builtins.list") && !cls.derives_from("builtins.tuple") &&
         !cls.derives_from("builtins.Exception");
}

ClassType& compile_class(Context& context, eval::Class& cls, Span place) {
  Program& program = context.program;
  if (eval::Class* other = compiled_in_place_of(context, cls, place))
    return compile_class(context, *other, place);
  std::unique_ptr<ClassType>& slot = program.classes[&cls];
  if (!slot) {
    const bool is_enum = cls.derives_from("enum.Enum");
    const TypeKind kind =
        cls.is_interface ? TypeKind::Interface : (is_enum ? TypeKind::Enum : TypeKind::Class);
    slot =
        std::make_unique<ClassType>(ClassType{cls, Type::named(kind, cls.name, &cls),
                                              &program.add_unit(cls.name, cls.definition->header)});
    Context own{program, *slot->declaration};
    if (cls.doubt) own.unit.doubts.push_back(*cls.doubt);
    // What stands for it is not known, so its type is the one that fits everything.
    if (cls.find("_jit_override_qualname")) {
      slot->type = Type();
      return *slot;
    }
    if (cls.is_dataclass) declare_dataclass(own, *slot, place);
    if (is_enum) {
      declare_enum(own, *slot, place);
    } else if (cls.is_interface) {
      declare_interface(own, *slot);
    } else {
      compile_methods(program, *slot);
    }
  }
  reach(context, *slot->declaration, place);
  return *slot;
}

ClassType* class_of(Program& program, const Type& type) {
  const auto found = std::ranges::find_if(
      program.classes, [&](const auto& known) { return known.first == type.identity(); });
  return found == program.classes.end() ? nullptr : found->second.get();
}

std::optional<Value> find_member(Context& context, ClassType& cls, std::string_view name,
                                 Span place) {
  if (cls.type.is(TypeKind::Class)) {
    if (const eval::Function* method = own_method(cls.cls, name))
      compile_method(context.program, cls, std::string(name), *method);
    if (const eval::Property* property = compiled_property(cls.cls, name)) {
      const Unit& getter =
          compile_method(context.program, cls, std::string(name), *property->getter);
      return result_of(callable_for(context, getter, place), place);
    }
  }
  if (const auto method = cls.methods.find(name); method != cls.methods.end()) {
    Callable callable = callable_for(context, *method->second, place);
    if (cls.type.is(TypeKind::Interface)) callable.role = Callable::Role::Interface;
    return callable;
  }
  if (const Typed* attribute = cls.find(name))
    return data(attribute->type, place, attribute->origin);
  if (cls.cls.doubt) return unknown(place);
  return std::nullopt;
}

void check_implements(Context& context, const Data& object, const Type& interface) {
  const ClassType* wanted = class_of(context.program, interface);
  ModuleType* module = module_of(context.program, object.type);
  ClassType* cls = class_of(context.program, object.type);
  if (!wanted || (!module && !cls)) return;
  for (const auto& [name, declared] : wanted->methods) {
    const std::optional<Value> found = module ? find_method(context, *module, name, object.span)
                                              : find_member(context, *cls, name, object.span);
    const Callable* method = found ? found->as<Callable>() : nullptr;
    if (found && (!method || method->signatures.empty() || declared->signatures.empty())) continue;
    if (!method || !can_stand_in(method->signatures.front(), declared->signatures.front())) {
      refuse(context, object.span,
             WrongKindOfObject{WrongKindOfObject::Needed::Interface, object, declared->name});
    }
  }
}

}  // namespace scriptlint::script
