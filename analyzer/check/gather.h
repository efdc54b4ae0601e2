#pragma once

#include <vector>

#include "analyzer/check/program.h"

namespace scriptlint::check {

/// Collects what the units that `root` reaches have found: one finding for each cause, the refusals
/// first and in the compiler's order, each with the chain that leads to it.
void gather(const Unit& root, const std::vector<const Unit*>& entry_points, ScriptResult& result);

}  // namespace scriptlint::check
