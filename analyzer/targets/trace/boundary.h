#pragma once

#include "analyzer/tracing/run.h"

/// What `torch.jit.trace` takes, and what it lets come out.
namespace scriptlint::targets {

/// Refuses what the tracer finds wrong with the modules before it runs them.
void check_traced_modules(tracing::Run& run, const std::vector<eval::Instance*>& modules);
void check_traced_inputs(tracing::Run& run, const eval::Arguments& inputs);
/// `may_hold_sizes` says that what we take for a number may be a tensor.
void check_traced_result(tracing::Run& run, eval::Value result, bool is_strict,
                         bool may_hold_sizes);

}  // namespace scriptlint::targets
