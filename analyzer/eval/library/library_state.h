#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/source/flat_map.h"

namespace scriptlint::eval {

struct Compiled;
struct GraphValue;
struct Operator;

/// A call from Python into compiled or traced code.
struct CompiledCall {
  /// That of the call stack when it began.
  size_t depth = 0;
  bool is_script = false;
  /// Where the code has called `torch.jit.is_scripting`.
  std::vector<Span> mode_tests;
};

/// A file or buffer that a compiled module was written to.
struct SavedFile {
  Value name = nullptr;
  /// Null once something else has replaced it.
  Value module = nullptr;
  /// Otherwise it holds only the module's state dict.
  bool is_archive = false;
  Span saved_at;
};

/// What the models of libraries keep for one interpreter.
struct LibraryState {
  /// By dotted name. Null for a name that does not exist.
  NameMap<Value> values;
  /// The models that have no name in Python, by their names in our table.
  NameMap<Value> unnamed_models;
  NameMap<Class*> classes;
  /// The class whose body has run, and that its metaclass has yet to pass to `type.__new__`.
  Class* unfinished_class = nullptr;
  /// The schemas that the program has given to `torch.library`.
  std::vector<Signature> defined_operators;
  /// Null for a name that is no builtin.
  NameMap<Value> builtins;
  /// The `External` of each of our models that has been asked for.
  FlatMap<const void*, Value> handlers;
  /// By the `External` or the layer that is called.
  FlatMap<const void*, std::shared_ptr<const Operator>> operators;
  /// A dict of the environment variables that the program itself has set. Null until it is needed.
  Value environment = nullptr;
  /// The globals of the stand-ins that have run, by file.
  NameMap<Scope*> stand_ins;
  /// What `_host.once` has worked out, by function and arguments.
  NameMap<Value> results;

  /// The file that runs as `__main__`, if any. Relative paths are also sought beside it.
  std::string main_script;
  /// The words after the script's name, if the user has said how it is run.
  std::optional<std::vector<std::string>> command_line;
  /// Every file or folder that was read, listed or looked for, as an absolute path.
  std::set<std::string> files_read;
  /// `sys.argv`, for each script and command line.
  std::map<std::pair<std::string, std::optional<std::vector<std::string>>>, List*> argument_lists;
  /// The project's, with links resolved. Empty until they are needed.
  std::vector<std::string> readable_folders;
  // Each of these three is null until the program changes it.
  /// The text of each file by its path. Nothing is written to the disk.
  Dict* files_written = nullptr;
  /// What was put in `sys.modules`.
  Dict* registered_modules = nullptr;
  Value working_folder = nullptr;
  /// The syntax of what `exec` has run, which values point into.
  std::vector<std::shared_ptr<const void>> parsed_texts;

  /// Some code has told `copyreg` how to pickle a class, which may be one of torch's.
  bool has_reducers = false;
  /// Some code has switched autograd off or on for good.
  bool may_lack_gradients = false;
  /// Some code has told torch's distributions not to check their arguments.
  bool may_skip_validation = false;

  std::function<void(const CompilerCall&)> on_compiler_call;
  /// The roots of what imports have scripted or traced. A run's own are in its `Path`.
  std::vector<Instance*> compiled_by_imports;
  /// See torch/compiled.h.
  std::unordered_map<const Object*, std::shared_ptr<Compiled>> compiled_records;
  /// Null while Python's own code runs.
  CompiledCall* compiled_call = nullptr;
  std::vector<SavedFile> saved_files;
  /// For a tensor or an array: all that may share its memory, where the numbers of one are known.
  std::unordered_map<Value, std::shared_ptr<std::vector<Value>>> memory_sharers;
  /// Those that were registered with `persistent=False`, by module and name.
  std::set<std::pair<const Object*, std::string>> transient_buffers;
  /// All that has been done so far with TensorFlow or TVM, and with what they gave.
  std::vector<const GraphValue*> graph_calls;
};

}  // namespace scriptlint::eval
