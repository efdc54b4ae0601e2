#pragma once

#include <string_view>
#include <utility>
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
  /// The attributes that it sets directly on a global.
  std::vector<const ast::Attribute*> assigned;
  /// The names that it declares `global` or `nonlocal`, and binds.
  std::vector<std::string_view> rebound_globals;
  std::vector<std::string_view> rebound_nonlocals;
  bool changes_first_parameter = false;
  bool changes_other_parameters = false;
  /// The dotted names that it calls, where they start with a global.
  std::vector<const ast::Expr*> callees;
};

Writes writes_of(const ast::FunctionDef& function);
/// Those that a method assigns on its `self`.
std::vector<std::string_view> attributes_assigned_by(const ast::FunctionDef& method);

/// The value of a name, or of an attribute of the module that a name or attribute stands for, if it
/// has one already. Nothing is run to find it.
Value peek(Scope& scope, const ast::Expr& dotted);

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
  /// The attributes of globals that it may set, each with the scope that its function was made in.
  std::vector<std::pair<Scope*, const ast::Attribute*>> assigned;
  /// The variables that it may rebind, each with the scope that has it.
  std::vector<std::pair<Scope*, std::string_view>> rebound;
  bool changes_arguments = false;
  /// It rebinds a global, or is more than we follow.
  bool has_other_effects = false;
};

void add_effects(Interpreter& in, Value callee, Effects& effects);
/// For a callee that may have run, but was not followed.
void forget(Interpreter& in, const Effects& effects, const Doubt& cause);

/// Something may have been assigned to any name of this class or module. Its settings, which are
/// those that hold plain data, become unknown.
void forget_settings(Interpreter& in, Value owner, const Doubt& doubt);

/// Code that we cannot follow may call the functions that it is given, and so change what is around
/// them.
void forget_callbacks(Interpreter& in, const Arguments& arguments, const Doubt& cause);
/// After a statement that was not run to its end: forgets what it may have set or changed.
void forget_effects(Interpreter& in, Scope& scope, const ast::Stmt& statement, Unknown& cause);
/// The same, but for the names that it binds.
void forget_changes(Interpreter& in, Scope& scope, const ast::Stmt& statement, const Doubt& cause);

}  // namespace scriptlint::eval
