#pragma once

#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/value.h"

/// Compiling a function: its syntax, its signature, its body and then its defaults.
namespace scriptlint::script {

/// A free function, compiled once.
Unit& compile_function(Program& program, const eval::Function& function);

/// `self` is null for a free function.
void compile_into(Program& program, Unit& unit, const eval::Function& function, const Value* self);

/// An interface's method, which has only a signature.
void declare_into(Program& program, Unit& unit, const eval::Function& method);

/// Notes that the code at `place` names the unit. Naming one that is still compiling is recursion.
Callable callable_for(Context& context, const Unit& unit, Span place);

/// A function that is called back in Python. Its body is not read, and its defaults are lost.
Callable python_function(Context& context, const eval::Function& function, bool is_method,
                         Span place);

/// What a call gives when its arguments are not in question.
Data result_of(const Callable& callable, Span place);

}  // namespace scriptlint::script
