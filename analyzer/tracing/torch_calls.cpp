// The functions, methods and layers of torch, as they behave under a tracer.

#include <algorithm>
#include <cmath>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

using eval::Arguments;
using eval::Operation;
using eval::Tensor;

struct TorchCall {
  Run& run;
  eval::External& callee;
  /// As they were given.
  const Arguments& arguments;
  const Operation& operation;

  Value plainly() const { return call_plainly(run, &callee, arguments); }
};

/// Null to treat it as any other operator.
using TorchFollower = Value (*)(const TorchCall&);

template <bool Manner::*flag>
Value tell_manner(const TorchCall& call) {
  return call.run.in.boolean(call.run.manner.*flag);
}

Value state_fact(const TorchCall& call) {
  Value fact = call.arguments[0];
  if (!symbol_of(call.run, fact) || !eval::is_open(*fact)) return call.run.in.none();
  eval::commit(call.run.in);
  call.run.checks.insert(fact->fingerprint | 1);
  if (fact->is<eval::Bool>()) eval::settle(call.run.in, *fact, true);
  return call.run.in.none();
}

Value assert_fact(const TorchCall& call) {
  Value fact = call.arguments[0];
  if (std::optional<Symbol> symbol = symbol_in(call.run, fact)) {
    symbol->is_certain &= fact->is<Tensor>();
    report_read(call.run, *symbol, Demand::Assertion, fact->is<Tensor>());
  }
  return call.run.in.none();
}

Value run_both_arms(const TorchCall& call) {
  eval::Interpreter& in = call.run.in;
  Value operands = call.arguments.get(3, "operands");
  const std::vector<Value> values =
      operands ? eval::iterate(in, operands).values : std::vector<Value>{};
  Value result = nullptr;
  for (Value arm : {call.arguments.get(2, "false_fn"), call.arguments.get(1, "true_fn")})
    result = arm ? eval::call(in, arm, values) : nullptr;
  return result;
}

/// `fork` and `checkpoint`, which call their first argument with the others.
Value call_first(const TorchCall& call) {
  Arguments inner = call.arguments.without_first();
  inner.keywords.erase_if([](const eval::Argument& keyword) {
    return keyword.name == "use_reentrant" || keyword.name == "preserve_rng_state";
  });
  return eval::call(call.run.in, call.arguments[0], inner);
}

Value apply(const TorchCall& call) {
  const Arguments inputs = call.arguments.without_first();
  Value result = call.run.policy->on_call(call.arguments[0], inputs);
  return result ? result : enter(call.run, call.arguments[0], inputs);
}

/// A tensor of which we know only that it is computed from the arguments.
Tensor* computed_tensor(const TorchCall& call, const Values& operands) {
  Tensor* const tensor = call.run.in.tensor();
  record(call.run, {call.operation.name, operands, sources_of(call.run, operands)}, *tensor);
  return tensor;
}

constexpr std::string_view packed_sequence = "torch.nn.utils.rnn.PackedSequence";

Value pack(const TorchCall& call) {
  eval::Native* const packed = eval::make_native(call.run.in, std::string(packed_sequence));
  packed->attributes.set({"data", computed_tensor(call, leaves_of(call.arguments))});
  return packed;
}

/// Null unless it is a packed sequence.
Value packed_data(Value value) {
  const auto* const packed = eval::opaque_as<eval::Native>(value);
  return packed && packed->type_name == packed_sequence ? packed->attributes.all[0].value : nullptr;
}

Value unpack(const TorchCall& call) {
  Value data = packed_data(call.arguments[0]);
  if (data == nullptr) return nullptr;
  return call.run.in.tuple({computed_tensor(call, {data}), computed_tensor(call, {data})});
}

Value run_recurrent(const TorchCall& call) {
  Value data =
      call.operation.arguments.size() > 0 ? packed_data(call.operation.arguments[0]) : nullptr;
  if (data == nullptr) return nullptr;
  Value state = computed_tensor(call, {data});
  if (call.operation.name == "torch.nn.LSTM")
    state = call.run.in.tuple({state, computed_tensor(call, {data})});
  return call.run.in.tuple({call.operation.arguments[0], state});
}

template <bool draws>
Value use_distribution(const TorchCall& call) {
  Tensor* const result = computed_tensor(call, leaves_of(call.arguments));
  result->contents.sources.add({draws ? Sources::Random : Sources::Unseen});
  return result;
}

Value is_tensor(const TorchCall& call) {
  const bool is_size = call.run.manner.sizes_are_tensors && symbol_of(call.run, call.arguments[0]);
  return is_size ? call.run.in.boolean(true) : call.plainly();
}

Value size(const TorchCall& call) {
  Tensor* const tensor = call.operation.input();
  if (tensor == nullptr) return nullptr;
  Value shape = eval::get_attribute(call.run.in, tensor, "shape");
  Value axis = call.operation.argument(1, "dim");
  return axis ? call.run.item(shape, axis, eval::get_item(call.run.in, shape, axis)) : shape;
}

Value count_elements(const TorchCall& call) {
  Run& run = call.run;
  Tensor* const tensor = call.operation.input();
  if (tensor == nullptr) return nullptr;
  Value shape = eval::get_attribute(run.in, tensor, "shape");
  std::optional<Symbol> strongest = size_of(run, *tensor, 0);
  for (Value each : leaves_of({shape})) {
    const Symbol* const symbol = symbol_of(run, each);
    if (symbol && (!strongest || symbol->kind > strongest->kind)) strongest = *symbol;
  }
  Value count = plain_number(run, call.plainly());
  if (!strongest || !count->is<eval::Int>()) return count;
  if (strongest->bounds) strongest->bounds->high = INFINITY;
  count = eval::shallow_copy(run.in, *count->as<eval::Int>());
  run.symbols.add(count, *strongest);
  return count;
}

/// Tells the policy that the contents of the input are read. Nothing if Python gets plain values.
std::optional<Symbol> read_input(const TorchCall& call, Demand demand) {
  Tensor* const tensor = call.operation.input();
  std::optional<Symbol> symbol = tensor ? symbol_in(call.run, tensor) : std::nullopt;
  if (!symbol || !report_read(call.run, *symbol, demand, true)) return std::nullopt;
  symbol->origin = call.run.in.here;
  return symbol;
}

Value item(const TorchCall& call) {
  if (const std::optional<Symbol> symbol = read_input(call, Demand::Item))
    return make_symbol(call.run, *symbol);
  Value number = call.plainly();
  return number->is<eval::Unknown>() ? call.run.in.real({}) : number;
}

Value to_list(const TorchCall& call) {
  Run& run = call.run;
  const std::optional<Symbol> element = read_input(call, Demand::List);
  if (!element) return call.plainly();
  const Tensor& tensor = *call.operation.input();
  if (const auto length = size_of(run, tensor, 0)) report_read(run, *length, Demand::LoopCount);
  const auto& shape = tensor.contents.shape;
  if (shape && shape->empty()) return make_symbol(run, *element);
  if (shape && shape->size() > 1)
    return run.in.unknown("the nested lists of `tolist` are not followed");
  // A number stands in for a row too, should the tensor have more dimensions.
  Value count = run.in.integer({});
  run.sizes.insert(count);
  return eval::list_of(run.in, {{make_symbol(run, *element)}, count});
}

Value to_array(const TorchCall& call) {
  read_input(call, Demand::Array);
  return call.plainly();
}

/// Without a number of classes, it takes the largest index for one.
Value one_hot(const TorchCall& call) {
  Value classes = call.operation.argument(1, "num_classes");
  if (!call.run.manner.sizes_are_tensors && (classes == nullptr || eval::int_of(classes) == -1))
    read_input(call, Demand::Number);
  return nullptr;
}

/// `torch.tensor(data)` and its kin, whose numbers the traced code writes down.
Value from_data(const TorchCall& call) {
  Run& run = call.run;
  const bool is_method = call.callee.name.starts_with("torch.Tensor.");
  Step step{call.operation.name,
            leaves_of(is_method ? call.arguments.without_first() : call.arguments)};
  step.first_serial = run.in.next_serial();
  Value result = call.plainly();
  auto* const tensor = result->as<Tensor>();
  if (tensor == nullptr) return result;
  step.sources = sources_of(run, step.operands);
  const bool has_tensor = std::ranges::any_of(step.operands, &eval::Object::is<Tensor>);
  const auto& shape = tensor->contents.shape;
  if (has_tensor) {
    report_operands(run, step.operands);
  } else if (!shape || !std::ranges::all_of(*shape, [](Value n) { return eval::int_of(n) >= 0; })) {
    step.sources.add({run.manner.sizes_are_tensors ? Sources::Generated : Sources::Unseen});
  } else {
    const bool is_single =
        std::ranges::all_of(*shape, [](Value n) { return eval::int_of(n) <= 1; });
    step.sources.add({is_single ? Sources::Literal : Sources::Generated});
  }
  step.keeps = Step::Keeps::All;
  record(run, step, *tensor);
  return result;
}

/// `Variable(x)` and `Parameter(x)`, which share its memory without running an operator.
Value alias(const TorchCall& call) {
  Value data = call.arguments.get(0, "data");
  Value result = call.plainly();
  if (data == nullptr || !data->is<Tensor>() || !result->is<Tensor>()) return result;
  Step step{"alias", {data}, sources_of(call.run, {data}), Step::Keeps::All, result->serial};
  record(call.run, step, *result->as<Tensor>());
  eval::contents_of(result)->base = data;
  eval::contents_of(result)->raw_alias = eval::contents_of(data)->raw_alias;
  return result;
}

TorchFollower torch_follower_of(std::string_view name) {
  static const NameTable<TorchFollower> followers{
      {"torch.jit.is_tracing", tell_manner<&Manner::sizes_are_tensors>},
      {"torch._C._is_tracing", tell_manner<&Manner::sizes_are_tensors>},
      {"torch._C._get_tracing_state", tell_manner<&Manner::sizes_are_tensors>},
      {"torch.onnx.is_in_onnx_export", tell_manner<&Manner::is_for_onnx>},
      {"torch.compiler.is_compiling", tell_manner<&Manner::is_compiling>},
      {"torch._dynamo.is_compiling", tell_manner<&Manner::is_compiling>},
      {"torch._utils.is_compiling", tell_manner<&Manner::is_compiling>},
      {"torch.compiler.is_exporting", tell_manner<&Manner::is_exporting>},
      {"torch.compiler.is_dynamo_compiling", tell_manner<&Manner::is_dynamo>},
      {"torch._check", state_fact},
      {"torch._check_is_size", state_fact},
      {"torch._check_value", state_fact},
      {"torch._check_index", state_fact},
      {"torch._constrain_as_size", state_fact},
      {"torch.sym_constrain_range", state_fact},
      {"torch.sym_constrain_range_for_size", state_fact},
      {"torch._assert", assert_fact},
      {"torch.cond", run_both_arms},
      {"torch.jit.fork", call_first},
      {"torch.jit._fork", call_first},
      {"torch.utils.checkpoint.checkpoint", call_first},
      {"torch.jit.wait", [](const TorchCall& call) { return call.arguments[0]; }},
      {"torch.jit._wait", [](const TorchCall& call) { return call.arguments[0]; }},
      {"torch.autograd.Function.apply", apply},
      {"torch.nn.utils.rnn.pack_padded_sequence", pack},
      {"torch.nn.utils.rnn.pack_sequence", pack},
      {"torch.nn.utils.rnn.pad_packed_sequence", unpack},
      {"torch.nn.LSTM", run_recurrent},
      {"torch.nn.GRU", run_recurrent},
      {"torch.nn.RNN", run_recurrent},
      {"torch.distributions.Distribution.sample", use_distribution<true>},
      {"torch.distributions.Distribution.rsample", use_distribution<true>},
      {"torch.distributions.Distribution.log_prob", use_distribution<false>},
      {"torch.distributions.Distribution.entropy", use_distribution<false>},
      {"torch.is_tensor", is_tensor},
      {"torch.Tensor.size", size},
      {"torch.Tensor.numel", count_elements},
      {"torch.Tensor.nelement", count_elements},
      {"torch.numel", count_elements},
      {"torch.Tensor.item", item},
      {"torch.Tensor.tolist", to_list},
      {"torch.Tensor.numpy", to_array},
      {"torch.nn.functional.one_hot", one_hot},
      {"torch.tensor", from_data},
      {"torch.as_tensor", from_data},
      {"torch.asarray", from_data},
      {"torch.from_numpy", from_data},
      {"torch.scalar_tensor", from_data},
      {"torch.Tensor", from_data},
      {"torch.Tensor.new", from_data},
      {"torch.Tensor.new_tensor", from_data},
      {"torch.autograd.Variable", alias},
      {"torch.nn.Parameter", alias},
  };
  if (const TorchFollower found = followers.get(name)) return found;
  return torch::element_type_named(name) ? from_data : nullptr;
}

/// Dropout and its kin are random only where they are told to be.
bool draws(const TorchCall& call) {
  const Operation& operation = call.operation;
  Value mode = operation.argument("training");
  if (mode == nullptr) mode = operation.argument("train");
  return operation.traits->is_random && (!mode || eval::known_truth(call.run.in, mode) != false);
}

Sources result_sources(const TorchCall& call) {
  const Operation& operation = call.operation;
  Values read;
  for (size_t position = 0; position < operation.arguments.size(); ++position) {
    if (!operation.traits->ignores(position)) read.push_back(operation.arguments[position]);
  }
  for (const eval::Argument& keyword : operation.arguments.keywords) read.push_back(keyword.value);
  Sources sources = sources_of(call.run, leaves_of(read));
  if (sources.has(Sources::GuessedInput)) sources.add({Sources::Input});
  if (draws(call)) sources.add({Sources::Random});
  if (!operation.input() || operation.traits->ignores(0))
    sources.add(
        {operation.is_probed || sources != Sources{} ? Sources::Generated : Sources::Unseen});
  const bool has_weights =
      operation.layer && std::ranges::any_of(operation.layer->attributes.all, [](const auto& each) {
        return each.role != eval::Member::Role::Plain && !eval::is_absent(each.value);
      });
  if (has_weights) sources.add({Sources::Weights});
  return sources;
}

Step::Keeps sizes_kept(const torch::Traits& traits) {
  using enum torch::Traits::Shape;
  if (traits.shape == Same || traits.shape == Broadcast) return Step::Keeps::All;
  return traits.shape == Batch ? Step::Keeps::First : Step::Keeps::None;
}

Value call_operator(const TorchCall& call) {
  Run& run = call.run;
  const Operation& operation = call.operation;
  const torch::Traits& traits = *operation.traits;
  Step step{
      operation.name, leaves_of(operation.arguments), {}, sizes_kept(traits), run.in.next_serial()};
  Value result = call.plainly();
  Tensor* const input = operation.input();
  const Values parts = leaves_of({result});
  if (!traits.reveals && std::ranges::none_of(parts, &eval::Object::is<Tensor>)) return result;
  step.sources = result_sources(call);
  if (traits.reveals) {
    report_read(run, {.origin = run.in.here, .sources = step.sources}, Demand::Branch, true);
    return result;
  }
  // A layer that is built during the call brings its initialisation into the graph.
  if (operation.layer && operation.layer->serial >= run.first_serial) step.name = "new layer";
  const bool is_skipped = traits.may_give_itself && input;
  if (!is_skipped) report_operands(run, step.operands);
  if (const auto* tuple = result->as<eval::Tuple>(); tuple && !tuple->is_complete)
    run.sizes.insert(result);
  for (Value part : parts) {
    auto* const tensor = part->as<Tensor>();
    if (tensor == nullptr) continue;
    if (tensor->serial < step.first_serial) {
      if (traits.is_in_place || !operation.is_probed) record_change(run, step, *tensor);
      continue;
    }
    record(run, step, *tensor);
    if (is_skipped) tensor->contents.raw_alias = input->contents.raw_alias;
    if (traits.is_view || traits.may_give_itself) tensor->contents.base = input;
    if (traits.selects) {
      const bool is_plain = operation.arguments.keywords.empty() || tensor->contents.shape;
      mark_selection(
          run, step, *tensor, step.sources,
          is_plain && operation.name != "torch.nn.functional.one_hot" && part == parts.front());
    }
  }
  return result;
}

}  // namespace

Value call_torch(Run& run, eval::External& callee, const Arguments& arguments) {
  eval::Instance* const module = arguments.size() > 0 ? eval::as_module(arguments[0]) : nullptr;
  if (module && callee.name == "torch.nn.Module.__call__") {
    const Arguments inputs = arguments.without_first();
    Value result = run.policy->on_call(module, inputs);
    return result ? result : enter(run, module, inputs);
  }
  const std::string_view method =
      callee.layer ? std::string_view(callee.name).substr(callee.layer->name.size()) : "";
  const bool is_layer = module && (method == ".forward" || method == "._conv_forward");
  const Operation operation = is_layer ? eval::layer_operation(run.in, *callee.layer, arguments)
                                       : eval::operation_of(run.in, callee, arguments);
  const TorchFollower follower = torch_follower_of(operation.name);
  if (operation.input() && follower != is_tensor) confirm_tensor(run, *operation.input());
  if (Value result = run.policy->on_library_call({operation.name, arguments, &operation}))
    return result;
  const TorchCall call{run, callee, arguments, operation};
  if (Value result = follower ? follower(call) : nullptr) return result;
  // These may call the user's code, and compute nothing themselves.
  if ((module && !is_layer) || callee.name.starts_with("torch.jit.") || callee.name == "torch.Size")
    return eval::call_unobserved(run.in, &callee, arguments);
  return call_operator(call);
}

}  // namespace scriptlint::tracing
