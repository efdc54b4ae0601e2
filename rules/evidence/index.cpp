#include "rules/evidence/index.h"

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/project/project.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::rules {
namespace {

using namespace ast;

void bind_target(const Expr* target, BoundNames& bound) {
  if (target == nullptr) return;
  walk(*target, {.expression = [&](const Expr& part) {
    if (part.is<Name>()) bound.others.insert(part.to<Name>().id);
    return !part.is<Attribute>() && !part.is<Subscript>();
  }});
}

void bind_imports(std::span<const ImportedName> names, BoundNames& bound) {
  for (const ImportedName& name : names) bound.imported.insert(eval::name_bound_by(name));
}

/// Says whether the statement's parts are in the same scope.
bool bind_statement(const Stmt& statement, BoundNames& bound) {
  if (const auto* node = statement.as<Assign>()) {
    for (const Expr* target : node->targets) bind_target(target, bound);
  }
  if (const auto* node = statement.as<With>()) {
    for (const With::Item& item : node->items) bind_target(item.target, bound);
  }
  if (const auto* node = statement.as<Try>()) {
    for (const Try::Handler& handler : node->handlers) bound.others.insert(handler.name.text);
  }
  if (const auto* node = statement.as<AnnAssign>()) bind_target(node->target, bound);
  if (const auto* node = statement.as<AugAssign>()) bind_target(node->target, bound);
  if (const auto* node = statement.as<For>()) bind_target(node->target, bound);
  if (const auto* node = statement.as<Import>()) bind_imports(node->names, bound);
  if (const auto* node = statement.as<ImportFrom>()) bind_imports(node->names, bound);
  if (const auto* node = statement.as<TypeAlias>()) bound.others.insert(node->name.text);
  if (const auto* node = statement.as<FunctionDef>()) bound.others.insert(node->name.text);
  if (const auto* node = statement.as<ClassDef>()) bound.others.insert(node->name.text);
  return !statement.is<FunctionDef>() && !statement.is<ClassDef>();
}

std::string_view name_spelt_by(const Expr& expression) {
  if (const auto* name = expression.as<Name>()) return name->id;
  if (const auto* attribute = expression.as<Attribute>()) return attribute->name.text;
  const auto* string = expression.as<StringLiteral>();
  return string && string->value.find(' ') == std::string_view::npos ? string->value : "";
}

}  // namespace

BoundNames names_bound_in(Block block) {
  BoundNames bound;
  walk(block, {[&](const Stmt& statement) { return bind_statement(statement, bound); },
               [&](const Expr& expression) {
                 if (const auto* node = expression.as<Walrus>()) bind_target(node->target, bound);
                 return true;
               }});
  return bound;
}

FileIndex index_file(const syntax::Tree& tree) {
  FileIndex index{.globals = names_bound_in(tree.body)};
  const auto note_statement = [&](const Stmt& statement) {
    if (const auto* type = statement.as<ClassDef>()) index.classes.push_back(type);
    if (const auto* declared = statement.as<Global>()) {
      for (const Identifier& name : declared->names) index.globals.others.insert(name.text);
    }
    return true;
  };
  const auto note_use = [&](const Expr& expression) {
    const std::string_view name = name_spelt_by(expression);
    if (!name.empty()) index.uses[std::string(name)].push_back(&expression);
    return true;
  };
  walk(tree.body, {note_statement, note_use});

  const auto note_import = [&](const Stmt& statement) {
    if (statement.is<Import>() || statement.is<ImportFrom>()) index.imports.push_back(&statement);
    return !statement.is<FunctionDef>() && !statement.is<ClassDef>();
  };
  walk(tree.body, {note_import, [](const Expr&) { return false; }});
  return index;
}

const FileIndex& Index::of(const syntax::Tree& tree) {
  return files_.get(tree.file->path(), [&] { return index_file(tree); });
}

const std::vector<const Expr*>& Index::uses_of(std::string_view name) {
  return uses_.get(name, [&] {
    std::vector<const Expr*> found;
    std::call_once(is_listed_, [&] {
      listed_ = std::vector<ListedFile>(project_.files().size());
      for (size_t at = 0; at < listed_.size(); ++at)
        listed_[at].source = project_.source(project_.files()[at]);
    });
    for (ListedFile& file : listed_) {
      if (!file.index) {
        if (!file.source || search(file.source->text(), name) == std::string_view::npos) continue;
        const syntax::Tree* tree = project_.tree(file.source->path());
        if (!tree) continue;
        file.index = &of(*tree);
      }
      const auto& uses = file.index.load()->uses;
      if (const auto own = uses.find(name); own != uses.end()) {
        found.insert(found.end(), own->second.begin(), own->second.end());
      }
    }
    return found;
  });
}

std::vector<const Expr*> Index::uses_from(const SourceFile& home, std::string_view name) {
  const std::string_view package = eval::package_of(project_.module_name(home.path()));
  const auto& own = project_.find_top_level(package, home.path());
  std::vector<const Expr*> found;
  const SourceFile* file = &home;
  bool sees_home = true;
  for (const Expr* use : uses_of(name)) {
    if (use->span.file != file) {
      file = use->span.file;
      const auto& seen = project_.find_top_level(package, file->path());
      sees_home = file == &home || !own || !seen || seen->file == own->file;
    }
    if (sees_home) found.push_back(use);
  }
  return found;
}

std::vector<const ClassDef*> Index::subclasses_of(const ClassDef& type) {
  std::vector<const ClassDef*> found;
  for (const Expr* use : uses_from(*type.span.file, type.name.text)) {
    const auto& classes = of(*project_.tree(use->span.file->path())).classes;
    const auto next = std::ranges::upper_bound(
        classes, use->span.begin, {}, [](const ClassDef* each) { return each->span.begin; });
    if (next == classes.begin()) continue;
    const ClassDef* heir = *(next - 1);
    if (heir != &type && std::ranges::count(heir->bases, use) > 0) found.push_back(heir);
  }
  return found;
}

}  // namespace scriptlint::rules
