#pragma once

#include <string_view>

namespace scriptlint {

/// Follows strings and brackets from line to line, in text that need not be valid Python.
class LineScanner {
 public:
  /// Takes the next line, without its end.
  void read(std::string_view line);

  bool is_in_string() const { return !quotes_.empty(); }
  bool is_between_statements() const { return !is_in_string() && depth_ == 0 && !is_joined_; }

 private:
  /// Those that close the open string.
  std::string_view quotes_;
  int depth_ = 0;
  bool is_joined_ = false;
};

}  // namespace scriptlint
