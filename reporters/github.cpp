#include <fmt/core.h>

#include "reporters/reporters.h"

namespace scriptlint::reporters {
namespace {

/// The characters that would end a workflow command's message, or one of its properties.
constexpr std::string_view special_in_message = "%\r\n";
constexpr std::string_view special_in_property = "%\r\n:,";

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    if (special.find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += fmt::format("%{:02X}", static_cast<int>(c));
    }
  }
  return out;
}

std::string properties(const Diagnostic& diagnostic, const Presentation& presentation) {
  const SourceFile& file = *diagnostic.span.file;
  // In a notebook it goes on the cell's line of the JSON, and the message says the rest.
  const Cell* cell = file.cell_at(diagnostic.span.begin);
  const Position start = cell ? Position{cell->line_in_file} : file.position(diagnostic.span.begin);
  const Position end = cell ? start : file.position(diagnostic.span.end);
  std::string out =
      fmt::format("title=scriptlint ({}),file={},line={},endLine={}", diagnostic.rule,
                  escaped(printable(presentation.path(file.path())), special_in_property),
                  start.line, end.line);
  // GitHub takes columns only for an annotation on one line.
  if (start.line == end.line && !cell)
    out += fmt::format(",col={},endColumn={}", start.column, end.column);
  return out;
}

/// It starts with the place, since the job's log shows the message and not the properties.
std::string message(const Diagnostic& diagnostic, const Presentation& presentation) {
  std::string out =
      fmt::format("{}: {}", presentation.place(diagnostic.span), printable(diagnostic.message));
  for (const Note& note : diagnostic.notes) {
    out += "\nnote: " + printable(note.message);
    if (note.span) out += fmt::format(" ({})", presentation.place(note.span));
  }
  if (!diagnostic.help.empty()) out += "\nhelp: " + printable_lines(diagnostic.help, "\n    | ");
  return escaped(out, special_in_message);
}

}  // namespace

std::string github(const Report& report, const Presentation& presentation) {
  std::string out;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    out += fmt::format("::{} {}::{}\n", name_of(diagnostic.severity),
                       properties(diagnostic, presentation), message(diagnostic, presentation));
  }
  return out;
}

}  // namespace scriptlint::reporters
