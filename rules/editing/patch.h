#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/types/type.h"
#include "rules/editing/site.h"

namespace scriptlint::rules::fixes {

/// An item of a list of arguments, parameters or imports, with the comma that sets it apart.
Span item_with_comma(Span item);

/// The lines that hold the span, with the last one's end. Nowhere if other code shares them.
Span whole_lines(Span span);

/// The span's text after edits that lie inside it.
std::string text_after(Span span, std::vector<Edit> edits);

/// The text of a function's one expression, with the call's arguments in place of its parameters.
/// Empty if that would evaluate an argument with effects other than once.
std::optional<std::string> inlined(const ast::Expr& body,
                                   std::span<const ast::Parameter> parameters,
                                   const ast::Call& call);

/// Whether a string in the block spans lines, so that indenting the block would change its text.
bool has_long_string(ast::Block block);

/// Gathers the edits of one fix in one file, and the imports that they need. A step that cannot be
/// done cleanly spoils the patch, which then gives no fix, so callers need not check each step.
class Patch {
 public:
  explicit Patch(const Site& site) : site_(site), is_spoilt_(site.tree == nullptr) {}

  /// Spoils the patch if a comment would be lost.
  Patch& replace(Span span, std::string text);
  Patch& before(Span span, std::string text);
  Patch& after(Span span, std::string text);
  /// Puts the span in a call of `function`, which is a builtin unless it has a dot.
  Patch& wrap(Span span, std::string_view function);
  /// Adds a last argument to a call that has some.
  Patch& add_argument(const ast::Call& call, std::string_view text);
  Patch& make_optional(Span annotation);

  /// Adds a line above a statement that starts its own line, and indents it alike.
  Patch& line_before(const ast::Stmt& statement, std::string_view line);
  /// Adds lines below a statement. Each leading tab in `lines` stands for one more level.
  Patch& lines_after(const ast::Stmt& statement, const std::vector<std::string>& lines);
  /// Puts a block under a new header, such as "if i < n:".
  Patch& nest(ast::Block block, std::string_view header);
  /// Adds a line to a class's body, among its first declarations. Spoils the patch if an
  /// annotation there would mean more than a type, as it does in a dataclass.
  Patch& declare(const ast::ClassDef& type, std::string_view line);
  /// Adds a method below the one that holds the site, with a tab in `lines` for each level.
  Patch& add_method(const std::vector<std::string>& lines);
  /// Adds a line to the `__init__` of the site's class: at its end, or else after it calls its
  /// base's.
  Patch& add_to_init(const std::string& line, bool is_last);
  /// The same for `self.name = value`, unless an earlier fix has added it. Spoils the patch if the
  /// class sets that attribute to anything else.
  Patch& keep_in_init(std::string_view name, std::string_view value, bool is_last);
  Patch& remove_statement(const ast::Stmt& statement);
  /// With its decorators and the blank lines above it. It must not be the first in its class.
  Patch& remove_method(const ast::FunctionDef& function);
  /// Takes an item out of a list of arguments or parameters, with its comma.
  Patch& remove_item(Span item);

  /// How the site spells a name of `torch`, `math` or `typing`, which is imported if need be.
  std::string name(std::string_view dotted_name);
  /// The name of a builtin. Spoils the patch if it means something else at the site.
  std::string builtin(std::string_view name);
  /// The sequence's text as a list, to which `+` can join another.
  std::string listed(const ast::Expr& sequence);
  /// The annotation for a type.
  std::string annotation(const Type& type);

  /// See `Fix::is_safe`.
  MaybeFix safe(std::string title) { return finish(std::move(title), true); }
  MaybeFix unsafe(std::string title) { return finish(std::move(title), false); }
  MaybeFix finish(std::string title, bool is_safe);

  /// What stands before a statement on its line. Spoils the patch if that is not blank.
  std::string indentation(const ast::Stmt& statement);
  /// One level of indentation, as the code around the site has it.
  std::string step();

 private:
  const Site& site_;
  bool is_spoilt_;
  std::vector<Edit> edits_;
  std::set<std::string> modules_;
  std::set<std::string> typing_names_;
};

/// Whether a decorator, a metaclass or a base makes fields of the annotations in the class's body.
bool reads_annotations(const Site& site, const ast::ClassDef& type);

}  // namespace scriptlint::rules::fixes
