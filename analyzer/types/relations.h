#pragma once

#include <optional>
#include <span>

#include "analyzer/types/type.h"

/// How TorchScript's types relate. An unknown type is given the benefit of every doubt, so a
/// "no" from these functions is certain.
namespace scriptlint {

bool is_subtype(const Type& type, const Type& of);
bool may_be_equal(const Type& first, const Type& second);

/// The type that holds both, as after an `if`. Empty when the compiler finds none.
std::optional<Type> unify(const Type& first, const Type& second);

/// As `unify`, but falls back on a Union, as a literal of mixed items does.
Type unify_or_union(const Type& first, const Type& second);

/// Empty for no types, too.
std::optional<Type> unify_all(std::span<const Type> types);

bool can_hold_none(const Type& type);

/// What an Optional or a Union holds when it is not None. Any other type is unchanged.
Type without_none(const Type& type);

bool is_valid_dict_key(const Type& type);

/// Which implicit conversions apply. A tuple always converts to a list.
struct Conversions {
  /// Tensor or Scalar to a number, and str to a device.
  bool implicit = true;
  bool bool_as_number = false;
  /// A `Dict[str, int]` to a `Dict[str, Optional[int]]`.
  bool wider_dict_values = false;
};

/// The type that a value has once the compiler has tried to make it a `target`.
Type convert(const Type& type, const Type& target, Conversions conversions);

inline bool converts_to(const Type& type, const Type& target, Conversions conversions) {
  return is_subtype(convert(type, target, conversions), target);
}

}  // namespace scriptlint
