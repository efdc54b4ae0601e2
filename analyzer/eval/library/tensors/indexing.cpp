// The shape of `array[index]`, by the rules that torch shares with NumPy.

#include <algorithm>

#include "analyzer/eval/library/tensors/shapes.h"
#include "analyzer/eval/library/torch/torch.h"

namespace scriptlint::eval {
namespace {

using namespace shapes;

Value sliced_size(Interpreter& in, Value size, const Slice& slice, size_t axis) {
  if (is_absent(slice.lower) && is_absent(slice.upper) && is_absent(slice.step)) return size;
  const auto bound = [&](Value given, std::optional<int64_t> otherwise) {
    return is_absent(given) ? otherwise : Size(in, given).known();
  };
  const std::optional<int64_t> length = int_of(size);
  const auto lower = bound(slice.lower, 0);
  const auto upper = bound(slice.upper, length);
  const auto step = bound(slice.step, 1);
  if (!length || !lower || !upper || !step || *step <= 0 || *length < 0) return open_size(in, axis);
  const auto place = [&](int64_t end) {
    return std::clamp<int64_t>(end < 0 ? end + *length : end, 0, *length);
  };
  const int64_t count = place(*upper) - place(*lower);
  return in.integer(count > 0 ? (count - 1) / *step + 1 : 0);
}

/// How many axes of the array this part of an index stands for.
size_t axes_taken(Interpreter& in, Value part) {
  if (part->is<None>() || is_external(part, "builtins.Ellipsis")) return 0;
  if (part->is<Int>() || opaque_as<Slice>(part)) return 1;
  const TensorFacts facts = contents_from(in, part);
  if (!facts.shape || facts.element == TensorFacts::Element::Unknown || part->is<Bool>())
    throw NoShape{};
  return is_mask(facts) ? facts.shape->size() : 1;
}

Shape indexed_by(Interpreter& in, const Shape& shape, const std::vector<Value>& parts) {
  size_t taken = 0;
  for (Value part : parts) taken += axes_taken(in, part);
  if (taken > shape.size()) throw NoShape{};

  Shape result;
  // Arrays of indices are broadcast together. They take the place of the first of them, or go to
  // the front if a slice lies between them.
  TensorFacts picked{.shape = Shape{}};
  std::optional<size_t> place;
  auto next = shape.begin();
  for (Value part : parts) {
    if (next + static_cast<ptrdiff_t>(axes_taken(in, part)) > shape.end()) throw NoShape{};
    if (part->is<None>()) {
      result.push_back(in.integer(1));
    } else if (is_external(part, "builtins.Ellipsis")) {
      for (; taken < shape.size(); ++taken) result.push_back(*next++);
    } else if (const auto* slice = opaque_as<Slice>(part)) {
      result.push_back(sliced_size(in, *next++, *slice, result.size()));
    } else {
      TensorFacts indices = contents_from(in, part);
      next += static_cast<ptrdiff_t>(axes_taken(in, part));
      if (is_mask(indices)) indices.shape = Shape{open_size(in, shape.size())};
      if (indices.shape == Shape{}) continue;
      picked.shape = broadcast_shape(picked, indices);
      place = !place || place == result.size() ? result.size() : 0;
    }
  }
  result.insert(result.end(), next, shape.end());
  if (place && picked.shape) {
    result.insert(result.begin() + static_cast<ptrdiff_t>(*place), picked.shape->begin(),
                  picked.shape->end());
  }
  return result;
}

}  // namespace

bool is_mask(const TensorFacts& facts) {
  return facts.element == TensorFacts::Element::Bool ||
         (facts.element == TensorFacts::Element::Int && facts.element_bytes == 1);
}

std::optional<std::vector<Value>> indexed_shape(Interpreter& in, const TensorFacts& array,
                                                Value index) {
  const auto* const tuple = index->as<Tuple>();
  if (!array.shape || (tuple && !tuple->is_complete)) return std::nullopt;
  // torch takes a list of anything but numbers for a tuple.
  const auto* const list = index->as<List>();
  if (list && !std::ranges::all_of(list->items, is_number)) return std::nullopt;
  try {
    return indexed_by(in, *array.shape, tuple ? tuple->items : std::vector{index});
  } catch (const NoShape&) {
    return std::nullopt;
  }
}

}  // namespace scriptlint::eval
