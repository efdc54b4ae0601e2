#pragma once

#include "analyzer/targets/compile/findings.h"
#include "analyzer/targets/export/findings.h"
#include "analyzer/targets/trace/findings.h"
#include "rules/rule.h"

/// The fixes for what tracers refuse or freeze. All are unsafe, since a tracer sees only one call.
namespace scriptlint::rules::fixes {

MaybeFix ask_size_for_length(const targets::FrozenSize& facts, const Context& context);
MaybeFix drop_legacy_variable(const targets::BreakOnCall& facts, const Context& context);

// These turn an `assert` into `torch._check`, or a test into `torch.where`.
MaybeFix keep_traced_test(const targets::FrozenContents& facts, const Context& context);
MaybeFix keep_exported_test(const targets::DataDependentFlow& facts, const Context& context);
MaybeFix keep_compiled_test(const targets::BreakOnContents& facts, const Context& context);

}  // namespace scriptlint::rules::fixes
