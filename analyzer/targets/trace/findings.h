#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"
#include "analyzer/tracing/demand.h"

/// What `torch.jit.trace` refuses or freezes.
namespace scriptlint::targets {

/// An input or a result that is no tensor, nor a container of them that the tracer takes.
struct UntraceableValue {
  enum class Kind : uint8_t { Type, Dict, List, Constant };
  Kind kind = Kind::Type;
  bool is_result = false;
  std::string type;
  Span origin;
};

struct UntraceableSubject {
  enum class Kind : uint8_t { Method, Arguments, BackwardHook, SharedParameter };
  Kind kind = Kind::Method;
  /// The method's or the parameter's name, or Python's complaint about the arguments.
  std::string detail;
};

/// A tensor that needs gradients would become a constant of the graph.
struct CapturedGradient {
  bool is_layer = false;
  Span origin;
};

/// A size is a tensor under the tracer, and reaches code that needs an int.
struct SizeIsTensor {
  enum class Use : uint8_t { Int, ScaleFactor, FloatUpdate };
  /// The function that needs an int. Empty for a test of the type.
  std::string callee;
  Use use = Use::Int;
};

/// The second call, with which the tracer checks itself, gives another graph.
struct GraphsDiffer {
  std::string attribute;
  /// It is made without gradients, and an attention layer then takes its fast path.
  bool is_fast_path = false;
};

/// The graph calls Python, and so cannot be saved.
struct PythonFunctionSaved {
  std::string name;
  Span saved_at;
};

/// A field is read from what was a named tuple before it was traced.
struct FieldLost {};

struct FrozenContents {
  enum class Way : uint8_t { Read, RawData, NewTensor, PythonRandom };
  Way way = Way::Read;
  tracing::Demand demand = tracing::Demand::Branch;
  bool is_of_input = true;
  bool is_size_of_selection = false;
  Span source;
  tracing::Tested tested = tracing::Tested::Other;
};

struct FrozenSize {
  tracing::Demand demand = tracing::Demand::Branch;
  /// The parameter whose size it follows.
  Span input;
};

struct DroppedUpdate {
  std::string attribute;
  bool is_buffer = false;
};

struct TracedInTraining {
  /// Empty where the model's own code tests the mode.
  std::string layer;
  Span place;
};

}  // namespace scriptlint::targets
