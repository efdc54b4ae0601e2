#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/memo.h"
#include "analyzer/source/source_file.h"

namespace scriptlint::judging {

/// How many callers of a function are tried, to reach a compiler call in it.
constexpr size_t most_callers = 24;

/// Finds the files that may call a function. It reads none through the `Project`, so a task that
/// asks does not hang on every file. Safe to share between threads.
class CallerIndex {
 public:
  explicit CallerIndex(std::vector<const SourceFile*> files) : files_(std::move(files)) {}

  /// The paths of the first few that mention the name and do not define a function of that name.
  const std::vector<std::string>& files_calling(std::string_view name);

 private:
  std::vector<const SourceFile*> files_;
  Memo<std::vector<std::string>> found_;
};

}  // namespace scriptlint::judging
