#pragma once

#include <string>

#include "analyzer/targets/script/findings/origin.h"

/// Types that disagree, and operations that a type does not have.
namespace scriptlint::script {

struct InvalidAnnotation {
  enum class Problem {
    /// `Sequence[int]`, `nn.Module`, `np.ndarray`, `torch.Size`: `detail` is the part at fault.
    UnknownType,
    /// `Tuple[int, ...]`.
    OpenTuple,
    /// A bare `List`, `Tuple`, `Dict` or `Optional`, or the wrong number of arguments.
    WrongArguments,
    DictKey,
    /// An attribute's annotation is a string, as under `from __future__ import annotations`.
    StringOnAttribute,
    /// The same, on a function that is called back in Python. `detail` is the function.
    StringOnIgnored,
    /// The same, on a field of the named tuple `detail`, which is called as `module.Name`.
    StringOnField,
    /// A submodule is annotated with something other than an interface.
    Submodule,
    /// An inner block annotates a name of an outer one.
    InnerBlock,
    /// `detail` is a variable of an enclosing function, which the body does not mention.
    LocalName,
    /// Two named tuples of one file are called `detail`, and have different fields.
    SharedName,
  };
  Problem problem;
  std::string detail;
};

/// `gain=2` with no annotation. The finding is on the function's header.
struct UnannotatedDefault {
  std::string name;
  Span parameter;
  /// Unknown when the default has no TorchScript type.
  Type default_type;
  std::string python_type;
};

/// A default that does not fit its annotation, or a list or dict. The finding is on the header.
struct InvalidDefault {
  std::string name;
  Span parameter;
  Type declared;
  std::string python_type;
  bool is_mutable = false;
};

/// The arms of an `if` or a conditional expression give types that do not unify.
struct BranchTypes {
  /// Empty for a conditional expression.
  std::string name;
  Typed first;
  Typed second;
  Span read;
};

/// Two returns of a function with no annotation. The finding is on the later one, or on the
/// header when that is the implicit `return None`.
struct ReturnTypes {
  Typed earlier;
  Typed later;
};

/// A value does not fit the annotation of its variable, its literal or its function's result.
struct AnnotationMismatch {
  enum class Place { Variable, Return, Container };
  Place place;
  Type declared;
  Typed value;
  Span annotation;
};

/// The function has a return annotation, and a path that ends without `return`.
struct MissingReturn {
  std::string function;
  Type declared;
};

/// A branch or loop gives a variable another type than it has outside.
struct VariableChangesType {
  std::string name;
  /// Its span is the name where the outer block last bound it.
  Typed before;
  Typed after;
};

/// `x.bool()`, `x.shape.numel()`, `pair.append`.
struct UnknownMember {
  Typed object;
  std::string name;
  /// It is a Tensor, and has this attribute in Python.
  bool exists_in_python = false;
};

/// None, an Optional, a tuple or a module is tested for truth.
struct InvalidCondition {
  Typed value;
};

/// A failed `isinstance` would leave the variable `name` with `rest`, which holds None.
struct UnionNarrowing {
  std::string name;
  Type rest;
};

/// `f(*x.shape)`, `*a, b = sizes` or `tuple(sizes)`: a list's length is not part of its type.
struct ListSpread {
  enum class Form { Argument, Item, Target, TupleCall };
  Typed list;
  Form form;
  /// The call or literal that it is spread into.
  Span enclosing;
};

/// A tuple of another length, or something that is neither tuple nor list, is unpacked.
struct InvalidUnpacking {
  Typed value;
  /// Zero when it is spread with `*` or passed to `tuple()`.
  size_t targets = 0;
};

struct InvalidSubscript {
  enum class Problem {
    NotSubscriptable,
    IndexType,
    OutOfRange,
    SeveralIndices,
    SeveralEllipses,
    /// `x[..., indices]` with a Tensor or a list.
    TensorAfterEllipsis,
    SliceAssignment,
    /// A tuple or string is assigned to.
    Immutable,
    /// A value of the wrong type is stored; `index` is then that value.
    ItemType,
  };
  Problem problem;
  Typed object;
  Typed index;
};

struct NotIterable {
  Typed value;
};

/// Something is used where only certain kinds of object will do.
struct WrongKindOfObject {
  enum class Needed {
    ContextManager,
    Exception,
    ObjectForHasattr,
    DictKey,
    SameKeyType,
    Interface
  };
  Needed needed;
  Typed value;
  /// For `Interface`: its name and the method that is missing or differs, as "Layer.forward".
  std::string detail;
};

}  // namespace scriptlint::script
