#pragma once

#include "analyzer/targets/script/body.h"

/// Code with two arms, and the types that are left when the arms meet.
namespace scriptlint::script {

void check_if(Body& body, const ast::If& statement);
void check_assert(Body& body, const ast::Assert& statement);
Data check_conditional(Body& body, const ast::Conditional& node, const Type* hint);

}  // namespace scriptlint::script
