// The policy of `torch.jit.trace`. It runs the code on real tensors, so little is refused. But all
// that Python does with a value is frozen as the samples had it.

#include "analyzer/targets/trace/trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/outcome/verdict.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/override.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/trace/boundary.h"
#include "analyzer/targets/trace/findings.h"

namespace scriptlint::targets {
namespace {

using namespace tracing;
using Api = eval::CompilerCall::Api;
using Way = FrozenContents::Way;

constexpr torch::Version first_confirmed_tracer{1, 8};
constexpr torch::Version first_seen_with_size_checks{2, 0};
constexpr torch::Version first_seen_with_fast_path{2, 10};
constexpr torch::Version first_to_check_unpooled_sizes{2, 14};

/// What may be otherwise when the traced model is run.
constexpr int changing = Sources::Input | Sources::Weights | Sources::Random | Sources::Stored;

bool only_raises(ast::Block block) { return !block.empty() && block.back()->is<ast::Raise>(); }

/// The innermost statement that holds the span, or null.
const ast::Stmt* statement_at(const Run& run, Span span) {
  const std::vector<const ast::Stmt*> around = statements_around(run.in.project(), span);
  return around.empty() ? nullptr : around.back();
}

/// Whether the code here only decides whether to raise, or with which words.
bool is_in_check(const Run& run, Span span) {
  const ast::Stmt* const statement = statement_at(run, span);
  if (statement == nullptr) return false;
  const auto* const branch = statement->as<ast::If>();
  return statement->is<ast::Assert>() || statement->is<ast::Raise>() ||
         (branch && (only_raises(branch->body) || only_raises(branch->otherwise)));
}

class TracePolicy final : public Policy {
 public:
  TracePolicy(Run& traced, std::vector<Finding>& when_saved, std::vector<Signature>& signatures)
      : Policy(traced),
        when_saved_(when_saved),
        signatures_(signatures),
        is_for_onnx_(run.request.api == Api::Onnx) {
    run.manner = {.sizes_are_tensors = true, .is_for_onnx = is_for_onnx_};
  }

  void trace() override {
    Value subject = run.request.subject;
    const auto* const method = subject->as<eval::BoundMethod>();
    eval::Instance* const root = eval::as_module(method ? method->self : subject);
    if (root && method && run.request.options && run.request.api == Api::Plain) {
      const eval::Function* const function = function_of(subject);
      refuse(run, run.request.call,
             UntraceableSubject{UntraceableSubject::Kind::Method, function ? function->name : ""});
    }
    root_ = root;
    if (root) take_in(*root);
    const eval::Arguments inputs = traced_inputs(run);
    if (!is_for_onnx_) check_traced_inputs(run, inputs);
    Value result = call_traced(run, subject, inputs);
    if (is_for_onnx_) return;
    signatures_.push_back(traced_signature(run, inputs, result));
    // Without a call of the tracer, a function is one step of a model, and may give anything.
    if (root || run.request.options)
      check_traced_result(run, result, option(6, "strict"), has_lost_sizes_);
    const std::vector<StateChange> changes = lasting_changes(run);
    if (run.has_changed_state && option(3, "check_trace") && differs_again(result, changes)) return;
    for (const StateChange& change : changes) {
      const Override chain(run.chain, change.chain);
      const bool is_buffer = change.before.role == eval::Member::Role::Buffer;
      if (change.is_read_first)
        warn(run, change.span, DroppedUpdate{change.before.name, is_buffer});
    }
  }

  bool explains(const eval::Raised& raised) override {
    if (raised.type == "TypeError" && raised.span == run.request.call && !raised.exception &&
        run.request.options && run.request.samples) {
      refuse(run, raised.span,
             UntraceableSubject{UntraceableSubject::Kind::Arguments, raised.message});
      return true;
    }
    const ast::Stmt* const test = last_type_test_ ? statement_at(run, last_type_test_) : nullptr;
    if (test == nullptr || !test->span.contains(raised.span)) return false;
    const Override chain(run.chain, last_type_test_chain_);
    refuse(run, test->is<ast::If>() ? test->span : last_type_test_, SizeIsTensor{});
    return true;
  }

  bool on_read(const Read& read) override {
    const Symbol& symbol = read.symbol;
    has_lost_sizes_ |= read.demand == Demand::Array || read.demand == Demand::Extreme;
    if (is_paused_ || !read.span) return false;
    if (symbol.hangs_on_contents() && symbol.sources.has(changing)) {
      warn(
          run, read.span,
          FrozenContents{Way::Read, read.demand, symbol.sources.has(Sources::Input),
                         symbol.kind == Symbol::Kind::SelectionSize, symbol.origin, read.tested()});
    } else if (symbol.kind == Symbol::Kind::InputSize || symbol.sources.has(Sources::Size)) {
      freeze_size(read.demand, read.span, symbol.origin);
    } else if (symbol.sources.has(Sources::GuessedInput | Sources::Unseen)) {
      doubt(run, "we cannot tell whether the tracer freezes this", read.span);
    }
    return false;
  }

  Value on_library_call(const LibraryCall& call) override {
    if (call.name == "torch.jit.is_scripting") return run.in.boolean(is_in_script_);
    if (is_paused_ || !run.in.here) return nullptr;
    if (call.operation && call.operation->layer) check_layer(*call.operation);
    if (call.name == "torch.Tensor.data_ptr") return run.in.integer({});
    const bool draws =
        (call.name.starts_with("random.") || call.name.starts_with("numpy.random.")) &&
        !is_among(call.name, "random.seed numpy.random.seed");
    if (draws) warn(run, run.in.here, FrozenContents{Way::PythonRandom});
    if (call.arguments.size() == 0) return nullptr;
    if (is_among(call.name, "builtins.isinstance builtins.type") && is_size(call.arguments[0])) {
      last_type_test_ = run.in.here;
      last_type_test_chain_ = run.chain;
    }
    if (needs_int(call)) refuse(run, run.in.here, SizeIsTensor{std::string(call.name)});
    if (call.name == "torch.nn.functional.interpolate" && scales_by_size(*call.operation))
      refuse(run, run.in.here, SizeIsTensor{.use = SizeIsTensor::Use::ScaleFactor});
    if (is_among(call.name, "torch.tensor torch.as_tensor torch.Tensor") ||
        torch::element_type_named(call.name)) {
      check_listed_data(call.arguments[0]);
    }
    return nullptr;
  }

  Value on_call(Value callee, const eval::Arguments& arguments) override {
    const auto* const function = callee->as<eval::Function>();
    const eval::Instance* const module = eval::as_module(callee);
    const auto* const cls = callee->as<eval::Class>();
    const bool is_scripted = function ? function->is_scripted : module && module->is_scripted;
    const bool is_python = cls && cls->derives_from("torch.autograd.Function");
    if (!is_scripted && !is_python && !(module && module->is_traced)) return nullptr;
    if (is_python && !is_paused_) {
      Finding finding{PythonFunctionSaved{cls->name}, run.in.here, true, {}, run.chain};
      if (std::ranges::count(when_saved_, finding.span, &Finding::span) == 0)
        when_saved_.push_back(std::move(finding));
    }
    // The graph gets the call as a whole, and keeps its branches.
    has_lost_sizes_ = true;
    const Override paused(is_paused_, true);
    const Override scripted(is_in_script_, is_in_script_ || is_scripted);
    const Override sizes(run.manner.sizes_are_tensors, false);
    eval::Arguments inputs = arguments;
    for (eval::Argument& input : inputs.positional) {
      if (is_scripted) input.value = plain_number(run, input.value);
    }
    return enter(run, callee, inputs);
  }

  void on_operand(eval::Tensor& operand) override {
    if (is_paused_) return;
    if (is_captured(&operand)) refuse(run, run.in.here, CapturedGradient{false, operand.origin});
    const Span alias = operand.contents.raw_alias;
    if (alias && sources_of(run, operand).has(Sources::Input))
      warn(run, alias, FrozenContents{Way::RawData});
  }

  void on_update(Value old, Value result) override {
    if (!is_paused_ && old->is<eval::Int>() && result->is<eval::Float>() && is_certain_size(old))
      refuse(run, run.in.here, SizeIsTensor{.use = SizeIsTensor::Use::FloatUpdate});
  }

  void on_attribute(Value object, std::string_view name) override {
    const eval::Instance* const module = name == "training" ? eval::as_module(object) : nullptr;
    if (module && !is_paused_) check_mode(*module, "");
  }

  void on_store(Value object, std::string_view name, Value value) override {
    if (!is_paused_ && name == "data" && object->is<eval::Tensor>() &&
        sources_of(run, {value}).has(Sources::Input)) {
      warn(run, run.in.here, FrozenContents{Way::RawData});
    }
  }

 private:
  /// One that is true unless the project's call says otherwise.
  bool option(size_t position, std::string_view name) const {
    Value given = run.request.options ? run.request.options->get(position, name) : nullptr;
    return given == nullptr || eval::truth(run.in, given);
  }

  void list_weights(const std::vector<eval::Instance*>& modules) {
    for (const eval::Instance* module : modules) {
      for (const eval::Member& member : module->attributes.all) {
        if (member.role != eval::Member::Role::Plain) own_weights_.insert(member.value);
      }
    }
  }

  void take_in(eval::Instance& root) {
    const std::vector<eval::Instance*> modules = eval::modules_in(root);
    if (!is_for_onnx_) check_traced_modules(run, modules);
    list_weights(modules);
    // The ONNX exporter sets the mode itself.
    if (is_for_onnx_ && !run.request.options->keyword("training"))
      call_plainly(run, eval::get_attribute(run.in, &root, "eval"), {});
  }

  bool is_size(Value value) const { return symbol_of(run, value) != nullptr; }

  bool is_certain_size(Value value) const {
    const Symbol* const symbol = symbol_of(run, value);
    return symbol && symbol->is_certain && !symbol->hangs_on_contents() &&
           run.in.version() >= first_seen_with_size_checks;
  }

  /// torch checks only the first factor, and not one from which it computes the size itself.
  bool scales_by_size(const eval::Operation& interpolation) const {
    Value factor = interpolation.argument(2, "scale_factor");
    const std::vector<Value>* const factors = factor ? eval::sequence_of(factor) : nullptr;
    if (factors && !factors->empty()) factor = factors->front();
    Value mode = interpolation.argument(3, "mode");
    Value recomputes = interpolation.argument(5, "recompute_scale_factor");
    return factor && is_certain_size(factor) &&
           (!mode || (eval::text_of(mode) && *eval::text_of(mode) != "area")) &&
           (!recomputes || eval::known_truth(run.in, recomputes) == false);
  }

  bool is_captured(Value tensor) const {
    return tensor->serial < run.first_serial && eval::needs_gradient(tensor) &&
           !own_weights_.contains(tensor) && (run.request.options || !own_weights_.empty());
  }

  void check_layer(const eval::Operation& operation) {
    const eval::Instance& layer = *operation.layer;
    if (std::ranges::any_of(layer.attributes.all, [&](const eval::Member& member) {
          return member.role == eval::Member::Role::Parameter && is_captured(member.value);
        })) {
      refuse(run, run.in.here, CapturedGradient{true, layer.origin},
             layer.doubt ? "unless code that we could not follow freezes it" : "");
    }
    if (operation.name == "torch.nn.MultiheadAttention") check_fast_path(operation);
    Value rate = operation.argument("p");
    if (operation.traits->hangs_on_mode && (rate == nullptr || eval::number_of(rate) != 0))
      check_mode(layer, operation.name);
  }

  /// Self-attention in eval mode runs a fused operator, but only where no gradient is needed.
  void check_fast_path(const eval::Operation& layer) {
    const eval::Arguments& given = layer.arguments;
    const auto is = [&](std::string_view attribute, int64_t number) {
      return layer.argument(attribute) && eval::int_of(layer.argument(attribute)) == number;
    };
    const std::optional<int64_t> heads =
        layer.argument("num_heads") ? eval::int_of(layer.argument("num_heads")) : std::nullopt;
    Value weight = layer.argument("in_proj_weight");
    const eval::Tensor* const query = layer.input();
    if (is_for_onnx_ || !run.request.options || !query || given.get(1, "key") != query ||
        given.get(2, "value") != query || !is("training", 0) || !is("batch_first", 1) ||
        !is("add_zero_attn", 0) || layer.argument("bias_k") || !layer.argument("in_proj_bias") ||
        !weight || !eval::needs_gradient(weight) || heads.value_or(1) % 2 != 0 ||
        run.in.frames().library_contexts > 0 || !option(3, "check_trace")) {
      return;
    }
    const bool is_sure =
        query->contents.shape && query->contents.shape->size() == 3 &&
        !layer.argument(3, "key_padding_mask") && !layer.argument(5, "attn_mask") &&
        !run.in.libraries().may_lack_gradients && run.in.version() >= first_seen_with_fast_path;
    refuse(run, run.in.here, GraphsDiffer{"", true}, is_sure ? "" : "if it takes its fast path");
  }

  void check_mode(const eval::Instance& module, std::string_view layer) {
    const eval::Member* const mode = module.attributes.find("training");
    if (!run.request.options || is_for_onnx_ || !mode || eval::int_of(mode->value) != 1) return;
    const Override chain(run.chain, {});
    const Span place = layer.empty() ? run.in.here : module.origin;
    warn(run, run.request.call, TracedInTraining{std::string(last_name(layer)), place});
  }

  void freeze_size(Demand demand, Span span, Span input) {
    // Unless it is told otherwise, an ONNX model takes only the shapes of its samples.
    const bool is_static = is_for_onnx_ && !run.request.options->keyword("dynamic_axes");
    if (demand != Demand::Assertion && demand != Demand::Inspection && !is_static &&
        !is_in_check(run, span)) {
      warn(run, span, FrozenSize{demand, input});
    }
  }

  /// `torch.tensor([a, b])` copies the numbers out of its items.
  void check_listed_data(Value data) {
    if (!eval::items_of(*data)) return;
    for (Value item : leaves_of({data})) {
      const std::optional<Symbol> symbol = symbol_in(run, item);
      if (symbol && symbol->sources.has(Sources::Input | Sources::Weights)) {
        warn(run, run.in.here, FrozenContents{.way = Way::NewTensor, .source = symbol->origin});
      } else if (symbol && symbol->kind == Symbol::Kind::InputSize && !data->is<eval::Tuple>()) {
        freeze_size(Demand::Number, run.in.here, symbol->origin);
      }
    }
  }

  /// Whether the call is given a size, and takes no tensor in its place.
  bool needs_int(const LibraryCall& call) const {
    const eval::Arguments& arguments = call.arguments;
    if (is_among(call.name, "builtins.round builtins.divmod torch._check"))
      return is_size(arguments[0]);
    // A lone tensor is taken for the data, which must then be of the same type.
    const bool is_new = call.name == "torch.Tensor.new";
    if (const auto type =
            is_new ? eval::element_type_of(arguments[0]) : torch::element_type_named(call.name);
        type && call.operation) {
      return type->element == TensorFacts::Element::Float && arguments.size() == (is_new ? 2 : 1) &&
             is_size(arguments[arguments.size() - 1]);
    }
    const bool is_layer = call.name == "torch.nn.MaxUnpool2d";
    if ((!is_layer && call.name != "torch.nn.functional.max_unpool2d") ||
        run.in.version() < first_to_check_unpooled_sizes) {
      return false;
    }
    Value sizes = call.operation->argument(is_layer ? 2 : 5, "output_size");
    return sizes && std::ranges::any_of(parts_of(sizes), [&](Value size) { return is_size(size); });
  }

  uint64_t whole_graph(Value result) const {
    uint64_t graph = run.effects;
    for (Value part : leaves_of(result->is<eval::Dict>() ? parts_of(result) : std::vector{result}))
      graph = graph * 31 + graph_of(run, part);
    return graph;
  }

  /// The tracer checks itself by tracing once more, from the state that the first call has left.
  bool differs_again(Value first_result, const std::vector<StateChange>& changes) {
    const uint64_t first = whole_graph(first_result);
    const Span first_change = run.first_change;
    run.first_serial = run.in.next_serial();
    run.effects = 0;
    if (root_) list_weights(eval::modules_in(*root_));
    Value result = call_traced(run, run.request.subject, traced_inputs(run));
    if (whole_graph(result) == first) return false;
    const auto read = std::ranges::find_if(changes, &StateChange::is_read_first);
    const StateChange change = read == changes.end() ? StateChange{.span = first_change} : *read;
    const Override chain(run.chain, change.chain);
    refuse(run, change.span ? change.span : run.request.call, GraphsDiffer{change.before.name},
           !run.outcome.doubts.empty() ? "unless what we could not follow keeps them alike"
           : run.request.options       ? ""
                                       : "unless it has run before it is traced");
    return true;
  }

  std::vector<Finding>& when_saved_;
  /// One for each path that has come to its end.
  std::vector<Signature>& signatures_;
  bool is_for_onnx_;
  eval::Instance* root_ = nullptr;
  /// The tracer does not look into the code that is running.
  bool is_paused_ = false;
  bool is_in_script_ = false;
  /// A size went into code whose result we take for a plain number, though it may be a tensor.
  bool has_lost_sizes_ = false;
  std::unordered_set<Value> own_weights_;
  Span last_type_test_;
  std::vector<Frame> last_type_test_chain_;
};

/// Whether the graph's inputs are exactly the samples that we see.
bool has_plain_samples(const Request& request) {
  const eval::Arguments* const samples = request.samples;
  return request.options && request.api == Api::Plain && samples && samples->keywords.empty() &&
         std::ranges::none_of(samples->positional, &eval::Object::is<eval::Unknown>,
                              &eval::Argument::value);
}

std::optional<Signature> agreed_signature(const std::vector<Signature>& signatures) {
  if (signatures.empty()) return std::nullopt;
  for (const Signature& signature : signatures) {
    if (signature.result != signatures[0].result || signature.result.contains(TypeKind::Unknown))
      return std::nullopt;
  }
  for (const Parameter& parameter : signatures[0].parameters) {
    if (parameter.type.contains(TypeKind::Unknown)) return std::nullopt;
  }
  return signatures[0];
}

}  // namespace

TraceResult check_trace(eval::Interpreter& in, const Request& request) {
  TraceResult result;
  // What is compiled already is given back as it is. A class is followed where it is used.
  const eval::Instance* const module = eval::as_module(request.subject);
  if (module && eval::is_compiled_instance(*module)) return result;
  if (request.subject->is<eval::Class>() && request.options == nullptr) return result;
  std::vector<Signature> signatures;
  result.outcome = follow_paths(in, request, [&](Run& run) {
    return std::make_unique<TracePolicy>(run, result.when_saved, signatures);
  });
  if (has_plain_samples(request) && verdict_of(result.outcome) == Verdict::Compiles)
    result.signature = agreed_signature(signatures);
  if (in.version() < first_confirmed_tracer) {
    const std::string release = first_confirmed_tracer.str();
    result.outcome.doubts.push_back(
        {fmt::format("what the tracer did before torch {} is not known", release), request.call});
    for (Finding& finding : result.outcome.findings) {
      if (finding.is_certain_refusal()) finding.condition = "on torch " + release + " and later";
    }
  }
  return result;
}

}  // namespace scriptlint::targets
