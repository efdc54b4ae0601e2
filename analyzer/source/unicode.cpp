#include "analyzer/source/unicode.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "embedded/unicode_tables.h"

namespace scriptlint::unicode {
namespace {

using Row = std::u32string;
/// Sorted.
using Table = std::vector<Row>;

/// A line is a row of hexadecimal numbers, or a comment.
Table read_table(std::string_view name) {
  std::string_view text =
      std::ranges::find(embedded::unicode_tables(), name, &embedded::File::name)->contents;
  Table table;
  for (size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    if (text.starts_with('#')) continue;
    Row& row = table.emplace_back();
    for (const char* at = text.data(); at < text.data() + end; ++at) {
      uint32_t number = 0;
      at = std::from_chars(at, text.data() + end, number, 16).ptr;
      row += static_cast<char32_t>(number);
    }
  }
  return table;
}

/// What follows `key` in the row that starts with it, or nothing.
std::u32string_view look_up(const Table& table, const Row& key) {
  const auto row = std::lower_bound(table.begin(), table.end(), key);
  if (row == table.end() || !row->starts_with(key)) return {};
  return std::u32string_view(*row).substr(key.size());
}

struct Properties {
  /// 0 for none, 1 for any but the first, 2 for any.
  uint32_t place_in_name;
  uint32_t columns;
  uint32_t combining_class;
};

Properties properties_of(char32_t code_point) {
  // A row holds from its code point to the next row's.
  static const Table table = read_table("properties.txt");
  const Row& row = *(std::lower_bound(table.begin(), table.end(), Row{code_point + 1}) - 1);
  return {row[1], row[2], row[3]};
}

uint32_t class_of(char32_t code_point) { return properties_of(code_point).combining_class; }

/// Zero if the two make no character. Hangul goes by rule (The Unicode Standard, 3.12).
char32_t composed(char32_t first, char32_t second) {
  constexpr char32_t syllables = 0xAC00, leads = 0x1100, vowels = 0x1161, tails = 0x11A8;
  constexpr char32_t lead_count = 19, vowel_count = 21, tail_count = 27;
  if (first - leads < lead_count && second - vowels < vowel_count)
    return syllables + ((first - leads) * vowel_count + second - vowels) * (tail_count + 1);
  if (first - syllables < lead_count * vowel_count * (tail_count + 1) &&
      (first - syllables) % (tail_count + 1) == 0 && second - tails < tail_count)
    return first + 1 + (second - tails);
  static const Table table = read_table("compositions.txt");
  const std::u32string_view found = look_up(table, {first, second});
  return found.empty() ? 0 : found[0];
}

/// With its marks in canonical order.
std::u32string decomposed(std::string_view name) {
  static const Table table = read_table("decompositions.txt");
  std::u32string parts;
  while (!name.empty()) {
    const auto [code_point, size] = first_character(name);
    name.remove_prefix(std::max<size_t>(size, 1));
    const Row own{static_cast<char32_t>(code_point)};
    const std::u32string_view found = look_up(table, own);
    parts += found.empty() ? std::u32string_view(own) : found;
  }
  for (auto run = parts.begin(); run != parts.end(); ++run) {
    const auto end = std::find_if(run, parts.end(), [](char32_t c) { return class_of(c) == 0; });
    if (end == run) continue;
    std::stable_sort(run, end, [](char32_t a, char32_t b) { return class_of(a) < class_of(b); });
    run = end - 1;
  }
  return parts;
}

}  // namespace

Character read_sequence(std::string_view text) {
  const auto length = static_cast<int32_t>(std::min<size_t>(text.size(), U8_MAX_LENGTH));
  int32_t size = 0;
  UChar32 code_point = 0;
  U8_NEXT(text, size, length, code_point);
  if (code_point < 0) return {};
  return {static_cast<uint32_t>(code_point), static_cast<uint32_t>(size)};
}

void append(std::string& text, uint32_t code_point) {
  std::array<uint8_t, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  text.append(bytes.begin(), bytes.begin() + size);
}

bool can_be_in_name(uint32_t code_point, bool is_first) {
  return properties_of(code_point).place_in_name >= (is_first ? 2 : 1);
}

std::string normalize_name(std::string_view name) {
  std::u32string kept;
  size_t base = std::u32string::npos;
  for (const char32_t next : decomposed(name)) {
    const bool reaches_base = base != std::u32string::npos &&
                              (base + 1 == kept.size() || class_of(kept.back()) < class_of(next));
    if (const char32_t both = reaches_base ? composed(kept[base], next) : 0) {
      kept[base] = both;
      continue;
    }
    if (class_of(next) == 0) base = kept.size();
    kept += next;
  }
  std::string text;
  for (const char32_t code_point : kept) append(text, code_point);
  return text;
}

size_t columns_of(uint32_t code_point) {
  return code_point < 0x80 ? 1 : properties_of(code_point).columns;
}

}  // namespace scriptlint::unicode
