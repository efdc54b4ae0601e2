// What tensors and NumPy arrays share. We keep their shapes where that is cheap, and the numbers of
// short vectors, since models compute their widths and drop rates with these.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::eval {
namespace {

using Element = TensorFacts::Element;
using Shape = std::vector<Value>;
using Numbers = std::vector<double>;

constexpr int64_t longest_vector = 512;

bool is_scalar(const TensorFacts& contents) { return contents.shape && contents.shape->empty(); }

TensorFacts vector_of(Interpreter& in, Element element, Numbers numbers) {
  return {element, Shape{in.integer(std::ssize(numbers))}, std::move(numbers)};
}

Value python_number(Interpreter& in, Element element, std::optional<double> number) {
  if (element == Element::Float) return in.real(number);
  if (number && !(std::abs(*number) < 9e18)) number.reset();
  if (element == Element::Int) return in.integer(number);
  if (element == Element::Bool)
    return in.boolean(number ? std::optional(*number != 0) : std::nullopt);
  return in.unknown("the type of this array's elements is not known");
}

template <class Combine>
TensorFacts combined(const TensorFacts& first, const TensorFacts& second, Element element,
                     const Combine& combine) {
  TensorFacts result{element, broadcast_shape(first, second)};
  if (!first.numbers || !second.numbers || first.numbers->empty() || second.numbers->empty())
    return result;
  result.numbers.emplace(std::max(first.numbers->size(), second.numbers->size()));
  for (size_t index = 0; index < result.numbers->size(); ++index) {
    (*result.numbers)[index] = combine((*first.numbers)[index % first.numbers->size()],
                                       (*second.numbers)[index % second.numbers->size()]);
  }
  return result;
}

TensorFacts arithmetic(ast::BinaryOp op, const TensorFacts& first, const TensorFacts& second) {
  const Element element = widest(widest(first.element, second.element), Element::Int);
  using enum ast::BinaryOp;
  // The sum or product of two masks is a mask.
  if (first.element == Element::Bool && second.element == Element::Bool && (op == Add || op == Mul))
    return {Element::Bool, broadcast_shape(first, second)};
  switch (op) {
    case Add:
      return combined(first, second, element, std::plus());
    case Sub:
      return combined(first, second, element, std::minus());
    case Mul:
      return combined(first, second, element, std::multiplies());
    case Div:
      return combined(first, second, Element::Float, std::divides());
    case FloorDiv:
      return combined(first, second, element, [](double a, double b) { return std::floor(a / b); });
    case Mod:
      return combined(first, second, element,
                      [](double a, double b) { return a - b * std::floor(a / b); });
    case Pow:
      return combined(first, second, element, [](double a, double b) { return std::pow(a, b); });
    case MatMul:
      return TensorFacts{element, product_shape(first, second)};
    default:
      return TensorFacts{widest(first.element, second.element), broadcast_shape(first, second)};
  }
}

struct Elementwise {
  std::string_view name;
  double (*function)(double);
  bool gives_float;
};

constexpr std::array elementwise = std::to_array<Elementwise>({
    {"sqrt", std::sqrt, true},
    {"exp", std::exp, true},
    {"log", std::log, true},
    {"log2", std::log2, true},
    {"log10", std::log10, true},
    {"sin", std::sin, true},
    {"cos", std::cos, true},
    {"tan", std::tan, true},
    {"tanh", std::tanh, true},
    {"arctan", std::atan, true},
    {"floor", std::floor, false},
    {"ceil", std::ceil, false},
    {"abs", std::fabs, false},
    {"absolute", std::fabs, false},
    {"round", std::nearbyint, false},
    {"rint", std::nearbyint, true},
    {"around", std::nearbyint, false},
});

constexpr std::array named_operators = std::to_array<std::pair<std::string_view, ast::BinaryOp>>({
    {"add", ast::BinaryOp::Add},
    {"sub", ast::BinaryOp::Sub},
    {"subtract", ast::BinaryOp::Sub},
    {"mul", ast::BinaryOp::Mul},
    {"multiply", ast::BinaryOp::Mul},
    {"div", ast::BinaryOp::Div},
    {"divide", ast::BinaryOp::Div},
    {"pow", ast::BinaryOp::Pow},
    {"power", ast::BinaryOp::Pow},
    {"mod", ast::BinaryOp::Mod},
    {"floor_divide", ast::BinaryOp::FloorDiv},
});

/// A reduction of a whole array to one number.
std::optional<TensorFacts> reduced(std::string_view name, const TensorFacts& contents) {
  TensorFacts result{widest(contents.element, Element::Int), Shape{}};
  const Numbers* const numbers =
      contents.numbers && !contents.numbers->empty() ? &*contents.numbers : nullptr;
  const auto with = [&](auto compute) {
    if (numbers) result.numbers = Numbers{compute(*numbers)};
    return result;
  };
  if (name == "sum")
    return with([](const Numbers& all) { return std::reduce(all.begin(), all.end()); });
  if (name == "prod" || name == "product") {
    return with([](const Numbers& all) {
      return std::reduce(all.begin(), all.end(), 1.0, std::multiplies());
    });
  }
  if (name == "max" || name == "amax")
    return with([](const Numbers& all) { return std::ranges::max(all); });
  if (name == "min" || name == "amin")
    return with([](const Numbers& all) { return std::ranges::min(all); });
  if (name == "mean" || name == "std" || name == "var") return TensorFacts{Element::Float, Shape{}};
  if (name == "argmax" || name == "argmin") return TensorFacts{Element::Int, Shape{}};
  return std::nullopt;
}

/// A shape given as one sequence, or as all the arguments from `first` on.
std::optional<Shape> shape_from(Interpreter& in, const Arguments& arguments, size_t first,
                                bool may_be_spread) {
  Shape shape;
  Value named = arguments.keyword("size") ? arguments.keyword("size") : arguments.keyword("shape");
  Value single = named ? named : arguments.get(first);
  if (arguments.open_spread || single == nullptr) return std::nullopt;
  if (const auto* sizes = sequence_of(single)) {
    shape = *sizes;
  } else if (!single->is<Int>() && (arguments.size() <= first + 1 || !may_be_spread)) {
    return std::nullopt;
  } else {
    for (size_t index = first; index < (may_be_spread ? arguments.size() : first + 1); ++index) {
      shape.push_back(arguments[index]);
    }
  }
  for (Value& size : shape) {
    expect_kind(in, size, Kind::Int);
    if (!size->is<Int>() || int_of(size) == -1) size = derived(in, Kind::Int, "size", {size});
    if (size->as<Int>()->is_numpy) size = in.integer(int_of(size));
  }
  return shape;
}

TensorFacts evenly_spaced(Interpreter& in, Element element, std::optional<double> start,
                          std::optional<double> step, Value count) {
  const auto size = int_of(count);
  if (!size || !start || !step || *size > longest_vector || *size < 0) {
    return {element, Shape{size ? in.integer(size) : derived(in, Kind::Int, "count", {count})}};
  }
  Numbers numbers(*size);
  for (int64_t index = 0; index < *size; ++index)
    numbers[index] = *start + *step * static_cast<double>(index);
  return vector_of(in, element, std::move(numbers));
}

TensorFacts linspace(Interpreter& in, const Arguments& arguments) {
  Value count = arguments.get(2, "steps") ? arguments.get(2, "steps") : arguments.keyword("num");
  if (count == nullptr) count = in.integer({});
  expect_kind(in, count, Kind::Int);
  const auto start = number_of(arguments[0]);
  const auto stop = number_of(arguments[1]);
  std::optional<double> step;
  if (start && stop && number_of(count) && !arguments.get(3, "endpoint")) {
    step = (*stop - *start) / std::max(*number_of(count) - 1, 1.0);
  }
  return evenly_spaced(in, Element::Float, start, step, count);
}

TensorFacts arange(Interpreter& in, const Arguments& arguments) {
  Value start = arguments.get(0, "start");
  Value stop = arguments.keyword("end") ? arguments.keyword("end") : arguments.get(1, "stop");
  if (start == nullptr || stop == nullptr) start = in.integer(0);
  if (stop == nullptr) stop = arguments[0];
  Value step = arguments.get(2, "step") ? arguments.get(2, "step") : in.integer(1);
  Element element = Element::Int;
  for (Value bound : {start, stop, step})
    element = widest(element, contents_from(in, bound).element);
  Value count = derived(in, Kind::Int, "arange", {start, stop, step});
  if (number_of(start) && number_of(stop) && number_of(step)) {
    count = python_number(
        in, Element::Int,
        std::max(0.0, std::ceil((*number_of(stop) - *number_of(start)) / *number_of(step))));
  }
  return evenly_spaced(in, element, number_of(start), number_of(step), count);
}

std::optional<TensorFacts> created(Interpreter& in, std::string_view name, bool is_torch,
                                   const Arguments& arguments) {
  if (name == "linspace") return linspace(in, arguments);
  if (name == "arange") return arange(in, arguments);
  if (name == "tensor" || name == "as_tensor" || name == "from_numpy" || name == "array" ||
      name == "asarray") {
    const TensorFacts data = contents_from(in, arguments[0]);
    return TensorFacts{data.element, data.shape, data.numbers, data.element_bytes};
  }
  if (name == "atleast_1d") {
    TensorFacts data = contents_from(in, arguments[0]);
    if (data.shape && data.shape->empty()) data.shape->push_back(in.integer(1));
    return data;
  }
  if (name == "full")
    return TensorFacts{contents_from(in, arguments[1]).element,
                       shape_from(in, arguments, 0, false)};
  if (name == "zeros" || name == "ones" || name == "empty" || name == "rand" || name == "randn") {
    return TensorFacts{Element::Float, shape_from(in, arguments, 0, is_torch)};
  }
  return std::nullopt;
}

/// For NumPy alone.
std::optional<TensorFacts> rearranged(Interpreter& in, std::string_view name, TensorFacts contents,
                                      const Arguments& arguments) {
  if (name == "reshape") return TensorFacts{contents.element, shape_from(in, arguments, 1, true)};
  if (name.ends_with("_like")) return TensorFacts{contents.element, contents.shape};
  if (name == "astype")
    contents.element =
        element_type_of(arguments.get(1, "dtype")).value_or(torch::ElementType{}).element;
  return name == "copy" || name == "astype" ? std::optional(contents) : std::nullopt;
}

std::optional<TensorFacts> computed(Interpreter& in, std::string_view name, bool is_torch,
                                    const Arguments& arguments) {
  if (auto made = created(in, name, is_torch, arguments)) return made;
  if (arguments.size() == 0) return std::nullopt;
  const TensorFacts given = contents_from(in, arguments[0]);
  TensorFacts contents{given.element, given.shape, given.numbers};
  const bool is_unary = arguments.size() == 1 && arguments.keywords.empty();
  if (const auto* entry = std::ranges::find(elementwise, name, &Elementwise::name);
      entry != elementwise.end()) {
    if (!is_unary) contents.numbers.reset();
    if (contents.numbers)
      std::ranges::transform(*contents.numbers, contents.numbers->begin(), entry->function);
    if (entry->gives_float) contents.element = Element::Float;
    // Before 2.1, NumPy rounded an int to a float.
    if (!is_torch && (name == "ceil" || name == "floor")) contents.element = Element::Float;
    return contents;
  }
  // For a tensor whose numbers are not known, the probed traits say all that there is to say.
  if (is_torch && !given.numbers) return std::nullopt;
  const auto* const named =
      std::ranges::find(named_operators, name, [](const auto& entry) { return entry.first; });
  if (named != named_operators.end() && arguments.size() == 2 && arguments.keywords.empty()) {
    return arithmetic(named->second, contents, contents_from(in, arguments[1]));
  }
  if ((name == "maximum" || name == "minimum") && arguments.size() == 2) {
    const TensorFacts other = contents_from(in, arguments[1]);
    return combined(
        contents, other, widest(contents.element, other.element),
        [&](double a, double b) { return name == "maximum" ? std::max(a, b) : std::min(a, b); });
  }
  const bool is_whole =
      arguments.size() == 1 && arguments.keywords.size() == (arguments.keyword("dtype") ? 1 : 0);
  if (auto total = is_whole ? reduced(name, contents) : std::nullopt) return total;
  if (name == "cumsum" && contents.numbers) {
    std::partial_sum(contents.numbers->begin(), contents.numbers->end(), contents.numbers->begin());
    contents.element = widest(contents.element, Element::Int);
    return contents;
  }
  return is_torch ? std::nullopt : rearranged(in, name, std::move(contents), arguments);
}

/// torch takes `dtype` only by name. NumPy also takes it by position.
size_t dtype_position(std::string_view name) {
  if (is_among(name, "array asarray zeros ones empty zeros_like ones_like empty_like")) return 1;
  if (is_among(name, "full full_like")) return 2;
  return name == "arange" ? 3 : SIZE_MAX;
}

Value numpy_number(Interpreter& in, const TensorFacts& contents) {
  // Only a `float64` is a Python float.
  if (contents.element == Element::Float && contents.element_bytes != 0 &&
      contents.element_bytes != 8)
    return in.unknown("a NumPy float of less than 64 bits is not evaluated");
  const bool is_known = contents.numbers && !contents.numbers->empty();
  Value number = python_number(in, contents.element,
                               is_known ? std::optional(contents.numbers->front()) : std::nullopt);
  if (auto* integer = number->as<Int>()) integer->is_numpy = true;
  return number;
}

}  // namespace

Value array_like(Interpreter& in, Value like, TensorFacts contents) {
  if (contents.numbers && contents.element == Element::Int) {
    for (double& number : *contents.numbers) number = std::trunc(number);
  } else if (contents.numbers && contents.element == Element::Bool) {
    for (double& number : *contents.numbers) number = number != 0 ? 1 : 0;
  }
  if (like->is<Tensor>()) return in.tensor(std::move(contents));
  if (is_scalar(contents)) return numpy_number(in, contents);
  if (contents.numbers) in.spend(contents.numbers->size() / 4);
  auto* const array = in.make<Array>();
  array->contents = std::move(contents);
  return array;
}

TensorFacts contents_from(Interpreter& in, Value data) {
  const Nesting nesting(in);
  if (const TensorFacts* contents = contents_of(data)) return *contents;
  if (is_number(unless_mask(in, data))) {
    TensorFacts contents{
        data->is<Float>() ? Element::Float : (data->is<Int>() ? Element::Int : Element::Bool),
        Shape{}};
    if (const auto number = number_of(data)) contents.numbers = Numbers{*number};
    return contents;
  }
  if (!data->is<List>() && !data->is<Tuple>() && !opaque_as<Range>(data)) return {};
  const Items items = iterate(in, data);
  TensorFacts result = vector_of(in, items.values.empty() ? Element::Float : Element::Bool, {});
  result.shape = Shape{length_of(in, data)};
  if (items.open || std::ssize(items.values) > longest_vector) result.numbers.reset();
  for (size_t index = 0; index < items.values.size(); ++index) {
    const TensorFacts row = contents_from(in, items.values[index]);
    result.element = widest(result.element, row.element);
    if (!row.shape) result.shape.reset();
    if (index == 0 && result.shape)
      result.shape->insert(result.shape->end(), row.shape->begin(), row.shape->end());
    if (!is_scalar(row) || !row.numbers) result.numbers.reset();
    if (result.numbers) result.numbers->push_back(row.numbers->at(0));
  }
  return result;
}

Value array_arithmetic(Interpreter& in, ast::BinaryOp op, Value left, Value right) {
  TensorFacts result = arithmetic(op, contents_from(in, left), contents_from(in, right));
  pass_gradient(in, left, result);
  pass_gradient(in, right, result);
  return array_like(in, left->is<Tensor>() ? left : right, std::move(result));
}

Value array_function(Interpreter& in, std::string_view name, Value like,
                     const Arguments& arguments) {
  std::optional<TensorFacts> contents = computed(in, name, like->is<Tensor>(), arguments);
  if (!contents) return nullptr;
  const size_t position = like->is<Tensor>() ? SIZE_MAX : dtype_position(name);
  if (const auto type = element_type_of(arguments.get(position, "dtype"))) {
    if (type->element == Element::Unknown) contents->numbers.reset();
    contents->element = type->element;
    contents->element_bytes = type->bytes;
  }
  // These give an array of no dimensions, where the others give a number.
  if (!like->is<Tensor>() && is_scalar(*contents) && dtype_position(name) != SIZE_MAX) {
    auto* const array = in.make<Array>();
    array->contents = std::move(*contents);
    return array;
  }
  return array_like(in, like, std::move(*contents));
}

bool is_universal_function(std::string_view name) {
  return name == "maximum" || name == "minimum" ||
         std::ranges::count(elementwise, name, &Elementwise::name) > 0 ||
         std::ranges::count(named_operators, name, [](const auto& row) { return row.first; }) > 0;
}

Value array_item(Interpreter& in, Value array, Value index) {
  const TensorFacts& contents = *contents_of(array);
  TensorFacts result{contents.element, indexed_shape(in, contents, index)};
  result.element_bytes = contents.element_bytes;
  pass_gradient(in, array, result);
  const bool has_rows = contents.shape && !contents.shape->empty();
  if (index->is<Int>() && has_rows) {
    if (contents.numbers && int_of(index)) {
      result.numbers =
          Numbers{(*contents.numbers)[position_of(in, *int_of(index), contents.numbers->size())]};
    }
  } else if (const auto* slice = opaque_as<Slice>(index); slice && has_rows && contents.numbers) {
    if (const auto positions = slice_positions(in, *slice, contents.numbers->size())) {
      Numbers picked;
      for (const size_t position : *positions) picked.push_back((*contents.numbers)[position]);
      result = vector_of(in, contents.element, std::move(picked));
    }
  } else if (!array->is<Tensor>() && !slice && !result.shape) {
    const auto* const parts = sequence_of(index);
    const bool keeps_axis =
        index->is<None>() || (parts && std::ranges::any_of(*parts, [](Value part) {
                                return part->is<None>() || opaque_as<Slice>(part);
                              }));
    if (!keeps_axis) return in.unknown("whether this gives an array or a number is not known");
  }
  return array_like(in, array, std::move(result));
}

Items array_rows(Interpreter& in, Value array) {
  Value length = length_of(in, array);
  if (!int_of(length)) return {{array_item(in, array, in.integer({}))}, length};
  Items rows;
  for (int64_t index = 0; index < *int_of(length); ++index) {
    in.spend(1);
    rows.values.push_back(array_item(in, array, in.integer(index)));
  }
  return rows;
}

Value array_number(Interpreter& in, Value array) {
  const TensorFacts& contents = *contents_of(array);
  const bool is_known = contents.numbers && contents.numbers->size() == 1;
  return python_number(in, contents.element,
                       is_known ? std::optional(contents.numbers->front()) : std::nullopt);
}

}  // namespace scriptlint::eval
