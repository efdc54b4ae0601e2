#pragma once

#include <cstdint>
#include <string>

#include "analyzer/targets/script/compiler.h"
#include "analyzer/types/type.h"

/// What becomes of a scripted model on a phone.
namespace scriptlint::targets {

// The lite interpreter

/// Compiled code that the lite interpreter has no instructions for.
struct LiteConstruct {
  script::Use::Kind kind = script::Use::Kind::With;
  /// Set in place of `kind` for what an entry point has in its signature.
  std::string keyword_only;
  std::string named_tuple;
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
  /// The type of its elements, when that is a Tensor.
  std::string element;
  /// The result is a list with None among other entries.
  bool is_mixed_list = false;
};

/// What works on a desktop, and is left out of the Android library.
struct MissingOnAndroid {
  enum class Kind : uint8_t { Operator, Cuda, Enum };
  Kind kind = Kind::Operator;
  std::string name;
  /// What the runtime says.
  std::string message;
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

}  // namespace scriptlint::targets
