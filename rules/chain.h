#pragma once

#include <vector>

#include "rules/rule.h"

namespace scriptlint::rules {

/// How the compiler gets from the entry to the finding, and where it leaves the user's own code.
std::vector<Note> chain_notes(const Context& context);

}  // namespace scriptlint::rules
