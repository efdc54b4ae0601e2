#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>

#include "reporters/report.h"

namespace scriptlint::app {

/// Names an entry in a way that edits do not change. Entries that share one are counted together.
struct EntryKey {
  std::string path;
  std::string name;
  Target target{};

  auto operator<=>(const EntryKey&) const = default;
};

EntryKey key_of(const ReportedEntry& entry);

/// One way in which an entry is worse off than it was.
struct Setback {
  EntryKey entry;
  /// The rule of which it has more diagnostics. Empty where its verdict is worse.
  std::string_view rule;

  auto operator<=>(const Setback&) const = default;
};

/// How well each entry of a report does.
class Standing {
 public:
  explicit Standing(const Report& report);

  /// Each entry that has lost its verdict, or gained an error or a quietly different result.
  std::set<Setback> setbacks_since(const Standing& earlier) const;

 private:
  struct Tally {
    size_t compiling = 0;
    size_t undetermined = 0;
    size_t failing = 0;
    /// By rule, as indexes into the report's diagnostics.
    std::map<std::string_view, std::set<size_t>> faults;
  };

  std::map<EntryKey, Tally> entries_;
};

}  // namespace scriptlint::app
