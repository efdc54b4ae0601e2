// Changes to tensors that already exist. Only what we knew of one has to be announced, so that
// filling a weight under a test does not stop the arms from being joined.

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/values/trail.h"

namespace scriptlint::eval {
namespace {

/// Knowing less is right on every path, so it needs no undoing in an arm that is only tried.
template <class T>
TensorFacts& facts_to_weaken(Interpreter& in, T& array) {
  const bool is_tried = in.checkpoint && in.checkpoint->forbids_changes();
  return (is_tried && !array.is_imported ? array : modify(in, array)).contents;
}

void forget_own_numbers(Interpreter& in, Value array) {
  const TensorFacts* const facts = contents_of(array);
  if (facts == nullptr || !facts->numbers) return;
  auto* const tensor = array->as<Tensor>();
  (tensor ? facts_to_weaken(in, *tensor) : facts_to_weaken(in, *opaque_as<Array>(array)))
      .numbers.reset();
}

}  // namespace

Value as_view_of(Interpreter& in, Value base, Value view) {
  if (!base || !view || base == view || !contents_of(base) || !contents_of(view)) return view;
  auto& sharers = in.libraries().memory_sharers;
  if (!contents_of(base)->numbers && !sharers.contains(base)) return view;
  std::shared_ptr<std::vector<Value>>& group = sharers[base];
  if (group == nullptr) group = std::make_shared<std::vector<Value>>(1, base);
  if (contents_of(view)->numbers) group->push_back(view);
  sharers[view] = group;
  return view;
}

void forget_numbers(Interpreter& in, Value array) {
  forget_own_numbers(in, array);
  const auto& sharers = in.libraries().memory_sharers;
  const auto found = sharers.find(array);
  if (found == sharers.end()) return;
  in.budget().steps += found->second->size() / 16;
  for (Value sharer : *found->second) forget_own_numbers(in, sharer);
}

void forget_shape(Interpreter& in, Tensor& tensor) {
  if (tensor.contents.shape) modify(in, tensor).contents.shape.reset();
}

void set_tensor_attribute(Interpreter& in, Tensor& tensor, std::string_view name, Value value) {
  if (name == "requires_grad") {
    const bool is_needed = known_truth(in, value) == true;
    if (is_needed == needs_gradient(&tensor)) return;
    (is_needed ? modify(in, tensor).contents : facts_to_weaken(in, tensor)).needs_gradient =
        is_needed;
  } else if (name == "data") {
    const TensorFacts data = value->is<Tensor>() ? value->as<Tensor>()->contents : TensorFacts{};
    TensorFacts& facts = modify(in, tensor).contents;
    facts.element = data.element;
    facts.element_bytes = data.element_bytes;
    facts.shape = data.shape;
    facts.numbers = data.numbers;
  }
}

bool needs_gradient(Value value) {
  const auto* const tensor = value->as<Tensor>();
  return tensor && tensor->contents.needs_gradient.value_or(tensor->is_parameter);
}

void pass_gradient(Interpreter& in, Value operand, TensorFacts& result) {
  const bool may_be_under_no_grad =
      in.frames().library_contexts > 0 || in.libraries().may_lack_gradients;
  if (needs_gradient(operand) && !may_be_under_no_grad) result.needs_gradient = true;
}

}  // namespace scriptlint::eval
