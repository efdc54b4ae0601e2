#include "app/fixer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analyzer/judge/memory.h"
#include "analyzer/source/notebook.h"
#include "app/standing.h"
#include "rules/orphans.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

constexpr size_t most_rounds = 100;

/// Fixes round by round. A fix often uncovers an error that the next round mends, so only the end
/// is judged. If an entry is worse off there, the rounds are undone as far as the fix that began
/// it, and run again without that fix.
class Fixer {
 public:
  Fixer(const Workspace& workspace, Overlay& files, const Controls& controls)
      : workspace_(workspace),
        files_(files),
        controls_(controls),
        analysis_(analyze(workspace, files, controls)),
        start_(analysis_.report) {
    spare_needed_suppressions();
  }

  FixedProject run() && {
    bool is_settled = false;
    while ((is_settled = settle()) && !setbacks_.empty()) take_back();
    if (is_settled) {
      remove_orphaned_imports();
    } else {
      while (!history_.empty()) undo();
      check();
      analysis_.report.failures.push_back(
          {"", "internal error in scriptlint: the fixes do not settle, so none was applied"});
    }
    return finish();
  }

 private:
  /// Tells a fix from the others when lines have moved.
  using FixKey = std::pair<Fingerprint, std::string>;
  using Changes = std::map<std::string, FileChange>;

  struct Step {
    Changes changes;
    size_t fixes = 0;
    /// As they were before it.
    std::set<Setback> setbacks;
  };

  FixKey key_of_fix(const Diagnostic& diagnostic) const {
    return {fingerprint(diagnostic.mark(), *analysis_.project, workspace_.settings.root),
            diagnostic.fix->title};
  }

  bool is_wanted(const Diagnostic& diagnostic) const {
    const std::optional<Fix>& fix = diagnostic.fix;
    return fix && (fix->is_safe || workspace_.settings.unsafe_fixes) &&
           is_applicable(*fix, *analysis_.project) && !dropped_.contains(key_of_fix(diagnostic));
  }

  std::vector<const Fix*> wanted_fixes() const {
    std::vector<const Fix*> fixes;
    for (const Diagnostic& diagnostic : analysis_.report.diagnostics) {
      if (is_wanted(diagnostic)) fixes.push_back(&*diagnostic.fix);
    }
    return fixes;
  }

  void check() {
    std::unique_ptr<Project> project = std::move(analysis_.project);
    for (const std::string& path : std::exchange(edited_, {})) {
      memory_.forget(path);
      project->forget(path);
    }
    Controls controls = controls_;
    controls.memory = &memory_;
    analysis_ = analyze(workspace_, *project, files_, controls);
    analysis_.project = std::move(project);
    setbacks_ = Standing(analysis_.report).setbacks_since(start_);
    spare_needed_suppressions();
  }

  /// A comment is removed only if no run on more of the project needs it either.
  void spare_needed_suppressions() {
    std::vector<Diagnostic*> removals;
    for (Diagnostic& each : analysis_.report.diagnostics) {
      if (each.rule == rules::unused_suppression_rule && each.fix) removals.push_back(&each);
    }
    if (removals.empty()) return;
    for (const Workspace& whole : wider_runs(workspace_)) {
      const Analysis wider = analyze(whole, files_, controls_);
      std::set<std::pair<std::string_view, uint32_t>> unused;
      for (const Diagnostic& each : wider.report.diagnostics) {
        if (each.rule != rules::unused_suppression_rule || !each.fix) continue;
        unused.emplace(each.span.file->path(), each.span.begin);
      }
      for (Diagnostic* each : removals) {
        if (!unused.contains({each->span.file->path(), each->span.begin})) each->fix.reset();
      }
    }
  }

  void apply(const Changes& changes) {
    for (const auto& [path, change] : changes) files_.set(path, change.after);
  }

  void revert(const Changes& changes) {
    for (const auto& [path, change] : changes) files_.set(path, *change.before);
  }

  void note_edits(const Changes& changes) {
    for (const auto& [path, change] : changes) edited_.insert(path);
  }

  void advance(Changes changes, size_t fixes) {
    apply(changes);
    note_edits(changes);
    history_.push_back({std::move(changes), fixes, setbacks_});
  }

  void undo() {
    revert(history_.back().changes);
    note_edits(history_.back().changes);
    history_.pop_back();
  }

  bool settle() {
    while (history_.size() < most_rounds) {
      Round round = apply_fixes(wanted_fixes(), files_);
      if (round.changes.empty()) return true;
      advance(std::move(round.changes), round.applied.size());
      check();
    }
    return false;
  }

  /// Undoes rounds until each setback is gone, and drops the fixes with which it came.
  void take_back() {
    for (std::set<Setback> unexplained = setbacks_; !unexplained.empty();) {
      std::set<Setback> begun;
      for (const Setback& each : unexplained) {
        if (!history_.back().setbacks.contains(each)) begun.insert(each);
      }
      undo();
      if (begun.empty()) continue;
      check();
      for (const Setback& each : begun) unexplained.erase(each);
      drop_causes_of(begun);
    }
  }

  /// The setbacks that a trial of some fixes looks for.
  struct Trial {
    std::set<Setback> sought;
    /// Only the files of their entries are judged, which is far quicker.
    bool is_narrow = false;
  };

  /// Those of the setbacks that come with these fixes alone.
  std::set<Setback> caused_by(std::span<const Fix* const> fixes, const Trial& trial) {
    Workspace tried = workspace_;
    if (trial.is_narrow) {
      for (const Setback& each : trial.sought) tried.only_entries_in.insert(each.entry.path);
    }
    const Changes changes = apply_fixes(fixes, files_).changes;
    apply(changes);
    std::set<Setback> found =
        Standing(analyze(tried, files_, controls_).report).setbacks_since(start_);
    revert(changes);
    std::erase_if(found, [&](const Setback& each) { return !trial.sought.contains(each); });
    return found;
  }

  /// A narrow trial does not show every setback rightly, as another file's entry may turn a shared
  /// warning into an error. Those wait until they alone are left.
  Trial plan_trial(std::span<const Fix* const> suspects, const std::set<Setback>& setbacks) {
    const Trial narrow{setbacks, true};
    std::set<Setback> shown = caused_by(suspects, narrow);
    for (const Setback& each : caused_by({}, narrow)) shown.erase(each);
    return shown.empty() ? Trial{setbacks} : Trial{std::move(shown), true};
  }

  void drop_causes_of(const std::set<Setback>& setbacks) {
    std::vector<const Fix*> suspects = apply_fixes(wanted_fixes(), files_).applied;
    const Trial trial = plan_trial(suspects, setbacks);
    std::set<const Fix*> causes = own_causes(trial, {suspects.begin(), suspects.end()});
    if (causes.empty() && !suspects.empty()) {
      // The cause is another entry's fix, or takes several: find the first with which it comes.
      const auto is_harmless = [&](const Fix* const& last) {
        return caused_by({suspects.data(), &last + 1}, trial).empty();
      };
      causes.insert(*std::partition_point(suspects.begin(), suspects.end() - 1, is_harmless));
    }
    for (const Diagnostic& diagnostic : analysis_.report.diagnostics) {
      if (diagnostic.fix && causes.contains(&*diagnostic.fix)) {
        dropped_.insert(key_of_fix(diagnostic));
      }
    }
  }

  /// Tries the fixes of the entries' own diagnostics one by one, for all the entries at once.
  std::set<const Fix*> own_causes(Trial trial, const std::set<const Fix*>& suspects) {
    std::map<EntryKey, std::vector<const Fix*>> untried;
    for (const Setback& each : trial.sought) untried[each.entry];
    for (const ReportedEntry& entry : analysis_.report.entries) {
      const auto own = untried.find(key_of(entry));
      if (own == untried.end()) continue;
      for (const size_t index : entry.diagnostics) {
        const std::optional<Fix>& fix = analysis_.report.diagnostics[index].fix;
        if (fix && suspects.contains(&*fix)) own->second.push_back(&*fix);
      }
    }
    std::set<const Fix*> causes;
    for (;;) {
      std::erase_if(untried, [](const auto& own) { return own.second.empty(); });
      if (untried.empty()) return causes;
      std::vector<const Fix*> next;
      next.reserve(untried.size());
      for (const auto& [entry, fixes] : untried) next.push_back(fixes.back());
      std::erase_if(trial.sought,
                    [&](const Setback& each) { return !untried.contains(each.entry); });
      for (const Setback& each : caused_by(next, trial))
        causes.insert(untried.at(each.entry).back());
      for (auto& [entry, fixes] : untried) fixes.pop_back();
    }
  }

  Changes changes_so_far() const {
    Changes all;
    for (const Step& step : history_) {
      for (const auto& [path, change] : step.changes) {
        all.try_emplace(path, change).first->second.after = change.after;
      }
    }
    return all;
  }

  void remove_orphaned_imports() {
    for (;;) {
      rules::Index index(*analysis_.project);
      std::vector<Fix> fixes;
      for (const auto& [path, change] : changes_so_far()) {
        const ParsedFile before(path, decode_file(path, *change.before).text);
        const syntax::Tree* after = analysis_.project->tree(path);
        if (!after) continue;
        if (auto fix = rules::remove_orphaned_import(before.tree(), *after, index)) {
          fixes.push_back(std::move(*fix));
        }
      }
      std::vector<const Fix*> pointers;
      pointers.reserve(fixes.size());
      for (const Fix& fix : fixes) pointers.push_back(&fix);
      Round round = apply_fixes(pointers, files_);
      if (round.changes.empty()) return;
      advance(std::move(round.changes), 0);
      check();
      if (!setbacks_.empty()) {
        undo();
        return check();
      }
    }
  }

  FixedProject finish() {
    Report& report = analysis_.report;
    for (Diagnostic& diagnostic : report.diagnostics) {
      if (diagnostic.fix && dropped_.contains(key_of_fix(diagnostic))) diagnostic.fix.reset();
    }
    for (const Step& step : history_) report.fixed += step.fixes;
    report.safely_fixable = 0;
    std::vector<FileChange> changes;
    for (auto& [path, change] : changes_so_far()) changes.push_back(std::move(change));
    return {std::move(analysis_), std::move(changes), !dropped_.empty()};
  }

  const Workspace& workspace_;
  Overlay& files_;
  const Controls& controls_;
  /// Of the files as they are now.
  Analysis analysis_;
  const Standing start_;
  /// What is known of the analysis's project, and the files that have changed since.
  judging::Memory memory_;
  std::set<std::string> edited_;
  std::set<Setback> setbacks_;
  std::vector<Step> history_;
  std::set<FixKey> dropped_;
};

}  // namespace

FixedProject fix_until_settled(const Workspace& workspace, Overlay& files,
                               const Controls& controls) {
  FixedProject result = Fixer(workspace, files, controls).run();
  // What was dropped from one starting point may do no harm from the next, and a second run must
  // find nothing to do.
  while (result.has_dropped_fixes && !result.changes.empty()) {
    FixedProject more = Fixer(workspace, files, controls).run();
    if (more.changes.empty()) break;
    for (FileChange& change : result.changes) {
      const auto later = std::ranges::find(more.changes, change.path, &FileChange::path);
      if (later == more.changes.end()) {
        more.changes.push_back(std::move(change));
      } else {
        later->before = std::move(change.before);
      }
    }
    more.analysis.report.fixed += result.analysis.report.fixed;
    result = std::move(more);
  }
  return result;
}

}  // namespace scriptlint::app
