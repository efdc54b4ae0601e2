#include "reporters/report.h"

#include <algorithm>

namespace scriptlint {

size_t Report::count(Severity severity) const {
  return std::ranges::count(diagnostics, severity, &Diagnostic::severity);
}

size_t Report::count(Verdict verdict) const {
  return std::ranges::count(entries, verdict, &ReportedEntry::verdict);
}

std::string_view name_of(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"compiles", "fails", "undetermined"};
  return names.at(static_cast<size_t>(verdict));
}

std::string_view name_of(Target target) { return target_names.at(static_cast<size_t>(target)); }

}  // namespace scriptlint
