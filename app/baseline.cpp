#include "app/baseline.h"

#include <fmt/core.h>

#include "analyzer/project/project.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "app/usage_error.h"
#include "reporters/json_value.h"
#include "reporters/presentation.h"

namespace scriptlint::app {
namespace {

constexpr int format_version = 1;

}  // namespace

Fingerprint fingerprint(const Diagnostic& diagnostic, const Project& project,
                        std::string_view root) {
  const SourceFile& file = *diagnostic.span.file;
  const std::string_view code =
      trimmed(file.line_text(file.position(diagnostic.span.begin).line), " \t");
  const std::string path = project.is_dependency(file.path())
                               ? project.module_name(file.path())
                               : std::string(paths::relative(file.path(), root));
  return {reporters::printable(path), std::string(diagnostic.rule), reporters::printable(code)};
}

bool has_conflict_markers(std::string_view text) {
  return text.find("\n=======") != text.npos && text.find("\n>>>>>>>") != text.npos;
}

Baseline parse_baseline(std::string_view text, std::string_view path) {
  try {
    const Json document = Json::parse(text);
    if (document.at("version").get<int>() > format_version) {
      throw UsageError(fmt::format("{}: this baseline needs a newer scriptlint", path));
    }
    Baseline baseline;
    for (const Json& record : document.at("diagnostics")) {
      const Fingerprint key{record.at("path"), record.at("rule"), record.at("code")};
      baseline[key] += record.at("count").get<size_t>();
    }
    return baseline;
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{}: not a baseline: {}", path, error.what()));
  }
}

std::string baseline_text(const Baseline& baseline) {
  Json records = Json::array();
  for (const auto& [key, count] : baseline) {
    records.push_back(
        {{"path", key.path}, {"rule", key.rule}, {"code", key.code}, {"count", count}});
  }
  return to_text({{"version", format_version}, {"diagnostics", std::move(records)}}) + '\n';
}

}  // namespace scriptlint::app
