#pragma once

#include <string_view>
#include <vector>

#include "analyzer/source/encoding.h"

namespace scriptlint {

/// The indentation of a cell's first statement, which IPython takes off each of its lines.
std::string_view margin_of(std::string_view cell);

/// What makes plain Python of a notebook's cell, in order and line for line. The code that a magic
/// such as `%time` runs stays in its columns.
std::vector<Replacement> replace_magics(std::string_view cell);

}  // namespace scriptlint
