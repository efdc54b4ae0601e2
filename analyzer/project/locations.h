#pragma once

#include <vector>

#include "analyzer/syntax/ast.h"

/// Finding the syntax behind a span.
namespace scriptlint {

class Project;

/// The statements that hold this span, the outermost first.
std::vector<const ast::Stmt*> statements_around(const Project& project, Span span);

/// The innermost function that holds this span, or null.
const ast::FunctionDef* function_around(const Project& project, Span span);

/// Whether pytest would look for tests in the file that holds this span.
bool is_in_test_file(Span span);

/// What its `return` statements give, in source order.
std::vector<const ast::Expr*> returned_by(const ast::FunctionDef& function);

/// Where to report on the result of the function with this header: what it last returns.
Span result_span(const Project& project, Span header);

}  // namespace scriptlint
