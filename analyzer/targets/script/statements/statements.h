#pragma once

#include "analyzer/targets/script/body.h"

namespace scriptlint::script {

/// Types the function's statements, and settles `body.result`.
void check_function_body(Body& body);

/// Stops after a statement that always exits, as the compiler does.
void check_block(Body& body, ast::Block block);

/// A block of a statement that is already refused. It only serves to make its names known.
void check_refused_block(Body& body, ast::Block block);

}  // namespace scriptlint::script
