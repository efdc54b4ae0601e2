#include "analyzer/judge/exploration.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/judge/merging.h"
#include "analyzer/project/project.h"

namespace scriptlint::judging {
namespace {

using Stage = eval::CompilerCall::Stage;

/// Each choice is first reversed alone, in up to this many runs.
constexpr size_t most_runs = 48;
/// Combinations of choices are tried while there have been fewer runs than this.
constexpr size_t most_runs_for_combinations = 16;
/// Once a module that nothing scripts is bound to be undetermined, more runs only add warnings.
constexpr size_t most_runs_without_hope = 6;
/// For all the runs of one scenario together.
constexpr uint64_t most_steps = 12'000'000;
/// A loop may script far more than anyone would read about.
constexpr size_t most_sightings_per_site = 200;

/// A run that is still to be made.
struct Branch {
  std::unordered_map<uint64_t, bool> plan;
  /// How many choices it reverses.
  int depth = 0;
  /// What the run that it branches from saw, and the questions that it met.
  uint64_t parent_result = 0;
  std::vector<uint64_t> parent_questions;
};

/// The wanted site that a call belongs to, or nowhere.
Span site_of(const eval::CompilerCall& call, const Scenario& scenario) {
  const auto is_wanted = [&](Span span) {
    return std::ranges::find(scenario.sites, span) != scenario.sites.end();
  };
  if (!call.is_construction) return is_wanted(call.span) ? call.span : Span{};
  for (const eval::Class* cls : call.subject->as<eval::Instance>()->cls->mro) {
    if (cls->definition && is_wanted(cls->definition->header)) return cls->definition->header;
  }
  return {};
}

bool has_read_selection(eval::Interpreter& in) {
  return std::ranges::any_of(in.modules().all, [&](const eval::SourceModule* module) {
    return module->has_started && !module->location.file.empty() &&
           in.project().is_selected(module->location.file);
  });
}

/// Whether the sightings of one entry can no longer come to `compiles` or to `fails`.
bool is_hopeless(std::span<const Sighting> sightings) {
  bool may_compile = true;
  bool may_fail = true;
  bool is_built = false;
  for (const Sighting& sighting : sightings) {
    if (sighting.subject.is_raised) continue;
    const Verdict verdict = verdict_of(sighting.subject.result.outcome);
    may_compile &= verdict == Verdict::Compiles;
    may_fail &= verdict == Verdict::Fails;
    is_built = true;
  }
  return is_built ? !may_compile && !may_fail : sightings.size() >= 2 * most_runs_without_hope;
}

uint64_t summary_of(std::span<const Sighting> sightings) {
  uint64_t hash = 0;
  for (const Sighting& sighting : sightings) {
    const Outcome& outcome = sighting.subject.result.outcome;
    hash = eval::mix(eval::mix(hash, sighting.structure), outcome.doubts.size());
    for (const Finding& finding : outcome.findings)
      hash = eval::mix(hash, eval::fingerprint_of(finding.span));
  }
  return hash;
}

}  // namespace

struct Explorer::Runs {
  /// If given, no types are assumed, and the runs only ask whether these entries' refusals stand.
  const std::vector<Entry>* to_confirm = nullptr;

  std::vector<Sighting> sightings;
  std::optional<Doubt> obstacle;
  /// A choice that no run reversed.
  std::optional<Doubt> unexplored;
  bool has_assumed_types = false;
  uint64_t steps = 0;
  /// As the latest run left it.
  eval::Path path;
};

Explorer::Explorer(const Project& project, const JudgeOptions& options)
    : project_(project), options_(options) {}

void Explorer::run_once(const Scenario& scenario, const torch::Release& release, eval::Path path,
                        Runs& runs) {
  const script::ScriptOptions script_options{options_.custom_operators, options_.record_types_in};
  std::unique_ptr<Session> session = scenario.shares_imports ? pool_.take(release, path) : nullptr;
  if (!session)
    session = std::make_unique<Session>(project_, release, options_.torch_version, script_options);
  eval::Interpreter& in = session->interpreter;
  const size_t first = runs.sightings.size();
  const size_t expectations = path.expectations.size();
  const uint64_t steps = in.budget().steps;
  in.path() = std::move(path);
  in.budget().step_limit = steps + eval::limits::steps_per_run;
  in.path().last_failure = nullptr;

  in.libraries().on_compiler_call = [&](const eval::CompilerCall& call) {
    const std::span<Sighting> earlier = std::span(runs.sightings).subspan(first);
    if (call.stage != Stage::Script && call.stage != Stage::Export && call.stage != Stage::Graph) {
      for (Sighting& sighting : earlier) note_later_stage(sighting.subject, call);
      return;
    }
    const Span site = site_of(call, scenario);
    const auto ordinal = static_cast<size_t>(std::ranges::count(earlier, site, &Sighting::site));
    // A run that has learnt more about its arguments is repeated, so checking it would be wasted.
    if (!site || ordinal >= most_sightings_per_site || in.path().expectations.size() > expectations)
      return;
    // A whole program may change a model between two calls.
    script::Compiler fresh(in, script_options);
    Subject subject =
        judge_subject(in, scenario.shares_imports ? session->compiler : fresh, call, options_);
    std::vector<std::string> assumptions;
    for (const Doubt& premise : in.path().premises) assumptions.push_back(premise.reason);
    runs.sightings.push_back({std::move(subject), site, ordinal, release.version(),
                              in.path().choices, assumptions, has_read_selection(in),
                              in.path().choices.empty() ? 0 : structure_of(call.subject)});
  };
  const auto run = [&]() -> eval::Value {
    scenario.run(in);
    return nullptr;
  };
  eval::contained(in, run, eval::limits::steps_per_run);
  in.libraries().on_compiler_call = nullptr;

  for (Sighting& sighting : std::span(runs.sightings).subspan(first))
    conclude(in, sighting.subject, options_);
  if (in.path().last_failure && !runs.obstacle) runs.obstacle = in.path().last_failure->doubt;
  runs.has_assumed_types |= in.path().has_assumed_types;
  runs.steps += in.budget().steps - steps;
  runs.path = std::move(in.path());
  if (scenario.shares_imports) pool_.give_back(std::move(session));
}

void Explorer::run_all_paths(const Scenario& scenario, const torch::Release& release, Runs& runs) {
  const bool assumes_no_types = runs.to_confirm != nullptr;
  const auto first = static_cast<ptrdiff_t>(runs.sightings.size());
  eval::Expectations expectations;
  std::deque<Branch> waiting(1);
  runs.steps = 0;
  for (size_t count = 0; !waiting.empty(); ++count) {
    const Branch branch = std::move(waiting.front());
    waiting.pop_front();
    if (count >= (branch.depth > 1 ? most_runs_for_combinations : most_runs) ||
        runs.steps > most_steps) {
      if (branch.depth <= 1)
        runs.unexplored = {"it hangs on more unknown values than can be tried",
                           scenario.sites.front()};
      return;
    }
    if (count >= most_runs_without_hope && scenario.shares_imports &&
        is_hopeless(std::span(runs.sightings).subspan(first)))
      return;
    const size_t before = runs.sightings.size();
    run_once(scenario, release,
             {branch.plan, scenario.goals, scenario.forces_goals, assumes_no_types, expectations},
             runs);
    if (runs.path.expectations.size() > expectations.size()) {
      expectations = std::move(runs.path.expectations);
      runs.sightings.erase(runs.sightings.begin() + first, runs.sightings.end());
      waiting.assign(1, {});
      continue;
    }
    const auto is_confirmed = [&](const Entry& entry) {
      return refusals_stand(entry, runs.sightings);
    };
    if (runs.to_confirm && std::ranges::all_of(*runs.to_confirm, is_confirmed)) return;

    // Choices after the last compiler call cannot matter. If reversing one changed nothing, then
    // only the choices that it opened up are worth combining with it.
    const std::span<const Sighting> seen = std::span(runs.sightings).subspan(before);
    const std::vector<Choice>& choices = seen.empty() ? runs.path.choices : seen.back().choices;
    Branch next{branch.plan, branch.depth + 1, summary_of(seen)};
    const bool changed_nothing = branch.depth > 0 && next.parent_result == branch.parent_result;
    for (const Choice& choice : choices) next.parent_questions.push_back(choice.question);
    for (const Choice& choice : choices) {
      if (branch.plan.contains(choice.question)) continue;
      const bool is_new = std::ranges::count(branch.parent_questions, choice.question) == 0;
      if ((is_new || !changed_nothing) && waiting.size() <= 4 * most_runs) {
        Branch reversed = next;
        reversed.plan[choice.question] = !choice.answer;
        // No run has yet seen the other side of a new choice.
        if (is_new) reversed.depth = 1;
        const auto place = std::ranges::upper_bound(waiting, reversed.depth, {}, &Branch::depth);
        waiting.insert(place, std::move(reversed));
      }
      next.plan[choice.question] = choice.answer;
    }
  }
}

void Explorer::run_all(const Scenario& scenario, Runs& runs) {
  for (const torch::Release* release : torch::releases_judging(options_.torch_version))
    run_all_paths(scenario, *release, runs);
}

Exploration Explorer::explore(const Scenario& scenario) {
  pool_.begin_scenario();
  Runs runs;
  run_all(scenario, runs);
  Exploration exploration{merge_sightings(runs.sightings),
                          runs.obstacle ? runs.obstacle : runs.unexplored};
  const bool any_fails = std::ranges::any_of(exploration.entries, [](const Entry& entry) {
    return verdict_of(entry.result.outcome) == Verdict::Fails;
  });
  if (any_fails && runs.has_assumed_types) {
    Runs without_types{&exploration.entries};
    run_all(scenario, without_types);
    for (Entry& entry : exploration.entries)
      qualify_assumed_refusals(entry, without_types.sightings);
  }
  for (Entry& entry : exploration.entries) {
    Outcome& outcome = entry.result.outcome;
    if (runs.unexplored) outcome.doubts.push_back({runs.unexplored->reason, entry.result.span});
    entry.result.verdict = verdict_of(outcome);
    for (const Finding& finding : outcome.findings) {
      if (entry.result.verdict == Verdict::Undetermined && finding.is_refusal) {
        outcome.doubts.push_back({"it is refused " + finding.condition, finding.span});
      }
    }
  }
  return exploration;
}

}  // namespace scriptlint::judging
