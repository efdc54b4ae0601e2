#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/outcome/verdict.h"
#include "analyzer/targets/mobile/java_method.h"
#include "analyzer/targets/script/compiler.h"
#include "analyzer/torch/release.h"

namespace scriptlint {

class Project;
namespace judging {
struct Memory;
}

enum class EntryScope : uint8_t { Auto, Scripted, Modules };
/// `All` is only asked for. It gives an entry for each of script, trace, export and compile.
enum class Target : uint8_t { Script, Lite, Android, Export, Tvm, Trace, Compile, All };

/// How the user runs one of the project's scripts.
struct ScriptRun {
  std::string path;
  std::vector<std::string> arguments;
};

struct JudgeOptions {
  torch::Version torch_version;
  torch::Version tvm_version{0, 19};
  EntryScope scope = EntryScope::Auto;
  /// In place of the target that each entry's call implies.
  std::optional<Target> target;
  /// Such as "pkg.mod:Net(depth=50)".
  std::vector<std::string> named_entries;
  std::vector<ScriptRun> runs;
  std::vector<Signature> custom_operators;
  /// Unless empty, only the compiler calls and the modules of these files are looked at.
  std::set<std::string> only_entries_in;
  const SourceFile* record_types_in = nullptr;
  /// Zero for one on each core.
  unsigned threads = 0;
  /// Keeps work from one call to the next, if given.
  judging::Memory* memory = nullptr;
  /// Called from any thread.
  std::function<void(size_t done, size_t total)> on_progress;
};

/// One thing that is handed to a compiler, and what becomes of it.
struct EntryResult {
  /// The bare name of the class or function.
  std::string name;
  /// The compiler call, or the header of a class that nothing scripts.
  Span span;
  bool has_call = true;
  Target target = Target::Script;
  Verdict verdict = Verdict::Undetermined;
  Outcome outcome;
  std::vector<std::string> assumptions;
  /// Only for a model that goes to a phone.
  std::vector<JavaMethod> java;
};

struct Judgement {
  /// Sorted by path and place.
  std::vector<EntryResult> entries;
  /// Under `Auto`: the project scripts nothing, so every module was checked.
  bool fell_back_to_modules = false;
  size_t unchecked_modules = 0;
  std::vector<script::TypedName> typed_names;
  /// Requests that could not be met, such as an `--entry` that names nothing.
  std::vector<std::string> usage_errors;
  /// Faults of our own. Each cost one entry.
  std::vector<Doubt> internal_faults;
};

/// Finds the project's entries and judges those that reach the selected files.
Judgement judge(const Project& project, const JudgeOptions& options);

}  // namespace scriptlint
