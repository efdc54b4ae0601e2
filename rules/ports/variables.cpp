#include <fmt/core.h>

#include <algorithm>

#include "analyzer/syntax/walk.h"
#include "rules/evidence/values.h"
#include "rules/fixes/shared.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// Gives a variable a value above the outermost loop around the site, since one pass may read what
/// another set. Without a loop, above the site's own `if`.
MaybeFix define_above(const Site& site, std::string_view name, const Type& type) {
  const std::vector<const Stmt*> holders = site.statements_in_function();
  if (holders.empty() || site.parameter(name)) return {};
  auto place = std::ranges::find_if(
      holders, [](const Stmt* each) { return each->is<For>() || each->is<While>(); });
  if (place == holders.end()) place = holders.begin();
  // The new line must not undo an assignment above it.
  for (const Stmt* each : assignments_to(name, site.enclosing<FunctionDef>()->body)) {
    if (each->span.begin < (*place)->span.begin) return {};
  }
  Patch patch(site);
  const std::string value = placeholder(patch, type);
  if (value.empty()) return {};
  return patch.line_before(**place, fmt::format("{} = {}", name, value))
      .unsafe(fmt::format("give `{}` a value first", name));
}

/// Where the function first assigns the variable.
const Stmt* first_assignment(const Site& site, std::string_view name) {
  const auto* function = site.enclosing<FunctionDef>();
  const auto all = function ? assignments_to(name, function->body) : std::vector<const Stmt*>();
  return all.empty() ? nullptr : all.front();
}

}  // namespace

MaybeFix define_before_branch(const script::PossiblyUndefined& facts, const Context& context) {
  const Stmt* first = first_assignment(Site(context, context.span), facts.name);
  if (!first) return {};
  const Site site(context, first->header);
  if (site.statements_in_function().size() < 2) return {};
  return define_above(site, facts.name, facts.assigned.type);
}

MaybeFix define_before_loop(const script::UndefinedName& facts, const Context& context) {
  const Stmt* first = first_assignment(Site(context, context.span), facts.name);
  if (!first || facts.why == script::UndefinedName::Why::BoundInBranch) return {};
  const Site site(context, first->header);
  if (!site.enclosing<For>() && !site.enclosing<While>()) return {};
  const Expr* value = assigned_value(first);
  const Type type = first->is<For>() ? Type(TypeKind::Int)
                    : value          ? evident_type(context, *value)
                                     : Type();
  return define_above(site, facts.name, type.is_unknown() ? Type(TypeKind::Tensor) : type);
}

MaybeFix start_as_tensor(const script::TensorBecomesNumber& facts, const Context& context) {
  const Site site(context, facts.before.span);
  const Expr* start = assigned_value(site.statement());
  const auto* function = site.enclosing<FunctionDef>();
  if (!start || !function || !(is_int_literal(*start) || start->is<FloatLiteral>())) return {};
  Patch patch(site);
  patch.replace(start->span, fmt::format("{}({}{})", patch.name("torch.tensor"), start->span.text(),
                                         start->is<FloatLiteral>() ? "" : ".0"));
  // In place, a Tensor without dimensions cannot take on the other side's shape.
  for (const Stmt* each : assignments_to(facts.name, function->body)) {
    const auto* update = each->as<AugAssign>();
    if (!update) continue;
    const auto* inner = update->value->as<Binary>();
    const bool binds_tighter = inner &&
                               (update->op == BinaryOp::Add || update->op == BinaryOp::Sub) &&
                               (inner->op == BinaryOp::Mul || inner->op == BinaryOp::Div) &&
                               inner->span.text().find('\n') == std::string_view::npos;
    patch.replace(each->span, fmt::format("{0} = {0} {1} {2}", facts.name, spelling(update->op),
                                          binds_tighter ? std::string(inner->span.text())
                                                        : as_term(*update->value)));
  }
  return patch.unsafe(fmt::format("start `{}` as a Tensor", facts.name));
}

MaybeFix choose_in_statement(const script::MissingAttribute& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* assign = as<Assign>(site.statement());
  const auto* choice = as<Conditional>(assigned_value(assign));
  if (facts.why != script::MissingAttribute::Why::SkippedInInit || !choice ||
      choice->test->span.contains(site.span) ||
      assign->span.text().find('\n') != std::string_view::npos) {
    return {};
  }
  // Each side then has a block of its own, in which the attribute can be asserted.
  const auto side = [&](const Expr* value) {
    return fmt::format("\t{} = {}", assign->targets[0]->span.text(), value->span.text());
  };
  return Patch(site)
      .replace(assign->span, fmt::format("if {}:", choice->test->span.text()))
      .lines_after(*assign, {side(choice->then), "else:", side(choice->otherwise)})
      .unsafe("write the choice as an `if` statement");
}

MaybeFix agree_on_number(const script::BranchTypes& facts, const Context& context) {
  // Where the other side is a size or a count, the Tensor is one too. A literal says no such thing.
  const bool is_first = facts.first.type.is(TypeKind::Tensor);
  const script::Typed& tensor = is_first ? facts.first : facts.second;
  const script::Typed& number = is_first ? facts.second : facts.first;
  if (!facts.name.empty() || !tensor.type.is(TypeKind::Tensor) || !number.type.is(TypeKind::Int) ||
      number.origin.kind == script::Origin::Kind::Literal ||
      !as<Binary>(Site(context, tensor.span).expression())) {
    return {};
  }
  return convert(Site(context, tensor.span), "int");
}

}  // namespace scriptlint::rules::fixes
