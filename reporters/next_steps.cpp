#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "reporters/reporters.h"
#include "rules/phrases.h"

namespace scriptlint::reporters {
namespace {

/// The entries that one step would settle, or bring nearer to it.
struct Group {
  const Doubt* doubt = nullptr;
  std::vector<const ReportedEntry*> entries;
};

/// The doubt that is likeliest to be the cause of the entry's others.
const Doubt* main_doubt(const ReportedEntry& entry) {
  const auto rank = [](const Doubt& doubt) {
    return doubt.kind == Doubt::Kind::MissingModule ? 0
           : doubt.kind == Doubt::Kind::UnreadFile  ? 1
           : doubt.is_premise()                     ? 3
                                                    : 2;
  };
  return entry.reasons.empty() ? nullptr : &*std::ranges::min_element(entry.reasons, {}, rank);
}

/// The largest first.
std::vector<Group> groups_of(const Report& report) {
  std::map<std::pair<Doubt::Kind, std::string_view>, Group> by_cause;
  for (const ReportedEntry& entry : report.entries) {
    const Doubt* doubt = entry.verdict == Verdict::Undetermined ? main_doubt(entry) : nullptr;
    if (doubt == nullptr) continue;
    std::string_view cause = doubt->subject.empty() ? doubt->reason : doubt->subject;
    if (doubt->kind == Doubt::Kind::MissingModule && !doubt->subject.empty()) {
      cause = cause.substr(0, cause.find('.'));
    }
    Group& group = by_cause.try_emplace({doubt->kind, cause}, Group{doubt}).first->second;
    group.entries.push_back(&entry);
  }
  std::vector<Group> groups;
  groups.reserve(by_cause.size());
  for (auto& [cause, group] : by_cause) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Group& each) { return each.entries.size(); });
  return groups;
}

std::string names_in(const Group& group) {
  constexpr size_t most_names = 3;
  std::set<std::string> names;
  for (const ReportedEntry* entry : group.entries) names.insert(printable(entry->name));
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > most_names) {
    shown.resize(most_names);
    shown.emplace_back("...");
  }
  return rules::join(shown, ", ");
}

}  // namespace

std::string step_for(const Doubt& doubt, const Presentation& presentation) {
  if (doubt.kind == Doubt::Kind::MissingModule) {
    return "install it, or say where it is with --python or --search-path";
  }
  if (doubt.kind != Doubt::Kind::UnreadFile) {
    return "name the model with the arguments that you use: --entry 'package.module:Net(...)'";
  }
  if (doubt.subject.empty()) return "say how the script is run: --run 'export.py --config FILE'";
  const std::string file(presentation.path(doubt.subject));
  return doubt.subject.ends_with(".py")
             ? "mend " + file
             : fmt::format("provide {}, or name another with --run", file);
}

std::string next_steps(const Report& report, const Presentation& presentation) {
  constexpr size_t most_groups = 8;
  const std::vector<Group> groups = groups_of(report);
  const size_t shown = presentation.verbose ? groups.size() : std::min(groups.size(), most_groups);
  std::string out;
  for (const Group& group : std::span(groups).first(shown)) {
    const Doubt& doubt = *group.doubt;
    out += fmt::format("{}: {}{}\n", presentation.paint(Ink::Warning, "undetermined"),
                       printable(doubt.reason),
                       doubt.span ? fmt::format(" ({})", presentation.place(doubt.span)) : "");
    out +=
        fmt::format("  {}: {}\n{} {}\n\n", rules::counted(group.entries.size(), "entry", "entries"),
                    names_in(group), presentation.paint(Ink::Note, "help:"),
                    printable(step_for(doubt, presentation)));
  }
  if (shown < groups.size()) {
    out += fmt::format("Other entries are undetermined for {} (-v lists them).\n\n",
                       rules::counted(groups.size() - shown, "more cause"));
  }
  return out;
}

}  // namespace scriptlint::reporters
