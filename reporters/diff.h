#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reporters/presentation.h"

namespace scriptlint::reporters {

/// A run of old lines, and the new lines that take its place. Either may be empty.
struct LineChange {
  size_t old_begin = 0;
  size_t old_end = 0;
  size_t new_begin = 0;
  size_t new_end = 0;
};

/// Each line with its LF.
std::vector<std::string_view> split_lines(std::string_view text);

/// A shortest way from the old lines to the new, in order. Where thousands of lines differ, one
/// change replaces them all.
std::vector<LineChange> changed_lines(std::span<const std::string_view> old_lines,
                                      std::span<const std::string_view> new_lines);

enum class DiffReader : uint8_t {
  /// The file's own bytes, so that the patch applies.
  Patch,
  /// Nothing that a terminal would obey.
  Person,
};

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after,
                         DiffReader reader, const Presentation& presentation);

}  // namespace scriptlint::reporters
