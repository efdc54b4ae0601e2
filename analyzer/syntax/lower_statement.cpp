#include <fmt/core.h>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

using ast::Expr;
using ast::Stmt;

bool is_annotated(const Node& assignment) {
  Children children(assignment);
  children.take();
  return children.next_is(Rule::Type);
}

const Node& right_side(const Node& assignment) {
  Children children(assignment);
  children.take();
  return children.take();
}

/// The grammar nests `a = b = c` to the right.
const Stmt* lower_assign(Lowering& l, const Node& node, Span span) {
  size_t count = 0;
  const Node* rest = &node;
  for (; rest->rule == Rule::Assignment && !is_annotated(*rest); rest = &right_side(*rest)) ++count;

  const auto targets = l.array<const Expr*>(count);
  rest = &node;
  for (const Expr*& target : targets) {
    target = check_target(lower_value(l, Children(*rest).take()), Target::Assigned);
    rest = &right_side(*rest);
  }
  auto* assign = l.make<ast::Assign>(span);
  assign->targets = targets;
  assign->value = lower_value(l, *rest);
  return assign;
}

const Stmt* lower_expression_statement(Lowering& l, const Node& node) {
  const Span span = l.span(l.start_of(node), node.last);
  const Node& inner = Children(node).take();
  if (inner.rule != Rule::Assignment && inner.rule != Rule::AugmentedAssignment) {
    auto* statement = l.make<ast::ExprStmt>(span);
    statement->value = lower_value(l, node);
    return statement;
  }
  if (inner.rule == Rule::Assignment && !is_annotated(inner)) return lower_assign(l, inner, span);

  Children children(inner);
  const Node& left = children.take();
  const Expr* target = check_target(lower_value(l, left), Target::Single);
  if (inner.rule == Rule::Assignment) {
    auto* assign = l.make<ast::AnnAssign>(span);
    assign->target = target;
    assign->annotation = lower_expression(l, children.take());
    if (!children.empty()) assign->value = lower_value(l, children.take());
    return assign;
  }
  auto* assign = l.make<ast::AugAssign>(span);
  const std::string_view op = l.text(left.last + 1);
  assign->target = target;
  assign->op = binary_op(op.substr(0, op.size() - 1));
  assign->value = lower_value(l, children.take());
  return assign;
}

const Stmt* lower_return(Lowering& l, const Node& node) {
  if (!l.scope.in_function) l.refuse(node.first, node.first, "`return` is outside a function");
  auto* statement = l.make<ast::Return>(l.span(node));
  if (Children children(node); !children.empty())
    statement->value = lower_value(l, children.take());
  return statement;
}

const Stmt* lower_raise(Lowering& l, const Node& node) {
  if (l.text(node.first + 1) == "from") throw unexpected(l.tokens, node.first + 1);
  Children children(node);
  if (children.next_is(Rule::ExpressionList)) {
    l.refuse(node, "`raise E, message` is Python 2; write `raise E(message)`");
  }
  auto* raise = l.make<ast::Raise>(l.span(node));
  if (!children.empty()) raise->exception = lower_expression(l, children.take());
  if (!children.empty()) raise->cause = lower_expression(l, children.take());
  return raise;
}

const Stmt* lower_assert(Lowering& l, const Node& node) {
  Children children(node);
  auto* statement = l.make<ast::Assert>(l.span(node));
  statement->test = lower_expression(l, children.take());
  if (!children.empty()) statement->message = lower_expression(l, children.take());
  if (!children.empty()) throw unexpected(l.tokens, children.peek().first - 1);
  return statement;
}

const Stmt* lower_delete(Lowering& l, const Node& node) {
  const Node& operand = Children(node).take();
  auto* statement = l.make<ast::Delete>(l.span(node));
  statement->targets = l.each(Children(operand.rule == Rule::ExpressionList ? operand : node),
                              [](Lowering& l, const Node& target) {
                                return check_target(lower_expression(l, target), Target::Deleted);
                              });
  return statement;
}

template <class Jump>
const Stmt* lower_jump(Lowering& l, const Node& node) {
  if (!l.scope.in_loop) l.refuse(node, fmt::format("`{}` is outside a loop", l.text(node.first)));
  return l.make<Jump>(l.span(node));
}

ast::Identifier lower_dotted_name(Lowering& l, uint32_t first, uint32_t last) {
  if (first == last) return lower_identifier(l, first);
  std::string name(lower_identifier(l, first).text);
  for (uint32_t token = first + 2; token <= last; token += 2) {
    name.append(".").append(lower_identifier(l, token).text);
  }
  return {l.keep(name), l.span(first, last)};
}

ast::ImportedName lower_imported_name(Lowering& l, const Node& node) {
  if (node.rule == Rule::WildcardImport) return {{"*", l.span(node)}};
  if (node.rule != Rule::AliasedImport) return {lower_dotted_name(l, node.first, node.last)};
  Children children(node);
  const Node& name = children.take();
  return {lower_dotted_name(l, name.first, name.last), lower_identifier(l, children.take())};
}

std::span<const ast::ImportedName> lower_imported_names(Lowering& l, const Node& statement,
                                                        Children names) {
  if (l.kind(statement.last) == TokenKind::Comma) throw unexpected(l.tokens, statement.last + 1);
  return l.each(names, lower_imported_name);
}

const Stmt* lower_import_from(Lowering& l, const Node& node) {
  auto* statement = l.make<ast::ImportFrom>(l.span(node));
  Children children(node);
  const Node& module = children.take();
  uint32_t token = module.first;
  for (; l.text(token).starts_with('.'); ++token) {
    statement->level += static_cast<int>(l.text(token).size());
  }
  if (token <= module.last) statement->module = lower_dotted_name(l, token, module.last).text;
  statement->names = lower_imported_names(l, node, children);
  for (const ast::ImportedName& imported : statement->names) {
    if (imported.name.text.find('.') != std::string_view::npos) {
      Lowering::refuse(imported.name.span, "expected a plain name");
    }
  }
  return statement;
}

const Stmt* lower_statement(Lowering& l, const Node& node) {
  switch (node.rule) {
    case Rule::ExpressionStatement:
      return lower_expression_statement(l, node);
    case Rule::ReturnStatement:
      return lower_return(l, node);
    case Rule::RaiseStatement:
      return lower_raise(l, node);
    case Rule::AssertStatement:
      return lower_assert(l, node);
    case Rule::DeleteStatement:
      return lower_delete(l, node);
    case Rule::PassStatement:
      return l.make<ast::Pass>(l.span(node));
    case Rule::BreakStatement:
      return lower_jump<ast::Break>(l, node);
    case Rule::ContinueStatement:
      return lower_jump<ast::Continue>(l, node);
    case Rule::ImportStatement: {
      auto* statement = l.make<ast::Import>(l.span(node));
      statement->names = lower_imported_names(l, node, Children(node));
      return statement;
    }
    case Rule::ImportFromStatement:
      return lower_import_from(l, node);
    case Rule::GlobalStatement:
    case Rule::NonlocalStatement: {
      auto* statement = l.make<ast::Global>(l.span(node));
      statement->is_nonlocal = node.rule == Rule::NonlocalStatement;
      statement->names = l.each(
          Children(node), [](Lowering& l, const Node& name) { return lower_identifier(l, name); });
      return statement;
    }
    case Rule::TypeAliasStatement: {
      auto* alias = l.make<ast::TypeAlias>(l.span(node));
      Children children(node);
      alias->name = lower_identifier(l, children.take());
      alias->value = lower_expression(l, children.take());
      return alias;
    }
    default:
      return lower_compound(l, node);
  }
}

const ast::Stmt* lower_statement_or_gap(Lowering& l, const Node& node) {
  const auto gap = std::ranges::find(l.gaps, l.tokens.list[node.first].begin, &Gap::begin);
  if (gap == l.gaps.end()) return lower_statement(l, node);
  auto* stand_in = l.make<ast::ImportFrom>(l.span(node));
  const auto names = l.array<ast::ImportedName>(std::max<size_t>(gap->names.size(), 1));
  names[0].name = {"*", stand_in->span};
  for (size_t index = 0; index < gap->names.size(); ++index) {
    names[index].name = {l.keep(std::string_view(gap->names[index])), stand_in->span};
  }
  stand_in->module = "<invalid Python>";
  stand_in->names = names;
  stand_in->is_gap = true;
  return stand_in;
}

}  // namespace

ast::Block lower_block(Lowering& l, const Node& block) {
  return l.each(Children(block), lower_statement_or_gap);
}

}  // namespace scriptlint::syntax
