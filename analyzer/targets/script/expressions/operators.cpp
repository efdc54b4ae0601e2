#include "analyzer/targets/script/expressions/operators.h"

#include <algorithm>

#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/types.h"

namespace scriptlint::script {
namespace {

using ast::BinaryOp;
using ast::CompareOp;
using torch::Feature;
using enum TypeKind;

struct BinaryNames {
  BinaryOp op;
  std::string_view special_method;
  std::string_view name;
  /// For `op=` on a Tensor or a list, and on anything else.
  std::string_view in_place;
  std::string_view augmented;
};

constexpr BinaryNames binary_names[] = {
    {BinaryOp::Add, "__add__", "aten::add", "aten::add_", "aten::add"},
    {BinaryOp::Sub, "__sub__", "aten::sub", "aten::sub_", "aten::sub"},
    {BinaryOp::Mul, "__mul__", "aten::mul", "aten::mul_", "aten::mul"},
    {BinaryOp::Div, "__truediv__", "aten::div", "aten::div_", "aten::div"},
    {BinaryOp::Mod, "__mod__", "aten::remainder", "aten::fmod_", "aten::fmod"},
    {BinaryOp::Pow, "__pow__", "aten::pow", "aten::pow", "aten::pow"},
    {BinaryOp::MatMul, "__matmul__", "aten::matmul", "aten::matmul", "aten::matmul"},
    {BinaryOp::FloorDiv, "__floordiv__", "aten::floordiv", "aten::floordiv", "aten::floordiv"},
    {BinaryOp::LeftShift, "__lshift__", "aten::__lshift__", "aten::__lshift__", "aten::__lshift__"},
    {BinaryOp::RightShift, "__rshift__", "aten::__rshift__", "aten::__irshift__",
     "aten::__rshift__"},
    {BinaryOp::BitAnd, "__and__", "aten::__and__", "aten::bitwise_and", "aten::__and__"},
    {BinaryOp::BitOr, "__or__", "aten::__or__", "aten::bitwise_or", "aten::__or__"},
    {BinaryOp::BitXor, "__xor__", "aten::__xor__", "aten::bitwise_xor", "aten::__xor__"},
};

const BinaryNames& names_of(BinaryOp op) {
  return *std::ranges::find(binary_names, op, &BinaryNames::op);
}

std::string_view short_name(CompareOp op) {
  switch (op) {
    case CompareOp::Eq:
      return "eq";
    case CompareOp::NotEq:
      return "ne";
    case CompareOp::Lt:
      return "lt";
    case CompareOp::LtEq:
      return "le";
    case CompareOp::Gt:
      return "gt";
    default:
      return "ge";
  }
}

Call operation(std::string_view spelling, Span place, std::vector<Passed> operands) {
  return {.span = place,
          .callee = place,
          .arguments = std::move(operands),
          .label = std::string(spelling),
          .is_operator = true};
}

bool is_object(const Data& value) { return value.type.is(Class) || value.type.is(Module); }

/// A parameter that is only a Tensor for want of an annotation makes one of `n + 1`, too.
Origin inherited_origin(const Data& left, const Data& right, const Type& result) {
  for (const auto& [own, other] : {std::pair{&left, &right}, std::pair{&right, &left}}) {
    const Origin::Kind kind = own->origin.kind;
    const bool explains = kind == Origin::Kind::UnannotatedParameter
                              ? !other->type.is(Tensor)
                              : kind == Origin::Kind::Attribute && other->is_constant;
    if (explains && own->type == result) return own->origin;
  }
  return {};
}

}  // namespace

Data check_unary(Body& body, const ast::Unary& node) {
  Data operand = check_data(body, *node.operand);
  if (node.op == ast::UnaryOp::Plus) return operand;
  const bool is_minus = node.op == ast::UnaryOp::Minus;
  Data result = call_special(body, is_minus ? "__neg__" : "__invert__",
                             is_minus ? "aten::neg" : "aten::bitwise_not",
                             operation(spelling(node.op), node.span, {{operand}}));
  // The compiler folds these, so that `-1` can index a tuple or a ModuleList.
  if (is_minus && operand.is_constant && result.type == operand.type) {
    result.is_constant = true;
    if (operand.origin.kind == Origin::Kind::Literal)
      result.origin = {Origin::Kind::Literal, {}, node.span};
    const int64_t* number = std::get_if<int64_t>(&operand.constant);
    if (number && *number != INT64_MIN) result.constant = -*number;
  }
  return result;
}

Data check_binary(Body& body, const ast::Binary& node) {
  const Data left = check_data(body, *node.left);
  const Data right = check_data(body, *node.right);
  if (node.op == BinaryOp::Mod && left.type.is(Str)) {
    require(body, Feature::PercentFormat, node.span);
    return data(Str, node.span);
  }
  if (node.op == BinaryOp::Add && left.type.is(Tuple) && right.type.is(Tuple)) {
    std::vector<Type> items(left.type.parts().begin(), left.type.parts().end());
    items.insert(items.end(), right.type.parts().begin(), right.type.parts().end());
    return data(Type::tuple(std::move(items)), node.span);
  }
  // The other operand may be a tuple too, or an object with this operator.
  if (left.type.is_unknown() && !right.type.is(Tensor)) return unknown(node.span);
  if (left.type.is(Tuple) && right.type.is_unknown()) return unknown(node.span);
  const BinaryNames& names = names_of(node.op);
  Data result = call_special(body, names.special_method, names.name,
                             operation(spelling(node.op), node.span, {{left}, {right}}));
  result.origin = inherited_origin(left, right, result.type);
  return result;
}

Data compare(Body& body, CompareOp op, const Data& left, const Data& right, Span place) {
  if (op == CompareOp::In || op == CompareOp::NotIn) {
    if (right.type.is_unknown() || !body.has(Feature::InOperator)) return data(Bool, place);
    if (right.type.is(Str) && !require(body, Feature::SubstringTest, place))
      return data(Bool, place);
    call_special(body, "__contains__", "aten::__contains__",
                 operation(spelling(op), place, {{right}, {left}}));
    return data(Bool, place);
  }
  const std::string name(short_name(op));
  return call_special(body, "__" + name + "__", "aten::" + name,
                      operation(spelling(op), place, {{left}, {right}}));
}

Data augment(Body& body, BinaryOp op, const Data& target, const Data& value, Span place) {
  if (target.type.is_unknown()) return unknown(place);
  const BinaryNames& names = names_of(op);
  const Call call = operation(std::string(spelling(op)) + "=", place, {{target}, {value}});
  if (is_object(target)) {
    const std::string in_place = "__i" + std::string(names.special_method.substr(2));
    return call_special(body,
                        find_data_attribute(body, target, in_place, place)
                            ? std::string_view(in_place)
                            : names.special_method,
                        "", call);
  }
  const bool is_in_place = target.type.is(Tensor) || target.type.is(List);
  return call_operator(body, is_in_place ? names.in_place : names.augmented, call);
}

bool makes_new_tensor(ast::BinaryOp op) {
  using enum ast::BinaryOp;
  return op == BitOr || op == BitAnd || op == BitXor || op == Pow;
}

Data call_special(Body& body, std::string_view special_method, std::string_view operator_name,
                  Call call) {
  if (special_method.empty() || call.arguments.empty() || !is_object(call.arguments[0].data))
    return call_operator(body, operator_name, call);
  const Data object = call.arguments[0].data;
  const std::optional<Value> method =
      find_data_attribute(body, object, special_method, call.callee);
  if (!method) refuse(body, call.span, UnknownMember{object, std::string(special_method)});
  if (!method || !method->as<Callable>()) return unknown(call.span);
  call.arguments.erase(call.arguments.begin());
  call.is_operator = false;
  return call_signatures(body, *method->as<Callable>(), call);
}

bool has_truth(Body& body, const Data& value) {
  switch (value.type.kind()) {
    case Unknown:
    case Bool:
    case Int:
    case Float:
    case Scalar:
    case Str:
    case Tensor:
    case List:
    case Dict:
      return true;
    case Opaque:
      return value.type.name() == "list";
    case Class:
    case Module: {
      const std::optional<Value> found = find_data_attribute(body, value, "__bool__", value.span);
      const Callable* method = found ? found->as<Callable>() : nullptr;
      return method ? is_subtype(result_of(*method, value.span).type, Type(Bool))
                    : found.has_value();
    }
    default:
      return false;
  }
}

}  // namespace scriptlint::script
