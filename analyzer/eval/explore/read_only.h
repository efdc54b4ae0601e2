#pragma once

#include "analyzer/eval/interpreter.h"

namespace scriptlint::eval {

/// Whether a function certainly leaves the module that it gets for this argument as it is, and
/// keeps no part of it. One that adapts a checkpoint to a model only looks at the model's sizes.
bool only_reads_module(Interpreter& in, const Function& function, const Arguments& arguments,
                       const Argument& argument);

}  // namespace scriptlint::eval
