#pragma once

#include <vector>

#include "analyzer/judge/sightings.h"

namespace scriptlint::judging {

/// The sightings of one entry: those of one call, on each of its paths.
using SightingGroup = std::vector<const Sighting*>;
std::vector<SightingGroup> group_sightings(const std::vector<Sighting>& sightings);

/// `untried` is set if the entry has other paths than these.
Entry merge_sightings(const SightingGroup& group, const std::optional<Doubt>& untried);

/// Whether the refusal is also met when no types are assumed.
bool stands_without_types(const Finding& refusal, Span site,
                          const std::vector<Sighting>& without_types);

}  // namespace scriptlint::judging
