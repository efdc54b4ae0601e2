#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/library/tensorflow/graph_values.h"

/// Reading a TensorFlow graph from the values that building it left behind.
namespace scriptlint::targets {

/// "reshape" for a call of `tf.compat.v1.reshape`, or of a method of that name. Otherwise empty.
std::string_view called_name(const eval::GraphValue& symbolic);
/// What a graph value or a container is made of.
std::vector<eval::Value> made_from(const eval::Object* value);
/// The same for a call or an operator, with lists and tuples opened.
std::vector<const eval::GraphValue*> direct_operands(const eval::GraphValue& symbolic);
/// These values, and all that a graph needs to compute them.
std::unordered_set<const eval::GraphValue*> needed_for(std::vector<const eval::Object*> waiting);
/// Whether it is a `for` over `tf.range`, of which AutoGraph makes a loop.
bool is_graph_loop(const eval::GraphValue& symbolic);
/// Whether it is an input of its graph.
bool is_graph_input(const eval::GraphValue& symbolic);
bool is_variable(const eval::GraphValue& symbolic);
/// Whether it gives what Python knows of a tensor, as `x.shape` does.
bool is_python_value(const eval::GraphValue& symbolic);

struct Graph {
  /// The calls, operators and uses that make its nodes, in their order.
  std::vector<const eval::GraphValue*> nodes;
  /// Also those that freezing drops. Any other value was computed eagerly, and is a constant.
  std::unordered_set<const eval::GraphValue*> members;
  /// What its operators and its functions take as data.
  std::unordered_set<const eval::GraphValue*> operands;
  /// Those of the nodes that freezing may drop, since we cannot tell its outputs.
  std::unordered_set<const eval::GraphValue*> maybe_dropped;
  /// The nodes of layers that are called, or whose model is called, with `training=True`.
  std::unordered_set<const eval::GraphValue*> in_training;

  /// The input of the graph that a model of Keras gets in place of each of its own.
  std::unordered_map<const eval::GraphValue*, eval::Value> model_inputs;

  /// Where it is written out without `add_shapes=True`. Nowhere if it has them, or may have.
  Span written_without_shapes;
  /// Set if the importer may get another graph than this one.
  std::string condition;
  bool is_function = false;
  bool is_frozen = false;
  /// Keras knows whether it is training, so its layers make no conditional for that.
  bool has_learning_phase = false;
  /// Its conditionals and loops are those of TensorFlow 1, which the importer takes.
  bool has_plain_control_flow = false;
  /// The code is written for TensorFlow 1.
  bool is_first_api = false;
};

/// The graph that this call imports or writes out.
Graph graph_of(eval::Interpreter& in, const eval::GraphValue& call);

}  // namespace scriptlint::targets
