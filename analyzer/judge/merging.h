#pragma once

#include <vector>

#include "analyzer/judge/exploration.h"
#include "analyzer/judge/subject.h"

namespace scriptlint::judging {

/// A subject as one run saw it.
struct Sighting {
  Subject subject;
  Span site;
  /// How many calls at this site came before it in its run.
  size_t ordinal = 0;
  /// The subject's outcome moves here when the run has ended.
  PathOutcome path;
  bool reaches_selection = false;
  /// A test expects the code around it to raise.
  bool is_expected_to_raise = false;
  /// It is refused, or may be, and the program is ready for that. It is then no entry.
  bool is_caught = false;
};

/// The sightings of one entry: those of one call, on each of its paths.
using SightingGroup = std::vector<const Sighting*>;
std::vector<SightingGroup> group_sightings(const std::vector<Sighting>& sightings);

/// `untried` is set if the entry has other paths than these.
Entry merge_sightings(const SightingGroup& group, const std::optional<Doubt>& untried);

/// Whether the refusal is also met when no types are assumed.
bool stands_without_types(const Finding& refusal, Span site,
                          const std::vector<Sighting>& without_types);

}  // namespace scriptlint::judging
