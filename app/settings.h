#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reporters/report.h"

namespace scriptlint::app {

struct PerFileIgnore {
  std::string pattern;
  std::vector<std::string> rules;
};

/// How one project is checked. Paths are absolute; patterns are as in a `.gitignore` at the root.
struct Settings {
  std::string root;
  /// Empty for the newest known.
  std::optional<torch::Version> torch_version;
  ReleaseSource torch_source;
  torch::Version tvm_version = JudgeOptions{}.tvm_version;
  EntryScope scope = EntryScope::Auto;
  std::optional<Target> target;
  std::vector<std::string> entries;
  std::vector<ScriptRun> runs;
  std::vector<Signature> operators;
  std::string python;
  /// `python` as it was written, if that may be a command on `PATH`.
  std::string python_command;
  std::vector<std::string> search_paths;
  std::vector<std::string> excludes;
  /// Empty for every rule.
  std::optional<std::vector<std::string>> select;
  std::vector<std::string> ignore;
  std::vector<PerFileIgnore> per_file_ignores;
  std::string baseline;
  bool strict = false;
  bool unsafe_fixes = false;
};

/// A setting as the user wrote it, in a file or on the command line.
struct Assignment {
  std::string key;
  /// For a table, there is an assignment for each row, and the first value is the row's name.
  std::vector<std::string> values;
  /// For messages: "pyproject.toml:12" or "--select".
  std::string origin;
};

/// Assignments from one source. A later layer overrides an earlier one.
struct Layer {
  /// What its paths and patterns are relative to.
  std::string folder;
  std::vector<Assignment> assignments;
};

enum class ValueShape : uint8_t { Flag, Text, List, Table };

/// Throws a `UsageError` for a key that names no setting.
ValueShape shape_of(std::string_view key, std::string_view origin);

/// Throws a `UsageError` for a value that is not valid.
Settings resolve_settings(std::string root, std::span<const Layer> layers);

/// Throws a `UsageError` for a name that is no rule.
void require_rule(std::string_view name);

}  // namespace scriptlint::app
