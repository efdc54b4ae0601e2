#include "app/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "app/configuration.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

std::string folder_of(const std::string& path, const FileSystem& files) {
  return files.kind(path) == FileKind::Folder ? path : std::string(paths::parent(path));
}

/// The nearest folder with our configuration or a `.git`. Empty when there is none.
std::string root_above(std::string folder, bool reads_configuration, const FileSystem& files) {
  while (files.kind(paths::join(folder, ".git")) == FileKind::Missing &&
         !(reads_configuration && configuration_in(folder, files))) {
    if (folder == "/") return {};
    folder = std::string(paths::parent(folder));
  }
  return folder;
}

std::string common_folder(std::span<const std::string> given, const FileSystem& files) {
  std::string folder = folder_of(given.front(), files);
  for (const std::string& path : given) {
    while (!paths::is_within(path, folder)) folder = std::string(paths::parent(folder));
  }
  return folder;
}

bool reads_configuration(const Preferences& preferences) {
  return !preferences.isolated && std::ranges::all_of(preferences.configs, is_inline_setting);
}

/// From the weakest to the strongest: a file, inline settings, and flags.
std::vector<Layer> layers_for(const std::string& root, const Preferences& preferences,
                              const FileSystem& files) {
  std::vector<Layer> layers;
  if (reads_configuration(preferences)) {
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

std::vector<std::string> search_paths_for(const Settings& settings, const Preferences& preferences,
                                          const FileSystem& files) {
  std::vector<std::string> folders = settings.search_paths;
  for (const std::string& folder : folders) {
    if (files.kind(folder) != FileKind::Folder) {
      throw UsageError(fmt::format("the search path {} is not a folder", folder));
    }
  }
  std::optional<Environment> environment;
  if (!settings.python.empty()) {
    environment = open_environment(files, settings.python);
    if (!environment) {
      throw UsageError(
          fmt::format("{} is not a Python environment: it has no site-packages", settings.python));
    }
  } else if (!preferences.isolated) {
    environment = find_environment(files, settings.root, preferences.environments);
  }
  if (environment) std::ranges::move(environment->search_paths, std::back_inserter(folders));
  return folders;
}

void load_baseline(Workspace& workspace, const Preferences& preferences, const FileSystem& files) {
  std::string& path = workspace.settings.baseline;
  const bool is_named = !path.empty();
  if (!is_named) path = paths::join(workspace.settings.root, default_baseline_name);
  if (!is_named && preferences.isolated && !preferences.writes_baseline) return;
  if ((!is_named || preferences.writes_baseline) && files.kind(path) == FileKind::Missing) return;

  const Read<std::string> text = files.read(path);
  if (text.error) throw UsageError(fmt::format("{}: {}", path, text.error->message));
  workspace.baseline = parse_baseline(text.value, path);
}

Workspace open_workspace(const std::string& marked_root, const std::vector<std::string>& given,
                         const Preferences& preferences, const FileSystem& files) {
  const std::string root = marked_root.empty() ? common_folder(given, files) : marked_root;
  Workspace workspace{.settings = resolve_settings(root, layers_for(root, preferences, files))};
  Settings& settings = workspace.settings;
  workspace.project = {.paths = given,
                       .root = marked_root,
                       .search_paths = search_paths_for(settings, preferences, files),
                       .excludes = settings.excludes};
  if (!settings.torch_version) {
    settings.torch_version =
        torch::Version::parse(installed_torch_version(files, workspace.project.search_paths));
  }
  load_baseline(workspace, preferences, files);
  return workspace;
}

}  // namespace

std::vector<Workspace> open_workspaces(std::span<const std::string> given,
                                       const Preferences& preferences, const FileSystem& files) {
  std::map<std::string, std::string> root_by_folder;
  std::map<std::string, std::vector<std::string>> paths_by_root;
  for (const std::string& path : given) {
    const auto [known, is_new] = root_by_folder.try_emplace(folder_of(path, files));
    if (is_new) known->second = root_above(known->first, reads_configuration(preferences), files);
    paths_by_root[known->second].push_back(path);
  }
  std::vector<Workspace> workspaces;
  workspaces.reserve(paths_by_root.size());
  for (const auto& [root, own_paths] : paths_by_root) {
    workspaces.push_back(open_workspace(root, own_paths, preferences, files));
  }
  return workspaces;
}

}  // namespace scriptlint::app
