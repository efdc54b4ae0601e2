#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

using enum ast::BinaryOp;

/// In the order of `ast::BinaryOp`.
constexpr std::array method_stems = {"add",      "sub", "mul", "matmul", "truediv",
                                     "floordiv", "mod", "pow", "lshift", "rshift",
                                     "and",      "or",  "xor"};

/// The object's `__add__`, or with the prefix "r" its `__radd__`, and so on. May be null.
Value operator_method(Interpreter& in, Value object, std::string_view prefix, ast::BinaryOp op) {
  if (!object->is<Instance>() && !object->is<Opaque>() && !object->is<Class>() &&
      !(object->is<Tuple>() && object->as<Tuple>()->cls))
    return nullptr;
  return find_special(in, object,
                      fmt::format("__{}{}__", prefix, method_stems.at(static_cast<size_t>(op))));
}

/// Nothing when the result does not fit in 64 bits.
std::optional<int64_t> integer_result(ast::BinaryOp op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Add:
      return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Sub:
      return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Mul:
      return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case FloorDiv:
      if (b == -1) return integer_result(Sub, 0, a);
      return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    case Mod:
      if (b == -1) return 0;
      return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
    case Pow: {
      if (b == 0) return 1;
      const auto half = integer_result(Pow, a, b / 2);
      const auto square = half ? integer_result(Mul, *half, *half) : half;
      return square && b % 2 == 1 ? integer_result(Mul, *square, a) : square;
    }
    case LeftShift:
      return b < 0 || b > 62 ? std::nullopt : integer_result(Mul, a, int64_t{1} << b);
    case RightShift:
      return a >> std::clamp<int64_t>(b, 0, 63);
    case BitAnd:
      return a & b;
    case BitOr:
      return a | b;
    case BitXor:
      return a ^ b;
    default:
      return std::nullopt;
  }
}

std::optional<double> real_result(ast::BinaryOp op, double a, double b) {
  switch (op) {
    case Add:
      return a + b;
    case Sub:
      return a - b;
    case Mul:
      return a * b;
    case Div:
      return a / b;
    case FloorDiv:
      return std::floor(a / b);
    case Mod:
      return a - b * std::floor(a / b);
    case Pow:
      return std::pow(a, b);
    default:
      return std::nullopt;
  }
}

bool is_numpy_int(Value value) { return value->is<Int>() && value->as<Int>()->is_numpy; }

Value arithmetic(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  const auto a = number_of(left);
  const auto b = number_of(right);
  if (b == 0.0 && (op == Div || op == FloorDiv || op == Mod)) {
    // NumPy only warns.
    if (is_numpy_int(left) || is_numpy_int(right)) return in.unknown("NumPy divides by zero");
    raise(in, "ZeroDivisionError", "division by zero");
  }
  const bool is_real =
      left->is<Float>() || right->is<Float>() || op == Div || (op == Pow && b && *b < 0);
  if (is_real) {
    return a && b ? in.real(real_result(op, *a, *b))
                  : derived(in, Kind::Float, spelling(op), {left, right});
  }
  const bool is_bool = left->is<Bool>() && right->is<Bool>() && op >= BitAnd;
  if (!a || !b) {
    Value result = derived(in, is_bool ? Kind::Bool : Kind::Int, spelling(op), {left, right});
    if (!is_bool) result->as<Int>()->is_numpy = is_numpy_int(left) || is_numpy_int(right);
    return result;
  }
  const auto value = integer_result(op, int_of(left).value_or(0), int_of(right).value_or(0));
  if (is_bool) return in.boolean(value != 0);
  Int* const result = in.integer(value);
  result->is_numpy = is_numpy_int(left) || is_numpy_int(right);
  return result;
}

bool is_sequence(Value value) { return value->is<List>() || value->is<Tuple>(); }

Value sequence_like(Interpreter& in, Value model, Items items) {
  if (model->is<List>()) return list_of(in, std::move(items));
  return tuple_of(in, std::move(items));
}

Value concatenate(Interpreter& in, Value left, Value right) {
  Items items = iterate(in, left);
  const Items more = iterate(in, right);
  items.values.insert(items.values.end(), more.values.begin(), more.values.end());
  if (more.open) items.open = more.open;
  return sequence_like(in, is_sequence(left) ? left : right, std::move(items));
}

Value repeat(Interpreter& in, Value sequence, Value times) {
  expect_kind(in, times, Kind::Int);
  const auto known = int_of(times);
  if (sequence->is<Str>() && (!known || !text_of(sequence))) {
    return derived(in, Kind::Str, "*", {sequence, times});
  }
  const auto count = static_cast<uint64_t>(std::clamp<int64_t>(known.value_or(1), 0, INT32_MAX));
  if (const std::string* text = text_of(sequence)) {
    in.spend(count + count * text->size() / 8);
    std::string result;
    for (uint64_t round = 0; round < count; ++round) result += *text;
    return in.string(std::move(result));
  }
  const Items once = iterate(in, sequence);
  Items items{{}, known ? once.open : times};
  in.spend(count + count * once.values.size());
  for (uint64_t round = 0; round < count; ++round) {
    items.values.insert(items.values.end(), once.values.begin(), once.values.end());
  }
  return sequence_like(in, sequence, std::move(items));
}

Value string_operation(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  const std::string* const text = text_of(left);
  std::optional<std::string> result;
  if (text && op == Mod) result = format_percent(in, *text, right);
  if (text && op == Add && text_of(right)) result = *text + *text_of(right);
  return result ? in.string(std::move(result))
                : derived(in, Kind::Str, spelling(op), {left, right});
}

bool is_type_like(Value value) {
  return value->is<Class>() || value->is<External>() || value->is<Generic>() || value->is<None>();
}

Value union_of(Interpreter& in, Value left, Value right) {
  auto* const result = in.make<Generic>();
  result->base = "types.UnionType";
  for (Value side : {left, right}) {
    const auto* const nested = side->as<Generic>();
    if (nested && nested->base == result->base) {
      result->arguments.insert(result->arguments.end(), nested->arguments.begin(),
                               nested->arguments.end());
    } else {
      result->arguments.push_back(side);
    }
  }
  in.spend(result->arguments.size());
  return result;
}

Value set_operation(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  const char* const method =
      op == BitOr
          ? "union"
          : (op == BitAnd ? "intersection" : (op == Sub ? "difference" : "symmetric_difference"));
  return call_method(in, set_of(in, iterate(in, left)), method, {right});
}

/// An operator with an unknown operand. The other operand, or the operator, may give the type.
Value open_operation(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  Value other = left->is<Unknown>() ? right : left;
  Value unknown = left->is<Unknown>() ? left : right;
  Kind kind = Kind::Unknown;
  if (unknown->assumption && (is_number(other) || (other->is<Unknown>() && other->assumption))) {
    if (op == FloorDiv || op == Mod) {
      expect_kind(in, left, Kind::Int);
      expect_kind(in, right, Kind::Int);
    }
    if (op == Div || other->is<Float>()) kind = Kind::Float;
    if (in.path().assumes_no_types) kind = Kind::Unknown;
    in.path().has_assumed_types |= kind != Kind::Unknown;
  }
  return derived(in, kind, spelling(op), {left, right});
}

/// Null if there is no such method, or if it gives `NotImplemented`.
Value call_operator_method(Interpreter& in, std::string_view prefix, ast::BinaryOp op, Value self,
                           Value other) {
  Value method = operator_method(in, self, prefix, op);
  Value result = method ? call(in, method, {other}) : nullptr;
  return result && !is_external(result, "builtins.NotImplemented") ? result : nullptr;
}

}  // namespace

Value binary(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  left = unless_mask(in, left);
  right = unless_mask(in, right);
  if (is_number(left) && is_number(right)) return arithmetic(in, op, left, right);
  if (left->is<Str>() && (op == Mod || (op == Add && !right->is<Instance>())))
    return string_operation(in, op, left, right);
  if (Value result = call_operator_method(in, "", op, left, right)) return result;
  if (Value result = call_operator_method(in, "r", op, right, left)) return result;
  if (unwrap(left) != left || unwrap(right) != right) {
    return binary(in, op, unwrap(left), unwrap(right));
  }

  const auto is_count = [](Value value) { return is_number(value) || value->is<Unknown>(); };
  const auto is_repeatable = [](Value value) { return is_sequence(value) || value->is<Str>(); };
  // A tensor leaves the product with a sequence to the sequence, and NumPy does not.
  if (op == Mul && is_repeatable(left) && right->is<Tensor>() && !observer_of(in))
    return repeat(in, left, array_number(in, right));
  if (contents_of(left) || contents_of(right)) return array_arithmetic(in, op, left, right);
  if (op == Mul && is_repeatable(left) && is_count(right)) return repeat(in, left, right);
  if (op == Mul && is_count(left) && is_repeatable(right)) return repeat(in, right, left);
  const auto is_joinable = [](Value value) { return is_sequence(value) || value->is<Unknown>(); };
  if (op == Add && is_joinable(left) && is_joinable(right) &&
      (is_sequence(left) || is_sequence(right))) {
    return concatenate(in, left, right);
  }
  if (op == Add && right->is<Str>()) return string_operation(in, op, left, right);
  if (left->is<Unknown>() || right->is<Unknown>()) return open_operation(in, op, left, right);

  if (op == BitOr && is_type_like(left) && is_type_like(right)) return union_of(in, left, right);
  if (op == BitOr && left->is<Dict>())
    return augmented(in, op, dict_copy(in, *left->as<Dict>()), right);
  if (is_set_like(left) && is_set_like(right)) return set_operation(in, op, left, right);
  if (left->assumption || right->assumption) {
    return derived(in, Kind::Unknown, spelling(op), {left, right});
  }
  const auto is_complex = [](Value value) { return python_type_name(*value) == "complex"; };
  if ((is_complex(left) || is_number(left)) && (is_complex(right) || is_number(right)))
    return in.opaque("complex");
  const std::string operation =
      fmt::format("`{} {} {}`", python_type_name(*left), spelling(op), python_type_name(*right));
  // A library's object that we do not model may well take None.
  const auto is_modelled = [](Value value) {
    return !value->is<Opaque>() && !value->is<External>() && !value->is<Instance>();
  };
  if ((left->is<None>() || right->is<None>()) && is_modelled(left) && is_modelled(right))
    raise(in, "TypeError", operation);
  return in.unknown(operation + " is not evaluated");
}

Value augmented(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  if (Value result = call_operator_method(in, "i", op, left, right)) return result;
  Value inner = unwrap(left);
  if (op == Add && inner->is<List>()) {
    call_method(in, inner, "extend", {right});
  } else if (op == Mul && inner->is<List>() && right->is<Int>()) {
    const Items repeated = iterate(in, repeat(in, inner, right));
    modify(in, *inner->as<List>()).items = repeated.values;
    if (repeated.open) lose_length(in, inner, *repeated.open);
  } else if (op == BitOr &&
             (inner->is<Dict>() || (opaque_as<Set>(inner) && !opaque_as<Set>(inner)->is_frozen))) {
    call_method(in, inner, "update", {right});
  } else if (TensorFacts* contents = contents_of(left)) {
    const TensorFacts* const result = contents_of(array_arithmetic(in, op, left, right));
    if (result && result->numbers && left->is<Tensor>()) modify(in, *left->as<Tensor>());
    if (result && result->numbers && opaque_as<Array>(left)) modify(in, *opaque_as<Array>(left));
    forget_numbers(in, left);
    if (result && result->numbers) contents->numbers = result->numbers;
  } else {
    return binary(in, op, left, right);
  }
  return left;
}

Value unary(Interpreter& in, ast::UnaryOp op, Value operand) {
  if (op == ast::UnaryOp::Not) return negated(in, operand);
  operand = unless_mask(in, operand);
  if (operand->is<Unknown>()) return derived(in, Kind::Unknown, spelling(op), {operand});
  const char* const name = op == ast::UnaryOp::Invert
                               ? "__invert__"
                               : (op == ast::UnaryOp::Minus ? "__neg__" : "__pos__");
  if (Value method = operand->is<Instance>() ? find_special(in, operand, name) : nullptr)
    return call(in, method, Arguments{.call = in.here});
  if (const TensorFacts* facts = contents_of(operand); facts && op == ast::UnaryOp::Invert)
    return array_like(in, operand, {facts->element, facts->shape, {}, facts->element_bytes});
  if (op == ast::UnaryOp::Invert) return binary(in, Sub, in.integer(-1), operand);
  return binary(in, Mul, operand, in.integer(op == ast::UnaryOp::Minus ? -1 : 1));
}

}  // namespace scriptlint::eval
