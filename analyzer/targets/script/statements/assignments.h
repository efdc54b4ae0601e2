#pragma once

#include <optional>
#include <vector>

#include "analyzer/targets/script/body.h"
#include "analyzer/targets/script/findings/types.h"

namespace scriptlint::script {

void check_assign(Body& body, const ast::Assign& statement);
void check_annotated_assign(Body& body, const ast::AnnAssign& statement);
void check_augmented_assign(Body& body, const ast::AugAssign& statement);
void check_delete(Body& body, const ast::Delete& statement);

/// Binds a name, or stores into an attribute, an item or a tuple of targets.
void assign(Body& body, const ast::Expr& target, const Value& value, Span value_span);

/// The items of something whose length the compiler must know, as after `*`.
/// Empty when they are not known, or when this is refused.
std::optional<std::vector<Value>> spread(Body& body, const Value& value, Span place,
                                         ListSpread::Form form, Span enclosing);

/// Warns of a change to a list or dict parameter that only the Python caller could have seen.
void warn_of_copied_argument(Body& body, const Data& container, Span change);

}  // namespace scriptlint::script
