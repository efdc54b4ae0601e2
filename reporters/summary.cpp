#include <fmt/core.h>

#include "reporters/reporters.h"
#include "rules/phrases.h"

namespace scriptlint::reporters {
namespace {

using rules::counted;

/// Adds an item to a list in prose.
void list(std::string& items, std::string_view item) {
  if (!items.empty()) items += ", ";
  items += item;
}

Ink ink_of(Verdict verdict) {
  if (verdict == Verdict::Compiles) return Ink::Success;
  return verdict == Verdict::Fails ? Ink::Error : Ink::Warning;
}

std::string entry_in_detail(const ReportedEntry& entry, const Presentation& presentation) {
  std::string out =
      fmt::format("{}: {}", presentation.paint(ink_of(entry.verdict), name_of(entry.verdict)),
                  printable(entry.name));
  if (entry.target != Target::Script) out += fmt::format(" for {}", name_of(entry.target));
  if (entry.span) out += fmt::format(" ({})", presentation.place(entry.span));
  out += '\n';
  for (const Doubt& doubt : entry.reasons) {
    out += "  reason: " + printable(doubt.reason);
    out += doubt.span ? fmt::format(" ({})\n", presentation.place(doubt.span)) : "\n";
  }
  for (const std::string& assumption : entry.assumptions) {
    out += fmt::format("  assumed: {}\n", printable(assumption));
  }
  return out;
}

std::string verdicts(const Report& report, const Presentation& presentation) {
  if (report.entries.empty()) {
    return presentation.paint(Ink::Warning, "Nothing was checked") +
           ": no entry was found (--entry names one).";
  }
  std::string counts;
  const auto add = [&](Verdict verdict, std::string_view singular, std::string_view plural) {
    if (const size_t count = report.count(verdict); count > 0) {
      list(counts, presentation.paint(ink_of(verdict), counted(count, singular, plural)));
    }
  };
  add(Verdict::Compiles, "compiles", "compile");
  add(Verdict::Fails, "fails", "fail");
  add(Verdict::Undetermined, "undetermined", "undetermined");
  if (report.count(Verdict::Undetermined) > 0 && !presentation.verbose) counts += " (-v says why)";

  std::string versions;
  for (const torch::Version version : report.torch_versions) list(versions, version.str());
  return fmt::format("{} for torch {}: {}.", counted(report.entries.size(), "entry", "entries"),
                     versions, counts);
}

std::string releases_beyond_data(const Report& report) {
  const torch::Version newest = torch::known_releases().back()->version();
  std::string out;
  for (const torch::Version version : report.torch_versions) {
    if (version <= newest) continue;
    out += fmt::format("torch {} is newer than this scriptlint knows, so it was judged as {}.\n",
                       version.str(), newest.str());
  }
  return out;
}

std::string release_sources(const Report& report, const Presentation& presentation) {
  std::string out;
  for (const auto& [kind, place, version] : report.torch_sources) {
    using enum ReleaseSource::Kind;
    // Whoever gave the option knows.
    if (report.entries.empty() || (kind == Set && place.starts_with("--"))) continue;
    out +=
        kind == Newest
            ? fmt::format("No torch is installed or pinned, so {} was assumed (--torch-version).\n",
                          version.str())
            : fmt::format("torch {} is {} in {}.\n", version.str(),
                          kind == Set         ? "set"
                          : kind == Installed ? "installed"
                                              : "pinned",
                          printable(presentation.path(place)));
  }
  return out;
}

std::string diagnostic_counts(const Report& report) {
  std::string counts;
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    if (const size_t count = report.count(severity); count > 0) {
      list(counts, counted(count, name_of(severity)));
    }
  }
  if (report.fixed > 0) list(counts, fmt::format("{} fixed", report.fixed));
  if (report.suppressed > 0) list(counts, fmt::format("{} ignored", report.suppressed));
  if (report.baselined > 0) list(counts, fmt::format("{} in the baseline", report.baselined));
  return counts.empty() ? "" : fmt::format(" {}.", counts);
}

std::string fix_hint(const Report& report) {
  std::string hints;
  if (report.safely_fixable > 0) {
    hints = fmt::format("{} can be fixed with --fix", report.safely_fixable);
  }
  if (report.unsafely_fixable > 0) {
    list(hints, fmt::format("{} {} with --fix --unsafe-fixes", report.unsafely_fixable,
                            hints.empty() ? "can be fixed" : "more"));
  }
  return hints.empty() ? "" : hints + ".\n";
}

}  // namespace

std::string summary(const Report& report, const Presentation& presentation) {
  std::string out;
  if (presentation.verbose && !report.entries.empty()) {
    for (const ReportedEntry& entry : report.entries) out += entry_in_detail(entry, presentation);
    out += '\n' + next_steps(report, presentation);
  }
  out += verdicts(report, presentation) + diagnostic_counts(report) + '\n';
  if (report.fell_back_to_modules && !report.entries.empty()) {
    out += "The project scripts nothing, so every module was checked.\n";
  }
  if (report.unchecked_modules > 0) {
    out += fmt::format("{} that nothing scripts {} not checked (--scope modules).\n",
                       counted(report.unchecked_modules, "module"),
                       report.unchecked_modules == 1 ? "was" : "were");
  }
  return out + release_sources(report, presentation) + releases_beyond_data(report) +
         fix_hint(report);
}

}  // namespace scriptlint::reporters
