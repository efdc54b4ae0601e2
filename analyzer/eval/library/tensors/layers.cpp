// The shapes of layers, and of the functions that they call. Each rule serves both, since
// `Operation::argument` finds a layer's attribute where it finds a function's argument.

#include <algorithm>
#include <cmath>

#include "analyzer/eval/library/tensors/shapes.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace shapes {
namespace {

using In = Interpreter&;
using Op = const Operation&;

Tensor* floats(In in, Shape shape) {
  return in.tensor({TensorFacts::Element::Float, std::move(shape)});
}

/// The input's shape, which has at least this many axes.
Shape input_shape(Op op, size_t least) {
  if (shape_of(op.input()).size() < least) throw NoShape{};
  return shape_of(op.input());
}

/// A layer says how wide its result is. A function's weight does, along this axis.
Size width(In in, Op op, std::string_view attribute, size_t axis) {
  if (op.layer) return {in, op.argument(attribute)};
  const Shape& weight = shape_of(op.argument(1, "weight"));
  if (axis >= weight.size()) throw NoShape{};
  return {in, weight[axis]};
}

Value linear(In in, Op op) {
  Shape shape = input_shape(op, 1);
  if (!op.layer && shape_of(op.argument(1, "weight")).size() != 2) throw NoShape{};
  shape.back() = width(in, op, "out_features", 0).value();
  return floats(in, std::move(shape));
}

Value embedding(In in, Op op) {
  Shape shape = input_shape(op, 0);
  shape.push_back(width(in, op, "embedding_dim", 1).value());
  return floats(in, std::move(shape));
}

template <size_t axes, bool is_transposed>
Value convolution(In in, Op op) {
  Shape shape = input_shape(op, axes + 1);
  if (op.layer && op.arguments.get(1, "output_size")) throw NoShape{};
  const size_t first = shape.size() - axes;
  Size channels = width(in, op, "out_channels", is_transposed ? 1 : 0);
  if (is_transposed && !op.layer) channels = channels * item_for(in, op.argument("groups"), 0, 1);
  shape[first - 1] = channels.value();
  Value padding = op.argument("padding");
  if (const std::string* mode = padding ? text_of(padding) : nullptr) {
    if (*mode == "same") return floats(in, std::move(shape));
    padding = nullptr;
  }
  for (size_t axis = 0; axis < axes; ++axis) {
    const Size kernel =
        op.layer ? item_for(in, op.argument("kernel_size"), axis, 1) : width(in, op, "", axis + 2);
    const Size reach = (kernel - 1) * item_for(in, op.argument("dilation"), axis, 1) + 1;
    const Size stride = item_for(in, op.argument("stride"), axis, 1);
    const Size margin = item_for(in, padding, axis, 0) * 2;
    const Size size(in, shape[first + axis]);
    const Size result = is_transposed ? (size - 1) * stride + reach - margin +
                                            item_for(in, op.argument("output_padding"), axis, 0)
                                      : (size + margin - reach) / stride + 1;
    shape[first + axis] = result.value();
  }
  return floats(in, std::move(shape));
}

template <size_t axes>
Value pool(In in, Op op) {
  Shape shape = input_shape(op, axes + 1);
  Value kernels = op.argument("kernel_size");
  Value strides = op.argument("stride") ? op.argument("stride") : kernels;
  if (kernels == nullptr) throw NoShape{};
  const bool rounds_up = known_flag(in, op.argument("ceil_mode"));
  for (size_t axis = 0; axis < axes; ++axis) {
    Value& place = shape[shape.size() - axes + axis];
    const Size size(in, place);
    const Size stride = item_for(in, strides, axis, 1);
    const Size padding = item_for(in, op.argument("padding"), axis, 0);
    const Size reach =
        (item_for(in, kernels, axis, 1) - 1) * item_for(in, op.argument("dilation"), axis, 1) + 1;
    const Size room = size + padding * 2 - reach;
    Size steps = (rounds_up ? room + stride - 1 : room) / stride;
    // The last window must start inside the input.
    if (rounds_up && known_int((steps * stride - size - padding).value()) >= 0) steps = steps - 1;
    place = (steps + 1).value();
  }
  return shaped(in, op.input(), std::move(shape));
}

template <size_t axes>
Value adaptive_pool(In in, Op op) {
  Shape shape = input_shape(op, axes + 1);
  Value sizes = op.layer ? op.argument("output_size") : op.argument(1, "output_size");
  if (sizes == nullptr) throw NoShape{};
  const std::vector<Value>* const each = sequence_of(sizes);
  for (size_t axis = 0; axis < axes; ++axis) {
    if (each && axis < each->size() && (*each)[axis]->is<None>()) continue;
    shape[shape.size() - axes + axis] = item_for(in, sizes, axis, 1).value();
  }
  return shaped(in, op.input(), std::move(shape));
}

Value interpolate(In in, Op op) {
  Shape shape = input_shape(op, 3);
  Value sizes = op.layer ? op.argument("size") : op.argument(1, "size");
  Value scales = op.layer ? op.argument("scale_factor") : op.argument(2, "scale_factor");
  const std::vector<Value>* const each = scales ? sequence_of(scales) : nullptr;
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    Value scale = each && axis - 2 < each->size() ? (*each)[axis - 2] : scales;
    const double size =
        scale ? number_of(scale).value_or(NAN) * number_of(shape[axis]).value_or(NAN) : NAN;
    if (sizes) {
      shape[axis] = item_for(in, sizes, axis - 2, 1).value();
    } else {
      shape[axis] = std::abs(size) < 1e15 ? in.integer(static_cast<int64_t>(size))
                                          : derived(in, Kind::Int, "scaled", {shape[axis]});
    }
  }
  return shaped(in, op.input(), std::move(shape));
}

Value pad(In in, Op op) {
  Value given = op.layer ? op.argument("padding") : op.argument(1, "pad");
  const std::vector<Value>* const margins = given ? sequence_of(given) : nullptr;
  if (margins == nullptr) throw NoShape{};
  Shape shape = input_shape(op, (margins->size() + 1) / 2);
  for (size_t index = 0; index < margins->size(); ++index) {
    Value& size = shape[shape.size() - 1 - index / 2];
    size = (Size(in, size) + Size(in, (*margins)[index])).value();
  }
  return shaped(in, op.input(), std::move(shape));
}

Value pixel_shuffle(In in, Op op) {
  Shape shape = input_shape(op, 3);
  const Size factor(in, op.argument("upscale_factor"));
  const auto last = shape.rbegin();
  last[0] = (Size(in, last[0]) * factor).value();
  last[1] = (Size(in, last[1]) * factor).value();
  last[2] = (Size(in, last[2]) / (factor * factor)).value();
  return shaped(in, op.input(), std::move(shape));
}

Value dot_product_attention(In in, Op op) {
  Shape shape = input_shape(op, 2);
  const Shape& values = shape_of(op.argument(2, "value"));
  if (values.size() != shape.size()) throw NoShape{};
  shape.back() = values.back();
  return floats(in, std::move(shape));
}

/// A tensor of floats with the input's shape, if that is known, but with another last size.
Tensor* with_last_size(In in, Op op, Size size) {
  TensorFacts facts{TensorFacts::Element::Float};
  if (op.input()) facts.shape = op.input()->contents.shape;
  if (facts.shape && !facts.shape->empty()) facts.shape->back() = size.value();
  return in.tensor(std::move(facts));
}

Value attention(In in, Op op) {
  Value wanted = op.arguments.get(4, "need_weights");
  const std::optional<bool> has_weights = wanted ? known_truth(in, wanted) : true;
  Value weights = in.tensor({TensorFacts::Element::Float});
  if (has_weights != true)
    weights = has_weights ? in.none() : derived(in, Kind::Unknown, "", {wanted});
  return in.tuple({with_last_size(in, op, {in, op.argument("embed_dim")}), weights});
}

template <bool has_cell>
Value recurrent(In in, Op op) {
  if (op.input() == nullptr) throw NoShape{};
  const Size hidden(in, op.argument("hidden_size"));
  const int64_t projected = known_int(op.argument("proj_size"), 0);
  const Size given = projected > 0 ? Size(in, projected) : hidden;
  const int64_t directions = known_flag(in, op.argument("bidirectional")) ? 2 : 1;
  const auto state = [&](Size last) -> Value {
    const auto& shape = op.input()->contents.shape;
    if (!shape || shape->size() != 3) return in.tensor({TensorFacts::Element::Float});
    return floats(in, {(Size(in, op.argument("num_layers")) * directions).value(),
                       (*shape)[known_flag(in, op.argument("batch_first")) ? 0 : 1], last.value()});
  };
  return in.tuple({with_last_size(in, op, given * directions),
                   has_cell ? in.tuple({state(given), state(hidden)}) : state(given)});
}

template <bool has_cell>
Value recurrent_step(In in, Op op) {
  const auto state = [&] { return with_last_size(in, op, {in, op.argument("hidden_size")}); };
  return has_cell ? static_cast<Value>(in.tuple({state(), state()})) : state();
}

Value same_shape(In in, Op op) { return floats(in, input_shape(op, 0)); }

Value sample_grid(In in, Op op) {
  Shape shape = input_shape(op, 4);
  const Shape& grid = shape_of(op.argument(1, "grid"));
  if (grid.size() != shape.size()) throw NoShape{};
  std::copy(grid.begin() + 1, grid.end() - 1, shape.begin() + 2);
  return floats(in, std::move(shape));
}

}  // namespace

void add_layers(Rules& rules) {
  rules.add({"torch.nn.Linear", "aten::linear", "torch.nn.functional.linear"}, linear);
  rules.add({"torch.nn.Embedding", "torch.nn.functional.embedding"}, embedding);
  rules.add({"torch.nn.Conv1d", "aten::conv1d"}, convolution<1, false>);
  rules.add({"torch.nn.Conv2d", "aten::conv2d"}, convolution<2, false>);
  rules.add({"torch.nn.Conv3d", "aten::conv3d"}, convolution<3, false>);
  rules.add({"torch.nn.ConvTranspose1d", "aten::conv_transpose1d"}, convolution<1, true>);
  rules.add({"torch.nn.ConvTranspose2d", "aten::conv_transpose2d"}, convolution<2, true>);
  rules.add({"torch.nn.ConvTranspose3d", "aten::conv_transpose3d"}, convolution<3, true>);
  rules.add({"torch.nn.MaxPool1d", "torch.nn.AvgPool1d", "torch.nn.functional.max_pool1d",
             "aten::max_pool1d", "aten::avg_pool1d"},
            pool<1>);
  rules.add({"torch.nn.MaxPool2d", "torch.nn.AvgPool2d", "torch.nn.functional.max_pool2d",
             "aten::max_pool2d", "aten::avg_pool2d"},
            pool<2>);
  rules.add({"torch.nn.MaxPool3d", "torch.nn.AvgPool3d", "torch.nn.functional.max_pool3d",
             "aten::max_pool3d", "aten::avg_pool3d"},
            pool<3>);
  rules.add({"torch.nn.AdaptiveAvgPool1d", "torch.nn.AdaptiveMaxPool1d",
             "aten::adaptive_avg_pool1d", "torch.nn.functional.adaptive_max_pool1d"},
            adaptive_pool<1>);
  rules.add({"torch.nn.AdaptiveAvgPool2d", "torch.nn.AdaptiveMaxPool2d",
             "torch.nn.functional.adaptive_avg_pool2d", "torch.nn.functional.adaptive_max_pool2d"},
            adaptive_pool<2>);
  rules.add({"torch.nn.AdaptiveAvgPool3d", "torch.nn.AdaptiveMaxPool3d",
             "torch.nn.functional.adaptive_avg_pool3d", "torch.nn.functional.adaptive_max_pool3d"},
            adaptive_pool<3>);
  rules.add({"torch.nn.Upsample", "torch.nn.functional.interpolate", "torch.nn.functional.upsample",
             "torch.nn.functional.upsample_bilinear", "torch.nn.functional.upsample_nearest"},
            interpolate);
  rules.add(
      {"torch.nn.functional.pad", "aten::pad", "torch.nn.modules.padding._ConstantPadNd",
       "torch.nn.modules.padding._ReflectionPadNd", "torch.nn.modules.padding._ReplicationPadNd"},
      pad);
  rules.add({"torch.nn.PixelShuffle", "aten::pixel_shuffle"}, pixel_shuffle);
  rules.add({"aten::scaled_dot_product_attention"}, dot_product_attention);
  rules.add_for_any_input({"torch.nn.MultiheadAttention"}, attention);
  rules.add_for_any_input({"torch.nn.LSTM"}, recurrent<true>);
  rules.add_for_any_input({"torch.nn.GRU", "torch.nn.RNN"}, recurrent<false>);
  rules.add_for_any_input({"torch.nn.LSTMCell"}, recurrent_step<true>);
  rules.add_for_any_input({"torch.nn.GRUCell", "torch.nn.RNNCell"}, recurrent_step<false>);
  rules.add({"torch.nn.TransformerEncoder", "torch.nn.TransformerDecoder"}, same_shape);
  rules.add({"torch.nn.functional.grid_sample"}, sample_grid);
}

}  // namespace shapes

void complete_layer(Interpreter& in, Instance& module, const torch::Layer& layer,
                    const Arguments& arguments) {
  const auto given = [&](std::string_view name) -> Value {
    const auto parameter = std::ranges::find(layer.parameters, name, &torch::LayerParameter::name);
    if (parameter == layer.parameters.end()) return nullptr;
    Value value = arguments.get(parameter - layer.parameters.begin(), name);
    return is_absent(value) ? nullptr : value;
  };
  for (const Member& member : module.attributes.all) {
    auto* const weight =
        member.role == Member::Role::Parameter ? member.value->as<Tensor>() : nullptr;
    if (weight && weight->serial > module.serial &&
        weight->contents.element == TensorFacts::Element::Unknown)
      weight->contents.element = TensorFacts::Element::Float;
  }
  // A pool steps by its kernel unless it is told otherwise.
  Member* const stride = module.attributes.find("stride");
  Value step = given("stride") ? given("stride") : given("kernel_size");
  if (stride && stride->value->is<Int>() && is_open(*stride->value) && step && step->is<Int>() &&
      !step->as<Int>()->is_numpy && !arguments.open_spread) {
    stride->value = step;
  }
  Member* const scale = module.attributes.find("scale_factor");
  if (Value factor = given("scale_factor"); scale && factor && scale->value->is<Float>())
    scale->value = number_of(factor) ? in.real(number_of(factor)) : scale->value;
}

}  // namespace scriptlint::eval
