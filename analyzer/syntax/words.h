#pragma once

#include <cstdint>
#include <string_view>

#include "analyzer/syntax/tokens.h"

/// The spelling of single tokens. Each `end_of_` function takes the offset where one starts.
namespace scriptlint::syntax {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii(char c) { return (c & 0x80) == 0; }
constexpr char to_lower(char letter) { return static_cast<char>(letter | 0x20); }
constexpr bool is_word_byte(char c) {
  return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || is_digit(c) || !is_ascii(c);
}

/// Whether it stands in the text, and not as a part of a longer word.
bool has_word(std::string_view text, std::string_view word);

/// 16, 8 or 2 for text that starts with `0x`, `0o` or `0b`, and otherwise 10.
constexpr int base_of(std::string_view number) {
  const char marker = number.size() > 1 && number[0] == '0' ? to_lower(number[1]) : '\0';
  return marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 10;
}

uint32_t end_of_word(std::string_view source, uint32_t begin);
uint32_t end_of_number(std::string_view source, uint32_t begin);
uint32_t end_of_operator(std::string_view source, uint32_t begin);

/// `Name`, `Keyword` or `Constant`.
TokenKind classify_word(std::string_view word);

/// How a string literal opens.
struct Quoting {
  bool is_raw = false;
  bool is_bytes = false;
  bool is_formatted = false;
  /// One quote or three.
  std::string_view quotes;
  /// Of the prefix and the quotes together.
  uint32_t length = 0;
};

bool is_string_prefix(std::string_view word);
/// For text that starts with a string literal.
Quoting quoting_of(std::string_view literal);

}  // namespace scriptlint::syntax
