#include "analyzer/source/path.h"

#include <algorithm>
#include <filesystem>

namespace scriptlint::paths {

std::string resolve(std::string_view base, std::string_view path) {
  std::string result = (std::filesystem::path(base) / path).lexically_normal().string();
  if (result.size() > 1 && result.back() == '/') result.pop_back();
  return result;
}

std::string absolute(std::string_view path) {
  return resolve(path.starts_with('/') ? "/" : std::filesystem::current_path().string(), path);
}

std::string join(std::string_view folder, std::string_view name) {
  std::string result(folder);
  if (!result.ends_with('/')) result += '/';
  return result.append(name);
}

std::string_view parent(std::string_view path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

std::string_view name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

std::string_view relative(std::string_view path, std::string_view folder) {
  path.remove_prefix(folder.size());
  return path.starts_with('/') ? path.substr(1) : path;
}

}  // namespace scriptlint::paths
