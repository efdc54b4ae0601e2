#include <charconv>
#include <cstdlib>
#include <vector>

#include "analyzer/source/hash.h"
#include "analyzer/source/unicode.h"
#include "analyzer/syntax/lower.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

const ast::Expr* lower_number(Lowering& l, uint32_t token) {
  const Span span = l.span(token, token);
  std::string digits(l.text(token));
  std::erase(digits, '_');
  if (to_lower(digits.back()) == 'j') return l.make<ast::ComplexLiteral>(span);

  const int base = base_of(digits);
  if (base == 10 && digits.find_first_of(".eE") != std::string::npos) {
    auto* number = l.make<ast::FloatLiteral>(span);
    number->value = std::strtod(digits.c_str(), nullptr);
    return number;
  }
  auto* number = l.make<ast::IntLiteral>(span);
  int64_t value = 0;
  const char* first = digits.data() + (base == 10 ? 0 : 2);
  if (std::from_chars(first, digits.data() + digits.size(), value, base).ec == std::errc()) {
    number->value = value;
  }
  return number;
}

/// Decodes the escape after a backslash, and returns its length. `\N{name}` stays as written:
/// no verdict depends on it, and Unicode's names would double the size of the program.
std::optional<size_t> append_escape(std::string& out, std::string_view rest, bool is_bytes) {
  constexpr std::string_view letters = "\\'\"abfnrtv";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  const char letter = rest.empty() ? '\0' : rest[0];
  if (letter == '\n') return 1;
  if (const size_t index = letters.find(letter); index != std::string_view::npos) {
    out += meanings[index];
    return 1;
  }
  if (letter == 'N' && !is_bytes && (!rest.starts_with("N{") || rest.find('}') == rest.npos)) {
    return std::nullopt;
  }

  const bool is_octal = letter >= '0' && letter <= '7';
  const size_t hex_digits = letter == 'x'   ? 2
                            : is_bytes      ? 0
                            : letter == 'u' ? 4
                            : letter == 'U' ? 8
                                            : 0;
  if (!is_octal && hex_digits == 0) {
    out += '\\';
    return 0;
  }
  const std::string_view digits = is_octal ? rest.substr(0, 3) : rest.substr(1, hex_digits);
  uint32_t code = 0;
  const char* end =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_octal ? 8 : 16).ptr;
  const auto length = static_cast<size_t>(end - rest.data());
  if ((!is_octal && length != hex_digits + 1) || code > 0x10FFFF) return std::nullopt;
  if (is_bytes) {
    out += static_cast<char>(code);
  } else {
    unicode::append(out, code);
  }
  return length;
}

/// Appends what `body`, a part of the token, stands for.
void append_text(Lowering& l, std::string& out, std::string_view body, const Quoting& quoting,
                 uint32_t token) {
  if (quoting.is_bytes && !std::ranges::all_of(body, is_ascii)) {
    l.refuse(token, token, "bytes can only hold ASCII characters");
  }
  for (size_t at = 0; at < body.size();) {
    const char c = body[at++];
    if (c != '\\' || quoting.is_raw) {
      out += c;
      if (quoting.is_formatted && (c == '{' || c == '}') && at < body.size() && body[at] == c) ++at;
    } else if (const auto length = append_escape(out, body.substr(at), quoting.is_bytes)) {
      at += *length;
    } else {
      const auto offset = static_cast<uint32_t>(body.data() + at - l.tokens.source.data());
      throw Refusal{"this escape is incomplete or out of range", offset - 1, offset + 1};
    }
  }
}

std::string_view body_of(std::string_view literal, const Quoting& quoting) {
  return literal.substr(quoting.length, literal.size() - quoting.length - quoting.quotes.size());
}

constexpr const char* mixed_literals = "bytes and strings cannot be joined";

const ast::Expr* lower_string(Lowering& l, const Node& node) {
  auto* string = l.make<ast::StringLiteral>(l.span(node));
  const Quoting opening = quoting_of(l.text(node.first));
  string->is_bytes = opening.is_bytes;
  string->value = body_of(l.text(node.first), opening);
  if (node.first == node.last && !opening.is_bytes &&
      (opening.is_raw || string->value.find('\\') == std::string_view::npos)) {
    return string;
  }
  std::string value;
  for (uint32_t token = node.first; token <= node.last; ++token) {
    const Quoting quoting = quoting_of(l.text(token));
    if (quoting.is_bytes != opening.is_bytes) l.refuse(node, mixed_literals);
    append_text(l, value, body_of(l.text(token), quoting), quoting, token);
  }
  string->value = l.keep(value);
  return string;
}

/// Walks an f-string's tokens, and takes each field's value from the grammar's nodes.
class FStringReader {
 public:
  FStringReader(Lowering& l, const Node& node)
      : l_(l), values_(node), at_(node.first), last_(node.last) {}

  /// Reads to the end of the literals, or of a format.
  const ast::FString* read() {
    const uint32_t first = at_;
    Parts parts;
    for (; at_ <= last_ && l_.kind(at_) != TokenKind::FieldEnd; ++at_) {
      switch (l_.kind(at_)) {
        case TokenKind::FStringStart:
          quoting_ = quoting_of(l_.text(at_));
          break;
        case TokenKind::String:
          quoting_ = quoting_of(l_.text(at_));
          if (quoting_.is_bytes) l_.refuse(at_, at_, mixed_literals);
          add_text(parts, body_of(l_.text(at_), quoting_), quoting_);
          break;
        case TokenKind::FStringText:
          add_text(parts, l_.text(at_), quoting_);
          break;
        case TokenKind::FieldStart:
          add_field(parts);
          break;
        default:
          break;
      }
    }
    end_text(parts);
    auto* string = l_.make<ast::FString>(l_.span(first, at_ - 1));
    string->parts = l_.keep<ast::FString::Part>(parts.list);
    return string;
  }

 private:
  struct Parts {
    std::vector<ast::FString::Part> list;
    /// Adjacent pieces of text make one part.
    std::string text;
    Span text_span;
  };

  void add_text(Parts& parts, std::string_view body, const Quoting& quoting) {
    const Span span = l_.span(at_, at_);
    parts.text_span = parts.text.empty() ? span : parts.text_span.through(span);
    append_text(l_, parts.text, body, quoting, at_);
  }

  void end_text(Parts& parts) {
    if (parts.text.empty()) return;
    parts.list.push_back({.text = l_.keep(parts.text), .span = parts.text_span});
    parts.text.clear();
  }

  void add_field(Parts& parts) {
    const Node& value = values_.take();
    const uint32_t first = at_;
    const bool shows_source = !l_.text(value.last).empty();
    if (shows_source) {
      const uint32_t begin = l_.tokens.list[first].end;
      const std::string_view source =
          l_.tokens.source.substr(begin, l_.tokens.list[value.last].end - begin);
      add_text(parts, source, {.is_raw = true});
    }
    end_text(parts);

    ast::FString::Part field{.value = lower_expression(l_, value)};
    at_ = value.last + 1;
    if (l_.kind(at_) == TokenKind::FieldConversion) field.conversion = l_.text(at_++)[1];
    if (l_.kind(at_) == TokenKind::FieldFormat) field.format = read();
    if (shows_source && !field.conversion && !field.format) field.conversion = 'r';
    field.span = l_.span(first, at_);
    parts.list.push_back(field);
  }

  Lowering& l_;
  Children values_;
  uint32_t at_;
  uint32_t last_;
  Quoting quoting_;
};

}  // namespace

const ast::Expr* lower_atom(Lowering& l, const Node& node) {
  const uint32_t token = node.first;
  switch (l.kind(token)) {
    case TokenKind::Name: {
      auto* name = l.make<ast::Name>(l.span(token, token));
      const ast::Identifier identifier = lower_identifier(l, token);
      name->id = identifier.text;
      name->hash = identifier.hash;
      return lower_attributes(l, name, token, {token + 2, node.last});
    }
    case TokenKind::Number:
      return lower_number(l, token);
    case TokenKind::Ellipsis:
      return l.make<ast::Ellipsis>(l.span(node));
    case TokenKind::Constant: {
      if (l.text(token) == "None") return l.make<ast::NoneLiteral>(l.span(node));
      auto* truth = l.make<ast::BoolLiteral>(l.span(node));
      truth->value = l.text(token) == "True";
      return truth;
    }
    case TokenKind::String:
    case TokenKind::FStringStart:
      return node.rule == Rule::Integer ? lower_string(l, node) : FStringReader(l, node).read();
    default:
      throw unexpected(l.tokens, token);
  }
}

const ast::Expr* lower_attributes(Lowering& l, const ast::Expr* value, uint32_t first,
                                  TokenRange names) {
  for (uint32_t token = names.first; token <= names.last; token += 2) {
    auto* attribute = l.make<ast::Attribute>(l.span(first, token));
    attribute->value = value;
    attribute->name = lower_identifier(l, token);
    value = attribute;
  }
  return value;
}

ast::Identifier lower_identifier(Lowering& l, uint32_t token) {
  if (l.kind(token) != TokenKind::Name) throw unexpected(l.tokens, token);
  std::string_view name = l.text(token);
  if (!std::ranges::all_of(name, is_ascii)) name = l.keep(unicode::normalize_name(name));
  return {name, l.span(token, token), hash_of(name)};
}

ast::Identifier lower_identifier(Lowering& l, const Node& node) {
  if (node.first != node.last) l.refuse(node, "expected a plain name");
  return lower_identifier(l, node.first);
}

}  // namespace scriptlint::syntax
