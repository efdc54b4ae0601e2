#pragma once

#include "analyzer/check/module_type.h"

namespace scriptlint::check {

/// Compiles a module's forward hooks as methods, and holds their signatures against `forward`.
void compile_hooks(Context& context, ModuleType& module);

}  // namespace scriptlint::check
