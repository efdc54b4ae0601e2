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
  /// The importer tries to compute it, and fails since it is fed.
  bool is_folded = false;
  /// The placeholder that it depends on, if any.
  Span placeholder;
  /// It is that placeholder itself.
  bool is_placeholder = false;
  /// The first release that takes it, or empty.
  std::string accepted_from;
};

struct RefusedArgument {
  enum class Kind : uint8_t { Unsorted, SeveralAxes };
  Kind kind = Kind::Unsorted;
  std::string op;
};

struct MissingConverter {
  std::string op;
};

struct MissingShapes {
  std::string op;
  /// Where the graph is written out.
  Span written_at;
};

}  // namespace scriptlint::targets
