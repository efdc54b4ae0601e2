#include "analyzer/project/imports.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/path.h"

namespace scriptlint {
namespace {

constexpr std::string_view package_file = "__init__.py";

/// The standard modules whose names projects are likely to give to modules of their own.
bool is_standard_module(std::string_view name) {
  constexpr std::string_view names =
      " abc argparse array ast asyncio base64 bisect builtins calendar cmath code collections "
      "concurrent contextlib copy csv dataclasses datetime decimal enum fractions functools gc "
      "glob gzip hashlib heapq html http importlib inspect io itertools json keyword locale "
      "logging math multiprocessing numbers operator os pathlib pickle platform pprint profile "
      "queue random re select shutil signal socket statistics string struct subprocess sys "
      "tempfile threading time timeit token tokenize trace traceback types typing unittest urllib "
      "uuid warnings weakref xml zipfile ";
  return names.find(" " + std::string(name) + " ") != std::string_view::npos;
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

ImportResolver::ImportResolver(const FileSystem& files, std::vector<std::string> roots,
                               std::vector<std::string> search_paths)
    : files_(files), roots_(std::move(roots)), search_paths_(std::move(search_paths)) {}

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

/// The root or search path that a file belongs to, or empty.
std::string_view ImportResolver::base_of(std::string_view file) const {
  const std::string_view root = innermost(roots_, file);
  const std::string_view search_path = innermost(search_paths_, file);
  return root.size() > search_path.size() ? root : search_path;
}

/// The folder that holds the file's outermost package. Folders without `__init__.py` may lie
/// between the two.
std::string_view ImportResolver::top_folder(std::string_view file) const {
  const std::string_view base = base_of(file);
  if (std::ranges::find(search_paths_, base) != search_paths_.end()) return base;
  std::string_view top = paths::parent(file);
  for (std::string_view folder = top; folder != "/"; folder = paths::parent(folder)) {
    if (is_package(folder)) {
      top = paths::parent(folder);
    } else if (base.empty() || folder.size() <= base.size()) {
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

std::optional<ModuleLocation> ImportResolver::find_top_level(std::string_view name,
                                                             std::string_view importer) const {
  const std::string_view top = top_folder(importer);
  const std::string_view base = base_of(importer);
  if (innermost(roots_, importer) != base) {  // A dependency never sees the project.
    std::vector<std::string> folders{std::string(base)};
    folders.insert(folders.end(), search_paths_.begin(), search_paths_.end());
    return find_in(folders, name);
  }

  std::vector<std::string> folders;
  // A root with an `__init__.py` is still where its scripts are run from.
  if (base.size() > top.size() && !is_standard_module(name)) folders.emplace_back(base);
  folders.emplace_back(top);
  for (std::string_view above = top; !base.empty() && above.size() > base.size();) {
    above = paths::parent(above);
    folders.emplace_back(above);
  }
  for (const std::string& root : roots_) {
    if (!is_package(root)) folders.push_back(root);
    if (kind(root, "src") == FileKind::Folder) folders.push_back(paths::join(root, "src"));
  }
  folders.insert(folders.end(), search_paths_.begin(), search_paths_.end());
  std::optional<ModuleLocation> found = find_in(folders, name);
  // A package's own `types.py` or `math.py` must not stand in for the standard library's.
  if (found || is_standard_module(name)) return found;

  folders.clear();
  for (auto folder = paths::parent(importer); folder.size() > top.size();
       folder = paths::parent(folder)) {
    folders.emplace_back(folder);
  }
  found = find_in(folders, name);
  // `import yaml` in a package's own `yaml.py` means another module.
  if (found && (found->file == importer || found->file.empty())) return std::nullopt;
  return found;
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
  std::ranges::replace(name, '/', '.');
  return name;
}

}  // namespace scriptlint
