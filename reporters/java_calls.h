#pragma once

#include <string>

#include "reporters/presentation.h"
#include "reporters/report.h"

namespace scriptlint::reporters {

/// For each model that goes to a phone and does not fail: what an app passes, and gets back.
std::string java_calls(const Report& report, const Presentation& presentation);

}  // namespace scriptlint::reporters
