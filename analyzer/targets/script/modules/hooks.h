#pragma once

#include "analyzer/targets/script/modules/module_type.h"

namespace scriptlint::script {

/// Compiles a module's forward hooks as methods, and holds their signatures against `forward`.
void compile_hooks(Context& context, ModuleType& module);

}  // namespace scriptlint::script
