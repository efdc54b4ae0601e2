// Code that looks at or changes objects, classes and scopes by name.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"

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

Value getattr(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  if (arguments.size() < 3) return get_attribute(in, arguments[0], name);
  Value value = find_attribute(in, arguments[0], name);
  return value ? value : arguments[2];
}

Value hasattr(Interpreter& in, const Arguments& arguments) {
  Value value = nullptr;
  try {
    value = find_attribute(in, arguments[0], need_text(arguments[1]));
  } catch (const Raised& raised) {
    if (raised.type != "AttributeError") throw;
  }
  if (value == nullptr) return in.boolean(false);
  const auto* const instance = arguments[0]->as<Instance>();
  const bool is_stored = instance && instance->attributes.find(need_text(arguments[1]));
  const bool is_guessed = arguments[0]->is<External>() && value->is<External>() &&
                          !is_known_to_exist(*value->as<External>());
  if ((value->is<Unknown>() && !is_stored) || is_guessed) throw NotKnown{value};
  return in.boolean(true);
}

/// An attribute whose name is not known may be any that the compiler looks for.
void set_unnamed_attribute(Interpreter& in, Value object, Value value) {
  auto* const instance = object->as<Instance>();
  if (instance == nullptr) return;
  modify(in, *instance).doubt = {"the name of this attribute is not known", in.here};
  if (as_module(value)) {
    store_attribute(in, *instance, fmt::format("<{}>", instance->attributes.all.size()), value);
  }
}

Value setattr(Interpreter& in, const Arguments& arguments) {
  if (const std::string* name = text_of(arguments[1])) {
    set_attribute(in, arguments[0], *name, arguments[2]);
  } else {
    set_unnamed_attribute(in, arguments[0], arguments[2]);
  }
  return in.none();
}

Value object_setattr(Interpreter& in, const Arguments& arguments) {
  auto* const instance = arguments[0]->as<Instance>();
  if (instance == nullptr || text_of(arguments[1]) == nullptr) return setattr(in, arguments);
  store_attribute(in, *instance, need_text(arguments[1]), arguments[2]);
  return in.none();
}

/// What `__getattr__` and `__getattribute__` of a library's class find: no more than is stored.
Value stored_attribute(Interpreter& in, const Arguments& arguments) {
  const Instance& instance = need_instance(arguments[0]);
  const std::string& name = need_text(arguments[1]);
  if (const Member* member = instance.attributes.find(name)) return member->value;
  raise(in, "AttributeError", fmt::format("there is no attribute `{}`", name));
}

Value delattr(Interpreter& in, const Arguments& arguments) {
  if (const std::string* name = text_of(arguments[1])) {
    delete_attribute(in, arguments[0], *name);
  } else {
    set_unnamed_attribute(in, arguments[0], in.none());
  }
  return in.none();
}

Value is_callable(Interpreter& in, const Arguments& arguments) {
  Value value = arguments[0];
  if (value->is<Unknown>()) throw NotKnown{value};
  const auto* const native = opaque_as<Native>(value);
  return in.boolean(value->is<Function>() || value->is<BoundMethod>() || value->is<Class>() ||
                    value->is<External>() || (native && native->call) ||
                    find_special(in, value, "__call__") != nullptr);
}

Value make_super(Interpreter& in, const Arguments& arguments) {
  auto* const super = in.make<Super>();
  if (arguments.size() == 2) {
    super->after = arguments[0]->as<Class>();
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

Value type(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 1) return type_of(in, arguments[0]);
  return in.unknown("a class made by `type(...)` is not evaluated");
}

Value namespace_of(Interpreter& in, Value owner) {
  auto* const names = in.make<Namespace>();
  names->owner = owner;
  return names;
}

Value locals(Interpreter& in, const Arguments& /*arguments*/) {
  Scope& scope = calling_scope(in);
  if (scope.kind == Scope::Kind::Module) return namespace_of(in, scope.module);
  std::vector<std::string_view> names;
  names.reserve(scope.variables.size());
  for (const auto& [name, variable] : scope.variables) names.push_back(name);

  auto* const dict = in.make<Dict>();
  for (const std::string_view name : names) {
    if (Value value = find_local(in, scope, name)) dict_set(in, *dict, name, value);
  }
  // Python adds this to a method that calls `super`.
  const ast::FunctionDef* const method =
      scope.owner && scope.function ? scope.function->definition : nullptr;
  if (method && method->span.text().find("super(") != std::string_view::npos)
    dict_set(in, *dict, "__class__", scope.owner);
  return dict;
}

Value vars(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return locals(in, arguments);
  if (arguments[0]->is<Module>()) return namespace_of(in, arguments[0]);
  return get_attribute(in, arguments[0], "__dict__");
}

/// Calls a builtin such as `getattr` on the owner of the namespace in `arguments[0]`.
Value on_owner(Interpreter& in, Handler handler, Arguments arguments) {
  arguments.positional.at(0).value = need<Namespace>(arguments[0]).owner;
  return handler(in, arguments);
}

Value update_namespace(Interpreter& in, const Arguments& arguments) {
  Value owner = need<Namespace>(arguments[0]).owner;
  const Dict& dict =
      need<Dict>(call(in, handler_value(in, "builtins.dict"), arguments.without_first()));
  for (const Dict::Item& item : dict.items) {
    if (const std::string* name = text_of(item.key)) set_attribute(in, owner, *name, item.value);
  }
  if (!dict.is_complete) {
    need<SourceModule>(owner).doubt = {"the names that this adds are not known", in.here};
  }
  return in.none();
}

Value run_text(Interpreter& in, const Arguments& /*arguments*/) {
  const Doubt doubt{"`exec` is not evaluated", in.here};
  for (const auto& [name, variable] : calling_scope(in).variables) {
    if (variable.value) escape(in, variable.value, doubt);
  }
  return in.none();
}

Value import_by_name(Interpreter& in, const Arguments& arguments) {
  std::string name = need_text(arguments[0]);
  Value package = arguments.get(1, "package");
  if (name.starts_with('.') && package) name.insert(0, need_text(package));
  Value module = import_module(in, name, calling_scope(in).module->location.file);
  if (module == nullptr) raise(in, "ModuleNotFoundError", name);
  if (module->is<Module>()) load(in, need<SourceModule>(module));
  return module;
}

Value find_spec(Interpreter& in, const Arguments& arguments) {
  Value module =
      import_module(in, need_text(arguments[0]), calling_scope(in).module->location.file);
  return module ? static_cast<Value>(in.opaque("importlib.ModuleSpec")) : in.none();
}

Value make_property(Interpreter& in, const Arguments& arguments) {
  auto* const property = in.make<Property>();
  Value getter = arguments.get(0, "fget");
  Value setter = arguments.get(1, "fset");
  if (!is_absent(getter)) property->getter = &need<Function>(getter);
  if (!is_absent(setter)) property->setter = &need<Function>(setter);
  return property;
}

Value with_setter(Interpreter& in, const Arguments& arguments) {
  Property* const property = shallow_copy(in, need<Property>(arguments[0]));
  property->setter = &need<Function>(arguments[1]);
  return property;
}

template <Function::Binding binding>
Value with_binding(Interpreter& in, const Arguments& arguments) {
  const auto* const original = arguments[0]->as<Function>();
  if (original == nullptr) {
    if (binding != Function::Binding::Static || arguments[0]->is<Unknown>()) return arguments[0];
    auto* const method = in.make<StaticMethod>();
    method->callable = arguments[0];
    return method;
  }
  Function* const function = shallow_copy(in, *original);
  function->binding = binding;
  return function;
}

class Copier {
 public:
  Copier(Interpreter& in, bool is_deep) : in_(in), is_deep_(is_deep) {}

  Value copy(Value value) {
    const Nesting nesting(in_);
    if (const auto done = copies_.find(value); done != copies_.end()) return done->second;
    if (const auto* list = value->as<List>()) return with_items(*list);
    if (const auto* tuple = value->as<Tuple>()) return with_items(*tuple);
    if (const auto* tensor = value->as<Tensor>()) return remembered(*tensor);
    if (const auto* array = opaque_as<Array>(value)) return remembered(*array);
    if (opaque_as<Set>(value)) return set_of(in_, iterate(in_, value));
    if (const auto* dict = value->as<Dict>()) {
      Dict* const result = dict_copy(in_, *dict);
      copies_[value] = result;
      for (Dict::Item& item : result->items) item.value = part(item.value);
      return result;
    }
    if (const auto* method = value->as<BoundMethod>(); method && is_deep_) {
      return bind_method(in_, method->function, copy(method->self));
    }
    const auto* const instance = value->as<Instance>();
    if (instance == nullptr || instance->cls->derives_from("enum.Enum")) return value;
    Instance* const result = remembered(*instance);
    in_.spend(3 * result->attributes.all.size());
    for (Member& member : result->attributes.all) member.value = part(member.value);
    if (result->payload) result->payload = copy(result->payload);
    return result;
  }

 private:
  Value part(Value value) { return is_deep_ ? copy(value) : value; }

  template <class T>
  T* remembered(const T& original) {
    T* const result = shallow_copy(in_, original);
    copies_[&original] = result;
    return result;
  }

  template <class Sequence>
  Value with_items(const Sequence& original) {
    Sequence* const result = remembered(original);
    in_.spend(result->items.size() / 4);
    for (Value& item : result->items) item = part(item);
    return result;
  }

  Interpreter& in_;
  bool is_deep_;
  std::unordered_map<const Object*, Value> copies_;
};

Value signature(Interpreter& in, const Arguments& arguments) {
  Value callee = arguments[0];
  const size_t skipped = callee->is<Class>() || callee->is<BoundMethod>() ? 1 : 0;
  if (callee->is<Class>()) callee = get_attribute(in, callee, "__init__");
  if (const auto* method = callee->as<BoundMethod>()) callee = method->function;
  const Function* function = &unwrapped(need<Function>(callee));

  auto* const parameters = in.make<Dict>();
  const auto declared = parameters_of(*function);
  for (size_t index = skipped; index < declared.size(); ++index) {
    Value name = in.string(std::string(declared[index].name.text));
    Value empty = handler_value(in, "inspect.Parameter.empty");
    Native* const parameter = make_native(in, "inspect.Parameter");
    // `ast::Parameter::Kind` counts as `inspect` does.
    parameter->attributes.all = {
        {"name", name},
        {"kind", in.integer(static_cast<int64_t>(declared[index].kind))},
        {"default", function->defaults[index] ? function->defaults[index] : empty},
        {"empty", empty}};
    dict_set(in, *parameters, name, parameter);
  }
  Native* const result = make_native(in, "inspect.Signature");
  result->attributes.set({"parameters", parameters});
  return result;
}

template <int64_t N>
Value constant(Interpreter& in, const Arguments& /*arguments*/) {
  return in.integer(N);
}

Value is_class(Interpreter& in, const Arguments& arguments) {
  return answer(in, is_instance(in, arguments[0], handler_value(in, "builtins.type")), arguments);
}

Value is_function(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>() || arguments[0]->is<External>()) throw NotKnown{arguments[0]};
  return in.boolean(arguments[0]->is<Function>());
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
      {"builtins.type", type},
      {"builtins.locals", locals},
      {"builtins.vars", vars},
      {"builtins.globals", [](In in, Args) { return namespace_of(in, calling_scope(in).module); }},
      {"builtins.dir",
       [](In in, Args a) {
         return namespace_of(in, a.size() > 0 ? a[0] : calling_scope(in).module);
       }},
      {"builtins.eval",
       [](In in, Args a) { return evaluate_text(in, calling_scope(in), need_text(a[0])); }},
      {"builtins.exec", run_text},
      {"builtins.property.setter", with_setter},
      {"builtins.property.deleter", return_first},
      {"builtins.staticmethod", with_binding<Function::Binding::Static>},
      {"builtins.classmethod", with_binding<Function::Binding::Class>},
      {"builtins.object.__new__",
       [](In in, Args a) -> Value { return allocate(in, need<Class>(a[0])); }},
      {"builtins.object.__setattr__", object_setattr},
      {"builtins.mappingproxy.__getitem__", [](In in, Args a) { return on_owner(in, getattr, a); }},
      {"builtins.mappingproxy.__setitem__", [](In in, Args a) { return on_owner(in, setattr, a); }},
      {"builtins.mappingproxy.__contains__", [](In in, Args a) { return on_owner(in, hasattr, a); },
       Kind::Bool},
      {"builtins.mappingproxy.get",
       [](In in, Args a) {
         return getattr(
             in, {{{need<Namespace>(a[0]).owner}, {a[1]}, {a.size() > 2 ? a[2] : in.none()}}});
       }},
      {"builtins.mappingproxy.update", update_namespace},
      {"copy.copy", [](In in, Args a) { return Copier(in, false).copy(a[0]); }},
      {"copy.deepcopy", [](In in, Args a) { return Copier(in, true).copy(a[0]); }},
      {"importlib.util.find_spec", find_spec},
      {"inspect.signature", signature},
      {"inspect.isclass", is_class, Kind::Bool},
      {"inspect.isfunction", is_function, Kind::Bool},
      {"types.ModuleType",
       [](In in, Args a) -> Value { return &blank_module(in, need_text(a[0])); }},
      {"types.MethodType", [](In in, Args a) -> Value { return bind_method(in, a[0], a[1]); }},
  });
  library.add({"builtins.property", "abc.abstractproperty"}, make_property);
  library.add({"builtins.delattr", "builtins.object.__delattr__"}, delattr);
  library.add({"builtins.object.__getattribute__", "torch.nn.Module.__getattr__"},
              stored_attribute);
  library.add({"builtins.object.__init__", "builtins.object.__init_subclass__"}, return_none);
  library.add({"builtins.__import__", "importlib.import_module"}, import_by_name);
  library.add_attributes({
      {"inspect.Parameter.POSITIONAL_ONLY", constant<0>},
      {"inspect.Parameter.POSITIONAL_OR_KEYWORD", constant<1>},
      {"inspect.Parameter.VAR_POSITIONAL", constant<2>},
      {"inspect.Parameter.KEYWORD_ONLY", constant<3>},
      {"inspect.Parameter.VAR_KEYWORD", constant<4>},
  });
}

}  // namespace scriptlint::eval
