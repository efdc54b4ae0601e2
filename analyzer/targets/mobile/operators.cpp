// Reads data/android.txt.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "analyzer/source/rows.h"
#include "analyzer/targets/mobile/stages.h"
#include "embedded/android_data.h"

namespace scriptlint::targets {
namespace {

/// From a name such as "pytorch_android_lite:1.12.2".
AndroidRuntime runtime_named(std::string_view artifact) {
  const size_t colon = artifact.find(':');
  return {torch::Version::parse(artifact.substr(colon + 1)).value_or(torch::Version{}),
          artifact.substr(0, colon).ends_with("_lite")};
}

/// The other interpreter is further off than any release.
int distance(AndroidRuntime wanted, AndroidRuntime recorded) {
  const auto number = [](torch::Version version) { return 100 * version.major + version.minor; };
  return std::abs(number(wanted.version) - number(recorded.version)) +
         (wanted.is_lite && wanted.is_lite != recorded.is_lite ? 10'000 : 0);
}

}  // namespace

OperatorOnAndroid operator_on_android(std::string_view name, AndroidRuntime runtime) {
  static const auto rows = rows_of_table(embedded::android_data().front().contents, 4);
  const auto row =
      std::find_if(rows.begin(), rows.end(), [&](const auto& cells) { return cells[0] == name; });
  if (row == rows.end()) return {};

  const std::vector<std::string_view>& artifacts = rows.front();
  const std::string_view letters = (*row)[1];
  const auto how_far = [&](size_t column) {
    return distance(runtime, runtime_named(artifacts[column]));
  };
  size_t nearest = letters.find_first_not_of('-');
  for (size_t column = nearest; column < letters.size(); ++column) {
    if (letters[column] != '-' && how_far(column) < how_far(nearest)) nearest = column;
  }
  if (letters[nearest] != 'F') return {.element = (*row)[3]};
  const bool always_fails = letters.find_first_not_of("F-") == std::string_view::npos &&
                            runtime.version >= runtime_named(artifacts.front()).version &&
                            runtime.version <= runtime_named(artifacts.back()).version;
  const bool is_certain = always_fails || (runtime.is_lite && how_far(nearest) == 0);
  return {(*row)[2],
          is_certain ? "" : fmt::format("if the runtime is like {}", artifacts[nearest])};
}

}  // namespace scriptlint::targets
