#pragma once

#include <optional>
#include <vector>

#include "rules/editing/site.h"

/// What the methods of an `autograd.Function` do for the sake of its gradient.
namespace scriptlint::rules::fixes {

struct AutogradFunction {
  const ast::ClassDef& type;
  const ast::FunctionDef& forward;
  const ast::FunctionDef& backward;

  /// The name of `ctx` in `forward`. Empty where `setup_context` takes it instead.
  std::string_view context_name() const;
  /// The parameters of `forward` that `apply` fills.
  std::span<const ast::Parameter> inputs() const;
};

/// The class in the site's file that the call applies, as `Round.apply` or by another name for it.
std::optional<AutogradFunction> function_applied_by(const Site& site, const ast::Call& call);

/// The statements of `forward`, at any depth, that its result does not need: its docstring, those
/// that fill `ctx`, and those that only compute what goes there. Empty if it needs `ctx` itself.
std::optional<std::vector<const ast::Stmt*>> bookkeeping_of(const AutogradFunction& function);

/// The gradient of the first input, as a multiple of the result's.
struct GradientScale {
  bool is_negated = false;
  /// Literals, and arguments of the call.
  std::vector<const ast::Expr*> factors;
};

/// Empty unless `backward` only scales the gradient, and gives none to any other input.
std::optional<GradientScale> gradient_scale(const AutogradFunction& function,
                                            const ast::Call& call);

}  // namespace scriptlint::rules::fixes
