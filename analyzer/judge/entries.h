#pragma once

#include <set>
#include <string>
#include <vector>

#include "analyzer/judge/callers.h"
#include "analyzer/judge/exploration.h"
#include "analyzer/judge/sites.h"

/// The three sources of entries. Each call is one task, which shares nothing that it changes.
namespace scriptlint::judging {

struct TaskResult {
  std::vector<Entry> entries;
  std::vector<std::string> usage_errors;
  std::vector<Doubt> internal_faults;
  /// The functions whose callers were looked for, in every file.
  std::set<std::string> callees_sought;
};

/// What one file hands to a compiler.
TaskResult scripted_entries(Explorer& explorer, CallerIndex& index, const std::vector<Site>& sites);

/// The modules that one file defines, but for those whose headers are in `compiled`.
TaskResult module_entries(Explorer& explorer, const syntax::Tree& tree,
                          const std::vector<Span>& compiled);

/// What "package.module:Net(depth=50)" names.
TaskResult named_entry(Explorer& explorer, const std::string& request);

}  // namespace scriptlint::judging
