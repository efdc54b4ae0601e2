// The methods of `str`.

#include <algorithm>
#include <cctype>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

constexpr std::string_view blanks = " \t\n\r\f\v";

const std::string& need_ascii(Value value) {
  if (!is_ascii(need_text(value))) throw NotKnown{value};
  return need_text(value);
}

template <int (*convert)(int)>
Value with_case(Interpreter& in, const Arguments& arguments) {
  std::string text = need_ascii(arguments[0]);
  for (char& character : text) character = static_cast<char>(convert(character));
  return in.string(std::move(text));
}

Value capitalize(Interpreter& in, const Arguments& arguments) {
  std::string text = need_text(with_case<std::tolower>(in, arguments));
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
  return in.string(std::move(text));
}

template <int (*test)(int)>
Value consists_of(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_ascii(arguments[0]);
  return in.boolean(!text.empty() && std::ranges::all_of(text, test));
}

template <bool from_left, bool from_right>
Value strip(Interpreter& in, const Arguments& arguments) {
  std::string text = need_text(arguments[0]);
  const std::string_view unwanted = is_absent(arguments.get(1)) ? blanks : need_ascii(arguments[1]);
  if (from_right) text.erase(text.find_last_not_of(unwanted) + 1);
  if (from_left) text.erase(0, text.find_first_not_of(unwanted));
  return in.string(std::move(text));
}

template <bool at_start>
Value has_affix(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  if (arguments.size() > 2) throw NotKnown{arguments[2]};
  const std::vector<Value> affixes =
      arguments[1]->is<Tuple>() ? need_items(in, arguments[1]) : std::vector{arguments[1]};
  return in.boolean(std::ranges::any_of(affixes, [&](Value affix) {
    return at_start ? text.starts_with(need_text(affix)) : text.ends_with(need_text(affix));
  }));
}

template <bool at_start>
Value remove_affix(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  const size_t size =
      truth(in, has_affix<at_start>(in, arguments)) ? need_text(arguments[1]).size() : 0;
  return in.string(text.substr(at_start ? size : 0, text.size() - size));
}

template <bool from_left>
Value find(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_ascii(arguments[0]);
  const int64_t start = arguments.size() > 2 ? need_int(arguments[2]) : 0;
  if (arguments.size() > 3 || start < 0) throw NotKnown{arguments[2]};
  const size_t at =
      from_left ? text.find(need_text(arguments[1]), start) : text.rfind(need_text(arguments[1]));
  const auto position = static_cast<int64_t>(at);
  return in.integer(position < start ? -1 : position);
}

template <bool from_left>
Value index(Interpreter& in, const Arguments& arguments) {
  Value position = find<from_left>(in, arguments);
  if (int_of(position) == -1) raise(in, "ValueError", "the substring is not found");
  return position;
}

/// Makes at most `limit` cuts, or any number if it is negative.
std::vector<std::string> cut(std::string_view text, std::string_view separator, int64_t limit) {
  std::vector<std::string> parts;
  for (size_t at = text.find(separator); at != std::string::npos && limit != 0;
       at = text.find(separator), --limit) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

std::vector<std::string> cut_at_blanks(std::string_view text, int64_t limit) {
  std::vector<std::string> parts;
  for (size_t start = text.find_first_not_of(blanks); start != std::string::npos; --limit) {
    const size_t end = limit == 0 ? std::string::npos : text.find_first_of(blanks, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(blanks, end);
  }
  return parts;
}

const std::string& need_separator(Value value) {
  if (need_text(value).empty()) throw NotKnown{value};
  return need_text(value);
}

/// Splitting from the right is splitting the reversed text from the left.
template <bool from_left>
std::vector<Value> split_text(Interpreter& in, Value string, Value separator, int64_t limit) {
  const auto oriented = [](std::string text) {
    if (!from_left) std::ranges::reverse(text);
    return text;
  };
  const std::string text = oriented(need_text(string));
  in.spend(text.size());
  std::vector<Value> parts;
  for (const std::string& part : is_absent(separator)
                                     ? cut_at_blanks(text, limit)
                                     : cut(text, oriented(need_separator(separator)), limit)) {
    parts.push_back(in.string(oriented(part)));
  }
  if (!from_left) std::ranges::reverse(parts);
  return parts;
}

template <bool from_left>
Value split(Interpreter& in, const Arguments& arguments) {
  if (text_of(arguments[0]) == nullptr) {
    return list_of(in, {{derived(in, Kind::Str, "split", {arguments[0]})}, arguments[0]});
  }
  Value limit = arguments.get(2, "maxsplit");
  return in.list(split_text<from_left>(in, arguments[0], arguments.get(1, "sep"),
                                       limit ? need_int(limit) : -1));
}

template <bool from_left>
Value partition(Interpreter& in, const Arguments& arguments) {
  const std::vector<Value> parts = split_text<from_left>(in, arguments[0], arguments[1], 1);
  if (parts.size() == 2) return in.tuple({parts[0], arguments[1], parts[1]});
  Value empty = in.string("");
  return from_left ? in.tuple({parts.at(0), empty, empty}) : in.tuple({empty, empty, parts.at(0)});
}

Value joined(Interpreter& in, const std::string& separator, const std::vector<std::string>& parts) {
  std::string text;
  for (size_t index = 0; index < parts.size(); ++index) {
    in.spend(1 + (separator.size() + parts[index].size()) / 32);
    text.append(index == 0 ? "" : separator).append(parts[index]);
  }
  return in.string(std::move(text));
}

Value join(Interpreter& in, const Arguments& arguments) {
  std::vector<std::string> parts;
  for (Value item : need_items(in, arguments[1])) {
    in.spend(need_text(item).size() / 32);
    parts.push_back(need_text(item));
  }
  return joined(in, need_text(arguments[0]), parts);
}

Value replace_substrings(Interpreter& in, const Arguments& arguments) {
  const int64_t limit = arguments.size() > 3 ? need_int(arguments[3]) : -1;
  in.spend(need_text(arguments[0]).size() / 8);
  return joined(in, need_text(arguments[2]),
                cut(need_text(arguments[0]), need_separator(arguments[1]), limit));
}

Value count_substrings(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() > 2) throw NotKnown{arguments[2]};
  return in.integer(std::ssize(split_text<true>(in, arguments[0], arguments[1], -1)) - 1);
}

Value format_string(Interpreter& in, const Arguments& arguments) {
  auto text = format_braces(in, need_text(arguments[0]), arguments.without_first());
  if (text) return in.string(std::move(text));
  const auto open = std::ranges::find_if(
      arguments.positional, [](const Argument& argument) { return is_open(*argument.value); });
  throw NotKnown{open == arguments.positional.end() ? arguments[0] : open->value};
}

Value zero_fill(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_ascii(arguments[0]);
  const int64_t missing = need_int(arguments[1]) - std::ssize(text);
  if (missing > 100 || text.find_first_of("+-") == 0) throw NotKnown{arguments[1]};
  return in.string(std::string(std::max<int64_t>(missing, 0), '0') + text);
}

Value title(Interpreter& in, const Arguments& arguments) {
  std::string text = need_ascii(arguments[0]);
  bool is_in_word = false;
  for (char& letter : text) {
    letter = static_cast<char>(is_in_word ? std::tolower(letter) : std::toupper(letter));
    is_in_word = std::isalpha(letter) != 0;
  }
  return in.string(std::move(text));
}

template <int (*has_case)(int), int (*has_other_case)(int)>
Value is_of_case(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_ascii(arguments[0]);
  return in.boolean(std::ranges::any_of(text, has_case) &&
                    std::ranges::none_of(text, has_other_case));
}

Value is_identifier(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_ascii(arguments[0]);
  const auto is_part = [](char c) { return std::isalnum(c) || c == '_'; };
  return in.boolean(!text.empty() && !std::isdigit(text[0]) && std::ranges::all_of(text, is_part));
}

Value text_lines(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  // Python knows of more line ends, all of them rare.
  for (const char* other :
       {"\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\u0085", "\u2028", "\u2029"}) {
    if (text.find(other) != std::string::npos) throw NotKnown{arguments[0]};
  }
  Value lines = call(in, handler_value(in, "_host.lines"), {arguments[0]});
  if (flag(in, arguments.get(1, "keepends"), false)) return lines;
  for (Value line : need<List>(lines).items) {
    if (std::string& kept = *line->as<Str>()->value; kept.ends_with('\n')) kept.pop_back();
  }
  return lines;
}

Value dedent(Interpreter& in, const Arguments& arguments) {
  in.spend(need_text(arguments[0]).size() / 8);
  std::vector<std::string> lines = cut(need_text(arguments[0]), "\n", -1);
  std::optional<std::string> margin;
  for (std::string& line : lines) {
    const size_t depth = line.find_first_not_of(" \t");
    if (depth == std::string::npos) {
      line.clear();
      continue;
    }
    if (!margin) margin = line.substr(0, depth);
    margin->erase(std::ranges::mismatch(*margin, line).in1, margin->end());
  }
  for (std::string& line : lines) line.erase(0, margin ? margin->size() : 0);
  return joined(in, "\n", lines);
}

}  // namespace

void add_strings(Library& library) {
  library.add({
      {"builtins.str.lower", with_case<std::tolower>, Kind::Str},
      {"builtins.str.casefold", with_case<std::tolower>, Kind::Str},
      {"builtins.str.upper", with_case<std::toupper>, Kind::Str},
      {"builtins.str.capitalize", capitalize, Kind::Str},
      {"builtins.str.isdigit", consists_of<std::isdigit>, Kind::Bool},
      {"builtins.str.isnumeric", consists_of<std::isdigit>, Kind::Bool},
      {"builtins.str.isdecimal", consists_of<std::isdigit>, Kind::Bool},
      {"builtins.str.isalpha", consists_of<std::isalpha>, Kind::Bool},
      {"builtins.str.isalnum", consists_of<std::isalnum>, Kind::Bool},
      {"builtins.str.isspace", consists_of<std::isspace>, Kind::Bool},
      {"builtins.str.strip", strip<true, true>, Kind::Str},
      {"builtins.str.lstrip", strip<true, false>, Kind::Str},
      {"builtins.str.rstrip", strip<false, true>, Kind::Str},
      {"builtins.str.startswith", has_affix<true>, Kind::Bool},
      {"builtins.str.endswith", has_affix<false>, Kind::Bool},
      {"builtins.str.removeprefix", remove_affix<true>, Kind::Str},
      {"builtins.str.removesuffix", remove_affix<false>, Kind::Str},
      {"builtins.str.find", find<true>, Kind::Int},
      {"builtins.str.rfind", find<false>, Kind::Int},
      {"builtins.str.index", index<true>, Kind::Int},
      {"builtins.str.rindex", index<false>, Kind::Int},
      {"builtins.str.count", count_substrings, Kind::Int},
      {"builtins.str.split", split<true>},
      {"builtins.str.rsplit", split<false>},
      {"builtins.str.partition", partition<true>},
      {"builtins.str.rpartition", partition<false>},
      {"builtins.str.join", join, Kind::Str},
      {"builtins.str.replace", replace_substrings, Kind::Str},
      {"builtins.str.format", format_string, Kind::Str},
      {"builtins.str.zfill", zero_fill, Kind::Str},
      {"builtins.str.title", title, Kind::Str},
      {"builtins.str.islower", is_of_case<std::islower, std::isupper>, Kind::Bool},
      {"builtins.str.isupper", is_of_case<std::isupper, std::islower>, Kind::Bool},
      {"builtins.str.isidentifier", is_identifier, Kind::Bool},
      {"builtins.str.isascii",
       [](In in, Args a) -> Value { return in.boolean(is_ascii(need_text(a[0]))); }, Kind::Bool},
      {"builtins.str.isprintable",
       [](In in, Args a) -> Value {
         return in.boolean(std::ranges::all_of(need_ascii(a[0]), isprint));
       },
       Kind::Bool},
      {"builtins.str.splitlines", text_lines},
      {"textwrap.dedent", dedent, Kind::Str},
  });
  library.add(
      {"builtins.str.ljust", "builtins.str.rjust", "builtins.str.center", "textwrap.indent"},
      return_open, Kind::Str);
  library.mark_strict({"builtins.str.lower", "builtins.str.upper", "builtins.str.strip",
                       "builtins.str.startswith", "builtins.str.endswith", "builtins.str.replace"});
}

}  // namespace scriptlint::eval
