#pragma once

#include <optional>

#include "analyzer/targets/script/findings/modules.h"
#include "analyzer/targets/script/program.h"

namespace scriptlint::script {

/// Searches the module's classes for the reason why it lacks an attribute. Empty when one of
/// torch's layers has the name in Python, and we do not know what the compiler makes of it.
std::optional<MissingAttribute> explain_missing(eval::Instance& instance, std::string_view name);

}  // namespace scriptlint::script
