// The shapes of operators that rearrange, join, split or pick elements.

#include <algorithm>
#include <map>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/tensors/shapes.h"
#include "analyzer/eval/library/torch/torch.h"

namespace scriptlint::eval::shapes {
namespace {

using In = Interpreter&;
using Op = const Operation&;

/// More parts than this are not listed one by one.
constexpr int64_t most_parts = 512;

Shape::iterator at(Shape& shape, size_t axis) {
  return shape.begin() + static_cast<ptrdiff_t>(axis);
}

/// Fills in the size that is given as -1, from the product of `whole`, which may be null.
Shape completed(In in, const std::vector<Value>& sizes, const Shape* whole) {
  Shape shape;
  for (Value size : sizes) shape.push_back(Size(in, size).value());
  const auto rest = std::ranges::find(shape, -1, int_of);
  if (rest == shape.end()) return shape;
  *rest = in.integer(1);
  *rest =
      whole ? (product(in, *whole, 0, whole->size()) / product(in, shape, 0, shape.size())).value()
            : open_size(in, rest - shape.begin());
  return shape;
}

Value reshape(In in, Op op) {
  const Tensor* const input = op.input();
  const Shape* const whole = input && input->contents.shape ? &*input->contents.shape : nullptr;
  return shaped(in, op.input(), completed(in, listed(op, 1, "shape"), whole));
}

Value shaped_as_other(In in, Op op) {
  Value other = op.argument(1, "other");
  return has_shape(other) ? shaped(in, op.input(), shape_of(other)) : nullptr;
}

Value flatten(In in, Op op) {
  Shape shape = shape_of(op.input());
  if (shape.empty()) return shaped(in, op.input(), {in.integer(1)});
  const size_t first = axis_in(known_int(op.argument("start_dim"), 0), shape.size());
  const size_t last = axis_in(known_int(op.argument("end_dim"), -1), shape.size());
  if (last < first) throw NoShape{};
  shape[first] = product(in, shape, first, last + 1).value();
  shape.erase(at(shape, first + 1), at(shape, last + 1));
  return shaped(in, op.input(), std::move(shape));
}

Value unflatten(In in, Op op) {
  Shape shape = shape_of(op.input());
  const size_t axis = axis_in(known_int(op.argument(1, "dim")), shape.size());
  const Shape whole{shape[axis]};
  const Shape parts = completed(in, listed(op, 2, "sizes"), &whole);
  shape.insert(shape.erase(at(shape, axis)), parts.begin(), parts.end());
  return shaped(in, op.input(), std::move(shape));
}

Value squeeze(In in, Op op) {
  Shape shape = shape_of(op.input());
  if (op.arguments.size() > 2) throw NoShape{};
  if (Value dim = op.argument(1, "dim"); dim && !shape.empty()) {
    const size_t axis = axis_in(known_int(dim), shape.size());
    if (known_int(shape[axis]) == 1) shape.erase(at(shape, axis));
  } else {
    std::erase_if(shape, [](Value size) { return known_int(size) == 1; });
  }
  return shaped(in, op.input(), std::move(shape));
}

Value unsqueeze(In in, Op op) {
  Shape shape = shape_of(op.input());
  shape.insert(at(shape, axis_in(known_int(op.argument(1, "dim")), shape.size() + 1)),
               in.integer(1));
  return shaped(in, op.input(), std::move(shape));
}

Value permute(In in, Op op) {
  const Shape& old = shape_of(op.input());
  Shape shape;
  for (Value axis : listed(op, 1, "dims"))
    shape.push_back(old[axis_in(known_int(axis), old.size())]);
  return shaped(in, op.input(), std::move(shape));
}

Value transpose(In in, Op op) {
  Shape shape = shape_of(op.input());
  std::swap(shape[axis_in(known_int(op.argument(1, "dim0")), shape.size())],
            shape[axis_in(known_int(op.argument(2, "dim1")), shape.size())]);
  return shaped(in, op.input(), std::move(shape));
}

Value reverse_axes(In in, Op op) {
  const Shape& shape = shape_of(op.input());
  return shaped(in, op.input(), {shape.rbegin(), shape.rend()});
}

template <bool repeats>
Value enlarge(In in, Op op) {
  Shape shape = listed(op, 1, repeats ? "repeats" : "size");
  const Shape& old = shape_of(op.input());
  if (shape.size() < old.size()) throw NoShape{};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Size given(in, shape[axis]);
    shape[axis] = given.value();
    if (axis + old.size() < shape.size()) continue;
    const Size own(in, old[axis + old.size() - shape.size()]);
    if (repeats || given.known() == -1) shape[axis] = (repeats ? own * given : own).value();
  }
  return shaped(in, op.input(), std::move(shape));
}

template <bool stacks>
Value concatenate(In in, Op op) {
  Value given = op.argument(0, "tensors");
  const std::vector<Value>* const parts = given ? sequence_of(given) : nullptr;
  if (parts == nullptr || parts->empty() || !std::ranges::all_of(*parts, has_shape)) return nullptr;
  Shape shape = shape_of(parts->front());
  const size_t axis = axis_in(known_int(op.argument(1, "dim"), 0), shape.size() + (stacks ? 1 : 0));
  TensorFacts::Element element = contents_of(parts->front())->element;
  for (auto part = parts->begin() + 1; part != parts->end(); ++part) {
    if (shape_of(*part).size() != shape.size()) throw NoShape{};
    element = widest(element, contents_of(*part)->element);
    if (!stacks) shape[axis] = (Size(in, shape[axis]) + Size(in, shape_of(*part)[axis])).value();
  }
  if (stacks) shape.insert(at(shape, axis), in.integer(std::ssize(*parts)));
  return in.tensor({element, std::move(shape)});
}

/// The input, with another size along one axis.
Value resized(In in, Op op, int64_t axis, Size size) {
  Shape shape = shape_of(op.input());
  shape[axis_in(axis, shape.size())] = size.value();
  return shaped(in, op.input(), std::move(shape));
}

Value size_along(Op op, int64_t axis) {
  const Shape& shape = shape_of(op.input());
  return shape[axis_in(axis, shape.size())];
}

Value in_steps(In in, Op op, int64_t axis, int64_t step) {
  const int64_t whole = known_int(size_along(op, axis));
  if (step <= 0 || whole <= 0 || whole / step > most_parts) throw NoShape{};
  std::vector<Value> parts;
  for (int64_t left = whole; left > 0; left -= step)
    parts.push_back(resized(in, op, axis, {in, std::min(step, left)}));
  return in.tuple(std::move(parts));
}

Value split(In in, Op op) {
  Value sizes = op.arguments[1];
  const std::vector<Value>* const each = sequence_of(sizes);
  const int64_t axis = known_int(op.argument(2, "dim"), 0);
  if (each == nullptr) return in_steps(in, op, axis, known_int(sizes));
  const Tensor* const input = op.input();
  if (input == nullptr) throw NoShape{};
  std::vector<Value> parts;
  auto* const slice = in.make<Slice>();
  slice->upper = in.integer(0);
  slice->step = in.none();
  for (Value size : *each) {
    slice->lower = slice->upper;
    slice->upper = (Size(in, slice->lower) + Size(in, size)).value();
    if (input->contents.numbers && int_of(slice->upper)) {
      parts.push_back(array_item(in, op.input(), slice));
    } else {
      parts.push_back(input->contents.shape ? resized(in, op, axis, {in, size})
                                            : in.tensor({input->contents.element}));
    }
  }
  return in.tuple(std::move(parts));
}

Value chunk(In in, Op op) {
  const int64_t axis = known_int(op.argument(2, "dim"), 0);
  const int64_t count = known_int(op.argument(1, "chunks"));
  const int64_t whole = known_int(size_along(op, axis));
  if (count <= 0 || whole <= 0) throw NoShape{};
  return in_steps(in, op, axis, (whole - 1) / count + 1);
}

Value select(In in, Op op) {
  Shape shape = shape_of(op.input());
  shape.erase(at(shape, axis_in(known_int(op.argument(1, "dim"), 0), shape.size())));
  return shaped(in, op.input(), std::move(shape));
}

Value unbind(In in, Op op) {
  Value count = size_along(op, known_int(op.argument(1, "dim"), 0));
  if (!int_of(count) || int_of(count) > most_parts) return tuple_of(in, {{select(in, op)}, count});
  std::vector<Value> parts;
  while (std::ssize(parts) < known_int(count)) parts.push_back(select(in, op));
  return in.tuple(std::move(parts));
}

Value narrow(In in, Op op) {
  return resized(in, op, known_int(op.argument(1, "dim")), {in, op.argument(3, "length")});
}

Value index_select(In in, Op op) {
  const Shape& indices = shape_of(op.argument(2, "index"));
  return resized(in, op, known_int(op.argument(1, "dim")), product(in, indices, 0, indices.size()));
}

Value gather(In in, Op op) { return shaped(in, op.input(), shape_of(op.argument(2, "index"))); }

Value top_values(In in, Op op) {
  return resized(in, op, known_int(op.argument(2, "dim"), -1), {in, op.argument(1, "k")});
}

Value windows(In in, Op op) {
  const int64_t axis = known_int(op.argument(1, "dimension"));
  const Size length(in, op.argument(2, "size"));
  const Size count = (Size(in, size_along(op, axis)) - length) / Size(in, op.argument(3, "step"));
  Shape shape = shape_of(resized(in, op, axis, count + 1));
  shape.push_back(length.value());
  return shaped(in, op.input(), std::move(shape));
}

Value matrix_product(In in, Op op) {
  const TensorFacts* const other = contents_of(op.arguments[1]);
  auto shape = op.input() && other ? product_shape(op.input()->contents, *other) : std::nullopt;
  return shape ? shaped(in, op.input(), std::move(*shape)) : nullptr;
}

Value einsum(In in, Op op) {
  const std::string* const given = text_of(op.arguments[0]);
  if (given == nullptr || given->find("->") == std::string::npos) throw NoShape{};
  std::string equation = *given;
  std::erase(equation, ' ');
  if (equation.find('.') != std::string::npos) throw NoShape{};
  const std::vector<Value>* const in_one = sequence_of(op.arguments[1]);
  std::map<char, Value> sizes;
  size_t operand = 0;
  size_t axis = 0;
  const size_t arrow = equation.find("->");
  for (const char letter : equation.substr(0, arrow)) {
    if (letter == ',') {
      ++operand;
      axis = 0;
      continue;
    }
    if (in_one && operand >= in_one->size()) throw NoShape{};
    const Shape& shape = shape_of(in_one ? (*in_one)[operand] : op.arguments.get(operand + 1));
    if (axis >= shape.size()) throw NoShape{};
    if (Value& size = sizes[letter]; size == nullptr || int_of(size) == 1) size = shape[axis];
    ++axis;
  }
  Shape shape;
  for (const char letter : equation.substr(arrow + 2))
    shape.push_back(Size(in, sizes[letter]).value());
  return shaped(in, in_one ? in_one->at(0) : op.arguments[1], std::move(shape));
}

Value identity_matrix(In in, Op op) {
  const Size rows(in, op.argument(0, "n"));
  const Size columns = op.argument(1, "m") ? Size(in, op.argument(1, "m")) : rows;
  return in.tensor({TensorFacts::Element::Float, Shape{rows.value(), columns.value()}});
}

Value random_integers(In in, Op op) {
  Value size = op.arguments.keyword("size");
  if (size == nullptr && op.arguments.size() > 0) size = op.arguments.positional.back().value;
  if (size == nullptr || !sequence_of(size)) throw NoShape{};
  return in.tensor({TensorFacts::Element::Int, completed(in, *sequence_of(size), nullptr)});
}

Value nonzero_indices(In in, Op op) {
  const Tensor* const input = op.input();
  const bool is_tuple =
      op.callee->name == "aten::where" || known_flag(in, op.arguments.keyword("as_tuple"));
  if (input == nullptr || !op.traits->selects) return nullptr;
  const auto& shape = input->contents.shape;
  Value count = open_size(in, 0);
  Value rank = shape ? in.integer(std::ssize(*shape)) : open_size(in, 1);
  if (!is_tuple) return in.tensor({TensorFacts::Element::Int, Shape{count, rank}});
  Items axes{{}, shape ? nullptr : rank};
  while (axes.values.size() < std::max<size_t>(shape ? shape->size() : 1, 1))
    axes.values.push_back(in.tensor({TensorFacts::Element::Int, Shape{count}}));
  return tuple_of(in, std::move(axes));
}

Value masked_elements(In in, Op op) { return shaped(in, op.input(), {open_size(in, 0)}); }

/// `tensor.to(...)` and `tensor.type(...)`, which take a type, a device or both.
Value convert(In in, Op op) {
  if (op.input() == nullptr) throw NoShape{};
  const bool is_type = op.name == "torch.Tensor.type";
  if (is_type && !op.argument(1, "dtype")) return in.string({});
  const TensorFacts& old = op.input()->contents;
  Tensor* const result = in.tensor({old.element, old.shape, old.numbers, old.element_bytes});
  for (size_t position = 1; position < std::min<size_t>(op.arguments.size(), 3); ++position) {
    Value given = op.arguments[position];
    const bool is_no_type = given->is<Bool>() || (given->is<Str>() && !is_type);
    const auto type = is_no_type ? std::nullopt : element_type_of(given);
    if (!type) continue;
    if (type->element != old.element) result->contents.numbers.reset();
    result->contents.element = type->element;
    result->contents.element_bytes = type->bytes;
  }
  return result;
}

}  // namespace

void add_views(Rules& rules) {
  rules.add_for_any_input({"aten::view", "aten::reshape"}, reshape);
  rules.add_for_any_input({"aten::view_as", "aten::reshape_as", "aten::expand_as"},
                          shaped_as_other);
  rules.add({"aten::flatten", "torch.nn.Flatten"}, flatten);
  rules.add({"aten::unflatten"}, unflatten);
  rules.add({"aten::squeeze", "aten::squeeze_"}, squeeze);
  rules.add({"aten::unsqueeze", "aten::unsqueeze_"}, unsqueeze);
  rules.add({"aten::permute"}, permute);
  rules.add({"aten::transpose", "aten::transpose_", "aten::swapdims"}, transpose);
  rules.add({"aten::t"}, reverse_axes);
  rules.add({"aten::expand", "aten::broadcast_to"}, enlarge<false>);
  rules.add({"aten::repeat"}, enlarge<true>);
  rules.add({"aten::cat", "aten::concat", "aten::concatenate"}, concatenate<false>);
  rules.add({"aten::stack"}, concatenate<true>);
  rules.add_for_any_input({"aten::split", "aten::split_with_sizes"}, split);
  rules.add({"aten::chunk"}, chunk);
  rules.add({"aten::select"}, select);
  rules.add({"aten::unbind"}, unbind);
  rules.add({"aten::narrow"}, narrow);
  rules.add({"aten::index_select"}, index_select);
  rules.add_for_any_input({"aten::gather"}, gather);
  rules.add({"aten::topk"}, top_values);
  rules.add({"aten::unfold"}, windows);
  rules.add({"aten::matmul", "aten::mm", "aten::bmm", "aten::mv", "aten::dot"}, matrix_product);
  rules.add_for_any_input({"aten::einsum", "torch.einsum"}, [](In in, Op op) -> Value {
    try {
      return einsum(in, op);
    } catch (const NoShape&) {
      return in.tensor();
    }
  });
  rules.add_for_any_input({"aten::eye"}, identity_matrix);
  rules.add_for_any_input({"aten::randint"}, random_integers);
  rules.add_for_any_input({"aten::nonzero", "aten::argwhere", "aten::where"}, nonzero_indices);
  rules.add_for_any_input({"aten::masked_select"}, masked_elements);
  rules.add_for_any_input({"aten::to", "aten::type"}, convert);
}

}  // namespace scriptlint::eval::shapes
