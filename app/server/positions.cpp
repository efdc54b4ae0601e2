#include "app/server/positions.h"

#include <charconv>
#include <stdexcept>

#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"

namespace scriptlint::app {
namespace {

/// The UTF-16 units of the character that starts with this UTF-8 byte; none for a later byte.
uint32_t units_of(char c) {
  const auto byte = static_cast<unsigned char>(c);
  if ((byte & 0xC0U) == 0x80U) return 0;
  return byte >= 0xF0U ? 2 : 1;
}

}  // namespace

EditorPosition position_from(const Json& position) {
  const auto number = [&](const char* key) {
    if (!position.at(key).is_number_unsigned()) throw std::invalid_argument("not a position");
    return position.at(key).get<uint32_t>();
  };
  return {number("line"), number("character")};
}

Json range_between(EditorPosition start, EditorPosition end) {
  const auto position = [](EditorPosition place) -> Json {
    return {{"line", place.line}, {"character", place.character}};
  };
  return {{"start", position(start)}, {"end", position(end)}};
}

EditorPosition editor_position(const SourceFile& file, uint32_t offset) {
  const uint32_t line = file.position(offset).line;
  const uint32_t start = file.line_start(line);
  EditorPosition position{line - 1, 0};
  for (const char c : file.text().substr(start, offset - start)) position.character += units_of(c);
  return position;
}

uint32_t offset_at(const SourceFile& file, EditorPosition position) {
  if (position.line >= file.line_count()) return static_cast<uint32_t>(file.text().size());
  uint32_t offset = file.line_start(position.line + 1);
  uint32_t units = 0;
  for (const char c : file.line_text(position.line + 1)) {
    units += units_of(c);
    if (units > position.character) break;
    ++offset;
  }
  return offset;
}

std::optional<std::string> path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:")) return std::nullopt;
  uri.remove_prefix(std::string_view("file:").size());
  if (uri.starts_with("//")) {
    const std::string_view host = uri.substr(2, uri.find('/', 2) - 2);
    const bool is_local = host.empty() || host == "localhost";
    if (!is_local && !platform::is_windows) return std::nullopt;
    if (is_local) uri.remove_prefix(2 + host.size());
  }
  std::string path;
  for (size_t at = 0; at < uri.size(); ++at) {
    unsigned char byte = uri[at];
    if (byte == '%' && at + 2 < uri.size()) {
      const char* end = uri.data() + at + 3;
      if (std::from_chars(&uri[at + 1], end, byte, 16).ptr != end) return std::nullopt;
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  if (!path.starts_with('/') || path.find('\0') != std::string::npos) return std::nullopt;
  return paths::absolute(path);
}

}  // namespace scriptlint::app
