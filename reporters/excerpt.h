#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "reporters/presentation.h"

namespace scriptlint::reporters {

/// The number of digits in the last line number that this span's excerpt shows.
size_t margin_width(Span span);

/// The place and the source lines of a span, with carets under it and the label beside them.
std::string excerpt(Span span, std::string_view label, Ink ink, size_t margin,
                    const Presentation& presentation);

}  // namespace scriptlint::reporters
