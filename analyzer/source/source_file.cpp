#include "analyzer/source/source_file.h"

#include <algorithm>
#include <utility>

namespace scriptlint {

SourceFile::SourceFile(std::string path, std::string text, std::vector<Cell> cells)
    : path_(std::move(path)), text_(std::move(text)), line_starts_{0}, cells_(std::move(cells)) {
  const std::string_view view = text_;
  for (size_t end = view.find('\n'); end != std::string_view::npos;
       end = view.find('\n', end + 1)) {
    line_starts_.push_back(static_cast<uint32_t>(end + 1));
  }
}

Position SourceFile::position(uint32_t offset) const {
  const auto next_line = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  const uint32_t start = *(next_line - 1);
  const std::string_view before = text().substr(start, offset - start);
  const auto starts_code_point = [](char byte) { return (byte & 0xC0) != 0x80; };
  const auto code_points = std::count_if(before.begin(), before.end(), starts_code_point);
  return {static_cast<uint32_t>(next_line - line_starts_.begin()),
          static_cast<uint32_t>(code_points + 1)};
}

const Cell* SourceFile::cell_at(uint32_t offset) const {
  const auto next = std::ranges::upper_bound(cells_, offset, {}, &Cell::offset);
  return next == cells_.begin() ? nullptr : &*(next - 1);
}

Position SourceFile::shown_position(uint32_t offset) const {
  Position place = position(offset);
  if (const Cell* cell = cell_at(offset)) place.line -= position(cell->offset).line - 1;
  return place;
}

uint32_t SourceFile::line_count() const { return static_cast<uint32_t>(line_starts_.size()); }

uint32_t SourceFile::line_start(uint32_t line) const {
  return line <= line_count() ? line_starts_[line - 1] : static_cast<uint32_t>(text_.size());
}

std::string_view SourceFile::line_text(uint32_t line) const {
  const std::string_view rest = text().substr(line_start(line));
  return rest.substr(0, rest.find('\n'));
}

}  // namespace scriptlint
