// Reads torch's grammar of schemas, and three additions that the generated data uses: a parameter
// with no type is an inferred Tensor, `Class(name)` is a compiled class, and
// `some.name(Tensor a, int b)` is a named tuple.

#include "analyzer/torch/schema.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "analyzer/torch/release.h"

namespace scriptlint::torch {
namespace {

/// Users declare schemas too, so nesting is bounded.
constexpr int max_depth = 32;

struct Malformed {};

constexpr std::pair<std::string_view, TypeKind> plain_types[] = {
    {"Tensor", TypeKind::Tensor},    {"int", TypeKind::Int},
    {"bool", TypeKind::Bool},        {"float", TypeKind::Float},
    {"Scalar", TypeKind::Scalar},    {"str", TypeKind::Str},
    {"complex", TypeKind::Complex},  {"Device", TypeKind::Device},
    {"Any", TypeKind::Any},          {"NoneType", TypeKind::None},
    {"None", TypeKind::None},        {"Generator", TypeKind::Generator},
    {"Stream", TypeKind::Stream},    {"SymInt", TypeKind::Int},
    {"SymBool", TypeKind::Bool},     {"SymFloat", TypeKind::Float},
    {"ScalarType", TypeKind::Int},   {"Layout", TypeKind::Int},
    {"MemoryFormat", TypeKind::Int}, {"QScheme", TypeKind::Int},
    {"DeviceIndex", TypeKind::Int},  {"Dimname", TypeKind::Str},
};

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.';
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Signature signature(std::string_view name) {
    Signature parsed;
    parsed.name = name;
    if (accept(".")) parsed.overload = word();
    expect("(");
    bool keyword_only = false;
    for_each_item([&] {
      if (accept("...")) {
        parsed.is_variadic = true;
      } else if (accept("*")) {
        keyword_only = true;
      } else {
        parsed.parameters.push_back(parameter());
        parsed.parameters.back().keyword_only = keyword_only;
      }
    });
    expect("->");
    parsed.result = result();
    expect_end();
    return parsed;
  }

  Type type() {
    if (++depth_ > max_depth) throw Malformed{};
    Type parsed = with_suffixes(accept("(") ? tuple("") : named_type());
    --depth_;
    return parsed;
  }

  void expect_end() {
    if (peek() != '\0' || !rest_.empty()) throw Malformed{};
  }

 private:
  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool accept(std::string_view token) {
    peek();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) throw Malformed{};
  }

  std::string_view word() {
    if (!is_name_character(peek())) throw Malformed{};
    size_t size = 0;
    while (size < rest_.size() && is_name_character(rest_[size])) ++size;
    const std::string_view found = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return found;
  }

  /// Reads items that commas separate, up to and including the closing bracket.
  template <class Read>
  void for_each_item(Read read) {
    if (accept(")")) return;
    do {
      read();
    } while (accept(","));
    expect(")");
  }

  /// Stops before the comma or bracket that ends a default value or an alias mark.
  void skip_value() {
    int depth = 0;
    char quote = '\0';
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      if (quote != '\0') {
        if (c == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
        if (c == quote) quote = '\0';
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else if (depth == 0 && (c == ',' || c == ')')) {
        return;
      } else {
        depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
      }
    }
  }

  Parameter parameter() {
    Parameter parsed;
    const std::string_view start = rest_;
    if (is_name_character(peek())) {
      parsed.name = word();
      parsed.is_inferred = peek() == ',' || peek() == ')' || peek() == '=';
    }
    if (parsed.is_inferred) {
      parsed.type = Type(TypeKind::Tensor);
    } else {
      rest_ = start;
      list_size_ = 0;
      parsed.type = type();
      parsed.broadcast_size = list_size_;
      parsed.name = word();
    }
    parsed.has_default = accept("=");
    if (parsed.has_default) skip_value();
    return parsed;
  }

  Type result() {
    if (accept("...")) return {};
    const bool is_bracketed = peek() == '(';
    Type parsed = type();
    if (is_name_character(peek())) word();
    if (!is_bracketed || !parsed.is(TypeKind::Tuple) || parsed.parts().size() > 1) return parsed;
    return parsed.parts().empty() ? Type(TypeKind::None) : parsed.element();
  }

  /// After the opening bracket.
  Type tuple(std::string_view name) {
    std::vector<Type> elements;
    std::vector<std::string> fields;
    for_each_item([&] {
      elements.push_back(type());
      if (is_name_character(peek())) fields.emplace_back(word());
    });
    if (fields.empty() || fields.size() != elements.size()) return Type::tuple(std::move(elements));
    return Type::named_tuple(std::string(name), std::move(fields), std::move(elements));
  }

  std::vector<Type> type_arguments(size_t at_least) {
    std::vector<Type> arguments;
    expect("(");
    for_each_item([&] { arguments.push_back(type()); });
    if (arguments.size() < at_least) throw Malformed{};
    return arguments;
  }

  Type named_type() {
    const std::string_view name = word();
    for (const auto& [spelling, kind] : plain_types) {
      if (name == spelling) return Type(kind);
    }
    if (name == "Dict") {
      const std::vector<Type> arguments = type_arguments(2);
      return Type::dict(arguments[0], arguments[1]);
    }
    if (name == "Union") return Type::union_of(type_arguments(1));
    if (name == "Future") return Type::future(type_arguments(1)[0]);
    if (name == "Await") return Type::await(type_arguments(1)[0]);
    if (name == "Class") return Type::named(TypeKind::Class, type_arguments(1)[0].name());

    const bool is_dotted = name.find('.') != std::string_view::npos;
    if (is_dotted && !name.starts_with("__torch__") && accept("(")) return tuple(name);
    const bool is_variable = !is_dotted && name.front() >= 'a' && name.front() <= 'z';
    return Type::named(is_variable ? TypeKind::Variable : TypeKind::Opaque, std::string(name));
  }

  Type with_suffixes(Type parsed) {
    for (int count = 0; count < max_depth; ++count) {
      if (accept("?")) {
        parsed = Type::optional(parsed);
      } else if (accept("[")) {
        if (peek() != ']') {
          const std::string_view size = word();
          std::from_chars(size.data(), size.data() + size.size(), list_size_);
        }
        expect("]");
        parsed = Type::list(parsed);
      } else if (accept("(")) {  // An alias mark, or the argument of an opaque type.
        for_each_item([&] { skip_value(); });
      } else {
        return parsed;
      }
    }
    throw Malformed{};
  }

  std::string_view rest_;
  int depth_ = 0;
  /// The N of the last `[N]`.
  int list_size_ = 0;
};

}  // namespace

std::optional<Signature> parse_signature(std::string_view name, std::string_view text) {
  try {
    return Parser(text).signature(name);
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

Type parse_type(std::string_view text) {
  try {
    Parser parser(text);
    Type parsed = parser.type();
    parser.expect_end();
    return parsed;
  } catch (const Malformed&) {
    return {};
  }
}

std::optional<Signature> parse_schema(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string_view name = text.substr(0, text.find_first_of(".( "));
  const auto fits_name = [](char c) { return is_name_character(c) || c == ':'; };
  if (name.empty() || !std::all_of(name.begin(), name.end(), fits_name)) return std::nullopt;
  return parse_signature(name, text.substr(name.size()));
}

}  // namespace scriptlint::torch
