#include "analyzer/syntax/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/source/text.h"
#include "analyzer/source/unicode.h"

namespace scriptlint::syntax {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords = {
    "False"sv,  "None"sv,   "True"sv,    "and"sv,      "as"sv,       "assert"sv, "async"sv,
    "await"sv,  "break"sv,  "class"sv,   "continue"sv, "def"sv,      "del"sv,    "elif"sv,
    "else"sv,   "except"sv, "finally"sv, "for"sv,      "from"sv,     "global"sv, "if"sv,
    "import"sv, "in"sv,     "is"sv,      "lambda"sv,   "nonlocal"sv, "not"sv,    "or"sv,
    "pass"sv,   "raise"sv,  "return"sv,  "try"sv,      "while"sv,    "with"sv,   "yield"sv};

constexpr uint8_t hash(std::string_view word) {
  return static_cast<uint8_t>(word.front() * 31 + word.back() * 7 + word.size());
}

/// A hash table with linear probing: every name in a file is looked up in it.
constexpr auto keyword_table = [] {
  std::array<std::string_view, 256> table;
  table.fill("");
  for (const std::string_view keyword : keywords) {
    uint8_t slot = hash(keyword);
    while (!table[slot].empty()) ++slot;
    table[slot] = keyword;
  }
  return table;
}();

constexpr auto is_ascii_word_byte = [] {
  std::array<bool, 256> table{};
  for (int byte = 0; byte < 128; ++byte) table[byte] = is_word_byte(static_cast<char>(byte));
  return table;
}();

char peek(std::string_view source, uint32_t offset) {
  return offset < source.size() ? source[offset] : '\0';
}

uint32_t end_of_name_character(std::string_view source, uint32_t at, bool is_first) {
  const auto [code_point, size] = unicode::first_character(source.substr(at));
  if (size == 0) throw Refusal{"invalid UTF-8", at, at + 1};
  const uint32_t end = at + size;
  if (!unicode::can_be_in_name(code_point, is_first)) {
    throw Refusal{fmt::format("invalid character U+{:04X}", code_point), at, end};
  }
  return end;
}

bool is_digit_in(int base, char c) {
  return (c >= '0' && c < '0' + std::min(base, 10)) ||
         (base == 16 && to_lower(c) >= 'a' && to_lower(c) <= 'f');
}

/// A single underscore may stand before any digit.
uint32_t end_of_digits(std::string_view source, uint32_t at, int base) {
  while (is_digit_in(base, peek(source, at)) ||
         (peek(source, at) == '_' && is_digit_in(base, peek(source, at + 1)))) {
    ++at;
  }
  return at;
}

uint32_t end_of_decimal(std::string_view source, uint32_t begin) {
  const uint32_t whole_end = end_of_digits(source, begin, 10);
  uint32_t at = whole_end;
  if (peek(source, at) == '.') {
    ++at;
    if (is_digit(peek(source, at))) at = end_of_digits(source, at, 10);
  }
  if (to_lower(peek(source, at)) == 'e') {
    const bool has_sign = peek(source, at + 1) == '+' || peek(source, at + 1) == '-';
    const uint32_t exponent = at + (has_sign ? 2 : 1);
    if (is_digit(peek(source, exponent))) at = end_of_digits(source, exponent, 10);
  }
  if (to_lower(peek(source, at)) == 'j') return at + 1;
  if (at == whole_end && source[begin] == '0' &&
      source.substr(begin, at - begin).find_first_not_of("0_") != std::string_view::npos) {
    throw Refusal{"an integer cannot start with 0; octal numbers start with `0o`", begin, at};
  }
  return at;
}

}  // namespace

uint32_t end_of_word(std::string_view source, uint32_t begin) {
  for (uint32_t at = begin;; at = end_of_name_character(source, at, at == begin)) {
    while (at < source.size() && is_ascii_word_byte[static_cast<uint8_t>(source[at])]) ++at;
    if (is_ascii(peek(source, at))) return at;
  }
}

uint32_t end_of_number(std::string_view source, uint32_t begin) {
  const int base = base_of(source.substr(begin));
  const uint32_t end =
      base == 10 ? end_of_decimal(source, begin) : end_of_digits(source, begin + 2, base);

  // A keyword may touch a number, as in `1if x else 2`.
  const uint32_t word_end = end_of_word(source, end);
  const bool touches_name =
      word_end > end && classify_word(source.substr(end, word_end - end)) != TokenKind::Keyword;
  if (touches_name || (base != 10 && end == begin + 2)) {
    throw Refusal{"invalid number", begin, word_end};
  }
  return end;
}

uint32_t end_of_operator(std::string_view source, uint32_t begin) {
  const char first = source[begin];
  const char second = peek(source, begin + 1);
  const auto with_equals = [&](uint32_t end) { return peek(source, end) == '=' ? end + 1 : end; };
  switch (first) {
    case '<':
      if (second == '>') throw Refusal{"`<>` is Python 2; write `!=`", begin, begin + 2};
      [[fallthrough]];
    case '>':
    case '*':
    case '/':
      return with_equals(second == first ? begin + 2 : begin + 1);
    case '-':
      return second == '>' ? begin + 2 : with_equals(begin + 1);
    case '+':
    case '%':
    case '&':
    case '|':
    case '^':
    case '@':
    case '=':
    case ':':
      return with_equals(begin + 1);
    case '~':
    case ';':
      return begin + 1;
    case '!':
      if (second == '=') return begin + 2;
      [[fallthrough]];
    default:
      throw Refusal{first > ' ' && first <= '~'
                        ? fmt::format("invalid character `{}`", first)
                        : fmt::format("invalid character U+{:04X}", static_cast<int>(first)),
                    begin, begin + 1};
  }
}

TokenKind classify_word(std::string_view word) {
  for (uint8_t slot = hash(word); !keyword_table[slot].empty(); ++slot) {
    if (keyword_table[slot] == word) {
      return word.front() < 'a' ? TokenKind::Constant : TokenKind::Keyword;
    }
  }
  return TokenKind::Name;
}

bool is_string_prefix(std::string_view word) {
  if (word.size() > 2) return false;
  const auto is_one_of = [](char c, std::string_view letters) {
    return letters.find(to_lower(c)) != std::string_view::npos;
  };
  if (word.size() == 1) return is_one_of(word[0], "rubft");
  return (is_one_of(word[0], "r") && is_one_of(word[1], "bft")) ||
         (is_one_of(word[0], "bft") && is_one_of(word[1], "r"));
}

Quoting quoting_of(std::string_view literal) {
  Quoting quoting;
  uint32_t at = 0;
  for (; literal[at] != '"' && literal[at] != '\''; ++at) {
    const char letter = to_lower(literal[at]);
    quoting.is_raw |= letter == 'r';
    quoting.is_bytes |= letter == 'b';
    quoting.is_formatted |= letter == 'f' || letter == 't';
  }
  const bool is_triple =
      peek(literal, at + 1) == literal[at] && peek(literal, at + 2) == literal[at];
  quoting.quotes = literal.substr(at, is_triple ? 3 : 1);
  quoting.length = at + static_cast<uint32_t>(quoting.quotes.size());
  return quoting;
}

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = search(text, word); at != std::string_view::npos;
       at = search(text, word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_word_byte(text[at - 1])) &&
        (end == text.size() || !is_word_byte(text[end])))
      return true;
  }
  return false;
}

}  // namespace scriptlint::syntax
