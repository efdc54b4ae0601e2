#include "app/options.h"

#include <CLI/CLI.hpp>

#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

constexpr unsigned most_threads = 1024;

/// Declares options of one section of the help, and records those that are settings.
struct Section {
  CLI::App& command;
  Options& options;
  std::string title;

  /// The settings validate their own values, so that a flag and a file get the same messages.
  CLI::Option* setting(const std::string& flag, const std::string& key, const std::string& value,
                       const std::string& help) const {
    std::vector<Assignment>& assignments = options.preferences.assignments;
    const auto record = [&assignments, flag, key](const CLI::results_t& values) {
      assignments.push_back({key, values, flag});
      return true;
    };
    const bool is_list = shape_of(key, flag) == ValueShape::List;
    return command.add_option(flag, CLI::callback_t(record), help)
        ->type_name(value)
        ->multi_option_policy(is_list ? CLI::MultiOptionPolicy::TakeAll
                                      : CLI::MultiOptionPolicy::TakeLast)
        ->group(title);
  }

  void switch_on(const std::string& key, const std::string& help) const {
    std::vector<Assignment>& assignments = options.preferences.assignments;
    const auto record = [&assignments, key] { assignments.push_back({key, {"true"}, "--" + key}); };
    command.add_flag_callback("--" + key, record, help)->group(title);
  }

  CLI::Option* flag(const std::string& name, bool& target, const std::string& help) const {
    return command.add_flag(name, target, help)->group(title);
  }

  CLI::Option* text(const std::string& name, const std::string& value, const std::string& help,
                    const std::function<void(const std::string&)>& take) const {
    return command.add_option_function<std::string>(name, take, help)
        ->type_name(value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group(title);
  }
};

void declare_subject(const Section& section) {
  section.setting("--torch-version", "torch-version", "X.Y",
                  "Judge for this release [default: installed, pinned or newest]");
  section.setting("--scope", "scope", "SCOPE", "auto, scripted or modules [default: auto]");
  section.setting("--entry", "entries", "ENTRY", "Also check this: 'pkg.mod:Net(depth=50)'");
  section.setting("--run", "runs", "COMMAND",
                  "How a script is run: 'export.py --config base.yaml'");
  section.setting("--target", "target", "TARGET",
                  "script, trace, export, compile, all, lite, android or tvm");
  section.setting("--tvm-version", "tvm-version", "X.Y", "Judge for this TVM [default: 0.19]");
  section.setting("--python", "python", "ENV", "The environment that holds torch and dependencies");
  section.setting("--search-path", "search-paths", "DIR", "Also look for imports here");
  section.setting("--exclude", "exclude", "PATTERNS", "Leave out these files and folders")
      ->delimiter(',');
  section.setting("--extend-exclude", "extend-exclude", "PATTERNS", "Add to the configured ones")
      ->delimiter(',');
  section.text(
      "--stdin-filename", "PATH", "The file that standard input stands for",
      [&options = section.options](const std::string& path) { options.stdin_filename = path; });
}

void declare_rules(const Section& section) {
  section.setting("--select", "select", "RULES", "Show only these rules")->delimiter(',');
  section.setting("--ignore", "ignore", "RULES", "Hide these rules")->delimiter(',');
  section.setting("--baseline", "baseline", "FILE",
                  "Hide what it records [default: scriptlint-baseline.json]");
  section.flag("--write-baseline", section.options.preferences.writes_baseline,
               "Record the present diagnostics in the baseline");
  section.switch_on("strict", "Also fail on warnings, undetermined entries and an empty run");
  section.text("--explain", "RULE", "Print a rule's page, or with `all` list the rules",
               [&options = section.options](const std::string& rule) { options.explain = rule; });
}

void declare_fixes(const Section& section) {
  section.flag("--fix", section.options.fix, "Apply the safe fixes");
  section.switch_on("unsafe-fixes", "Include fixes that may change what the model computes");
  section.flag("--diff", section.options.diff, "Print the fixes as a patch and write nothing");
}

void declare_output(const Section& section) {
  Options& options = section.options;
  section.text("--output-format", "FORMAT", "full, concise, json, sarif or github [default: full]",
               [&options](const std::string& name) {
                 options.format =
                     choose<reporters::Format>("output format", name, reporters::format_names);
               });
  section.text("--color", "WHEN", "auto, always or never [default: auto]",
               [&options](const std::string& when) {
                 options.colour = choose<Colour>("choice", when, colour_names);
               });
  section.flag("-v,--verbose", options.verbose, "List the entries, with reasons and assumptions");
  section.flag("--statistics", options.statistics, "Count the diagnostics of each rule");
}

void declare_general(const Section& section) {
  Options& options = section.options;
  section.command
      .add_option("--config", options.preferences.configs, "A TOML file, or one 'KEY = VALUE'")
      ->type_name("CONFIG")
      ->allow_extra_args(false)
      ->group(section.title);
  section.flag("--isolated", options.preferences.isolated,
               "Ignore configuration files and installed environments");
  section.command.add_option("--threads", options.threads, "[default: one for each core]")
      ->type_name("N")
      ->check(CLI::Range(0U, most_threads).description(""))
      ->group(section.title);
  section.flag("--server", options.server, "Speak the Language Server Protocol over stdio");
  section.command.add_flag("--stdio")
      ->description("Changes nothing: editors pass it to a server")
      ->group(section.title);
  section.command.set_version_flag("-V,--version", "scriptlint " SCRIPTLINT_VERSION)
      ->description("Print the version")
      ->group(section.title);
  section.command.set_help_flag("-h,--help", "Print this help")->group(section.title);
}

}  // namespace

Options parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App command("Gives TorchScript's verdict on Python source, without running it.",
                   "scriptlint");
  command.allow_windows_style_options(false);  // `/folder` is a path there too.
  command.footer("Exit status: 0 without errors, 1 with errors, 2 if the run could not be done.");
  command
      .add_option("PATH", options.paths, "Files and folders, or - for standard input [default: .]")
      ->type_name("");
  declare_subject({command, options, "What to check"});
  declare_rules({command, options, "Rules"});
  declare_fixes({command, options, "Fixes"});
  declare_output({command, options, "Output"});
  declare_general({command, options, "General"});
  try {
    command.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    options.answer = command.help();
  } catch (const CLI::CallForVersion& version) {
    options.answer = std::string(version.what()) + '\n';
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see --help)");
  }
  if (options.diff && options.preferences.writes_baseline) {
    throw UsageError("--diff writes nothing, so it cannot go with --write-baseline");
  }
  return options;
}

}  // namespace scriptlint::app
