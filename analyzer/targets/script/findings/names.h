#pragma once

#include <string>

#include "analyzer/targets/script/findings/origin.h"

/// Names that do not resolve, and Python objects that compiled code cannot use.
namespace scriptlint::script {

struct UndefinedName {
  enum class Why {
    NeverBound,
    /// It is first set at `cause`, inside a loop.
    SetInLoop,
    /// It is bound at `cause`, inside a branch, to a module or a function.
    BoundInBranch,
  };
  std::string name;
  Why why = Why::NeverBound;
  Span cause;
};

/// A global is looked up in the module of a decorator's wrapper, where it is missing or another
/// thing.
struct HiddenByDecorator {
  std::string name;
  Span decorator;
};

/// Set in one arm of an `if` and read after it. The finding is on the `if`.
struct PossiblyUndefined {
  std::string name;
  Typed assigned;
  bool is_missing_from_else = true;
  Span read;
};

/// A global, closed-over or class-level Python value is used in compiled code.
struct GlobalValue {
  std::string name;
  std::string python_type;
  /// The expression that made the value.
  Span value;
};

/// Something that can be named or called, but not stored, passed or compared.
struct NotAValue {
  enum class What { Function, Class, PythonModule, Iterator, Slice, Exception, PrintResult };
  What what;
};

/// A module or function is bound to a name of an outer block, or the other way round.
struct ReboundInBranch {
  std::string name;
  Span first_bound;
};

/// Compiled code names a function or class that is outside TorchScript.
struct UnsupportedFunction {
  enum class Why {
    /// Written in C, as are most of NumPy and the builtins.
    Native,
    /// A function of torch with no operator behind it, such as `torch.finfo`.
    NoOperator,
    /// Its own source does not compile: see `detail`.
    Refused,
    /// A class that cannot be instantiated in compiled code, such as `Variable`.
    Class,
    /// `apply` of an `autograd.Function`.
    AutogradFunction,
    /// A class such as `type` or `reversed`, which is called in Python, with Tensors only.
    TensorsOnly,
    /// The module has no such name in this release.
    Missing,
    /// It has `torch.jit._overload` declarations, and is given to `torch.jit.script` itself.
    Overloaded,
    /// A class holds it as a method under another name than its own.
    Renamed,
  };
  /// The public dotted name: "numpy.sqrt", "builtins.next", or the name of the user's class.
  std::string name;
  Why why = Why::Native;
  std::string detail;
  /// The call, if it is called, and the type of each positional argument.
  Span call;
  std::vector<Type> arguments;
};

/// `nn.Softmax(dim=1)` in compiled code.
struct LayerBuiltInForward {
  std::string layer;
};

struct SuperCall {};

struct RecursiveCall {
  std::string function;
};

}  // namespace scriptlint::script
