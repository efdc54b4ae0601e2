#pragma once

#include <string>
#include <string_view>

#include <span>
#include "analyzer/eval/values/value.h"
#include "analyzer/types/signature.h"

/// The questions that the compiler asks of Python while it compiles. None of these throws:
/// what raises or cannot be followed gives an `Unknown`.
namespace scriptlint::eval {

class Interpreter;

/// A name as seen from `scope`: closures, then globals, then builtins. Null if certainly undefined.
Value look_up(Interpreter& interpreter, Scope& scope, std::string_view name);

/// Python's `getattr`. Null if there is certainly no such attribute.
Value attribute_of(Interpreter& interpreter, Value object, std::string_view name, Span place);

/// Evaluates an annotation or another expression in `scope`.
Value evaluate_in(Interpreter& interpreter, Scope& scope, const ast::Expr& expression);

/// A name of torch, NumPy or the standard library, such as "torch.Tensor". Null if it does not
/// exist.
Value library_value(Interpreter& interpreter, std::string_view dotted_name);

/// Whether this run has already scripted or traced an instance of the module's class.
bool was_compiled(Interpreter& interpreter, const Class& cls);

/// The operators that the program has defined through `torch.library`.
std::span<const Signature> defined_operators(Interpreter& interpreter);

/// The class that torch has given this qualified name. Null if there is none.
Class* class_by_qualified_name(Interpreter& interpreter, std::string_view name);

/// The name of the value's Python type, for messages: "int", "numpy.ndarray", "Config".
std::string python_type_name(const Object& value);

}  // namespace scriptlint::eval
