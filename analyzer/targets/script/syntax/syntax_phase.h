#pragma once

#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/syntax/type_comments.h"

namespace scriptlint::script {

/// The compiler's first phase, which reads all of a function, dead code and dropped arms too.
/// Gives the function's type comments.
TypeComments check_syntax(Context& context, const ast::FunctionDef& function);

/// The text of a function that this release reads.
Span source_read(const Context& context, const ast::FunctionDef& function);

/// What a release needs in order to read this item.
torch::Feature feature_of(const ast::With::Item& item);

/// The call in `with torch.jit._IgnoreContextManager(...)`, whose block stays in Python. The
/// compiler knows it by that spelling alone. Null for any other `with`.
const ast::Call* ignoring_call(const ast::With& statement);

}  // namespace scriptlint::script
