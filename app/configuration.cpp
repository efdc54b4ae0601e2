#include "app/configuration.h"

#include <fmt/core.h>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "app/toml_file.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

constexpr std::string_view shared_file_name = "pyproject.toml";
constexpr std::string_view own_file_name = "scriptlint.toml";

[[noreturn]] void refuse(const toml::node& node, std::string_view key, std::string_view wanted) {
  throw UsageError(fmt::format("{}: `{}` must be {}", origin_of(node.source()), key, wanted));
}

std::vector<std::string> strings_in(const toml::node& node, std::string_view key) {
  if (!node.is_array()) refuse(node, key, "a list of strings");
  std::vector<std::string> strings;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) refuse(item, key, "a list of strings");
    strings.push_back(item.as_string()->get());
  }
  return strings;
}

void add_assignments(const std::string& key, const toml::node& node, Layer& layer) {
  const std::string origin = origin_of(node.source());
  switch (shape_of(key, origin)) {
    case ValueShape::Flag:
      if (!node.is_boolean()) refuse(node, key, "true or false");
      layer.assignments.push_back({key, {node.as_boolean()->get() ? "true" : "false"}, origin});
      break;
    case ValueShape::Text:
      // A version is never taken from a number, where 2.10 would be 2.1.
      if (!node.is_string()) refuse(node, key, "a string, in quotes");
      layer.assignments.push_back({key, {node.as_string()->get()}, origin});
      break;
    case ValueShape::List:
      layer.assignments.push_back({key, strings_in(node, key), origin});
      break;
    case ValueShape::Table:
      if (!node.is_table()) refuse(node, key, "a table");
      for (const auto& [name, row] : *node.as_table()) {
        std::vector<std::string> values = strings_in(row, name);
        values.emplace(values.begin(), name.str());
        layer.assignments.push_back({key, std::move(values), origin_of(row.source())});
      }
      break;
  }
}

Layer layer_from(const toml::table& table, std::string_view folder) {
  Layer layer{std::string(folder)};
  for (const auto& [key, node] : table) add_assignments(std::string(key.str()), node, layer);
  return layer;
}

/// Empty for a `pyproject.toml` without our table.
std::optional<Layer> read_file(const std::string& path, std::string_view folder,
                               const FileSystem& files) {
  const Read<std::string> text = files.read(path);
  if (text.error) throw UsageError(fmt::format("{}: {}", paths::shown(path), text.error->message));
  if (paths::name(path) != shared_file_name)
    return layer_from(parse_toml(text.value, path), folder);

  // What is wrong with a file that does not mention us is no concern of ours.
  std::string letters = text.value;
  std::erase(letters, '\0');  // As UTF-16 has between them.
  if (letters.find("scriptlint") == std::string::npos) return std::nullopt;
  const toml::table document = parse_toml(text.value, path);
  const toml::node* ours = document["tool"]["scriptlint"].node();
  if (ours == nullptr) return std::nullopt;
  if (!ours->is_table()) refuse(*ours, "tool.scriptlint", "a table");
  return layer_from(*ours->as_table(), folder);
}

}  // namespace

std::optional<Layer> configuration_in(const std::string& folder, const FileSystem& files) {
  for (const std::string_view name : {own_file_name, shared_file_name}) {
    const std::string path = paths::join(folder, name);
    if (files.kind(path) == FileKind::File) return read_file(path, folder, files);
  }
  return std::nullopt;
}

bool is_inline_setting(const std::string& argument) {
  return argument.find('=') != std::string::npos && !argument.ends_with(".toml");
}

Layer configuration_from_option(const std::string& argument, const std::string& working_folder,
                                const FileSystem& files) {
  if (is_inline_setting(argument)) return layer_from(parse_toml(argument, {}), working_folder);
  const std::string path = paths::resolve(working_folder, argument);
  return read_file(path, working_folder, files).value_or(Layer{});
}

}  // namespace scriptlint::app
