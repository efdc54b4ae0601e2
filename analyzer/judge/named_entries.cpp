#include <fmt/format.h>
#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/judge/entries.h"
#include "analyzer/source/text.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

/// The file of a module that is named by its dotted name or its path. Empty if there is none.
std::string locate(const Project& project, std::string_view module) {
  if (module.ends_with(".py")) {
    if (module.starts_with("./")) module.remove_prefix(2);
    const std::string ending = fmt::format("/{}", module);
    std::string from_root = project.root() + ending;
    if (std::ranges::binary_search(project.files(), from_root)) return from_root;
    const auto found = std::ranges::find_if(project.files(), [&](const std::string& path) {
      return path == module || path.ends_with(ending);
    });
    return found == project.files().end() ? "" : *found;
  }
  const auto named = std::ranges::find(
      project.files(), module, [&](const std::string& path) { return project.module_name(path); });
  if (named != project.files().end()) return *named;
  std::optional<ModuleLocation> location =
      project.find_top_level(module.substr(0, module.find('.')), project.root() + "/__main__.py");
  for (size_t dot = module.find('.'); location && dot != std::string_view::npos;
       dot = module.find('.')) {
    module.remove_prefix(dot + 1);
    location = project.find_submodule(*location, module.substr(0, module.find('.')));
  }
  return location ? location->file : "";
}

/// The definition of what an `--entry` names or calls, or nowhere if the module has no such name.
Span place_of_named(ScenarioRunner& runner, const SourceFile& file, const std::string& name) {
  const Span start{&file, 0, 0};
  Span place;
  const auto look = [&](Interpreter& in) {
    in.here = start;
    eval::Scope& globals = *loaded_module(in, file.path()).globals;
    const Override trying(in.frames().is_trying, true);
    const eval::Object* value = eval::evaluate_text(in, globals, name);
    if (const auto* function = value->as<eval::Function>()) value = &eval::unwrapped(*function);
    place = value->origin ? value->origin : start;
  };
  runner.explore({.run = look, .sites = {start}});
  return place;
}

}  // namespace

TaskResult named_entry(ScenarioRunner& runner, const std::string& request) {
  TaskResult result;
  const auto refuse = [&](std::string_view why) {
    result.usage_errors.push_back(fmt::format("the entry `{}` {}", request, why));
    return result;
  };
  const size_t colon = request.find(':');
  const std::string expression = colon == std::string::npos ? "" : request.substr(colon + 1);
  if (syntax::parse_fragment(expression, {})->expression == nullptr) {
    return refuse("is not of the form `package.module:Net` or `package.module:Net(depth=50)`");
  }
  const std::string path = locate(runner.project(), std::string_view(request).substr(0, colon));
  const SourceFile* const file = path.empty() ? nullptr : runner.project().source(path);
  if (file == nullptr) return refuse("names a module that was not found");
  const std::string name(trimmed(std::string_view(expression).substr(0, expression.find('('))));
  const Span place = place_of_named(runner, *file, name);
  if (!place) return refuse(fmt::format("names `{}`, which its module does not define", name));

  const auto build = [&](Interpreter& in) {
    in.here = place;
    eval::Scope& globals = *loaded_module(in, path).globals;
    Value value = eval::contained(in, [&] { return eval::evaluate_text(in, globals, expression); });
    const auto* const cls = value->as<eval::Class>();
    (cls && cls->is_module ? script_class : script_at)(in, value, place);
  };
  result.entries = explore_guarded(runner, {.run = build, .sites = {place}}, result).entries;
  // A `ScriptModule` is seen twice: as it is built, and as it is scripted.
  result.entries.resize(std::min<size_t>(result.entries.size(), 1));
  for (Entry& entry : result.entries) {
    if (entry.result.name.empty()) entry.result.name = name;
    entry.result.has_call = false;
    entry.is_named = true;
  }
  return result;
}

}  // namespace scriptlint::judging
