#include "analyzer/judge/entries.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/judge/merging.h"
#include "analyzer/judge/text_search.h"
#include "analyzer/project/project.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

/// How far up from a compiler call we look for a real caller.
constexpr int most_caller_levels = 3;

Entry undetermined_entry(std::string name, Span span, Doubt doubt) {
  Entry entry{{std::move(name), span}, span};
  entry.result.outcome.doubts.push_back(std::move(doubt));
  return entry;
}

/// A fault of ours costs the entries of this scenario alone.
Exploration explore_guarded(Explorer& explorer, const Scenario& scenario, TaskResult& result) {
  try {
    return explorer.explore(scenario);
  } catch (const std::exception& fault) {
    result.internal_faults.push_back({fault.what(), scenario.sites.front()});
    Exploration exploration;
    for (const Span site : scenario.sites) {
      exploration.entries.push_back(
          undetermined_entry("", site, {"scriptlint met a fault of its own", site}));
    }
    return exploration;
  }
}

std::string_view name_of(const ast::Stmt& definition) {
  const auto* const function = definition.as<ast::FunctionDef>();
  return function ? function->name.text : definition.to<ast::ClassDef>().name.text;
}

eval::SourceModule& loaded_module(Interpreter& in, const std::string& path) {
  eval::SourceModule& module = eval::module_in_file(in, path);
  eval::load(in, module);
  return module;
}

void script_at(Interpreter& in, Value subject, Span span) {
  in.here = span;
  eval::call(in, eval::handler_value(in, "torch.jit.script"), {subject});
}

/// Builds a module that nothing constructs, and scripts it.
void script_class(Interpreter& in, Value cls, Span span) {
  in.here = span;
  script_at(in, eval::contained(in, [&] { return eval::call_with_assumptions(in, cls); }), span);
}

/// The function, method or `ScriptModule` that must run for a site to be reached. Null if the
/// file's body reaches it.
const ast::Stmt* runner_of(const Site& site) {
  const auto function = std::ranges::find_if(site.enclosing, &ast::Stmt::is<ast::FunctionDef>);
  if (function != site.enclosing.end()) return *function;
  return site.kind == Site::Kind::ScriptModule ? site.enclosing.back() : nullptr;
}

/// Stands in for a caller of a site's runner.
void call_runner(Interpreter& in, const Site& site) {
  Value holder = &loaded_module(in, site.span.file->path());
  for (const ast::Stmt* definition : site.enclosing) {
    in.here = definition->header;
    const std::string_view name = name_of(*definition);
    if (definition != runner_of(site)) {
      holder = eval::get_attribute(in, holder, name);
      continue;
    }
    Value callee = name == "__init__" ? holder : eval::get_attribute(in, holder, name);
    const auto* const function = callee->as<eval::Function>();
    const bool needs_instance =
        callee->is<eval::Property>() ||
        (function && function->binding == eval::Function::Binding::Instance);
    if (holder->is<eval::Class>() && needs_instance) {
      callee = eval::get_attribute(in, eval::call_with_assumptions(in, holder), name);
    }
    // A decorator that we cannot follow, such as a command line's, hides the function.
    if (callee->is<eval::Unknown>() && holder->is<eval::Module>() &&
        definition->is<ast::FunctionDef>()) {
      callee = eval::undecorated_function(in, *holder->as<eval::Module>()->globals,
                                          definition->to<ast::FunctionDef>());
    }
    eval::call_with_assumptions(in, callee);
    return;
  }
}

/// The name by which a site's runner is called: a class's for its `__init__`.
std::string_view called_name(const Site& site) {
  const auto runner = std::ranges::find(site.enclosing, runner_of(site));
  const bool is_initializer = name_of(**runner) == "__init__" && runner != site.enclosing.begin();
  return name_of(**(is_initializer ? runner - 1 : runner));
}

/// The calls that may be calls of a site's runner, those in its own file first.
std::vector<Site> callers_of(const Project& project, CallerIndex& index, const Site& site) {
  const std::string_view name = called_name(site);
  std::vector<std::string> paths{site.span.file->path()};
  for (const std::string& path : index.files_calling(name)) {
    if (path != paths.front()) paths.push_back(path);
  }
  std::vector<Site> callers;
  for (const std::string& path : paths) {
    const syntax::Tree* const tree = project.tree(path);
    if (tree == nullptr) continue;
    for (Site& caller : call_sites(*tree, name)) {
      if (runner_of(caller) != runner_of(site)) callers.push_back(std::move(caller));
    }
  }
  return callers;
}

/// Looks for ways to reach one site that running its file did not reach.
class Search {
 public:
  Search(Explorer& explorer, CallerIndex& index, const Site& target, TaskResult& result)
      : explorer_(explorer), index_(index), target_(target), result_(result) {}

  /// Gives whether running the code around `site`, from its callers if it has any, led to the
  /// target.
  bool reach_from(const Site& site, std::vector<Span> goals, int level) {
    goals.push_back(site.span);
    bool is_reached = false;
    if (runner_of(site) && level < most_caller_levels) {
      result_.callees_sought.emplace(called_name(site));
      for (const Site& caller : callers_of(explorer_.project(), index_, site)) {
        if (++callers_tried_ <= most_callers) is_reached |= reach_from(caller, goals, level + 1);
      }
    }
    return is_reached || run(site, goals, false) || run(site, goals, true);
  }

  const std::optional<Doubt>& obstacle() const { return obstacle_; }

 private:
  bool run(const Site& site, const std::vector<Span>& goals, bool forces_goals) {
    const auto start = [&](Interpreter& in) {
      if (runner_of(site)) {
        call_runner(in, site);
      } else {
        eval::run_as_main(in, eval::module_in_file(in, site.span.file->path()));
      }
    };
    Exploration found =
        explore_guarded(explorer_, {start, {target_.span}, goals, forces_goals}, result_);
    if (!obstacle_) obstacle_ = found.obstacle;
    std::ranges::move(found.entries, std::back_inserter(result_.entries));
    return !found.entries.empty();
  }

  Explorer& explorer_;
  CallerIndex& index_;
  const Site& target_;
  TaskResult& result_;
  size_t callers_tried_ = 0;
  std::optional<Doubt> obstacle_;
};

void search_for(Explorer& explorer, CallerIndex& index, const Site& site, TaskResult& result) {
  Search search(explorer, index, site, result);
  if (search.reach_from(site, {}, 0) || !site.is_certain) return;
  const std::optional<Doubt>& obstacle = search.obstacle();
  Entry entry =
      undetermined_entry("", site.span,
                         {fmt::format("evaluation does not reach this call{}; name what it "
                                      "compiles with --entry 'package.module:Net(...)'",
                                      obstacle ? ", since " + obstacle->reason : ""),
                          obstacle && obstacle->span ? obstacle->span : site.span});
  entry.result.target = explorer.options().target.value_or(
      site.is_graph ? Target::Tvm : (site.is_export ? Target::Export : Target::Script));
  result.entries.push_back(std::move(entry));
}

bool has_forward(const eval::Class& cls) {
  return cls.find("forward") || std::ranges::any_of(cls.mro, [](const eval::Class* base) {
           return base->layer && !base->name.ends_with("Module") && !base->name.ends_with("List") &&
                  !base->name.ends_with("Dict");
         });
}

bool is_unscripted_module(const eval::Class& cls) {
  // A base that we cannot see may well be a module.
  const bool may_be_module = cls.derives_from("torch.nn.Module") ||
                             (cls.doubt && !cls.derives_from("torch.autograd.Function"));
  return may_be_module && has_forward(cls) && !cls.is_interface &&
         !cls.derives_from("torch.jit.ScriptModule");
}

/// Whether a class is a table that nothing has needed, and that has no `forward`. One that lists
/// pretrained weights is costly to build.
bool is_idle_table(Interpreter& in, eval::Scope& globals, const ast::ClassDef& definition) {
  const auto* const variable = globals.variables.find(definition.name.text);
  if (variable == globals.variables.end() || variable->second.pending != &definition) return false;
  const auto lacks_forward = [&](const ast::Expr* base) {
    const auto* const cls = eval::evaluate_in(in, globals, *base)->as<eval::Class>();
    return cls && !has_forward(*cls);
  };
  return definition.decorators.empty() && !mentions(definition.span.text(), "forward") &&
         std::ranges::all_of(definition.bases, lacks_forward);
}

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
Span place_of_named(Explorer& explorer, const SourceFile& file, const std::string& name) {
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
  explorer.explore({.run = look, .sites = {start}, .shares_imports = true});
  return place;
}

}  // namespace

TaskResult scripted_entries(Explorer& explorer, CallerIndex& index,
                            const std::vector<Site>& sites) {
  TaskResult result;
  Scenario whole_file;
  for (const Site& site : sites) whole_file.sites.push_back(site.span);
  whole_file.goals = whole_file.sites;
  // Importing a file runs its decorators, and spares us its main program.
  const bool needs_main = std::ranges::any_of(
      sites, [](const Site& site) { return site.kind != Site::Kind::Decorator; });
  whole_file.run = [&](Interpreter& in) {
    (needs_main ? eval::run_as_main : eval::load)(
        in, eval::module_in_file(in, sites.front().span.file->path()));
  };
  result.entries = explore_guarded(explorer, whole_file, result).entries;

  for (const Site& site : sites) {
    if (std::ranges::count(result.entries, site.span, &Entry::site) == 0)
      search_for(explorer, index, site, result);
    for (Entry& entry : result.entries) {
      if (entry.site == site.span && entry.result.name.empty()) entry.result.name = site.subject;
    }
  }
  return result;
}

TaskResult module_entries(Explorer& explorer, const syntax::Tree& tree,
                          const std::vector<Span>& compiled) {
  TaskResult result;
  for (const ast::ClassDef* definition : top_level_classes(tree)) {
    if (definition->bases.empty() || std::ranges::count(compiled, definition->header) > 0) continue;
    const auto build = [&](Interpreter& in) {
      eval::Scope& globals = *loaded_module(in, tree.file->path()).globals;
      if (is_idle_table(in, globals, *definition)) return;
      Value value = eval::find_local(in, globals, definition->name.text);
      const auto* const cls = value ? value->as<eval::Class>() : nullptr;
      const bool is_lost = value && value->is<eval::Unknown>() &&
                           definition->span.contains(value->origin) &&
                           definition->span.text().find("def forward(") != std::string_view::npos;
      if (is_lost || (cls && cls->definition == definition && is_unscripted_module(*cls))) {
        script_class(in, value, definition->header);
      }
    };
    for (Entry& entry :
         explore_guarded(explorer,
                         {.run = build, .sites = {definition->header}, .shares_imports = true},
                         result)
             .entries) {
      entry.result.name = definition->name.text;
      entry.result.has_call = false;
      result.entries.push_back(std::move(entry));
    }
  }
  return result;
}

TaskResult named_entry(Explorer& explorer, const std::string& request) {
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
  const std::string path = locate(explorer.project(), std::string_view(request).substr(0, colon));
  const SourceFile* const file = path.empty() ? nullptr : explorer.project().source(path);
  if (file == nullptr) return refuse("names a module that was not found");
  const std::string name = expression.substr(0, expression.find('('));
  const Span place = place_of_named(explorer, *file, name);
  if (!place) return refuse(fmt::format("names `{}`, which its module does not define", name));

  const auto build = [&](Interpreter& in) {
    in.here = place;
    eval::Scope& globals = *loaded_module(in, path).globals;
    Value value = eval::contained(in, [&] { return eval::evaluate_text(in, globals, expression); });
    const auto* const cls = value->as<eval::Class>();
    (cls && cls->derives_from("torch.nn.Module") ? script_class : script_at)(in, value, place);
  };
  result.entries = explore_guarded(explorer, {.run = build, .sites = {place}}, result).entries;
  // A `ScriptModule` is seen twice: as it is built, and as it is scripted.
  result.entries.resize(std::min<size_t>(result.entries.size(), 1));
  for (Entry& entry : result.entries) {
    if (entry.result.name.empty()) entry.result.name = name;
    entry.result.has_call = false;
  }
  return result;
}

}  // namespace scriptlint::judging
