#include "analyzer/targets/script/expressions/containers.h"

#include <algorithm>

#include "analyzer/targets/script/expressions/conditions.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/statements/assignments.h"
#include "analyzer/targets/script/statements/loops.h"

namespace scriptlint::script {
namespace {

using enum TypeKind;

/// The items, with any `*tuple` spread out. Empty when their number is not known.
std::optional<std::vector<Data>> check_items(Body& body, ast::Exprs nodes, Span enclosing) {
  std::vector<Data> items;
  bool is_known = true;
  for (const ast::Expr* node : nodes) {
    const auto* starred = node->as<ast::Starred>();
    if (!starred) {
      items.push_back(check_data(body, *node));
      continue;
    }
    const auto spread_items = spread(body, check_expression(body, *starred->value),
                                     starred->value->span, ListSpread::Form::Item, enclosing);
    is_known &= spread_items.has_value();
    for (const Value& item : spread_items.value_or(std::vector<Value>()))
      items.push_back(as_data(body, item, node->span));
  }
  return is_known ? std::optional(std::move(items)) : std::nullopt;
}

/// Items that do not unify make a Union.
Type common_type(Body& body, const std::vector<Data>& items, const Type* hint, Span place) {
  Type common = items.front().type;
  for (const Data& item : items) {
    if (!hint && !unify(common, item.type) && !require(body, torch::Feature::MixedLiteral, place))
      return {};
    common = unify_or_union(common, item.type);
  }
  return common;
}

/// The containers of this kind that an annotation allows.
std::vector<Type> allowed_by(const Type& hint, TypeKind kind) {
  const bool has_members = hint.is(Union) || hint.is(Optional);
  std::vector<Type> allowed;
  for (const Type& member : has_members ? hint.parts() : std::span(&hint, 1)) {
    if (member.is(kind)) allowed.push_back(member);
  }
  return allowed;
}

/// An annotation widens the items of a literal, but converts none.
Data fit_to_hint(Body& body, const Data& found, bool is_empty, const Type& hint) {
  if (hint.is_unknown()) return unknown(found.span);
  if (hint.is(Any) && found.type.is(Dict)) return found;
  if (hint.is(Optional) && (is_empty || found.type.is(List))) {
    using enum torch::Feature;
    require(body, is_empty ? EmptyUnderOptional : ListUnderOptional, found.span);
  }
  const std::vector<Type> allowed = allowed_by(hint, found.type.kind());
  const bool fits =
      is_empty ? allowed.size() == 1 : std::ranges::any_of(allowed, [&](const Type& type) {
        return std::ranges::equal(found.type.parts(), type.parts(), is_subtype);
      });
  if (!fits)
    refuse(body, found.span, AnnotationMismatch{AnnotationMismatch::Place::Container, hint, found});
  return data(fits ? hint : Type(), found.span);
}

bool has_one_key_type(Body& body, const std::vector<Data>& keys) {
  for (const Data& key : keys) {
    const bool is_same =
        key.type.is_unknown() || keys[0].type.is_unknown() || key.type.is(keys[0].type.kind());
    if (is_same && is_valid_dict_key(key.type)) continue;
    refuse(body, key.span,
           WrongKindOfObject{is_same ? WrongKindOfObject::Needed::DictKey
                                     : WrongKindOfObject::Needed::SameKeyType,
                             key});
    return false;
  }
  return true;
}

/// With no annotation, the first item of a comprehension fixes the type of the rest.
void check_same_as_first(Body& body, const std::vector<Data>& items, Span place) {
  const auto odd = std::ranges::find_if(
      items, [&](const Data& item) { return !is_subtype(item.type, items.front().type); });
  if (odd != items.end()) refuse(body, place, BranchTypes{"", items.front(), *odd});
}

}  // namespace

Data check_tuple(Body& body, const ast::Tuple& node, const Type* hint) {
  const std::optional<std::vector<Data>> items = check_items(body, node.items, node.span);
  if (!items) return unknown(node.span);
  const bool follows_hint = hint && body.has(torch::Feature::EmptyListArgument) &&
                            hint->is(Tuple) && hint->parts().size() == items->size();
  std::vector<Type> types;
  Origin origin{Origin::Kind::Literal, {}, node.span};
  for (const Data& item : *items) {
    const bool takes_hint =
        follows_hint && item.is_empty_list && hint->parts()[types.size()].is(List);
    types.push_back(takes_hint ? hint->parts()[types.size()] : item.type);
  }
  return data(Type::tuple(std::move(types)), node.span, origin);
}

Data check_list(Body& body, const ast::List& node, const Type* hint) {
  const std::optional<std::vector<Data>> items = check_items(body, node.items, node.span);
  if (!items) return unknown(node.span);
  Data list = make_list(body, *items, hint, node.span);
  list.is_empty_list = node.items.empty() && !hint;
  return list;
}

Data check_dict(Body& body, const ast::Dict& node, const Type* hint) {
  std::vector<Data> keys;
  std::vector<Data> values;
  for (const ast::Dict::Item& item : node.items) {
    if (!item.key) return unknown(node.span);
    keys.push_back(check_data(body, *item.key));
    values.push_back(check_data(body, *item.value));
  }
  return make_dict(body, keys, values, hint, node.span);
}

Data check_comprehension(Body& body, const ast::Comprehension& node, const Type* hint) {
  using Form = ast::Comprehension::Form;
  if (node.form == Form::Set || node.clauses.size() != 1) return unknown(node.span);
  const ast::Comprehension::Clause& clause = node.clauses[0];
  std::vector<Data> keys;
  std::vector<Data> items;
  const bool has_scope = !body.has(torch::Feature::ComprehensionSharesScope);
  if (has_scope) body.locals.push();
  for_each(body, *clause.target, *clause.iterable, [&] {
    for (const ast::Expr* test : clause.conditions)
      refine(body, check_condition(body, *test).if_true);
    if (node.key) keys.push_back(check_data(body, *node.key));
    items.push_back(check_data(body, *node.element));
  });
  if (has_scope) body.locals.pop();
  if (node.key && hint && hint->is(Any) && body.has(torch::Feature::DictComprehension))
    require(body, torch::Feature::DictComprehensionAsAny, node.span);
  if (!hint) check_same_as_first(body, items, node.span);
  if (!hint && !items.empty()) items.resize(1);
  Data result = node.key ? make_dict(body, keys, items, hint, node.span)
                         : make_list(body, items, hint, node.span);
  result.origin = {};
  return result;
}

Data make_list(Body& body, const std::vector<Data>& items, const Type* hint, Span place) {
  const Origin origin{
      items.empty() ? Origin::Kind::EmptyContainer : Origin::Kind::Literal, {}, place};
  const Data found =
      data(Type::list(items.empty() ? Type(Tensor) : common_type(body, items, hint, place)), place,
           origin);
  return hint ? fit_to_hint(body, found, items.empty(), *hint) : found;
}

Data make_dict(Body& body, const std::vector<Data>& keys, const std::vector<Data>& values,
               const Type* hint, Span place) {
  if (!has_one_key_type(body, keys)) return unknown(place);
  const Data found = keys.empty()
                         ? data(Type::dict(Type(Str), Type(Tensor)), place,
                                {Origin::Kind::EmptyContainer, {}, place})
                         : data(Type::dict(keys[0].type, common_type(body, values, hint, place)),
                                place, {Origin::Kind::Literal, {}, place});
  return hint ? fit_to_hint(body, found, keys.empty(), *hint) : found;
}

}  // namespace scriptlint::script
