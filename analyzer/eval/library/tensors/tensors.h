#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/eval/values/objects.h"
#include "analyzer/torch/traits.h"

/// What torch's operators and layers give: shapes and types of elements, never contents. Most
/// follow a law that is probed (see torch/traits.h), and the rest have a rule here. Where sizes do
/// not fit, the shape is unknown: it is not ours to raise torch's errors.
namespace scriptlint::eval {

struct Operation;

/// How the result of an operator is worked out, where no probed law serves.
struct Rule {
  Value (*apply)(Interpreter& in, const Operation& operation) = nullptr;
  /// It can tell nothing unless it knows the shape of its first argument.
  bool needs_shape = true;
};

/// What all calls of one function, method or layer of torch share.
struct Operator {
  /// "aten::view", or the public name of what is no operator to the compiler.
  std::string name;
  std::span<const Signature> signatures;
  const torch::Forms* forms = nullptr;
  Rule rule;
};

/// A call of one of those.
struct Operation {
  /// The full public name: "torch.Tensor.view", "torch.nn.Conv2d".
  std::string_view name;
  const Operator* callee = nullptr;
  /// By position as far as they go without a gap, however they were given. A layer is not among
  /// them.
  Arguments arguments;
  /// The first overload that fits, or null.
  const Signature* signature = nullptr;
  /// Never null.
  const torch::Traits* traits = nullptr;
  bool is_probed = false;
  Instance* layer = nullptr;

  /// Null if it is left out, or None.
  Value argument(size_t position, std::string_view parameter) const;
  /// The same, at the position that `signature` has for it. For a layer, its attribute.
  Value argument(std::string_view parameter) const;
  /// Null unless the first argument is a tensor.
  Tensor* input() const;
};

// operations.cpp

Operation operation_of(Interpreter& in, const External& callee, const Arguments& arguments);
/// `arguments` are those of `forward`, the layer first.
Operation layer_operation(Interpreter& in, const torch::Layer& layer, const Arguments& arguments);
/// Null if nothing is known of it.
Value operation_result(Interpreter& in, const Operation& operation);
/// The result of a layer's `forward`, or null.
Value layer_result(Interpreter& in, const torch::Layer& layer, const Arguments& arguments);

// state.cpp

/// Says that a change to the contents of either may reach the other, and gives `view`.
Value as_view_of(Interpreter& in, Value base, Value view);
/// The contents of a tensor or an array change. Does nothing for any other value.
void forget_numbers(Interpreter& in, Value array);
void forget_shape(Interpreter& in, Tensor& tensor);
void set_tensor_attribute(Interpreter& in, Tensor& tensor, std::string_view name, Value value);
bool needs_gradient(Value value);
/// Says of a new tensor that it is computed from `operand` in a way that autograd records.
void pass_gradient(Interpreter& in, Value operand, TensorFacts& result);

// indexing.cpp

/// The shape of `array[index]`, for a tensor or a NumPy array.
std::optional<std::vector<Value>> indexed_shape(Interpreter& in, const TensorFacts& array,
                                                Value index);
/// Whether it picks elements by their truth when it is an index.
bool is_mask(const TensorFacts& facts);

// layers.cpp

/// Sets what the probed recipes of a layer's constructor leave open, but its shapes need.
void complete_layer(Interpreter& in, Instance& module, const torch::Layer& layer,
                    const Arguments& arguments);

// shapes.cpp

std::optional<std::vector<Value>> broadcast_shape(const TensorFacts& first,
                                                  const TensorFacts& second);
std::optional<std::vector<Value>> product_shape(const TensorFacts& first,
                                                const TensorFacts& second);
TensorFacts::Element widest(TensorFacts::Element first, TensorFacts::Element second);

/// What `tensor.dtype` gives.
struct DataType final : Opaque {
  DataType() { type_name = "torch.dtype"; }
  torch::ElementType type;
};
/// The type that a `dtype` argument names. Nothing for null or what is no type, such as a device.
std::optional<torch::ElementType> element_type_of(Value dtype);

}  // namespace scriptlint::eval
