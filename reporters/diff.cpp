#include "reporters/diff.h"

#include <fmt/core.h>

#include <algorithm>

namespace scriptlint::reporters {
namespace {

using Lines = std::span<const std::string_view>;

constexpr size_t context_lines = 3;
/// The search takes memory by the square of the edits: 16 MB for this many.
constexpr size_t most_edits = 2000;

/// Myers's algorithm. Row `d` holds, for each way to split `d` edits into `i` deletions and
/// `d - i` insertions, how many old lines can be got through.
using Frontier = std::vector<std::vector<size_t>>;

bool ends_in_insertion(const std::vector<size_t>& previous_row, size_t deletions) {
  return deletions == 0 ||
         (deletions < previous_row.size() && previous_row[deletions - 1] < previous_row[deletions]);
}

/// The last row stops at the split that reaches both ends. Empty past `most_edits`.
Frontier search(Lines old_lines, Lines new_lines) {
  Frontier rows;
  for (size_t edits = 0; edits <= most_edits; ++edits) {
    rows.emplace_back();
    for (size_t deletions = 0; deletions <= edits; ++deletions) {
      size_t x = 0;
      if (edits > 0) {
        const std::vector<size_t>& previous = rows[edits - 1];
        x = ends_in_insertion(previous, deletions) ? previous[deletions]
                                                   : previous[deletions - 1] + 1;
      }
      size_t y = x + edits - 2 * deletions;
      while (x < old_lines.size() && y < new_lines.size() && old_lines[x] == new_lines[y]) {
        ++x;
        ++y;
      }
      rows.back().push_back(x);
      if (x >= old_lines.size() && y >= new_lines.size()) return rows;
    }
  }
  return {};
}

std::string range(size_t begin, size_t end) {
  return fmt::format("{},{}", begin == end ? begin : begin + 1, end - begin);
}

std::string for_person(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string out;
  while (!line.empty()) {
    const Glyph glyph = first_glyph(line);
    out += line.front() == '\t' ? "\t" : glyph.shown;
    line.remove_prefix(glyph.source_bytes);
  }
  return out;
}

struct HunkWriter {
  Lines old_lines;
  Lines new_lines;
  DiffReader reader;
  const Presentation& presentation;

  std::string marked(char mark, Lines lines, size_t begin, size_t end) const {
    std::string out;
    for (std::string_view line : lines.subspan(begin, end - begin)) {
      const bool is_ended = line.ends_with('\n');
      if (is_ended) line.remove_suffix(1);
      const std::string text =
          mark + (reader == DiffReader::Person ? for_person(line) : std::string(line));
      out += mark == ' ' ? text : presentation.paint(mark == '+' ? Ink::Success : Ink::Error, text);
      out += is_ended ? "\n" : "\n\\ No newline at end of file\n";
    }
    return out;
  }

  std::string hunk(std::span<const LineChange> changes) const {
    const LineChange& first = changes.front();
    const LineChange& last = changes.back();
    const size_t lead = std::min(context_lines, first.old_begin);
    const size_t trail = std::min(context_lines, old_lines.size() - last.old_end);
    size_t next = first.old_begin - lead;
    std::string out = fmt::format("@@ -{} +{} @@\n", range(next, last.old_end + trail),
                                  range(first.new_begin - lead, last.new_end + trail));
    for (const LineChange& change : changes) {
      out += marked(' ', old_lines, next, change.old_begin);
      out += marked('-', old_lines, change.old_begin, change.old_end);
      out += marked('+', new_lines, change.new_begin, change.new_end);
      next = change.old_end;
    }
    return out + marked(' ', old_lines, next, next + trail);
  }
};

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<LineChange> changed_lines(Lines old_lines, Lines new_lines) {
  const Frontier rows = search(old_lines, new_lines);
  if (rows.empty()) return {{0, old_lines.size(), 0, new_lines.size()}};
  std::vector<LineChange> changes;
  size_t deletions = rows.back().size() - 1;
  for (size_t edits = rows.size() - 1; edits > 0; --edits) {
    const bool is_insertion = ends_in_insertion(rows[edits - 1], deletions);
    if (!is_insertion) --deletions;
    const size_t x = rows[edits - 1][deletions];
    const size_t y = x + (edits - 1) - 2 * deletions;
    const LineChange step{x, is_insertion ? x : x + 1, y, is_insertion ? y + 1 : y};
    if (!changes.empty() && changes.back().old_begin == step.old_end) {
      changes.back().old_begin = x;
      changes.back().new_begin = y;
    } else {
      changes.push_back(step);
    }
  }
  std::ranges::reverse(changes);
  return changes;
}

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after,
                         DiffReader reader, const Presentation& presentation) {
  const std::vector<std::string_view> old_lines = split_lines(before);
  const std::vector<std::string_view> new_lines = split_lines(after);
  const std::vector<LineChange> changes = changed_lines(old_lines, new_lines);
  if (changes.empty()) return {};

  std::string name = printable(presentation.path(path));
  // Without a tab after it, `patch` ends a name at its first space.
  if (name.find(' ') != std::string::npos) name += '\t';
  std::string out = fmt::format("--- {0}\n+++ {0}\n", name);
  const HunkWriter writer{old_lines, new_lines, reader, presentation};
  size_t first = 0;
  for (size_t next = 1; next <= changes.size(); ++next) {
    if (next == changes.size() ||
        changes[next].old_begin - changes[next - 1].old_end > 2 * context_lines) {
      out += writer.hunk(std::span(changes).subspan(first, next - first));
      first = next;
    }
  }
  return out;
}

}  // namespace scriptlint::reporters
