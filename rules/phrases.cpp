#include "rules/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "analyzer/source/word_list.h"

namespace scriptlint::rules {

std::string_view code(Span span, std::string_view stand_in) {
  constexpr size_t longest = 48;
  const std::string_view text = span.text();
  const bool fits =
      !text.empty() && text.size() <= longest && text.find_first_of("\n`") == text.npos;
  return fits ? text : stand_in;
}

std::string quoted(Span span, std::string_view description) {
  const std::string_view text = code(span, "");
  return text.empty() ? std::string(description) : fmt::format("`{}`", text);
}

std::string with_article(std::string_view noun) {
  const std::string_view word = noun.substr(noun.starts_with('`') ? 1 : 0);
  const bool sounds_like_vowel =
      word.starts_with("nd") || word.starts_with("nn.") ||
      (word.find_first_of("aeiouAEIOU") == 0 && !word.starts_with("Uni"));
  return fmt::format("{} {}", sounds_like_vowel ? "an" : "a", noun);
}

std::string a_type(const Type& type) {
  if (type.is_unknown()) return "a value";
  if (type.is(TypeKind::None)) return "None";
  if (type.is(TypeKind::Module)) return fmt::format("a module ({})", without_package(type.str()));
  return with_article(type.name().empty() ? type.str() : std::string(last_name(type.name())));
}

std::string a_python(std::string_view python_type) {
  if (python_type.starts_with("builtins.")) python_type = last_name(python_type);
  if (python_type.empty()) return "a Python object";
  if (python_type == "NoneType" || python_type == "None") return "None";
  if (python_type.find('.') == python_type.npos) return with_article(python_type);
  return with_article(fmt::format("`{}`", python_type));
}

std::string type_label(const Type& type) {
  if (type.is_unknown()) return "";
  if (type.is(TypeKind::None)) return "this is always None";
  if (type.is(TypeKind::Module)) return "this is " + a_type(type);
  return "its type is " + type.str();
}

std::string counted(size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular)
                        : fmt::format("{} {}", count, plural);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

bool is_digits(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

std::string without_package(std::string_view dotted_name) {
  return std::string(dotted_name.substr(dotted_name.starts_with("torch.nn.") ? 6 : 0));
}

bool follows_on_its_line(Span span, std::string_view text) {
  if (!span) return false;
  const Span before{span.file, span.file->line_start(span.file->position(span.begin).line),
                    span.begin};
  return before.text().find(text) != std::string_view::npos;
}

Note note_at(Span span, std::string message) {
  return span ? Note{std::move(message), span} : Note{};
}

Note note_outside(Span shown, Span span, std::string message) {
  return shown.contains(span) ? Note{} : note_at(span, std::move(message));
}

std::vector<Note> operator+(std::vector<Note> notes, const std::vector<Note>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
  return notes;
}

std::string snake_case(std::string_view name) {
  std::string words;
  bool follows_lower = false;
  for (const unsigned char c :
       name.substr(std::min(name.find_first_not_of('_'), name.size() - 1))) {
    if (std::isupper(c) != 0 && follows_lower) words += '_';
    follows_lower = std::islower(c) != 0;
    words += static_cast<char>(c == '.' ? '_' : std::tolower(c));
  }
  return words;
}

}  // namespace scriptlint::rules
