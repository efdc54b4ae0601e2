// The attributes by which classes and functions describe themselves.

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/torch/torch.h"

namespace scriptlint::eval {
namespace {

Value docstring_of(Interpreter& in, ast::Block body) {
  const auto* const first = body.empty() ? nullptr : body.front()->as<ast::ExprStmt>();
  const auto* const text = first ? first->value->as<ast::StringLiteral>() : nullptr;
  return text ? static_cast<Value>(in.string_of(text->value)) : in.none();
}

/// What `__name__` is in the module that this scope lies in.
Value module_name_in(Interpreter& in, Scope* scope) {
  if (scope == nullptr) return in.string({});
  Value name = find_local(in, *scope->module->globals, "__name__");
  return name ? name : in.string(scope->module->name);
}

/// What goes before the name of something that is defined in this scope.
std::string qualifier(const Scope* scope) {
  if (scope == nullptr || scope->function == nullptr) return "";
  const Function& function = *scope->function;
  return qualifier(function.scope) + (function.owner ? function.owner->name + "." : "") +
         function.name + ".<locals>.";
}

Value tuple_of_classes(Interpreter& in, const std::vector<Class*>& classes, bool with_object) {
  std::vector<Value> values;
  values.reserve(classes.size() + 1);
  for (Class* cls : classes) values.push_back(class_value(in, *cls));
  if (with_object) values.push_back(handler_value(in, "builtins.object"));
  return in.tuple(std::move(values));
}

Value class_dict(Interpreter& in, Class& cls) {
  Dict* const dict = dict_of(in, cls.members);
  if (!cls.annotations.all.empty())
    dict_set(in, *dict, "__annotations__", describe_class(in, cls, "__annotations__"));
  dict_set(in, *dict, "__module__", describe_class(in, cls, "__module__"));
  if (cls.facts) {
    for (const std::string_view name : cls.facts->methods.words())
      dict_set(in, *dict, name, get_attribute(in, &cls, name));
  }
  dict->is_complete = !cls.doubt && (!cls.is_library || cls.facts);
  return dict;
}

/// Python evaluates them with the `def`. We wait until they are asked for, since few ever are.
Value annotations_of(Interpreter& in, const Function& function) {
  auto* const annotations = in.make<Dict>();
  if (function.definition == nullptr) return annotations;
  const LocalScope scope(in, function.owner ? Scope::Kind::Class : Scope::Kind::Comprehension,
                         *function.scope);
  if (function.owner) scope->owner = function.owner;
  const auto add = [&](std::string_view name, const ast::Expr* annotation) {
    if (annotation == nullptr) return;
    dict_set(in, *annotations, name,
             function.has_string_annotations
                 ? in.string_of(annotation->span.text())
                 : contained(in, [&] { return evaluate(in, *scope, *annotation); }));
  };
  for (const ast::Parameter& parameter : function.definition->parameters)
    add(parameter.name.text, parameter.annotation);
  add("return", function.definition->returns);
  return annotations;
}

Value defaults_of(Interpreter& in, const Function& function, bool of_keywords) {
  auto* const defaults = in.make<Dict>();
  const auto parameters = parameters_of(function);
  for (size_t index = 0; index < parameters.size(); ++index) {
    const bool is_keyword = parameters[index].kind == ast::Parameter::Kind::KeywordOnly;
    if (function.defaults[index] && is_keyword == of_keywords)
      dict_set(in, *defaults, parameters[index].name.text, function.defaults[index]);
  }
  if (defaults->items.empty()) return in.none();
  if (of_keywords) return defaults;
  return tuple_of(in, iterate(in, call_method(in, defaults, "values")));
}

Value code_of(Interpreter& in, const Function& function) {
  using enum ast::Parameter::Kind;
  const auto parameters = parameters_of(function);
  const auto count = [&](ast::Parameter::Kind kind) {
    return std::ranges::count(parameters, kind, &ast::Parameter::kind);
  };
  std::vector<std::string_view> names;
  for (const auto kind : {PositionalOnly, Ordinary, KeywordOnly, VarArgs, VarKeywords}) {
    for (const ast::Parameter& parameter : parameters) {
      if (parameter.kind == kind) names.push_back(parameter.name.text);
    }
  }
  for (const ast::Stmt* statement :
       function.definition ? function.definition->body : ast::Block()) {
    for (const std::string_view name : names_bound_by(*statement)) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  Tuple* const variables = in.tuple({});
  for (const std::string_view name : names) variables->items.push_back(in.string_of(name));
  Native* const code = make_native(in, "code");
  code->attributes = {{"co_name", in.string(function.name)},
                      {"co_varnames", variables},
                      {"co_argcount", in.integer(count(PositionalOnly) + count(Ordinary))},
                      {"co_posonlyargcount", in.integer(count(PositionalOnly))},
                      {"co_kwonlyargcount", in.integer(count(KeywordOnly))}};
  return code;
}

}  // namespace

Dict* dict_of(Interpreter& in, const Members& members) {
  auto* const dict = in.make<Dict>();
  in.spend(members.all.size());
  for (const Member& member : members.all)
    dict->items.push_back({in.string_of(member.name), member.value});
  return dict;
}

Value describe_class(Interpreter& in, Class& cls, std::string_view name) {
  if (const Member* given = cls.identity.find(name)) return given->value;
  const size_t dot = cls.name.rfind('.');
  if (name == "__name__") return in.string(cls.name.substr(dot + 1));
  if (name == "__qualname__") return in.string(qualifier(cls.scope) + cls.name.substr(dot + 1));
  if (name == "__module__") {
    // A layer's public name leaves out the module that defines it.
    if (cls.layer) {
      const std::string_view module = module_defining_layer(cls.name);
      return module.empty() ? in.string({}) : in.string_of(module);
    }
    return cls.is_library ? in.string(cls.name.substr(0, dot)) : module_name_in(in, cls.scope);
  }
  if (name == "__doc__")
    return cls.definition ? docstring_of(in, cls.definition->body) : in.string({});
  if (name == "__mro__" || name == "__bases__" || name == "__base__") {
    if (cls.doubt) return in.unknown_because(*cls.doubt);
    const bool is_root = cls.name == "builtins.object";
    if (name == "__mro__") return tuple_of_classes(in, cls.mro, !is_root);
    Value bases = tuple_of_classes(in, cls.bases, cls.bases.empty() && !is_root);
    if (name == "__bases__") return bases;
    return is_root ? in.none() : bases->as<Tuple>()->items.front();
  }
  if (name == "__dict__") return class_dict(in, cls);
  if (name == "__annotations__") {
    Dict* const annotations = dict_of(in, cls.annotations);
    annotations->owner = &cls;
    return annotations;
  }
  const Class* const record = name.starts_with("_field") ? named_tuple_base(cls) : nullptr;
  if (record == nullptr) return nullptr;
  Members fields = record->fields;
  if (name == "_fields") return tuple_of(in, iterate(in, dict_of(in, fields)));
  std::erase_if(fields.all, [](const Member& field) { return field.value == nullptr; });
  return name == "_field_defaults" ? dict_of(in, fields) : nullptr;
}

Value describe_function(Interpreter& in, Function& function, std::string_view name) {
  if (!name.starts_with("__")) return nullptr;
  if (name == "__name__") return in.string(function.name);
  if (name == "__call__") return &function;
  if (name == "__func__") return function.unbound;
  if (name == "__wrapped__") return function.wrapped;
  if (name == "__dict__") return namespace_of(in, &function);
  if (name == "__globals__") return namespace_of(in, function.scope->module);
  if (name == "__defaults__") return defaults_of(in, function, false);
  if (name == "__kwdefaults__") return defaults_of(in, function, true);
  if (name == "__code__") return code_of(in, function);
  if (name == "__get__") {
    return make_native(in, "method-wrapper", [&in, &function](const Arguments& arguments) -> Value {
      if (function.binding == Function::Binding::Class)
        return bind_method(in, &function,
                           arguments.size() > 1 ? arguments[1] : type_of(in, arguments[0]));
      if (function.binding == Function::Binding::Static || arguments[0]->is<None>())
        return &function;
      return bind_method(in, &function, arguments[0]);
    });
  }
  // `functools.wraps` copies the rest.
  const Function& inner = unwrapped(function);
  if (name == "__module__") return module_name_in(in, inner.scope);
  if (name == "__annotations__") return annotations_of(in, inner);
  if (name == "__doc__")
    return inner.definition ? docstring_of(in, inner.definition->body) : in.none();
  if (name != "__qualname__") return nullptr;
  return in.string(qualifier(inner.scope) + (inner.owner ? inner.owner->name + "." : "") +
                   inner.name);
}

Dict* instance_dict(Interpreter& in, Instance& instance) {
  if (instance.assigned_dict) return instance.assigned_dict;
  Dict* const dict = attribute_dict(in, instance, Member::Role::Plain);
  if (as_module(&instance) && instance.attributes.find("training"))
    add_module_tables(in, instance, *dict);
  return dict;
}

Value namespace_of(Interpreter& in, Value owner) {
  auto* const names = in.make<Namespace>();
  names->owner = owner;
  return names;
}

}  // namespace scriptlint::eval
