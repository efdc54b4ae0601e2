#include <fmt/core.h>

#include "reporters/reporters.h"
#include "reporters/verdict_table.h"

namespace scriptlint::reporters {

std::string concise(const Report& report, const Presentation& presentation) {
  std::string out = verdict_table(report, presentation);
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const std::string kind = fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.rule);
    out += fmt::format("{}: {} {}\n", presentation.place(diagnostic.span),
                       presentation.paint(ink_of(diagnostic.severity), kind),
                       printable(diagnostic.message));
  }
  return out;
}

}  // namespace scriptlint::reporters
