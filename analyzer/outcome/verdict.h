#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/outcome/outcome.h"

namespace scriptlint {

enum class Verdict : uint8_t { Compiles, Fails, Undetermined };

/// The side that a run took at a test whose outcome is not known.
struct Choice {
  /// The fingerprint of the tested value.
  uint64_t question = 0;
  bool answer = true;
  /// "`bias` is false".
  std::string description;
  Span span;
  /// It is about an argument or input that we chose, and not about what the program computed.
  bool is_assumed = false;
};

/// What a compiler made of an entry on one path through the code.
struct PathOutcome {
  Outcome outcome;
  std::vector<Choice> choices;
  /// The release of torch that judged it, such as "1.10".
  std::string release;
  /// The code raises before the compiler is done, so it does not support this path.
  bool is_dead_end = false;
};

struct Conclusion {
  Verdict verdict = Verdict::Undetermined;
  /// A refusal that is not certain has a condition. The premises are among the doubts.
  Outcome outcome;
};

/// The one place where findings and doubts become a verdict. `compiles` needs every path. An error
/// needs every path too, or one that no choice and no doubt has touched.
/// `untried` is set if the entry has paths that are not among these. There is at least one.
Conclusion conclude(std::span<const PathOutcome* const> paths, const std::optional<Doubt>& untried);

/// The verdict of a path, if it were the only one.
Verdict verdict_of(const Outcome& outcome);

}  // namespace scriptlint
