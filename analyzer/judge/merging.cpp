#include "analyzer/judge/merging.h"

#include <algorithm>
#include <map>

namespace scriptlint::judging {

std::vector<SightingGroup> group_sightings(const std::vector<Sighting>& sightings) {
  std::vector<SightingGroup> groups;
  std::map<std::tuple<const SourceFile*, uint32_t, uint32_t, size_t>, size_t> places;
  for (const Sighting& sighting : sightings) {
    const Span site = sighting.site;
    const auto [place, is_new] =
        places.try_emplace({site.file, site.begin, site.end, sighting.ordinal}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&sighting);
  }
  return groups;
}

Entry merge_sightings(const SightingGroup& group, const std::optional<Doubt>& untried) {
  Entry entry{{"", group.front()->subject.span}, group.front()->site};
  std::vector<const PathOutcome*> paths;
  for (const Sighting* sighting : group) {
    const Subject& subject = sighting->subject;
    if (entry.result.name.empty()) entry.result.name = subject.name;
    if (entry.result.target == Target::Script) entry.result.target = subject.target;
    if (entry.result.java.empty()) entry.result.java = subject.java;
    if (entry.typed_names.empty()) entry.typed_names = subject.result.typed_names;
    for (const Span header : subject.classes) {
      if (std::ranges::count(entry.classes, header) == 0) entry.classes.push_back(header);
    }
    entry.reaches_selection |= sighting->reaches_selection;
    if (!sighting->is_caught) paths.push_back(&sighting->path);
  }
  entry.is_unresolved = entry.result.name.empty();
  entry.is_listed = !paths.empty();
  if (paths.empty()) return entry;
  Conclusion conclusion = conclude(paths, untried);
  entry.result.verdict = conclusion.verdict;
  entry.result.outcome.findings = std::move(conclusion.outcome.findings);
  for (Doubt& doubt : conclusion.outcome.doubts) {
    if (doubt.is_premise()) {
      entry.result.assumptions.push_back(std::move(doubt.reason));
    } else {
      entry.result.outcome.doubts.push_back(std::move(doubt));
    }
  }
  return entry;
}

Recurrence recurrence_of(const Finding& refusal, Span site, const std::vector<Sighting>& others) {
  const auto is_at_its_place = [&](const Finding& other) {
    return other.is_refusal && other.span == refusal.span;
  };
  Recurrence seen;
  for (const Sighting& sighting : others) {
    if (sighting.site != site) continue;
    const bool is_met = std::ranges::any_of(sighting.path.outcome.findings, is_at_its_place);
    seen.is_met |= is_met;
    seen.is_avoided |= !is_met && !sighting.path.is_dead_end;
  }
  return seen;
}

}  // namespace scriptlint::judging
