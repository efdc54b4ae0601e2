#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analyzer/eval/library/tensorflow/graph_values.h"

/// Reading a TensorFlow graph from the values that building it left behind.
namespace scriptlint::targets {

/// "reshape" for a call of `tf.compat.v1.reshape`. Empty for any other value.
std::string_view function_of(const eval::GraphValue& symbolic);

struct Graph {
  /// Calls of TensorFlow's functions, and slices, in the order in which they were made.
  std::vector<const eval::GraphValue*> nodes;
  /// Where it is written out without `add_shapes=True`. Nowhere if it has them, or may have.
  Span written_without_shapes;
};

/// The graph that this call imports or writes out.
Graph graph_of(eval::Interpreter& in, const eval::GraphValue& call);

/// How the graph comes by a value.
struct Operand {
  /// An operation's result is of the last kind among its operands, or at least `Computed`.
  enum class Kind : uint8_t {
    /// Python knows it while it builds the graph, or we cannot tell.
    Python,
    Constant,
    /// A `tf.range` whose bounds are constant.
    Range,
    Computed,
    /// It depends on the values that a placeholder is fed.
    Fed,
  };
  Kind kind = Kind::Python;
  Span placeholder;
  bool is_placeholder = false;
};

class Operands {
 public:
  Operand of(eval::Value value, int depth = 0);

 private:
  Operand of_term(const eval::GraphValue& symbolic, int depth);
  Operand joined(const std::vector<eval::Value>& values, int depth);

  std::unordered_map<eval::Value, Operand> known_;
};

}  // namespace scriptlint::targets
