#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/callers.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

using ParameterKind = ast::Parameter::Kind;

/// The `*name` or `**name` in a call that each use of the parameter is. Empty if it has another.
std::optional<std::vector<Span>> forwardings(const Site& site, const ast::Parameter& parameter) {
  std::vector<Span> found;
  for (const Expr* use :
       uses_of_variable(site.enclosing<FunctionDef>()->body, parameter.name.text)) {
    const Site place(site.context, use->span);
    const Expr* parent = place.parent_of(use);
    const auto* call = as<Call>(parent);
    const Keyword* spread = call ? keyword(*call, "") : nullptr;
    if (spread && spread->value == use) {
      found.push_back(spread->span);
    } else if (as<Starred>(parent) && place.call_taking(parent)) {
      found.push_back(parent->span);
    } else {
      return {};
    }
  }
  return found;
}

/// The dict that a global or an attribute of `self` is given once, and that is only ever spread.
const Expr* fixed_options(const Site& site, const Expr& options) {
  const std::string name = dotted_name(options);
  const bool is_attribute = !self_attribute(options).empty() && site.owner();
  if (!is_attribute && (!options.is<Name>() || is_local(site, name))) return nullptr;
  const auto assignments =
      assignments_to(name, is_attribute ? site.owner()->body : site.tree->body);
  if (assignments.size() != 1) return nullptr;
  for (const Expr* use : uses_in_file(site, last_name(name))) {
    const Expr* parent = Site(site.context, use->span).parent_of(use);
    if (as<Attribute>(parent) || as<Subscript>(parent)) return nullptr;
  }
  return assigned_value(assignments[0]);
}

/// Whether a list does at the site what a tuple does.
bool takes_any_sequence(const Site& site) {
  const Expr* parent = site.parent_of(site.expression());
  if (const Call* call = site.call_taking(site.expression())) {
    return dotted_name(*call->callee) == "len" ||
           imported_name(site, *call->callee).starts_with("torch.");
  }
  if (const auto* item = as<Subscript>(parent)) return item->value == site.expression();
  return !parent && site.statement()->is<For>();
}

bool is_last_input(const Site& site, const ast::Parameter* parameter) {
  return !inputs_of(site).empty() && parameter == &inputs_of(site).back();
}

}  // namespace

MaybeFix stop_forwarding(const script::VariadicParameter& facts, const Context& context) {
  const Site site(context, context.span);
  const ast::Parameter* parameter = site.parameter(facts.name);
  const auto uses = parameter ? forwardings(site, *parameter) : std::nullopt;
  if (!uses) return {};
  const FunctionDef& function = *site.enclosing<FunctionDef>();
  const std::span<const ast::Parameter> inputs = inputs_of(site);
  const auto named = static_cast<size_t>(std::ranges::count_if(inputs, [](const auto& each) {
    return each.kind == ParameterKind::Ordinary || each.kind == ParameterKind::PositionalOnly;
  }));

  // Until `*args` has become a named input, `**kwargs` is the only way to pass one by name.
  if (facts.takes_keywords && named == 0 &&
      std::ranges::count(inputs, ParameterKind::VarArgs, &ast::Parameter::kind) > 0) {
    return {};
  }

  // How many it takes from the known callers. A wrapper that names no input at all takes one.
  size_t taken = named == 0 && !facts.takes_keywords && !uses->empty() ? 1 : 0;
  for (const KnownCall& known : known_calls(site)) {
    for (const Keyword& each : known.call->keywords) {
      if (facts.takes_keywords && !each.name.text.empty() && !site.parameter(each.name.text))
        return {};
    }
    if (facts.takes_keywords || has_star(known.arguments)) continue;
    if (known.arguments.size() > named + taken) return {};
  }
  const bool is_abstract = function.body.back()->is<Raise>() || function.body.back()->is<Pass>();
  if (!facts.takes_keywords && named + taken == 0 && !is_abstract) return {};

  Patch patch(site);
  const std::string stars = facts.takes_keywords ? "**" : "*";
  if (taken == 1) {
    // A method that gets them may take any number, and differ from one subclass to the next.
    const auto goes_to_method = [&](Span use) {
      const Call* call = Site(context, use).enclosing<Call>();
      return call && site.owner() && method(*site.owner(), self_attribute(*call->callee));
    };
    if (std::ranges::any_of(*uses, goes_to_method)) return {};
    // As torch's layers call it, for a caller that passes it by keyword.
    const std::string name = facts.name == "input" ? facts.name : unused_name(function, "input");
    patch.replace(parameter->span, name);
    for (const Span use : *uses) patch.replace(use, name);
    return patch.unsafe(fmt::format("take one input in place of `*{}`", facts.name));
  }
  if (!facts.takes_keywords &&
      std::ranges::count(inputs, ParameterKind::KeywordOnly, &ast::Parameter::kind) > 0) {
    patch.replace(parameter->span, "*");
  } else {
    patch.remove_item(parameter->span);
  }
  for (const Span use : *uses) patch.remove_item(use);
  return patch.unsafe(fmt::format("remove `{}{}`", stars, facts.name));
}

MaybeFix name_extra_inputs(const script::VariadicParameter& facts, const Context& context) {
  const Site site(context, context.span);
  const ast::Parameter* parameter = site.parameter(facts.name);
  if (!parameter || facts.takes_keywords || !is_last_input(site, parameter)) return {};
  const std::vector<KnownCall>& calls = known_calls(site);
  const auto differs = [&](const KnownCall& each) {
    return has_star(each.arguments) || each.arguments.size() != calls[0].arguments.size();
  };
  const size_t named = inputs_of(site).size() - 1;
  if (calls.empty() || std::ranges::any_of(calls, differs) || calls[0].arguments.size() <= named)
    return {};

  const FunctionDef& function = *site.enclosing<FunctionDef>();
  std::vector<std::string> names;
  while (named + names.size() < calls[0].arguments.size()) {
    names.push_back(unused_name(function, fmt::format("{}{}", facts.name, names.size() + 1)));
  }
  const std::string list = join(names, ", ");
  Patch patch(site);
  patch.replace(parameter->span, list);
  const Block body = function.body.subspan(is_docstring(*function.body[0]) ? 1 : 0);
  if (facts.is_used) {
    patch.line_before(*body[0],
                      fmt::format("{} = ({}{})", facts.name, list, names.size() == 1 ? "," : ""));
  }
  return patch.unsafe(
      fmt::format("name the {} that every caller passes", counted(names.size(), "input")));
}

MaybeFix take_a_list(const script::VariadicParameter& facts, const Context& context) {
  const Site site(context, context.span);
  const ast::Parameter* parameter = site.parameter(facts.name);
  if (!parameter || facts.takes_keywords || parameter->annotation ||
      !is_last_input(site, parameter))
    return {};
  for (const Expr* use : uses_of_variable(site.enclosing<FunctionDef>()->body, facts.name)) {
    if (!takes_any_sequence(Site(context, use->span))) return {};
  }
  const size_t named = inputs_of(site).size() - 1;
  Patch patch(site);
  for (const KnownCall& known : known_calls(site)) {
    // Only what is called on `self` is surely this function, and not another of its name.
    if (known.call->span.file != site.span.file || self_attribute(*known.call->callee).empty() ||
        !has_arguments(*known.call, known.arguments.size()) || known.arguments.size() <= named) {
      return {};
    }
    patch.replace(known.call->span,
                  fmt::format("{}({}{}[{}])", known.call->callee->span.text(),
                              as_arguments(known.arguments.first(named)), named > 0 ? ", " : "",
                              as_arguments(known.arguments.subspan(named))));
  }
  if (known_calls(site).empty()) return {};
  return patch.replace(parameter->span, facts.name)
      .unsafe(fmt::format("take `{}` as a list", facts.name));
}

MaybeFix spell_out_keywords(const Context& context) {
  const Site site(context, context.span);
  const auto* call = site.enclosing<Call>();
  const Keyword* spread = call ? keyword(*call, "") : nullptr;
  const Expr* options = spread ? fixed_options(site, *spread->value) : nullptr;

  std::vector<std::string> keywords;
  const auto add = [&](std::string_view name, const Expr& value) {
    keywords.push_back(fmt::format("{}={}", name, value.span.text()));
    return !name.empty() &&
           (value.is<NoneLiteral>() || !literal_type(value).contains(TypeKind::Unknown));
  };
  if (const auto* literal = as<Dict>(options)) {
    for (const auto& [key, value] : literal->items) {
      if (!as<StringLiteral>(key) || !add(key->to<StringLiteral>().value, *value)) return {};
    }
  } else if (const auto* made = as<Call>(options);
             made && dotted_name(*made->callee) == "dict" && made->arguments.empty()) {
    for (const Keyword& each : made->keywords) {
      if (!add(each.name.text, *each.value)) return {};
    }
  }
  if (keywords.empty()) return {};
  return Patch(site).replace(spread->span, join(keywords, ", ")).unsafe("write the keywords out");
}

}  // namespace scriptlint::rules::fixes
