#include "analyzer/syntax/parse.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

/// Tokens become a skeleton, then the grammar's nodes, then our tree.
ast::Block lower_module(Lowering& l) {
  const std::vector<Node> nodes = parse_skeleton(l.tokens, outline(l.tokens));
  const ast::Block body = lower_block(l, nodes.front());
  for (uint32_t token = 0; token < l.tokens.list.size(); ++token) {
    if (l.tokens.list[token].is_unclaimed) throw unexpected(l.tokens, token);
  }
  return body;
}

std::optional<Refusal> try_to_parse(std::string_view text, std::span<const Gap> gaps,
                                    std::optional<Span> place, Tree& tree) {
  tree.arena.release();
  tree.comments.clear();
  try {
    Tokens tokens = tokenize(text, Input::File);
    for (const Token& comment : tokens.comments) {
      tree.comments.push_back({tree.file, comment.begin, comment.end});
    }
    Lowering lowering{tokens, tree.arena, tree.file, place, {}, gaps};
    tree.body = lower_module(lowering);
    tree.commands.clear();
    for (const ast::Stmt* statement : tree.body) {
      if (!statement->is<ast::FunctionDef>() && !statement->is<ast::ClassDef>())
        tree.commands.push_back(statement);
    }
    return std::nullopt;
  } catch (Refusal& refusal) {
    return std::move(refusal);
  }
}

/// Leaves out what holds each error in turn, until the rest can be read.
void parse_around_errors(Refusal first, Tree& tree) {
  constexpr size_t most_gaps = 10;
  const auto error_from = [&](const Refusal& refusal) {
    return SyntaxError{
        refusal.message, {tree.file, refusal.begin, refusal.end}, refusal.is_over_limit};
  };
  tree.error = error_from(first);
  std::string& text = tree.text_with_gaps = tree.file->text();
  std::vector<Gap> gaps;
  std::vector<SyntaxError> errors;
  for (std::optional<Refusal> refusal = std::move(first); refusal;
       refusal = try_to_parse(text, gaps, {}, tree)) {
    std::optional<Gap> gap = gap_around(text, refusal->begin);
    if (!gap || refusal->is_over_limit || gaps.size() == most_gaps) return;
    errors.push_back(error_from(*refusal));
    blank_out(*gap, text);
    gaps.push_back(std::move(*gap));
  }
  std::ranges::stable_sort(errors, {}, [](const SyntaxError& each) { return each.span.begin; });
  tree.error = errors.front();
  tree.later_errors.assign(errors.begin() + 1, errors.end());
}

}  // namespace

std::unique_ptr<Tree> parse(const SourceFile& file, std::optional<Span> place) {
  // Parsing takes a hundred times a file's size for a moment, so large files take turns.
  constexpr size_t large_file = size_t{512} << 10;
  static std::mutex turn;
  std::unique_lock lock(turn, std::defer_lock);
  if (file.text().size() > large_file) lock.lock();

  auto tree = std::make_unique<Tree>();
  tree->file = &file;
  if (std::optional<Refusal> refusal = try_to_parse(file.text(), {}, place, *tree)) {
    parse_around_errors(std::move(*refusal), *tree);
  }
  return tree;
}

std::unique_ptr<Fragment> parse_fragment(std::string text, Span place) {
  auto fragment = std::make_unique<Fragment>();
  fragment->text = std::move(text);
  try {
    Tokens tokens = tokenize(fragment->text, Input::Expression);
    Lowering lowering{tokens, fragment->arena, place.file, place};
    const ast::Block body = lower_module(lowering);
    if (body.size() == 1 && body[0]->is<ast::ExprStmt>() &&
        tokens.text(static_cast<uint32_t>(tokens.list.size() - 3)) != ";") {
      fragment->expression = body[0]->to<ast::ExprStmt>().value;
    }
  } catch (const Refusal&) {
    fragment->expression = nullptr;
  }
  return fragment;
}

}  // namespace scriptlint::syntax
