#pragma once

#include "analyzer/tracing/run.h"

/// What goes into an exported program and what comes out.
namespace scriptlint::targets {

/// Export takes apart lists, tuples, dicts and registered classes, down to tensors and constants.
void check_flattens(tracing::Run& run, eval::Value value, bool is_result, Span span);
void check_class(tracing::Run& run, const eval::Class& cls, bool is_result, Span span);

/// Makes symbols of the sizes that `dynamic_shapes` declares for these stand-ins.
void declare_dynamic_sizes(tracing::Run& run, const eval::Arguments& inputs, eval::Value shapes);

}  // namespace scriptlint::targets
