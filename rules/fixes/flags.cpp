#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/shared.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// Whether the text of `__init__` shows that this expression is a bool.
bool is_bool(const Expr& value, const FunctionDef& init) {
  if (const auto* logic = value.as<BoolOp>()) {
    return is_bool(*logic->left, init) && is_bool(*logic->right, init);
  }
  if (const auto* choice = value.as<Conditional>()) {
    return is_bool(*choice->then, init) && is_bool(*choice->otherwise, init);
  }
  if (const auto* unary = value.as<Unary>()) return unary->op == UnaryOp::Not;
  if (const auto* call = value.as<Call>()) {
    return is_among(call->callee->span.text(), "bool isinstance hasattr");
  }
  if (const auto* name = value.as<Name>()) {
    return std::ranges::any_of(init.parameters, [&](const ast::Parameter& parameter) {
      return parameter.name.text == name->id &&
             (parameter.annotation ? parameter.annotation->span.text() == "bool"
                                   : as<BoolLiteral>(parameter.default_value) != nullptr);
    });
  }
  return value.is<BoolLiteral>() || value.is<Compare>();
}

const Expr* constants_list(const ClassDef& type) {
  for (const Stmt* statement : type.body) {
    const auto* assign = statement->as<Assign>();
    if (assign && assign->targets[0]->span.text() == "__constants__") return assign->value;
  }
  return nullptr;
}

/// The values that `__init__` gives the flag. None if anything else may set it.
std::vector<const Expr*> values_of_flag(const Site& site, const ClassDef& type,
                                        std::string_view flag) {
  const FunctionDef* init = method(type, "__init__");
  const Expr* constants = constants_list(type);
  if (!init || flag == "training" || declares(type, flag) ||
      (constants && mentions(constants->span.text(), flag)) ||
      !is_only_set_in_init(site.context, flag)) {
    return {};
  }
  std::vector<const Expr*> values;
  for (const Stmt* statement : assignments_to(fmt::format("self.{}", flag), init->body)) {
    // In `self.a = self.b = True`, each target is a flag.
    const auto* assign = statement->as<Assign>();
    values.push_back(assign && is_bool(*assign->value, *init) ? assign->value
                                                              : assigned_value(statement));
    if (!values.back()) return {};
  }
  return values;
}

/// Whether all the code that it inherits is in its own file, or is `nn.Module`'s.
bool has_visible_bases(const Site& site, const ClassDef& type) {
  if (type.bases.size() != 1) return false;
  const Site header(site.context, type.bases[0]->span);
  const auto* base = as<ClassDef>(top_level_definition(header, *type.bases[0]));
  return base ? base->span.begin < type.span.begin && has_visible_bases(site, *base)
              : derives_only_from_module(site, type);
}

/// Whether nothing needs more of the attribute than its truth.
bool is_only_a_flag(const Site& site, const ClassDef& type, std::string_view flag) {
  const bool has_kin =
      !site.context.index.subclasses_of(type).empty() || !derives_only_from_module(site, type);
  if (!has_visible_bases(site, type)) return false;
  return std::ranges::all_of(site.context.index.uses_of(flag), [&](const Expr* use) {
    if (use->is<StringLiteral>()) {
      const Call* call = Site(site.context, use->span).call_taking(use);
      return !call || called_name(*call) != "getattr" || call->arguments.empty() ||
             dotted_name(*call->arguments[0]) != "self";
    }
    const bool is_anothers =
        !self_attribute(*use).empty() && !type.span.contains(use->span) && !has_kin;
    if (!use->is<Attribute>() || is_anothers) return true;
    const Site place(site.context, use->span);
    if (!place.statement() || is_only_tested(place)) return true;
    // `self.flag = config.flag` has it on both sides.
    return std::ranges::any_of(targets_of(*place.statement()),
                               [&](const Expr* target) { return self_attribute(*target) == flag; });
  });
}

/// The attributes that a test is made of with `not`, `and` and `or`.
void collect_flags(const Expr& test, std::vector<std::string_view>& flags) {
  if (const auto* logic = test.as<BoolOp>()) {
    collect_flags(*logic->left, flags);
    collect_flags(*logic->right, flags);
  } else if (const auto* unary = test.as<Unary>(); unary && unary->op == UnaryOp::Not) {
    collect_flags(*unary->operand, flags);
  } else if (const std::string_view name = self_attribute(test); !name.empty()) {
    flags.push_back(name);
  }
}

/// The flags in the tests that decide whether the site runs, the nearest first.
std::vector<std::string_view> deciding_flags(const Site& site) {
  std::vector<std::string_view> flags;
  for (const Stmt* statement : site.statements_in_function()) {
    for (const Stmt* earlier : site.block_of(statement)) {
      const auto* branch = earlier->as<If>();
      if (branch && (earlier == statement || branch->body.back()->is<Return>())) {
        collect_flags(*branch->test, flags);
      }
      if (earlier == statement) break;
    }
  }
  for (const Expr* expression : site.expressions) {
    if (const auto* choice = expression->as<Conditional>()) collect_flags(*choice->test, flags);
  }
  std::ranges::reverse(flags);
  return flags;
}

}  // namespace

MaybeFix freeze_flags(const Site& site) {
  const auto* type = site.enclosing<ClassDef>();
  if (!type) return {};
  for (const std::string_view flag : deciding_flags(site)) {
    std::vector<const Expr*> values = values_of_flag(site, *type, flag);
    if (values.empty()) continue;
    std::erase_if(values,
                  [&](const Expr* each) { return is_bool(*each, *method(*type, "__init__")); });
    const auto is_layer = [&](const Expr* each) {
      return each->is<Call>() &&
             imported_name(site, *each->to<Call>().callee).starts_with("torch.");
    };
    if (!values.empty() &&
        (std::ranges::any_of(values, is_layer) || !is_only_a_flag(site, *type, flag)))
      continue;
    Patch patch(site);
    for (const Expr* value : values) patch.wrap(value->span, "bool");
    const auto* constants = as<List>(constants_list(*type));
    if (constants && !constants->items.empty()) {
      const Span last = constants->items.back()->span;
      patch.after(last, fmt::format(", {0}{1}{0}", last.text().ends_with('\'') ? '\'' : '"', flag));
    } else if (!has_string_annotations(site) && !reads_annotations(site, *type)) {
      patch.declare(*type, fmt::format("{}: {}[{}]", flag, patch.name("torch.jit.Final"),
                                       patch.builtin("bool")));
    } else if (!constants_list(*type) && derives_only_from_module(site, *type)) {
      // Under any other base, the new list might hide one that the base needs.
      patch.declare(*type, fmt::format("__constants__ = [\"{}\"]", flag));
    } else {
      continue;
    }
    return patch.safe(fmt::format("make `{}` a constant, so that only one side is compiled", flag));
  }
  return {};
}

}  // namespace scriptlint::rules::fixes
