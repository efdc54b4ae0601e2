#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "rules/diagnostic.h"

namespace scriptlint {
class Project;
}

namespace scriptlint::app {

inline constexpr std::string_view default_baseline_name = "scriptlint-baseline.json";

/// What identifies a diagnostic when lines move and messages are reworded.
struct Fingerprint {
  /// Relative to the project's root. For a dependency, whose place differs between machines, the
  /// module's name.
  std::string path;
  std::string rule;
  /// The first line that it points at, or the `def` under decorators, without indentation.
  std::string code;

  auto operator<=>(const Fingerprint&) const = default;
};

/// The diagnostics that a project has accepted for now, and how many of each.
using Baseline = std::map<Fingerprint, size_t>;

Fingerprint fingerprint(const Mark& mark, const Project& project, std::string_view root);

bool has_conflict_markers(std::string_view text);

/// Throws a `UsageError` that names `path` when the text is no baseline.
Baseline parse_baseline(std::string_view text, std::string_view path);
std::string baseline_text(const Baseline& baseline);

}  // namespace scriptlint::app
