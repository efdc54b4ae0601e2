// The policy of `torch.compile`. Dynamo reads the Python itself, and ends its graph at whatever it
// cannot follow. That is a refusal under `fullgraph=True`, and otherwise only costs speed.

#include "analyzer/targets/compile/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/override.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/compile/findings.h"
#include "analyzer/torch/layer.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::targets {
namespace {

using namespace tracing;
using Operation = BreakOnOperation::Kind;

constexpr torch::Version first_to_tell_export_apart{2, 12};
constexpr torch::Version first_to_refuse_script_module{2, 12};
constexpr torch::Version first_to_need_a_frame{2, 13};
constexpr torch::Version first_to_refuse_variable_test{2, 14};

/// What Dynamo has no contents for: all but a single number that the code writes down.
constexpr int unread =
    Sources::Input | Sources::Weights | Sources::Stored | Sources::Random | Sources::Generated;

class CompilePolicy final : public Policy {
 public:
  CompilePolicy(Run& traced, bool is_whole) : Policy(traced), is_whole_(is_whole) {
    run.manner = {.is_compiling = true,
                  .is_exporting = run.in.version() < first_to_tell_export_apart,
                  .is_dynamo = true};
  }

  void trace() override {
    if (const eval::Instance* root = eval::as_module(run.request.subject);
        root && eval::is_compiled_instance(*root))
      return check_scripted_root(*root);
    Value result = call_traced(run, run.request.subject, traced_inputs(run));
    for (Value part : leaves_of({result})) {
      if (part->is<eval::Instance>() && part->serial >= run.first_serial && is_whole_)
        doubt(run, "Dynamo may be unable to rebuild this result", part->origin);
    }
  }

  bool on_read(const Read& read) override {
    const Symbol& symbol = read.symbol;
    const Demand demand = read.demand;
    const bool is_test = demand == Demand::Branch || demand == Demand::Assertion;
    const bool is_guessed = symbol.sources.has(Sources::GuessedInput | Sources::Unseen);
    const bool is_hidden =
        symbol.sources.has(unread) || (is_test && read.is_of_tensor && !is_guessed);
    if (is_paused_ || (!is_hidden && !is_guessed)) return false;
    if (is_followed(read)) return true;
    const bool is_unsure =
        demand == Demand::Inspection || demand == Demand::Array ||
        (demand == Demand::Rounding && is_whole_) || !run.checks.empty() ||
        (demand == Demand::List && symbol.element == TensorFacts::Element::Unknown);
    if (is_hidden && symbol.is_certain && !is_unsure) {
      breaks(read.span, BreakOnContents{demand, symbol.kind == Symbol::Kind::SelectionSize,
                                        symbol.origin, read.tested()});
    } else {
      may_break(eval::quoted(read.span.text()), read.span);
    }
    return false;
  }

  /// Dynamo takes what NumPy has computed for a tensor.
  void on_plain_test(Value value, Span test) override {
    const bool is_numpy = eval::qualified_type_name(*value) == "numpy.bool";
    const bool is_asserted = run.assertion && run.assertion->test->span.contains(test);
    if (is_numpy && !is_paused_ && !is_asserted) breaks(test, BreakOnOperation{Operation::NumPy});
  }

  Value on_library_call(const LibraryCall& call) override {
    if (is_paused_ || !run.in.here) return nullptr;
    const std::string name(call.name);
    if (name == "torch._dynamo.graph_break") {
      if (is_whole_) breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::Disabled, name});
      return run.in.none();
    }
    if (torch::is_skipped_by_dynamo(name, run.in.version()) &&
        !(call.operation && call.operation->layer)) {
      breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::Skipped, name});
    } else if (!name.starts_with("_host.") &&
               !torch::is_followed_by_dynamo(name, run.in.version())) {
      may_break(fmt::format("`{}`", name));
    }
    return call.operation ? check_operation(call) : check_python_call(call);
  }

  Value on_call(Value callee, const eval::Arguments& arguments) override {
    if (is_paused_) return nullptr;
    const auto* const function = callee->as<eval::Function>();
    if (function && function->wrapper_module == "torch._dynamo.eval_frame") {
      if (is_whole_) breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::Disabled, function->name});
      const Override paused(is_paused_, true);
      const Override eager(run.manner, {});
      return enter(run, callee, arguments);
    }
    if (const eval::Instance* module = eval::as_module(callee)) check_module(*module);
    auto* const cls = callee->as<eval::Class>();
    if (cls && cls->derives_from("torch.autograd.Function")) return apply(*cls, arguments);
    if (cls == nullptr || !cls->is_module) return nullptr;
    Value built = cls->layer ? call_plainly(run, cls, arguments) : enter(run, cls, arguments);
    const auto is_parameter = [](const eval::Member& member) {
      return member.role == eval::Member::Role::Parameter && member.value->is<eval::Tensor>();
    };
    const eval::Instance* const module = eval::as_module(built);
    if (module && cls->layer && std::ranges::any_of(module->attributes.all, is_parameter))
      breaks(run.in.here, BreakOnOperation{Operation::NewParameter});
    return built;
  }

  void on_index(const eval::Tensor& index, bool is_read) override {
    const TensorFacts& facts = index.contents;
    if (is_paused_) return;
    if (eval::is_mask(facts) && facts.element == TensorFacts::Element::Int) {
      if (is_read) breaks(run.in.here, BreakOnOperation{Operation::ByteMask});
    } else if (eval::is_mask(facts)) {
      if (is_read && !is_whole_) breaks(run.in.here, BreakOnOperation{Operation::Selection});
    } else if (is_read && facts.shape && facts.shape->empty()) {
      const Sources sources = sources_of(run, index);
      if (sources.has(Sources::Input | Sources::Weights | Sources::Random)) {
        breaks(run.in.here, BreakOnOperation{Operation::TensorIndex});
      } else if (sources.has(unread)) {
        may_break("an index that is a tensor of one number");
      }
    }
  }

  void on_attribute(Value object, std::string_view name) override {
    if (is_paused_) return;
    if (const eval::Instance* module = eval::as_module(object)) check_recurrent(*module);
    if (eval::opaque_as<eval::Array>(object) && name == "dtype")
      breaks(run.in.here, BreakOnOperation{Operation::NumPy});
    if (object == backward_context_ && name == "saved_variables")
      breaks(run.in.here, BreakOnOperation{Operation::Backward});
  }

  void on_store(Value object, std::string_view name, Value /*value*/) override {
    if (!is_paused_ && object->is<eval::Tensor>() && name == "requires_grad")
      breaks(run.in.here, BreakOnOperation{Operation::RequiresGradient});
  }

 private:
  void breaks(Span span, std::any facts) {
    is_whole_ ? refuse(run, span, std::move(facts)) : warn(run, span, std::move(facts));
  }

  /// Without `fullgraph`, a break that we miss changes no verdict.
  void may_break(std::string_view what, Span span = {}) {
    if (is_whole_) doubt(run, fmt::format("we cannot tell whether Dynamo follows {}", what), span);
  }

  /// Whether Dynamo goes on with a symbol, or with a check in the graph.
  bool is_followed(const Read& read) const {
    switch (read.demand) {
      case Demand::Assertion:
        return read.is_plain_assertion;
      case Demand::Extreme:
      case Demand::Length:
        return true;
      case Demand::Array:
        return last_call_ == "torch.Tensor.numpy";
      case Demand::Rounding:
        return !read.is_of_tensor;
      case Demand::Math:
        return !read.is_of_tensor && has_symbolic_form(last_call_);
      // Numbers are only kept in the graph where it must be whole.
      case Demand::Item:
      case Demand::Number:
        return (is_whole_ || !read.is_of_tensor) && last_call_ != "torch.nn.functional.one_hot";
      case Demand::List:
        return is_whole_ && read.symbol.element == TensorFacts::Element::Int;
      default:
        return false;
    }
  }

  /// Whether the length of what it makes is an item of an array, which Dynamo takes for a tensor.
  bool counts_by_array(const LibraryCall& call) const {
    const bool is_spaced = call.name == "numpy.linspace";
    Value count =
        call.arguments.get(is_spaced ? 2 : std::min<size_t>(call.arguments.size() - 1, 1), "num");
    return count && count->is<eval::Int>() && count->as<eval::Int>()->is_numpy &&
           count->serial >= run.first_serial && has_read_array_;
  }

  /// torch has its own `_sym_sqrt` and so on for the functions of `math` that take a symbol.
  bool has_symbolic_form(std::string_view function) const {
    const std::string_view name = last_name(function);
    return is_among(name, "pow isfinite isinf isnan") ||
           run.in.release().find("torch._sym_" + std::string(name)) != nullptr;
  }

  Value check_python_call(const LibraryCall& call) {
    const std::string_view name = last_call_ = call.name;
    const eval::Arguments& arguments = call.arguments;
    if (is_among(name, "random.random random.randint random.randrange random.uniform")) {
      // Dynamo draws these anew for each call, and feeds them to the graph.
      const bool is_float = is_among(name, "random.random random.uniform");
      return make_symbol(
          run, {.origin = run.in.here,
                .sources = {Sources::Random},
                .element = is_float ? TensorFacts::Element::Float : TensorFacts::Element::Int});
    }
    const bool has_array = std::ranges::any_of(leaves_of(arguments), eval::opaque_as<eval::Array>);
    has_read_array_ |= name == "numpy.array";
    Value replaces = arguments.get(2, "replace");
    const bool is_careful_choice = name == "numpy.random.choice" &&
                                   (!eval::is_absent(arguments.get(3, "p")) ||
                                    (replaces && eval::known_truth(run.in, replaces) == false));
    if (is_careful_choice ||
        (name == "builtins.sorted" && eval::opaque_as<eval::Array>(arguments[0])) ||
        (is_among(name, "numpy.arange numpy.linspace") && counts_by_array(call))) {
      breaks(run.in.here, BreakOnOperation{Operation::NumPy});
    } else if (name.starts_with("numpy.random.") || (name.starts_with("numpy.") && has_array)) {
      may_break(fmt::format("`{}`", name));
    } else if (name == "builtins.isinstance" && arguments[0]->is<eval::Tensor>() &&
               eval::is_external(arguments[1], "torch.autograd.Variable") &&
               run.in.version() >= first_to_refuse_variable_test) {
      breaks(run.in.here, BreakOnOperation{Operation::VariableTest});
    }
    return nullptr;
  }

  Value check_operation(const LibraryCall& call) {
    const eval::Operation& operation = *call.operation;
    const torch::Traits& traits = *operation.traits;
    const std::string_view name = last_call_ = call.name;
    Value wants_gradient = operation.arguments.keyword("requires_grad");
    const bool is_factory = (!operation.input() || traits.ignores(0)) && operation.is_probed;
    if (name == "torch.nn.Parameter") {
      Value is_trained = call.arguments.get(1, "requires_grad");
      if (is_trained == nullptr || eval::known_truth(run.in, is_trained) == true)
        breaks(run.in.here, BreakOnOperation{Operation::NewParameter});
    } else if (is_factory && wants_gradient && eval::known_truth(run.in, wants_gradient) == true) {
      breaks(run.in.here, BreakOnOperation{Operation::RequiresGradient});
    } else if (traits.selects && !is_whole_) {
      breaks(run.in.here, BreakOnOperation{Operation::Selection});
    } else if (torch::element_type_named(name) && operation.arguments.size() > 0 &&
               eval::opaque_as<eval::Array>(operation.arguments[0])) {
      breaks(run.in.here, BreakOnOperation{Operation::NumPy});
    } else if (name == "torch.Tensor.data_ptr") {
      may_break("`data_ptr`");
      return run.in.integer({});
    } else if (operation.arguments.keyword("out") ||
               is_among(name,
                        "torch.Tensor.requires_grad_ torch.Tensor.register_hook "
                        "torch.Tensor.to_sparse torch.autograd.grad") ||
               takes_unknown_size(run, operation)) {
      may_break(fmt::format("this call of `{}`", name));
    }
    return nullptr;
  }

  void check_recurrent(const eval::Instance& module) {
    const auto is_refused = [&](const eval::Class* cls) {
      return cls->layer && torch::is_skipped_by_dynamo(cls->name, run.in.version());
    };
    if (std::ranges::any_of(module.cls->mro, is_refused) && refused_layers_.insert(&module).second)
      breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::Recurrent, module.cls->name});
  }

  /// It has no Python for Dynamo to read, so older releases just call it.
  void check_scripted_root(const eval::Instance& root) {
    if (root.cls->derives_from("torch.jit.ScriptModule"))
      return may_break("a subclass of `ScriptModule`");
    const bool is_refused = root.is_traced ? is_whole_ && run.in.version() >= first_to_need_a_frame
                                           : run.in.version() >= first_to_refuse_script_module;
    if (is_refused)
      refuse(run, run.request.call, BreakOnCall{BreakOnCall::Kind::ScriptedRoot, root.cls->name});
  }

  void check_module(const eval::Instance& module) {
    check_recurrent(module);
    if (module.backward_hook)
      breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::BackwardHook, module.cls->name});
    if (eval::is_compiled_instance(module))
      breaks(run.in.here, BreakOnCall{BreakOnCall::Kind::Scripted, module.cls->name});
  }

  /// Where gradients are needed, Dynamo reads `backward` at once.
  Value apply(eval::Class& function, const eval::Arguments& arguments) {
    eval::Interpreter& in = run.in;
    Value context = function_context(in);
    Value result = apply_function(in, function, context, arguments);
    const Values inputs = leaves_of(arguments);
    if (std::ranges::none_of(inputs, eval::needs_gradient)) {
      if (sources_of(run, inputs).has(Sources::Weights | Sources::Unseen))
        follow_backward(function, context, result, false);
    } else if (!function.find("backward")) {
      breaks(in.here, BreakOnOperation{Operation::Backward});
    } else {
      follow_backward(function, context, result, true);
    }
    return result;
  }

  void follow_backward(eval::Class& function, Value context, Value result, bool is_certain) {
    if (!function.find("backward") || function.find("setup_context"))
      return may_break("the `backward` of this function");
    std::vector<Value> given = result->is<eval::Tuple>() ? parts_of(result) : std::vector{result};
    given.insert(given.begin(), context);
    const size_t earlier = run.outcome.findings.size();
    const Override inside(backward_context_, context);
    eval::call(run.in, eval::get_attribute(run.in, &function, "backward"), given);
    for (Finding& finding : std::span(run.outcome.findings).subspan(earlier)) {
      if (!is_certain && finding.is_certain_refusal())
        finding.condition = "if gradients are needed";
    }
  }

  bool is_whole_;
  /// The code that is running is left to Python.
  bool is_paused_ = false;
  /// The library's function that was called last, and so the one that reads a value.
  std::string_view last_call_;
  bool has_read_array_ = false;
  Value backward_context_ = nullptr;
  std::unordered_set<const eval::Instance*> refused_layers_;
};

}  // namespace

Outcome check_compile(eval::Interpreter& in, const Request& request) {
  const auto undetermined = [&](std::string reason) {
    return Outcome{.doubts = {{std::move(reason), request.call}}};
  };
  if (!torch::is_dynamo_probed(in.version())) {
    return undetermined(
        fmt::format("what `torch.compile` follows on torch {} is not known", in.version().str()));
  }
  if (request.subject->is<eval::Class>() && request.options == nullptr) return {};
  Value given = request.options ? request.options->keyword("fullgraph") : nullptr;
  const std::optional<bool> is_whole =
      given ? eval::known_truth(in, given) : request.options == nullptr;
  if (!is_whole) return undetermined("we cannot tell whether `fullgraph` is set");
  return follow_paths(in, request,
                      [&](Run& run) { return std::make_unique<CompilePolicy>(run, *is_whole); });
}

}  // namespace scriptlint::targets
