#pragma once

#include <string>

#include "analyzer/eval/interpreter.h"

/// Standing in for a caller that the project does not have.
namespace scriptlint::eval {

/// A value for an argument that no call supplies: of `kind` if that is given, else of the kind that
/// its use calls for, else an `Unknown`.
Value assumed_argument(Interpreter& in, std::string name, Span span, Kind kind = Kind::Unknown);

/// Calls a function, bound method or class with its defaults, and assumes the other arguments.
Value call_with_assumptions(Interpreter& in, Value callee);

/// Tells that the code compares this value with None. Gives whether it is an assumed argument,
/// which is then None on one path and not None on another.
bool expect_optional(Interpreter& in, Value value);

}  // namespace scriptlint::eval
