#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "analyzer/eval/explore/path.h"
#include "analyzer/judge/judge.h"
#include "analyzer/judge/sessions.h"

namespace scriptlint::eval {
class ImportGraph;
}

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
  /// False for a refusal that a test expects or that the code catches.
  bool is_listed = true;
  /// The user asked for it by name.
  bool is_named = false;
  /// Evaluation could not tell what the call is given.
  bool is_unresolved = false;
};

/// One way to start the user's code.
struct Scenario {
  enum class Start : uint8_t {
    /// A program or a function is run. Its imports may have been run for an earlier scenario.
    Program,
    /// A module is built for want of a caller. What was compiled for earlier ones serves again too.
    Constructor,
    /// The compiler calls are made by an import itself, so nothing is shared.
    Import,
  };
  /// Runs the code. It may throw what evaluation throws.
  std::function<void(eval::Interpreter&)> run;
  Start start = Start::Program;
  /// The sites whose compiler calls are entries, in the order of their starts.
  std::vector<Span> sites;
  /// The places where the compiler is named without being called. A call that no site accounts for
  /// belongs to one of these.
  std::vector<Span> mentions;
  /// The sites in the same file whose calls are another scenario's business.
  std::vector<Span> other_sites;
  /// The words after the script's name, if the user has said how it is run.
  std::optional<std::vector<std::string>> command_line;
  /// See `eval::Path`.
  std::vector<Span> goals;
  bool has_one_target = false;
  /// It starts where the last one did, so its imports will meet the same choices.
  bool is_sequel = false;
  /// If no site is reached, the inputs that were in the way get other values.
  bool may_open_inputs = false;
  /// Those that an earlier scenario has shown to be in the way.
  std::unordered_set<uint16_t> open_inputs;
  /// As an earlier scenario from the same start has left them.
  std::optional<eval::EarlyCutoffs> early_cutoffs;
};

struct Exploration {
  std::vector<Entry> entries;
  /// What stopped a run that reached no site.
  std::optional<Doubt> obstacle;
  bool is_test_skipped = false;
  /// An input's default led away from one of the goals.
  bool was_blocked = false;
  std::vector<eval::Detour> detours;
  eval::EarlyCutoffs early_cutoffs;
  uint64_t steps = 0;
};

/// Explores one scenario after another. Not for sharing between threads.
class ScenarioRunner {
 public:
  ScenarioRunner(const Project& project, const JudgeOptions& options,
                 std::shared_ptr<eval::ImportGraph> graph);

  const Project& project() const { return project_; }
  const JudgeOptions& options() const { return options_; }

  Exploration explore(const Scenario& scenario);

 private:
  struct Runs;

  eval::Path run_once(const Scenario& scenario, const torch::Release& release, eval::Path path,
                      Runs& runs);
  void run_all_paths(const Scenario& scenario, const torch::Release& release, Runs& runs);
  void run_all(const Scenario& scenario, Runs& runs);
  void doubt_assumed_types(const Scenario& scenario, Runs& runs);

  const Project& project_;
  const JudgeOptions& options_;
  std::shared_ptr<eval::ImportGraph> graph_;
  SessionPool pool_;
};

}  // namespace scriptlint::judging
