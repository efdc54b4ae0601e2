#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scriptlint::syntax {

enum class TokenKind : uint8_t {
  Name,
  Keyword,
  /// `None`, `True` or `False`.
  Constant,
  Ellipsis,
  Number,
  String,
  Operator,
  Comma,
  Colon,
  Dot,
  Open,
  Close,

  // Layout. These are empty, and stand at the end of the token before them.
  Newline,
  /// Takes the place of the `Newline` after a compound statement's colon.
  Indent,
  Dedent,

  // An f-string is `FStringStart (FStringText | field)* FStringEnd`, and a field is
  // `FieldStart tokens... FieldValueEnd FieldConversion? (FieldFormat parts...)? FieldEnd`.
  FStringStart,
  FStringText,
  FStringEnd,
  FieldStart,
  /// The `=` of `{x=}` with the space after it; otherwise empty.
  FieldValueEnd,
  FieldConversion,
  FieldFormat,
  FieldEnd,

  /// Stands before the first token and after the last, so that every token has neighbours.
  Edge,
};

constexpr bool ends_line(TokenKind kind) {
  using enum TokenKind;
  return kind == Newline || kind == Indent || kind == Dedent || kind == Edge;
}

struct Token {
  uint32_t begin = 0;
  uint32_t end = 0;
  TokenKind kind = TokenKind::Edge;
  /// Hidden from the grammar (see skeleton.h), and not yet given a place in the tree.
  bool is_unclaimed = false;
};

struct Tokens {
  std::string_view source;
  std::vector<Token> list;
  /// Only their ranges mean anything.
  std::vector<Token> comments;

  TokenKind kind(uint32_t index) const { return list[index].kind; }
  std::string_view text(uint32_t index) const {
    return {source.data() + list[index].begin, list[index].end - list[index].begin};
  }
};

/// Thrown by any stage of parsing, and caught by `parse`.
struct Refusal {
  std::string message;
  uint32_t begin = 0;
  uint32_t end = 0;
  bool is_over_limit = false;
};

/// "unexpected `x`", at that token.
Refusal unexpected(const Tokens& tokens, uint32_t index);

enum class Input : uint8_t {
  File,
  /// As if in parentheses: indentation and line ends mean nothing.
  Expression,
};

/// Splits UTF-8 text with LF line ends by CPython's rules, and checks its brackets and indentation.
Tokens tokenize(std::string_view source, Input input);

}  // namespace scriptlint::syntax
