#include "analyzer/project/environment.h"

#include <algorithm>
#include <string_view>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/text.h"

namespace scriptlint {
namespace {

std::vector<std::string> lines_of(const FileSystem& files, const std::string& path) {
  const std::string contents = files.read(path).value;
  std::vector<std::string> lines;
  for (const std::string_view line : parts_between(contents, '\n'))
    lines.emplace_back(trimmed(line));
  return lines;
}

/// The value on a file's first line of the form `key: value` or `key = value`.
std::string setting(const FileSystem& files, const std::string& path, std::string_view key) {
  for (const std::string_view line : lines_of(files, path)) {
    const size_t separator = line.find_first_of(":=");
    if (separator != std::string_view::npos && trimmed(line.substr(0, separator)) == key) {
      return std::string(trimmed(line.substr(separator + 1)));
    }
  }
  return "";
}

void add_folder(const FileSystem& files, std::vector<std::string>& folders,
                const std::string& folder) {
  if (files.kind(folder) != FileKind::Folder) return;
  const auto is_same = [real = files.real_path(folder), &files](const std::string& known) {
    return files.real_path(known) == real;
  };
  if (std::ranges::none_of(folders, is_same)) folders.push_back(folder);
}

/// An editable install by setuptools keeps `MAPPING = {'package': '/its/folder'}` in a module.
void add_editable_folders(const FileSystem& files, std::vector<std::string>& folders,
                          const std::string& finder) {
  for (const std::string& line : lines_of(files, finder)) {
    if (!line.starts_with("MAPPING")) continue;
    for (size_t at = line.find(": '"); at != std::string::npos; at = line.find(": '", at)) {
      at += 3;
      const std::string package = line.substr(at, line.find('\'', at) - at);
      if (paths::is_absolute(package))
        add_folder(files, folders, std::string(paths::parent(paths::resolve("/", package))));
    }
  }
}

void add_site(const FileSystem& files, std::vector<std::string>& folders, const std::string& site) {
  add_folder(files, folders, site);
  for (const FolderEntry& entry : files.list(site).value) {
    const std::string path = paths::join(site, entry.name);
    if (entry.name.starts_with("__editable__") && entry.name.ends_with("_finder.py")) {
      add_editable_folders(files, folders, path);
    }
    if (!entry.name.ends_with(".pth")) continue;
    for (const std::string& line : lines_of(files, path)) {
      if (line.empty() || line.starts_with('#') || line.starts_with("import ")) continue;
      add_folder(files, folders, paths::resolve(site, line));
    }
  }
}

/// The names that an interpreter's folder under `lib` may have. Trying these is much quicker than
/// listing a conda environment's `lib`, with its thousands of links.
std::vector<std::string> library_names(std::string_view interpreter) {
  std::vector<std::string> names;
  if (interpreter.starts_with("python3.")) {
    names.emplace_back(interpreter.substr(0, interpreter.find('m')));  // `python3.7m` is 3.7.
  } else {
    for (int minor = 30; minor >= 5; --minor) {
      names.push_back("python3." + std::to_string(minor));
      names.push_back(names.back() + "t");
    }
  }
  names.emplace_back("python3");  // Debian shares this between its versions.
  return names;
}

void add_sites(const FileSystem& files, std::vector<std::string>& folders, std::string_view prefix,
               const std::vector<std::string>& names) {
  add_site(files, folders, paths::join(prefix, "Lib/site-packages"));
  for (const char* library : {"local/lib", "lib", "lib64"}) {
    for (const std::string& name : names) {
      const std::string folder = paths::join(paths::join(prefix, library), name);
      if (files.kind(folder) != FileKind::Folder) continue;
      add_site(files, folders, paths::join(folder, "site-packages"));
      add_site(files, folders, paths::join(folder, "dist-packages"));
    }
  }
}

/// Of the interpreter in this folder. Windows keeps an installation's at its top.
std::string prefix_of(const FileSystem& files, std::string_view folder) {
  const bool is_top = files.kind(paths::join(folder, "Lib/site-packages")) == FileKind::Folder;
  return std::string(is_top ? folder : paths::parent(folder));
}

}  // namespace

std::optional<Environment> open_environment(const FileSystem& files, const std::string& path) {
  Environment environment{paths::absolute(path)};
  std::string interpreter;
  if (files.kind(environment.prefix) == FileKind::File) {
    interpreter = files.real_path(environment.prefix);
    environment.prefix = prefix_of(files, paths::parent(environment.prefix));
  }
  const std::vector<std::string> names = library_names(paths::name(interpreter));
  add_sites(files, environment.search_paths, environment.prefix, names);

  const std::string config = paths::join(environment.prefix, "pyvenv.cfg");
  if (setting(files, config, "include-system-site-packages") == "true") {
    const std::string home = paths::resolve("/", setting(files, config, "home"));
    add_sites(files, environment.search_paths, prefix_of(files, home), names);
  }
  if (environment.search_paths.empty()) return std::nullopt;
  environment.torch_version = installed_torch_version(files, environment.search_paths);
  return environment;
}

std::optional<Environment> environment_on_path(const FileSystem& files, std::string_view command,
                                               const ActiveEnvironments& active) {
  for (const std::string_view written :
       parts_between(active.path, platform::is_windows ? ';' : ':')) {
    if (!paths::is_absolute(written)) continue;
    const std::string folder = paths::absolute(written);
    std::string program = paths::join(folder, command);
    if (platform::is_windows && !program.ends_with(".exe")) program += ".exe";
    if (files.kind(program) != FileKind::File) continue;
    // A link may stand outside its installation, and a version manager's shim belongs to none.
    std::optional<Environment> environment = open_environment(files, program);
    const bool is_virtual =
        files.kind(paths::join(paths::parent(folder), "pyvenv.cfg")) == FileKind::File;
    if (!is_virtual && (!environment || environment->torch_version.empty())) {
      environment = open_environment(files, files.real_path(program));
    }
    const bool is_the_hooks = active.is_under_hook && paths::parent(folder) == active.virtual_env;
    if (environment && !(is_the_hooks && environment->torch_version.empty())) return environment;
  }
  return std::nullopt;
}

std::optional<Environment> find_environment(const FileSystem& files,
                                            const std::vector<std::string>& roots,
                                            const ActiveEnvironments& active) {
  std::vector<std::string> candidates{active.virtual_env};
  for (const std::string& root : roots) {
    for (const char* name : {".venv", "venv"}) candidates.push_back(paths::join(root, name));
  }
  candidates.push_back(active.conda_prefix);

  std::optional<Environment> without_torch;
  for (const std::string& path : candidates) {
    std::optional<Environment> environment =
        path.empty() ? std::nullopt : open_environment(files, path);
    if (environment && !environment->torch_version.empty()) return environment;
    const bool is_the_hooks = active.is_under_hook && path == active.virtual_env;
    if (!without_torch && !is_the_hooks) without_torch = std::move(environment);
  }
  for (const char* command : {"python", "python3"}) {
    std::optional<Environment> environment = environment_on_path(files, command, active);
    if (environment && !environment->torch_version.empty()) return environment;
  }
  return without_torch;
}

std::string installed_torch_version(const FileSystem& files,
                                    const std::vector<std::string>& search_paths) {
  for (const std::string& site : search_paths) {
    for (const FolderEntry& entry : files.list(site).value) {
      if (!entry.name.starts_with("torch-") && entry.name != "torch.egg-info") continue;
      for (const char* metadata : {"/METADATA", "/PKG-INFO", ""}) {
        std::string version = setting(files, paths::join(site, entry.name + metadata), "Version");
        if (!version.empty()) return version;
      }
    }
  }
  return "";
}

}  // namespace scriptlint
