#include "app/server/transport.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "analyzer/source/platform.h"
#include "app/server/server.h"
#include "app/terminal.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

constexpr size_t longest_header = size_t{8} << 10;
constexpr size_t longest_message = size_t{256} << 20;

size_t content_length(std::string header) {
  constexpr std::string_view field = "content-length:";
  for (char& c : header) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const size_t name = header.find(field);
  const size_t digits =
      name == std::string::npos ? name : header.find_first_not_of(" \t", name + field.size());
  size_t length = 0;
  if (digits == std::string::npos ||
      std::from_chars(&header[digits], header.data() + header.size(), length).ec != std::errc{} ||
      length > longest_message) {
    throw UsageError("the client sent a message without a valid Content-Length");
  }
  return length;
}

/// Cuts standard input into messages.
class Inbox {
 public:
  /// Empty at the end of the input.
  std::optional<std::string> next() {
    constexpr std::string_view blank_line = "\r\n\r\n";
    size_t header_end = 0;
    while ((header_end = buffer_.find(blank_line)) == std::string::npos) {
      if (buffer_.size() > longest_header) throw UsageError("the client does not speak LSP");
      if (!read_more()) return std::nullopt;
    }
    const size_t start = header_end + blank_line.size();
    const size_t length = content_length(buffer_.substr(0, header_end));
    while (buffer_.size() < start + length) {
      if (!read_more()) return std::nullopt;
    }
    std::string message = buffer_.substr(start, length);
    buffer_.erase(0, start + length);
    return message;
  }

  bool is_waiting() const { return !buffer_.empty() || platform::is_input_waiting(); }

 private:
  bool read_more() {
    std::array<char, size_t{64} << 10> block{};
    const size_t count = platform::read_input(block);
    buffer_.append(block.data(), count);
    return count > 0;
  }

  std::string buffer_;
};

}  // namespace

bool serve_stdio(const Preferences& preferences, unsigned threads) {
  Server server(disk(), preferences, threads, [](const std::string& message) {
    print(stdout, fmt::format("Content-Length: {}\r\n\r\n{}", message.size(), message));
  });
  Inbox inbox;
  while (!server.has_exited()) {
    const std::optional<std::string> message = inbox.next();
    if (!message) break;
    server.receive(*message);
    // Edits that have piled up are checked once, together.
    if (!inbox.is_waiting()) server.publish();
  }
  return server.is_shut_down();
}

}  // namespace scriptlint::app
