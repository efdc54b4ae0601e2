#pragma once

#include <string>

#include "analyzer/source/span.h"

/// What torch raises for when a program treats a compiled object as the Python one that it was.
namespace scriptlint::eval {

/// The program reads something that the Python object has, and its compiled form has not.
struct LostMember {
  enum class Why {
    /// A method that nothing exports or calls.
    NotCompiled,
    /// A class-level value, or an attribute with no TorchScript type.
    NotTyped,
    Traced,
    /// It stays in Python, and so is not in the archive.
    Loaded,
    /// The finding is on the call that freezes.
    Frozen,
    /// A field of a result, which arrives as a plain tuple.
    Field,
    /// Under `is_scripting()` the code returns something else than in Python.
    OtherResult,
  };
  std::string name;
  Why why = Why::NotCompiled;
  /// Where it is defined or made; for `Frozen`, where it is read.
  Span related;
};

/// An operation that a Python module allows, and a compiled one refuses.
struct RefusedOperation {
  enum class Kind {
    /// `register_forward_hook` and other methods of `nn.Module`.
    Method,
    /// A subscript of a container, or a loop over one.
    Container,
    Pickle,
    FreezeInTraining,
    FreezeFunction,
  };
  Kind kind = Kind::Method;
  std::string name;
};

/// A file is read as what it is not.
struct WrongLoader {
  enum class Kind {
    /// `torch.load` refuses a TorchScript archive.
    ArchiveAsCheckpoint,
    /// `torch.jit.load` is given a state dict.
    CheckpointAsArchive,
    /// `load_state_dict` is given the module that an archive holds.
    ModuleAsWeights,
  };
  Kind kind = Kind::ArchiveAsCheckpoint;
  Span saved_at;
};

/// A buffer that is not persistent is in a compiled module's state dict all the same. The finding
/// is where it is registered.
struct BufferInStateDict {
  std::string name;
  Span loaded_at;
};

}  // namespace scriptlint::eval
