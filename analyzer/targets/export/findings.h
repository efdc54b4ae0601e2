#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"
#include "analyzer/tracing/demand.h"

/// What `torch.export` refuses or loses.
namespace scriptlint::targets {

using tracing::Demand;

/// Control flow hangs on a value that export does not know.
struct DataDependentFlow {
  Demand demand = Demand::Branch;
  /// It is the size of a selection, rather than an element.
  bool is_size = false;
  Span source;
  tracing::Tested tested = tracing::Tested::Other;
};

/// A value that export does not know is handed to Python or NumPy.
struct ContentsConverted {
  Demand demand = Demand::Number;
  bool is_size = false;
  Span source;
  /// Strict mode follows this conversion.
  bool is_default_mode_only = false;
};

/// A size that is declared dynamic is fixed to its sample, or has its range split.
struct DynamicSizeFixed {
  Demand demand = Demand::Branch;
  std::string dimension;
  Span declaration;
};

struct UnregisteredClass {
  std::string name;
  bool is_result = false;
  bool is_dataclass = false;
  /// Nowhere for a library's type.
  Span definition;
};

struct ScriptedModule {
  std::string name;
  bool is_root = false;
  Span scripted_at;
};

struct LostState {
  std::string attribute;
  /// Strict mode loses a buffer that is assigned rather than changed in place.
  bool is_buffer = false;
  Span initialized_at;
};

struct UntraceableCall {
  enum class Kind : uint8_t { PackedSequence, Fork, RawData, Distribution, ByteMask };
  Kind kind = Kind::PackedSequence;
};

}  // namespace scriptlint::targets
