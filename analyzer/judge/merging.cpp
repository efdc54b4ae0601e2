#include "analyzer/judge/merging.h"

#include <fmt/core.h>

#include <algorithm>

namespace scriptlint::judging {
namespace {

using Group = std::vector<const Sighting*>;

bool has_finding(const std::vector<Finding>& findings, const Finding& wanted) {
  return std::ranges::any_of(
      findings, [&](const Finding& finding) { return is_same_finding(finding, wanted); });
}

const std::vector<Finding>& findings_of(const Sighting* sighting) {
  return sighting->subject.result.outcome.findings;
}

bool made_choice(const Sighting* sighting, const Choice& choice) {
  return std::ranges::any_of(sighting->choices, [&](const Choice& made) {
    return made.question == choice.question && made.answer == choice.answer;
  });
}

/// What tells the first of the sightings that have a finding from those that lack it.
std::string condition_for(const Group& having, Group lacking) {
  const Sighting& example = *having.front();
  std::string condition;
  const auto other_release = [&](const Sighting* sighting) {
    return sighting->release != example.release;
  };
  if (std::ranges::none_of(having, other_release) && std::erase_if(lacking, other_release) > 0) {
    condition = "on torch " + example.release.str();
  }
  // Each round takes the choice that rules out the most of those that lack it.
  for (const char* joint = condition.empty() ? "when " : " when "; !lacking.empty();
       joint = " and ") {
    const auto ruled_out = [&](const Choice& choice) {
      return std::ranges::count_if(
          lacking, [&](const Sighting* other) { return !made_choice(other, choice); });
    };
    const auto best = std::ranges::max_element(example.choices, {}, ruled_out);
    if (best == example.choices.end() || ruled_out(*best) == 0) break;
    condition += joint + best->description;
    std::erase_if(lacking, [&](const Sighting* other) { return !made_choice(other, *best); });
  }
  return condition.empty() ? "on torch " + example.release.str() : condition;
}

template <class T>
void add_new(std::vector<T>& all, const std::vector<T>& more) {
  for (const T& item : more) {
    if (std::ranges::find(all, item) == all.end()) all.push_back(item);
  }
}

std::vector<Finding> merge_findings(const Group& group) {
  std::vector<Finding> merged = findings_of(group.front());
  const size_t first_count = merged.size();
  for (const Sighting* sighting : group) {
    for (const Finding& finding : findings_of(sighting)) {
      if (!has_finding(merged, finding)) merged.push_back(finding);
    }
  }
  std::vector<Finding> qualified = merged;
  for (Finding& finding : qualified) {
    Group having;
    Group lacking;
    for (const Sighting* sighting : group) {
      (has_finding(findings_of(sighting), finding) ? having : lacking).push_back(sighting);
    }
    if (!lacking.empty() && finding.condition.empty())
      finding.condition = condition_for(having, lacking);
  }
  // Where every path is refused, each for its own reasons, the entry certainly fails. Its errors
  // are then those of the first path.
  const bool always_fails = std::ranges::all_of(group, [](const Sighting* sighting) {
    return std::ranges::any_of(findings_of(sighting), is_certain_refusal);
  });
  if (always_fails && std::ranges::none_of(qualified, is_certain_refusal)) {
    std::copy_n(merged.begin(), first_count, qualified.begin());
  }
  return qualified;
}

Entry merge_group(Group group) {
  // A path on which building the subject raises is not one that the code supports.
  const auto is_raised = [](const Sighting* sighting) { return sighting->subject.is_raised; };
  if (std::ranges::all_of(group, is_raised)) {
    group.resize(1);
  } else {
    std::erase_if(group, is_raised);
  }
  const Subject& first = group.front()->subject;
  Entry entry{{first.name, first.span}, group.front()->site};
  entry.result.target = first.target;
  entry.typed_names = first.result.typed_names;
  entry.result.outcome.findings = merge_findings(group);
  for (const Sighting* sighting : group) {
    if (entry.result.name.empty()) entry.result.name = sighting->subject.name;
    if (entry.result.target == Target::Script) entry.result.target = sighting->subject.target;
    add_new(entry.result.outcome.doubts, sighting->subject.result.outcome.doubts);
    add_new(entry.result.assumptions, sighting->assumptions);
    add_new(entry.result.assumptions, sighting->subject.assumptions);
    add_new(entry.classes, sighting->subject.classes);
    entry.reaches_selection |= sighting->reaches_selection;
  }
  return entry;
}

bool hangs_on_types(const Finding& finding, Span site, const std::vector<Sighting>& without_types) {
  const auto is_at_its_place = [&](const Finding& other) {
    return other.is_refusal && other.span == finding.span;
  };
  return is_certain_refusal(finding) &&
         std::ranges::none_of(without_types, [&](const Sighting& sighting) {
           return sighting.site == site &&
                  std::ranges::any_of(findings_of(&sighting), is_at_its_place);
         });
}

}  // namespace

bool is_same_finding(const Finding& first, const Finding& second) {
  return first.span == second.span && first.facts.type() == second.facts.type() &&
         first.is_refusal == second.is_refusal;
}

bool is_certain_refusal(const Finding& finding) {
  return finding.is_refusal && finding.condition.empty();
}

std::vector<Entry> merge_sightings(const std::vector<Sighting>& sightings) {
  std::vector<Group> groups;
  for (const Sighting& sighting : sightings) {
    const auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.front()->site == sighting.site && other.front()->ordinal == sighting.ordinal;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&sighting);
  }
  std::vector<Entry> entries;
  entries.reserve(groups.size());
  for (const Group& group : groups) entries.push_back(merge_group(group));
  return entries;
}

bool refusals_stand(const Entry& entry, const std::vector<Sighting>& without_types) {
  return std::ranges::none_of(entry.result.outcome.findings, [&](const Finding& finding) {
    return hangs_on_types(finding, entry.site, without_types);
  });
}

void qualify_assumed_refusals(Entry& entry, const std::vector<Sighting>& without_types) {
  for (Finding& finding : entry.result.outcome.findings) {
    if (hangs_on_types(finding, entry.site, without_types))
      finding.condition = "if its arguments have the types that were assumed";
  }
}

}  // namespace scriptlint::judging
