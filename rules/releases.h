#pragma once

#include <string>
#include <string_view>

#include "analyzer/torch/release.h"

/// Words for which releases of torch accept something. Each is empty when none does, and
/// when the `judged` one does too, since the release is then not the cause.
namespace scriptlint::rules {

/// "torch 1.8 or later", "torch 1.13 or earlier", "torch 2.1 to 2.5", "torch 1.6".
std::string releases_with(torch::Feature feature, torch::Version judged);

/// Those that compile a use of this name of torch's, such as "torch.symeig".
std::string releases_with_function(std::string_view dotted_name, torch::Version judged);

/// Those that compile this method or property of a Tensor.
std::string releases_with_tensor_member(std::string_view name, torch::Version judged);

/// Those where this operator or function has a parameter of this name.
std::string releases_with_keyword(std::string_view function, std::string_view keyword,
                                  torch::Version judged);

}  // namespace scriptlint::rules
