#include "analyzer/syntax/parse.h"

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

}  // namespace

std::unique_ptr<Tree> parse(const SourceFile& file, std::optional<Span> place) {
  auto tree = std::make_unique<Tree>();
  tree->file = &file;
  try {
    Tokens tokens = tokenize(file.text(), Input::File);
    for (const Token& comment : tokens.comments) {
      tree->comments.push_back({&file, comment.begin, comment.end});
    }
    Lowering lowering{tokens, tree->arena, &file, place};
    tree->body = lower_module(lowering);
  } catch (Refusal& refusal) {
    tree->error = {
        std::move(refusal.message), {&file, refusal.begin, refusal.end}, refusal.is_over_limit};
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
