#pragma once

#include <cstdint>

namespace scriptlint::tracing {

/// Why Python wants a concrete value.
enum class Demand : uint8_t {
  Branch,
  Assertion,
  LoopCount,
  /// It picks from a Python container.
  Index,
  /// `len`.
  Length,
  /// `int`, `float` or `bool`.
  Number,
  /// `.item()`.
  Item,
  /// `.tolist()`.
  List,
  /// `.numpy()`, or a function of NumPy.
  Array,
  /// `math.ceil`, `floor` or `trunc`.
  Rounding,
  /// Any other function of `math`.
  Math,
  /// `max` or `min`.
  Extreme,
  /// `sorted`, or `max` and `min` with a key or over a tensor's rows.
  Ordering,
  /// `%` on a str, or `in`.
  Inspection,
};

/// What is tested.
enum class Tested : uint8_t {
  Other,
  Bool,
  /// A tensor of bools.
  Mask,
};

}  // namespace scriptlint::tracing
