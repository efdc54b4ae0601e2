#include "analyzer/project/ignore.h"

#include "analyzer/source/rows.h"
#include "analyzer/source/wildcard.h"

namespace scriptlint {
namespace {

constexpr size_t npos = std::string_view::npos;

bool matches_name(std::string_view part, std::string_view name) {
  return matches_wildcard(name, part, WildcardDialect::Git);
}

/// Only the latest `**` is ever retried, so that no pattern takes exponential time.
bool matches(const std::vector<std::string>& parts, const std::vector<std::string_view>& names) {
  if (parts.back() != "**" && !matches_name(parts.back(), names.back())) return false;
  size_t part = 0;
  size_t retry_part = npos;
  size_t retry_name = 0;
  for (size_t name = 0; name < names.size();) {
    if (part < parts.size() && parts[part] == "**") {
      if (++part == parts.size()) return true;
      retry_part = part;
      retry_name = name;
    } else if (part < parts.size() && matches_name(parts[part], names[name])) {
      ++part;
      ++name;
    } else if (retry_part != npos) {
      part = retry_part;
      name = ++retry_name;
    } else {
      return false;
    }
  }
  return part == parts.size();
}

}  // namespace

IgnoreList::IgnoreList(const std::vector<std::string>& patterns) {
  for (std::string_view pattern : patterns) {
    add(pattern.starts_with("./") ? pattern.substr(1) : pattern);
  }
}

IgnoreList IgnoreList::from_file(std::string_view contents) {
  if (contents.starts_with("\xEF\xBB\xBF")) contents.remove_prefix(3);
  IgnoreList list;
  for (const std::string_view line : parts_between(contents, '\n')) {
    if (!line.starts_with('#')) list.add(line);
  }
  return list;
}

void IgnoreList::add(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  Pattern pattern{.is_negated = line.starts_with('!'), .is_for_folders = line.ends_with('/')};
  if (pattern.is_negated) line.remove_prefix(1);
  if (pattern.is_for_folders) line.remove_suffix(1);
  for (const std::string_view part : parts_between(line, '/')) {
    if (!part.empty()) pattern.parts.emplace_back(part);
  }
  if (pattern.parts.empty()) return;
  if (line.find('/') == npos) pattern.parts.insert(pattern.parts.begin(), "**");
  patterns_.push_back(std::move(pattern));
}

std::optional<bool> IgnoreList::decide(std::string_view path, bool is_folder) const {
  if (patterns_.empty() || path.empty()) return std::nullopt;
  const std::vector<std::string_view> names = parts_between(path, '/');
  for (auto pattern = patterns_.rbegin(); pattern != patterns_.rend(); ++pattern) {
    if ((is_folder || !pattern->is_for_folders) && matches(pattern->parts, names)) {
      return !pattern->is_negated;
    }
  }
  return std::nullopt;
}

bool IgnoreList::covers(std::string_view path, bool is_folder) const {
  for (size_t slash = path.find('/'); slash != npos; slash = path.find('/', slash + 1)) {
    if (decide(path.substr(0, slash), true).value_or(false)) return true;
  }
  return decide(path, is_folder).value_or(false);
}

}  // namespace scriptlint
