#include "reporters/verdict_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

namespace scriptlint::reporters {
namespace {

constexpr std::array compared_targets{Target::Script, Target::Trace, Target::Export,
                                      Target::Compile};

/// From the best to the worst.
enum class Grade : uint8_t { Compiles, Warns, Undetermined, Fails };
constexpr std::array<std::string_view, 4> cell_words{"compiles", "warns", "undetermined", "fails"};
constexpr std::array cell_inks{Ink::Success, Ink::Warning, Ink::Warning, Ink::Error};

struct VerdictRow {
  const ReportedEntry* first = nullptr;
  std::array<std::optional<Grade>, compared_targets.size()> cells;
};

Grade grade_of(const ReportedEntry& entry) {
  if (entry.verdict == Verdict::Compiles)
    return entry.diagnostics.empty() ? Grade::Compiles : Grade::Warns;
  return entry.verdict == Verdict::Fails ? Grade::Fails : Grade::Undetermined;
}

/// Models of one class at one place share a row, which shows the worst of them.
std::vector<VerdictRow> rows_of(const Report& report) {
  std::vector<VerdictRow> rows;
  for (const ReportedEntry& entry : report.entries) {
    const auto* const column = std::ranges::find(compared_targets, entry.target);
    if (column == compared_targets.end()) continue;
    auto row = rows.rbegin();
    while (row != rows.rend() && row->first->span == entry.span && row->first->name != entry.name)
      ++row;
    const bool is_new = row == rows.rend() || row->first->span != entry.span;
    auto& cells = (is_new ? rows.emplace_back(VerdictRow{&entry}) : *row).cells;
    std::optional<Grade>& cell = cells.at(column - compared_targets.begin());
    cell = std::max(cell.value_or(Grade::Compiles), grade_of(entry));
  }
  std::erase_if(rows, [](const VerdictRow& row) {
    return !std::ranges::all_of(row.cells,
                                [](std::optional<Grade> cell) { return cell.has_value(); });
  });
  return rows;
}

}  // namespace

std::string verdict_table(const Report& report, const Presentation& presentation) {
  const std::vector<VerdictRow> rows = rows_of(report);
  if (rows.empty()) return {};
  constexpr std::string_view heading = "model";
  size_t name_width = heading.size();
  size_t width = cell_words.front().size();
  for (const VerdictRow& row : rows) {
    name_width = std::max(name_width, printable(row.first->name).size());
    for (const std::optional<Grade> cell : row.cells)
      width = std::max(width, cell_words.at(static_cast<size_t>(cell.value_or(Grade{}))).size());
  }
  std::string out = fmt::format("{:{}}", heading, name_width);
  for (const Target target : compared_targets)
    out += fmt::format("  {:{}}", name_of(target), width);
  out = presentation.paint(Ink::Emphasis, out + "  place") + '\n';
  for (const VerdictRow& row : rows) {
    out += fmt::format("{:{}}", printable(row.first->name), name_width);
    for (const std::optional<Grade> cell : row.cells) {
      const auto index = static_cast<size_t>(cell.value_or(Grade{}));
      out += "  " + presentation.paint(cell_inks.at(index),
                                       fmt::format("{:{}}", cell_words.at(index), width));
    }
    out += "  " + presentation.place(row.first->span) + '\n';
  }
  return out + '\n';
}

}  // namespace scriptlint::reporters
