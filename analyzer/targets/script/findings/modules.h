#pragma once

#include <string>

#include "analyzer/targets/script/findings/origin.h"

/// Module instances and classes: their attributes, layers and hooks.
namespace scriptlint::script {

struct MissingAttribute {
  enum class Why {
    NeverSet,
    /// `__init__` sets it at `assignment`, under the `if` at `condition`, which did not hold.
    SkippedInInit,
    /// It is a class-level value at `assignment`, and not `Final`.
    ClassLevel,
    /// It is first set at `assignment`, outside `__init__`.
    SetOutsideInit,
    /// It is listed in `__jit_ignored_attributes__` or `__jit_unused_properties__`.
    Ignored,
    /// A method of `nn.Module` that compiled code cannot call, such as `parameters`.
    ModuleMethod,
  };
  std::string owner;
  std::string name;
  Why why = Why::NeverSet;
  Span assignment;
  Span condition;
  /// The header of the user's class.
  Span definition;
};

/// An attribute whose value has no TorchScript type is read.
struct UntypedAttribute {
  enum class Why {
    PythonType,
    EmptyContainer,
    MixedItems,
    ModulesInList,
    Lambda,
    ClassDoesNotCompile
  };
  std::string owner;
  std::string name;
  Why why = Why::PythonType;
  /// Of the value, or of the item that has no type.
  std::string python_type;
  Span assignment;
  Span value;
  Span definition;
  /// `python_type` is that of an item.
  bool is_item = false;
};

struct AttributeAssignment {
  enum class Problem {
    /// `__init__` does not set it.
    Undeclared,
    /// `__init__` sets it to a value that has no type, such as `[]`.
    Untyped,
    WrongType,
    Constant,
    ReadOnlyProperty,
    /// `x.data = ...` or `x.requires_grad = ...`.
    NotAnObject,
    /// A class's `__init__` first sets it inside a branch or loop.
    FirstSetInBranch,
    /// Its type holds the class that it is an attribute of.
    OwnClass,
  };
  Problem problem;
  std::string owner;
  std::string name;
  /// Its type and origin, where it has them.
  Typed attribute;
  Typed value;
  Span definition;
};

/// An attribute's value does not fit its annotation. The finding is on the assignment.
struct AttributeValue {
  std::string owner;
  std::string name;
  Type declared;
  std::string python_type;
  Span annotation;
};

/// A `Final` or `__constants__` attribute holds something that cannot be a constant.
struct InvalidConstant {
  std::string owner;
  std::string name;
  std::string python_type;
  Span value;
};

/// A module container is indexed by something that the compiler cannot resolve.
struct ModuleIndex {
  enum class Problem { NotConstant, NoSuchItem, CalledFromSlice };
  Problem problem;
  Span container;
  Span index;
  bool is_dict = false;
};

/// Loops over modules and tuples are unrolled, which rules these out.
struct UnrolledLoop {
  enum class Problem { Break, Continue, ZippedWithList };
  Problem problem;
  /// The iterable that is unrolled.
  Span iterable;
};

/// An argument with which torch's own `forward` of a layer does not compile.
struct LayerArgument {
  std::string layer;
  std::string parameter;
  std::string python_type;
  /// The type that would compile, or empty.
  std::string expected;
  /// The expression that made the value.
  Span value;
};

struct UnscriptableModule {
  enum class Why {
    /// torch's `forward` does not compile: see `detail`.
    Refused,
    /// Its `__init__` never calls `super().__init__()`.
    NotInitialised,
    /// A lazy layer that has not yet seen an input.
    Lazy,
    /// `torch.jit.script` is given the class, not an instance.
    ClassGiven,
    /// It is called, and has no `forward`.
    NoForward,
    /// It is what `torch.compile` has wrapped a module in.
    Compiled,
    /// It computes a weight with one of torch's parametrizations that does not compile.
    Parametrized,
  };
  std::string name;
  Why why = Why::Refused;
  std::string detail;
};

struct InvalidHook {
  enum class Problem {
    /// `weight_norm` and other callable objects have no `__name__`.
    NoName,
    ParameterCount,
    /// The `input` parameter is not annotated as the tuple `expected`.
    InputType,
    OutputType,
  };
  Problem problem;
  std::string hook;
  Type expected;
};

/// A plain class that is scripted has a base class.
struct ClassInheritance {
  std::string name;
  std::string base;
};

}  // namespace scriptlint::script
