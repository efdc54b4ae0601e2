#pragma once

#include "analyzer/outcome/outcome.h"
#include "analyzer/tracing/request.h"

namespace scriptlint::targets {

/// What `torch.compile` would do with a module or a function. Where the project does not call it,
/// the question is whether `fullgraph=True` would pass. The subject is left as it was.
Outcome check_compile(eval::Interpreter& in, const tracing::Request& request);

}  // namespace scriptlint::targets
