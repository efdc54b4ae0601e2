// Some compiled code fails only for the values that it is given. So the call is run on stand-ins,
// as a tracer would run it. The compiler removes an operator whose result is never used, so what a
// failing one gives is marked, and the failure counts once the mark reaches a test or the result.

#include <algorithm>

#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/override.h"
#include "analyzer/targets/after/findings.h"
#include "analyzer/targets/after/stage.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::after {
namespace {

using namespace tracing;
using eval::Tensor;
using script::Pitfall;

bool is_conversion(const Pitfall& pitfall) { return pitfall.kind >= Pitfall::Kind::TensorAsInt; }

/// Whether the parameter is a Tensor that gets None.
bool gets_none(const Stage& stage, const Parameter& parameter, Value input) {
  if (!parameter.type.is(TypeKind::Tensor)) return false;
  if (input) return input->is<eval::None>();
  return std::ranges::any_of(stage.result.pitfalls, [&](const Pitfall& pitfall) {
    return pitfall.kind == Pitfall::Kind::NoneDefault && pitfall.span == parameter.span;
  });
}

/// Nothing if the conversion succeeds, or may.
std::optional<TensorNotANumber::Why> why_no_number(Tensor& tensor, bool to_int, bool is_frozen) {
  using enum TensorNotANumber::Why;
  const TensorFacts& facts = tensor.contents;
  if (facts.shape && !facts.shape->empty()) return HasDimensions;
  if (to_int && facts.element == TensorFacts::Element::Float) return NotInteger;
  return eval::needs_gradient(&tensor) && !is_frozen ? std::optional(NeedsGradient) : std::nullopt;
}

class Rehearsal final : public Policy {
 public:
  Rehearsal(Run& rehearsed, const Stage& stage, const Signature& signature,
            const std::vector<Value>& inputs)
      : Policy(rehearsed), stage_(stage), signature_(signature), inputs_(inputs) {}

  void trace() override {
    if (eval::Instance* root = eval::as_module(stage_.call.result)) forget_uncertain_state(*root);
    eval::CompiledCall running{run.in.frames().call_stack.size(), true};
    const Override entered(run.in.libraries().compiled_call, &running);
    Value result = call_traced(run, run.request.subject, arguments());
    for (Value part :
         leaves_of(result->is<eval::Dict>() ? parts_of(result) : std::vector{result})) {
      const auto* const tensor = part->as<Tensor>();
      if (tensor && !undefined_.contains(tensor) && tensor->contents.sources.has(Sources::Marked))
        confirm();
    }
  }

  bool explains(const eval::Raised& /*raised*/) override { return !run.outcome.findings.empty(); }

  bool on_read(const Read& read) override {
    for (const auto& [tensor, facts] : undefined_) {
      if (read.is_of_tensor && read.symbol.origin == tensor->origin) meet(read.span, facts);
    }
    if (read.demand <= Demand::Assertion && read.symbol.sources.has(Sources::Marked)) confirm();
    return false;
  }

  Value on_library_call(const LibraryCall& call) override {
    check_conversions(call.arguments);
    current_call_ = run.in.here;
    if (call.operation == nullptr) return nullptr;
    const eval::Operation& operation = *call.operation;
    const eval::Arguments& given = operation.arguments;
    for (Value operand : leaves_of(given)) {
      const auto found = undefined_.find(operand->as<Tensor>());
      if (found == undefined_.end() || !operation.traits->gives_tensor) continue;
      const bool is_input = operand == operation.input();
      // Whether or not this fails, what it gives is still undefined.
      if (is_input && operation.traits->may_give_itself) return operand;
      if (needs_defined(operation, operand)) {
        meet(run.in.here, found->second);
      } else {
        give_up();
      }
    }
    return nullptr;
  }

  Value on_call(Value callee, const eval::Arguments& arguments) override {
    const auto* const function = callee->as<eval::Function>();
    // Python gets None back, and converts nothing.
    if (function && function->marking == eval::Function::Marking::Ignore) give_up();
    check_conversions(arguments);
    return nullptr;
  }

  void on_operand(Tensor& operand) override {
    const auto found = undefined_.find(&operand);
    if (found != undefined_.end() && run.in.here != current_call_) meet(run.in.here, found->second);
  }

  void on_result(Tensor& result) override { check_conversion(result, run.in.here); }

 private:
  /// Our copy shares its submodules with the Python model, so what has been done to that since may
  /// not hold for the compiled one. And weights may have been loaded.
  void forget_uncertain_state(eval::Instance& root) {
    eval::Interpreter& in = run.in;
    const eval::Member* const mode = root.attributes.find("training");
    for (eval::Instance* module : eval::modules_in(root)) {
      for (eval::Member& member : eval::modify(in, *module).attributes.all) {
        Value value = member.value;
        eval::forget_numbers(in, value);
        if (member.name == "training") {
          if (!mode || eval::int_of(value) != eval::int_of(mode->value))
            member.value = in.boolean({});
          continue;
        }
        const bool is_newer = module != &root && value->serial > stage_.held.first->serial &&
                              !eval::compiled_record(in, *value);
        const bool may_have_grown =
            !stage_.history.calls.empty() && (value->is<eval::List>() || value->is<eval::Dict>());
        if (is_newer || may_have_grown) member.value = in.unknown("it may have changed");
      }
    }
  }

  eval::Arguments arguments() {
    eval::Arguments arguments{.call = run.request.call};
    for (size_t index = 0; index < inputs_.size(); ++index) {
      const Parameter& parameter = signature_.parameters[index];
      const Override place(run.in.here, parameter.span ? parameter.span : arguments.call);
      Value value = inputs_[index];
      if (gets_none(stage_, parameter, value)) {
        Tensor* const tensor = run.in.tensor();
        tensor->contents.sources = {Sources::Marked};
        undefined_[tensor] = {parameter.name, parameter.span, arguments.call};
        value = tensor;
      } else if (value && (value->is<Tensor>() || value->is<eval::Unknown>()) &&
                 parameter.type.is(TypeKind::Tensor)) {
        const TensorFacts sample = value->is<Tensor>() ? *eval::contents_of(value) : TensorFacts{};
        value = run.in.tensor(
            {.element = sample.element, .shape = sample.shape, .sources = {Sources::Input}});
      } else if (value && value->is<Tensor>() && !parameter.type.contains(TypeKind::Tensor)) {
        value = eval::value_of_type(run.in, parameter.type);
      }
      if (value) arguments.keywords.push_back({value, {}, parameter.name});
    }
    return arguments;
  }

  /// A parameter that is Optional takes an undefined tensor for None.
  static bool needs_defined(const eval::Operation& operation, Value operand) {
    // `diff` takes it for an empty vector, and has nothing to do.
    if (!operation.is_probed || operation.callee->name == "aten::diff") return false;
    if (operand == operation.input()) return true;
    const eval::Arguments& given = operation.arguments;
    const bool is_operator = operation.signature && operation.callee->name.starts_with("aten::");
    for (size_t index = 0; is_operator && index < given.size(); ++index) {
      if (index >= operation.signature->parameters.size()) break;
      const Type& type = operation.signature->parameters[index].type;
      if (given[index] == operand) return type.is(TypeKind::Tensor);
      // `cat` passes over any but the first.
      const std::vector<Value> parts = parts_of(given[index]);
      if (!parts.empty() && parts.front() == operand)
        return type == Type::list(Type(TypeKind::Tensor));
    }
    return false;
  }

  void check_conversions(const eval::Arguments& arguments) {
    for (const auto* some : {&arguments.positional, &arguments.keywords}) {
      for (const eval::Argument& argument : *some) {
        if (auto* tensor = argument.value->as<Tensor>()) check_conversion(*tensor, argument.span);
      }
    }
  }

  void check_conversion(Tensor& tensor, Span expression) {
    for (const Pitfall& pitfall : stage_.result.pitfalls) {
      if (!is_conversion(pitfall) || pitfall.span != expression || first_failure_) continue;
      const auto why = why_no_number(tensor, pitfall.kind == Pitfall::Kind::TensorAsInt,
                                     static_cast<bool>(stage_.held.frozen_at));
      // Once it is a number, we would go on with a tensor where the compiled code has none.
      if (!why) return give_up();
      meet(expression, TensorNotANumber{*why, run.request.call});
      eval::modify(run.in, tensor).contents.sources.add({Sources::Marked});
    }
  }

  /// The operator here fails if it runs.
  void meet(Span span, std::any facts) {
    if (first_failure_) return;
    eval::commit(run.in);
    if (run.in.frames().open_loop.cause) give_up();
    first_failure_ = Finding{.facts = std::move(facts), .span = span, .chain = run.chain};
  }

  void confirm() {
    if (!first_failure_ || has_given_up_) return;
    const Override chain(run.chain, first_failure_->chain);
    refuse(run, first_failure_->span, first_failure_->facts);
    // Nothing after it runs, so no further path is needed.
    eval::raise(run.in, "RuntimeError", "");
  }

  /// From here on, a mark no longer proves anything.
  void give_up() { has_given_up_ |= !first_failure_; }

  const Stage& stage_;
  const Signature& signature_;
  const std::vector<Value>& inputs_;
  std::unordered_map<const Tensor*, UndefinedTensor> undefined_;
  /// The latest call of a library, whose operands have been looked at with its signature.
  Span current_call_;
  std::optional<Finding> first_failure_;
  bool has_given_up_ = false;
};

}  // namespace

std::optional<Finding> rehearse(const Stage& stage, const Signature& signature,
                                const std::vector<Value>& inputs) {
  bool may_fail = std::ranges::any_of(stage.result.pitfalls, is_conversion);
  for (size_t index = 0; index < inputs.size(); ++index)
    may_fail |= gets_none(stage, signature.parameters[index], inputs[index]);
  if (!may_fail) return std::nullopt;

  Value callee = stage.call.result;
  if (const eval::Instance* module = eval::as_module(callee)) {
    const eval::Member* const method = module->cls->find(stage.call.method);
    if (method == nullptr && stage.call.method != "forward") return std::nullopt;
    if (method) callee = eval::bind_method(stage.in, method->value, callee);
  }
  const Request request{.subject = callee, .call = stage.call.span, .is_mode_known = true};
  Outcome outcome = follow_paths(stage.in, request, [&](Run& run) {
    return std::make_unique<Rehearsal>(run, stage, signature, inputs);
  });
  const auto certain = std::ranges::find_if(outcome.findings, &Finding::is_certain_refusal);
  if (certain == outcome.findings.end()) return std::nullopt;
  return std::move(*certain);
}

}  // namespace scriptlint::after
