#include <utility>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

using ast::Expr;
using Form = ast::Comprehension::Form;

/// Whether the rule binds less tightly than `|`, the loosest that may follow `*` in a display.
bool is_loose(Rule rule) {
  return rule == Rule::Lambda || rule == Rule::ConditionalExpression ||
         rule == Rule::BooleanOperator || rule == Rule::NotOperator ||
         rule == Rule::ComparisonOperator;
}

[[noreturn]] void refuse_bare(Lowering& l, const Node& node) {
  l.refuse(node, "this expression needs parentheses here");
}

/// An item of a list, set or tuple.
const Expr* lower_display_item(Lowering& l, const Node& node) {
  const Expr* item = lower_item(l, node);
  if (item->is<ast::Starred>() && is_loose(node.rule)) refuse_bare(l, node);
  return item;
}

const Expr* lower_yield(Lowering& l, const Node& node) {
  if (!l.scope.in_function) l.refuse(node, "`yield` is outside a function");
  l.scope.has_yield = true;
  auto* yield = l.make<ast::Yield>(l.span(node));
  if (Children children(node); !children.empty()) {
    if (children.peek().rule == Rule::Yield) refuse_bare(l, children.peek());
    yield->is_from = l.text(node.first + 1) == "from";
    yield->value = (yield->is_from ? lower_expression : lower_value)(l, children.take());
  }
  return yield;
}

template <class Display>
const Expr* lower_display(Lowering& l, const Node& node) {
  auto* display = l.make<Display>(l.span(node));
  display->items = l.each(Children(node), lower_display_item);
  return display;
}

const Expr* lower_parentheses(Lowering& l, const Node& node) {
  Children children(node);
  if (children.empty()) return lower_display<ast::Tuple>(l, node);
  const Node& first = children.take();
  if (children.empty() && l.kind(node.last - 1) != TokenKind::Comma) {
    return first.rule == Rule::Yield ? lower_yield(l, first) : lower_named(l, first);
  }
  if (l.kind(node.first) != TokenKind::FieldStart) return lower_display<ast::Tuple>(l, node);
  return lower_sequence(l, Children(node), node.last - 1, lower_display_item);
}

ast::Dict::Item lower_dict_item(Lowering& l, const Node& node) {
  Children children(node);
  ast::Dict::Item item;
  if (node.rule == Rule::Pair) {
    item.key = lower_expression(l, children.take());
  } else if (node.rule != Rule::DictionarySplat) {
    l.refuse(node, "expected `key: value`");
  } else if (is_loose(children.peek().rule)) {
    refuse_bare(l, children.peek());
  }
  item.value = lower_expression(l, children.take());
  return item;
}

const Expr* lower_braces(Lowering& l, const Node& node) {
  if (l.kind(node.first) != TokenKind::Open) return lower_atom(l, node);
  const Children items(node);
  if (!items.empty() && !items.next_is(Rule::Pair) && !items.next_is(Rule::DictionarySplat)) {
    return lower_display<ast::Set>(l, node);
  }
  auto* dict = l.make<ast::Dict>(l.span(node));
  dict->items = l.each(Children(node), lower_dict_item);
  return dict;
}

/// Takes a `for` clause and the `if` clauses after it.
ast::Comprehension::Clause lower_clause(Lowering& l, Children& clauses) {
  const Node& node = clauses.take();
  Children children(node);
  ast::Comprehension::Clause clause{.is_async = l.text(node.first) == "async"};
  clause.target = check_target(lower_value(l, children.take()), Target::Assigned);
  const Node& iterable = children.take();
  if (iterable.last != node.last) throw unexpected(l.tokens, iterable.last + 1);
  clause.iterable = lower_operand(l, iterable);

  size_t count = 0;
  for (Children rest = clauses; rest.next_is(Rule::IfClause); rest.take()) ++count;
  const auto conditions = l.array<const Expr*>(count);
  for (const Expr*& test : conditions) test = lower_operand(l, Children(clauses.take()).take());
  clause.conditions = conditions;
  return clause;
}

const Expr* lower_comprehension(Lowering& l, const Node& node, Form form) {
  auto* comprehension = l.make<ast::Comprehension>(l.span(node));
  comprehension->form = form;
  Children children(node);
  if (form == Form::Dict) {
    const ast::Dict::Item item = lower_dict_item(l, children.take());
    comprehension->key = item.key;
    comprehension->element = item.value;
  } else {
    comprehension->element = lower_named(l, children.take());
  }
  const auto clauses = l.array<ast::Comprehension::Clause>(children.count());
  size_t count = 0;
  while (!children.empty()) clauses[count++] = lower_clause(l, children);
  comprehension->clauses = clauses.first(count);
  return comprehension;
}

const Expr* lower_index(Lowering& l, const Node& node) {
  if (node.rule != Rule::Slice) return lower_item(l, node);
  auto* slice = l.make<ast::Slice>(l.span(node));
  uint32_t token = node.first;
  int colons = 0;
  for (Children children(node); !children.empty();) {
    const Node& bound = children.take();
    for (; l.kind(token) == TokenKind::Colon; ++token) ++colons;
    (colons == 0   ? slice->lower
     : colons == 1 ? slice->upper
                   : slice->step) = lower_expression(l, bound);
    token = bound.last + 1;
  }
  return slice;
}

const Expr* lower_subscript(Lowering& l, const Node& node) {
  Children children(node);
  auto* subscript = l.make<ast::Subscript>(l.span(node));
  subscript->value = lower_expression(l, children.take());
  subscript->index = lower_sequence(l, children, node.last - 1, lower_index);
  return subscript;
}

const Expr* lower_call(Lowering& l, const Node& node) {
  Children children(node);
  auto* call = l.make<ast::Call>(l.span(node));
  call->callee = lower_expression(l, children.take());
  const Arguments arguments = lower_arguments(l, children.take());
  call->arguments = arguments.positional;
  call->keywords = arguments.keywords;
  return call;
}

const Expr* lower_unary(Lowering& l, const Node& node) {
  using enum ast::UnaryOp;
  auto* unary = l.make<ast::Unary>(l.span(node));
  const char sign = l.text(node.first)[0];
  unary->op = sign == '-' ? Minus : sign == '+' ? Plus : sign == '~' ? Invert : Not;
  unary->operand = lower_operand(l, Children(node).take());
  return unary;
}

ast::Binary* lower_binary(Lowering& l, const Node& node) {
  Children children(node);
  auto* binary = l.make<ast::Binary>(l.span(node));
  const Node& left = children.take();
  binary->left = lower_expression(l, left);
  binary->op = binary_op(l.text(left.last + 1));
  binary->right = lower_expression(l, children.take());
  return binary;
}

const Expr* lower_await(Lowering& l, const Node& node) {
  const Node& operand = Children(node).take();
  if (operand.rule == Rule::UnaryOperator || operand.rule == Rule::Await) refuse_bare(l, operand);
  auto* await = l.make<ast::Await>(l.span(node));
  if (operand.rule != Rule::BinaryOperator) {
    await->value = lower_expression(l, operand);
    return await;
  }
  // The grammar reads `await a ** b` as `await (a ** b)`.
  ast::Binary* power = lower_binary(l, operand);
  power->span = await->span;
  await->span = l.span(node.first, Children(operand).take().last);
  await->value = std::exchange(power->left, await);
  return power;
}

const Expr* lower_boolean(Lowering& l, const Node& node) {
  Children children(node);
  auto* boolean = l.make<ast::BoolOp>(l.span(node));
  const Node& left = children.take();
  boolean->left = lower_operand(l, left);
  boolean->is_and = l.text(left.last + 1) == "and";
  boolean->right = lower_operand(l, children.take());
  return boolean;
}

ast::CompareOp compare_op(const Lowering& l, uint32_t token) {
  using enum ast::CompareOp;
  const std::string_view op = l.text(token);
  if (op == "is") return l.text(token + 1) == "not" ? IsNot : Is;
  if (op[0] == '<') return op.size() == 1 ? Lt : LtEq;
  if (op[0] == '>') return op.size() == 1 ? Gt : GtEq;
  return op == "==" ? Eq : op == "!=" ? NotEq : op == "in" ? In : NotIn;
}

const Expr* lower_comparison(Lowering& l, const Node& node) {
  Children children(node);
  auto* compare = l.make<ast::Compare>(l.span(node));
  compare->operands = l.each(children, lower_expression);
  const auto ops = l.array<ast::CompareOp>(compare->operands.size() - 1);
  for (ast::CompareOp& op : ops) op = compare_op(l, children.take().last + 1);
  compare->ops = ops;
  return compare;
}

const Expr* lower_conditional(Lowering& l, const Node& node) {
  Children children(node);
  auto* conditional = l.make<ast::Conditional>(l.span(node));
  conditional->then = lower_operand(l, children.take());
  conditional->test = lower_operand(l, children.take());
  conditional->otherwise = lower_expression(l, children.take());
  return conditional;
}

const Expr* lower_lambda(Lowering& l, const Node& node) {
  Children children(node);
  auto* lambda = l.make<ast::Lambda>(l.span(node));
  if (children.next_is(Rule::LambdaParameters)) {
    lambda->parameters = lower_parameters(l, children.take());
  }
  const Scope outer = std::exchange(l.scope, {.in_function = true});
  lambda->body = lower_expression(l, children.take());
  l.scope = outer;
  return lambda;
}

/// An item of a bare tuple.
const Expr* lower_starred(Lowering& l, const Node& node) {
  return l.text(node.first - 1) == "*" ? lower_display_item(l, node) : lower_expression(l, node);
}

}  // namespace

const Expr* lower_operand(Lowering& l, const Node& node) {
  if (node.rule == Rule::Lambda || node.rule == Rule::ConditionalExpression) refuse_bare(l, node);
  return lower_expression(l, node);
}

const Expr* lower_expression(Lowering& l, const Node& node) {
  switch (node.rule) {
    case Rule::Identifier:
    case Rule::Integer:
    case Rule::Ellipsis:
      return lower_atom(l, node);
    case Rule::Attribute: {
      Children children(node);
      const Expr* value = lower_expression(l, children.take());
      const Node& names = children.take();
      return lower_attributes(l, value, node.first, {names.first, names.last});
    }
    case Rule::Subscript:
      return lower_subscript(l, node);
    case Rule::Call:
      return lower_call(l, node);
    case Rule::UnaryOperator:
    case Rule::NotOperator:
      return lower_unary(l, node);
    case Rule::BinaryOperator:
      return lower_binary(l, node);
    case Rule::BooleanOperator:
      return lower_boolean(l, node);
    case Rule::ComparisonOperator:
      return lower_comparison(l, node);
    case Rule::ConditionalExpression:
      return lower_conditional(l, node);
    case Rule::Lambda:
      return lower_lambda(l, node);
    case Rule::Await:
      return lower_await(l, node);
    case Rule::ParenthesizedExpression:
    case Rule::Tuple:
    case Rule::TuplePattern:
      return lower_parentheses(l, node);
    case Rule::List:
    case Rule::ListPattern:
      return lower_display<ast::List>(l, node);
    case Rule::Set:
    case Rule::Dictionary:
      return lower_braces(l, node);
    case Rule::ListComprehension:
      return lower_comprehension(l, node, Form::List);
    case Rule::SetComprehension:
      return lower_comprehension(l, node, Form::Set);
    case Rule::DictionaryComprehension:
      return lower_comprehension(l, node, Form::Dict);
    case Rule::GeneratorExpression:
      return lower_comprehension(l, node, Form::Generator);
    case Rule::Type:
      return lower_expression(l, Children(node).take());
    case Rule::Yield:
    case Rule::ExpressionList:
      refuse_bare(l, node);
    default:
      l.refuse(node, "expected an expression");
  }
}

const Expr* lower_named(Lowering& l, const Node& node) {
  if (!l.claim(node.first - 1, ":=")) return lower_expression(l, node);
  const uint32_t name = node.first - 2;
  auto* walrus = l.make<ast::Walrus>(l.span(name, node.last));
  walrus->target = &lower_atom(l, {Rule::Identifier, name, name})->to<ast::Name>();
  walrus->value = lower_expression(l, node);
  return walrus;
}

const Expr* lower_item(Lowering& l, const Node& node) {
  if (!l.claim(node.first - 1, "*")) return lower_named(l, node);
  auto* starred = l.make<ast::Starred>(l.span(node.first - 1, node.last));
  starred->value = lower_expression(l, node);
  return starred;
}

const Expr* lower_value(Lowering& l, const Node& node) {
  if (node.rule == Rule::Yield) return lower_yield(l, node);
  if (node.rule != Rule::ExpressionList && node.rule != Rule::PatternList &&
      node.rule != Rule::ExpressionStatement) {
    return lower_expression(l, node);
  }
  const Node& first = Children(node).peek();
  if (first.last == node.last) return lower_value(l, first);
  return lower_sequence(l, Children(node), node.last, lower_starred);
}

const Expr* lower_sequence(Lowering& l, Children items, uint32_t last, LowerExpression lower) {
  const Node& first = items.peek();
  const uint32_t start = l.start_of(first);
  if (first.last == last && l.text(start) != "*") return lower(l, first);
  auto* tuple = l.make<ast::Tuple>(l.span(start, last));
  tuple->items = l.each(items, lower);
  return tuple;
}

const Expr* check_target(const Expr* target, Target use) {
  if (target->is<ast::Name>() || target->is<ast::Attribute>() || target->is<ast::Subscript>()) {
    return target;
  }
  const auto* tuple = target->as<ast::Tuple>();
  const auto* list = target->as<ast::List>();
  if (!tuple && !list) {
    Lowering::refuse(target->span, use == Target::Deleted ? "this cannot be deleted"
                                                          : "this cannot be assigned to");
  }
  if (use == Target::Single) Lowering::refuse(target->span, "expected a single target");
  int stars = 0;
  for (const Expr* item : tuple ? tuple->items : list->items) {
    const auto* starred = use == Target::Assigned ? item->as<ast::Starred>() : nullptr;
    if (starred && ++stars > 1) Lowering::refuse(item->span, "only one target can have a `*`");
    check_target(starred ? starred->value : item, use);
  }
  return target;
}

ast::BinaryOp binary_op(std::string_view spelling) {
  auto op = ast::BinaryOp::Add;
  while (op != ast::BinaryOp::BitXor && ast::spelling(op) != spelling) {
    op = static_cast<ast::BinaryOp>(static_cast<int>(op) + 1);
  }
  return op;
}

}  // namespace scriptlint::syntax
