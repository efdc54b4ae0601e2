#include "analyzer/project/imports.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/path.h"
#include "analyzer/source/word_list.h"

namespace scriptlint {
namespace {

constexpr std::string_view package_file = "__init__.py";

/// Modules that are never read from a search path, and whose names projects give to their own.
bool is_well_known(std::string_view name) {
  constexpr std::string_view names =
      "abc argparse array ast asyncio base64 bisect builtins calendar cmath code collections"
      " concurrent contextlib copy csv dataclasses datetime decimal enum fractions functools gc"
      " glob gzip hashlib heapq html http importlib inspect io itertools json keyword locale"
      " logging math multiprocessing numbers numpy operator os pathlib pickle platform pprint"
      " profile queue random re select shutil signal socket statistics string struct subprocess"
      " sys tempfile threading time timeit token tokenize torch trace traceback types typing"
      " unittest urllib uuid warnings weakref xml zipfile";
  return is_among(name, names);
}

/// The deepest of the folders that holds the path, or empty.
std::string_view innermost(const std::vector<std::string>& folders, std::string_view path) {
  std::string_view found;
  for (const std::string& folder : folders) {
    if (paths::is_within(path, folder) && folder.size() > found.size()) found = folder;
  }
  return found;
}

}  // namespace

ImportResolver::ImportResolver(const FileSystem& files, const Layout& layout,
                               std::vector<std::string> search_paths, std::string repository)
    : files_(files),
      layout_(layout),
      search_paths_(std::move(search_paths)),
      repository_(std::move(repository)) {}

FileKind ImportResolver::kind(std::string_view folder, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  auto listing = listings_.find(folder);
  if (listing == listings_.end()) {
    listing = listings_.emplace(folder, files_.list(std::string(folder)).value).first;
  }
  const std::vector<FolderEntry>& entries = listing->second;
  const auto entry = std::ranges::lower_bound(entries, name, std::less<>(), &FolderEntry::name);
  return entry != entries.end() && entry->name == name ? entry->kind : FileKind::Missing;
}

bool ImportResolver::is_package(std::string_view folder) const {
  return folder != "/" && kind(folder, package_file) == FileKind::File;
}

/// The search path that holds a dependency. Empty for the project's own files, which an editable
/// install also puts on a search path.
std::string_view ImportResolver::site_of(std::string_view file) const {
  const bool is_own = std::ranges::binary_search(layout_.files, file, std::less<>());
  return is_own ? "" : innermost(search_paths_, file);
}

/// The folder that holds the file's outermost package. Folders without `__init__.py` may lie
/// between the two.
std::string_view ImportResolver::top_folder(std::string_view file) const {
  if (const std::string_view site = site_of(file); !site.empty()) return site;
  const std::string_view root = innermost(layout_.roots, file);
  std::string_view top = paths::parent(file);
  for (std::string_view folder = top; folder != "/"; folder = paths::parent(folder)) {
    if (is_package(folder)) {
      top = paths::parent(folder);
    } else if (root.empty() || folder.size() <= root.size()) {
      break;
    }
  }
  return top;
}

std::optional<ModuleLocation> ImportResolver::find_in(const std::vector<std::string>& folders,
                                                      std::string_view name) const {
  const std::string file_name = std::string(name) + ".py";
  ModuleLocation portions;
  for (const std::string& folder : folders) {
    std::string package = kind(folder, name) == FileKind::Folder ? paths::join(folder, name) : "";
    if (!package.empty() && is_package(package)) {
      return ModuleLocation{paths::join(package, package_file), {package}};
    }
    if (kind(folder, file_name) == FileKind::File) {
      return ModuleLocation{paths::join(folder, file_name)};
    }
    if (!package.empty() && std::ranges::count(portions.folders, package) == 0) {
      portions.folders.push_back(std::move(package));
    }
  }
  if (portions.folders.empty()) return std::nullopt;
  return portions;
}

std::vector<std::string> ImportResolver::likely_path(std::string_view importer) const {
  const std::string_view top = top_folder(importer);
  const std::string_view root = innermost(layout_.roots, importer);
  std::vector<std::string> folders;
  // A repository's scripts are run from its top, even if an `__init__.py` has strayed there.
  if (root.size() > top.size() && kind(root, ".git") != FileKind::Missing)
    folders.emplace_back(root);
  folders.emplace_back(top);
  for (std::string_view above = top; !root.empty() && above.size() > root.size();) {
    above = paths::parent(above);
    folders.emplace_back(above);
  }
  for (const std::string& other : layout_.roots) {
    folders.emplace_back(top_folder(paths::join(other, package_file)));
    if (kind(other, "src") == FileKind::Folder) folders.push_back(paths::join(other, "src"));
  }
  folders.insert(folders.end(), search_paths_.begin(), search_paths_.end());
  for (auto folder = paths::parent(importer); folder.size() > top.size();
       folder = paths::parent(folder)) {
    folders.emplace_back(folder);
  }
  return folders;
}

std::optional<ModuleLocation> ImportResolver::find_in_repository(std::string_view name) const {
  std::call_once(has_package_folders_, [&] {
    package_folders_ = repository_.empty()
                           ? layout_.package_folders
                           : discover(files_, {.root = repository_}).package_folders;
  });
  std::optional<ModuleLocation> found;
  for (const std::string& folder : package_folders_) {
    std::optional<ModuleLocation> own = find_in({paths::join(folder, "src")}, name);
    if (!own) {
      // Beside a `setup.py`, only a package is likely to be installed.
      own = find_in({folder}, name);
      if (!own || own->file.empty() || own->folders.empty()) continue;
    }
    if (!found) {
      found = std::move(own);
    } else if (found->file.empty() && own->file.empty()) {
      found->folders.push_back(own->folders.front());
    } else if (found->file != own->file) {
      return std::nullopt;  // Which of the two is installed, we cannot tell.
    }
  }
  return found;
}

std::optional<ModuleLocation> ImportResolver::find_top_level(std::string_view name,
                                                             std::string_view importer) const {
  std::vector<std::string> folders{std::string(top_folder(importer))};
  const bool is_dependency = !site_of(importer).empty();
  if (is_well_known(name)) {
    // A guess must not let a project's `types.py` or `backends/torch/` stand in for the real one.
    const std::optional<ModuleLocation> found = find_in(folders, name);
    return found && !found->file.empty() && !is_dependency ? found : std::nullopt;
  }
  if (is_dependency) {
    folders.insert(folders.end(), search_paths_.begin(), search_paths_.end());
    return find_in(folders, name);
  }
  std::optional<ModuleLocation> found = find_in(likely_path(importer), name);
  // `packages/vision` looks like a namespace package to `packages/serve`, and hides the real one.
  if (!found || found->file.empty()) {
    std::optional<ModuleLocation> sibling = find_in_repository(name);
    if (sibling && (!found || !sibling->file.empty())) found = std::move(sibling);
  }
  // `import yaml` in a package's own `yaml.py` means another module.
  return found && found->file == importer && !find_in(folders, name) ? std::nullopt : found;
}

std::optional<ModuleLocation> ImportResolver::find_relative(int level,
                                                            std::string_view importer) const {
  std::string_view folder = importer;
  for (int dot = 0; dot < level; ++dot) folder = paths::parent(folder);
  if (folder == "/" && level > 1) return std::nullopt;
  return ModuleLocation{is_package(folder) ? paths::join(folder, package_file) : "",
                        {std::string(folder)}};
}

std::string ImportResolver::module_name(std::string_view path) const {
  std::string_view dotted = paths::relative(path, top_folder(path));
  if (paths::name(path) == package_file && dotted != package_file) {
    dotted.remove_suffix(package_file.size() + 1);
  }
  if (dotted.ends_with(".py")) dotted.remove_suffix(3);
  std::string name(dotted);
  // No import leads to a notebook, and its name must not be that of the file beside it.
  if (name.ends_with(".ipynb")) name[name.rfind('.')] = '_';
  std::ranges::replace(name, '/', '.');
  return name;
}

}  // namespace scriptlint
