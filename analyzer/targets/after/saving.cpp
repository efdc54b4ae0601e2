// What keeps a compiled model from being saved, or from being loaded again.

#include <algorithm>

#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/targets/after/findings.h"
#include "analyzer/targets/after/stage.h"
#include "analyzer/targets/script/findings/hazards.h"

namespace scriptlint::after {
namespace {

using Kind = script::Pitfall::Kind;
using Why = UnloadableArchive::Why;

bool is_in_entry_point(const Stage& stage, Span span, std::string_view name) {
  return std::ranges::any_of(stage.result.entry_points, [&](const script::EntryPoint& entry) {
    return entry.span.contains(span) && (name.empty() || entry.signature.name == name);
  });
}

/// Freezing inlines all that `forward` calls, and folds what the module's attributes decide.
bool is_in_archive(const Stage& stage, const script::Pitfall& pitfall) {
  return !stage.held.frozen_at || is_in_entry_point(stage, pitfall.span, "forward");
}

void report_python_call(const Stage& stage, const script::Pitfall& pitfall) {
  script::PythonCallBlocksSave facts{pitfall.name};
  for (const Finding& finding : stage.result.outcome.findings) {
    const auto* const warned = std::any_cast<script::PythonCallBlocksSave>(&finding.facts);
    if (warned && finding.span == pitfall.span) facts = *warned;
  }
  facts.saved_at = stage.call.span;
  report(stage, pitfall.span, std::move(facts));
}

void report_none_default(const Stage& stage, const script::Pitfall& pitfall) {
  // A function is saved as a module's `forward`, without its defaults.
  if (stage.call.result->is<eval::Function>() && is_in_entry_point(stage, pitfall.span, "")) return;
  for (const Finding& finding : stage.result.outcome.findings) {
    const auto* const undefined = std::any_cast<UndefinedTensor>(&finding.facts);
    if (undefined && undefined->parameter == pitfall.span) return;
  }
  report(stage, pitfall.span, UndefinedTensor{pitfall.name, pitfall.span, stage.call.span, true},
         pitfall.span);
}

/// The names that the text in the archive cannot hold, each as a finding.
std::vector<Finding> unloadable_names(const Stage& stage, Span saved_at) {
  std::vector<Finding> found;
  for (const script::Pitfall& pitfall : stage.result.pitfalls) {
    // A function that is saved by itself is renamed, but its parameters are not.
    const bool is_renamed = stage.call.result->is<eval::Function>() &&
                            stage.call.result->as<eval::Function>()->name == pitfall.name;
    if (pitfall.kind == Kind::NonAsciiName && is_in_archive(stage, pitfall) && !is_renamed)
      found.push_back({UnloadableArchive{Why::NonAsciiName, pitfall.name, saved_at}, pitfall.span});
  }
  eval::Instance* const root = eval::as_module(stage.call.result);
  if (root == nullptr || stage.held.frozen_at) return found;
  for (const eval::Instance* module : eval::modules_in(*root)) {
    for (const eval::Member& member : module->attributes.all) {
      if (member.role != eval::Member::Role::Plain && !module->doubt &&
          !member.value->is<eval::None>() && stage.in.release().is_reserved_word(member.name))
        found.push_back(
            {UnloadableArchive{Why::ReservedWord, member.name, saved_at}, member.assigned_at});
    }
  }
  return found;
}

bool has_convolution(eval::Instance& root) {
  return std::ranges::any_of(eval::modules_in(root), [](const eval::Instance* module) {
    return module->cls->derives_from("torch.nn.Conv2d") ||
           module->cls->derives_from("torch.nn.Conv3d");
  });
}

/// Whoever loads it will fail, though this program may not.
void warn_of_loading(const Stage& stage) {
  std::vector<Finding> warnings = unloadable_names(stage, stage.call.span);
  eval::Instance* const root = eval::as_module(stage.call.result);
  // It hangs on the machine and on the weights' device whether they are converted for MKL-DNN.
  if (stage.held.optimized_at && root && has_convolution(*root) &&
      !stage.in.release().has(torch::Feature::ReloadsOptimizedConvolution))
    warnings.push_back({UnloadableArchive{Why::OptimizedConvolution}, stage.call.span});
  std::vector<Finding>& findings = stage.result.outcome.findings;
  for (Finding& warning : warnings) {
    warning.is_refusal = false;
    const auto is_same = [&](const Finding& each) {
      return each.span == warning.span && each.facts.type() == warning.facts.type();
    };
    if (std::ranges::none_of(findings, is_same)) findings.push_back(std::move(warning));
  }
}

}  // namespace

void judge_saving(const Stage& stage) {
  for (const script::Pitfall& pitfall : stage.result.pitfalls) {
    if (!is_in_archive(stage, pitfall)) continue;
    if (pitfall.kind == Kind::PythonCall) report_python_call(stage, pitfall);
    if (pitfall.kind == Kind::NoneDefault) report_none_default(stage, pitfall);
  }
  warn_of_loading(stage);
}

void judge_loading(const Stage& stage) {
  for (Finding& name : unloadable_names(stage, stage.held.saved_at))
    report(stage, name.span, std::move(name.facts));
}

}  // namespace scriptlint::after
