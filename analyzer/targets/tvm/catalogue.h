#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/torch/release.h"

/// What the real importer made of TensorFlow's functions and Keras's layers. See tools/tvmdata.
namespace scriptlint::targets {

/// One way to call a function.
struct Trial {
  /// "usual", or what differs from that: "axis=fed", "mode=reflect paddings=computed".
  std::string_view label;
  /// Those of its nodes, with spaces between them.
  std::string_view operators;
  /// The operator whose converter raised, if any, and what it said.
  std::string_view refused;
  std::string_view message;
  /// The attribute of the node that the converter does not know, if that is why.
  std::string_view attribute;
};

struct GraphFunction {
  std::string_view name;
  std::vector<std::string_view> parameters;
  /// The usual one first.
  std::vector<Trial> trials;
};

/// The releases that the data is from.
inline constexpr torch::Version probed_tvm{0, 19};
inline constexpr torch::Version probed_tensorflow{2, 15};

bool has_converter(std::string_view op);
/// Those that have no converter, with commas between them. Variables are judged apart.
std::string missing_operators(const Trial& trial);
bool fails(const Trial& trial);
bool has_trial(const GraphFunction& function, std::string_view label);
/// Whether it is a class of Keras, whose instances are then called.
bool is_layer(const GraphFunction& function);

/// Takes a name as the user reached it: "tensorflow.compat.v1.nn.relu". Null if it was not tried.
/// With `is_first_api`, plain `tensorflow` is taken for release 1.
const GraphFunction* find_graph_function(std::string_view name, bool is_first_api);

/// The call that gives a function its arguments: for a layer that is applied, that of its class.
const eval::GraphValue& defining_call(const eval::GraphValue& call);
/// Null if it is left out, or None.
eval::Value argument_of(const eval::GraphValue& call, const GraphFunction& function,
                        std::string_view parameter);

}  // namespace scriptlint::targets
