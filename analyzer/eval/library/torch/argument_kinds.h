#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/values/objects.h"
#include "analyzer/torch/layer.h"

/// Sorts values into the kinds that torch's layers were tried with, as
/// tools/torchdata/probe/samples.py does.
namespace scriptlint::eval {

bool is_among(const std::vector<torch::ArgumentKind>& kinds, torch::ArgumentKind kind);

/// The value's kind if it was tried on this parameter, or else `Other`. An assumed value fits.
torch::ArgumentKind tried_kind(const torch::LayerParameter& parameter, const Object& value);

/// Whether a value of a kind that was not tried could stop the layer from compiling.
bool may_break(const torch::LayerParameter& parameter, const Object& value);

/// A kind as a user would annotate it, or empty.
std::string_view type_name(torch::ArgumentKind kind);

/// The type that would compile in place of `value`, or empty.
std::string expected_type(const torch::LayerParameter& parameter, const Object& value);

ArgumentType argument_type_of(const Object& value);

/// Whether the layer only calls this argument, as a submodule from a Tensor to a Tensor. The
/// compiler then checks that call, so any module may be given.
bool is_applied_to_tensor(const torch::LayerParameter& parameter);

}  // namespace scriptlint::eval
