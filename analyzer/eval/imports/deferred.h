#pragma once

#include <string_view>

#include "analyzer/eval/language/scope.h"

/// The statements of an imported file that wait until their names are read: those that branch on an
/// unknown, and those that are costly and seldom needed, such as tables of pretrained weights.
namespace scriptlint::eval {

/// Runs a statement at the top of a file, or defers it.
void execute_top_level(Interpreter& in, Scope& globals, const ast::Stmt& statement);
void run_deferred(Interpreter& in, Scope& globals, const ast::Stmt& statement);

}  // namespace scriptlint::eval
