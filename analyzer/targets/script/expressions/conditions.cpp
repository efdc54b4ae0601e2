#include "analyzer/targets/script/expressions/conditions.h"

#include <algorithm>

#include "analyzer/source/override.h"
#include "analyzer/targets/script/calls/builtins.h"
#include "analyzer/targets/script/calls/calls.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/expressions/operators.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/types/annotations.h"

namespace scriptlint::script {
namespace {

using Refinements = std::vector<Refinement>;
using enum TypeKind;

const Condition undecidable{.may_be_fixed = true};

/// What holds when both do. Two different types for one name cancel out.
Refinements both(Refinements first, const Refinements& second) {
  for (const Refinement& refinement : second) {
    const auto known = std::ranges::find(first, refinement.name, &Refinement::name);
    if (known == first.end()) {
      first.push_back(refinement);
    } else if (known->type != refinement.type) {
      first.erase(known);
    }
  }
  return first;
}

/// What holds whichever of the two does.
Refinements either(Refinements first, const Refinements& second) {
  std::erase_if(first, [&](const Refinement& own) {
    return std::ranges::none_of(second, [&](const Refinement& other) {
      return other.name == own.name && other.type == own.type;
    });
  });
  return first;
}

/// Whether the value is certainly not known until the code runs.
bool is_dynamic(const ast::Expr& node, const Data& value) {
  const Origin::Kind origin = value.origin.kind;
  // A variable keeps the origin of a constant attribute, but forgets that it is one.
  return value.type.is(Tensor) || origin == Origin::Kind::AnnotatedParameter ||
         (origin == Origin::Kind::Attribute && node.is<ast::Attribute>() && !value.is_constant);
}

void check_narrowing(Body& body, const Refinements& refinements) {
  for (const auto& [name, type, refused_test] : refinements) {
    if (refused_test) refuse(body, refused_test, UnionNarrowing{std::string(name), type});
  }
}

Condition negated(Condition condition) {
  if (condition.fixed) condition.fixed = !*condition.fixed;
  std::swap(condition.if_true, condition.if_false);
  return condition;
}

Condition conjunction(const Condition& left, const Condition& right) {
  Condition result{.if_true = both(left.if_true, right.if_true),
                   .if_false = either(left.if_false, right.if_false),
                   .is_bool = left.is_bool && right.is_bool,
                   .is_dynamic = left.is_dynamic && right.is_dynamic};
  if (left.fixed == false || right.fixed == false) {
    result.fixed = false;
  } else if (left.fixed && right.fixed) {
    result.fixed = true;
  }
  result.may_be_fixed = !result.fixed && (left.may_be_fixed || right.may_be_fixed);
  return result;
}

/// Both operands are typed, even when the left one decides.
Condition check_bool_op(Body& body, const ast::BoolOp& node) {
  const Condition left = check_condition(body, *node.left);
  const Override folded(body.may_be_folded, body.may_be_folded || !left.is_dynamic);
  // The side that skips the right operand is narrowed too.
  if (!left.fixed) check_narrowing(body, node.is_and ? left.if_false : left.if_true);
  body.locals.push();
  refine(body, node.is_and ? left.if_true : left.if_false);
  const Condition right = check_condition(body, *node.right);
  body.locals.pop();
  Condition result =
      node.is_and ? conjunction(left, right) : negated(conjunction(negated(left), negated(right)));
  if (!(left.fixed && right.fixed) && !body.has(torch::Feature::DropsByOneOperand))
    result.fixed.reset();
  return result;
}

Condition check_identity(const ast::Expr& left_node, const Data& left, const ast::Expr& right_node,
                         const Data& right) {
  const auto is_never_none = [](const Data& value) {
    return !value.type.is_unknown() && !value.type.is(None) && !can_hold_none(value.type);
  };
  if (left.type.is_unknown() || right.type.is_unknown()) {
    return is_never_none(left) || is_never_none(right) ? Condition() : undecidable;
  }
  if (left.type.is(None) && right.type.is(None)) return {true};
  if ((left.type.is(None) && is_never_none(right)) || (right.type.is(None) && is_never_none(left)))
    return {false};

  const bool is_reversed = left_node.is<ast::NoneLiteral>();
  const auto* name = (is_reversed ? right_node : left_node).as<ast::Name>();
  if (!name || !(is_reversed || right_node.is<ast::NoneLiteral>())) return {};
  return {.if_false = {{name->id, without_none((is_reversed ? right : left).type)}}};
}

/// The truth of a value that is no test itself.
Condition check_truth(Body& body, const Data& value, bool may_be_constant) {
  if (value.type.is_unknown()) return may_be_constant ? undecidable : Condition();
  if (value.type.is(Bool)) {
    const bool* known = std::get_if<bool>(&value.constant);
    return {.fixed = known ? std::optional(*known) : std::nullopt};
  }
  if (!has_truth(body, value)) {
    refuse(body, value.span, InvalidCondition{value},
           {body.unit.header, std::string(value.span.text())});
    // The user will make it a test for None, which may drop an arm or narrow the name.
    return {.may_be_fixed = true, .if_true = {{value.span.text(), without_none(value.type)}}};
  }
  if (value.type.is(List) || value.type.is(Dict) || value.type.is(Str))
    require(body, torch::Feature::ContainerTruth, value.span);
  return {.is_bool = false, .is_dynamic = value.type.is(Tensor)};
}

Condition check_comparison(Body& body, const ast::Compare& node) {
  std::optional<Condition> result;
  Data left = check_data(body, *node.operands[0]);
  for (size_t i = 0; i < node.ops.size(); ++i) {
    const size_t effects = body.effects;
    const Data right = check_data(body, *node.operands[i + 1]);
    // The compiler writes `a < b < c` as `a < b and b < c`.
    if (i + 1 < node.ops.size() && body.effects > effects)
      warn(body, right.span, DifferentResult{DifferentResult::Kind::RepeatedOperand});
    const ast::CompareOp op = node.ops[i];
    const bool is_identity = op == ast::CompareOp::Is || op == ast::CompareOp::IsNot;
    // `mask != None` is refused, and will become `mask is not None`.
    const bool means_identity = (op == ast::CompareOp::Eq || op == ast::CompareOp::NotEq) &&
                                node.operands[i + 1]->is<ast::NoneLiteral>() &&
                                !left.type.is(Class);
    Condition link;
    if (!is_identity) link = check_truth(body, compare(body, op, left, right, node.span), false);
    if (is_identity || means_identity) {
      link = check_identity(*node.operands[i], left, *node.operands[i + 1], right);
      if (op == ast::CompareOp::IsNot || op == ast::CompareOp::NotEq) link = negated(link);
    }
    link.is_dynamic =
        is_dynamic(*node.operands[i], left) || is_dynamic(*node.operands[i + 1], right);
    result = result ? conjunction(*result, link) : link;
    left = right;
  }
  return *result;
}

Condition check_call(Body& body, const ast::Call& node) {
  const Value callee = check_expression(body, *node.callee);
  const Builtin* builtin = callee.as<Builtin>();
  if (builtin && builtin->name == "isinstance") return check_isinstance(body, node);
  if (builtin && builtin->name == "hasattr") return check_hasattr(body, node);
  // A function that we do not know may be like `is_scripting`, whose result is a constant.
  const bool may_be_constant = callee.is_unknown() && !callee.as<RefusedFunction>();
  return check_truth(body, as_data(body, apply(body, callee, node, {}), node.span),
                     may_be_constant);
}

/// Whether it is a `List` or `Tuple` without brackets, on a release that lets that pass.
bool is_bare_generic(Body& body, const ast::Expr& node) {
  const bool takes_list = body.has(torch::Feature::BareListTest);
  const bool takes_tuple = body.has(torch::Feature::BareTupleTest);
  const auto* name = takes_list || takes_tuple ? node.as<ast::Name>() : nullptr;
  const eval::Value meant =
      name ? find_in_annotation(body.program, body.source, name->id) : nullptr;
  return meant && ((takes_list && library_name(*meant) == "typing.List") ||
                   (takes_tuple && library_name(*meant) == "typing.Tuple"));
}

void gather_types(Body& body, const Data& value, const ast::Expr& node, std::vector<Type>& types) {
  if (const auto* several = node.as<ast::Tuple>()) {
    for (const ast::Expr* item : several->items) gather_types(body, value, *item, types);
  } else if (is_bare_generic(body, node)) {
    // It matches no Tensor. Some other values crash the compiler.
    const bool is_tensor = value.type.is(Tensor);
    if (!is_tensor) doubt(body, "what this release makes of such a test is not known", node.span);
    types.push_back(is_tensor ? Type::tuple({}) : Type());
  } else {
    types.push_back(resolve_annotation(body, body.source, node));
  }
}

/// The types that a value may have at run time.
std::vector<Type> members_of(const Type& type) {
  if (type.is(Optional)) return {type.element(), Type(None)};
  if (type.is(Union)) return {type.parts().begin(), type.parts().end()};
  if (type.is(Scalar)) return {Type(Int), Type(Float), Type(Complex)};
  return {type};
}

/// The compiler joins members in the order of their kinds. If None comes last, after two others, it
/// gets an Optional of a Union, which it does not take for part of the Union that it started from.
bool becomes_optional_union(const std::vector<Type>& members) {
  const auto count = [&](TypeKind kind) { return std::ranges::count(members, kind, &Type::kind); };
  const auto before_none =
      count(Tensor) + count(List) + count(Dict) + count(Int) + count(Float) + count(Complex);
  const bool is_number = before_none == 3 && count(Int) + count(Float) + count(Complex) == 3;
  return count(None) == 1 && before_none >= 2 && before_none + 1 == std::ssize(members) &&
         !is_number;
}

}  // namespace

Condition check_condition(Body& body, const ast::Expr& test) {
  const Nesting nesting(body.program, test.span);
  if (const auto* logic = test.as<ast::BoolOp>()) return check_bool_op(body, *logic);
  if (const auto* comparison = test.as<ast::Compare>()) return check_comparison(body, *comparison);
  if (const auto* call = test.as<ast::Call>()) return check_call(body, *call);
  if (const auto* unary = test.as<ast::Unary>(); unary && unary->op == ast::UnaryOp::Not) {
    Condition result = negated(check_condition(body, *unary->operand));
    result.is_bool = true;
    return result;
  }
  const std::string_view guessed = body.unit.guessed_attribute;
  const Data value = check_data(body, test);
  if (test.is<ast::Attribute>()) body.unit.guessed_attribute = guessed;
  Condition result = check_truth(body, value, test.is<ast::Attribute>());
  if (!body.has(torch::Feature::DropsLiteralBranch)) result.fixed.reset();
  result.is_dynamic = is_dynamic(test, value);
  return result;
}

void refine(Body& body, const std::vector<Refinement>& refinements) {
  check_narrowing(body, refinements);
  for (const Refinement& refinement : refinements) {
    const Local* variable = body.locals.find(refinement.name);
    if (variable && !variable->object) {
      set_type(body, refinement.name,
               {variable->typed->span, refinement.type, variable->typed->origin});
    }
  }
}

bool is_test(const ast::Expr& expression) {
  if (const auto* unary = expression.as<ast::Unary>()) return unary->op == ast::UnaryOp::Not;
  const auto* comparison = expression.as<ast::Compare>();
  if (!comparison) return expression.is<ast::BoolOp>();
  const ast::CompareOp op = comparison->ops[0];
  return comparison->ops.size() > 1 || op == ast::CompareOp::Is || op == ast::CompareOp::IsNot ||
         op == ast::CompareOp::NotIn;
}

Condition check_isinstance(Body& body, const ast::Call& call) {
  if (!has_arguments(body, call, 2, 2)) return undecidable;
  const Data value = check_data(body, *call.arguments[0]);
  std::vector<Type> wanted;
  gather_types(body, value, *call.arguments[1], wanted);
  const auto* name = call.arguments[0]->as<ast::Name>();
  const auto is_unsure = [](const Type& type) { return type.contains(Unknown); };
  if (is_unsure(value.type) || std::ranges::any_of(wanted, is_unsure)) {
    return name ? Condition{.may_be_fixed = true, .if_true = {{name->id, Type()}}} : undecidable;
  }

  std::vector<Type> matching;
  std::vector<Type> others;
  for (const Type& member : members_of(value.type)) {
    const size_t before = matching.size();
    for (const Type& type : wanted) {
      if (is_subtype(member, type)) {
        matching.push_back(member);
      } else if (is_subtype(type, member)) {
        matching.push_back(type);
      }
    }
    if (matching.size() == before || member.is(Any)) others.push_back(member);
  }
  Condition result;
  if (matching.empty() || others.empty()) result.fixed = others.empty();
  if (name && !matching.empty()) result.if_true = {{name->id, Type::union_of(matching)}};
  if (name && !others.empty()) result.if_false = {{name->id, Type::union_of(others)}};
  if (name && !matching.empty() && becomes_optional_union(others))
    result.if_false[0].refused_test = call.span;
  return result;
}

Condition check_hasattr(Body& body, const ast::Call& call) {
  if (!has_arguments(body, call, 2, 2)) return undecidable;
  const Value object = check_expression(body, *call.arguments[0]);
  const auto* name = call.arguments[1]->as<ast::StringLiteral>();
  if (!name) {
    refuse(body, call.arguments[1]->span,
           NeedsConstant{NeedsConstant::What::AttributeName, "hasattr"});
    return undecidable;
  }
  const std::optional<bool> has = has_attribute(body, object, call.arguments[0]->span, name->value);
  return has ? Condition{has} : undecidable;
}

Data value_of(const Condition& condition, Span place) {
  Data result = data(Bool, place);
  if (condition.fixed) {
    result.is_constant = true;
    result.constant = *condition.fixed;
  }
  return result;
}

}  // namespace scriptlint::script
