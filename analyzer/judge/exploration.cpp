#include "analyzer/judge/exploration.h"

#include <algorithm>
#include <deque>
#include <map>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/explorer.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/judge/merging.h"

namespace scriptlint::judging {
namespace {

constexpr size_t most_paths = 64;
/// Once an entry is bound to be undetermined, more runs only add warnings.
constexpr size_t most_paths_without_hope = 8;
constexpr uint64_t most_steps_without_hope = 150'000;
/// For all the runs of one scenario together.
constexpr uint64_t most_steps = 12'000'000;
/// What keeps one path from a compiler call mostly keeps the others from it too.
constexpr size_t most_paths_without_goal = 3;
constexpr size_t most_open_inputs = 5;
/// After this much work in vain, a scenario is only run again for an input that is known to be in
/// the way.
constexpr uint64_t most_steps_without_goal = 1'000'000;
/// Each costs a round of runs, so past this many no function is cut off early.
constexpr size_t most_exemptions = 6;

/// Whether more paths can no longer make an entry `compiles` or `fails`, and enough have been tried
/// to show its warnings.
bool is_futile(const eval::Explorer& explorer, std::span<const Sighting> sightings,
               uint64_t steps) {
  struct Hope {
    bool may_compile = true;
    bool may_fail = true;
  };
  std::map<std::pair<uint32_t, size_t>, Hope> hopes;
  bool has_subject = false;
  for (const Sighting& sighting : sightings) {
    if (sighting.path.is_dead_end) continue;
    Hope& hope = hopes[{sighting.site.begin, sighting.ordinal}];
    const Verdict verdict = verdict_of(sighting.path.outcome);
    hope.may_compile &= verdict == Verdict::Compiles;
    hope.may_fail &= verdict == Verdict::Fails;
    has_subject |= !sighting.subject.name.empty();
  }
  // While there is no verdict at all, the next path may bring one.
  if (hopes.empty()) {
    return steps > most_steps_without_goal ||
           explorer.paths_tried() >=
               (sightings.empty() ? most_paths_without_goal : most_paths_without_hope);
  }
  const bool has_tried_enough =
      explorer.paths_tried() >= most_paths_without_hope || steps > most_steps_without_hope;
  const bool has_hope = explorer.may_finish() && std::ranges::any_of(hopes, [](const auto& each) {
                          return each.second.may_compile || each.second.may_fail;
                        });
  return !has_hope && (has_tried_enough || !has_subject || !explorer.has_new_side());
}

}  // namespace

struct ScenarioRunner::Runs {
  /// If given, no types are assumed, and the runs end as soon as this holds.
  std::function<bool()> is_confirmed;
  std::unordered_set<uint16_t> open_inputs;
  std::unordered_set<const ast::Stmt*> skipped;
  eval::EarlyCutoffs early_cutoffs;

  std::unordered_map<const ast::Stmt*, int> failed_joins;
  std::map<std::string, bool> cut_early;
  std::vector<eval::Detour> detours;
  std::vector<Sighting> sightings;
  /// One for each release.
  std::deque<eval::Explorer> explorers;
  std::optional<Doubt> obstacle;
  /// The input whose default seems to keep the runs from their goal.
  uint16_t blocking_input = 0;
  bool was_blocked = false;
  bool has_assumed_types = false;
  bool has_assumed_defaults = false;
  std::string assumed_condition;
  bool is_test_skipped = false;
  uint64_t steps = 0;

  /// Changes how the scenario is run, if these runs show a better way. Gives whether it did.
  bool revise(const Scenario& scenario, uint64_t steps_so_far) {
    const bool may_open = sightings.empty() && scenario.may_open_inputs && blocking_input != 0 &&
                          open_inputs.size() < most_open_inputs &&
                          steps_so_far < (was_blocked ? most_steps / 3 : most_steps_without_goal);
    return (may_open && open_inputs.insert(blocking_input).second) ||
           (steps_so_far < most_steps_without_goal && follow_what_matters());
  }

  bool follow_what_matters() {
    if (cut_early.empty()) return false;
    const size_t known = early_cutoffs.exempt.size();
    // Set by what may be a cutoff's doing, though it names none.
    bool is_unclear = sightings.empty() && !obstacle && detours.empty();
    const auto note = [&](const Doubt& doubt) {
      if (doubt.kind == Doubt::Kind::UntriedPath && cut_early.contains(doubt.subject))
        early_cutoffs.exempt.insert(doubt.subject);
    };
    if (sightings.empty() && obstacle) note(*obstacle);
    for (const Sighting& sighting : sightings) {
      const Outcome& outcome = sighting.path.outcome;
      std::ranges::for_each(outcome.doubts, note);
      const bool is_bound_to_be_open = std::ranges::any_of(outcome.doubts, [](const Doubt& doubt) {
        return doubt.kind == Doubt::Kind::MissingModule || doubt.kind == Doubt::Kind::UnreadFile;
      });
      const Verdict verdict = verdict_of(outcome);
      const auto is_at_odds = [&](const Sighting& other) {
        return other.site == sighting.site && other.ordinal == sighting.ordinal &&
               verdict_of(other.path.outcome) != verdict;
      };
      is_unclear |= verdict == Verdict::Undetermined
                        ? !is_bound_to_be_open
                        : verdict == Verdict::Fails && std::ranges::any_of(sightings, is_at_odds);
    }
    if (is_unclear && early_cutoffs.exempt.size() == known) {
      for (const auto& [function, was_used] : cut_early) {
        if (was_used) early_cutoffs.exempt.insert(function);
      }
    }
    if (early_cutoffs.exempt.size() > most_exemptions) early_cutoffs.are_allowed = false;
    return early_cutoffs.exempt.size() > known;
  }

  std::optional<Doubt> untried(const SightingGroup& group) const {
    std::vector<const std::vector<Choice>*> settled;
    for (const Sighting* sighting : group) settled.push_back(&sighting->path.choices);
    for (const eval::Explorer& explorer : explorers) {
      if (std::optional<Doubt> doubt = explorer.untried(settled)) return doubt;
    }
    return std::nullopt;
  }
};

ScenarioRunner::ScenarioRunner(const Project& project, const JudgeOptions& options,
                               std::shared_ptr<eval::ImportGraph> graph)
    : project_(project), options_(options), graph_(std::move(graph)) {}

eval::Path ScenarioRunner::run_once(const Scenario& scenario, const torch::Release& release,
                                    eval::Path path, Runs& runs) {
  // An import may parse the command line too.
  const bool is_shared = scenario.start != Scenario::Start::Import && !scenario.command_line;
  std::unique_ptr<Session> session = is_shared ? pool_.take(release, path) : nullptr;
  if (!session) {
    session = std::make_unique<Session>(project_, release, options_.torch_version,
                                        script_options_of(options_));
    session->interpreter.modules().graph = graph_;
  }
  eval::Interpreter& in = session->interpreter;
  const uint64_t steps = in.budget().steps;
  in.path() = std::move(path);
  in.budget().step_limit = steps + eval::limits::steps_per_run;
  in.libraries().graph_calls.clear();
  in.libraries().main_script.clear();
  in.libraries().command_line = scenario.command_line;

  SiteWatch watch(*session, scenario, options_, runs.sightings);
  in.libraries().on_compiler_call = [&](const eval::CompilerCall& call) { watch.on_call(call); };
  {
    const eval::Checkpoint checkpoint(in);
    const auto run = [&]() -> eval::Value {
      try {
        scenario.run(in);
      } catch (const eval::RunEnded&) {
      }
      return nullptr;
    };
    eval::contained(in, run, eval::limits::steps_per_run);
    in.libraries().on_compiler_call = nullptr;
    watch.finish();
    in.modules().serves_one_run |= checkpoint.is_spoiled();
  }
  path = std::move(in.path());
  if (path.last_failure && !runs.obstacle) runs.obstacle = path.last_failure->doubt;
  if (runs.blocking_input == 0) runs.blocking_input = path.blocking_input;
  runs.was_blocked |= path.blocking_input != 0;
  for (const auto& [function, was_used] : path.cut_early) runs.cut_early[function] |= was_used;
  if (runs.detours.empty()) runs.detours = std::move(path.detours);
  runs.has_assumed_types |= path.has_assumed_types;
  runs.has_assumed_defaults |= path.has_assumed_defaults;
  if (!path.assumed_condition.empty()) runs.assumed_condition = path.assumed_condition;
  runs.is_test_skipped |= path.is_test_skipped;
  runs.steps += in.budget().steps - steps + path.traced_steps;
  session->traced_steps += path.traced_steps;
  if (is_shared) pool_.give_back(std::move(session));
  return path;
}

void ScenarioRunner::run_all_paths(const Scenario& scenario, const torch::Release& release,
                                   Runs& runs) {
  const auto first = static_cast<ptrdiff_t>(runs.sightings.size());
  eval::Explorer& explorer = runs.explorers.emplace_back(most_paths);
  eval::Expectations expectations;
  runs.steps = 0;
  while (const std::optional<eval::Plan> plan = explorer.next()) {
    const size_t before = runs.sightings.size();
    eval::Path path = run_once(scenario, release,
                               {.plan = *plan,
                                .goals = scenario.goals,
                                .has_one_target = scenario.has_one_target,
                                .open_inputs = runs.open_inputs,
                                .skipped = std::move(runs.skipped),
                                .failed_joins = std::move(runs.failed_joins),
                                .early_cutoffs = runs.early_cutoffs,
                                .assumes_no_types = runs.is_confirmed != nullptr,
                                .expectations = expectations},
                               runs);
    runs.skipped = std::move(path.skipped);
    runs.failed_joins = std::move(path.failed_joins);
    if (path.expectations.size() > expectations.size() && runs.steps <= most_steps) {
      expectations = std::move(path.expectations);
      runs.sightings.erase(runs.sightings.begin() + first, runs.sightings.end());
      explorer = eval::Explorer(most_paths);
      continue;
    }
    // Choices after the last compiler call cannot matter.
    explorer.record(runs.sightings.size() == before ? path.choices
                                                    : runs.sightings.back().path.choices);
    const std::span<const Sighting> seen = std::span(runs.sightings).subspan(first);
    // An error needs every path, so the given files cause none if this one does not read them.
    const bool is_unrelated = explorer.paths_tried() == 1 &&
                              scenario.start == Scenario::Start::Program && !seen.empty() &&
                              std::ranges::none_of(seen, &Sighting::reaches_selection);
    if (is_unrelated) return;
    // A caller that ends well without reaching the site most likely never does.
    const bool may_blame_input = path.last_failure || scenario.goals.size() == 1;
    if (seen.empty() && runs.blocking_input == 0 && may_blame_input)
      runs.blocking_input = path.last_input;
    if (seen.empty() && path.blocking_input != 0 &&
        (scenario.may_open_inputs || !runs.detours.empty()))
      return;
    if (runs.steps > most_steps ||
        (runs.is_confirmed ? runs.is_confirmed() : is_futile(explorer, seen, runs.steps)))
      return;
  }
}

void ScenarioRunner::run_all(const Scenario& scenario, Runs& runs) {
  for (const torch::Release* release : torch::releases_judging(options_.torch_version))
    run_all_paths(scenario, *release, runs);
}

/// A refusal that is gone once no types or defaults are assumed, and assumed objects are unsettled,
/// rests on those guesses.
void ScenarioRunner::doubt_assumed_types(const Scenario& scenario, Runs& runs) {
  std::vector<std::pair<Finding*, Span>> refusals;
  for (Sighting& sighting : runs.sightings) {
    for (Finding& finding : sighting.path.outcome.findings) {
      if (finding.is_certain_refusal()) refusals.emplace_back(&finding, sighting.site);
    }
  }
  Runs without_types{.open_inputs = runs.open_inputs,
                     .skipped = runs.skipped,
                     .early_cutoffs = runs.early_cutoffs};
  const auto stands = [&](const std::pair<Finding*, Span>& refusal) {
    const Recurrence seen = recurrence_of(*refusal.first, refusal.second, without_types.sightings);
    // Another argument in a default's place may take a path that avoids it.
    return seen.is_met && !(runs.has_assumed_defaults && seen.is_avoided);
  };
  without_types.is_confirmed = [&] {
    return (!runs.has_assumed_defaults && std::ranges::all_of(refusals, stands)) ||
           without_types.sightings.size() >= most_paths_without_hope;
  };
  run_all(scenario, without_types);
  for (const auto& refusal : refusals) {
    if (stands(refusal)) continue;
    refusal.first->condition = runs.assumed_condition.empty()
                                   ? "if its arguments have the types that were assumed"
                                   : runs.assumed_condition;
  }
}

Exploration ScenarioRunner::explore(const Scenario& scenario) {
  if (!scenario.is_sequel) pool_.begin_scenario();
  Runs runs{.open_inputs = scenario.open_inputs,
            .early_cutoffs = scenario.early_cutoffs.value_or(
                eval::EarlyCutoffs{.are_allowed = scenario.start == Scenario::Start::Program})};
  run_all(scenario, runs);
  uint64_t steps = 0;
  while (runs.revise(scenario, steps += runs.steps)) {
    runs = {.open_inputs = std::move(runs.open_inputs),
            .skipped = std::move(runs.skipped),
            .early_cutoffs = std::move(runs.early_cutoffs)};
    run_all(scenario, runs);
  }
  Exploration exploration{.obstacle = runs.obstacle,
                          .is_test_skipped = runs.is_test_skipped,
                          .was_blocked = runs.was_blocked,
                          .detours = std::move(runs.detours),
                          .early_cutoffs = runs.early_cutoffs,
                          .steps = steps};
  const auto merge = [&] {
    exploration.entries.clear();
    for (const SightingGroup& group : group_sightings(runs.sightings))
      exploration.entries.push_back(merge_sightings(group, runs.untried(group)));
  };
  merge();
  const auto fails = [](const Entry& entry) { return entry.result.verdict == Verdict::Fails; };
  if ((runs.has_assumed_types || !runs.assumed_condition.empty()) &&
      std::ranges::any_of(exploration.entries, fails)) {
    doubt_assumed_types(scenario, runs);
    merge();
  }
  if (!exploration.obstacle) exploration.obstacle = runs.untried({});
  return exploration;
}

}  // namespace scriptlint::judging
