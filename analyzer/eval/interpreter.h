#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "analyzer/eval/values/value.h"
#include "analyzer/source/small_vector.h"
#include "analyzer/torch/release.h"

namespace scriptlint {
class Project;
}

namespace scriptlint::eval {

/// A few values, while one step works on them.
using Values = SmallVector<Value, 8>;

struct Argument {
  Value value = nullptr;
  /// The expression in the call. For one spread from `*args` or `**kwargs`, the value's origin.
  Span span;
  /// Empty for a positional argument.
  std::string_view name;
};

struct Arguments {
  SmallVector<Argument, 4> positional;
  SmallVector<Argument, 4> keywords;
  Span call;
  /// The value of unknown length that was spread into the call, if any: a parameter that seems
  /// to be left out may have come from it.
  Value open_spread = nullptr;

  /// The argument for the parameter at `index` called `name`. Null if it was left out.
  const Argument* find(size_t index, std::string_view name) const;
  Value get(size_t index, std::string_view name = {}) const;
  Value keyword(std::string_view name) const;
  size_t size() const { return positional.size(); }
  /// Gives up if there is no such argument: the call may have a form that the model lacks.
  Value operator[](size_t index) const {
    return index < size() ? positional[index].value : named_at(index);
  }
  Value named_at(size_t index) const;

  Arguments with_first(Value first) const;
  Arguments without_first() const;
};

/// A Python exception on its way up.
struct Raised {
  /// Such as "ValueError"; for a user's class, its own name.
  std::string type;
  std::string message;
  Span span;
  /// The exception object, when a `raise` statement made one.
  Value exception = nullptr;
  /// Not zero when it is a compiler's refusal, which it then tells from the run's others.
  size_t refusal = 0;
  /// Code that we cannot see raised it, so any handler may be the one for it.
  bool has_unknown_type = false;
};

/// Evaluation has met a gap in our models, or has run out of a budget. Python would do neither, so
/// Python code cannot catch it.
struct CannotEvaluate {
  Doubt doubt;
  /// The path is one that no real run takes, such as a recursion without end.
  bool is_dead_end = false;
};

/// See budget.h.
struct Budget {
  uint64_t steps = 0;
  uint64_t step_limit = 0;
  int nesting = 0;
};

class Checkpoint;
struct Frames;
struct LibraryState;
struct ModuleTable;
struct Path;

/// One run of Python code: its heap, its imported modules and its budgets. Not for sharing
/// between threads.
class Interpreter {
 public:
  /// `version` is what `torch.__version__` says; `release` supplies the facts.
  Interpreter(const Project& project, const torch::Release& release, torch::Version version);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  const Project& project() const { return project_; }
  const torch::Release& release() const { return release_; }
  torch::Version version() const { return version_; }

  // Each part of the interpreter keeps its own state, which only its header opens.
  Budget& budget() { return budget_; }
  Frames& frames() { return *frames_; }
  ModuleTable& modules() { return *modules_; }
  LibraryState& libraries() { return *libraries_; }
  Path& path() { return *path_; }

  /// The expression being evaluated. It becomes the origin of each new value.
  Span here;
  /// The body of an imported module is running.
  bool is_importing = false;
  /// The innermost, or null. See values/trail.h.
  Checkpoint* checkpoint = nullptr;
  /// Counts the changes to a class, a function or a global after it was made.
  uint64_t patches = 0;
  /// The lowest serial number among the objects that were changed since a loop last reset it.
  uint32_t oldest_changed = UINT32_MAX;

  /// The serial number that the next object gets.
  uint32_t next_serial() const { return next_serial_; }
  /// A copy that lives as long as the interpreter.
  std::string_view intern(std::string_view name);

  template <class T>
  T* make() {
    // libc++ aligns a `std::function` more strictly than the objects around it.
    size_t size = sizeof(T) + alignof(T) - alignof(Object);
    void* place = allocate(size);
    if constexpr (alignof(T) > alignof(Object)) std::align(alignof(T), sizeof(T), place, size);
    T* const made = new (place) T;
    made->origin = here;
    made->serial = next_serial_++;
    made->is_imported = is_importing;
    if constexpr (!is_plain<T>) to_destroy_.push_back(made);
    return made;
  }

  // An empty optional makes a value of which only the type is known.
  None* none();
  Bool* boolean(std::optional<bool> value);
  Int* integer(std::optional<int64_t> value);
  Float* real(std::optional<double> value);
  Str* string(std::optional<std::string> value);
  Str* string_of(std::string_view text);
  Tuple* tuple(std::vector<Value> items);
  List* list(std::vector<Value> items);
  Tensor* tensor(TensorFacts contents = {});
  Tensor* parameter(TensorFacts contents = {});
  Opaque* opaque(std::string type_name);
  /// `reason` is a clause in the user's terms: "`yaml` is not installed".
  Unknown* unknown(std::string reason);
  Unknown* unknown_because(Doubt doubt);
  /// An unknown that is computed from `cause`, and so shares its doubt and assumption.
  Unknown* unknown_from(const Object& cause);

  /// Counts work and memory against the budgets. Throws `CannotEvaluate`.
  void spend(uint64_t steps);

 private:
  static constexpr size_t bytes_per_step = 32;

  template <class T>
  T* make_sequence(std::vector<Value>&& items);

  /// It holds no memory of its own, so its destructor need not run.
  template <class T>
  static constexpr bool is_plain =
      std::is_same_v<T, None> || std::is_same_v<T, Bool> || std::is_same_v<T, Int> ||
      std::is_same_v<T, Float> || std::is_same_v<T, BoundMethod>;

  void* allocate(size_t size) {
    // Only counted here: the `Unknown` that reports an exhausted budget must still be made.
    budget_.steps += size / bytes_per_step;
    if (size > unused_.size()) add_block();
    return std::exchange(unused_, unused_.subspan(size)).data();
  }
  void add_block();

  const Project& project_;
  const torch::Release& release_;
  torch::Version version_;
  /// Objects lie in blocks of one size, which the next interpreter gets back from malloc still
  /// warm.
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::span<std::byte> unused_;
  std::vector<Object*> to_destroy_;
  uint32_t next_serial_ = 0;
  NameTable<std::unique_ptr<std::string>> names_;

  Budget budget_;
  std::unique_ptr<Frames> frames_;
  std::unique_ptr<ModuleTable> modules_;
  std::unique_ptr<LibraryState> libraries_;
  std::unique_ptr<Path> path_;
};

// Python's own operations. They happen at `Interpreter::here`, and throw `Raised` or
// `CannotEvaluate`.

/// Only for an exception that Python certainly raises here, since the user's code may catch it.
[[noreturn]] void raise(Interpreter& in, std::string type, std::string message);
/// For what we cannot follow, where no `Unknown` can stand for the result.
[[noreturn]] void give_up(Interpreter& in, std::string reason);

/// Calls a function or a class.
Value call(Interpreter& in, Value callee, const Arguments& arguments);
Value call(Interpreter& in, Value callee, std::span<const Value> positional);
inline Value call(Interpreter& in, Value callee, std::initializer_list<Value> positional) {
  return call(in, callee, std::span(positional));
}

Value get_attribute(Interpreter& in, Value object, const HashedName& name);
/// On a module instance, a parameter or a module gets its role as `nn.Module.__setattr__` gives it.
void set_attribute(Interpreter& in, Value object, const HashedName& name, Value value);
/// Sets an attribute with this role, as `register_buffer` and its kin do. `value` may be None.
void register_member(Interpreter& in, Instance& module, const HashedName& name, Value value,
                     Member::Role role);

/// Python's `bool(value)`, or nothing when that is not known.
std::optional<bool> known_truth(Interpreter& in, Value value);
/// Python's `bool(value)`. When that is not known, this run takes one side and another the other.
bool truth(Interpreter& in, Value value);

Value binary(Interpreter& in, ast::BinaryOp op, Value left, Value right);
/// Gives a `Bool`, whose value may not be known.
Value compare(Interpreter& in, ast::CompareOp op, Value left, Value right);

/// Tells that a use calls for this kind, as a layer's size calls for an `Int`. An argument that
/// no call supplies is then assumed to be one. It does nothing for any other value.
void expect_kind(Interpreter& in, Value value, Kind kind);

}  // namespace scriptlint::eval
