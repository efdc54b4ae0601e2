#pragma once

#include <vector>

#include "analyzer/targets/script/program.h"

namespace scriptlint::script {

/// Collects what the units that `root` reaches have found: one finding for each cause, the refusals
/// first and in the compiler's order, each with the chain that leads to it.
void collect_findings(const Unit& root, const std::vector<const Unit*>& entry_points,
                      ScriptResult& result);

}  // namespace scriptlint::script
