#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/settings.h"

namespace scriptlint {
class FileSystem;
}

/// Reads settings from TOML. Each function throws a `UsageError` for a malformed file.
namespace scriptlint::app {

/// From this folder's `scriptlint.toml`, or else the `[tool.scriptlint]` of its `pyproject.toml`.
std::optional<Layer> configuration_in(const std::string& folder, const FileSystem& files);

/// Whether an argument of `--config` is a `KEY = VALUE` pair and not a file.
bool is_inline_setting(const std::string& argument);

/// From an argument of `--config`. Its paths are relative to the working folder.
Layer configuration_from_option(const std::string& argument, const std::string& working_folder,
                                const FileSystem& files);

}  // namespace scriptlint::app
