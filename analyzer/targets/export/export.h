#pragma once

#include "analyzer/outcome/outcome.h"

namespace scriptlint::eval {
class Interpreter;
struct Arguments;
struct Object;
}  // namespace scriptlint::eval

namespace scriptlint::targets {

/// What `torch.export.export` would do with a module instance, or with a module that calls a
/// function. `arguments` are those of the project's own call of it; without them the inputs are
/// taken from the signature. The subject is left as it was.
Outcome check_export(eval::Interpreter& in, eval::Object& subject, Span call,
                     const eval::Arguments* arguments);

}  // namespace scriptlint::targets
