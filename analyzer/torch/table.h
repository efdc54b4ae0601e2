#pragma once

#include <string_view>
#include <vector>

#include "analyzer/torch/release.h"

namespace scriptlint::torch {

/// One file of generated data: lines of `key<TAB>releases<TAB>fact`, sorted by key.
/// It is searched where it lies, so that nothing is decoded at start-up.
class Table {
 public:
  explicit Table(std::string_view text);
  /// The embedded file of this name, such as "operators.txt".
  static Table embedded(std::string_view file_name);

  /// The facts about `key` that hold for a release, in order.
  std::vector<std::string_view> facts(std::string_view key, Version release) const;
  /// Each key once, whatever its releases.
  std::vector<std::string_view> keys() const;

 private:
  std::string_view lines_;
};

/// Removes and returns what comes before the first `separator`; all of `text` if there is none.
std::string_view take_until(std::string_view& text, char separator);

}  // namespace scriptlint::torch
