#pragma once

#include <optional>

#include "analyzer/check/findings/modules.h"
#include "analyzer/check/program.h"

namespace scriptlint::check {

/// Searches the module's classes for the reason why it lacks an attribute. Empty when one of
/// torch's layers has the name in Python, and we do not know what the compiler makes of it.
std::optional<MissingAttribute> explain_missing(eval::Instance& instance, std::string_view name);

}  // namespace scriptlint::check
