// The types of plain scalars, as yaml.org/type gives them and each library adapts them.

#include <algorithm>
#include <initializer_list>

#include "analyzer/eval/library/formats/document.h"

namespace scriptlint::eval::formats {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view spaced_digits = "0123456789_";

/// Takes a scalar apart from the left. Each step says whether it found what it looked for.
struct Spelling {
  std::string_view rest;

  /// Takes up to `most` of these characters, and needs `least`.
  bool some(std::string_view characters, size_t least = 1, size_t most = std::string_view::npos) {
    const size_t count = std::min({rest.find_first_not_of(characters), rest.size(), most});
    rest.remove_prefix(count);
    return count >= least;
  }
  bool one(std::string_view characters) { return some(characters, 1, 1); }
  bool digits(size_t least, size_t most) { return some(decimal_digits, least, most); }
  bool sign() { return some("+-", 0, 1); }
  /// `[0-9][0-9_]*`
  bool number() { return digits(1, 1) && some(spaced_digits, 0); }
  /// `(:[0-5]?[0-9])*`
  bool sixties() {
    while (one(":")) {
      const bool has_tens = one("012345");
      if (!digits(has_tens ? 0 : 1, 1)) return false;
    }
    return true;
  }
  bool ends() const { return rest.empty(); }
  /// `([eE][-+][0-9]+)?$`
  bool ends_as_float() {
    return ends() || (one("eE") && one("+-") && some(decimal_digits) && ends());
  }
};

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool is_timestamp(const std::string& text) {
  Spelling s{text};
  if (!(s.digits(4, 4) && s.one("-") && s.digits(1, 2) && s.one("-") && s.digits(1, 2)))
    return false;
  if (s.ends()) return text.size() == 10;
  const bool has_time = (s.one("Tt") || s.some(" \t")) && s.digits(1, 2) && s.one(":") &&
                        s.digits(2, 2) && s.one(":") && s.digits(2, 2);
  if (!has_time) return false;
  if (s.one(".")) s.some(decimal_digits);
  if (s.ends()) return true;
  s.some(" \t");
  return (s.one("Z") || (s.one("+-") && s.digits(1, 2) && (!s.one(":") || s.digits(2, 2)))) &&
         s.ends();
}

bool is_int_in_1_1(const std::string& text) {
  Spelling s{text};
  s.sign();
  if (!s.one("0")) return s.number() && s.sixties() && s.ends();
  if (s.one("b")) return s.some("01_") && s.ends();
  if (s.one("x")) return s.some("0123456789abcdefABCDEF_") && s.ends();
  return s.some("01234567_", 0) && s.ends();
}

bool is_float_in_1_1(const std::string& text) {
  Spelling s{text};
  s.sign();
  if (is_among(s.rest, {".inf", ".Inf", ".INF"}) || is_among(text, {".nan", ".NaN", ".NAN"}))
    return true;
  if (text.starts_with('.')) return s.one(".") && s.number() && s.ends_as_float();
  if (!(s.number() && s.sixties() && s.one(".") && s.some(spaced_digits, 0))) return false;
  return text.find(':') == std::string::npos ? s.ends_as_float() : s.ends();
}

Type number_in_1_1(const std::string& text) {
  return is_int_in_1_1(text) ? Type::Int : is_float_in_1_1(text) ? Type::Float : Type::Str;
}

/// With or without a dot, and with or without a sign after the `e`.
bool has_exponent(const std::string& text) {
  Spelling s{text};
  return s.sign() && s.number() && (!s.one(".") || s.some(spaced_digits, 0)) && s.one("eE") &&
         s.sign() && s.some(decimal_digits) && s.ends();
}

/// YAML 1.2 has no base 60, and marks base 8 with `0o` instead of `0`.
Type number_in_1_2(std::string& text) {
  const size_t start = text.find_first_not_of("+-");
  if (Spelling s{text}; s.sign() && s.number() && s.ends()) {
    text.erase(start, std::min(text.find_first_not_of("0_", start), text.size() - 1) - start);
    return Type::Int;
  }
  if (Spelling s{text}; s.sign() && s.one("0") && s.one("o") && s.some("01234567_") && s.ends())
    text.erase(start + 1, 1);
  if (Spelling s{text}; s.sign() && s.one(".") && s.some(spaced_digits) && s.ends_as_float())
    return Type::Float;
  return text.find(':') == std::string::npos ? number_in_1_1(text) : Type::Str;
}

Type type_of_plain(std::string& text, YamlRules rules) {
  const bool is_1_2 = rules == YamlRules::Ruamel;
  if (is_among(text, {"", "~", "null", "Null", "NULL"})) return Type::Null;
  if (is_among(text, {"true", "True", "TRUE", "false", "False", "FALSE"})) return Type::Bool;
  if (!is_1_2 && is_among(text, {"yes", "Yes", "YES", "no", "No", "NO", "on", "On", "ON", "off",
                                 "Off", "OFF"})) {
    return Type::Bool;
  }
  if (text.find_first_of("0123456789+-.") != 0) return Type::Str;
  // Most numbers need no more than this.
  if (text[0] != '0' && text.find_first_not_of("0123456789") == std::string::npos) return Type::Int;
  if (rules != YamlRules::OmegaConf && is_timestamp(text)) return Type::Timestamp;
  if (rules != YamlRules::PyYaml && has_exponent(text)) return Type::Float;
  return is_1_2 ? number_in_1_2(text) : number_in_1_1(text);
}

}  // namespace

void resolve_scalar(Node& scalar, YamlRules rules) {
  scalar.type = type_of_plain(scalar.text, rules);
}

}  // namespace scriptlint::eval::formats
