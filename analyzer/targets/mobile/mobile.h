#pragma once

#include "analyzer/targets/script/compiler.h"

/// What becomes of a model that scripts on its way to a phone. Both add to `scripted.outcome`.
namespace scriptlint::targets {

/// Saving for the lite interpreter, and loading there.
void check_lite(eval::Interpreter& in, eval::Object& subject, bool is_frozen,
                script::ScriptResult& scripted);

/// Calling the entry points from Java.
void check_java_boundary(eval::Interpreter& in, eval::Object& subject,
                         script::ScriptResult& scripted);

}  // namespace scriptlint::targets
