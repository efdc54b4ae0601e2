#include "analyzer/syntax/nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "analyzer/source/memo.h"
#include "analyzer/syntax/limits.h"

namespace scriptlint::syntax {
namespace {

constexpr char hole = 'h';

/// The text that makes a piece into a whole program.
struct Frame {
  std::string_view before;
  std::string_view after;
};

/// The frame for an item of a node with this rule. Each ends with a newline mark.
Frame frame_in(Rule parent) {
  switch (parent) {
    case Rule::Block:
      return {};
    case Rule::ArgumentList:
      return {"a(", ")\1"};
    case Rule::Parameters:
      return {"def a(", "):0\1"};
    case Rule::Subscript:
      return {"a[", "]\1"};
    default:
      return {"{", "}\1"};
  }
}

/// A piece's own nodes, without its frame's, under one root. Offsets count from the piece's start,
/// and a hole has the rule `Unnamed`.
using Shape = std::vector<Node>;

Shape shape_of(const std::vector<Node>& parsed, std::string_view text, Frame frame) {
  const auto begin = static_cast<uint32_t>(frame.before.size());
  const size_t end = text.size() - frame.after.size();
  Shape shape{{Rule::Block}};
  for (Node node : std::span(parsed).subspan(1)) {
    if (node.first < begin || node.last >= end) continue;
    if (text[node.first] == hole && node.rule != Rule::Block) node.rule = Rule::Unnamed;
    node.first -= begin;
    node.last -= begin;
    shape.push_back(node);
  }
  shape.front().size = static_cast<uint32_t>(shape.size());
  return shape;
}

struct KnownShapes {
  /// Several times what the largest projects need. It stops a server from growing for ever.
  static constexpr size_t max_text = size_t{1} << 20;

  Memo<Shape> by_text;
  std::atomic<size_t> text = 0;
};

class Assembler {
 public:
  Assembler(const Tokens& tokens, const Skeleton& skeleton, KnownShapes& known)
      : tokens_(tokens), skeleton_(skeleton), known_(known) {}

  std::vector<Node> run() && {
    nodes_.reserve(tokens_.list.size());
    nodes_.push_back({Rule::Block});
    append_pieces(0, static_cast<uint32_t>(skeleton_.text.size()), Rule::Block, 1);
    nodes_.front().size = static_cast<uint32_t>(nodes_.size());
    return std::move(nodes_);
  }

 private:
  uint32_t token_at(uint32_t offset) const { return skeleton_.bytes[offset].origin.first; }

  [[noreturn]] void refuse_over_limit(uint32_t token, std::string message) const {
    throw Refusal{std::move(message), tokens_.list[token].begin, tokens_.list[token].end, true};
  }

  /// Appends the nodes of the statements or items in a range of the skeleton.
  void append_pieces(uint32_t at, uint32_t end, Rule parent, size_t depth) {
    const Frame frame = frame_in(parent);
    const bool is_block = parent == Rule::Block;
    while (at < end) {
      const size_t base = offsets_.size();
      text_ = frame.before;
      at = is_block ? copy_statement(at, end) : copy_item(at, end);
      offsets_.push_back(at);
      text_ += frame.after;
      for (Children top(find_shape(frame, base).front()); !top.empty();) {
        append(top.take(), parent, base, depth);
      }
      offsets_.resize(base);
      if (!is_block) ++at;  // The comma.
    }
  }

  void put(char byte, uint32_t offset) {
    text_ += byte;
    offsets_.push_back(offset);
  }

  /// Copies one byte, or a whole group with a hole for its contents. Returns what comes next.
  uint32_t copy(uint32_t at, int& open_groups) {
    const char byte = skeleton_.text[at];
    const uint32_t closer = skeleton_.bytes[at].closer;
    if (closer == 0) {
      put(byte, at);
      if (byte == '(' || byte == '[' || byte == '{' || byte == Skeleton::indent) ++open_groups;
      if (byte == ')' || byte == ']' || byte == '}' || byte == Skeleton::dedent) --open_groups;
      return at + 1;
    }
    // A block becomes `:h` on one line.
    if (byte != Skeleton::indent) put(byte, at);
    put(hole, at + 1);
    put(byte == Skeleton::indent ? Skeleton::newline : skeleton_.text[closer], closer);
    return closer + 1;
  }

  uint32_t copy_item(uint32_t at, uint32_t end) {
    if (skeleton_.text[at] == ',') throw unexpected(tokens_, token_at(at));
    for (int open_groups = 0; at < end && (open_groups > 0 || skeleton_.text[at] != ',');) {
      at = copy(at, open_groups);
    }
    return at;
  }

  /// With its decorators and all its clauses.
  uint32_t copy_statement(uint32_t at, uint32_t end) {
    const std::string_view text = skeleton_.text;
    for (;;) {
      const bool is_decorator = text[at] == '@';
      int open_groups = 0;
      do {
        at = copy(at, open_groups);
      } while (open_groups > 0 ||
               (text_.back() != Skeleton::newline && text_.back() != Skeleton::dedent));
      // Only `elif`, `else` and `except` start with an e.
      const bool goes_on =
          at < end && (is_decorator || text[at] == 'e' || text.substr(at).starts_with("finally"));
      if (!goes_on) return at;
    }
  }

  const Shape& find_shape(Frame frame, size_t base) {
    return known_.by_text.get(text_, [&] { return parse_shape(frame, base); });
  }

  Shape parse_shape(Frame frame, size_t base) {
    if (text_.size() > max_piece_size) {
      refuse_over_limit(token_at(offsets_[base]), "this statement is too long to parse");
    }
    const Parsed parsed = run_grammar(text_);
    if (parsed.error) {
      const size_t index =
          base + std::max<size_t>(*parsed.error, frame.before.size()) - frame.before.size();
      throw unexpected(tokens_, token_at(offsets_[std::min(index, offsets_.size() - 1)]));
    }
    known_.text += text_.size();
    return shape_of(parsed.nodes, text_, frame);
  }

  /// Appends a node of the piece whose offsets start at `base`, and its descendants.
  void append(const Node& node, Rule parent, size_t base, size_t depth) {
    const uint32_t begin = offsets_[base + node.first];
    if (node.rule == Rule::Unnamed) {
      return append_pieces(begin, skeleton_.bytes[begin - 1].closer, parent, depth);
    }
    const uint32_t first = token_at(begin);
    const uint32_t last = skeleton_.bytes[offsets_[base + node.last]].origin.last;
    depth += hidden_depth(node.rule, first, last);
    if (depth > max_tree_depth) {
      refuse_over_limit(first,
                        fmt::format("code is nested or chained more than {} deep", max_tree_depth));
    }

    const size_t index = nodes_.size();
    nodes_.push_back({node.rule, first, last});
    for (Children children(node); !children.empty();) {
      const Node& child = children.take();
      append(child, node.rule, base, depth + 1);
      if (child.rule == Rule::ElifClause) ++depth;
    }
    nodes_[index].size = static_cast<uint32_t>(nodes_.size() - index);
  }

  /// A dotted name is one node here, but a chain of attributes once it is lowered.
  size_t hidden_depth(Rule rule, uint32_t first, uint32_t last) const {
    if (rule != Rule::Identifier && rule != Rule::Integer && rule != Rule::Attribute) return 0;
    size_t dots = 0;
    for (; last > first && tokens_.kind(last - 1) == TokenKind::Dot; last -= 2) ++dots;
    return rule == Rule::Attribute ? dots - std::min<size_t>(dots, 1) : dots;
  }

  const Tokens& tokens_;
  const Skeleton& skeleton_;
  KnownShapes& known_;
  std::vector<Node> nodes_;
  /// The piece that was copied last, in its frame.
  std::string text_;
  /// For each piece being appended, outermost first, where its bytes and its end are in the
  /// skeleton.
  std::vector<uint32_t> offsets_;
};

std::shared_ptr<KnownShapes> known_shapes() {
  static std::mutex mutex;
  static std::shared_ptr<KnownShapes> known;
  const std::lock_guard lock(mutex);
  if (!known || known->text > KnownShapes::max_text) known = std::make_shared<KnownShapes>();
  return known;
}

}  // namespace

std::vector<Node> parse_skeleton(const Tokens& tokens, const Skeleton& skeleton) {
  return Assembler(tokens, skeleton, *known_shapes()).run();
}

}  // namespace scriptlint::syntax
