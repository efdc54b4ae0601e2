#include "analyzer/source/path.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "analyzer/source/platform.h"

namespace scriptlint::paths {
namespace {

/// Goes from `folder` along the parts of `path`, but never above its first `top` bytes.
std::string follow(std::string folder, size_t top, std::string_view path) {
  for (size_t start = 0, end = 0; start < path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    const std::string_view part = path.substr(start, end - start);
    if (part == "..") {
      folder.resize(std::max(folder.rfind('/'), top));
    } else if (!part.empty() && part != ".") {
      folder.append(folder.ends_with('/') ? "" : "/").append(part);
    }
  }
  return folder;
}

bool starts_with_drive(std::string_view path) {
  return path.size() >= 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 &&
         path[1] == ':' && (path.size() == 2 || path[2] == '/' || path[2] == '\\');
}

bool is_on_drive(std::string_view path) {
  return path.starts_with('/') && starts_with_drive(path.substr(1));
}

/// `/C:`, `//server` or `/`.
std::string_view volume_of(std::string_view path) {
  return is_on_drive(path) || path.starts_with("//") ? path.substr(0, path.find('/', 2)) : "/";
}

}  // namespace

bool is_absolute(std::string_view path) {
  return path.starts_with('/') ||
         (platform::is_windows && (path.starts_with('\\') || starts_with_drive(path)));
}

std::string resolve(std::string_view base, std::string_view path) {
  if (platform::is_windows) return resolve_on_windows(base, path);
  return follow(path.starts_with('/') ? "/" : follow("/", 1, base), 1, path);
}

std::string resolve_on_windows(std::string_view base, std::string_view path) {
  std::string text(path);
  std::ranges::replace(text, '\\', '/');
  if (text.starts_with("//?/UNC/")) text.erase(2, 6);
  if (text.starts_with("//?/")) text.erase(0, 4);
  while (text.starts_with("///")) text.erase(0, 1);
  if (starts_with_drive(text)) text.insert(0, "/");
  if (!text.starts_with('/')) return follow(std::string(base), volume_of(base).size(), text);
  if (is_on_drive(text)) text[1] = static_cast<char>(std::toupper(text[1]));
  const std::string_view own = volume_of(text);
  const std::string_view volume = own == "/" ? volume_of(base) : own;
  return follow(std::string(volume), volume.size(), text.substr(own.size()));
}

std::string to_windows(std::string_view path) {
  if (volume_of(path) == "/") return {};
  // Only this form may be longer than 260 characters.
  std::string text = is_on_drive(path) ? "//?" : "//?/UNC";
  text.append(path.substr(is_on_drive(path) ? 0 : 1)).append(path == volume_of(path) ? "/" : "");
  std::ranges::replace(text, '/', '\\');
  return text;
}

std::string absolute(std::string_view path) {
  if (!platform::is_windows && is_absolute(path)) return resolve("/", path);
  const std::string here = platform::text_of(std::filesystem::current_path().native());
  return platform::listed_spelling(resolve(resolve("/", here), path));
}

std::string from_environment(const char* variable) {
  const std::string path = platform::environment_variable(variable);
  return path.empty() ? path : absolute(path);
}

std::string_view shown(std::string_view path) {
  return platform::is_windows && is_on_drive(path) ? path.substr(1) : path;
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
