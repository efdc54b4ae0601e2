#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include "analyzer/eval/interpreter.h"

/// The Python values that the compiler has no type for. It sees each as an `Opaque`.
namespace scriptlint::eval {

struct Set final : Opaque {
  Set() { type_name = "set"; }
  /// Its members are the keys.
  Dict* members = nullptr;
  bool is_frozen = false;
};

struct Range final : Opaque {
  Range() { type_name = "range"; }
  int64_t start = 0;
  int64_t step = 1;
  int64_t length = 0;
  /// The bound that is not known, if any.
  Value open = nullptr;
};

struct Slice final : Opaque {
  Slice() { type_name = "slice"; }
  Value lower = nullptr;
  Value upper = nullptr;
  Value step = nullptr;
};

/// What iterating over a value gives.
struct Items {
  std::vector<Value> values;
  /// Set when their number is not known, to the value that is the cause. `values` then only shows
  /// what they are like.
  Value open = nullptr;
};

/// A generator, which has already run to its end, or the result of `zip`, `keys` and the like.
struct Iterator final : Opaque {
  Iterator() { type_name = "generator"; }
  Items items;
  size_t position = 0;
  /// A view of a dict can be iterated again and again.
  bool is_view = false;
  /// Gives the items of an iterator that never ends.
  std::function<Value(size_t)> endless;
};

struct Array final : Opaque {
  Array() { type_name = "numpy.ndarray"; }
  TensorFacts contents;
};

/// An object that a library made, such as a `functools.partial` or a dataclass field.
struct Native : Opaque {
  Native() { is_native = true; }
  /// Empty if it cannot be called.
  std::function<Value(const Arguments&)> call;
  Members attributes;
  /// As a member of a class, it takes `self` as a function does.
  bool is_method = false;
};

struct Partial final : Native {
  Value function = nullptr;
  Arguments fixed;
};

/// `staticmethod` or `classmethod` around something that is not a plain function.
struct StaticMethod final : Opaque {
  StaticMethod() { type_name = "staticmethod"; }
  Value callable = nullptr;
  bool takes_class = false;
};

/// The call of a `contextlib.contextmanager`, which `with` makes around its body.
struct PendingContext final : Opaque {
  PendingContext() { type_name = "contextlib._GeneratorContextManager"; }
  Function* generator = nullptr;
  Arguments arguments;
  /// Once `__enter__` has run it up to its `yield`: runs the rest. See language/contexts.h.
  std::function<void(const Raised*)> resume;
};

struct Super final : Opaque {
  Super() { type_name = "super"; }
  Class* after = nullptr;
  Value self = nullptr;
};

/// `globals()`, or the `__dict__` of a module or a function. Its items are the attributes of
/// `owner`.
struct Namespace final : Opaque {
  Namespace() { type_name = "mappingproxy"; }
  Value owner = nullptr;
};

/// Null for a value of another type.
template <class T>
T* opaque_as(Value value) {
  if (!value->is<Opaque>()) return nullptr;
  // Both tests are much quicker than `dynamic_cast`. In one program, a type has one `type_info`.
  if constexpr (std::is_same_v<T, Native>) {
    return value->as<Opaque>()->is_native ? static_cast<T*>(value) : nullptr;
  } else {
    static_assert(std::is_final_v<T>);
    return &typeid(*value) == &typeid(T) ? static_cast<T*>(value) : nullptr;
  }
}

/// An object such as a device, a tensor's dtype or bytes, which we cannot tell from others of its
/// type.
bool is_vague(Value value);
/// A set, or a view of a dict.
bool is_set_like(Value value);

Iterator* make_iterator(Interpreter& in, Items items);
Native* make_native(Interpreter& in, std::string type_name,
                    std::function<Value(const Arguments&)> call = {});
BoundMethod* bind_method(Interpreter& in, Value function, Value self);
/// What a decorator of torch makes of a function. `module` is the one that defines the wrapper.
Function* library_wrapper(Interpreter& in, Function& inner, std::string_view module);

/// A new object with the same fields and origin.
template <class T>
T* shallow_copy(Interpreter& in, const T& original) {
  T* const copy = in.make<T>();
  const uint32_t serial = copy->serial;
  *copy = original;
  copy->serial = serial;
  copy->is_imported = in.is_importing;
  return copy;
}

/// A tuple's or list's items, whether or not they are complete. Null for any other value.
inline const std::vector<Value>* items_of(const Object& value) {
  if (const auto* tuple = value.as<Tuple>()) return &tuple->items;
  return value.is<List>() ? &value.as<List>()->items : nullptr;
}

/// The payload of an instance of a subclass of `dict`, `str` or the like; otherwise the value.
inline Value unwrap(Value value) {
  const auto* const instance = value->as<Instance>();
  return instance && instance->payload ? instance->payload : value;
}

// Each is empty or null for a value that is of another type or is not known. A bool is an int, and
// an int a number.
inline std::optional<int64_t> int_of(Value value) {
  value = unwrap(value);
  if (const auto* integer = value->as<Int>()) return integer->value;
  if (const auto* boolean = value->as<Bool>()) return boolean->value;
  return std::nullopt;
}
inline std::optional<double> number_of(Value value) {
  if (const auto* real = unwrap(value)->as<Float>()) return real->value;
  if (const auto integer = int_of(value)) return static_cast<double>(*integer);
  return std::nullopt;
}
inline const std::string* text_of(Value value) {
  const auto* const text = unwrap(value)->as<Str>();
  return text && text->value ? &*text->value : nullptr;
}
/// The items of a list or tuple of known length.
inline const std::vector<Value>* sequence_of(Value value) {
  value = unwrap(value);
  if (const auto* list = value->as<List>()) return list->is_complete ? &list->items : nullptr;
  if (const auto* tuple = value->as<Tuple>()) return tuple->is_complete ? &tuple->items : nullptr;
  return nullptr;
}

inline bool is_number(Value value) {
  return value->is<Int>() || value->is<Float>() || value->is<Bool>();
}
inline bool is_absent(Value value) { return value == nullptr || value->is<None>(); }
bool is_external(Value value, std::string_view name);
/// Null unless it is an instance of `nn.Module`.
inline Instance* as_module(Value value) {
  auto* const instance = value->as<Instance>();
  return instance && instance->cls->is_module ? instance : nullptr;
}
/// Null unless it is a tensor or a NumPy array.
TensorFacts* contents_of(Value value);

/// "builtins.int", "torch.Tensor": the name under which the type's methods are listed.
std::string_view qualified_type_name(const Object& value);

}  // namespace scriptlint::eval
