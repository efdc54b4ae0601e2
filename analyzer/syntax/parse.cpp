#include "analyzer/syntax/parse.h"

#include <utility>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

/// Text becomes tokens, then each top-level statement in turn a skeleton, the grammar's nodes and
/// our tree. A statement's working memory is small enough to stay in the processor's cache.
ast::Block lower_module(Lowering& l) {
  std::vector<const ast::Stmt*> body;
  Skeleton skeleton;
  std::vector<Node> nodes;
  for (uint32_t token = 1; l.kind(token) != TokenKind::Edge;) {
    const uint32_t next = outline_statement(l.tokens, token, skeleton);
    parse_skeleton(l.tokens, skeleton, nodes);
    const ast::Block statements = lower_block(l, nodes.front());
    body.insert(body.end(), statements.begin(), statements.end());
    for (; token < next; ++token) {
      if (l.tokens.list[token].is_unclaimed) throw unexpected(l.tokens, token);
    }
  }
  return l.keep<const ast::Stmt*>(body);
}

}  // namespace

std::unique_ptr<Tree> parse(const SourceFile& file) {
  auto tree = std::make_unique<Tree>();
  tree->file = &file;
  try {
    Tokens tokens = tokenize(file.text(), Input::File);
    for (const Token& comment : tokens.comments) {
      tree->comments.push_back({&file, comment.begin, comment.end});
    }
    Lowering lowering{tokens, tree->arena, &file};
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
