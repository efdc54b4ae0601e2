#pragma once

#include <string>

#include "analyzer/source/span.h"
#include "analyzer/types/type.h"

/// What fails when a program calls, saves or loads what it has compiled. What fails because the
/// compiled object is no longer the Python one is in eval/library/torch/misuses.h.
namespace scriptlint::after {

/// Python's arguments do not fit the compiled signature.
struct CallMismatch {
  enum class Problem { WrongType, Missing, TooMany, UnknownKeyword };
  Problem problem = Problem::WrongType;
  /// That of the parameter or keyword.
  std::string name;
  Span parameter;
  Type expected;
  /// The Python type that is given in its place.
  std::string given;
  /// The parameter is a Tensor for want of an annotation.
  bool is_inferred = false;
  /// The signature is that of the samples of a trace.
  bool is_traced = false;
};

/// None has become an undefined Tensor, which an operator refuses, or which cannot be saved.
struct UndefinedTensor {
  std::string name;
  Span parameter;
  /// The call that passes None or relies on the default, or the one that saves.
  Span cause;
  bool is_saved = false;
};

/// A Tensor is converted to a number, which fails for this one.
struct TensorNotANumber {
  enum class Why { HasDimensions, NeedsGradient, NotInteger };
  Why why = Why::HasDimensions;
  Span called_at;
};

/// The model is saved without a word, and cannot be loaded.
struct UnloadableArchive {
  enum class Why { ReservedWord, NonAsciiName, OptimizedConvolution };
  Why why = Why::ReservedWord;
  std::string name;
  Span saved_at;
};

}  // namespace scriptlint::after
