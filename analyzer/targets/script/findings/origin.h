#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"
#include "analyzer/types/type.h"

namespace scriptlint::script {

/// Why a value has its type. It follows the value through variables, so that a finding can
/// point at the root cause.
struct Origin {
  enum class Kind : uint8_t {
    Unstated,
    /// `span` is the parameter, and `value` its default, if it has one.
    UnannotatedParameter,
    AnnotatedParameter,
    /// `span` is the statement that sets it, and `value` the expression that made its value,
    /// which may be a constructor's default or an argument of the constructor call.
    Attribute,
    /// The function `name` returns None at `span`, which is its header if it falls off the end.
    ReturnsNone,
    /// `span` is a literal: a number, a string, `None`, or a list or tuple with items.
    Literal,
    /// `span` is a `[]`, `{}`, `list()` or `dict()` that holds Tensors for want of an annotation.
    EmptyContainer,
    /// `span` is `x.shape` or `x.size()`.
    Shape,
    /// `span` is `x.dtype` or a name such as `torch.int32`.
    Dtype,
    /// `span` is `round(...)`, which in Python gives an int.
    Rounded,
  };

  Kind kind = Kind::Unstated;
  std::string name;
  Span span;
  Span value;
};

/// An expression of the user's, with what the checker knows of it.
struct Typed {
  Span span;
  Type type;
  Origin origin;
};

}  // namespace scriptlint::script
