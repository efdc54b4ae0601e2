// What torch does to a module after it is built: normed weights and lazy layers.

#include <algorithm>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/layers.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"

namespace scriptlint::eval {
namespace {

using MemberRole = Member::Role;

/// A hook that computes a weight, before each call, from the members that replace it.
struct WeightNorm {
  std::string_view hook_class;
  std::vector<std::pair<const char*, MemberRole>> parts;
};

const WeightNorm& weight_norm(bool is_spectral) {
  static const WeightNorm plain{"torch.nn.utils.weight_norm.WeightNorm",
                                {{"_g", MemberRole::Parameter}, {"_v", MemberRole::Parameter}}};
  static const WeightNorm spectral{
      "torch.nn.utils.spectral_norm.SpectralNorm",
      {{"_orig", MemberRole::Parameter}, {"_u", MemberRole::Buffer}, {"_v", MemberRole::Buffer}}};
  return is_spectral ? spectral : plain;
}

std::string weight_name(const Arguments& arguments) {
  return arguments.get(1, "name") ? need_text(arguments.get(1, "name")) : "weight";
}

TensorFacts facts_of_member(const Instance& module, std::string_view name) {
  const Member* const member = module.attributes.find(name);
  const TensorFacts* const contents = member ? contents_of(member->value) : nullptr;
  return contents ? *contents : TensorFacts{};
}

template <bool is_spectral>
Value add_norm(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) return arguments[0];
  Instance& module = need_instance(arguments[0]);
  const std::string name = weight_name(arguments);
  for (const auto& [suffix, role] : weight_norm(is_spectral).parts) {
    register_member(in, module, name + suffix,
                    role == MemberRole::Parameter ? in.parameter() : in.tensor(), role);
  }
  register_member(in, module, name, in.tensor(facts_of_member(module, name)), MemberRole::Plain);
  Instance* const hook = allocate(in, *library_class(in, weight_norm(is_spectral).hook_class));
  hook->attributes.set({"name", in.string(name)});
  module.hooks.push_back({hook, in.here, true, hook->serial});
  return &module;
}

void restore_weight(Interpreter& in, Instance& module, const std::string& name, bool is_spectral) {
  for (const auto& [suffix, role] : weight_norm(is_spectral).parts)
    modify(in, module).attributes.erase(name + suffix);
  register_member(in, module, name, in.parameter(facts_of_member(module, name)),
                  MemberRole::Parameter);
}

template <bool is_spectral>
Value remove_norm(Interpreter& in, const Arguments& arguments) {
  doubt_refusals(in, whole_of(arguments[0]), *arguments[0]);
  if (arguments[0]->is<Unknown>()) return arguments[0];
  Instance& module = modify(in, need_instance(arguments[0]));
  const std::string name = weight_name(arguments);
  const size_t removed = std::erase_if(module.hooks, [&](const Instance::Hook& hook) {
    auto* const norm = hook.callable->as<Instance>();
    return norm && norm->cls->name == weight_norm(is_spectral).hook_class &&
           need_text(get_attribute(in, norm, "name")) == name;
  });
  if (removed == 0 && !module.doubt) raise(in, "ValueError", "the module has no such hook");
  restore_weight(in, module, name, is_spectral);
  return &module;
}

/// The hook's own `remove`, which leaves it registered.
template <bool is_spectral>
Value undo_norm(Interpreter& in, const Arguments& arguments) {
  restore_weight(in, need_instance(arguments[1]),
                 need_text(get_attribute(in, arguments[0], "name")), is_spectral);
  return in.none();
}

Value parametrize(Interpreter& in, const Arguments& arguments, std::string_view function) {
  if (arguments[0]->is<Unknown>()) return arguments[0];
  Instance& module = modify(in, need_instance(arguments[0]));
  module.parametrizations.push_back({function, weight_name(arguments), in.here});
  return &module;
}

Value remove_parametrizations(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) return arguments[0];
  Instance& module = modify(in, need_instance(arguments[0]));
  Value given = arguments.get(1, "tensor_name");
  const std::string& name = need_text(given ? given : arguments[1]);
  const size_t removed =
      std::erase_if(module.parametrizations, [&](const auto& each) { return each.tensor == name; });
  if (removed == 0 && !module.doubt) raise(in, "ValueError", "the tensor is not parametrized");
  return &module;
}

Value is_parametrized(Interpreter& in, const Arguments& arguments) {
  const Instance& module = need_instance(arguments[0]);
  if (module.doubt) throw NotKnown{in.unknown_because(*module.doubt)};
  Value name = arguments.get(1, "tensor_name");
  return in.boolean(std::ranges::any_of(module.parametrizations, [&](const auto& each) {
    return is_absent(name) || each.tensor == need_text(name);
  }));
}

template <bool is_parameter>
Value uninitialized(Interpreter& in, const Arguments& /*arguments*/) {
  Tensor* const tensor = is_parameter ? in.parameter() : in.tensor();
  tensor->is_uninitialized = true;
  return tensor;
}

Value materialize(Interpreter& in, const Arguments& arguments) {
  Tensor& tensor = modify(in, need<Tensor>(arguments[0]));
  tensor.is_uninitialized = false;
  if (const auto* shape = sequence_of(arguments[1])) tensor.contents.shape = *shape;
  return in.none();
}

Value is_lazy(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) throw NotKnown{arguments[0]};
  return in.boolean(arguments[0]->is<Tensor>() && arguments[0]->as<Tensor>()->is_uninitialized);
}

void set_uninitialized(Interpreter& in, Instance& module, bool is_uninitialized) {
  for (const Member& member : module.attributes.all) {
    if (auto* tensor = member.value->as<Tensor>())
      modify(in, *tensor).is_uninitialized = is_uninitialized;
  }
}

}  // namespace

Value change_unseen(Interpreter& in, const Arguments& arguments) {
  escape(in, arguments[0],
         {"what this call does to the module is not modelled", in.here, Doubt::Kind::UnseenChange});
  return arguments[0];
}

Class* settled_layer(Interpreter& in, const Class& cls) {
  constexpr std::string_view prefix = "torch.nn.Lazy";
  const auto lazy = std::ranges::find_if(
      cls.mro, [&](const Class* base) { return base->layer && base->name.starts_with(prefix); });
  if (lazy == cls.mro.end()) return nullptr;
  Class* const settled = library_class(in, "torch.nn." + (*lazy)->name.substr(prefix.size()));
  return settled->layer ? settled : nullptr;
}

void initialize_lazy_layer(Interpreter& in, Instance& module, const torch::Layer& layer,
                           const Arguments& arguments) {
  // It takes the arguments of the layer that it becomes, but for the first size.
  initialize_layer(in, module, *settled_layer(in, *library_class(in, layer.name))->layer,
                   arguments.with_first(in.integer({})));
  set_uninitialized(in, module, true);
}

void materialize_layer(Interpreter& in, Instance& module) {
  Class* const settled = settled_layer(in, *module.cls);
  if (settled == nullptr) return;
  modify(in, module).cls = settled;
  set_uninitialized(in, module, false);
}

void add_module_changes(Library& library) {
  library.add(
      {"torch.nn.utils.parametrize.register_parametrization", "torch.jit.ScriptModule.define"},
      change_unseen);
  library.add({
      {"torch.nn.utils.parametrizations.weight_norm",
       [](In in, Args a) { return parametrize(in, a, "weight_norm"); }},
      {"torch.nn.utils.parametrizations.spectral_norm",
       [](In in, Args a) { return parametrize(in, a, "spectral_norm"); }},
      {"torch.nn.utils.parametrizations.orthogonal",
       [](In in, Args a) { return parametrize(in, a, "orthogonal"); }},
      {"torch.nn.utils.parametrize.remove_parametrizations", remove_parametrizations},
      {"torch.nn.utils.parametrize.is_parametrized", is_parametrized, Kind::Bool},
      {"torch.nn.utils.weight_norm", add_norm<false>},
      {"torch.nn.utils.spectral_norm", add_norm<true>},
      {"torch.nn.utils.remove_weight_norm", remove_norm<false>},
      {"torch.nn.utils.remove_spectral_norm", remove_norm<true>},
      {"torch.nn.utils.weight_norm.WeightNorm.remove", undo_norm<false>},
      {"torch.nn.utils.spectral_norm.SpectralNorm.remove", undo_norm<true>},
      {"torch.nn.utils.skip_init", [](In in, Args a) { return call(in, a[0], a.without_first()); }},
      {"torch.nn.UninitializedParameter", uninitialized<true>},
      {"torch.nn.UninitializedBuffer", uninitialized<false>},
      {"torch.Tensor.materialize", materialize},
      {"torch.nn.parameter.is_lazy", is_lazy, Kind::Bool},
  });
}

}  // namespace scriptlint::eval
