#include <utility>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

using ast::Stmt;

/// From a clause's first token through the colon before its block.
Span header_of(const Lowering& l, const Node& clause) {
  Children children(clause);
  while (!children.next_is(Rule::Block)) children.take();
  uint32_t colon = children.peek().first;
  while (l.kind(colon) != TokenKind::Colon) --colon;
  return l.span(clause.first, colon);
}

template <class Compound>
Compound* make_compound(Lowering& l, const Node& node) {
  auto* statement = l.make<Compound>(l.span(node));
  statement->header = header_of(l, node);
  return statement;
}

/// Takes an `else` or `finally` clause, if it comes next.
ast::Block lower_clause(Lowering& l, Children& children, Rule rule) {
  return children.next_is(rule) ? lower_block(l, Children(children.take()).take()) : ast::Block();
}

ast::Block lower_loop_body(Lowering& l, const Node& block) {
  const bool was_in_loop = std::exchange(l.scope.in_loop, true);
  const ast::Block body = lower_block(l, block);
  l.scope.in_loop = was_in_loop;
  return body;
}

const Stmt* lower_if(Lowering& l, const Node& node) {
  const auto lower_branch = [&](const Node& clause, Children& children) {
    auto* branch = make_compound<ast::If>(l, clause);
    branch->span = l.span(clause.first, node.last);
    branch->test = lower_named(l, children.take());
    branch->body = lower_block(l, children.take());
    return branch;
  };
  Children children(node);
  ast::If* const statement = lower_branch(node, children);
  ast::If* last = statement;
  while (children.next_is(Rule::ElifClause)) {
    const Node& clause = children.take();
    Children parts(clause);
    const auto otherwise = l.array<const Stmt*>(1);
    last->otherwise = otherwise;
    otherwise[0] = last = lower_branch(clause, parts);
  }
  last->otherwise = lower_clause(l, children, Rule::ElseClause);
  return statement;
}

const Stmt* lower_while(Lowering& l, const Node& node) {
  Children children(node);
  auto* loop = make_compound<ast::While>(l, node);
  loop->test = lower_named(l, children.take());
  loop->body = lower_loop_body(l, children.take());
  loop->otherwise = lower_clause(l, children, Rule::ElseClause);
  return loop;
}

const Stmt* lower_for(Lowering& l, const Node& node) {
  Children children(node);
  auto* loop = make_compound<ast::For>(l, node);
  loop->is_async = l.text(node.first) == "async";
  loop->target = check_target(lower_value(l, children.take()), Target::Assigned);
  loop->iterable = lower_value(l, children.take());
  loop->body = lower_loop_body(l, children.take());
  loop->otherwise = lower_clause(l, children, Rule::ElseClause);
  return loop;
}

/// The skeleton spells `as` as a comma, so a target looks like the next item.
std::span<const ast::With::Item> lower_with_items(Lowering& l, const Node& clause) {
  if (l.kind(clause.last) == TokenKind::Comma) throw unexpected(l.tokens, clause.last + 1);
  // In `with (a, b):` the grammar may see one tuple where Python sees two items.
  const Node& first = Children(Children(clause).take()).take();
  const bool is_tuple = first.rule == Rule::Tuple && first.size > 1 &&
                        first.first == clause.first && first.last == clause.last;
  Children parts(is_tuple ? first : clause);
  const auto take = [&]() -> const Node& {
    return is_tuple ? parts.take() : Children(parts.take()).take();
  };

  const auto items = l.array<ast::With::Item>(parts.count());
  size_t count = 0;
  while (!parts.empty()) {
    const Node& context = take();
    ast::With::Item& item = items[count++];
    const bool is_enclosed = is_tuple || context.first > clause.first;
    item.context = (is_enclosed ? lower_item : lower_expression)(l, context);
    if (!parts.empty() && l.claim(context.last + 1, "as")) {
      item.target = check_target(lower_expression(l, take()), Target::Assigned);
    }
  }
  return items.first(count);
}

const Stmt* lower_with(Lowering& l, const Node& node) {
  Children children(node);
  auto* with = make_compound<ast::With>(l, node);
  with->is_async = l.text(node.first) == "async";
  with->items = lower_with_items(l, children.take());
  with->body = lower_block(l, children.take());
  return with;
}

/// Takes the expressions before a block: one, or a bare tuple.
const ast::Expr* lower_subject(Lowering& l, Children& children, LowerExpression lower) {
  const Children items = children.until(Rule::Block);
  uint32_t last = 0;
  while (!children.next_is(Rule::Block)) last = children.take().last;
  return lower_sequence(l, items, l.kind(last + 1) == TokenKind::Comma ? last + 1 : last, lower);
}

ast::Try::Handler lower_handler(Lowering& l, const Node& node) {
  ast::Try::Handler handler{.header = header_of(l, node)};
  Children children(node);
  if (!children.next_is(Rule::Block)) {
    l.claim(node.first + 1, "*");
    if (l.claim(children.peek().last + 1, "as")) {
      handler.type = lower_expression(l, children.take());
      handler.name = lower_identifier(l, children.take());
      if (!children.next_is(Rule::Block)) throw unexpected(l.tokens, children.peek().first - 1);
    } else if (children.until(Rule::Block).count() == 1) {
      handler.type = lower_expression(l, children.take());
    } else {
      handler.type = lower_subject(l, children, lower_expression);
    }
  }
  handler.body = lower_block(l, children.take());
  return handler;
}

const Stmt* lower_try(Lowering& l, const Node& node) {
  Children children(node);
  auto* statement = make_compound<ast::Try>(l, node);
  statement->body = lower_block(l, children.take());
  if (!children.next_is(Rule::ExceptClause) && !children.next_is(Rule::FinallyClause)) {
    Lowering::refuse(statement->header, "this `try` has no `except` or `finally`");
  }
  const auto is_group = [&](const Node& clause) { return l.text(clause.first + 1) == "*"; };
  const bool are_groups = children.next_is(Rule::ExceptClause) && is_group(children.peek());
  const auto handlers = l.array<ast::Try::Handler>(children.count());
  size_t count = 0;
  while (children.next_is(Rule::ExceptClause)) {
    if (count > 0 && !handlers[count - 1].type) {
      Lowering::refuse(handlers[count - 1].header, "a bare `except` must come last");
    }
    if (is_group(children.peek()) != are_groups) {
      l.refuse(children.peek().first, children.peek().first,
               "`except` and `except*` cannot be mixed");
    }
    handlers[count++] = lower_handler(l, children.take());
  }
  statement->handlers = handlers.first(count);
  statement->otherwise = lower_clause(l, children, Rule::ElseClause);
  statement->finally = lower_clause(l, children, Rule::FinallyClause);
  return statement;
}

ast::Match::Case lower_case(Lowering& l, const Node& node) {
  Children children(node);
  uint32_t last = node.first;
  while (!children.next_is(Rule::IfClause) && !children.next_is(Rule::Block)) {
    last = children.take().last;
  }
  if (l.kind(last + 1) == TokenKind::Comma) ++last;
  for (uint32_t token = node.first; token < last; ++token) l.claim(token, "*");

  ast::Match::Case result{.pattern = l.span(node.first + 1, last)};
  if (children.next_is(Rule::IfClause)) {
    result.guard = lower_named(l, Children(children.take()).take());
  }
  result.body = lower_block(l, children.take());
  return result;
}

const Stmt* lower_match(Lowering& l, const Node& node) {
  Children children(node);
  auto* match = make_compound<ast::Match>(l, node);
  match->subject = lower_subject(l, children, lower_item);
  match->cases = l.each(Children(children.take()), lower_case);
  return match;
}

const Stmt* lower_function(Lowering& l, const Node& node, ast::Exprs decorators) {
  Children children(node);
  auto* function = make_compound<ast::FunctionDef>(l, node);
  function->decorators = decorators;
  function->is_async = l.text(node.first) == "async";
  function->name = lower_identifier(l, children.take());
  if (!children.next_is(Rule::Parameters)) throw unexpected(l.tokens, children.peek().first);
  function->parameters = lower_parameters(l, children.take());
  if (children.next_is(Rule::Type)) function->returns = lower_expression(l, children.take());

  const Scope outer = std::exchange(l.scope, {.in_function = true});
  function->body = lower_block(l, children.take());
  function->is_generator = std::exchange(l.scope, outer).has_yield;
  return function;
}

const Stmt* lower_class(Lowering& l, const Node& node, ast::Exprs decorators) {
  Children children(node);
  auto* definition = make_compound<ast::ClassDef>(l, node);
  definition->decorators = decorators;
  definition->name = lower_identifier(l, children.take());
  if (children.next_is(Rule::ArgumentList)) {
    const Arguments arguments = lower_arguments(l, children.take());
    definition->bases = arguments.positional;
    definition->keywords = arguments.keywords;
  }
  if (!children.next_is(Rule::Block)) throw unexpected(l.tokens, children.peek().first);
  const Scope outer = std::exchange(l.scope, {});
  definition->body = lower_block(l, children.take());
  l.scope = outer;
  return definition;
}

const Stmt* lower_decorated(Lowering& l, const Node& node) {
  Children children(node);
  const auto decorators = l.array<const ast::Expr*>(children.count() - 1);
  for (auto& decorator : decorators) decorator = lower_named(l, Children(children.take()).take());
  const Node& definition = children.take();
  return definition.rule == Rule::ClassDefinition ? lower_class(l, definition, decorators)
                                                  : lower_function(l, definition, decorators);
}

}  // namespace

const Stmt* lower_compound(Lowering& l, const Node& node) {
  switch (node.rule) {
    case Rule::IfStatement:
      return lower_if(l, node);
    case Rule::WhileStatement:
      return lower_while(l, node);
    case Rule::ForStatement:
      return lower_for(l, node);
    case Rule::WithStatement:
      return lower_with(l, node);
    case Rule::TryStatement:
      return lower_try(l, node);
    case Rule::MatchStatement:
      return lower_match(l, node);
    case Rule::FunctionDefinition:
      return lower_function(l, node, {});
    case Rule::ClassDefinition:
      return lower_class(l, node, {});
    case Rule::DecoratedDefinition:
      return lower_decorated(l, node);
    default:
      throw unexpected(l.tokens, node.first);
  }
}

}  // namespace scriptlint::syntax
