#pragma once

#include "analyzer/check/findings/calls.h"
#include "analyzer/check/findings/hazards.h"
#include "analyzer/check/findings/modules.h"
#include "analyzer/check/findings/names.h"
#include "analyzer/check/findings/syntax.h"
#include "analyzer/check/findings/types.h"
#include "rules/rule.h"

/// Each function here offers the fix for one rule, or none where no edit is clearly right.
/// A fix must leave code that no fix changes back, so that fixing settles.
namespace scriptlint::rules::fixes {

// signatures.cpp
MaybeFix annotate_from_default(const check::UnannotatedDefault& facts, const Context& context);
MaybeFix annotate_none_default(const check::NoneDefault& facts, const Context& context);
MaybeFix annotate_from_python_call(const check::NumberForTensor& facts, const Context& context);
MaybeFix allow_none_default(const check::InvalidDefault& facts, const Context& context);
MaybeFix annotate_unpacked(const check::InvalidUnpacking& facts, const Context& context);
MaybeFix remove_variadic(const check::VariadicParameter& facts, const Context& context);
MaybeFix remove_bare_star(const check::KeywordOnlyDefault& facts, const Context& context);
MaybeFix pass_global_as_default(const check::GlobalValue& facts, const Context& context);

// arguments.cpp
MaybeFix mend_argument(const check::ArgumentType& facts, const Context& context);
MaybeFix mend_argument_list(const check::ArgumentList& facts, const Context& context);
MaybeFix mend_operands(const check::OperandTypes& facts, const Context& context);
MaybeFix mend_layer_argument(const check::LayerArgument& facts, const Context& context);

// declarations.cpp
MaybeFix declare_variable(const check::VariableChangesType& facts, const Context& context);
MaybeFix declare_container(const check::InvalidSubscript& facts, const Context& context);
MaybeFix declare_assigned_attribute(const check::AttributeAssignment& facts,
                                    const Context& context);
MaybeFix allow_none_attribute(const check::AttributeValue& facts, const Context& context);
MaybeFix give_attribute_a_type(const check::UntypedAttribute& facts, const Context& context);

// branches.cpp
MaybeFix guard_attribute(const check::MissingAttribute& facts, const Context& context);
MaybeFix narrow_optional(const check::OptionalValue& facts, const Context& context);
MaybeFix compare_with_none(const check::InvalidCondition& facts, const Context& context);
MaybeFix define_on_every_path(const check::PossiblyUndefined& facts, const Context& context);
MaybeFix unify_branches(const check::BranchTypes& facts, const Context& context);
MaybeFix unify_returns(const check::ReturnTypes& facts, const Context& context);

// spreads.cpp
MaybeFix join_lists(const check::ListSpread& facts, const Context& context);

// loops.cpp
MaybeFix loop_over_modules(const check::ModuleIndex& facts, const Context& context);

// calls.cpp
MaybeFix replace_function(const check::UnsupportedFunction& facts, const Context& context);
MaybeFix replace_method(const check::UnknownMember& facts, const Context& context);
MaybeFix call_functional(const check::LayerBuiltInForward& facts, const Context& context);
MaybeFix inline_super_forward(const check::SuperCall& facts, const Context& context);

// comments.cpp
MaybeFix defuse_type_comment(const check::StrayTypeComment& facts, const Context& context);
MaybeFix indent_comment(const check::UnindentedLine& facts, const Context& context);
MaybeFix remove_suppression(Span suppression);

}  // namespace scriptlint::rules::fixes
