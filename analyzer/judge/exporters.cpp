#include "analyzer/judge/exporters.h"

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/judge/text_search.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::judging {
namespace {

/// The dotted names that start with `word` and are followed by a bracket.
std::vector<std::string_view> calls_on(std::string_view text, std::string_view word) {
  std::vector<std::string_view> calls;
  const auto is_in_name = [](char c) { return syntax::is_word_byte(c) || c == '.'; };
  for (size_t at = search(text, word); at != std::string_view::npos;
       at = search(text, word, at + 1)) {
    size_t end = at + word.size();
    if ((at > 0 && is_in_name(text[at - 1])) ||
        (end < text.size() && syntax::is_word_byte(text[end])))
      continue;
    while (end < text.size() && is_in_name(text[end])) ++end;
    const size_t next = text.find_first_not_of(" \t", end);
    const std::string_view call = text.substr(at, end - at);
    if (next != std::string_view::npos && text[next] == '(' && std::ranges::count(calls, call) == 0)
      calls.push_back(call);
  }
  return calls;
}

}  // namespace

std::vector<std::string> Exporters::used_by(const SourceFile& source) {
  const ReadLog unlogged;
  std::vector<std::string> used;
  File& file = graph_.file(source.path());
  for (const eval::ImportLine& line : graph_.outline(file).imports) {
    const std::vector<File*> imported = graph_.imports(file, line);
    if (imported.empty() || !project_.is_dependency(eval::ImportGraph::path_of(*imported.back())))
      continue;
    for (const auto& [name, bound] : line.names) {
      for (const std::string_view call : calls_on(source.text(), bound)) {
        const std::string_view rest = call.substr(std::min(bound.size() + 1, call.size()));
        if (std::ranges::count(used, call) == 0 && leads_to_exporter(file, line, name, rest, 0))
          used.emplace_back(call);
      }
    }
  }
  return used;
}

bool Exporters::leads_to_exporter(File& importer, const eval::ImportLine& line,
                                  std::string_view name, std::string_view rest, int depth) {
  // `import a.b` binds `a`, and `import a.b as c` the whole of it.
  const bool binds_package =
      name.empty() && line.names.front().bound == eval::package_of(line.module);
  const std::vector<File*> files = graph_.imports(
      importer, {line.level, binds_package ? std::string(line.names.front().bound) : line.module});
  const std::string names = name.empty() || rest.empty()
                                ? std::string(name.empty() ? rest : name)
                                : std::string(name).append(".").append(rest);
  return !files.empty() && !names.empty() && is_exporter(*files.back(), names, depth + 1);
}

bool Exporters::is_exporter(File& file, std::string_view names, int depth) {
  constexpr int most_reexports = 6;
  if (depth > most_reexports) return false;
  const std::string& path = eval::ImportGraph::path_of(file);
  return answers_.get(path + '\n' + std::string(names), [&] {
    const std::string_view first = eval::package_of(names);
    const std::string_view rest = names.substr(std::min(first.size() + 1, names.size()));
    if (rest.empty() && defined_in(file).contains(first)) return true;
    for (const eval::ImportLine& line : graph_.outline(file).imports) {
      const auto bound = std::ranges::find(line.names, first, &eval::ImportLine::Name::bound);
      const bool is_submodule = line.level == 1 && line.module.empty();
      if (bound != line.names.end() && !line.is_in_function && !is_submodule)
        return leads_to_exporter(file, line, bound->name, rest, depth);
    }
    const std::vector<File*> child = path.ends_with("/__init__.py") && !rest.empty()
                                         ? graph_.imports(file, {1, std::string(first)})
                                         : std::vector<File*>{};
    return !child.empty() && child.back() != &file && is_exporter(*child.back(), rest, depth + 1);
  });
}

const std::set<std::string, std::less<>>& Exporters::defined_in(File& file) {
  const std::string& path = eval::ImportGraph::path_of(file);
  return defined_.get(path, [&] {
    std::set<std::string, std::less<>> names;
    const SourceFile* const source = project_.source(path);
    const syntax::Tree* const tree =
        source && may_call_compiler(source->text()) ? project_.tree(path) : nullptr;
    std::vector<Site> sites = tree ? compiler_sites(*tree, {}, {}) : std::vector<Site>{};
    std::erase_if(
        sites, [](const Site& site) { return !site.is_certain || site.kind != Site::Kind::Call; });
    // A function that calls one of these is one too.
    while (!sites.empty()) {
      const Site site = std::move(sites.back());
      sites.pop_back();
      const auto* const function =
          site.enclosing.empty() ? nullptr : site.enclosing.front()->as<ast::FunctionDef>();
      if (function && names.emplace(function->name.text).second)
        std::ranges::move(call_sites(*tree, function->name.text, true), std::back_inserter(sites));
    }
    return names;
  });
}

}  // namespace scriptlint::judging
