#include "app/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/source/path.h"
#include "app/usage_error.h"
#include "reporters/report.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

using Values = std::span<const std::string>;

/// One assignment on its way into the settings.
struct Given {
  Settings& settings;
  std::string_view folder;
  Values values;
  std::string_view origin;

  const std::string& text() const { return values.back(); }
  bool flag() const { return text() == "true"; }
  std::string path() const { return paths::resolve(folder, text()); }
};

torch::Version version_from(const std::string& text) {
  const std::optional<torch::Version> version = torch::Version::parse(text);
  if (!version) throw UsageError(fmt::format("`{}` is not a version such as 2.5", text));
  return *version;
}

void set_torch_version(const Given& given) {
  given.settings.torch_version = version_from(given.text());
  given.settings.torch_source = {ReleaseSource::Kind::Set, std::string(given.origin)};
  if (given.settings.torch_version->major < 1) throw UsageError("TorchScript came with torch 1.0");
}

void set_python(const Given& given) {
  given.settings.python = given.path();
  given.settings.python_command = given.text().find('/') == std::string::npos ? given.text() : "";
}

std::vector<std::string> rules_from(Values names) {
  for (const std::string& name : names) require_rule(name);
  return {names.begin(), names.end()};
}

/// A pattern with a slash inside is a path from its layer's folder, and is made one from the root.
/// Empty when that leads out of the project.
std::string pattern_from(std::string_view written, const Given& given) {
  const std::string_view negation = written.starts_with('!') ? "!" : "";
  std::string_view pattern = written.substr(negation.size());
  const std::string_view folder_mark = pattern.ends_with('/') ? "/" : "";
  pattern.remove_suffix(folder_mark.size());
  if (pattern.find('/') == std::string_view::npos || pattern.starts_with("**/")) {
    return std::string(written);
  }
  const std::string& root = given.settings.root;
  if (pattern.starts_with('/') && !paths::is_within(pattern, root)) pattern.remove_prefix(1);
  const std::string path = paths::resolve(given.folder, pattern);
  if (!paths::is_within(path, root)) return {};
  return fmt::format("{}/{}{}", negation, paths::relative(path, root), folder_mark);
}

void extend_excludes(const Given& given) {
  for (const std::string& written : given.values) {
    given.settings.excludes.push_back(pattern_from(written, given));
  }
}

void set_excludes(const Given& given) {
  given.settings.excludes.clear();
  extend_excludes(given);
}

void set_selection(const Given& given) {
  std::vector<std::string> names(given.values.begin(), given.values.end());
  const bool wants_all = std::erase(names, "ALL") > 0;
  given.settings.ignore.clear();
  given.settings.select = rules_from(names);
  if (wants_all) given.settings.select.reset();
}

void add_ignores(const Given& given) {
  std::ranges::move(rules_from(given.values), std::back_inserter(given.settings.ignore));
}

void add_per_file_ignore(const Given& given) {
  given.settings.per_file_ignores.push_back(
      {pattern_from(given.values.front(), given), rules_from(given.values.subspan(1))});
}

void add_entries(const Given& given) {
  std::ranges::copy(given.values, std::back_inserter(given.settings.entries));
}

/// By a POSIX shell's quoting. Nothing is expanded.
std::vector<std::string> words_of(std::string_view command) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    const bool was_in_word =
        std::exchange(is_in_word, quote != 0 || (c != ' ' && c != '\t' && c != '\n'));
    if (!is_in_word) continue;
    if (!was_in_word) words.emplace_back();
    const char next = at + 1 < command.size() ? command[at + 1] : '\0';
    const bool escapes = c == '\\' && next != '\0' &&
                         (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(next) !=
                                                             std::string_view::npos));
    if (escapes) {
      words.back() += command[++at];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw UsageError(fmt::format("a quote is never closed in `{}`", command));
  return words;
}

void add_runs(const Given& given) {
  for (const std::string& command : given.values) {
    std::vector<std::string> words = words_of(command);
    if (words.size() > 1 && (words[0] == "python" || words[0] == "python3"))
      words.erase(words.begin());
    if (words.empty()) throw UsageError("a run starts with the path of a script");
    given.settings.runs.push_back(
        {paths::resolve(given.folder, words[0]), {words.begin() + 1, words.end()}});
  }
}

/// A later layer's folders are searched first.
void add_search_paths(const Given& given) {
  std::vector<std::string>& folders = given.settings.search_paths;
  auto place = folders.begin();
  for (const std::string& folder : given.values) {
    place = folders.insert(place, paths::resolve(given.folder, folder)) + 1;
  }
}

void add_operators(const Given& given) {
  for (const std::string& schema : given.values) {
    std::optional<Signature> signature = torch::parse_schema(schema);
    if (!signature || signature->name.find("::") == std::string::npos) {
      throw UsageError(fmt::format(
          "`{}` is not a schema such as `my_ops::warp(Tensor x, int n=1) -> Tensor`", schema));
    }
    given.settings.operators.push_back(std::move(*signature));
  }
}

struct Key {
  std::string_view name;
  ValueShape shape;
  void (*assign)(const Given&);
};

/// A layer's assignments are made in this order.
constexpr std::array<Key, 17> keys{{
    {"torch-version", ValueShape::Text, set_torch_version},
    {"tvm-version", ValueShape::Text,
     [](const Given& given) { given.settings.tvm_version = version_from(given.text()); }},
    {"scope", ValueShape::Text,
     [](const Given& given) {
       given.settings.scope = choose<EntryScope>("scope", given.text(), scope_names);
     }},
    {"target", ValueShape::Text,
     [](const Given& given) {
       given.settings.target = choose<Target>("target", given.text(), target_names);
     }},
    {"entries", ValueShape::List, add_entries},
    {"runs", ValueShape::List, add_runs},
    {"operators", ValueShape::List, add_operators},
    {"python", ValueShape::Text, set_python},
    {"search-paths", ValueShape::List, add_search_paths},
    {"exclude", ValueShape::List, set_excludes},
    {"extend-exclude", ValueShape::List, extend_excludes},
    {"select", ValueShape::List, set_selection},
    {"ignore", ValueShape::List, add_ignores},
    {"per-file-ignores", ValueShape::Table, add_per_file_ignore},
    {"baseline", ValueShape::Text,
     [](const Given& given) { given.settings.baseline = given.path(); }},
    {"strict", ValueShape::Flag, [](const Given& given) { given.settings.strict = given.flag(); }},
    {"unsafe-fixes", ValueShape::Flag,
     [](const Given& given) { given.settings.unsafe_fixes = given.flag(); }},
}};

}  // namespace

ValueShape shape_of(std::string_view key, std::string_view origin) {
  if (const auto* found = std::ranges::find(keys, key, &Key::name); found != keys.end()) {
    return found->shape;
  }
  std::array<std::string_view, keys.size()> names;
  std::ranges::transform(keys, names.begin(), &Key::name);
  throw UsageError(fmt::format("{}: {}", origin, unknown_name("setting", key, names)));
}

Settings resolve_settings(std::string root, std::span<const Layer> layers) {
  Settings settings{.root = std::move(root)};
  for (const Layer& layer : layers) {
    for (const Key& key : keys) {
      for (const Assignment& assignment : layer.assignments) {
        if (assignment.key != key.name) continue;
        try {
          key.assign({settings, layer.folder, assignment.values, assignment.origin});
        } catch (const UsageError& error) {
          throw UsageError(fmt::format("{}: {}", assignment.origin, error.what()));
        }
      }
    }
  }
  std::erase(settings.excludes, "");
  return settings;
}

void require_rule(std::string_view name) {
  if (!std::ranges::binary_search(rules::rule_names(), name)) {
    throw UsageError(unknown_name("rule", name, rules::rule_names()));
  }
}

}  // namespace scriptlint::app
