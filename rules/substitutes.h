#pragma once

#include <string_view>

/// What TorchScript has in place of things that it lacks. Each result is empty when there is none.
namespace scriptlint::rules {

/// Help for a function or class, by its public name: "torch.finfo", "builtins.reversed".
std::string_view help_for_function(std::string_view dotted_name);

/// Help for a method or property that a Tensor has only in Python.
std::string_view help_for_tensor_member(std::string_view name);

/// Help for an annotation that names no TorchScript type, by its last name: "Sequence".
std::string_view help_for_annotation(std::string_view name);

/// torch's own name for a NumPy-style keyword: "dim" for "axis".
std::string_view torch_keyword(std::string_view keyword);

/// The function of `math` that does to a number what this one of NumPy does: "pow" for "power".
std::string_view math_function(std::string_view numpy_name);

/// The function of `torch.nn.functional` for a layer that has no state: "softmax" for "Softmax".
std::string_view functional_form(std::string_view layer);

}  // namespace scriptlint::rules
