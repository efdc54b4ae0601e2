#pragma once

#include <vector>

#include "rules/diagnostic.h"

namespace scriptlint {
class Project;
}

namespace scriptlint::app {

/// One rule of a `# scriptlint: ignore[rule, ...]` comment.
struct Suppression {
  Span comment;
  /// Empty for a comment that names no rule, and so hides all.
  std::string_view rule;
  /// The line that it applies to. Zero for the whole file.
  uint32_t line = 0;
};

/// Costs only a search of the text when the file has none.
std::vector<Suppression> suppressions_in(const SourceFile& file, const Project& project);

}  // namespace scriptlint::app
