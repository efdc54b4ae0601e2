#pragma once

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
  /// The attribute or operator that gave it. Empty for a call.
  std::string operation;
  /// For a call, the callee.
  std::vector<Value> operands;
  Arguments arguments;

  /// Null unless it is a call.
  const GraphValue* callee() const;
};

/// Null for any other value.
const GraphValue* as_graph_value(Value value);

bool is_graph_library(std::string_view package);
/// Whether a function or method of this name hands out a finished graph.
bool writes_graph(std::string_view function);

GraphValue* graph_library_value(Interpreter& in, std::string name);
/// The result of an attribute or operator. Null if no operand is a graph value.
GraphValue* derived_graph_value(Interpreter& in, std::string_view operation,
                                std::initializer_list<Value> operands);
Value call_graph_value(Interpreter& in, Value callee, const Arguments& arguments);

}  // namespace scriptlint::eval
