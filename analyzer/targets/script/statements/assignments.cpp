#include "analyzer/targets/script/statements/assignments.h"

#include <algorithm>

#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/operators.h"
#include "analyzer/targets/script/expressions/subscripts.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/targets/script/types/class_type.h"

namespace scriptlint::script {
namespace {

using enum TypeKind;

bool is_starred(const ast::Expr* target) { return target->is<ast::Starred>(); }

size_t count_plain(ast::Exprs targets) {
  return targets.size() - std::ranges::count_if(targets, is_starred);
}

void refuse_unpacking(Body& body, const Data& value, size_t targets) {
  if (can_hold_none(value.type)) {
    refuse(body, value.span, OptionalValue{value, OptionalValue::Use::Iteration},
           cause_of(body, value));
  } else {
    refuse(body, value.span, InvalidUnpacking{value, targets}, cause_of(body, value));
  }
}

/// One value for each plain target and any more for the starred one. Empty when that fails.
std::optional<std::vector<Value>> unpack(Body& body, const ast::Tuple& targets, const Value& value,
                                         Span value_span) {
  const size_t plain = count_plain(targets.items);
  const bool has_star = plain != targets.items.size();
  const Data* whole = value.as<Data>();
  if (whole && whole->type.is(List) && !has_star)
    return std::vector<Value>(plain, data(whole->type.element(), value_span));
  if (whole && !whole->type.is_unknown() && !whole->type.is(List) && !whole->type.is(Tuple)) {
    refuse_unpacking(body, data(whole->type, value_span, whole->origin), plain);
    return std::nullopt;
  }
  std::optional<std::vector<Value>> items =
      spread(body, value, value_span, ListSpread::Form::Target, targets.span);
  if (items && (items->size() < plain || (items->size() > plain && !has_star))) {
    const Data found = whole ? *whole : as_data(body, value, value_span);
    refuse(body, targets.span, InvalidUnpacking{found, plain});
    return std::nullopt;
  }
  return items;
}

void assign_unknown(Body& body, ast::Exprs targets, Span value_span) {
  for (const ast::Expr* target : targets) {
    assign(body, is_starred(target) ? *target->to<ast::Starred>().value : *target,
           unknown(value_span), value_span);
  }
}

void assign_several(Body& body, const ast::Tuple& targets, const Value& value, Span value_span) {
  const std::optional<std::vector<Value>> items = unpack(body, targets, value, value_span);
  if (!items) return assign_unknown(body, targets.items, value_span);
  auto item = items->begin();
  for (const ast::Expr* target : targets.items) {
    if (const auto* starred = target->as<ast::Starred>()) {
      const auto end = item + static_cast<ptrdiff_t>(items->size() - count_plain(targets.items));
      assign(body, *starred->value, as_data(body, Unrolled{{item, end}}, value_span), value_span);
      item = end;
    } else {
      assign(body, *target, *item++, value_span);
    }
  }
}

/// The compiler only counts a name as deleted if the function's outermost block had it.
void delete_name(Body& body, const ast::Name& name) {
  const bool is_outermost = body.locals.outermost().find(name.id) != nullptr;
  if (!body.locals.erase(name.id)) {
    refuse(body, name.span, UndefinedName{std::string(name.id)});
  } else if (!is_outermost && !body.locals.innermost().is_open) {
    refuse(body, name.span, UnsupportedSyntax{UnsupportedSyntax::Construct::DeleteInBlock});
  }
}

bool is_own_parameter(const Body& body, const Data& value) {
  const Origin& origin = value.origin;
  const bool is_parameter = origin.kind == Origin::Kind::AnnotatedParameter ||
                            origin.kind == Origin::Kind::UnannotatedParameter;
  return is_parameter && body.definition.header.contains(origin.span) &&
         origin.name == value.span.text();
}

void warn_of_augmented(Body& body, const ast::AugAssign& statement, const Data& target) {
  if (statement.op == ast::BinaryOp::Mod && !target.type.is_unknown() && !target.type.is(Class)) {
    warn(body, statement.span, DifferentResult{DifferentResult::Kind::ModuloSign});
  }
  const bool is_for_caller =
      is_own_parameter(body, target) &&
      !ast::mentions(body.definition.body, target.origin.name, statement.span.end);
  if (target.type.is(Tensor) && makes_new_tensor(statement.op) && is_for_caller) {
    warn(body, statement.span,
         LostMutation{LostMutation::Kind::NotInPlace, std::string(target.span.text())});
  }
}

/// Where a loop writes into the Tensor of this name: `a[0] = ...`, `a += ...` or `a.add_(...)`.
Span write_into(const ast::Stmt& loop, std::string_view name) {
  const auto is_it = [&](const ast::Expr* node) { return ast::dotted_name(*node) == name; };
  const auto is_item = [&](const ast::Expr* node) {
    return node->is<ast::Subscript>() && is_it(node->to<ast::Subscript>().value);
  };
  Span found;
  const auto in_statement = [&](const ast::Stmt& statement) {
    const auto* update = statement.as<ast::AugAssign>();
    const auto* plain = statement.as<ast::Assign>();
    if (update ? is_it(update->target) || is_item(update->target)
               : plain && is_item(plain->targets[0]))
      found = statement.span;
    return true;
  };
  const auto in_expression = [&](const ast::Expr& node) {
    const auto* method = node.as<ast::Attribute>();
    if (method && is_it(method->value) && method->name.text.ends_with('_')) found = node.span;
    return true;
  };
  ast::walk(loop, {in_statement, in_expression});
  return found;
}

/// The compiler loses track of `a, b = b, a` from one round to the next.
void warn_of_swap(Body& body, const ast::Assign& statement, const ast::Tuple& targets) {
  const auto* values = statement.value->as<ast::Tuple>();
  if (!values || !body.loop || body.unrolled_loop) return;
  Span write;
  for (const ast::Expr* target : targets.items) {
    const auto* name = target->as<ast::Name>();
    const Local* variable = name ? body.locals.find(name->id) : nullptr;
    const auto is_same = [&](const ast::Expr* value) {
      return ast::dotted_name(*value) == name->id;
    };
    if (!variable || !variable->typed->type.is(Tensor) ||
        std::ranges::none_of(values->items, is_same))
      return;
    if (!write) write = write_into(*body.loop, name->id);
  }
  if (write) warn(body, write, DifferentResult{DifferentResult::Kind::SwappedTensors});
}

}  // namespace

void check_assign(Body& body, const ast::Assign& statement) {
  const auto* several =
      statement.targets.size() == 1 ? statement.targets[0]->as<ast::Tuple>() : nullptr;
  const Value value = check_expression(body, *statement.value,
                                       {.targets = several ? count_plain(several->items) : 1});
  for (const ast::Expr* target : statement.targets)
    assign(body, *target, value, statement.value->span);
  if (several) warn_of_swap(body, statement, *several);
}

void check_annotated_assign(Body& body, const ast::AnnAssign& statement) {
  const auto* name = statement.target->as<ast::Name>();
  if (!statement.value) {
    if (name) set_type(body, name->id, {name->span});
    return;
  }
  const Type declared = resolve_annotation(body, body.source, *statement.annotation);
  // The `[]` in a tuple only gets its type by conversion, and nothing is converted here.
  const Type* hint = statement.value->is<ast::Tuple>() ? nullptr : &declared;
  const Value value = check_expression(body, *statement.value, {.hint = hint});
  const Data* plain = value.as<Data>();
  if (!name || !plain) return assign(body, *statement.target, value, statement.value->span);

  if (!body.locals.innermost().is_open && body.locals.find_outer(name->id)) {
    refuse(body, name->span,
           InvalidAnnotation{InvalidAnnotation::Problem::InnerBlock, std::string(name->id)});
    return set_type(body, name->id, {name->span});
  }
  const bool fits = is_subtype(plain->type, declared);
  if (!fits) {
    refuse(body, statement.span,
           AnnotationMismatch{AnnotationMismatch::Place::Variable, declared, *plain,
                              statement.annotation->span},
           cause_of(body, *plain));
  } else if (declared.is(Interface)) {
    check_implements(body, *plain, declared);
  }
  record_type(body, name->span, data(declared, name->span));
  set_type(body, name->id, {name->span, declared});
}

void check_augmented_assign(Body& body, const ast::AugAssign& statement) {
  if (const auto* item = statement.target->as<ast::Subscript>())
    return check_augmented_item(body, statement, *item);
  const Data target = check_data(body, *statement.target);
  Data result =
      augment(body, statement.op, target, check_data(body, *statement.value), statement.span);
  if (result.type == target.type) result.origin = target.origin;
  warn_of_augmented(body, statement, target);
  if (!target.type.is_unknown() || statement.target->is<ast::Name>())
    assign(body, *statement.target, result, statement.span);
}

void check_delete(Body& body, const ast::Delete& statement) {
  for (const ast::Expr* target : statement.targets) {
    const auto* item = target->as<ast::Subscript>();
    if (const auto* name = target->as<ast::Name>()) {
      delete_name(body, *name);
    } else if (item && !item->index->is<ast::Slice>()) {
      delete_item(body, *item);
    } else {
      refuse(body, target->span, UnsupportedSyntax{UnsupportedSyntax::Construct::Target});
    }
  }
}

void assign(Body& body, const ast::Expr& target, const Value& value, Span value_span) {
  if (const auto* name = target.as<ast::Name>()) {
    bind_name(body, {name->id, name->span}, value);
  } else if (const auto* several = target.as<ast::Tuple>()) {
    assign_several(body, *several, value, value_span);
  } else if (const auto* attribute = target.as<ast::Attribute>()) {
    store_attribute(body, *attribute, as_data(body, value, value_span));
  } else if (const auto* item = target.as<ast::Subscript>()) {
    store_item(body, *item, as_data(body, value, value_span));
  } else {
    refuse(body, target.span, UnsupportedSyntax{UnsupportedSyntax::Construct::Target});
    if (const auto* list = target.as<ast::List>()) assign_unknown(body, list->items, value_span);
  }
}

std::optional<std::vector<Value>> spread(Body& body, const Value& value, Span place,
                                         ListSpread::Form form, Span enclosing) {
  if (const Unrolled* known = value.as<Unrolled>(); known && !known->is_iterator)
    return known->items;
  const Data whole = as_data(body, value, place);
  if (whole.type.is(Tuple)) {
    std::vector<Value> items;
    for (const Type& item : whole.type.parts()) items.emplace_back(data(item, place));
    return items;
  }
  if (whole.type.is(List)) {
    // The compiler names the line of the `*`, or of the `tuple` call.
    refuse(body, form == ListSpread::Form::TupleCall ? enclosing : place,
           ListSpread{whole, form, enclosing});
  } else if (!whole.type.is_unknown()) {
    refuse_unpacking(body, whole, 0);
  }
  return std::nullopt;
}

void warn_of_copied_argument(Body& body, const Data& container, Span change) {
  const bool is_copied = container.type.is(List) || container.type.is(Dict);
  if (is_copied && is_own_parameter(body, container) &&
      !ast::mentions(body.definition.body, container.origin.name, change.end)) {
    warn_python_callers(
        body, change,
        LostMutation{LostMutation::Kind::CopiedArgument, std::string(container.origin.name)});
  }
}

}  // namespace scriptlint::script
