#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "analyzer/eval/interpreter.h"

namespace scriptlint {
struct Finding;
}

namespace scriptlint::eval {

struct Compiled;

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
    Load,
    /// Python calls it, or one of its methods.
    Call,
    /// The program does with it what torch certainly refuses.
    Fail,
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

  /// For a later stage: what has become of the subject by now, if that is known. For `Save`, `Load`
  /// and `Call`, `result` is the object in that state.
  const Compiled* held = nullptr;
  /// For `Call`. Empty for a function.
  std::string_view method;
  /// For `Fail`.
  const Finding* failure = nullptr;
};

/// Tells whoever judges the run. Gives the call's `result`.
Value announce(Interpreter& in, const CompilerCall& compiler_call);
/// The same for a later stage, whose first argument is the compiled object.
void announce_later_stage(Interpreter& in, CompilerCall::Stage stage, const Arguments& arguments);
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
