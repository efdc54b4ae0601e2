#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analyzer/source/source_file.h"

namespace scriptlint {

/// A range of bytes in a file. The default span is nowhere.
struct Span {
  const SourceFile* file = nullptr;
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return file != nullptr; }
  bool operator==(const Span&) const = default;

  std::string_view text() const { return file ? file->text().substr(begin, end - begin) : ""; }
  bool contains(Span inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  Span through(Span last) const { return {file, begin, last.end}; }
};

}  // namespace scriptlint
