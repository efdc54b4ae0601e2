#pragma once

#include <optional>
#include <vector>

#include "analyzer/eval/values/value.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {

struct LayerReview {
  std::vector<Instance::BadArgument> bad_arguments;
  /// Set when an attribute is gone, or holds something that the layer was not tried with.
  std::optional<Doubt> doubt;
};

/// Whether torch's own `forward` of `layer` compiles with the instance's attributes as they stand
/// now. Code may have changed them since the constructor ran, for better or worse.
LayerReview review_layer(const Instance& instance, const torch::Layer& layer);

}  // namespace scriptlint::eval
