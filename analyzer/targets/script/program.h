#pragma once

#include <any>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/eval/values/value.h"
#include "analyzer/targets/script/compiler.h"
#include "analyzer/targets/script/findings/origin.h"
#include "analyzer/torch/feature.h"
#include "analyzer/types/relations.h"

namespace scriptlint::syntax {
struct Fragment;
}

namespace scriptlint::torch {
class Release;
}

namespace scriptlint::script {

/// Findings with one cause are one mistake, so only the first is kept.
struct Cause {
  Span span;
  std::string name;

  explicit operator bool() const { return span || !name.empty(); }
  bool operator==(const Cause&) const = default;
};

struct Report {
  Finding finding;
  Cause cause;
  /// The compiler would meet the reports in this order.
  size_t order = 0;
  /// It only goes wrong when Python is the caller.
  bool needs_python_caller = false;
};

/// One piece of compilation: a function, or the declaration of a class or a module. A unit is
/// compiled once, and what it found counts for an entry only if that entry reaches it.
struct Unit {
  struct Edge {
    const Unit* target = nullptr;
    Span span;
    bool is_certain = true;
    /// How many reports the unit had made by then.
    size_t reports_before = SIZE_MAX;
    bool may_be_folded = false;
  };

  /// Its place in `Program::units`.
  size_t index = 0;
  /// The latest `Program::call` that has met it.
  size_t call = 0;
  std::string name;
  Span header;
  /// The whole definition.
  Span span;
  /// Several for an overloaded function.
  std::vector<Signature> signatures;
  /// Its signature is refused, so calls are not held against it.
  bool accepts_any_call = false;
  /// Tensor parameters whose default is None.
  std::vector<std::string> none_defaults;
  bool has_result_annotation = false;
  Origin result_origin;
  /// See `EntryPoint`.
  Span certain_raise;
  bool is_finished = false;
  /// A module's roots only get their defaults once they are all compiled.
  bool lacks_defaults = false;

  /// An attribute that it has used as more than a test, and whose type is only a guess.
  std::string_view guessed_attribute;

  std::list<Report> reports;
  std::vector<Doubt> doubts;
  std::vector<Use> uses;
  std::vector<Pitfall> pitfalls;
  std::vector<Edge> edges;
  /// The exception classes that its `raise` statements name.
  std::vector<const eval::Object*> raised;
};

struct ClassType;
struct ModuleType;

/// A module instance. Its unit holds what is wrong with this instance alone.
struct DeclaredModule {
  ModuleType* type = nullptr;
  Unit* unit = nullptr;
};

/// An attribute of one of the user's Python modules, whose value has become a constant.
struct FrozenRead {
  const eval::Object* module = nullptr;
  std::string name;
  Span place;
};

/// Everything that a call of `torch.jit.script` compiles, and what it keeps from earlier calls.
struct Program {
  Program(eval::Interpreter& interpreter, const ScriptOptions& options);
  ~Program();

  Unit& add_unit(std::string name, Span header = {});

  eval::Interpreter& interpreter;
  const ScriptOptions options;
  const torch::Release& release;

  std::deque<Unit> units;
  std::map<const eval::Object*, Unit*> functions;
  std::map<const eval::Class*, std::unique_ptr<ClassType>> classes;
  /// The first of each file and name that this call has met.
  std::map<std::pair<const SourceFile*, std::string>, const eval::Class*> named_tuples;
  /// The distinct types that the instances of each class have, in the order they were made.
  std::map<const eval::Class*, std::vector<std::unique_ptr<ModuleType>>> module_types;
  FlatMap<const void*, DeclaredModule> instances;
  std::vector<std::unique_ptr<syntax::Fragment>> fragments;
  /// Those that belong to no unit, such as an ignored function's.
  std::deque<Signature> signatures;
  std::deque<std::vector<Signature>> overload_sets;
  std::vector<TypedName> typed_names;
  std::vector<FrozenRead> frozen_reads;

  // See reuse.h.
  size_t call = 0;
  std::map<const eval::Class*, std::vector<std::unique_ptr<ModuleType>>> earlier_types;
  /// `eval::Interpreter::patches` when the last call ended.
  uint64_t patches = 0;
  /// Some unit would come out otherwise for another subject.
  bool hangs_on_subject = false;

  size_t reports_made = 0;
  size_t steps = 0;
  int depth = 0;
};

/// Thrown when a program is too large or too deep to check.
struct OverBudget {
  OverBudget(std::string reason, Span place)
      : doubt{std::move(reason), place, Doubt::Kind::ExhaustedBudget} {}
  Doubt doubt;
};

/// Counts one step, and one level of depth while it lives.
class Nesting {
 public:
  Nesting(Program& program, Span place);
  ~Nesting() { --program_.depth; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  Program& program_;
};

/// Where findings go.
struct Context {
  Program& program;
  Unit& unit;
  /// The compiler may drop the code at hand unread, so a refusal in it is only a doubt.
  bool is_speculative = false;
  /// It is compiled, but folding constants may then remove it.
  bool may_be_folded = false;
  /// The annotations at hand are those that Python has evaluated, and not their source.
  bool has_evaluated_annotations = false;

  bool has(torch::Feature feature) const;
  Conversions conversions() const;
};

/// Makes refusals into doubts while it lives.
class Speculation {
 public:
  explicit Speculation(Context& context, bool is_on = true)
      : context_(context), was_on_(context.is_speculative), is_on_(is_on) {
    if (is_on) context.is_speculative = true;
  }
  ~Speculation() {
    if (is_on_) context_.is_speculative = was_on_;
  }
  Speculation(const Speculation&) = delete;
  Speculation& operator=(const Speculation&) = delete;

 private:
  Context& context_;
  bool was_on_;
  bool is_on_;
};

/// The compiler refuses the code at `span`. Null if that is not certain.
Report* refuse(Context& context, Span span, std::any facts, Cause cause = {});
/// The code compiles, and then goes wrong.
void warn(Context& context, Span span, std::any facts, Cause cause = {});
/// As `warn`, but only if the function turns out to be one that Python calls.
void warn_python_callers(Context& context, Span span, std::any facts);
/// Refuses the code if this release lacks the feature.
bool require(Context& context, torch::Feature feature, Span span);

void doubt(Context& context, std::string reason, Span span);
/// Passes on the evaluator's doubt, unless the value is an assumed argument.
void doubt(Context& context, const eval::Unknown& value, Span place);

void note_use(Context& context, Use::Kind kind, Span span);
void note_pitfall(Context& context, Pitfall::Kind kind, Span span, std::string_view name = {});
/// Notes a pitfall if the value is a Tensor, and the compiler converts it to this type.
void note_conversion(Context& context, const Typed& value, const Type& target);
/// The code at `span` makes the compiler compile `target`.
void reach(Context& context, const Unit& target, Span span);
/// Whether the unit, or one that it certainly reaches, has a refusal.
bool is_refused(const Unit& unit);

}  // namespace scriptlint::script
