#pragma once

#include "analyzer/tracing/run.h"
#include "analyzer/types/signature.h"

/// What `torch.jit.trace` takes, and what it lets come out.
namespace scriptlint::targets {

/// Refuses what the tracer finds wrong with the modules before it runs them.
void check_traced_modules(tracing::Run& run, const std::vector<eval::Instance*>& modules);
void check_traced_inputs(tracing::Run& run, const eval::Arguments& inputs);
/// `may_hold_sizes` says that what we take for a number may be a tensor.
void check_traced_result(tracing::Run& run, eval::Value result, bool is_strict,
                         bool may_hold_sizes);

/// The signature that the graph gets. What we cannot tell of it has the unknown type.
Signature traced_signature(const tracing::Run& run, const eval::Arguments& inputs,
                           eval::Value result);

}  // namespace scriptlint::targets
