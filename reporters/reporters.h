#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "reporters/presentation.h"
#include "reporters/report.h"

/// Each reporter turns a report into text, and none writes anywhere.
namespace scriptlint::reporters {

enum class Format : uint8_t { Full, Concise, Json, Sarif, Github };
inline constexpr std::array<std::string_view, 5> format_names{"full", "concise", "json", "sarif",
                                                              "github"};

/// All that a run prints on standard output in this format.
std::string render(const Report& report, Format format, const Presentation& presentation);

std::string full(const Report& report, const Presentation& presentation);
std::string concise(const Report& report, const Presentation& presentation);
std::string json(const Report& report, const Presentation& presentation);
std::string sarif(const Report& report, const Presentation& presentation);
std::string github(const Report& report, const Presentation& presentation);

/// The closing lines of the formats that people read.
std::string summary(const Report& report, const Presentation& presentation);

/// How often each rule was broken, commonest first: a table and the summary, or JSON.
std::string statistics(const Report& report, const Presentation& presentation);
std::string statistics_json(const Report& report);

/// One line for standard error.
std::string describe(const Failure& failure, const Presentation& presentation);

/// What the user can do to settle the doubt. Not yet printable.
std::string step_for(const Doubt& doubt, const Presentation& presentation);

/// The undetermined entries by cause, each cause with the step that would settle it.
std::string next_steps(const Report& report, const Presentation& presentation);

/// A line for each rule, with its number of diagnostics.
std::string rule_counts(const Report& report, const Presentation& presentation);

}  // namespace scriptlint::reporters
