#include "rules/editing/imports.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/phrases.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

struct Binding {
  std::string_view name;
  /// The dotted name of what it stands for.
  std::string meaning;
};

std::string_view first_name(std::string_view dotted) { return dotted.substr(0, dotted.find('.')); }

/// What the imports at the top level, above the site, bind. The latest comes first.
std::vector<Binding> bindings(const Site& site) {
  std::vector<Binding> found;
  if (!site.tree) return found;
  for (const Stmt* statement : site.context.index.of(*site.tree).imports) {
    if (statement->span.begin >= site.span.begin) break;
    // One under `if` or `try` may not have run.
    if (site.span.file->position(statement->span.begin).column > 1 &&
        std::ranges::count(site.tree->body, statement) == 0) {
      continue;
    }
    if (const auto* plain = statement->as<Import>()) {
      for (const auto& [name, alias] : plain->names) {
        const std::string_view meaning = alias.text.empty() ? first_name(name.text) : name.text;
        found.push_back({alias.text.empty() ? meaning : alias.text, std::string(meaning)});
      }
    } else if (const auto* from = statement->as<ImportFrom>()) {
      for (const auto& [name, alias] : from->names) {
        found.push_back({alias.text.empty() ? name.text : alias.text,
                         fmt::format("{:.>{}}{}.{}", "", from->level, from->module, name.text)});
      }
    }
  }
  std::ranges::reverse(found);
  return found;
}

/// Whether the file, or a scope around the site, gives the name a meaning of its own.
bool is_redefined(const Site& site, std::string_view name) {
  return site.context.index.of(*site.tree).globals.contains(name) || is_local(site, name);
}

/// Whether an import further down gives the name another meaning by the time that functions run.
bool is_imported_later(const Site& site, const Binding& binding) {
  const auto end = static_cast<uint32_t>(site.span.file->text().size());
  for (const Binding& last : bindings(Site(site.context, {site.span.file, end, end}))) {
    if (last.name == binding.name) return binding.name != "*" && last.meaning != binding.meaning;
  }
  return false;
}

std::string_view imported_module(const Stmt& statement) {
  if (const auto* plain = statement.as<Import>()) return first_name(plain->names.front().name.text);
  if (const auto* from = statement.as<ImportFrom>()) {
    return from->level > 0 || from->module.empty() ? "." : first_name(from->module);
  }
  return "";
}

bool is_standard(std::string_view module) {
  return is_among(
      module,
      "abc argparse collections contextlib copy dataclasses enum functools inspect itertools json "
      "logging math numbers operator os pathlib random re string sys time types typing warnings");
}

uint32_t line_of(const SourceFile& file, uint32_t offset) { return file.position(offset).line; }

/// The line on which a statement starts, counting its decorators and the comments just above it.
uint32_t first_line(const SourceFile& file, const Stmt& statement) {
  const uint32_t own = line_of(file, decorated_span(statement).begin);
  uint32_t line = own;
  while (line > 1 && file.line_text(line - 1).starts_with('#')) --line;
  // Comments at the very top are the file's own: a shebang, a coding line, a licence.
  return line == 1 ? own : line;
}

}  // namespace

std::string imported_name(const Site& site, const Expr& expression) {
  const std::string dotted = dotted_name(expression);
  const std::string_view first = first_name(dotted);
  for (const Binding& binding : bindings(site)) {
    if (binding.name == first) {
      return is_redefined(site, first) ? "" : binding.meaning + dotted.substr(first.size());
    }
  }
  return "";
}

const Call* call_to(const Site& site, const Expr* expression, std::string_view function) {
  const auto* call = as<Call>(expression);
  return call && imported_name(site, *call->callee) == function ? call : nullptr;
}

std::string spelling_of(const Site& site, std::string_view dotted_name) {
  std::string shortest;
  std::set<std::string_view> seen;
  for (const Binding& binding : bindings(site)) {
    if (binding.name != "*" && !seen.insert(binding.name).second) continue;
    std::string spelling;
    if (binding.meaning == "typing.*" && dotted_name.starts_with("typing.")) {
      spelling = last_name(dotted_name);
    } else if (binding.meaning == dotted_name || dotted_name.starts_with(binding.meaning + ".")) {
      spelling = fmt::format("{}{}", binding.name, dotted_name.substr(binding.meaning.size()));
    }
    if (spelling.empty() || is_redefined(site, first_name(spelling)) ||
        is_imported_later(site, binding)) {
      continue;
    }
    if (shortest.empty() || spelling.size() < shortest.size()) shortest = spelling;
  }
  return shortest;
}

bool is_free(const Site& site, std::string_view name) {
  const auto binds_it = [&](const Stmt* statement) {
    // `from typing import List` further down binds the same thing, and does no harm.
    const std::string_view module = imported_module(*statement);
    return module != "typing" && module != name && binds({&statement, 1}, name);
  };
  return std::ranges::none_of(site.context.index.of(*site.tree).imports, binds_it) &&
         !is_redefined(site, name);
}

bool has_string_annotations(const Site& site) {
  return std::ranges::count(bindings(site), "__future__.annotations", &Binding::meaning) > 0;
}

bool derives_only_from_module(const Site& site, const ClassDef& type) {
  const std::string base = type.bases.size() == 1 ? imported_name(site, *type.bases[0]) : "";
  return base.starts_with("torch.nn.") && base.ends_with(".Module");
}

Edit add_import(const Site& site, std::string_view line) {
  const SourceFile& file = *site.tree->file;
  const Block body = site.tree->body;
  const auto at_line = [&](uint32_t number, std::string text) {
    const uint32_t offset = file.line_start(number);
    return Edit{{&file, offset, offset}, std::move(text)};
  };

  // The order that isort gives: the standard library first, and `import` before `from`.
  const bool is_for_torch = mentions(line, "torch");
  const auto goes_before_it = [&](const Stmt& statement) {
    const std::string_view module = imported_module(statement);
    if (is_for_torch) return !module.empty();
    if (!is_standard(module)) return false;
    const bool is_plain = statement.is<Import>();
    return is_plain == line.starts_with("import") ? statement.span.text() < line : is_plain;
  };
  size_t next = is_docstring(*body.front()) ? 1 : 0;
  while (next < body.size() && imported_module(*body[next]) == "__future__") ++next;
  const size_t first = next;
  while (next < body.size() && goes_before_it(*body[next])) ++next;

  if (next > first || next == body.size()) {
    return at_line(line_of(file, body[next - 1]->span.end) + 1, fmt::format("{}\n", line));
  }
  const bool joins_a_group = is_standard(imported_module(*body[next]));
  return at_line(first_line(file, *body[next]),
                 fmt::format("{}\n{}", line, joins_a_group ? "" : "\n"));
}

Edit add_typing_import(const Site& site, const std::set<std::string>& names) {
  for (const Stmt* statement : site.context.index.of(*site.tree).imports) {
    if (statement->span.begin >= site.span.begin) break;
    const auto* from = statement->as<ImportFrom>();
    if (site.span.file->position(statement->span.begin).column > 1) continue;
    if (!from || from->level > 0 || from->module != "typing") continue;
    if (statement->span.text().find_first_of("(*\n") != std::string_view::npos) continue;

    std::vector<std::string> all(names.begin(), names.end());
    for (const auto& [name, alias] : from->names) {
      all.emplace_back(name.span.through(alias.text.empty() ? name.span : alias.span).text());
    }
    std::ranges::sort(all);
    return {statement->span, "from typing import " + join(all, ", ")};
  }
  return add_import(site, "from typing import " +
                              join(std::vector<std::string>(names.begin(), names.end()), ", "));
}

}  // namespace scriptlint::rules::fixes
