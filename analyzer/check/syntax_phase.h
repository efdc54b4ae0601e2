#pragma once

#include "analyzer/check/program.h"
#include "analyzer/check/type_comments.h"

namespace scriptlint::check {

/// The compiler's first phase, which reads all of a function, dead code and dropped arms too.
/// Gives the function's type comments.
TypeComments check_syntax(Context& context, const ast::FunctionDef& function);

/// Whether `name` stands anywhere in the block, at or after the byte `from`.
bool mentions(ast::Block block, std::string_view name, uint32_t from = 0);

}  // namespace scriptlint::check
