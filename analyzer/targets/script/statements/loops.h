#pragma once

#include <functional>

#include "analyzer/targets/script/body.h"

/// Loops. One over modules or a tuple is unrolled: its body is typed once for each item.
namespace scriptlint::script {

/// An `Unrolled`, an `Iterator`, or unknown data.
Value iterate(Body& body, const Value& iterable, Span place);

/// Binds `target` to the items of `iterable`, and calls `step` wherever the compiler types the
/// body.
void for_each(Body& body, const ast::Expr& target, const ast::Expr& iterable,
              const std::function<void()>& step);

void check_for(Body& body, const ast::For& statement);
void check_while(Body& body, const ast::While& statement);

/// `zip` over these, each already passed through `iterate`.
Value zip(Body& body, const std::vector<Value>& iterables, const std::vector<Span>& places,
          Span call);

}  // namespace scriptlint::script
