#pragma once

#include "analyzer/outcome/outcome.h"
#include "analyzer/torch/release.h"

namespace scriptlint::eval {
class Interpreter;
struct Object;
}  // namespace scriptlint::eval

namespace scriptlint::targets {

/// What this release of TVM would make of a TensorFlow graph. `call` is the graph value for the
/// call that imports the graph or writes it out. A refusal is certain only for the release
/// that was run, and for a graph that is seen all the way to the importer.
Outcome check_tvm(eval::Interpreter& in, eval::Object& call, torch::Version release);

}  // namespace scriptlint::targets
