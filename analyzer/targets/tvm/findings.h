#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"

/// What TVM's TensorFlow importer refuses.
namespace scriptlint::targets {

/// The importer needs a constant, and the graph computes the value.
struct ComputedOperand {
  /// The graph's operator, such as "Sum".
  std::string op;
  std::string operand;
  /// The input that it depends on, if any.
  Span placeholder;
  /// What the importer says, if that is known.
  std::string message;
  /// The first release that takes it, or empty.
  std::string accepted_from;
};

/// An operator has a converter, which raises.
struct RefusedArgument {
  enum class Kind : uint8_t { Unsorted, SeveralAxes, OpenSize, Other };
  Kind kind = Kind::Unsorted;
  std::string op;
  std::string message;
  /// For an open size: the input that has it.
  Span placeholder;
  /// The attribute that the converter does not know, if that is the cause.
  std::string attribute;
};

struct MissingConverter {
  /// With commas between them, if there are several.
  std::string operators;
  /// The argument that brings them in, such as "method=area". Empty if any call does.
  std::string cause;
  /// Where a layer is applied.
  Span applied_at;
  /// It is a recurrent layer, which makes none of them when it is unrolled.
  bool can_unroll = false;
};

/// A conditional or a loop of TensorFlow 2.
struct GraphControlFlow {
  /// False for any test of a tensor, also that of a `while`.
  bool is_loop = false;
};

struct UnfrozenVariable {
  bool is_in_function = false;
};

struct MissingShapes {
  std::string op;
  /// Where the graph is written out.
  Span written_at;
};

}  // namespace scriptlint::targets
