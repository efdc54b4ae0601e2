#include "app/suppressions.h"

#include <algorithm>

#include "analyzer/project/project.h"
#include "analyzer/source/text.h"

namespace scriptlint::app {
namespace {

constexpr std::string_view marker = "scriptlint:";

bool consume(std::string_view& text, std::string_view word) {
  text = trimmed(text);
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

/// The rules that one `#` part of a comment names, with an empty name for all. None when the part
/// is no suppression.
std::vector<std::string_view> rules_named(std::string_view part) {
  if (!consume(part, "#") || !consume(part, marker) || !consume(part, "ignore")) return {};
  if (trimmed(part).empty()) return {""};
  if (!consume(part, "[") || part.find(']') == std::string_view::npos) return {};
  std::vector<std::string_view> rules;
  for (std::string_view list = part.substr(0, part.find(']')); !list.empty();) {
    const std::string_view item = list.substr(0, list.find(','));
    if (!trimmed(item).empty()) rules.push_back(trimmed(item));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
  return rules;
}

/// Where the file's code starts, after any docstring.
uint32_t start_of_code(const syntax::Tree& tree) {
  for (const ast::Stmt* statement : tree.body) {
    const auto* expression = statement->as<ast::ExprStmt>();
    if (expression == nullptr || !expression->value->is<ast::StringLiteral>()) {
      return statement->span.begin;
    }
  }
  return static_cast<uint32_t>(tree.file->text().size());
}

/// The comment's own line when that has code, and otherwise the next line with anything else on it.
uint32_t line_governed(Span comment) {
  const SourceFile& file = *comment.file;
  uint32_t line = file.position(comment.begin).line;
  const auto is_passed_over = [&](std::string_view text) {
    // A stray type comment is at fault itself, and text added to it would change what it means.
    return text.empty() || (text.starts_with('#') && text.find("type:") == std::string_view::npos);
  };
  while (line < file.line_count() && is_passed_over(trimmed(file.line_text(line)))) ++line;
  return line;
}

}  // namespace

std::vector<Suppression> suppressions_in(const SourceFile& file, const Project& project) {
  if (search(file.text(), marker) == std::string_view::npos) return {};
  const syntax::Tree* tree = project.tree(file.path());
  if (tree == nullptr) return {};

  const uint32_t code = start_of_code(*tree);
  std::vector<Suppression> found;
  for (const Span comment : tree->comments) {
    // One comment may serve several tools: `# noqa  # scriptlint: ignore`.
    for (uint32_t begin = comment.begin; begin < comment.end;) {
      const std::string_view rest = Span{&file, begin, comment.end}.text();
      const std::string_view part = rest.substr(0, rest.find('#', 1));
      const Span span{&file, begin, begin + static_cast<uint32_t>(trimmed(part).size())};
      for (const std::string_view rule : rules_named(part)) {
        found.push_back({span, rule, begin < code ? 0 : line_governed(comment)});
      }
      begin += part.size();
    }
  }
  return found;
}

}  // namespace scriptlint::app
