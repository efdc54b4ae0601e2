#pragma once

#include <string>

namespace scriptlint::script {

/// A module's property raises when the compiler or the tracer reads it.
struct PropertyRaises {
  /// Such as "Net.head".
  std::string property;
  std::string exception;
  /// Empty when it is not known.
  std::string message;
  /// It is Lightning's `trainer`.
  bool is_of_lightning = false;
};

/// A module's `__prepare_scriptable__` raises, so scripting stops before it compiles anything.
/// The finding is at the `raise`.
struct PrepareScriptableRaises {
  /// Such as "RuntimeError".
  std::string exception;
  /// Empty when it is not known.
  std::string message;
};

}  // namespace scriptlint::script
