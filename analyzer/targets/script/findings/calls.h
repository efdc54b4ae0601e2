#pragma once

#include <string>
#include <vector>

#include "analyzer/targets/script/findings/origin.h"
#include "analyzer/types/signature.h"

/// Calls and operators that match no signature. `callee` is always as the user wrote it.
namespace scriptlint::script {

/// The finding is on the argument, or on the callee when the argument is on a later line.
struct ArgumentType {
  std::string callee;
  Typed argument;
  /// Of the nearest overload. Its span is set when the function is the user's.
  Parameter parameter;
  Type expected;
  Span call;
  /// `out` in `out.append(n)`. Its span is nowhere unless the callee is a builtin's method.
  Typed receiver;
};

struct ArgumentList {
  enum class Problem {
    Missing,
    /// The parameter has a default, which is lost on an `@ignore` or `@unused` function.
    DefaultLost,
    /// `forward` and the exported methods are compiled together, and get their defaults afterwards.
    DefaultNotYetKnown,
    /// An unannotated parameter has the default None, which no compiled call can leave it to.
    NoneDefault,
    TooMany,
    UnknownKeyword,
  };
  std::string callee;
  Problem problem;
  /// The missing parameter or the unknown keyword.
  std::string name;
  /// The nearest overload.
  Signature signature;
  /// The extra argument (a keyword's name alone), or the user's parameter that got none.
  Span culprit;
};

/// No overload of `+`, `==`, `in` and the like takes these operands.
struct OperandTypes {
  std::string op;
  std::vector<Typed> operands;
};

/// A value that may be None, or always is, is used as what it would otherwise hold.
struct OptionalValue {
  enum class Use { Attribute, Argument, Operand, Subscript, Iteration, Call, Return, Assignment };
  Typed value;
  Use use;
  /// The attribute, the callee or the operator.
  std::string detail;
};

struct NotCallable {
  Typed callee;
};

/// The compiler must know this argument's value.
struct NeedsConstant {
  enum class What { AttributeName, DispatchFlag, TupleIndex, TupleSlice };
  What what;
  /// `getattr`, `hasattr`, the flag's name, or the tuple's type.
  std::string detail;
};

/// `x.tolist()` with no annotation to say what it gives, or with one that it cannot give.
struct UntypedToList {};

}  // namespace scriptlint::script
