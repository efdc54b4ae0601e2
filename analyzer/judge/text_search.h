#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/span.h"

/// Questions that a file's text answers far sooner than its syntax tree would.
namespace scriptlint::judging {

/// Whether a name stands as a whole word in the code, outside comments and strings.
bool mentions(std::string_view source, std::string_view name);

/// Whether the code may hand something to a compiler under one of torch's own names for that.
bool may_call_compiler(std::string_view source);

/// A class that a file defines at its top level.
struct ClassOutline {
  /// The `class` keyword.
  Span start;
  std::string_view name;
  /// As written: "nn.Module".
  std::vector<std::string_view> bases;
  bool defines_forward = false;
};

std::vector<ClassOutline> outline_classes(const SourceFile& file);

/// Those that seem to be modules with a `forward`, going by the names of their bases.
std::vector<Span> likely_modules(const std::vector<ClassOutline>& classes);

}  // namespace scriptlint::judging
