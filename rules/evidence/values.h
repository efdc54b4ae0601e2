#pragma once

#include <string_view>
#include <vector>

#include "rules/editing/site.h"

/// What the project's syntax shows of the values that Python computes. The checker's types say
/// what the compiler assumes, which is often just what a fix must not rely on.
namespace scriptlint::rules::fixes {

/// The type that the expression has in Python on every known run. Unknown if that is not evident.
Type evident_type(const Context& context, const ast::Expr& value);

/// The evident type of each argument that a known call gives this parameter of the site's function.
/// The argument at `skipped` is left out.
std::vector<Type> types_passed_to(const ast::Parameter& parameter, const Site& site,
                                  Span skipped = {});

/// Whether no known caller may run the site's function on NumPy arrays in place of Tensors.
bool runs_only_on_tensors(const Site& site);

/// `x.shape`, `x.size()` or a slice of one, where `x` is not the module.
bool is_shape(const ast::Expr& expression);

/// Whether nothing in the project sets an attribute of this name, save an `__init__` on `self`.
bool is_only_set_in_init(const Context& context, std::string_view attribute);

/// Whether any code may ask if the attribute exists: by a string, as for `hasattr` and
/// `register_buffer`, or under `try`.
bool may_be_probed(const Context& context, std::string_view attribute);

/// Whether it is a comprehension over what `__init__` takes as `*items`, and some caller gives
/// none.
bool may_be_empty(const Site& site);

/// Whether the expression at the site is there only to be tested for truth.
bool is_only_tested(const Site& site);

}  // namespace scriptlint::rules::fixes
