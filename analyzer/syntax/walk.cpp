#include "analyzer/syntax/walk.h"

namespace scriptlint::ast {
namespace {

/// Walks any parts of a node, in the order given.
struct Walker {
  const Visitor& visitor;

  template <class... Parts>
  void operator()(const Parts&... parts) const {
    (visit(parts), ...);
  }

  template <class T>
  void visit(std::span<T> items) const {
    for (const T& item : items) visit(item);
  }
  void visit(const Expr* expression) const {
    if (expression) walk(*expression, visitor);
  }
  void visit(const Stmt* statement) const { walk(*statement, visitor); }
  void visit(const Keyword& keyword) const { visit(keyword.value); }
  void visit(const Parameter& part) const { (*this)(part.annotation, part.default_value); }
  void visit(const FString::Part& part) const { (*this)(part.value, part.format); }
  void visit(const Dict::Item& item) const { (*this)(item.key, item.value); }
  void visit(const Comprehension::Clause& clause) const {
    (*this)(clause.target, clause.iterable, clause.conditions);
  }
  void visit(const With::Item& item) const { (*this)(item.context, item.target); }
  void visit(const Try::Handler& handler) const { (*this)(handler.type, handler.body); }
  void visit(const Match::Case& branch) const { (*this)(branch.guard, branch.body); }
};

}  // namespace

void walk(Block block, const Visitor& visitor) { Walker{visitor}(block); }

void walk(const Stmt& statement, const Visitor& visitor) {
  if (visitor.statement && !visitor.statement(statement)) return;
  const Walker enter{visitor};
  switch (statement.kind) {
    case StmtKind::ExprStmt:
      return enter(statement.to<ExprStmt>().value);
    case StmtKind::Assign: {
      const auto& node = statement.to<Assign>();
      return enter(node.targets, node.value);
    }
    case StmtKind::AnnAssign: {
      const auto& node = statement.to<AnnAssign>();
      return enter(node.target, node.annotation, node.value);
    }
    case StmtKind::AugAssign: {
      const auto& node = statement.to<AugAssign>();
      return enter(node.target, node.value);
    }
    case StmtKind::Return:
      return enter(statement.to<Return>().value);
    case StmtKind::Raise: {
      const auto& node = statement.to<Raise>();
      return enter(node.exception, node.cause);
    }
    case StmtKind::Assert: {
      const auto& node = statement.to<Assert>();
      return enter(node.test, node.message);
    }
    case StmtKind::Delete:
      return enter(statement.to<Delete>().targets);
    case StmtKind::If: {
      const auto& node = statement.to<If>();
      return enter(node.test, node.body, node.otherwise);
    }
    case StmtKind::While: {
      const auto& node = statement.to<While>();
      return enter(node.test, node.body, node.otherwise);
    }
    case StmtKind::For: {
      const auto& node = statement.to<For>();
      return enter(node.target, node.iterable, node.body, node.otherwise);
    }
    case StmtKind::With: {
      const auto& node = statement.to<With>();
      return enter(node.items, node.body);
    }
    case StmtKind::Try: {
      const auto& node = statement.to<Try>();
      return enter(node.body, node.handlers, node.otherwise, node.finally);
    }
    case StmtKind::Match: {
      const auto& node = statement.to<Match>();
      return enter(node.subject, node.cases);
    }
    case StmtKind::FunctionDef: {
      const auto& node = statement.to<FunctionDef>();
      return enter(node.decorators, node.parameters, node.returns, node.body);
    }
    case StmtKind::ClassDef: {
      const auto& node = statement.to<ClassDef>();
      return enter(node.decorators, node.bases, node.keywords, node.body);
    }
    case StmtKind::TypeAlias:
      return enter(statement.to<TypeAlias>().value);
    case StmtKind::Pass:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Import:
    case StmtKind::ImportFrom:
    case StmtKind::Global:
      return;
  }
}

void walk(const Expr& expression, const Visitor& visitor) {
  if (visitor.expression && !visitor.expression(expression)) return;
  const Walker enter{visitor};
  switch (expression.kind) {
    case ExprKind::FString:
      return enter(expression.to<FString>().parts);
    case ExprKind::Attribute:
      return enter(expression.to<Attribute>().value);
    case ExprKind::Subscript: {
      const auto& node = expression.to<Subscript>();
      return enter(node.value, node.index);
    }
    case ExprKind::Slice: {
      const auto& node = expression.to<Slice>();
      return enter(node.lower, node.upper, node.step);
    }
    case ExprKind::Call: {
      const auto& node = expression.to<Call>();
      return enter(node.callee, node.arguments, node.keywords);
    }
    case ExprKind::Starred:
      return enter(expression.to<Starred>().value);
    case ExprKind::Unary:
      return enter(expression.to<Unary>().operand);
    case ExprKind::Binary: {
      const auto& node = expression.to<Binary>();
      return enter(node.left, node.right);
    }
    case ExprKind::BoolOp: {
      const auto& node = expression.to<BoolOp>();
      return enter(node.left, node.right);
    }
    case ExprKind::Compare:
      return enter(expression.to<Compare>().operands);
    case ExprKind::Conditional: {
      const auto& node = expression.to<Conditional>();
      return enter(node.then, node.test, node.otherwise);
    }
    case ExprKind::Tuple:
      return enter(expression.to<Tuple>().items);
    case ExprKind::List:
      return enter(expression.to<List>().items);
    case ExprKind::Set:
      return enter(expression.to<Set>().items);
    case ExprKind::Dict:
      return enter(expression.to<Dict>().items);
    case ExprKind::Comprehension: {
      const auto& node = expression.to<Comprehension>();
      return enter(node.key, node.element, node.clauses);
    }
    case ExprKind::Lambda: {
      const auto& node = expression.to<Lambda>();
      return enter(node.parameters, node.body);
    }
    case ExprKind::Walrus: {
      const auto& node = expression.to<Walrus>();
      return enter(node.target, node.value);
    }
    case ExprKind::Await:
      return enter(expression.to<Await>().value);
    case ExprKind::Yield:
      return enter(expression.to<Yield>().value);
    case ExprKind::Name:
    case ExprKind::NoneLiteral:
    case ExprKind::Ellipsis:
    case ExprKind::BoolLiteral:
    case ExprKind::IntLiteral:
    case ExprKind::FloatLiteral:
    case ExprKind::ComplexLiteral:
    case ExprKind::StringLiteral:
      return;
  }
}

bool holds(Block block, StmtKind kind) {
  bool found = false;
  walk(block, {[&](const Stmt& statement) { return !(found |= statement.kind == kind); },
               [](const Expr&) { return false; }});
  return found;
}

bool is_docstring(const Stmt& statement) {
  return statement.is<ExprStmt>() && statement.to<ExprStmt>().value->is<StringLiteral>();
}

std::string dotted_name(const Expr& expression) {
  if (const auto* name = expression.as<Name>()) return std::string(name->id);
  const auto* attribute = expression.as<Attribute>();
  std::string name = attribute ? dotted_name(*attribute->value) : "";
  if (!name.empty()) name.append(".").append(attribute->name.text);
  return name;
}

bool mentions(Block block, std::string_view name, uint32_t from) {
  bool found = false;
  walk(block, {.expression = [&](const Expr& node) {
         found |= node.is<Name>() && node.to<Name>().id == name && node.span.begin >= from;
         return !found;
       }});
  return found;
}

Span decorated_span(const Stmt& statement) {
  Exprs decorators;
  if (const auto* function = statement.as<FunctionDef>()) decorators = function->decorators;
  if (const auto* cls = statement.as<ClassDef>()) decorators = cls->decorators;
  return decorators.empty() ? statement.span : decorators.front()->span.through(statement.span);
}

Exprs indices_of(const Subscript& subscript) {
  const auto* several = subscript.index->as<Tuple>();
  return several ? several->items : Exprs(&subscript.index, 1);
}

}  // namespace scriptlint::ast
