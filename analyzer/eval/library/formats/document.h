#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// JSON, YAML and TOML, parsed into one kind of tree. It holds no value of an interpreter, so one
/// serves them all.
namespace scriptlint::eval::formats {

/// Nesting beyond this is refused, which bounds our own stack.
constexpr size_t max_depth = 100;

/// What a node is when no tag says otherwise. The names are those of YAML's tags.
enum class Type : uint8_t { Null, Bool, Int, Float, Str, Timestamp, Seq, Map };

struct Node {
  Type type = Type::Null;
  /// A YAML scalar without quotes or a tag.
  bool is_plain = false;
  /// Bytes of the text.
  uint32_t begin = 0;
  uint32_t end = 0;
  /// A scalar, spelled as in YAML 1.1.
  std::string text;
  /// A YAML tag that names none of the types above.
  std::string tag;
  /// Positions in `Document::nodes`. A map has keys and values in turn, with merge keys applied.
  /// An alias is the node that it names.
  std::vector<uint32_t> children;
};

struct Problem {
  std::string message;
  uint32_t offset = 0;
  /// Python's reader refuses it too.
  bool is_certain = true;
};

struct Document {
  std::vector<Node> nodes;
  /// A YAML stream may have any number.
  std::vector<uint32_t> roots;
  bool has_tags = false;
  std::optional<Problem> problem;

  uint32_t add(Node node) {
    nodes.push_back(std::move(node));
    return static_cast<uint32_t>(nodes.size() - 1);
  }
};

inline Problem too_deep(uint32_t offset) { return {"it is nested too deeply", offset, false}; }

/// Whose rules give a plain scalar its type.
enum class YamlRules : uint8_t {
  /// YAML 1.1: `yes` is a bool and `1e-3` a str.
  PyYaml,
  /// As PyYAML, but `1e-3` is a float and a date a str.
  OmegaConf,
  /// YAML 1.2: `yes` is a str and `010` is ten.
  Ruamel,
};

Document parse_json(std::string_view text);
Document parse_toml(std::string_view text);
Document parse_yaml(std::string_view text, YamlRules rules);

/// Sets the type of a plain scalar, and may respell it.
void resolve_scalar(Node& scalar, YamlRules rules);
/// Nothing for a tag that names none of our types.
std::optional<Type> type_of_tag(std::string_view tag);
std::string tag_of(const Node& node);

/// The byte at which each character of UTF-8 text starts, and then its end.
std::vector<uint32_t> character_offsets(std::string_view text);

}  // namespace scriptlint::eval::formats
