#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The nearest base in the same file that defines the method, along a line of single bases.
const ClassDef* base_defining(const Context& context, const ClassDef& type, std::string_view name) {
  if (type.bases.size() != 1) return nullptr;
  const auto* base =
      as<ClassDef>(top_level_definition(Site(context, type.bases[0]->span), *type.bases[0]));
  if (!base || base->span.begin >= type.span.begin) return nullptr;
  return method(*base, name) ? base : base_defining(context, *base, name);
}

/// The `super().name` or `super(Type, self).name` at the site.
const Attribute* super_member(const Site& site) {
  for (auto each = site.expressions.rbegin(); each != site.expressions.rend(); ++each) {
    const auto* member = (*each)->as<Attribute>();
    const auto* call = member ? member->value->as<Call>() : nullptr;
    if (!call || dotted_name(*call->callee) != "super") continue;
    const bool is_own =
        call->arguments.empty() || dotted_name(*call->arguments[0]) == site.owner()->name.text;
    return is_own ? member : nullptr;
  }
  return nullptr;
}

/// The line of a decorator, with its `@`.
Span decorator_line(const Expr& decorator) {
  Span marked = decorator.span;
  marked.begin = static_cast<uint32_t>(marked.file->text().rfind('@', marked.begin));
  return whole_lines(marked);
}

}  // namespace

MaybeFix make_forward_a_method(const Context& context) {
  const Site site(context, context.span);
  if (!site.owner()) return {};
  const FunctionDef& function = *site.enclosing<FunctionDef>();
  const Expr* marker = decorator(function, "staticmethod");
  if (!marker || function.name.text != "forward" || function.parameters.empty() ||
      site.parameter("self") || ast::mentions(function.body, "self")) {
    return {};
  }
  const auto is_called_on_class = [&](const Expr* use) {
    const auto* member = as<Attribute>(Site(context, use->span).parent_of(use));
    return member && member->name.text == "forward";
  };
  if (std::ranges::any_of(context.index.uses_of(site.owner()->name.text), is_called_on_class)) {
    return {};
  }
  return Patch(site)
      .replace(decorator_line(*marker), "")
      .before(function.parameters[0].span, "self, ")
      .finish("make `forward` a plain method", context.index.subclasses_of(*site.owner()).empty());
}

MaybeFix rename_call_to_forward(const script::UnscriptableModule& facts, const Context& context) {
  const Site use(context, context.span);
  if (facts.why != script::UnscriptableModule::Why::NoForward || !use.tree) return {};
  for (const ClassDef* type : context.index.of(*use.tree).classes) {
    const FunctionDef* function = method(*type, "__call__");
    if (type->name.text != last_name(facts.name) || !function) continue;
    return Patch(use)
        .replace(function->name.span, "forward")
        .unsafe("rename `__call__` to `forward`");
  }
  return {};
}

MaybeFix split_base_method(const Context& context) {
  const Site site(context, context.span);
  const Attribute* member = site.owner() && site.parameter("self") ? super_member(site) : nullptr;
  const ClassDef* base =
      member ? base_defining(context, *site.owner(), member->name.text) : nullptr;
  if (!base) return {};
  const FunctionDef& inherited = *method(*base, member->name.text);
  const std::string name =
      fmt::format("_{}_{}", snake_case(base->name.text), snake_case(inherited.name.text));

  Patch patch(site);
  patch.replace(member->span, "self." + name);
  if (!method(*base, name)) {
    std::vector<std::string> arguments;
    for (const ast::Parameter& parameter : inherited.parameters) {
      if (parameter.kind != ast::Parameter::Kind::Ordinary) return {};
      arguments.emplace_back(parameter.name.text);
    }
    if (arguments.empty() || !inherited.decorators.empty() || !uses_in_file(site, name).empty()) {
      return {};
    }
    const std::string margin = patch.indentation(inherited);
    const Span head = inherited.span.through(inherited.name.span);
    patch.replace(head, fmt::format("{0}\n{1}{2}return {3}.{4}({5})\n\n{1}def {4}",
                                    inherited.header.text(), margin, patch.step(), arguments[0],
                                    name, join(std::span(arguments).subspan(1), ", ")));
  }
  return patch.unsafe(
      fmt::format("move the body of `{}.{}` to `{}`", base->name.text, inherited.name.text, name));
}

MaybeFix move_no_grad_inside(const Context& context) {
  Site site(context, context.span);
  const FunctionDef* function = site.enclosing<FunctionDef>();
  if (!function || function->is_generator) return {};
  const Expr* marker = decorator(*function, "no_grad");
  if (!marker || marker != function->decorators.back() || !marker->is<Call>() ||
      imported_name(site, *marker->to<Call>().callee) != "torch.no_grad") {
    return {};
  }
  const Block body = function->body.subspan(is_docstring(*function->body[0]) ? 1 : 0);
  if (body.empty()) return {};
  return Patch(site)
      .replace(decorator_line(*marker), "")
      .nest(body, fmt::format("with {}:", marker->span.text()))
      .unsafe("put the body under `with torch.no_grad():`");
}

}  // namespace scriptlint::rules::fixes
