// The functions, methods and layers of torch, as they behave while it exports.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {
namespace {

using Data = Provenance::Data;
using Element = TensorFacts::Element;
using eval::Arguments;
using eval::Tensor;

constexpr std::string_view packed_sequence = "torch.nn.utils.rnn.PackedSequence";

constexpr std::string_view mask_makers =
    "bool eq ne lt le gt ge isnan isinf isfinite isin isclose logical_and logical_or logical_not "
    "logical_xor";
constexpr std::string_view copies = "clone detach contiguous cpu cuda";
constexpr std::string_view elementwise =
    "abs neg exp log sqrt rsqrt sin cos tanh sigmoid relu gelu silu softmax log_softmax clamp "
    "round floor ceil add sub mul div pow float double half long int to type type_as dropout "
    "cumsum masked_fill zeros_like ones_like ReLU ReLU6 LeakyReLU GELU SiLU Sigmoid Tanh Softmax "
    "Dropout LayerNorm GroupNorm BatchNorm1d BatchNorm2d BatchNorm3d";
constexpr std::string_view per_sample =
    "linear conv1d conv2d conv3d max_pool2d avg_pool2d adaptive_avg_pool2d interpolate embedding "
    "Linear Conv1d Conv2d Conv3d ConvTranspose2d MaxPool1d MaxPool2d AvgPool2d AdaptiveAvgPool2d "
    "Upsample Embedding Flatten";
constexpr std::string_view selections =
    "nonzero argwhere masked_select unique unique_consecutive bincount";
constexpr std::string_view from_data =
    "tensor as_tensor asarray from_numpy new_tensor scalar_tensor Tensor FloatTensor DoubleTensor "
    "LongTensor IntTensor BoolTensor";
constexpr std::string_view factories =
    "zeros ones empty full eye arange linspace rand randn randint randperm";
/// These may give back the very tensor, and so record no operation.
constexpr std::string_view conversions =
    "contiguous cpu cuda to type type_as float double half long int bool Variable Parameter "
    "as_tensor Dropout dropout";
constexpr std::string_view with_indices = "max min sort topk median mode kthvalue cummax cummin";
/// Those that are known to take a size that export does not know.
constexpr std::string_view take_any_size =
    "sum mean max min cat stack view reshape unsqueeze zeros ones full arange repeat split "
    "index_select new_zeros new_ones dim size numel any all linear Linear where topk";

/// `torch.where(mask)` gives indices, as `nonzero` does.
bool is_bare_where(std::string_view name, const Arguments& arguments) {
  return name == "where" && arguments.size() == 1 && arguments.keywords.empty();
}

Value hidden_tensor(Trace& trace) {
  Value tensor = trace.in.tensor();
  trace.tensors[tensor].origin = trace.in.here;
  return tensor;
}

Value call_module(Trace& trace, eval::Instance& module, Arguments arguments) {
  eval::Interpreter& in = trace.in;
  if (module.doubt) doubt(trace, module.doubt->reason, module.doubt->span);
  const auto inputs = [&] {
    std::vector<Value> values;
    for (const eval::Argument& argument : arguments.positional) values.push_back(argument.value);
    return in.tuple(std::move(values));
  };
  std::vector<eval::Instance::Hook> hooks = module.hooks;
  std::erase_if(hooks, eval::only_computes_weight);
  for (const eval::Instance::Hook& hook : hooks) {
    Value replaced =
        hook.is_pre_hook ? eval::call(in, hook.callable, {&module, inputs()}) : in.none();
    if (replaced->is<eval::None>()) continue;
    arguments.positional.clear();
    for (Value value :
         replaced->is<eval::Tuple>() ? replaced->as<eval::Tuple>()->items : std::vector{replaced}) {
      arguments.positional.push_back({value, value->origin, {}});
    }
  }
  Value result = eval::call(in, eval::get_attribute(in, &module, "forward"), arguments);
  for (const eval::Instance::Hook& hook : hooks) {
    Value replaced =
        hook.is_pre_hook ? in.none() : eval::call(in, hook.callable, {&module, inputs(), result});
    if (!replaced->is<eval::None>()) result = replaced;
  }
  return result;
}

Value call_recurrent(Trace& trace, std::string_view layer, Value input) {
  Value output = hidden_tensor(trace);
  if (input->is<eval::Opaque>() && input->as<eval::Opaque>()->type_name == packed_sequence) {
    refuse(trace, trace.in.here, UntraceableCall{UntraceableCall::Kind::PackedSequence});
    output = input;
  } else {
    trace.tensors[output].stray_size = computed_from(trace, {input}, Kept::None).stray_size;
  }
  Value state = layer == "LSTM" ? trace.in.tuple({hidden_tensor(trace), hidden_tensor(trace)})
                                : hidden_tensor(trace);
  return trace.in.tuple({output, state});
}

/// Export's own functions, and those that call the user's. Null for any other.
Value call_control(Trace& trace, std::string_view name, const Arguments& arguments) {
  eval::Interpreter& in = trace.in;
  const std::string_view last = last_name(name);
  if (is_among(last, "is_exporting is_compiling")) return in.boolean(true);
  if (last == "is_dynamo_compiling") return in.boolean(trace.is_strict);
  if (last.starts_with("_check") || last.starts_with("_constrain_as") ||
      last.starts_with("sym_constrain")) {
    if (!symbol_of(trace, arguments[0])) return in.none();
    trace.checks.insert(arguments[0]->fingerprint | 1);
    if (arguments[0]->is<eval::Bool>()) eval::settle(in, *arguments[0], true);
    return in.none();
  }
  if (name == "torch._assert") {
    if (auto symbol = read(trace, arguments[0])) {
      symbol->is_certain &= arguments[0]->is<Tensor>();
      demand(trace, *symbol, Demand::Assertion, in.here);
    }
    return in.none();
  }
  if (last == "cond" && !name.starts_with("torch.linalg")) {
    Value operands = arguments.get(3, "operands");
    const std::vector<Value> values =
        operands ? eval::iterate(in, operands).values : std::vector<Value>{};
    eval::call(in, arguments[2], values);
    return eval::call(in, arguments[1], values);
  }
  if (is_among(name, "torch.jit.fork torch.jit._fork")) {
    if (trace.is_strict) refuse(trace, in.here, UntraceableCall{UntraceableCall::Kind::Fork});
    return eval::call(in, arguments[0], arguments.without_first());
  }
  if (is_among(name, "torch.jit.wait torch.jit._wait")) return arguments[0];
  if (name == "torch.utils.checkpoint.checkpoint") {
    if (trace.is_strict) doubt(trace, "strict mode may refuse a checkpoint", in.here);
    Arguments inner = arguments.without_first();
    std::erase_if(inner.keywords, [](const eval::Argument& keyword) {
      return is_among(keyword.name, "use_reentrant preserve_rng_state");
    });
    return eval::call(in, arguments[0], inner);
  }
  if (is_among(last, "pack_padded_sequence pack_sequence")) {
    if (trace.is_strict) doubt(trace, "strict mode cannot pack a sequence", in.here);
    eval::Native* const packed = eval::make_native(in, std::string(packed_sequence));
    packed->attributes.set({"data", hidden_tensor(trace)});
    return packed;
  }
  if (last == "pad_packed_sequence") return in.tuple({hidden_tensor(trace), hidden_tensor(trace)});
  return nullptr;
}

Value to_list(Trace& trace, Value tensor, const Symbol& element) {
  if (const auto size = size_of(trace, tensor, 0))
    demand(trace, *size, Demand::LoopCount, trace.in.here);
  if (trace.is_strict && element.element != Element::Int) {
    doubt(trace, "strict mode lists only a tensor of ints", trace.in.here);
  }
  const auto& shape = eval::contents_of(tensor)->shape;
  if (shape && shape->empty()) return make_symbol(trace, element);
  if (shape && shape->size() > 1)
    return trace.in.unknown("the nested lists of `tolist` are not followed");
  // A number stands in for a row too, should the tensor have more dimensions.
  Value count = trace.in.integer({});
  trace.sizes.insert(count);
  return eval::list_of(trace.in, {{make_symbol(trace, element)}, count});
}

/// A method that takes something out of a tensor. Null for any other.
Value call_reader(Trace& trace, eval::External& callee, std::string_view name,
                  const Arguments& arguments) {
  Value tensor = arguments.get(0, "input");
  if (tensor == nullptr || !tensor->is<Tensor>()) return nullptr;
  Provenance& facts = facts_of(trace, tensor);
  if (facts.data == Data::Guessed && callee.name != "torch.is_tensor") facts.data = Data::Hidden;

  if (name == "size") {
    Value shape = eval::get_attribute(trace.in, tensor, "shape");
    Value axis = arguments.get(1, "dim");
    return axis ? trace.item(shape, axis, eval::get_item(trace.in, shape, axis)) : shape;
  }
  if (name == "numel" || name == "nelement") {
    std::optional<Symbol> size = facts.axes.empty() ? facts.stray_size : facts.axes.begin()->second;
    if (!size) return call_plainly(trace, callee, arguments);
    if (size->bounds) size->bounds->high = INFINITY;
    return make_symbol(trace, *size);
  }
  if (name == "type" && arguments.size() == 1 && arguments.keywords.empty())
    return trace.in.string({});
  if (name == "numpy") {
    demand(trace, {.origin = facts.origin}, Demand::Array, trace.in.here, true);
    if (trace.is_strict) doubt(trace, "strict mode follows only a part of NumPy", trace.in.here);
    return call_plainly(trace, callee, arguments);
  }
  if (is_among(name, "equal allclose is_nonzero")) {
    const bool is_hidden =
        computed_from(trace, leaves_of(arguments), Kept::None).data == Data::Hidden;
    demand(trace, {.origin = trace.in.here, .is_certain = is_hidden}, Demand::Branch,
           trace.in.here);
    return trace.in.boolean({});
  }
  if (name != "item" && name != "tolist") return nullptr;
  std::optional<Symbol> symbol = read(trace, tensor);
  if (!symbol) return call_plainly(trace, callee, arguments);
  symbol->origin = trace.in.here;
  return name == "item" ? make_symbol(trace, *symbol) : to_list(trace, tensor, *symbol);
}

/// The result of an operator of which the evaluator knows only that it exists.
Value likely_result(Trace& trace, const eval::External& callee, std::string_view name,
                    const Arguments& arguments, Value unknown) {
  eval::Interpreter& in = trace.in;
  const std::string_view owner = std::string_view(callee.name).substr(0, callee.name.rfind('.'));
  const bool is_operator = owner == "torch" || owner == "torch.Tensor";
  if (is_operator && is_among(name, with_indices)) {
    if (is_among(name, "max min") && arguments.size() > 1 && arguments[1]->is<Tensor>())
      return in.tensor();
    Value pair = eval::call(in, eval::library_value(in, "collections.namedtuple"),
                            {in.string(std::string(name)), in.string("values indices")});
    return eval::call(in, pair, {in.tensor(), in.tensor({Element::Int})});
  }
  if (is_operator && is_among(name, "chunk unbind tensor_split"))
    return eval::tuple_of(in, {{in.tensor()}, in.integer({})});
  if (name == "MultiheadAttention" || name == "LSTMCell")
    return in.tuple({in.tensor(), in.tensor()});
  Value indices = arguments.keyword("return_indices");
  if (indices && eval::known_truth(in, indices) == true)
    return in.tuple({in.tensor(), in.tensor({Element::Int})});
  if (indices && eval::known_truth(in, indices) == false) indices = nullptr;
  const bool gives_tensor =
      (owner == "torch.nn.functional" && !name.starts_with('_') && !name.starts_with("has_") &&
       !name.ends_with("_with_indices") && !indices && name != "multi_head_attention_forward") ||
      (is_operator &&
       is_among(name,
                "flatten unflatten view reshape permute expand repeat squeeze roll flip to type "
                "where sum mean std var new_zeros new_ones new_full new_empty"));
  return gives_tensor ? in.tensor() : unknown;
}

Data literal_data(const Arguments& arguments, std::string_view name, Value result) {
  Value data = arguments.get(name == "new_tensor" ? 1 : 0, "data");
  const auto& shape = eval::contents_of(result)->shape;
  // The classes, which are capitalised, take an int as a size.
  if (data && eval::is_number(data) && name.front() >= 'a') return Data::Literal;
  if (!shape ||
      !std::ranges::all_of(*shape, [](Value size) { return eval::int_of(size).has_value(); }))
    return Data::Unsure;
  return std::ranges::all_of(*shape, [](Value size) { return eval::int_of(size) <= 1; })
             ? Data::Literal
             : Data::Hidden;
}

Provenance result_facts(Trace& trace, std::string_view name, const Arguments& arguments,
                        Value result) {
  std::vector<Value> operands = leaves_of(arguments);
  // These take no more than a type and a device from their other tensor.
  if (is_among(name, "to type_as")) operands.resize(std::min<size_t>(operands.size(), 1));
  if (name == "new_tensor" && !operands.empty()) operands.erase(operands.begin());
  Kept kept = is_among(name, per_sample) ? Kept::First : Kept::None;
  if (is_among(name, elementwise) || is_among(name, copies) || is_among(name, mask_makers))
    kept = Kept::All;

  Provenance facts = computed_from(trace, operands, kept);
  const bool has_tensor = std::ranges::any_of(operands, &eval::Object::is<Tensor>);
  if (is_among(name, from_data) && has_tensor && !trace.is_strict && arguments.size() > 0 &&
      !arguments[0]->is<Tensor>()) {
    doubt(trace, "export may refuse a tensor that is made from a list of tensors", trace.in.here);
  }
  if (is_among(name, from_data) && !has_tensor) {
    facts.data = std::max(facts.data, literal_data(arguments, name, result));
    facts.stray_size.reset();
  } else if (is_among(name, factories) || facts.data == Data::Guessed) {
    facts.data = Data::Hidden;
  } else if (!has_tensor || name.find("rand") != std::string_view::npos) {
    facts.data = std::max(facts.data, Data::Unsure);
  }
  Value first = has_tensor && operands.front()->is<Tensor>() ? operands.front() : nullptr;
  if (first && is_among(name, conversions)) {
    facts.raw_data = facts_of(trace, first).raw_data;
  } else if (name != "new") {
    check_raw_data(trace, operands);
  }
  facts.is_mask =
      is_among(name, mask_makers) ||
      (first && facts_of(trace, first).is_mask &&
       (is_among(name, copies) ||
        is_among(name, "any all view reshape flatten squeeze unsqueeze expand expand_as")));
  if (is_among(name, selections) || is_bare_where(name, arguments)) {
    Symbol size = selection_size(trace);
    size.is_certain = facts.data == Data::Hidden && !arguments.keyword("dim") &&
                      !arguments.keyword("return_inverse");
    facts.axes = {{0, size}};
  } else if (name == "repeat_interleave" && arguments.size() > 1 && arguments[1]->is<Tensor>()) {
    facts.stray_size = selection_size(trace);
    facts.stray_size->is_certain = false;
  }
  return facts;
}

/// Many an operator asks questions of its operands' sizes that export cannot answer.
void doubt_unknown_sizes(Trace& trace, std::string_view name, const Arguments& arguments) {
  for (const std::string_view known :
       {elementwise, copies, mask_makers, selections, from_data, take_any_size}) {
    if (is_among(name, known)) return;
  }
  for (Value operand : leaves_of(arguments)) {
    const std::optional<Symbol> symbol =
        operand->is<Tensor>() ? size_of(trace, operand, 0) : read(trace, operand);
    if (symbol && symbol->is_certain && symbol->source != Symbol::Source::DeclaredSize) {
      doubt(trace, fmt::format("`{}` is given a size or number that export does not know", name),
            trace.in.here);
    }
  }
}

Value call_operator(Trace& trace, eval::External& callee, std::string_view name,
                    const Arguments& arguments) {
  eval::Interpreter& in = trace.in;
  doubt_unknown_sizes(trace, name, arguments);
  if (name == "one_hot" && !arguments.get(1, "num_classes")) {
    if (const auto symbol = read(trace, arguments[0]))
      demand(trace, *symbol, Demand::Number, in.here);
  }
  if (trace.is_strict && is_among(name, "Variable Parameter")) {
    doubt(trace, fmt::format("strict mode may refuse `{}`", name), in.here);
  }
  Value result = call_plainly(trace, callee, arguments);
  Value as_tuple = arguments.keyword("as_tuple");
  if ((name == "nonzero" && as_tuple && eval::known_truth(in, as_tuple) != false) ||
      is_bare_where(name, arguments)) {
    result = eval::tuple_of(in, {{in.tensor({Element::Int})}, in.integer({})});
  } else if (name == "nonzero") {
    result = in.tensor({Element::Int});
  } else if (result->is<eval::Unknown>() || name == "MultiheadAttention") {
    const Override<eval::Observer*> unobserved(in.frames().observer, nullptr);
    result = likely_result(trace, callee, name, arguments, result);
  }
  if (const auto* parts = result->as<eval::Tuple>(); parts && !parts->is_complete)
    trace.sizes.insert(result);
  for (Value part : leaves_of({result})) {
    if (!part->is<Tensor>()) continue;
    eval::contents_of(part)->numbers.reset();
    Provenance facts = result_facts(trace, name, arguments, part);
    // A change in place leaves the sizes alone.
    if (arguments.size() > 0 && part == arguments[0]) {
      facts_of(trace, part).data = facts.data;
    } else {
      trace.tensors[part] = std::move(facts);
    }
  }
  return result;
}

}  // namespace

Value call_torch(Trace& trace, eval::External& callee, const Arguments& arguments) {
  const std::string_view name = callee.name;
  const std::string_view last = last_name(name);
  eval::Instance* const module = arguments.size() > 0 ? eval::as_module(arguments[0]) : nullptr;
  if (module && last == "__call__") return call_module(trace, *module, arguments.without_first());
  if (Value result = call_control(trace, name, arguments)) return result;
  if (module && is_among(last, "forward _conv_forward")) {
    const std::string_view layer = last_name(name.substr(0, name.rfind('.')));
    if (layer == "Identity") return arguments[1];
    if (is_among(layer, "LSTM GRU RNN")) return call_recurrent(trace, layer, arguments[1]);
    if (layer != "Sequential") {
      Value result = call_operator(trace, callee, layer, arguments);
      // A layer with weights hides even a literal.
      if (result->is<Tensor>() && facts_of(trace, result).data < Data::Guessed)
        facts_of(trace, result).data = Data::Unsure;
      return result;
    }
  }
  if (module || name.starts_with("torch.jit.") || name == "torch.Size") {
    return eval::call_unobserved(trace.in, &callee, arguments);
  }
  if (Value result = call_reader(trace, callee, last, arguments)) return result;
  return call_operator(trace, callee, last, arguments);
}

Value autograd_apply(Trace& trace, eval::Class& function) {
  eval::Interpreter& in = trace.in;
  return eval::make_native(in, "method", [&in, &function](const Arguments& arguments) {
    Value forward = eval::get_attribute(in, &function, "forward");
    if (function.find("setup_context")) return eval::call(in, forward, arguments);
    eval::Native* const context = eval::make_native(in, "torch.autograd.function.FunctionCtx");
    for (const char* method :
         {"save_for_backward", "mark_dirty", "mark_non_differentiable", "set_materialize_grads"}) {
      context->attributes.set(
          {method, eval::make_native(in, "method", [&in](const Arguments&) { return in.none(); })});
    }
    return eval::call(in, forward, arguments.with_first(context));
  });
}

}  // namespace scriptlint::targets
