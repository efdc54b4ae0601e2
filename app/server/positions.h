#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/source_file.h"
#include "reporters/json_value.h"

namespace scriptlint::app {

/// A place as LSP counts it: from 0, with characters in UTF-16 code units.
struct EditorPosition {
  uint32_t line = 0;
  uint32_t character = 0;
};

/// Throws `std::invalid_argument`, or the JSON library's exception, for what is no position.
EditorPosition position_from(const Json& position);
Json range_between(EditorPosition start, EditorPosition end);

EditorPosition editor_position(const SourceFile& file, uint32_t offset);
/// A place past the end of its line, or of the file, is that end.
uint32_t offset_at(const SourceFile& file, EditorPosition position);

/// The normalised path of a `file:` URI that this machine can open. Empty for any other.
std::optional<std::string> path_of_uri(std::string_view uri);

}  // namespace scriptlint::app
