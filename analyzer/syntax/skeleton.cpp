#include "analyzer/syntax/skeleton.h"

#include <utility>

#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

using enum TokenKind;

bool starts_string(TokenKind kind) { return kind == String || kind == FStringStart; }
bool ends_string(TokenKind kind) { return kind == String || kind == FStringEnd; }
bool ends_operand(TokenKind kind) {
  return kind == Name || kind == Close || kind == Number || kind == Constant || kind == Ellipsis ||
         ends_string(kind);
}

class Outliner {
 public:
  explicit Outliner(Tokens& tokens) : tokens_(tokens) {
    skeleton_.text.reserve(tokens.list.size() * 3 / 2);
    skeleton_.bytes.reserve(tokens.list.size() * 3 / 2);
  }

  Skeleton run() && {
    while (kind() != Edge) write_token();
    skeleton_.bytes.push_back({{at_, at_}});
    return std::move(skeleton_);
  }

 private:
  TokenKind kind(int ahead = 0) const { return tokens_.kind(at_ + ahead); }
  std::string_view text(int ahead = 0) const { return tokens_.text(at_ + ahead); }

  /// Spells the next `count` tokens.
  void write(std::string_view spelling, uint32_t count = 1) {
    if (!skeleton_.text.empty() && would_merge(skeleton_.text.back(), spelling.front())) {
      put(' ', {at_, at_});
    }
    for (const char byte : spelling) put(byte, {at_, at_ + count - 1});
    at_ += count;
  }

  /// For punctuation that cannot merge with what is before it.
  void write(char byte) {
    put(byte, {at_, at_});
    ++at_;
  }

  void put(char byte, TokenRange origin) {
    skeleton_.text.push_back(byte);
    skeleton_.bytes.push_back({origin});
  }

  bool would_merge(char left, char right) const {
    if (is_word_byte(left)) return is_word_byte(right) || (left == '0' && right == '.');
    if (left == '.') return right == '.' || right == '0';
    return kind() == Operator && (kind(-1) == Operator || left == ':');
  }

  /// Writes a bracket or an indent.
  void open(char byte, bool is_separable) {
    groups_.push_back({static_cast<uint32_t>(skeleton_.text.size()), is_separable, line_word_});
    write(byte);
  }

  void open_bracket(char bracket) {
    // What patterns, imports and `with (` hold are not expressions.
    open(bracket, line_word_ != "case" && text(-1) != "import" && text(-1) != "with");
  }

  void close(char byte) {
    const Group group = groups_.back();
    groups_.pop_back();
    const auto offset = static_cast<uint32_t>(skeleton_.text.size());
    if (group.is_separable && offset > group.opener + 1)
      skeleton_.bytes[group.opener].closer = offset;
    write(byte);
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
        return open_bracket('(');
      case FieldValueEnd:
        close(')');
        return put(',', {at_ - 1, at_ - 1});
      case Open:
        return open_bracket(text()[0]);
      case Close:
        return close(text()[0]);
      case Comma:
      case Colon:
        return write(text()[0]);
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
    if (kind() == Indent) {
      open(Skeleton::indent, line_word_ != "match");
    } else if (kind() == Dedent) {
      close(Skeleton::dedent);
    } else {
      write(Skeleton::newline);
    }
    as_is_comma_ = false;
    line_start_ = at_;
    line_word_ = {};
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
    if (text() == "case") return !groups_.empty() && groups_.back().line_word == "match";
    if (text() != "match") return false;
    int ahead = 1;
    while (!ends_line(kind(ahead))) ++ahead;
    return kind(ahead) == Indent;
  }

  void write_keyword() {
    const std::string_view keyword = text();
    if (at_ == line_start_) line_word_ = keyword;
    // After one of these, a comma may not end the item.
    if ((keyword == "for" || keyword == "lambda" || keyword == "yield") && !groups_.empty() &&
        skeleton_.text[groups_.back().opener] != Skeleton::indent) {
      groups_.back().is_separable = false;
    }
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
      return kind(count) == FStringStart ? open_bracket('{') : write("0", count);
    }
    if (ends_string(kind()) && !starts_string(kind(1))) return close('}');
    ++at_;
  }

  struct Group {
    uint32_t opener = 0;
    bool is_separable = false;
    std::string_view line_word;
  };

  Tokens& tokens_;
  Skeleton skeleton_;
  uint32_t at_ = 1;
  uint32_t line_start_ = 1;
  /// The keyword that starts this line, if one does.
  std::string_view line_word_;
  /// The brackets and blocks that are open.
  std::vector<Group> groups_;
  bool as_is_comma_ = false;
};

}  // namespace

Skeleton outline(Tokens& tokens) { return Outliner(tokens).run(); }

}  // namespace scriptlint::syntax
