#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace scriptlint {

struct NameHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  size_t operator()(std::string_view name) const { return std::hash<std::string_view>{}(name); }
};

/// A hash table in which a `std::string_view` can be looked up without a copy.
template <class T>
using NameMap = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

}  // namespace scriptlint
