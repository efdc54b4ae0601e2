// Quantisation swaps torch's layers for others that are called alike, but whose weights are packed.

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

/// The layers that `quantize_dynamic` replaces. Their replacements are called as they are.
constexpr std::array quantized_layers = {"torch.nn.Linear",  "torch.nn.LSTM",
                                         "torch.nn.GRU",     "torch.nn.LSTMCell",
                                         "torch.nn.GRUCell", "torch.nn.RNNCell"};

/// Its weights are packed away, and what the compiler makes of a read of one is not known.
void pack_weights(Interpreter& in, Instance& layer) {
  modify(in, layer);
  for (Member& member : layer.attributes.all) {
    if (member.role != Member::Role::Parameter) continue;
    std::erase_if(layer.built_attributes,
                  [&](const auto& built) { return built.first == member.name; });
    member = {member.name, handler_value(in, "torch.ao.nn.quantized.dynamic.<packed weight>"),
              in.here};
  }
}

Value model_to_change(Interpreter& in, const Arguments& arguments, size_t inplace_position) {
  return flag(in, arguments.get(inplace_position, "inplace"), false)
             ? arguments[0]
             : call(in, handler_value(in, "copy.deepcopy"), {arguments[0]});
}

void quantize_within(Interpreter& in, Instance& parent, const std::string& prefix, Value chosen,
                     bool is_parent_chosen) {
  const Nesting nesting(in);
  for (const Member& member : std::vector(parent.attributes.all)) {
    auto* const child =
        member.role == Member::Role::Submodule ? member.value->as<Instance>() : nullptr;
    if (child == nullptr) continue;
    const std::string path = prefix + member.name;
    const bool is_chosen = is_parent_chosen || truth(in, contains(in, chosen, child->cls)) ||
                           truth(in, contains(in, chosen, in.string(path)));
    const bool is_replaced =
        is_chosen && std::ranges::count(quantized_layers, child->cls->name) > 0;
    // torch's own `forward` of the parent may read the weights.
    const bool is_in_layer = parent.cls->layer && !parent.cls->layer->parameters.empty() &&
                             class_has(in, *parent.cls, "__len__") == false;
    if (is_replaced && !is_in_layer) {
      pack_weights(in, *child);
    } else if (is_replaced || (is_chosen && child->cls->name.starts_with("torch.nn.Embedding"))) {
      change_unseen(in, {{{&parent}}});
    } else {
      quantize_within(in, *child, path + ".", chosen, is_chosen);
    }
  }
}

Value quantize_dynamic(Interpreter& in, const Arguments& arguments) {
  Value model = model_to_change(in, arguments, 4);
  if (!is_absent(arguments.get(3, "mapping"))) return change_unseen(in, {{{model}}});
  Value chosen = arguments.get(1, "qconfig_spec");
  if (is_absent(chosen)) {
    List* const all = in.list({});
    for (const char* name : quantized_layers) all->items.push_back(library_class(in, name));
    chosen = all;
  }
  Instance& root = need_instance(model);
  call_method(in, model, "eval");
  quantize_within(
      in, root, "", chosen,
      truth(in, contains(in, chosen, in.string(""))) || truth(in, contains(in, chosen, root.cls)));
  return model;
}

/// The member under which `prepare` adds observers, and `convert` takes them away.
constexpr std::string_view observer_name = "activation_post_process";

template <size_t inplace_position>
Value prepare_quantization(Interpreter& in, const Arguments& arguments) {
  Value model = model_to_change(in, arguments, inplace_position);
  for (Instance* part : modules_in(need_instance(model))) {
    const bool is_container = class_has(in, *part->cls, "__len__") != false;
    if (!part->cls->layer || is_container || part->attributes.find(observer_name)) continue;
    register_member(in, *part, observer_name,
                    in.unknown("the observers that quantisation adds are not modelled"),
                    Member::Role::Submodule);
  }
  return model;
}

/// Whether its replacement may be called in another way, or refuse other arguments.
bool is_replaced_unlike(const Instance& layer) {
  const auto is_child = [](const Member& member) { return member.role == Member::Role::Submodule; };
  return !layer.bad_arguments.empty() || std::ranges::any_of(layer.attributes.all, is_child) ||
         layer.cls->derives_from("torch.nn.RNNBase") ||
         layer.cls->name.starts_with("torch.nn.Embedding");
}

Value convert_quantized(Interpreter& in, const Arguments& arguments) {
  Value model = model_to_change(in, arguments, 2);
  if (arguments.size() + arguments.keywords.size() > (arguments.get(2, "inplace") ? 2 : 1))
    return change_unseen(in, {{{model}}});
  for (Instance* part : modules_in(need_instance(model))) {
    modify(in, *part).attributes.erase("qconfig");
    const Member* const observer = part->attributes.find(observer_name);
    if (observer == nullptr || !observer->value->is<Unknown>()) continue;
    part->attributes.erase(observer_name);
    part->is_quantized = true;
    if (is_replaced_unlike(*part)) {
      change_unseen(in, {{{part}}});
    } else {
      pack_weights(in, *part);
    }
  }
  return model;
}

}  // namespace

void add_quantization(Library& library) {
  library.add({"torch.ao.quantization.quantize_dynamic", "torch.quantization.quantize_dynamic"},
              quantize_dynamic);
  library.add({"torch.ao.quantization.prepare", "torch.quantization.prepare"},
              prepare_quantization<1>);
  library.add({"torch.ao.quantization.prepare_qat", "torch.quantization.prepare_qat"},
              prepare_quantization<2>);
  library.add({"torch.ao.quantization.convert", "torch.quantization.convert"}, convert_quantized);
}

}  // namespace scriptlint::eval
