#include "analyzer/source/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <utility>

#include "analyzer/source/platform.h"
#include "analyzer/source/unicode.h"

namespace scriptlint {
namespace {

constexpr std::string_view bom = "\xEF\xBB\xBF";
constexpr const char* utf8 = "UTF-8";
constexpr size_t npos = std::string_view::npos;

/// The length of the line end at `offset`, or 0.
size_t line_end_size(std::string_view text, size_t offset) {
  if (offset >= text.size() || (text[offset] != '\r' && text[offset] != '\n')) return 0;
  return text.substr(offset, 2) == "\r\n" ? 2 : 1;
}

std::string with_lf_line_ends(std::string text) {
  size_t kept = text.find('\r');
  if (kept == npos) return text;
  for (size_t at = kept; at < text.size(); ++kept) {
    const size_t line_end = line_end_size(text, at);
    text[kept] = line_end > 0 ? '\n' : text[at];
    at += std::max<size_t>(line_end, 1);
  }
  text.resize(kept);
  return text;
}

/// The name after `coding:` or `coding=` in a comment on the first two lines (PEP 263).
std::string_view declared_encoding(std::string_view bytes) {
  for (int line_number = 1; line_number <= 2; ++line_number) {
    std::string_view line = bytes.substr(0, bytes.find_first_of("\r\n"));
    bytes.remove_prefix(line.size() + line_end_size(bytes, line.size()));
    const size_t start = line.find_first_not_of(" \t\f");
    if (start != npos && line[start] != '#') break;
    for (size_t at = line.find("coding"); at != npos; at = line.find("coding")) {
      line.remove_prefix(at + std::strlen("coding"));
      if (!line.starts_with(':') && !line.starts_with('=')) continue;
      line.remove_prefix(std::min(line.find_first_not_of(" \t", 1), line.size()));
      const auto end = std::ranges::find_if_not(line, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
      });
      if (end != line.begin()) return {line.begin(), end};
    }
  }
  return {};
}

/// iconv's name for one of Python's codecs.
std::string iconv_name(std::string_view python_name) {
  std::string name(python_name);
  for (char& c : name) c = c == '_' ? '-' : static_cast<char>(std::toupper(c));
  // Emacs adds suffixes, as in `utf-8-unix`, and Python allows them on these.
  const auto is_kind_of = [&](const char* base) { return (name + '-').starts_with(base); };
  if (name.empty() || is_kind_of("UTF-8-") || is_kind_of("UTF8-") || name == "U8" ||
      name == "UTF" || name == "CP65001") {
    return utf8;
  }
  if (is_kind_of("LATIN-1-") || is_kind_of("ISO-8859-1-") || is_kind_of("ISO-LATIN-1-") ||
      name == "LATIN") {
    return "ISO-8859-1";
  }
  if (name.starts_with("LATIN-")) return name.erase(5, 1);
  if (name.starts_with("ISO2022")) return name.insert(3, "-");
  // iconv's Shift JIS reads a backslash as a yen sign, where Python's does not.
  if (name == "SHIFT-JIS" || name == "SHIFTJIS" || name == "SJIS") return "CP932";
  return name == "MAC-ROMAN" || name == "MACROMAN" ? "MACINTOSH" : name;
}

using platform::Converted;

/// Empty for an unknown encoding.
std::optional<Converted> convert(std::string_view text, const std::string& from,
                                 const std::string& to) {
  if (from == to) return Converted{std::string(text), true};
  return platform::convert(text, from, to);
}

/// Puts `?` for each byte that is not UTF-8, and returns the offset of the first.
size_t replace_invalid_utf8(std::string& text) {
  size_t first = npos;
  for (size_t at = 0; at < text.size();) {
    // Nearly all source is ASCII, so take it eight bytes at a time.
    if (uint64_t word = 0; text.size() - at >= sizeof word) {
      std::memcpy(&word, text.data() + at, sizeof word);
      if ((word & 0x8080808080808080) == 0) {
        at += sizeof word;
        continue;
      }
    }
    if (const size_t size = unicode::first_character(std::string_view(text).substr(at)).size) {
      at += size;
    } else {
      first = std::min(first, at);
      text[at++] = '?';
    }
  }
  return first;
}

Decoded failure(std::string bytes, std::string message, size_t offset = 0) {
  Decoded decoded = decode_utf8(std::move(bytes));
  decoded.error = {std::move(message), static_cast<uint32_t>(offset)};
  return decoded;
}

/// Walks a text with its original line ends, by offsets that count each line end as one byte.
class LineEndCursor {
 public:
  explicit LineEndCursor(std::string_view text) : text_(text) {}

  /// Returns the text passed over.
  std::string_view advance_to(size_t offset) {
    const size_t start = at_;
    for (; offset_ < offset && at_ < text_.size(); ++offset_) {
      at_ += std::max<size_t>(line_end_size(text_, at_), 1);
    }
    return text_.substr(start, at_ - start);
  }

  /// That of this line, or of the line before if this has none.
  std::string_view line_end() const {
    size_t end = text_.find_first_of("\r\n", at_);
    if (end == npos) end = text_.find_last_of("\r\n");
    if (end == npos) return "\n";
    if (end > 0 && line_end_size(text_, end - 1) == 2) --end;
    return text_.substr(end, line_end_size(text_, end));
  }

 private:
  std::string_view text_;
  size_t at_ = 0;
  size_t offset_ = 0;
};

}  // namespace

Decoded decode_utf8(std::string bytes) {
  if (bytes.starts_with(bom)) bytes.erase(0, bom.size());
  Decoded decoded{with_lf_line_ends(std::move(bytes))};
  if (const size_t offset = replace_invalid_utf8(decoded.text); offset != npos) {
    decoded.error = {"the file is not valid UTF-8, and declares no other encoding",
                     static_cast<uint32_t>(offset)};
  }
  return decoded;
}

Decoded decode(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return failure("", "the file is saved as UTF-16, which Python cannot read; save it as UTF-8");
  }
  const bool has_bom = bytes.starts_with(bom);
  const std::string declared(declared_encoding(std::string_view(bytes).substr(has_bom ? 3 : 0)));
  const std::string encoding = iconv_name(declared);
  if (encoding == utf8) return decode_utf8(std::move(bytes));
  if (has_bom) {
    return failure(std::move(bytes),
                   fmt::format("the file starts with UTF-8's BOM, but declares `{}`", declared));
  }
  std::optional<Converted> converted = convert(bytes, encoding, utf8);
  if (!converted) return failure(std::move(bytes), fmt::format("unknown encoding `{}`", declared));
  Decoded decoded = decode_utf8(std::move(converted->text));
  if (!converted->is_whole) {
    decoded.error = {fmt::format("the file is not valid `{}`, the encoding it declares", declared),
                     static_cast<uint32_t>(decoded.text.size())};
  }
  return decoded;
}

std::optional<std::string> rewrite(std::string_view bytes,
                                   std::span<const Replacement> replacements) {
  if (decode(std::string(bytes)).error) return std::nullopt;
  const std::string_view prefix = bytes.starts_with(bom) ? bom : "";
  bytes.remove_prefix(prefix.size());
  const std::string encoding = iconv_name(declared_encoding(bytes));
  const std::string original = convert(bytes, encoding, utf8)->text;
  // Some encodings have two spellings for a character, and would change bytes that we did not edit.
  const std::optional<Converted> round_trip = convert(original, utf8, encoding);
  if (!round_trip || round_trip->text != bytes) return std::nullopt;

  std::string edited;
  std::string expected;
  LineEndCursor cursor(original);
  const auto keep_until = [&](size_t offset) {
    const std::string_view kept = cursor.advance_to(offset);
    edited += kept;
    expected += with_lf_line_ends(std::string(kept));
  };
  for (const Replacement& replacement : replacements) {
    keep_until(replacement.begin);
    const std::string_view line_end = cursor.line_end();
    for (const char& c : replacement.text) edited += c == '\n' ? line_end : std::string_view(&c, 1);
    expected += replacement.text;
    cursor.advance_to(replacement.end);
  }
  keep_until(npos);

  std::string result = std::string(prefix) + convert(edited, utf8, encoding)->text;
  const Decoded check = decode(result);
  if (check.error || check.text != expected) return std::nullopt;
  return result;
}

}  // namespace scriptlint
