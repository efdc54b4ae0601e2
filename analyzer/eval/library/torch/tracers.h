#pragma once

#include "analyzer/eval/interpreter.h"

/// The handlers of the tracers' rows in the table of compiler calls.
namespace scriptlint::eval {

Value trace_call(Interpreter& in, const Arguments& arguments);
Value trace_module_call(Interpreter& in, const Arguments& arguments);
Value export_call(Interpreter& in, const Arguments& arguments);
Value onnx_call(Interpreter& in, const Arguments& arguments);
Value compile_call(Interpreter& in, const Arguments& arguments);
/// `Module.compile`.
Value compile_method_call(Interpreter& in, const Arguments& arguments);

}  // namespace scriptlint::eval
