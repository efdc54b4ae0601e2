#pragma once

#include <cstdint>
#include <string>

#include "analyzer/check/script.h"
#include "analyzer/source/span.h"
#include "analyzer/types/type.h"

/// What the stages after scripting, and the compilers beside it, make of a model.
namespace scriptlint::targets {

// The lite interpreter

/// Compiled code that the lite interpreter has no instructions for.
struct LiteConstruct {
  check::Use::Kind kind = check::Use::Kind::With;
};

/// An Enum, or a named tuple inside a container, that is saved and then cannot be loaded.
struct UnloadableType {
  bool is_enum = false;
  /// Empty for an Enum whose class is not known.
  std::string name;
};

struct DroppedHook {
  std::string module;
};

// The Java boundary

/// A parameter or result that Java cannot build or receive.
struct NoJavaForm {
  /// Empty for the result.
  std::string parameter;
  /// The part of its type that is at fault.
  Type part;
  /// "bool" or "half", when that is a Tensor.
  std::string element;
};

/// Java can build the value, but gives it a type that the model does not take.
struct JavaTypeDiffers {
  std::string parameter;
  Type part;
};

/// The first Java bindings keep a tensor's shape in the type of the container around it.
struct TensorContainer {
  std::string parameter;
  Type part;
};

// torch.export

/// What needs a concrete Python value.
enum class Demand : uint8_t { Branch, Assertion, LoopCount, Index, Length, Number, Array };

/// Control flow hangs on a value that export does not know.
struct DataDependentFlow {
  Demand demand = Demand::Branch;
  /// It is the size of a selection, rather than an element.
  bool is_size = false;
  Span source;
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
  enum class Kind : uint8_t { PackedSequence, Fork, RawData };
  Kind kind = Kind::PackedSequence;
};

// TVM's TensorFlow importer

/// The importer needs a constant, and the graph computes the value.
struct ComputedOperand {
  /// The graph's operator, such as "Sum".
  std::string op;
  std::string operand;
  /// The importer tries to compute it, and fails since it is fed.
  bool is_folded = false;
  /// The placeholder that it depends on, if any.
  Span placeholder;
  /// It is that placeholder itself.
  bool is_placeholder = false;
  /// The first release that takes it, or empty.
  std::string accepted_from;
};

struct RefusedArgument {
  enum class Kind : uint8_t { Unsorted, SeveralAxes };
  Kind kind = Kind::Unsorted;
  std::string op;
};

struct MissingConverter {
  std::string op;
};

struct MissingShapes {
  std::string op;
  /// Where the graph is written out.
  Span written_at;
};

}  // namespace scriptlint::targets
