#pragma once

#include <optional>
#include <string_view>

#include "analyzer/types/signature.h"

namespace scriptlint::torch {

/// Parses what follows an operator's name in its schema: ".overload(Tensor x) -> Tensor".
std::optional<Signature> parse_signature(std::string_view name, std::string_view text);

/// Parses a type as a schema writes it: "int[]?". Unknown when it is malformed.
Type parse_type(std::string_view text);

}  // namespace scriptlint::torch
