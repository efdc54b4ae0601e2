#include "app/standing.h"

namespace scriptlint::app {

EntryKey key_of(const ReportedEntry& entry) {
  return {entry.span ? entry.span.file->path() : "", entry.name, entry.target};
}

Standing::Standing(const Report& report) {
  for (const ReportedEntry& entry : report.entries) {
    Tally& tally = entries_[key_of(entry)];
    ++(entry.verdict == Verdict::Compiles ? tally.compiling
       : entry.verdict == Verdict::Fails  ? tally.failing
                                          : tally.undetermined);
    for (const size_t index : entry.diagnostics) {
      const Diagnostic& diagnostic = report.diagnostics[index];
      if (diagnostic.severity == Severity::Error || diagnostic.changes_result) {
        tally.faults[diagnostic.rule].insert(index);
      }
    }
  }
}

std::set<Setback> Standing::setbacks_since(const Standing& earlier) const {
  std::set<Setback> setbacks;
  for (const auto& [key, before] : earlier.entries_) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      // One that was shown for a fault in the named files leaves the report once that is mended.
      if (before.faults.empty() && before.compiling > 0) setbacks.insert({key});
      continue;
    }
    const Tally& now = found->second;
    // Entries that fare alike are shown as one, so a count may fall with nothing lost.
    const bool has_lost_proof =
        now.compiling < before.compiling &&
        now.undetermined + now.failing > before.undetermined + before.failing;
    if (has_lost_proof || (now.failing > 0 && before.failing == 0)) setbacks.insert({key});
    for (const auto& [rule, faults] : now.faults) {
      const auto old = before.faults.find(rule);
      if (old == before.faults.end() || old->second.size() < faults.size()) {
        setbacks.insert({key, rule});
      }
    }
  }
  return setbacks;
}

}  // namespace scriptlint::app
