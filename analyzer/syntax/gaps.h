#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scriptlint::syntax {

/// A function or statement that is not valid Python, and is left out so that the rest can be read.
struct Gap {
  uint32_t begin = 0;
  uint32_t end = 0;
  /// The names that it seems to bind. None where that cannot be told.
  std::vector<std::string> names;
};

/// The outermost function that holds this offset, or else the statement of the file or of a class.
/// It goes by indentation, since brackets may be what is wrong.
std::optional<Gap> gap_around(std::string_view text, uint32_t offset);

/// Puts a statement of one byte at the gap's start, and blanks the rest. No offset or line moves.
void blank_out(const Gap& gap, std::string& text);

}  // namespace scriptlint::syntax
