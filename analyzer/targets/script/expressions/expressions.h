#pragma once

#include "analyzer/targets/script/body.h"

namespace scriptlint::script {

/// What the code around an expression asks of it.
struct Wanted {
  /// How many names take its result.
  size_t targets = 1;
  /// The annotation that it is assigned or returned to.
  const Type* hint = nullptr;
};

Value check_expression(Body& body, const ast::Expr& node, Wanted wanted = {});

/// An expression that must have a value at run time.
Data check_data(Body& body, const ast::Expr& node, const Type* hint = nullptr);

/// Refuses what has no value at run time.
Data as_data(Body& body, const Value& value, Span place);

}  // namespace scriptlint::script
