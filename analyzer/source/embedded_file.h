#pragma once

#include <string_view>

namespace scriptlint::embedded {

/// A data file that the build has put into the binary. See cmake/embed.cmake.
struct File {
  /// Without its folder.
  std::string_view name;
  std::string_view contents;
};

}  // namespace scriptlint::embedded
