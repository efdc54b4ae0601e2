#include "analyzer/outcome/verdict.h"

#include <algorithm>

namespace scriptlint {
namespace {

using Paths = std::vector<const PathOutcome*>;

const Finding* find_same(const std::vector<Finding>& findings, const Finding& wanted) {
  const auto found =
      std::ranges::find_if(findings, [&](const Finding& each) { return each.is_same_as(wanted); });
  return found == findings.end() ? nullptr : &*found;
}

bool made_choice(const PathOutcome& path, const Choice& choice) {
  return std::ranges::any_of(path.choices, [&](const Choice& made) {
    return made.question == choice.question && made.answer == choice.answer;
  });
}

/// What tells the first of the paths that have a finding from those that lack it.
std::string condition_for(const Paths& having, Paths lacking) {
  const PathOutcome& example = *having.front();
  std::string condition;
  const auto other_release = [&](const PathOutcome* path) {
    return path->release != example.release;
  };
  if (std::ranges::none_of(having, other_release) && std::erase_if(lacking, other_release) > 0)
    condition = "on torch " + example.release;
  // Each round takes the choice that rules out the most of those that lack it.
  for (const char* joint = condition.empty() ? "when " : " when "; !lacking.empty();
       joint = " and ") {
    const auto ruled_out = [&](const Choice& choice) {
      return std::ranges::count_if(
          lacking, [&](const PathOutcome* other) { return !made_choice(*other, choice); });
    };
    const auto best = std::ranges::max_element(example.choices, {}, ruled_out);
    if (best == example.choices.end() || ruled_out(*best) == 0) break;
    condition += joint + best->description;
    std::erase_if(lacking, [&](const PathOutcome* other) { return !made_choice(*other, *best); });
  }
  return condition.empty() ? "on some of its paths" : condition;
}

/// Empty if the finding lies on each of the paths.
std::string condition_of(const Finding& finding, const Paths& paths) {
  Paths having;
  Paths lacking;
  std::string own_condition;
  for (const PathOutcome* path : paths) {
    const Finding* const same = find_same(path->outcome.findings, finding);
    (same ? having : lacking).push_back(path);
    if (same && own_condition.empty()) own_condition = same->condition;
  }
  if (!own_condition.empty() || lacking.empty()) return own_condition;
  return condition_for(having, std::move(lacking));
}

std::vector<Finding> merge_findings(const Paths& paths) {
  std::vector<Finding> merged = paths.front()->outcome.findings;
  if (paths.size() == 1) return merged;
  for (const PathOutcome* path : paths) {
    for (const Finding& finding : path->outcome.findings) {
      if (!find_same(merged, finding)) merged.push_back(finding);
    }
  }
  for (Finding& finding : merged) finding.condition = condition_of(finding, paths);
  // Where every path is refused, each for its own reasons, the entry certainly fails. Its errors
  // are then those of the first path.
  const bool always_fails = std::ranges::all_of(
      paths, [](const PathOutcome* path) { return verdict_of(path->outcome) == Verdict::Fails; });
  if (always_fails && std::ranges::none_of(merged, &Finding::is_certain_refusal))
    std::ranges::copy(paths.front()->outcome.findings, merged.begin());
  return merged;
}

void add_doubt(std::vector<Doubt>& doubts, const Doubt& doubt) {
  if (std::ranges::find(doubts, doubt) == doubts.end()) doubts.push_back(doubt);
}

}  // namespace

Conclusion conclude(std::span<const PathOutcome* const> all, const std::optional<Doubt>& untried) {
  Paths paths(all.begin(), all.end());
  std::erase_if(paths, [](const PathOutcome* path) { return path->is_dead_end; });
  if (paths.empty()) paths.push_back(all.front());

  Outcome outcome{merge_findings(paths)};
  for (const PathOutcome* path : paths) {
    for (const Doubt& doubt : path->outcome.doubts) add_doubt(outcome.doubts, doubt);
  }
  if (untried) {
    add_doubt(outcome.doubts, *untried);
    for (Finding& finding : outcome.findings) {
      if (finding.is_certain_refusal() && !finding.precedes_choices)
        finding.condition = "on every path that was tried";
    }
  }
  // The entry compiles all the same, so such a failure is no doubt if it is not certain.
  for (Finding& finding : outcome.findings) {
    if (finding.follows_compiling && !finding.condition.empty()) finding.is_refusal = false;
  }
  const Verdict verdict = verdict_of(outcome);
  for (const Finding& finding : outcome.findings) {
    if (verdict != Verdict::Undetermined || !finding.is_refusal) continue;
    add_doubt(outcome.doubts,
              {"it is refused " + finding.condition, finding.span, Doubt::Kind::PossibleRefusal});
  }
  return {verdict, std::move(outcome)};
}

Verdict verdict_of(const Outcome& outcome) {
  if (std::ranges::any_of(outcome.findings, &Finding::is_certain_refusal)) return Verdict::Fails;
  const bool is_proved = std::ranges::none_of(outcome.findings, &Finding::is_refusal) &&
                         std::ranges::all_of(outcome.doubts, &Doubt::is_premise);
  return is_proved ? Verdict::Compiles : Verdict::Undetermined;
}

}  // namespace scriptlint
