#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "analyzer/eval/library/tensors/tensors.h"

/// What the rules for shapes share.
namespace scriptlint::eval::shapes {

using Shape = std::vector<Value>;

/// Thrown by a rule that cannot tell, which may also give null. The operation's traits then say
/// what they can. Unwinding is slow, so the common cases give null.
struct NoShape {};

/// Computes with an `Int`, whose value may not be known.
class Size {
 public:
  /// Takes a number, or a tensor of one.
  Size(Interpreter& in, Value value);
  Size(Interpreter& in, int64_t value) : in_(&in), value_(in.integer(value)) {}

  Value value() const { return value_; }
  std::optional<int64_t> known() const { return int_of(value_); }

  Size operator+(Size other) const { return apply(ast::BinaryOp::Add, other); }
  Size operator-(Size other) const { return apply(ast::BinaryOp::Sub, other); }
  Size operator*(Size other) const { return apply(ast::BinaryOp::Mul, other); }
  /// Rounds down.
  Size operator/(Size other) const { return apply(ast::BinaryOp::FloorDiv, other); }
  Size operator+(int64_t other) const { return *this + Size(*in_, other); }
  Size operator-(int64_t other) const { return *this - Size(*in_, other); }
  Size operator*(int64_t other) const { return *this * Size(*in_, other); }

 private:
  Size apply(ast::BinaryOp op, Size other) const;

  Interpreter* in_;
  Value value_;
};

/// A size that is not known, and that differs from others with another `axis`.
Value open_size(Interpreter& in, size_t axis);
Size product(Interpreter& in, const Shape& shape, size_t first, size_t end);

/// False for null, and for what is no tensor or array.
bool has_shape(Value tensor);

// Each of these throws `NoShape` if it does not know.
const Shape& shape_of(Value tensor);
int64_t known_int(Value value);
int64_t known_int(Value value, int64_t otherwise);
bool known_flag(Interpreter& in, Value value);
/// Counts a negative one from the end.
size_t axis_in(int64_t axis, size_t rank);
/// One sequence at this position, or all the arguments from there on.
std::vector<Value> listed(const Operation& operation, size_t position, std::string_view parameter);
/// An item of a sequence such as a stride, where a single number stands for all. May be null.
Size item_for(Interpreter& in, Value values, size_t index, int64_t otherwise);

/// A tensor with the elements of `like`.
Tensor* shaped(Interpreter& in, Value like, Shape shape);

/// By `Operator::name`.
struct Rules {
  NameTable<Rule> by_name;
  void add(std::initializer_list<std::string_view> names, decltype(Rule::apply) apply);
  /// For a rule that has something to say of an input whose shape is not known.
  void add_for_any_input(std::initializer_list<std::string_view> names,
                         decltype(Rule::apply) apply);
};

void add_views(Rules& rules);
void add_layers(Rules& rules);

}  // namespace scriptlint::eval::shapes
