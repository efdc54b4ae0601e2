// The policy of `torch.export`. Its tensors have shapes but no contents, so whatever needs those
// is refused. The default mode runs the Python itself, and strict mode has Dynamo read it.

#include "analyzer/targets/export/export.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/outcome/verdict.h"
#include "analyzer/source/override.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/export/boundary.h"
#include "analyzer/targets/export/findings.h"

namespace scriptlint::targets {
namespace {

using namespace tracing;
using Element = TensorFacts::Element;

constexpr torch::Version first_with_export{2, 1};
constexpr torch::Version first_lenient_by_default{2, 8};
constexpr torch::Version first_to_refuse_raw_data{2, 10};
constexpr torch::Version first_with_symbolic_indices{2, 14};
/// Older releases refuse all that the newer do, and more that we do not model.
constexpr torch::Version first_confirmed{2, 10};

/// What export makes into tensors without contents.
constexpr int faked = Sources::Input | Sources::Weights | Sources::Random | Sources::Generated;

class ExportPolicy final : public Policy {
 public:
  ExportPolicy(Run& traced, bool is_strict) : Policy(traced), is_strict_(is_strict) {
    run.manner = {.is_compiling = true,
                  .is_exporting = true,
                  .is_dynamo = is_strict,
                  .is_for_onnx = run.request.api == eval::CompilerCall::Api::Onnx};
  }

  void trace() override {
    Value subject = run.request.subject;
    const eval::Instance* const module = eval::as_module(subject);
    is_in_scripted_module_ = module && eval::is_compiled_instance(*module);
    Value result = call_traced(run, subject, inputs());
    // A function is one step of a model, and may give its caller anything.
    if (module) check_flattens(run, result, true, place_of_result(run, subject, result));
    for (const StateChange& change : lasting_changes(run)) {
      const bool is_buffer = change.before.role == eval::Member::Role::Buffer;
      const Override chain(run.chain, change.chain);
      if (is_strict_ || !is_buffer)
        warn(run, change.span, LostState{change.before.name, is_buffer, change.before.assigned_at});
    }
  }

  bool on_read(const Read& read) override {
    const Demand demand = read.demand;
    const std::optional<bool> is_hidden = hides(read);
    if (is_hidden == false) {
      if (demand == Demand::Array) doubt(run, "NumPy is given a tensor");
      return false;
    }
    const bool is_int = read.symbol.element == Element::Int;
    if (demand == Demand::List && is_strict_ && !is_int)
      doubt(run, "strict mode lists only a tensor of ints");
    if (demand == Demand::Item || demand == Demand::List) return true;
    if (demand == Demand::Rounding && !read.is_of_tensor) return true;
    // Export has its own `max` and `min`, for tensors and for ints.
    if (demand == Demand::Extreme && (read.is_of_tensor || is_int)) return true;
    if (demand == Demand::Ordering || demand == Demand::Inspection) {
      doubt(run, "this may look at values that export does not know");
      return false;
    }
    // The default mode finds a bare `assert` in the bytecode, and makes it a check.
    if (!is_strict_ && read.is_plain_assertion && !read.has_message && !read.is_of_tensor &&
        read.symbol.hangs_on_contents()) {
      if (run.in.version() < first_with_symbolic_indices)
        doubt(run, "export may refuse this `assert`");
      return true;
    }
    if (is_strict_ && is_followed_in_strict(read)) {
      if (demand == Demand::Array) doubt(run, "strict mode follows only a part of NumPy");
      if (demand == Demand::Math) doubt(run, "strict mode follows only some functions of `math`");
      return true;
    }
    if (is_hidden && !(demand == Demand::Extreme && read.symbol.element == Element::Unknown)) {
      refuse_read(read);
    } else {
      doubt(run,
            fmt::format("we cannot tell whether export knows the value of {}",
                        eval::quoted(read.span.text())),
            read.span);
    }
    return false;
  }

  Value on_library_call(const LibraryCall& call) override {
    if (is_strict_) doubt_in_strict_mode(call);
    const eval::Operation* const operation = call.operation;
    if (operation && !is_strict_) check_in_default_mode(call);
    if (operation == nullptr || operation->arguments.size() == 0) return nullptr;
    if (operation->layer && operation->arguments[0]->is<eval::Opaque>() &&
        eval::qualified_type_name(*operation->arguments[0]) ==
            "torch.nn.utils.rnn.PackedSequence") {
      refuse(run, run.in.here, UntraceableCall{UntraceableCall::Kind::PackedSequence});
    }
    if (takes_unknown_size(run, *operation))
      doubt(run,
            fmt::format("`{}` is given a size or number that export does not know", call.name));
    return nullptr;
  }

  Value on_call(Value callee, const eval::Arguments& arguments) override {
    const auto* const cls = callee->as<eval::Class>();
    if (is_strict_ && cls && cls->is_module)
      doubt(run, "strict mode cannot build a layer that has parameters");
    const eval::Instance* const module = eval::as_module(callee);
    if (module == nullptr || !eval::is_compiled_instance(*module) || is_in_scripted_module_)
      return nullptr;
    if (module->is_traced && !is_strict_)
      return doubt_if_unknown(run, run.in.unknown("the graph of a traced module is not known"));
    refuse(run, run.in.here, ScriptedModule{module->cls->name, false, module->origin});
    // What it would do once it is no longer scripted is the user's next question.
    const Override inside(is_in_scripted_module_, true);
    return enter(run, callee, arguments);
  }

  /// The default mode takes a raw alias for a constant, and then finds that it has no contents.
  void on_operand(eval::Tensor& operand) override {
    const Span alias = operand.contents.raw_alias;
    if (alias && !is_strict_ && run.in.version() >= first_to_refuse_raw_data)
      refuse(run, alias, UntraceableCall{UntraceableCall::Kind::RawData});
  }

  void on_index(const eval::Tensor& index, bool is_read) override {
    const TensorFacts& facts = index.contents;
    if (is_read && eval::is_mask(facts) && facts.element == Element::Int) {
      refuse(run, run.in.here, UntraceableCall{UntraceableCall::Kind::ByteMask});
    } else if (facts.shape && facts.shape->empty() && !eval::is_mask(facts) &&
               (is_strict_ || run.in.version() < first_with_symbolic_indices)) {
      doubt(run, "export may refuse an index that is a tensor of one number");
    }
  }

  void on_attribute(Value object, std::string_view /*name*/) override {
    const eval::Instance* const module = eval::as_module(object);
    if (module && eval::is_compiled_instance(*module) && !is_in_scripted_module_ && is_strict_)
      doubt(run, "strict mode may refuse any use of a ScriptModule");
  }

  void on_store(Value object, std::string_view name, Value value) override {
    const eval::Instance* const module = eval::as_module(object);
    if (object->is<eval::Tensor>() && name == "data") report_operands(run, {value});
    const eval::Member* const member = module ? module->attributes.find(name) : nullptr;
    if (member && member->role == eval::Member::Role::Buffer &&
        value->is<eval::Tensor>() != member->value->is<eval::Tensor>()) {
      doubt(run, "export may refuse a buffer that becomes, or stops being, None");
    }
  }

  void on_assumed_instance(const eval::Class& cls) override {
    check_class(run, cls, false, run.in.here);
  }

 private:
  eval::Arguments inputs() {
    const Request& request = run.request;
    eval::Arguments given = traced_inputs(run);
    Value shapes = request.options ? request.options->keyword("dynamic_shapes") : nullptr;
    if (request.samples == nullptr) {
      if (!eval::is_absent(shapes)) doubt(run, "the sample inputs are not known", request.call);
      return given;
    }
    for (const auto* some : {&given.positional, &given.keywords}) {
      for (const eval::Argument& input : *some) check_flattens(run, input.value, false, input.span);
    }
    declare_dynamic_sizes(run, given, shapes);
    return given;
  }

  /// Whether export lacks the value. Nothing if we cannot tell.
  std::optional<bool> hides(const Read& read) const {
    const Symbol& symbol = read.symbol;
    const Sources sources = symbol.sources;
    const bool is_test = read.demand == Demand::Branch || read.demand == Demand::Assertion;
    if (!symbol.is_certain) return std::nullopt;
    if (symbol.kind == Symbol::Kind::DeclaredSize || sources.has(faked)) return true;
    if (sources.has(Sources::GuessedInput | Sources::Unseen | Sources::Size)) return std::nullopt;
    // The default mode computes with a literal, and reads a stored tensor. But a test of that
    // computes `!= 0`, which hides it. A literal may lend its value to what it is combined with.
    if (is_strict_) {
      const bool is_sure = sources.has(Sources::Stored) || (is_test && read.is_of_tensor);
      return is_sure ? std::optional(true) : std::nullopt;
    }
    if (!sources.has(Sources::Stored)) return false;
    if (sources.has(Sources::Literal)) return std::nullopt;
    return is_test && read.is_of_tensor;
  }

  static bool is_conversion(Demand demand) {
    return demand != Demand::Branch && demand != Demand::Assertion && demand != Demand::LoopCount &&
           demand != Demand::Index;
  }

  /// Strict mode goes on with a symbol, and turns a plain assertion into a check at run time.
  static bool is_followed_in_strict(const Read& read) {
    return is_conversion(read.demand) ||
           (read.is_plain_assertion && read.symbol.kind != Symbol::Kind::DeclaredSize);
  }

  void refuse_read(const Read& read) {
    const Symbol& symbol = read.symbol;
    if (symbol.kind == Symbol::Kind::DeclaredSize) {
      refuse(run, read.span,
             DynamicSizeFixed{read.demand, std::string(symbol.dimension), symbol.origin},
             fmt::format("while `{}` is declared dynamic", symbol.dimension));
      return;
    }
    const bool is_size = symbol.kind == Symbol::Kind::SelectionSize;
    const bool may_be_settled = !run.checks.empty() && read.demand != Demand::Array;
    std::string condition = may_be_settled ? "unless `torch._check` settles it" : "";
    if (is_conversion(read.demand)) {
      refuse(run, read.span, ContentsConverted{read.demand, is_size, symbol.origin, true},
             std::move(condition));
    } else {
      refuse(run, read.span, DataDependentFlow{read.demand, is_size, symbol.origin, read.tested()},
             std::move(condition));
    }
  }

  /// A distribution tests its parameters when it is made, and a value when it is given one.
  void check_distribution(const LibraryCall& call) {
    const bool is_given_value = call.name == "torch.distributions.Distribution.log_prob";
    const auto* const made =
        is_given_value ? eval::opaque_as<eval::Native>(call.arguments[0]) : nullptr;
    const eval::Member* const own = made ? made->attributes.find("_validate_args") : nullptr;
    Value validates = own ? own->value : call.arguments.keyword("validate_args");
    const bool is_method = call.name.starts_with("torch.distributions.Distribution.");
    if ((is_method && !is_given_value) || (validates && eval::int_of(validates) == 0)) return;
    Values tensors = leaves_of(call.arguments);
    tensors.erase_if([](Value each) { return !each->is<eval::Tensor>(); });
    if (!sources_of(run, tensors).has(faked)) return;
    const torch::Symbol* const cls = run.in.release().find(made ? made->type_name : call.name);
    const bool is_sure =
        !validates && !run.in.libraries().may_skip_validation && cls && cls->is_class &&
        call.arguments.size() < 3 &&
        std::ranges::none_of(call.arguments.positional, eval::opaque_as<eval::Native>,
                             [&](const eval::Argument& each) {
                               return each.value == made ? tensors[0] : each.value;
                             });
    refuse(run, run.in.here, UntraceableCall{UntraceableCall::Kind::Distribution},
           is_sure ? "" : "if it checks its arguments");
  }

  /// What the default mode cannot do, whatever the tensors hold.
  void check_in_default_mode(const LibraryCall& call) {
    const eval::Arguments& arguments = call.operation->arguments;
    if (call.name.starts_with("torch.distributions.")) return check_distribution(call);
    const bool takes_list = is_among(call.name, "torch.tensor torch.as_tensor") ||
                            call.name == "torch.nn.utils.rnn.pack_padded_sequence";
    Value data = takes_list ? arguments.get(call.name.ends_with("sequence") ? 1 : 0) : nullptr;
    const bool is_array = call.name == "torch.Tensor.numpy" && call.operation->input();
    if (is_array) {
      refuse(run, run.in.here, ContentsConverted{Demand::Array, false, arguments[0]->origin, true});
    }
    for (Value item : data&& eval::items_of(*data) ? leaves_of({data}) : Values{}) {
      const std::optional<Symbol> symbol = symbol_in(run, item);
      const bool needs_value = item->is<eval::Tensor>() || data != arguments[0];
      if (symbol && needs_value && symbol->hangs_on_contents())
        on_read({*symbol, Demand::Number, run.in.here, item->is<eval::Tensor>()});
    }
  }

  void doubt_in_strict_mode(const LibraryCall& call) {
    if (is_among(call.name, "torch.jit.fork torch.jit._fork")) {
      refuse(run, run.in.here, UntraceableCall{UntraceableCall::Kind::Fork});
    } else if (call.name.starts_with("random.") ||
               torch::is_skipped_by_dynamo(call.name, torch::known_releases().back()->version()) ||
               is_among(call.name, "torch.utils.checkpoint.checkpoint torch.nn.Parameter")) {
      doubt(run, fmt::format("strict mode may refuse `{}`", call.name));
    }
  }

  bool is_strict_;
  bool is_in_scripted_module_ = false;
};

}  // namespace

Outcome check_export(eval::Interpreter& in, const Request& request) {
  const Span call = request.call;
  const auto undetermined = [&](std::string reason) {
    return Outcome{.doubts = {{std::move(reason), call}}};
  };
  if (in.version() < first_with_export)
    return undetermined(fmt::format("torch {} has no `torch.export`", in.version().str()));
  // A class that the project scripts is plain Python to export, and is followed where it is used.
  if (request.subject->is<eval::Class>() && request.options == nullptr) return {};
  const eval::Instance* const module = eval::as_module(request.subject);
  if (module == nullptr && (request.options || !function_of(request.subject)))
    return undetermined("we cannot tell which module is exported here");

  const bool is_for_onnx = request.api == eval::CompilerCall::Api::Onnx;
  std::optional is_strict = in.version() < first_lenient_by_default && !is_for_onnx;
  if (Value strict = request.options ? request.options->keyword("strict") : nullptr)
    is_strict = eval::known_truth(in, strict);
  if (!is_strict) return undetermined("we cannot tell whether this export is strict");

  const auto follow = [&](bool strict) {
    return follow_paths(in, request,
                        [&](Run& run) { return std::make_unique<ExportPolicy>(run, strict); });
  };
  Outcome outcome = follow(*is_strict);
  // The ONNX exporter goes on to strict mode where the default mode fails.
  if (is_for_onnx && verdict_of(outcome) == Verdict::Fails) {
    Outcome second = follow(true);
    if (verdict_of(second) != Verdict::Fails) outcome = std::move(second);
  }
  if (module && (eval::is_compiled_instance(*module) ||
                 module->cls->derives_from("torch.jit.ScriptModule"))) {
    outcome.findings.insert(outcome.findings.begin(),
                            {ScriptedModule{module->cls->name, true, module->origin}, call});
  }
  if (in.version() < first_confirmed) {
    outcome.doubts.push_back(
        {fmt::format("before torch {}, export refuses more than we check", first_confirmed.str()),
         call});
    for (Finding& finding : outcome.findings) {
      if (is_for_onnx && finding.is_certain_refusal())
        finding.condition = "unless the exporter falls back to tracing";
    }
  }
  return outcome;
}

}  // namespace scriptlint::targets
