#pragma once

#include <functional>
#include <string>

#include "analyzer/syntax/ast.h"

namespace scriptlint::ast {

/// Callbacks for a walk in source order. One that returns false skips the node's children;
/// one that is left empty enters every node.
struct Visitor {
  std::function<bool(const Stmt&)> statement;
  std::function<bool(const Expr&)> expression;
};

void walk(Block block, const Visitor& visitor);
void walk(const Stmt& statement, const Visitor& visitor);
void walk(const Expr& expression, const Visitor& visitor);

/// Whether the block holds a statement of this kind, at any depth.
bool holds(Block block, StmtKind kind);

bool is_docstring(const Stmt& statement);

/// "a.b.c" for a chain of attributes on a name; empty for anything else.
std::string dotted_name(const Expr& expression);

/// Whether `name` stands anywhere in the block, at or after the byte `from`.
bool mentions(Block block, std::string_view name, uint32_t from = 0);

/// With its decorators, which the span of a definition leaves out.
Span decorated_span(const Stmt& statement);

/// What stands between the commas in its brackets. Nothing for `x[()]`.
Exprs indices_of(const Subscript& subscript);

}  // namespace scriptlint::ast
