#pragma once

#include "analyzer/outcome/outcome.h"
#include "analyzer/tracing/request.h"

namespace scriptlint::targets {

/// What `torch.export.export` would do with a module, or with a module that calls a function. The
/// subject is left as it was.
Outcome check_export(eval::Interpreter& in, const tracing::Request& request);

}  // namespace scriptlint::targets
