#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analyzer/torch/release.h"
#include "rules/diagnostic.h"

namespace scriptlint {
struct EntryResult;
struct FileProblem;
struct Finding;
}  // namespace scriptlint

namespace scriptlint::rules {

class Index;

// These two are about files, not about findings, so no struct of facts selects them.
inline constexpr std::string_view invalid_python_rule = "invalid-python";
inline constexpr std::string_view unused_suppression_rule = "unused-suppression";

/// Sorted.
std::span<const std::string_view> rule_names();

/// The rule's page in Markdown. Empty for a name that is no rule.
std::string_view page(std::string_view rule);

/// Puts into words a finding of this entry, which was judged for `version`.
Diagnostic diagnose(const Finding& finding, const EntryResult& entry, Index& index,
                    torch::Version version);

/// The `invalid-python` diagnostic for a problem that has a span.
Diagnostic diagnose(const FileProblem& problem);

/// The `unused-suppression` diagnostic for a `# scriptlint: ignore` comment that hides nothing.
/// It has no help where `rule` is not a rule's name.
Diagnostic unused_suppression(Span comment, std::string_view rule);

}  // namespace scriptlint::rules
