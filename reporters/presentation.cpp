#include "reporters/presentation.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <array>
#include <cctype>

namespace scriptlint::reporters {
namespace {

/// Control characters, line separators, and the marks that reorder the text around them.
bool acts_on_terminal(utf8proc_int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP || (code_point >= 0x202A && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string escape(utf8proc_int32_t code_point) {
  switch (code_point) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return code_point <= 0xFF ? fmt::format("\\x{:02x}", code_point)
                                : fmt::format("\\u{:04x}", code_point);
  }
}

}  // namespace

Ink ink_of(Severity severity) { return severity == Severity::Error ? Ink::Error : Ink::Warning; }

std::string_view Presentation::path(std::string_view absolute) const {
  const std::string prefix = working_folder.ends_with('/') ? working_folder : working_folder + '/';
  if (!working_folder.empty() && absolute.starts_with(prefix)) {
    absolute.remove_prefix(prefix.size());
  }
  return absolute;
}

std::string Presentation::place(Span span) const {
  const Position start = span.file->shown_position(span.begin);
  const Cell* cell = span.file->cell_at(span.begin);
  return fmt::format("{}:{}{}:{}", printable(path(span.file->path())),
                     cell ? fmt::format("cell {}:", cell->number) : "", start.line, start.column);
}

std::string Presentation::paint(Ink ink, std::string_view text) const {
  constexpr std::array<std::string_view, 6> codes{"1;31", "1;33", "1;32", "1;36", "1;34", "1"};
  if (!colour || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<size_t>(ink)), text);
}

Glyph first_glyph(std::string_view text) {
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  const bool is_valid = length > 0;
  const size_t bytes = is_valid ? static_cast<size_t>(length) : 1;
  if (is_valid && !acts_on_terminal(code_point)) {
    return {std::string(text.substr(0, bytes)), bytes,
            static_cast<size_t>(utf8proc_charwidth(code_point))};
  }
  const std::string escaped = escape(is_valid ? code_point : static_cast<unsigned char>(text[0]));
  return {escaped, bytes, escaped.size()};
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Glyph glyph = first_glyph(text);
    result += glyph.shown;
    text.remove_prefix(glyph.source_bytes);
  }
  return result;
}

std::string printable_lines(std::string_view text, std::string_view line_break) {
  std::string result;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    result.append(printable(text.substr(0, end))).append(line_break);
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

std::string uri_of(std::string_view path) {
  constexpr std::string_view unreserved = "/-._~";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || unreserved.find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", byte);
    }
  }
  return uri;
}

}  // namespace scriptlint::reporters
