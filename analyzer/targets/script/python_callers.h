#pragma once

#include <vector>

#include "analyzer/targets/script/modules/module_type.h"

namespace scriptlint::script {

/// Warns of what goes wrong where the file that scripts something then uses the result.
/// `module` is null for a function.
void check_python_callers(Context& context, Span script_call, const ModuleType* module,
                          const std::vector<const Unit*>& entry_points);

}  // namespace scriptlint::script
