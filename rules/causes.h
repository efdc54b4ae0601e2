#pragma once

#include <string>
#include <vector>

#include "analyzer/targets/script/findings/origin.h"
#include "rules/diagnostic.h"

/// Words for why a value has its type, and for how to give it another.
namespace scriptlint::rules {

/// Notes that lead to where the value got its type. None when there is nothing to add.
std::vector<Note> why_typed(const script::Typed& value);

/// "but `n` is an int", or "not an int" for a literal or a long expression.
std::string but_it_is(const script::Typed& value);

/// Whether it is a Tensor only because it comes from a parameter with no annotation.
bool is_tensor_by_default(const script::Typed& value);

/// "annotate the parameter: `dim: int`", for a value of which `is_tensor_by_default` holds.
std::string how_to_annotate(const script::Typed& value, std::string_view annotation);

/// Help that turns the value into a `wanted`. Empty when there is no evident way.
std::string how_to_convert(const script::Typed& value, const Type& wanted);

/// As `how_to_convert`, with help to fall back on.
std::string how_to_convert(const script::Typed& value, const Type& wanted, std::string otherwise);

}  // namespace scriptlint::rules
