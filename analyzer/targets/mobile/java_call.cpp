// Follows one call from Java through the model, and back.

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/stages.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::targets {
namespace {

using eval::Value;

constexpr int deepest_result = 8;
/// They keep the type of their input, which the evaluator loses with a shape that it cannot tell.
constexpr std::string_view rearrangements =
    "aten::t aten::transpose aten::permute aten::expand aten::repeat aten::reshape aten::flatten "
    "aten::squeeze aten::unsqueeze aten::contiguous";

/// A value that a trace takes or gives is a tensor, or a container of them.
Type traced_type(Value value, int depth = 0) {
  if (value->is<eval::Tensor>()) return Type(TypeKind::Tensor);
  std::vector<Type> parts;
  for (Value part : tracing::parts_of(value)) {
    if (depth < deepest_result) parts.push_back(traced_type(part, depth + 1));
  }
  if (parts.empty()) return {};
  if (value->is<eval::List>()) return Type::list(parts.front());
  if (value->is<eval::Dict>()) return Type::dict(Type(TypeKind::Str), parts.front());
  return eval::sequence_of(value) ? Type::tuple(std::move(parts)) : Type();
}

/// Empty for the elements that Java has.
std::string_view element_without_form(const TensorFacts& facts) {
  if (facts.element == TensorFacts::Element::Bool) return "bool";
  if (facts.element_bytes != 2) return "";
  return facts.element == TensorFacts::Element::Float ? "16-bit float" : "16-bit int";
}

bool moves_to_cuda(const tracing::LibraryCall& call) {
  Value device = call.arguments.keyword("device");
  if (device == nullptr && call.name == "torch.Tensor.to") device = call.arguments.get(1);
  const std::string* const name = device ? eval::text_of(device) : nullptr;
  return call.name == "torch.Tensor.cuda" || (name && name->starts_with("cuda"));
}

class CallFromJava final : public tracing::Policy {
 public:
  CallFromJava(tracing::Run& traced, const Signature* signature, AndroidRuntime runtime,
               Signature& seen)
      : Policy(traced), signature_(signature), runtime_(runtime), seen_(seen) {}

  void trace() override {
    eval::Arguments inputs = traced_inputs(run);
    if (signature_) open_defaults(inputs);
    seen_.parameters.clear();
    for (const eval::Argument& input : inputs.positional) {
      const std::string_view text = input.span.text();
      const bool is_parameter = input.span && input.span != inputs.call;
      seen_.parameters.push_back(
          {std::string(is_parameter ? text.substr(0, text.find_first_of(":= ")) : "input"),
           traced_type(input.value)});
    }
    Value result = call_traced(run, run.request.subject, inputs);
    seen_.result = traced_type(result);
    check_result(result, place_of_result(run, run.request.subject, result), 0);
  }

  bool on_read(const tracing::Read& /*read*/) override { return false; }

  Value on_library_call(const tracing::LibraryCall& call) override {
    if (call.name == "torch.jit.is_scripting") return run.in.boolean(signature_ != nullptr);
    if (call.operation == nullptr) return nullptr;
    // A trace keeps only the operators that its result needs, and is loaded onto the CPU.
    OperatorOnAndroid known = operator_on_android(call.name, runtime_);
    if (!signature_ && known.condition.empty()) known.condition = "if the trace keeps this call";
    if (!known.failure.empty()) {
      refuse(run, run.in.here,
             MissingOnAndroid{MissingOnAndroid::Kind::Operator, std::string(call.name),
                              std::string(known.failure)},
             known.condition);
    } else if (signature_ && moves_to_cuda(call)) {
      refuse(run, run.in.here, MissingOnAndroid{MissingOnAndroid::Kind::Cuda});
    } else if (!known.element.empty()) {
      odd_results_.emplace_back(run.in.here, known.element);
    } else if (call.operation->input() && is_among(call.operation->callee->name, rearrangements)) {
      const std::string_view element = odd_element(*call.operation->input());
      if (!element.empty()) odd_results_.emplace_back(run.in.here, element);
    }
    return nullptr;
  }

 private:
  /// The app may give what Python leaves to its default, and so take another branch.
  void open_defaults(eval::Arguments& inputs) {
    for (const Parameter& parameter : signature_->parameters) {
      Value open = nullptr;
      if (parameter.type.is(TypeKind::Bool)) open = run.in.boolean({});
      if (parameter.type.is(TypeKind::Int)) open = run.in.integer({});
      if (parameter.type.is(TypeKind::Str)) open = run.in.string({});
      if (open && parameter.has_default)
        inputs.keywords.push_back({open, parameter.span, parameter.name});
    }
  }

  std::string_view odd_element(const eval::Tensor& tensor) const {
    for (const auto& [call, element] : odd_results_) {
      if (call == tensor.origin) return element;
    }
    return element_without_form(tensor.contents);
  }

  void check_tensor(const eval::Tensor& tensor, Span returned) {
    const std::string_view element = odd_element(tensor);
    if (element.empty()) return;
    refuse(run, returned.contains(tensor.origin) ? tensor.origin : returned,
           NoJavaForm{"", Type(TypeKind::Tensor), std::string(element)});
  }

  void check_result(Value value, Span returned, int depth) {
    if (const auto* tensor = value->as<eval::Tensor>()) return check_tensor(*tensor, returned);
    const auto* const instance = value->as<eval::Instance>();
    if (signature_ && ((instance && !instance->payload && instance->cls->definition) ||
                       eval::qualified_type_name(*value) == "torch.device"))
      refuse(run, returned, NoJavaForm{});
    const std::vector<Value> parts = tracing::parts_of(eval::unwrap(value));
    const auto is_tensor = [](Value part) { return part->is<eval::Tensor>(); };
    const auto is_set = [&](Value part) { return is_tensor(part) || eval::is_number(part); };
    if (signature_ && value->is<eval::List>() && std::ranges::any_of(parts, eval::is_absent) &&
        std::ranges::any_of(parts, is_set)) {
      refuse(run, returned, NoJavaForm{.is_mixed_list = true},
             eval::sequence_of(value) ? "" : "if the list holds both");
    }
    // A container of unknown length may be empty, but hardly on every call.
    for (Value part : parts) {
      if (depth < deepest_result) check_result(part, returned, depth + 1);
    }
  }

  const Signature* signature_;
  AndroidRuntime runtime_;
  Signature& seen_;
  /// The calls that make tensors of a type that the evaluator has no word for.
  std::vector<std::pair<Span, std::string_view>> odd_results_;
};

}  // namespace

JavaCall follow_java_call(eval::Interpreter& in, Value callee, Span place,
                          const Signature* signature, const Shipment& shipment,
                          AndroidRuntime runtime) {
  JavaCall call{.seen = {"forward"}};
  const tracing::Request request{.subject = callee,
                                 .call = place,
                                 .samples = shipment.samples ? &*shipment.samples : nullptr,
                                 .is_mode_known = runtime.is_lite.has_value()};
  call.findings = tracing::follow_paths(in, request, [&](tracing::Run& run) {
                    return std::make_unique<CallFromJava>(run, signature, runtime, call.seen);
                  }).findings;
  // A move that hangs on a test is most likely guarded by `is_cuda`.
  std::erase_if(call.findings, [](const Finding& finding) {
    const auto* const missing = std::any_cast<MissingOnAndroid>(&finding.facts);
    return missing && missing->kind == MissingOnAndroid::Kind::Cuda && !finding.condition.empty();
  });
  return call;
}

}  // namespace scriptlint::targets
