#pragma once

#include <string>

#include "analyzer/eval/interpreter.h"

/// Standing in for a caller that the project does not have.
namespace scriptlint::eval {

/// A value for an argument that no call supplies: of `kind` if that is given, else of the kind that
/// its use calls for, else an `Unknown`.
Value assumed_argument(Interpreter& in, std::string name, Span span, Kind kind = Kind::Unknown);

/// An input is an option, an environment variable, or a defaulted parameter of a function that we
/// call ourselves. It has its default, unless the run has opened it to reach a compiler call. It is
/// then an unknown of the default's type, or of `kind` if the default is None.
Value as_input(Interpreter& in, const std::string& name, Value default_value,
               Kind kind = Kind::Str);
/// A known `result` was computed from `operand`, and so hangs on the same input.
Value with_input_of(Interpreter& in, Value result, const Object& operand);
/// This value decides where the program goes, or makes it raise.
void note_decision(Interpreter& in, const Object& value);

/// Calls a function, bound method or class with its defaults, and assumes the other arguments.
/// `given` are keyword arguments that need no assuming.
Value call_with_assumptions(Interpreter& in, Value callee, std::span<const Argument> given = {});

/// An instance that stands for one which the program would have built, and called other methods of.
Value assumed_instance(Interpreter& in, Class& cls, bool has_subclass);

/// Tells that the code compares this value with None. Gives whether it is an assumed argument,
/// which is then None on one path and not None on another.
bool expect_optional(Interpreter& in, Value value);

}  // namespace scriptlint::eval
