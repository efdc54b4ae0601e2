#include "analyzer/eval/library/tensorflow/graph_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

GraphValue* make_graph_value(Interpreter& in, const GraphValue& cause) {
  auto* const symbolic = in.make<GraphValue>();
  symbolic->doubt = cause.doubt;
  symbolic->fingerprint = mix(cause.fingerprint, fingerprint_of(in.here));
  return symbolic;
}

/// The user's function, if this is `tf.function(function)` or `tf.function(...)(function)`.
Value traced_function(const GraphValue* symbolic) {
  const GraphValue* maker = symbolic ? symbolic->callee() : nullptr;
  if (maker && maker->callee()) maker = maker->callee();
  if (maker == nullptr || !maker->name.ends_with(".function")) return nullptr;
  Value function = symbolic->arguments.get(0, "func");
  return function && function->is<Function>() ? function : nullptr;
}

}  // namespace

const GraphValue* GraphValue::callee() const {
  return operation.empty() && !operands.empty() ? as_graph_value(operands.front()) : nullptr;
}

const GraphValue* as_graph_value(Value value) {
  return value->is<Unknown>() ? dynamic_cast<const GraphValue*>(value) : nullptr;
}

bool is_graph_library(std::string_view package) {
  return package == "tensorflow" || package == "tvm";
}

bool writes_graph(std::string_view function) {
  return function == "as_graph_def" || function == "write_graph" ||
         function.starts_with("convert_variables_to_constants");
}

GraphValue* graph_library_value(Interpreter& in, std::string name) {
  auto* const symbolic = in.make<GraphValue>();
  symbolic->doubt = {fmt::format("`{}` is not evaluated", name), in.here};
  symbolic->fingerprint = fingerprint_of(name);
  symbolic->name = std::move(name);
  return symbolic;
}

GraphValue* derived_graph_value(Interpreter& in, std::string_view operation,
                                std::initializer_list<Value> operands) {
  const auto* const cause = std::ranges::find_if(operands, as_graph_value);
  if (cause == operands.end()) return nullptr;
  const GraphValue& source = *as_graph_value(*cause);
  GraphValue* const symbolic = make_graph_value(in, source);
  symbolic->operation = operation;
  symbolic->operands = operands;
  if (operands.size() == 1 && !source.name.empty()) {
    in.spend(source.name.size() / 32);
    symbolic->name = fmt::format("{}.{}", source.name, operation);
  }
  return symbolic;
}

Value call_graph_value(Interpreter& in, Value callee, const Arguments& arguments) {
  const GraphValue& function = *as_graph_value(callee);
  Value method_of =
      function.operation == "get_concrete_function" ? function.operands.front() : callee;
  // Tracing it makes the nodes of its graph.
  if (Value traced = traced_function(as_graph_value(method_of))) {
    Value result = contained(in, [&] { return call(in, traced, arguments); });
    if (method_of == callee) return result;
  }
  GraphValue* const symbolic = make_graph_value(in, function);
  symbolic->operands = {callee};
  symbolic->arguments = arguments;
  in.libraries().graph_calls.push_back(symbolic);

  const bool is_import = function.operation == "from_tensorflow";
  if ((is_import || writes_graph(function.operation)) && in.libraries().on_compiler_call) {
    in.libraries().on_compiler_call(
        {CompilerCall::Stage::Graph, symbolic, symbolic, in.here, false, &arguments});
  }
  return symbolic;
}

}  // namespace scriptlint::eval
