#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/judge/judge.h"
#include "analyzer/outcome/doubt.h"
#include "rules/diagnostic.h"

namespace scriptlint {

struct ReportedEntry {
  std::string name;
  Span span;
  Target target = Target::Script;
  Verdict verdict = Verdict::Undetermined;
  /// Indexes into `Report::diagnostics`, ascending.
  std::vector<size_t> diagnostics;
  std::vector<Doubt> reasons;
  std::vector<std::string> assumptions;
  std::vector<JavaMethod> java;
};

/// A part of the run that could not be done as asked, such as reading a file.
struct Failure {
  /// Empty when it concerns no file.
  std::string path;
  std::string message;
};

/// Where the release of torch that was judged for came from.
struct ReleaseSource {
  enum class Kind : uint8_t { Newest, Set, Installed, Pinned };
  Kind kind = Kind::Newest;
  /// An option, a file with perhaps a line, or a folder.
  std::string place;
  torch::Version version;

  bool operator==(const ReleaseSource&) const = default;
};

/// Everything that a run has to say. Its spans point into the projects that were checked.
struct Report {
  /// Sorted by path and place.
  std::vector<Diagnostic> diagnostics;
  std::vector<ReportedEntry> entries;
  std::vector<Failure> failures;

  /// Several only when the paths belong to projects that are configured differently.
  std::vector<torch::Version> torch_versions;
  std::vector<ReleaseSource> torch_sources;
  bool fell_back_to_modules = false;
  size_t unchecked_modules = 0;

  /// Diagnostics left out by a comment or by rule selection.
  size_t suppressed = 0;
  /// Diagnostics left out by the baseline.
  size_t baselined = 0;
  size_t fixed = 0;
  size_t safely_fixable = 0;
  size_t unsafely_fixable = 0;

  size_t count(Severity severity) const;
  size_t count(Verdict verdict) const;
};

/// The names that users read and write, in the order of the enumerators.
inline constexpr std::array<std::string_view, 3> scope_names{"auto", "scripted", "modules"};
inline constexpr std::array<std::string_view, 8> target_names{
    "script", "lite", "android", "export", "tvm", "trace", "compile", "all"};

std::string_view name_of(Severity severity);
std::string_view name_of(Verdict verdict);
std::string_view name_of(Target target);

}  // namespace scriptlint
