#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/terminal.h"
#include "app/workspace.h"
#include "reporters/reporters.h"

namespace scriptlint::app {

/// The command line.
struct Options {
  /// The text of `--help` or `--version`, to be printed in place of a run.
  std::string answer;
  std::optional<std::string> explain;
  bool server = false;

  std::vector<std::string> paths;
  std::string stdin_filename;
  Preferences preferences;

  reporters::Format format = reporters::Format::Full;
  Colour colour = Colour::Auto;
  bool verbose = false;
  bool statistics = false;

  bool fix = false;
  bool diff = false;
  unsigned threads = 0;
};

/// Throws a `UsageError`.
Options parse_options(int argc, const char* const* argv);

}  // namespace scriptlint::app
