#pragma once

#include <cstdint>
#include <string_view>

namespace scriptlint {

/// git adds `\` escapes, `[^x]` and `[[:alpha:]]` to what Python's `fnmatch` knows.
enum class WildcardDialect : uint8_t { Python, Git };

/// Whether all of `name` fits a pattern with `*`, `?` and `[...]`. A slash is like any character.
/// The C library's `fnmatch` is missing on Windows, and `std::regex` may take exponential time.
bool matches_wildcard(std::string_view name, std::string_view pattern,
                      WildcardDialect dialect = WildcardDialect::Python);

}  // namespace scriptlint
