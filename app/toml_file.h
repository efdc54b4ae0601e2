#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

namespace scriptlint::app {

/// "pyproject.toml:12", or "--config" for text that is no file.
std::string origin_of(const toml::source_region& source);

/// Throws a `UsageError` for text that is not TOML.
toml::table parse_toml(std::string_view text, std::string_view path);

}  // namespace scriptlint::app
