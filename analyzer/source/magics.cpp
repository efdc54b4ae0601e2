#include "analyzer/source/magics.h"

#include <algorithm>
#include <cctype>

#include "analyzer/source/line_scanner.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/text.h"
#include "analyzer/source/word_list.h"

namespace scriptlint {
namespace {

/// The magics whose argument, or whose cell, is Python that runs in the notebook.
constexpr std::string_view python_magics = "time timeit prun capture debug";

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t"));
}

/// `pip install torch`, which IPython takes for `%pip install torch`.
bool is_automagic(std::string_view code) {
  const std::string_view word = first_word(code);
  const std::string_view rest = trimmed(code.substr(word.size()));
  const bool goes_on_as_python =
      !rest.empty() && (std::string_view("=(,[:").find(rest[0]) != std::string_view::npos ||
                        first_word(rest).ends_with('='));
  return !goes_on_as_python &&
         is_among(word, "cat cd conda cp env load_ext ls mamba matplotlib mkdir mv pip pwd rm run");
}

/// Whether what follows `%time` may stand after a semicolon. Options and compound statements may
/// not.
bool is_simple_statement(std::string_view code) {
  return !code.empty() && std::string_view("-!%").find(code[0]) == std::string_view::npos &&
         !is_among(code.substr(0, code.find_first_of(" \t(:")),
                   "async class def for if try while with");
}

/// Where the magic starts in `files = !ls` or `best = %timeit -o f()`. Zero in any other line.
size_t assigned_magic(std::string_view code) {
  const size_t sign = code.find('=');
  const size_t value = sign == code.npos ? sign : code.find_first_not_of(" \t", sign + 1);
  const auto is_in_target = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == ',' || c == '.' || c == ' ' || c >= 0x80;
  };
  return value != code.npos && (code[value] == '!' || code[value] == '%') &&
                 std::ranges::all_of(code.substr(0, sign), is_in_target)
             ? value
             : 0;
}

}  // namespace

std::string_view margin_of(std::string_view cell) {
  for (const std::string_view line : parts_between(cell, '\n')) {
    const size_t start = line.find_first_not_of(" \t");
    if (start != line.npos && line[start] != '#') return line.substr(0, start);
  }
  return {};
}

std::vector<Replacement> replace_magics(std::string_view cell) {
  const std::string_view opening = trimmed(cell);
  const bool is_foreign =
      opening.starts_with("%%") &&
      !is_among(opening.substr(2, opening.find_first_of(" \t\n") - 2), python_magics);

  std::vector<Replacement> replacements;
  LineScanner scanner;
  bool continues_magic = false;
  const std::string_view margin = margin_of(cell);
  for (std::string_view line : parts_between(cell, '\n')) {
    if (!margin.empty() && line.starts_with(margin)) {
      const auto begin = static_cast<uint32_t>(line.data() - cell.data());
      replacements.push_back({begin, static_cast<uint32_t>(begin + margin.size()), ""});
      line.remove_prefix(margin.size());
    }
    const std::string_view code = trimmed(line);
    const auto replace = [&](std::string_view part, std::string text) {
      const auto begin = static_cast<uint32_t>(part.data() - cell.data());
      replacements.push_back({begin, static_cast<uint32_t>(begin + part.size()), std::move(text)});
      continues_magic = part.ends_with('\\');
    };
    if (is_foreign || continues_magic) {
      replace(line, "");
    } else if (code.empty() || code[0] == '#' || !scanner.is_between_statements()) {
      scanner.read(line);
    } else if (const std::string_view magic = first_word(code);
               is_among(magic, "%time %timeit %prun") &&
               is_simple_statement(trimmed(code.substr(magic.size())))) {
      replace(magic, std::string("pass;").append(magic.size() - 5, ' '));
      scanner.read(code.substr(magic.size()));
    } else if (code[0] == '%' || code[0] == '!' || code[0] == '?' || is_automagic(code) ||
               (code.ends_with('?') && code.find_first_of(" #\"'") == code.npos)) {
      replace(code, "pass");
    } else if (const size_t value = assigned_magic(code); value > 0) {
      const std::string_view name = first_word(code.substr(value));
      // `input()` stands for a value that only a run can tell.
      name == "%time" ? replace(name, "     ") : replace(code.substr(value), "input()");
    } else {
      scanner.read(line);
    }
  }
  return replacements;
}

}  // namespace scriptlint
