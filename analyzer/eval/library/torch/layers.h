#pragma once

#include "analyzer/eval/interpreter.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {

/// Does to `instance` what the `__init__` of one of torch's layers would: sets its attributes, and
/// notes the arguments with which the layer does not compile. `arguments` has no `self`.
/// Raises a TypeError if they do not fit the constructor.
void initialize_layer(Interpreter& in, Instance& instance, const torch::Layer& layer,
                      const Arguments& arguments);

/// Null if the parameter has no default.
Value layer_default(Interpreter& in, const torch::Layer& layer,
                    const torch::LayerParameter& parameter);

}  // namespace scriptlint::eval
