#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "analyzer/source/memo.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint {
class Project;
}

namespace scriptlint::rules {

/// The names that a block binds in its own scope, by any statement or expression.
struct BoundNames {
  std::set<std::string_view> imported;
  std::set<std::string_view> others;
};

BoundNames names_bound_in(ast::Block block);

/// What one walk over a file tells of its names.
struct FileIndex {
  /// Each variable, attribute and string that spells a name, in source order.
  NameMap<std::vector<const ast::Expr*>> uses;
  /// At the top level, or from a function that declares them `global`.
  BoundNames globals;
  /// Those outside any function or class, under `if` and `try` too.
  std::vector<const ast::Stmt*> imports;
  std::vector<const ast::ClassDef*> classes;
};

FileIndex index_file(const syntax::Tree& tree);

struct KnownCall {
  const ast::Call* call = nullptr;
  /// The positional arguments that the function gets: after `f` in `partial(f, x)`.
  ast::Exprs arguments;
};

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
  Memo<std::vector<KnownCall>>& calls() { return calls_; }

 private:
  struct ListedFile {
    const SourceFile* source = nullptr;
    /// Once it is set, the text need not be searched.
    std::atomic<const FileIndex*> index = nullptr;
  };

  const Project& project_;
  std::once_flag is_listed_;
  std::vector<ListedFile> listed_;
  Memo<std::vector<KnownCall>> calls_;
  Memo<FileIndex> files_;
  Memo<std::vector<const ast::Expr*>> uses_;
};

}  // namespace scriptlint::rules
