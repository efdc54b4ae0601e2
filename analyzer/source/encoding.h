#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/source_file.h"

namespace scriptlint {

struct DecodeError {
  std::string message;
  /// Of the first byte at fault, in `Decoded::text`.
  uint32_t offset = 0;
};

struct Decoded {
  /// UTF-8 without a BOM, with LF for every line end. After an error it is only fit to be shown.
  std::string text;
  std::optional<DecodeError> error;
  /// Of a notebook.
  std::vector<Cell> cells;
};

/// Reads a file's bytes as Python does: by their BOM or PEP 263 coding line, or else as UTF-8.
Decoded decode(std::string bytes);
/// The same for text that is UTF-8 whatever its coding line says.
Decoded decode_utf8(std::string bytes);

/// Puts `text` (UTF-8, with LF) in place of a range of a file's decoded text.
struct Replacement {
  uint32_t begin = 0;
  uint32_t end = 0;
  std::string text;
};

/// The file's bytes after replacements that are sorted and do not overlap. All other bytes stay as
/// they were. New text takes the file's encoding, and the line end of the line where it starts.
/// Empty when the file cannot be decoded, or the result would not read back as the edited text.
std::optional<std::string> rewrite(std::string_view bytes,
                                   std::span<const Replacement> replacements);

}  // namespace scriptlint
