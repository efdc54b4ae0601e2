#pragma once

#include <optional>
#include <string>
#include <vector>

namespace scriptlint {

class FileSystem;

/// A Python installation or virtual environment, known from its files alone.
struct Environment {
  std::string prefix;
  /// Its site-packages folders and those that `.pth` files add, in Python's order.
  std::vector<std::string> search_paths;
  /// As the metadata spells it, such as "2.5.1+cu121". Empty when torch is not installed.
  std::string torch_version;
};

/// `path` is an environment's folder or its interpreter. Empty when it has no site-packages.
std::optional<Environment> open_environment(const FileSystem& files, const std::string& path);

/// The values of `VIRTUAL_ENV` and `CONDA_PREFIX`, or empty.
struct ActiveEnvironments {
  std::string virtual_env;
  std::string conda_prefix;
};

/// The first there is of: the active virtual environment, `.venv` or `venv` in the project's
/// root, and the active conda environment.
std::optional<Environment> find_environment(const FileSystem& files, const std::string& root,
                                            const ActiveEnvironments& active);

/// The version of the first torch that is installed on these paths, or empty.
std::string installed_torch_version(const FileSystem& files,
                                    const std::vector<std::string>& search_paths);

}  // namespace scriptlint
