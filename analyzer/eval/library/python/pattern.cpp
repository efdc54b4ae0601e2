#include "analyzer/eval/library/python/pattern.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/function_ref.h"

namespace scriptlint::eval::regex {
namespace {

using Characters = std::bitset<128>;
using enum Term::Form;

struct Unsupported {};

bool is_word_character(int c) { return std::isalnum(c) || c == '_'; }

class Parser {
 public:
  Parser(std::string_view text, int64_t flags) : rest_(text) { pattern_.flags = flags; }

  Pattern parse() && {
    if (rest_.size() > 2 && rest_.starts_with("(?") && std::islower(rest_[2])) inline_flags();
    pattern_.root = group();
    if (!rest_.empty()) throw Unsupported{};
    return std::move(pattern_);
  }

 private:
  bool has(Flag flag) const { return (pattern_.flags & flag) != 0; }

  bool is_one_of(std::string_view characters, size_t ahead = 0) const {
    return ahead < rest_.size() && characters.find(rest_[ahead]) != nowhere;
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char take() {
    if (rest_.empty()) throw Unsupported{};
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  void inline_flags() {
    constexpr std::string_view letters = "imsux";
    constexpr std::array flags = {IgnoreCase, Multiline, DotAll, Unicode, Verbose};
    for (skip("(?"); !skip(")");) {
      const size_t index = letters.find(take());
      if (index == nowhere) throw Unsupported{};
      pattern_.flags |= flags.at(index);
    }
  }

  void skip_layout() {
    while (has(Verbose) && !rest_.empty() && (std::isspace(rest_.front()) || rest_.front() == '#'))
      rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
  }

  size_t number(size_t otherwise) {
    if (rest_.empty() || !std::isdigit(rest_.front())) return otherwise;
    size_t value = 0;
    while (!rest_.empty() && std::isdigit(rest_.front())) value = value * 10 + (take() - '0');
    return value;
  }

  Characters escaped() {
    const char letter = take();
    if (!std::isalnum(letter)) return Characters().set(letter);
    if (const size_t index = std::string_view("ntrfv").find(letter); index != nowhere)
      return Characters().set("\n\t\r\f\v"[index]);
    if (letter == '0' && (rest_.empty() || !std::isdigit(rest_.front()))) return {1};
    const int kind = std::tolower(letter);
    if (kind != 'd' && kind != 'w' && kind != 's') throw Unsupported{};
    Characters set;
    for (int c = 0; c < 128; ++c)
      set[c] =
          kind == 's' ? std::isspace(c) : (kind == 'w' ? is_word_character(c) : std::isdigit(c));
    return kind == letter ? set : ~set;
  }

  Characters in_any_case(Characters set) const {
    for (int c = 'a'; has(IgnoreCase) && c <= 'z'; ++c) {
      if (set[c] || set[std::toupper(c)]) set.set(c).set(std::toupper(c));
    }
    return set;
  }

  Characters bracketed() {
    const bool is_negated = skip("^");
    Characters set;
    do {
      const bool is_escape = skip("\\");
      const Characters first = is_escape ? escaped() : Characters().set(take());
      set |= first;
      if (rest_.starts_with("-]") || !skip("-")) continue;
      if (is_escape || rest_.starts_with('\\')) throw Unsupported{};
      for (int c = static_cast<unsigned char>(take()); c >= 0 && !first[c]; --c) set.set(c);
    } while (!skip("]"));
    return is_negated ? ~in_any_case(set) : in_any_case(set);
  }

  Term parenthesised() {
    Term term{Group};
    const bool is_behind = rest_.starts_with("?<");
    if (skip("?=") || skip("?<=") || (term.is_negated = skip("?!") || skip("?<!"))) {
      term.form = is_behind ? Behind : Ahead;
    } else if (!skip("?:")) {
      std::string& name = pattern_.group_names.emplace_back();
      if (skip("?P<")) {
        while (!skip(">")) name += take();
      }
      term.group = pattern_.group_names.size();
    }
    term.alternatives = group().alternatives;
    if (!skip(")")) throw Unsupported{};
    return term;
  }

  Term atom() {
    if (skip("^")) return {.form = Start, .sees_lines = true};
    if (skip("$")) return {.form = End, .sees_lines = true};
    if (skip("\\A")) return {Start};
    if (skip("\\Z")) return {End};
    if (skip("\\b")) return {Boundary};
    if (skip("\\B")) return {.form = Boundary, .is_negated = true};
    if (skip("(")) return parenthesised();
    if (skip(".")) return {.characters = ~Characters().set('\n', !has(DotAll))};
    if (skip("[")) return {.characters = bracketed()};
    if (is_one_of("*+?")) throw Unsupported{};
    return {.characters = in_any_case(skip("\\") ? escaped() : Characters().set(take()))};
  }

  Term repeated() {
    Term term = atom();
    skip_layout();
    if (is_one_of("0123456789,", 1) && skip("{")) {
      term.least = number(0);
      term.most = skip(",") ? number(nowhere) : term.least;
      if (!skip("}")) throw Unsupported{};
    } else if (is_one_of("*+?")) {
      const char sign = take();
      term.least = sign == '+' ? 1 : 0;
      term.most = sign == '?' ? 1 : nowhere;
    }
    term.is_lazy = skip("?");
    return term;
  }

  Term group() {
    Term term{Group};
    do {
      Sequence& sequence = term.alternatives.emplace_back();
      for (skip_layout(); !rest_.empty() && !is_one_of("|)"); skip_layout())
        sequence.push_back(repeated());
    } while (skip("|"));
    return term;
  }

  std::string_view rest_;
  Pattern pattern_;
};

/// Adds the characters that a match of the term may start with. Gives whether it may be empty.
bool add_starts(const Term& term, std::bitset<128>& starts) {
  if (term.form == Character) starts |= term.characters;
  if (term.form != Group) return term.form != Character || term.least == 0;
  bool may_be_empty = term.least == 0;
  for (const Sequence& terms : term.alternatives)
    may_be_empty |=
        std::ranges::all_of(terms, [&](const Term& each) { return add_starts(each, starts); });
  return may_be_empty;
}

class Matcher {
 public:
  Matcher(Interpreter& in, const Pattern& pattern, std::string_view text)
      : in_(in), pattern_(pattern), text_(text) {}

  std::optional<Groups> match_at(size_t start, bool to_end, bool may_be_empty = true) {
    groups_.assign(pattern_.group_names.size() + 1, {nowhere, nowhere});
    const bool matches = once(pattern_.root, start, [&](size_t end) {
      groups_[0] = {start, end};
      return (!to_end || end == text_.size()) && (may_be_empty || end > start);
    });
    return matches ? std::optional(groups_) : std::nullopt;
  }

 private:
  /// Tries the rest of the pattern from a position.
  using Rest = FunctionRef<bool(size_t)>;

  bool sequence(const Sequence& terms, size_t index, size_t at, const Rest& rest) {
    if (index == terms.size()) return rest(at);
    return repeat(terms[index], 0, at,
                  [&](size_t next) { return sequence(terms, index + 1, next, rest); });
  }

  /// A greedy run of characters, which needs no recursion.
  bool run(const Term& term, size_t at, const Rest& rest) {
    size_t count = 0;
    while (count < term.most && at + count < text_.size() && term.characters[text_[at + count]])
      ++count;
    in_.spend(count);
    for (++count; count-- > term.least;) {
      if (rest(at + count)) return true;
    }
    return false;
  }

  bool repeat(const Term& term, size_t done, size_t at, const Rest& rest) {
    const Nesting nesting(in_);
    if (term.form == Character && !term.is_lazy) return run(term, at, rest);
    const bool may_stop = done >= term.least;
    if (may_stop && term.is_lazy && rest(at)) return true;
    const auto again = [&](size_t next) {
      return (next > at || !may_stop) && repeat(term, done + 1, next, rest);
    };
    if (done < term.most && once(term, at, again)) return true;
    return may_stop && !term.is_lazy && rest(at);
  }

  bool any_alternative(const Term& term, size_t at, const Rest& rest) {
    return std::ranges::any_of(term.alternatives,
                               [&](const Sequence& terms) { return sequence(terms, 0, at, rest); });
  }

  /// For a term that takes no text.
  bool holds(const Term& term, size_t at) {
    const bool is_multiline = term.sees_lines && (pattern_.flags & Multiline) != 0;
    const auto is_word = [&](size_t i) { return i < text_.size() && is_word_character(text_[i]); };
    switch (term.form) {
      case Start:
        return at == 0 || (is_multiline && text_[at - 1] == '\n');
      case End:
        return at == text_.size() ||
               (text_[at] == '\n' && (is_multiline || (term.sees_lines && at + 1 == text_.size())));
      case Boundary:
        return is_word(at - 1) != is_word(at);
      case Ahead:
        return any_alternative(term, at, [](size_t) { return true; });
      default:
        // What is behind has a fixed width, and seldom a large one.
        for (size_t start = at + 1; start-- > 0;) {
          if (any_alternative(term, start, [&](size_t end) { return end == at; })) return true;
        }
        return false;
    }
  }

  bool once(const Term& term, size_t at, const Rest& rest) {
    if (term.form == Character)
      return at < text_.size() && term.characters[text_[at]] && rest(at + 1);
    if (term.form != Group) return holds(term, at) != term.is_negated && rest(at);
    return any_alternative(term, at, [&](size_t end) {
      if (term.group == 0) return rest(end);
      const auto earlier = std::exchange(groups_[term.group], {at, end});
      if (rest(end)) return true;
      groups_[term.group] = earlier;
      return false;
    });
  }

  Interpreter& in_;
  const Pattern& pattern_;
  std::string_view text_;
  Groups groups_;
};

}  // namespace

std::optional<Pattern> parse_pattern(std::string_view text, int64_t flags) {
  // The length bounds our own stack.
  if (!is_ascii(text) || text.size() > 1000) return std::nullopt;
  try {
    return Parser(text, flags).parse();
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::optional<Groups> match_at(Interpreter& in, const Pattern& pattern, std::string_view text,
                               size_t start, bool to_end) {
  return Matcher(in, pattern, text).match_at(start, to_end);
}

std::vector<Groups> find_all(Interpreter& in, const Pattern& pattern, std::string_view text,
                             size_t limit) {
  Matcher matcher(in, pattern, text);
  std::vector<Groups> matches;
  std::bitset<128> starts;
  if (add_starts(pattern.root, starts)) starts.set();
  in.spend(text.size() / 16);
  bool may_be_empty = true;
  for (size_t at = 0; at <= text.size() && matches.size() < limit;) {
    if (at < text.size() && !starts[text[at]]) {
      ++at;
      may_be_empty = true;
      continue;
    }
    const auto match = matcher.match_at(at, false, may_be_empty);
    // After an empty match, only a longer one may start at the same place.
    may_be_empty = !match || match->front().second > at;
    at = match ? matches.emplace_back(*match).front().second : at + 1;
  }
  return matches;
}

}  // namespace scriptlint::eval::regex
