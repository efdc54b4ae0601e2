#include "app/pins.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "app/toml_file.h"
#include "app/usage_error.h"
#include "reporters/json_value.h"

namespace scriptlint::app {
namespace {

using Releases = std::set<torch::Version>;

/// From a specifier that leaves the minor release no choice: "==2.1.2", "==2.1.*" or "~=2.1.0".
void add_specified(std::string_view specifier, Releases& releases) {
  specifier = trimmed(specifier.substr(0, specifier.find_first_of(",;#\\")), " \t\r()");
  const std::string_view number = trimmed(specifier, "=~ \t");
  const bool is_exact = specifier.starts_with("==") ||
                        (specifier.starts_with("~=") && std::ranges::count(number, '.') > 1);
  if (!is_exact) return;
  const std::string_view minor = number.substr(0, number.find('.', number.find('.') + 1));
  if (const auto version = torch::Version::parse(minor.substr(0, minor.find_first_of(" +")))) {
    releases.insert(*version);
  }
}

/// From a requirement as in PEP 508: "torch[opt-einsum] == 2.1.2 ; python_version < '3.12'".
void add_required(std::string_view requirement, Releases& releases) {
  requirement = trimmed(requirement, " \t\r\xEF\xBB\xBF");
  std::string name(requirement.substr(0, requirement.find_first_of(" \t[(=~<>!")));
  requirement = trimmed(requirement.substr(name.size()));
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (requirement.starts_with('[')) requirement.remove_prefix(requirement.find(']') + 1);
  if (name == "torch") add_specified(requirement, releases);
}

/// From a list of requirements, or a table of such lists.
void add_listed(const toml::node* node, Releases& releases) {
  if (node == nullptr) return;
  if (const auto* text = node->as_string()) add_required(text->get(), releases);
  if (const auto* list = node->as_array()) {
    for (const toml::node& item : *list) add_listed(&item, releases);
  }
  if (const auto* table = node->as_table()) {
    for (const auto& [name, group] : *table) add_listed(&group, releases);
  }
}

Releases in_requirements(std::string text) {
  // PowerShell's `pip freeze >` writes UTF-16, which pip reads.
  if (text.starts_with("\xFF\xFE")) std::erase(text.erase(0, 2), '\0');
  Releases releases;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    add_required(std::string_view(text).substr(start, end - start), releases);
  }
  return releases;
}

Releases in_toml(const toml::table& document) {
  Releases releases;
  for (const char* key :
       {"project.dependencies", "project.optional-dependencies", "dependency-groups"}) {
    add_listed(document.at_path(key).node(), releases);
  }
  // To Poetry, a bare number is exact.
  const auto poetry = document.at_path("tool.poetry.dependencies.torch");
  const std::string wanted = poetry.value_or(poetry["version"].value_or(std::string()));
  add_specified(wanted.find_first_of("0123456789") == 0 ? "==" + wanted : wanted, releases);

  for (const char* key : {"package", "packages"}) {
    const toml::array* locked = document[key].as_array();
    for (size_t index = 0; locked && index < locked->size(); ++index) {
      const toml::node_view package((*locked)[index]);
      if (package["name"].value_or(std::string()) != "torch") continue;
      add_specified("==" + package["version"].value_or(std::string()), releases);
    }
  }
  return releases;
}

Releases in_file(const std::string& path, const FileSystem& files) {
  const std::string text = files.read(path).value;
  if (path.ends_with(".txt")) return in_requirements(text);
  Releases releases;
  if (search(text, "torch") == text.npos) return releases;
  try {
    if (paths::name(path) != "Pipfile.lock") return in_toml(parse_toml(text, path));
    add_specified(Json::parse(text).value(Json::json_pointer("/default/torch/version"), ""),
                  releases);
  } catch (const UsageError&) {
    return {};  // It is another tool's file, and that tool's to complain of.
  } catch (const Json::exception&) {
    return {};
  }
  return releases;
}

}  // namespace

std::optional<Pin> pinned_torch(const std::string& folder, const FileSystem& files) {
  std::vector<std::string> candidates;
  for (const char* name : {"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock",
                           "requirements.txt", "pyproject.toml", "constraints.txt"}) {
    candidates.push_back(paths::join(folder, name));
  }
  for (const std::string& place : {folder, paths::join(folder, "requirements")}) {
    for (const FolderEntry& entry : files.list(place).value) {
      if (entry.name.ends_with(".txt") &&
          (place != folder || entry.name.find("requirements") != std::string::npos)) {
        candidates.push_back(paths::join(place, entry.name));
      }
    }
  }
  for (const std::string& path : candidates) {
    const Releases releases = in_file(path, files);
    if (releases.size() == 1) return Pin{*releases.begin(), path};
  }
  return std::nullopt;
}

}  // namespace scriptlint::app
