#include <yaml.h>

#include <algorithm>
#include <map>

#include "analyzer/eval/library/formats/document.h"

namespace scriptlint::eval::formats {
namespace {

/// Aliases let a few lines stand for billions of values, which whoever walks them would meet.
constexpr uint64_t max_values = 1'000'000;

std::string_view text_at(const yaml_char_t* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

/// Composes libyaml's events into nodes.
class YamlReader {
 public:
  YamlReader(std::string_view text, YamlRules rules)
      : rules_(rules), offsets_(character_offsets(text)) {
    yaml_parser_initialize(&parser_);
    const char* const start = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(start),
                                 text.size());
  }
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  Document parse() {
    try {
      for (advance(); advance() == YAML_DOCUMENT_START_EVENT; advance()) {
        anchors_.clear();
        advance();
        document_.roots.push_back(compose(0));
      }
    } catch (const Problem& problem) {
      return {.problem = problem};
    }
    return std::move(document_);
  }

 private:
  struct Anchored {
    uint32_t node = 0;
    /// How many values an alias of it stands for.
    uint64_t values = 0;
  };

  /// libyaml counts characters.
  uint32_t offset_of(const yaml_mark_t& mark) const {
    return offsets_[std::min(mark.index, offsets_.size() - 1)];
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      // PyYAML's own scanner accepts a little that libyaml does not.
      throw Problem{parser_.problem ? parser_.problem : "it could not be parsed",
                    offset_of(parser_.problem_mark), false};
    }
    return event_.type;
  }

  void count_values(uint64_t count) {
    values_ += count;
    if (values_ > max_values) {
      throw Problem{"it stands for more than a million values", offset_of(event_.start_mark),
                    false};
    }
  }

  uint32_t follow_alias() {
    const auto found = anchors_.find(text_at(event_.data.alias.anchor));
    if (found == anchors_.end()) {
      throw Problem{"an alias names no value that ends before it", offset_of(event_.start_mark),
                    false};
    }
    count_values(found->second.values);
    return found->second.node;
  }

  void apply_tag(Node& node, std::string_view tag) {
    if (tag.empty() || tag == "!") return;
    const auto type = type_of_tag(tag);
    if (type && (node.type < Type::Seq ? *type < Type::Seq : *type == node.type)) {
      node.type = *type;
    } else {
      node.tag = tag;
      document_.has_tags = true;
    }
  }

  /// Puts the pairs that `<<` brings in before the map's own, so that those win.
  void apply_merge_keys(Node& map) {
    std::vector<uint32_t> merged;
    std::vector<uint32_t> own;
    for (size_t index = 0; index < map.children.size(); index += 2) {
      const Node& key = document_.nodes[map.children[index]];
      const uint32_t value = map.children[index + 1];
      if (!key.is_plain || key.text != "<<") {
        own.insert(own.end(), {map.children[index], value});
        continue;
      }
      const Node& source = document_.nodes[value];
      const std::vector<uint32_t> sources =
          source.type == Type::Seq ? source.children : std::vector{value};
      for (auto each = sources.rbegin(); each != sources.rend(); ++each) {
        const Node& other = document_.nodes[*each];
        if (other.type != Type::Map) throw Problem{"`<<` is given no mapping", key.begin};
        merged.insert(merged.end(), other.children.begin(), other.children.end());
      }
    }
    merged.insert(merged.end(), own.begin(), own.end());
    map.children = std::move(merged);
  }

  /// The node that starts with the current event.
  uint32_t compose(size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) return follow_alias();
    Node node{.begin = offset_of(event_.start_mark), .end = offset_of(event_.end_mark)};
    if (depth > max_depth) throw too_deep(node.begin);
    const uint64_t values_before = values_;
    count_values(1);
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      anchor = text_at(scalar.anchor);
      node.type = Type::Str;
      node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      node.is_plain = scalar.plain_implicit != 0;
      if (node.is_plain) resolve_scalar(node, rules_);
      apply_tag(node, text_at(scalar.tag));
    } else {
      const bool is_map = event_.type == YAML_MAPPING_START_EVENT;
      const auto& data = event_.data;
      anchor = text_at(is_map ? data.mapping_start.anchor : data.sequence_start.anchor);
      node.type = is_map ? Type::Map : Type::Seq;
      apply_tag(node, text_at(is_map ? data.mapping_start.tag : data.sequence_start.tag));
      while (advance() != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        node.children.push_back(compose(depth + 1));
        node.end = std::max(node.end, document_.nodes[node.children.back()].end);
      }
      // A block ends with its last item, and not where the next one starts.
      if (event_.start_mark.index != event_.end_mark.index) node.end = offset_of(event_.end_mark);
      if (is_map) apply_merge_keys(node);
    }
    const uint32_t position = document_.add(std::move(node));
    if (!anchor.empty()) anchors_[anchor] = {position, values_ - values_before};
    return position;
  }

  YamlRules rules_;
  std::vector<uint32_t> offsets_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored, std::less<>> anchors_;
  uint64_t values_ = 0;
  Document document_;
};

}  // namespace

Document parse_yaml(std::string_view text, YamlRules rules) {
  return YamlReader(text, rules).parse();
}

}  // namespace scriptlint::eval::formats
