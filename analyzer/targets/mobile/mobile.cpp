#include "analyzer/targets/mobile/mobile.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/stages.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::targets {
namespace {

/// Android apps had only the full interpreter before this release.
constexpr torch::Version first_with_lite_on_android{1, 9};

/// Nothing unless each of them is known.
std::optional<std::vector<std::string>> names_in(eval::Value list) {
  std::vector<std::string> names;
  if (eval::is_absent(list)) return names;
  if (eval::sequence_of(list) == nullptr) return std::nullopt;
  for (eval::Value item : *eval::sequence_of(list)) {
    if (eval::text_of(item) == nullptr) return std::nullopt;
    names.push_back(*eval::text_of(item));
  }
  return names;
}

void drop_unpreserved(const std::vector<std::string>& preserved, script::ScriptResult& scripted) {
  std::erase_if(scripted.entry_points, [&](const script::EntryPoint& entry) {
    const std::string& name = entry.signature.name;
    if (name == "forward" || std::ranges::count(preserved, name) > 0) return false;
    std::erase_if(scripted.uses, [&](const script::Use& use) {
      const auto method = std::ranges::find_if(
          use.chain, [](const Frame& frame) { return last_name(frame.name) != frame.name; });
      return method != use.chain.end() && last_name(method->name) == name;
    });
    return true;
  });
}

/// Whether it is compiled for a model to use: a class, a decorated function, or a submodule.
bool is_part_of_model(const Project& project, const eval::Object& compiled, Span call) {
  const auto* const function = compiled.as<eval::Function>();
  if (function && function->definition) {
    for (const ast::Expr* decorator : function->definition->decorators) {
      if (decorator->span.contains(call)) return true;
    }
  }
  const ast::FunctionDef* const caller = function_around(project, call);
  return compiled.is<eval::Class>() || (caller && caller->name.text == "__init__");
}

void add_findings(std::vector<Finding> more, const std::string& condition, Outcome& outcome) {
  for (Finding& finding : more) {
    if (finding.is_certain_refusal()) finding.condition = condition;
    outcome.findings.push_back(std::move(finding));
  }
}

/// Saving the model, and loading it in the app.
void check_loading(eval::Interpreter& in, eval::Object& compiled, bool is_frozen,
                   AndroidRuntime runtime, script::ScriptResult& scripted) {
  if (runtime.is_lite == false) return check_full(in, is_frozen, scripted);
  const size_t first = scripted.outcome.findings.size();
  check_lite(in, compiled, is_frozen, scripted);
  if (runtime.is_lite) {
    if (runtime.version <= first_with_lite_on_android)
      scripted.outcome.doubts.push_back({"the first lite runtime lacks many operators"});
    return;
  }
  std::vector<Finding>& findings = scripted.outcome.findings;
  for (size_t index = first; index < findings.size(); ++index) {
    if (findings[index].is_certain_refusal())
      findings[index].condition = "if it is saved for the lite interpreter";
  }
}

std::vector<Finding> check_entry_point(eval::Interpreter& in, eval::Object& compiled,
                                       const script::EntryPoint& entry, const Shipment& shipment,
                                       AndroidRuntime runtime) {
  std::vector<Finding> findings = check_signature(in.project(), entry, runtime);
  eval::Value callee = &compiled;
  if (eval::as_module(callee))
    callee = eval::attribute_of(in, callee, entry.signature.name, entry.span);
  if (callee == nullptr || !tracing::function_of(callee)) return findings;
  const auto* const declared =
      findings.empty() ? nullptr : std::any_cast<NoJavaForm>(&findings.back().facts);
  const std::optional<size_t> on_result =
      declared && declared->parameter.empty() ? std::optional(findings.size() - 1) : std::nullopt;
  for (Finding& seen :
       follow_java_call(in, callee, entry.span, &entry.signature, shipment, runtime).findings) {
    const auto* const form = std::any_cast<NoJavaForm>(&seen.facts);
    if (form == nullptr || !form->element.empty() || form->is_mixed_list) {
      findings.push_back(std::move(seen));
    } else if (on_result && seen.is_certain_refusal()) {
      // The result does hold what its type allows.
      findings[*on_result].condition.clear();
    }
  }
  return findings;
}

}  // namespace

void Shipment::note(const eval::CompilerCall& later_stage) {
  using Stage = eval::CompilerCall::Stage;
  const Stage stage = later_stage.stage;
  is_saved_for_lite |= stage == Stage::SaveForLite;
  is_saved_in_full |= stage == Stage::Save;
  is_optimized |= stage == Stage::OptimizeForMobile;
  if (stage != Stage::Freeze && stage != Stage::OptimizeForMobile) return;
  is_frozen = true;
  const eval::Arguments& given = *later_stage.arguments;
  if (given.open_spread || is_saved_for_lite) return;
  preserved = names_in(stage == Stage::Freeze ? given.get(1, "preserved_attrs")
                                              : given.get(2, "preserved_methods"));
}

std::vector<JavaMethod> check_mobile(eval::Interpreter& in, eval::Object& compiled, Span call,
                                     const Shipment& shipment, MobileChecks checks,
                                     script::ScriptResult& result) {
  AndroidRuntime runtime{in.version()};
  if (shipment.is_for_lite() || shipment.is_saved_in_full ||
      in.version() < first_with_lite_on_android)
    runtime.is_lite = shipment.is_for_lite();
  const bool is_android = checks == MobileChecks::Android;
  const bool is_saved = shipment.is_for_mobile() || shipment.is_saved_in_full;
  if (is_android && !is_saved && is_part_of_model(in.project(), compiled, call)) return {};

  if (shipment.traced) {
    if (shipment.traced->is<eval::Unknown>()) return {};
    JavaCall traced = follow_java_call(in, shipment.traced, call, nullptr, shipment, runtime);
    if (is_android) add_findings(std::move(traced.findings), "", result.outcome);
    return {java_method(traced.seen)};
  }

  const bool is_module = eval::as_module(&compiled) != nullptr;
  if (shipment.preserved && is_module) drop_unpreserved(*shipment.preserved, result);
  if (checks == MobileChecks::Lite) check_lite(in, compiled, shipment.is_frozen, result);
  if (is_android) check_loading(in, compiled, shipment.is_frozen, runtime, result);
  // A model that is never loaded is never called.
  const bool is_called =
      is_android && !std::ranges::any_of(result.outcome.findings, &Finding::is_certain_refusal);
  std::vector<JavaMethod> methods;
  for (const script::EntryPoint& entry : result.entry_points) {
    JavaMethod& method = methods.emplace_back(java_method(entry.signature));
    if (!is_module) method.name = "forward";
    const bool is_main = method.name == "forward" || result.entry_points.size() == 1;
    if (!is_android) continue;
    add_findings(is_called ? check_entry_point(in, compiled, entry, shipment, runtime)
                           : check_signature(in.project(), entry, runtime),
                 is_main ? "" : fmt::format("if the app calls `{}`", method.name), result.outcome);
  }
  return methods;
}

}  // namespace scriptlint::targets
