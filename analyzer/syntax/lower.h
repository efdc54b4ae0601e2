#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "analyzer/syntax/ast.h"
#include "analyzer/syntax/gaps.h"
#include "analyzer/syntax/nodes.h"

/// From the grammar's nodes to our tree. The grammar accepts more than Python does, so these
/// functions also refuse the rest.
namespace scriptlint::syntax {

/// What encloses the code that is being lowered.
struct Scope {
  bool in_function = false;
  bool in_loop = false;
  bool has_yield = false;
};

struct Lowering {
  Tokens& tokens;
  std::pmr::memory_resource& arena;
  const SourceFile* file = nullptr;
  /// For a fragment, the span of every node.
  std::optional<Span> place;
  Scope scope;
  std::span<const Gap> gaps;

  TokenKind kind(uint32_t token) const { return tokens.kind(token); }
  std::string_view text(uint32_t token) const { return tokens.text(token); }

  Span span(uint32_t first, uint32_t last) const {
    return place ? *place : Span{file, tokens.list[first].begin, tokens.list[last].end};
  }
  Span span(const Node& node) const { return span(node.first, node.last); }

  /// Takes a token that the skeleton hid, if it is there.
  bool claim(uint32_t token, std::string_view spelling) {
    if (!tokens.list[token].is_unclaimed || text(token) != spelling) return false;
    tokens.list[token].is_unclaimed = false;
    return true;
  }

  /// A node's first token, counting a hidden `*` or `name :=` before it.
  uint32_t start_of(const Node& node) const {
    const uint32_t before = node.first - 1;
    if (kind(before) != TokenKind::Operator) return node.first;
    return text(before) == "*" ? before : text(before) == ":=" ? before - 1 : node.first;
  }

  [[noreturn]] void refuse(uint32_t first, uint32_t last, std::string message) const {
    throw Refusal{std::move(message), tokens.list[first].begin, tokens.list[last].end};
  }
  [[noreturn]] void refuse(const Node& node, std::string message) const {
    refuse(node.first, node.last, std::move(message));
  }
  [[noreturn]] static void refuse(Span span, std::string message) {
    throw Refusal{std::move(message), span.begin, span.end};
  }

  template <class T>
  std::span<T> array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (count == 0) return {};
    T* items = std::pmr::polymorphic_allocator<T>(&arena).allocate(count);
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  template <class T>
  T* make(Span span) {
    T* node = array<T>(1).data();
    node->kind = T::node_kind;
    node->span = span;
    if constexpr (std::is_base_of_v<ast::Stmt, T>) node->header = span;
    return node;
  }

  /// Copies into the arena.
  template <class T>
  std::span<const T> keep(std::span<const T> items) {
    const std::span<T> copy = array<T>(items.size());
    std::copy(items.begin(), items.end(), copy.begin());
    return copy;
  }
  std::string_view keep(std::string_view text) {
    return {keep(std::span(text)).data(), text.size()};
  }

  /// Lowers each of the children.
  template <class Lower>
  auto each(Children children, Lower lower) {
    const auto items = array<decltype(lower(*this, children.peek()))>(children.count());
    for (auto& item : items) item = lower(*this, children.take());
    return items;
  }
};

// lower_expression.cpp. Each of the first five accepts more than the one before it.

/// No bare lambda or conditional.
const ast::Expr* lower_operand(Lowering& l, const Node& node);
const ast::Expr* lower_expression(Lowering& l, const Node& node);
/// Also `name := value`.
const ast::Expr* lower_named(Lowering& l, const Node& node);
/// Also `*value`.
const ast::Expr* lower_item(Lowering& l, const Node& node);
/// What may follow `=`: also `yield` and a bare tuple, but no `:=`.
const ast::Expr* lower_value(Lowering& l, const Node& node);

using LowerExpression = const ast::Expr* (*)(Lowering&, const Node&);
/// One expression, or a bare tuple if there is a comma. `last` is its last token.
const ast::Expr* lower_sequence(Lowering& l, Children items, uint32_t last, LowerExpression lower);

enum class Target : uint8_t { Assigned, Deleted, Single };
/// Returns `target` if it can be one.
const ast::Expr* check_target(const ast::Expr* target, Target use);

ast::BinaryOp binary_op(std::string_view spelling);

// lower_call.cpp

struct Arguments {
  ast::Exprs positional;
  std::span<const ast::Keyword> keywords;
};
Arguments lower_arguments(Lowering& l, const Node& list);
std::span<const ast::Parameter> lower_parameters(Lowering& l, const Node& list);

// lower_atom.cpp

/// A name, a dotted name or a literal. An f-string is a set or dict to the grammar.
const ast::Expr* lower_atom(Lowering& l, const Node& node);
/// `value.a.b`, where `names` is `a.b` and the whole starts at token `first`.
const ast::Expr* lower_attributes(Lowering& l, const ast::Expr* value, uint32_t first,
                                  TokenRange names);
ast::Identifier lower_identifier(Lowering& l, uint32_t token);
/// Refuses all but a single name.
ast::Identifier lower_identifier(Lowering& l, const Node& node);

// lower_statement.cpp and lower_compound.cpp

ast::Block lower_block(Lowering& l, const Node& block);
const ast::Stmt* lower_compound(Lowering& l, const Node& node);

}  // namespace scriptlint::syntax
