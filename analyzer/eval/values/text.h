#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/eval/interpreter.h"

/// Values as text. Each gives nothing when the text is not known.
namespace scriptlint::eval {

std::optional<std::string> to_str(Interpreter& in, Value value);
std::optional<std::string> to_repr(Interpreter& in, Value value);
/// One replacement field. `conversion` is 'r', 's', 'a' or zero.
std::optional<std::string> format_field(Interpreter& in, Value value, char conversion,
                                        std::string_view specification);
/// `pattern.format(...)`.
std::optional<std::string> format_braces(Interpreter& in, std::string_view pattern,
                                         const Arguments& arguments);
/// `pattern % values`.
std::optional<std::string> format_percent(Interpreter& in, std::string_view pattern, Value values);

/// We index text by bytes, which is right only for ASCII.
bool is_ascii(std::string_view text);
/// Nothing if it is not valid UTF-8, or is long and not ASCII.
std::optional<std::vector<std::string_view>> characters_of(std::string_view text);
/// Source text for a message: in backquotes, on one line, and cut if it is long.
std::string quoted(std::string_view code);

}  // namespace scriptlint::eval
