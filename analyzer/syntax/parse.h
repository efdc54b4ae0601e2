#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/syntax/ast.h"

namespace scriptlint::syntax {

struct SyntaxError {
  std::string message;
  Span span;
  /// The code may be valid, but is past one of the limits in limits.h.
  bool is_over_limit = false;
};

/// A parsed file. Its source must outlive it.
struct Tree {
  const SourceFile* file = nullptr;
  /// A function or statement with an error is a gap in it: see `ast::ImportFrom::is_gap`. Empty
  /// when the errors cannot be fenced in like that.
  ast::Block body;
  /// The same without its functions and classes.
  std::vector<const ast::Stmt*> commands;
  std::vector<Span> comments;
  /// The first in the file, and the others.
  std::optional<SyntaxError> error;
  std::vector<SyntaxError> later_errors;
  /// The text that was read, where that has gaps.
  std::string text_with_gaps;
  std::pmr::monotonic_buffer_resource arena;
};

/// With a `place`, every node has that span.
std::unique_ptr<Tree> parse(const SourceFile& file, std::optional<Span> place = {});

/// An expression that stands inside a string or a comment, such as a quoted annotation.
struct Fragment {
  /// Null when the text is not one valid expression.
  const ast::Expr* expression = nullptr;
  std::string text;
  std::pmr::monotonic_buffer_resource arena;
};

/// Every node of the result has the span `place`.
std::unique_ptr<Fragment> parse_fragment(std::string text, Span place);

}  // namespace scriptlint::syntax
