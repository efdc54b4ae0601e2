#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/torch/release.h"

namespace scriptlint::torch {

/// A subclass of `nn.Module` that torch ships. Inherited facts are repeated in each layer.
struct Layer {
  std::string name;
  /// The public names of its base classes, nearest first.
  std::vector<std::string> bases;
  /// Its `__constants__` and `Final` attributes.
  std::vector<std::string> constants;

  /// `forward`, `_conv_forward` and the like, with the types that the compiler infers.
  /// Null when the class has no such method.
  const Function* method(std::string_view method_name) const;
  /// The type that a class-level annotation gives an attribute, or null.
  const Type* annotation(std::string_view attribute) const;
};

}  // namespace scriptlint::torch
