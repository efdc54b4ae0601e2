#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace scriptlint::app {

/// The run cannot start as it was asked to. The message is for the user.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// "unknown rule `optinal-value`; did you mean `optional-value`?"
std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string_view> known);

/// The enumerator with this name, where `names` lists them all in order.
template <class Enum>
Enum choose(std::string_view kind, std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw UsageError(unknown_name(kind, name, names));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace scriptlint::app
