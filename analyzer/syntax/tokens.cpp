#include "analyzer/syntax/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzer/syntax/limits.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

/// The width of a line's indentation, with tabs worth 8 and worth 1. Python wants both to agree.
struct Indentation {
  uint32_t wide = 0;
  uint32_t narrow = 0;
};

class Tokenizer {
 public:
  Tokenizer(std::string_view source, Input input)
      : source_(source), size_(static_cast<uint32_t>(source.size())), input_(input) {
    tokens_.source = source;
    tokens_.list.reserve(std::min(source.size() / 5, max_file_tokens) + 8);
    tokens_.list.emplace_back();
  }

  Tokens run() && {
    while (skip_space()) read_token();
    if (!brackets_.empty()) refuse_unclosed();
    if (tokens_.list.size() > 1) start_line({}, size_);
    mark(TokenKind::Edge);
    return std::move(tokens_);
  }

 private:
  char peek(uint32_t ahead = 0) const { return at_ + ahead < size_ ? source_[at_ + ahead] : '\0'; }
  bool looking_at(std::string_view text) const { return source_.substr(at_).starts_with(text); }
  uint32_t find(char c, uint32_t from) const {
    return static_cast<uint32_t>(std::min(source_.find(c, from), source_.size()));
  }

  void take(TokenKind kind, uint32_t end) {
    if (tokens_.list.size() > max_file_tokens) {
      throw Refusal{fmt::format("the file has more than {} tokens", max_file_tokens), at_, end,
                    true};
    }
    tokens_.list.push_back({at_, end, kind});
    at_ = end;
  }

  void mark(TokenKind kind) {
    const uint32_t place = tokens_.list.back().end;
    tokens_.list.push_back({place, place, kind});
  }

  // Layout

  /// Moves to the next token, if there is one, and marks the layout that comes before it.
  bool skip_space() {
    bool is_new_line = at_ == 0;
    uint32_t line_start = at_;
    for (; at_ < size_; ++at_) {
      const char c = source_[at_];
      if (c == ' ' || c == '\t' || c == '\f') continue;
      if (c == '\n') {
        is_new_line = true;
        line_start = at_ + 1;
      } else if (c == '#') {
        tokens_.comments.push_back({at_, find('\n', at_)});
        at_ = tokens_.comments.back().end - 1;
      } else if (c == '\\') {
        if (peek(1) != '\n' || at_ + 2 == size_) {
          throw Refusal{"a `\\` outside a string must join two lines", at_, at_ + 1};
        }
        ++at_;
      } else {
        if (is_new_line && brackets_.empty() && input_ == Input::File) {
          start_line(measure(line_start), at_);
        }
        return true;
      }
    }
    return false;
  }

  Indentation measure(uint32_t line_start) const {
    Indentation width;
    for (const char c : source_.substr(line_start, at_ - line_start)) {
      if (c == '\\' && width.wide > 0) break;
      if (c == ' ') width = {width.wide + 1, width.narrow + 1};
      if (c == '\t') width = {width.wide / 8 * 8 + 8, width.narrow + 1};
      if (c == '\f') width = {};
    }
    return width;
  }

  void start_line(Indentation width, uint32_t place) {
    const Token previous = tokens_.list.back();
    const auto refuse = [&](const char* message) {
      throw Refusal{message, place, std::min(place + 1, size_)};
    };
    const char* const mixed_tabs = "the indentation mixes tabs and spaces inconsistently";

    if (previous.kind == TokenKind::Colon) {
      if (width.wide <= indents_.back().wide) {
        throw Refusal{"expected an indented block after this `:`", previous.begin, previous.end};
      }
      if (width.narrow <= indents_.back().narrow) refuse(mixed_tabs);
      if (indents_.size() > max_indent_depth) {
        throw Refusal{fmt::format("blocks are nested more than {} deep", max_indent_depth), place,
                      place + 1, true};
      }
      indents_.push_back(width);
      mark(TokenKind::Indent);
      return;
    }

    if (width.wide > indents_.back().wide) {
      if (opens_block()) throw Refusal{"expected `:`", previous.end, previous.end};
      refuse("unexpected indent");
    }
    if (previous.kind != TokenKind::Edge) mark(TokenKind::Newline);
    while (width.wide < indents_.back().wide) {
      indents_.pop_back();
      mark(TokenKind::Dedent);
    }
    if (width.wide != indents_.back().wide) refuse("the indentation matches no outer block");
    if (width.narrow != indents_.back().narrow) refuse(mixed_tabs);
  }

  /// Whether the line just read starts as a compound statement does.
  bool opens_block() const {
    auto first = static_cast<uint32_t>(tokens_.list.size());
    while (!ends_line(tokens_.kind(first - 1))) --first;
    if (first == tokens_.list.size()) return false;
    const auto openers = {"async",   "class", "def", "elif", "else",  "except",
                          "finally", "for",   "if",  "try",  "while", "with"};
    return std::ranges::find(openers, tokens_.text(first)) != openers.end();
  }

  // Brackets

  void open(TokenKind kind) {
    if (brackets_.size() == max_bracket_depth) {
      throw Refusal{fmt::format("brackets are nested more than {} deep", max_bracket_depth), at_,
                    at_ + 1, true};
    }
    brackets_.push_back(at_);
    take(kind, at_ + 1);
  }

  void close(TokenKind kind) {
    const char closer = peek();
    if (brackets_.empty()) throw Refusal{fmt::format("unmatched `{}`", closer), at_, at_ + 1};
    const char opener = source_[brackets_.back()];
    if (closer != (opener == '(' ? ')' : opener == '[' ? ']' : '}')) {
      throw Refusal{fmt::format("`{}` does not match the open `{}`", closer, opener), at_, at_ + 1};
    }
    brackets_.pop_back();
    take(kind, at_ + 1);
  }

  [[noreturn]] void refuse_unclosed() const {
    const uint32_t place = brackets_.back();
    throw Refusal{fmt::format("this `{}` is never closed", source_[place]), place, place + 1};
  }

  // Tokens

  void read_token() {
    const char c = source_[at_];
    switch (c) {
      case '(':
      case '[':
      case '{':
        return open(TokenKind::Open);
      case ')':
      case ']':
      case '}':
        return close(TokenKind::Close);
      case ',':
        return take(TokenKind::Comma, at_ + 1);
      case '"':
      case '\'':
        return read_string();
      case '.':
        if (is_digit(peek(1))) return take(TokenKind::Number, end_of_number(source_, at_));
        return looking_at("...") ? take(TokenKind::Ellipsis, at_ + 3)
                                 : take(TokenKind::Dot, at_ + 1);
      default:
        if (c == ':' && peek(1) != '=') return take(TokenKind::Colon, at_ + 1);
        if (is_digit(c)) return take(TokenKind::Number, end_of_number(source_, at_));
        if (is_word_byte(c)) return read_word();
        return take(TokenKind::Operator, end_of_operator(source_, at_));
    }
  }

  void read_word() {
    const uint32_t end = end_of_word(source_, at_);
    const std::string_view word = source_.substr(at_, end - at_);
    const char next = peek(end - at_);
    if ((next == '"' || next == '\'') && is_string_prefix(word)) return read_string();
    take(classify_word(word), end);
  }

  // Strings

  struct OpenString {
    uint32_t begin = 0;
    Quoting quoting;
  };

  [[noreturn]] static void refuse_unterminated(const OpenString& string) {
    throw Refusal{"this string is never closed", string.begin,
                  string.begin + string.quoting.length};
  }

  void read_string() {
    const OpenString string{at_, quoting_of(source_.substr(at_))};
    const std::string_view quotes = string.quoting.quotes;
    const uint32_t body = at_ + string.quoting.length;
    const auto quotes_size = static_cast<uint32_t>(quotes.size());
    if (string.quoting.is_formatted) {
      take(TokenKind::FStringStart, body);
      read_parts(string, false);
      return take(TokenKind::FStringEnd, at_ + quotes_size);
    }

    uint32_t end = find(quotes[0], body);
    while (end < size_ && (is_escaped(end) || !source_.substr(end).starts_with(quotes))) {
      end = find(quotes[0], end + 1);
    }
    if (end == size_) refuse_unterminated(string);
    for (uint32_t at = body; quotes_size == 1 && at < end; ++at) {
      if (source_[at] == '\n' && !is_escaped(at)) refuse_unterminated(string);
    }
    take(TokenKind::String, end + quotes_size);
  }

  bool is_escaped(uint32_t offset) const {
    uint32_t backslashes = 0;
    while (source_[offset - 1 - backslashes] == '\\') ++backslashes;
    return backslashes % 2 == 1;
  }

  /// Reads up to an f-string's closing quotes, or to the `}` that ends a format.
  void read_parts(const OpenString& string, bool in_format) {
    for (;;) {
      const uint32_t end = end_of_text(string, in_format);
      if (end > at_) take(TokenKind::FStringText, end);
      if (peek() != '{') break;
      read_field(string);
    }
    if (peek() == '}' && !in_format) {
      throw Refusal{"a single `}` in an f-string must be written `}}`", at_, at_ + 1};
    }
  }

  uint32_t end_of_text(const OpenString& string, bool in_format) const {
    const Quoting& quoting = string.quoting;
    for (uint32_t end = at_; end < size_; ++end) {
      const std::string_view rest = source_.substr(end);
      const char next = rest.size() > 1 ? rest[1] : '\0';
      if (rest[0] == '{' || rest[0] == '}') {
        if (in_format || next != rest[0]) return end;
        ++end;
      } else if (rest[0] == '\\') {
        if (!quoting.is_raw && rest.starts_with("\\N{")) {
          end = find('}', end);
        } else if (next != '{' && next != '}') {
          ++end;
        }
      } else if (rest[0] == quoting.quotes[0] && rest.starts_with(quoting.quotes)) {
        return end;
      } else if (rest[0] == '\n' && quoting.quotes.size() == 1) {
        break;
      }
    }
    refuse_unterminated(string);
  }

  void read_field(const OpenString& string) {
    open(TokenKind::FieldStart);
    const size_t depth = brackets_.size();
    const auto at_value_end = [&] {
      const char c = peek();
      return brackets_.size() == depth &&
             (c == '}' || c == ':' || ((c == '!' || c == '=') && peek(1) != '='));
    };
    while (skip_space() && !at_value_end()) read_token();
    if (at_ == size_) refuse_unclosed();
    if (tokens_.list.back().kind == TokenKind::FieldStart) {
      throw Refusal{"expected an expression in this f-string field", at_, at_ + 1};
    }

    take(TokenKind::FieldValueEnd, peek() == '=' ? at_ + 1 : at_);
    skip_space();
    tokens_.list.back().end = at_;
    if (peek() == '!') {
      if (peek(1) != 'r' && peek(1) != 's' && peek(1) != 'a') {
        throw Refusal{"expected `!r`, `!s` or `!a`", at_, at_ + 1};
      }
      take(TokenKind::FieldConversion, at_ + 2);
      skip_space();
    }
    if (peek() == ':') {
      take(TokenKind::FieldFormat, at_ + 1);
      read_parts(string, true);
    }
    if (peek() != '}') refuse_unclosed();
    close(TokenKind::FieldEnd);
  }

  std::string_view source_;
  uint32_t size_;
  Input input_;
  uint32_t at_ = 0;
  Tokens tokens_;
  /// The offsets of the brackets that are open.
  std::vector<uint32_t> brackets_;
  std::vector<Indentation> indents_{1};
};

}  // namespace

Refusal unexpected(const Tokens& tokens, uint32_t index) {
  const Token& token = tokens.list[index];
  const auto refusal = [&](std::string_view what) {
    return Refusal{fmt::format("unexpected {}", what), token.begin, token.end};
  };
  switch (token.kind) {
    case TokenKind::Newline:
    case TokenKind::Indent:
      return refusal("end of line");
    case TokenKind::Dedent:
    case TokenKind::Edge:
      return refusal("end of block");
    case TokenKind::String:
    case TokenKind::FStringStart:
      return refusal("string");
    case TokenKind::FieldValueEnd:
      return refusal("end of an f-string field");
    default:
      return refusal(fmt::format("`{}`", tokens.text(index)));
  }
}

Tokens tokenize(std::string_view source, Input input) {
  if (const size_t at = source.find('\0'); at != std::string_view::npos) {
    const auto offset = static_cast<uint32_t>(at);
    throw Refusal{"source code cannot contain null bytes", offset, offset + 1};
  }
  return Tokenizer(source, input).run();
}

}  // namespace scriptlint::syntax
