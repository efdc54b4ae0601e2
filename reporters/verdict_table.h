#pragma once

#include <string>

#include "reporters/presentation.h"
#include "reporters/report.h"

namespace scriptlint::reporters {

/// A row for each model that `--target all` has judged, with its four verdicts, and then a blank
/// line. Empty if there is none.
std::string verdict_table(const Report& report, const Presentation& presentation);

}  // namespace scriptlint::reporters
