#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/values/objects.h"

/// Running Python's syntax.
namespace scriptlint::eval {

/// How a statement ended.
enum class Flow : uint8_t {
  Next,
  Continue,
  Break,
  Return,
  /// The call is cut off, or the arm that is being tried would take a choice. Elsewhere than at an
  /// `if`, those are thrown as `CutOff` and `Undecided`, which is many times as slow.
  Abandoned,
};

inline bool ends_loop(Flow flow) { return flow >= Flow::Break; }

/// Thrown when the program stops under its present inputs. Only whoever began the run catches it.
struct RunEnded {};

// expressions.cpp

Value evaluate(Interpreter& in, Scope& scope, const ast::Expr& expression);
/// For an expression of which only the truth counts, so that `a and b` need not take a side.
Value evaluate_test(Interpreter& in, Scope& scope, const ast::Expr& expression);
/// Null if it is no expression. Every span in it is `in.here`.
const ast::Expr* parse_expression(Interpreter& in, std::string_view text);
/// Evaluates Python source. Every span in it is `in.here`.
Value evaluate_text(Interpreter& in, Scope& scope, std::string_view text);

// statements.cpp

Flow execute(Interpreter& in, Scope& scope, const ast::Stmt& statement);
Flow execute(Interpreter& in, Scope& scope, ast::Block block);
/// A failure costs this statement alone: what it may have set or changed is then unknown.
Flow execute_contained(Interpreter& in, Scope& scope, const ast::Stmt& statement, uint64_t steps);
/// The function that a `def` makes, before its decorators get it.
Function* undecorated_function(Interpreter& in, Scope& scope, const ast::FunctionDef& definition);
void assign(Interpreter& in, Scope& scope, const ast::Expr& target, Value value);

// branches.cpp, loops.cpp and exceptions.cpp

Flow execute_if(Interpreter& in, Scope& scope, const ast::If& statement);
Flow execute_while(Interpreter& in, Scope& scope, const ast::While& statement);
Flow execute_for(Interpreter& in, Scope& scope, const ast::For& statement);
Flow execute_try(Interpreter& in, Scope& scope, const ast::Try& statement);
Flow execute_with(Interpreter& in, Scope& scope, const ast::With& statement);
Flow execute_match(Interpreter& in, Scope& scope, const ast::Match& statement);

// calls.cpp

Function* make_function(Interpreter& in, Scope& scope, std::span<const ast::Parameter> parameters);
/// Those of its own definition; none for a wrapper that torch made.
std::span<const ast::Parameter> parameters_of(const Function& function);

/// The function under all its wrappers, as `inspect.unwrap` finds it.
const Function& unwrapped(const Function& function);
/// Gives the scope of a call a variable for each parameter.
void bind_parameters(Interpreter& in, Scope& scope, const Function& function,
                     const Arguments& arguments);
/// With `on_yield`, a generator's items go there as it runs.
Value call_function(Interpreter& in, Function& function, const Arguments& arguments,
                    const std::function<void(Value)>* on_yield = nullptr);
/// Calls what we cannot see into. It may change its arguments.
Value call_unknown(Interpreter& in, const Object& callee, const Arguments& arguments);
Value call_method(Interpreter& in, Value object, const HashedName& name,
                  std::span<const Value> positional);
inline Value call_method(Interpreter& in, Value object, const HashedName& name,
                         std::initializer_list<Value> positional = {}) {
  return call_method(in, object, name, std::span(positional));
}

// operators.cpp

Value unary(Interpreter& in, ast::UnaryOp op, Value operand);
/// `left op= right`.
Value augmented(Interpreter& in, ast::BinaryOp op, Value left, Value right);

// comparisons.cpp

/// Python's `==`, or nothing when that is not known.
std::optional<bool> equals(Interpreter& in, Value left, Value right);

}  // namespace scriptlint::eval
