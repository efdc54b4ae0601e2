#include "analyzer/eval/library/tensorflow/graph_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::eval {
namespace {

GraphValue* make_graph_value(Interpreter& in, const GraphValue& cause) {
  auto* const symbolic = in.make<GraphValue>();
  symbolic->doubt = cause.doubt;
  symbolic->fingerprint = mix(cause.fingerprint, fingerprint_of(in.here));
  return symbolic;
}

bool is_graph_result(Value value) {
  const GraphValue* const symbolic = as_graph_value(value);
  return symbolic && symbolic->name.empty();
}

/// `tf.cond` traces both of its branches.
void trace_branches(Interpreter& in, const Arguments& arguments, GraphValue& result) {
  for (Value branch : {arguments.get(1, "true_fn"), arguments.get(2, "false_fn")}) {
    if (branch)
      result.operands.push_back(contained(in, [&] { return call(in, branch, Arguments{}); }));
  }
}

}  // namespace

const GraphValue* GraphValue::callee() const {
  return operation.empty() && !operands.empty() ? as_graph_value(operands.front()) : nullptr;
}

const GraphValue* as_graph_value(const Object* value) {
  return value->is<Unknown>() ? dynamic_cast<const GraphValue*>(value) : nullptr;
}

bool is_graph_library(std::string_view package) {
  return is_among(package, "tensorflow keras tvm");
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

Value graph_library_class(Interpreter& in, Value owner, std::string_view name) {
  const GraphValue* const library = as_graph_value(owner);
  if (library == nullptr || library->name.empty() || library->name.starts_with("tvm") ||
      !is_among(name,
                "function Module Layer Model Sequential Lambda Bidirectional TimeDistributed"))
    return nullptr;
  // `tensorflow.python.framework.function` is a module, and `keras.backend.function` another thing.
  if (name == "function" && !is_among(last_name(library->name), "tensorflow v1 v2")) return nullptr;
  return find_stand_in(in, fmt::format("_tensorflow.{}", name));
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
  } else {
    // The importer may refuse these, so they belong to one path, like calls.
    if (operation == "[]" || operation == "item" || operation == graph_use::tested) commit(in);
    in.libraries().graph_calls.push_back(symbolic);
  }
  return symbolic;
}

Value compare_graph_values(Interpreter& in, ast::CompareOp op, Value left, Value right) {
  if (!is_graph_result(left) && !is_graph_result(right)) return nullptr;
  const bool is_plain = right->is<None>() || right->is<Str>() || left->is<Str>();
  if (op != ast::CompareOp::Is)
    return is_plain ? nullptr : derived(in, Kind::Unknown, graph_use::compared, {left, right});
  // An attribute or an item may be None, as an open size is.
  return right->is<None>() && as_graph_value(left)->callee() ? in.boolean(false) : nullptr;
}

void within_graph_value(Interpreter& in, Value manager, const std::function<void()>& body) {
  derived_graph_value(in, graph_use::entered, {manager});
  try {
    body();
  } catch (...) {
    derived_graph_value(in, graph_use::left, {manager});
    throw;
  }
  derived_graph_value(in, graph_use::left, {manager});
}

void note_unseen_call(Interpreter& in, const Arguments& arguments) {
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given) {
      const std::vector<Value>* const items = items_of(*argument.value);
      for (Value value : items ? *items : std::vector{argument.value})
        derived_graph_value(in, graph_use::given_to_unseen_code, {value});
    }
  }
}

Value call_graph_value(Interpreter& in, Value callee, const Arguments& arguments) {
  commit(in);
  const GraphValue& function = *as_graph_value(callee);
  // A Sequential may list its `Input` among its layers.
  if (function.callee() && function.callee()->operation == "Input") return arguments[0];
  GraphValue* const symbolic = make_graph_value(in, function);
  symbolic->operands = {callee};
  symbolic->arguments = arguments;
  if (function.operation == "cond") trace_branches(in, arguments, *symbolic);
  in.libraries().graph_calls.push_back(symbolic);
  // A later run would not see these calls, since an import runs only once.
  if (in.is_importing && is_among(function.operation, "Graph Input placeholder"))
    in.modules().serves_one_run = true;

  const bool is_import = function.operation == "from_tensorflow";
  if ((is_import || writes_graph(function.operation)) && in.libraries().on_compiler_call) {
    in.libraries().on_compiler_call(
        {CompilerCall::Stage::Graph, symbolic, symbolic, in.here, false, &arguments});
  }
  return symbolic;
}

}  // namespace scriptlint::eval
