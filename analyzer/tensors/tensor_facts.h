#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analyzer/source/span.h"

namespace scriptlint::eval {
struct Object;
}

namespace scriptlint {

/// What a value is computed from, as a tracer sees it: a set of these.
struct Sources {
  enum Source : uint16_t {
    Input = 1,
    /// An unannotated parameter that no use has yet shown to be a tensor at all.
    GuessedInput = 2,
    /// A parameter or a buffer.
    Weights = 4,
    /// Any other tensor that was there before the call: a global, or a plain attribute.
    Stored = 8,
    Random = 16,
    /// A single number that the traced code writes down.
    Literal = 32,
    /// Other constants that it makes, as with `zeros` or `arange`.
    Generated = 64,
    /// The size of an input.
    Size = 128,
    /// We lost track.
    Unseen = 256,
    /// An operation that a policy has marked, to learn whether its result is used.
    Marked = 512,
  };

  uint16_t bits = 0;

  bool has(int any) const { return (bits & any) != 0; }
  void add(Sources more) { bits |= more.bits; }
  bool operator==(const Sources&) const = default;
};

/// What is known of a tensor or a NumPy array.
struct TensorFacts {
  enum class Element : uint8_t { Unknown, Float, Int, Bool };
  Element element = Element::Unknown;
  /// One `Int` for each dimension.
  std::optional<std::vector<eval::Object*>> shape;
  /// Kept only for a short vector or a single number.
  std::optional<std::vector<double>> numbers;
  /// The size of an element, where the code names its type. Otherwise zero.
  uint8_t element_bytes = 0;
  /// True only if it certainly does. Until it is set, a parameter does and no other tensor.
  std::optional<bool> needs_gradient;

  // The rest is kept only while a tracer runs.

  Sources sources;
  /// Where the number of dimensions is not known: its first size, and a size that stands for any
  /// other. Each is null unless it is a symbol to the tracer.
  eval::Object* first_size = nullptr;
  eval::Object* other_size = nullptr;
  /// The tensor whose memory it shares, so that a change in place reaches both.
  eval::Object* base = nullptr;
  /// The `.data` or `Variable(...)` that made it. No tracer sees these.
  Span raw_alias;
};

}  // namespace scriptlint
