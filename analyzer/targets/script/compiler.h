#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/eval/library/torch/compiled_members.h"
#include "analyzer/outcome/outcome.h"
#include "analyzer/types/signature.h"

namespace scriptlint::eval {
class Interpreter;
struct Object;
}  // namespace scriptlint::eval

namespace scriptlint::script {

struct ScriptOptions {
  /// The schemas that the user declared for `torch.ops`.
  std::span<const Signature> custom_operators;
  /// The file whose names' types are wanted, for an editor's hover.
  const SourceFile* record_types_in = nullptr;
  /// As `torch.jit.trace` has it: only the exported methods are compiled, and what they call.
  bool skips_forward = false;
};

/// A construct in compiled code that scripts, but that a later stage may refuse.
struct Use {
  enum class Kind { With, Fork, ClassConstruction, PythonCall, EnumValue, InterfaceCall };
  Kind kind = Kind::With;
  Span span;
  std::vector<Frame> chain;
};

/// A construct that compiles, and that fails if the model is saved, loaded or given certain values.
struct Pitfall {
  enum class Kind { PythonCall, NoneDefault, NonAsciiName, TensorAsInt, TensorAsNumber };
  Kind kind = Kind::PythonCall;
  Span span;
  /// That of the callee, parameter or function.
  std::string name;
};

/// A function, or a method of the top module, that callers of the compiled model can call.
struct EntryPoint {
  Signature signature;
  /// The header of its definition.
  Span span;
  /// A `raise`, or a call of an `@unused` function, that every call reaches.
  Span certain_raise;
};

struct TypedName {
  Span span;
  std::string type;
};

struct ScriptResult {
  Outcome outcome;
  std::vector<Use> uses;
  std::vector<EntryPoint> entry_points;
  std::vector<TypedName> typed_names;
  /// Only those in code that is certainly kept.
  std::vector<Pitfall> pitfalls;
  /// Set for a module.
  std::optional<eval::CompiledMembers> members;
};

struct Program;

/// Stands in for `torch.jit.script`. Later calls use again what earlier ones compiled, where
/// reuse.h allows it.
class Compiler {
 public:
  Compiler(eval::Interpreter& interpreter, const ScriptOptions& options);
  ~Compiler();

  /// What the compiler would do with a function, a class or a module instance.
  ScriptResult script(eval::Object& subject, Span call);

 private:
  eval::Interpreter& interpreter_;
  ScriptOptions options_;
  std::unique_ptr<Program> program_;
};

}  // namespace scriptlint::script
