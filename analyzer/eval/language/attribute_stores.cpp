// Setting and deleting attributes.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"

namespace scriptlint::eval {
namespace {

Member::Role role_of(const Instance& module, const HashedName& name, Value value) {
  if (const auto* tensor = value->as<Tensor>()) {
    if (tensor->is_parameter) return Member::Role::Parameter;
    if (tensor->is_buffer) return Member::Role::Buffer;
  }
  if (as_module(value)) return Member::Role::Submodule;
  const Member* const earlier = module.attributes.find(name);
  return earlier ? earlier->role : Member::Role::Plain;
}

void assign_dict(Interpreter& in, Instance& instance, Value value) {
  auto* const dict = unwrap(value)->as<Dict>();
  if (dict == nullptr) return escape(in, &instance, in.unknown_from(*value)->doubt);
  // The compiler reads a module's own attributes, so it gets a copy.
  if (as_module(&instance) || dict->owner) {
    if (dict->owner == &instance) return;
    instance.attributes = {};
    return dict_update(in, *attribute_dict(in, instance, Member::Role::Plain), dict);
  }
  instance.attributes = {};
  instance.assigned_dict = dict;
}

/// Lets a property or another descriptor of the class take the value, if there is one.
bool store_by_descriptor(Interpreter& in, Instance& instance, const HashedName& name, Value value) {
  const Member* const member = instance.cls->find(name);
  if (member == nullptr) return false;
  if (const auto* property = member->value->as<Property>()) {
    if (property->setter == nullptr)
      raise(in, "AttributeError", fmt::format("the property `{}` has no setter", name));
    call(in, property->setter, {&instance, value});
    return true;
  }
  const auto* const descriptor = member->value->as<Instance>();
  if (descriptor == nullptr || !descriptor->cls->find("__set__")) return false;
  call_method(in, member->value, "__set__", {&instance, value});
  return true;
}

void set_library_value(Interpreter& in, const External& owner, std::string_view name, Value value) {
  find_library_value(in, owner.name, name);
  const std::string dotted = fmt::format("{}.{}", owner.name, name);
  NameMap<Value>& values = in.libraries().values;
  // What a program sets a library's flag to seldom matters, so it is no reason for a new path.
  if (!is_number(value))
    modify_global(in,
                  [&values, dotted, earlier = values.get(dotted)] { values[dotted] = earlier; });
  values[dotted] = is_number(value) ? derived(in, value->kind, name, {value}) : value;
}

/// The `__setattr__` or `__delattr__` that the program has written for this object, or null.
const Member* find_hook(Value object, const HashedName& name) {
  if (const auto* instance = object->as<Instance>()) return instance->cls->find(name);
  const auto* const cls = object->as<Class>();
  return cls && cls->metaclass ? cls->metaclass->find(name) : nullptr;
}

/// The attribute may have been set on the object, or on any of its items or submodules.
void forget_attribute_within(Interpreter& in, Value whole, const HashedName& name,
                             const Unknown& cause) {
  for (Value part : candidates_in(whole)) {
    auto* const root = part->as<Instance>();
    if (root == nullptr) continue;
    for (Instance* each : as_module(root) ? modules_in(*root) : std::vector{root}) {
      const Member* const own = each->attributes.find(name);
      // A weight that replaces another changes nothing that a compiler sees.
      if (own ? !own->value->is<Tensor>() : each->cls->find(name) != nullptr)
        register_member(in, *each, name, in.unknown_from(cause),
                        own ? own->role : Member::Role::Plain);
    }
  }
}

/// Whether the attribute was there, or may have been.
bool erase_from_instance(Interpreter& in, Instance& instance, std::string_view name) {
  const Member* const member = instance.cls->find(name);
  if (const auto* property = member ? member->value->as<Property>() : nullptr;
      property && property->deleter) {
    call(in, property->deleter, {&instance});
    return true;
  }
  if (instance.assigned_dict) {
    Value key = in.string_of(name);
    const bool may_have = dict_has(in, *instance.assigned_dict, key) != false;
    dict_erase(in, *instance.assigned_dict, key);
    return may_have;
  }
  return modify(in, instance).attributes.erase(name) || instance.doubt ||
         !class_has(in, *instance.cls, name).has_value();
}

}  // namespace

void register_member(Interpreter& in, Instance& module, const HashedName& name, Value value,
                     Member::Role role) {
  in.spend(3 + module.attributes.all.size() / 16);
  modify(in, module);
  if (name.starts_with('_') && role == Member::Role::Plain &&
      replace_module_table(in, module, name, value)) {
    return;
  }
  // torch keeps each role in a dict of its own, so a name that changes its role moves to the end.
  Member* const earlier = module.attributes.find(name);
  if (earlier && earlier->role == role) {
    earlier->value = value;
    earlier->assigned_at = in.here;
    return;
  }
  if (earlier) {
    Member member{std::string(name), value, in.here, role};
    module.attributes.erase(member.name);
    return module.attributes.add(std::move(member));
  }
  // Few instances have fewer, and growing from one costs four allocations.
  if (module.attributes.all.empty()) module.attributes.all.reserve(8);
  module.attributes.add(name, value, in.here, role);
}

void store_attribute(Interpreter& in, Instance& instance, const HashedName& name, Value value) {
  if (name == "__class__") {
    if (auto* cls = value->as<Class>()) {
      modify(in, instance).cls = cls;
    } else {
      escape(in, &instance, in.unknown_from(*value)->doubt);
    }
    return;
  }
  if (name == "__dict__") return assign_dict(in, modify(in, instance), value);
  // `nn.Module.__setattr__` files a parameter or a module before Python looks at the class.
  const bool is_module = as_module(&instance) != nullptr;
  if (is_module && !in.frames().is_in_forward) ++in.path().modules_made;
  const auto role = is_module ? role_of(instance, name, value) : Member::Role::Plain;
  if (role == Member::Role::Plain && store_by_descriptor(in, instance, name, value)) return;
  if (instance.assigned_dict) return dict_set(in, *instance.assigned_dict, name, value);
  register_member(in, instance, name, value, role);
}

void store_attribute(Interpreter& in, Class& cls, const HashedName& name, Value value) {
  modify(in, cls);
  if (name == "__annotations__") {
    set_annotations(in, cls, value);
  } else if (name == "__bases__") {
    const Items bases = iterate(in, value);
    inherit(in, cls, bases.values);
    if (bases.open) cls.doubt = in.unknown_from(*bases.open)->doubt;
  } else if (name == "__doc__" || name == "__module__" || name == "__name__" ||
             name == "__qualname__") {
    cls.identity.set({std::string(name), value, in.here});
  } else {
    cls.members.set({std::string(name), value, in.here});
  }
}

void set_attribute(Interpreter& in, Value object, const HashedName& name, Value value) {
  if (Observer* observer = observer_of(in)) observer->storing(object, name, value);
  if (const Member* setter = find_hook(object, "__setattr__")) {
    call(in, setter->value, {object, in.string_of(name), value});
    return;
  }
  if (auto* instance = object->as<Instance>()) return store_attribute(in, *instance, name, value);
  if (in.is_importing && !object->is<Tensor>() && !object->is<Unknown>()) ++in.patches;
  Member member{std::string(name), value, in.here};
  if (auto* cls = object->as<Class>()) {
    store_attribute(in, *cls, name, value);
  } else if (auto* function = object->as<Function>()) {
    modify(in, *function).attributes.set(std::move(member));
  } else if (auto* module = object->as<Module>()) {
    load(in, static_cast<SourceModule&>(*module));
    patch_name(in, *module->globals, in.intern(name), value);
  } else if (auto* native = opaque_as<Native>(object)) {
    modify(in, *native).attributes.set(std::move(member));
  } else if (auto* tensor = object->as<Tensor>()) {
    set_tensor_attribute(in, *tensor, name, value);
  } else if (const auto* external = object->as<External>()) {
    set_library_value(in, *external, name, value);
  } else if (const auto* unknown = object->as<Unknown>(); unknown && !unknown->assumption) {
    escape(in, value, unknown->doubt);
    if (unknown->whole) forget_attribute_within(in, unknown->whole, name, *unknown);
  }
}

void erase_attribute(Interpreter& in, Value object, std::string_view name) {
  bool was_there = true;
  if (auto* instance = object->as<Instance>()) {
    was_there = erase_from_instance(in, *instance, name);
  } else if (auto* cls = object->as<Class>()) {
    if (modify(in, *cls).members.erase(name)) ++in.patches;
  } else if (auto* function = object->as<Function>()) {
    modify(in, *function).attributes.erase(name);
  } else if (auto* module = object->as<Module>()) {
    load(in, static_cast<SourceModule&>(*module));
    patch_name(in, *module->globals, in.intern(name), nullptr);
  }
  if (!was_there) raise(in, "AttributeError", fmt::format("there is no `{}` to delete", name));
}

void delete_attribute(Interpreter& in, Value object, std::string_view name) {
  if (const Member* deleter = find_hook(object, "__delattr__")) {
    call(in, deleter->value, {object, in.string_of(name)});
  } else {
    erase_attribute(in, object, name);
  }
}

Dict* attribute_dict(Interpreter& in, Instance& instance, Member::Role role) {
  auto* const dict = in.make<Dict>();
  in.spend(instance.attributes.all.size());
  for (const Member& member : instance.attributes.all) {
    if (member.role == role) dict->items.push_back({in.string_of(member.name), member.value});
  }
  dict->is_complete = !instance.doubt && !instance.has_assumed_length;
  dict->owner = &instance;
  dict->owner_role = role;
  return dict;
}

}  // namespace scriptlint::eval
