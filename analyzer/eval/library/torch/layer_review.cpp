#include "analyzer/eval/library/torch/layer_review.h"

#include <algorithm>
#include <string>

#include "analyzer/eval/library/torch/argument_kinds.h"

namespace scriptlint::eval {
namespace {

using torch::AttributeRule;
using torch::LayerParameter;

/// The parameter that would have stored `value` in this attribute just as it is, or null.
const LayerParameter* parameter_storing(const torch::Layer& layer, std::string_view attribute,
                                        const Object& value) {
  for (const LayerParameter& parameter : layer.parameters) {
    const std::pair given{parameter.name, tried_kind(parameter, value)};
    const torch::Recipe* recipe = nullptr;
    for (const AttributeRule& rule : layer.rules) {
      const bool applies =
          rule.conditions.empty() || (rule.conditions.size() == 1 && rule.conditions[0] == given);
      if (rule.name == attribute && applies) recipe = &rule.value;
    }
    if (recipe == nullptr) continue;
    if (recipe->form == torch::Recipe::Form::Repeat && items_of(value) != nullptr)
      recipe = &recipe->items.front();
    if (recipe->form == torch::Recipe::Form::Argument && recipe->text == parameter.name)
      return &parameter;
  }
  return nullptr;
}

/// Whether some arguments make the constructor set the attribute to such a value.
bool can_be_built(const torch::Layer& layer, std::string_view attribute, const Object& value) {
  return std::ranges::any_of(layer.rules, [&](const AttributeRule& rule) {
    const torch::Recipe::Form form = rule.value.form;
    return rule.name == attribute && ((form == torch::Recipe::Form::Tensor && value.is<Tensor>()) ||
                                      (form == torch::Recipe::Form::None && value.is<None>()) ||
                                      (form == torch::Recipe::Form::Float && value.is<Float>()));
  });
}

bool is_as_built(const Member* member, ArgumentType type) {
  return member != nullptr && argument_type_of(*member->value) == type;
}

/// Whether the submodules that the constructor built, and theirs, are as it left them.
bool has_children_as_built(const Instance& instance, int depth = 0) {
  constexpr int deepest_in_torch = 6;
  return depth > deepest_in_torch ||
         std::ranges::all_of(instance.built_attributes, [&](const auto& built) {
           const Member* member = instance.attributes.find(built.first);
           if (depth > 0 && !is_as_built(member, built.second)) return false;
           const Instance* child =
               member != nullptr ? member->value->template as<Instance>() : nullptr;
           return child == nullptr || has_children_as_built(*child, depth + 1);
         });
}

void review_change(LayerReview& review, const Instance& instance, const torch::Layer& layer,
                   const std::string& attribute) {
  const Member* member = instance.attributes.find(attribute);
  if (member == nullptr) {
    review.doubt = {"`" + layer.name + "` may need `" + attribute + "`, which is not set",
                    instance.origin};
    return;
  }
  const Object& value = *member->value;
  // What the constructor was given for it no longer counts.
  std::erase_if(review.bad_arguments, [&](const auto& bad) { return bad.parameter == attribute; });

  if (const LayerParameter* parameter = parameter_storing(layer, attribute, value)) {
    const torch::ArgumentKind kind = tried_kind(*parameter, value);
    if (is_among(parameter->breaking, kind)) {
      review.bad_arguments.push_back(
          {attribute, member->value, member->assigned_at, expected_type(*parameter, value)});
    }
    if (kind || !may_break(*parameter, value)) return;
  } else if (value.assumption != nullptr || can_be_built(layer, attribute, value)) {
    return;
  }
  review.doubt = {
      "it is not known whether `" + layer.name + "` compiles with this `" + attribute + "`",
      member->assigned_at};
}

}  // namespace

LayerReview review_layer(const Instance& instance, const torch::Layer& layer) {
  LayerReview review{instance.bad_arguments, std::nullopt};
  if (instance.built_attributes.empty()) {
    // A subclass that skips the constructor has to set everything itself.
    for (const AttributeRule& rule : layer.rules) {
      if (rule.conditions.empty() && rule.name.find('.') == std::string::npos) {
        review_change(review, instance, layer, rule.name);
      }
    }
  }
  for (const auto& [attribute, type] : instance.built_attributes) {
    if (!is_as_built(instance.attributes.find(attribute), type)) {
      review_change(review, instance, layer, std::string(attribute));
    }
  }
  if (!review.bad_arguments.empty() && !has_children_as_built(instance)) {
    const Instance::BadArgument bad = review.bad_arguments.front();
    return {{}, Doubt{"`" + bad.parameter + "` may have been mended in the submodules", bad.span}};
  }
  return review;
}

}  // namespace scriptlint::eval
