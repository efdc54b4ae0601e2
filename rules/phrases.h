#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/types/type.h"
#include "rules/diagnostic.h"

/// Small pieces of English, and of the handling of text, that many rules share.
namespace scriptlint::rules {

/// The user's code if it is short enough to stand in a sentence; otherwise `stand_in`.
std::string_view code(Span span, std::string_view stand_in = "value");

/// The user's code in backticks if it is short enough; otherwise `description`.
std::string quoted(Span span, std::string_view description = "this value");

/// "a list", "an ndarray".
std::string with_article(std::string_view noun);

/// "a Tensor", "an int", "None", "a module (Conv2d)".
std::string a_type(const Type& type);

/// "a set", "a `numpy.ndarray`" or "None", from the name of a Python type.
std::string a_python(std::string_view python_type);

/// The label "its type is List[int]". Empty for the unknown type.
std::string type_label(const Type& type);

/// "1 entry", "2 entries". The plural is by default the singular and an s.
std::string counted(size_t count, std::string_view singular, std::string_view plural = {});

std::string join(std::span<const std::string> parts, std::string_view separator);

/// Whether it is an int in decimal digits, such as "-1".
bool is_digits(std::string_view text);

/// "gram_matrix" for "GramMatrix" or "_gram.matrix".
std::string snake_case(std::string_view name);

/// "nn.Linear" for "torch.nn.Linear", as users write it. Any other name is unchanged.
std::string without_package(std::string_view dotted_name);

/// Whether the text before the span, on its line, holds `text`.
bool follows_on_its_line(Span span, std::string_view text);

/// A note that only makes sense beside code, and so is left out when `span` is nowhere.
Note note_at(Span span, std::string message);

/// The same, but left out too when the code at `shown` holds it.
Note note_outside(Span shown, Span span, std::string message);

std::vector<Note> operator+(std::vector<Note> notes, const std::vector<Note>& more);

/// The help of last resort, for code that no rewrite makes compile.
inline constexpr std::string_view keep_out_of_script =
    "if only Python needs this code, move it to a function marked `@torch.jit.unused` and call "
    "that under `if not torch.jit.is_scripting():`";

}  // namespace scriptlint::rules
