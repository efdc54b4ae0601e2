#include "app/analysis.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/judge/parallel.h"
#include "analyzer/source/file_system.h"
#include "app/filter.h"
#include "rules/evidence/index.h"
#include "rules/phrases.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

JudgeOptions judge_options(const Workspace& workspace, const Controls& controls,
                           const Project& project) {
  const Settings& settings = workspace.settings;
  JudgeOptions options;
  options.torch_version =
      settings.torch_version ? *settings.torch_version : torch::known_releases().back()->version();
  options.tvm_version = settings.tvm_version;
  options.scope = settings.scope;
  options.target = settings.target;
  options.named_entries = settings.entries;
  std::ranges::copy_if(settings.runs, std::back_inserter(options.runs),
                       [&](const ScriptRun& run) { return !project.is_dependency(run.path); });
  options.custom_operators = settings.operators;
  options.only_entries_in = workspace.only_entries_in;
  options.threads = controls.threads;
  options.memory = controls.memory;
  options.on_progress = controls.on_progress;
  if (!controls.record_types_in.empty()) {
    options.record_types_in = project.source(controls.record_types_in);
  }
  return options;
}

/// Points the entries at the diagnostics in their new places. One without a place is gone.
void renumber(Report& report, std::span<const std::optional<size_t>> new_index) {
  for (ReportedEntry& entry : report.entries) {
    std::vector<size_t> indexes;
    for (const size_t old : entry.diagnostics) {
      if (new_index[old]) indexes.push_back(*new_index[old]);
    }
    std::ranges::sort(indexes);
    indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
    entry.diagnostics = std::move(indexes);
  }
}

using Cause = std::tuple<std::string_view, uint32_t, uint32_t, std::string_view>;

Cause cause_of(const Mark& mark) {
  return {mark.span.file->path(), mark.span.begin, mark.span.end, mark.rule};
}

Cause cause_of(const Diagnostic& diagnostic) { return cause_of(diagnostic.mark()); }

/// Sorts the diagnostics and leaves one for each cause: the first entry's error, or else its
/// warning.
void sort_by_cause(Report& report) {
  std::vector<Diagnostic> all = std::exchange(report.diagnostics, {});
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) {
    return std::tuple(cause_of(all[index]), all[index].severity, index);
  });
  std::vector<std::optional<size_t>> new_index(all.size());
  for (const size_t old : order) {
    if (report.diagnostics.empty() || cause_of(report.diagnostics.back()) != cause_of(all[old])) {
      report.diagnostics.push_back(std::move(all[old]));
    }
    new_index[old] = report.diagnostics.size() - 1;
  }
  renumber(report, new_index);
}

/// One entry in words.
struct Worded {
  ReportedEntry entry;
  std::vector<Diagnostic> diagnostics;
  /// Of ours, which costs this entry.
  std::optional<std::string> fault;
};

Worded word(const EntryResult& result, rules::Index& index, torch::Version version) {
  Worded worded{{result.name, result.span, result.target, result.verdict}};
  ReportedEntry& entry = worded.entry;
  entry.assumptions = result.assumptions;
  entry.java = result.java;
  for (const Doubt& doubt : result.outcome.doubts) {
    if (std::ranges::find(entry.reasons, doubt) == entry.reasons.end()) {
      entry.reasons.push_back(doubt);
    }
  }
  for (const Finding& finding : result.outcome.findings) {
    Diagnostic diagnostic = rules::diagnose(finding, result, index, version);
    if (diagnostic.span && !index.project().source(diagnostic.span.file->path())) {
      diagnostic.notes.insert(diagnostic.notes.begin(),
                              {"in this code, which the program generates", diagnostic.span});
      diagnostic.span = {};
    }
    if (!diagnostic.span) diagnostic.span = result.span;
    const auto edits_dependency = [&](const Edit& edit) {
      return index.project().is_dependency(edit.span.file->path());
    };
    if (diagnostic.fix && std::ranges::any_of(diagnostic.fix->edits, edits_dependency)) {
      diagnostic.fix.reset();
    }
    worded.diagnostics.push_back(std::move(diagnostic));
  }
  return worded;
}

void add_entries(Judgement& judgement, const Project& project, const JudgeOptions& options,
                 Report& report) {
  std::vector<Worded> all(judgement.entries.size());
  rules::Index names(project);
  judging::for_each_index(all.size(), options.threads, [&](size_t index) {
    try {
      all[index] = word(judgement.entries[index], names, options.torch_version);
    } catch (const std::exception& fault) {
      all[index].fault = fault.what();
    }
  });
  for (size_t index = 0; index < all.size(); ++index) {
    Worded& worded = all[index];
    if (worded.fault) {
      judgement.internal_faults.push_back({*worded.fault, judgement.entries[index].span});
      continue;
    }
    for (Diagnostic& diagnostic : worded.diagnostics) {
      worded.entry.diagnostics.push_back(report.diagnostics.size());
      report.diagnostics.push_back(std::move(diagnostic));
    }
    report.entries.push_back(std::move(worded.entry));
  }
}

/// Entries are looked for in the whole project, but a broken file that the user did not name is
/// this run's concern only if it leaves an entry in doubt.
bool is_needed(const FileProblem& problem, const Project& project, const Report& report) {
  if (project.is_selected(problem.path)) return true;
  if (project.is_dependency(problem.path)) return false;
  const auto blames_file = [&](const Doubt& doubt) {
    return doubt.kind == Doubt::Kind::UnreadFile && doubt.subject == problem.path;
  };
  return std::ranges::any_of(report.entries, [&](const ReportedEntry& entry) {
    return std::ranges::any_of(entry.reasons, blames_file);
  });
}

void add_problems(const Project& project, const FileSystem& files, Report& report) {
  for (const FileProblem& problem : project.problems()) {
    // A pipe or an unreadable folder is none of the project's files, but was met under the paths.
    const bool is_file = files.kind(problem.path) == FileKind::File;
    if (is_file && !is_needed(problem, project, report)) continue;
    if (problem.kind == FileProblem::Kind::InvalidPython && problem.span) {
      report.diagnostics.push_back(rules::diagnose(problem));
    } else {
      report.failures.push_back({problem.path, problem.message});
    }
  }
}

void add_faults(const Judgement& judgement, Report& report) {
  for (const std::string& message : judgement.usage_errors)
    report.failures.push_back({"", message});
  for (const Doubt& fault : judgement.internal_faults) {
    std::string message = "internal error in scriptlint, not in your code";
    if (fault.span) {
      message += ", near line " + std::to_string(fault.span.file->position(fault.span.begin).line);
    }
    report.failures.push_back(
        {fault.span ? fault.span.file->path() : "", message + ": " + fault.reason});
  }
}

/// Drops the diagnostics that the predicate holds for, and says how many they were.
size_t drop_if(Report& report, const std::function<bool(const Diagnostic&)>& is_dropped) {
  std::vector<Diagnostic> all = std::exchange(report.diagnostics, {});
  std::vector<std::optional<size_t>> new_index(all.size());
  for (size_t old = 0; old < all.size(); ++old) {
    if (is_dropped(all[old])) continue;
    new_index[old] = report.diagnostics.size();
    report.diagnostics.push_back(std::move(all[old]));
  }
  renumber(report, new_index);
  return all.size() - report.diagnostics.size();
}

void hide_unwanted(const Workspace& workspace, const Project& project, Report& report) {
  Filter filter(workspace, project);
  report.suppressed = drop_if(report, [&](const Diagnostic& each) { return filter.hides(each); });
  // A comment may be needed where all is seen, so a run with doubts leaves it in place.
  const bool has_doubts = report.count(Verdict::Undetermined) > 0 || !project.problems().empty();
  for (Diagnostic& unused : filter.unused_suppressions()) {
    if (has_doubts) unused.fix.reset();
    report.diagnostics.push_back(std::move(unused));
  }
  sort_by_cause(report);

  if (workspace.baseline.empty()) return;
  Baseline remaining = workspace.baseline;
  // One warning may have become several errors, and is counted once.
  std::set<Cause> accepted;
  const auto accepts = [&](const Mark& mark) {
    size_t& count = remaining[fingerprint(mark, project, workspace.baseline_root)];
    if (count > 0 && accepted.insert(cause_of(mark)).second) --count;
    return accepted.contains(cause_of(mark));
  };
  report.baselined = drop_if(report, [&](const Diagnostic& each) {
    return accepts(each.mark()) || (each.warning && accepts(*each.warning));
  });
}

}  // namespace

Analysis analyze(const Workspace& workspace, const FileSystem& files, const Controls& controls) {
  std::unique_ptr<Project> project = open_project(workspace, files, controls.cache);
  Analysis analysis = analyze(workspace, *project, files, controls);
  analysis.project = std::move(project);
  return analysis;
}

std::unique_ptr<Project> open_project(const Workspace& workspace, const FileSystem& files,
                                      ParseCache* cache) {
  ProjectOptions layout = workspace.project;
  layout.cache = cache;
  return std::make_unique<Project>(files, std::move(layout));
}

Analysis analyze(const Workspace& workspace, const Project& project, const FileSystem& files,
                 const Controls& controls) {
  Analysis analysis;
  const JudgeOptions options = judge_options(workspace, controls, project);
  Judgement judgement = judge(project, options);
  analysis.typed_names = std::move(judgement.typed_names);

  Report& report = analysis.report;
  report.torch_versions = {options.torch_version};
  report.torch_sources = {workspace.settings.torch_source};
  report.torch_sources[0].version = options.torch_version;
  report.fell_back_to_modules = judgement.fell_back_to_modules;
  report.unchecked_modules = judgement.unchecked_modules;
  add_entries(judgement, project, options, report);
  add_problems(project, files, report);
  add_faults(judgement, report);
  sort_by_cause(report);
  hide_unwanted(workspace, project, report);

  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (!diagnostic.fix || !is_applicable(*diagnostic.fix, project)) continue;
    const bool needs_no_flag = diagnostic.fix->is_safe || workspace.settings.unsafe_fixes;
    ++(needs_no_flag ? report.safely_fixable : report.unsafely_fixable);
  }
  return analysis;
}

bool is_applicable(const Fix& fix, const Project& project) {
  return !fix.edits.empty() && std::ranges::all_of(fix.edits, [&](const Edit& edit) {
    return project.is_selected(edit.span.file->path());
  });
}

void fold_shared_remedies(Report& report) {
  std::vector<std::optional<size_t>> shown_by(report.diagnostics.size());
  std::map<size_t, size_t> others;
  for (const ReportedEntry& entry : report.entries) {
    std::map<std::string_view, size_t> first_by_message;
    for (const size_t index : entry.diagnostics) {
      const Diagnostic& diagnostic = report.diagnostics[index];
      if (!diagnostic.shares_remedy || shown_by[index]) continue;
      shown_by[index] = first_by_message.try_emplace(diagnostic.message, index).first->second;
      if (shown_by[index] != index) ++others[*shown_by[index]];
    }
  }
  if (others.empty()) return;
  for (const auto& [index, count] : others) {
    report.diagnostics[index].notes.push_back(
        {"the same goes for " + rules::counted(count, "other place") + " in this model", {}});
  }
  for (size_t index = 0; index < shown_by.size(); ++index) {
    if (!shown_by[index]) shown_by[index] = index;
  }
  renumber(report, shown_by);
  size_t next = 0;
  drop_if(report, [&](const Diagnostic& each) {
    const size_t index = next++;
    const bool is_folded = shown_by[index] != index;
    size_t& fixable = report.unsafely_fixable > 0 ? report.unsafely_fixable : report.safely_fixable;
    if (is_folded && each.fix && fixable > 1) --fixable;
    return is_folded;
  });
}

void merge_into(Report& report, Report other) {
  for (ReportedEntry& entry : other.entries) {
    for (size_t& index : entry.diagnostics) index += report.diagnostics.size();
    report.entries.push_back(std::move(entry));
  }
  std::ranges::move(other.diagnostics, std::back_inserter(report.diagnostics));
  std::ranges::move(other.failures, std::back_inserter(report.failures));
  sort_by_cause(report);
  for (const torch::Version version : other.torch_versions) {
    if (std::ranges::count(report.torch_versions, version) == 0) {
      report.torch_versions.push_back(version);
    }
  }
  for (const ReleaseSource& source : other.torch_sources) {
    if (std::ranges::count(report.torch_sources, source) == 0) {
      report.torch_sources.push_back(source);
    }
  }
  report.fell_back_to_modules |= other.fell_back_to_modules;
  report.unchecked_modules += other.unchecked_modules;
  report.suppressed += other.suppressed;
  report.baselined += other.baselined;
  report.fixed += other.fixed;
  report.safely_fixable += other.safely_fixable;
  report.unsafely_fixable += other.unsafely_fixable;
}

}  // namespace scriptlint::app
