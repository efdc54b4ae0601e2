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

/// The folders that `VIRTUAL_ENV` and `CONDA_PREFIX` name, and the value of `PATH`; or empty.
struct ActiveEnvironments {
  std::string virtual_env;
  std::string conda_prefix;
  std::string path;
  /// pre-commit has put an environment of its own, for the hook, in front of the user's.
  bool is_under_hook = false;
};

/// That of the interpreter which this command would run.
std::optional<Environment> environment_on_path(const FileSystem& files, std::string_view command,
                                               const ActiveEnvironments& active);

/// The first with torch of: the active virtual environment, `.venv` or `venv` in one of the roots,
/// the active conda environment, and the `python` on `PATH`. Failing that the first there is, but
/// never the one on `PATH`.
std::optional<Environment> find_environment(const FileSystem& files,
                                            const std::vector<std::string>& roots,
                                            const ActiveEnvironments& active);

/// The version of the first torch that is installed on these paths, or empty.
std::string installed_torch_version(const FileSystem& files,
                                    const std::vector<std::string>& search_paths);

}  // namespace scriptlint
