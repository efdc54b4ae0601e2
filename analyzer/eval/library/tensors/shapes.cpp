#include "analyzer/eval/library/tensors/shapes.h"

#include <algorithm>

#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace shapes {

Size::Size(Interpreter& in, Value value) : in_(&in), value_(value) {
  if (value == nullptr) throw NoShape{};
  expect_kind(in, value, Kind::Int);
  if (contents_of(value)) value_ = array_number(in, value);
  const auto* const integer = value_->as<Int>();
  if (integer && !integer->is_numpy) return;
  const std::optional<int64_t> number = int_of(value_);
  value_ = number ? in.integer(number) : derived(in, Kind::Int, "size", {value_});
}

Size Size::apply(ast::BinaryOp op, Size other) const {
  const bool is_additive = op == ast::BinaryOp::Add || op == ast::BinaryOp::Sub;
  if (other.known() == (is_additive ? 0 : 1)) return *this;
  if (op == ast::BinaryOp::Mul && known() == 1) return other;
  if (op == ast::BinaryOp::FloorDiv && other.known() == 0) throw NoShape{};
  return {*in_, binary(*in_, op, value_, other.value_)};
}

Value open_size(Interpreter& in, size_t axis) {
  Value size = in.integer({});
  size->fingerprint = mix(size->fingerprint, axis + 1);
  return size;
}

Size product(Interpreter& in, const Shape& shape, size_t first, size_t end) {
  Size result(in, int64_t{1});
  for (size_t axis = first; axis < end; ++axis) result = result * Size(in, shape[axis]);
  return result;
}

bool has_shape(Value tensor) {
  const TensorFacts* const facts = tensor ? contents_of(tensor) : nullptr;
  return facts && facts->shape;
}

const Shape& shape_of(Value tensor) {
  if (!has_shape(tensor)) throw NoShape{};
  return *contents_of(tensor)->shape;
}

int64_t known_int(Value value) {
  const std::optional<int64_t> number = value ? int_of(value) : std::nullopt;
  if (!number) throw NoShape{};
  return *number;
}

int64_t known_int(Value value, int64_t otherwise) { return value ? known_int(value) : otherwise; }

bool known_flag(Interpreter& in, Value value) {
  const std::optional<bool> truth = value ? known_truth(in, value) : false;
  if (!truth) throw NoShape{};
  return *truth;
}

size_t axis_in(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) throw NoShape{};
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::vector<Value> listed(const Operation& operation, size_t position, std::string_view parameter) {
  const Arguments& arguments = operation.arguments;
  Value first = operation.argument(position, parameter);
  if (first == nullptr || arguments.open_spread) throw NoShape{};
  if (const auto* items = sequence_of(first)) return *items;
  if (!first->is<Int>() && arguments.size() <= position + 1) throw NoShape{};
  std::vector<Value> values{first};
  for (size_t index = position + 1; index < arguments.size(); ++index)
    values.push_back(arguments[index]);
  return values;
}

Size item_for(Interpreter& in, Value values, size_t index, int64_t otherwise) {
  if (values == nullptr) return {in, otherwise};
  const std::vector<Value>* const items = sequence_of(values);
  if (items == nullptr) return {in, values};
  if (items->size() != 1 && index >= items->size()) throw NoShape{};
  return {in, (*items)[items->size() == 1 ? 0 : index]};
}

Tensor* shaped(Interpreter& in, Value like, Shape shape) {
  TensorFacts facts{.shape = std::move(shape)};
  if (const TensorFacts* original = like ? contents_of(like) : nullptr) {
    facts.element = original->element;
    facts.element_bytes = original->element_bytes;
  }
  return in.tensor(std::move(facts));
}

void Rules::add(std::initializer_list<std::string_view> names, decltype(Rule::apply) apply) {
  for (const std::string_view name : names) by_name[name] = {apply};
}

void Rules::add_for_any_input(std::initializer_list<std::string_view> names,
                              decltype(Rule::apply) apply) {
  for (const std::string_view name : names) by_name[name] = {apply, false};
}

}  // namespace shapes

std::optional<std::vector<Value>> broadcast_shape(const TensorFacts& first,
                                                  const TensorFacts& second) {
  if (!first.shape || !second.shape) return std::nullopt;
  const bool first_is_longer = first.shape->size() >= second.shape->size();
  std::vector<Value> shape = first_is_longer ? *first.shape : *second.shape;
  const std::vector<Value>& shorter = first_is_longer ? *second.shape : *first.shape;
  for (size_t index = 0; index < shorter.size(); ++index) {
    Value& size = shape[shape.size() - shorter.size() + index];
    const bool is_settled = !int_of(size) && int_of(shorter[index]) > 1;
    if ((int_of(size) == 1 && int_of(shorter[index]) != 1) || is_settled) size = shorter[index];
  }
  return shape;
}

std::optional<std::vector<Value>> product_shape(const TensorFacts& first,
                                                const TensorFacts& second) {
  if (!first.shape || !second.shape || first.shape->empty() || second.shape->empty())
    return std::nullopt;
  const auto batch_of = [](const std::vector<Value>& shape) {
    return TensorFacts{.shape = {{shape.begin(), shape.end() - (shape.size() > 1 ? 2 : 1)}}};
  };
  std::optional shape = broadcast_shape(batch_of(*first.shape), batch_of(*second.shape));
  if (shape && first.shape->size() > 1) shape->push_back(first.shape->end()[-2]);
  if (shape && second.shape->size() > 1) shape->push_back(second.shape->back());
  return shape;
}

TensorFacts::Element widest(TensorFacts::Element first, TensorFacts::Element second) {
  using enum TensorFacts::Element;
  if (first == Float || second == Float) return Float;
  if (first == Unknown || second == Unknown) return Unknown;
  return first == second ? first : Int;
}

std::optional<torch::ElementType> element_type_of(Value dtype) {
  if (is_absent(dtype)) return std::nullopt;
  if (const auto* own = opaque_as<DataType>(dtype)) return own->type;
  if (const TensorFacts* other = contents_of(dtype))
    return torch::ElementType{other->element, other->element_bytes};
  if (const std::string* text = text_of(dtype)) {
    for (const char* owner : {"", "numpy.", "builtins."}) {
      if (const auto type = torch::element_type_named(owner + *text)) return type;
    }
    return torch::ElementType{};
  }
  std::string_view name;
  if (const auto* external = dtype->as<External>()) name = external->name;
  if (const auto* native = opaque_as<Native>(dtype); native && native->type_name == "torch.dtype") {
    const Member* const member = native->attributes.find("name");
    if (const std::string* text = member ? text_of(member->value) : nullptr) name = *text;
  }
  const bool is_device = dtype->is<Int>() || qualified_type_name(*dtype) == "torch.device";
  if (is_device) return std::nullopt;
  return torch::element_type_named(name).value_or(torch::ElementType{});
}

}  // namespace scriptlint::eval
