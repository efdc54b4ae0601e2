#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/syntax/tokens.h"

namespace scriptlint::syntax {

/// Indices of tokens, both included.
struct TokenRange {
  uint32_t first = 0;
  uint32_t last = 0;
};

/// A file respelled for tree-sitter, which is asked only for its structure:
///
///     y = self.fc(x, *rest) + "s"      becomes      a=a(a,a)+0
///
/// Most code then looks alike (see nodes.h), and we avoid the places where the grammar errs:
/// - A dotted name is `a` and a literal is `0`, so `print` and `type` are ordinary names. A name
///   before `[` is `0` too, so that annotations are ordinary expressions.
/// - An f-string is the set of its fields: `{(a),(a),}`.
/// - `&` and `^` change places, since the grammar has their precedences the wrong way round.
/// - A prefix `*` and a leading `name :=` are left out, and the `as` of `with` and `except` is a
///   comma. Lowering claims these tokens where Python allows them; any left over is an error.
/// - Type parameters are left out.
/// - Layout is spelled with the three bytes below.
struct Skeleton {
  static constexpr char newline = '\1';
  static constexpr char indent = '\2';
  static constexpr char dedent = '\3';

  struct Byte {
    /// The tokens that it stands for.
    TokenRange origin;
    /// For a bracket or an indent whose contents are independent items or statements, the offset
    /// where it closes. Otherwise zero.
    uint32_t closer = 0;
  };

  std::string text;
  /// One for each byte of the text, and one for its end.
  std::vector<Byte> bytes;
};

Skeleton outline(Tokens& tokens);

}  // namespace scriptlint::syntax
