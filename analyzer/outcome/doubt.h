#pragma once

#include <cstdint>
#include <string>

#include "analyzer/source/span.h"

namespace scriptlint {

/// Something that we guessed, could not see or do not model.
struct Doubt {
  enum class Kind : uint8_t {
    /// Python or a library does something that we have no model of.
    Unmodelled,
    /// A module was not found.
    MissingModule,
    /// A source or data file is missing, malformed or out of bounds.
    UnreadFile,
    /// Code that we could not follow had the chance to change an object.
    UnseenChange,
    /// A statement raised, or could not be followed, and the run went on without it.
    SkippedStatement,
    UntriedPath,
    ExhaustedBudget,
    /// A refusal that may or may not happen.
    PossibleRefusal,
    // The rest are premises: a verdict holds under them, and lists them.
    AssumedArgument,
    /// An option or environment variable was given a value, to reach a compiler call.
    ChosenInput,
    /// An import was not run, since its code shows no effect on anything that was used.
    SkippedImport,
  };

  /// A clause in the user's terms: "the module `yaml` was not found".
  std::string reason;
  Span span;
  Kind kind = Kind::Unmodelled;
  /// The name of a missing module or of a function that was cut off, or the path of an unread file.
  std::string subject;

  bool is_premise() const { return kind >= Kind::AssumedArgument; }
  bool operator==(const Doubt&) const = default;
};

}  // namespace scriptlint
