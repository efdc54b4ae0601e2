// What `relay.frontend.from_tensorflow` asks of each node, by release.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/values/objects.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/findings.h"
#include "analyzer/targets/tvm/graph.h"
#include "analyzer/targets/tvm/tvm.h"

namespace scriptlint::targets {
namespace {

using eval::GraphValue;
using eval::Value;
using torch::Version;
using Kind = Operand::Kind;

constexpr Version always{0, 0};
constexpr Version never{99, 0};
constexpr Version last_with_relay{0, 19};
/// From here on, a `tf.range` of constants counts as a constant.
constexpr Version first_with_constant_ranges{0, 9};
/// From here on, a resize and a fill do without recorded shapes if their size is a constant.
constexpr Version first_with_optional_shapes{0, 7};

/// An operand that must be a constant. Later releases compute it while they import, which fails
/// only if it is fed, and still later ones leave it to run time.
struct Need {
  std::string_view functions;
  std::string_view op;
  size_t position;
  /// The keywords that it has gone by, the current one first.
  std::string_view keywords;
  Version folded_from = never;
  Version dynamic_from = never;
};

constexpr std::string_view axis = "axis reduction_indices dim dimension";
constexpr std::string_view resizes =
    "resize resize_images resize_bilinear resize_bicubic resize_nearest_neighbor";
constexpr std::string_view suppressions = "non_max_suppression non_max_suppression_with_scores";

constexpr std::array needs = std::to_array<Need>({
    {"reduce_sum", "Sum", 1, axis},
    {"reduce_mean", "Mean", 1, axis},
    {"reduce_prod", "Prod", 1, axis},
    {"argmax", "ArgMax", 1, axis},
    {"argmin", "ArgMin", 1, axis},
    {"expand_dims", "ExpandDims", 1, axis},
    {"gather", "GatherV2", 3, axis},
    {"reverse reverse_v2", "ReverseV2", 1, axis},
    {"split", "Split", 2, axis},
    {"split", "SplitV", 1, "num_or_size_splits"},
    {"one_hot", "OneHot", 1, "depth"},
    {"one_hot", "OneHot", 2, "on_value"},
    {"one_hot", "OneHot", 3, "off_value"},
    {suppressions, "NonMaxSuppression", 3, "iou_threshold"},
    {suppressions, "NonMaxSuppression", 4, "score_threshold"},
    {"reduce_max", "Max", 1, axis, {0, 8}},
    {"reduce_min", "Min", 1, axis, {0, 8}},
    {"reduce_all", "All", 1, axis, {0, 8}},
    {"reduce_any", "Any", 1, axis, {0, 8}},
    {"strided_slice", "StridedSlice", 1, "begin", {0, 8}},
    {"strided_slice", "StridedSlice", 2, "end", {0, 8}},
    {"strided_slice", "StridedSlice", 3, "strides", {0, 8}},
    {"concat", "ConcatV2", 1, axis, {0, 9}},
    {"tile", "Tile", 1, "multiples", {0, 7}},
    {"transpose", "Transpose", 1, "perm", {0, 7}},
    {"space_to_batch_nd", "SpaceToBatchND", 1, "block_shape", {0, 7}},
    {"space_to_batch_nd", "SpaceToBatchND", 2, "paddings", {0, 7}},
    {"batch_to_space_nd", "BatchToSpaceND", 1, "block_shape", {0, 7}},
    {"batch_to_space_nd", "BatchToSpaceND", 2, "crops", {0, 7}},
    {"broadcast_to", "BroadcastTo", 1, "shape", always},
    {resizes, "Resize", 1, "size", always},
    {"reshape", "Reshape", 1, "shape", always, {0, 7}},
    {"fill", "Fill", 0, "dims", always, {0, 7}},
    {"top_k", "TopKV2", 1, "k", never, {0, 7}},
    {"slice", "Slice", 1, "begin", never, {0, 7}},
    {"slice", "Slice", 2, "size", never, {0, 7}},
    {"range", "Range", 0, "start", never, {0, 7}},
    {"range", "Range", 1, "limit", never, {0, 7}},
    {"range", "Range", 2, "delta", never, {0, 7}},
});
constexpr Need constant_padding{"pad", "Pad", 1, "paddings", never, {0, 8}};
constexpr Need mirror_padding{"pad", "MirrorPad", 1, "paddings"};
constexpr Need subscript{"", "StridedSlice", 0, "index", {0, 8}};

/// Functions, and the operators that they make, for which no release has a converter.
constexpr std::array unconverted = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cumsum", "Cumsum"},
    {"cumprod", "Cumprod"},
    {"scatter_nd", "ScatterNd"},
    {"tensor_scatter_nd_update", "TensorScatterUpdate"},
    {"tensor_scatter_nd_add", "TensorScatterAdd"},
    {"unsorted_segment_sum", "UnsortedSegmentSum"},
    {"segment_max", "SegmentMax"},
    {"segment_mean", "SegmentMean"},
    {"dynamic_partition", "DynamicPartition"},
    {"dynamic_stitch", "DynamicStitch"},
    {"reverse_sequence", "ReverseSequence"},
    {"roll", "Roll"},
    {"reciprocal", "Reciprocal"},
    {"divide_no_nan div_no_nan", "DivNoNan"},
    {"erfc", "Erfc"},
    {"lgamma", "Lgamma"},
    {"inv matrix_inverse", "MatrixInverse"},
    {"det matrix_determinant", "MatrixDeterminant"},
    {"band_part matrix_band_part", "MatrixBandPart"},
    {"cholesky", "Cholesky"},
    {"svd", "Svd"},
    {"qr", "Qr"},
    {"fft", "FFT"},
    {"rfft", "RFFT"},
    {"extract_patches extract_image_patches", "ExtractImagePatches"},
    {"py_func numpy_function", "PyFunc"},
    {"py_function", "EagerPyFunc"},
});

/// Functions that make no node, or one whose converter asks nothing that we know of.
constexpr std::string_view harmless =
    "Graph GraphDef Session TensorSpec function get_default_graph reset_default_graph "
    "disable_eager_execution disable_v2_behavior name_scope variable_scope device GFile "
    "write_graph global_variables_initializer placeholder constant convert_to_tensor identity "
    "stop_gradient shape rank size cast zeros ones zeros_like add add_n subtract multiply divide "
    "floordiv pow negative abs sign square sqrt rsqrt exp log log1p sin cos tan tanh erf floor "
    "ceil round maximum minimum squared_difference equal not_equal less less_equal greater "
    "greater_equal logical_and logical_or logical_not where matmul bias_add relu relu6 leaky_relu "
    "elu selu sigmoid softplus softsign softmax log_softmax conv2d conv3d conv2d_transpose "
    "conv3d_transpose depthwise_conv2d max_pool max_pool2d avg_pool avg_pool2d fused_batch_norm "
    "lrn squeeze stack unstack gather_nd depth_to_space space_to_depth crop_and_resize pad";

struct Import {
  Version release;
  Graph graph;
  Operands operands;
  Outcome outcome;
};

void warn(Import& import, const GraphValue& node, std::any facts) {
  const auto is_repeat = [&](const Finding& earlier) {
    return earlier.span == node.origin && earlier.facts.type() == facts.type();
  };
  if (std::ranges::any_of(import.outcome.findings, is_repeat)) return;
  import.outcome.findings.push_back(
      {std::move(facts), node.origin, true,
       fmt::format("with TVM {}, by its source", import.release.str())});
}

Value argument(const GraphValue& node, size_t position, std::string_view keywords) {
  for (const eval::Argument& keyword : node.arguments.keywords) {
    if (is_among(keyword.name, keywords)) return keyword.value;
  }
  return position < node.arguments.size() ? node.arguments[position] : nullptr;
}

/// The first release that takes this operand.
Version accepted_from(const Need& need, const Operand& operand) {
  if (operand.kind <= Kind::Constant) return always;
  if (operand.is_placeholder && need.op == "Reshape") return never;
  if (operand.kind == Kind::Fed) return need.dynamic_from;
  const Version computed = std::min(need.folded_from, need.dynamic_from);
  return operand.kind == Kind::Range ? std::min(computed, first_with_constant_ranges) : computed;
}

void check_operand(Import& import, const GraphValue& node, const Need& need, Value value) {
  const Operand operand = value ? import.operands.of(value) : Operand{};
  const Version accepted = accepted_from(need, operand);
  if (import.release >= accepted) return;
  warn(import, node,
       ComputedOperand{std::string(need.op),
                       std::string(need.keywords.substr(0, need.keywords.find(' '))),
                       import.release >= need.folded_from, operand.placeholder,
                       operand.is_placeholder, accepted == never ? "" : accepted.str()});
}

void check_literals(Import& import, const GraphValue& node, std::string_view function) {
  if (Value sorted = argument(node, 2, "sorted");
      function == "top_k" && sorted && eval::int_of(sorted) == 0) {
    warn(import, node, RefusedArgument{RefusedArgument::Kind::Unsorted, "TopKV2"});
  }
  Value axes =
      is_among(function, "reduce_prod reverse reverse_v2") ? argument(node, 1, axis) : nullptr;
  if (const auto* listed = axes ? eval::sequence_of(axes) : nullptr; listed && listed->size() > 1) {
    warn(import, node,
         RefusedArgument{RefusedArgument::Kind::SeveralAxes,
                         function == "reduce_prod" ? "Prod" : "ReverseV2"});
  }
}

bool is_text(Value value, std::string_view choices) {
  return value && eval::text_of(value) && is_among(*eval::text_of(value), choices);
}

/// The operator that needs the shapes that `add_shapes=True` records, or empty.
std::string_view needs_shapes(Import& import, const GraphValue& node, std::string_view function) {
  const auto is_computed = [&](Value size) {
    return size && import.operands.of(size).kind == Kind::Computed;
  };
  const bool is_early = import.release < first_with_optional_shapes;
  if (is_among(function, resizes) && (is_early || is_computed(argument(node, 1, "size"))))
    return "Resize";
  if (function == "fill" && is_early && is_computed(argument(node, 0, "dims"))) return "Fill";
  // Its "SAME" padding is worked out from the shape of its result.
  if (is_text(argument(node, 4, "padding"), "VALID valid")) return "";
  if (function == "conv2d_transpose") return "Conv2DBackpropInput";
  return function == "conv3d_transpose" ? "Conv3DBackpropInputV2" : "";
}

void check_node(Import& import, const GraphValue& node) {
  if (node.operation == "[]") {
    if (import.operands.of(node.operands[0]).kind != Kind::Python)
      check_operand(import, node, subscript, node.operands[1]);
    return;
  }
  const std::string_view function = function_of(node);
  bool is_known = is_among(function, harmless) || eval::writes_graph(function);
  for (const Need& need : needs) {
    if (!is_among(function, need.functions)) continue;
    is_known = true;
    check_operand(import, node, need, argument(node, need.position, need.keywords));
  }
  if (function == "pad") {
    const bool is_mirror =
        is_text(argument(node, 2, "mode"), "REFLECT SYMMETRIC reflect symmetric");
    check_operand(import, node, is_mirror ? mirror_padding : constant_padding,
                  argument(node, 1, "paddings"));
  }
  check_literals(import, node, function);
  for (const auto& [functions, op] : unconverted) {
    if (!is_among(function, functions)) continue;
    is_known = true;
    warn(import, node, MissingConverter{std::string(op)});
  }
  if (const std::string_view op = needs_shapes(import, node, function);
      !op.empty() && import.graph.written_without_shapes) {
    warn(import, node, MissingShapes{std::string(op), import.graph.written_without_shapes});
  }
  if (!is_known) {
    import.outcome.doubts.push_back(
        {fmt::format("we do not know which nodes `{}` makes", function), node.origin});
  }
}

}  // namespace

Outcome check_tvm(eval::Interpreter& in, eval::Object& call, Version release) {
  const GraphValue* const symbolic = eval::as_graph_value(&call);
  if (symbolic == nullptr)
    return {{}, {{"TVM's TensorFlow importer takes no torch model", in.here}}};
  if (release > last_with_relay) {
    return {{},
            {{fmt::format("TVM has no TensorFlow importer after {}", last_with_relay.str()),
              call.origin}}};
  }
  Import import{release, graph_of(in, *symbolic)};
  const auto is_input = [](const GraphValue* node) {
    return is_among(function_of(*node), "placeholder TensorSpec");
  };
  if (std::ranges::none_of(import.graph.nodes, is_input)) {
    import.outcome.doubts.push_back({"we do not see the code that builds this graph", call.origin});
  }
  for (const GraphValue* node : import.graph.nodes) check_node(import, *node);
  return std::move(import.outcome);
}

}  // namespace scriptlint::targets
