// Code that looks at or changes objects, classes and scopes by name.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

Scope& calling_scope(Interpreter& in) {
  Scope* const scope = in.frames().calling_scope;
  if (scope == nullptr) throw NotKnown{in.integer({})};
  return *scope;
}

Value answer(Interpreter& in, std::optional<bool> known, const Arguments& arguments) {
  if (!known) throw NotKnown{arguments[0]};
  return in.boolean(known);
}

Value isinstance(Interpreter& in, const Arguments& arguments) {
  if (const auto known = is_instance(in, arguments[0], arguments[1])) return in.boolean(known);
  // Asked in the negative, since the first path answers yes, and most values fail most such tests.
  return negated(in, derived(in, Kind::Bool, "is no instance", {arguments[0], arguments[1]}));
}

/// Null if there is none, or if reading it raises an AttributeError.
Value optional_attribute(Interpreter& in, Value object, std::string_view name) {
  try {
    return find_attribute(in, object, name);
  } catch (const Raised& raised) {
    if (!is_raised(in, raised, "AttributeError")) throw;
    return nullptr;
  }
}

Value getattr(Interpreter& in, const Arguments& arguments) {
  if (text_of(arguments[1]) == nullptr)
    return part_of(arguments[0],
                   derived(in, Kind::Unknown, "getattr", {arguments[1], arguments[0]}));
  const std::string& name = need_text(arguments[1]);
  if (arguments.size() < 3) return get_attribute(in, arguments[0], name);
  Value value = optional_attribute(in, arguments[0], name);
  return value ? value : arguments[2];
}

/// Whether an attribute whose value is not known is there all the same.
bool is_certainly_set(Interpreter& in, Value object, std::string_view name) {
  if (const auto* module = object->as<Module>()) return find_local(in, *module->globals, name);
  if (const auto* function = object->as<Function>()) return function->attributes.find(name);
  if (const auto* cls = object->as<Class>()) return class_has(in, *cls, name) == true;
  const auto* const instance = object->as<Instance>();
  return instance &&
         (instance->attributes.find(name) || class_has(in, *instance->cls, name) == true);
}

Value hasattr(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  Value value = optional_attribute(in, arguments[0], name);
  if (value == nullptr) return in.boolean(false);
  const bool is_guessed = arguments[0]->is<External>() && value->is<External>() &&
                          !is_known_to_exist(*value->as<External>());
  if (is_guessed || (value->is<Unknown>() && !is_certainly_set(in, arguments[0], name)))
    throw NotKnown{value};
  return in.boolean(true);
}

/// An attribute whose name is not known may be any that the object has, or that is looked for.
void set_unnamed_attribute(Interpreter& in, Value object, Value name, Value value) {
  const Doubt doubt{"the name of this attribute is not known", in.here, Doubt::Kind::UnseenChange};
  if (auto* cls = object->as<Class>()) modify(in, *cls).doubt = doubt;
  if (object->is<Module>()) need<SourceModule>(object).doubt = doubt;
  if (!value->is<Function>() && !value->is<Class>() && !name->assumption)
    forget_settings(in, object, doubt);
  if (Value whole = whole_of(object)) escape(in, whole, doubt);
  auto* const instance = object->as<Instance>();
  if (instance == nullptr) return;
  if (as_module(value)) {
    // A computed name is taken to be a new child's. One that is given may be any child's.
    if (name->is<Unknown>() && !name->assumption) escape(in, instance, doubt);
    modify(in, *instance).doubt = doubt;
    store_attribute(in, *instance, fmt::format("<{}>", instance->attributes.all.size()), value);
  } else {
    escape(in, instance, doubt);
  }
}

Value setattr(Interpreter& in, const Arguments& arguments) {
  if (const std::string* name = text_of(arguments[1])) {
    set_attribute(in, arguments[0], *name, arguments[2]);
  } else {
    set_unnamed_attribute(in, arguments[0], arguments[1], arguments[2]);
  }
  return in.none();
}

Value object_setattr(Interpreter& in, const Arguments& arguments) {
  const std::string* const name = text_of(arguments[1]);
  if (auto* instance = arguments[0]->as<Instance>(); instance && name) {
    store_attribute(in, *instance, *name, arguments[2]);
  } else if (auto* cls = arguments[0]->as<Class>(); cls && name) {
    store_attribute(in, *cls, *name, arguments[2]);
  } else {
    setattr(in, arguments);
  }
  return in.none();
}

Value or_attribute_error(Interpreter& in, Value found, std::string_view name) {
  if (found == nullptr)
    raise(in, "AttributeError", fmt::format("there is no attribute `{}`", name));
  return found;
}

Value object_getattribute(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  return or_attribute_error(in, find_plain_attribute(in, need_instance(arguments[0]), name), name);
}

/// `nn.Module.__getattr__` finds only parameters, buffers and submodules.
Value module_getattr(Interpreter& in, const Arguments& arguments) {
  const Instance& module = need_instance(arguments[0]);
  const std::string& name = need_text(arguments[1]);
  const Member* const member = module.attributes.find(name);
  if (member && (member->role != Member::Role::Plain || member->value->is<Unknown>()))
    return member->value;
  return or_attribute_error(in, module.doubt ? in.unknown_because(*module.doubt) : nullptr, name);
}

template <void (*erase)(Interpreter&, Value, std::string_view)>
Value delattr(Interpreter& in, const Arguments& arguments) {
  if (const std::string* name = text_of(arguments[1])) {
    erase(in, arguments[0], *name);
  } else {
    set_unnamed_attribute(in, arguments[0], arguments[1], in.none());
  }
  return in.none();
}

Value is_callable(Interpreter& in, const Arguments& arguments) {
  return answer(in, is_instance(in, arguments[0], handler_value(in, "collections.abc.Callable")),
                arguments);
}

Value make_super(Interpreter& in, const Arguments& arguments) {
  auto* const super = in.make<Super>();
  if (arguments.size() == 2) {
    super->after = class_named_by(in, arguments[0]);
    super->self = arguments[1];
    if (super->after == nullptr) return call_unknown(in, *arguments[0], arguments);
    return super;
  }
  Scope* scope = &calling_scope(in);
  while (scope->kind == Scope::Kind::Comprehension) scope = scope->parent;
  if (!scope->owner || !scope->function || parameters_of(*scope->function).empty()) {
    raise(in, "RuntimeError", "`super()` is used outside a method");
  }
  super->after = scope->owner;
  super->self = find_local(in, *scope, parameters_of(*scope->function).front().name.text);
  if (super->self == nullptr) raise(in, "RuntimeError", "`super()` has lost its instance");
  return super;
}

Value locals(Interpreter& in, const Arguments& /*arguments*/) {
  Scope& scope = calling_scope(in);
  if (scope.kind == Scope::Kind::Module) return namespace_of(in, scope.module);
  if (scope.kind == Scope::Kind::Class) return dict_of(in, scope.owner->members);
  std::vector<std::string_view> names;
  names.reserve(scope.variables.size());
  for (const auto& [name, variable] : scope.variables) names.push_back(name);

  auto* const dict = in.make<Dict>();
  for (const std::string_view name : names) {
    if (Value value = find_local(in, scope, name)) dict_set(in, *dict, name, value);
  }
  // Python adds this to a method that names `super`.
  const ast::FunctionDef* const method =
      scope.owner && scope.function ? scope.function->definition : nullptr;
  if (method && (ast::mentions(method->body, "super") || ast::mentions(method->body, "__class__")))
    dict_set(in, *dict, "__class__", scope.owner);
  return dict;
}

Value vars(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return locals(in, arguments);
  return get_attribute(in, arguments[0], "__dict__");
}

Value evaluate_string(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  Value globals = arguments.get(1, "globals");
  Value locals = arguments.get(2, "locals");
  if (is_absent(globals) && is_absent(locals)) return evaluate_text(in, calling_scope(in), text);
  const auto* const names = is_absent(globals) ? nullptr : opaque_as<Namespace>(globals);
  Scope* outer = is_absent(globals) ? &calling_scope(in) : nullptr;
  if (names && names->owner->is<Module>()) outer = names->owner->as<Module>()->globals;
  auto* const given = in.make<Dict>();
  if (outer == nullptr) {
    outer = blank_module(in, "<string>").globals;
    dict_update(in, *given, globals);
  }
  if (!is_absent(locals)) dict_update(in, *given, locals);
  if (!given->is_complete) throw NotKnown{given};
  const LocalScope scope(in, Scope::Kind::Comprehension, *outer);
  for (const auto& [name, value] : given->items)
    bind_name(in, *scope, in.intern(need_text(name)), value);
  return evaluate_text(in, *scope, text);
}

Value import_by_name(Interpreter& in, const Arguments& arguments) {
  std::string name = need_text(arguments[0]);
  Value package = arguments.get(1, "package");
  if (name.starts_with('.') && package) {
    // Each dot after the first leads one package up.
    std::string base = need_text(package);
    for (name.erase(0, 1); name.starts_with('.'); name.erase(0, 1)) {
      if (base.find('.') == std::string::npos) throw NotKnown{package};
      base.erase(base.rfind('.'));
    }
    name.insert(0, name.empty() ? base : base + '.');
  }
  Value module = import_module(in, name, calling_scope(in).module->location.file);
  if (module == nullptr) raise(in, "ModuleNotFoundError", name);
  if (module->is<Module>()) load_or_defer(in, need<SourceModule>(module));
  return module;
}

/// Without names to take from it, `__import__` gives the package at the top.
Value import_package(Interpreter& in, const Arguments& arguments) {
  if (flag(in, arguments.get(4, "level"), false)) throw NotKnown{arguments[0]};
  Value module = import_by_name(in, {{{arguments[0]}}});
  if (flag(in, arguments.get(3, "fromlist"), false)) return module;
  return import_by_name(in, {{{in.string(std::string(package_of(need_text(arguments[0]))))}}});
}

Value find_spec(Interpreter& in, const Arguments& arguments) {
  Value module =
      import_module(in, need_text(arguments[0]), calling_scope(in).module->location.file);
  return module ? static_cast<Value>(in.opaque("importlib.ModuleSpec")) : in.none();
}

}  // namespace

void add_reflection(Library& library) {
  library.add({
      {"builtins.isinstance", isinstance},
      {"builtins.issubclass",
       [](In in, Args a) { return answer(in, is_subclass(in, a[0], a[1]), a); }, Kind::Bool},
      {"builtins.getattr", getattr},
      {"builtins.hasattr", hasattr, Kind::Bool},
      {"builtins.setattr", setattr},
      {"builtins.callable", is_callable, Kind::Bool},
      {"builtins.super", make_super},
      {"builtins.locals", locals},
      {"builtins.vars", vars},
      {"builtins.globals", [](In in, Args) { return namespace_of(in, calling_scope(in).module); }},
      {"builtins.eval", evaluate_string},
      {"builtins.delattr", delattr<delete_attribute>},
      {"builtins.object.__delattr__", delattr<erase_attribute>},
      {"builtins.object.__setattr__", object_setattr},
      {"builtins.object.__getattribute__", object_getattribute},
      {"torch.nn.Module.__getattr__", module_getattr},
      {"importlib.util.find_spec", find_spec},
      {"types.ModuleType",
       [](In in, Args a) -> Value { return &blank_module(in, need_text(a[0])); }},
      {"types.MethodType", [](In in, Args a) -> Value { return bind_method(in, a[0], a[1]); }},
  });
  library.add(
      {{"importlib.import_module", import_by_name}, {"builtins.__import__", import_package}});
}

}  // namespace scriptlint::eval
