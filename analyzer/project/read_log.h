#pragma once

#include <set>
#include <string>
#include <utility>

namespace scriptlint {

/// Notes each file that this thread asks a `Project` for, while it lives.
class ReadLog {
 public:
  ReadLog() : outer_(std::exchange(current, this)) {}
  ~ReadLog() { current = outer_; }
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  static void note(const std::string& path) {
    if (current) current->paths.insert(path);
  }

  std::set<std::string> paths;

 private:
  static inline thread_local ReadLog* current = nullptr;
  ReadLog* outer_;
};

}  // namespace scriptlint
