#pragma once

#include <optional>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/scope.h"

/// Leading a run to the compiler calls that are its goals. We may choose inputs, never results:
/// a test that is known stands, and at most shows which input to open for the next run.
namespace scriptlint::eval {

bool holds_goal(const Path& path, ast::Block block);
/// Whether a goal lies in this statement or after it, in the function or file that is running.
bool has_goal_from(const Path& path, const Scope& scope, const ast::Stmt& statement);
/// The side to take. It is `known`, if that is set. Nothing if no goal prefers a side.
std::optional<bool> steer(Interpreter& in, const Scope& scope, const ast::If& statement,
                          const Object& test, std::optional<bool> known);
/// Whether the block's last statement always raises.
bool ends_in_raise(ast::Block block);

}  // namespace scriptlint::eval
