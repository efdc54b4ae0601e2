#include "analyzer/judge/sightings.h"

#include <algorithm>

#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/project/project.h"

namespace scriptlint::judging {
namespace {

/// A loop may script far more than anyone would read about.
constexpr size_t most_sightings_per_site = 200;

bool is_later_stage(eval::CompilerCall::Stage stage) {
  return stage > eval::CompilerCall::Stage::Graph;
}

/// The wanted site that a call belongs to, or nowhere.
Span site_of(eval::Interpreter& in, const eval::CompilerCall& call, const Scenario& scenario) {
  const auto is_wanted = [&](Span span) {
    const auto first = std::ranges::lower_bound(scenario.sites, span.begin, {}, &Span::begin);
    const auto last = std::ranges::upper_bound(scenario.sites, span.begin, {}, &Span::begin);
    return std::count(first, last, span) > 0;
  };
  if (call.is_construction) {
    for (const eval::Class* cls : call.subject->as<eval::Instance>()->cls->mro) {
      if (cls->definition && is_wanted(cls->definition->header)) return cls->definition->header;
    }
    return {};
  }
  if (is_wanted(call.span)) return call.span;
  if (!call.span) return {};
  // An installed package makes the call for the project's code that called it.
  const auto is_own = [&](Span span) {
    return span && !in.project().is_dependency(span.file->path());
  };
  if (!is_own(call.span)) {
    const auto& calls = in.frames().calls;
    const auto own = std::find_if(calls.rbegin(), calls.rend(),
                                  [&](const auto& each) { return is_own(each.span); });
    return own != calls.rend() && is_wanted(own->span) ? own->span : Span();
  }
  const bool is_stray = !scenario.mentions.empty() &&
                        call.span.file == scenario.mentions.front().file &&
                        std::ranges::count(scenario.other_sites, call.span) == 0;
  return is_stray ? scenario.mentions.front() : Span();
}

bool has_read_selection(eval::Interpreter& in) {
  const auto is_selected = [&](const std::string& path) { return in.project().is_selected(path); };
  return std::ranges::any_of(in.modules().all,
                             [&](const eval::SourceModule* module) {
                               return module->has_started && !module->location.file.empty() &&
                                      is_selected(module->location.file);
                             }) ||
         std::ranges::any_of(in.libraries().files_read, is_selected);
}

Sighting sighting_of(eval::Interpreter& in, Subject subject, Span site, size_t ordinal) {
  std::vector<Doubt> premises = in.path().premises;
  if (eval::has_skipped_imports(in))
    premises.push_back({"the imports whose names are not used change nothing that is",
                        {},
                        Doubt::Kind::SkippedImport});
  PathOutcome path{{.doubts = std::move(premises)},
                   in.path().choices,
                   in.release().version().str(),
                   subject.is_raised};
  return {std::move(subject),           site, ordinal, std::move(path), has_read_selection(in),
          in.frames().expects_exception};
}

/// Where a handler may be waiting for it, a refusal is raised as the compiler would raise it.
void raise_refusal(eval::Interpreter& in, const Sighting& sighting, size_t number) {
  const std::vector<Finding>& findings = sighting.subject.result.outcome.findings;
  const auto refusal = std::ranges::find_if(findings, &Finding::is_refusal);
  if (refusal == findings.end() || !in.frames().is_trying) return;
  // Export and the others raise many kinds of exception.
  const bool is_script = sighting.subject.target == Target::Script;
  throw eval::Raised{
      .type = refusal->is_from_frontend ? "torch.jit.frontend.NotSupportedError" : "RuntimeError",
      .message = "the compiler refuses this",
      .span = sighting.site,
      .refusal = number,
      .has_unknown_type = !is_script};
}

void finish_sighting(eval::Interpreter& in, Sighting& sighting, size_t number,
                     const JudgeOptions& options) {
  conclude(in, sighting.subject, options);
  Outcome& outcome = sighting.path.outcome;
  outcome.findings = std::move(sighting.subject.result.outcome.findings);
  // That held among the paths of one call. The run's own choices came before.
  for (Finding& finding : outcome.findings) finding.precedes_choices = false;
  std::ranges::move(sighting.subject.result.outcome.doubts, std::back_inserter(outcome.doubts));
  sighting.is_caught =
      std::ranges::count(in.path().caught_refusals, number) > 0 ||
      (sighting.is_expected_to_raise && verdict_of(outcome) == Verdict::Undetermined);
}

}  // namespace

script::ScriptOptions script_options_of(const JudgeOptions& options) {
  return {options.custom_operators, options.record_types_in};
}

SiteWatch::SiteWatch(Session& session, const Scenario& scenario, const JudgeOptions& options,
                     std::vector<Sighting>& sightings)
    : session_(session),
      in_(session.interpreter),
      scenario_(scenario),
      options_(options),
      sightings_(sightings),
      first_(sightings.size()),
      expectations_(in_.path().expectations.size()) {}

void SiteWatch::on_call(const eval::CompilerCall& call) {
  if (is_later_stage(call.stage)) {
    for (Sighting& sighting : std::span(sightings_).subspan(first_))
      note_later_stage(in_, sighting.subject, call);
    return;
  }
  ++in_.path().modules_made;
  const std::vector<size_t> judged = judge_call(call);
  for (const size_t index : judged) {
    if (judged.size() == 1 || sightings_[index].subject.target == target_of(call.stage))
      raise_refusal(in_, sightings_[index], index + 1);
  }
}

std::vector<size_t> SiteWatch::judge_call(const eval::CompilerCall& call) {
  std::vector<size_t> judged;
  const auto sight = [&](size_t index, Span site, size_t ordinal, Target target) {
    Subject subject = judge_subject(in_, session_.compiler, call, target, options_);
    if (call.span.file != site.file && !call.is_construction) subject.span = site;
    sightings_.resize(std::max(sightings_.size(), index + 1));
    sightings_[index] = sighting_of(in_, std::move(subject), site, ordinal);
    judged.push_back(index);
  };
  for (size_t index = first_; index < sightings_.size(); ++index) {
    const Sighting& earlier = sightings_[index];
    if (earlier.subject.waiting && earlier.subject.compiled == call.result)
      sight(index, earlier.site, earlier.ordinal, earlier.subject.target);
  }
  // A shared import runs only once, so its calls are found by running its own file.
  const Span site = scenario_.start != Scenario::Start::Import && in_.is_importing
                        ? Span()
                        : site_of(in_, call, scenario_);
  if (!site || !judged.empty()) return judged;
  for (const Target target : targets_for(call.stage, options_)) {
    const size_t ordinal = calls_at_[{site.begin, site.end}]++;
    in_.path().has_reached_goal = true;
    // A run that has learnt more about its arguments is repeated, so checking it is wasted.
    if (ordinal < most_sightings_per_site && in_.path().expectations.size() <= expectations_)
      sight(sightings_.size(), site, ordinal, target);
  }
  return judged;
}

void SiteWatch::finish() {
  for (size_t index = first_; index < sightings_.size(); ++index)
    finish_sighting(in_, sightings_[index], index + 1, options_);
}

}  // namespace scriptlint::judging
