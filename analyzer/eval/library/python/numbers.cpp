// Arithmetic by name: the numeric builtins, `math`, `operator` and `random`.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using ast::BinaryOp;
using ast::CompareOp;

template <double (*function)(double)>
Value real_function(Interpreter& in, const Arguments& arguments) {
  return in.real(function(need_number(arguments[0])));
}

template <double (*function)(double)>
Value whole_function(Interpreter& in, const Arguments& arguments) {
  const double result = function(need_number(arguments[0]));
  if (!(std::abs(result) < 9e18)) throw NotKnown{arguments[0]};
  return in.integer(static_cast<int64_t>(result));
}

template <BinaryOp op>
Value operation(Interpreter& in, const Arguments& arguments) {
  return binary(in, op, arguments[0], arguments[1]);
}

template <CompareOp op>
Value comparison(Interpreter& in, const Arguments& arguments) {
  return compare(in, op, arguments[0], arguments[1]);
}

Value absolute(Interpreter& in, const Arguments& arguments) {
  Value value = arguments[0];
  if (contents_of(value)) return array_function(in, "abs", value, arguments);
  const auto number = number_of(value);
  if (!number) return derived(in, is_number(value) ? value->kind : Kind::Unknown, "abs", {value});
  return unary(in, *number < 0 ? ast::UnaryOp::Minus : ast::UnaryOp::Plus, value);
}

Value round(Interpreter& in, const Arguments& arguments) {
  Value digits = arguments.get(1, "ndigits");
  if (is_absent(digits)) return whole_function<std::nearbyint>(in, arguments);
  Value value = arguments[0];
  if (!value->is<Float>() || !number_of(value) || !int_of(digits)) {
    return derived(in, value->kind, "round", {value, digits});
  }
  // Only decimal text is rounded as Python does it: 2.675 lies just below the half.
  const int64_t places = std::clamp<int64_t>(need_int(digits), -308, 330);
  if (places >= 0)
    return in.real(
        std::strtod(fmt::format("{:.{}f}", need_number(value), places).c_str(), nullptr));
  const double unit = std::pow(10.0, static_cast<double>(-places));
  return in.real(std::nearbyint(need_number(value) / unit) * unit);
}

Value power(Interpreter& in, const Arguments& arguments) {
  Value result = operation<BinaryOp::Pow>(in, arguments);
  Value modulus = arguments.get(2, "mod");
  if (is_absent(modulus)) return result;
  return result->is<Int>() ? binary(in, BinaryOp::Mod, result, modulus) : in.integer({});
}

Value as_index(Interpreter& in, const Arguments& arguments) {
  const auto* const integer = arguments[0]->as<Int>();
  if (integer && !integer->is_numpy) return arguments[0];
  if ((arguments[0]->is<Float>() || arguments[0]->is<Str>()) && !arguments[0]->assumption)
    raise(in, "TypeError", "it is no integer");
  return call(in, handler_value(in, "builtins.int"), arguments);
}

Value logarithm(Interpreter& in, const Arguments& arguments) {
  const double natural = std::log(need_number(arguments[0]));
  return in.real(arguments.size() > 1 ? natural / std::log(need_number(arguments[1])) : natural);
}

Value greatest_common_divisor(Interpreter& in, const Arguments& arguments) {
  int64_t result = 0;
  for (const Argument& argument : arguments.positional) {
    if (need_int(argument.value) == INT64_MIN) throw NotKnown{argument.value};
    result = std::gcd(result, need_int(argument.value));
  }
  return in.integer(result);
}

Value divmod(Interpreter& in, const Arguments& arguments) {
  return in.tuple(
      {operation<BinaryOp::FloorDiv>(in, arguments), operation<BinaryOp::Mod>(in, arguments)});
}

Value bit_length(Interpreter& in, const Arguments& arguments) {
  int64_t bits = 0;
  for (int64_t rest = need_int(arguments[0]); rest != 0; rest /= 2) ++bits;
  return in.integer(bits);
}

Value item_getter(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() != 1) throw NotKnown{arguments[0]};
  return make_native(in, "operator.itemgetter", [&in, key = arguments[0]](const Arguments& later) {
    return get_item(in, later[0], key);
  });
}

Value shuffle(Interpreter& in, const Arguments& arguments) {
  auto* const list = arguments[0]->as<List>();
  if (list && sequence_of(list) && std::ranges::all_of(list->items, &Object::is<Int>)) {
    // Indices, of which the number is still known.
    for (Value& item : modify(in, *list).items) item = in.integer({});
  } else if (list) {
    lose_length(in, list, *in.integer({}));
  }
  forget_numbers(in, arguments[0]);
  return in.none();
}

}  // namespace

void add_numbers(Library& library) {
  library.add({
      {"builtins.abs", absolute},
      {"builtins.round", round, Kind::Int},
      {"builtins.divmod", divmod},
      {"builtins.int.bit_length", bit_length, Kind::Int},
      {"builtins.float.is_integer",
       [](In in, Args a) -> Value {
         return in.boolean(std::floor(need_number(a[0])) == need_number(a[0]));
       },
       Kind::Bool},
      {"math.ceil", whole_function<std::ceil>, Kind::Int},
      {"math.floor", whole_function<std::floor>, Kind::Int},
      {"math.trunc", whole_function<std::trunc>, Kind::Int},
      {"math.gcd", greatest_common_divisor, Kind::Int},
      {"math.sqrt", real_function<std::sqrt>, Kind::Float},
      {"math.exp", real_function<std::exp>, Kind::Float},
      {"math.fabs", real_function<std::fabs>, Kind::Float},
      {"math.log2", real_function<std::log2>, Kind::Float},
      {"math.log10", real_function<std::log10>, Kind::Float},
      {"math.sin", real_function<std::sin>, Kind::Float},
      {"math.cos", real_function<std::cos>, Kind::Float},
      {"math.tan", real_function<std::tan>, Kind::Float},
      {"math.tanh", real_function<std::tanh>, Kind::Float},
      {"math.erf", real_function<std::erf>, Kind::Float},
      {"math.log", logarithm, Kind::Float},
      {"math.pow",
       [](In in, Args a) -> Value {
         return in.real(std::pow(need_number(a[0]), need_number(a[1])));
       },
       Kind::Float},
      {"math.isnan",
       [](In in, Args a) -> Value { return in.boolean(std::isnan(need_number(a[0]))); },
       Kind::Bool},
      {"math.isinf",
       [](In in, Args a) -> Value { return in.boolean(std::isinf(need_number(a[0]))); },
       Kind::Bool},
      {"operator.add", operation<BinaryOp::Add>},
      {"operator.sub", operation<BinaryOp::Sub>},
      {"operator.truediv", operation<BinaryOp::Div>},
      {"operator.floordiv", operation<BinaryOp::FloorDiv>},
      {"operator.eq", comparison<CompareOp::Eq>},
      {"operator.ne", comparison<CompareOp::NotEq>},
      {"operator.lt", comparison<CompareOp::Lt>},
      {"operator.le", comparison<CompareOp::LtEq>},
      {"operator.gt", comparison<CompareOp::Gt>},
      {"operator.ge", comparison<CompareOp::GtEq>},
      {"operator.getitem", [](In in, Args a) { return get_item(in, a[0], a[1]); }},
      {"operator.contains", [](In in, Args a) { return contains(in, a[0], a[1]); }},
      {"operator.itemgetter", item_getter},
      {"operator.index", as_index},
      {"random.choice",
       [](In in, Args a) { return any_item(in, iterate(in, a[0]).values, in.integer({})); }},
  });
  library.add({"operator.mul", "operator.__mul__"}, operation<BinaryOp::Mul>);
  library.add({"builtins.pow", "operator.pow"}, power);
  library.add({"random.shuffle", "numpy.random.shuffle"}, shuffle);
  library.add({"random.seed", "numpy.random.seed"}, return_none);
  library.add({"math.acos",  "math.asin",     "math.atan",     "math.atan2",     "math.cosh",
               "math.sinh",  "math.atanh",    "math.degrees",  "math.radians",   "math.expm1",
               "math.log1p", "math.fmod",     "math.fsum",     "math.gamma",     "math.lgamma",
               "math.hypot", "math.copysign", "random.random", "random.uniform", "random.gauss"},
              return_open, Kind::Float);
  library.add({"math.factorial", "math.comb", "math.isqrt", "math.lcm", "random.randint",
               "random.randrange"},
              return_open, Kind::Int);
  library.add({"math.isclose", "math.isfinite"}, return_open, Kind::Bool);
  library.mark_strict({"math.ceil", "math.floor", "math.sqrt", "math.exp", "math.log", "math.pow"});
}

}  // namespace scriptlint::eval
