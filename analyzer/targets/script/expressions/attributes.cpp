#include "analyzer/targets/script/expressions/attributes.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_access.h"
#include "analyzer/targets/script/modules/module_methods.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"
#include "analyzer/types/matching.h"

namespace scriptlint::script {
namespace {

using enum TypeKind;

std::optional<Value> find_tensor_attribute(Body& body, const Data& object, std::string_view name,
                                           Span place) {
  const torch::Release& release = body.program.release;
  if (const std::string_view cast = release.tensor_cast(name); !cast.empty()) {
    return Callable{.signatures = release.overloads(cast),
                    .role = Callable::Role::Operator,
                    .receiver = object};
  }
  if (const Type* property = release.tensor_property(name)) {
    Origin origin;
    if (name == "shape") origin = {Origin::Kind::Shape, {}, place};
    if (name == "dtype") origin = {Origin::Kind::Dtype, {}, place};
    return data(*property, place, origin);
  }
  if (name == "tolist") return Builtin{"tolist"};
  return std::nullopt;
}

/// A module that has become data, as an item of a slice does, has only what is already compiled.
std::optional<Value> find_on_module_data(Body& body, ModuleType& module, std::string_view name,
                                         Span place) {
  const Attribute* attribute = module.find(name);
  const bool is_held = attribute && (attribute->kind == Attribute::Kind::Data ||
                                     attribute->kind == Attribute::Kind::Submodule);
  const bool is_compiled = module.methods.contains(name) || name == "forward" ||
                           name == "__len__" || name == "__contains__";
  if (!is_held && !is_compiled && !module.doubt()) return std::nullopt;
  if (module.methods.contains(name)) {
    if (auto property = read_property(body, module, name, place)) return *property;
  }
  const std::optional<Value> found = find_attribute(body, module, name, place);
  return found && found->as<ModuleRef>() ? as_data(body, *found, place) : found;
}

std::optional<Value> find_on_object(Body& body, const Data& object, std::string_view name,
                                    Span place) {
  if (ClassType* cls = class_of(body.program, object.type))
    return find_member(body, *cls, name, place);
  if (ModuleType* module = module_of(body.program, object.type))
    return find_on_module_data(body, *module, name, place);
  const torch::Symbol* symbol = body.program.release.find(object.type.name());
  if (const torch::Function* method = symbol ? symbol->method(name) : nullptr)
    return Callable{method->signatures};
  doubt(body, "`" + object.type.str() + "." + std::string(name) + "` is not modelled", place);
  return unknown(place);
}

std::optional<Value> find_by_kind(Body& body, const Data& object, std::string_view name,
                                  Span place) {
  switch (object.type.kind()) {
    case Unknown:
      return unknown(place);
    case Tensor:
      return find_tensor_attribute(body, object, name, place);
    case Class:
    case Module:
    case Interface:
    case Enum:
      return find_on_object(body, object, name, place);
    case Await:
      return find_data_attribute(body, data(object.type.element(), object.span), name, place);
    case Device:
      if (name == "type") return data(Str, place);
      if (name == "index") return data(Type::optional(Type(Int)), place);
      return std::nullopt;
    case Tuple: {
      const auto fields = object.type.fields();
      const auto field = std::ranges::find(fields, name);
      if (field == fields.end()) return std::nullopt;
      return data(object.type.parts()[field - fields.begin()], place);
    }
    default:
      return std::nullopt;
  }
}

Value get_data_attribute(Body& body, const Data& object, std::string_view name, Span place) {
  if (auto found = find_data_attribute(body, object, name, place)) return *found;
  if (is_optional_value(object)) {
    const Data present =
        data(object.type.is(None) ? Type() : without_none(object.type), object.span, object.origin);
    if (auto found = find_data_attribute(body, present, name, place)) {
      refuse(body, place, OptionalValue{object, OptionalValue::Use::Attribute, std::string(name)},
             cause_of(body, object));
      return *found;
    }
  }
  const bool exists_in_python =
      object.type.is(Tensor) && body.program.release.is_eager_tensor_attribute(name);
  refuse(body, place, UnknownMember{object, std::string(name), exists_in_python},
         exists_in_python ? Cause() : cause_of(body, object));
  return unknown(place);
}

bool holds(const Type& whole, const Type& part) {
  return whole == part ||
         std::ranges::any_of(whole.parts(), [&](const Type& inner) { return holds(inner, part); });
}

void store_on_class(Body& body, ClassType& cls, std::string_view name, const Data& value,
                    Span place) {
  using Problem = AttributeAssignment::Problem;
  const Typed* attribute = cls.find(name);
  const auto fail = [&](Problem problem) {
    refuse(body, place,
           AttributeAssignment{problem, cls.cls.name, std::string(name),
                               attribute ? *attribute : Typed(), value, cls.declaration->header});
  };
  const eval::Member* member = cls.cls.find(name);
  if (attribute) {
    if (!is_subtype(value.type, attribute->type)) fail(Problem::WrongType);
  } else if (body.initialised_class == &cls) {
    if (!body.locals.is_top_level()) fail(Problem::FirstSetInBranch);
    if (holds(value.type, cls.type)) fail(Problem::OwnClass);
    cls.attributes.emplace_back(
        name, Typed{place, body.locals.is_top_level() ? value.type : Type(), value.origin});
  } else if (const auto* property = member ? member->value->as<eval::Property>() : nullptr) {
    if (!property->setter) fail(Problem::ReadOnlyProperty);
  } else {
    fail(Problem::Undeclared);
  }
}

}  // namespace

Value check_attribute(Body& body, const ast::Attribute& node) {
  const auto* call = node.value->as<ast::Call>();
  const auto* callee = call ? call->callee->as<ast::Name>() : nullptr;
  if (callee && callee->id == "super" && !body.locals.find("super")) {
    refuse(body, node.span, SuperCall{});
    return RefusedFunction{};
  }
  return get_attribute(body, check_expression(body, *node.value), node.value->span, node.name.text,
                       node.span);
}

Value get_attribute(Body& body, const Value& object, Span object_span, std::string_view name,
                    Span place) {
  if (const ModuleRef* module = object.as<ModuleRef>()) {
    Value attribute = read_attribute(body, *module->type, name, place);
    // A method is only named to be called, and this module has one that changes it.
    if (attribute.as<Callable>() && !module->type->assigned_attribute.empty()) ++body.effects;
    return attribute;
  }
  if (const PythonObject* python = object.as<PythonObject>()) {
    if (!python->is_unbound)
      return python_attribute(body, *python->object, object_span, name, place);
    refuse(body, object_span, UndefinedName{std::string(object_span.text())});
    return unknown(place);
  }
  return get_data_attribute(body, as_data(body, object, object_span), name, place);
}

std::optional<Value> find_data_attribute(Body& body, const Data& object, std::string_view name,
                                         Span place) {
  if (auto found = find_by_kind(body, object, name, place)) return found;
  // Any operator that has a `self` of this type is a method of it.
  const std::string operator_name = "aten::" + std::string(name);
  const std::span<const Signature> overloads = body.program.release.overloads(operator_name);
  if (!has_receiver(overloads, object.type)) return std::nullopt;
  return Callable{.signatures = overloads, .role = Callable::Role::Operator, .receiver = object};
}

std::optional<bool> has_attribute(Body& body, const Value& object, Span object_span,
                                  std::string_view name) {
  if (const ModuleRef* module = object.as<ModuleRef>()) {
    const Attribute* attribute = module->type->find(name);
    if (attribute && attribute->kind == Attribute::Kind::Function &&
        attribute->value->is<eval::Function>()) {
      return !is_refused(compile_function(body.program, *attribute->value->as<eval::Function>()));
    }
    const std::optional<Value> found = find_attribute(body, *module->type, name, object_span);
    return found && found->is_unknown() ? std::nullopt : std::optional(found.has_value());
  }
  if (const PythonObject* python = object.as<PythonObject>()) {
    auto* cls = python->object->as<eval::Class>();
    if (cls && is_compilable(*cls))
      return eval::attribute_of(body.program.interpreter, cls, name, object_span) != nullptr;
  }
  const Data value = as_data(body, object, object_span);
  if (const ClassType* cls = class_of(body.program, value.type))
    return cls->find(name) || cls->methods.contains(name);
  if (const ModuleType* module = module_of(body.program, value.type))
    return module->find(name) || module->methods.contains(name);
  if (!value.type.fields().empty()) return std::ranges::count(value.type.fields(), name) > 0;
  if (!value.type.is_unknown())
    refuse(body, object_span,
           WrongKindOfObject{WrongKindOfObject::Needed::ObjectForHasattr, value});
  return std::nullopt;
}

void store_attribute(Body& body, const ast::Attribute& target, const Data& value) {
  const Data object = check_data(body, *target.value);
  const std::string_view name = target.name.text;
  if (ModuleType* module = module_of(body.program, object.type)) {
    write_attribute(body, *module, name, value, target.span);
  } else if (ClassType* cls = class_of(body.program, object.type)) {
    store_on_class(body, *cls, name, value, target.span);
  } else if (!object.type.is_unknown()) {
    refuse(body, target.span,
           AttributeAssignment{AttributeAssignment::Problem::NotAnObject, object.type.str(),
                               std::string(name), object, value});
  }
}

}  // namespace scriptlint::script
