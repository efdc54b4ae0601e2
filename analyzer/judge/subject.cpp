#include "analyzer/judge/subject.h"

#include <fmt/core.h>

#include <unordered_map>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/judge/findings.h"
#include "analyzer/targets/export/export.h"
#include "analyzer/targets/mobile/mobile.h"
#include "analyzer/targets/tvm/tvm.h"

namespace scriptlint::judging {
namespace {

using eval::Value;
using Stage = eval::CompilerCall::Stage;

/// Android apps ran the full interpreter before this release.
constexpr torch::Version first_with_lite_on_android{1, 9};

std::string name_of(Value subject) {
  if (const auto* function = subject->as<eval::Function>()) return function->name;
  if (const auto* method = subject->as<eval::BoundMethod>()) return name_of(method->function);
  if (subject->is<eval::Unknown>()) return "";
  const std::string name = subject->is<eval::Class>() ? subject->as<eval::Class>()->name
                                                      : eval::python_type_name(*subject);
  return name.substr(name.rfind('.') + 1);
}

std::vector<Span> classes_in(Value subject) {
  std::vector<Span> headers;
  auto* const root = subject->as<eval::Instance>();
  if (root == nullptr) return headers;
  for (const eval::Instance* module : eval::modules_in(*root)) {
    const ast::ClassDef* const definition = module->cls->definition;
    if (definition && (headers.empty() || headers.back() != definition->header))
      headers.push_back(definition->header);
  }
  return headers;
}

/// Why we cannot tell what the subject is, if we cannot.
std::optional<Doubt> unresolved(const eval::CompilerCall& call) {
  if (const auto* unknown = call.subject->as<eval::Unknown>()) {
    return Doubt{fmt::format("what is compiled here is not known, since {}; name it with "
                             "--entry 'package.module:Net(...)'",
                             unknown->doubt.reason),
                 unknown->doubt.span ? unknown->doubt.span : call.span, unknown->doubt.kind,
                 unknown->doubt.subject};
  }
  const auto* const instance = call.subject->as<eval::Instance>();
  return instance && !eval::as_module(call.subject) ? instance->cls->doubt : std::nullopt;
}

script::ScriptResult compile(script::Compiler& compiler, const eval::CompilerCall& call) {
  if (!call.raised) return compiler.script(*call.subject, call.span);
  script::ScriptResult result;
  const eval::Raised& raised = *call.raised;
  if (raised.exception) {
    result.outcome.findings.push_back(
        {.facts = script::PrepareScriptableRaises{raised.type, raised.message},
         .span = raised.span,
         .chain = {{name_of(call.subject) + ".__prepare_scriptable__", {}}}});
  } else {
    // No `raise` statement made it, so the fault may lie in our model of Python.
    result.outcome.doubts.push_back(
        {fmt::format("`__prepare_scriptable__` raises {}", raised.type), raised.span});
  }
  return result;
}

/// Code that we could not follow may have mended or replaced a module, so its refusals are not
/// certain.
void doubt_escaped_modules(Value subject, Outcome& outcome) {
  auto* const root = eval::as_module(subject);
  if (root == nullptr || outcome.findings.empty()) return;
  for (const eval::Instance* module : eval::modules_in(*root)) {
    if (!module->has_escaped && std::ranges::none_of(module->cls->mro, &eval::Class::has_escaped))
      continue;
    const std::string& name = module->cls->name;
    const auto is_its_own = [&](const Frame& frame) {
      return frame.name == name || frame.name.starts_with(name + ".");
    };
    for (Finding& finding : outcome.findings) {
      if (finding.is_certain_refusal() &&
          (module == root || std::ranges::any_of(finding.chain, is_its_own)))
        finding.condition = fmt::format("unless code that we could not follow changes `{}`", name);
    }
  }
}

}  // namespace

Target target_of(Stage stage) {
  if (stage == Stage::Graph) return Target::Tvm;
  return stage == Stage::Export ? Target::Export : Target::Script;
}

Subject judge_subject(eval::Interpreter& in, script::Compiler& compiler,
                      const eval::CompilerCall& call, const JudgeOptions& options) {
  Subject subject{name_of(call.subject), call.span};
  subject.target = options.target.value_or(target_of(call.stage));
  subject.compiled = call.result;
  subject.classes = classes_in(call.subject);
  subject.is_raised =
      call.subject->is<eval::Unknown>() && call.subject->as<eval::Unknown>()->is_raised;

  if (call.stage == Stage::Graph && subject.target != Target::Tvm) {
    subject.result.outcome.doubts.push_back(
        {"only the target `tvm` takes a TensorFlow graph", call.span});
    return subject;
  }
  if (const std::optional<Doubt> doubt =
          call.stage == Stage::Graph ? std::nullopt : unresolved(call)) {
    subject.result.outcome.doubts.push_back(*doubt);
    return subject;
  }
  switch (subject.target) {
    case Target::Script:
    case Target::Lite:
    case Target::Android:
      subject.result = compile(compiler, call);
      break;
    case Target::Export:
      subject.result.outcome = targets::check_export(
          in, *call.subject, call.span, call.stage == Stage::Export ? call.arguments : nullptr);
      break;
    case Target::Tvm:
      subject.result.outcome = targets::check_tvm(in, *call.subject, options.tvm_version);
      break;
  }
  doubt_escaped_modules(call.subject, subject.result.outcome);
  return subject;
}

void note_later_stage(Subject& subject, const eval::CompilerCall& call) {
  if (call.subject != subject.compiled) return;
  if (call.stage == Stage::SaveForLite) subject.later.saved_for_lite = call.span;
  if (call.stage == Stage::OptimizeForMobile) subject.later.optimized_for_mobile = call.span;
  if (call.stage == Stage::Freeze) subject.later.frozen = call.span;
}

void conclude(eval::Interpreter& in, Subject& subject, const JudgeOptions& options) {
  const bool is_for_mobile = subject.later.saved_for_lite || subject.later.optimized_for_mobile;
  if (is_for_mobile && !options.target && subject.target == Target::Script)
    subject.target = Target::Lite;
  const bool is_android = subject.target == Target::Android;
  if (subject.target == Target::Lite ||
      (is_android && (is_for_mobile || in.version() >= first_with_lite_on_android))) {
    const bool is_frozen = subject.later.frozen || subject.later.optimized_for_mobile;
    targets::check_lite(in, *subject.compiled, is_frozen, subject.result);
  }
  if (is_android) targets::check_java_boundary(in, subject.result);
  subject.compiled = nullptr;
}

}  // namespace scriptlint::judging
