#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/targets/script/findings/syntax.h"

/// The compiler finds type comments by searching a function's text, strings and all.
namespace scriptlint::script {

/// `# type: (Tensor, int) -> Tensor`, or its form with one parameter on each line.
struct SignatureComment {
  Span span;
  std::vector<std::string> parameters;
  /// Empty when there is no arrow.
  std::string result;
};

struct TypeComments {
  struct Stray {
    Span span;
    StrayTypeComment::Problem problem;
  };
  /// A well-formed `# type: ignore`, which old releases refuse too.
  struct Ignore {
    Span span;
    bool has_code = false;
  };

  std::optional<SignatureComment> signature;
  std::vector<Stray> strays;
  std::vector<Ignore> ignores;
};

/// `source` is a run of whole lines.
TypeComments find_type_comments(Span source);

}  // namespace scriptlint::script
