#include "analyzer/syntax/gaps.h"

#include <algorithm>

#include "analyzer/source/line_scanner.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/text.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

/// A line on which a statement may start.
struct CodeLine {
  /// Of its first token.
  uint32_t begin = 0;
  size_t indent = 0;
  std::string_view code;
};

std::string_view leading_word(std::string_view code) {
  return code.substr(0, std::ranges::find_if_not(code, is_word_byte) - code.begin());
}

std::string_view after_word(std::string_view code) {
  return trimmed(code.substr(leading_word(code).size()));
}

std::vector<CodeLine> code_lines(std::string_view text) {
  std::vector<CodeLine> lines;
  LineScanner scanner;
  for (const std::string_view line : parts_between(text, '\n')) {
    const std::string_view code = trimmed(line);
    const bool goes_on = scanner.is_in_string() || code.empty() ||
                         std::string_view("#)]}").find(code[0]) != std::string_view::npos ||
                         is_among(leading_word(code), "elif else except finally");
    if (!goes_on) {
      const auto indent = static_cast<size_t>(code.data() - line.data());
      lines.push_back({static_cast<uint32_t>(code.data() - text.data()), indent, code});
    }
    scanner.read(line);
  }
  return lines;
}

bool opens_definition(const CodeLine& line) {
  return is_among(leading_word(line.code), "def class async");
}

std::vector<std::string> names_bound_by(const CodeLine& line) {
  std::string_view code = line.code;
  if (opens_definition(line)) {
    while (is_among(leading_word(code), "def class async")) code = after_word(code);
    if (leading_word(code).empty()) return {};
    return {std::string(leading_word(code))};
  }
  std::vector<std::string> names;
  while (!leading_word(code).empty()) {
    names.emplace_back(leading_word(code));
    code = after_word(code);
    if (code.starts_with('=') || code.starts_with(':')) return names;
    if (!code.starts_with(',')) break;
    code = trimmed(code.substr(1));
  }
  return {};
}

}  // namespace

std::optional<Gap> gap_around(std::string_view text, uint32_t offset) {
  const std::vector<CodeLine> lines = code_lines(text);
  const auto after = std::ranges::upper_bound(lines, offset, {}, &CodeLine::begin);
  if (after == lines.begin()) return std::nullopt;

  // The line at fault, and then each header that it is indented under.
  std::vector<size_t> holders{static_cast<size_t>(after - lines.begin() - 1)};
  for (size_t above = holders[0]; above-- > 0;) {
    if (lines[above].indent < lines[holders.back()].indent) holders.push_back(above);
  }
  while (holders.size() > 1 && leading_word(lines[holders.back()].code) == "class") {
    holders.pop_back();
  }
  size_t header = holders.back();
  const size_t indent = lines[header].indent;
  const auto is_decorator = [&](size_t index) {
    return lines[index].indent == indent && lines[index].code.starts_with('@');
  };
  const auto next_statement = [&](size_t index) {
    while (++index < lines.size() && lines[index].indent > indent) {
    }
    return index;
  };
  size_t first = header;
  for (size_t above = header;
       above-- > 0 && (lines[above].indent > indent || is_decorator(above));) {
    if (is_decorator(above)) first = above;
  }
  while (is_decorator(header) && next_statement(header) < lines.size()) {
    header = next_statement(header);
  }
  const size_t next = next_statement(header);
  const size_t end = next < lines.size() ? lines[next].begin - lines[next].indent : text.size();
  return Gap{lines[first].begin, static_cast<uint32_t>(end), names_bound_by(lines[header])};
}

void blank_out(const Gap& gap, std::string& text) {
  std::replace_if(
      text.begin() + gap.begin, text.begin() + gap.end, [](char c) { return c != '\n'; }, ' ');
  text[gap.begin] = '0';
}

}  // namespace scriptlint::syntax
