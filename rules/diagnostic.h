#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/span.h"

namespace scriptlint {

enum class Severity : uint8_t { Error, Warning };

struct Note {
  std::string message;
  /// May be nowhere.
  Span span;
};

/// Replaces a range, which is empty for an insertion.
struct Edit {
  Span span;
  std::string replacement;
  /// For an insertion that declares a name. Those of different names may stand in any order.
  std::string declares;
};

/// Edits that are applied all together or not at all. They may be in another file than the
/// diagnostic, and two fixes may share an edit, such as an import that both need.
struct Fix {
  std::string title;
  std::vector<Edit> edits;
  /// For all known callers, Python computes the same, and the scripted model what Python does.
  bool is_safe = false;
};

/// What a suppression or a baseline knows a diagnostic by.
struct Mark {
  std::string_view rule;
  Span span;
};

struct Diagnostic {
  std::string_view rule;
  Severity severity = Severity::Error;
  std::string message;
  Span span;
  /// A few words beside the carets. May be empty.
  std::string label;
  std::vector<Note> notes;
  std::string help;
  std::optional<Fix> fix;
  /// The code compiles, and quietly computes other numbers than Python does.
  bool changes_result = false;
  /// Following the help once mends each of the entry's diagnostics with this message.
  bool shares_remedy = false;
  /// The warning of the same fault, whose place this has taken. What hides that hides this too.
  std::optional<Mark> warning;

  Mark mark() const { return {rule, span}; }
};

}  // namespace scriptlint
