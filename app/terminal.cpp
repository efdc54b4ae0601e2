#include "app/terminal.h"

#include <fmt/core.h>

#include <cerrno>
#include <chrono>
#include <system_error>

#include "analyzer/source/platform.h"

namespace scriptlint::app {
namespace {

constexpr std::chrono::milliseconds first_drawing{1000};
constexpr std::chrono::milliseconds between_drawings{100};

void replace_line(const std::string& text) {
  std::fputs(("\r\x1b[K" + text).c_str(), stderr);
  std::fflush(stderr);
}

}  // namespace

bool wants_colour(std::FILE* stream, Colour choice) {
  // Asked first, since it also readies a Windows console for colours that are forced.
  const bool is_fit = platform::takes_escapes(stream);
  if (choice != Colour::Auto) return choice == Colour::Always;
  if (!platform::environment_variable("NO_COLOR").empty()) return false;
  return is_fit || !platform::environment_variable("FORCE_COLOR").empty();
}

void print(std::FILE* stream, std::string_view text) {
  if (text.empty()) return;
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (!is_written && !platform::has_reader_gone()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

ProgressLine::ProgressLine() {
  if (platform::takes_escapes(stderr))
    drawer_ = std::thread(&ProgressLine::draw_until_finished, this);
}

ProgressLine::~ProgressLine() {
  if (!drawer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_finished_ = true;
  }
  finishing_.notify_one();
  drawer_.join();
}

void ProgressLine::update(size_t done, size_t total) {
  const std::lock_guard lock(mutex_);
  done_ = done;
  total_ = total;
}

void ProgressLine::draw_until_finished() {
  std::unique_lock lock(mutex_);
  const auto is_finished = [this] { return is_finished_; };
  if (finishing_.wait_for(lock, first_drawing, is_finished)) return;
  do {
    replace_line(total_ == 0 ? "Looking for entries"
                             : fmt::format("Checking {}/{}", done_, total_));
  } while (!finishing_.wait_for(lock, between_drawings, is_finished));
  replace_line("");
}

}  // namespace scriptlint::app
