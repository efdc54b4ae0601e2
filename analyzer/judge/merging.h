#pragma once

#include <string>
#include <vector>

#include "analyzer/eval/explore/path.h"
#include "analyzer/judge/exploration.h"
#include "analyzer/judge/subject.h"

namespace scriptlint::judging {

/// A subject as one run saw it.
struct Sighting {
  Subject subject;
  Span site;
  /// How many calls at this site came before it in its run.
  size_t ordinal = 0;
  torch::Version release;
  /// The choices that the run had made by then.
  std::vector<Choice> choices;
  std::vector<std::string> assumptions;
  bool reaches_selection = false;
  /// See `structure_of`. Left at zero before any choice, when there is no other run to compare.
  uint64_t structure = 0;
};

/// One entry for each compiler call. A refusal that some of its sightings lack gets a condition.
std::vector<Entry> merge_sightings(const std::vector<Sighting>& sightings);

/// Whether each of the entry's certain refusals is also met when no types are assumed.
bool refusals_stand(const Entry& entry, const std::vector<Sighting>& without_types);
/// Gives a condition to each refusal that is gone once no types are assumed.
void qualify_assumed_refusals(Entry& entry, const std::vector<Sighting>& without_types);

bool is_same_finding(const Finding& first, const Finding& second);
bool is_certain_refusal(const Finding& finding);

}  // namespace scriptlint::judging
