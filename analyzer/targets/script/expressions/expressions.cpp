#include "analyzer/targets/script/expressions/expressions.h"

#include "analyzer/targets/script/calls/calls.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/conditions.h"
#include "analyzer/targets/script/expressions/containers.h"
#include "analyzer/targets/script/expressions/operators.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/expressions/subscripts.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/statements/branches.h"

namespace scriptlint::script {
namespace {

constexpr size_t max_type_size = 10'000;

Data literal(TypeKind kind, Span span, Constant constant = {}) {
  return {{span, Type(kind), {Origin::Kind::Literal, {}, span}}, true, constant};
}

Data check_int(Body& body, const ast::IntLiteral& node) {
  if (node.value) return literal(TypeKind::Int, node.span, *node.value);
  refuse(body, node.span, UnsupportedSyntax{UnsupportedSyntax::Construct::HugeInteger});
  return unknown(node.span);
}

/// The oldest releases read the digits of `2j` or `0.5j`, and overlook the `j`.
TypeKind kind_of_complex(const Body& body, std::string_view text) {
  if (!body.has(torch::Feature::ComplexLiteralAsReal)) return TypeKind::Complex;
  return text.find('.') == std::string_view::npos ? TypeKind::Int : TypeKind::Float;
}

Data check_test(Body& body, const ast::Expr& node) {
  Condition condition = check_condition(body, node);
  if (node.is<ast::BoolOp>()) {
    if (!condition.is_bool)
      warn(body, node.span, DifferentResult{DifferentResult::Kind::BoolOperator});
    condition.fixed.reset();
  }
  return value_of(condition, node.span);
}

Value dispatch(Body& body, const ast::Expr& node, Wanted wanted) {
  using enum ast::ExprKind;
  if (is_test(node)) return check_test(body, node);
  switch (node.kind) {
    case Name:
      return look_up(body, node.to<ast::Name>().id, node.span);
    case NoneLiteral:
      return literal(TypeKind::None, node.span);
    case BoolLiteral:
      return literal(TypeKind::Bool, node.span, node.to<ast::BoolLiteral>().value);
    case IntLiteral:
      return check_int(body, node.to<ast::IntLiteral>());
    case FloatLiteral:
      return literal(TypeKind::Float, node.span);
    case ComplexLiteral:
      if (!require(body, torch::Feature::ComplexLiteral, node.span)) break;
      return literal(kind_of_complex(body, node.span.text()), node.span);
    case StringLiteral:
      if (node.to<ast::StringLiteral>().is_bytes) break;
      return literal(TypeKind::Str, node.span, node.to<ast::StringLiteral>().value);
    case FString:
      for (const ast::FString::Part& part : node.to<ast::FString>().parts) {
        if (part.value) check_data(body, *part.value);
      }
      return data(TypeKind::Str, node.span);
    case Ellipsis:
      refuse(body, node.span, UnsupportedSyntax{UnsupportedSyntax::Construct::Ellipsis});
      // A body that is only `...` is a stub, and one error says all there is to say of it.
      if (wanted.targets == 0) body.is_speculative = true;
      break;
    case Attribute:
      return check_attribute(body, node.to<ast::Attribute>());
    case Subscript:
      return check_subscript(body, node.to<ast::Subscript>(), wanted.hint);
    case Call:
      return apply(body, check_expression(body, *node.to<ast::Call>().callee), node.to<ast::Call>(),
                   wanted);
    case Unary:
      return check_unary(body, node.to<ast::Unary>());
    case Binary:
      return check_binary(body, node.to<ast::Binary>());
    case Compare: {
      const auto& comparison = node.to<ast::Compare>();
      const Data left = check_data(body, *comparison.operands[0]);
      return compare(body, comparison.ops[0], left, check_data(body, *comparison.operands[1]),
                     node.span);
    }
    case Conditional:
      return check_conditional(body, node.to<ast::Conditional>(), wanted.hint);
    case Tuple:
      return check_tuple(body, node.to<ast::Tuple>(), wanted.hint);
    case List:
      return check_list(body, node.to<ast::List>(), wanted.hint);
    case Dict:
      return check_dict(body, node.to<ast::Dict>(), wanted.hint);
    case Comprehension:
      return check_comprehension(body, node.to<ast::Comprehension>(), wanted.hint);
    case Walrus: {
      const auto& walrus = node.to<ast::Walrus>();
      check_expression(body, *walrus.value);
      body.locals.outermost().find_or_add(walrus.target->id).typed = {walrus.target->span};
      break;
    }
    case Starred:
      doubt(body, "a `*` in this place is not modelled", node.span);
      break;
    default:
      break;  // The syntax phase has refused it.
  }
  return unknown(node.span);
}

}  // namespace

Value check_expression(Body& body, const ast::Expr& node, Wanted wanted) {
  const Nesting nesting(body.program, node.span);
  Value value = dispatch(body, node, wanted);
  if (Data* plain = std::get_if<Data>(&value)) {
    if (plain->type.size() > max_type_size)
      throw OverBudget("this type is too large to check", node.span);
    plain->span = node.span;
  }
  if (node.is<ast::Name>()) record_type(body, node.span, value);
  if (const auto* attribute = node.as<ast::Attribute>())
    record_type(body, attribute->name.span, value);
  return value;
}

Data check_data(Body& body, const ast::Expr& node, const Type* hint) {
  return as_data(body, check_expression(body, node, {.hint = hint}), node.span);
}

Data as_data(Body& body, const Value& value, Span place) {
  if (const Data* plain = value.as<Data>()) {
    Data result = *plain;
    result.span = place;
    return result;
  }
  if (const ModuleRef* module = value.as<ModuleRef>()) return data(module->type->type, place);
  const Unrolled* unrolled = value.as<Unrolled>();
  if (unrolled && !unrolled->is_iterator) {
    std::vector<Type> types;
    for (const Value& item : unrolled->items) types.push_back(as_data(body, item, place).type);
    return data(unrolled->has_assumed_length ? Type() : Type::tuple(std::move(types)), place);
  }
  if (const PythonObject* object = value.as<PythonObject>()) {
    refuse_as_data(body, *object->object, place);
  } else if (const Transient* transient = value.as<Transient>()) {
    refuse(body, place, NotAValue{transient->what});
  } else if (unrolled || value.as<Iterator>()) {
    refuse(body, place, NotAValue{NotAValue::What::Iterator});
  } else if (!value.as<RefusedFunction>()) {
    refuse(body, place, NotAValue{NotAValue::What::Function},
           {body.unit.header, std::string(place.text())});
  }
  return unknown(place);
}

}  // namespace scriptlint::script
