#pragma once

#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/expressions/expressions.h"

namespace scriptlint::script {

/// Calls a callee that is already checked.
Value apply(Body& body, const Value& callee, const ast::Call& node, Wanted wanted);

/// Types the arguments from the one at `first` on, and spreads any `*tuple`.
/// With `takes_anything`, an argument may be a function, a class or an iterator.
Call check_arguments(Body& body, const ast::Call& node, size_t first = 0,
                     bool takes_anything = false);

/// Calls anything but a `Builtin`, whose arguments have rules of their own.
Value call_value(Body& body, const Value& callee, const Call& call);

}  // namespace scriptlint::script
