#include "reporters/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "reporters/reporters.h"

namespace scriptlint::reporters {

std::vector<RuleCount> count_by_rule(const Report& report) {
  std::vector<RuleCount> rows;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    auto row = std::ranges::find(rows, diagnostic.rule, &RuleCount::rule);
    if (row == rows.end()) row = rows.insert(row, {diagnostic.rule});
    ++row->count;
    if (diagnostic.fix) ++row->fixable;
  }
  std::ranges::sort(rows, [](const RuleCount& a, const RuleCount& b) {
    return std::tie(b.count, a.rule) < std::tie(a.count, b.rule);
  });
  return rows;
}

std::string rule_counts(const Report& report, const Presentation& presentation) {
  const std::vector<RuleCount> rows = count_by_rule(report);
  std::string out;
  for (const RuleCount& row : rows) {
    out += fmt::format("{:>{}}  {}", row.count, std::to_string(rows.front().count).size(),
                       presentation.paint(Ink::Emphasis, row.rule));
    out += row.fixable > 0 ? fmt::format(" ({} fixable)\n", row.fixable) : "\n";
  }
  return out;
}

std::string statistics(const Report& report, const Presentation& presentation) {
  return rule_counts(report, presentation) + summary(report, presentation);
}

}  // namespace scriptlint::reporters
