#pragma once

#include <compare>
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
  /// The compiler's message, when its source does not compile.
  std::string refusal;
};

/// What a dotted name of torch, NumPy or the standard library is, as the compiler sees it.
struct Symbol {
  enum class Kind {
    Module,
    /// Bound to the operator `operator_name`.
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
    /// `function` is its constructor and `type` the type of an instance.
    ScriptClass,
    /// A class that the compiler tries to compile and refuses: see `function.refusal`.
    RefusedClass,
    /// Any other class or callable object. A call to it is a call back into Python.
    PythonCallable,
    /// Any other object. It has no TorchScript type.
    Object,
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
  bool is_complete = false;
};

/// What one release of torch knows. Decoded on first use, and safe to share between threads.
class Release {
 public:
  Version version() const;
  bool has(Feature feature) const;

  /// The overloads of "aten::add" in matching order, then those that the compiler defines itself.
  std::span<const Signature> overloads(std::string_view operator_name) const;
  /// Follows aliases at every dot. Null when the name is not listed.
  const Symbol* find(std::string_view dotted_name) const;

  /// The type of `x.shape`, `x.T` and the like. Null when a Tensor has no such property.
  const Type* tensor_property(std::string_view name) const;
  /// The operator behind a cast such as `x.float()`. Empty for any other name.
  std::string_view tensor_cast(std::string_view name) const;
  /// Whether `torch.Tensor` has this attribute in Python, whether or not it compiles.
  bool is_eager_tensor_attribute(std::string_view name) const;
};

/// Every release that has data, oldest first.
std::span<const Release* const> known_releases();

/// The release itself when it has data; otherwise its nearest older and newer neighbours.
std::vector<const Release*> releases_judging(Version version);

/// Parses "ns::name.overload(Tensor x, int n=1) -> Tensor". Empty when it is malformed.
std::optional<Signature> parse_schema(std::string_view text);

}  // namespace scriptlint::torch
