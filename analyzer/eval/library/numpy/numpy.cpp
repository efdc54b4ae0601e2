// NumPy, as far as the types of its results go. A `numpy.float64` is a Python float.

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::eval {
namespace {

/// Functions and methods that give an array whatever they are given.
constexpr std::string_view array_makers[] = {
    "append",       "argsort",     "ascontiguousarray",
    "column_stack", "concatenate", "cumprod",
    "cumsum",       "diag",        "diff",
    "dstack",       "expand_dims", "eye",
    "flatten",      "flip",        "fliplr",
    "flipud",       "hamming",     "hanning",
    "hstack",       "identity",    "kron",
    "logspace",     "outer",       "pad",
    "permutation",  "ravel",       "repeat",
    "roll",         "sort",        "stack",
    "swapaxes",     "tile",        "transpose",
    "tril",         "triu",        "vstack",
};

constexpr std::string_view view_makers =
    "asarray ascontiguousarray atleast_1d expand_dims flip ravel reshape swapaxes transpose";

/// These call the method of the same name, if they are given something that is no array.
constexpr std::string_view tensor_delegates =
    "argmax argmin argsort cumprod cumsum flip repeat reshape swapaxes transpose";

Value plain_array(Interpreter& in, const Arguments& /*arguments*/) { return in.make<Array>(); }

template <class Scalar>
Value converted(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() != 1 || contents_of(arguments[0]) || items_of(*arguments[0]) ||
      opaque_as<Range>(arguments[0]))
    return in.make<Array>();
  constexpr bool is_int = std::is_same_v<Scalar, Int>;
  Value number = call(in, handler_value(in, is_int ? "builtins.int" : "builtins.float"), arguments);
  if (!is_int || !number->is<Int>()) return number;
  // It may be the very object that a user's `__int__` holds.
  Int* const scalar = shallow_copy(in, *number->as<Int>());
  scalar->is_numpy = true;
  return scalar;
}

Value single_precision(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) throw NotKnown{arguments[0]};
  return is_number(arguments[0]) ? in.opaque("numpy.float32") : in.make<Array>();
}

/// A number without a `size`, and an array with one.
template <Kind kind, size_t size_position>
Value random_sample(Interpreter& in, const Arguments& arguments) {
  if (!is_absent(arguments.get(size_position, "size"))) return in.make<Array>();
  return derived(in, kind, "random", {in.integer({})});
}

template <bool is_torch>
Value unique(Interpreter& in, const Arguments& arguments) {
  Value like = is_torch ? static_cast<Value>(in.tensor()) : in.none();
  const TensorFacts contents = contents_from(in, arguments[0]);
  const bool with_counts = flag(in, arguments.keyword("return_counts"), false);
  if (arguments.keywords.size() > (with_counts ? 1 : 0) || arguments.size() > 1)
    throw NotKnown{arguments[0]};
  Value values = in.make<Array>();
  Value counts = in.make<Array>();
  if (contents.numbers) {
    std::vector<double> sorted = *contents.numbers;
    std::ranges::sort(sorted, [](double a, double b) { return std::strong_order(a, b) < 0; });
    std::vector<double> distinct = sorted;
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    std::vector<double> times;
    times.reserve(distinct.size());
    for (const double number : distinct)
      times.push_back(static_cast<double>(std::ranges::count(sorted, number)));
    const std::vector<Value> shape{in.integer(std::ssize(distinct))};
    values = array_like(in, like, {contents.element, shape, distinct});
    counts = array_like(in, like, {TensorFacts::Element::Int, shape, times});
  } else if (is_torch) {
    values = in.tensor({contents.element});
    counts = in.tensor({TensorFacts::Element::Int});
  }
  return with_counts ? in.tuple({values, counts}) : values;
}

Value to_list(Interpreter& in, const Arguments& arguments) {
  const TensorFacts* const contents = contents_of(arguments[0]);
  if (contents == nullptr) {
    return arguments[0]->is<Int>() ? call(in, handler_value(in, "builtins.int"), arguments)
                                   : arguments[0];
  }
  if (!contents->shape) return in.unknown("the shape of this array is not known");
  if (contents->shape->empty()) return array_number(in, arguments[0]);
  Items rows = array_rows(in, arguments[0]);
  for (Value& row : rows.values) row = to_list(in, {{{row}}});
  return list_of(in, std::move(rows));
}

Value item(Interpreter& in, const Arguments& arguments) {
  return contents_of(arguments[0]) ? array_number(in, arguments[0]) : to_list(in, arguments);
}

const TensorFacts& need_contents(Value array) {
  if (contents_of(array) == nullptr) throw NotKnown{array};
  return *contents_of(array);
}

Value shape(Interpreter& in, const Arguments& arguments) {
  const TensorFacts& contents = need_contents(arguments[0]);
  Value sizes =
      contents.shape ? in.tuple(*contents.shape) : tuple_of(in, {{in.integer({})}, arguments[0]});
  Value dimension = arguments.get(1, "dim");
  return is_absent(dimension) ? sizes : get_item(in, sizes, dimension);
}

Value rank(Interpreter& in, const Arguments& arguments) {
  return length_of(in, shape(in, arguments));
}

Value element_count(Interpreter& in, const Arguments& arguments) {
  return call(in, handler_value(in, "math.prod"), {shape(in, arguments)});
}

Value transposed(Interpreter& in, const Arguments& arguments) {
  const TensorFacts& old = need_contents(arguments[0]);
  TensorFacts facts{old.element, old.shape, old.numbers, old.element_bytes};
  if (facts.shape) std::ranges::reverse(*facts.shape);
  return as_view_of(in, arguments[0], array_like(in, arguments[0], std::move(facts)));
}

/// `numpy.all` and `numpy.any`. Their result tests like a bool, but is not one to the compiler.
Value truth_of_all(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() > 1 || !arguments.keywords.empty()) throw NotKnown{arguments[0]};
  return in.opaque("numpy.bool");
}

Value grids(Interpreter& in, const Arguments& arguments) {
  Items arrays{{}, arguments.open_spread};
  while (arrays.values.size() < std::max<size_t>(arguments.size(), 1))
    arrays.values.push_back(in.make<Array>());
  return list_of(in, std::move(arrays));
}

Value random_choice(Interpreter& in, const Arguments& arguments) {
  Value count = arguments.get(1, "size");
  if (is_absent(count)) return in.unknown("what `numpy.random.choice` picks is not known");
  TensorFacts facts{contents_from(in, arguments[0]).element};
  if (count->is<Int>() && arguments[0]->is<Int>()) facts.shape = std::vector{count};
  return array_like(in, arguments[0], std::move(facts));
}

Value limits_of(Interpreter& in, Kind kind) {
  Native* const limits = make_native(in, "numeric limits");
  for (const char* name : {"eps", "min", "max", "tiny"}) {
    limits->attributes.set({name, derived(in, kind, name, {in.integer({})})});
  }
  return limits;
}

}  // namespace

Value call_numpy(Interpreter& in, std::string_view name, const Arguments& arguments) {
  const std::string_view last = last_name(name);
  const auto first_of = [&](Kind kind) -> Value {
    const auto* const found = std::ranges::find(
        arguments.positional, kind, [](const Argument& each) { return each.value->kind; });
    return found == arguments.positional.end() ? nullptr : found->value;
  };
  if (Value tensor = first_of(Kind::Tensor)) {
    if (is_universal_function(last)) {
      Value result = array_function(in, last, tensor, arguments);
      return result ? result : in.tensor();
    }
    if (tensor == arguments[0] && is_among(last, tensor_delegates))
      return in.unknown(fmt::format("what `{}` makes of a tensor is not known", name));
  }
  if (Value out = arguments.keyword("out")) forget_numbers(in, out);
  if (is_among(last, "copyto put putmask place fill_diagonal") ||
      (name.starts_with("numpy.ndarray.") && is_among(last, "sort fill partition itemset"))) {
    forget_numbers(in, arguments[0]);
    return in.none();
  }
  Value first = is_universal_function(last) ? first_of(Kind::Unknown) : arguments.get(0);
  const bool makes_array = std::ranges::find(array_makers, last) != std::end(array_makers) ||
                           last == "array" || last == "arange" || last == "linspace" ||
                           last == "zeros" || last == "ones";
  Value result = array_function(in, last, in.none(), arguments);
  if (result == nullptr && makes_array) result = in.make<Array>();
  if (result == nullptr) return nullptr;
  if (is_among(last, view_makers)) as_view_of(in, arguments.get(0), result);
  // NumPy's functions take a number as well as an array.
  if (first && first->is<Unknown>() && !makes_array && result->is<Opaque>())
    return in.unknown_from(*first);
  for (const Argument& argument : arguments.positional) {
    if (argument.value->assumption && is_open(*result))
      result->assumption = argument.value->assumption;
  }
  return result;
}

void add_numpy(Library& library) {
  library.add({"numpy.float64", "numpy.float", "numpy.float_", "numpy.double"}, converted<Float>);
  library.add({"numpy.int64", "numpy.int32", "numpy.int_", "numpy.uint8"}, converted<Int>);
  library.add({"numpy.float32"}, single_precision);
  library.add({"numpy.random.rand", "numpy.random.randn", "numpy.random.random"},
              random_sample<Kind::Float, 0>);
  library.add({"numpy.random.uniform", "numpy.random.normal"}, random_sample<Kind::Float, 2>);
  library.add({"numpy.random.randint"}, random_sample<Kind::Int, 2>);
  library.add({"numpy.unique"}, unique<false>);
  library.add({"torch.unique", "torch.Tensor.unique"}, unique<true>);
  library.add({"numpy.ndarray.tolist", "torch.Tensor.tolist", "builtins.int.tolist",
               "builtins.float.tolist"},
              to_list);
  library.add(
      {"numpy.ndarray.item", "torch.Tensor.item", "builtins.int.item", "builtins.float.item"},
      item);
  library.add({"torch.Tensor.size"}, shape);
  library.add({"torch.Tensor.dim", "torch.Tensor.ndimension"}, rank);
  library.add({"torch.Tensor.numel", "torch.Tensor.nelement", "torch.numel"}, element_count,
              Kind::Int);
  library.add({"numpy.ndarray"}, plain_array);
  library.add({"numpy.all", "numpy.any", "numpy.ndarray.all", "numpy.ndarray.any"}, truth_of_all);
  library.add({"numpy.bool.__bool__"}, return_open, Kind::Bool);
  library.add({
      {"torch.finfo", [](In in, Args) { return limits_of(in, Kind::Float); }},
      {"numpy.finfo", [](In in, Args) { return limits_of(in, Kind::Float); }},
      {"numpy.iinfo", [](In in, Args) { return limits_of(in, Kind::Int); }},
      {"numpy.meshgrid", grids},
      {"numpy.random.choice", random_choice},
      {"torch.iinfo", [](In in, Args) { return limits_of(in, Kind::Int); }},
  });
  library.add_attributes({
      {"numpy.pi", [](In in, Args) -> Value { return in.real(std::numbers::pi); }},
      {"numpy.e", [](In in, Args) -> Value { return in.real(std::numbers::e); }},
      {"numpy.inf",
       [](In in, Args) -> Value { return in.real(std::numeric_limits<double>::infinity()); }},
      {"numpy.nan",
       [](In in, Args) -> Value { return in.real(std::numeric_limits<double>::quiet_NaN()); }},
      {"numpy.newaxis", return_none},
      {"numpy.ndarray.shape", shape},
      {"numpy.ndarray.ndim", rank},
      {"numpy.ndarray.size", element_count},
      {"numpy.ndarray.T", transposed},
      {"torch.Tensor.shape", shape},
      {"torch.Tensor.ndim", rank},
      {"torch.Tensor.T", transposed},
  });
}

}  // namespace scriptlint::eval
