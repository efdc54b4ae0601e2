#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analyzer/eval/explore/path.h"
#include "analyzer/judge/judge.h"
#include "analyzer/judge/sessions.h"
#include "analyzer/judge/subject.h"

/// Running code once for each way that it may go, and forming one verdict from all those runs.
namespace scriptlint::judging {

/// An entry, with what the search for other entries needs to know of it.
struct Entry {
  EntryResult result;
  /// The compiler call, or the header of a `ScriptModule`.
  Span site;
  /// The headers of the user's classes that are compiled with it.
  std::vector<Span> classes;
  std::vector<script::TypedName> typed_names;
  /// Evaluating or compiling it read one of the files that the user named.
  bool reaches_selection = false;
};

struct Scenario {
  /// Runs the code. It may throw what evaluation throws.
  std::function<void(eval::Interpreter&)> run;
  /// The sites whose compiler calls are entries. Any other call is passed over.
  std::vector<Span> sites;
  /// See `eval::Path`.
  std::vector<Span> goals;
  bool forces_goals = false;
  /// It only calls into imported modules, so one run of their bodies serves many scenarios.
  bool shares_imports = false;
};

struct Exploration {
  std::vector<Entry> entries;
  /// What stopped a run that reached no site.
  std::optional<Doubt> obstacle;
};

/// Explores one scenario after another. Not for sharing between threads.
class Explorer {
 public:
  Explorer(const Project& project, const JudgeOptions& options);

  const Project& project() const { return project_; }
  const JudgeOptions& options() const { return options_; }
  Exploration explore(const Scenario& scenario);

 private:
  struct Runs;

  void run_once(const Scenario& scenario, const torch::Release& release, eval::Path path,
                Runs& runs);
  void run_all_paths(const Scenario& scenario, const torch::Release& release, Runs& runs);
  void run_all(const Scenario& scenario, Runs& runs);

  const Project& project_;
  const JudgeOptions& options_;
  SessionPool pool_;
};

}  // namespace scriptlint::judging
