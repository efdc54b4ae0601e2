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

/// Many functions have the same decorators, so a header is known by its `def`.
std::string_view line_of_code(Span span) {
  const auto text_of = [&](uint32_t line) { return trimmed(span.file->line_text(line), " \t"); };
  const uint32_t first = span.file->position(span.begin).line;
  const uint32_t last =
      text_of(first).starts_with('@') ? span.file->position(span.end).line : first;
  for (uint32_t line = first + 1; line <= last; ++line) {
    if (text_of(line).starts_with("def ")) return text_of(line);
  }
  return text_of(first);
}

}  // namespace

Fingerprint fingerprint(const Mark& mark, const Project& project, std::string_view root) {
  const SourceFile& file = *mark.span.file;
  const std::string path = project.is_dependency(file.path())
                               ? project.module_name(file.path())
                               : std::string(paths::relative(file.path(), root));
  return {reporters::printable(path), std::string(mark.rule),
          reporters::printable(line_of_code(mark.span))};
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
