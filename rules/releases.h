#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "analyzer/torch/release.h"

/// Words for which releases of torch accept something. Each is empty when none does.
namespace scriptlint::rules {

/// "torch 1.8 or later", "torch 1.13 or earlier", "torch 2.1 to 2.5", "torch 1.6".
std::string releases_where(const std::function<bool(const torch::Release&)>& accepts);

std::string releases_with(torch::Feature feature);

/// Those that compile a use of this name of torch's, such as "torch.symeig".
std::string releases_with_function(std::string_view dotted_name);

/// Those that compile this method or property of a Tensor.
std::string releases_with_tensor_member(std::string_view name);

/// Those where this operator or function has a parameter of this name.
std::string releases_with_keyword(std::string_view function, std::string_view keyword);

}  // namespace scriptlint::rules
