#include "analyzer/judge/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/properties.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/judge/findings.h"
#include "analyzer/project/project.h"
#include "analyzer/targets/compile/compile.h"
#include "analyzer/targets/export/export.h"
#include "analyzer/targets/mobile/mobile.h"
#include "analyzer/targets/trace/findings.h"
#include "analyzer/targets/trace/trace.h"
#include "analyzer/targets/tvm/tvm.h"

namespace scriptlint::judging {
namespace {

using eval::Value;
using Stage = eval::CompilerCall::Stage;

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
    return Doubt{fmt::format("what is compiled here is not known, since {}", unknown->doubt.reason),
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

void refuse_raising_properties(eval::Interpreter& in, const eval::CompilerCall& call,
                               Outcome& outcome) {
  // Without a call, the user may well mean to go through Lightning, or to script a subclass.
  if (!call.arguments || call.api == eval::CompilerCall::Api::Onnx || call.raised) return;
  for (const auto& [module, name, raised, is_of_lightning] :
       eval::raising_properties(in, call.subject)) {
    const std::string property = module->cls->name + "." + name;
    Finding finding{
        .facts = script::PropertyRaises{property, raised.type, raised.message, is_of_lightning},
        .span = is_of_lightning ? call.span : raised.span,
        .chain = {{property, {}}}};
    if (is_of_lightning) {
      const auto version =
          torch::Version::parse(in.project().installed_version("pytorch_lightning lightning"));
      if (!version || *version < torch::Version{1, 8})
        finding.condition = "with Lightning 1.8 or later";
    }
    if (std::ranges::none_of(outcome.findings, std::bind_front(&Finding::is_same_as, &finding)))
      outcome.findings.push_back(std::move(finding));
  }
}

/// Lets the evaluator know what the scripted module has, if all of its code was understood.
void tell_members(eval::Interpreter& in, const eval::CompilerCall& call,
                  script::ScriptResult& result) {
  eval::Compiled* const record = eval::compiled_record(in, *call.result);
  if (record && call.stage == Stage::Script && verdict_of(result.outcome) == Verdict::Compiles)
    record->members = std::move(result.members);
}

/// False where `--target` has given the subject to another compiler than the program does.
bool is_judged_as_compiled(eval::Interpreter& in, const Subject& subject) {
  const eval::Compiled* const record = eval::compiled_record(in, *subject.compiled);
  if (record == nullptr) return false;
  if (record->is_traced()) return subject.target == Target::Trace;
  return subject.target == Target::Script || subject.target == Target::Lite ||
         subject.target == Target::Android;
}

/// Code that we could not follow may have mended or replaced a module, so its refusals are not
/// certain.
void doubt_escaped_modules(Value subject, Outcome& outcome) {
  auto* const root = eval::as_module(subject);
  if (root == nullptr || outcome.findings.empty()) return;
  for (const eval::Instance* module : eval::modules_in(*root)) {
    if (!module->has_escaped && !module->may_be_mended &&
        std::ranges::none_of(module->cls->mro, &eval::Class::has_escaped))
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

tracing::Request request_for(const eval::CompilerCall& call, Target target) {
  const bool is_its_own = target == target_of(call.stage);
  return {.subject = call.subject,
          .call = call.span,
          .options = is_its_own ? call.arguments : nullptr,
          .samples = call.samples,
          .api = is_its_own ? call.api : eval::CompilerCall::Api::Plain,
          .is_mode_known = call.stage != Stage::Script};
}

/// The tracer scripts the methods that are marked for export, with all that they call.
void script_exported_methods(eval::Interpreter& in, eval::Instance& module, Span call,
                             Outcome& outcome) {
  std::vector<std::string> names;
  for (const eval::Class* cls : module.cls->mro) {
    for (const eval::Member& member : cls->members.all) {
      const auto* const function = member.value->as<eval::Function>();
      if (function && function->marking == eval::Function::Marking::Export)
        names.push_back(module.cls->name + "." + member.name);
    }
  }
  if (names.empty() || module.is_scripted || module.is_traced) return;
  Outcome scripted = script::Compiler(in, {.skips_forward = true}).script(module, call).outcome;
  const auto is_exported = [&](const Frame& frame) {
    return std::ranges::count(names, frame.name) > 0;
  };
  for (Finding& finding : scripted.findings) {
    if (std::ranges::any_of(finding.chain, is_exported))
      outcome.findings.push_back(std::move(finding));
  }
  std::ranges::move(scripted.doubts, std::back_inserter(outcome.doubts));
}

void trace(eval::Interpreter& in, const eval::CompilerCall& call, Subject& subject) {
  targets::TraceResult traced = targets::check_trace(in, request_for(call, Target::Trace));
  subject.result.outcome = std::move(traced.outcome);
  subject.when_saved = std::move(traced.when_saved);
  if (eval::Compiled* record = eval::compiled_record(in, *call.result); record && traced.signature)
    record->traced_signature = std::move(traced.signature);
  if (call.stage == Stage::Trace && call.api == eval::CompilerCall::Api::Plain) {
    subject.later.traced = call.subject;
    if (call.samples) subject.later.samples = *call.samples;
  }
  eval::Instance* const root = eval::as_module(call.subject);
  if (root == nullptr || call.api == eval::CompilerCall::Api::Onnx) return;
  for (eval::Instance* module : eval::modules_in(*root))
    script_exported_methods(in, *module, call.span, subject.result.outcome);
}

/// Judges the subject for a phone, if the program or the options send it to one.
void ship(eval::Interpreter& in, Subject& subject, const JudgeOptions& options) {
  using targets::MobileChecks;
  if (subject.later.is_for_lite() && !options.target && subject.target == Target::Script)
    subject.target = Target::Lite;
  MobileChecks checks = subject.target == Target::Lite ? MobileChecks::Lite : MobileChecks::None;
  if (subject.target == Target::Android ||
      (subject.later.traced && options.target == Target::Android))
    checks = MobileChecks::Android;
  if (checks == MobileChecks::None && !subject.later.is_for_mobile()) return;
  subject.java = targets::check_mobile(in, *subject.compiled, subject.span, subject.later, checks,
                                       subject.result);
}

}  // namespace

Target target_of(Stage stage) {
  if (stage == Stage::Graph) return Target::Tvm;
  if (stage == Stage::Trace) return Target::Trace;
  if (stage == Stage::Compile) return Target::Compile;
  return stage == Stage::Export ? Target::Export : Target::Script;
}

std::vector<Target> targets_for(Stage stage, const JudgeOptions& options) {
  const Target target = options.target.value_or(target_of(stage));
  if (target == Target::All && stage != Stage::Graph)
    return {Target::Script, Target::Trace, Target::Export, Target::Compile};
  // A traced model goes to a phone without being scripted.
  const bool is_mobile = target == Target::Lite || target == Target::Android;
  return {target == Target::All || (is_mobile && stage == Stage::Trace) ? target_of(stage)
                                                                        : target};
}

Subject judge_subject(eval::Interpreter& in, script::Compiler& compiler,
                      const eval::CompilerCall& call, Target target, const JudgeOptions& options) {
  Subject subject{name_of(call.subject), call.span};
  subject.target = target;
  subject.compiled = call.result;
  subject.history = after::begin_history(in, call.span);
  subject.classes = classes_in(call.subject);
  subject.is_raised =
      call.subject->is<eval::Unknown>() && call.subject->as<eval::Unknown>()->is_raised;

  if (call.awaits_samples) {
    subject.waiting = {call, *call.arguments};
    return subject;
  }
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
      if (call.stage == Stage::Script) refuse_raising_properties(in, call, subject.result.outcome);
      tell_members(in, call, subject.result);
      break;
    case Target::Export:
      subject.result.outcome = targets::check_export(in, request_for(call, target));
      break;
    case Target::Trace:
      trace(in, call, subject);
      if (call.stage == Stage::Trace) refuse_raising_properties(in, call, subject.result.outcome);
      break;
    case Target::Compile:
      subject.result.outcome = targets::check_compile(in, request_for(call, target));
      break;
    case Target::All:
      break;
    case Target::Tvm:
      subject.result.outcome = targets::check_tvm(in, *call.subject, options.tvm_version);
      break;
  }
  doubt_escaped_modules(call.subject, subject.result.outcome);
  return subject;
}

void note_later_stage(eval::Interpreter& in, Subject& subject, const eval::CompilerCall& call) {
  if (call.subject != subject.compiled) return;
  subject.later.note(call);
  if (is_judged_as_compiled(in, subject))
    after::judge_stage(in, call, subject.result, subject.history);
  if (subject.target != Target::Trace) return;
  std::vector<Finding>& findings = subject.result.outcome.findings;
  if (call.stage != Stage::Save && call.stage != Stage::SaveForLite) return;
  for (Finding& finding : std::exchange(subject.when_saved, {})) {
    std::any_cast<targets::PythonFunctionSaved&>(finding.facts).saved_at = call.span;
    findings.push_back(std::move(finding));
  }
}

void conclude(eval::Interpreter& in, Subject& subject, const JudgeOptions& options) {
  if (auto waiting = std::exchange(subject.waiting, std::nullopt)) {
    auto& [call, arguments] = *waiting;
    call.arguments = &arguments;
    call.awaits_samples = false;
    script::Compiler compiler(in, {options.custom_operators});
    subject.result = judge_subject(in, compiler, call, subject.target, options).result;
  }
  ship(in, subject, options);
  subject.compiled = nullptr;
}

}  // namespace scriptlint::judging
