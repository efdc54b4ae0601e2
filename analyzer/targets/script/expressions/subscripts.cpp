#include "analyzer/targets/script/expressions/subscripts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/operators.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/modules/module_access.h"
#include "analyzer/targets/script/statements/assignments.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using SubscriptProblem = InvalidSubscript::Problem;
using enum TypeKind;

/// Start, stop and step. A bound that is left out has no span.
using Bounds = std::array<Data, 3>;

/// The compiler takes the name for the literal.
bool is_ellipsis(const ast::Expr& node) {
  return node.is<ast::Ellipsis>() ||
         (node.is<ast::Name>() && node.to<ast::Name>().id == "Ellipsis");
}

/// The result of `slice(...)`.
bool is_slice_object(const Value& value) {
  const Transient* transient = value.as<Transient>();
  return transient && transient->what == NotAValue::What::Slice;
}

Data invalid(Body& body, Span place, SubscriptProblem problem, const Data& object,
             const Data& index) {
  const Data& culprit = problem == SubscriptProblem::NotSubscriptable ||
                                object.origin.kind == Origin::Kind::EmptyContainer
                            ? object
                            : index;
  if (is_optional_value(culprit) &&
      (problem == SubscriptProblem::NotSubscriptable ||
       (problem == SubscriptProblem::IndexType && can_hold_none(culprit.type)))) {
    refuse(body, place, OptionalValue{culprit, OptionalValue::Use::Subscript},
           cause_of(body, culprit));
  } else {
    refuse(body, place, InvalidSubscript{problem, object, index}, cause_of(body, culprit));
  }
  return unknown(place);
}

Bounds check_bounds(Body& body, const ast::Slice& slice) {
  Bounds bounds;
  const ast::Expr* nodes[] = {slice.lower, slice.upper, slice.step};
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (nodes[i]) bounds[i] = check_data(body, *nodes[i]);
  }
  return bounds;
}

void check_bound_types(Body& body, const Data& object, const Bounds& bounds, Span place) {
  for (const Data& bound : bounds) {
    const Type wanted = &bound == &bounds.back() ? Type(Int) : Type::optional(Type(Int));
    if (!converts_to(bound.type, wanted, body.conversions()))
      invalid(body, place, SubscriptProblem::IndexType, object, bound);
    note_conversion(body, bound, wanted);
  }
}

/// Gives whether any index is a Tensor or a list.
bool check_tensor_indices(Body& body, const Data& tensor, const ast::Subscript& node) {
  ast::Exprs indices = ast::indices_of(node);
  if (indices.empty()) indices = {&node.index, 1};  // The empty tuple is itself the index.
  bool is_after_ellipsis = false;
  bool is_advanced = false;
  for (const ast::Expr* item : indices) {
    if (is_ellipsis(*item)) {
      if (std::exchange(is_after_ellipsis, true))
        invalid(body, node.span, SubscriptProblem::SeveralEllipses, tensor, unknown(item->span));
      continue;
    }
    if (const auto* slice = item->as<ast::Slice>()) {
      check_bound_types(body, tensor, check_bounds(body, *slice), node.span);
      continue;
    }
    const Value value = check_expression(body, *item);
    if (is_slice_object(value)) continue;
    const Data index = as_data(body, value, item->span);
    if (index.type.is_unknown() || index.type.is(Int) || index.type.is(None)) continue;
    if (index.type.is(List) && indices.size() > 1 &&
        !require(body, torch::Feature::ListIndexInTuple, node.span))
      continue;
    // Any list passes here. It is made into a Tensor when the code runs.
    if (!index.type.is(List) && !is_subtype(index.type, Type::optional(Type(Tensor)))) {
      invalid(body, node.span, SubscriptProblem::IndexType, tensor, index);
    } else if (is_after_ellipsis) {
      refuse(body, node.span,
             InvalidSubscript{SubscriptProblem::TensorAfterEllipsis, tensor, index});
    }
    is_advanced = true;
  }
  return is_advanced;
}

Data slice_tuple(Body& body, const Data& tuple, const Bounds& bounds, Span place) {
  std::array<std::optional<int64_t>, 3> known;
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (!bounds[i].span) continue;
    if (const int64_t* value = std::get_if<int64_t>(&bounds[i].constant)) {
      known[i] = *value;
      continue;
    }
    if (bounds[i].is_constant && bounds[i].type.is(Int)) {
      doubt(body, "we cannot tell the value of this bound", bounds[i].span);
    } else if (!bounds[i].type.is_unknown()) {
      refuse(body, place, NeedsConstant{NeedsConstant::What::TupleSlice, tuple.type.str()});
    }
    return unknown(place);
  }
  if (known[2] && !require(body, torch::Feature::TupleSliceStep, place)) return unknown(place);

  const auto size = static_cast<int64_t>(tuple.type.parts().size());
  const int64_t step = std::clamp(known[2].value_or(1), -size - 1, size + 1);
  const int64_t first = step < 0 ? size - 1 : 0;
  const int64_t past_last = step < 0 ? -1 : size;
  const auto adjust = [&](std::optional<int64_t> bound, int64_t otherwise) {
    return bound ? std::clamp(*bound < 0 ? *bound + size : *bound, std::min(first, past_last),
                              std::max(first, past_last))
                 : otherwise;
  };
  std::vector<Type> items;
  const int64_t stop = adjust(known[1], past_last);
  for (int64_t i = adjust(known[0], first); step != 0 && (step > 0 ? i < stop : i > stop);
       i += step)
    items.push_back(tuple.type.parts()[i]);
  return data(Type::tuple(std::move(items)), place);
}

Data index_tuple(Body& body, const Data& tuple, const Data& index, Span place) {
  const std::span<const Type> items = tuple.type.parts();
  if (!is_subtype(index.type, Type(Int)))
    return invalid(body, place, SubscriptProblem::IndexType, tuple, index);
  if (const int64_t* position = std::get_if<int64_t>(&index.constant)) {
    const auto size = static_cast<int64_t>(items.size());
    if (*position < -size || *position >= size)
      return invalid(body, place, SubscriptProblem::OutOfRange, tuple, index);
    return data(items[(*position + size) % size], place,
                tuple.origin.kind == Origin::Kind::Attribute ? tuple.origin : Origin());
  }
  const bool is_uniform = !items.empty() && std::ranges::all_of(items, [&](const Type& item) {
    return is_subtype(item, items[0]);
  });
  if (is_uniform) return data(tuple.type.contains(Unknown) ? Type() : items[0], place);
  if (index.is_constant) {
    doubt(body, "we cannot tell the value of this index", index.span);
  } else if (!index.type.is_unknown()) {
    refuse(body, place, NeedsConstant{NeedsConstant::What::TupleIndex, tuple.type.str()});
  }
  return unknown(place);
}

Data slice_data(Body& body, const Data& object, const Bounds& bounds, Span place) {
  if (object.type.is(Tuple)) return slice_tuple(body, object, bounds, place);
  if (object.type.is_unknown()) return unknown(place);
  if (!object.type.is(List) && !object.type.is(Str))
    return invalid(body, place, SubscriptProblem::NotSubscriptable, object, unknown(place));
  check_bound_types(body, object, bounds, place);
  return data(object.type, place, object.origin);
}

Call item_call(const Data& object, const Data& index, Span place) {
  return {.span = place, .callee = place, .arguments = {{object}, {index}}, .label = "[]"};
}

/// What a list, string or dict is indexed by.
Type index_type(const Type& container) {
  return container.is(Dict) ? container.element() : Type(Int);
}

/// Whether a list, string or dict takes this index.
bool check_index(Body& body, const Data& object, const Data& index, Span place) {
  if (converts_to(index.type, index_type(object.type), body.conversions())) return true;
  invalid(body, place, SubscriptProblem::IndexType, object, index);
  return false;
}

Data index_data(Body& body, const Data& object, const Data& index, Span place) {
  switch (object.type.kind()) {
    case Unknown:
      return unknown(place);
    case Tuple:
      return index_tuple(body, object, index, place);
    case Class:
    case Module:
      return call_special(body, "__getitem__", "", item_call(object, index, place));
    case List:
    case Dict:
    case Str: {
      check_index(body, object, index, place);
      const bool is_explained = object.origin.kind == Origin::Kind::Attribute ||
                                object.origin.kind == Origin::Kind::EmptyContainer;
      return data(object.type.is(Str) ? object.type : object.type.parts().back(), place,
                  is_explained ? object.origin : Origin());
    }
    default:
      return invalid(body, place, SubscriptProblem::NotSubscriptable, object, index);
  }
}

/// A slice of a module list is a plain tuple of its modules.
Data slice_modules(Body& body, const ModuleType& module, const ast::Subscript& node) {
  const Bounds bounds = check_bounds(body, node.index->to<ast::Slice>());
  const bool is_list =
      module.container == Container::List || module.container == Container::Sequential;
  if (is_list) require(body, torch::Feature::ModuleListSlice, node.span);
  const Data whole = is_list && !module.doubt()
                         ? as_data(body, *items_of(body, module, node.span), node.value->span)
                         : data(module.doubt() ? Type() : module.type, node.value->span);
  return slice_data(body, whole, bounds, node.span);
}

/// Types the indices of something unknown, which may well be a Tensor.
void check_any_indices(Body& body, const ast::Subscript& node) {
  for (const ast::Expr* item : ast::indices_of(node)) {
    if (const auto* slice = item->as<ast::Slice>()) {
      check_bounds(body, *slice);
    } else if (!is_ellipsis(*item)) {
      check_expression(body, *item);
    }
  }
}

bool has_several_indices(const ast::Subscript& node) { return ast::indices_of(node).size() > 1; }

/// `x[i,]` is `x[i]` to the compiler.
const ast::Expr& only_index(const ast::Subscript& node) {
  const ast::Exprs indices = ast::indices_of(node);
  return indices.size() == 1 ? *indices[0] : *node.index;
}

Data subscript_data(Body& body, const Data& object, const ast::Subscript& node) {
  if (object.type.is_unknown()) {
    check_any_indices(body, node);
    return unknown(node.span);
  }
  if (is_optional_value(object)) {
    invalid(body, node.span, SubscriptProblem::NotSubscriptable, object, unknown(node.index->span));
    return subscript_data(
        body, data(object.type.is(None) ? Type() : without_none(object.type), object.span), node);
  }
  if (object.type.is(Tensor) && !only_index(node).is<ast::Ellipsis>()) {
    check_tensor_indices(body, object, node);
    const bool is_suspect = object.origin.kind == Origin::Kind::UnannotatedParameter &&
                            only_index(node).is<ast::IntLiteral>();
    return data(object.type, node.span, is_suspect ? object.origin : Origin());
  }
  if (has_several_indices(node))
    return invalid(body, node.span, SubscriptProblem::SeveralIndices, object,
                   unknown(node.index->span));
  if (const auto* slice = only_index(node).as<ast::Slice>())
    return slice_data(body, object, check_bounds(body, *slice), node.span);
  const Value index = check_expression(body, only_index(node));
  if (is_slice_object(index)) {
    return object.type.is(Tuple) ? unknown(node.span) : slice_data(body, object, {}, node.span);
  }
  if (object.type.is(Tensor)) return unknown(node.span);
  return index_data(body, object, as_data(body, index, node.index->span), node.span);
}

/// Old releases have an overload for each list of numbers, beside the generic one.
bool has_own_setter(const Body& body, const Type& container) {
  return std::ranges::any_of(
      body.program.release.overloads("aten::_set_item"),
      [&](const Signature& setter) { return setter.parameters.front().type == container; });
}

void store_in_container(Body& body, const Data& object, const ast::Subscript& target,
                        const Data& value) {
  if (has_several_indices(target) || target.index->is<ast::Slice>()) {
    const SubscriptProblem problem = target.index->is<ast::Slice>()
                                         ? SubscriptProblem::SliceAssignment
                                         : SubscriptProblem::SeveralIndices;
    refuse(body, target.span, InvalidSubscript{problem, object, unknown(target.index->span)});
    return;
  }
  const Data index = check_data(body, only_index(target));
  if (object.type.is(Class) || object.type.is(Module)) {
    Call call = item_call(object, index, target.span);
    call.arguments.push_back({value});
    call_special(body, "__setitem__", "", call);
  } else if (!object.type.is(List) && !object.type.is(Dict)) {
    invalid(body, target.span,
            object.type.is(Tuple) || object.type.is(Str) ? SubscriptProblem::Immutable
                                                         : SubscriptProblem::NotSubscriptable,
            object, index);
  } else if (check_index(body, object, index, target.span)) {
    // The item's type is a type variable, which must unify before any conversion is tried.
    const Type& item = object.type.parts().back();
    const bool binds = unify(item, value.type) || has_own_setter(body, object.type);
    if (!binds || !converts_to(value.type, item, body.conversions()))
      invalid(body, target.span, SubscriptProblem::ItemType, object, value);
    warn_of_copied_argument(body, object, target.span);
  }
}

}  // namespace

Value check_subscript(Body& body, const ast::Subscript& node, const Type* hint) {
  const Value object = check_expression(body, *node.value);
  if (const ModuleRef* module = object.as<ModuleRef>(); module && !has_several_indices(node)) {
    if (node.index->is<ast::Slice>()) return slice_modules(body, *module->type, node);
    return index_module(body, *module->type, node.value->span, check_data(body, only_index(node)),
                        hint, node.span);
  }
  return subscript_data(body, as_data(body, object, node.value->span), node);
}

void store_item(Body& body, const ast::Subscript& target, const Data& value) {
  const Data object = check_data(body, *target.value);
  if (object.type.is_unknown()) return check_any_indices(body, target);
  if (is_optional_value(object)) {
    invalid(body, target.span, SubscriptProblem::NotSubscriptable, object,
            unknown(target.index->span));
  } else if (!object.type.is(Tensor)) {
    store_in_container(body, object, target, value);
  } else {
    check_tensor_indices(body, object, target);
    const Type storable = Type::union_of({Type(Tensor), Type(Scalar), Type(Bool)});
    if (!is_subtype(value.type, storable))
      invalid(body, target.span, SubscriptProblem::ItemType, object, value);
  }
}

void delete_item(Body& body, const ast::Subscript& target) {
  const Data object = check_data(body, *target.value);
  // The compiler reads the first index alone, and does not convert it.
  const ast::Exprs indices = ast::indices_of(target);
  const Data index = check_data(body, indices.empty() ? *target.index : *indices[0]);
  if (object.type.is(Class) || object.type.is(Module)) {
    call_special(body, "__delitem__", "", item_call(object, index, target.span));
  } else if (object.type.is(List) || object.type.is(Dict)) {
    if (!is_subtype(index.type, index_type(object.type)))
      invalid(body, target.span, SubscriptProblem::IndexType, object, index);
  } else if (is_optional_value(object)) {
    invalid(body, target.span, SubscriptProblem::NotSubscriptable, object, index);
  } else if (!object.type.is_unknown()) {
    refuse(body, target.span, UnknownMember{object, "__delitem__"}, cause_of(body, object));
  }
}

void check_augmented_item(Body& body, const ast::AugAssign& statement,
                          const ast::Subscript& target) {
  const Data object = check_data(body, *target.value);
  const Data value = check_data(body, *statement.value);
  if (object.type.is(Tensor)) {
    const bool is_advanced = check_tensor_indices(body, object, target);
    augment(body, statement.op, data(Tensor, target.span), value, statement.span);
    if (!is_advanced && makes_new_tensor(statement.op)) {
      warn(body, statement.span,
           LostMutation{LostMutation::Kind::NotInPlace, std::string(target.span.text())});
    }
    return;
  }
  if (object.type.is(Tuple) || object.type.is(Str) || object.type.is(Class)) {
    refuse(body, target.span,
           InvalidSubscript{SubscriptProblem::Immutable, object, unknown(target.index->span)});
    return;
  }
  const Data item = subscript_data(body, object, target);
  const Data result = augment(body, statement.op, item, value, statement.span);
  if (!item.type.is_unknown() && !is_optional_value(object))
    store_in_container(body, object, target, result);
}

}  // namespace scriptlint::script
