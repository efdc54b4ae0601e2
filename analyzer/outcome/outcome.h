#pragma once

#include <any>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/outcome/doubt.h"
#include "analyzer/source/span.h"

namespace scriptlint {

/// One step of the way from an entry to a finding.
struct Frame {
  /// "Reader.forward", or the class of a submodule.
  std::string name;
  /// The call or assignment that led the compiler there. Nowhere for the entry itself.
  Span reached_from;
};

/// A fact about the user's code. A rule puts it into words.
struct Finding {
  /// One of the plain structs in a `findings/` header. Its type selects the rule.
  std::any facts;
  Span span;
  /// The compiler refuses the code. Otherwise it compiles, and then goes wrong.
  bool is_refusal = true;
  /// Set when the refusal is not certain: "when `bias` is false", "on torch 1.10".
  std::string condition;
  std::vector<Frame> chain;
  /// It was met before the run made any choice, so it lies on every path.
  bool precedes_choices = false;
  /// The refusal is one of `torch.jit.frontend`'s exceptions, which are no `RuntimeError`.
  bool is_from_frontend = false;
  /// What fails is not the compiler call, but something that the program then does with its result.
  bool follows_compiling = false;
  /// The compiler's warning of the same fault, whose place this failure has taken.
  std::shared_ptr<const Finding> warning;

  bool is_certain_refusal() const { return is_refusal && condition.empty(); }
  bool is_same_as(const Finding& other) const {
    return span == other.span && facts.type() == other.facts.type() &&
           is_refusal == other.is_refusal;
  }
};

/// What one compiler made of one entry.
struct Outcome {
  std::vector<Finding> findings;
  std::vector<Doubt> doubts;
};

}  // namespace scriptlint
