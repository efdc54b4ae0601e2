#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scriptlint {

/// Patterns as in a `.gitignore` file. Paths are relative to the folder where the patterns apply.
class IgnoreList {
 public:
  IgnoreList() = default;
  explicit IgnoreList(const std::vector<std::string>& patterns);
  static IgnoreList from_file(std::string_view contents);

  /// Whether the last pattern that matches this very path ignores it; empty if none matches.
  std::optional<bool> decide(std::string_view path, bool is_folder) const;
  /// Whether the path or a folder above it is ignored.
  bool covers(std::string_view path, bool is_folder = false) const;

 private:
  struct Pattern {
    /// The parts between slashes. One that may match at any depth starts with `**`.
    std::vector<std::string> parts;
    bool is_negated = false;
    bool is_for_folders = false;
  };

  void add(std::string_view line);

  std::vector<Pattern> patterns_;
};

}  // namespace scriptlint
