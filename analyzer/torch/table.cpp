#include "analyzer/torch/table.h"

#include <algorithm>

#include "embedded/torch_data.h"

namespace scriptlint::torch {
namespace {

/// `ranges` is like "1.1,1.8-1.13,2.5-".
bool covers(std::string_view ranges, Version release) {
  while (!ranges.empty()) {
    std::string_view last = take_until(ranges, ',');
    const bool is_range = last.find('-') != std::string_view::npos;
    const std::string_view first = is_range ? take_until(last, '-') : last;
    if ((first.empty() || Version::parse(first) <= release) &&
        (last.empty() || release <= Version::parse(last))) {
      return true;
    }
  }
  return false;
}

/// The lines from the first whose key is not less than `key`.
std::string_view lines_from(std::string_view lines, std::string_view key) {
  size_t low = 0;
  size_t high = lines.size();
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const size_t start = middle == 0 ? 0 : lines.rfind('\n', middle - 1) + 1;
    std::string_view rest = lines.substr(start);
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, '\t') < key) {
      low = lines.size() - rest.size();
    } else {
      high = start;
    }
  }
  return lines.substr(low);
}

}  // namespace

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

Table::Table(std::string_view text) : lines_(text) {
  if (lines_.starts_with('#')) take_until(lines_, '\n');
}

Table Table::embedded(std::string_view file_name) {
  for (const auto& file : embedded::torch_data()) {
    if (file.name == file_name) return Table(file.contents);
  }
  return Table("");
}

std::vector<std::string_view> Table::facts(std::string_view key, Version release) const {
  std::vector<std::string_view> found;
  for (std::string_view rest = lines_from(lines_, key); !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (take_until(line, '\t') != key) break;
    if (covers(take_until(line, '\t'), release)) found.push_back(line);
  }
  return found;
}

std::vector<std::string_view> Table::keys() const {
  std::vector<std::string_view> found;
  for (std::string_view rest = lines_; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string_view key = take_until(line, '\t');
    if (found.empty() || found.back() != key) found.push_back(key);
  }
  return found;
}

}  // namespace scriptlint::torch
