#pragma once

#include <algorithm>
#include <string_view>

namespace scriptlint {

/// Without any of `blanks` at either end.
inline std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\f\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// As `text.find(needle, from)`, but several times as quick on source code, where any one letter is
/// common.
size_t search(std::string_view text, std::string_view needle, size_t from = 0);

}  // namespace scriptlint
