#pragma once

#include <deque>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "analyzer/eval/explore/path.h"

namespace scriptlint::eval {

/// Lists the paths through some code. The caller runs the code once for each plan and reports the
/// choices that it made, each of which gives a plan for its other side.
class Explorer {
 public:
  explicit Explorer(size_t most_paths) : most_paths_(most_paths) {}

  /// Nothing once every path is tried, or as many as are allowed.
  std::optional<Plan> next();
  /// Takes the choices that mattered in the run of the last plan.
  void record(std::span<const Choice> choices);

  size_t paths_tried() const { return tried_; }
  /// False once more paths are known than may be tried.
  bool may_finish() const { return tried_ + new_sides_.size() + others_.size() <= most_paths_; }
  /// Whether some test has a side that no run has taken.
  bool has_new_side() const { return !new_sides_.empty(); }

  /// Set if a path is left. One that starts with all the choices of an item of `settled` does not
  /// count, since the caller has seen what it wanted by the time that those were made.
  std::optional<Doubt> untried(std::span<const std::vector<Choice>* const> settled = {}) const;

 private:
  struct Branch {
    Plan plan;
    /// The test at which it leaves the path that it was found on.
    Span test;
  };

  size_t most_paths_;
  size_t tried_ = 0;
  Plan current_;
  /// These go first, since code that no run has seen tells more than a new combination.
  std::deque<Branch> new_sides_{Branch{}};
  std::deque<Branch> others_;
  std::set<std::pair<uint64_t, bool>> sides_planned_;
};

}  // namespace scriptlint::eval
