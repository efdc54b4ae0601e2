#pragma once

#include <cstdint>
#include <optional>

#include <span>
#include "analyzer/eval/interpreter.h"

namespace scriptlint::eval {

/// The moment at which running code hands something to a compiler, or to a stage after one.
struct CompilerCall {
  enum class Stage : uint8_t {
    Script,
    /// `torch.export.export`.
    Export,
    Trace,
    /// `torch.compile`.
    Compile,
    /// A TensorFlow graph is written out, or given to TVM. The subject is the call's `GraphValue`.
    Graph,
    // The rest take what an earlier call gave as its `result`.
    SaveForLite,
    OptimizeForMobile,
    Freeze,
    Save,
    /// A field is read from what a traced module has returned.
    ReadField,
  };
  /// Which of a tracer's ways in was taken.
  enum class Api : uint8_t { Plain, TraceModule, Onnx };

  Stage stage = Stage::Script;
  /// Any value, an `Unknown` too.
  Value subject = nullptr;
  /// What the call returns to the running code.
  Value result = nullptr;
  /// The call or decorator; for a `ScriptModule`, the call of its class.
  Span span;
  /// It is a `ScriptModule`, which compiles itself when `__init__` returns.
  bool is_construction = false;
  const Arguments* arguments = nullptr;
  /// What `__prepare_scriptable__` raised.
  std::optional<Raised> raised;
  /// The inputs that a tracer is to run the subject on. Null if they are not known.
  const Arguments* samples = nullptr;
  Api api = Api::Plain;
  /// The samples come with a later call that has the same `result`, if the program makes one.
  bool awaits_samples = false;
};

/// Tells whoever judges the run. Gives the call's `result`.
Value announce(Interpreter& in, const CompilerCall& compiler_call);
/// Remembers that torch has made a type for this module's class.
void note_compiled(Interpreter& in, Value subject);

/// A public name that makes an entry. The evaluator's models, the search of a file's text and the
/// search of its tree all go by this one table.
struct EntryCall {
  enum class Form : uint8_t {
    Function,
    /// Called on an object whose class only evaluation can tell.
    Method,
    /// Each instance of a subclass is an entry.
    BaseClass,
  };
  std::string_view name;
  CompilerCall::Stage stage = CompilerCall::Stage::Script;
  Form form = Form::Function;
  /// Null where the model of the class or package announces the call.
  Value (*handler)(Interpreter&, const Arguments&) = nullptr;
};

std::span<const EntryCall> entry_calls();

}  // namespace scriptlint::eval
