#pragma once

#include "rules/editing/site.h"

namespace scriptlint::rules::fixes {

/// Whether an `autograd.Function` works on each element of one Tensor, and its `backward` gives
/// just what autograd would. Such a class is there only to save memory. Both methods are worked out
/// on a few numbers, so they must be straight lines of arithmetic and common functions.
bool has_true_derivative(const Site& site, const ast::FunctionDef& forward,
                         const ast::FunctionDef& backward);

}  // namespace scriptlint::rules::fixes
