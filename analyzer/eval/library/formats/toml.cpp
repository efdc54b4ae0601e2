#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "analyzer/eval/library/formats/document.h"

namespace scriptlint::eval::formats {
namespace {

class TomlReader {
 public:
  explicit TomlReader(std::string_view text) : text_(text), offsets_(character_offsets(text)) {
    for (size_t index = 0; index + 1 < offsets_.size(); ++index) {
      if (text[offsets_[index]] == '\n') line_starts_.push_back(index + 1);
    }
  }

  Document parse() && {
    // toml++ recurses on each part of a dotted key, and has no limit for that.
    size_t dots = 0;
    for (uint32_t at = 0; at < text_.size(); ++at) {
      dots = text_[at] == '\n' || text_[at] == ',' ? 0 : dots + (text_[at] == '.' ? 1 : 0);
      if (dots > max_depth) return {.problem = too_deep(at)};
    }
    try {
      document_.roots.push_back(add(toml::parse(text_), 0));
    } catch (const toml::parse_error& error) {
      document_.problem = {std::string(error.description()), offset_of(error.source().begin),
                           false};
    }
    return std::move(document_);
  }

 private:
  /// Lines and columns count from 1, in characters.
  uint32_t offset_of(toml::source_position position) const {
    if (!position || position.line > line_starts_.size()) return 0;
    const size_t index = line_starts_[position.line - 1] + position.column - 1;
    return offsets_[std::min(index, offsets_.size() - 1)];
  }

  Node node_at(const toml::source_region& region, Type type, std::string text = {}) const {
    const uint32_t begin = offset_of(region.begin);
    return {type, false, begin, std::max(begin, offset_of(region.end)), std::move(text)};
  }

  Node scalar(const toml::node& value) const {
    const toml::source_region& place = value.source();
    if (const auto* text = value.as_string()) return node_at(place, Type::Str, text->get());
    if (const auto* whole = value.as_integer())
      return node_at(place, Type::Int, std::to_string(whole->get()));
    if (const auto* real = value.as_floating_point())
      return node_at(place, Type::Float, fmt::format("{}", real->get()));
    if (const auto* truth = value.as_boolean())
      return node_at(place, Type::Bool, truth->get() ? "true" : "false");
    return node_at(place, Type::Timestamp);
  }

  uint32_t add(const toml::node& value, size_t depth) {
    Node node = node_at(value.source(), value.is_table() ? Type::Map : Type::Seq);
    if (depth > max_depth) {
      document_.problem = too_deep(node.begin);
    } else if (const auto* array = value.as_array()) {
      for (const toml::node& item : *array) node.children.push_back(add(item, depth + 1));
    } else if (const auto* table = value.as_table()) {
      // toml++ sorts keys by name, and Python keeps them as they were written.
      std::vector<const toml::key*> keys;
      for (const auto& item : *table) keys.push_back(&item.first);
      std::ranges::sort(keys, {}, [&](auto* key) { return offset_of(key->source().begin); });
      for (const toml::key* key : keys) {
        node.children.push_back(
            document_.add(node_at(key->source(), Type::Str, std::string(key->str()))));
        node.children.push_back(add(*table->get(key->str()), depth + 1));
      }
    } else {
      node = scalar(value);
    }
    return document_.add(std::move(node));
  }

  std::string_view text_;
  std::vector<uint32_t> offsets_;
  /// In characters.
  std::vector<size_t> line_starts_{0};
  Document document_;
};

}  // namespace

Document parse_toml(std::string_view text) { return TomlReader(text).parse(); }

}  // namespace scriptlint::eval::formats
