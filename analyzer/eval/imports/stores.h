#pragma once

#include <span>
#include <string_view>

#include "analyzer/eval/interpreter.h"

namespace scriptlint::eval {

/// For a callback or a hook that may be called with these first arguments, but is not run. A module
/// on which it may set an attribute has no certain refusals, and another object's attribute becomes
/// unknown. One that only runs a model or changes its weights leaves all as it is.
void doubt_stores(Interpreter& in, Value callable, std::span<const Value> arguments,
                  const Doubt& cause);
/// The same for a method that torch calls on each of these modules, where a class overrides it.
void doubt_overrides(Interpreter& in, std::span<Instance* const> modules, std::string_view method);

}  // namespace scriptlint::eval
