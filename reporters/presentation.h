#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "rules/diagnostic.h"

namespace scriptlint::reporters {

enum class Ink : uint8_t { Error, Warning, Success, Note, Margin, Emphasis };

Ink ink_of(Severity severity);

/// Who is reading, and from where.
struct Presentation {
  std::string working_folder;
  bool colour = false;
  bool verbose = false;

  /// Relative to the working folder when it is under it. Not yet printable.
  std::string_view path(std::string_view absolute) const;
  /// A printable "path:line:column", or "path:cell 2:line:column".
  std::string place(Span span) const;
  std::string paint(Ink ink, std::string_view text) const;
};

/// One character as a terminal shows it.
struct Glyph {
  /// The character itself, or an escape such as `\x1b` for one that would act on a terminal.
  std::string shown;
  size_t source_bytes = 0;
  size_t width = 0;
};

/// The text must not be empty. A byte that is not UTF-8 is a glyph of its own.
Glyph first_glyph(std::string_view text);

/// The text on one line, with nothing in it that a terminal would obey.
std::string printable(std::string_view text);

/// The same for text that may have several lines, each of which then follows `line_break`.
std::string printable_lines(std::string_view text, std::string_view line_break);

/// A `file:` URI for an absolute path, and a relative reference for any other.
std::string uri_of(std::string_view path);

}  // namespace scriptlint::reporters
