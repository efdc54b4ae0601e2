#include "analyzer/judge/judge.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/judge/entries.h"
#include "analyzer/judge/memory.h"
#include "analyzer/judge/merging.h"
#include "analyzer/judge/parallel.h"
#include "analyzer/judge/text_search.h"
#include "analyzer/project/project.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/text.h"

namespace scriptlint {
namespace {

using namespace judging;

struct Task {
  /// Tells it from the others, and finds its result in the memory.
  std::string key;
  std::function<TaskResult(ScenarioRunner&)> run;
  /// If given, it may share its imports with the neighbours whose files' imports patch the same.
  const SourceFile* sharing_file = nullptr;
  /// If given, a guess at how long it takes beside the others.
  std::function<size_t()> weigh;
};

/// More would save little, and leave threads idle.
constexpr size_t most_tasks_per_batch = 12;

/// Where each run of tasks that share a `ScenarioRunner` starts, and where the last ends.
std::vector<size_t> batch_bounds(const std::vector<std::optional<size_t>>& patches) {
  // A few tasks still keep two threads busy.
  const size_t most_tasks = std::min((patches.size() + 1) / 2, most_tasks_per_batch);
  std::vector<size_t> bounds;
  for (size_t index = 0; index < patches.size(); ++index) {
    const bool joins = index > 0 && patches[index] && patches[index] == patches[index - 1] &&
                       index - bounds.back() < most_tasks;
    if (!joins) bounds.push_back(index);
  }
  bounds.push_back(patches.size());
  return bounds;
}

Survey survey_file(const Project& project, Exporters& exporters, const std::string& path) {
  Survey survey{project.source(path)};
  if (survey.file == nullptr) return survey;
  const std::string_view text = survey.file->text();
  survey.is_selected = project.is_selected(path);
  survey.classes = outline_classes(*survey.file);
  survey.mentions_class = mentions(text, "class");
  survey.exporters = exporters.used_by(*survey.file);
  survey.may_call_compiler = !survey.exporters.empty() || may_call_compiler(text);
  if (search(text, "tensorflow") != std::string_view::npos) {
    survey.may_import_graph = mentions(text, "from_tensorflow") && mentions(text, "tvm");
    survey.may_build_graph = mentions(text, "tensorflow");
  }
  const syntax::Tree* const tree = survey.may_call_compiler ? project.tree(path) : nullptr;
  if (tree) survey.aliases = compiler_aliases(*tree, {});
  return survey;
}

eval::ImportGraph& graph_of(Memory& memory, const Project& project) {
  if (!memory.graph) memory.graph = std::make_shared<eval::ImportGraph>(project);
  if (!memory.exporters) memory.exporters = std::make_unique<Exporters>(project, *memory.graph);
  return *memory.graph;
}

class Judge {
 public:
  Judge(const Project& project, const JudgeOptions& options)
      : project_(project),
        options_(options),
        memory_(options.memory ? *options.memory : own_memory_),
        reach_(project, graph_of(memory_, project)) {}

  Judgement run() {
    survey();
    std::vector<Entry> entries = perform(scripted_tasks());
    std::vector<Span> compiled;
    for (const Entry& entry : entries)
      compiled.insert(compiled.end(), entry.classes.begin(), entry.classes.end());

    judgement_.fell_back_to_modules = options_.scope == EntryScope::Auto && entries.empty() &&
                                      options_.named_entries.empty() && !scripts_elsewhere();
    if (options_.scope == EntryScope::Modules || judgement_.fell_back_to_modules) {
      const std::vector<Task> tasks = module_tasks(compiled);
      if (std::exchange(memory_.compiled_classes, compiled) != compiled) {
        for (const Task& task : tasks) memory_.tasks.erase(task.key);
      }
      std::ranges::move(perform(tasks), std::back_inserter(entries));
    } else {
      judgement_.unchecked_modules = count_unchecked(compiled);
    }
    settle_named_calls(entries);
    collect(std::move(entries));
    return std::move(judgement_);
  }

 private:
  /// Runs `work` for each index in parallel. An exception is a fault of ours, and costs that one.
  void for_each(size_t count, const std::function<void(size_t)>& work) {
    std::vector<std::string> faults(count);
    for_each_index(count, options_.threads, [&](size_t index) {
      try {
        work(index);
      } catch (const std::exception& fault) {
        faults[index] = fault.what();
      } catch (...) {
        faults[index] = "an exception of the evaluator was not caught";
      }
    });
    for (std::string& fault : faults) {
      if (!fault.empty()) judgement_.internal_faults.push_back({std::move(fault), {}});
    }
  }

  void survey() {
    const std::vector<std::string>& paths = project_.files();
    memory_.surveys.resize(paths.size());
    std::vector<size_t> fresh;
    for (size_t index = 0; index < paths.size(); ++index) {
      if (!memory_.surveys[index].file) fresh.push_back(index);
    }
    for_each(fresh.size(), [&](size_t at) {
      memory_.surveys[fresh[at]] = survey_file(project_, *memory_.exporters, paths[fresh[at]]);
    });
    for (const size_t index : fresh) {
      if (const SourceFile* file = memory_.surveys[index].file)
        memory_.note_new_text(*file, reach_);
    }

    const eval::ImportGraph::Change change = memory_.graph->take_change();
    if (change == eval::ImportGraph::Change::SideEffects) memory_.tasks.clear();
    if (change == eval::ImportGraph::Change::Outlines) {
      std::erase_if(memory_.tasks, [](const auto& task) {
        return task.second.files_read.contains(eval::ImportGraph::outlines) ||
               !task.second.result.callees_sought.empty();
      });
    }
    survey_aliases();
  }

  /// A file may rename what another has renamed, so this goes on until no name is added.
  void survey_aliases() {
    CompilerAliases added;
    for (Survey& survey : memory_.surveys) {
      added.insert(survey.aliases.begin(), survey.aliases.end());
      survey.mentions_alias = false;
    }
    while (!added.empty()) {
      aliases_.insert(added.begin(), added.end());
      std::vector<CompilerAliases> found(memory_.surveys.size());
      for_each(found.size(), [&](size_t index) {
        Survey& survey = memory_.surveys[index];
        const auto is_mentioned = [&](const auto& alias) {
          return mentions(survey.file->text(), alias.first);
        };
        if (!survey.file || std::ranges::none_of(added, is_mentioned)) return;
        survey.mentions_alias = true;
        if (const syntax::Tree* tree = project_.tree(survey.file->path()))
          found[index] = compiler_aliases(*tree, aliases_);
      });
      added.clear();
      for (CompilerAliases& each : found) added.merge(each);
    }
    if (std::exchange(memory_.aliases, aliases_) != aliases_) memory_.tasks.clear();
  }

  bool is_asked_for(const SourceFile& file) const {
    return options_.only_entries_in.empty() || options_.only_entries_in.contains(file.path());
  }

  std::vector<Task> scripted_tasks() {
    std::vector<Task> tasks;
    for (const Survey& survey : memory_.surveys) {
      if ((survey.may_call_compiler || survey.mentions_alias) && is_asked_for(*survey.file)) {
        tasks.push_back(site_task("calls in ", *survey.file, [&](const syntax::Tree& tree) {
          return compiler_sites(tree, aliases_, survey.exporters);
        }));
      }
    }
    add_graph_tasks(tasks);
    for (const std::string& request : options_.named_entries) {
      tasks.push_back({"entry " + request,
                       [&](ScenarioRunner& runner) { return named_entry(runner, request); }});
    }
    return tasks;
  }

  /// One file often writes the graph that another gives to TVM.
  void add_graph_tasks(std::vector<Task>& tasks) {
    if (options_.target != Target::Tvm &&
        std::ranges::none_of(memory_.surveys, &Survey::may_import_graph))
      return;
    for (const Survey& survey : memory_.surveys) {
      if (survey.may_build_graph || survey.may_import_graph)
        tasks.push_back(site_task("graphs in ", *survey.file, graph_sites));
    }
  }

  Task site_task(const std::string& label, const SourceFile& file,
                 const std::function<std::vector<Site>(const syntax::Tree&)>& find_sites) {
    const auto found = std::make_shared<std::optional<std::vector<Site>>>();
    const auto sites_in_file = [this, &file, find_sites, found]() -> const std::vector<Site>& {
      // Each call asks for the tree, so that the task's `ReadLog` has its file.
      const syntax::Tree* const tree = project_.tree(file.path());
      if (!*found) *found = tree ? find_sites(*tree) : std::vector<Site>{};
      return **found;
    };
    const auto run = [this, sites_in_file](ScenarioRunner& runner) {
      const std::vector<Site>& sites = sites_in_file();
      return sites.empty() ? TaskResult{} : scripted_entries(runner, reach_, sites);
    };
    return {label + file.path(), run, nullptr,
            [this, sites_in_file] { return count_starts(reach_, sites_in_file()); }};
  }

  /// Whether a file that cannot read the selection, and so was not run, has a compiler call.
  bool scripts_elsewhere() {
    return std::ranges::any_of(memory_.surveys, [&](const Survey& survey) {
      const bool was_skipped = (survey.may_call_compiler || survey.mentions_alias) &&
                               !reach_.may_read_selection(survey.file->path());
      const syntax::Tree* const tree = was_skipped ? project_.tree(survey.file->path()) : nullptr;
      return tree && std::ranges::any_of(compiler_sites(*tree, aliases_, survey.exporters),
                                         &Site::is_certain);
    });
  }

  std::vector<Task> module_tasks(const std::vector<Span>& compiled) {
    // A task that shares imports hangs on all that its neighbours read. So a memory is first filled
    // without sharing, and then those share that one edit has sent back.
    const bool may_share = !options_.memory || std::exchange(memory_.has_judged_modules, true);
    std::vector<Task> tasks;
    for (const Survey& survey : memory_.surveys) {
      if (!survey.mentions_class || !is_asked_for(*survey.file) ||
          !reach_.may_read_selection(survey.file->path()))
        continue;
      const auto run = [&](ScenarioRunner& runner) {
        const syntax::Tree* const tree = project_.tree(survey.file->path());
        TaskResult result = tree ? module_entries(runner, *tree, compiled) : TaskResult{};
        // The server would copy them after each edit.
        std::erase_if(result.entries, [&](const Entry& entry) { return !is_wanted(entry); });
        return result;
      };
      tasks.push_back(
          {"modules in " + survey.file->path(), run, may_share ? survey.file : nullptr});
    }
    return tasks;
  }

  std::vector<Entry> perform(const std::vector<Task>& tasks) {
    std::vector<Memory::Task> results(tasks.size());
    std::vector<size_t> due;
    for (size_t index = 0; index < tasks.size(); ++index) {
      const auto known = memory_.tasks.find(tasks[index].key);
      if (known == memory_.tasks.end()) {
        due.push_back(index);
      } else {
        results[index].result = known->second.result;
      }
    }
    std::vector<std::optional<size_t>> patches(due.size());
    std::vector<size_t> weights(due.size());
    for_each(due.size() > 1 ? due.size() : 0, [&](size_t at) {
      if (tasks[due[at]].weigh) weights[at] = tasks[due[at]].weigh();
      if (const SourceFile* file = tasks[due[at]].sharing_file)
        patches[at] = reach_.patches_behind(file->path());
    });
    const std::vector<size_t> bounds = batch_bounds(patches);
    std::atomic<size_t> done = 0;
    // A long task that started last would leave the other threads idle.
    std::vector<size_t> batches(bounds.size() - 1);
    std::iota(batches.begin(), batches.end(), 0);
    std::ranges::stable_sort(batches, std::greater{},
                             [&](size_t batch) { return weights[bounds[batch]]; });
    for_each(batches.size(), [&](size_t turn) {
      const size_t batch = batches[turn];
      ScenarioRunner runner(project_, options_, memory_.graph);
      std::optional<ReadLog> log;
      if (options_.memory) log.emplace();
      for (size_t at = bounds[batch]; at < bounds[batch + 1]; ++at) {
        results[due[at]].result = tasks[due[at]].run(runner);
        if (log) results[due[at]].files_read = log->paths;
        if (options_.on_progress) options_.on_progress(++done, due.size());
      }
    });
    std::vector<Entry> entries;
    for (size_t index = 0; index < tasks.size(); ++index) {
      // A task that threw has read nothing, and is tried again.
      if (!results[index].files_read.empty())
        memory_.tasks.emplace(tasks[index].key, results[index]);
      TaskResult& result = results[index].result;
      std::ranges::move(result.entries, std::back_inserter(entries));
      std::ranges::move(result.usage_errors, std::back_inserter(judgement_.usage_errors));
      std::ranges::move(result.internal_faults, std::back_inserter(judgement_.internal_faults));
    }
    return entries;
  }

  size_t count_unchecked(const std::vector<Span>& compiled) const {
    std::vector<ClassOutline> classes;
    for (const Survey& survey : memory_.surveys)
      classes.insert(classes.end(), survey.classes.begin(), survey.classes.end());
    std::set<std::pair<const SourceFile*, uint32_t>> checked;
    for (const Span header : compiled) checked.emplace(header.file, header.begin);
    return std::ranges::count_if(likely_modules(classes), [&](Span start) {
      return project_.is_selected(start.file->path()) &&
             !checked.contains({start.file, start.begin});
    });
  }

  /// Whether the user would see the same of both, as when two callers pass the same model.
  static bool is_repeat(const EntryResult& first, const EntryResult& second) {
    return first.span == second.span && first.name == second.name &&
           first.target == second.target && first.verdict == second.verdict &&
           first.outcome.doubts == second.outcome.doubts &&
           std::ranges::equal(first.outcome.findings, second.outcome.findings,
                              &Finding::is_same_as);
  }

  /// A call whose model is not known is settled by a named entry whose module its file imports, as
  /// that is the user's word for what the call is given.
  void settle_named_calls(std::vector<Entry>& entries) {
    std::vector<std::string> named;
    for (const Entry& entry : entries) {
      if (entry.is_named && !entry.is_unresolved) named.push_back(entry.site.file->path());
    }
    const auto unresolved = std::ranges::count_if(
        entries, [](const Entry& entry) { return entry.is_unresolved && entry.result.has_call; });
    std::erase_if(entries, [&](const Entry& entry) {
      // A checkpoint or a configuration names its classes without an import, so a lone call needs
      // none.
      const auto is_imported = [&](const std::string& path) {
        return unresolved == 1 || reach_.may_import(entry.site.file->path(), path);
      };
      return entry.is_unresolved && entry.result.has_call &&
             std::ranges::any_of(named, is_imported);
    });
  }

  bool is_wanted(const Entry& entry) const {
    const auto is_selected = [&](Span span) {
      return span && project_.is_selected(span.file->path());
    };
    if (!entry.is_listed) return false;
    if (entry.is_named || is_selected(entry.site)) return true;
    if (entry.result.has_call) return entry.reaches_selection;
    // Another file's module only matters for what it shows in the selection.
    return std::ranges::any_of(entry.result.outcome.findings, is_selected, &Finding::span);
  }

  void collect(std::vector<Entry> entries) {
    std::erase_if(entries, [&](const Entry& entry) { return !is_wanted(entry); });
    // An entry that was never reached is undetermined for each target alike.
    for (size_t index = 0; index < entries.size(); ++index) {
      if (entries[index].result.target != Target::All) continue;
      for (const Target target : {Target::Trace, Target::Export, Target::Compile}) {
        entries.push_back(Entry(entries[index]));
        entries.back().result.target = target;
      }
      entries[index].result.target = Target::Script;
    }
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
      return std::tie(entry.result.span.file->path(), entry.result.span.begin);
    });
    std::vector<EntryResult>& kept = judgement_.entries;
    for (Entry& entry : entries) {
      std::ranges::move(entry.typed_names, std::back_inserter(judgement_.typed_names));
      const auto elsewhere =
          std::find_if(kept.rbegin(), kept.rend(),
                       [&](const EntryResult& other) { return other.span != entry.result.span; });
      if (std::none_of(kept.rbegin(), elsewhere,
                       [&](const EntryResult& other) { return is_repeat(other, entry.result); })) {
        kept.push_back(std::move(entry.result));
      }
    }
  }

  const Project& project_;
  const JudgeOptions& options_;
  Memory own_memory_;
  Memory& memory_;
  Reach reach_;
  CompilerAliases aliases_;
  Judgement judgement_;
};

}  // namespace

Judgement judge(const Project& project, const JudgeOptions& options) {
  return Judge(project, options).run();
}

}  // namespace scriptlint
