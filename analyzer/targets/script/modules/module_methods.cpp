#include "analyzer/targets/script/modules/module_methods.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/torch/argument_kinds.h"
#include "analyzer/eval/library/torch/layer_review.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/modules/hooks.h"
#include "analyzer/targets/script/modules/module_access.h"
#include "analyzer/targets/script/reuse.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::script {
namespace {

using Marking = eval::Function::Marking;
using torch::Feature;

/// Where Python finds a method: in one of the user's classes, or in one of torch's layers.
struct Definition {
  const eval::Member* member = nullptr;
  const torch::Layer* layer = nullptr;
};

/// What `nn.Module` and the containers have beyond `Sequential.forward` is left out, unless it
/// compiles.
bool defines(const torch::Layer& layer, std::string_view name) {
  if (layer.name == "torch.nn.Sequential") return name == "forward";
  if (layer.name.ends_with("List") || layer.name.ends_with("Dict")) return false;
  const torch::Function* method = layer.method(name);
  const bool is_common = !layer.root || layer.root->method(name) == method;
  return method && (!is_common || (name != "forward" && !method->signatures.empty()));
}

Definition find_definition(const eval::Class& cls, std::string_view name) {
  for (const eval::Class* base : cls.mro) {
    if (const eval::Member* member = base->layer ? nullptr : base->members.find(name))
      return {member};
    if (base->layer && defines(*base->layer, name)) return {nullptr, base->layer};
    // `nn.Module` has a `forward` that only raises, and it hides that of a later mixin.
    if (base->name == "torch.nn.Module" && name == "forward") break;
  }
  return {};
}

/// The function that an attribute holds, bound or not, or null.
const eval::Function* function_in(const Attribute& attribute) {
  const auto* bound = attribute.value->as<eval::BoundMethod>();
  return (bound ? bound->function : attribute.value)->as<eval::Function>();
}

/// Whatever has the mark becomes a method, and so gets the module for its first parameter.
bool is_exported(const ModuleType& module, const eval::Function& function) {
  return FunctionSource(function).marking() == Marking::Export && !function.is_scripted &&
         !module.cls().derives_from("torch.jit.ScriptModule");
}

bool is_renamed(const eval::Function& method, std::string_view name) {
  // Python mangles a private name in the class, but not in the function.
  return method.name != name && name != "forward" && !method.attributes.find("__name__") &&
         !method.name.starts_with("__") && FunctionSource(method).marking() == Marking::None;
}

bool expects_no_module(const eval::Function& function) {
  if (function.binding == eval::Function::Binding::Static) return true;
  return !function.owner && function.marking == Marking::Export;
}

Unit& compile_as(Program& program, ModuleType& module, const std::string& key,
                 const eval::Function& function) {
  if (const auto known = module.methods.find(key); known != module.methods.end())
    return *known->second;
  Unit& unit = program.add_unit(module.cls().name + "." + key);
  module.methods[key] = &unit;
  const Marking marking = FunctionSource(function).marking();
  unit.lacks_defaults = key == "forward" || !function.overloads.empty() ||
                        marking == Marking::Export || marking == Marking::ScriptMethod;
  const Value self = ModuleRef{&module};
  compile_into(program, unit, function, &self);
  if (expects_no_module(function)) {
    // It gets the module for its first parameter all the same, and all else follows from that.
    for (Report& report : unit.reports) report.cause = {unit.header};
    unit.accepts_any_call |= is_refused(unit);
  }
  return unit;
}

/// `nn.Sequential.forward` takes a Tensor, and hands each result to the next module.
Unit& compile_sequence(Program& program, ModuleType& module) {
  Unit& unit = program.add_unit(module.cls().name);
  module.methods["forward"] = &unit;
  Context context{program, unit};
  Data passed = data(TypeKind::Tensor, {});
  for (const Attribute& child : module.attributes) {
    if (child.role != eval::Member::Role::Submodule || child.value->is<eval::None>()) continue;
    const Span place = child.value->origin ? child.value->origin : child.assigned_at;
    if (!passed.span) passed.span = place;
    const Call call{.span = place,
                    .callee = place,
                    .arguments = {{passed}},
                    .label = child.submodule ? child.submodule->cls().name : ""};
    passed = child.submodule ? call_module(context, *child.submodule, call) : unknown(place);
  }
  const Parameter input{.name = "input", .type = Type(TypeKind::Tensor), .is_inferred = true};
  unit.signatures = {{.name = "forward", .parameters = {input}, .result = passed.type}};
  unit.result_origin = passed.origin;
  unit.is_finished = true;
  return unit;
}

Value library_method(Context& context, const ModuleType& module, const torch::Layer& layer,
                     std::string_view name, Span place) {
  const torch::Function& function = *layer.method(name);
  if (!function.refusal.empty()) {
    // A `forward` that is refused is reported once, where the layer is built.
    if (name != "forward") {
      refuse(context, place,
             UnsupportedFunction{layer.name + "." + std::string(name),
                                 UnsupportedFunction::Why::Refused, function.refusal});
    }
    return unknown(place);
  }
  Callable method{function.signatures, Callable::Role::Compiled, nullptr, &function};
  if (const Attribute* flag = module.find(function.variant_attribute)) {
    const auto* truth = flag->value->as<eval::Bool>();
    if (truth && truth->value == true) method.signatures = {&function.variant, 1};
    if (truth && !truth->value) return unknown(place);
  }
  if (!method.signatures.empty()) return method;
  doubt(context, "`" + layer.name + "." + std::string(name) + "` is not modelled", place);
  return unknown(place);
}

/// The compiler takes any callable of the class for a method, and sees no other class-level value.
std::optional<Value> other_class_member(Context& context, const eval::Member& member, Span place) {
  eval::Object& value = *member.value;
  if (const auto* wrapper = eval::opaque_as<eval::StaticMethod>(&value))
    return python_value(context, *wrapper->callable, place);
  if (value.is<eval::Unknown>()) return python_value(context, value, place);
  const auto* instance = value.as<eval::Instance>();
  if (!instance || !instance->cls->find("__get__")) return std::nullopt;
  doubt(context, "the descriptor `" + member.name + "` is not modelled", member.assigned_at);
  return unknown(place);
}

/// The fast path of `nn.TransformerEncoder`, which came with `mask_check`, reads the weights of its
/// first layer by their names in torch's own.
void check_encoder_layer(Context& context, const eval::Instance& encoder,
                         const torch::Layer& layer) {
  if (layer.name != "torch.nn.TransformerEncoder" || !encoder.attributes.find("mask_check")) return;
  const auto child = [](const eval::Instance* parent, std::string_view name) {
    const eval::Member* member = parent ? parent->attributes.find(name) : nullptr;
    return member ? member->value->as<eval::Instance>() : nullptr;
  };
  const eval::Instance* first = child(child(&encoder, "layers"), "0");
  if (!first || first->doubt) return;
  for (const char* name : {"self_attn", "norm1", "norm2", "linear1", "linear2"}) {
    if (first->attributes.find(name) || first->cls->find(name)) continue;
    refuse(context, encoder.origin,
           LayerArgument{layer.name, "encoder_layer", first->cls->name,
                         "nn.TransformerEncoderLayer", first->origin});
    return;
  }
}

/// What torch's own `forward` makes of this instance's attributes.
void check_layer(Context& context, const eval::Instance& instance, const torch::Layer& layer) {
  const torch::Function* forward = layer.method("forward");
  if (layer.name.starts_with("torch.nn.Lazy")) {
    refuse(context, instance.origin, UnscriptableModule{layer.name, UnscriptableModule::Why::Lazy});
  } else if (forward && !forward->refusal.empty() && layer.name != "torch.nn.Sequential") {
    refuse(context, instance.origin,
           UnscriptableModule{layer.name, UnscriptableModule::Why::Refused, forward->refusal});
  }
  check_encoder_layer(context, instance, layer);
  const eval::LayerReview review = eval::review_layer(instance, layer);
  if (review.doubt) doubt(context, review.doubt->reason, review.doubt->span);
  for (const eval::Instance::BadArgument& bad : review.bad_arguments) {
    refuse(context, bad.span ? bad.span : instance.origin,
           LayerArgument{layer.name, bad.parameter, eval::python_type_name(*bad.value),
                         bad.expected, bad.value->origin},
           {bad.value->origin, "constant"});
  }
}

/// Each name once, with the member that Python finds for it, in the order of `dir`.
std::map<std::string_view, const eval::Member*> visible_members(const eval::Class& cls) {
  std::map<std::string_view, const eval::Member*> members;
  for (const eval::Class* base : cls.mro) {
    for (const eval::Member& member : base->members.all) members.try_emplace(member.name, &member);
  }
  return members;
}

bool is_compiled_property(ModuleType& module, const eval::Member& member) {
  const auto* property = member.value->as<eval::Property>();
  return property && property->getter &&
         FunctionSource(*property->getter).marking() != Marking::Unused &&
         !is_listed(module.cls().find("__jit_unused_properties__"), member.name);
}

/// What torch's `forward` does with a module of the user's that it was given as its activation.
void call_given_modules(Context& context, const ModuleType& module, const torch::Layer& layer) {
  for (const torch::LayerParameter& parameter : layer.parameters) {
    const Attribute* given =
        eval::is_applied_to_tensor(parameter) ? module.find(parameter.name) : nullptr;
    if (!given || !given->submodule || given->submodule->cls().layer) continue;
    const Span place = given->value->origin;
    const Call call{.span = place,
                    .callee = place,
                    .arguments = {{data(TypeKind::Tensor, place)}},
                    .label = given->submodule->cls().name};
    if (!is_subtype(call_module(context, *given->submodule, call).type, Type(TypeKind::Tensor)))
      doubt(context,
            "it is not known whether `" + layer.name + "` compiles with this `" + parameter.name +
                "`",
            place);
  }
}

void compile_forward(Context& context, ModuleType& module) {
  // `self.forward = self.other` replaces it, as the compiler asks the instance.
  if (const Attribute* replaced = module.find("forward");
      replaced && replaced->kind != Attribute::Kind::Submodule) {
    const eval::Function* function = function_in(*replaced);
    if (!function)
      return doubt(context, "`forward` is replaced by something that we cannot follow",
                   replaced->assigned_at);
    return reach(context, compile_as(context.program, module, "forward", *function), {});
  }
  const Definition definition = find_definition(module.cls(), "forward");
  const auto* function =
      definition.member ? definition.member->value->as<eval::Function>() : nullptr;
  if (function && FunctionSource(*function).is_ignored()) return;
  if (function) {
    reach(context, compile_as(context.program, module, "forward", *function), {});
  } else if (definition.member) {
    doubt(context, "`forward` is something that we cannot follow", definition.member->assigned_at);
  } else if (definition.layer) {
    find_method(context, module, "forward", {});
    call_given_modules(context, module, *definition.layer);
  }
}

void compile_roots(Program& program, ModuleType& module) {
  const std::optional<size_t> earlier = std::exchange(module.compiled_in, program.call);
  if (earlier == program.call || module.instance.is_traced) return;
  for (const Attribute& attribute : module.attributes) {
    if (attribute.submodule) compile_roots(program, *attribute.submodule);
  }
  if (earlier) return meet_again(program, *module.roots);
  Context context{program, *module.roots};
  const bool is_legacy = module.cls().derives_from("torch.jit.ScriptModule");
  if (!is_legacy && !program.options.skips_forward) compile_forward(context, module);
  for (const Attribute& attribute : module.attributes) {
    if (exported_function(module, attribute)) find_method(context, module, attribute.name, {});
  }

  const torch::Layer* inherited = find_definition(module.cls(), "forward").layer;
  for (const auto& [name, member] : visible_members(module.cls())) {
    if (const auto* function = member->value->as<eval::Function>()) {
      const Marking marking = FunctionSource(*function).marking();
      const bool is_root =
          marking == Marking::ScriptMethod || (marking == Marking::Export && !is_legacy);
      // torch's own `forward` may call a helper that the user's class overrides.
      const bool may_be_called = inherited && name.starts_with('_') && defines(*inherited, name) &&
                                 inherited->method(name)->refusal.empty();
      if (!is_root && !may_be_called) continue;
      const Speculation speculation(context, !is_root);
      find_method(context, module, name, {});
    } else if (context.has(Feature::ModuleProperty) && !is_legacy &&
               is_compiled_property(module, *member)) {
      const auto& property = *member->value->as<eval::Property>();
      reach(context, compile_as(program, module, member->name, *property.getter), {});
      if (property.setter)
        reach(context, compile_as(program, module, member->name + ".setter", *property.setter), {});
    }
  }
  for (const auto& [name, method] : module.methods) method->lacks_defaults = false;
  if (context.has(Feature::CompilesHooks)) compile_hooks(context, module);
}

/// What is wrong with one instance, whatever its type.
void check_instance(Context& context, const eval::Instance& instance,
                    FlatMap<const void*, Span>& held_at) {
  if (const torch::Layer* layer = find_definition(*instance.cls, "forward").layer) {
    if (!instance.is_traced) check_layer(context, instance, *layer);
  }
  if (!instance.attributes.find("training") && !instance.doubt && !instance.cls->doubt &&
      !instance.is_traced) {
    refuse(context, instance.origin,
           UnscriptableModule{instance.cls->name, UnscriptableModule::Why::NotInitialised});
  }
  for (const eval::Instance::Parametrization& each : instance.parametrizations) {
    if (instance.is_traced) break;
    if (each.function == "weight_norm") {
      warn(context, each.registered_at, ParametrizedTensor{each.tensor});
    } else {
      refuse(context, each.registered_at,
             UnscriptableModule{std::string(each.function), UnscriptableModule::Why::Parametrized});
    }
  }
  for (const eval::Member& member : instance.attributes.all) {
    const auto* tensor =
        member.role == eval::Member::Role::Plain ? nullptr : member.value->as<eval::Tensor>();
    if (tensor && tensor->is_uninitialized && !instance.doubt && !instance.is_traced)
      refuse(context, instance.origin,
             UnscriptableModule{instance.cls->name, UnscriptableModule::Why::Lazy});
    if (member.role != eval::Member::Role::Submodule) continue;
    const auto* child = member.value->as<eval::Instance>();
    const DeclaredModule declared = context.program.instances.get(child);
    if (declared.type == nullptr) continue;
    const Span* const first = held_at.find(child);
    const std::string_view state = declared.type->assigned_attribute;
    if (first == nullptr) {
      held_at.add(child) = member.assigned_at;
      Context inner{context.program, *declared.unit};
      check_instance(inner, *child, held_at);
    } else if (!state.empty()) {
      warn(context, member.assigned_at, SharedModuleState{std::string(state), *first});
    }
  }
}

}  // namespace

const eval::Function* exported_function(const ModuleType& module, const Attribute& attribute) {
  const eval::Function* function = function_in(attribute);
  return function && is_exported(module, *function) ? function : nullptr;
}

void compile_modules(Program& program, eval::Instance& top) {
  const DeclaredModule declared = program.instances.get(&top);
  compile_roots(program, *declared.type);
  Context context{program, *declared.unit};
  FlatMap<const void*, Span> held_at{{&top, {}}};
  check_instance(context, top, held_at);
}

std::optional<Value> find_method(Context& context, ModuleType& module, std::string_view name,
                                 Span place) {
  const Definition definition = find_definition(module.cls(), name);
  if (definition.member && definition.member->value->is<eval::Property>()) return std::nullopt;
  if (const auto known = module.methods.find(name); known != module.methods.end()) {
    return callable_for(context, *known->second, place);
  }
  const Attribute* attribute = module.find(name);
  if (const auto* exported = attribute ? exported_function(module, *attribute) : nullptr)
    return callable_for(context, compile_as(context.program, module, std::string(name), *exported),
                        place);
  if (definition.layer) {
    if (definition.layer->name != "torch.nn.Sequential")
      return library_method(context, module, *definition.layer, name, place);
    return callable_for(context, compile_sequence(context.program, module), place);
  }
  if (!definition.member) return std::nullopt;
  auto* function = definition.member->value->as<eval::Function>();
  if (!function) return other_class_member(context, *definition.member, place);
  // The first releases to compile a module's methods took a static one for any other.
  const bool is_static =
      function->binding == eval::Function::Binding::Static &&
      (context.has(Feature::StaticMethodOfModule) || !context.has(Feature::CompilesCallees));
  if (is_static && !is_exported(module, *function)) return python_value(context, *function, place);
  if (FunctionSource(*function).is_ignored())
    return python_function(context, *function, true, place);
  const Unit& unit = compile_as(context.program, module, std::string(name), *function);
  Callable method = callable_for(context, unit, place);
  // A method that is compiled because it is called gets its own name, and then is not found.
  if (place && is_renamed(*function, name) && !is_refused(unit))
    refuse(context, place, UnsupportedFunction{function->name, UnsupportedFunction::Why::Renamed});
  return method;
}

std::optional<Data> read_property(Context& context, ModuleType& module, std::string_view name,
                                  Span place) {
  const eval::Member* member = find_definition(module.cls(), name).member;
  if (!member || !is_compiled_property(module, *member)) return std::nullopt;
  if (!require(context, Feature::ModuleProperty, place)) return unknown(place);
  const Unit& getter = compile_as(context.program, module, member->name,
                                  *member->value->as<eval::Property>()->getter);
  return result_of(callable_for(context, getter, place), place);
}

std::vector<const Unit*> entry_points(const ModuleType& module) {
  std::vector<const Unit*> units;
  for (const auto& [name, unit] : module.methods) {
    const eval::Member* member = module.cls().find(name);
    const auto* function = member ? member->value->as<eval::Function>() : nullptr;
    if (name == "forward" || (function && FunctionSource(*function).marking() != Marking::None))
      units.push_back(unit);
  }
  return units;
}

}  // namespace scriptlint::script
