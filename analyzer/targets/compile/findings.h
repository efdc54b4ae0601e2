#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"
#include "analyzer/tracing/demand.h"

/// Where `torch.compile` breaks its graph. With `fullgraph=True` each is a refusal.
namespace scriptlint::targets {

/// Python needs a value that only running the graph gives.
struct BreakOnContents {
  tracing::Demand demand = tracing::Demand::Branch;
  bool is_size = false;
  Span source;
  tracing::Tested tested = tracing::Tested::Other;
};

/// A call that Dynamo does not follow.
struct BreakOnCall {
  enum class Kind : uint8_t { Skipped, Recurrent, Disabled, Scripted, ScriptedRoot, BackwardHook };
  Kind kind = Kind::Skipped;
  std::string name;
};

struct BreakOnOperation {
  enum class Kind : uint8_t {
    NewParameter,
    RequiresGradient,
    Selection,
    ByteMask,
    TensorIndex,
    NumPy,
    VariableTest,
    Backward,
  };
  Kind kind = Kind::NewParameter;
};

}  // namespace scriptlint::targets
