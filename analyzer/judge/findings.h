#pragma once

#include <string>

namespace scriptlint::script {

/// A module's `__prepare_scriptable__` raises, so scripting stops before it compiles anything.
/// The finding is at the `raise`.
struct PrepareScriptableRaises {
  /// Such as "RuntimeError".
  std::string exception;
  /// Empty when it is not known.
  std::string message;
};

}  // namespace scriptlint::script
