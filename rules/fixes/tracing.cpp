#include "rules/fixes/tracing.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/project/project.h"
#include "rules/editing/patch.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;
using tracing::Demand;
using tracing::Tested;

/// False only if the project certainly scripts nothing.
bool may_be_scripted(const Project& project) {
  return std::ranges::any_of(project.files(), [&](const std::string& path) {
    const SourceFile* const file = project.source(path);
    return file && std::ranges::any_of(
                       std::array{"script", "ScriptModule", "to_torchscript", "script_if_tracing"},
                       [&](const char* word) { return mentions(file->text(), word); });
  });
}

MaybeFix check_in_graph(Tested tested, const Context& context) {
  const Site site(context, context.span);
  const auto* const assertion = as<Assert>(site.statement());
  if (assertion == nullptr || tested == Tested::Other || may_be_scripted(context.project))
    return {};
  const Expr* test = assertion->test;
  const auto* const negation = test->as<Unary>();
  const bool is_negated = negation && negation->op == UnaryOp::Not && tested == Tested::Mask;
  if (is_negated) test = negation->operand;
  if (test->span != context.span) return {};
  std::string condition(test->span.text());
  if (tested == Tested::Mask)
    condition = as_operand(*test) + (is_negated ? ".logical_not().item()" : ".item()");
  // A message that is computed would itself need values that the tracer lacks.
  if (assertion->message && !assertion->message->is<StringLiteral>()) return {};
  if (assertion->message) condition += fmt::format(", lambda: {}", assertion->message->span.text());
  Patch patch(site);
  patch.replace(assertion->span, fmt::format("{}({})", patch.name("torch._check"), condition));
  return patch.unsafe("check it with `torch._check`");
}

/// The one variable in a sum or product of it and literals. Such a value has the variable's shape,
/// and a finite gradient even on the side that is not picked. Nothing for any other expression, and
/// empty for a literal.
std::optional<std::string_view> sole_variable(const Expr& value) {
  if (const auto* name = value.as<Name>()) return name->id;
  if (value.is<IntLiteral>() || value.is<FloatLiteral>()) return "";
  if (const auto* unary = value.as<Unary>(); unary && unary->op == UnaryOp::Minus)
    return sole_variable(*unary->operand);
  const auto* const binary = value.as<Binary>();
  if (!binary ||
      (binary->op != BinaryOp::Add && binary->op != BinaryOp::Sub && binary->op != BinaryOp::Mul))
    return std::nullopt;
  const auto left = sole_variable(*binary->left);
  const auto right = sole_variable(*binary->right);
  if (!left || !right || (!left->empty() && !right->empty() && left != right)) return std::nullopt;
  return left->empty() ? right : left;
}

/// Whether the test calls a method of the variable, which shows that it is the tensor.
bool is_reduced_in(const Expr& test, std::string_view variable) {
  const Expr* part = test.is<Compare>() ? test.to<Compare>().operands.front() : &test;
  bool is_object = false;
  while (const auto* attribute =
             part->is<Call>() ? part->to<Call>().callee->as<Attribute>() : nullptr) {
    part = attribute->value;
    is_object = true;
  }
  return is_object && part->is<Name>() && part->to<Name>().id == variable;
}

/// The value that a block of one statement assigns to a name, and that name.
std::pair<const Expr*, const Name*> sole_assignment(Block block) {
  const auto* const assignment = block.size() == 1 ? block.front()->as<Assign>() : nullptr;
  if (assignment == nullptr || assignment->targets.size() != 1) return {};
  return {assignment->value, assignment->targets.front()->as<Name>()};
}

MaybeFix pick_in_graph(Tested tested, const Context& context) {
  const Site site(context, context.span);
  const Expr* const test = site.expression();
  if (test == nullptr || tested != Tested::Mask) return {};
  const Expr* first = nullptr;
  const Expr* second = nullptr;
  Span replaced;
  std::string lead;
  if (const auto* choice = as<Conditional>(site.parent_of(test)); choice && choice->test == test) {
    first = choice->then;
    second = choice->otherwise;
    replaced = choice->span;
  } else if (const auto* branch = as<If>(site.statement());
             branch && branch->test == test && !branch->span.text().starts_with("elif")) {
    const auto [value, target] = sole_assignment(branch->body);
    const auto [other, other_target] = branch->otherwise.empty()
                                           ? std::pair<const Expr*, const Name*>(target, target)
                                           : sole_assignment(branch->otherwise);
    if (!target || !other_target || target->id != other_target->id) return {};
    first = value;
    second = other;
    replaced = branch->span;
    lead = fmt::format("{} = ", target->id);
  } else {
    return {};
  }
  const std::optional<std::string_view> variable = sole_variable(*first);
  if (!variable || variable != sole_variable(*second) || !is_reduced_in(*test, *variable))
    return {};
  Patch patch(site);
  patch.replace(replaced, fmt::format("{}{}({}, {}, {})", lead, patch.name("torch.where"),
                                      test->span.text(), first->span.text(), second->span.text()));
  return patch.unsafe("pick with `torch.where`");
}

MaybeFix keep_test(Demand demand, Tested tested, const Context& context) {
  if (demand == Demand::Assertion) return check_in_graph(tested, context);
  return demand == Demand::Branch ? pick_in_graph(tested, context) : MaybeFix{};
}

/// The argument of the call that is here, if it has just one.
const Expr* sole_argument(const Site& site) {
  const auto* const call = as<Call>(site.expression());
  return call && has_arguments(*call, 1) ? call->arguments.front() : nullptr;
}

}  // namespace

MaybeFix ask_size_for_length(const targets::FrozenSize& facts, const Context& context) {
  const Site site(context, context.span);
  const Expr* const tensor = facts.demand == Demand::Length ? sole_argument(site) : nullptr;
  if (tensor == nullptr) return {};
  return Patch(site)
      .replace(context.span, as_operand(*tensor) + ".size(0)")
      .unsafe("use `.size(0)`");
}

MaybeFix drop_legacy_variable(const targets::BreakOnCall& facts, const Context& context) {
  const Site site(context, context.span);
  const Expr* const tensor =
      facts.name == "torch.autograd.Variable" ? sole_argument(site) : nullptr;
  if (tensor == nullptr) return {};
  // That is all that `Variable` still does.
  return Patch(site)
      .replace(context.span, as_operand(*tensor) + ".detach()")
      .unsafe("drop `Variable`");
}

MaybeFix keep_traced_test(const targets::FrozenContents& facts, const Context& context) {
  return facts.demand == Demand::Branch ? pick_in_graph(facts.tested, context) : MaybeFix{};
}

MaybeFix keep_exported_test(const targets::DataDependentFlow& facts, const Context& context) {
  return keep_test(facts.demand, facts.tested, context);
}

MaybeFix keep_compiled_test(const targets::BreakOnContents& facts, const Context& context) {
  return context.finding.is_refusal || facts.demand == Demand::Branch
             ? keep_test(facts.demand, facts.tested, context)
             : MaybeFix{};
}

}  // namespace scriptlint::rules::fixes
