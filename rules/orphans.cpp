#include "rules/orphans.h"

#include <algorithm>

#include "analyzer/eval/language/scope.h"
#include "analyzer/project/project.h"
#include "analyzer/source/word_list.h"
#include "rules/editing/patch.h"

namespace scriptlint::rules {
namespace {

bool reads_global(const FileIndex& file, std::string_view name) {
  return std::ranges::any_of(file.uses_of(name),
                             [](const ast::Expr* use) { return !use->is<ast::Attribute>(); });
}

/// As in `from net import Variable`, `from net import *` or `net.Variable`.
bool may_be_reexported(const syntax::Tree& tree, std::string_view name, Index& index) {
  const std::string_view module = last_name(index.project().module_name(tree.file->path()));
  return std::ranges::any_of(index.uses_of(name), [&](const ast::Expr* use) {
    if (use->span.file == tree.file) return false;
    if (const auto* member = use->as<ast::Attribute>()) {
      return last_name(member->value->span.text()) == module;
    }
    const FileIndex& other = index.of(*index.project().tree(use->span.file->path()));
    return std::ranges::any_of(other.imports, [&](const ast::Stmt* statement) {
      const auto* from = statement->as<ast::ImportFrom>();
      const auto brings_it = [&](const ast::ImportedName& each) {
        return each.name.text == "*" || each.name.text == name;
      };
      return from && (from->module.empty() || last_name(from->module) == module) &&
             std::ranges::any_of(from->names, brings_it);
    });
  });
}

}  // namespace

std::optional<Fix> remove_orphaned_import(const syntax::Tree& before, const syntax::Tree& after,
                                          Index& index) {
  const FileIndex earlier = index_file(before);
  for (const ast::Stmt* statement : after.body) {
    const auto names = statement->is<ast::Import>()       ? statement->to<ast::Import>().names
                       : statement->is<ast::ImportFrom>() ? statement->to<ast::ImportFrom>().names
                                                          : std::span<const ast::ImportedName>();
    for (const ast::ImportedName& imported : names) {
      const auto& [name, alias] = imported;
      const std::string_view bound = eval::name_bound_by(imported);
      const bool was_needed = reads_global(earlier, bound) || !binds(earlier.imports, bound);
      if (!was_needed || reads_global(index.of(after), bound) ||
          may_be_reexported(after, bound, index)) {
        continue;
      }
      const Span item = alias.text.empty() ? name.span : name.span.through(alias.span);
      const Span removed =
          names.size() > 1 ? fixes::item_with_comma(item) : fixes::whole_lines(statement->span);
      const auto is_lost = [&](Span comment) { return removed.contains(comment); };
      if (removed && std::ranges::none_of(after.comments, is_lost)) {
        return Fix{"remove the import", {{removed, ""}}, true};
      }
    }
  }
  return {};
}

}  // namespace scriptlint::rules
