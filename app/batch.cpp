#include "app/batch.h"

#include <algorithm>
#include <optional>

#include "analyzer/source/notebook.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint::app {
namespace {

/// Edits that can be made together.
class Batch {
 public:
  /// False, with nothing added, when the fix collides with an earlier one.
  bool add(const Fix& fix) {
    std::vector<const Edit*> own;
    for (const Edit& edit : fix.edits) {
      const Fit fit = fit_of(edit);
      if (fit == Fit::Collides) return false;
      if (fit == Fit::New) own.push_back(&edit);
    }
    for (const Edit* edit : own) {
      edits_[edit->span.file].emplace(std::pair(edit->span.begin, edit->span.end), edit);
    }
    return true;
  }

  /// Empty when any file would come to harm.
  std::optional<std::map<std::string, FileChange>> apply(const FileSystem& files) const {
    std::map<std::string, FileChange> changes;
    for (const auto& [file, edits] : edits_) {
      std::vector<Replacement> replacements;
      for (const auto& [range, edit] : edits) {
        replacements.push_back({range.first, range.second, edit->replacement});
      }
      std::optional<FileChange> change = edited(*file, replacements, files);
      if (!change) return std::nullopt;
      if (change->before != change->after) changes.emplace(file->path(), std::move(*change));
    }
    return changes;
  }

 private:
  enum class Fit : uint8_t { New, Known, Collides };

  Fit fit_of(const Edit& edit) {
    const auto& edits = edits_[edit.span.file];
    Fit fit = Fit::New;
    // Edits that only touch wait too: the order of two insertions may matter.
    for (auto each = std::make_reverse_iterator(edits.upper_bound({edit.span.end, UINT32_MAX}));
         each != edits.rend() && each->first.second >= edit.span.begin; ++each) {
      const Edit& other = *each->second;
      if (other.span == edit.span && other.replacement == edit.replacement) return Fit::Known;
      const bool commute =
          !edit.declares.empty() && !other.declares.empty() && edit.declares != other.declares;
      if (!commute) fit = Fit::Collides;
    }
    return fit;
  }

  static std::optional<FileChange> edited(const SourceFile& file,
                                          const std::vector<Replacement>& replacements,
                                          const FileSystem& files) {
    const auto overlap = [](const Replacement& a, const Replacement& b) { return a.end > b.begin; };
    if (std::ranges::adjacent_find(replacements, overlap) != replacements.end()) return {};

    std::string before = files.read(file.path()).value;
    if (decode_file(file.path(), before).text != file.text()) return {};
    std::optional<std::string> after = is_notebook(file.path())
                                           ? rewrite_notebook(before, replacements)
                                           : rewrite(before, replacements);
    if (!after) return {};
    const SourceFile result(file.path(), decode_file(file.path(), *after).text);
    if (syntax::parse(result)->error) return {};
    return FileChange{file.path(), std::move(before), std::move(*after)};
  }

  /// Each file's, by their begin and end.
  std::map<const SourceFile*, std::multimap<std::pair<uint32_t, uint32_t>, const Edit*>> edits_;
};

/// Adds those of the fixes that fit. If one of them does harm, halving finds it.
void add_harmless(std::span<const Fix* const> fixes, const FileSystem& files, Batch& batch,
                  Round& round) {
  Batch larger = batch;
  std::vector<const Fix*> applied = round.applied;
  for (const Fix* fix : fixes) {
    if (larger.add(*fix)) applied.push_back(fix);
  }
  if (auto changes = larger.apply(files)) {
    batch = std::move(larger);
    round = {std::move(*changes), std::move(applied)};
  } else if (fixes.size() > 1) {
    add_harmless(fixes.first(fixes.size() / 2), files, batch, round);
    add_harmless(fixes.subspan(fixes.size() / 2), files, batch, round);
  }
}

}  // namespace

Round apply_fixes(std::span<const Fix* const> fixes, const FileSystem& files) {
  Batch batch;
  Round round;
  add_harmless(fixes, files, batch, round);
  return round;
}

}  // namespace scriptlint::app
