#pragma once

#include <span>

#include "analyzer/eval/imports/outline.h"
#include "analyzer/syntax/ast.h"

namespace scriptlint::eval {

/// Whether running a file's body changes something that it imports, as a monkey patch does. To
/// hand a definition of its own to a registry is no such change: registries.h deals with that.
/// For an installed file, `own_package` is its package, and only a store into another counts.
bool patches_other_modules(ast::Block body, std::span<const ImportLine> imports,
                           std::string_view own_package);

/// False if its outline shows that a file does not, which spares parsing it.
bool may_patch(const Outline& outline, std::string_view own_package);

}  // namespace scriptlint::eval
