#include "rules/chain.h"

#include <fmt/core.h>

#include "analyzer/judge/judge.h"
#include "analyzer/project/project.h"
#include "analyzer/source/path.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

/// "src/export.py:9", from the working directory as other paths in the output are.
std::string place(Span span, const Project& project) {
  std::string_view path = span.file->path();
  for (const std::string& folder : {paths::absolute("."), project.root()}) {
    if (!paths::is_within(path, folder)) continue;
    path = paths::relative(path, folder);
    break;
  }
  const Cell* cell = span.file->cell_at(span.begin);
  return fmt::format("{}:{}{}", paths::shown(path),
                     cell ? fmt::format("cell {}:", cell->number) : "",
                     span.file->shown_position(span.begin).line);
}

/// The frames that lead to the one that holds the finding. The middle of a long way is left out.
std::vector<std::string> way_there(const std::vector<Frame>& chain) {
  std::vector<std::string> names;
  for (const Frame& frame : chain) {
    // A submodule's frame says nothing that the frame of its method does not.
    if (!names.empty() && frame.name.starts_with(names.back() + ".")) names.pop_back();
    const std::string name = without_package(frame.name);
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  if (names.size() > 5) {
    names.erase(names.begin() + 2, names.end() - 3);
    names[2] = "...";
  }
  return names;
}

Note last_line_of_the_users(const Context& context) {
  const auto is_own = [&](Span span) {
    return span && !context.project.is_dependency(span.file->path());
  };
  if (!context.span || is_own(context.span)) return {};
  const auto& chain = context.finding.chain;
  for (auto frame = chain.rbegin(); frame != chain.rend(); ++frame) {
    if (!is_own(frame->reached_from)) continue;
    return {fmt::format("the fault is in a dependency, which your code reaches here through `{}`",
                        frame->name),
            frame->reached_from};
  }
  if (!is_own(context.entry.span)) return {};
  return {"the fault is in a dependency, which your code reaches here", context.entry.span};
}

std::string_view verb_for(Target target) {
  switch (target) {
    case Target::Export:
      return "exported";
    case Target::Trace:
      return "traced";
    case Target::Compile:
      return "compiled";
    case Target::Tvm:
      return "imported";
    default:
      return "scripted";
  }
}

}  // namespace

std::vector<Note> chain_notes(const Context& context) {
  const EntryResult& entry = context.entry;
  std::vector<std::string> parts;
  const std::vector<std::string> way = way_there(context.finding.chain);
  const bool has_call = entry.has_call && entry.span && !entry.span.contains(context.span);
  // A fault in the entry itself needs no directions.
  const bool is_evident = way.size() == 1 && (!has_call || way.front() == entry.name);
  const bool is_compiled = entry.target < Target::Export;
  if (!way.empty() && !is_evident) {
    parts.push_back((is_compiled ? "compiled through " : "reached through ") + join(way, " > "));
  }
  if (has_call) {
    parts.push_back(fmt::format("{}{} at {}", parts.empty() ? "`" + entry.name + "` is " : "",
                                verb_for(entry.target), place(entry.span, context.project)));
  }
  return {last_line_of_the_users(context), {join(parts, ", "), {}}};
}

}  // namespace scriptlint::rules
