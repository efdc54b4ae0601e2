#include "rules/evidence/index.h"

#include <algorithm>
#include <map>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/project/project.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::rules {
namespace {

/// Once for each binding: those that the evaluator lists, and those of `:=`, `except` and `type`.
std::vector<std::string_view> names_in_scope(ast::Block block) {
  std::vector<std::string_view> names;
  for (const ast::Stmt* each : block) {
    for (const std::string_view name : eval::names_bound_by(*each)) names.push_back(name);
  }
  const auto note_statement = [&](const ast::Stmt& statement) {
    if (const auto* alias = statement.as<ast::TypeAlias>()) names.push_back(alias->name.text);
    if (const auto* attempt = statement.as<ast::Try>()) {
      for (const ast::Try::Handler& each : attempt->handlers) names.push_back(each.name.text);
    }
    return !statement.is<ast::FunctionDef>() && !statement.is<ast::ClassDef>();
  };
  const auto note_expression = [&](const ast::Expr& expression) {
    if (const auto* walrus = expression.as<ast::Walrus>()) names.push_back(walrus->target->id);
    return true;
  };
  ast::walk(block, {note_statement, note_expression});
  return names;
}

std::string_view name_spelt_by(const ast::Expr& expression) {
  if (const auto* name = expression.as<ast::Name>()) return name->id;
  if (const auto* attribute = expression.as<ast::Attribute>()) return attribute->name.text;
  const auto* string = expression.as<ast::StringLiteral>();
  return string && string->value.find(' ') == std::string_view::npos ? string->value : "";
}

}  // namespace

bool binds(ast::Block block, std::string_view name) {
  return std::ranges::count(names_in_scope(block), name) > 0;
}

FileIndex index_file(const syntax::Tree& tree) {
  FileIndex index;
  const auto note_statement = [&](const ast::Stmt& statement) {
    if (const auto* type = statement.as<ast::ClassDef>()) index.classes.push_back(type);
    if (const auto* declared = statement.as<ast::Global>()) {
      for (const ast::Identifier& name : declared->names) index.globals.insert(name.text);
    }
    return true;
  };
  std::vector<std::pair<size_t, const ast::Expr*>> uses;
  const auto note_use = [&](const ast::Expr& expression) {
    const HashedName name = name_spelt_by(expression);
    if (name.empty()) return true;
    ++index.ends[name];
    uses.emplace_back(index.ends.position_of(name), &expression);
    return true;
  };
  ast::walk(tree.body, {note_statement, note_use});
  // A counting sort: each count becomes a start, which then moves to the end.
  size_t total = 0;
  for (auto& [name, count] : index.ends) total += std::exchange(count, total);
  index.uses.resize(total);
  for (const auto& [name, use] : uses) index.uses[index.ends.begin()[name].second++] = use;

  const auto note_import = [&](const ast::Stmt& statement) {
    if (statement.is<ast::Import>() || statement.is<ast::ImportFrom>())
      index.imports.push_back(&statement);
    return !statement.is<ast::FunctionDef>() && !statement.is<ast::ClassDef>();
  };
  ast::walk(tree.body, {note_import, [](const ast::Expr&) { return false; }});

  std::map<std::string_view, int> bindings;
  for (const std::string_view name : names_in_scope(tree.body)) ++bindings[name];
  for (const std::string_view name : names_in_scope(index.imports)) --bindings[name];
  for (const auto& [name, count] : bindings) {
    if (count > 0) index.globals.insert(name);
  }
  return index;
}

ast::Exprs FileIndex::uses_of(std::string_view name) const {
  const size_t position = ends.position_of(name);
  if (position == HashIndex::missing) return {};
  const size_t start = position == 0 ? 0 : ends.begin()[position - 1].second;
  return ast::Exprs(uses).subspan(start, ends.begin()[position].second - start);
}

const FileIndex& Index::of(const syntax::Tree& tree) {
  return files_.get(tree.file->path(), [&] { return index_file(tree); });
}

const std::vector<const ast::Expr*>& Index::uses_of(std::string_view name) {
  return uses_.get(name, [&] {
    std::vector<const ast::Expr*> found;
    for (const SourceFile* file : project_.files_with_word(name)) {
      const syntax::Tree* const tree = project_.tree(file->path());
      const ast::Exprs own = tree ? of(*tree).uses_of(name) : ast::Exprs{};
      found.insert(found.end(), own.begin(), own.end());
    }
    return found;
  });
}

std::vector<const ast::Expr*> Index::uses_from(const SourceFile& home, std::string_view name) {
  const std::string_view package = eval::package_of(project_.module_name(home.path()));
  const auto& own = project_.find_top_level(package, home.path());
  std::vector<const ast::Expr*> found;
  const SourceFile* file = &home;
  bool sees_home = true;
  for (const ast::Expr* use : uses_of(name)) {
    if (use->span.file != file) {
      file = use->span.file;
      const auto& seen = project_.find_top_level(package, file->path());
      sees_home = file == &home || !own || !seen || seen->file == own->file;
    }
    if (sees_home) found.push_back(use);
  }
  return found;
}

std::vector<const ast::ClassDef*> Index::subclasses_of(const ast::ClassDef& type) {
  std::vector<const ast::ClassDef*> found;
  for (const ast::Expr* use : uses_from(*type.span.file, type.name.text)) {
    const auto& classes = of(*project_.tree(use->span.file->path())).classes;
    const auto next = std::ranges::upper_bound(
        classes, use->span.begin, {}, [](const ast::ClassDef* each) { return each->span.begin; });
    if (next == classes.begin()) continue;
    const ast::ClassDef* heir = *(next - 1);
    if (heir != &type && std::ranges::count(heir->bases, use) > 0) found.push_back(heir);
  }
  return found;
}

}  // namespace scriptlint::rules
