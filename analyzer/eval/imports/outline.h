#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/syntax/ast.h"

/// One quick pass over a file's text, to tell which files need not be parsed. It may see an import
/// or an action too many, but none too few.
namespace scriptlint::eval {

struct ImportLine {
  struct Name {
    std::string_view name;
    /// The name that it binds.
    std::string_view bound;
  };
  /// The number of leading dots.
  int level = 0;
  /// After `from`, or the whole of what `import` names.
  std::string module;
  /// For `import a.b`, one whose `name` is empty.
  std::vector<Name> names;
  bool is_in_function = false;
  /// It stands under an `if`, a `try` or the like.
  bool is_conditional = false;
};

struct Outline {
  std::vector<ImportLine> imports;
  /// The other code that runs when the file is imported, in lower case and without comments.
  std::string top_level;
  /// The parts of that code that may be a call as a statement, a decorator with arguments, or a
  /// store into an attribute or an item. Each runs to the end of its logical line.
  std::vector<std::string_view> actions;
};

Outline outline_of(std::string_view source);
/// The same for one import statement, but without the names that it binds.
std::vector<ImportLine> lines_of(const ast::Stmt& statement);

std::string lower_case(std::string_view text);

}  // namespace scriptlint::eval
