#pragma once

#include "analyzer/eval/interpreter.h"

/// What is forgotten of an object when we lose track of what happens to it.
namespace scriptlint::eval {

/// Code that we cannot follow has had the chance to change this value, and all that it holds.
void escape(Interpreter& in, Value value, const Doubt& doubt);
/// Something may have been assigned to any name of this class or module. Its settings, which are
/// those that hold plain data, become unknown.
void forget_settings(Interpreter& in, Value owner, const Doubt& doubt);

/// Notes that an unknown was picked from `whole`, so that a store into it is not lost. Gives `part`.
Value part_of(Value whole, Value part);
/// The object from which this value was picked, or null.
Value whole_of(Value part);

/// A list, dict or module container now has a length that hangs on `cause`.
void lose_length(Interpreter& in, Value container, Object& cause);
/// To be called when a container grows or shrinks, which it may do in a loop of unknown length.
void note_resize(Interpreter& in, Value container);

}  // namespace scriptlint::eval
