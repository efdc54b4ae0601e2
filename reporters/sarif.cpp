#include <algorithm>
#include <map>

#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "reporters/json_value.h"
#include "reporters/reporters.h"
#include "reporters/statistics.h"
#include "rules/rules.h"

namespace scriptlint::reporters {
namespace {

constexpr std::string_view schema_uri =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr std::string_view base_id = "%SRCROOT%";

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link. Code is neither.
std::string literal(std::string_view text) {
  const bool could_hold_link = text.find("](") != std::string_view::npos;
  std::string out;
  for (const char c : text) {
    if (c == '{' || c == '}') out += c;
    if (could_hold_link && (c == '[' || c == ']' || c == '\\')) out += '\\';
    out += c;
  }
  return out;
}

Json message(std::string_view text) { return {{"text", literal(text)}}; }

Json artifact(std::string_view absolute, const Presentation& presentation) {
  const std::string_view path = presentation.path(absolute);
  Json location{{"uri", uri_of(path)}};
  if (!paths::is_absolute(path)) location["uriBaseId"] = base_id;
  return location;
}

Json region(Span span) {
  // SARIF counts the lines of a notebook's JSON.
  if (const Cell* cell = span.file->cell_at(span.begin)) {
    const Position inside = span.file->shown_position(span.begin);
    return {
        {"startLine", cell->line_in_file},
        {"properties", {{"cell", cell->number}, {"line", inside.line}, {"column", inside.column}}}};
  }
  const Position start = span.file->position(span.begin);
  const Position end = span.file->position(span.end);
  return {{"startLine", start.line},
          {"startColumn", start.column},
          {"endLine", end.line},
          {"endColumn", end.column}};
}

Json location(Span span, const Presentation& presentation) {
  return {{"physicalLocation",
           {{"artifactLocation", artifact(span.file->path(), presentation)},
            {"region", region(span)}}}};
}

Json sarif_fix(const Fix& fix, const Presentation& presentation) {
  std::map<std::string_view, Json> replacements;
  for (const Edit& edit : fix.edits) {
    replacements[edit.span.file->path()].push_back(
        {{"deletedRegion", region(edit.span)}, {"insertedContent", {{"text", edit.replacement}}}});
  }
  Json changes = Json::array();
  for (const auto& [path, in_file] : replacements) {
    changes.push_back(
        {{"artifactLocation", artifact(path, presentation)}, {"replacements", in_file}});
  }
  return {{"description", message(fix.title)},
          {"artifactChanges", std::move(changes)},
          {"properties", {{"safe", fix.is_safe}}}};
}

Json result(const Diagnostic& diagnostic, const Presentation& presentation) {
  const auto is_in_cell = [](Span span) { return span.file->cell_at(span.begin) != nullptr; };
  std::string text = diagnostic.message;
  if (is_in_cell(diagnostic.span)) text = presentation.place(diagnostic.span) + ": " + text;
  Json related = Json::array();
  for (const Note& note : diagnostic.notes) {
    if (!note.span) {
      text += "\nnote: " + note.message;
      continue;
    }
    Json place = location(note.span, presentation);
    place["id"] = related.size();
    place["message"] = message(note.message);
    related.push_back(std::move(place));
  }
  if (!diagnostic.help.empty()) text += "\nhelp: " + diagnostic.help;

  Json object{{"ruleId", diagnostic.rule},
              {"level", name_of(diagnostic.severity)},
              {"message", message(text)},
              {"locations", Json::array({location(diagnostic.span, presentation)})},
              {"relatedLocations", std::move(related)}};
  if (diagnostic.fix && std::ranges::none_of(diagnostic.fix->edits, is_in_cell, &Edit::span)) {
    object["fixes"] = Json::array({sarif_fix(*diagnostic.fix, presentation)});
  }
  return object;
}

/// The paragraphs between a page's title and its first heading, each on one line.
std::string introduction(std::string_view page) {
  page = page.substr(0, page.find("\n## "));
  std::string text(trimmed(page.substr(std::min(page.find('\n'), page.size()))));
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '\n' && text[at - 1] != '\n' && text[at + 1] != '\n') text[at] = ' ';
  }
  return text;
}

Json driver(const Report& report) {
  Json described = Json::array();
  for (const RuleCount& row : count_by_rule(report)) {
    const std::string_view page = rules::page(row.rule);
    const std::string full = introduction(page);
    described.push_back({{"id", row.rule},
                         {"shortDescription", message(full.substr(0, full.find('\n')))},
                         {"fullDescription", message(full)},
                         {"help", {{"text", page}, {"markdown", page}}}});
  }
  return {{"name", "scriptlint"}, {"version", SCRIPTLINT_VERSION}, {"rules", std::move(described)}};
}

Json invocation(const Report& report, const Presentation& presentation) {
  Json notifications = Json::array();
  for (const Failure& failure : report.failures) {
    Json notification{{"level", "error"}, {"message", message(failure.message)}};
    if (!failure.path.empty()) {
      notification["locations"][0]["physicalLocation"]["artifactLocation"] =
          artifact(failure.path, presentation);
    }
    notifications.push_back(std::move(notification));
  }
  for (const ReportedEntry& entry : report.entries) {
    if (entry.verdict != Verdict::Undetermined) continue;
    std::string text = "`" + entry.name + "` is undetermined";
    for (const Doubt& doubt : entry.reasons) {
      text += "\nreason: " + doubt.reason + "\nhelp: " + step_for(doubt, presentation);
    }
    Json notification{{"level", "note"}, {"message", message(text)}};
    if (entry.span) notification["locations"][0] = location(entry.span, presentation);
    notifications.push_back(std::move(notification));
  }
  return {{"executionSuccessful", report.failures.empty()},
          {"toolExecutionNotifications", std::move(notifications)}};
}

}  // namespace

std::string sarif(const Report& report, const Presentation& presentation) {
  std::string base = uri_of(presentation.working_folder);
  if (!base.ends_with('/')) base += '/';

  Json run{{"tool", {{"driver", driver(report)}}},
           {"invocations", Json::array({invocation(report, presentation)})},
           {"columnKind", "unicodeCodePoints"},
           {"results", Json::array()}};
  run["originalUriBaseIds"][std::string(base_id)]["uri"] = base;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    run["results"].push_back(result(diagnostic, presentation));
  }
  return to_text({{"$schema", schema_uri}, {"version", "2.1.0"}, {"runs", Json::array({run})}}) +
         '\n';
}

}  // namespace scriptlint::reporters
