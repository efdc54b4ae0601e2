#pragma once

#include "analyzer/eval/interpreter.h"

/// Context managers that are entered and left by calls, as `ExitStack` does it.
namespace scriptlint::eval {

/// Gives what `as` would bind. The generator of a `contextlib.contextmanager` stops at its `yield`.
Value enter_context(Interpreter& in, Value manager);
/// `raised` is null if the block ended well. Gives whether the manager swallows the exception.
bool exit_context(Interpreter& in, Value manager, const Raised* raised);

}  // namespace scriptlint::eval
