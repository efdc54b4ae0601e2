// What the importer makes of one call, subscript or test.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/values/objects.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/findings.h"
#include "analyzer/targets/tvm/import.h"

namespace scriptlint::targets {
namespace {

/// They take a tensor and make no node, or one that is judged as a whole.
constexpr std::string_view plumbing =
    "Session as_graph_def write_graph set_shape add_to_collection control_dependencies name_scope "
    "variable_scope as_default _concrete_function _model _layer InputLayer";

bool takes_node(Import& import, const eval::GraphValue& call) {
  return std::ranges::any_of(direct_operands(call), [&](const eval::GraphValue* operand) {
    return operand != call.callee() && import.operands.of(operand).is_node();
  });
}

/// Whether it is a call of a function that gives several tensors.
bool gives_several(const eval::Object* value) {
  const eval::GraphValue* const call = eval::as_graph_value(value);
  return call && is_among(called_name(*call), "split unstack moments top_k unique meshgrid");
}

/// `test` is null for what is certainly a loop.
void check_control_flow(Import& import, const eval::GraphValue& node, const eval::Object* test) {
  const Operand operand = test ? import.operands.of(test) : Operand{Operand::Kind::Fed};
  if (operand.kind == Operand::Kind::Python || (test && gives_several(test))) return;
  if (import.graph.has_plain_control_flow) {
    if (test == nullptr) import.doubt(node, "the body of this loop is not followed");
  } else if (operand.is_node()) {
    import.refuse(node, GraphControlFlow{test == nullptr});
  } else {
    import.doubt(node, "we cannot tell whether this becomes a conditional in the graph");
  }
}

/// The bounds of a slice must be known at the import.
void check_bounds(Import& import, const eval::GraphValue& node, bool may_be_mask) {
  const Operand bounds = import.operands.of(node.operands[1]);
  const ComputedOperand facts{"StridedSlice", "index", bounds.placeholder};
  if (bounds.kind == Operand::Kind::MaybeFed) import.refuse(node, facts, "if that size is open");
  if (bounds.kind == Operand::Kind::Fed)
    import.refuse(node, facts, may_be_mask ? "unless it is a mask" : "");
  if (import.release < first_late_tvm) check_early_subscript(import, node);
}

void check_subscript(Import& import, const eval::GraphValue& node) {
  const Operand sliced = import.operands.of(node.operands[0]);
  eval::Value index = node.operands[1];
  const eval::GraphValue* const tensor = eval::as_graph_value(index);
  if (sliced.kind == Operand::Kind::Python || sliced.kind == Operand::Kind::Unseen ||
      gives_several(node.operands[0]) || index->is<eval::Str>() ||
      (tensor && tensor->operation == eval::graph_use::compared))
    return;
  check_bounds(import, node, tensor && import.operands.of(index).rank != Operand::Rank::Scalar);

  const std::vector<eval::Value>* const indices = eval::items_of(*index);
  eval::Value first = indices && !indices->empty() ? indices->front() : index;
  // One row of an open batch has no open size.
  const bool takes_row = first->is<eval::Int>() || eval::as_graph_value(first);
  if (import.has_shapes || sliced.open == Operand::Open::None ||
      (takes_row && sliced.open <= Operand::Open::Batch))
    return;
  import.refuse(
      node,
      RefusedArgument{RefusedArgument::Kind::OpenSize, "StridedSlice", "", sliced.placeholder},
      sliced.open == Operand::Open::Batch ? "" : "if a size of this tensor is open");
}

void check_activation(Import& import, const eval::GraphValue& call, eval::Value activation) {
  const GraphFunction* function = nullptr;
  if (const std::string* name = eval::text_of(activation)) {
    function = find_graph_function("keras.activations." + *name, false);
    if (function == nullptr) function = find_graph_function("tensorflow.nn." + *name, false);
  } else if (const eval::GraphValue* given = eval::as_graph_value(activation)) {
    function = find_graph_function((given->callee() ? given->callee() : given)->name, false);
  }
  if (function == nullptr || fails(function->trials.front()))
    import.doubt(call, "we do not know which nodes this activation makes");
}

/// The operator that needs the shapes that `add_shapes=True` records, or empty.
std::string_view needs_shapes(const Import& import, const eval::GraphValue& call,
                              const GraphFunction& function) {
  const std::string_view operators = function.trials.front().operators;
  if (import.release < torch::Version{0, 7} && operators.starts_with("Resize")) return "Resize";
  // Its "SAME" padding is worked out from the shape of its result.
  eval::Value padding = argument_of(call, function, "padding");
  const std::string* const mode = padding ? eval::text_of(padding) : nullptr;
  if (mode ? !is_among(*mode, "SAME same")
           : function.name.find("layers.") != std::string_view::npos)
    return "";
  if (is_among("Conv3DBackpropInputV2", operators)) return "Conv3DBackpropInputV2";
  const bool is_early = import.release < first_late_tvm;
  return is_early && is_among("Conv2DBackpropInput", operators) ? "Conv2DBackpropInput" : "";
}

/// What no trial shows, since it hangs on the rest of the graph.
void check_setting(Import& import, const eval::GraphValue& call, const GraphFunction& function) {
  const Graph& graph = import.graph;
  const std::string_view operators = function.trials.front().operators;
  if (const std::string_view op = needs_shapes(import, call, function);
      !op.empty() && graph.written_without_shapes)
    import.refuse(call, MissingShapes{std::string(op), graph.written_without_shapes});
  if (eval::Value activation = argument_of(call, function, "activation"))
    check_activation(import, call, activation);

  eval::Value training = argument_of(call, function, "training");
  const bool has_phases = has_trial(function, "training=true");
  const bool is_keras = function.name.starts_with("keras.");
  if (training ? import.operands.of(training).is_node()
               : has_phases && is_keras && !graph.has_learning_phase)
    import.doubt(call, "without `training=False`, this layer may put a conditional in the graph");

  // Freezing turns this into the node that it makes of an Embedding layer.
  eval::Value table = argument_of(call, function, "params");
  const GraphFunction* const embedding = find_graph_function("keras.layers.Embedding", false);
  if (table && eval::as_graph_value(table) && is_variable(*eval::as_graph_value(table)) &&
      graph.is_function && graph.is_frozen && is_among("GatherV2", operators))
    check_trials(import, call, *embedding);

  const bool has_window = operators.find("Conv") != std::string_view::npos ||
                          operators.find("Pool") != std::string_view::npos;
  if (has_window && import.operands.of(&call).open == Operand::Open::MaybeAny)
    import.doubt(call, "TVM needs the size of this input: give it with `shape=`");
}

void check_call(Import& import, const eval::GraphValue& call) {
  const std::string_view name = called_name(call);
  const std::string& full_name = defining_call(call).callee()->name;
  if (is_python_value(call) || is_graph_input(call) || is_variable(call) ||
      is_among(name, plumbing) || name.starts_with("convert_variables_to_constants"))
    return;
  if (name == "cond") return check_control_flow(import, call, call.arguments.get(0, "pred"));
  if (name == "while_loop") return check_control_flow(import, call, nullptr);
  if (full_name.find(".raw_ops.") != std::string::npos && !has_converter(name))
    return import.refuse(call, MissingConverter{std::string(name)});

  const GraphFunction* const function = find_graph_function(full_name, import.graph.is_first_api);
  if (function == nullptr) {
    const bool is_data = import.graph.operands.contains(&call) &&
                         import.operands.of(&call).kind == Operand::Kind::Unseen;
    if (is_data || takes_node(import, call)) {
      import.doubt(call, fmt::format("we do not know which nodes `{}` makes",
                                     full_name.empty() ? name : last_name(full_name)));
    }
    return;
  }
  // A layer makes its nodes when it is applied.
  if (is_layer(*function) && &defining_call(call) == &call) return;
  if (defining_call(call).arguments.open_spread)
    return import.doubt(call, "the arguments of this call are not known");
  if (import.release < first_late_tvm) check_early_call(import, call, *function);
  check_trials(import, call, *function);
  check_setting(import, call, *function);
}

}  // namespace

void check_node(Import& import, const eval::GraphValue& node) {
  if (node.callee()) return check_call(import, node);
  if (node.operation == "[]") return check_subscript(import, node);
  if (is_graph_loop(node) && import.graph.is_function)
    return check_control_flow(import, node, nullptr);
  if (node.operation == eval::graph_use::tested && import.graph.is_function)
    return check_control_flow(import, node, node.operands.front());
  if (node.operation == eval::graph_use::given_to_unseen_code &&
      import.operands.of(node.operands.front()).is_node())
    import.doubt(node, "code that we cannot see is given a tensor, and may add nodes");
}

}  // namespace scriptlint::targets
