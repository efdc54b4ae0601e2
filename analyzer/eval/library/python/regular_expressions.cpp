// The module `re`. A pattern with syntax that pattern.h lacks gives an unknown.

#include <algorithm>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/pattern.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

struct CompiledPattern final : Opaque {
  CompiledPattern() { type_name = "re.Pattern"; }
  regex::Pattern pattern;
};

struct Match final : Opaque {
  Match() { type_name = "re.Match"; }
  const CompiledPattern* source = nullptr;
  const std::string* subject = nullptr;
  regex::Groups groups;
};

/// The first argument as a pattern. `flags` is the position of that parameter.
CompiledPattern& need_pattern(Interpreter& in, const Arguments& arguments, size_t flags) {
  Value given = arguments.get(flags, "flags");
  if (auto* compiled = opaque_as<CompiledPattern>(arguments[0])) {
    // A method has a position to start from there, which is not modelled.
    if (given || arguments.keyword("pos") || arguments.keyword("endpos")) throw NotKnown{compiled};
    return *compiled;
  }
  in.spend(need_text(arguments[0]).size());
  auto pattern = regex::parse_pattern(need_text(arguments[0]), given ? need_int(given) : 0);
  if (!pattern) throw NotKnown{arguments[0]};
  auto* const compiled = in.make<CompiledPattern>();
  compiled->pattern = std::move(*pattern);
  return *compiled;
}

const std::string& need_subject(Value text) {
  if (!is_ascii(need_text(text))) throw NotKnown{text};
  return need_text(text);
}

Match* make_match(Interpreter& in, const CompiledPattern& source, const std::string& subject,
                  regex::Groups groups) {
  auto* const match = in.make<Match>();
  match->source = &source;
  match->subject = &subject;
  match->groups = std::move(groups);
  return match;
}

/// At most as many as the argument `count` says, if it is given and not zero.
std::vector<Match*> all_matches(Interpreter& in, const CompiledPattern& source, Value text,
                                Value count = nullptr) {
  const std::string& subject = need_subject(text);
  const size_t limit = count && need_int(count) != 0 ? need_int(count) : regex::nowhere;
  std::vector<Match*> matches;
  for (regex::Groups& groups : regex::find_all(in, source.pattern, subject, limit))
    matches.push_back(make_match(in, source, subject, std::move(groups)));
  return matches;
}

size_t group_index(Interpreter& in, const Match& match, Value key) {
  const std::vector<std::string>& names = match.source->pattern.group_names;
  size_t index = 0;
  if (key && text_of(key)) {
    index = std::ranges::find(names, *text_of(key)) - names.begin() + 1;
  } else if (key) {
    index = need_int(key);
  }
  if (index >= match.groups.size()) raise(in, "IndexError", "there is no such group");
  return index;
}

Value group_text(Interpreter& in, const Match& match, size_t index, Value otherwise = nullptr) {
  const auto [begin, end] = match.groups[index];
  if (begin == regex::nowhere) return otherwise ? otherwise : in.none();
  return in.string(match.subject->substr(begin, end - begin));
}

std::vector<Value> group_texts(Interpreter& in, const Match& match, Value otherwise) {
  std::vector<Value> texts;
  for (size_t index = 1; index < match.groups.size(); ++index)
    texts.push_back(group_text(in, match, index, otherwise));
  return texts;
}

Value match_group(Interpreter& in, const Arguments& arguments) {
  const Match& match = need<Match>(arguments[0]);
  std::vector<Value> texts;
  for (size_t at = 1; at == 1 || at < arguments.size(); ++at)
    texts.push_back(group_text(in, match, group_index(in, match, arguments.get(at))));
  return texts.size() == 1 ? texts[0] : in.tuple(std::move(texts));
}

Value named_groups(Interpreter& in, const Arguments& arguments) {
  const Match& match = need<Match>(arguments[0]);
  auto* const dict = in.make<Dict>();
  for (size_t index = 1; index < match.groups.size(); ++index) {
    const std::string& name = match.source->pattern.group_names[index - 1];
    if (!name.empty())
      dict_set(in, *dict, name, group_text(in, match, index, arguments.get(1, "default")));
  }
  return dict;
}

Value match_span(Interpreter& in, const Arguments& arguments) {
  const Match& match = need<Match>(arguments[0]);
  const auto [begin, end] = match.groups[group_index(in, match, arguments.get(1))];
  return in.tuple({in.integer(static_cast<int64_t>(begin)), in.integer(static_cast<int64_t>(end))});
}

template <bool to_end>
Value match_start(Interpreter& in, const Arguments& arguments) {
  const bool has_start = opaque_as<CompiledPattern>(arguments[0]) && arguments.size() == 3;
  const CompiledPattern& source = need_pattern(in, arguments, has_start ? 3 : 2);
  const std::string& subject = need_subject(arguments[1]);
  const int64_t start = has_start ? need_int(arguments[2]) : 0;
  const auto groups = regex::match_at(in, source.pattern, subject,
                                      std::clamp<int64_t>(start, 0, std::ssize(subject)), to_end);
  return groups ? static_cast<Value>(make_match(in, source, subject, *groups)) : in.none();
}

Value first_match(Interpreter& in, const Arguments& arguments) {
  const auto matches = all_matches(in, need_pattern(in, arguments, 2), arguments[1], in.integer(1));
  return matches.empty() ? static_cast<Value>(in.none()) : matches.front();
}

Value each_match(Interpreter& in, const Arguments& arguments) {
  const auto matches = all_matches(in, need_pattern(in, arguments, 2), arguments[1]);
  return make_iterator(in, {{matches.begin(), matches.end()}});
}

Value matched_texts(Interpreter& in, const Arguments& arguments) {
  List* const found = in.list({});
  for (const Match* match : all_matches(in, need_pattern(in, arguments, 2), arguments[1])) {
    std::vector<Value> texts = group_texts(in, *match, in.string(""));
    if (texts.empty()) texts.push_back(group_text(in, *match, 0));
    found->items.push_back(texts.size() == 1 ? texts[0] : in.tuple(std::move(texts)));
  }
  return found;
}

Value split_at_matches(Interpreter& in, const Arguments& arguments) {
  const std::string& subject = need_subject(arguments[1]);
  List* const pieces = in.list({});
  size_t start = 0;
  for (const Match* match : all_matches(in, need_pattern(in, arguments, 3), arguments[1],
                                        arguments.get(2, "maxsplit"))) {
    pieces->items.push_back(in.string(subject.substr(start, match->groups[0].first - start)));
    for (Value text : group_texts(in, *match, nullptr)) pieces->items.push_back(text);
    start = match->groups[0].second;
  }
  pieces->items.push_back(in.string(subject.substr(start)));
  return pieces;
}

/// A replacement with its `\1`, `\g<name>` and `\n` filled in.
std::string expanded(Interpreter& in, const Match& match, Value replacement) {
  const std::string& pattern = need_text(replacement);
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '\\') {
      text += pattern[at];
      continue;
    }
    std::string key(1, pattern[++at]);
    if (const size_t index = std::string_view("nt\\").find(key); index != std::string::npos) {
      text += "\n\t\\"[index];
      continue;
    }
    const size_t close = pattern.find('>', at);
    if (pattern.compare(at, 2, "g<") == 0 && close != std::string::npos) {
      key = pattern.substr(at + 2, close - at - 2);
      at = close;
    } else if (key < "1" || key > "9" || pattern.find_first_of("0123456789", at + 1) == at + 1) {
      throw NotKnown{replacement};
    }
    const bool is_digit = key.size() == 1 && key >= "0" && key <= "9";
    Value group = is_digit ? static_cast<Value>(in.integer(key[0] - '0')) : in.string(key);
    text += need_text(group_text(in, match, group_index(in, match, group), in.string("")));
  }
  return text;
}

Value substitute(Interpreter& in, const Arguments& arguments) {
  Value replacement = arguments[1];
  const std::string& subject = need_subject(arguments[2]);
  std::string text;
  size_t start = 0;
  for (Match* match :
       all_matches(in, need_pattern(in, arguments, 4), arguments[2], arguments.get(3, "count"))) {
    const std::string piece = replacement->is<Str>() ? expanded(in, *match, replacement)
                                                     : need_text(call(in, replacement, {match}));
    in.spend(piece.size() / 16);
    text.append(subject, start, match->groups[0].first - start).append(piece);
    start = match->groups[0].second;
  }
  return in.string(text.append(subject, start));
}

Value escape_pattern(Interpreter& in, const Arguments& arguments) {
  std::string text;
  for (const char character : need_text(arguments[0])) {
    if (std::string_view("()[]{}?*+-|^$\\.&~# \t\n\r\v\f").find(character) != std::string::npos)
      text += '\\';
    text += character;
  }
  return in.string(std::move(text));
}

/// A pattern that we cannot match with is still of a known type.
Value compile_pattern(Interpreter& in, const Arguments& arguments) {
  try {
    return &need_pattern(in, arguments, 1);
  } catch (const NotKnown&) {
    return in.opaque("re.Pattern");
  }
}

template <regex::Flag flag>
Value flag_number(Interpreter& in, const Arguments& /*arguments*/) {
  return in.integer(flag);
}

}  // namespace

void add_regular_expressions(Library& library) {
  library.add({"re.match", "re.Pattern.match"}, match_start<false>);
  library.add({"re.fullmatch", "re.Pattern.fullmatch"}, match_start<true>);
  library.add({"re.search", "re.Pattern.search"}, first_match);
  library.add({"re.finditer", "re.Pattern.finditer"}, each_match);
  library.add({"re.findall", "re.Pattern.findall"}, matched_texts);
  library.add({"re.split", "re.Pattern.split"}, split_at_matches);
  library.add({"re.sub", "re.Pattern.sub"}, substitute, Kind::Str);
  library.add({"re.Match.group", "re.Match.__getitem__"}, match_group);
  library.add({
      {"re.compile", compile_pattern},
      {"re.escape", escape_pattern, Kind::Str},
      {"re.Match.groups",
       [](In in, Args a) -> Value {
         return in.tuple(group_texts(in, need<Match>(a[0]), a.get(1, "default")));
       }},
      {"re.Match.groupdict", named_groups},
      {"re.Match.span", match_span},
      {"re.Match.start", [](In in, Args a) { return need<Tuple>(match_span(in, a)).items[0]; }},
      {"re.Match.end", [](In in, Args a) { return need<Tuple>(match_span(in, a)).items[1]; }},
  });
  using enum regex::Flag;
  library.add_attributes({
      {"re.I", flag_number<IgnoreCase>},
      {"re.IGNORECASE", flag_number<IgnoreCase>},
      {"re.M", flag_number<Multiline>},
      {"re.MULTILINE", flag_number<Multiline>},
      {"re.S", flag_number<DotAll>},
      {"re.DOTALL", flag_number<DotAll>},
      {"re.U", flag_number<Unicode>},
      {"re.UNICODE", flag_number<Unicode>},
      {"re.X", flag_number<Verbose>},
      {"re.VERBOSE", flag_number<Verbose>},
      {"re.A", flag_number<Ascii>},
      {"re.ASCII", flag_number<Ascii>},
  });
}

}  // namespace scriptlint::eval
