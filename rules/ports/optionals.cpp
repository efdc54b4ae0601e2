#include <fmt/core.h>

#include <algorithm>

#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/editing/imports.h"
#include "rules/evidence/callers.h"
#include "rules/evidence/values.h"
#include "rules/fixes/shared.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The test in place of the expression at the site, in parentheses where it might not hold
/// together.
std::string as_test(const Site& site, const Expr& replaced, const std::string& test) {
  const Expr* parent = site.parent_of(&replaced);
  return parent && !parent->is<Conditional>() ? fmt::format("({})", test) : test;
}

/// `exists(x)`, for a function that only compares with None, becomes the comparison, which narrows.
MaybeFix inline_none_check(const Site& site, const Call& call, const FunctionDef& callee) {
  const auto* only = callee.body.back()->as<Return>();
  const bool is_short = callee.body.size() == (is_docstring(*callee.body[0]) ? 2 : 1);
  if (!is_short || !only || !only->value || callee.parameters.size() != 1 ||
      !callee.decorators.empty() || !has_arguments(call, 1) ||
      !is_none_check(*only->value, callee.parameters[0].name.text)) {
    return {};
  }
  CompareOp op = only->value->to<Compare>().ops[0];
  if (op != CompareOp::Is && op != CompareOp::IsNot) return {};
  const Expr* replaced = &call;
  if (const auto* negation = as<Unary>(site.parent_of(&call));
      negation && negation->op == UnaryOp::Not) {
    replaced = negation;
    op = op == CompareOp::Is ? CompareOp::IsNot : CompareOp::Is;
  }
  const std::string test = fmt::format("{} {} None", as_operand(*call.arguments[0]), spelling(op));
  const bool stands_alone = as<BoolOp>(site.parent_of(replaced)) != nullptr;
  return Patch(site)
      .replace(replaced->span, stands_alone ? test : as_test(site, *replaced, test))
      .safe(fmt::format("write `{}`", test));
}

/// For an argument of one of the user's own functions.
MaybeFix pass_to_own_function(const Site& site, const Call& call, const FunctionDef& callee,
                              const Type& type) {
  if (MaybeFix fix = inline_none_check(site, call, callee)) return fix;
  const Site inside(site.context, callee.name.span);
  for (const ast::Parameter& parameter : inputs_of(inside)) {
    if (passed_to(parameter, inside, {&call, call.arguments}).value != site.expression()) continue;
    const auto checks_it = [&](const Expr& each) {
      return is_none_check(each, parameter.name.text);
    };
    if (!find_all(callee.body, checks_it).empty()) {
      return annotate_parameter(site.context, parameter.span, type, false, site.span);
    }
    if (!type.is(TypeKind::None) || !parameter.default_value ||
        literal_type(*parameter.default_value).is_unknown()) {
      return {};
    }
    const std::string choice = fmt::format("{1} if {0} is None else {0}", site.span.text(),
                                           parameter.default_value->span.text());
    return Patch(site).replace(site.span, choice).unsafe("pass the default in place of None");
  }
  return {};
}

/// The `forward` of `self.child`, where the class builds that once, from a class of the same file.
const FunctionDef* forward_of_child(const Site& site, const Expr& child) {
  if (self_attribute(child).empty()) return nullptr;
  const auto assignments = assignments_to(dotted_name(child), site.owner()->body);
  const auto* made = assignments.size() == 1 ? as<Call>(assigned_value(assignments[0])) : nullptr;
  const auto* type =
      made ? as<ClassDef>(top_level_definition(Site(site.context, made->span), *made->callee))
           : nullptr;
  return type ? method(*type, "forward") : nullptr;
}

/// None equals nothing else, so the comparison has a known result for it.
MaybeFix compare_unless_none(const Site& site, const Compare& compare, const Type& type) {
  const std::string_view value = site.span.text();
  const bool is_equal = compare.ops[0] == CompareOp::Eq;
  if (compare.ops.size() != 1 || (!is_equal && compare.ops[0] != CompareOp::NotEq) ||
      compare.operands[1]->is<NoneLiteral>()) {
    return {};
  }
  const Type other = evident_type(
      site.context, *compare.operands[compare.operands[0] == site.expression() ? 1 : 0]);
  if (other.is_unknown() || other.is(TypeKind::None)) return {};
  // The compiler drops one side of a conditional expression, but types both sides of `and`.
  const std::string test =
      type.is(TypeKind::None)
          ? fmt::format("({} if {} is not None else {})", compare.span.text(), value,
                        is_equal ? "False" : "True")
          : as_test(site, compare,
                    fmt::format("{} {} {}", value, is_equal ? "is not None and" : "is None or",
                                compare.span.text()));
  if (!type.is(TypeKind::None) && !site.expression()->is<Name>()) {
    if (self_attribute(*site.expression()).empty() || !site.is_always_evaluated()) return {};
    const std::string local =
        unused_name(*site.enclosing<FunctionDef>(), snake_case(self_attribute(*site.expression())));
    return Patch(site)
        .line_before(*site.statement(), fmt::format("{} = {}", local, value))
        .replace(site.span, local)
        .unsafe(fmt::format("copy `{}` to a local variable", value));
  }
  return Patch(site).replace(compare.span, test).unsafe("rule out None before comparing");
}

/// Reads the attribute into a local just for the site's statement, where a check can narrow it.
MaybeFix copy_for_statement(const Site& site) {
  const Stmt* statement = site.statement();
  if (statement->is<While>() || statement->is<FunctionDef>()) return {};
  const std::string_view attribute = site.span.text();
  const std::vector<const Expr*> targets = targets_of(*statement);
  const auto in_header = [&](const std::function<bool(const Expr&)>& matches) {
    return find_all({&statement, 1}, [&](const Expr& each) {
      return statement->header.contains(each.span) && matches(each);
    });
  };
  const bool is_checked =
      !in_header([&](const Expr& each) { return is_none_check(each, attribute); }).empty();
  if (!is_checked && !site.is_always_evaluated()) return {};

  const std::string_view name = self_attribute(*site.expression());
  const std::string local = unused_name(*site.enclosing<FunctionDef>(), snake_case(name));
  Patch patch(site);
  std::string lines = fmt::format("{} = {}", local, attribute);
  if (!is_checked)
    lines += fmt::format("\n{}assert {} is not None", patch.indentation(*statement), local);
  patch.line_before(*statement, lines);
  const auto is_read = [&](const Expr& each) {
    return self_attribute(each) == name && std::ranges::count(targets, &each) == 0;
  };
  for (const Expr* read : in_header(is_read)) patch.replace(read->span, local);
  if (const auto* update = statement->as<AugAssign>();
      update && update->target == site.expression()) {
    patch.replace(statement->span, fmt::format("{} = {} {} {}", attribute, local,
                                               spelling(update->op), as_term(*update->value)));
  }
  return patch.unsafe(fmt::format("copy `{}` to a local variable", attribute));
}

}  // namespace

MaybeFix nest_conditions(const Context& context) {
  const Site site(context, context.span);
  const auto* branch = as<If>(site.statement());
  const auto* both = branch ? branch->test->as<BoolOp>() : nullptr;
  if (!both || !both->is_and || !branch->otherwise.empty() ||
      !both->right->span.contains(site.span)) {
    return {};
  }
  const auto* check = both->left->as<Compare>();
  const auto* call = both->left->as<Call>();
  const bool is_static =
      check ? check->ops[0] == CompareOp::IsNot && !self_attribute(*check->operands[0]).empty() &&
                  both->right->span.text().find(check->operands[0]->span.text()) !=
                      std::string_view::npos
            : call && dotted_name(*call->callee) == "hasattr";
  if (!is_static || both->span.text().find('\n') != std::string_view::npos) return {};
  return Patch(site)
      .replace(both->span, std::string(both->left->span.text()))
      .nest(branch->body, fmt::format("if {}:", both->right->span.text()))
      .safe("nest the two conditions");
}

MaybeFix handle_none(const script::OptionalValue& facts, const Context& context) {
  using enum script::OptionalValue::Use;
  const Site site(context, facts.value.span);
  const Expr* value = site.expression();
  if (!value || !site.enclosing<FunctionDef>() || dotted_name(*value).empty()) return {};
  const Type& type = facts.value.type;
  if (type.is(TypeKind::None)) {
    if (MaybeFix fix = nest_conditions(context)) return fix;
  }
  const std::string_view attribute = self_attribute(*value);
  if (type.is(TypeKind::None) && !attribute.empty() && !is_only_set_in_init(context, attribute)) {
    // A cache, whose type the compiler takes from the None that it starts as.
    MaybeFix fix = declare_attribute(Site(context, facts.value.origin.span), attribute,
                                     Type::optional(Type(TypeKind::Tensor)));
    if (fix) fix->is_safe = false;
    return facts.use == Attribute ? fix : MaybeFix{};
  }
  const auto* compare = as<Compare>(site.parent_of(value));
  if (compare && (compare->ops[0] == CompareOp::Eq || compare->ops[0] == CompareOp::NotEq)) {
    return compare_unless_none(site, *compare, type);
  }
  if (const ast::Call* call = site.call_taking(value)) {
    const FunctionDef* callee = top_level_function(site, *call->callee);
    if (!callee && site.owner()) callee = method(*site.owner(), self_attribute(*call->callee));
    if (!callee && site.owner()) callee = forward_of_child(site, *call->callee);
    if (callee) {
      if (MaybeFix fix = pass_to_own_function(site, *call, *callee, type)) return fix;
    }
    // torch takes no None where the compiler takes none. The user's code may, but not as its input.
    const bool is_input = !call->arguments.empty() && call->arguments[0] == value;
    if (!is_input && !imported_name(site, *call->callee).starts_with("torch.")) return {};
  }
  if (facts.use == Return || facts.use == Assignment) return {};
  const std::string test = fmt::format("{} is not None", site.span.text());
  if (type.is(TypeKind::None)) {
    const bool is_in_branch = site.statements_in_function().size() > 1;
    return is_in_branch && !attribute.empty() ? assert_before(site, test) : MaybeFix{};
  }
  return rule_out_none(site);
}

MaybeFix rule_out_none(const Site& site) {
  const Expr* value = site.expression();
  if (as<Name>(value)) return assert_before(site, fmt::format("{} is not None", site.span.text()));
  return value && !self_attribute(*value).empty() ? copy_for_statement(site) : MaybeFix{};
}

MaybeFix spell_out_truth(const script::InvalidCondition& facts, const Context& context) {
  const Site site(context, facts.value.span);
  const Type held = without_none(facts.value.type);
  if (!as<Name>(site.expression()) || !facts.value.type.is(TypeKind::Optional) ||
      !is_only_tested(site) || held.is(TypeKind::Tuple)) {
    return {};
  }
  const std::string test = fmt::format("{0} is not None and {0}", site.span.text());
  return Patch(site)
      .replace(site.span, as_test(site, *site.expression(), test))
      .safe(fmt::format("write `{}`", test));
}

MaybeFix test_none_apart(const script::OperandTypes& facts, const Context& context) {
  if (!facts.op.ends_with("in") || facts.operands.size() != 2) return {};
  const Site site(context, facts.operands[0].span);
  const auto* test = as<Compare>(site.parent_of(site.expression()));
  if (!test || test->ops.size() != 1 || !site.expression()->is<Name>() ||
      !can_hold_none(facts.operands[0].type))
    return {};
  const Exprs choices = items_of(*test->operands[1]);
  const auto none =
      std::ranges::find_if(choices, [](const Expr* each) { return each->is<NoneLiteral>(); });
  if (none == choices.end() || choices.size() < 3) return {};
  const std::string text =
      fmt::format("{} {} {}", site.span.text(), facts.op == "in" ? "is None or" : "is not None and",
                  text_after(test->span, {{item_with_comma((*none)->span), ""}}));
  return Patch(site).replace(test->span, as_test(site, *test, text)).unsafe("test for None first");
}

}  // namespace scriptlint::rules::fixes
