#pragma once

#include <map>
#include <utility>
#include <vector>

#include "analyzer/judge/exploration.h"
#include "analyzer/judge/subject.h"

/// What one run hands to a compiler at the sites that its scenario wants.
namespace scriptlint::judging {

/// A subject as one run saw it.
struct Sighting {
  Subject subject;
  Span site;
  /// How many calls at this site came before it in its run.
  size_t ordinal = 0;
  /// The subject's outcome moves here when the run has ended.
  PathOutcome path;
  bool reaches_selection = false;
  /// A test expects the code around it to raise.
  bool is_expected_to_raise = false;
  /// It is refused, or may be, and the program is ready for that. It is then no entry.
  bool is_caught = false;
};

script::ScriptOptions script_options_of(const JudgeOptions& options);

/// Judges the compiler calls of one run, and adds them to the sightings of the earlier runs.
class SiteWatch {
 public:
  /// The session's interpreter must have been given the run's path.
  SiteWatch(Session& session, const Scenario& scenario, const JudgeOptions& options,
            std::vector<Sighting>& sightings);

  void on_call(const eval::CompilerCall& call);
  /// Must come when the run has ended, and before its changes are undone.
  void finish();

 private:
  /// Gives the indexes of the sightings that it has judged.
  std::vector<size_t> judge_call(const eval::CompilerCall& call);

  Session& session_;
  eval::Interpreter& in_;
  const Scenario& scenario_;
  const JudgeOptions& options_;
  std::vector<Sighting>& sightings_;
  /// The index of this run's first sighting.
  size_t first_;
  size_t expectations_;
  std::map<std::pair<uint32_t, uint32_t>, size_t> calls_at_;
};

}  // namespace scriptlint::judging
