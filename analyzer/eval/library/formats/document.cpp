#include "analyzer/eval/library/formats/document.h"

#include <array>

namespace scriptlint::eval::formats {
namespace {

constexpr std::string_view core_prefix = "tag:yaml.org,2002:";
/// In the order of `Type`.
constexpr std::array<std::string_view, 8> type_names = {"null", "bool",      "int", "float",
                                                        "str",  "timestamp", "seq", "map"};

}  // namespace

std::optional<Type> type_of_tag(std::string_view tag) {
  for (size_t index = 0; tag.starts_with(core_prefix) && index < type_names.size(); ++index) {
    if (tag.substr(core_prefix.size()) == type_names[index]) return static_cast<Type>(index);
  }
  return std::nullopt;
}

std::string tag_of(const Node& node) {
  if (!node.tag.empty()) return node.tag;
  return std::string(core_prefix).append(type_names.at(static_cast<size_t>(node.type)));
}

std::vector<uint32_t> character_offsets(std::string_view text) {
  std::vector<uint32_t> offsets;
  for (uint32_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] & 0xC0) != 0x80) offsets.push_back(at);
  }
  return offsets;
}

}  // namespace scriptlint::eval::formats
