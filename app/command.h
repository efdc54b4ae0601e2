#pragma once

#include <cstdint>

#include "app/options.h"

namespace scriptlint::app {

/// In order of gravity.
enum class ExitStatus : uint8_t { Clean = 0, Errors = 1, NotDone = 2 };

/// Checks the paths, applies any fixes and prints the report. Throws a `UsageError`.
ExitStatus run_check(const Options& options);

}  // namespace scriptlint::app
