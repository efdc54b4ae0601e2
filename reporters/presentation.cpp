#include "reporters/presentation.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "analyzer/source/path.h"
#include "analyzer/source/unicode.h"

namespace scriptlint::reporters {
namespace {

/// Control characters, line separators, and the marks that reorder the text around them.
bool acts_on_terminal(uint32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F) ||
         (code_point >= 0x2028 && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string escape(uint32_t code_point) {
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
  return paths::shown(absolute);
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
  const auto [code_point, size] = unicode::first_character(text);
  const bool is_valid = size > 0;
  const size_t bytes = is_valid ? size : 1;
  if (is_valid && !acts_on_terminal(code_point)) {
    return {std::string(text.substr(0, bytes)), bytes, unicode::columns_of(code_point)};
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
  std::string uri;
  if (paths::is_absolute(path)) {
    // What is shown begins with a drive, whose colon stays, or with a server, or with the root.
    path = paths::shown(path);
    const std::string_view drive = path.substr(0, path.find('/'));
    uri = path.starts_with("//") ? "file:" : drive.empty() ? "file://" : "file:///";
    uri += drive;
    path.remove_prefix(drive.size());
  }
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
