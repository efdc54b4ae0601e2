#include "analyzer/targets/after/after.h"

#include <algorithm>
#include <memory>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/torch/misuses.h"
#include "analyzer/project/locations.h"
#include "analyzer/targets/after/stage.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/trace/findings.h"

namespace scriptlint::after {
namespace {

/// Whether the run is still in the branch, loop or function that has compiled the object. Past its
/// end, the code may be meant for the runs that leave the model as it is.
bool is_beside_compiler_call(const Stage& stage) {
  Span block;
  for (const ast::Stmt* around : statements_around(stage.in.project(), stage.history.compiled_at)) {
    if (around->is<ast::If>() || around->is<ast::For>() || around->is<ast::While>() ||
        around->is<ast::Match>() || around->is<ast::FunctionDef>())
      block = around->span;
  }
  return !block || block.contains(stage.call.span) ||
         std::ranges::any_of(stage.in.frames().calls, [&](const eval::Frames::Call& call) {
           return block.contains(call.span);
         });
}

/// Empty if every run that compiles the object gets to this stage.
std::string condition_of(const Stage& stage) {
  const std::vector<Choice>& choices = stage.in.path().choices;
  // The other side of a choice that follows the compiler call is never tried.
  if (choices.size() > stage.history.choices) return "when " + choices.back().description;
  if (stage.history.is_optional && !is_beside_compiler_call(stage))
    return "if the model is compiled on the way here";
  return stage.in.frames().open_loop.cause ? "if the loop around it runs" : "";
}

/// Two kinds of lost member have rules of their own.
void report_misuse(const Stage& stage, const Finding& failure) {
  using Why = eval::LostMember::Why;
  const auto* const lost = std::any_cast<eval::LostMember>(&failure.facts);
  const eval::Compiled* const first = eval::compiled_record(stage.in, *stage.held.first);
  if (lost && lost->why == Why::NotCompiled) {
    report(stage, failure.span, script::MethodNotExported{lost->name, lost->related}, failure.span);
  } else if (lost && lost->why == Why::Field && first->is_traced()) {
    report(stage, failure.span, targets::FieldLost{});
  } else {
    report(stage, failure.span, failure.facts, lost ? failure.span : Span());
  }
}

}  // namespace

void report(const Stage& stage, Span span, std::any facts, Span foretold) {
  Finding failure{.facts = std::move(facts),
                  .span = span,
                  .condition = condition_of(stage),
                  .follows_compiling = true};
  std::vector<Finding>& findings = stage.result.outcome.findings;
  const auto earlier = std::ranges::find_if(findings, [&](const Finding& each) {
    return (foretold && each.span == foretold) ||
           (each.span == span && each.facts.type() == failure.facts.type());
  });
  for (const Finding& each : findings) {
    if (each.warning && each.warning->span == foretold) failure.warning = each.warning;
  }
  if (earlier == findings.end()) {
    failure.is_refusal = failure.condition.empty();
    findings.push_back(std::move(failure));
  } else if (failure.condition.empty() && !earlier->is_refusal) {
    if (earlier->span == span) failure.chain = earlier->chain;
    if (earlier->facts.type() != failure.facts.type())
      failure.warning = std::make_shared<const Finding>(std::move(*earlier));
    *earlier = std::move(failure);
  }
}

History begin_history(eval::Interpreter& in, Span compiled_at) {
  return {compiled_at, in.path().choices.size(), !in.path().answers.empty()};
}

void judge_stage(eval::Interpreter& in, const eval::CompilerCall& call,
                 script::ScriptResult& result, History& history) {
  const auto stops_compiler = [](const Finding& finding) {
    return finding.is_refusal && !finding.follows_compiling;
  };
  // A handler may be waiting for the failure, as in a test that expects it.
  if (call.held == nullptr || in.frames().is_trying ||
      std::ranges::any_of(result.outcome.findings, stops_compiler))
    return;
  const Stage stage{in, call, *call.held, result, history};
  // Tests share helpers that compile only for some of them. One that would fail is not among those.
  if (history.is_optional && is_in_test_file(call.span) && !is_beside_compiler_call(stage)) return;
  using enum eval::CompilerCall::Stage;
  if (call.stage == Fail) report_misuse(stage, *call.failure);
  if (stage.held.is_part) return;
  if (call.stage == Call) judge_call(stage);
  if (call.stage == Save) judge_saving(stage);
  if (call.stage == Load) judge_loading(stage);
}

}  // namespace scriptlint::after
