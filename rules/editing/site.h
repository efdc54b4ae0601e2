#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/syntax/parse.h"
#include "analyzer/types/type.h"
#include "rules/evidence/index.h"
#include "rules/rule.h"

namespace scriptlint::rules::fixes {

/// A place in the user's code, with the syntax around it. Everything is empty or null for a place
/// that is nowhere.
struct Site {
  Site(const Context& context, Span place);

  const Context& context;
  Span span;
  const syntax::Tree* tree = nullptr;
  /// Those that hold the place, outermost first.
  std::vector<const ast::Stmt*> statements;
  std::vector<const ast::Expr*> expressions;

  /// The expression that is exactly here.
  const ast::Expr* expression() const;
  /// The expression of which `child`, one of `expressions`, is a direct part.
  const ast::Expr* parent_of(const ast::Expr* child) const;
  /// The call that has `argument`, one of `expressions`, as an argument.
  const ast::Call* call_taking(const ast::Expr* argument) const;
  /// The call that has `callee`, one of `expressions`, as what it calls.
  const ast::Call* call_of(const ast::Expr* callee) const;
  /// The class of which the function that holds the place is a method.
  const ast::ClassDef* owner() const;
  const ast::Stmt* statement() const { return statements.empty() ? nullptr : statements.back(); }
  /// The statements in which `statement`, one of `statements`, stands.
  ast::Block block_of(const ast::Stmt* statement) const;

  /// The innermost statement or expression of this kind that holds the place.
  template <class T>
  const T* enclosing() const {
    if constexpr (std::is_base_of_v<ast::Stmt, T>) {
      return innermost<T>(statements);
    } else {
      return innermost<T>(expressions);
    }
  }

  /// The parameter of this name, in the function that holds the place.
  const ast::Parameter* parameter(std::string_view name) const;
  /// The statements inside the function that hold the place, outermost first.
  std::vector<const ast::Stmt*> statements_in_function() const;
  /// Whether the place is evaluated whenever its statement is.
  bool is_always_evaluated() const;

 private:
  template <class T, class Nodes>
  static const T* innermost(const Nodes& nodes) {
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (const T* found = (*node)->template as<T>()) return found;
    }
    return nullptr;
  }
};

/// Null for no node, too.
template <class T, class Node>
const T* as(const Node* node) {
  return node ? node->template as<T>() : nullptr;
}

/// The `name` of `self.name`. Empty for any other expression.
std::string_view self_attribute(const ast::Expr& expression);

/// The `f` of `f(...)` or `x.f(...)`.
std::string_view called_name(const ast::Call& call);

const ast::Keyword* keyword(const ast::Call& call, std::string_view name);

/// The call that is the whole statement.
const ast::Call* call_made_by(const ast::Stmt& statement);

/// Of a tuple or a list that is written out. None for any other value.
ast::Exprs items_of(const ast::Expr& value);

/// Whether it compares with None the expression whose text is `checked`.
bool is_none_check(const ast::Expr& expression, std::string_view checked);

bool has_star(ast::Exprs items);

/// Whether the call has just so many arguments, all plain and positional.
bool has_arguments(const ast::Call& call, size_t count);

/// The decorator whose last name, called or not, is this.
const ast::Expr* decorator(const ast::FunctionDef& function, std::string_view name);

/// The names, attributes and items that the statement assigns.
std::vector<const ast::Expr*> targets_of(const ast::Stmt& statement);

/// Each place where the block reads or assigns the variable.
std::vector<const ast::Expr*> uses_of_variable(ast::Block block, std::string_view name);

/// Each variable, attribute and string in the site's file that spells the name.
std::span<const ast::Expr* const> uses_in_file(const Site& site, std::string_view name);

/// Whether a function, class, lambda or comprehension around the site binds the name.
bool is_local(const Site& site, std::string_view name);

/// The definition at the top of the site's file that a plain name stands for there.
const ast::Stmt* top_level_definition(const Site& site, const ast::Expr& name);
inline const ast::FunctionDef* top_level_function(const Site& site, const ast::Expr& name) {
  return as<ast::FunctionDef>(top_level_definition(site, name));
}

/// `3` or `-3`, in decimal digits.
bool is_int_literal(const ast::Expr& expression);

/// The type of a value that is written with literals. Unknown for any other.
Type literal_type(const ast::Expr& value);

/// Whether evaluating it again gives the same, with no effect: names, attributes, arithmetic,
/// sizes.
bool is_pure(const ast::Expr& expression);

/// Its text, in parentheses unless `.name` can follow it as it is.
std::string as_operand(const ast::Expr& expression);

/// Its text, in parentheses unless it can stand beside any operator as it is.
std::string as_term(const ast::Expr& expression);

/// Their texts with commas between.
std::string as_arguments(ast::Exprs items);

/// The text, in parentheses unless `replaced`, one of the site's expressions, needs none.
std::string in_place_of(const Site& site, const ast::Expr& replaced, const std::string& text);

/// Every expression in the block for which `matches` holds.
std::vector<const ast::Expr*> find_all(ast::Block block,
                                       const std::function<bool(const ast::Expr&)>& matches);

/// Every statement in the block, at any depth, that assigns to `target`, such as "self.flag".
std::vector<const ast::Stmt*> assignments_to(std::string_view target, ast::Block block);

/// The value of `target = value` or `target: T = value`. Null for any other statement, or none.
const ast::Expr* assigned_value(const ast::Stmt* statement);

const ast::FunctionDef* method(const ast::ClassDef& type, std::string_view name);

/// Whether the class's body has a statement that annotates or assigns this name.
bool declares(const ast::ClassDef& type, std::string_view name);

/// `wish`, or a variant of it, that the function does not yet use.
std::string unused_name(const ast::FunctionDef& function, std::string_view wish);

/// Whether the text holds `word` as a whole name.
bool mentions(std::string_view text, std::string_view word);

}  // namespace scriptlint::rules::fixes
