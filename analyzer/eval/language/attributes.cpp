// Reading attributes. One is absent only if Python certainly lacks it: what a library's class has
// and we do not model is unknown.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/word_list.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

bool is_special(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

/// A member of a class, as its `__dict__` holds it.
struct Found {
  Value value = nullptr;
  /// It is one of our handlers, which takes `self` as a function does.
  bool is_handler = false;
};

/// Looks through the classes of `cls.mro` from position `first`, for what their source or our
/// models define. `self` may be null.
Found find_in_classes(Interpreter& in, const Class& cls, const HashedName& name, Value self,
                      size_t first = 0) {
  for (size_t index = first; index < cls.mro.size(); ++index) {
    const Class& base = *cls.mro[index];
    if (const Member* member = base.members.find(name)) return {member->value};
    Value method = nullptr;
    if (base.is_named_tuple) {
      method = library_method(in, "typing.NamedTuple", name);
    } else if (base.is_library) {
      const Library::TypeMember* const models = find_models(base.name, name);
      if (Value value = self ? property_value(in, models, self) : nullptr) return {value};
      method = method_value(in, models);
      if (base.layer && name == "__constants__" && !base.layer->constants.empty()) {
        List* const names = in.list({});
        for (const std::string& constant : base.layer->constants)
          names->items.push_back(in.string(constant));
        return {names};
      }
      if (method == nullptr && base.layer) method = layer_method(in, base, name);
    }
    if (method) return {method, true};
  }
  return {};
}

/// The handlers that take the class, where the others take an instance.
bool is_class_method(const External& handler) {
  const std::string_view name = handler.name;
  return name == "lightning.LightningModule.load_from_checkpoint" ||
         name == "torch.autograd.Function.apply" || name == "typing.NamedTuple._make" ||
         name.ends_with(".fromkeys") ||
         (name.starts_with("torch.nn.") && name.ends_with(".from_pretrained"));
}

/// What a class's member becomes when it is read through `self`, or through the class alone.
Value bound(Interpreter& in, Found found, Value self, Class& cls) {
  Value member = found.value;
  bool is_method = found.is_handler;
  if (const auto* function = member->as<Function>()) {
    if (function->binding == Function::Binding::Class) return bind_method(in, member, &cls);
    // A `ScriptFunction` is no descriptor.
    is_method = function->binding == Function::Binding::Instance &&
                !(function->is_scripted && compiled_record(in, *function));
  } else if (const auto* property = member->as<Property>()) {
    return self && property->getter ? call(in, property->getter, {self}) : member;
  } else if (const auto* handler = member->as<External>()) {
    if (is_class_method(*handler)) return bind_method(in, member, &cls);
    // As in `__getattr__ = dict.__getitem__`.
    const std::string_view name = handler->name;
    is_method = is_method || handler->layer || class_facts(name.substr(0, name.rfind('.')));
  } else if (const auto* wrapper = opaque_as<StaticMethod>(member)) {
    return wrapper->takes_class ? bind_method(in, wrapper->callable, &cls) : wrapper->callable;
  } else if (const auto* native = opaque_as<Native>(member)) {
    const Member* const getter = native->attributes.find("__get__");
    if (getter && self) return call(in, getter->value, {self});
    is_method = native->is_method;
  } else if (auto* descriptor = member->as<Instance>();
             descriptor && descriptor->cls->find("__get__")) {
    return call_method(in, descriptor, "__get__", {self ? self : in.none(), &cls});
  } else if (descriptor && self && descriptor->cls->derives_from("builtins.property")) {
    return call_method(in, descriptor, "fget", {self});
  }
  return is_method && self ? bind_method(in, member, self) : member;
}

Value class_member(Interpreter& in, Class& cls, const HashedName& name, Value self,
                   size_t first = 0) {
  Found found = find_in_classes(in, cls, name, self, first);
  if (!found.value && is_special(name)) found = {library_method(in, "builtins.object", name), true};
  return found.value ? bound(in, found, self, cls) : nullptr;
}

/// Whether a library's class has a member itself. Nothing if it may.
std::optional<bool> library_class_has(const Class& cls, std::string_view name) {
  if (cls.layer) return cls.layer->has_attribute(name) ? std::nullopt : std::optional(false);
  if (cls.facts) {
    if (cls.facts->has_method(name)) return true;
    return cls.facts->may_have(name) ? std::nullopt : std::optional(false);
  }
  if (cls.name == "typing.NamedTuple" || cls.name == "torch.jit.ScriptModule") return false;
  // A stand-in has all the special methods of the class that it stands for, and one with a
  // `__getattr__` answers for every other name.
  const bool is_settled =
      is_special(name) ? !cls.members.all.empty() : cls.find("__getattr__") != nullptr;
  return is_settled ? std::optional(false) : std::nullopt;
}

/// What stands for a member that a library's class has, or may have, and that we have no model of.
Value unmodelled_member(Interpreter& in, const Class& cls, std::string_view name, Value self) {
  const std::optional<bool> has = library_class_has(cls, name);
  if (has == false) return nullptr;
  const std::string dotted = fmt::format("{}.{}", cls.name, name);
  if (cls.layer && may_have_stand_in(dotted)) return handler_value(in, dotted);
  if (!has) return in.unknown(fmt::format("`{}` is not modelled", dotted));
  Value method = cls.name.starts_with("builtins.") || cls.derives_from("builtins.dict")
                     ? library_method(in, "builtins.<operation>", name)
                     : nullptr;
  if (method == nullptr) method = handler_value(in, dotted);
  return self ? bind_method(in, method, self) : method;
}

/// For a name that neither source nor model defines: null only if it is certainly not there.
Value unseen_member(Interpreter& in, const Class& cls, std::string_view name, Value self,
                    size_t first = 0) {
  for (size_t index = first; index < cls.mro.size(); ++index) {
    const Class& base = *cls.mro[index];
    if (Value member = base.is_library ? unmodelled_member(in, base, name, self) : nullptr)
      return member;
  }
  if (cls.doubt) return in.unknown_because(*cls.doubt);
  if (!is_special(name)) return nullptr;
  return unmodelled_member(in, *library_class(in, "builtins.object"), name, self);
}

/// Only what source or a model defines. The operators of `dict` and its kin are left out, since
/// their callers go to the instance's payload at once.
Value special_member(Interpreter& in, Class& cls, const HashedName& name, Value self) {
  Found found = find_in_classes(in, cls, name, self);
  if (!found.value && name == "__init__")
    found = {library_method(in, "builtins.object", name), true};
  return found.value ? bound(in, found, self, cls) : nullptr;
}

/// Calls `__getattr__` or its kin. Null if it says that there is no such attribute.
Value ask_hook(Interpreter& in, Value hook, Value self, std::string_view name) {
  try {
    return call(in, hook, {self, in.string_of(name)});
  } catch (const Raised& raised) {
    if (!is_raised(in, raised, "AttributeError")) throw;
    return nullptr;
  }
}

Class& metaclass_of(Interpreter& in, const Class& cls) {
  return cls.metaclass ? *cls.metaclass : *library_class(in, "builtins.type");
}

Value class_attribute(Interpreter& in, Class& cls, const HashedName& name) {
  if (Value value = name.starts_with('_') ? describe_class(in, cls, name) : nullptr) return value;
  if (Value member = class_member(in, cls, name, nullptr)) return member;
  Class& metaclass = metaclass_of(in, cls);
  if (Value member = special_member(in, metaclass, name, &cls)) return member;
  if (Value member = unseen_member(in, cls, name, nullptr)) return member;
  if (const Member* hook = metaclass.find("__getattr__"))
    return ask_hook(in, hook->value, &cls, name);
  // The `__getattr__` that the metaclass of enums once had finds only their members.
  if (!name.starts_with('_') && cls.derives_from("enum.Enum")) return nullptr;
  return unseen_member(in, metaclass, name, &cls);
}

/// `save` and the other methods that scripting adds. Null if there is none of this name.
Value compiled_method(Interpreter& in, Value self, std::string_view name) {
  Value method = library_method(in, "torch.jit.ScriptModule", name);
  if (method) return bind_method(in, method, self);
  const torch::Symbol* const scripted = in.release().find("torch.jit.RecursiveScriptModule");
  const bool may_exist = scripted && scripted->layer ? scripted->layer->has_attribute(name) : false;
  const bool is_listing =
      name == "code" || name == "graph" || name == "inlined_graph" || name == "_c";
  return may_exist || is_listing ? in.unknown("compiled code is not evaluated") : nullptr;
}

Value stored_value(Interpreter& in, Instance& instance, const HashedName& name) {
  if (const Member* own = instance.attributes.find(name)) {
    // A module keeps its attributes when it escapes, but a None is there to be replaced.
    const bool is_stale = instance.has_escaped && own->value->is<None>() && instance.doubt &&
                          !instance.cls->layer && !in.frames().is_in_forward && !observer_of(in);
    return is_stale ? derived(in, Kind::Unknown, name, {in.unknown_because(*instance.doubt)})
                    : own->value;
  }
  if (instance.assigned_dict == nullptr) return nullptr;
  // A dict that may hold any key is not taken to hide the methods of its class.
  Value key = in.string_of(name);
  const bool is_hidden =
      !dict_has(in, *instance.assigned_dict, key) && class_has(in, *instance.cls, name) == true;
  return is_hidden ? nullptr : dict_find(in, *instance.assigned_dict, key);
}

/// A value in a class's body is often a field's default, which an unseen base class or decorator
/// hides with the instance's own. A module's is left to the checker, which doubts the whole module.
const Doubt* why_default_may_be_hidden(const Instance& instance, const HashedName& name) {
  const Class& cls = *instance.cls;
  const std::optional<Doubt>& doubt = cls.doubt ? cls.doubt : instance.doubt;
  const Member* const member =
      doubt && !cls.is_module && !is_special(name) ? cls.find(name) : nullptr;
  if (member == nullptr) return nullptr;
  Value value = member->value;
  const bool is_code = value->is<Function>() || value->is<Property>() ||
                       opaque_as<StaticMethod>(value) || opaque_as<Native>(value) ||
                       (value->is<Instance>() && value->as<Instance>()->cls->find("__get__"));
  return is_code ? nullptr : &*doubt;
}

Value instance_attribute(Interpreter& in, Instance& instance, const HashedName& name) {
  const Class& cls = *instance.cls;
  const Member* const interceptor = cls.intercepts_reads ? cls.find("__getattribute__") : nullptr;
  try {
    Value value = interceptor ? ask_hook(in, interceptor->value, &instance, name)
                              : find_plain_attribute(in, instance, name);
    if (value) return value;
  } catch (const Raised& raised) {
    if (!cls.find("__getattr__") || !is_raised(in, raised, "AttributeError")) throw;
  }
  const Member* const fallback = cls.find("__getattr__");
  return fallback ? ask_hook(in, fallback->value, &instance, name) : nullptr;
}

Value super_attribute(Interpreter& in, const Super& super, const HashedName& name) {
  // In a class method, `self` is the class whose bases are searched.
  auto* cls = super.self->as<Class>();
  const bool is_own = cls && std::ranges::count(cls->mro, super.after) > 0;
  Value self = is_own ? nullptr : super.self;
  if (!is_own) cls = class_named_by(in, type_of(in, self));
  if (cls == nullptr) return in.unknown_from(*super.self);
  const auto after = std::ranges::find(cls->mro, super.after);
  if (after == cls->mro.end())
    return in.unknown("the class that this `super` stands for is not known");
  const size_t next = after - cls->mro.begin() + 1;
  Value member = class_member(in, *cls, name, self, next);
  return member ? member : unseen_member(in, *cls, name, self, next);
}

Value function_attribute(Interpreter& in, Function& function, const HashedName& name) {
  if (const Member* member = function.attributes.find(name)) return member->value;
  if (Value value = describe_function(in, function, name)) return value;
  if (Value method = function.is_scripted ? compiled_method(in, &function, name) : nullptr)
    return method;
  return unseen_member(in, *library_class(in, "builtins.function"), name, &function);
}

Value external_attribute(Interpreter& in, External& external, const HashedName& name) {
  NameMap<Value>& values = in.libraries().values;
  if (const size_t* known = external.attributes.find(name)) return values.begin()[*known].second;
  const bool is_module = external.symbol && external.symbol->kind == torch::Symbol::Kind::Module;
  const size_t dot = external.name.rfind('.');
  if (name == "__name__" || name == "__qualname__")
    return in.string(is_module ? external.name : external.name.substr(dot + 1));
  if (name == "__file__" && (is_module || (!external.symbol && !external.model)))
    return in.string({});
  if (name == "__call__" && !is_module) return &external;
  if (name == "__dict__" && is_module) return namespace_of(in, &external);
  if (external.name.starts_with("typing.") && (name == "__origin__" || name == "_name")) {
    const ClassFacts* const facts = external.facts;
    if (name == "_name") return in.string(external.name.substr(dot + 1));
    return facts && facts->name != external.name ? handler_value(in, facts->name) : nullptr;
  }
  // `typing.Tuple` is like `tuple` in all but its home.
  if (name == "__module__" && external.name.starts_with("typing.")) return in.string("typing");
  const bool is_class =
      !is_module && external.facts && (external.name != "torch.Tensor" || is_special(name));
  if (is_class) return class_attribute(in, *class_named_by(in, &external), name);
  if (!is_module && is_special(name)) {
    if (name == "__module__") return in.string(external.name.substr(0, dot));
    if (external.symbol == nullptr && external.model == nullptr) return in.unknown_from(external);
    return unseen_member(in, *library_class(in, "builtins.function"), name, &external);
  }
  const Joined dotted{external.name, ".", name};
  Value value = find_library_value(in, dotted);
  if (values.contains(dotted)) external.attributes[name] = values.position_of(dotted);
  return value;
}

Value named_tuple_attribute(Interpreter& in, Tuple& tuple, std::string_view name) {
  const std::vector<Member>& fields = named_tuple_base(*tuple.cls)->fields.all;
  const auto field = std::ranges::find(fields, name, &Member::name);
  if (field != fields.end()) return tuple.items[field - fields.begin()];
  if (name.starts_with("_field")) return class_attribute(in, *tuple.cls, name);
  Value member = class_member(in, *tuple.cls, name, &tuple);
  return member ? member : unseen_member(in, *tuple.cls, name, &tuple);
}

Value generic_attribute(Interpreter& in, const Generic& generic, std::string_view name) {
  const bool is_optional = generic.base == "typing.Optional";
  if (name == "__args__") {
    std::vector<Value> arguments = generic.arguments;
    if (is_optional) arguments.push_back(in.none());
    for (Value& argument : arguments) {
      if (argument->is<None>()) argument = type_of(in, argument);
    }
    return in.tuple(std::move(arguments));
  }
  if (name == "__origin__") {
    if (generic.base == "types.UnionType") return nullptr;
    const ClassFacts* const facts = class_facts(generic.base);
    return handler_value(in, is_optional ? "typing.Union" : (facts ? facts->name : generic.base));
  }
  if (name == "__module__" || name == "__name__" || name == "__qualname__" || name == "_name")
    return find_attribute(in, handler_value(in, generic.base), name);
  return in.unknown(fmt::format("`{}[...].{}` is not modelled", generic.base, name));
}

/// An attribute of a number, str, container or other value of a library's type.
Value builtin_attribute(Interpreter& in, Value object, const HashedName& name) {
  const std::string_view type = qualified_type_name(*object);
  const Library::TypeMember* const models = find_models(type, name);
  if (Value value = property_value(in, models, object)) return value;
  if (Value method = method_value(in, models); method && name != "fromkeys")
    return bind_method(in, method, object);
  if (auto* tensor = object->as<Tensor>()) return tensor_attribute(in, *tensor, name);
  const bool is_of_arrays = opaque_as<Array>(object) ? class_facts(type)->has_method(name)
                                                     : name == "astype" && is_number(object);
  if (!is_special(name) && is_of_arrays) {
    return bind_method(in, handler_value(in, fmt::format("numpy.ndarray.{}", name)), object);
  }
  if (type.starts_with("torch.distributions.") && is_among(name, "sample rsample log_prob entropy"))
    return bind_method(in, handler_value(in, Joined{"torch.distributions.Distribution.", name}),
                       object);
  // A type that was only assumed may be the wrong one.
  if (object->assumption && !is_special(name)) return derived(in, Kind::Unknown, name, {object});
  Class& cls = *class_named_by(in, type_of(in, object));
  if (Value member = class_member(in, cls, name, object)) return member;
  if (Value member = unseen_member(in, cls, name, object)) return member;
  // We take NumPy's floats for Python's.
  if (!object->is<Float>() || is_special(name)) return nullptr;
  return unseen_member(in, *library_class(in, "numpy.float64"), name, object);
}

}  // namespace

Value find_plain_attribute(Interpreter& in, Instance& instance, const HashedName& name) {
  Class& cls = *instance.cls;
  const bool is_compiled = is_compiled_instance(instance);
  if (const auto seen = is_compiled ? compiled_attribute(in, instance, name) : std::nullopt)
    return *seen;
  if (Value own = stored_value(in, instance, name)) return own;
  if (name == "__dict__") return instance_dict(in, instance);
  if (!instance.parametrizations.empty() && name == "parametrizations")
    return in.unknown("a layer's `parametrizations` are not modelled");
  if (name == "__class__") return type_of(in, &instance);
  if (const Doubt* doubt = why_default_may_be_hidden(instance, name))
    return derived(in, Kind::Unknown, name, {in.unknown_because(*doubt)});
  if (Value member = class_member(in, cls, name, &instance)) return member;
  if (Value method = is_compiled ? compiled_method(in, &instance, name) : nullptr) return method;
  if (name == "__module__" || name == "__doc__") return class_attribute(in, cls, name);
  if (name == "__annotations__") {
    for (Class* base : cls.mro) {
      if (!base->annotations.all.empty()) return class_attribute(in, *base, name);
    }
  }
  if (Value member = unseen_member(in, cls, name, &instance)) return member;
  return instance.doubt ? in.unknown_because(*instance.doubt) : nullptr;
}

Value find_attribute(Interpreter& in, Value object, const HashedName& name) {
  if (auto* instance = object->as<Instance>()) return instance_attribute(in, *instance, name);
  object = unless_mask(in, object);
  if (name == "__class__") return type_of(in, object);
  switch (object->kind) {
    case Kind::Unknown:
      if (name == "to_torchscript") {
        return bind_method(in, library_method(in, "lightning.LightningModule", name), object);
      }
      if (Value cls = graph_library_class(in, object, name)) return cls;
      return part_of(object, derived(in, Kind::Unknown, name, {object}));
    case Kind::Class:
      return class_attribute(in, *object->as<Class>(), name);
    case Kind::External:
      return external_attribute(in, *object->as<External>(), name);
    case Kind::Function:
      return function_attribute(in, *object->as<Function>(), name);
    case Kind::Generic:
      return generic_attribute(in, *object->as<Generic>(), name);
    case Kind::Module:
      if (name == "__dict__") return namespace_of(in, object);
      return module_attribute(in, static_cast<SourceModule&>(*object), name);
    case Kind::BoundMethod: {
      const auto& method = *object->as<BoundMethod>();
      if (name == "__self__") return method.self;
      if (name == "__func__") return method.function;
      return name == "__call__" ? object : find_attribute(in, method.function, name);
    }
    case Kind::JitAttribute:
      if (name == "value") return object->as<JitAttribute>()->value;
      if (name == "type") return object->as<JitAttribute>()->annotation;
      break;
    case Kind::Tuple:
      if (object->as<Tuple>()->cls) return named_tuple_attribute(in, *object->as<Tuple>(), name);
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

Value get_attribute(Interpreter& in, Value object, const HashedName& name) {
  if (Value value = find_attribute(in, object, name)) {
    return observer_of(in) ? observer_of(in)->attribute(object, name, value) : value;
  }
  if (Value tensor = observer_of(in) ? observer_of(in)->as_tensor(object) : nullptr)
    return get_attribute(in, tensor, name);
  // Native code may have filled an installed module, as it does `cv2`.
  if (const auto* module = static_cast<const SourceModule*>(object->as<Module>());
      module && module->is_dependency && !in.frames().is_trying)
    return in.unknown(fmt::format("`{}.{}` was not found", module->name, name));
  blame_missing_attribute(in, object, name);
  const std::string owner =
      object->is<Module>()
          ? object->as<Module>()->name
          : (object->is<Class>() ? object->as<Class>()->name : python_type_name(*object));
  raise(in, "AttributeError", fmt::format("`{}` has no attribute `{}`", owner, name));
}

Value find_special(Interpreter& in, Value object, const HashedName& name) {
  if (auto* instance = object->as<Instance>())
    return special_member(in, *instance->cls, name, object);
  Class* owner = nullptr;
  if (const auto* cls = object->as<Class>()) owner = cls->metaclass;
  if (const auto* tuple = object->as<Tuple>()) owner = tuple->cls;
  if (owner) return special_member(in, *owner, name, object);
  if (!object->is<Opaque>()) return nullptr;
  Value method = library_method(in, qualified_type_name(*object), name);
  return method ? bind_method(in, method, object) : nullptr;
}

std::optional<bool> class_has(Interpreter& in, const Class& cls, std::string_view name) {
  if (Value member = find_in_classes(in, cls, name, nullptr).value) return !member->is<None>();
  std::optional<bool> result = cls.doubt ? std::nullopt : std::optional(false);
  for (const Class* base : cls.mro) {
    if (!base->is_library) continue;
    if (base->layer && base->layer->has_attribute(name)) return true;
    const std::optional<bool> has = library_class_has(*base, name);
    if (has == true) return true;
    // A class that cannot be hashed sets `__hash__` to None.
    if (!has && base->facts && name == "__hash__") return false;
    if (!has) result.reset();
  }
  return class_facts("builtins.object")->has_method(name) ? true : result;
}

}  // namespace scriptlint::eval
