#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/syntax/parse.h"

/// The places in a syntax tree that evaluation should reach.
namespace scriptlint::judging {

struct Site {
  enum class Kind : uint8_t {
    Call,
    Decorator,
    /// The compiler is named without being called, as in a table of exporters.
    Mention,
    /// A subclass of `torch.jit.ScriptModule`, which compiles whenever it is constructed.
    ScriptModule,
  };

  Kind kind = Kind::Call;
  /// The call, the decorator or the class's header.
  Span span;
  /// The definitions that it stands in, outermost first. A `ScriptModule`'s last is itself.
  std::vector<const ast::Stmt*> enclosing;
  /// What it is given, as written.
  std::string subject;
  /// False when only evaluation can tell whether it leads to a compiler.
  bool is_certain = false;
  /// Null for what is no `Call`.
  const ast::Call* call = nullptr;
  eval::CompilerCall::Stage stage = eval::CompilerCall::Stage::Script;
};

/// The project's own names for a compiler call or its module, each with torch's name for that.
using CompilerAliases = std::map<std::string, std::string, std::less<>>;

/// The names that a file adds to those that are known. Other files may import them.
CompilerAliases compiler_aliases(const syntax::Tree& tree, const CompilerAliases& known);

/// `exporters` are the file's names for the functions of installed packages that call a compiler.
std::vector<Site> compiler_sites(const syntax::Tree& tree, const CompilerAliases& aliases,
                                 const std::vector<std::string>& exporters);

/// A file's calls of TVM's TensorFlow importer. In a file with none, its last call that writes out
/// a graph.
std::vector<Site> graph_sites(const syntax::Tree& tree);

/// The calls of anything that may be called `name`, as a decorator too. With `is_defined_here`
/// false, a plain name counts only if the file imports it.
std::vector<Site> call_sites(const syntax::Tree& tree, std::string_view name, bool is_defined_here);

/// Whether a file uses anything called `name` as a value, as in `Thread(target=name)`.
bool hands_on(const syntax::Tree& tree, std::string_view name);

/// Whether a call of the function may give one of its parameters another value than its default.
bool may_replace_default(const Site& caller, const ast::FunctionDef& function, bool is_method);

/// Whether a file has a class with a base that may be called `name`.
bool may_derive_from(const syntax::Tree& tree, std::string_view name);

/// The classes that a file's body defines, under `if` and `try` too.
std::vector<const ast::ClassDef*> top_level_classes(const syntax::Tree& tree);

}  // namespace scriptlint::judging
