#pragma once

#include <initializer_list>
#include <string_view>

#include "analyzer/source/small_vector.h"

namespace scriptlint {

/// Texts end to end, as the key of a lookup. Unlike a string, it seldom allocates.
class Joined {
 public:
  Joined(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) append(part);
  }

  void append(std::string_view part) { bytes_.append(part); }
  // NOLINTNEXTLINE(google-explicit-constructor): as a string converts.
  operator std::string_view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  SmallVector<char, 256> bytes_;
};

}  // namespace scriptlint
