#include "app/fixer.h"

#include <algorithm>
#include <optional>

#include "analyzer/source/encoding.h"

namespace scriptlint::app {
namespace {

constexpr int most_rounds = 100;

/// Edits that can be made together.
class Batch {
 public:
  /// False, with nothing added, when the fix collides with an earlier one.
  bool add(const Fix& fix) {
    std::vector<const Edit*> own;
    for (const Edit& edit : fix.edits) {
      const auto is_same = [&](const Edit* other) {
        return other->span == edit.span && other->replacement == edit.replacement;
      };
      // Edits that only touch wait too: the order of two insertions may matter.
      const auto touches = [&](const Edit* other) {
        return other->span.file == edit.span.file && other->span.begin <= edit.span.end &&
               edit.span.begin <= other->span.end;
      };
      if (std::ranges::any_of(edits_, is_same)) continue;
      if (std::ranges::any_of(edits_, touches)) return false;
      own.push_back(&edit);
    }
    edits_.insert(edits_.end(), own.begin(), own.end());
    return true;
  }

  /// Empty when any file would come to harm.
  std::optional<std::map<std::string, FileChange>> apply(const FileSystem& files) const {
    std::map<const SourceFile*, std::vector<Replacement>> by_file;
    for (const Edit* edit : edits_) {
      by_file[edit->span.file].push_back({edit->span.begin, edit->span.end, edit->replacement});
    }
    std::map<std::string, FileChange> changes;
    for (auto& [file, replacements] : by_file) {
      std::optional<FileChange> change = edited(*file, std::move(replacements), files);
      if (!change) return std::nullopt;
      if (change->before != change->after) changes.emplace(file->path(), std::move(*change));
    }
    return changes;
  }

 private:
  static std::optional<FileChange> edited(const SourceFile& file,
                                          std::vector<Replacement> replacements,
                                          const FileSystem& files) {
    std::ranges::stable_sort(replacements, {}, [](const Replacement& replacement) {
      return std::pair(replacement.begin, replacement.end);
    });
    const auto overlap = [](const Replacement& a, const Replacement& b) { return a.end > b.begin; };
    if (std::ranges::adjacent_find(replacements, overlap) != replacements.end()) return {};

    std::string before = files.read(file.path()).value;
    if (decode(before).text != file.text()) return {};
    std::optional<std::string> after = rewrite(before, replacements);
    if (!after) return {};
    const SourceFile result(file.path(), decode(*after).text);
    if (syntax::parse(result)->error) return {};
    return FileChange{file.path(), std::move(before), std::move(*after)};
  }

  std::vector<const Edit*> edits_;
};

std::vector<const Fix*> fixes_to_apply(const Analysis& analysis, const Settings& settings) {
  std::vector<const Fix*> fixes;
  for (const Diagnostic& diagnostic : analysis.report.diagnostics) {
    const std::optional<Fix>& fix = diagnostic.fix;
    if (fix && (fix->is_safe || settings.unsafe_fixes) && is_applicable(*fix, *analysis.project)) {
      fixes.push_back(&*fix);
    }
  }
  return fixes;
}

}  // namespace

Round apply_fixes(std::span<const Fix* const> fixes, const FileSystem& files) {
  Batch all;
  size_t applied = 0;
  for (const Fix* fix : fixes) applied += all.add(*fix) ? 1 : 0;
  if (auto changes = all.apply(files)) return {std::move(*changes), applied};
  if (fixes.size() == 1) return {};

  // Some fix does harm. Halving finds it, and the others go on: this round, or else the next.
  const size_t half = fixes.size() / 2;
  Round round = apply_fixes(fixes.first(half), files);
  return round.changes.empty() ? apply_fixes(fixes.subspan(half), files) : round;
}

FixedProject fix_until_settled(const Workspace& workspace, Overlay& files,
                               const Controls& controls) {
  std::map<std::string, FileChange> changes;
  size_t fixed = 0;
  for (int rounds = 0; rounds < most_rounds; ++rounds) {
    Analysis analysis = analyze(workspace, files, controls);
    Round round = apply_fixes(fixes_to_apply(analysis, workspace.settings), files);
    if (round.changes.empty()) {
      FixedProject result{std::move(analysis)};
      result.analysis.report.fixed = fixed;
      result.analysis.report.safely_fixable = 0;
      for (auto& [path, change] : changes) result.changes.push_back(std::move(change));
      return result;
    }
    fixed += round.applied;
    for (auto& [path, change] : round.changes) {
      files.set(path, change.after);
      changes.try_emplace(path, change).first->second.after = std::move(change.after);
    }
  }

  for (const auto& [path, change] : changes) files.set(path, *change.before);
  FixedProject unfixed{analyze(workspace, files, controls)};
  unfixed.analysis.report.failures.push_back(
      {"", "internal error in scriptlint: the fixes do not settle, so none was applied"});
  return unfixed;
}

}  // namespace scriptlint::app
