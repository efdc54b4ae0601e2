#include "app/server/lenses.h"

#include <fmt/core.h>

#include <set>

#include "reporters/presentation.h"
#include "reporters/reporters.h"
#include "rules/phrases.h"

namespace scriptlint::app {
namespace {

using Group = std::vector<const ReportedEntry*>;

/// "Reader fails for export: 1 error"
std::string title_of(const Group& group, const Report& report) {
  const ReportedEntry& first = *group.front();
  std::string title = first.name;
  if (group.size() > 1) title += fmt::format(" and {} more", group.size() - 1);
  std::string_view verdict = name_of(first.verdict);
  if (group.size() > 1 && verdict.ends_with('s')) verdict.remove_suffix(1);
  title.append(" ").append(verdict);
  if (first.target != Target::Script) title.append(" for ").append(name_of(first.target));

  std::set<size_t> errors;
  std::set<size_t> warnings;
  for (const ReportedEntry* entry : group) {
    for (const size_t index : entry->diagnostics)
      (report.diagnostics[index].severity == Severity::Error ? errors : warnings).insert(index);
  }
  if (!errors.empty()) return title + ": " + rules::counted(errors.size(), "error");
  if (first.verdict == Verdict::Undetermined && !first.reasons.empty()) {
    const Doubt& doubt = first.reasons.front();
    return fmt::format("{}: {}; {}", title, doubt.reason, reporters::step_for(doubt, {}));
  }
  return warnings.empty() ? title : title + ": " + rules::counted(warnings.size(), "warning");
}

}  // namespace

std::vector<Lens> verdict_lenses(const Report& report) {
  std::vector<Group> groups;
  for (const ReportedEntry& entry : report.entries) {
    if (!entry.span) continue;
    // Entries come in order of place.
    auto group = groups.rbegin();
    const auto is_here = [&] {
      return group != groups.rend() && group->front()->span == entry.span;
    };
    while (is_here() &&
           (group->front()->target != entry.target || group->front()->verdict != entry.verdict))
      ++group;
    (is_here() ? *group : groups.emplace_back()).push_back(&entry);
  }
  std::vector<Lens> lenses;
  lenses.reserve(groups.size());
  for (const Group& group : groups)
    lenses.push_back({group.front()->span, reporters::printable(title_of(group, report))});
  return lenses;
}

}  // namespace scriptlint::app
