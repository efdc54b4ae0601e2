#pragma once

#include "analyzer/eval/interpreter.h"

namespace scriptlint::eval {

/// To be called for each class that a statement has made. If it is MONAI's `ComponentLocator`, its
/// search by name no longer runs every module of the package.
void shorten_component_search(Interpreter& in, Class& cls);

}  // namespace scriptlint::eval
