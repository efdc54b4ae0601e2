#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

bool is_special(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

/// Whether our model of a library class lists every attribute that it gives its instances.
bool is_fully_modelled(const Class& cls) {
  constexpr std::array names = {
      "abc.ABC",
      "argparse.Namespace",
      "builtins.dict",
      "builtins.list",
      "builtins.tuple",
      "builtins.object",
      "collections.OrderedDict",
      "enum.Enum",
      "typing.Generic",
      "typing.NamedTuple",
      "typing.Protocol",
      "types.SimpleNamespace",
      "torch.nn.Module",
      "torch.jit.ScriptModule",
  };
  return cls.layer || std::ranges::find(names, cls.name) != names.end();
}

/// Looks through the classes of `cls.mro` from position `first`. `self` may be null.
/// Sets `is_method` for what a library defines and an instance must be bound to.
Value find_in_classes(Interpreter& in, const Class& cls, std::string_view name, size_t first,
                      Value self, bool& is_method) {
  for (size_t index = first; index < cls.mro.size(); ++index) {
    const Class& base = *cls.mro[index];
    if (const Member* member = base.members.find(name)) return member->value;
    Value method = nullptr;
    if (base.is_dataclass) {
      method = library_method(in, "dataclasses.dataclass", name);
    } else if (base.is_named_tuple) {
      method = library_method(in, "typing.NamedTuple", name);
    } else if (is_library_class(base)) {
      if (Value value = self ? library_property(in, base.name, name, self) : nullptr) {
        return value;
      }
      method = library_method(in, base.name, name);
      if (method == nullptr && base.layer) method = layer_method(in, base, name);
    }
    if (method) {
      is_method = true;
      return method;
    }
  }
  Value method = library_method(in, "builtins.object", name);
  is_method = method != nullptr;
  return method;
}

/// What a class's member becomes when it is read through `self`, or through the class alone.
Value bound(Interpreter& in, Value member, bool is_method, Value self, Class& cls) {
  if (const auto* function = member->as<Function>()) {
    if (function->binding == Function::Binding::Class) return bind_method(in, member, &cls);
    is_method = function->binding == Function::Binding::Instance;
  } else if (const auto* property = member->as<Property>()) {
    return self && property->getter ? call(in, property->getter, {self}) : member;
  } else if (const auto* wrapper = opaque_as<StaticMethod>(member)) {
    return wrapper->callable;
  } else if (const auto* native = opaque_as<Native>(member)) {
    const Member* const getter = native->attributes.find("__get__");
    if (getter && self) return call(in, getter->value, {self});
    is_method = native->is_method;
  } else if (auto* descriptor = member->as<Instance>();
             descriptor && descriptor->cls->find("__get__")) {
    return call_method(in, descriptor, "__get__", {self ? self : in.none(), &cls});
  }
  return is_method && self ? bind_method(in, member, self) : member;
}

Value class_member(Interpreter& in, Class& cls, std::string_view name, Value self,
                   size_t first = 0) {
  bool is_method = false;
  Value member = find_in_classes(in, cls, name, first, self, is_method);
  return member ? bound(in, member, is_method, self, cls) : nullptr;
}

/// For a name that we did not find: an unknown if the class may have it all the same, else null.
Value unseen_member(Interpreter& in, const Class& cls, const std::optional<Doubt>& doubt,
                    std::string_view name) {
  if (doubt) {
    Unknown* const unknown = in.unknown({});
    unknown->doubt = *doubt;
    return unknown;
  }
  for (const Class* base : cls.mro) {
    if (!is_library_class(*base) || is_special(name)) continue;
    if (!is_fully_modelled(*base) || (base->layer && base->layer->has_attribute(name))) {
      return in.unknown(fmt::format("`{}.{}` is not modelled", base->name, name));
    }
  }
  return nullptr;
}

Dict* dict_of(Interpreter& in, const Members& members) {
  auto* const dict = in.make<Dict>();
  for (const Member& member : members.all) dict_set(in, *dict, member.name, member.value);
  return dict;
}

Value class_attribute(Interpreter& in, Class& cls, std::string_view name) {
  if (name == "__name__" || name == "__qualname__") {
    return in.string(cls.name.substr(cls.name.rfind('.') + 1));
  }
  if (name == "__module__") {
    return in.string(cls.scope ? std::optional(cls.scope->module->name) : std::nullopt);
  }
  if (name == "__mro__") return in.tuple({cls.mro.begin(), cls.mro.end()});
  if (name == "__dict__" || name == "__members__") return dict_of(in, cls.members);
  if (name == "__annotations__") {
    Dict* const annotations = dict_of(in, cls.annotations);
    annotations->owner = &cls;
    return annotations;
  }
  if (name == "__call__" && !cls.find(name)) return &cls;
  if (name == "_fields" && named_tuple_base(cls)) {
    return tuple_of(in, iterate(in, dict_of(in, named_tuple_base(cls)->fields)));
  }
  if (Value member = class_member(in, cls, name, nullptr)) {
    const bool is_class_method =
        is_external(member, "lightning.LightningModule.load_from_checkpoint") ||
        is_external(member, "torch.autograd.Function.apply");
    return is_class_method ? bind_method(in, member, &cls) : member;
  }
  if (name == "__doc__") return in.string({});
  if (name == "__bases__" || name == "__subclasses__") {
    return in.unknown(fmt::format("`{}` is not modelled", name));
  }
  return unseen_member(in, cls, cls.doubt, name);
}

/// `save` and the other methods that scripting adds. Null if there is none of this name.
Value compiled_method(Interpreter& in, Value self, std::string_view name) {
  Value method = library_method(in, "torch.jit.ScriptModule", name);
  if (method) return bind_method(in, method, self);
  const bool is_listing =
      name == "code" || name == "graph" || name == "inlined_graph" || name == "_c";
  return is_listing ? in.unknown("compiled code is not evaluated") : nullptr;
}

Value instance_attribute(Interpreter& in, Instance& instance, std::string_view name) {
  Class& cls = *instance.cls;
  if (const Member* own = instance.attributes.find(name)) return own->value;
  if (name == "__dict__") return attribute_dict(in, instance, Member::Role::Plain);
  if (Value member = class_member(in, cls, name, &instance)) return member;
  if (Value method = instance.is_scripted || instance.is_traced
                         ? compiled_method(in, &instance, name)
                         : nullptr) {
    return method;
  }
  if (const Member* fallback = cls.find("__getattr__"); fallback && !is_special(name)) {
    try {
      return call(in, fallback->value, {&instance, in.string(std::string(name))});
    } catch (const Raised& raised) {
      if (raised.type != "AttributeError") throw;
      return nullptr;
    }
  }
  if (name == "__module__" || name == "__doc__") return class_attribute(in, cls, name);
  return unseen_member(in, cls, instance.doubt, name);
}

Value super_attribute(Interpreter& in, const Super& super, std::string_view name) {
  Value self = super.self->is<Class>() ? nullptr : super.self;
  auto* const cls = (self ? type_of(in, self) : super.self)->as<Class>();
  if (cls == nullptr) return in.unknown_from(*super.self);
  const auto after = std::ranges::find(cls->mro, super.after);
  if (after == cls->mro.end()) raise(in, "TypeError", "`super` is given the wrong class");
  // A base that we cannot see may be the one that answers.
  Value member = class_member(in, *cls, name, self, after - cls->mro.begin() + 1);
  return member ? member : unseen_member(in, *cls, cls->doubt, name);
}

Value function_attribute(Interpreter& in, Function& function, std::string_view name) {
  if (const Member* member = function.attributes.find(name)) return member->value;
  if (name == "__name__" || name == "__qualname__") return in.string(function.name);
  if (name == "__module__") return in.string(function.scope->module->name);
  if (Value method = function.is_scripted ? compiled_method(in, &function, name) : nullptr)
    return method;
  if (name == "__wrapped__") return function.wrapped;
  if (name == "__call__" || name == "__func__") return &function;
  if (name == "__doc__") return in.string({});
  if (name == "__get__") {
    return make_native(in, "method-wrapper", [&in, &function](const Arguments& arguments) {
      return bind_method(in, &function, arguments[0]);
    });
  }
  if (is_special(name) && name != "__iter__" && name != "__len__") {
    return in.unknown(fmt::format("a function's `{}` is not modelled", name));
  }
  return nullptr;
}

Value external_attribute(Interpreter& in, External& external, std::string_view name) {
  if (name == "__name__" || name == "__qualname__") {
    return in.string(external.name.substr(external.name.rfind('.') + 1));
  }
  if (name == "__call__") return &external;
  if (Value value = find_library_value(in, external.name, name)) return value;
  return external.name.starts_with("builtins.") ? library_method(in, "builtins.object", name)
                                                : nullptr;
}

Value named_tuple_attribute(Interpreter& in, Tuple& tuple, std::string_view name) {
  const std::vector<Member>& fields = named_tuple_base(*tuple.cls)->fields.all;
  const auto field = std::ranges::find(fields, name, &Member::name);
  if (field != fields.end()) return tuple.items[field - fields.begin()];
  if (name == "_fields") return class_attribute(in, *tuple.cls, name);
  return class_member(in, *tuple.cls, name, &tuple);
}

/// An attribute of a number, str, container or other value of a library's type.
Value builtin_attribute(Interpreter& in, Value object, std::string_view name) {
  const std::string type = qualified_type_name(*object);
  if (Value value = library_property(in, type, name, object)) return value;
  if (Value method = library_method(in, type, name)) return bind_method(in, method, object);
  if (auto* tensor = object->as<Tensor>()) return tensor_attribute(in, *tensor, name);
  if (!is_special(name) && (opaque_as<Array>(object) || (name == "astype" && is_number(object)))) {
    return bind_method(in, handler_value(in, fmt::format("numpy.ndarray.{}", name)), object);
  }

  const bool is_sized = object->is<Str>() || object->is<List>() || object->is<Tuple>() ||
                        object->is<Dict>() || opaque_as<Set>(object) || opaque_as<Range>(object) ||
                        opaque_as<Array>(object);
  if (name == "__iter__" && (is_sized || opaque_as<Iterator>(object))) {
    return bind_method(in, handler_value(in, "builtins.iter"), object);
  }
  if (name == "__len__" && is_sized)
    return bind_method(in, handler_value(in, "builtins.len"), object);
  if (name == "__getitem__" && is_sized) {
    return bind_method(in, handler_value(in, "operator.getitem"), object);
  }
  if (name == "__contains__" && is_sized) {
    return bind_method(in, handler_value(in, "operator.contains"), object);
  }
  // A type that was only assumed may be the wrong one.
  if (object->assumption && !is_special(name)) return derived(in, Kind::Unknown, name, {object});
  if (is_special(name) || !(object->is<Opaque>() || object->is<Str>() || object->is<Generic>())) {
    return nullptr;
  }
  return in.unknown(fmt::format("`{}.{}` is not modelled", python_type_name(*object), name));
}

Member::Role role_of(const Instance& module, std::string_view name, Value value) {
  if (const auto* tensor = value->as<Tensor>()) {
    if (tensor->is_parameter) return Member::Role::Parameter;
    if (tensor->is_buffer) return Member::Role::Buffer;
  }
  if (as_module(value)) return Member::Role::Submodule;
  const Member* const earlier = module.attributes.find(name);
  return earlier ? earlier->role : Member::Role::Plain;
}

}  // namespace

Value find_attribute(Interpreter& in, Value object, std::string_view name) {
  if (name == "__class__") return type_of(in, object);
  switch (object->kind) {
    case Kind::Unknown:
      if (name == "to_torchscript") {
        return bind_method(in, library_method(in, "lightning.LightningModule", name), object);
      }
      return derived(in, Kind::Unknown, name, {object});
    case Kind::Instance:
      return instance_attribute(in, *object->as<Instance>(), name);
    case Kind::Class:
      return class_attribute(in, *object->as<Class>(), name);
    case Kind::External:
      return external_attribute(in, *object->as<External>(), name);
    case Kind::Function:
      return function_attribute(in, *object->as<Function>(), name);
    case Kind::Module:
      if (name != "__dict__")
        return module_attribute(in, static_cast<SourceModule&>(*object), name);
      return call(in, handler_value(in, "builtins.vars"), {object});
    case Kind::BoundMethod: {
      const auto& method = *object->as<BoundMethod>();
      if (name == "__self__") return method.self;
      return name == "__call__" ? object : find_attribute(in, method.function, name);
    }
    case Kind::Tuple:
      if (object->as<Tuple>()->cls == nullptr) break;
      if (Value value = named_tuple_attribute(in, *object->as<Tuple>(), name)) return value;
      break;
    default:
      break;
  }
  if (const auto* super = opaque_as<Super>(object)) return super_attribute(in, *super, name);
  if (const auto* native = opaque_as<Native>(object)) {
    if (const Member* member = native->attributes.find(name)) return member->value;
    if (name == "__call__" && native->call) return object;
  }
  return builtin_attribute(in, object, name);
}

Value get_attribute(Interpreter& in, Value object, std::string_view name) {
  if (Value value = find_attribute(in, object, name)) {
    return observer_of(in) ? observer_of(in)->attribute(object, name, value) : value;
  }
  const std::string owner =
      object->is<Module>()
          ? object->as<Module>()->name
          : (object->is<Class>() ? object->as<Class>()->name : python_type_name(*object));
  raise(in, "AttributeError", fmt::format("`{}` has no attribute `{}`", owner, name));
}

Value find_special(Interpreter& in, Value object, std::string_view name) {
  if (auto* instance = object->as<Instance>())
    return class_member(in, *instance->cls, name, object);
  if (!object->is<Opaque>()) return nullptr;
  Value method = library_method(in, qualified_type_name(*object), name);
  return method ? bind_method(in, method, object) : nullptr;
}

void register_member(Interpreter& in, Instance& module, std::string_view name, Value value,
                     Member::Role role) {
  in.spend(3 + module.attributes.all.size() / 16);
  modify(in, module);
  // torch keeps each role in a dict of its own, so a name that changes its role moves to the end.
  Member member{std::string(name), value, in.here, role};
  Member* const earlier = module.attributes.find(name);
  if (earlier && earlier->role == role) {
    *earlier = std::move(member);
    return;
  }
  if (earlier) module.attributes.erase(member.name);
  module.attributes.all.push_back(std::move(member));
}

void store_attribute(Interpreter& in, Instance& instance, std::string_view name, Value value) {
  modify(in, instance);
  if (name == "__class__") {
    if (auto* cls = value->as<Class>()) instance.cls = cls;
    return;
  }
  if (name == "__dict__") {
    // `self.__dict__ = self` makes a dict whose keys are attributes.
    instance.doubt = {"an assignment to `__dict__` is not evaluated", in.here};
    if (const auto* dict = unwrap(value)->as<Dict>()) {
      dict_update(in, *attribute_dict(in, instance, Member::Role::Plain), dict_copy(in, *dict));
    }
    return;
  }
  if (const Member* member = instance.cls->find(name); member && member->value->is<Property>()) {
    if (Function* setter = member->value->as<Property>()->setter) {
      call(in, setter, {&instance, value});
      return;
    }
  }
  register_member(in, instance, name, value,
                  as_module(&instance) ? role_of(instance, name, value) : Member::Role::Plain);
}

void set_attribute(Interpreter& in, Value object, std::string_view name, Value value) {
  if (Observer* observer = observer_of(in)) observer->storing(object, name, value);
  if (auto* instance = object->as<Instance>()) {
    if (const Member* setter = instance->cls->find("__setattr__")) {
      call(in, setter->value, {object, in.string(std::string(name)), value});
    } else {
      store_attribute(in, *instance, name, value);
    }
    return;
  }
  if (in.is_importing && !object->is<Tensor>() && !object->is<Unknown>()) ++in.patches;
  Member member{std::string(name), value, in.here};
  if (auto* cls = object->as<Class>()) {
    if (name == "__annotations__") {
      set_annotations(in, modify(in, *cls), value);
    } else if (name != "__doc__" && name != "__module__" && !name.ends_with("name__")) {
      modify(in, *cls).members.set(std::move(member));
    }
  } else if (auto* function = object->as<Function>()) {
    modify(in, *function).attributes.set(std::move(member));
  } else if (auto* module = object->as<Module>()) {
    load(in, static_cast<SourceModule&>(*module));
    patch_name(in, *module->globals, in.intern(name), value);
  } else if (auto* native = opaque_as<Native>(object)) {
    modify(in, *native).attributes.set(std::move(member));
  } else if (auto* tensor = object->as<Tensor>(); tensor && name == "data") {
    tensor->contents = value->is<Tensor>() ? value->as<Tensor>()->contents : TensorFacts{};
  } else if (const auto* external = object->as<External>()) {
    find_library_value(in, external->name, name);
    Value& slot = in.libraries().values[fmt::format("{}.{}", external->name, name)];
    // What a program sets a library's flag to seldom matters, so it is no reason for a new path.
    if (!is_number(value)) modify_global(in, [&slot, earlier = slot] { slot = earlier; });
    slot = is_number(value) ? derived(in, value->kind, name, {value}) : value;
  } else if (const auto* unknown = object->as<Unknown>(); unknown && !unknown->assumption) {
    escape(in, value, unknown->doubt);
  }
}

void delete_attribute(Interpreter& in, Value object, std::string_view name) {
  if (auto* cls = object->as<Class>(); cls && modify(in, *cls).members.erase(name)) ++in.patches;
  auto* const instance = object->as<Instance>();
  if (instance && !modify(in, *instance).attributes.erase(name) && !instance->doubt) {
    raise(in, "AttributeError", fmt::format("there is no attribute `{}` to delete", name));
  }
}

Dict* attribute_dict(Interpreter& in, Instance& instance, Member::Role role) {
  auto* const dict = in.make<Dict>();
  for (const Member& member : instance.attributes.all) {
    if (member.role == role) dict_set(in, *dict, member.name, member.value);
  }
  dict->is_complete = !instance.doubt && !instance.has_assumed_length;
  dict->owner = &instance;
  dict->owner_role = role;
  return dict;
}

}  // namespace scriptlint::eval
