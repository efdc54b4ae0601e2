#pragma once

#include <string>

#include "analyzer/targets/script/findings/origin.h"

/// Code that compiles, and then fails or computes something else than Python does.
namespace scriptlint::script {

/// An unannotated `mask=None` stays a Tensor, so a call that omits it fails or misses the test.
struct NoneDefault {
  std::string name;
};

/// Python passes a number to a parameter that is a Tensor for want of an annotation.
/// The finding is on the parameter.
struct NumberForTensor {
  std::string name;
  Typed argument;
};

/// A call back into Python runs, but the model cannot be saved.
struct PythonCallBlocksSave {
  std::string callee;
  bool is_ignored_function = false;
  /// Where the program saves it, if it does.
  Span saved_at;
};

/// Every run reaches a call to an `@unused` function, which raises.
struct UnusedFunctionCalled {
  std::string callee;
};

/// Every run reaches this `raise`.
struct AlwaysRaises {
  /// Where the program calls the compiled code, if it does.
  Span called_at;
};

/// The compiler reads the function under a decorator, so the decorator does nothing.
struct DecoratorDropped {
  std::string function;
};

/// A Tensor is assigned to a number of an outer block, and is converted without a word.
struct TensorBecomesNumber {
  std::string name;
  Typed before;
};

/// A change that the Python caller would see is made to a copy.
struct LostMutation {
  enum class Kind {
    /// A list or dict argument is copied on the way in.
    CopiedArgument,
    /// `|=`, `&=`, `^=` or `**=` makes a new Tensor.
    NotInPlace,
  };
  Kind kind;
  std::string target;
};

/// A layer's tensor is computed by a parametrization, which compiles and then refuses to run.
struct ParametrizedTensor {
  std::string name;
};

/// A module with state is held under two names, and each gets a copy of that state.
struct SharedModuleState {
  std::string attribute;
  Span first_held;
};

/// A module's attribute is read once, at compile time, and is assigned again at `assignment`.
struct FrozenGlobal {
  Span assignment;
};

/// An expression that gives another result than in Python.
struct DifferentResult {
  enum class Kind {
    /// `%=` keeps the sign of its left side.
    ModuloSign,
    /// `n or 8` is a bool.
    BoolOperator,
    /// A shape reaches Python as a list.
    ShapeAsList,
    /// A dtype reaches Python as an int.
    DtypeAsInt,
    /// `x.view(torch.int32)` reshapes.
    ViewAsDtype,
    /// `"{:.2f}".format(p)` does not apply the format.
    FormatSpec,
    /// The middle of `a < f() < b` runs twice.
    RepeatedOperand,
    /// `torch.tensor([1, 2.5])` raises when it runs.
    MixedTensorData,
    /// An `except ValueError` around the compiled code does not catch its `raise ValueError`.
    ExceptionType,
    /// The `else` of a `for` never runs.
    ForElseDropped,
    /// What `round` gives reaches Python as a float.
    RoundedAsFloat,
    /// A loop swaps Tensors among its variables, and writes into one of them.
    SwappedTensors,
  };
  Kind kind;
};

/// Python calls a method on the scripted module that was never compiled.
struct MethodNotExported {
  std::string name;
  /// The method's header.
  Span definition;
};

}  // namespace scriptlint::script
