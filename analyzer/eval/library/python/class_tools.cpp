// `type`, `object`, `abc`, and the decorators of methods.

#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

Class& need_class(Interpreter& in, Value value) {
  Class* const cls = class_named_by(in, value);
  if (cls == nullptr) throw NotKnown{value};
  return *cls;
}

Value call_type(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 1) return type_of(in, arguments[0]);
  // The bases may bring a metaclass with code of its own.
  Class* metaclass = library_class(in, "builtins.type");
  for (Value base : need_items(in, arguments[1])) {
    const auto* const cls = base->as<Class>();
    if (cls && cls->metaclass && cls->metaclass->mro.size() > metaclass->mro.size())
      metaclass = cls->metaclass;
  }
  return construct(in, *metaclass, arguments);
}

Value call_class(Interpreter& in, const Arguments& arguments) {
  if (!arguments[0]->is<Class>()) return call(in, arguments[0], arguments.without_first());
  return construct(in, *arguments[0]->as<Class>(), arguments.without_first());
}

Value list_subclasses(Interpreter& in, const Arguments& arguments) {
  const Class& cls = need_class(in, arguments[0]);
  if (cls.is_library || cls.subclasses == nullptr) throw NotKnown{arguments[0]};
  // Any module of the program may define one.
  if (cls.is_imported && cls.scope) run_skipped_imports(in, *cls.scope->module);
  for (const SourceModule* module : std::vector(in.modules().all)) {
    for (const auto& [name, variable] :
         std::vector(module->globals->variables.begin(), module->globals->variables.end())) {
      const auto* const definition =
          variable.pending ? variable.pending->as<ast::ClassDef>() : nullptr;
      if (definition && !definition->bases.empty()) find_local(in, *module->globals, name);
    }
  }
  return list_of(in, iterate(in, cls.subclasses));
}

Value check_subclass(Interpreter& in, Value base, Value cls) {
  const auto known = derives(in, need_class(in, cls), need_class(in, base));
  if (!known) throw NotKnown{cls};
  return in.boolean(known);
}

Value register_subclass(Interpreter& in, const Arguments& arguments) {
  if (Class* subclass = class_named_by(in, arguments[1]))
    modify(in, need_class(in, arguments[0])).registered.push_back(subclass);
  return arguments[1];
}

/// `tuple.__new__(cls, ...)` and its kin: an instance that holds what the builtin makes.
Value new_holding(Interpreter& in, std::string_view builtin, const Arguments& arguments) {
  Value payload = call(in, handler_value(in, builtin), arguments.without_first());
  auto* const cls = arguments[0]->as<Class>();
  if (cls == nullptr || cls->name == builtin) return payload;
  if (auto* tuple = payload->as<Tuple>(); tuple && named_tuple_base(*cls)) {
    if (!tuple->is_complete || tuple->items.size() != named_tuple_base(*cls)->fields.all.size())
      throw NotKnown{payload};
    tuple->cls = cls;
    return tuple;
  }
  Instance* const instance = allocate(in, *cls);
  instance->payload = payload;
  return instance;
}

Function* optional_function(Value value) {
  return is_absent(value) ? nullptr : &need<Function>(value);
}

Value make_property(Interpreter& in, const Arguments& arguments) {
  auto* const property = in.make<Property>();
  property->getter = optional_function(arguments.get(0, "fget"));
  property->setter = optional_function(arguments.get(1, "fset"));
  property->deleter = optional_function(arguments.get(2, "fdel"));
  return property;
}

/// For a subclass of `property`.
Value initialize_property(Interpreter& in, const Arguments& arguments) {
  size_t index = 0;
  for (const char* name : {"fget", "fset", "fdel"}) {
    Value given = arguments.get(++index, name);
    store_attribute(in, need_instance(arguments[0]), name, given ? given : in.none());
  }
  return in.none();
}

template <Function* Property::*part>
Value with_accessor(Interpreter& in, const Arguments& arguments) {
  Property* const property = shallow_copy(in, need<Property>(arguments[0]));
  property->*part = &need<Function>(arguments[1]);
  return property;
}

template <Function* Property::*part>
Value accessor(Interpreter& in, const Arguments& arguments) {
  Function* const function = need<Property>(arguments[0]).*part;
  return function ? static_cast<Value>(function) : in.none();
}

template <Function::Binding binding>
Value with_binding(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) return arguments[0];
  auto* const original = arguments[0]->as<Function>();
  if (original == nullptr) {
    const auto* const property = arguments[0]->as<Property>();
    if (property) return in.unknown("a property of a class itself is not evaluated");
    auto* const method = in.make<StaticMethod>();
    method->callable = arguments[0];
    method->takes_class = binding == Function::Binding::Class;
    return method;
  }
  Function* const function = shallow_copy(in, *original);
  function->binding = binding;
  function->unbound = original;
  return function;
}

}  // namespace

void add_class_tools(Library& library) {
  library.add({"builtins.type", "abc.ABCMeta"}, call_type);
  library.add({"builtins.object.__init__", "builtins.object.__init_subclass__"}, return_none);
  library.add({"builtins.property", "abc.abstractproperty"}, make_property);
  library.add({"builtins.staticmethod", "abc.abstractstaticmethod"},
              with_binding<Function::Binding::Static>);
  library.add({"builtins.classmethod", "abc.abstractclassmethod"},
              with_binding<Function::Binding::Class>);
  library.add({
      {"builtins.type.__new__", new_class},
      {"builtins.type.__call__", call_class},
      {"builtins.type.mro",
       [](In in, Args a) -> Value {
         return list_of(in, iterate(in, get_attribute(in, a[0], "__mro__")));
       }},
      {"builtins.type.__subclasscheck__",
       [](In in, Args a) { return check_subclass(in, a[0], a[1]); }, Kind::Bool},
      {"builtins.type.__instancecheck__",
       [](In in, Args a) { return check_subclass(in, a[0], type_of(in, a[1])); }, Kind::Bool},
      {"builtins.type.__subclasses__", list_subclasses},
      {"abc.ABCMeta.register", register_subclass},
      {"builtins.object.__new__",
       [](In in, Args a) -> Value { return allocate(in, need_class(in, a[0])); }},
      {"builtins.tuple.__new__",
       [](In in, Args a) { return new_holding(in, "builtins.tuple", a); }},
      {"builtins.str.__new__", [](In in, Args a) { return new_holding(in, "builtins.str", a); }},
      {"builtins.int.__new__", [](In in, Args a) { return new_holding(in, "builtins.int", a); }},
      {"builtins.float.__new__",
       [](In in, Args a) { return new_holding(in, "builtins.float", a); }},
      {"builtins.frozenset.__new__",
       [](In in, Args a) { return new_holding(in, "builtins.frozenset", a); }},
      {"builtins.module.__init__",
       [](In in, Args a) -> Value {
         store_attribute(in, need_instance(a[0]), "__name__", a[1]);
         return in.none();
       }},
      {"builtins.property.__init__", initialize_property},
      {"builtins.property.getter", with_accessor<&Property::getter>},
      {"builtins.property.setter", with_accessor<&Property::setter>},
      {"builtins.property.deleter", with_accessor<&Property::deleter>},
      {"builtins.property.__get__",
       [](In in, Args a) { return call_method(in, a[0], "fget", {a[1]}); }},
      {"builtins.property.__set__",
       [](In in, Args a) {
         return call_method(in, a[0], "fset", {a[1], a[2]});
       }},
  });
  library.add_attributes({
      {"builtins.property.fget", accessor<&Property::getter>},
      {"builtins.property.fset", accessor<&Property::setter>},
      {"builtins.property.fdel", accessor<&Property::deleter>},
  });
}

}  // namespace scriptlint::eval
