#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/source/name_map.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint::eval {

/// A step is one expression or statement, or about 32 bytes of memory.
namespace limits {
/// For one statement at the top of a file, or one call that stands in for a missing caller.
constexpr uint64_t steps_per_statement = 3'000'000;
constexpr uint64_t steps_per_run = 7'000'000;
constexpr int call_depth = 200;
/// Calls, statements, expressions and data together. It bounds our own stack.
constexpr int nesting = 2'000;
}  // namespace limits

/// A loop whose number of rounds is not known. Its body runs once for each kind of item.
struct OpenLoop {
  /// The value whose length is not known. Null outside such a loop.
  Value cause = nullptr;
  /// Objects older than this outlive a round.
  uint32_t first_serial = 0;
};

class Observer;
struct GraphValue;

/// What an `Interpreter` keeps beside its heap.
struct State {
  Path path;
  std::function<void(const CompilerCall&)> on_compiler_call;
  Observer* observer = nullptr;
  /// Every call into TensorFlow or TVM so far.
  std::vector<const GraphValue*> graph_calls;

  uint64_t steps = 0;
  uint64_t step_limit = limits::steps_per_run;
  uint32_t next_serial = 0;
  int nesting = 0;
  /// Counts the changes to a class, a function or a global after it was made.
  uint64_t patches = 0;

  /// The scope of the innermost call expression, for `super()`, `locals()` and `globals()`.
  Scope* calling_scope = nullptr;
  OpenLoop open_loop;
  /// The functions that are running, outermost first.
  std::vector<const Function*> call_stack;
  /// What `contained` last gave for work that failed. It may say why a call was not reached.
  Unknown* last_failure = nullptr;
  /// The exception that the innermost `except` block is handling.
  const Raised* handled = nullptr;
  /// A `try` block is running, so a missing name or module may be expected.
  bool is_trying = false;
  /// The body of an imported module is running.
  bool is_importing = false;
  /// A branch on an unknown value throws `Undecided` rather than taking a side.
  bool is_speculating = false;
  /// The choices on which modules' globals hang. A path that differs in one needs new globals.
  std::vector<Choice> import_choices;
  /// As `Path::solutions`, for what those choices imply.
  std::unordered_map<uint64_t, Value> import_solutions;
  /// As `Path::compiled_modules`, for the imports, which serve many runs.
  std::vector<Instance*> compiled_by_imports;

  /// By path, and in the order in which they were first named.
  std::unordered_map<std::string, SourceModule*> modules_by_path;
  std::vector<SourceModule*> modules;
  NameMap<Value> library_values;
  /// The models that have no name in Python, by their names in our table.
  NameMap<Value> unnamed_models;
  NameMap<Class*> library_classes;
  /// Null for a name that is no builtin.
  std::unordered_map<std::string_view, Value> builtins;
  /// The `External` of each of our models that has been asked for.
  std::unordered_map<const void*, Value> handlers;
  std::unordered_set<std::string> registry_keys_sought;
  /// A dict of the environment variables that the program itself has set. Null until it is needed.
  Value environment = nullptr;

  std::vector<std::unique_ptr<Scope>> captured_scopes;
  /// Those of finished calls, kept for their memory.
  std::vector<std::unique_ptr<Scope>> spare_scopes;
  std::vector<Arguments> spare_arguments;
  std::vector<std::unique_ptr<syntax::Fragment>> fragments;
  std::deque<Assumption> assumptions;
  std::unordered_set<std::string> names;

  /// A copy that lives as long as the interpreter.
  std::string_view intern(std::string_view name) { return *names.emplace(name).first; }
};

/// Gives a variable another value until the end of the block.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value) : variable_(variable), saved_(variable) {
    variable = value;
  }
  ~Override() { variable_ = saved_; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T saved_;
};

/// One step, and one level of recursion until the end of the block. Throws `Exhausted`.
class Nesting {
 public:
  explicit Nesting(Interpreter& in) : state_(in.state()) {
    if (++state_.steps > state_.step_limit || state_.nesting >= limits::nesting) give_up(in);
    ++state_.nesting;
  }
  ~Nesting() { --state_.nesting; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  [[noreturn]] static void give_up(Interpreter& in);

  State& state_;
};

Unknown* note_failure(Interpreter& in, const Raised& raised);
Unknown* note_failure(Interpreter& in, const Exhausted& exhausted);

/// Runs `work` with a budget of its own. What raises or runs out gives an `Unknown` that says so.
template <class Work>
Value contained(Interpreter& in, const Work& work, uint64_t steps = limits::steps_per_statement) {
  State& state = in.state();
  const Override limit(state.step_limit, std::min(state.step_limit, state.steps + steps));
  const Override place(in.here, in.here);
  try {
    return work();
  } catch (const Raised& raised) {
    return note_failure(in, raised);
  } catch (const Exhausted& exhausted) {
    return note_failure(in, exhausted);
  }
}

}  // namespace scriptlint::eval
