// `re`, for the short strings that describe architectures. The matcher is our own because each of
// its steps must count against the budget. A pattern with syntax that it lacks gives an unknown.

#include <bitset>
#include <cctype>
#include <cstdlib>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

using Characters = std::bitset<128>;
constexpr size_t nowhere = std::string::npos;

struct Term;
using Sequence = std::vector<Term>;

struct Term {
  enum class Form : uint8_t { Character, Group, Start, End };
  Form form = Form::Character;
  Characters characters;
  std::vector<Sequence> alternatives;
  /// Zero for a group that does not capture.
  size_t group = 0;
  size_t least = 1;
  size_t most = 1;
  bool is_lazy = false;
};

class Parser {
 public:
  explicit Parser(Value pattern) : pattern_(pattern), rest_(need_text(pattern)) {
    if (!is_ascii(rest_) || rest_.size() > 500) give_up();
  }

  Term parse() {
    Term whole = group();
    if (!rest_.empty()) give_up();
    return whole;
  }
  size_t group_count() const { return groups_; }

 private:
  [[noreturn]] void give_up() const { throw NotKnown{pattern_}; }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char take() {
    if (rest_.empty()) give_up();
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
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
    const int kind = std::tolower(letter);
    if (kind != 'd' && kind != 'w' && kind != 's') give_up();
    Characters set;
    for (int c = 0; c < 128; ++c) {
      set[c] = kind == 's' ? std::isspace(c)
                           : std::isdigit(c) || (kind == 'w' && (std::isalpha(c) || c == '_'));
    }
    return kind == letter ? set : ~set;
  }

  Characters bracketed() {
    const bool is_negated = skip("^");
    Characters set;
    do {
      if (skip("\\")) {
        set |= escaped();
        continue;
      }
      const char first = take();
      const char last = !rest_.starts_with("-]") && skip("-") ? take() : first;
      for (int c = static_cast<unsigned char>(first); c <= last; ++c) set.set(c);
    } while (!skip("]"));
    return is_negated ? ~set : set;
  }

  Term atom() {
    if (skip("^")) return {Term::Form::Start};
    if (skip("$")) return {Term::Form::End};
    if (skip("(")) {
      const size_t index = skip("?:") ? 0 : ++groups_;
      if (rest_.starts_with('?')) give_up();
      Term term = group();
      term.group = index;
      if (!skip(")")) give_up();
      return term;
    }
    if (skip(".")) return {.characters = ~Characters().set('\n')};
    if (skip("[")) return {.characters = bracketed()};
    return {.characters = skip("\\") ? escaped() : Characters().set(take())};
  }

  Term repeated() {
    Term term = atom();
    if (skip("{")) {
      term.least = number(0);
      term.most = skip(",") ? number(nowhere) : term.least;
      if (!skip("}")) give_up();
    } else if (!rest_.empty() && std::string_view("*+?").find(rest_.front()) != nowhere) {
      const char sign = take();
      term.least = sign == '+' ? 1 : 0;
      term.most = sign == '?' ? 1 : nowhere;
    }
    term.is_lazy = skip("?");
    return term;
  }

  Term group() {
    Term term{Term::Form::Group};
    do {
      Sequence& sequence = term.alternatives.emplace_back();
      while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')')
        sequence.push_back(repeated());
    } while (skip("|"));
    return term;
  }

  Value pattern_;
  std::string_view rest_;
  size_t groups_ = 0;
};

/// Where each group begins and ends, the whole match first.
using Groups = std::vector<std::pair<size_t, size_t>>;

class Matcher {
 public:
  Matcher(Interpreter& in, Value pattern, Value subject) : in_(in), text_(need_text(subject)) {
    if (!is_ascii(text_)) throw NotKnown{subject};
    Parser parser(pattern);
    root_ = parser.parse();
    group_count_ = parser.group_count();
  }

  std::optional<Groups> match_at(size_t start, bool to_end = false) {
    groups_.assign(group_count_ + 1, {nowhere, nowhere});
    const bool matches = once(root_, start, [&](size_t end) {
      groups_[0] = {start, end};
      return !to_end || end == text_.size();
    });
    return matches ? std::optional(groups_) : std::nullopt;
  }

  std::vector<Groups> find_all(size_t limit = nowhere) {
    std::vector<Groups> matches;
    for (size_t at = 0; at <= text_.size() && matches.size() < limit; ++at) {
      if (const auto match = match_at(at)) {
        matches.push_back(*match);
        if (match->front().second > at) at = match->front().second - 1;
      }
    }
    return matches;
  }

  Value part(std::pair<size_t, size_t> range) {
    if (range.first == nowhere) return in_.none();
    return in_.string(text_.substr(range.first, range.second - range.first));
  }

 private:
  /// Tries the rest of the pattern from a position.
  using Rest = std::function<bool(size_t)>;

  bool sequence(const Sequence& terms, size_t index, size_t at, const Rest& rest) {
    if (index == terms.size()) return rest(at);
    return repeat(terms[index], 0, at,
                  [&](size_t next) { return sequence(terms, index + 1, next, rest); });
  }

  bool repeat(const Term& term, size_t done, size_t at, const Rest& rest) {
    const Nesting nesting(in_);
    const bool may_stop = done >= term.least;
    if (may_stop && term.is_lazy && rest(at)) return true;
    const auto again = [&](size_t next) {
      return (next > at || !may_stop) && repeat(term, done + 1, next, rest);
    };
    if (done < term.most && once(term, at, again)) return true;
    return may_stop && !term.is_lazy && rest(at);
  }

  bool once(const Term& term, size_t at, const Rest& rest) {
    if (term.form == Term::Form::Start) return at == 0 && rest(at);
    if (term.form == Term::Form::End) return at == text_.size() && rest(at);
    if (term.form == Term::Form::Character) {
      return at < text_.size() && term.characters[text_[at]] && rest(at + 1);
    }
    const auto close = [&](size_t end) {
      if (term.group == 0) return rest(end);
      const auto earlier = std::exchange(groups_[term.group], {at, end});
      if (rest(end)) return true;
      groups_[term.group] = earlier;
      return false;
    };
    for (const Sequence& alternative : term.alternatives) {
      if (sequence(alternative, 0, at, close)) return true;
    }
    return false;
  }

  Interpreter& in_;
  const std::string& text_;
  Term root_;
  size_t group_count_ = 0;
  Groups groups_;
};

/// Flags, counts and the other optional arguments are not modelled.
void need_exactly(const Arguments& arguments, size_t count) {
  if (arguments.size() != count || !arguments.keywords.empty()) throw NotKnown{arguments[0]};
}

Value match_object(Interpreter& in, Matcher& matcher, const std::optional<Groups>& groups) {
  if (!groups) return in.none();
  std::vector<Value> parts;
  for (const auto& range : *groups) parts.push_back(matcher.part(range));
  Native* const match = make_native(in, "re.Match");
  match->attributes.set({"parts", in.tuple(std::move(parts))});
  return match;
}

const std::vector<Value>& parts_of(Value match) {
  return need<Tuple>(need<Native>(match).attributes.all.at(0).value).items;
}

Value group(Interpreter& in, const Arguments& arguments) {
  const size_t index = arguments.size() > 1 ? need_int(arguments[1]) : 0;
  if (arguments.size() > 2) throw NotKnown{arguments[2]};
  if (index >= parts_of(arguments[0]).size()) raise(in, "IndexError", "there is no such group");
  return parts_of(arguments[0])[index];
}

template <bool to_end>
Value match(Interpreter& in, const Arguments& arguments) {
  need_exactly(arguments, 2);
  Matcher matcher(in, arguments[0], arguments[1]);
  return match_object(in, matcher, matcher.match_at(0, to_end));
}

Value search(Interpreter& in, const Arguments& arguments) {
  need_exactly(arguments, 2);
  Matcher matcher(in, arguments[0], arguments[1]);
  const std::vector<Groups> matches = matcher.find_all(1);
  return matches.empty() ? in.none() : match_object(in, matcher, matches.front());
}

Value find_all(Interpreter& in, const Arguments& arguments) {
  need_exactly(arguments, 2);
  Matcher matcher(in, arguments[0], arguments[1]);
  std::vector<Value> found;
  for (const Groups& groups : matcher.find_all()) {
    std::vector<Value> parts;
    for (size_t index = groups.size() > 1 ? 1 : 0; index < groups.size(); ++index) {
      parts.push_back(groups[index].first == nowhere ? in.string("") : matcher.part(groups[index]));
    }
    found.push_back(parts.size() == 1 ? parts[0] : in.tuple(parts));
  }
  return in.list(std::move(found));
}

/// The text between the matches, with or without the groups of each match in between.
List* pieces(Interpreter& in, Value pattern, Value subject, bool with_groups) {
  Matcher matcher(in, pattern, subject);
  List* const list = in.list({});
  size_t start = 0;
  for (const Groups& groups : matcher.find_all()) {
    list->items.push_back(matcher.part({start, groups[0].first}));
    for (size_t index = 1; with_groups && index < groups.size(); ++index) {
      list->items.push_back(matcher.part(groups[index]));
    }
    start = groups[0].second;
  }
  list->items.push_back(matcher.part({start, need_text(subject).size()}));
  return list;
}

Value split(Interpreter& in, const Arguments& arguments) {
  need_exactly(arguments, 2);
  return pieces(in, arguments[0], arguments[1], true);
}

Value substitute(Interpreter& in, const Arguments& arguments) {
  need_exactly(arguments, 3);
  if (need_text(arguments[1]).find('\\') != nowhere) throw NotKnown{arguments[1]};
  return call_method(in, arguments[1], "join", {pieces(in, arguments[0], arguments[2], false)});
}

Value compile(Interpreter& in, const Arguments& arguments) {
  Native* const compiled = make_native(in, "re.Pattern");
  if (arguments.size() != 1 || !arguments.keywords.empty()) return compiled;
  for (const std::string method : {"match", "fullmatch", "search", "findall", "split", "sub"}) {
    compiled->attributes.set(
        {method, bind_method(in, handler_value(in, "re." + method), arguments[0])});
  }
  return compiled;
}

}  // namespace

void add_regular_expressions(Library& library) {
  library.add({
      {"re.compile", compile},
      {"re.match", match<false>},
      {"re.fullmatch", match<true>},
      {"re.search", search},
      {"re.findall", find_all},
      {"re.split", split},
      {"re.sub", substitute, Kind::Str},
      {"re.Match.group", group},
      {"re.Match.__getitem__", group},
      {"re.Match.groups",
       [](In in, Args a) -> Value {
         return in.tuple({parts_of(a[0]).begin() + 1, parts_of(a[0]).end()});
       }},
  });
}

}  // namespace scriptlint::eval
