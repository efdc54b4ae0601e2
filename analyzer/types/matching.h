#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analyzer/types/signature.h"

/// The compiler's choice among overloads.
namespace scriptlint {

struct Argument {
  Type type;
  /// Empty for a positional argument.
  std::string_view keyword;
  /// `x` in `x.f()`. It goes to the parameter named `self`, wherever that stands.
  bool is_receiver = false;
  /// A bare `[]`, which takes the type of any list parameter.
  bool is_empty_list = false;
};

/// What differs between releases.
struct MatchRules {
  bool bool_as_number = true;
  bool input_names_self = true;
  bool wider_dict_values = false;
};

struct Mismatch {
  enum class Kind { WrongType, Missing, TooMany, UnknownKeyword };
  Kind kind = Kind::WrongType;
  /// An index into the arguments, unless one is `Missing`.
  size_t argument = 0;
  /// Null for `TooMany` and `UnknownKeyword`.
  const Parameter* parameter = nullptr;
  /// The parameter's type, with what is known of its type variables filled in.
  Type expected;
};

struct Match {
  const Signature* signature = nullptr;
  Type result;
  /// Empty when the call is accepted.
  std::vector<Mismatch> mismatches;
  /// The parameters that were left to their defaults.
  std::vector<const Parameter*> omitted;
};

/// The first overload that accepts the arguments; failing that, the one that comes nearest.
/// The result is unknown if unknown arguments leave overloads that disagree on it.
Match match_overloads(std::span<const Signature> overloads, std::span<const Argument> arguments,
                      MatchRules rules);

/// Whether some overload has a `self` parameter of this type, and so serves as its method.
bool has_receiver(std::span<const Signature> overloads, const Type& receiver);

}  // namespace scriptlint
