#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/language/observer.h"
#include "analyzer/tracing/policy.h"
#include "analyzer/tracing/symbols.h"

namespace scriptlint::tracing {

/// How the traced code has used an attribute of a module.
struct AttributeUse {
  bool is_read_first = false;
  bool is_read_later = false;
  std::optional<StateChange> first_change;
};

/// One way through the traced code.
struct Run final : eval::Observer {
  Run(eval::Interpreter& interpreter, const Request& traced);

  Value call(Value callee, const eval::Arguments& arguments) override;
  Value attribute(Value object, std::string_view name, Value result) override;
  Value item(Value object, Value index, Value result) override;
  Value operated(Value left, Value right, Value result) override;
  Value compared(ast::CompareOp op, Value left, Value right, Value result) override;
  void derived(std::initializer_list<Value> operands, Value result) override;
  void iterated(Value tensor, eval::Items& rows) override;
  void tested(Value value, Span test) override;
  void asserting(const ast::Assert& statement) override { assertion = &statement; }
  void storing(Value object, std::string_view name, Value value) override;
  void storing_item(Value object, Value index, Value value) override;
  void updated(Value old, Value result) override { policy->on_update(old, result); }
  Value as_tensor(Value number) override;
  Value joined(Value first, Value second) override;

  eval::Interpreter& in;
  const Request& request;
  Policy* policy = nullptr;
  Manner manner;
  /// Older objects were there before the traced call.
  uint32_t first_serial = 0;
  /// The traced call has changed one of those, other than a tensor.
  bool has_changed_state = false;
  Span first_change;
  /// It has called an argument that no call supplies, which may have filled any table.
  bool has_called_assumed = false;
  /// Stands for the operators that have written into older tensors, which a graph always keeps.
  uint64_t effects = 0;

  Symbols symbols;
  /// The tensor whose `shape` each of these tuples of unknown length is.
  FlatMap<const void*, Value> shapes;
  /// Sizes that are not known. A loop over one is taken to run.
  PointerSet sizes;
  /// The fingerprints of the tests that `torch._check` has settled.
  std::unordered_set<uint64_t> checks;
  /// The attribute that each list of a module is.
  FlatMap<const void*, eval::Member> stored_lists;
  std::map<std::pair<uint32_t, std::string>, AttributeUse> attribute_uses;

  std::vector<Frame> chain;
  const ast::Assert* assertion = nullptr;

  Outcome outcome;
  /// How many choices came before the first certain refusal.
  std::optional<size_t> choices_before_refusal;
};

// For policies.

/// Calls the subject, or anything else, as the tracer does.
Value call_traced(Run& run, Value callee, const eval::Arguments& inputs);
/// Goes on with a call that `Policy::on_call` was asked about.
Value enter(Run& run, Value callee, const eval::Arguments& arguments);
/// Calls it as plain Python: the tracer sees nothing of what it does.
Value call_plainly(Run& run, Value callee, const eval::Arguments& arguments);
/// The `ctx` of an `autograd.Function`, and a run of its `forward`.
Value function_context(eval::Interpreter& in);
Value apply_function(eval::Interpreter& in, eval::Class& function, Value context,
                     const eval::Arguments& arguments);

void refuse(Run& run, Span span, std::any facts, std::string condition = {});
void warn(Run& run, Span span, std::any facts);
void doubt(Run& run, std::string reason, Span span = {});
/// Records a doubt if this is an `Unknown` that no assumption explains. Gives the value back.
Value doubt_if_unknown(Run& run, Value value);

/// Null for a number that is a constant to the tracer.
inline const Symbol* symbol_of(const Run& run, Value value) { return run.symbols.find(value); }
/// The symbol that a number is, or that the contents of a tensor are.
std::optional<Symbol> symbol_in(const Run& run, Value value);
/// A new number of the symbol's type.
Value make_symbol(Run& run, const Symbol& symbol);
/// The same number, as a constant.
Value plain_number(Run& run, Value number);
Sources sources_of(const Run& run, const eval::Tensor& tensor);
/// Equal for values that the tracer's graph computes in the same way.
uint64_t graph_of(const Run& run, Value value);
/// Nothing for a size that is a constant.
std::optional<Symbol> size_of(const Run& run, const eval::Tensor& tensor, int64_t axis);
/// Whether an operator that may ask about its sizes is given one that hangs on contents.
bool takes_unknown_size(const Run& run, const eval::Operation& operation);

/// What these values hold, through lists, tuples and slices.
Values leaves_of(std::span<const Value> values);
inline Values leaves_of(std::initializer_list<Value> values) {
  return leaves_of(std::span(values));
}
Values leaves_of(const eval::Arguments& arguments);

/// The changes so far that a later call would read. The rest are scratch variables.
std::vector<StateChange> lasting_changes(const Run& run);

// inputs.cpp

/// The `forward` of a module, or the function itself. Null if it is not the user's.
const eval::Function* function_of(Value subject);
/// Those of that function which a caller fills.
std::span<const ast::Parameter> parameters_for(Value subject);
/// Stand-ins for the samples, or else inputs that fit the signature. Each argument's span is that
/// of its parameter, if it has one.
eval::Arguments traced_inputs(Run& run);
/// Where the subject returns this value, or the request's call if it has no source.
Span place_of_result(const Run& run, Value subject, Value result);
/// The items of a list or tuple, or the values of a dict.
std::vector<Value> parts_of(Value container);

// For the engine.

/// Tells the policy. True if the tracer goes on with a symbol.
bool report_read(Run& run, const Symbol& symbol, Demand demand, bool is_of_tensor = false);
/// The same symbol, once we no longer know which it is.
Symbol widened(Symbol symbol);

/// One operator that the tracer records.
struct Step {
  /// Which sizes of the first operand are those of the result.
  enum class Keeps : uint8_t { None, First, All };

  std::string_view name;
  Values operands;
  /// Those of the result.
  Sources sources;
  Keeps keeps = Keeps::None;
  /// The sizes that it made have this serial number or a later one.
  uint32_t first_serial = 0;
};

/// What a result is computed from if it reads the contents of all these.
Sources sources_of(Run& run, const Values& operands);
void report_operands(Run& run, const Values& operands);
/// Gives a new tensor its sources, its symbols and its place in the graph.
void record(Run& run, const Step& step, eval::Tensor& result);
/// The step writes into a tensor that is already there.
void record_change(Run& run, const Step& step, eval::Tensor& target);
/// Says that the result's unknown size is how many elements `selector` picks.
void mark_selection(Run& run, const Step& step, eval::Tensor& result, Sources selector,
                    bool is_first_axis, double most = INFINITY);
/// A use has shown that an unannotated parameter is a tensor.
void confirm_tensor(Run& run, eval::Tensor& tensor);

/// Calls a function of Python or NumPy.
Value call_python(Run& run, eval::External& callee, const eval::Arguments& arguments);
/// Calls a function, method or layer of torch.
Value call_torch(Run& run, eval::External& callee, const eval::Arguments& arguments);

void note_read(Run& run, const eval::Instance& module, std::string_view name);
/// A method that changes a list or a dict is called.
void note_container_change(Run& run, Value container);

}  // namespace scriptlint::tracing
