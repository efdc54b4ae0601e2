#pragma once

#include <string_view>
#include <vector>

#include "analyzer/eval/language/scope.h"

/// What code may do to objects that it does not make itself, judged without running it.
namespace scriptlint::eval {

/// By the syntax of one function, with those nested in it.
struct Writes {
  /// The globals that get an attribute set or deleted, on themselves or on a part.
  std::vector<std::string_view> patched;
  /// Those that get an item set, or a method called for its effect.
  std::vector<std::string_view> filled;
  bool rebinds_globals = false;
  bool changes_first_parameter = false;
  bool changes_other_parameters = false;
  /// The dotted names that it calls, where they start with a global.
  std::vector<const ast::Expr*> callees;
};

Writes writes_of(const ast::FunctionDef& function);

/// Whether it is a name, or a chain of attributes on one.
bool is_dotted(const ast::Expr& expression);
bool is_setattr(const ast::Call& call);
/// The name that a chain of attributes and subscripts starts with, or null.
const ast::Name* root_of(const ast::Expr& expression);
/// What the statement itself assigns to or deletes.
ast::Exprs targets_of(const ast::Stmt& statement);
/// The `x` of `x += y` or `x = x + y`, with any operator. Null for another statement.
const ast::Expr* accumulator_of(const ast::Stmt& statement);

/// By value, for a callee and for the functions that it calls by name.
struct Effects {
  /// The objects that it may change.
  std::vector<Value> changed;
  bool changes_arguments = false;
  /// It rebinds a global, or is more than we follow.
  bool has_other_effects = false;
};

void add_effects(Interpreter& in, Value callee, Effects& effects);

/// Code that we cannot follow may call this closure, and so change what it has captured.
void forget_captured(Interpreter& in, const Function& closure, const Doubt& cause);
/// After a statement that was not run to its end: forgets what it may have set or changed.
void forget_effects(Interpreter& in, Scope& scope, const ast::Stmt& statement, Unknown& cause);
/// The same, but for the names that it binds.
void forget_changes(Interpreter& in, Scope& scope, const ast::Stmt& statement, const Doubt& cause);

}  // namespace scriptlint::eval
