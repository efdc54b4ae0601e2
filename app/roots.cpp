#include "app/roots.h"

#include <algorithm>

#include "analyzer/source/path.h"
#include "app/configuration.h"
#include "app/workspace.h"

namespace scriptlint::app {
namespace {

bool holds_file(const std::string& folder, std::string_view name, const FileSystem& files) {
  return files.kind(paths::join(folder, name)) != FileKind::Missing;
}

/// The nearest, unless the user works in a folder that holds several, as in a monorepo.
std::string package_root_above(std::string folder, const Preferences& preferences,
                               const FileSystem& files) {
  const auto is_in_view = [&](const std::string& place) {
    return paths::is_within(place, preferences.working_folder) ||
           std::ranges::any_of(preferences.editor_folders, [&](const std::string& each) {
             return paths::is_within(place, each);
           });
  };
  std::string root;
  for (; folder != "/" && (root.empty() || is_in_view(folder));
       folder = std::string(paths::parent(folder))) {
    if (holds_file(folder, "pyproject.toml", files)) root = folder;
  }
  return root;
}

}  // namespace

std::string folder_of(const std::string& path, const FileSystem& files) {
  return files.kind(path) == FileKind::Folder ? path : std::string(paths::parent(path));
}

std::string common_folder(std::span<const std::string> given, const FileSystem& files) {
  std::string folder = folder_of(given.front(), files);
  for (const std::string& path : given) {
    while (!paths::is_within(path, folder)) folder = std::string(paths::parent(folder));
  }
  return folder;
}

std::string repository_above(std::string folder, const FileSystem& files) {
  return marked_root_above(std::move(folder), {.isolated = true}, files);
}

std::string marked_root_above(std::string folder, const Preferences& preferences,
                              const FileSystem& files) {
  while (!holds_file(folder, ".git", files) &&
         !(preferences.reads_configuration() && configuration_in(folder, files))) {
    if (folder == "/") return {};
    folder = std::string(paths::parent(folder));
  }
  return folder;
}

std::string root_above(const std::string& folder, const Preferences& preferences,
                       const FileSystem& files) {
  std::string root = marked_root_above(folder, preferences, files);
  if (root.empty()) root = package_root_above(folder, preferences, files);
  if (!root.empty()) return root;
  for (const std::string& each : preferences.editor_folders) {
    if (paths::is_within(folder, each) && each.size() > root.size()) root = each;
  }
  return root;
}

}  // namespace scriptlint::app
