#include <fmt/core.h>

#include <vector>

#include "analyzer/syntax/lower.h"

namespace scriptlint::syntax {
namespace {

using Kind = ast::Parameter::Kind;

/// For parameters and keywords. An empty name may repeat.
template <class Named>
void refuse_repeats(std::span<Named> items, std::string_view what) {
  if (items.size() < 2) return;
  std::vector<const ast::Identifier*> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(&item.name);
  std::sort(names.begin(), names.end(), [](const auto* a, const auto* b) {
    return a->text != b->text ? a->text < b->text : a < b;
  });
  for (size_t index = 1; index < names.size(); ++index) {
    const ast::Identifier& name = *names[index];
    if (!name.text.empty() && name.text == names[index - 1]->text) {
      Lowering::refuse(name.span, fmt::format("the {} `{}` is repeated", what, name.text));
    }
  }
}

bool is_keyword(const Node& argument) {
  return argument.rule == Rule::KeywordArgument || argument.rule == Rule::DictionarySplat;
}

ast::Keyword lower_keyword(Lowering& l, const Node& node) {
  Children children(node);
  ast::Keyword keyword{.span = l.span(node)};
  if (node.rule == Rule::KeywordArgument) keyword.name = lower_identifier(l, children.take());
  keyword.value = lower_expression(l, children.take());
  return keyword;
}

/// `kind` is that of a parameter without stars.
ast::Parameter lower_parameter(Lowering& l, const Node& node, Kind kind) {
  const bool has_default =
      node.rule == Rule::DefaultParameter || node.rule == Rule::TypedDefaultParameter;
  const bool has_type =
      node.rule == Rule::TypedParameter || node.rule == Rule::TypedDefaultParameter;
  Children children(node);
  const Node* name = has_default || has_type ? &children.take() : &node;
  uint32_t first = node.first;
  if (name->rule == Rule::DictionarySplatPattern) {
    kind = Kind::VarKeywords;
    name = &Children(*name).take();
  } else if (l.claim(first - 1, "*")) {
    kind = Kind::VarArgs;
    --first;
    if (has_default) l.refuse(node, "a `*` parameter cannot have a default");
  }

  ast::Parameter parameter{kind, lower_identifier(l, *name)};
  parameter.span = l.span(first, node.last);
  if (has_type) {
    parameter.annotation =
        (kind == Kind::VarArgs ? lower_item : lower_expression)(l, children.take());
  }
  if (has_default) parameter.default_value = lower_expression(l, children.take());
  return parameter;
}

}  // namespace

Arguments lower_arguments(Lowering& l, const Node& list) {
  if (list.rule == Rule::GeneratorExpression) {
    const auto only = l.array<const ast::Expr*>(1);
    only[0] = lower_expression(l, list);
    return {only};
  }

  size_t keyword_count = 0;
  for (Children rest(list); !rest.empty();) keyword_count += is_keyword(rest.take()) ? 1 : 0;
  const auto positional = l.array<const ast::Expr*>(Children(list).count() - keyword_count);
  const auto keywords = l.array<ast::Keyword>(keyword_count);

  auto next_positional = positional.begin();
  auto next_keyword = keywords.begin();
  bool has_spread = false;
  for (Children rest(list); !rest.empty();) {
    const Node& node = rest.take();
    if (is_keyword(node)) {
      *next_keyword++ = lower_keyword(l, node);
      has_spread |= node.rule == Rule::DictionarySplat;
      continue;
    }
    const ast::Expr* argument = lower_item(l, node);
    if (has_spread || (next_keyword != keywords.begin() && !argument->is<ast::Starred>())) {
      l.refuse(node, "a positional argument cannot follow a keyword argument");
    }
    *next_positional++ = argument;
  }
  refuse_repeats(keywords, "keyword");
  return {positional, keywords};
}

std::span<const ast::Parameter> lower_parameters(Lowering& l, const Node& list) {
  const auto parameters = l.array<ast::Parameter>(Children(list).count());
  size_t count = 0;
  Kind kind = Kind::Ordinary;
  const Node* bare_star = nullptr;
  for (Children rest(list); !rest.empty();) {
    const Node& node = rest.take();
    const ast::Parameter* previous = count > 0 ? &parameters[count - 1] : nullptr;
    if (kind == Kind::VarKeywords) l.refuse(node, "nothing can follow a `**` parameter");

    if (node.rule == Rule::PositionalSeparator) {
      if (kind != Kind::Ordinary || !previous || parameters[0].kind != Kind::Ordinary) {
        throw unexpected(l.tokens, node.first);
      }
      for (ast::Parameter& earlier : parameters.first(count)) earlier.kind = Kind::PositionalOnly;
    } else if (node.rule == Rule::KeywordSeparator) {
      if (kind != Kind::Ordinary) throw unexpected(l.tokens, node.first);
      kind = Kind::KeywordOnly;
      bare_star = &node;
    } else {
      const ast::Parameter& parameter = parameters[count++] = lower_parameter(l, node, kind);
      if (parameter.kind == Kind::VarArgs && kind != Kind::Ordinary) {
        throw unexpected(l.tokens, node.first - 1);
      }
      if (parameter.kind == Kind::Ordinary && !parameter.default_value && previous &&
          previous->default_value) {
        l.refuse(node, "a parameter without a default cannot follow one with a default");
      }
      if (parameter.kind == Kind::KeywordOnly) bare_star = nullptr;
      kind = parameter.kind == Kind::VarArgs ? Kind::KeywordOnly : parameter.kind;
    }
  }
  if (bare_star) l.refuse(*bare_star, "a named parameter must follow a bare `*`");
  refuse_repeats(parameters.first(count), "parameter");
  return parameters.first(count);
}

}  // namespace scriptlint::syntax
