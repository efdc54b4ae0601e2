#pragma once

#include <string_view>

#include "analyzer/targets/script/findings/origin.h"
#include "rules/editing/patch.h"

/// Edits that the fixes of several rules make.
namespace scriptlint::rules::fixes {

/// Gives a type to the unannotated parameter at `parameter`. With a default of None, an Optional.
/// It is safe if `is_certain`, and every known caller but the one at `argument` agrees.
MaybeFix annotate_parameter(const Context& context, Span parameter, const Type& type,
                            bool is_certain, Span argument = {});

/// The same, for a value that is a Tensor only for want of an annotation and is used as a `wanted`.
MaybeFix annotate_from_use(const Context& context, const script::Typed& value, const Type& wanted);

/// Gives another type to the annotated parameter at `parameter`.
MaybeFix retype_parameter(const Context& context, Span parameter, const Type& type);

/// Annotates, from its default, the parameter that makes one of these values a Tensor. The checker
/// reports such a parameter only where the body first misuses it.
MaybeFix annotate_from_defaults(const Context& context, const std::vector<script::Typed>& values);

/// Whether the target is a local variable: Python refuses to annotate one that is `global`.
bool can_annotate(const Site& site, const ast::Expr& target);

/// Annotates the assignment `name = value` whose value is at `value`.
MaybeFix annotate_variable(const Context& context, Span value, const Type& type);

/// Declares, in the class whose `__init__` holds the site, the attribute that is set there.
MaybeFix declare_attribute(const Site& site, std::string_view name, const Type& type);

/// A value of this type that stands in until the real one is assigned. Empty if there is none.
std::string placeholder(Patch& patch, const Type& type);

/// Turns an int literal, or a tuple or list of them, into floats.
MaybeFix write_as_float(const Context& context, Span literal, bool is_safe);

/// Wraps the expression at the site in a call of `type`, such as `float`.
MaybeFix convert(const Site& site, std::string_view type);

/// Makes an int of the float at the site, if it may come from `**`, which gives an int in Python.
MaybeFix convert_power(const Site& site);

/// Asserts, just before the site, what Python needs there anyway.
MaybeFix assert_before(const Site& site, std::string_view test);

/// The same, for a variable or an attribute of `self` that may be None.
MaybeFix rule_out_none(const Site& site);

/// Declares `Final` the flags that decide whether the site runs, so that the compiler drops the
/// side that is not taken.
MaybeFix freeze_flags(const Site& site);

}  // namespace scriptlint::rules::fixes
