#include "analyzer/targets/script/expressions/python_objects.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/targets/script/calls/builtins.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using SymbolKind = torch::Symbol::Kind;
using WhyUnsupported = UnsupportedFunction::Why;
using torch::Feature;

constexpr std::string_view operators_root = "torch.ops.";

Value refuse_function(Context& context, Span place, std::string_view name, WhyUnsupported why,
                      std::string detail = {}) {
  return RefusedFunction{
      refuse(context, place, UnsupportedFunction{std::string(name), why, std::move(detail)})};
}

Value not_modelled(Context& context, std::string_view name, Span place) {
  doubt(context, "`" + std::string(name) + "` is not modelled", place);
  return unknown(place);
}

const torch::Symbol* symbol_of(const Program& program, const eval::Object& object) {
  const std::string_view name = library_name(object);
  return name.empty() ? nullptr : program.release.find(name);
}

bool is_python_module(const eval::Object& object) {
  const auto* external = object.as<eval::External>();
  if (const auto* instance = object.as<eval::Instance>())
    return instance->cls->derives_from("builtins.module");
  if (!external) return object.is<eval::Module>();
  return (external->symbol && external->symbol->kind == SymbolKind::Module) ||
         external->name == "torch.ops" ||
         (external->name.starts_with(operators_root) &&
          std::ranges::count(external->name, '.') == 2);
}

/// `torch.ops.namespace.name`.
Value custom_operator(Context& context, std::string_view dotted, Span place) {
  std::string name(dotted.substr(operators_root.size()));
  name.replace(name.find('.'), 1, "::");
  const auto is_named = [&](const Signature& signature) { return signature.name == name; };
  std::span<const Signature> overloads = context.program.release.overloads(name);
  for (const std::span<const Signature> declared :
       {std::span<const Signature>(context.program.options.custom_operators),
        eval::defined_operators(context.program.interpreter)}) {
    if (std::ranges::none_of(declared, is_named)) continue;
    std::vector<Signature>& own = context.program.overload_sets.emplace_back();
    std::ranges::copy_if(declared, std::back_inserter(own), is_named);
    overloads = own;
    break;
  }
  if (!overloads.empty()) return Callable{overloads, Callable::Role::Operator};
  doubt(context, "the schema of `" + name + "` is not declared in the configuration", place);
  return unknown(place);
}

Value autograd_apply(Context& context, std::string_view cls, Span place) {
  if (!context.has(Feature::AutogradFunctionApply))
    return refuse_function(context, place, cls, WhyUnsupported::AutogradFunction);
  // Its `*args` take anything.
  Signature& signature = context.program.signatures.emplace_back(Signature{.is_variadic = true});
  return Callable{.signatures = {&signature, 1},
                  .role = Callable::Role::PythonObject,
                  .result_follows_targets = true};
}

Value library_value(Context& context, eval::Object& object, Span place) {
  const std::string_view name = library_name(object);
  if (is_python_module(object)) return PythonObject{&object};
  if (name.starts_with(operators_root)) return custom_operator(context, name, place);
  if (name == "torch.autograd.Function.apply") return autograd_apply(context, place.text(), place);
  if (const auto special = find_library_builtin(name)) return *special;
  const torch::Symbol* symbol = symbol_of(context.program, object);
  if (!symbol) return not_modelled(context, name, place);

  switch (symbol->kind) {
    case SymbolKind::Operator:
      return Callable{.signatures = context.program.release.overloads(symbol->operator_name),
                      .role = Callable::Role::Operator,
                      .name = symbol->name};
    case SymbolKind::Function:
      if (!symbol->function.refusal.empty())
        return refuse_function(context, place, name, WhyUnsupported::Refused,
                               symbol->function.refusal);
      if (symbol->function.is_python_call) return PythonObject{&object};
      if (symbol->function.signatures.empty()) return not_modelled(context, name, place);
      return Callable{.signatures = symbol->function.signatures,
                      .library = &symbol->function,
                      .name = symbol->name};
    case SymbolKind::NativeFunction:
      return refuse_function(context, place, name, WhyUnsupported::Native);
    case SymbolKind::RefusedClass:
      return refuse_function(context, place, name, WhyUnsupported::Class, symbol->function.refusal);
    case SymbolKind::Unknown:
      return not_modelled(context, name, place);
    default:
      return PythonObject{&object};
  }
}

/// A Python callable with no types takes Tensors, however many it is given.
Data call_untyped(Context& context, std::string_view name, const Call& call) {
  Signature signature{.result = Type(TypeKind::Tensor)};
  for (const Passed& passed : call.arguments) {
    if (passed.keyword.text.empty())
      signature.parameters.push_back(
          {std::to_string(signature.parameters.size()), Type(TypeKind::Tensor)});
  }
  return call_signatures(context,
                         {.signatures = {&signature, 1},
                          .role = Callable::Role::PythonObject,
                          .name = std::string(name),
                          .result_follows_targets = true},
                         call);
}

Value refuse_call(Context& context, const Call& call, std::string_view name, WhyUnsupported why,
                  std::string detail = {}) {
  UnsupportedFunction facts{std::string(name), why, std::move(detail), call.span};
  facts.arguments = call.positional_types();
  refuse(context, call.callee, std::move(facts));
  return unknown(call.span);
}

/// The function that a library's wrapper of this type holds. Null for any other object.
const eval::Function* function_within(eval::Object& object, std::string_view type,
                                      std::string_view attribute) {
  const auto* native = eval::opaque_as<eval::Native>(&object);
  const eval::Member* held =
      native && native->type_name == type ? native->attributes.find(attribute) : nullptr;
  return held ? held->value->as<eval::Function>() : nullptr;
}

bool has_no_types(const eval::Function& function) {
  const ast::FunctionDef* definition = eval::unwrapped(function).definition;
  return definition && !definition->returns &&
         std::ranges::none_of(definition->parameters, &ast::Parameter::annotation);
}

/// `functools.lru_cache` makes an object that is called in Python. The compiler reads the types of
/// the function within, but not the names or defaults of its parameters.
Value call_cached_function(Context& context, const eval::Function& function, const Call& call) {
  Callable callable = python_function(context, function, false, call.callee);
  if (callable.signatures.empty()) return unknown(call.span);
  if (callable.result_follows_targets) return call_untyped(context, function.name, call);
  callable.role = Callable::Role::PythonObject;
  return call_signatures(context, callable, call);
}

/// Whether it is called through a `__call__` that takes `*args`.
bool is_called_in_python(const eval::Instance& instance) {
  if (instance.cls->name == "torch.library.CustomOpDef") return true;
  return is_module_class(*instance.cls) && !instance.is_scripted && !instance.is_traced;
}

Value call_library_object(Context& context, const torch::Symbol& symbol, const Call& call) {
  const torch::Function& function = symbol.function;
  if (!function.refusal.empty()) {
    return refuse_call(context, call, symbol.name,
                       symbol.is_class ? WhyUnsupported::Class : WhyUnsupported::Refused,
                       function.refusal);
  }
  if (symbol.kind == SymbolKind::ScriptClass) {
    if (symbol.type.is(TypeKind::Class)) note_use(context, Use::Kind::ClassConstruction, call.span);
    call_signatures(context, {function.signatures}, call);
    return data(symbol.type, call.span);
  }
  if (!function.is_python_call) return not_modelled(context, symbol.name, call.callee);
  if (function.signatures.empty()) return call_untyped(context, symbol.name, call);
  const bool follows_targets = function.signatures.front().result.is_unknown();
  return call_signatures(context,
                         {.signatures = function.signatures,
                          .role = Callable::Role::PythonObject,
                          .name = symbol.name,
                          .result_follows_targets = follows_targets},
                         call);
}

Data construct_named_tuple(Context& context, const eval::Class& cls, const Call& call) {
  Signature signature{.name = cls.name, .result = named_tuple_type(context, cls, call.callee)};
  if (signature.result.is_unknown()) return unknown(call.span);
  for (size_t i = 0; i < cls.fields.all.size(); ++i) {
    const eval::Member& field = cls.fields.all[i];
    signature.parameters.push_back({.name = field.name,
                                    .type = signature.result.parts()[i],
                                    .has_default = field.value != nullptr});
  }
  return call_signatures(context, {{&signature, 1}}, call);
}

/// The compiler resolves these only for a named tuple that it finds by a bare name.
bool has_string_fields(const eval::Class& cls) {
  return cls.is_named_tuple &&
         std::ranges::any_of(cls.annotations.all, [](const eval::Member& field) {
           return field.value->is<eval::Str>();
         });
}

Value call_class(Context& context, eval::Class& cls, const Call& call) {
  if (is_module_class(cls)) {
    refuse(context, call.callee, LayerBuiltInForward{cls.name});
    return unknown(call.span);
  }
  if (cls.is_named_tuple) return construct_named_tuple(context, cls, call);
  if (!is_compilable(cls) || cls.derives_from("enum.Enum"))
    return refuse_call(context, call, cls.name, WhyUnsupported::Class);

  ClassType& compiled = compile_class(context, cls, call.callee);
  const std::optional<Value> init = find_member(context, compiled, "__init__", call.callee);
  if (!init)
    return refuse_call(context, call, cls.name, WhyUnsupported::Class,
                       "it has no `__init__` of its own");
  if (const Callable* constructor = init->as<Callable>())
    call_signatures(context, *constructor, call);
  note_use(context, Use::Kind::ClassConstruction, call.span);
  return data(compiled.type, call.span);
}

Value class_attribute(Context& context, eval::Class& cls, Span owner_span, std::string_view name,
                      Span place) {
  if (name == "apply" && cls.derives_from("torch.autograd.Function"))
    return autograd_apply(context, cls.name, place);
  const eval::Value member = eval::attribute_of(context.program.interpreter, &cls, name, place);
  const auto* function = member ? member->as<eval::Function>() : nullptr;
  const bool is_static = function && function->binding == eval::Function::Binding::Static;
  if (is_module_class(cls) && !is_static && (function || name == "forward")) {
    refuse(context, place, SuperCall{});
    return unknown(place);
  }
  const bool has_type =
      is_module_class(cls) ? first_type_of(context.program, cls) != nullptr : is_compilable(cls);
  if (!has_type) {
    if (!doubt_if_compiled_earlier(context, cls, owner_span))
      refuse(context, owner_span, GlobalValue{std::string(place.text()), "type", cls.origin});
    return unknown(place);
  }
  if (!member)
    return refuse_function(context, place, cls.name + "." + std::string(name),
                           WhyUnsupported::Missing);
  return python_value(context, *member, place);
}

}  // namespace

Value python_value(Context& context, eval::Object& object, Span place) {
  if (const auto* unknown_value = object.as<eval::Unknown>()) {
    if (const Signature* traced = traced_signature(context.program, object))
      return Callable{{traced, 1}};
    doubt(context, *unknown_value, place);
    return unknown(place);
  }
  if (const auto* function = object.as<eval::Function>()) {
    const bool stays_in_python = FunctionSource(*function).is_ignored() ||
                                 (!function->is_scripted && !context.has(Feature::CompilesCallees));
    if (stays_in_python) return python_function(context, *function, false, place);
    return callable_for(context, compile_function(context.program, *function), place);
  }
  // Its wrapper is a function, so the compiler reads the generator's source.
  if (const eval::Function* generator =
          function_within(object, "contextlib.contextmanager", "__wrapped__")) {
    reach(context, compile_function(context.program, *generator), place);
    return unknown(place);
  }
  // Of all the floats that a global may hold, the compiler knows this one object.
  if (const auto* number = object.as<eval::Float>(); number && number->is_math_inf)
    return data(TypeKind::Float, place);
  if (const auto* bound = object.as<eval::BoundMethod>()) {
    const auto* method = bound->function->as<eval::Function>();
    // A bound method is called in Python, and the compiler forgets that its first argument is
    // given.
    return method ? python_function(context, *method, false, place)
                  : python_value(context, *bound->function, place);
  }
  auto* cls = object.as<eval::Class>();
  if (cls && is_module_class(*cls)) return PythonObject{cls};
  if (!library_name(object).empty()) return library_value(context, object, place);
  if (cls && cls->doubt) {
    context.unit.doubts.push_back(*cls->doubt);
    return unknown(place);
  }
  if (cls && is_compilable(*cls)) compile_class(context, *cls, place);
  if (const auto* instance = object.as<eval::Instance>();
      instance && instance->cls->derives_from("enum.Enum") && is_compilable(*instance->cls)) {
    note_use(context, Use::Kind::EnumValue, place);
    return data(compile_class(context, *instance->cls, place).type, place);
  }
  return PythonObject{&object};
}

Value python_attribute(Context& context, eval::Object& owner, Span owner_span,
                       std::string_view name, Span place) {
  auto* cls = owner.as<eval::Class>();
  if (cls && (cls->definition || is_module_class(*cls)))
    return class_attribute(context, *cls, owner_span, name, place);
  const torch::Symbol* symbol = symbol_of(context.program, owner);
  if (!is_python_module(owner)) {
    if (symbol && symbol->kind == SymbolKind::ScriptClass)
      return not_modelled(context, place.text(), place);
    refuse(context, owner_span,
           GlobalValue{std::string(owner_span.text()), eval::python_type_name(owner), owner.origin},
           {context.unit.header, std::string(owner_span.text())});
    return unknown(place);
  }
  const eval::Value member = eval::attribute_of(context.program.interpreter, &owner, name, place);
  if (!member) {
    const std::string module = owner.is<eval::Module>() ? owner.as<eval::Module>()->name
                                                        : std::string(library_name(owner));
    return refuse_function(context, place, module + "." + std::string(name),
                           WhyUnsupported::Missing);
  }
  if (const auto* tuple = member->as<eval::Class>(); tuple && has_string_fields(*tuple)) {
    refuse(context, place,
           InvalidAnnotation{InvalidAnnotation::Problem::StringOnField, tuple->name});
    return unknown(place);
  }
  // A module's attribute is a constant, where the same value as a global would be refused.
  const std::optional<Data> constant =
      member->is<eval::Unknown>() ? std::nullopt : constant_of(*member, place, false);
  if (!constant) return python_value(context, *member, place);
  if (constant->type.contains(TypeKind::Unknown))
    doubt(context, "we cannot tell the value of `" + std::string(place.text()) + "`", place);
  if (library_name(owner).empty())
    context.program.frozen_reads.push_back({&owner, std::string(name), place});
  return *constant;
}

Value call_python_object(Context& context, eval::Object& callee, const Call& call) {
  if (is_exception_class(callee)) {
    context.unit.raised.push_back(&callee);
    return Transient{NotAValue::What::Exception};
  }
  auto* cls = callee.as<eval::Class>();
  if (cls && (library_name(callee).empty() || is_module_class(*cls)))
    return call_class(context, *cls, call);
  if (is_python_module(callee)) {
    refuse(context, call.callee, NotAValue{NotAValue::What::PythonModule});
    return unknown(call.span);
  }
  if (const torch::Symbol* symbol = symbol_of(context.program, callee))
    return call_library_object(context, *symbol, call);

  if (const eval::Function* function =
          function_within(callee, "functools._lru_cache_wrapper", "__wrapped__"))
    return call_cached_function(context, *function, call);
  // Without types, a partial function takes Tensors as any Python callable does.
  if (const eval::Function* function = function_within(callee, "functools.partial", "func");
      function && has_no_types(*function))
    return call_untyped(context, function->name, call);
  const auto* instance = callee.as<eval::Instance>();
  if (instance && is_called_in_python(*instance)) {
    const Signature signature{.parameters = {{"input", Type(TypeKind::Tensor)}},
                              .is_variadic = true};
    return call_signatures(context,
                           {.signatures = {&signature, 1},
                            .role = Callable::Role::PythonObject,
                            .result_follows_targets = true},
                           call);
  }
  if (instance && instance->is_scripted) {
    refuse_as_data(context, callee, call.callee);
  } else {
    doubt(context, "a call to a Python `" + eval::python_type_name(callee) + "` is not modelled",
          call.callee);
  }
  return unknown(call.span);
}

void refuse_as_data(Context& context, eval::Object& object, Span place) {
  const torch::Symbol* symbol = symbol_of(context.program, object);
  if (is_python_module(object)) {
    refuse(context, place, NotAValue{NotAValue::What::PythonModule});
  } else if (object.is<eval::Class>() || (symbol && symbol->is_class)) {
    refuse(context, place, NotAValue{NotAValue::What::Class});
  } else {
    const std::string name(place.text());
    refuse(context, place, GlobalValue{name, eval::python_type_name(object), object.origin},
           {context.unit.header, name});
  }
}

bool is_exception_class(const eval::Object& object) {
  if (const auto* external = object.as<eval::External>())
    return external->symbol && external->symbol->is_exception;
  const auto* cls = object.as<eval::Class>();
  return cls && (cls->name == "builtins.Exception" || cls->derives_from("builtins.Exception"));
}

}  // namespace scriptlint::script
