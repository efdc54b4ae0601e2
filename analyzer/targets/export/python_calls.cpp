// Python's builtins, `math` and NumPy, given values that export does not know.

#include <algorithm>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {
namespace {

using Element = TensorFacts::Element;
using eval::Arguments;
using eval::Tensor;

/// The first of these values that export cannot read, or the first that it may not.
std::optional<Symbol> first_hidden(Trace& trace, const std::vector<Value>& values) {
  std::optional<Symbol> found;
  for (Value value : values) {
    const std::optional<Symbol> symbol = read(trace, value);
    if (symbol && (!found || (symbol->is_certain && !found->is_certain))) found = symbol;
  }
  return found;
}

/// Python needs the value. Strict mode goes on with a symbol; the default mode's error ends it.
Value convert(Trace& trace, Symbol symbol, Demand need, Element element) {
  demand(trace, symbol, need, trace.in.here, true);
  symbol.element = element;
  Value number = make_symbol(trace, symbol);
  if (!trace.is_strict) trace.symbols.erase(number);
  return number;
}

Value length(Trace& trace, Value tensor) {
  const auto size = size_of(trace, tensor, 0);
  Value result = size ? convert(trace, *size, Demand::Length, Element::Int)
                      : eval::length_of(trace.in, tensor);
  trace.sizes.insert(result);
  return result;
}

Value range(Trace& trace, eval::External& callee, const Arguments& arguments) {
  const auto bound = first_hidden(trace, leaves_of(arguments));
  if (bound) demand(trace, *bound, Demand::LoopCount, trace.in.here);
  Value result = eval::call_unobserved(trace.in, &callee, arguments);
  // Its counter is a plain int, and with a start it may be empty.
  auto* const made = eval::opaque_as<eval::Range>(result);
  if (made && made->open && !made->open->assumption && (bound || arguments.size() > 1)) {
    made->open = trace.in.integer({});
  }
  return result;
}

/// Export has its own `max` and `min`, for tensors and for ints.
Value extreme(Trace& trace, const std::vector<Value>& operands, Symbol symbol) {
  if (std::ranges::any_of(operands, &eval::Object::is<Tensor>)) {
    Value result = trace.in.tensor();
    trace.tensors[result] = computed_from(trace, operands, Kept::All);
    return result;
  }
  symbol.bounds.reset();
  const bool has_float = std::ranges::any_of(operands, [&](Value operand) {
    const Symbol* const other = symbol_of(trace, operand);
    return other && other->element == Element::Float;
  });
  if (has_float) return convert(trace, symbol, Demand::Number, Element::Float);
  if (symbol.element == Element::Unknown) {
    symbol.is_certain = false;
    return convert(trace, symbol, Demand::Number, Element::Unknown);
  }
  // It now has a bound that we do not keep.
  symbol.is_certain = false;
  return make_symbol(trace, symbol);
}

Value call_math(Trace& trace, std::string_view name, Symbol symbol, bool takes_tensor) {
  symbol.bounds.reset();
  const bool is_rounding = is_among(name, "ceil floor trunc");
  if (is_rounding || name == "prod") symbol.element = Element::Int;
  if (!takes_tensor && (is_rounding || name == "prod")) return make_symbol(trace, symbol);
  if (trace.is_strict)
    doubt(trace, "strict mode follows only some functions of `math`", trace.in.here);

  if (name.starts_with("is")) return convert(trace, symbol, Demand::Number, Element::Bool);
  return convert(trace, symbol, Demand::Number, is_rounding ? Element::Int : Element::Float);
}

Value call_numpy(Trace& trace, eval::External& callee, const Arguments& arguments) {
  const std::vector<Value> operands = leaves_of(arguments);
  if (auto symbol = first_hidden(trace, operands)) {
    // These only ask for a shape, or compute with Python's operators.
    if (is_among(last_name(callee.name), "shape ndim size isscalar prod") ||
        symbol->source != Symbol::Source::Contents) {
      symbol->is_certain = false;
    }
    demand(trace, *symbol, Demand::Array, trace.in.here, true);
    if (trace.is_strict) doubt(trace, "strict mode follows only a part of NumPy", trace.in.here);
  } else if (std::ranges::any_of(operands, &eval::Object::is<Tensor>)) {
    doubt(trace, "NumPy is given a tensor", trace.in.here);
  }
  return call_plainly(trace, callee, arguments);
}

/// A function whose result stands for its operands, as that of `sum`, `abs` or `operator.add` does.
Value pass_on(Trace& trace, const std::vector<Value>& operands, Value result) {
  if (result->is<Tensor>() && !trace.tensors.contains(result)) {
    trace.tensors[result] = computed_from(trace, operands, Kept::None);
  }
  for (Value operand : operands) {
    if (eval::is_open(*result) && !symbol_of(trace, result)) trace.derived({operand}, result);
  }
  return result;
}

}  // namespace

Value call_python(Trace& trace, eval::External& callee, const Arguments& arguments) {
  const std::string_view name = callee.name;
  const std::string_view last = last_name(name);
  const auto run = [&] { return eval::call_unobserved(trace.in, &callee, arguments); };
  if (name.starts_with("numpy.")) return call_numpy(trace, callee, arguments);
  if (name.starts_with("random.") && trace.is_strict) {
    doubt(trace, "strict mode may refuse Python's random numbers", trace.in.here);
  }
  if (arguments.size() == 0) return run();
  Value first = arguments[0];
  if (name == "builtins.range") return range(trace, callee, arguments);
  if (name == "builtins.len" && first->is<Tensor>()) return length(trace, first);
  if (name.starts_with("builtins.list.") &&
      is_among(last, "append extend insert pop remove clear")) {
    note_list_change(trace, first);
  }
  if (is_among(name,
               "builtins.sum builtins.abs builtins.round builtins.pow functools.reduce "
               "builtins.tuple.numel") ||
      (name.starts_with("operator.") && last != "getitem")) {
    const std::vector<Value> operands = leaves_of(arguments);
    return pass_on(trace, operands, run());
  }
  const bool is_reading = name.starts_with("math.") ||
                          (name.starts_with("builtins.") &&
                           is_among(name.substr(9), "int float bool max min any all sorted"));
  if (!is_reading) return run();

  const std::vector<Value> operands = leaves_of(arguments);
  const std::optional<Symbol> symbol = first_hidden(trace, operands);
  if (!symbol) return run();
  if (name.starts_with("math.")) return call_math(trace, last, *symbol, first->is<Tensor>());
  if (last == "int") return convert(trace, *symbol, Demand::Number, Element::Int);
  if (last == "float") return convert(trace, *symbol, Demand::Number, Element::Float);
  if (last == "bool") return convert(trace, *symbol, Demand::Number, Element::Bool);
  if (last == "any" || last == "all") {
    demand(trace, *symbol, Demand::Branch, trace.in.here);
    return trace.in.boolean({});
  }
  if (last == "sorted" || !arguments.keywords.empty() ||
      (arguments.size() == 1 && first->is<Tensor>())) {
    doubt(trace, "this may compare values that export does not know", trace.in.here);
    return run();
  }
  return extreme(trace, operands, *symbol);
}

}  // namespace scriptlint::targets
