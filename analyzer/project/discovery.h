#pragma once

#include <string>
#include <vector>

#include "analyzer/project/project.h"

namespace scriptlint {

struct Layout {
  /// The project's root, or without one the given paths' own folders.
  std::vector<std::string> roots;
  /// The given paths, less those that are excluded.
  std::vector<std::string> selected;
  /// Sorted.
  std::vector<std::string> files;
  /// Those with a `pyproject.toml`, `setup.py` or `scriptlint.toml`, each before those inside it.
  std::vector<std::string> package_folders;
  std::vector<FileProblem> problems;
};

/// Whether it holds settings that code may read, and is not Python.
bool is_data_file(std::string_view path);

/// Walks the project's folders. The options' paths must be normalised.
Layout discover(const FileSystem& files, const ProjectOptions& options);

}  // namespace scriptlint
