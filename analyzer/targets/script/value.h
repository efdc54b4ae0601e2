#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analyzer/targets/script/findings/names.h"
#include "analyzer/types/signature.h"

namespace scriptlint::eval {
struct Object;
}

namespace scriptlint::torch {
struct Function;
}

/// What an expression stands for at compile time. Only `Data` exists when the program runs; the
/// others can be named, called or looped over, and no more.
namespace scriptlint::script {

struct ModuleType;
struct Report;
struct Unit;
struct Value;

using Constant = std::variant<std::monostate, bool, int64_t, std::string_view>;

struct Data : Typed {
  /// A literal or a constant attribute. A variable forgets that it was given one.
  bool is_constant = false;
  /// The constant's value, where it matters and we know it.
  Constant constant;
  bool is_empty_list = false;
};

struct ModuleRef {
  ModuleType* type = nullptr;
};

/// Items that are known one by one, so that a loop over them is unrolled.
struct Unrolled {
  std::vector<Value> items;
  /// It is a `zip` or `enumerate`, not a tuple.
  bool is_iterator = false;
  /// The items only show what the real ones are like.
  bool has_assumed_length = false;
};

/// A `range`, or a `zip` or `enumerate` over lists.
struct Iterator {
  Data element;
};

/// `children`, `items` and the like, before they are called.
struct ModuleView {
  Unrolled result;
};

struct Callable {
  enum class Role : uint8_t { Compiled, Operator, Ignored, Unused, PythonObject, Interface };
  std::span<const Signature> signatures;
  Role role = Role::Compiled;
  const Unit* unit = nullptr;
  const torch::Function* library = nullptr;
  /// `x` in `x.relu`.
  std::optional<Data> receiver;
  /// The public name of a library's function.
  std::string name;
  /// A Python function with no types gives as many Tensors as its caller unpacks.
  bool result_follows_targets = false;
};

/// A function that the compiler handles itself, such as `len` or `torch.jit.annotate`.
struct Builtin {
  std::string_view name;
};

/// A Python module, class or global, which has no TorchScript type.
struct PythonObject {
  eval::Object* object = nullptr;
  /// A script class in its own methods, before Python has bound its name. It can only be called.
  bool is_unbound = false;
};

/// A function that is already refused. A call adds its arguments to the report, for the fix.
struct RefusedFunction {
  Report* report = nullptr;
};

/// A `slice(...)`, an exception, or the result of `print`.
struct Transient {
  NotAValue::What what;
};

struct Value : std::variant<Data, ModuleRef, Unrolled, Iterator, ModuleView, Callable, Builtin,
                            PythonObject, RefusedFunction, Transient> {
  using variant::variant;

  /// Null for a value of another kind.
  template <class T>
  const T* as() const {
    return std::get_if<T>(this);
  }

  /// We cannot tell what it is, or its error is already reported.
  bool is_unknown() const {
    return as<RefusedFunction>() || (as<Data>() && as<Data>()->type.is_unknown());
  }
};

inline Data data(Type type, Span span, Origin origin = {}) {
  return {{span, std::move(type), origin}};
}
inline Data data(TypeKind kind, Span span) { return data(Type(kind), span); }
inline Data unknown(Span span) { return data(Type(), span); }

}  // namespace scriptlint::script
