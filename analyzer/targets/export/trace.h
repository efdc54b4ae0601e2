#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/outcome/outcome.h"
#include "analyzer/targets/export/findings.h"

/// One run of `forward` as torch.export makes it: on tensors that have shapes but no contents.
/// The evaluator runs the Python, and a `Trace` notes which values export would not know.
namespace scriptlint::targets {

using eval::Value;

/// A number or bool that is a symbol to export.
struct Symbol {
  enum class Source : uint8_t { Contents, SizeOfSelection, DeclaredSize };
  struct Bounds {
    double low = 0;
    double high = 0;
  };

  Source source = Source::Contents;
  /// Where it is taken from a tensor, where the selection is made, or the `Dim`.
  Span origin;
  /// False when we lost track, and it may as well be a plain number.
  bool is_certain = true;
  /// The name of a `Dim`.
  std::string dimension;
  /// Set for a size itself, and not for what is computed from one.
  std::optional<Bounds> bounds;
  TensorFacts::Element element = TensorFacts::Element::Int;
};

/// What export knows of a tensor.
struct Provenance {
  /// An operation gives the last of its operands' in this order.
  enum class Data : uint8_t {
    /// A single number that `forward` itself writes down. The default mode computes with it.
    Literal,
    /// A global or a plain attribute, which the default mode can read but not test.
    Stored,
    /// We cannot tell whether it is one of those.
    Unsure,
    /// An unannotated parameter that no use has yet shown to be a tensor at all.
    Guessed,
    /// An input, a parameter, a buffer, or what is computed from one.
    Hidden,
  };

  Data data = Data::Hidden;
  Span origin;
  bool is_mask = false;
  /// The `.data` that it is, which the default mode takes for a constant with no contents.
  Span raw_data;
  /// The sizes that are symbols, by axis.
  std::map<int64_t, Symbol> axes;
  /// Set when any other size may be a symbol too.
  std::optional<Symbol> stray_size;
};

/// How `forward` has used an attribute of a module.
struct AttributeUse {
  bool is_read_first = false;
  bool is_read_later = false;
  /// The report on its first change.
  std::optional<Finding> change;
};

/// A finding, and how many choices the run had made when it got there.
struct Sighting {
  Finding finding;
  size_t choices = 0;
};

struct Trace final : eval::Observer {
  Trace(eval::Interpreter& interpreter, bool strict);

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

  eval::Interpreter& in;
  bool is_strict = false;
  /// Older objects were there before the run.
  uint32_t first_serial = 0;

  std::unordered_map<Value, Symbol> symbols;
  std::unordered_map<Value, Provenance> tensors;
  /// The tensor whose `shape` each of these tuples is.
  std::unordered_map<Value, Value> shapes;
  /// Sizes of tensors. A loop over one is taken to run.
  std::unordered_set<Value> sizes;
  /// The fingerprints of the tests that `torch._check` has settled.
  std::unordered_set<uint64_t> checks;
  /// The attribute that each list of a module is.
  std::unordered_map<Value, eval::Member> stored_lists;
  std::map<std::pair<uint32_t, std::string>, AttributeUse> attribute_uses;

  std::vector<Frame> chain;
  const ast::Assert* assertion = nullptr;
  bool is_in_scripted_module = false;

  std::vector<Sighting> sightings;
  std::vector<Doubt> doubts;
};

// trace.cpp

/// Calls it as plain Python: the trace sees nothing of what it does.
Value call_plainly(Trace& trace, eval::Object& callee, const eval::Arguments& arguments);

void refuse(Trace& trace, Span span, std::any facts, std::string condition = {});
void doubt(Trace& trace, std::string reason, Span span);
/// Records a doubt if this is an `Unknown` that no assumption explains. Gives the value back.
Value doubt_if_unknown(Trace& trace, Value value);

/// Null for a value that export knows.
const Symbol* symbol_of(const Trace& trace, Value value);
/// A new number of the symbol's type.
Value make_symbol(Trace& trace, const Symbol& symbol);
/// What export knows of a tensor.
Provenance& facts_of(Trace& trace, Value tensor);
/// The symbol that a number is, or that reading a tensor's contents gives. Nothing if it is known.
std::optional<Symbol> read(Trace& trace, Value value);

/// Python needs the symbol's value at `span`. `is_followed_in_strict` says that strict mode does
/// not.
void demand(Trace& trace, const Symbol& symbol, Demand need, Span span,
            bool is_followed_in_strict = false);

// tensors.cpp

/// Each tensor and number in these values, and in the containers among them.
std::vector<Value> leaves_of(const std::vector<Value>& values);
std::vector<Value> leaves_of(const eval::Arguments& arguments);

/// An operation is recorded on these values.
void check_raw_data(Trace& trace, const std::vector<Value>& operands);

/// Which of its operands' axes a result keeps.
enum class Kept : uint8_t { None, First, All };
/// The facts of a tensor that is computed from these operands.
Provenance computed_from(Trace& trace, const std::vector<Value>& operands, Kept kept);
/// The size of a selection that is made here.
Symbol selection_size(const Trace& trace);
/// Nothing for a size that export knows.
std::optional<Symbol> size_of(Trace& trace, Value tensor, int64_t axis);
/// Marks the sizes in `shape`, the evaluator's tuple for this tensor.
Value shape_of(Trace& trace, Value tensor, Value shape);

// python_calls.cpp

/// Calls a function of Python or NumPy.
Value call_python(Trace& trace, eval::External& callee, const eval::Arguments& arguments);

// torch_calls.cpp

/// Calls a function, method or layer of torch.
Value call_torch(Trace& trace, eval::External& callee, const eval::Arguments& arguments);
/// The `apply` of a subclass of `torch.autograd.Function`.
Value autograd_apply(Trace& trace, eval::Class& function);

// state.cpp

void note_read(Trace& trace, const eval::Instance& module, std::string_view name);
/// A method that changes a list is called.
void note_list_change(Trace& trace, Value list);
/// To be called when the run is over.
void report_lost_state(Trace& trace);

// boundary.cpp

/// The inputs that a call of `torch.export.export` gives to `forward`, which may be null.
eval::Arguments sample_inputs(Trace& trace, const eval::Function* forward,
                              const eval::Arguments& call);
/// Inputs that fit the parameters of `function` after the first `skipped`.
eval::Arguments assumed_inputs(Trace& trace, const eval::Function* function, size_t skipped);
void check_result(Trace& trace, const eval::Function* forward, Value result, Span otherwise);

}  // namespace scriptlint::targets
