#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/interpreter.h"
#include "analyzer/project/project.h"

namespace scriptlint::eval {

struct SourceModule;

/// A name's value, or the statement that will give it one when it is first read.
struct Variable {
  Value value = nullptr;
  /// An import, or a statement that was deferred.
  const ast::Stmt* pending = nullptr;
  /// Which of an import's names this is.
  const ast::ImportedName* imported = nullptr;
  /// How many star imports had run when it was bound. Later ones may hide it.
  uint32_t stars_before = 0;

  /// It has a value, which takes no import and no choice to read.
  bool is_ready() const { return value && !pending && !value->is<Unknown>(); }
};

/// A name that was deleted stays, without a value.
using Variables = NameTable<Variable>;

struct Scope {
  enum class Kind : uint8_t { Module, Class, Function, Comprehension };

  Kind kind = Kind::Module;
  Scope* parent = nullptr;
  SourceModule* module = nullptr;
  /// A class body keeps its names in `owner->members` instead.
  Variables variables;
  std::vector<const ast::Global*> declarations;
  /// The innermost class around this code.
  Class* owner = nullptr;
  Function* function = nullptr;
  Value returned = nullptr;
  /// Takes what a generator yields.
  const std::function<void(Value)>* on_yield = nullptr;
  /// The serial number of the first object that was made in it.
  uint32_t serial = 0;
  /// A function or class made here refers to it, so it outlives its call.
  bool is_captured = false;
};

/// A module of the project or of a dependency. Its body runs when one of its names is needed.
struct SourceModule : Module {
  ModuleLocation location;
  bool is_dependency = false;
  bool has_started = false;
  bool has_string_annotations = false;
  /// Why some of its names may be unknown to us.
  std::optional<Doubt> doubt;
  std::vector<const ast::ImportFrom*> star_imports;
  /// The names that are being sought, each with the star import that is being searched for it.
  std::vector<std::pair<std::string_view, size_t>> star_searches;
  /// What `star_import_of` found for a name, and in which star import.
  NameTable<std::pair<Value, size_t>> star_lookups;
  /// The names of its globals in their order, as far as its `__dict__` has needed them.
  std::vector<Value> keys;
};

/// The scope of a call, class body or comprehension, until the end of the block.
class LocalScope {
 public:
  LocalScope(Interpreter& in, Scope::Kind kind, Scope& parent);
  ~LocalScope();
  LocalScope(const LocalScope&) = delete;
  LocalScope& operator=(const LocalScope&) = delete;

  Scope& operator*() const { return *scope_; }
  Scope* operator->() const { return scope_.get(); }

 private:
  Interpreter& in_;
  std::unique_ptr<Scope> scope_;
};

/// Keeps a scope and those around it alive, and gives the one that a closure made there sees.
Scope* capture(Scope& scope);

/// Looks in this scope alone. Null if the name is not bound there.
Value find_local(Interpreter& in, Scope& scope, const HashedName& name);
/// Closures, then globals, then builtins. Null if the name is certainly undefined.
Value find_name(Interpreter& in, Scope& scope, const HashedName& name);

/// What `find_name` would give, if that takes no import and no choice. Otherwise null.
Value ready_value(Interpreter& in, const Scope& scope, const HashedName& name);

/// `name` must outlive the interpreter, as the text of a tree and `Interpreter::intern` do.
void bind_name(Interpreter& in, Scope& scope, const HashedName& name, Value value);
/// Binds a name from outside its scope, as `global` or `module.name = value` does.
void patch_name(Interpreter& in, Scope& scope, std::string_view name, Value value);
void bind_lazily(Scope& scope, std::string_view name, const ast::Stmt& statement,
                 const ast::ImportedName* imported = nullptr);
void unbind_name(Scope& scope, std::string_view name);

/// `__name` within a class is `_Class__name`.
std::string_view mangle(Interpreter& in, const Class& owner, std::string_view name);
inline HashedName mangled(Interpreter& in, const Scope& scope, const HashedName& name) {
  const bool is_private = scope.owner && name.starts_with("__") && !name.ends_with("__");
  return is_private ? HashedName(mangle(in, *scope.owner, name)) : name;
}
inline HashedName mangled(Interpreter& in, const Scope& scope, const ast::Identifier& name) {
  return mangled(in, scope, HashedName(name.text, name.hash));
}

/// The names that a statement may bind in its own scope.
std::vector<std::string_view> names_bound_by(const ast::Stmt& statement);
/// The name that `import a.b` or `import a.b as c` binds.
std::string_view name_bound_by(const ast::ImportedName& imported);

}  // namespace scriptlint::eval
