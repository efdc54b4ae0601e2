#include "analyzer/eval/values/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/class_facts.h"
#include "analyzer/source/unicode.h"

namespace scriptlint::eval {
namespace {

using Text = std::optional<std::string>;

std::string repr_of_real(double number) {
  std::string text = fmt::format("{}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

Text repr_of_items(Interpreter& in, const std::vector<Value>& items, bool is_tuple) {
  std::string text;
  for (Value item : std::vector(items)) {
    const Text part = to_repr(in, item);
    if (!part) return std::nullopt;
    in.spend(part->size() / 16);
    text += text.empty() ? *part : ", " + *part;
  }
  if (!is_tuple) return "[" + text + "]";
  return "(" + text + (items.size() == 1 ? ",)" : ")");
}

Text repr_of_string(const std::string& text) {
  // Which other characters Python escapes is up to Unicode's tables.
  if (!is_ascii(text)) return std::nullopt;
  const bool prefers_double =
      text.find('\'') != std::string::npos && text.find('"') == std::string::npos;
  const char quote = prefers_double ? '"' : '\'';
  std::string written(1, quote);
  for (const char c : text) {
    if (const size_t index = std::string_view("\n\t\r").find(c); index != std::string::npos) {
      written += {'\\', "ntr"[index]};
    } else if (std::iscntrl(static_cast<unsigned char>(c))) {
      return std::nullopt;
    } else {
      written.append(c == quote || c == '\\' ? 1 : 0, '\\').push_back(c);
    }
  }
  return written + quote;
}

Text repr_of_dict(Interpreter& in, const Dict& dict) {
  if (!dict.is_complete || dict.may_be_registry || dict.type_name != "builtins.dict")
    return std::nullopt;
  std::string text;
  for (const Dict::Item& item : std::vector(dict.items)) {
    const Text key = to_repr(in, item.key);
    const Text value = key ? to_repr(in, item.value) : key;
    if (!value) return std::nullopt;
    in.spend(value->size() / 16);
    text += (text.empty() ? "" : ", ") + *key + ": " + *value;
  }
  return "{" + text + "}";
}

/// A class or an annotation as `typing` spells it between brackets.
Text type_name(Interpreter& in, Value type) {
  const Nesting nesting(in);
  if (const auto* cls = type->as<Class>()) {
    const bool is_global =
        !cls->is_library && (!cls->definition || cls->scope->kind == Scope::Kind::Module);
    const std::string* const module =
        is_global ? text_of(get_attribute(in, type, "__module__")) : nullptr;
    const std::string* const name =
        module ? text_of(get_attribute(in, type, "__qualname__")) : nullptr;
    return name ? Text(*module + "." + *name) : std::nullopt;
  }
  const auto* const generic = type->as<Generic>();
  if (generic == nullptr && !type->is<External>()) return std::nullopt;
  std::string name = generic ? generic->base : type->as<External>()->name;
  if (name == "builtins.Ellipsis") return "...";
  // Python respells these.
  const auto is_none = [](Value part) { return part->is<None>(); };
  if (name.ends_with("Callable") || (generic && std::ranges::any_of(generic->arguments, is_none)))
    return std::nullopt;
  if (name.starts_with("builtins.") && class_facts(name)) {
    name.erase(0, name.find('.') + 1);
  } else if (!name.starts_with("typing.") && name != "torch.Tensor") {
    return std::nullopt;
  }
  for (size_t index = 0; generic && index < generic->arguments.size(); ++index) {
    const Text part = type_name(in, generic->arguments[index]);
    if (!part) return std::nullopt;
    name += (index == 0 ? "[" : ", ") + *part;
  }
  return generic ? name + "]" : name;
}

Text repr_of_type(Interpreter& in, Value type) {
  const auto* const cls = type->as<Class>();
  if (cls && cls->metaclass && cls->metaclass->find("__repr__")) return std::nullopt;
  if (cls && !cls->is_library && cls->derives_from("enum.Enum"))
    return "<enum '" + cls->name + "'>";
  if (is_external(type, "builtins.Ellipsis")) return "Ellipsis";
  if (is_external(type, "dataclasses.MISSING")) return "<dataclasses._MISSING_TYPE object>";
  Text name = type_name(in, type);
  if (!name || type->is<Generic>() || name->starts_with("typing.")) return name;
  return "<class '" + *name + "'>";
}

Text from_method(Interpreter& in, Value value, std::string_view method) {
  const std::string* const text = text_of(call_method(in, value, method));
  return text ? Text(*text) : std::nullopt;
}

/// Python's format specifications are nearly those of fmt. One that fmt refuses stays unknown.
template <class T>
Text apply_specification(const T& value, std::string_view specification) {
  const auto digits = std::ranges::count_if(
      specification, [](char c) { return std::isdigit(static_cast<unsigned char>(c)); });
  if (digits > 4 || specification.find_first_of("{}") != std::string_view::npos)
    return std::nullopt;
  try {
    return fmt::format(fmt::runtime(fmt::format("{{:{}}}", specification)), value);
  } catch (const fmt::format_error&) {
    return std::nullopt;
  }
}

/// The argument that a field such as `0`, `name` or `name.attribute` stands for. May be null.
Value field_value(Interpreter& in, std::string_view field, const Arguments& arguments,
                  size_t& next) {
  const size_t dot = std::min(field.find('.'), field.size());
  const std::string_view head = field.substr(0, dot);
  size_t index = head.empty() ? next++ : SIZE_MAX;
  std::from_chars(head.data(), head.data() + head.size(), index);
  Value value = arguments.get(index, head);
  if (value == nullptr || dot == field.size()) return value;
  const std::string_view attribute = field.substr(dot + 1);
  if (attribute.find_first_of(".[") != std::string_view::npos) return nullptr;
  return get_attribute(in, value, attribute);
}

/// One `%` field, from its flags through its letter.
Text percent_field(Interpreter& in, Value value, std::string flags, char letter) {
  const bool is_left = flags.starts_with('-');
  if (is_left) flags.front() = '<';
  if (letter == 's' || letter == 'r') {
    return format_field(in, value, letter, is_left || flags.empty() ? flags : ">" + flags);
  }
  if (letter != 'd' && letter != 'i') return format_field(in, value, 0, flags + letter);
  const auto number = number_of(value);
  if (!number || !(std::abs(*number) < 1e18)) return std::nullopt;
  return apply_specification(int_of(value).value_or(static_cast<int64_t>(*number)), flags);
}

}  // namespace

std::optional<std::vector<std::string_view>> characters_of(std::string_view text) {
  // A longer one is a table of a language's characters, which no model's build hangs on.
  if (text.size() > 1000 && !is_ascii(text)) return std::nullopt;
  std::vector<std::string_view> characters;
  for (; !text.empty(); text.remove_prefix(characters.back().size())) {
    const uint32_t size = unicode::first_character(text).size;
    if (size == 0) return std::nullopt;
    characters.push_back(text.substr(0, size));
  }
  return characters;
}

bool is_ascii(std::string_view text) {
  uint64_t bits = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) bits |= hashing::load<uint64_t>(text.data());
  return ((bits | hashing::packed(text.data(), text.size())) & 0x8080808080808080) == 0;
}

std::string quoted(std::string_view code) {
  constexpr size_t longest = 60;
  size_t end = std::min({code.find('\n'), code.size(), longest});
  const auto continues_character = [&] {
    return (static_cast<unsigned char>(code[end]) & 0xC0) == 0x80;
  };
  while (end > 0 && end < code.size() && continues_character()) --end;
  return fmt::format("`{}{}`", code.substr(0, end), end < code.size() ? "..." : "");
}

Text to_repr(Interpreter& in, Value value) {
  const Nesting nesting(in);
  if (const auto* instance = value->as<Instance>()) {
    return instance->cls->find("__repr__") ? from_method(in, value, "__repr__") : std::nullopt;
  }
  if (value->is<None>()) return "None";
  if (const auto integer = int_of(value)) {
    if (value->is<Bool>()) return *integer != 0 ? "True" : "False";
    return std::to_string(*integer);
  }
  if (const auto number = number_of(value)) return repr_of_real(*number);
  if (const std::string* text = text_of(value)) return repr_of_string(*text);
  if (const auto* dict = value->as<Dict>()) return repr_of_dict(in, *dict);
  if (value->is<Class>() || value->is<Generic>() || value->is<External>())
    return repr_of_type(in, value);
  const auto* const items = sequence_of(value);
  if (items == nullptr || (value->is<Tuple>() && value->as<Tuple>()->cls)) return std::nullopt;
  return repr_of_items(in, *items, value->is<Tuple>());
}

Text to_str(Interpreter& in, Value value) {
  if (const auto* string = value->as<Str>()) return string->value;
  if (const auto* instance = value->as<Instance>()) {
    if (instance->cls->find("__str__")) return from_method(in, value, "__str__");
    if (instance->cls->derives_from("enum.StrEnum")) return to_str(in, unwrap(value));
    // What `str` gives for a member that is also a number depends on Python's version.
    if (const Member* name = instance->attributes.find("_name_");
        name && text_of(name->value) && instance->cls->derives_from("enum.Enum") &&
        unwrap(value) == value)
      return fmt::format("{}.{}", instance->cls->name, *text_of(name->value));
    if (const Member* held = instance->attributes.find("args");
        held && instance->cls->derives_from("builtins.BaseException")) {
      const auto* const items = sequence_of(held->value);
      if (items && items->size() == 1 && items->front() != value) return to_str(in, items->front());
    }
  }
  return to_repr(in, value);
}

Text format_field(Interpreter& in, Value value, char conversion, std::string_view specification) {
  if (conversion == 0 && !specification.empty() && is_number(value)) {
    const auto integer = int_of(value);
    if (integer &&
        std::string_view("eEfFgG").find(specification.back()) == std::string_view::npos) {
      return apply_specification(*integer, specification);
    }
    const auto number = number_of(value);
    return number ? apply_specification(*number, specification) : std::nullopt;
  }
  Text text = conversion == 'r' || conversion == 'a' ? to_repr(in, value) : to_str(in, value);
  if (!text) return text;
  in.spend(text->size() / 16);
  return specification.empty() ? text : apply_specification(*text, specification);
}

Text format_braces(Interpreter& in, std::string_view pattern, const Arguments& arguments) {
  std::string text;
  size_t next = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char character = pattern[at];
    const bool is_brace = character == '{' || character == '}';
    if (!is_brace || (at + 1 < pattern.size() && pattern[at + 1] == character)) {
      text += character;
      at += is_brace ? 1 : 0;
      continue;
    }
    const size_t close = pattern.find('}', at + 1);
    if (close == std::string_view::npos) return std::nullopt;
    const std::string_view field = pattern.substr(at + 1, close - at - 1);
    const size_t colon = std::min(field.find(':'), field.size());
    const size_t bang = std::min(field.find('!'), colon);
    Value value = field_value(in, field.substr(0, bang), arguments, next);
    const Text part = value ? format_field(in, value, bang + 1 < colon ? field[bang + 1] : '\0',
                                           field.substr(std::min(colon + 1, field.size())))
                            : std::nullopt;
    if (!part) return std::nullopt;
    text += *part;
    at = close;
  }
  return text;
}

Text format_percent(Interpreter& in, std::string_view pattern, Value values) {
  const std::vector<Value> single{values};
  const std::vector<Value>* const items = values->is<Tuple>() ? sequence_of(values) : &single;
  std::string text;
  size_t next = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      text += pattern[at];
      continue;
    }
    const size_t letter = pattern.find_first_not_of("0123456789.+- #", at + 1);
    if (letter == std::string_view::npos || pattern[letter] == '(') return std::nullopt;
    Text part = "%";
    if (pattern[letter] != '%') {
      if (items == nullptr || next == items->size()) return std::nullopt;
      part = percent_field(in, (*items)[next++],
                           std::string(pattern.substr(at + 1, letter - at - 1)), pattern[letter]);
    }
    if (!part) return std::nullopt;
    text += *part;
    at = letter;
  }
  return text;
}

}  // namespace scriptlint::eval
