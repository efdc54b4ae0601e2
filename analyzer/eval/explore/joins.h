#pragma once

#include <optional>
#include <vector>

#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"

/// Most tests of an unknown value only guard a message, a check or a local. Trying both arms shows
/// that, and spares a path for each.
namespace scriptlint::eval {

/// Runs an `if` whose test, at `Interpreter::here`, is not known, if that takes no choice: neither
/// arm changes an object, or one ends the program. Otherwise it does nothing, and gives nothing.
std::optional<Flow> join_arms(Interpreter& in, Scope& scope, const ast::If& statement, Value test);

/// A value that stands for `if_true` where the test holds and `if_false` where it does not.
/// Either may be null, for a name that is not bound.
Value joined(Interpreter& in, Value test, Value if_true, Value if_false);

using Bindings = std::vector<Variables::Item>;
/// The present state of the names that a block may bind.
Bindings bindings_in(Scope& scope, ast::Block block);

/// Whether it is `name.attribute = ...`.
bool sets_attribute(const ast::Stmt* statement);

}  // namespace scriptlint::eval
