#pragma once

#include "analyzer/eval/interpreter.h"

/// What is forgotten of an object when we lose track of what happens to it.
namespace scriptlint::eval {

/// Code that we cannot follow has had the chance to change this value, and all that it holds.
void escape(Interpreter& in, Value value, const Doubt& doubt);
/// A list, dict or module container now has a length that hangs on `cause`.
void lose_length(Interpreter& in, Value container, Object& cause);
/// To be called when a container grows or shrinks, which it may do in a loop of unknown length.
void note_resize(Interpreter& in, Value container);

}  // namespace scriptlint::eval
