#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/text.h"
#include "analyzer/source/word_list.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/phrases.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// Whether it takes sizes, or dimensions, one by one or in a list alike.
bool takes_sizes(const Site& site, const Call& call) {
  const std::string_view name = called_name(call);
  const std::string function = imported_name(site, *call.callee);
  if (!function.empty()) {
    return function == fmt::format("torch.{}", name) &&
           is_among(name, "zeros ones empty rand randn");
  }
  return call.callee->is<Attribute>() && self_attribute(*call.callee).empty() &&
         is_among(
             name,
             "view reshape expand repeat permute flip tile new_zeros new_ones new_empty resize_");
}

/// Whether the expression is an argument of a function of torch, to which a list is as a tuple.
bool goes_to_torch(const Site& site, const Expr* expression) {
  const Call* call = site.call_taking(expression);
  return call &&
         (takes_sizes(site, *call) || imported_name(site, *call->callee).starts_with("torch."));
}

/// `[a, b] + list(rest) + [c]` for `a, b, *rest, c`. In Python a shape is a tuple, which `+` does
/// not join with a list.
std::string joined(Patch& patch, Exprs items) {
  std::vector<std::string> lists;
  std::vector<std::string> singles;
  const auto flush = [&] {
    if (!singles.empty()) lists.push_back(fmt::format("[{}]", join(singles, ", ")));
    singles.clear();
  };
  for (const Expr* item : items) {
    if (const auto* starred = item->as<Starred>()) {
      flush();
      lists.push_back(patch.listed(*starred->value));
    } else {
      singles.emplace_back(item->span.text());
    }
  }
  flush();
  return join(lists, " + ");
}

/// From the first argument through the last, or nowhere if either end is in parentheses.
Span argument_span(const Call& call) {
  const Span span = call.arguments.front()->span.through(call.arguments.back()->span);
  const Span before{span.file, call.callee->span.end, span.begin};
  const std::string_view rest = span.file->text().substr(span.end, call.span.end - span.end);
  const std::string_view closing = call.keywords.empty() ? rest : rest.substr(0, rest.find(','));
  const bool is_bare = std::ranges::count(before.text(), '(') == 1 &&
                       std::ranges::count(closing, ')') == (call.keywords.empty() ? 1 : 0);
  const bool is_in_order = call.keywords.empty() || call.keywords.front().span.begin > span.end;
  return is_bare && is_in_order ? span : Span{};
}

/// Whether it is a shape, or a local list, whose items the compiler has found to be ints.
bool holds_sizes(const Site& site, const Expr& value) {
  if (is_shape(value) || value.is<List>() || value.is<Binary>() || value.is<Comprehension>()) {
    return true;
  }
  if (const auto* copy = value.as<Call>()) {
    return has_arguments(*copy, 1) && holds_sizes(site, *copy->arguments[0]);
  }
  if (const auto* part = value.as<Subscript>()) return holds_sizes(site, *part->value);
  const auto* function = site.enclosing<FunctionDef>();
  if (!value.is<Name>() || !function || site.parameter(value.to<Name>().id)) return false;
  return std::ranges::none_of(assignments_to(value.to<Name>().id, function->body),
                              [](const Stmt* each) {
                                const Expr* assigned = assigned_value(each);
                                return assigned && !self_attribute(*assigned).empty();
                              });
}

MaybeFix join_arguments(const Site& site) {
  const auto* call = as<Call>(site.expression());
  if (!call || !has_star(call->arguments) || !takes_sizes(site, *call)) return {};
  const Span arguments = argument_span(*call);
  if (!arguments) return {};
  Patch patch(site);
  const bool is_alone = call->arguments.size() == 1;
  const std::string list =
      is_alone ? std::string(trimmed(arguments.text().substr(1))) : joined(patch, call->arguments);
  // What is spread alone may hold one tuple of sizes, which these functions take too.
  const bool is_flat = !is_alone || holds_sizes(site, *call->arguments[0]->to<Starred>().value);
  return patch.replace(arguments, list).finish("pass the sizes as one list", is_flat);
}

/// `b, n, device = *x.shape, x.device` as two statements, since a list has items of one type.
MaybeFix unpack_apart(const Site& site, const Assign& assign, Exprs items) {
  const Exprs targets = assign.targets[0]->to<Tuple>().items;
  const Exprs rest = items.subspan(1);
  if (!items[0]->is<Starred>() || rest.empty() || has_star(rest) || has_star(targets) ||
      targets.size() < items.size() + 1) {
    return {};
  }
  const Exprs spread_into = targets.first(targets.size() - rest.size());
  const auto text_of = [](Exprs parts) {
    const std::string text(parts.front()->span.through(parts.back()->span).text());
    // The brackets that let it run over several lines are left behind.
    return text.find('\n') == std::string::npos ? text : "(" + text + ")";
  };
  const auto is_read_later = [&](const Expr* each) {
    return mentions(text_of(rest), each->span.text());
  };
  if (std::ranges::any_of(spread_into, is_read_later)) return {};
  return Patch(site)
      .replace(assign.span, fmt::format("{} = {}", text_of(spread_into),
                                        items[0]->to<Starred>().value->span.text()))
      .lines_after(assign,
                   {fmt::format("{} = {}", text_of(targets.last(rest.size())), text_of(rest))})
      .safe("unpack the list in a statement of its own");
}

MaybeFix join_items(const Site& site) {
  const Expr* literal = site.expression();
  const Exprs items = literal ? items_of(*literal) : Exprs{};
  if (!has_star(items)) return {};

  const auto* assign = as<Assign>(site.statement());
  const bool is_unpacked = assign && assign->value == literal && assign->targets.size() == 1 &&
                           assign->targets[0]->is<Tuple>();
  if (is_unpacked) {
    if (MaybeFix fix = unpack_apart(site, *assign, items)) return fix;
  }
  const Expr* parent = site.parent_of(literal);
  // As an index, a list means something else than a tuple.
  if (as<Subscript>(parent)) return {};
  Patch patch(site);
  const std::string list = joined(patch, items);
  const bool needs_parentheses =
      (parent && !site.call_taking(literal)) || (!parent && list.find('\n') != list.npos);
  return patch.replace(literal->span, needs_parentheses ? fmt::format("({})", list) : list)
      .finish("join the lists with `+`",
              literal->is<List>() || is_unpacked || goes_to_torch(site, literal));
}

MaybeFix slice_for_targets(const Site& site) {
  const auto* assign = as<Assign>(site.statement());
  if (!assign || assign->targets.size() != 1 || !assign->targets[0]->is<Tuple>() ||
      !is_pure(*assign->value)) {
    return {};
  }
  const Exprs targets = assign->targets[0]->to<Tuple>().items;
  const auto star =
      std::ranges::find_if(targets, [](const Expr* each) { return each->is<Starred>(); });
  if (star == targets.end() || targets.size() < 2) return {};
  const auto leading = star - targets.begin();
  const auto trailing = targets.end() - star - 1;

  const std::string list = as_operand(*assign->value);
  Patch patch(site);
  std::vector<std::string> values;
  values.reserve(targets.size());
  for (int i = 0; i < leading; ++i) values.push_back(fmt::format("{}[{}]", list, i));
  values.push_back(fmt::format("{}({}[{}:{}])", patch.builtin("list"), list,
                               leading ? std::to_string(leading) : "",
                               trailing ? std::to_string(-trailing) : ""));
  for (auto i = -trailing; i < 0; ++i) values.push_back(fmt::format("{}[{}]", list, i));
  return patch.replace((*star)->span, std::string((*star)->to<Starred>().value->span.text()))
      .replace(assign->value->span, join(values, ", "))
      .unsafe("index and slice the list");
}

MaybeFix keep_list(const Site& site) {
  const auto* call = site.enclosing<Call>();
  if (!call || call->callee->span.text() != "tuple") return {};
  // A list never equals a tuple in Python, and cannot be a key or follow `%`.
  const Expr* parent = site.parent_of(call);
  if (parent && !parent->is<Call>() && !parent->is<Tuple>()) return {};
  if (!parent && site.statement()->is<AnnAssign>()) return {};
  Patch patch(site);
  return patch.replace(call->callee->span, patch.builtin("list"))
      .finish("make it a list", goes_to_torch(site, call));
}

}  // namespace

MaybeFix join_lists(const script::ListSpread& facts, const Context& context) {
  const Site site(context, facts.enclosing ? facts.enclosing : context.span);
  if (!site.tree) return {};
  switch (facts.form) {
    case script::ListSpread::Form::Argument:
      return join_arguments(site);
    case script::ListSpread::Form::Item:
      return join_items(site);
    case script::ListSpread::Form::Target:
      return slice_for_targets(site);
    case script::ListSpread::Form::TupleCall:
      return keep_list(site);
  }
  return {};
}

}  // namespace scriptlint::rules::fixes
