// The types of plain scalars, as yaml.org/type gives them and each library adapts them.

#include <regex.h>

#include <algorithm>
#include <initializer_list>

#include "analyzer/eval/library/formats/document.h"

namespace scriptlint::eval::formats {
namespace {

/// A POSIX regular expression for a whole scalar.
class Spelling {
 public:
  explicit Spelling(const std::string& pattern) {
    regcomp(&compiled_, ("^(" + pattern + ")$").c_str(), REG_EXTENDED | REG_NOSUB);
  }
  ~Spelling() { regfree(&compiled_); }
  Spelling(const Spelling&) = delete;
  Spelling& operator=(const Spelling&) = delete;

  bool fits(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool is_timestamp(const std::string& text) {
  static const Spelling timestamp(
      "[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt]|[ \t]+)[0-9]{1,2}:[0-9]{2}"
      ":[0-9]{2}(\\.[0-9]*)?([ \t]*(Z|[-+][0-9]{1,2}(:[0-9]{2})?))?");
  return text.size() >= 10 && text[4] == '-' && timestamp.fits(text);
}

Type number_in_1_1(const std::string& text) {
  static const Spelling integer(
      "[-+]?(0b[01_]+|0[0-7_]+|0|0x[0-9a-fA-F_]+|[1-9][0-9_]*(:[0-5]?[0-9])*)");
  static const Spelling real(
      "([-+]?[0-9][0-9_]*\\.[0-9_]*|\\.[0-9][0-9_]*)([eE][-+][0-9]+)?"
      "|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\\.[0-9_]*|[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");
  if (integer.fits(text)) return Type::Int;
  return real.fits(text) ? Type::Float : Type::Str;
}

/// With or without a dot, and with or without a sign after the `e`.
bool has_exponent(const std::string& text) {
  static const Spelling real("[-+]?[0-9][0-9_]*(\\.[0-9_]*)?[eE][-+]?[0-9]+");
  return real.fits(text);
}

/// YAML 1.2 has no base 60, and marks base 8 with `0o` instead of `0`.
Type number_in_1_2(std::string& text) {
  static const Spelling decimal("[-+]?[0-9][0-9_]*");
  static const Spelling octal("[-+]?0o[0-7_]+");
  static const Spelling fraction("[-+]?\\.[0-9_]+([eE][-+][0-9]+)?");
  const size_t start = text.find_first_not_of("+-");
  if (decimal.fits(text)) {
    text.erase(start, std::min(text.find_first_not_of("0_", start), text.size() - 1) - start);
    return Type::Int;
  }
  if (octal.fits(text)) text.erase(start + 1, 1);
  if (fraction.fits(text)) return Type::Float;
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
