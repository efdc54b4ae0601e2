#pragma once

#include "rules/fixes/fixes.h"

/// The fixes that rewrite a function or a class. As in fixes.h, each offers none where no edit is
/// clearly right. None hides from the compiler any code on which a result depends.
namespace scriptlint::rules::fixes {

// methods.cpp
MaybeFix make_forward_a_method(const Context& context);
MaybeFix rename_call_to_forward(const script::UnscriptableModule& facts, const Context& context);
MaybeFix split_base_method(const Context& context);
MaybeFix move_no_grad_inside(const Context& context);

// autograd.cpp
MaybeFix leave_to_autograd(const Context& context);
MaybeFix script_plain_forward(const Context& context);
MaybeFix script_without_checkpoint(const script::UnsupportedFunction& facts,
                                   const Context& context);

// distributions.cpp
MaybeFix write_out_distribution(const Context& context);

// members.cpp
MaybeFix name_a_parameter(const script::UnsupportedFunction& facts, const Context& context);
MaybeFix inline_module_property(const Context& context);
MaybeFix rename_private_attribute(const script::MissingAttribute& facts, const Context& context);
MaybeFix spell_out_class_name(const Context& context);
MaybeFix pass_dropout_rate(const Context& context);

// numbers.cpp
MaybeFix compute_float_limit(const script::UnsupportedFunction& facts, const Context& context);
MaybeFix name_scale_factors(const script::ArgumentType& facts, const Context& context);
MaybeFix convert_sizes(const script::ArgumentType& facts, const Context& context);
MaybeFix take_tuple_of_sizes(const script::ArgumentType& facts, const Context& context);
MaybeFix agree_on_tensor(const script::BranchTypes& facts, const Context& context);
MaybeFix zip_as_list(const script::UnrolledLoop& facts, const Context& context);
MaybeFix unbind_tensor(const script::InvalidUnpacking& facts, const Context& context);

// statements.cpp
MaybeFix loop_for_comprehension(const script::UnsupportedSyntax& facts, const Context& context);
MaybeFix define_global_lambda(const Context& context);
MaybeFix import_at_top(const script::UnsupportedSyntax& facts, const Context& context);
MaybeFix raise_returned_exception(const script::NotAValue& facts, const Context& context);
MaybeFix start_lists_apart(const script::ArgumentType& facts, const Context& context);
MaybeFix join_around_slice(const script::InvalidSubscript& facts, const Context& context);

// variadics.cpp
MaybeFix stop_forwarding(const script::VariadicParameter& facts, const Context& context);
MaybeFix name_extra_inputs(const script::VariadicParameter& facts, const Context& context);
MaybeFix take_a_list(const script::VariadicParameter& facts, const Context& context);
MaybeFix spell_out_keywords(const Context& context);

// dispatch.cpp
MaybeFix select_by_index(const script::ModuleIndex& facts, const Context& context);
MaybeFix select_by_name(const Context& context);
MaybeFix walk_children(const script::MissingAttribute& facts, const Context& context);

// attributes.cpp
MaybeFix mend_assignment(const script::AttributeAssignment& facts, const Context& context);
MaybeFix replace_untyped(const script::UntypedAttribute& facts, const Context& context);
MaybeFix convert_constant(const script::InvalidConstant& facts, const Context& context);
MaybeFix test_function_in_init(const Context& context);
MaybeFix remove_norm_hooks(const script::InvalidHook& facts, const Context& context);

// variables.cpp
MaybeFix define_before_branch(const script::PossiblyUndefined& facts, const Context& context);
MaybeFix define_before_loop(const script::UndefinedName& facts, const Context& context);
MaybeFix start_as_tensor(const script::TensorBecomesNumber& facts, const Context& context);
MaybeFix choose_in_statement(const script::MissingAttribute& facts, const Context& context);
MaybeFix agree_on_number(const script::BranchTypes& facts, const Context& context);

// optionals.cpp
MaybeFix nest_conditions(const Context& context);
MaybeFix handle_none(const script::OptionalValue& facts, const Context& context);
MaybeFix spell_out_truth(const script::InvalidCondition& facts, const Context& context);
MaybeFix test_none_apart(const script::OperandTypes& facts, const Context& context);

// layers.cpp
MaybeFix call_functional(const script::LayerBuiltInForward& facts, const Context& context);
MaybeFix build_in_init(const script::LayerBuiltInForward& facts, const Context& context);

// annotations.cpp
MaybeFix correct_result(const script::AnnotationMismatch& facts, const Context& context);
MaybeFix end_every_path(const script::MissingReturn& facts, const Context& context);
MaybeFix raise_for_other_modes(const script::OptionalValue& facts, const Context& context);
MaybeFix lengthen_tuple(const script::InvalidSubscript& facts, const Context& context);
MaybeFix default_to_none(const script::InvalidDefault& facts, const Context& context);
MaybeFix move_type_out_of_default(const script::UnannotatedDefault& facts, const Context& context);
MaybeFix replace_annotation(const script::InvalidAnnotation& facts, const Context& context);

// expressions.cpp
MaybeFix rewrite_call(const script::UnsupportedFunction& facts, const Context& context);
MaybeFix rewrite_use_as_value(const Context& context);
MaybeFix rewrite_syntax(const script::UnsupportedSyntax& facts, const Context& context);
MaybeFix rewrite_keyword(const script::ArgumentList& facts, const Context& context);
MaybeFix compare_as_text(const script::OperandTypes& facts, const Context& context);
MaybeFix multiply_sizes(const script::UnknownMember& facts, const Context& context);
MaybeFix drop_round_trip(const Context& context);
MaybeFix qualify_constant(const Context& context);

}  // namespace scriptlint::rules::fixes
