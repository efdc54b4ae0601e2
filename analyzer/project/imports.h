#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/project/discovery.h"
#include "analyzer/source/file_system.h"

namespace scriptlint {

/// Finds modules as Python's path finder does. Safe to share between threads.
///
/// We cannot know how a file will be run, so its imports are looked for in each folder that could
/// plausibly be on `sys.path`, nearest first:
/// 1. the folder that holds its outermost package, or its own folder if it is in no package;
/// 2. the folders above that, as far as the project's root, and the root's `src`;
/// 3. the search paths;
/// 4. the folders of its packages, for a script that is run from inside one;
/// 5. the other packages of its repository, each in a folder with a `pyproject.toml` or `setup.py`.
class ImportResolver {
 public:
  /// The layout must outlive it.
  ImportResolver(const FileSystem& files, const Layout& layout,
                 std::vector<std::string> search_paths, std::string repository);

  std::optional<ModuleLocation> find_top_level(std::string_view name,
                                               std::string_view importer) const;
  std::optional<ModuleLocation> find_in(const std::vector<std::string>& folders,
                                        std::string_view name) const;
  std::optional<ModuleLocation> find_relative(int level, std::string_view importer) const;
  std::string module_name(std::string_view path) const;

 private:
  FileKind kind(std::string_view folder, std::string_view name) const;
  bool is_package(std::string_view folder) const;
  std::string_view top_folder(std::string_view file) const;
  std::string_view site_of(std::string_view file) const;
  std::vector<std::string> likely_path(std::string_view importer) const;
  std::optional<ModuleLocation> find_in_repository(std::string_view name) const;

  const FileSystem& files_;
  const Layout& layout_;
  std::vector<std::string> search_paths_;
  std::string repository_;

  mutable std::once_flag has_package_folders_;
  mutable std::vector<std::string> package_folders_;

  mutable std::mutex mutex_;
  /// Names are matched against listings, so that case counts on every file system, as in Python.
  mutable std::map<std::string, std::vector<FolderEntry>, std::less<>> listings_;
};

}  // namespace scriptlint
