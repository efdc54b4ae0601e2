#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <utility>

#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/judge/entries.h"
#include "analyzer/judge/subject.h"
#include "analyzer/judge/test_cases.h"
#include "analyzer/source/function_ref.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

/// How far up from a compiler call we look for a real caller.
constexpr int most_caller_levels = 3;
/// How many callers are tried, to reach one compiler call.
constexpr size_t most_callers = 200;
/// No more are tried once those that brought nothing new are this many more than the others.
constexpr size_t most_misses = 8;
/// So much work without a verdict counts as a miss too.
constexpr uint64_t steps_per_miss = 300'000;
/// How many of the callers that an input kept from one site are run again for that site alone.
constexpr size_t most_retries = 3;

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

/// A test is called by its runner alone, but the helpers of tests are often named like tests.
bool may_have_callers(const Site& site) {
  if (!is_in_test(site)) return true;
  const auto* const function = site.enclosing.front()->as<ast::FunctionDef>();
  return function && function->decorators.empty() && !function->parameters.empty();
}

using HasSubclass = FunctionRef<bool(const eval::Class&)>;

/// Stands in for a caller of the definition around a site. A test is run for the case with this
/// number, and tells how many it has.
void call_definition(Interpreter& in, const Site& site, const HasSubclass& has_subclass,
                     size_t test_case, size_t& test_cases) {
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
    if (auto* const cls = holder->as<eval::Class>(); cls && needs_instance)
      callee = eval::get_attribute(in, eval::assumed_instance(in, *cls, has_subclass(*cls)), name);
    // A decorator that we cannot follow, such as a command line's, hides the function.
    if (callee->is<eval::Unknown>() && holder->is<eval::Module>() &&
        definition->is<ast::FunctionDef>()) {
      in.path().has_unseen_callers = true;
      callee = eval::undecorated_function(in, *holder->as<eval::Module>()->globals,
                                          definition->to<ast::FunctionDef>());
    }
    eval::call_with_assumptions(in, callee);
    return;
  }
}

using SiteKey = std::pair<uint32_t, uint32_t>;

SiteKey key_of(Span site) { return {site.begin, site.end}; }

/// Looks for ways to reach the sites of one file.
class Search {
 public:
  Search(ScenarioRunner& runner, Reach& reach, const std::vector<Site>& sites, TaskResult& result)
      : runner_(runner),
        reach_(reach),
        sites_(sites),
        result_(result),
        path_(sites.front().span.file->path()),
        reads_selection_(reach.may_read_selection(path_)) {
    for (const Site& site : sites) wanted_.push_back(&site);
  }

  void run() {
    for (const ScriptRun& told : runner_.options().runs) run_as_told(told);
    drop_reached();
    if (!wanted_.empty() && reads_selection_) run_file();
    drop_reached();
    for (const Site* site : wanted_) seek(*site);
  }

 private:
  using Targets = std::vector<const Site*>;

  /// What came of starting at one definition or file, with all the wanted sites as goals.
  struct Attempt {
    std::set<SiteKey> reached;
    /// Evaluation could tell what one of those is given.
    bool has_subject = false;
    /// Why it could not tell that of another.
    Doubt loss;
    bool is_skipped = false;
    bool was_blocked = false;
    std::vector<eval::Detour> detours;
    std::optional<eval::EarlyCutoffs> early_cutoffs;
    /// The work that has brought no verdict, and has not yet been counted as misses.
    uint64_t wasted_steps = 0;
    std::optional<Doubt> obstacle;
  };

  /// The search for one site.
  struct Quest {
    const Site& target;
    size_t hits = 0;
    size_t misses = 0;
    size_t retries = 0;
    bool has_untried_callers = false;
    std::optional<Doubt> obstacle;
    /// Those of the earlier callers.
    std::vector<Doubt> losses;
  };

  void drop_reached() {
    std::set<SiteKey> reached;
    for (const Entry& entry : result_.entries) reached.insert(key_of(entry.site));
    std::erase_if(wanted_, [&](const Site* site) { return reached.contains(key_of(site->span)); });
  }

  Scenario scenario_for(const Targets& targets, std::vector<Span> callers = {}) const {
    Scenario scenario{.goals = std::move(callers)};
    for (const Site* site : targets) {
      (site->kind == Site::Kind::Mention ? scenario.mentions : scenario.sites)
          .push_back(site->span);
      scenario.goals.push_back(site->span);
    }
    if (!scenario.mentions.empty()) {
      scenario.sites.push_back(scenario.mentions.front());
      for (const Site& site : sites_) scenario.other_sites.push_back(site.span);
    }
    std::ranges::sort(scenario.sites, {}, &Span::begin);
    return scenario;
  }

  void run_as_told(const ScriptRun& told) {
    if (!reach_.may_import(told.path, path_) || !reach_.may_read_selection(told.path)) return;
    Scenario scenario = scenario_for(wanted_);
    scenario.command_line = told.arguments;
    scenario.run = [&](Interpreter& in) { eval::run_as_main(in, told.path); };
    Attempt attempt;
    explore(scenario, attempt);
  }

  void run_file() {
    // Importing a file runs its decorators, and spares us its main program.
    const bool needs_main = std::ranges::any_of(
        wanted_, [](const Site* site) { return site->kind != Site::Kind::Decorator; });
    // Its body can reach a site in a function only by calling that.
    if (needs_main &&
        std::ranges::all_of(wanted_, [](const Site* site) { return is_in_test(*site); }))
      return;
    Scenario scenario = scenario_for(wanted_);
    scenario.start = needs_main ? Scenario::Start::Program : Scenario::Start::Import;
    scenario.run = [&](Interpreter& in) {
      needs_main ? eval::run_as_main(in, path_) : loaded_module(in, path_);
    };
    explore(scenario, attempts_[{sites_.front().span.file, nullptr}]);
  }

  /// A `ScriptModule` that another derives from may rely on it for methods and attributes.
  bool is_base_class(const Site& site) const {
    return site.kind == Site::Kind::ScriptModule &&
           std::ranges::any_of(sites_, [&](const Site& other) {
             return other.kind == site.kind && &other != &site &&
                    other.enclosing.size() == site.enclosing.size() &&
                    std::ranges::any_of(other.enclosing.back()->to<ast::ClassDef>().bases,
                                        [&](const ast::Expr* base) {
                                          return ast::dotted_name(*base) == site.subject;
                                        });
           });
  }

  /// Whether the project may derive from the class of this name in a site's file.
  bool has_subclass(const Site& site, const std::string& name) {
    const std::string& home = site.span.file->path();
    // Imports of a modelled package do not lead to its source, so its users cannot be listed.
    if (eval::is_modelled_package(eval::package_of(runner_.project().module_name(home))))
      return true;
    const auto [known, is_new] = has_subclass_.try_emplace({name, home});
    if (!is_new) return known->second;
    result_.callees_sought.emplace(name, home);
    const auto derives = [&](const std::string& path) {
      const syntax::Tree* const tree = runner_.project().tree(path);
      return tree && may_derive_from(*tree, name);
    };
    return known->second =
               derives(home) || std::ranges::any_of(reach_.files_calling(home, name), derives);
  }

  void seek(const Site& site) {
    Quest quest{site};
    const bool is_reached = reach_from({site}, quest, {}, 0);
    if (quest.has_untried_callers && is_reached) {
      add_undetermined(
          site, {"it has more callers than were tried", site.span, Doubt::Kind::UntriedPath});
    } else if (!is_reached && site.is_certain && reads_selection_ && !is_base_class(site)) {
      Doubt doubt = quest.obstacle.value_or(Doubt{});
      doubt.reason = fmt::format("evaluation does not reach this call{}",
                                 quest.obstacle ? ", since " + doubt.reason : "");
      if (!doubt.span) doubt.span = site.span;
      add_undetermined(site, std::move(doubt));
    }
  }

  /// The calls that may be calls of the definition around a site, grouped by the definition or file
  /// that they stand in. Those in its own class come first, and then those in its file.
  const std::vector<std::vector<Site>>& callers_of(const Site& site) {
    const auto [known, is_new] = callers_.try_emplace(definition_around(site));
    if (!is_new) return known->second;
    const std::string_view name = called_name(site);
    const std::string& home = site.span.file->path();
    result_.callees_sought.emplace(name, home);
    std::vector<std::string> paths{home};
    for (const std::string& path : reach_.files_calling(home, name)) {
      if (reach_.may_read_selection(path)) paths.push_back(path);
    }
    std::vector<std::vector<Site>>& groups = known->second;
    for (const std::string& path : paths) {
      const syntax::Tree* const tree = runner_.project().tree(path);
      const auto first = std::ssize(groups);
      for (Site& caller : tree ? call_sites(*tree, name, path == home) : std::vector<Site>{}) {
        if (definition_around(caller) == definition_around(site)) continue;
        const auto group =
            std::find_if(groups.begin() + first, groups.end(), [&](const std::vector<Site>& each) {
              return definition_around(each.front()) == definition_around(caller);
            });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(std::move(caller));
      }
    }
    const auto is_beside = [&](const std::vector<Site>& group) {
      return site.enclosing.size() > 1 && !group.front().enclosing.empty() &&
             group.front().enclosing.front() == site.enclosing.front();
    };
    std::stable_partition(groups.begin(), groups.end(), is_beside);
    return groups;
  }

  /// Gives whether running the code around these calls, from its callers if it has any, led to the
  /// target.
  bool reach_from(const std::vector<Site>& calls, Quest& quest, std::vector<Span> chain,
                  int level) {
    const Site& start = calls.front();
    for (const Site& call : level > 0 ? std::span(calls) : std::span<const Site>())
      chain.push_back(call.span);
    bool is_reached = false;
    if (definition_around(start) && level < most_caller_levels && may_have_callers(start)) {
      for (const std::vector<Site>& callers : callers_of(start)) {
        quest.has_untried_callers =
            quest.hits + quest.misses >= most_callers || quest.misses > most_misses + quest.hits;
        if (quest.has_untried_callers) break;
        is_reached |= reach_from(callers, quest, chain, level + 1);
      }
    }
    if (is_reached || !reach_.may_read_selection(start.span.file->path())) return is_reached;
    if (level == 0 && is_base_class(start)) return false;

    const auto [known, is_new] = attempts_.try_emplace({start.span.file, definition_around(start)});
    Attempt& attempt = known->second;
    if (is_new) start_at(start, wanted_, chain, attempt);
    const auto succeeded = [&] {
      return attempt.is_skipped || attempt.reached.contains(key_of(quest.target.span));
    };
    // With the target as its only goal, a run may choose the inputs that lead there.
    const bool is_worth_retrying =
        !(is_new && wanted_.size() == 1) &&
        (level == 0 || (attempt.was_blocked && quest.retries++ < most_retries));
    if (!succeeded() && is_worth_retrying) start_at(start, {&quest.target}, chain, attempt);
    if (!quest.obstacle) quest.obstacle = attempt.obstacle;
    // A caller that reaches another of the file's sites has not been tried in vain, unless its
    // model is lost just as an earlier one's was.
    const auto is_alike = [&](const Doubt& earlier) {
      return earlier.subject.empty() ? earlier.span == attempt.loss.span
                                     : earlier.subject == attempt.loss.subject;
    };
    const bool is_repeat = !attempt.has_subject && std::ranges::any_of(quest.losses, is_alike);
    quest.losses.push_back(attempt.loss);
    ++(attempt.is_skipped || (!attempt.reached.empty() && !is_repeat) ? quest.hits : quest.misses);
    quest.misses += std::exchange(attempt.wasted_steps, 0) / steps_per_miss;
    return succeeded();
  }

  /// Whether callers that did not lead to the definition around a site may replace its defaults.
  bool has_unseen_callers(const Site& site) {
    const ast::Stmt* const definition = definition_around(site);
    const auto* const function = definition ? definition->as<ast::FunctionDef>() : nullptr;
    if (!function || std::ranges::none_of(function->parameters, &ast::Parameter::default_value))
      return false;
    const auto may_replace = [&](const Site& caller) {
      return may_replace_default(caller, *function, site.enclosing.front() != definition);
    };
    const auto has_such_caller = [&](const std::vector<Site>& group) {
      return std::ranges::any_of(group, may_replace);
    };
    const auto known = callers_.find(definition);
    return (known != callers_.end() && std::ranges::any_of(known->second, has_such_caller)) ||
           hands_on(*runner_.project().tree(site.span.file->path()), function->name.text);
  }

  void start_at(const Site& start, const Targets& targets, const std::vector<Span>& chain,
                Attempt& attempt) {
    Scenario scenario = scenario_for(targets, chain);
    scenario.has_one_target = scenario.may_open_inputs = targets.size() == 1;
    for (const eval::Detour& detour : attempt.detours) {
      const auto is_avoided = [&](Span goal) { return detour.avoided.contains(goal); };
      if (scenario.may_open_inputs && std::ranges::any_of(scenario.goals, is_avoided))
        scenario.open_inputs.insert(detour.input);
    }
    size_t cases = 1;
    size_t number = 0;
    const bool is_called = has_unseen_callers(start);
    scenario.run = [&](Interpreter& in) {
      in.path().has_unseen_callers = is_called;
      if (definition_around(start)) {
        call_definition(
            in, start, [&](const eval::Class& cls) { return has_subclass(start, cls.name); },
            number, cases);
      } else {
        eval::run_as_main(in, start.span.file->path());
      }
    };
    // If a test's first two cases reach nothing, the others will not. Nor will the second if it was
    // an input that kept the first away.
    const auto cases_without_goal = [&] {
      return attempt.detours.empty() || scenario.may_open_inputs ? 2U : 1U;
    };
    const size_t entries = result_.entries.size();
    const auto has_reached = [&] { return result_.entries.size() > entries; };
    for (; number < std::min(cases, has_reached() || attempt.is_skipped ? most_test_cases
                                                                        : cases_without_goal());
         ++number) {
      scenario.early_cutoffs = attempt.early_cutoffs;
      scenario.is_sequel = std::exchange(last_attempt_, &attempt) == &attempt;
      explore(scenario, attempt);
    }
    if (has_reached() && cases > most_test_cases) {
      const Site& site = *std::ranges::find(sites_, result_.entries.back().site, &Site::span);
      add_undetermined(
          site, {fmt::format("only {} of this test's {} cases were run", most_test_cases, cases),
                 start.span, Doubt::Kind::UntriedPath});
    }
  }

  void explore(const Scenario& scenario, Attempt& attempt) {
    Exploration found = explore_guarded(runner_, scenario, result_);
    if (!attempt.obstacle) attempt.obstacle = found.obstacle;
    attempt.is_skipped |= found.is_test_skipped;
    attempt.was_blocked |= found.was_blocked;
    if (scenario.open_inputs.empty() && attempt.detours.empty()) attempt.detours = found.detours;
    const auto is_open = [](const Entry& entry) {
      return entry.result.verdict == Verdict::Undetermined;
    };
    if (std::ranges::all_of(found.entries, is_open)) {
      attempt.wasted_steps += found.steps;
    } else if (scenario.start == Scenario::Start::Program) {
      attempt.early_cutoffs = found.early_cutoffs;
    }
    for (const Entry& entry : found.entries) {
      attempt.reached.insert(key_of(entry.site));
      attempt.has_subject |= !entry.is_unresolved;
      const std::vector<Doubt>& doubts = entry.result.outcome.doubts;
      if (entry.is_unresolved && !doubts.empty()) attempt.loss = doubts.front();
    }
    std::ranges::move(found.entries, std::back_inserter(result_.entries));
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
  /// The sites that running the file does not reach.
  Targets wanted_;
  std::map<const ast::Stmt*, std::vector<std::vector<Site>>> callers_;
  /// By name and file.
  std::map<std::pair<std::string, std::string>, bool> has_subclass_;
  /// By file and definition. A null definition stands for the file's body.
  std::map<std::pair<const SourceFile*, const ast::Stmt*>, Attempt> attempts_;
  const Attempt* last_attempt_ = nullptr;
};

}  // namespace

size_t count_starts(Reach& reach, const std::vector<Site>& sites) {
  size_t starts = sites.size();
  for (const Site& site : sites) {
    if (definition_around(site) && may_have_callers(site))
      starts += reach.files_calling(site.span.file->path(), called_name(site)).size();
  }
  return starts;
}

TaskResult scripted_entries(ScenarioRunner& runner, Reach& reach, const std::vector<Site>& sites) {
  TaskResult result;
  Search(runner, reach, sites, result).run();
  std::map<SiteKey, std::string_view> subjects;
  for (const Site& site : sites) subjects[key_of(site.span)] = site.subject;
  for (Entry& entry : result.entries) {
    if (entry.result.name.empty()) entry.result.name = subjects[key_of(entry.site)];
  }
  return result;
}

}  // namespace scriptlint::judging
