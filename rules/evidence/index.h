#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "analyzer/source/flat_map.h"
#include "analyzer/source/memo.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint {
class Project;
}

namespace scriptlint::rules {

/// What one walk over a file tells of its names.
struct FileIndex {
  /// Each variable, attribute and string that spells a name, in source order.
  ast::Exprs uses_of(std::string_view name) const;

  /// Those of one name lie together, and end where `ends` says.
  std::vector<const ast::Expr*> uses;
  NameTable<size_t> ends;
  /// Bound at the top level other than by an import, or declared `global` in a function.
  std::set<std::string_view> globals;
  /// Those outside any function or class, under `if` and `try` too.
  std::vector<const ast::Stmt*> imports;
  std::vector<const ast::ClassDef*> classes;
};

/// Whether the block binds the name in its own scope, by any statement or expression.
bool binds(ast::Block block, std::string_view name);

FileIndex index_file(const syntax::Tree& tree);

struct KnownCall {
  const ast::Call* call = nullptr;
  /// The positional arguments that the function gets: after `f` in `partial(f, x)`.
  ast::Exprs arguments;
};

/// Thrown where a function's callers are too many to follow, so that no fix rests on some of them.
struct TooManyCallers {};

/// Finds where a project uses a name, so that a fix can see all the code that it may affect. It
/// learns on demand, and is safe to share between threads.
class Index {
 public:
  explicit Index(const Project& project) : project_(project) {}

  const Project& project() const { return project_; }
  const FileIndex& of(const syntax::Tree& tree);
  /// Across the project's own files.
  const std::vector<const ast::Expr*>& uses_of(std::string_view name);
  /// The same, without the files to which the name of `home`'s package means another package.
  std::vector<const ast::Expr*> uses_from(const SourceFile& home, std::string_view name);
  /// The classes of the project that name this one as a base.
  std::vector<const ast::ClassDef*> subclasses_of(const ast::ClassDef& type);
  /// Kept for `known_calls`, by the place of each function.
  Memo<std::optional<std::vector<KnownCall>>>& calls() { return calls_; }

 private:
  const Project& project_;
  Memo<std::optional<std::vector<KnownCall>>> calls_;
  Memo<FileIndex> files_;
  Memo<std::vector<const ast::Expr*>> uses_;
};

}  // namespace scriptlint::rules
