#include "app/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "analyzer/project/parse_cache.h"
#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"
#include "app/fixer.h"
#include "app/roots.h"
#include "app/usage_error.h"
#include "reporters/diff.h"
#include "rules/phrases.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

using reporters::Presentation;
using rules::counted;

struct NewBaseline {
  /// The old records that this run cannot speak for.
  Baseline kept;
  Baseline found;
};

/// One run of the command line, over any number of projects.
struct Run {
  const Options& options;
  Overlay files{&disk()};
  /// The path under which standard input is checked. Empty when it is not read.
  std::string stdin_path;

  std::vector<std::unique_ptr<Project>> projects;
  Report report;
  std::vector<FileChange> changes;
  /// By path, since projects may be told to share one.
  std::map<std::string, NewBaseline> new_baselines;
  ExitStatus status = ExitStatus::Clean;

  Presentation presentation(std::FILE* stream) const {
    return {options.preferences.working_folder, wants_colour(stream, options.colour),
            options.verbose};
  }
};

std::string read_standard_input() {
  std::string bytes;
  std::array<char, BUFSIZ> block{};
  while (const size_t count = std::fread(block.data(), 1, block.size(), stdin)) {
    bytes.append(block.data(), count);
    if (bytes.size() > max_file_bytes) {
      throw UsageError(
          fmt::format("standard input is over the limit of {} MiB", max_file_bytes >> 20U));
    }
  }
  if (std::ferror(stdin) != 0) throw UsageError("standard input cannot be read");
  return bytes;
}

/// The absolute paths to check. One that does not exist is a failure, and the others go on.
std::vector<std::string> gather_paths(Run& run) {
  const Options& options = run.options;
  std::vector<std::string> written = options.paths;
  if (written.empty()) written.emplace_back(options.stdin_filename.empty() ? "." : "-");

  std::vector<std::string> found;
  for (const std::string& each : written) {
    const bool is_renamed = each == "-" && !options.stdin_filename.empty();
    std::string path = paths::absolute(is_renamed ? options.stdin_filename : each);
    if (each == "-" && run.stdin_path.empty()) {
      if (run.files.kind(path) == FileKind::Folder)
        throw UsageError(fmt::format("{} is a folder", paths::shown(path)));
      run.stdin_path = path;
      run.files.set(path, read_standard_input());
    }
    if (run.files.kind(path) == FileKind::Missing) {
      run.report.failures.push_back(
          {path, run.files.read(path).error.value_or(ReadError{}).message});
    } else {
      found.push_back(std::move(path));
    }
  }
  return found;
}

ExitStatus status_of(const Report& report, bool is_strict) {
  if (!report.failures.empty()) return ExitStatus::NotDone;
  const bool is_doubtful = !report.diagnostics.empty() || report.entries.empty() ||
                           report.count(Verdict::Undetermined) > 0;
  const bool fails = report.count(Severity::Error) > 0 || (is_strict && is_doubtful);
  return fails ? ExitStatus::Errors : ExitStatus::Clean;
}

/// Replaces the records of the named files, and keeps those of the others.
void record_in_baseline(const Analysis& analysis, const Workspace& workspace,
                        const Controls& controls, const FileSystem& files, NewBaseline& baseline) {
  const std::string& root = workspace.baseline_root;
  const auto is_named = [&](const Fingerprint& key) {
    return workspace.covers(paths::resolve(root, key.path));
  };
  bool is_whole = true;
  const auto add = [&](const Analysis& run, bool takes_all) {
    Baseline present;
    for (const Diagnostic& each : run.report.diagnostics) {
      ++present[fingerprint(each.mark(), *run.project, root)];
    }
    for (const auto& [key, count] : present) {
      if (takes_all || (is_named(key) && baseline.kept.contains(key))) {
        baseline.found[key] = std::max(baseline.found[key], count);
      }
    }
    // A file that has just broken may be the one that scripts a model.
    for (const auto& [key, count] : present) {
      is_whole &= key.rule != rules::invalid_python_rule || baseline.kept.contains(key);
    }
  };
  add(analysis, true);
  if (baseline.kept.empty()) return;
  for (const Workspace& whole : wider_runs(workspace)) add(analyze(whole, files, controls), false);
  if (is_whole)
    std::erase_if(baseline.kept, [&](const auto& each) { return is_named(each.first); });
}

void check_workspace(Workspace workspace, const Controls& controls, Run& run) {
  const Options& options = run.options;
  NewBaseline* new_baseline = nullptr;
  if (options.preferences.writes_baseline) {
    const auto slot = run.new_baselines.try_emplace(
        workspace.settings.baseline, NewBaseline{std::exchange(workspace.baseline, {})});
    new_baseline = &slot.first->second;
  }
  FixedProject result = options.fix || options.diff
                            ? fix_until_settled(workspace, run.files, controls)
                            : FixedProject{analyze(workspace, run.files, controls)};
  if (options.fix && !options.diff) {
    std::erase_if(result.changes,
                  [&](const FileChange& change) { return change.path == run.stdin_path; });
    if (const std::optional<Failure> failure = write_atomically(result.changes)) {
      for (const FileChange& change : result.changes) run.files.erase(change.path);
      result.analysis = analyze(workspace, run.files, controls);
      result.analysis.report.failures.push_back(*failure);
    }
  }
  if (new_baseline != nullptr)
    record_in_baseline(result.analysis, workspace, controls, run.files, *new_baseline);

  Analysis& analysis = result.analysis;
  run.status = std::max(run.status, status_of(analysis.report, workspace.settings.strict));
  std::ranges::move(result.changes, std::back_inserter(run.changes));
  merge_into(run.report, std::move(analysis.report));
  run.projects.push_back(std::move(analysis.project));
}

ExitStatus print_diff(const Run& run) {
  const auto reader =
      platform::is_terminal(stdout) ? reporters::DiffReader::Person : reporters::DiffReader::Patch;
  for (const FileChange& change : run.changes) {
    print(stdout, reporters::unified_diff(change.path, *change.before, change.after, reader,
                                          run.presentation(stdout)));
  }
  std::string outcome =
      fmt::format("Would apply {} to {}", counted(run.report.fixed, "fix", "fixes"),
                  counted(run.changes.size(), "file"));
  if (run.report.unsafely_fixable > 0) {
    outcome += fmt::format(" ({} more with --unsafe-fixes)", run.report.unsafely_fixable);
  }
  print(stderr, outcome + ".\n");
  return run.changes.empty() ? ExitStatus::Clean : ExitStatus::Errors;
}

ExitStatus write_baselines(Run& run) {
  if (!run.report.failures.empty()) {
    run.report.failures.push_back({"", "the run was not whole, so no baseline was written"});
    return ExitStatus::NotDone;
  }
  for (const auto& [path, records] : run.new_baselines) {
    Baseline baseline = records.kept;
    for (const auto& [key, count] : records.found) baseline[key] = std::max(baseline[key], count);
    const FileChange change{path, std::nullopt, baseline_text(baseline)};
    if (change.after.size() > max_file_bytes) {
      run.report.failures.push_back({path, "would be too large to read back; exclude some files"});
      return ExitStatus::NotDone;
    }
    if (const std::optional<Failure> failure = write_atomically({&change, 1})) {
      run.report.failures.push_back(*failure);
      return ExitStatus::NotDone;
    }
    size_t total = 0;
    for (const auto& [key, count] : baseline) total += count;
    print(stderr, fmt::format("Recorded {} in {}.\n", counted(total, "diagnostic"),
                              reporters::printable(run.presentation(stderr).path(path))));
  }
  return ExitStatus::Clean;
}

/// GitHub reads the paths of annotations and of SARIF from the top of the repository.
std::string repository_top(const Run& run) {
  const std::string& here = run.options.preferences.working_folder;
  const std::string checkout = paths::from_environment("GITHUB_WORKSPACE");
  const bool is_in_checkout = !checkout.empty() && paths::is_within(here, checkout);
  std::string top = is_in_checkout ? repository_above(checkout, run.files) : "";
  if (top.empty() || top != checkout) top = repository_above(here, run.files);
  return !top.empty() ? top : is_in_checkout ? checkout : here;
}

ExitStatus print_report(const Run& run) {
  const Options& options = run.options;
  // Fixed standard input takes standard output for itself.
  const bool echoes_input = options.fix && !run.stdin_path.empty();
  if (echoes_input) print(stdout, run.files.read(run.stdin_path).value);
  std::FILE* stream = echoes_input ? stderr : stdout;
  Presentation presentation = run.presentation(stream);
  if (options.format == reporters::Format::Github || options.format == reporters::Format::Sarif) {
    presentation.working_folder = repository_top(run);
  }
  if (!options.statistics) {
    print(stream, reporters::render(run.report, options.format, presentation));
  } else if (options.format == reporters::Format::Json) {
    print(stream, reporters::statistics_json(run.report));
  } else {
    print(stream, reporters::statistics(run.report, presentation));
  }
  return run.status;
}

}  // namespace

ExitStatus run_check(const Options& options) {
  // It is never destroyed, since freeing the syntax trees would only delay the exit.
  Run& run = *new Run{options};
  const std::vector<std::string> given = gather_paths(run);
  {
    ProgressLine progress;
    ParseCache cache;
    const Controls controls{
        .threads = options.threads,
        .on_progress = [&](size_t done, size_t total) { progress.update(done, total); },
        .cache = options.fix || options.diff ? &cache : nullptr};
    for (Workspace& workspace : open_workspaces(given, options.preferences, run.files)) {
      check_workspace(std::move(workspace), controls, run);
    }
  }
  ExitStatus status = ExitStatus::Clean;
  if (options.diff) {
    status = print_diff(run);
  } else if (options.preferences.writes_baseline) {
    status = write_baselines(run);
  } else {
    fold_shared_remedies(run.report);
    status = print_report(run);
  }
  for (const Failure& failure : run.report.failures) {
    print(stderr, reporters::describe(failure, run.presentation(stderr)));
  }
  return run.report.failures.empty() ? status : ExitStatus::NotDone;
}

}  // namespace scriptlint::app
