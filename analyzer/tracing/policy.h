#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/outcome/outcome.h"
#include "analyzer/tracing/demand.h"
#include "analyzer/tracing/request.h"

/// `torch.jit.trace`, `torch.export` and `torch.compile` all run Python on stand-ins for tensors.
/// So does this engine. It follows what each value hangs on, and reports events. A target is a
/// `Policy` that says which of them its tracer refuses, and which it freezes.
namespace scriptlint::tracing {

using eval::Value;
using eval::Values;
struct Run;

/// A number or bool that the tracer does not treat as a constant. Its value may yet be known.
struct Symbol {
  /// What is computed from several is of the last of their kinds.
  enum class Kind : uint8_t {
    /// A size that no input changes. Only a tracer whose sizes are tensors has these.
    FixedSize,
    /// Likewise, a size that follows from those of the inputs.
    InputSize,
    /// One that is declared dynamic.
    DeclaredSize,
    /// How many elements are selected, as by a mask.
    SelectionSize,
    Contents,
  };
  struct Bounds {
    double low = 0;
    double high = 0;
  };

  Kind kind = Kind::Contents;
  /// Where it is taken from a tensor, where the selection is made, or the `Dim`.
  Span origin;
  /// Those of the tensor that it is taken from, or that makes the selection.
  Sources sources;
  /// False when we lost track, and it may as well be a plain number.
  bool is_certain = true;
  /// The name of a `Dim`.
  std::string_view dimension;
  /// Set for a size itself, and not for what is computed from one.
  std::optional<Bounds> bounds;
  TensorFacts::Element element = TensorFacts::Element::Int;
  /// Equal for the contents of tensors that are computed alike.
  uint64_t computation = 0;

  bool hangs_on_contents() const { return kind >= Kind::SelectionSize; }
};

/// Python wants the value of a symbol, or the contents of a tensor.
struct Read {
  Symbol symbol;
  Demand demand = Demand::Branch;
  Span span;
  bool is_of_tensor = false;
  /// For an assertion: it tests nothing else, and its message is at most a literal.
  bool is_plain_assertion = false;
  bool has_message = false;

  Tested tested() const {
    if (symbol.element != TensorFacts::Element::Bool) return Tested::Other;
    return is_of_tensor ? Tested::Mask : Tested::Bool;
  }
};

/// A call of a function, method or layer of a library.
struct LibraryCall {
  /// The full public name: "torch.Tensor.view", "torch.nn.LSTM", "random.random".
  std::string_view name;
  const eval::Arguments& arguments;
  /// Null for what is not torch's.
  const eval::Operation* operation = nullptr;
};

/// An attribute of a module that the traced code changes for later calls to read.
struct StateChange {
  eval::Member before;
  Span span;
  std::vector<Frame> chain;
  /// The call itself read the old value.
  bool is_read_first = false;
};

/// What the running code can see of its tracer.
struct Manner {
  /// Then `torch.jit.is_tracing()` is true.
  bool sizes_are_tensors = false;
  bool is_compiling = false;
  bool is_exporting = false;
  bool is_dynamo = false;
  bool is_for_onnx = false;
};

/// One tracer's part in one run. Each event happens at `Interpreter::here`.
class Policy {
 public:
  explicit Policy(Run& traced) : run(traced) {}
  virtual ~Policy() = default;
  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;

  /// Makes the inputs, has them traced with `call_traced`, and checks the result.
  virtual void trace() = 0;
  /// The traced code has raised. True if that is the tracer's doing, and has been reported.
  virtual bool explains(const eval::Raised& /*raised*/) { return false; }

  /// True if the tracer goes on with a symbol. Otherwise Python gets a plain value.
  virtual bool on_read(const Read& read) = 0;
  /// Python tests a value that is neither of those.
  virtual void on_plain_test(Value /*value*/, Span /*test*/) {}
  /// Gives the call's result, or null to let it go ahead.
  virtual Value on_library_call(const LibraryCall& /*call*/) { return nullptr; }
  /// The same for a function, a class, a module, or an `autograd.Function` that is applied.
  virtual Value on_call(Value /*callee*/, const eval::Arguments& /*arguments*/) { return nullptr; }
  /// An operator is recorded with this tensor among its operands.
  virtual void on_operand(eval::Tensor& /*operand*/) {}
  /// An operator has made this tensor.
  virtual void on_result(eval::Tensor& /*result*/) {}
  /// A tensor is part of an index. `is_read` is false for a slice's bound, and in an assignment.
  virtual void on_index(const eval::Tensor& /*index*/, bool /*is_read*/) {}
  virtual void on_attribute(Value /*object*/, std::string_view /*name*/) {}
  /// Comes before the attribute is set.
  virtual void on_store(Value /*object*/, std::string_view /*name*/, Value /*value*/) {}
  /// An augmented assignment has made `result` of `old`.
  virtual void on_update(Value /*old*/, Value /*result*/) {}
  /// No sample is given, and a parameter is annotated with this class of the user's.
  virtual void on_assumed_instance(const eval::Class& /*cls*/) {}

 protected:
  Run& run;
};

using PolicyMaker = std::function<std::unique_ptr<Policy>(Run&)>;

/// A tracer follows the one path that its samples take. Where we cannot tell which that is, this
/// follows each, with a policy of its own. The subject is left as it was.
Outcome follow_paths(eval::Interpreter& in, const Request& request, const PolicyMaker& make_policy);

}  // namespace scriptlint::tracing
