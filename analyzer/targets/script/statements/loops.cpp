#include "analyzer/targets/script/statements/loops.h"

#include <algorithm>
#include <utility>

#include "analyzer/targets/script/expressions/conditions.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_access.h"
#include "analyzer/targets/script/statements/assignments.h"
#include "analyzer/targets/script/statements/statements.h"
#include "analyzer/targets/script/types/class_type.h"

namespace scriptlint::script {
namespace {

using enum TypeKind;

/// Names that are first set in a loop's body do not outlive it.
void in_loop_scope(Body& body, const std::function<void()>& step) {
  body.locals.push();
  step();
  for (const Local& variable : body.locals.pop().variables) {
    if (!body.locals.find(variable.name)) {
      body.locals.lost.try_emplace(
          variable.name, LostName{.why = LostName::Why::SetInLoop, .first = *variable.typed});
    } else if (!variable.object && variable.typed->type.is_unknown()) {
      // Its type after the loop is only as sure as the assignment that we could not type.
      set_type(body, variable.name, *variable.typed);
    }
  }
}

Value iterate_data(Body& body, const Data& value) {
  switch (value.type.kind()) {
    case Unknown:
      return value;
    case List:
    case Dict:
      return Iterator{data(value.type.element(), value.span)};
    case Str:
      return Iterator{data(Str, value.span)};
    case Tensor:
      return Iterator{data(value.type, value.span, value.origin)};
    case Tuple: {
      Unrolled items;
      for (const Type& item : value.type.parts()) items.items.emplace_back(data(item, value.span));
      return items;
    }
    default:
      break;
  }
  if (is_optional_value(value)) {
    refuse(body, value.span, OptionalValue{value, OptionalValue::Use::Iteration},
           cause_of(body, value));
  } else {
    refuse(body, value.span, NotIterable{value}, cause_of(body, value));
  }
  return unknown(value.span);
}

}  // namespace

Value iterate(Body& body, const Value& iterable, Span place) {
  if (iterable.as<Unrolled>() || iterable.as<Iterator>()) return iterable;
  if (const ModuleRef* module = iterable.as<ModuleRef>()) {
    if (module->type->doubt()) return unknown(place);
    if (auto items = items_of(body, *module->type, place)) return *items;
  }
  if (const PythonObject* object = iterable.as<PythonObject>()) {
    auto* cls = object->object->as<eval::Class>();
    if (cls && cls->derives_from("enum.Enum") && is_compilable(*cls)) {
      return Iterator{data(compile_class(body, *cls, place).type, place)};
    }
  }
  return iterate_data(body, as_data(body, iterable, place));
}

void for_each(Body& body, const ast::Expr& target, const ast::Expr& iterable,
              const std::function<void()>& step) {
  const Value items = iterate(body, check_expression(body, iterable), iterable.span);
  const Unrolled* unrolled = items.as<Unrolled>();
  const Span outer_loop = std::exchange(body.unrolled_loop, unrolled ? iterable.span : Span());
  if (unrolled) {
    for (const Value& item : unrolled->items) {
      assign(body, target, item, iterable.span);
      step();
    }
  } else if (const Iterator* iterator = items.as<Iterator>()) {
    in_loop_scope(body, [&] {
      assign(body, target, iterator->element, iterable.span);
      step();
    });
  } else {
    body.locals.push(true);
    assign(body, target, unknown(iterable.span), iterable.span);
    step();
    close_open_block(body);
  }
  body.unrolled_loop = outer_loop;
}

void check_for(Body& body, const ast::For& statement) {
  for_each(body, *statement.target, *statement.iterable,
           [&] { check_block(body, statement.body); });
  if (!body.has(torch::Feature::IgnoresForElse)) check_refused_block(body, statement.otherwise);
}

void check_while(Body& body, const ast::While& statement) {
  // The test is neither decided at compile time nor narrows anything in the body.
  check_condition(body, *statement.test);
  const Span outer_loop = std::exchange(body.unrolled_loop, {});
  in_loop_scope(body, [&] { check_block(body, statement.body); });
  body.unrolled_loop = outer_loop;
  check_refused_block(body, statement.otherwise);
}

Value zip(Body& body, const std::vector<Value>& iterables, const std::vector<Span>& places,
          Span call) {
  const auto is_unrolled = [](const Value& value) { return value.as<Unrolled>() != nullptr; };
  if (std::ranges::any_of(iterables, &Value::is_unknown)) return unknown(call);
  if (std::ranges::none_of(iterables, is_unrolled)) {
    std::vector<Type> types;
    types.reserve(iterables.size());
    for (const Value& iterable : iterables) types.push_back(iterable.as<Iterator>()->element.type);
    return Iterator{data(Type::tuple(std::move(types)), call)};
  }
  if (!std::ranges::all_of(iterables, is_unrolled)) {
    const auto position = std::ranges::find_if(iterables, is_unrolled) - iterables.begin();
    refuse(body, call, UnrolledLoop{UnrolledLoop::Problem::ZippedWithList, places[position]});
    return unknown(call);
  }
  size_t length = SIZE_MAX;
  for (const Value& iterable : iterables)
    length = std::min(length, iterable.as<Unrolled>()->items.size());
  Unrolled rows{.is_iterator = true};
  for (size_t i = 0; i < length; ++i) {
    Unrolled row;
    for (const Value& iterable : iterables) row.items.push_back(iterable.as<Unrolled>()->items[i]);
    rows.items.emplace_back(std::move(row));
  }
  return rows;
}

}  // namespace scriptlint::script
