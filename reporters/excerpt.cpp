#include "reporters/excerpt.h"

#include <fmt/core.h>

#include <algorithm>

namespace scriptlint::reporters {
namespace {

constexpr size_t tab_width = 4;
/// A wider line is clipped around its carets.
constexpr size_t widest_line = 120;
constexpr size_t bytes_before_clipped_carets = 40;
/// Of a longer span, this many lines are shown at each end.
constexpr uint32_t lines_at_each_end = 3;
constexpr std::string_view ellipsis = "...";

/// A source line as it is shown, and where its carets go, in terminal cells.
struct Row {
  std::string text;
  size_t indent = 0;
  size_t carets = 0;
  bool is_clipped = false;
};

/// Lays out the line from the byte `first`, with carets under the bytes from `begin` to `end`.
Row lay_out_from(std::string_view line, size_t first, size_t begin, size_t end) {
  Row row;
  if (first > 0) row.text = ellipsis;
  size_t column = row.indent = row.text.size();
  for (size_t at = first; at < line.size();) {
    Glyph glyph = first_glyph(line.substr(at));
    if (line[at] == '\t') {
      glyph.width = tab_width - column % tab_width;
      glyph.shown.assign(glyph.width, ' ');
    }
    column += glyph.width;
    if (column > widest_line) {
      row.text += ellipsis;
      row.is_clipped = true;
      break;
    }
    row.text += glyph.shown;
    if (at < begin) {
      row.indent = column;
    } else if (at < end) {
      row.carets += glyph.width;
    }
    at += glyph.source_bytes;
  }
  return row;
}

Row lay_out(std::string_view line, size_t begin, size_t end) {
  Row row = lay_out_from(line, 0, begin, end);
  const bool hides_carets = row.is_clipped && row.indent + row.carets + 2 >= widest_line;
  if (!hides_carets || begin <= bytes_before_clipped_carets) return row;
  size_t first = begin - bytes_before_clipped_carets;
  while (first < begin && (static_cast<unsigned char>(line[first]) & 0xC0U) == 0x80U) ++first;
  return lay_out_from(line, first, begin, end);
}

/// A span that ends just after a line end does not reach the next line.
uint32_t last_line(Span span) {
  const uint32_t first = span.file->position(span.begin).line;
  const Position end = span.file->position(span.end);
  return end.column == 1 && end.line > first ? end.line - 1 : end.line;
}

/// The part of the span on this line, leaving out the indentation of a continued line.
Row underline(Span span, uint32_t line) {
  if (line > span.file->line_count()) return {};
  const std::string_view text = span.file->line_text(line);
  const uint32_t start = span.file->line_start(line);
  const size_t begin = span.begin >= start ? span.begin - start : text.find_first_not_of(" \t");
  return lay_out(text, std::min(begin, text.size()), span.end - start);
}

}  // namespace

size_t margin_width(Span span) { return span ? std::to_string(last_line(span)).size() : 1; }

std::string excerpt(Span span, std::string_view label, Ink ink, size_t margin,
                    const Presentation& presentation) {
  const auto bar = [&](std::string_view number) {
    return presentation.paint(Ink::Margin, fmt::format("{:>{}} |", number, margin));
  };
  std::string out = fmt::format("{:{}}{} {}\n", "", margin, presentation.paint(Ink::Margin, "-->"),
                                presentation.place(span));
  if (span.file->text().empty()) return out;
  out += bar("") + '\n';

  const uint32_t first = span.file->position(span.begin).line;
  const uint32_t last = last_line(span);
  const uint32_t lines_before_cell = first - span.file->shown_position(span.begin).line;
  for (uint32_t line = first; line <= last; ++line) {
    if (line == first + lines_at_each_end && line + lines_at_each_end < last) {
      out += presentation.paint(Ink::Margin, ellipsis) + '\n';
      line = last - lines_at_each_end;
      continue;
    }
    const Row row = underline(span, line);
    out += fmt::format("{}{}{}\n", bar(std::to_string(line - lines_before_cell)),
                       row.text.empty() ? "" : " ", row.text);
    if (row.carets == 0 && line != last) continue;
    std::string carets(std::max<size_t>(row.carets, 1), '^');
    if (line == last && !label.empty()) carets += ' ' + printable(label);
    out += fmt::format("{} {:{}}{}\n", bar(""), "", row.indent, presentation.paint(ink, carets));
  }
  return out;
}

}  // namespace scriptlint::reporters
