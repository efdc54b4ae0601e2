#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/syntax/parse.h"

/// The places in a syntax tree that evaluation should reach.
namespace scriptlint::judging {

struct Site {
  enum class Kind : uint8_t {
    Call,
    Decorator,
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
  bool is_export = false;
  /// It hands on a TensorFlow graph.
  bool is_graph = false;
};

/// The names that a file gives to `torch.jit.script`, which other files may import.
std::vector<std::string> compiler_aliases(const syntax::Tree& tree);

std::vector<Site> compiler_sites(const syntax::Tree& tree, const std::vector<std::string>& aliases);

/// A file's calls of TVM's TensorFlow importer. In a file with none, its last call that writes out
/// a graph.
std::vector<Site> graph_sites(const syntax::Tree& tree);

/// The calls of anything called `name`, as a decorator too.
std::vector<Site> call_sites(const syntax::Tree& tree, std::string_view name);

/// The classes that a file's body defines, under `if` and `try` too.
std::vector<const ast::ClassDef*> top_level_classes(const syntax::Tree& tree);

}  // namespace scriptlint::judging
