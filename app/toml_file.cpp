#include "app/toml_file.h"

#include <fmt/core.h>

#include "analyzer/source/path.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

/// toml++ recurses once for each part of a dotted key, and sets no limit of its own.
void refuse_endless_keys(std::string_view text, std::string_view path) {
  constexpr size_t most_dots = 2000;
  size_t line = 1;
  size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++line;
      dots = 0;
    } else if (c == '.' && ++dots > most_dots) {
      throw UsageError(fmt::format("{}:{}: the line has more than {} dots",
                                   path.empty() ? "--config" : path, line, most_dots));
    }
  }
}

}  // namespace

std::string origin_of(const toml::source_region& source) {
  return source.path ? fmt::format("{}:{}", *source.path, source.begin.line) : "--config";
}

toml::table parse_toml(std::string_view text, std::string_view path) {
  path = paths::shown(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw UsageError(fmt::format("{}: the file is saved as UTF-16; TOML must be UTF-8", path));
  }
  refuse_endless_keys(text, path);
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}: invalid TOML: {}", origin_of(error.source()), error.description()));
  }
}

}  // namespace scriptlint::app
