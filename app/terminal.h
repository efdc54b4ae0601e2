#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace scriptlint::app {

enum class Colour : uint8_t { Auto, Always, Never };
inline constexpr std::array<std::string_view, 3> colour_names{"auto", "always", "never"};

bool wants_colour(std::FILE* stream, Colour choice);

/// Throws a `std::system_error` when the stream is full. A reader that has gone is no fault.
void print(std::FILE* stream, std::string_view text);

/// A line on standard error that appears, on a terminal, once a run has taken a second.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// May be called from any thread.
  void update(size_t done, size_t total);

 private:
  void draw_until_finished();

  std::mutex mutex_;
  std::condition_variable finishing_;
  bool is_finished_ = false;
  size_t done_ = 0;
  size_t total_ = 0;
  std::thread drawer_;
};

}  // namespace scriptlint::app
