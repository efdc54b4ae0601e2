#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/interpreter.h"

/// TensorFlow and TVM are not evaluated. What code does with them is only written down, which is
/// enough to tell the graph that it builds.
namespace scriptlint::eval {

/// An unknown value that remembers how it was made.
struct GraphValue : Unknown {
  /// For a name in the library: "tensorflow.compat.v1.reshape". Otherwise empty.
  std::string name;
  /// The attribute or operator that gave it, or one of `graph_use`. Empty for a call.
  std::string operation;
  /// For a call, the callee; then the results of any functions that it is given and calls.
  std::vector<Value> operands;
  Arguments arguments;

  /// Null unless it is a call.
  const GraphValue* callee() const;
};

/// What Python does with a graph value, other than calling it or applying an operator.
namespace graph_use {
inline constexpr std::string_view compared = "<>";
inline constexpr std::string_view entered = "__enter__";
inline constexpr std::string_view left = "__exit__";
inline constexpr std::string_view tested = "__bool__";
inline constexpr std::string_view given_to_unseen_code = "__unseen__";
}  // namespace graph_use

/// Null for any other value.
const GraphValue* as_graph_value(const Object* value);

bool is_graph_library(std::string_view package);
/// Whether a function or method of this name hands out a finished graph.
bool writes_graph(std::string_view function);

GraphValue* graph_library_value(Interpreter& in, std::string name);
/// The class of tensorflow_model.py that is this attribute of a library's name, or null.
Value graph_library_class(Interpreter& in, Value owner, std::string_view name);
/// The result of an attribute or operator. Null if no operand is a graph value.
GraphValue* derived_graph_value(Interpreter& in, std::string_view operation,
                                std::initializer_list<Value> operands);
/// Null unless the comparison makes a node, or asks whether a node is None.
Value compare_graph_values(Interpreter& in, ast::CompareOp op, Value left, Value right);
Value call_graph_value(Interpreter& in, Value callee, const Arguments& arguments);
/// Runs the body of a `with` block.
void within_graph_value(Interpreter& in, Value manager, const std::function<void()>& body);
void note_unseen_call(Interpreter& in, const Arguments& arguments);

}  // namespace scriptlint::eval
