#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/library/torch/compiled_members.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/types/signature.h"

/// What `torch.jit.script` and `torch.jit.trace` give back, as the Python code around it sees it.
/// It is a copy of the original, so that we can still run it, and a record says what it has lost.
namespace scriptlint::eval {

struct Compiled {
  enum class Form : uint8_t {
    Scripted,
    /// A subclass of `ScriptModule`, which stays the Python object that it is.
    Legacy,
    /// A traced module that exports methods. It keeps its attributes, as a scripted one does.
    TracedWithExports,
    Traced,
    /// What a call of one of these has returned.
    Result,
  };

  Form form = Form::Scripted;
  /// What the compiler call gave. The others are made from it.
  Value first = nullptr;
  /// What this one is a copy of. For a result, the named tuple that it would be in Python, or null.
  Value source = nullptr;
  /// It is a submodule of `first`, or of what is made from that.
  bool is_part = false;

  // Each is nowhere for a stage that it has not been through.
  Span frozen_at;
  Span optimized_at;
  Span saved_at;
  /// What freezing was told to keep. Nothing if that is not known.
  std::optional<std::vector<std::string>> preserved;

  // Whoever judges the compiler call fills these in, if it is sure of them.
  std::optional<CompiledMembers> members;
  /// That of a traced function, or of a traced module's `forward`.
  std::optional<Signature> traced_signature;

  bool is_traced() const { return form == Form::Traced || form == Form::TracedWithExports; }
};

inline bool is_compiled_instance(const Object& value) {
  const auto* const instance = value.as<Instance>();
  return instance && (instance->is_scripted || instance->is_traced);
}

/// Null unless it is compiled, and we have seen how.
Compiled* compiled_record(Interpreter& in, const Object& value);
/// Does nothing on a release where the life of a compiled object was not studied.
void note_compiled_form(Interpreter& in, Value value, Compiled record);
/// The form that tracing gives a module.
Compiled::Form traced_form_of(const Instance& module);

/// Tells whoever judges the run that the program fails here, and raises as torch does. `facts` is
/// one of the structs in misuses.h.
[[noreturn]] void fail_compiled(Interpreter& in, const Compiled& record, Span span, std::any facts,
                                std::string exception);

/// Python calls a function, or a module's method. `run` evaluates it as Python code.
Value call_compiled(Interpreter& in, Value callee, std::string_view method,
                    const Arguments& arguments, const std::function<Value()>& run);
/// `torch.jit.is_scripting`.
Value is_scripting(Interpreter& in, const Arguments& arguments);

/// The class of torch's that Python sees in place of the user's. Null if it sees the user's.
Class* compiled_class(Interpreter& in, const Instance& module);
/// Nothing where it is as on the Python module. Null for an attribute that is gone.
std::optional<Value> compiled_attribute(Interpreter& in, Instance& module, std::string_view name);
/// To be called for an attribute that is missing. It fails if compiling is to blame.
void blame_missing_attribute(Interpreter& in, Value object, std::string_view name);
/// To be called before a container of modules is indexed or looped over.
void check_container(Interpreter& in, const Instance& container);

// archives.cpp

/// The program writes something to this path or buffer that is not followed. It may be null.
void note_overwritten(Interpreter& in, Value file);
/// What `torch.load` gives for a file that the program has written. Null for any other.
Value load_saved(Interpreter& in, const Arguments& arguments);

}  // namespace scriptlint::eval
