#pragma once

#include <span>
#include <string_view>

#include "analyzer/torch/layer.h"
#include "analyzer/torch/release.h"

/// Turns the facts of one key into a record. A fact is a word, and then what that word calls for.
namespace scriptlint::torch {

using Facts = std::span<const std::string_view>;

/// Leaves `layer` for the caller to set.
Symbol decode_symbol(std::string_view name, Facts facts);

/// Leaves `root` for the caller to set.
Layer decode_layer(std::string_view name, Facts facts);

}  // namespace scriptlint::torch
