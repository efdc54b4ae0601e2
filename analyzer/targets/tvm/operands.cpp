#include "analyzer/targets/tvm/operands.h"

#include <algorithm>

#include "analyzer/eval/values/objects.h"
#include "analyzer/source/override.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/catalogue.h"

namespace scriptlint::targets {
namespace {

constexpr int deepest_operand = 200;

/// Whether its result has the first size of its operands: a layer, or a function of each element.
bool keeps_batch(const GraphFunction& function) {
  const std::vector<std::string_view>& parameters = function.parameters;
  const auto is_elementwise = [](std::string_view name) {
    return is_among(name, "x y features name");
  };
  return is_layer(function) || function.name.starts_with("nn.conv") ||
         (std::ranges::all_of(parameters, is_elementwise) && parameters.size() > 1);
}

/// The size of its result hangs on what its operands hold.
bool selects(const GraphFunction& function) {
  const std::string_view operators = function.trials.front().operators;
  return is_among("Where", operators) || is_among("Unique", operators) ||
         is_among("NonMaxSuppressionV3", operators);
}

bool has_literal_sizes(eval::Value shape) {
  const std::vector<eval::Value>* const sizes = shape ? eval::sequence_of(shape) : nullptr;
  return sizes &&
         std::ranges::all_of(*sizes, [](eval::Value size) { return eval::int_of(size) > 0; });
}

Operand::Rank rank_for(size_t dimensions) {
  return static_cast<Operand::Rank>(std::min<size_t>(dimensions, 2));
}

}  // namespace

Operand Operands::of(const eval::Object* value) {
  if (depth_ > deepest_operand) return {Operand::Kind::Unseen};
  // Entered first, so that a list that holds itself ends here.
  if (const auto [known, is_new] = known_.try_emplace(value); !is_new) return known->second;
  const Override deeper(depth_, depth_ + 1);
  if (const eval::GraphValue* symbolic = eval::as_graph_value(value))
    return known_[value] = of_symbolic(*symbolic);
  Operand result = joined(made_from(value));
  if (eval::items_of(*value)) {
    result.rank =
        result.rank == Operand::Rank::Scalar ? Operand::Rank::Vector : Operand::Rank::Unknown;
  } else if (!value->is<eval::Int>() && !value->is<eval::Float>()) {
    result.rank = Operand::Rank::Unknown;
  }
  return known_[value] = result;
}

Operand Operands::joined(const std::vector<eval::Value>& values) {
  Operand result;
  for (eval::Value value : values) {
    const Operand part = of(value);
    if (part.kind > result.kind) result.placeholder = part.placeholder;
    result.kind = std::max(result.kind, part.kind);
    result.rank = std::max(result.rank, part.rank);
    result.open = std::max(result.open, part.open);
  }
  if (result.kind != Operand::Kind::Python)
    result.kind = std::max(result.kind, Operand::Kind::Computed);
  return result;
}

Operand Operands::of_input(const eval::GraphValue& input) {
  using enum Operand::Open;
  Operand result{Operand::Kind::Fed, Operand::Rank::Unknown, None, input.origin, true};
  const std::string_view name = called_name(input);
  eval::Value shape = input.arguments.get(1, "shape");
  if (name != "placeholder" && name != "placeholder_with_default") {
    const eval::GraphValue* const sample =
        name == "_input" ? eval::as_graph_value(input.arguments[0]) : nullptr;
    // A sample tensor has all its sizes, and a model's `Input` gets those of its caller.
    if (sample == nullptr || called_name(*sample) != "TensorSpec") {
      const auto given = graph_.model_inputs.find(&input);
      if (name == "Input")
        result.open = given == graph_.model_inputs.end() ? Batch : of(given->second).open;
      return result;
    }
    result.placeholder = sample->origin;
    shape = sample->arguments.get(0, "shape");
  }
  const std::vector<eval::Value>* const sizes = shape ? eval::sequence_of(shape) : nullptr;
  if (sizes) result.rank = rank_for(sizes->size());
  if (sizes == nullptr) {
    result.open = eval::is_absent(shape) ? MaybeAny : MaybeBatch;
  } else if (const auto open = std::ranges::count_if(*sizes, eval::is_absent); open > 0) {
    result.open = open == 1 && eval::is_absent(sizes->front()) ? Batch : MaybeAny;
  }
  // The trials have no other open size than the batch's.
  if (has_shapes_ && result.open == MaybeAny) result.open = MaybeBatch;
  return result;
}

/// `tf.shape(x)` or `tf.size(x)`; with an axis, `tf.shape(x)[axis]`.
Operand Operands::of_sizes(const eval::GraphValue& call, eval::Value axis) {
  using enum Operand::Kind;
  eval::Value subject = call.arguments.get(0, "input");
  const Operand tensor = subject ? of(subject) : Operand{Unseen};
  if (tensor.kind == Unseen) return tensor;
  const bool is_vector = axis ? !eval::int_of(axis) : called_name(call) == "shape";
  Operand result{axis ? Computed : Constant, rank_for(is_vector ? 1 : 0)};
  const auto* const slice = axis ? eval::opaque_as<eval::Slice>(axis) : nullptr;
  eval::Value first = slice ? slice->lower : axis;
  const bool skips_batch = first && eval::int_of(first).value_or(0) != 0;
  if (tensor.open == Operand::Open::None ||
      ((skips_batch || has_shapes_) && tensor.open <= Operand::Open::Batch))
    return result;
  result.kind = tensor.open == Operand::Open::Batch ? Fed : MaybeFed;
  result.placeholder = tensor.placeholder;
  return result;
}

Operand Operands::of_call(const eval::GraphValue& call) {
  using enum Operand::Kind;
  const std::string_view name = called_name(call);
  if (is_graph_input(call)) return of_input(call);
  if (is_variable(call)) return {Constant, Operand::Rank::Unknown};
  if (name == "rank") return {Constant};
  if (name == "shape" || name == "size") return of_sizes(call, nullptr);
  if (is_among(name, "constant identity convert_to_tensor") && call.arguments.size() > 0) {
    Operand same = of(call.arguments[0]);
    same.kind = std::max(same.kind, Constant);
    if (name == "constant" && call.arguments.get(2, "shape")) same.rank = Operand::Rank::Unknown;
    return same;
  }
  const std::vector<eval::Value> parts = made_from(&call);
  const auto is_constant = [&](eval::Value part) { return of(part).kind <= Constant; };
  if (name == "range" && std::ranges::all_of(parts, is_constant))
    return {Range, Operand::Rank::Vector};

  Operand result = joined(parts);
  result.rank = name == "range" ? Operand::Rank::Vector : Operand::Rank::Unknown;
  if (name == "_model" || name == "cond") return result;
  const GraphFunction* const function =
      find_graph_function(defining_call(call).callee()->name, graph_.is_first_api);
  // A method of what Python knows, as in `x.shape.as_list()`.
  if (function == nullptr && result.kind == Python && call.callee()->name.empty()) return result;
  if (function == nullptr) return {Unseen};
  // TensorFlow makes no node for some calls on constants.
  if (std::ranges::all_of(parts, is_constant) && is_among(name, "stack zeros ones cast"))
    result.kind = Constant;
  if (result.kind == Python) result.kind = Computed;
  if (result.open == Operand::Open::Batch && !keeps_batch(*function))
    result.open = Operand::Open::MaybeBatch;
  if (name == "reshape" && has_literal_sizes(argument_of(call, *function, "shape")))
    result.open = Operand::Open::None;
  if (selects(*function) && call.arguments.size() < 3) result.open = Operand::Open::MaybeAny;
  return result;
}

Operand Operands::of_symbolic(const eval::GraphValue& symbolic) {
  if (is_python_value(symbolic)) return {.rank = Operand::Rank::Unknown};
  const GraphFunction* const made =
      symbolic.callee() ? find_graph_function(symbolic.callee()->name, false) : nullptr;
  if (made && is_layer(*made)) return {.rank = Operand::Rank::Unknown};
  if (!graph_.members.contains(&symbolic)) return {Operand::Kind::Constant, Operand::Rank::Unknown};
  if (symbolic.callee()) return of_call(symbolic);
  const eval::GraphValue* const subject = eval::as_graph_value(symbolic.operands.front());
  const bool is_item = symbolic.operation == "[]";
  if (is_item && subject && called_name(*subject) == "shape")
    return of_sizes(*subject, symbolic.operands[1]);
  Operand result = joined(symbolic.operands);
  if (is_item || symbolic.operands.size() == 1) {
    result.rank = Operand::Rank::Unknown;
    if (result.open == Operand::Open::Batch) result.open = Operand::Open::MaybeBatch;
  }
  return result;
}

}  // namespace scriptlint::targets
