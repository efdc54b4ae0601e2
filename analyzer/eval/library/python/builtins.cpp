// The builtins that make and convert values.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

/// Parses all of a string but for blanks around it, as `int` and `float` do.
template <class Parse>
auto parse_number(Interpreter& in, const std::string& text, const Parse& parse) {
  std::string digits = text;
  std::erase(digits, '_');
  digits.erase(digits.find_last_not_of(" \t\n") + 1);
  char* end = nullptr;
  const auto number = parse(digits.c_str(), &end);
  if (digits.empty() || *end != '\0') raise(in, "ValueError", quoted(text) + " is not a number");
  return number;
}

Value to_int(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.integer(0);
  if (const std::string* text = text_of(arguments[0])) {
    const auto base = static_cast<int>(arguments.get(1, "base") ? need_int(arguments[1]) : 10);
    return in.integer(parse_number(
        in, *text, [&](const char* start, char** end) { return std::strtoll(start, end, base); }));
  }
  if (const auto integer = int_of(arguments[0])) return in.integer(integer);
  if (arguments[0]->is<None>() || sequence_of(arguments[0]))
    raise(in, "TypeError", "it is no number");
  const double number = need_number(arguments[0]);
  return in.integer(std::abs(number) < 9e18 ? std::optional(static_cast<int64_t>(number))
                                            : std::nullopt);
}

Value to_float(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.real(0);
  if (const std::string* text = text_of(arguments[0])) {
    return in.real(parse_number(in, *text, std::strtod));
  }
  if (arguments[0]->is<None>() || sequence_of(arguments[0]))
    raise(in, "TypeError", "it is no number");
  return in.real(need_number(arguments[0]));
}

Value text_value(Interpreter& in, std::optional<std::string> text, Value source) {
  if (!text) throw NotKnown{source};
  return in.string(std::move(text));
}

Value to_string(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.string("");
  return text_value(in, to_str(in, arguments[0]), arguments[0]);
}

Value format(Interpreter& in, const Arguments& arguments) {
  const std::string specification = arguments.size() > 1 ? need_text(arguments[1]) : "";
  return text_value(in, format_field(in, arguments[0], 0, specification), arguments[0]);
}

Items items_of_first(Interpreter& in, const Arguments& arguments) {
  return arguments.size() == 0 ? Items{} : iterate(in, arguments[0]);
}

Value make_tuple(Interpreter& in, const Arguments& arguments) {
  // What stands for a tuple of unknown types is better left unknown.
  if (arguments.size() > 0 && arguments[0]->is<Unknown>()) throw NotKnown{arguments[0]};
  return tuple_of(in, items_of_first(in, arguments));
}

Value make_range(Interpreter& in, const Arguments& arguments) {
  auto* const range = in.make<Range>();
  std::vector<int64_t> bounds;
  for (const Argument& argument : arguments.positional) {
    expect_kind(in, argument.value, Kind::Int);
    Value bound = contents_of(argument.value) ? array_number(in, argument.value) : argument.value;
    const auto known = int_of(bound);
    if (!known || *known > INT64_MAX / 4 || *known < INT64_MIN / 4) range->open = bound;
    bounds.push_back(known.value_or(1));
  }
  if (bounds.empty() || arguments.open_spread)
    range->open = arguments.open_spread ? arguments.open_spread : arguments[0];
  if (range->open) return range;
  range->start = bounds.size() > 1 ? bounds[0] : 0;
  range->step = bounds.size() > 2 ? bounds[2] : 1;
  if (range->step == 0) raise(in, "ValueError", "a range's step is zero");
  const int64_t distance = bounds[bounds.size() > 1 ? 1 : 0] - range->start;
  const int64_t rounding = range->step > 0 ? range->step - 1 : range->step + 1;
  range->length = std::max<int64_t>(0, (distance + rounding) / range->step);
  return range;
}

Value make_slice(Interpreter& in, const Arguments& arguments) {
  auto* const slice = in.make<Slice>();
  slice->lower = arguments.size() > 1 ? arguments[0] : in.none();
  slice->upper = arguments[arguments.size() > 1 ? 1 : 0];
  slice->step = arguments.size() > 2 ? arguments[2] : in.none();
  return slice;
}

Value store_exception_arguments(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> values;
  for (size_t index = 1; index < arguments.size(); ++index) values.push_back(arguments[index]);
  set_attribute(in, arguments[0], "args", in.tuple(std::move(values)));
  return in.none();
}

Value exit_program(Interpreter& in, const Arguments& /*arguments*/) {
  raise(in, "SystemExit", "the program exits");
}

Value character(Interpreter& in, const Arguments& arguments) {
  const int64_t code = need_int(arguments[0]);
  if (code < 0 || code > 127) throw NotKnown{arguments[0]};
  return in.string(std::string(1, static_cast<char>(code)));
}

Value code_point(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  if (text.size() != 1) throw NotKnown{arguments[0]};
  return in.integer(text[0]);
}

}  // namespace

void add_builtins(Library& library) {
  library.add({
      {"builtins.int", to_int, Kind::Int},
      {"builtins.float", to_float, Kind::Float},
      {"builtins.str", to_string, Kind::Str},
      {"builtins.format", format, Kind::Str},
      {"builtins.chr", character, Kind::Str},
      {"builtins.ord", code_point, Kind::Int},
      {"builtins.range", make_range},
      {"builtins.slice", make_slice},
      {"builtins.print", return_none},
      {"builtins.BaseException.__init__", store_exception_arguments},
      {"builtins.repr", [](In in, Args a) { return text_value(in, to_repr(in, a[0]), a[0]); },
       Kind::Str},
      {"builtins.bool",
       [](In in, Args a) -> Value {
         return a.size() == 0 ? in.boolean(false) : negated(in, negated(in, a[0]));
       }},
      {"builtins.len", [](In in, Args a) { return length_of(in, a[0]); }},
      {"builtins.list", [](In in, Args a) -> Value { return list_of(in, items_of_first(in, a)); }},
      {"builtins.complex", [](In in, Args) -> Value { return in.opaque("complex"); }},
      {"builtins.bytes", [](In in, Args) -> Value { return in.opaque("bytes"); }},
      {"builtins.object", [](In in, Args) -> Value { return in.opaque("object"); }},
      {"builtins.id", [](In in, Args a) -> Value { return in.integer(a[0]->serial); }},
      {"builtins.open", [](In in, Args) -> Value { return in.unknown("files are not read"); }},
  });
  library.add({"builtins.tuple", "torch.Size"}, make_tuple);
  library.add({"builtins.set", "builtins.frozenset"},
              [](In in, Args a) -> Value { return set_of(in, items_of_first(in, a)); });
  library.add({"builtins.exit", "builtins.quit", "sys.exit"}, exit_program);
  library.add({"builtins.hash"}, return_open, Kind::Int);
  library.add({"builtins.bin", "builtins.hex", "builtins.oct", "builtins.input"}, return_open,
              Kind::Str);
  library.add_attributes({
      {"builtins.__debug__", [](In in, Args) -> Value { return in.boolean(true); }},
      {"builtins.slice.start", [](In, Args a) { return need<Slice>(a[0]).lower; }},
      {"builtins.slice.stop", [](In, Args a) { return need<Slice>(a[0]).upper; }},
      {"builtins.slice.step", [](In, Args a) { return need<Slice>(a[0]).step; }},
  });
}

}  // namespace scriptlint::eval
