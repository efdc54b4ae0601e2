#include "analyzer/project/locations.h"

#include "analyzer/project/project.h"
#include "analyzer/source/path.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint {

std::vector<const ast::Stmt*> statements_around(const Project& project, Span span) {
  std::vector<const ast::Stmt*> around;
  const syntax::Tree* const tree = span ? project.tree(span.file->path()) : nullptr;
  if (tree == nullptr) return around;
  ast::walk(tree->body, {.statement =
                             [&](const ast::Stmt& statement) {
                               if (!statement.span.contains(span)) return false;
                               around.push_back(&statement);
                               return true;
                             },
                         .expression = [](const ast::Expr&) { return false; }});
  return around;
}

const ast::FunctionDef* function_around(const Project& project, Span span) {
  const ast::FunctionDef* innermost = nullptr;
  for (const ast::Stmt* statement : statements_around(project, span)) {
    if (const auto* function = statement->as<ast::FunctionDef>()) innermost = function;
  }
  return innermost;
}

bool is_in_test_file(Span span) {
  const std::string_view file = span ? paths::name(span.file->path()) : "";
  return file.starts_with("test_") || file.ends_with("_test.py");
}

std::vector<const ast::Expr*> returned_by(const ast::FunctionDef& function) {
  std::vector<const ast::Expr*> values;
  ast::walk(function.body, {.statement = [&](const ast::Stmt& statement) {
              const auto* const exit = statement.as<ast::Return>();
              if (exit && exit->value) values.push_back(exit->value);
              return !statement.is<ast::FunctionDef>();
            }});
  return values;
}

Span result_span(const Project& project, Span header) {
  const ast::FunctionDef* const function = function_around(project, header);
  if (function == nullptr) return header;
  const std::vector<const ast::Expr*> values = returned_by(*function);
  return values.empty() ? header : values.back()->span;
}

}  // namespace scriptlint
