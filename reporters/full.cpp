#include <fmt/core.h>

#include <algorithm>

#include "reporters/excerpt.h"
#include "reporters/java_calls.h"
#include "reporters/reporters.h"
#include "reporters/verdict_table.h"

namespace scriptlint::reporters {
namespace {

/// Help may go on over several lines, to show a rewrite. The bar keeps them from passing for
/// anything else in a log.
std::string help_lines(std::string_view help, const Presentation& presentation) {
  if (help.empty()) return {};
  return fmt::format("{} {}\n", presentation.paint(Ink::Note, "help:"),
                     printable_lines(help, '\n' + presentation.paint(Ink::Margin, "    | ")));
}

std::string in_full(const Diagnostic& diagnostic, const Presentation& presentation) {
  size_t margin = margin_width(diagnostic.span);
  for (const Note& note : diagnostic.notes) margin = std::max(margin, margin_width(note.span));

  const Ink ink = ink_of(diagnostic.severity);
  const std::string kind = fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.rule);
  std::string out = fmt::format("{}: {}\n", presentation.paint(ink, kind),
                                presentation.paint(Ink::Emphasis, printable(diagnostic.message)));
  out += excerpt(diagnostic.span, diagnostic.label, ink, margin, presentation);
  if (!diagnostic.notes.empty() || !diagnostic.help.empty() || diagnostic.fix) {
    out += presentation.paint(Ink::Margin, fmt::format("{:{}} |", "", margin)) + '\n';
  }
  for (const Note& note : diagnostic.notes) {
    out += fmt::format("{} {}\n", presentation.paint(Ink::Note, "note:"), printable(note.message));
    if (note.span) out += excerpt(note.span, "", Ink::Note, margin, presentation);
  }
  out += help_lines(diagnostic.help, presentation);
  if (diagnostic.fix) {
    const std::string_view lead = diagnostic.fix->is_safe ? "fix:" : "unsafe fix:";
    out += fmt::format("{} {}\n", presentation.paint(Ink::Success, lead),
                       printable(diagnostic.fix->title));
  }
  return out;
}

}  // namespace

std::string full(const Report& report, const Presentation& presentation) {
  std::string out = verdict_table(report, presentation);
  for (const Diagnostic& diagnostic : report.diagnostics) {
    out += in_full(diagnostic, presentation) + '\n';
  }
  out += java_calls(report, presentation);
  // With -v, the summary has them.
  if (!presentation.verbose) out += next_steps(report, presentation);
  constexpr size_t fits_on_a_screen = 10;
  if (report.diagnostics.size() > fits_on_a_screen) out += rule_counts(report, presentation) + '\n';
  return out;
}

}  // namespace scriptlint::reporters
