#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/types/type.h"
#include "rules/fixes/site.h"

namespace scriptlint::rules::fixes {

/// Gathers the edits of one fix in one file, and the imports that they need. A step that cannot be
/// done cleanly spoils the patch, which then gives no fix, so callers need not check each step.
class Patch {
 public:
  explicit Patch(const Site& site) : site_(site), is_spoilt_(site.tree == nullptr) {}

  /// Spoils the patch if a comment would be lost.
  Patch& replace(Span span, std::string text);
  Patch& before(Span span, std::string text);
  Patch& after(Span span, std::string text);
  Patch& wrap(Span span, std::string_view function);
  Patch& make_optional(Span annotation);

  /// Adds a line above a statement that starts its own line, and indents it alike.
  Patch& line_before(const ast::Stmt& statement, std::string_view line);
  /// Adds lines below a statement. A leading tab in `lines` stands for one more level.
  Patch& lines_after(const ast::Stmt& statement, const std::vector<std::string>& lines);
  /// Puts a block under a new header, such as "if i < n:".
  Patch& nest(ast::Block block, std::string_view header);
  /// Adds a line to a class's body, among its first declarations.
  Patch& declare(const ast::ClassDef& type, std::string_view line);
  /// Takes an item out of a list of arguments or parameters, with its comma.
  Patch& remove_item(Span item);

  /// How the site spells a name of `torch`, `math` or `typing`, which is imported if need be.
  std::string name(std::string_view dotted_name);
  /// The annotation for a type.
  std::string annotation(const Type& type);

  /// For a patch that never changes what the model computes in Python.
  MaybeFix safe(std::string title) { return finish(std::move(title), true); }
  MaybeFix unsafe(std::string title) { return finish(std::move(title), false); }
  MaybeFix finish(std::string title, bool is_safe);

 private:
  /// What stands before a statement on its line. Spoils the patch if that is not blank.
  std::string indentation(const ast::Stmt& statement);
  /// One level of indentation, as the code around the site has it.
  std::string step();

  const Site& site_;
  bool is_spoilt_;
  std::vector<Edit> edits_;
  std::set<std::string> modules_;
  std::set<std::string> typing_names_;
};

}  // namespace scriptlint::rules::fixes
