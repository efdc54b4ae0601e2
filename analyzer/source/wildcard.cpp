#include "analyzer/source/wildcard.h"

#include <algorithm>
#include <cwctype>
#include <optional>
#include <string>

#include "analyzer/source/unicode.h"

namespace scriptlint {
namespace {

bool skip(std::string_view& text, std::string_view start) {
  const bool is_there = text.starts_with(start);
  if (is_there) text.remove_prefix(start.size());
  return is_there;
}

/// The text is not empty. A byte that is not UTF-8 stands for itself.
uint32_t take_character(std::string_view& text, bool has_escapes = false) {
  if (has_escapes && text.size() > 1) skip(text, "\\");
  const auto [code_point, size] = unicode::first_character(text);
  const uint32_t taken = size > 0 ? code_point : static_cast<unsigned char>(text[0]);
  text.remove_prefix(std::max<size_t>(size, 1));
  return taken;
}

/// Takes what follows a `[`, and says whether the character is in it. Empty if no `]` ends it.
std::optional<bool> take_set(std::string_view& set, uint32_t character, bool is_git) {
  const bool is_negated = skip(set, "!") || (is_git && skip(set, "^"));
  bool is_member = false;
  for (bool is_first = true; !set.empty(); is_first = false) {
    if (!is_first && skip(set, "]")) return is_member != is_negated;
    const size_t class_end = is_git && set.starts_with("[:") ? set.find(":]", 2) : set.npos;
    if (class_end != set.npos) {
      const auto named = std::wctype(std::string(set.substr(2, class_end - 2)).c_str());
      is_member |= character < 128 && std::iswctype(static_cast<wint_t>(character), named) != 0;
      set.remove_prefix(class_end + 2);
      continue;
    }
    const uint32_t low = take_character(set, is_git);
    const bool is_range = set.size() > 1 && set[1] != ']' && skip(set, "-");
    const uint32_t high = is_range ? take_character(set, is_git) : low;
    is_member |= low <= character && character <= high;
  }
  return std::nullopt;
}

/// Takes the part of a pattern that stands for one character, and says whether this one fits.
bool take_one(std::string_view& pattern, uint32_t character, bool is_git) {
  if (skip(pattern, "?")) return true;
  if (std::string_view set = pattern; skip(set, "[")) {
    if (const std::optional<bool> fits = take_set(set, character, is_git)) {
      pattern = set;
      return *fits;
    }
  }
  return take_character(pattern, is_git) == character;
}

}  // namespace

bool matches_wildcard(std::string_view name, std::string_view pattern, WildcardDialect dialect) {
  // Only the latest `*` is ever retried, so that no pattern takes exponential time.
  std::optional<std::string_view> after_star;
  std::string_view name_at_star;
  while (!name.empty()) {
    if (skip(pattern, "*")) {
      after_star = pattern;
      name_at_star = name;
    } else if (pattern.empty() ||
               !take_one(pattern, take_character(name), dialect == WildcardDialect::Git)) {
      if (!after_star) return false;
      take_character(name_at_star);
      // Most patterns go on with a plain dot, as `*.pyc` does.
      if (after_star->starts_with('.'))
        name_at_star.remove_prefix(std::min(name_at_star.find('.'), name_at_star.size()));
      name = name_at_star;
      pattern = *after_star;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace scriptlint
