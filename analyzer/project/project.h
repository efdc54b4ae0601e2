#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/project/parse_cache.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint {

class FileSystem;
struct Layout;

/// Where an import leads: a file, a package with its `__init__.py`, or a namespace package.
struct ModuleLocation {
  /// Empty for a namespace package.
  std::string file;
  /// Where its submodules are. Empty for a plain file.
  std::vector<std::string> folders;
};

/// A file that was needed but could not be read, decoded or parsed.
struct FileProblem {
  enum class Kind { Unreadable, InvalidPython, OverLimit };
  Kind kind = Kind::Unreadable;
  std::string path;
  std::string message;
  Span span;
};

struct ProjectOptions {
  /// The files and folders that the user named.
  std::vector<std::string> paths;
  /// When it is empty, the project is the given paths' own folders.
  std::string root;
  /// Where dependencies are, in order.
  std::vector<std::string> search_paths;
  /// Patterns as in `.gitignore`, relative to the root, or else to the deepest folder that holds
  /// all the paths.
  std::vector<std::string> excludes;
  /// Optional. Saves parsing again what an earlier project has parsed.
  ParseCache* cache = nullptr;
  /// The repository that holds the root further down, if any. Its packages can be imported.
  std::string repository;
  /// Projects of their own inside this one. Their files are read, but never selected.
  std::vector<std::string> nested_roots;
  /// Optional. Saves walking the folders again, where that was done for these options.
  std::shared_ptr<const Layout> layout;
};

/// The user's files and their dependencies, read and parsed on demand. Safe to share between
/// threads.
class Project {
 public:
  Project(const FileSystem& files, ProjectOptions options);
  ~Project();

  const std::string& root() const;
  /// The project's roots and the search paths: all that the user's code may read files from.
  std::vector<std::string> readable_folders() const;
  /// Whether the user has said where packages are, so that one not found there is not installed.
  bool has_search_paths() const;
  /// Of the first that is installed of these distributions, which blanks separate. Empty if none
  /// is.
  const std::string& installed_version(std::string_view names) const;
  const FileSystem& file_system() const;
  /// Every Python file of the project, sorted: those under the given paths and the others.
  const std::vector<std::string>& files() const;
  /// Whether this file is one of the given paths or under one. It may be a data file.
  bool is_selected(std::string_view path) const;
  /// Whether the user named a data file, which any code may read without importing anything.
  bool selects_data_file() const;
  /// Whether this file is outside the project's own, and so is never edited.
  bool is_dependency(std::string_view path) const;

  /// Null, with a problem recorded, when the file cannot be read or decoded.
  const SourceFile* source(const std::string& path) const;
  /// Those of `files()` whose text has this word, be it in a comment. It notes none in the
  /// `ReadLog`.
  std::vector<const SourceFile*> files_with_word(std::string_view word) const;
  /// Null, with a problem recorded, when the file cannot be read or is not valid Python. One that
  /// is selected is still read around its errors, where that can be done.
  const syntax::Tree* tree(const std::string& path) const;
  /// Sorted by path.
  std::vector<FileProblem> problems() const;
  /// Reads the file again when it is next needed. Nothing may still point into it.
  void forget(const std::string& path);

  /// `import name`, for a name without dots, written in the file `importer`.
  const std::optional<ModuleLocation>& find_top_level(std::string_view name,
                                                      std::string_view importer) const;
  const std::optional<ModuleLocation>& find_submodule(const ModuleLocation& package,
                                                      std::string_view name) const;
  /// The package that `level` leading dots name in the file `importer`.
  const std::optional<ModuleLocation>& find_relative(int level, std::string_view importer) const;
  /// The dotted name under which this file is imported.
  const std::string& module_name(std::string_view path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scriptlint
