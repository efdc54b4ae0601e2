#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/outcome/doubt.h"
#include "analyzer/source/flat_map.h"
#include "analyzer/syntax/ast.h"
#include "analyzer/tensors/tensor_facts.h"
#include "analyzer/torch/argument_kind.h"

namespace scriptlint::torch {
struct Layer;
struct Symbol;
}  // namespace scriptlint::torch

/// Python's values as the evaluator knows them. All are owned by their `Interpreter`.
namespace scriptlint::eval {

enum class Kind : uint8_t {
  Unknown,
  None,
  Bool,
  Int,
  Float,
  Str,
  Tuple,
  List,
  Dict,
  Tensor,
  Opaque,
  Function,
  BoundMethod,
  Property,
  Class,
  Instance,
  Module,
  External,
  Generic,
  JitAttribute,
};

/// A required argument that no call supplies.
struct Assumption {
  std::string parameter;
  Span span;
};

struct Object {
  Kind kind = Kind::Unknown;
  /// An import made it, so it may serve many runs.
  bool is_imported = false;
  /// Not zero when it is, or is computed from, the default of an input. See explore/inputs.h.
  uint16_t input = 0;
  /// Counts up as objects are made.
  uint32_t serial = 0;
  /// For a value that is not known: equal for equal computations, on every run of the code.
  uint64_t fingerprint = 0;
  /// The expression or definition that made it. It stays as the value is passed around.
  Span origin;
  /// Set when it is, or is computed from, an argument that no call supplies.
  const Assumption* assumption = nullptr;

  virtual ~Object() = default;

  template <class T>
  bool is() const {
    return kind == T::object_kind;
  }
  /// Null for an object of another kind.
  template <class T>
  T* as() {
    return is<T>() ? static_cast<T*>(this) : nullptr;
  }
  template <class T>
  const T* as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }
};
using Value = Object*;

template <Kind K>
struct ObjectOf : Object {
  static constexpr Kind object_kind = K;
  ObjectOf() { kind = K; }
};

/// Not even its type is known. With an `assumption`, it is taken to be what its use calls for.
struct Unknown : ObjectOf<Kind::Unknown> {
  Doubt doubt;
  /// The statement that should have made it raised an exception.
  bool is_raised = false;
  /// It was picked by an unknown name or key from this object, at any depth. Null if it was not.
  Value whole = nullptr;
};
struct None : ObjectOf<Kind::None> {};

// In these four, an empty `value` means that only the type is known.
struct Bool : ObjectOf<Kind::Bool> {
  std::optional<bool> value;
  /// It comes from comparing a NumPy integer, and is no bool to the compilers.
  bool is_numpy = false;
  /// The unknown whose comparison made it. That may be a tensor or an array, and this a mask.
  const Unknown* compared = nullptr;
};
struct Int : ObjectOf<Kind::Int> {
  std::optional<int64_t> value;
  /// A NumPy integer computes like an int, but is not one to the compiler.
  bool is_numpy = false;
};
struct Float : ObjectOf<Kind::Float> {
  std::optional<double> value;
  /// It is the very object `math.inf`.
  bool is_math_inf = false;
};
struct Str : ObjectOf<Kind::Str> {
  std::optional<std::string> value;
};

struct Class;
struct ClassFacts;

/// A name bound in a class or on an instance.
struct Member {
  enum class Role : uint8_t { Plain, Parameter, Buffer, Submodule };
  std::string name;
  Value value = nullptr;
  /// The statement or call that last set it.
  Span assigned_at;
  Role role = Role::Plain;
  /// That of the name. `Members` sets it.
  uint32_t hash = 0;
};

/// Members in the order in which they were first set.
class Members {
 public:
  Members() = default;
  Members(std::initializer_list<Member> members);

  /// Members may be changed or removed here, but only `add` and `set` add one.
  std::vector<Member> all;

  const Member* find(const HashedName& name) const {
    return (filter_ & bits_of(name.hash)) == bits_of(name.hash) ? search(name) : nullptr;
  }
  Member* find(const HashedName& name) {
    return const_cast<Member*>(std::as_const(*this).find(name));
  }
  /// For a name that is not there yet.
  void add(Member member);
  void add(const HashedName& name, Value value, Span assigned_at, Member::Role role);
  /// A name that is already there keeps its position.
  void set(Member member);
  bool erase(std::string_view name);

 private:
  static uint64_t bits_of(uint32_t hash) {
    return uint64_t{1} << hash % 64 | uint64_t{1} << hash / 64 % 64;
  }
  const Member* search(const HashedName& name) const;

  /// A Bloom filter of the names, since most lookups pass through classes that lack them.
  uint64_t filter_ = 0;
};

struct Tuple : ObjectOf<Kind::Tuple> {
  std::vector<Value> items;
  /// False when the length is not known, and `items` only shows what they are like.
  bool is_complete = true;
  /// The class of a named tuple.
  Class* cls = nullptr;
};
struct List : ObjectOf<Kind::List> {
  std::vector<Value> items;
  bool is_complete = true;
};
struct Dict : ObjectOf<Kind::Dict> {
  struct Item {
    Value key;
    Value value;
  };
  std::vector<Item> items;
  bool is_complete = true;
  /// Why it is not complete, where that is known, as for a file that was not read.
  const Unknown* gap = nullptr;
  std::string_view type_name = "builtins.dict";
  /// It was made empty during an import, so other imports may be what fills it.
  bool may_be_registry = false;
  /// For `__dict__` and `_modules`: the instance that writes go through to.
  Value owner = nullptr;
  Member::Role owner_role = Member::Role::Plain;
  /// What a `defaultdict` calls for a missing key.
  Value default_factory = nullptr;
  /// Positions in `items` by the key's hash; kept only for a large dict.
  HashIndex index;
};

/// Itself if it is an unknown, or the one that leaves a dict incomplete. May be null.
inline const Unknown* unknown_behind(const Object& value) {
  return value.is<Dict>() ? value.as<Dict>()->gap : value.as<Unknown>();
}

struct Tensor : ObjectOf<Kind::Tensor> {
  bool is_parameter = false;
  /// Made by `nn.Buffer`, so assigning it registers a buffer.
  bool is_buffer = false;
  /// A lazy layer has yet to give it a shape.
  bool is_uninitialized = false;
  TensorFacts contents;
};

/// A value of a known Python type that has no shape above: "set", "range", "numpy.ndarray",
/// "functools.partial", and also "torch.device", "torch.dtype" and "complex".
struct Opaque : ObjectOf<Kind::Opaque> {
  std::string type_name;
  /// It is a `Native`, or derives from that.
  bool is_native = false;
};

struct Scope;

struct Function : ObjectOf<Kind::Function> {
  /// What a `torch.jit` decorator asked for.
  enum class Marking : uint8_t { None, Export, Ignore, Unused, Overload, ScriptMethod };
  enum class Binding : uint8_t { Instance, Static, Class };

  std::string name;
  /// One of these two, or neither for a wrapper that torch made, as in `@torch.no_grad()`.
  const ast::FunctionDef* definition = nullptr;
  const ast::Lambda* lambda = nullptr;
  Scope* scope = nullptr;
  /// The class whose body defines it.
  Class* owner = nullptr;
  /// One for each parameter; null where there is no default.
  std::vector<Value> defaults;
  /// Set by `functools.wraps`. The compiler reads that function's source with this one's globals.
  Function* wrapped = nullptr;
  /// The decorator that gave it back in place of `wrapped`, if one did.
  Span decorated_at;
  /// For a static or class method: what `staticmethod` or `classmethod` was given.
  Function* unbound = nullptr;
  /// For a wrapper that torch made: the module whose globals it has.
  std::string wrapper_module;
  /// The declarations that `torch.jit._overload` or `_overload_method` made for it.
  std::vector<Function*> overloads;
  Marking marking = Marking::None;
  Binding binding = Binding::Instance;
  /// It is the result of `torch.jit.script` or `script_if_tracing`.
  bool is_scripted = false;
  /// It comes from a file with `from __future__ import annotations`.
  bool has_string_annotations = false;
  /// What code has set on the function object.
  Members attributes;
};

struct BoundMethod : ObjectOf<Kind::BoundMethod> {
  Value function = nullptr;
  Value self = nullptr;
};
struct Property : ObjectOf<Kind::Property> {
  Function* getter = nullptr;
  Function* setter = nullptr;
  Function* deleter = nullptr;
};

struct Class : ObjectOf<Kind::Class> {
  /// Bare for the user's classes; the public dotted name for a library's ("torch.nn.Module").
  std::string name;
  /// Null for a library's class and for the result of `namedtuple(...)`.
  const ast::ClassDef* definition = nullptr;
  /// Where the class statement ran.
  Scope* scope = nullptr;
  const torch::Layer* layer = nullptr;
  /// What real installations say of a library's class. May be null.
  const ClassFacts* facts = nullptr;
  /// Null for `type`.
  Class* metaclass = nullptr;
  /// `object` is left out of both, and the class itself is first in `mro`.
  std::vector<Class*> bases;
  std::vector<Class*> mro;
  /// Its direct subclasses, as keys. Null for a library's class.
  Dict* subclasses = nullptr;
  /// What `register` has made its virtual subclasses.
  std::vector<Class*> registered;
  /// `__name__`, `__module__` and the like, where code has set them. They are not inherited.
  Members identity;
  /// Its own, not those it inherits. An enum's are its members, as instances with a `value`.
  Members members;
  /// Its own annotations: each a `Str` under `from __future__ import annotations`.
  Members annotations;
  /// The fields of a named tuple or dataclass, with their defaults or null.
  Members fields;
  /// For one of torch's layers: what `layer_method` has given for each name.
  mutable NameMap<Value> layer_methods;
  bool is_library = false;
  /// It is `nn.Module`, or derives from it.
  bool is_module = false;
  /// It has a `__getattribute__`, which every read of an attribute goes through.
  bool intercepts_reads = false;
  bool is_named_tuple = false;
  bool is_dataclass = false;
  /// Decorated with `torch.jit.script`, `interface` or `ignore`.
  bool is_scripted = false;
  bool is_interface = false;
  bool is_ignored = false;
  /// It is registered with torch's pytree, so export can take its instances apart.
  bool is_pytree_node = false;
  /// A decorator that we could not follow may have changed or replaced it.
  bool has_escaped = false;
  /// Set when a base class, decorator or metaclass is not understood.
  std::optional<Doubt> doubt;

  /// Takes a library class's public name: "torch.nn.ModuleList", "enum.Enum".
  bool derives_from(std::string_view library_class) const;
  /// Looks through the user's classes in `mro`, in order.
  const Member* find(const HashedName& member) const;
};

/// Equal for two values that the `forward` of one of torch's layers treats alike.
struct ArgumentType {
  torch::ArgumentKind kind;
  std::string_view class_name;
  bool operator==(const ArgumentType&) const = default;
};

struct Instance : ObjectOf<Kind::Instance> {
  struct Hook {
    /// A function or a callable instance.
    Value callable = nullptr;
    Span registered_at;
    bool is_pre_hook = false;
    /// Its key in `_forward_hooks` or `_forward_pre_hooks`.
    int64_t id = 0;
    bool takes_keywords = false;
  };
  /// One of `torch.nn.utils.parametrizations`, which computes a tensor whenever that is read.
  struct Parametrization {
    std::string_view function;
    std::string tensor;
    Span registered_at;
  };
  /// A constructor argument with which torch's own `forward` of this layer does not compile.
  struct BadArgument {
    std::string parameter;
    Value value = nullptr;
    /// The argument in the call that built the layer.
    Span span;
    /// The type that would compile, or empty.
    std::string expected;
  };

  Class* cls = nullptr;
  /// A container's children are submodules named "0", "1" and so on, or by their keys.
  Members attributes;
  std::vector<Hook> hooks;
  std::vector<Parametrization> parametrizations;
  /// Where a backward hook was registered, if it has one.
  Span backward_hook;
  std::vector<BadArgument> bad_arguments;
  /// Each attribute that the constructor of one of torch's layers set, with its type then.
  std::vector<std::pair<std::string_view, ArgumentType>> built_attributes;
  /// A container whose length hangs on an assumption: its children only show what they are like.
  bool has_assumed_length = false;
  /// The result of `torch.jit.script` or `torch.jit.trace`, which is not compiled again.
  bool is_scripted = false;
  bool is_traced = false;
  /// One of torch's layers, which now takes and gives quantized tensors.
  bool is_quantized = false;
  /// The dict, list, tuple, str or number that an instance of a subclass of one of these holds.
  Value payload = nullptr;
  /// What was assigned to its `__dict__`, which then stands in for `attributes`.
  Dict* assigned_dict = nullptr;
  /// Set when it may have attributes that we do not know of.
  std::optional<Doubt> doubt;
  /// Code that we could not follow may have changed even those that we know.
  bool has_escaped = false;
  /// Its refusals are not certain: a callback or a hook may change it, or it may have been picked
  /// by an unknown name or index, and then changed or dropped.
  bool may_be_mended = false;
};

/// A module whose source we read. Its names are reached through the `Interpreter`.
struct Module : ObjectOf<Kind::Module> {
  std::string name;
  Scope* globals = nullptr;
};

struct Model;

/// A module, function, class or constant of torch, NumPy or the standard library, by its public
/// name: "torch.nn.functional.relu", "typing.List", "builtins.len", "torch.ops.aten.add".
/// A subclass of `nn.Module` is a `Class` instead.
struct External : ObjectOf<Kind::External> {
  std::string name;
  /// Null when the release's data does not list it.
  const torch::Symbol* symbol = nullptr;
  /// What a call of it does, if the table in library/library.h says.
  const Model* model = nullptr;
  /// For a method of one of torch's layers.
  const torch::Layer* layer = nullptr;
  /// Null unless it is a class that the data lists.
  const ClassFacts* facts = nullptr;
  /// A stand-in may define it.
  bool may_have_stand_in = false;

  // What lookups have found, so that they are not repeated.
  mutable Class* as_class = nullptr;
  /// The positions of its attributes in `LibraryState::values`.
  NameMap<size_t> attributes;
};

/// `List[int]` or `Final[bool]`. `A | B` has the base "types.UnionType".
struct Generic : ObjectOf<Kind::Generic> {
  std::string base;
  std::vector<Value> arguments;
};

/// `torch.jit.Attribute(value, annotation)`.
struct JitAttribute : ObjectOf<Kind::JitAttribute> {
  Value value = nullptr;
  Value annotation = nullptr;
};

}  // namespace scriptlint::eval
