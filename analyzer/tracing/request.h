#pragma once

#include "analyzer/eval/library/torch/compiler_call.h"

namespace scriptlint::tracing {

/// What is handed to a tracer.
struct Request {
  /// A module, a function or a method.
  eval::Value subject = nullptr;
  Span call;
  /// The arguments of the project's own call of this tracer. Null if it has none.
  const eval::Arguments* options = nullptr;
  /// Null if they are not known, and the inputs are then taken from the signature.
  const eval::Arguments* samples = nullptr;
  eval::CompilerCall::Api api = eval::CompilerCall::Api::Plain;
  /// False where the project gives the module to no tracer, and so has yet to choose its mode.
  bool is_mode_known = false;
};

}  // namespace scriptlint::tracing
