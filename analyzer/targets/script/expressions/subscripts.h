#pragma once

#include "analyzer/targets/script/body.h"

namespace scriptlint::script {

Value check_subscript(Body& body, const ast::Subscript& node, const Type* hint);

/// `target[index] = value`.
void store_item(Body& body, const ast::Subscript& target, const Data& value);

/// `del target[index]`.
void delete_item(Body& body, const ast::Subscript& target);

/// `target[index] += value`.
void check_augmented_item(Body& body, const ast::AugAssign& statement,
                          const ast::Subscript& target);

}  // namespace scriptlint::script
