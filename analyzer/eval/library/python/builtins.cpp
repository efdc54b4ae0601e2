// The builtins that make and convert values.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <cctype>
#include <charconv>
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/text.h"

namespace scriptlint::eval {
namespace {

/// The text without the blanks around it and the underscores between its digits.
std::string bare_number(Value value) {
  std::string text(trimmed(need_text(value), " \t\n\r\f\v"));
  // Python also takes the digits and blanks of other scripts.
  if (!is_ascii(text)) throw NotKnown{value};
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '_' && std::isalnum(text[at - 1]) != 0 && std::isalnum(text[at + 1]) != 0)
      text.erase(at, 1);
  }
  return text;
}

[[noreturn]] void refuse_number(Interpreter& in, Value text) {
  raise(in, "ValueError", quoted(need_text(text)) + " is not a number");
}

Value parse_integer(Interpreter& in, Value given, int64_t base) {
  if (base < 0 || base == 1 || base > 36)
    raise(in, "ValueError", "the base must be 0, or from 2 to 36");
  const std::string text = bare_number(given);
  std::string_view digits = text;
  const bool is_negative = digits.starts_with('-');
  if (is_negative || digits.starts_with('+')) digits.remove_prefix(1);
  for (const auto& [letter, prefixed] : {std::pair{'b', 2}, {'o', 8}, {'x', 16}}) {
    if (digits.size() > 2 && digits[0] == '0' && std::tolower(digits[1]) == letter &&
        (base == 0 || base == prefixed)) {
      base = prefixed;
      digits.remove_prefix(2);
    }
  }
  uint64_t size = 0;
  const char* const end = digits.data() + digits.size();
  const auto parsed =
      std::from_chars(digits.data(), end, size, base == 0 ? 10 : static_cast<int>(base));
  if (digits.empty() || parsed.ptr != end) refuse_number(in, given);
  if (parsed.ec != std::errc{} || size > INT64_MAX) return in.integer({});
  return in.integer(is_negative ? -static_cast<int64_t>(size) : static_cast<int64_t>(size));
}

/// What an instance's own `__int__` or the like gives. Null for any other value.
Value own_conversion(Interpreter& in, Value value, std::initializer_list<const char*> methods) {
  for (const char* name : methods) {
    if (Value method = value->is<Instance>() ? find_special(in, value, name) : nullptr)
      return call(in, method, Arguments{.call = in.here});
  }
  if ((value->is<None>() || items_of(*value) || value->is<Dict>()) && !value->assumption)
    raise(in, "TypeError", "it is no number");
  return nullptr;
}

Value to_int(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.integer(0);
  if (Value own = own_conversion(in, arguments[0], {"__int__", "__index__"})) return own;
  if (text_of(arguments[0]))
    return parse_integer(in, arguments[0], arguments.get(1, "base") ? need_int(arguments[1]) : 10);
  if (const auto integer = int_of(arguments[0])) return in.integer(integer);
  const double number = need_number(arguments[0]);
  return in.integer(std::abs(number) < 9e18 ? std::optional(static_cast<int64_t>(number))
                                            : std::nullopt);
}

Value to_float(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.real(0);
  if (Value own = own_conversion(in, arguments[0], {"__float__"})) return own;
  if (text_of(arguments[0]) == nullptr) return in.real(need_number(arguments[0]));
  const std::string text = bare_number(arguments[0]);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  // C also takes hexadecimal numbers, and a NaN with a payload.
  if (text.empty() || end != text.data() + text.size() ||
      text.find_first_of("xX(") != std::string::npos)
    refuse_number(in, arguments[0]);
  return in.real(number);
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
  if (Value own =
          arguments[0]->is<Instance>() ? find_special(in, arguments[0], "__format__") : nullptr)
    return call(in, own, {arguments.size() > 1 ? arguments[1] : in.string("")});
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

template <bool is_frozen>
Value make_set(Interpreter& in, const Arguments& arguments) {
  Set* const set = set_of(in, items_of_first(in, arguments));
  set->is_frozen = is_frozen;
  return set;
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
  store_attribute(in, need_instance(arguments[0]), "args", in.tuple(std::move(values)));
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
      {"builtins.id",
       [](In in, Args a) -> Value {
         if (a[0]->is<Unknown>()) throw NotKnown{a[0]};
         return in.integer(a[0]->serial);
       },
       Kind::Int},
      {"builtins.BaseException.with_traceback", return_first},
  });
  library.add({"builtins.tuple", "torch.Size"}, make_tuple);
  library.add({{"builtins.set", make_set<false>}, {"builtins.frozenset", make_set<true>}});
  library.add({"builtins.exit", "builtins.quit", "sys.exit"}, exit_program);
  library.add({"builtins.hash"}, return_open, Kind::Int);
  library.add({"builtins.bin", "builtins.hex", "builtins.oct", "builtins.input"}, return_open,
              Kind::Str);
  library.add_attributes({
      {"builtins.__debug__", [](In in, Args) -> Value { return in.boolean(true); }},
      {"builtins.BaseException.__traceback__",
       [](In in, Args) -> Value { return in.opaque("traceback"); }},
      {"builtins.slice.start", [](In, Args a) { return need<Slice>(a[0]).lower; }},
      {"builtins.slice.stop", [](In, Args a) { return need<Slice>(a[0]).upper; }},
      {"builtins.slice.step", [](In, Args a) { return need<Slice>(a[0]).step; }},
  });
  library.mark_strict({"builtins.int", "builtins.float", "builtins.str"});
}

}  // namespace scriptlint::eval
