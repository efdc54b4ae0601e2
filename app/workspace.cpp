#include "app/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/project/discovery.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "app/configuration.h"
#include "app/pins.h"
#include "app/roots.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

/// From the weakest to the strongest: a file, inline settings, and flags.
std::vector<Layer> layers_for(const std::string& root, const Preferences& preferences,
                              const FileSystem& files) {
  std::vector<Layer> layers;
  if (preferences.reads_configuration()) {
    layers.push_back(configuration_in(root, files).value_or(Layer{}));
  }
  for (const bool wants_inline : {false, true}) {
    for (const std::string& argument : preferences.configs) {
      if (is_inline_setting(argument) != wants_inline) continue;
      layers.push_back(configuration_from_option(argument, preferences.working_folder, files));
    }
  }
  layers.push_back({preferences.working_folder, preferences.assignments});
  return layers;
}

Settings settings_for(const std::string& root, const Preferences& preferences,
                      const FileSystem& files) {
  return resolve_settings(root, layers_for(root, preferences, files));
}

/// The root, and then the repository that it is a part of.
std::vector<std::string> own_folders(const Workspace& workspace) {
  std::vector<std::string> folders{workspace.settings.root};
  if (!workspace.project.repository.empty()) folders.push_back(workspace.project.repository);
  return folders;
}

std::optional<Environment> environment_of(const Workspace& workspace,
                                          const Preferences& preferences, const FileSystem& files) {
  const Settings& settings = workspace.settings;
  if (settings.python.empty()) {
    if (preferences.isolated) return std::nullopt;
    return find_environment(files, own_folders(workspace), preferences.environments);
  }
  std::optional<Environment> environment = open_environment(files, settings.python);
  if (!environment && !settings.python_command.empty()) {
    environment = environment_on_path(files, settings.python_command, preferences.environments);
  }
  if (environment) return environment;
  throw UsageError(fmt::format("{} is not a Python environment: it has no site-packages",
                               paths::shown(settings.python)));
}

/// Fills in the search paths and the release.
void find_torch(Workspace& workspace, const Preferences& preferences, const FileSystem& files) {
  using enum ReleaseSource::Kind;
  Settings& settings = workspace.settings;
  for (const std::string& folder : settings.search_paths) {
    if (files.kind(folder) != FileKind::Folder) {
      throw UsageError(fmt::format("the search path {} is not a folder", paths::shown(folder)));
    }
  }
  const std::optional<Environment> environment = environment_of(workspace, preferences, files);
  std::vector<std::string>& folders = workspace.project.search_paths = settings.search_paths;
  if (environment) std::ranges::copy(environment->search_paths, std::back_inserter(folders));

  const auto take = [&](std::string_view version, ReleaseSource source) {
    if (settings.torch_version) return;
    settings.torch_version = torch::Version::parse(version);
    if (settings.torch_version) settings.torch_source = std::move(source);
  };
  for (const std::string& folder : settings.search_paths) {
    take(installed_torch_version(files, {folder}), {Installed, folder});
  }
  if (environment) take(environment->torch_version, {Installed, environment->prefix});
  for (const std::string& folder : own_folders(workspace)) {
    if (settings.torch_version || preferences.isolated) return;
    if (const auto pin = pinned_torch(folder, files)) take(pin->version.str(), {Pinned, pin->path});
  }
}

/// Without a baseline of its own, a project inside a repository shares the repository's.
void locate_baseline(Workspace& workspace, const Preferences& preferences,
                     const FileSystem& files) {
  std::string& path = workspace.settings.baseline;
  const std::string& root = workspace.baseline_root = workspace.settings.root;
  if (!path.empty()) return;
  path = paths::join(workspace.settings.root, default_baseline_name);
  if (files.kind(path) != FileKind::Missing) return;

  const std::string& repository = workspace.project.repository;
  // Release 0.1 knew no root but a marked one, and kept the baseline with the named paths.
  const std::string elsewhere = marked_root_above(root, preferences, files).empty()
                                    ? common_folder(workspace.project.paths, files)
                                    : repository;
  if (elsewhere.empty()) return;
  std::string other = settings_for(elsewhere, preferences, files).baseline;
  if (other.empty()) other = paths::join(elsewhere, default_baseline_name);
  if (files.kind(other) == FileKind::Missing) return;
  path = other;
  workspace.baseline_root = elsewhere;
}

/// Release 0.1 wrote paths from the named folder where the root is now a `pyproject.toml`'s.
void move_old_records(Workspace& workspace, const FileSystem& files) {
  const std::string named = common_folder(workspace.project.paths, files);
  if (!paths::is_within(named, workspace.baseline_root)) return;
  for (auto [key, count] : std::exchange(workspace.baseline, {})) {
    Fingerprint moved = key;
    const std::string old = paths::resolve(named, key.path);
    if (files.kind(paths::resolve(workspace.baseline_root, key.path)) == FileKind::Missing &&
        files.kind(old) == FileKind::File) {
      moved.path = paths::relative(old, workspace.baseline_root);
    }
    workspace.baseline[moved] += count;
  }
}

void load_baseline(Workspace& workspace, const Preferences& preferences, const FileSystem& files) {
  const std::string& path = workspace.settings.baseline;
  const bool is_named = !path.empty();
  locate_baseline(workspace, preferences, files);
  if (!is_named && preferences.isolated && !preferences.writes_baseline) return;
  if ((!is_named || preferences.writes_baseline) && files.kind(path) == FileKind::Missing) return;

  const Read<std::string> text = files.read(path);
  if (text.error) throw UsageError(fmt::format("{}: {}", path, text.error->message));
  if (has_conflict_markers(text.value)) {
    // A run on everything needs none of the old records.
    if (preferences.writes_baseline && workspace.covers(workspace.baseline_root)) return;
    throw UsageError(fmt::format(
        "{}: it has a merge conflict; run --write-baseline on the whole project", path));
  }
  workspace.baseline = parse_baseline(text.value, path);
  if (marked_root_above(workspace.settings.root, preferences, files).empty()) {
    move_old_records(workspace, files);
  }
}

/// The folders further down that have a configuration of their own, and are not inside another.
std::vector<std::string> nested_roots(const Workspace& workspace, const FileSystem& files) {
  std::vector<std::string> roots;
  for (const std::string& folder : workspace.project.layout->package_folders) {
    const auto holds_it = [&](const std::string& root) { return paths::is_within(folder, root); };
    if (paths::is_within(workspace.settings.root, folder) || std::ranges::any_of(roots, holds_it)) {
      continue;
    }
    try {
      if (configuration_in(folder, files)) roots.push_back(folder);
    } catch (const UsageError&) {
      if (workspace.covers(folder)) throw;
    }
  }
  return roots;
}

/// A `--run` is given to every project, and needs only one that has its script.
void require_scripts(const std::vector<Workspace>& workspaces) {
  for (const Workspace& workspace : workspaces) {
    for (const ScriptRun& run : workspace.settings.runs) {
      const auto has_script = [&](const Workspace& each) {
        return std::ranges::binary_search(each.project.layout->files, run.path);
      };
      if (std::ranges::none_of(workspaces, has_script)) {
        throw UsageError(
            fmt::format("{} is to be run, but is no Python file of the project", run.path));
      }
    }
  }
}

class Opener {
 public:
  Opener(const Preferences& preferences, const FileSystem& files)
      : preferences_(preferences), files_(files) {}

  std::vector<Workspace> open_all(std::span<const std::string> given) {
    std::map<std::string, std::string> root_by_folder;
    for (const std::string& path : given) {
      const auto [known, is_new] = root_by_folder.try_emplace(folder_of(path, files_));
      if (is_new) known->second = root_above(known->first, preferences_, files_);
      paths_by_root_[known->second].push_back(path);
    }
    // A nested root sorts after the root that holds it, so the loop comes to those that it adds.
    std::vector<Workspace> workspaces;
    for (const auto& [root, own_paths] : paths_by_root_)
      workspaces.push_back(open(root, own_paths));
    require_scripts(workspaces);
    return workspaces;
  }

 private:
  Workspace open(const std::string& marked_root, const std::vector<std::string>& given) {
    const std::string root = marked_root.empty() ? common_folder(given, files_) : marked_root;
    Preferences own = preferences_;
    // An `--entry` is for the project that the user named, and not for each one inside it.
    if (nested_.contains(root)) {
      std::erase_if(own.assignments, [](const Assignment& each) { return each.key == "entries"; });
    }
    Workspace workspace{.settings = settings_for(root, own, files_)};
    ProjectOptions& project = workspace.project;
    project = {.paths = given, .root = marked_root, .excludes = workspace.settings.excludes};
    if (const std::string top = repository_above(root, files_); top != root) {
      project.repository = top;
    }
    find_torch(workspace, preferences_, files_);
    load_baseline(workspace, preferences_, files_);
    project.layout = std::make_shared<const Layout>(discover(files_, project));
    if (preferences_.reads_configuration()) hand_over_nested_roots(workspace);
    return workspace;
  }

  void hand_over_nested_roots(Workspace& workspace) {
    for (const std::string& root : nested_roots(workspace, files_)) {
      workspace.project.nested_roots.push_back(root);
      try {
        workspace.nested.push_back(settings_for(root, preferences_, files_));
      } catch (const UsageError&) {
        if (workspace.covers(root)) throw;
      }
      if (!workspace.covers(root)) continue;
      paths_by_root_[root].push_back(root);
      nested_.insert(root);
    }
  }

  const Preferences& preferences_;
  const FileSystem& files_;
  std::map<std::string, std::vector<std::string>> paths_by_root_;
  std::set<std::string> nested_;
};

}  // namespace

bool Preferences::reads_configuration() const {
  return !isolated && std::ranges::all_of(configs, is_inline_setting);
}

bool Workspace::covers(std::string_view path) const {
  return std::ranges::any_of(
      project.paths, [&](const std::string& given) { return paths::is_within(path, given); });
}

std::vector<Workspace> wider_runs(const Workspace& workspace) {
  std::vector<Workspace> runs;
  for (const std::string& folder : own_folders(workspace)) {
    if (workspace.covers(folder)) continue;
    Workspace& whole = runs.emplace_back(workspace);
    whole.baseline.clear();
    whole.project.paths = {folder};
    whole.project.layout.reset();
    if (folder != workspace.settings.root) whole.project.excludes.clear();
    whole.project.root = folder;
  }
  return runs;
}

std::vector<Workspace> open_workspaces(std::span<const std::string> given,
                                       const Preferences& preferences, const FileSystem& files) {
  return Opener(preferences, files).open_all(given);
}

}  // namespace scriptlint::app
