#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/judge/entries.h"
#include "analyzer/judge/subject.h"
#include "analyzer/judge/test_cases.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

/// How far up from a compiler call we look for a real caller.
constexpr int most_caller_levels = 3;
/// How many callers are tried, to reach one compiler call.
constexpr size_t most_callers = 200;
/// No more are tried once those that did not reach it are this many more than those that did.
constexpr size_t most_misses = 8;

std::string_view name_of(const ast::Stmt& definition) {
  const auto* const function = definition.as<ast::FunctionDef>();
  return function ? function->name.text : definition.to<ast::ClassDef>().name.text;
}

/// The function, method or `ScriptModule` that must run for a site to be reached. Null if the
/// file's body reaches it.
const ast::Stmt* definition_around(const Site& site) {
  const auto function = std::ranges::find_if(site.enclosing, &ast::Stmt::is<ast::FunctionDef>);
  if (function != site.enclosing.end()) return *function;
  return site.kind == Site::Kind::ScriptModule ? site.enclosing.back() : nullptr;
}

/// The name by which a site's definition is called: a class's for its `__init__`.
std::string_view called_name(const Site& site) {
  const auto around = std::ranges::find(site.enclosing, definition_around(site));
  const bool is_initializer = name_of(**around) == "__init__" && around != site.enclosing.begin();
  return name_of(**(is_initializer ? around - 1 : around));
}

/// Stands in for a caller of the definition around a site. A test is run for the case with this
/// number, and tells how many it has.
void call_definition(Interpreter& in, const Site& site, size_t test_case, size_t& test_cases) {
  Value holder = &loaded_module(in, site.span.file->path());
  for (const ast::Stmt* definition : site.enclosing) {
    in.here = definition->header;
    const std::string_view name = name_of(*definition);
    if (definition != definition_around(site)) {
      holder = eval::get_attribute(in, holder, name);
      continue;
    }
    if (is_in_test(site) &&
        run_test_case(in, holder, definition->to<ast::FunctionDef>(), test_case, test_cases))
      return;
    Value callee = name == "__init__" ? holder : eval::get_attribute(in, holder, name);
    const auto* const function = callee->as<eval::Function>();
    const bool needs_instance =
        callee->is<eval::Property>() ||
        (function && function->binding == eval::Function::Binding::Instance);
    if (holder->is<eval::Class>() && needs_instance)
      callee = eval::get_attribute(in, eval::call_with_assumptions(in, holder), name);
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

/// Looks for ways to reach the sites of one file.
class Search {
 public:
  using Targets = std::vector<const Site*>;

  Search(ScenarioRunner& runner, Reach& reach, const std::vector<Site>& sites, TaskResult& result)
      : runner_(runner),
        reach_(reach),
        sites_(sites),
        result_(result),
        path_(sites.front().span.file->path()),
        reads_selection_(reach.may_read_selection(path_)) {}

  /// Its inputs are all given, so none is opened.
  void run_as_told(const ScriptRun& told, const Targets& targets) {
    if (!reach_.may_import(told.path, path_) || !reach_.may_read_selection(told.path)) return;
    Scenario scenario = scenario_for(targets, {});
    scenario.has_one_target = false;
    scenario.command_line = told.arguments;
    scenario.run = [&](Interpreter& in) { eval::run_as_main(in, told.path); };
    run(scenario);
  }

  void run_file(const Targets& targets) {
    if (targets.empty()) return;
    // Importing a file runs its decorators, and spares us its main program.
    const bool needs_main = std::ranges::any_of(
        targets, [](const Site* site) { return site->kind != Site::Kind::Decorator; });
    Scenario scenario = scenario_for(targets, {});
    scenario.has_one_target = false;
    scenario.start = needs_main ? Scenario::Start::Program : Scenario::Start::Import;
    scenario.run = [&](Interpreter& in) {
      needs_main ? eval::run_as_main(in, path_) : loaded_module(in, path_);
    };
    if (reads_selection_) run(scenario);
  }

  Targets unreached(Targets targets) const {
    std::erase_if(targets, [&](const Site* site) {
      return reached_.contains({site->span.begin, site->span.end});
    });
    return targets;
  }

  /// For sites that stand in one definition.
  void seek(const Targets& targets) {
    const Site& site = *targets.front();
    callers_tried_ = hits_ = misses_ = 0;
    has_untried_callers_ = false;
    obstacle_.reset();
    const bool is_reached = reach_from(site, targets, {}, 0);
    if (has_untried_callers_ && is_reached) {
      add_undetermined(
          site, {"it has more callers than were tried", site.span, Doubt::Kind::UntriedPath});
    } else if (!is_reached && targets.size() == 1 && site.is_certain && reads_selection_) {
      Doubt doubt = obstacle_.value_or(Doubt{});
      doubt.reason = fmt::format(
          "evaluation does not reach this call{}; name what it compiles with --entry "
          "'package.module:Net(...)'",
          obstacle_ ? ", since " + doubt.reason : "");
      if (!doubt.span) doubt.span = site.span;
      add_undetermined(site, std::move(doubt));
    }
  }

 private:
  Scenario scenario_for(const Targets& targets, std::vector<Span> callers) const {
    Scenario scenario{.goals = std::move(callers), .has_one_target = targets.size() == 1};
    for (const Site* site : targets) {
      (site->kind == Site::Kind::Mention ? scenario.mentions : scenario.sites)
          .push_back(site->span);
      scenario.goals.push_back(site->span);
    }
    if (scenario.mentions.empty()) return scenario;
    scenario.sites.push_back(scenario.mentions.front());
    for (const Site& site : sites_) scenario.other_sites.push_back(site.span);
    return scenario;
  }

  /// The calls that may be calls of the definition around a site, those in its own file first.
  std::vector<Site> callers_of(const Site& site) {
    const std::string_view name = called_name(site);
    const std::string& home = site.span.file->path();
    result_.callees_sought.emplace(name);
    std::vector<std::string> paths{home};
    for (const std::string& path : reach_.files_calling(home, name)) {
      if (reach_.may_read_selection(path)) paths.push_back(path);
    }
    std::vector<Site> callers;
    for (const std::string& path : paths) {
      const syntax::Tree* const tree = runner_.project().tree(path);
      for (Site& caller : tree ? call_sites(*tree, name, path == home) : std::vector<Site>{}) {
        if (definition_around(caller) != definition_around(site) || path != home)
          callers.push_back(std::move(caller));
      }
    }
    return callers;
  }

  /// Gives whether running the code around `site`, from its callers if it has any, led to a target.
  bool reach_from(const Site& site, const Targets& targets, std::vector<Span> callers, int level) {
    if (level > 0) callers.push_back(site.span);
    bool is_reached = false;
    if (definition_around(site) && level < most_caller_levels && !is_in_test(site)) {
      const ast::Stmt* previous = nullptr;
      for (const Site& caller : callers_of(site)) {
        // One run of a function makes all the calls in it.
        if (is_reached && definition_around(caller) &&
            std::exchange(previous, definition_around(caller)) == definition_around(caller))
          continue;
        previous = definition_around(caller);
        if (++callers_tried_ > most_callers || misses_ > most_misses + hits_) {
          has_untried_callers_ = true;
          break;
        }
        is_reached |= reach_from(caller, targets, callers, level + 1);
      }
    }
    if (is_reached || !reach_.may_read_selection(site.span.file->path())) return is_reached;
    Scenario scenario = scenario_for(targets, std::move(callers));
    size_t cases = 1;
    size_t number = 0;
    scenario.run = [&](Interpreter& in) {
      if (definition_around(site)) {
        call_definition(in, site, number, cases);
      } else {
        eval::run_as_main(in, site.span.file->path());
      }
    };
    // If a test's first few cases do not reach the target, the others will not.
    for (; number < std::min(cases, is_reached ? most_test_cases : 2); ++number)
      is_reached |= run(scenario);
    ++(is_reached ? hits_ : misses_);
    if (is_reached && cases > most_test_cases) {
      add_undetermined(*targets.front(), {fmt::format("only {} of this test's {} cases were run",
                                                      most_test_cases, cases),
                                          site.span, Doubt::Kind::UntriedPath});
    }
    return is_reached;
  }

  bool run(const Scenario& scenario) {
    Exploration found = explore_guarded(runner_, scenario, result_);
    if (!obstacle_) obstacle_ = found.obstacle;
    for (const Entry& entry : found.entries) reached_.emplace(entry.site.begin, entry.site.end);
    std::ranges::move(found.entries, std::back_inserter(result_.entries));
    return !found.entries.empty() || found.is_test_skipped;
  }

  void add_undetermined(const Site& site, Doubt doubt) {
    Entry entry = undetermined_entry("", site.span, std::move(doubt));
    entry.result.target = runner_.options().target.value_or(target_of(site.stage));
    result_.entries.push_back(std::move(entry));
  }

  ScenarioRunner& runner_;
  Reach& reach_;
  const std::vector<Site>& sites_;
  TaskResult& result_;
  const std::string& path_;
  bool reads_selection_;
  std::set<std::pair<uint32_t, uint32_t>> reached_;
  size_t callers_tried_ = 0;
  size_t hits_ = 0;
  size_t misses_ = 0;
  bool has_untried_callers_ = false;
  std::optional<Doubt> obstacle_;
};

}  // namespace

TaskResult scripted_entries(ScenarioRunner& runner, Reach& reach, const std::vector<Site>& sites) {
  TaskResult result;
  Search search(runner, reach, sites, result);
  std::vector<const Site*> all;
  for (const Site& site : sites) all.push_back(&site);
  for (const ScriptRun& run : runner.options().runs) search.run_as_told(run, all);
  search.run_file(search.unreached(all));

  // The sites of one function are first sought together, with every input at its default.
  std::vector<std::vector<const Site*>> groups;
  for (const Site* site : search.unreached(all)) {
    if (groups.empty() || definition_around(*groups.back().front()) != definition_around(*site))
      groups.emplace_back();
    groups.back().push_back(site);
  }
  for (const std::vector<const Site*>& group : groups) {
    if (group.size() > 1 && definition_around(*group.front())) search.seek(group);
    for (const Site* site : search.unreached(group)) search.seek({site});
  }

  std::map<std::pair<uint32_t, uint32_t>, std::string_view> subjects;
  for (const Site& site : sites) subjects[{site.span.begin, site.span.end}] = site.subject;
  for (Entry& entry : result.entries) {
    if (entry.result.name.empty()) entry.result.name = subjects[{entry.site.begin, entry.site.end}];
  }
  return result;
}

}  // namespace scriptlint::judging
