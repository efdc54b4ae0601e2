#include "analyzer/syntax/skeleton.h"

#include <fmt/core.h>

#include "analyzer/syntax/limits.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

using enum TokenKind;

bool starts_string(TokenKind kind) { return kind == String || kind == FStringStart; }
bool ends_string(TokenKind kind) { return kind == String || kind == FStringEnd; }
bool ends_line(TokenKind kind) {
  return kind == Newline || kind == Indent || kind == Dedent || kind == Edge;
}
bool ends_operand(TokenKind kind) {
  return kind == Name || kind == Close || kind == Number || kind == Constant || kind == Ellipsis ||
         ends_string(kind);
}

class Outliner {
 public:
  Outliner(Tokens& tokens, uint32_t first, Skeleton& skeleton)
      : tokens_(tokens), skeleton_(skeleton), at_(first), line_start_(first) {}

  uint32_t run() {
    const uint32_t first = at_;
    do {
      write_token();
      if (at_ - first > max_statement_tokens) {
        const Token& start = tokens_.list[first];
        throw Refusal{fmt::format("this statement has more than {} tokens", max_statement_tokens),
                      start.begin, start.end, true};
      }
    } while (!at_statement_end());
    return at_;
  }

 private:
  TokenKind kind(int ahead = 0) const { return tokens_.kind(at_ + ahead); }
  std::string_view text(int ahead = 0) const { return tokens_.text(at_ + ahead); }

  bool at_statement_end() const {
    if (at_ != line_start_ || !blocks_.empty()) return false;
    const std::string_view next = text();
    return kind() == Edge || (!follows_decorator_ && next != "else" && next != "elif" &&
                              next != "except" && next != "finally");
  }

  /// Spells the next `count` tokens.
  void write(std::string_view spelling, uint32_t count = 1) {
    if (!skeleton_.text.empty() && would_merge(skeleton_.text.back(), spelling.front())) {
      put(' ', {at_, at_});
    }
    for (const char byte : spelling) put(byte, {at_, at_ + count - 1});
    at_ += count;
  }

  void put(char byte, TokenRange origin) {
    skeleton_.text.push_back(byte);
    skeleton_.origins.push_back(origin);
  }

  bool would_merge(char left, char right) const {
    if (is_word_byte(left)) return is_word_byte(right) || (left == '0' && right == '.');
    if (left == '.') return right == '.' || right == '0';
    return kind() == Operator && (kind(-1) == Operator || left == ':');
  }

  void hide() { tokens_.list[at_++].is_unclaimed = true; }

  void write_token() {
    switch (kind()) {
      case Name:
        return write_name();
      case Keyword:
        return write_keyword();
      case Number:
      case Constant:
        return write("0");
      case Operator:
        return write_operator();
      case String:
      case FStringStart:
      case FStringEnd:
        return write_string();
      case FieldStart:
        return write("(");
      case FieldValueEnd:
        return write("),");
      case FStringText:
      case FieldConversion:
      case FieldFormat:
      case FieldEnd:
        ++at_;
        return;
      case Newline:
      case Indent:
      case Dedent:
        return write_layout();
      default:
        return write(text());
    }
  }

  void write_layout() {
    char marker = Skeleton::newline;
    if (kind() == Indent) {
      marker = Skeleton::indent;
      blocks_.push_back(tokens_.text(line_start_));
    } else if (kind() == Dedent) {
      marker = Skeleton::dedent;
      blocks_.pop_back();
    }
    follows_decorator_ = tokens_.text(line_start_) == "@";
    as_is_comma_ = false;
    write({&marker, 1});
    line_start_ = at_;
  }

  void write_name() {
    if (is_soft_keyword()) {
      tokens_.list[at_].kind = Keyword;
      return write_keyword();
    }
    if (kind(1) == Operator && text(1) == ":=" && kind(-1) != Dot) {
      ++at_;
      return hide();
    }
    int count = 1;
    while (kind(count) == Dot && kind(count + 1) == Name) count += 2;
    const bool is_subscripted = kind(count) == Open && text(count) == "[" && kind(-1) != Dot;
    write(is_subscripted ? "0" : "a", count);
  }

  bool is_soft_keyword() const {
    if (kind(1) == Name && text() == "type") {
      return at_ == line_start_ || kind(-1) == Colon || text(-1) == ";";
    }
    if (at_ != line_start_) return false;
    if (text() == "case") return !blocks_.empty() && blocks_.back() == "match";
    if (text() != "match") return false;
    int ahead = 1;
    while (!ends_line(kind(ahead))) ++ahead;
    return kind(ahead) == Indent;
  }

  void write_keyword() {
    const std::string_view keyword = text();
    if (keyword == "as" && as_is_comma_) {
      tokens_.list[at_].is_unclaimed = true;
      return write(",");
    }
    if (keyword == "with" || keyword == "except") as_is_comma_ = true;
    if (keyword == "import") as_is_comma_ = false;
    write(keyword);
    if ((keyword == "def" || keyword == "class" || keyword == "type") && kind() == Name) {
      write("a");
      if (text() == "[" && text(1) != "]") skip_brackets();
    }
  }

  void skip_brackets() {
    int depth = 0;
    do {
      depth += kind() == Open ? 1 : kind() == Close ? -1 : 0;
      ++at_;
    } while (depth > 0);
  }

  void write_operator() {
    const std::string_view op = text();
    if (op == "*" && !ends_operand(kind(-1)) && kind(1) != Comma && text(-1) != "import") {
      return hide();
    }
    write(op == "&" ? "^" : op == "^" ? "&" : op);
  }

  /// Adjacent literals are one operand.
  void write_string() {
    if (kind() != FStringEnd && !ends_string(kind(-1))) {
      int count = 0;
      while (kind(count) == String) ++count;
      return kind(count) == FStringStart ? write("{") : write("0", count);
    }
    if (ends_string(kind()) && !starts_string(kind(1))) return write("}");
    ++at_;
  }

  Tokens& tokens_;
  Skeleton& skeleton_;
  uint32_t at_;
  uint32_t line_start_;
  /// The first word of each statement whose block is open.
  std::vector<std::string_view> blocks_;
  bool follows_decorator_ = false;
  bool as_is_comma_ = false;
};

}  // namespace

uint32_t outline_statement(Tokens& tokens, uint32_t first, Skeleton& skeleton) {
  skeleton.text.clear();
  skeleton.origins.clear();
  return Outliner(tokens, first, skeleton).run();
}

}  // namespace scriptlint::syntax
