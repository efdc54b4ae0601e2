#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "analyzer/eval/imports/outline.h"
#include "analyzer/project/project.h"
#include "analyzer/source/memo.h"

/// Which files import which, going by their outlines. Safe to share between threads. It reads files
/// without noting them in the `ReadLog`.
namespace scriptlint::eval {

class ImportGraph {
 public:
  struct File;
  /// A function at the top of a file that changes one of the file's globals.
  struct Writer {
    std::string_view function;
    std::string_view global;
  };

  explicit ImportGraph(const Project& project);
  ~ImportGraph();

  File& file(const std::string& path);
  static const std::string& path_of(const File& file);
  /// Under the project's root, and not installed there.
  static bool is_first_party(const File& file);
  const Outline& outline(File& file);
  /// Whether the outline's other code holds this text, which is in lower case.
  bool top_level_has(File& file, std::string_view text);
  /// The files that its imports run, the packages on the way included.
  const std::vector<File*>& imports(File& file, bool with_functions = false);
  /// The same for one import of that file.
  std::vector<File*> imports(File& file, const ImportLine& line);
  const std::vector<File*>& imports(File& file, const ast::Stmt& statement);
  /// Whether it may load a module that no import statement names.
  bool may_import_by_value(File& file);
  struct Link {
    File* imported = nullptr;
    bool is_conditional = false;
  };
  /// What the file's body imports, in order.
  const std::vector<Link>& links(File& importer);

  /// Whether importing it may change what another module owns, by its own code or by that of its
  /// imports. Such an import cannot wait until one of its names is needed.
  bool has_side_effects(File& file);
  /// By its own code alone.
  bool patches(File& file);
  const std::vector<Writer>& writers(File& file);

  /// What the edits since the last call have changed of all this.
  enum class Change : uint8_t { None, Outlines, SideEffects };
  /// Must come before `Project::forget`, while no other thread uses the graph.
  void forget(const std::string& path);
  Change take_change();
  /// The name in a `ReadLog` for having searched many files' outlines.
  static inline const std::string outlines = "<outlines>";

 private:
  struct Resolved;
  struct Edited {
    File* file;
    size_t digest;
    bool has_side_effects;
  };

  const Resolved& resolve(const File& importer, const ImportLine& line);
  size_t digest_of(File& file);

  const Project& project_;
  Memo<std::unique_ptr<File>> files_;
  Memo<std::unique_ptr<Resolved>> resolved_;
  std::mutex mutex_;
  std::vector<File*> all_;
  std::vector<Edited> edited_;
};

}  // namespace scriptlint::eval
