#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scriptlint {

/// A place as people count it: from 1, with columns in Unicode code points.
struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
};

/// A code cell of a notebook.
struct Cell {
  /// Among all the notebook's cells, from 1.
  uint32_t number = 0;
  /// Where it starts in the text that the code cells make.
  uint32_t offset = 0;
  /// The line of the notebook's JSON on which its source starts.
  uint32_t line_in_file = 1;

  bool operator==(const Cell&) const = default;
};

/// A file's text as Python sees it: UTF-8, no BOM, and every line end a single LF.
class SourceFile {
 public:
  SourceFile(std::string path, std::string text, std::vector<Cell> cells = {});

  /// Absolute and normalised.
  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }

  Position position(uint32_t offset) const;
  /// None but in a notebook.
  const std::vector<Cell>& cells() const { return cells_; }
  /// Null but in a notebook.
  const Cell* cell_at(uint32_t offset) const;
  /// As `position`, but in a notebook lines count from the start of their cell.
  Position shown_position(uint32_t offset) const;
  /// Counts the empty line after a final line end.
  uint32_t line_count() const;
  /// Lines count from 1. One past the last starts at the end of the text.
  uint32_t line_start(uint32_t line) const;
  /// Without its line end.
  std::string_view line_text(uint32_t line) const;

 private:
  std::string path_;
  std::string text_;
  std::vector<uint32_t> line_starts_;
  std::vector<Cell> cells_;
};

}  // namespace scriptlint
