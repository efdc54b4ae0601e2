#include "analyzer/eval/imports/outline.h"

#include <algorithm>

#include "analyzer/source/text.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::eval {
namespace {

using syntax::is_word_byte;
constexpr size_t no_place = std::string_view::npos;

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// The words and signs of one statement.
class Words {
 public:
  Words(std::string_view text, size_t at) : text_(text), at_(at) { advance(); }

  /// Empty at the end of the statement.
  std::string_view peek() const { return word_; }
  std::string_view take() {
    const std::string_view word = word_;
    if (!word.empty()) advance();
    return word;
  }
  bool skip(std::string_view word) { return word_ == word && !take().empty(); }
  size_t position() const { return at_; }

 private:
  void advance() {
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c == '#') at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
      if (c == '\\') ++at_;
      if (c == '(' || c == ')') is_bracketed_ = c == '(';
      if (std::string_view("#\\() \t\f").find(c) == no_place && !(c == '\n' && is_bracketed_))
        break;
    }
    const size_t start = at_ = std::min(at_, text_.size());
    if (at_ < text_.size() && text_[at_] != '\n' && text_[at_] != ';' &&
        is_word_byte(text_[at_++])) {
      while (at_ < text_.size() && is_word_byte(text_[at_])) ++at_;
    }
    word_ = text_.substr(start, at_ - start);
  }

  std::string_view text_;
  size_t at_;
  std::string_view word_;
  bool is_bracketed_ = false;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  Outline run() && {
    while (at_ < text_.size()) {
      const size_t line = at_;
      while (at_ < text_.size() && (text_[at_] == ' ' || text_[at_] == '\t')) ++at_;
      const size_t indent = at_ - line;
      if (at_ == text_.size()) break;
      // A closing bracket goes on with the line before, however it is indented.
      const bool goes_on = std::string_view("\n#)]}").find(text_[at_]) != no_place;
      if (!goes_on && indent <= function_indent_) function_indent_ = no_place;
      if (function_indent_ == no_place) {
        if (is_word("def") || is_word("async")) function_indent_ = indent;
        read_line(function_indent_ != no_place, /*is_kept=*/true);
      } else {
        skip_line();
      }
    }
    return std::move(outline_);
  }

 private:
  bool is_word(std::string_view word) const {
    const size_t end = at_ + word.size();
    return text_.substr(at_).starts_with(word) &&
           (end == text_.size() || !is_word_byte(text_[end]));
  }

  /// Most lines of a function hold nothing that needs a closer look.
  void skip_line() {
    const size_t end = std::min(text_.find('\n', at_), text_.size());
    bool is_plain = true;
    for (auto& [needle, next] : landmarks_) {
      if (next < at_) next = search(text_, needle, at_);
      is_plain &= next >= end;
    }
    if (is_plain) {
      at_ = end + 1;
    } else {
      read_line(/*is_in_function=*/true, /*is_kept=*/false);
    }
  }

  /// Reads to the end of a line that is outside the strings and brackets that it opens.
  void read_line(bool is_in_function, bool is_kept) {
    int depth = 0;
    bool starts_statement = true;
    size_t kept_from = at_;
    size_t action = no_place;
    size_t end_of_name = at_;
    while (end_of_name < text_.size() && is_word_byte(text_[end_of_name])) ++end_of_name;
    if (is_word("else") || is_word("try") || is_word("except") || is_word("finally"))
      end_of_name = no_place;
    const auto keep = [&] {
      if (is_kept) outline_.top_level += lower_case(text_.substr(kept_from, at_ - kept_from));
    };
    while (at_ < text_.size() && (text_[at_] != '\n' || depth > 0)) {
      const char c = text_[at_];
      if (c == ' ' || c == '\t') {
        ++at_;
      } else if (c == '#') {
        keep();
        kept_from = at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (starts_statement && (is_word("import") || is_word("from"))) {
        keep();
        read_import(is_in_function);
        kept_from = at_;
      } else {
        if (starts_statement && !is_in_function && may_be_action()) action = std::min(action, at_);
        if (c == '(' || c == '[' || c == '{') ++depth;
        if (c == ')' || c == ']' || c == '}') --depth;
        // After a lone name, a colon starts an annotation.
        starts_statement = depth <= 0 && (c == ';' || (c == ':' && at_ != end_of_name));
        if (c == '"' || c == '\'') {
          skip_string(c);
        } else {
          at_ += c == '\\' ? 2 : 1;
        }
      }
    }
    if (action != no_place) outline_.actions.push_back(text_.substr(action, at_ - action));
    at_ = std::min(at_ + 1, text_.size());
    keep();
  }

  /// Goes by what follows the statement's first name.
  bool may_be_action() const {
    const bool is_decorator = text_[at_] == '@';
    if (is_word("del") || text_[at_] == '(') return true;
    for (const std::string_view keyword :
         {"if", "elif", "for", "while", "with", "except", "assert"}) {
      if (is_word(keyword)) return false;
    }
    size_t next = at_ + (is_decorator ? 1 : 0);
    while (next < text_.size() && (is_word_byte(text_[next]) ||
                                   (is_decorator && (text_[next] == '.' || text_[next] == ' '))))
      ++next;
    next = text_.find_first_not_of(" \t\\", next);
    return next != no_place && next > at_ && std::string_view(".([").find(text_[next]) != no_place;
  }

  void skip_string(char quote) {
    const std::string triple(3, quote);
    const std::string_view end =
        std::string_view(triple).substr(text_.substr(at_).starts_with(triple) ? 0 : 2);
    for (at_ += end.size(); at_ < text_.size(); at_ += text_[at_] == '\\' ? 2 : 1) {
      if (text_[at_] == '\n' && end.size() == 1) return;
      if (text_[at_] == quote && text_.substr(at_).starts_with(end)) break;
    }
    at_ = std::min(at_ + end.size(), text_.size());
  }

  static std::string dotted_name(Words& words) {
    std::string name(words.take());
    while (words.skip(".")) name.append(".").append(words.take());
    return name;
  }

  void read_import(bool is_in_function) {
    const bool is_conditional = at_ > 0 && text_[at_ - 1] != '\n';
    Words words(text_, at_);
    if (words.take() == "import") {
      do {
        const std::string_view first = words.peek();
        ImportLine line{.module = dotted_name(words),
                        .is_in_function = is_in_function,
                        .is_conditional = is_conditional};
        line.names.push_back({{}, words.skip("as") ? words.take() : first});
        outline_.imports.push_back(std::move(line));
      } while (words.skip(","));
    } else {
      ImportLine line{.is_in_function = is_in_function, .is_conditional = is_conditional};
      while (words.skip(".")) ++line.level;
      if (words.peek() != "import") line.module = dotted_name(words);
      for (bool has_more = words.skip("import"); has_more && !words.peek().empty();
           has_more = words.skip(",")) {
        const std::string_view name = words.take();
        line.names.push_back({name, words.skip("as") ? words.take() : name});
      }
      if (!line.names.empty()) outline_.imports.push_back(std::move(line));
    }
    at_ = words.position() - words.peek().size();
  }

  std::string_view text_;
  size_t at_ = 0;
  /// That of the `def` whose body this is.
  size_t function_indent_ = no_place;
  /// Where each of these next stands.
  std::pair<std::string_view, size_t> landmarks_[3] = {{"import", 0}, {"\"\"\"", 0}, {"'''", 0}};
  Outline outline_;
};

}  // namespace

Outline outline_of(std::string_view source) { return Scanner(source).run(); }

std::vector<ImportLine> lines_of(const ast::Stmt& statement) {
  std::vector<ImportLine> lines;
  if (const auto* from = statement.as<ast::ImportFrom>()) {
    lines.push_back({from->level, std::string(from->module)});
    for (const ast::ImportedName& name : from->names) lines[0].names.push_back({name.name.text});
    return lines;
  }
  for (const ast::ImportedName& name : statement.to<ast::Import>().names)
    lines.push_back({0, std::string(name.name.text)});
  return lines;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), to_lower);
  return lowered;
}

}  // namespace scriptlint::eval
