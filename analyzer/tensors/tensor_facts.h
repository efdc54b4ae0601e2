#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace scriptlint::eval {
struct Object;
}

namespace scriptlint {

/// What is known of a tensor or a NumPy array.
struct TensorFacts {
  enum class Element : uint8_t { Unknown, Float, Int, Bool };
  Element element = Element::Unknown;
  /// One `Int` for each dimension.
  std::optional<std::vector<eval::Object*>> shape;
  /// Kept only for a short vector or a single number.
  std::optional<std::vector<double>> numbers;
};

}  // namespace scriptlint
