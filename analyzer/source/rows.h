#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace scriptlint {

/// The parts between separators. One at the very end starts no part.
inline std::vector<std::string_view> parts_between(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

/// The lines of a generated table, but for its comments, each with at least `width` cells.
inline std::vector<std::vector<std::string_view>> rows_of_table(std::string_view text,
                                                                size_t width) {
  std::vector<std::vector<std::string_view>> rows;
  for (const std::string_view line : parts_between(text, '\n')) {
    if (line.starts_with('#')) continue;
    std::vector<std::string_view>& cells = rows.emplace_back(parts_between(line, '\t'));
    cells.resize(std::max(cells.size(), width));
  }
  return rows;
}

}  // namespace scriptlint
