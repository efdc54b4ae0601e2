#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/torch/feature.h"
#include "analyzer/types/signature.h"

namespace scriptlint::torch {

struct Version {
  int major = 0;
  int minor = 0;

  /// From "2.1", "2.1.2" or "2.1.2+cu121".
  static std::optional<Version> parse(std::string_view text);
  std::string str() const;
  auto operator<=>(const Version&) const = default;
};

struct Layer;

/// A function or method that the compiler builds from torch's Python source.
struct Function {
  /// Several when it is overloaded; with a `dispatch_flag`, the one for False and the one for True.
  std::vector<Signature> signatures;
  /// The bool parameter that picks the signature, and so must be a constant.
  std::string dispatch_flag;
  /// With two flags, as `torch.unique` has, the signature is number `first + 2 * second`.
  std::string second_dispatch_flag;
  /// The compiler's message, when it refuses every call.
  std::string refusal;
  /// It is not compiled but called back in Python, as an `@ignore`d function is. With no signature
  /// it takes any number of Tensors. An unknown result is as many Tensors as the caller unpacks.
  bool is_python_call = false;
  /// A layer's method has the signature `variant` when this bool attribute of the layer is true.
  std::string variant_attribute;
  Signature variant;

  /// False when it exists, but we could not learn what the compiler makes of it.
  bool is_known() const { return !signatures.empty() || !refusal.empty() || is_python_call; }
};

struct Method {
  std::string name;
  Function function;
};

/// What a dotted name of torch, NumPy or the standard library is, as the compiler sees it.
struct Symbol {
  enum class Kind {
    Module,
    /// Bound to the operator `operator_name`. If that has no overloads, as with `torch.Tensor`
    /// and `torch.finfo`, a call is refused.
    Operator,
    /// Compiled from Python, or refused: see `function`.
    Function,
    /// Written in C and unknown to the compiler, so a call is refused.
    NativeFunction,
    /// A value of type `type`. A dtype or a layout is an int.
    Constant,
    /// A subclass of `nn.Module`: see `layer`.
    Layer,
    /// A class that compiles, such as `torch.no_grad`, or a NamedTuple such as `PackedSequence`.
    /// `function` is its constructor, which may be refused, and `type` the type of an instance.
    ScriptClass,
    /// A class that the compiler tries to compile and refuses: see `function.refusal`.
    RefusedClass,
    /// Any other class or callable object. A call to it is a call back into Python, or is
    /// refused: see `function`.
    PythonCallable,
    /// Any other object. It has no TorchScript type.
    Object,
    /// It exists, but what the compiler makes of it is not known.
    Unknown,
  };

  Kind kind = Kind::Object;
  /// The public name, the same for all aliases: "torch.nn.Conv2d" for
  /// `torch.nn.modules.conv.Conv2d`.
  std::string name;
  std::string operator_name;
  Function function;
  Type type;
  const Layer* layer = nullptr;
  /// For a module: whether all its attributes are listed, so that one not found does not exist.
  /// It says nothing of names such as `__file__`.
  bool is_complete = false;
  bool is_class = false;
  bool is_exception = false;
  /// For a constant that is not a plain value, "torch.dtype" or the like; for an object, its class.
  std::string python_type;
  /// The value of an int, bool or float constant, where it is the same on every machine.
  std::optional<int64_t> int_value;
  std::optional<double> float_value;
  std::vector<Method> methods;

  /// A method of a `ScriptClass`, or null.
  const Function* method(std::string_view method_name) const;
};

/// What one release of torch knows. Decoded on first use, and safe to share between threads.
class Release {
 public:
  /// Takes its facts about modules from `for_modules`.
  Release(Version version, Version for_modules);
  ~Release();

  Version version() const { return version_; }
  bool has(Feature feature) const;

  /// The overloads of "aten::add" in matching order, then those that the compiler defines itself.
  std::span<const Signature> overloads(std::string_view operator_name) const;
  /// Follows aliases at every dot. Null when the name is not listed.
  const Symbol* find(std::string_view dotted_name) const;

  /// The type of `x.shape`, `x.T` and the like. Null when a Tensor has no such property.
  const Type* tensor_property(std::string_view name) const;
  /// The operator behind a cast such as `x.float()` or `x.type(dtype)`. Empty for any other name.
  std::string_view tensor_cast(std::string_view name) const;
  /// Whether `torch.Tensor` has this attribute in Python, whether or not it compiles.
  bool is_eager_tensor_attribute(std::string_view name) const;

  /// Whether this method of `nn.Module` only raises once the module is scripted.
  bool is_refused_when_scripted(std::string_view method) const;
  /// Whether a saved module with a member of this name cannot be loaded.
  bool is_reserved_word(std::string_view name) const;

 private:
  struct Decoded;

  /// Like `find`, for a name whose module is written in full.
  const Symbol* find_member(std::string_view name) const;
  const Layer* layer(std::string_view name) const;

  Version version_;
  Version for_modules_;
  std::unique_ptr<Decoded> decoded_;
};

/// Every release that has data, oldest first.
std::span<const Release* const> known_releases();

/// The release itself when it has data; otherwise its nearest older and newer neighbours.
std::vector<const Release*> releases_judging(Version version);

/// Parses "ns::name.overload(Tensor x, int n=1) -> Tensor". Empty when it is malformed.
std::optional<Signature> parse_schema(std::string_view text);

}  // namespace scriptlint::torch
