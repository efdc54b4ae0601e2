#pragma once

#include <optional>
#include <vector>

#include "analyzer/outcome/outcome.h"
#include "analyzer/tracing/request.h"
#include "analyzer/types/signature.h"

namespace scriptlint::targets {

struct TraceResult {
  Outcome outcome;
  /// Refusals that only saving the traced module meets.
  std::vector<Finding> when_saved;
  /// That of the traced graph, if every path gives the same and it is known in full.
  std::optional<Signature> signature;
};

/// What `torch.jit.trace` would do with a module or a function. The subject is left as it was.
TraceResult check_trace(eval::Interpreter& in, const tracing::Request& request);

}  // namespace scriptlint::targets
