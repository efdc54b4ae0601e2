#pragma once

#include "analyzer/outcome/outcome.h"
#include "analyzer/torch/release.h"

namespace scriptlint::eval {
class Interpreter;
struct Object;
}  // namespace scriptlint::eval

namespace scriptlint::targets {

/// What this release of TVM would make of a TensorFlow graph. `call` is the graph value for the
/// call that imports the graph or writes it out. These facts are read from TVM's source and have
/// never been run, so no refusal is certain.
Outcome check_tvm(eval::Interpreter& in, eval::Object& call, torch::Version release);

}  // namespace scriptlint::targets
