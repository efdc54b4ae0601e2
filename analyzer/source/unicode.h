#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// UTF-8, and what Python knows of characters. tools/unicode_tables.py records the latter.
/// PyPI and conda-forge have neither utf8proc nor ICU's tables in a form that can be linked into
/// one program on every platform, so only the UTF-8 is a library's.
namespace scriptlint::unicode {

struct Character {
  uint32_t code_point = 0;
  /// In bytes. Zero if the text does not start with valid UTF-8.
  uint32_t size = 0;
};

Character read_sequence(std::string_view text);

/// The text is not empty.
inline Character first_character(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text[0]);
  return byte < 0x80 ? Character{byte, 1} : read_sequence(text);
}

void append(std::string& text, uint32_t code_point);

/// For a character outside ASCII. One that is unassigned can, as it may be a letter to a newer
/// Python.
bool can_be_in_name(uint32_t code_point, bool is_first);
/// A valid name in NFKC, the form in which Python compares names.
std::string normalize_name(std::string_view name);
/// How many a terminal gives to a printable character.
size_t columns_of(uint32_t code_point);

}  // namespace scriptlint::unicode
