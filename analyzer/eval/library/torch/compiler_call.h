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
    /// A TensorFlow graph is written out, or given to TVM. The subject is the call's `GraphValue`.
    Graph,
    // These three take what an earlier `Script` gave as its `result`.
    SaveForLite,
    OptimizeForMobile,
    Freeze,
  };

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
};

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
