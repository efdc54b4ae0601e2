#pragma once

#include <string>
#include <vector>

#include "analyzer/source/span.h"
#include "analyzer/types/type.h"

namespace scriptlint {

struct Parameter {
  std::string name;
  Type type;
  bool has_default = false;
  bool keyword_only = false;
  /// The N of `int[N]` or `BroadcastingListN`: a single number is repeated to fill the list.
  int broadcast_size = 0;
  /// It has no annotation, and is a Tensor for that reason alone.
  bool is_inferred = false;
  /// Where the user wrote it; nowhere for one of torch's.
  Span span;
  /// It has a default in Python, which a call from compiled code cannot use.
  bool has_lost_default = false;
};

/// One way to call an operator, a function or a method. A method's has no `self`.
struct Signature {
  /// "aten::add" for an operator; otherwise the name in Python.
  std::string name;
  /// The "Tensor" of `aten::add.Tensor`.
  std::string overload;
  std::vector<Parameter> parameters;
  /// None for no result; a tuple for several, named if they all have names.
  Type result;
  /// It ends in `...` and takes any further positional arguments.
  bool is_variadic = false;
};

}  // namespace scriptlint
