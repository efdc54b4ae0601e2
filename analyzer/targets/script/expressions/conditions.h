#pragma once

#include <optional>
#include <vector>

#include "analyzer/targets/script/body.h"

/// Tests: which ones the compiler decides itself, and what each tells of a variable's type.
namespace scriptlint::script {

struct Refinement {
  std::string_view name;
  Type type;
  /// Set to the test, if the compiler fails to give the variable this type.
  Span refused_test;
};

struct Condition {
  /// The compiler decides it, and drops the other arm unread.
  std::optional<bool> fixed;
  /// It hangs on something unknown, so the compiler may or may not decide it.
  bool may_be_fixed = false;
  std::vector<Refinement> if_true;
  std::vector<Refinement> if_false;
  /// In Python, too, its value is a bool.
  bool is_bool = true;
  /// Folding constants cannot decide it either.
  bool is_dynamic = false;
};

Condition check_condition(Body& body, const ast::Expr& test);

/// Narrows the variables in the innermost block.
void refine(Body& body, const std::vector<Refinement>& refinements);

/// Whether the expression is one that the compiler always treats as a test.
bool is_test(const ast::Expr& expression);

/// `isinstance(value, types)` and `hasattr(value, "name")`.
Condition check_isinstance(Body& body, const ast::Call& call);
Condition check_hasattr(Body& body, const ast::Call& call);

/// The bool that a test gives when it is used as a value.
Data value_of(const Condition& condition, Span place);

}  // namespace scriptlint::script
