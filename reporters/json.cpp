#include "reporters/json_value.h"
#include "reporters/reporters.h"
#include "reporters/statistics.h"

namespace scriptlint::reporters {
namespace {

Json position(const SourceFile& file, uint32_t offset) {
  const Position place = file.shown_position(offset);
  return {{"line", place.line}, {"column", place.column}};
}

/// Adds `cell` for a span in a notebook.
void add_cell(Json& object, Span span) {
  if (const Cell* cell = span ? span.file->cell_at(span.begin) : nullptr) {
    object["cell"] = cell->number;
  }
}

/// The object with `path`, `start` and `end` added, which are null for a span that is nowhere.
Json placed(Json object, Span span, const Presentation& presentation) {
  object["path"] = span ? Json(presentation.path(span.file->path())) : Json();
  add_cell(object, span);
  object["start"] = span ? position(*span.file, span.begin) : Json();
  object["end"] = span ? position(*span.file, span.end) : Json();
  return object;
}

Json fix_object(const Fix& fix, const Presentation& presentation) {
  Json edits = Json::array();
  for (const Edit& edit : fix.edits) {
    edits.push_back(placed({{"replacement", edit.replacement}}, edit.span, presentation));
  }
  return {{"title", fix.title}, {"safe", fix.is_safe}, {"edits", std::move(edits)}};
}

Json diagnostic_object(const Diagnostic& diagnostic, const Presentation& presentation) {
  Json object = placed({{"rule", diagnostic.rule},
                        {"severity", name_of(diagnostic.severity)},
                        {"message", diagnostic.message}},
                       diagnostic.span, presentation);
  object["label"] = diagnostic.label;
  object["notes"] = Json::array();
  for (const Note& note : diagnostic.notes) {
    object["notes"].push_back(placed({{"message", note.message}}, note.span, presentation));
  }
  object["help"] = diagnostic.help;
  object["fix"] = diagnostic.fix ? fix_object(*diagnostic.fix, presentation) : Json();
  return object;
}

std::string_view kind_name(Doubt::Kind kind) {
  constexpr std::array<std::string_view, 11> names{
      "unmodelled",        "missing-module", "unread-file",      "unseen-change",
      "skipped-statement", "untried-path",   "exhausted-budget", "possible-refusal",
      "assumed-argument",  "chosen-input",   "skipped-import"};
  static_assert(names.size() == static_cast<size_t>(Doubt::Kind::SkippedImport) + 1);
  return names.at(static_cast<size_t>(kind));
}

Json java_methods(const ReportedEntry& entry) {
  Json methods = Json::array();
  for (const JavaMethod& method : entry.java) {
    Json arguments = Json::array();
    for (const auto& [name, value, may_be_left_out] : method.arguments)
      arguments.push_back({{"name", name}, {"value", value}, {"optional", may_be_left_out}});
    methods.push_back(
        {{"method", method.name}, {"arguments", std::move(arguments)}, {"result", method.result}});
  }
  return methods;
}

Json entry_object(const ReportedEntry& entry, const Presentation& presentation) {
  Json reasons = Json::array();
  for (const Doubt& doubt : entry.reasons) {
    reasons.push_back(placed(
        {{"message", doubt.reason},
         {"help", step_for(doubt, presentation)},
         {"kind", kind_name(doubt.kind)},
         {"subject", doubt.subject.empty() ? Json() : Json(presentation.path(doubt.subject))}},
        doubt.span, presentation));
  }
  const Span span = entry.span;
  Json object{{"name", entry.name},
              {"path", span ? Json(presentation.path(span.file->path())) : Json()},
              {"line", span ? Json(span.file->shown_position(span.begin).line) : Json()},
              {"target", name_of(entry.target)},
              {"verdict", name_of(entry.verdict)},
              {"diagnostics", entry.diagnostics},
              {"reasons", std::move(reasons)},
              {"assumptions", entry.assumptions}};
  if (!entry.java.empty()) object["java"] = java_methods(entry);
  add_cell(object, span);
  return object;
}

Json summary_object(const Report& report, const Presentation& presentation) {
  constexpr std::array<std::string_view, 4> kinds{"newest", "set", "installed", "pinned"};
  Json sources = Json::array();
  for (const auto& [kind, place, version] : report.torch_sources) {
    sources.push_back({{"version", version.str()},
                       {"kind", kinds.at(static_cast<size_t>(kind))},
                       {"place", place.empty() ? Json() : Json(presentation.path(place))}});
  }
  Json versions = Json::array();
  for (const torch::Version version : report.torch_versions) versions.push_back(version.str());
  return {{"torch_versions", std::move(versions)},
          {"torch_sources", std::move(sources)},
          {"fell_back_to_modules", report.fell_back_to_modules},
          {"unchecked_modules", report.unchecked_modules},
          {"suppressed", report.suppressed},
          {"baselined", report.baselined},
          {"fixed", report.fixed}};
}

}  // namespace

std::string json(const Report& report, const Presentation& presentation) {
  Json document{{"diagnostics", Json::array()},
                {"entries", Json::array()},
                {"failures", Json::array()},
                {"summary", summary_object(report, presentation)}};
  for (const Diagnostic& diagnostic : report.diagnostics) {
    document["diagnostics"].push_back(diagnostic_object(diagnostic, presentation));
  }
  for (const ReportedEntry& entry : report.entries) {
    document["entries"].push_back(entry_object(entry, presentation));
  }
  for (const Failure& failure : report.failures) {
    const Json path = failure.path.empty() ? Json() : Json(presentation.path(failure.path));
    document["failures"].push_back({{"message", failure.message}, {"path", path}});
  }
  return to_text(document) + '\n';
}

std::string statistics_json(const Report& report) {
  Json rows = Json::array();
  for (const RuleCount& row : count_by_rule(report)) {
    rows.push_back({{"rule", row.rule}, {"count", row.count}, {"fixable", row.fixable}});
  }
  return to_text(rows) + '\n';
}

}  // namespace scriptlint::reporters
