#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "analyzer/targets/tvm/graph.h"

namespace scriptlint::targets {

/// How the graph comes by a value.
struct Operand {
  /// An operation's result is of the last kind among its operands, or at least `Computed`.
  enum class Kind : uint8_t {
    /// Python knows it while it builds the graph.
    Python,
    Constant,
    /// A `tf.range` whose bounds are constant.
    Range,
    Computed,
    /// It is computed from a size that may be open, and may then as well be fed.
    MaybeFed,
    /// It depends on what an input is fed.
    Fed,
    /// A function that we know nothing of made it.
    Unseen,
  };
  enum class Rank : uint8_t { Scalar, Vector, Higher, Unknown };
  /// Which of its sizes TensorFlow does not know.
  enum class Open : uint8_t { None, MaybeBatch, Batch, MaybeAny };

  Kind kind = Kind::Python;
  Rank rank = Rank::Scalar;
  Open open = Open::None;
  Span placeholder;
  bool is_placeholder = false;

  bool is_node() const { return kind > Kind::Constant && kind != Kind::Unseen; }
};

class Operands {
 public:
  /// With `has_shapes`, the importer is told the sizes of the inputs.
  Operands(const Graph& graph, bool has_shapes) : graph_(graph), has_shapes_(has_shapes) {}

  Operand of(const eval::Object* value);

 private:
  Operand of_input(const eval::GraphValue& input);
  Operand of_sizes(const eval::GraphValue& call, eval::Value axis);
  Operand of_call(const eval::GraphValue& call);
  Operand of_symbolic(const eval::GraphValue& symbolic);
  Operand joined(const std::vector<eval::Value>& values);

  const Graph& graph_;
  bool has_shapes_;
  int depth_ = 0;
  std::unordered_map<const eval::Object*, Operand> known_;
};

}  // namespace scriptlint::targets
