#pragma once

#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/modules.h"
#include "analyzer/targets/script/findings/names.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/findings/types.h"
#include "rules/rule.h"

/// Each function here offers the fix for one rule, or none where no edit is clearly right.
/// A fix must leave code that no fix changes back, so that fixing settles.
namespace scriptlint::rules::fixes {

// signatures.cpp
MaybeFix annotate_from_default(const script::UnannotatedDefault& facts, const Context& context);
MaybeFix annotate_from_callers(const Context& context);
MaybeFix annotate_none_default(const script::NoneDefault& facts, const Context& context);
MaybeFix annotate_from_python_call(const script::NumberForTensor& facts, const Context& context);
MaybeFix allow_none_default(const script::InvalidDefault& facts, const Context& context);
MaybeFix annotate_unpacked(const script::InvalidUnpacking& facts, const Context& context);
MaybeFix remove_bare_star(const script::KeywordOnlyDefault& facts, const Context& context);
MaybeFix pass_global_as_default(const script::GlobalValue& facts, const Context& context);

// arguments.cpp
MaybeFix mend_argument(const script::ArgumentType& facts, const Context& context);
MaybeFix mend_argument_list(const script::ArgumentList& facts, const Context& context);
MaybeFix mend_operands(const script::OperandTypes& facts, const Context& context);
MaybeFix mend_layer_argument(const script::LayerArgument& facts, const Context& context);

// declarations.cpp
MaybeFix declare_variable(const script::VariableChangesType& facts, const Context& context);
MaybeFix declare_container(const script::InvalidSubscript& facts, const Context& context);
MaybeFix declare_assigned_attribute(const script::AttributeAssignment& facts,
                                    const Context& context);
MaybeFix allow_none_attribute(const script::AttributeValue& facts, const Context& context);
MaybeFix give_attribute_a_type(const script::UntypedAttribute& facts, const Context& context);

// branches.cpp
MaybeFix guard_attribute(const script::MissingAttribute& facts, const Context& context);
MaybeFix drop_side_without_module(const script::ModuleIndex& facts, const Context& context);
MaybeFix narrow_optional(const script::OptionalValue& facts, const Context& context);
MaybeFix compare_with_none(const script::InvalidCondition& facts, const Context& context);
MaybeFix define_on_every_path(const script::PossiblyUndefined& facts, const Context& context);
MaybeFix unify_branches(const script::BranchTypes& facts, const Context& context);
MaybeFix unify_returns(const script::ReturnTypes& facts, const Context& context);

// spreads.cpp
MaybeFix join_lists(const script::ListSpread& facts, const Context& context);

// loops.cpp
MaybeFix loop_over_modules(const script::ModuleIndex& facts, const Context& context);

// calls.cpp
MaybeFix replace_function(const script::UnsupportedFunction& facts, const Context& context);
MaybeFix replace_method(const script::UnknownMember& facts, const Context& context);
MaybeFix inline_super_forward(const script::SuperCall& facts, const Context& context);

// comments.cpp
MaybeFix defuse_type_comment(const script::StrayTypeComment& facts, const Context& context);
MaybeFix indent_comment(const script::UnindentedLine& facts, const Context& context);
MaybeFix remove_suppression(Span suppression);

}  // namespace scriptlint::rules::fixes
