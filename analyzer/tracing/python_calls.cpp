// Python's builtins, `math` and NumPy, given tensors or symbols.

#include <algorithm>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

using Element = TensorFacts::Element;
using eval::Arguments;
using eval::Tensor;

/// A call of a function of Python, at least one of whose arguments is a tensor or a symbol.
struct PythonCall {
  Run& run;
  eval::External& callee;
  const Arguments& arguments;
  Values operands;
  /// The one among them that the tracer knows least of.
  Symbol symbol;
  bool has_tensor = false;

  bool report(Demand demand) const { return report_read(run, symbol, demand, has_tensor); }
  Value go_ahead() const { return eval::call_unobserved(run.in, &callee, arguments); }
  Value plainly() const { return plain_number(run, call_plainly(run, &callee, arguments)); }
};

template <Demand demand, Element element>
Value convert(PythonCall& call) {
  const bool stays_symbol = call.report(demand);
  Value plain = stays_symbol ? nullptr : call.plainly();
  if (plain && eval::is_number(plain)) return plain;
  call.symbol.element = element;
  call.symbol.bounds.reset();
  Value number = make_symbol(call.run, call.symbol);
  if (!stays_symbol) call.run.symbols.erase(number);
  return number;
}

Value length(PythonCall& call) {
  const auto* const tensor = call.arguments[0]->as<Tensor>();
  if (tensor == nullptr) return call.go_ahead();
  const std::optional<Symbol> size = size_of(call.run, *tensor, 0);
  Value result = size && report_read(call.run, *size, Demand::Length) ? make_symbol(call.run, *size)
                                                                      : call.plainly();
  call.run.sizes.insert(result);
  return result;
}

Value range(PythonCall& call) {
  call.report(Demand::LoopCount);
  Value result = call_plainly(call.run, &call.callee, call.arguments);
  // Its counter is a plain int, and it may be empty.
  auto* const made = eval::opaque_as<eval::Range>(result);
  if (made == nullptr || made->open == nullptr) return result;
  const bool runs = call.arguments.size() == 1 && !call.symbol.hangs_on_contents();
  made->open = call.run.in.integer({});
  if (runs) call.run.sizes.insert(made->open);
  return result;
}

/// A function whose result stands for its operands, as that of `sum` or `operator.add` does.
Value pass_on(PythonCall& call) {
  const uint32_t first_serial = call.run.in.next_serial();
  Value result = call.go_ahead();
  if (result->serial < first_serial) return result;
  if (auto* tensor = result->as<Tensor>(); tensor && tensor->fingerprint == 0) {
    report_operands(call.run, call.operands);
    record(call.run,
           {call.callee.name, call.operands, sources_of(call.run, call.operands), Step::Keeps::None,
            first_serial},
           *tensor);
  }
  if (symbol_of(call.run, result)) return result;
  for (Value operand : call.operands) {
    if (eval::is_open(*result) || call.run.manner.sizes_are_tensors)
      call.run.derived({result, operand}, result);
  }
  return result;
}

Value extreme(PythonCall& call) {
  const Arguments& arguments = call.arguments;
  if (!arguments.keywords.empty() || (arguments.size() == 1 && arguments[0]->is<Tensor>())) {
    call.report(Demand::Ordering);
    return call.go_ahead();
  }
  for (Value operand : call.operands) {
    const Symbol* const other = symbol_of(call.run, operand);
    if (other && other->element == Element::Float) call.symbol.element = Element::Float;
  }
  const bool stays_symbol = call.report(Demand::Extreme);
  if (call.has_tensor) {
    Tensor* const result = call.run.in.tensor();
    record(call.run,
           {"extreme", call.operands, sources_of(call.run, call.operands), Step::Keeps::All},
           *result);
    return result;
  }
  if (!stays_symbol) return call_plainly(call.run, &call.callee, arguments);
  // It now has a bound that we do not keep.
  call.symbol.is_certain = false;
  call.symbol.bounds.reset();
  return make_symbol(call.run, call.symbol);
}

Value test_each(PythonCall& call) {
  call.report(Demand::Branch);
  const bool is_known = std::ranges::all_of(
      call.operands, [&](Value each) { return eval::known_truth(call.run.in, each).has_value(); });
  return is_known ? call.plainly() : call.run.in.boolean({});
}

Value sort(PythonCall& call) {
  call.report(Demand::Ordering);
  return call.go_ahead();
}

/// Export without Dynamo gives Python a `FakeTensor` for an input and for all that follows from it.
bool is_fake(Run& run, Value value) {
  return run.manner.is_exporting && !run.manner.is_dynamo && value->is<Tensor>() &&
         sources_of(run, *value->as<Tensor>()).has(Sources::Input);
}

/// To a tracer whose sizes are tensors, a size is no int.
Value test_type(PythonCall& call) {
  if (is_fake(call.run, call.arguments[0])) {
    eval::Interpreter& in = call.run.in;
    Value cls = eval::find_library_value(in, "torch._subclasses.fake_tensor.FakeTensor");
    if (call.callee.name == "builtins.type") return cls;
    if (eval::is_subclass(in, cls, call.arguments[1]) == true) return in.boolean(true);
  }
  if (!call.run.manner.sizes_are_tensors || !symbol_of(call.run, call.arguments[0]))
    return call.go_ahead();
  return eval::call_unobserved(call.run.in, &call.callee,
                               call.arguments.without_first().with_first(call.run.in.tensor()));
}

Value call_numpy(PythonCall& call) {
  // These only ask for a shape, or compute with Python's operators.
  if (is_among(call.callee.name, "numpy.shape numpy.ndim numpy.size numpy.isscalar"))
    return call.plainly();
  if (call.callee.name == "numpy.prod" || call.symbol.kind != Symbol::Kind::Contents)
    call.symbol.is_certain = false;
  call.report(Demand::Array);
  return call.plainly();
}

using Follower = Value (*)(PythonCall&);

/// Null for a function that takes no value out of what it is given.
Follower follower_of(std::string_view name) {
  static const NameTable<Follower> followers{
      {"builtins.int", convert<Demand::Number, Element::Int>},
      {"builtins.float", convert<Demand::Number, Element::Float>},
      {"builtins.bool", convert<Demand::Number, Element::Bool>},
      {"math.ceil", convert<Demand::Rounding, Element::Int>},
      {"math.floor", convert<Demand::Rounding, Element::Int>},
      {"math.trunc", convert<Demand::Rounding, Element::Int>},
      {"math.isnan", convert<Demand::Math, Element::Bool>},
      {"math.isinf", convert<Demand::Math, Element::Bool>},
      {"math.isfinite", convert<Demand::Math, Element::Bool>},
      {"math.isclose", convert<Demand::Math, Element::Bool>},
      {"math.gcd", convert<Demand::Math, Element::Int>},
      {"builtins.len", length},
      {"builtins.range", range},
      {"builtins.max", extreme},
      {"builtins.min", extreme},
      {"builtins.any", test_each},
      {"builtins.all", test_each},
      {"builtins.sorted", sort},
      {"builtins.isinstance", test_type},
      {"builtins.type", test_type},
      {"builtins.sum", pass_on},
      {"builtins.abs", pass_on},
      {"builtins.round", pass_on},
      {"builtins.pow", pass_on},
      {"builtins.tuple.numel", pass_on},
      {"functools.reduce", pass_on},
      {"math.prod", pass_on},
  };
  if (const Follower found = followers.get(name)) return found;
  if (name.starts_with("math.")) return convert<Demand::Math, Element::Float>;
  if (name.starts_with("operator.") && name != "operator.getitem") return pass_on;
  return name.starts_with("numpy.") ? call_numpy : nullptr;
}

bool changes_list(std::string_view name) {
  constexpr std::string_view owner = "builtins.list.";
  return name.starts_with(owner) &&
         is_among(name.substr(owner.size()), "append extend insert pop remove clear");
}

}  // namespace

Value call_python(Run& run, eval::External& callee, const Arguments& arguments) {
  if (Value result = run.policy->on_library_call({callee.name, arguments})) return result;
  if (changes_list(callee.name)) note_container_change(run, arguments[0]);
  const Follower follower = follower_of(callee.name);
  PythonCall call{run, callee, arguments, follower ? leaves_of(arguments) : Values{}};
  const auto strength = [](const Symbol& symbol) {
    return std::tuple(symbol.is_certain, symbol.kind,
                      symbol.sources.has(Sources::Input | Sources::Weights | Sources::Random));
  };
  bool has_symbol = false;
  for (Value operand : call.operands) {
    std::optional<Symbol> symbol = symbol_in(run, operand);
    if (symbol && run.manner.sizes_are_tensors) symbol->is_certain = true;
    if (symbol && (!has_symbol || strength(*symbol) > strength(call.symbol))) call.symbol = *symbol;
    has_symbol |= symbol.has_value();
    call.has_tensor |= operand->is<Tensor>();
  }
  if (has_symbol) return follower(call);
  Value result = call.go_ahead();
  // With a start, a range over a size may be empty.
  auto* const made = follower == range ? eval::opaque_as<eval::Range>(result) : nullptr;
  if (made && made->open && !made->open->assumption && arguments.size() > 1)
    made->open = run.in.integer({});
  return result;
}

}  // namespace scriptlint::tracing
