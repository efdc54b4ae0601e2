#pragma once

#include <vector>

#include "analyzer/judge/sightings.h"

namespace scriptlint::judging {

/// The sightings of one entry: those of one call, on each of its paths.
using SightingGroup = std::vector<const Sighting*>;
std::vector<SightingGroup> group_sightings(const std::vector<Sighting>& sightings);

/// `untried` is set if the entry has other paths than these.
Entry merge_sightings(const SightingGroup& group, const std::optional<Doubt>& untried);

/// Whether other runs that reach a refusal's site meet it too.
struct Recurrence {
  bool is_met = false;
  bool is_avoided = false;
};
Recurrence recurrence_of(const Finding& refusal, Span site, const std::vector<Sighting>& others);

}  // namespace scriptlint::judging
