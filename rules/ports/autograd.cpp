#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/syntax/walk.h"
#include "rules/editing/patch.h"
#include "rules/evidence/derivatives.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The class that `Swish` names, or that `self.F` does in the class around it.
const ClassDef* class_named(const Site& site, const Expr& name) {
  if (name.is<Name>()) return as<ClassDef>(top_level_definition(site, name));
  if (!site.owner()) return nullptr;
  for (const Stmt* each : site.owner()->body) {
    if (each->is<ClassDef>() && each->to<ClassDef>().name.text == self_attribute(name)) {
      return each->as<ClassDef>();
    }
  }
  return nullptr;
}

/// What a `forward` of assignments and a `return` gives for this input, as one expression.
std::optional<std::string> formula_of(const FunctionDef& forward, const Site& site,
                                      const std::string& input) {
  struct Meaning {
    std::string text;
    std::string operand;
  };
  std::map<std::string_view, Meaning> variables{{forward.parameters[1].name.text, {input, input}}};
  for (const Stmt* statement : forward.body) {
    const auto* exit = statement->as<Return>();
    const Expr* value = exit ? exit->value : assigned_value(statement);
    if (!value) continue;
    if (value->is<Name>() && exit) return variables[value->to<Name>().id].text;
    std::vector<Edit> edits;
    bool is_hidden = false;
    walk(*value, {.expression = [&](const Expr& part) {
      if (!part.is<Name>()) return true;
      const auto known = variables.find(part.to<Name>().id);
      if (known != variables.end()) edits.push_back({part.span, known->second.operand});
      is_hidden |= known == variables.end() && is_local(site, part.to<Name>().id);
      return true;
    }});
    const std::string text = text_after(value->span, edits);
    if (is_hidden || text.find('\n') != text.npos) return {};
    if (exit) return text;
    variables[targets_of(*statement)[0]->span.text()] = {
        text, value->is<Call>() ? text : "(" + text + ")"};
  }
  return {};
}

}  // namespace

MaybeFix leave_to_autograd(const Context& context) {
  const Site site(context, context.span);
  const auto* call = site.enclosing<Call>();
  const auto* member = call ? call->callee->as<Attribute>() : nullptr;
  if (!member || member->name.text != "apply" || !has_arguments(*call, 1) ||
      !is_pure(*call->arguments[0])) {
    return {};
  }
  const ClassDef* type = class_named(site, *member->value);
  const FunctionDef* forward = type ? method(*type, "forward") : nullptr;
  const FunctionDef* backward = type ? method(*type, "backward") : nullptr;
  if (!forward || !backward || !has_true_derivative(site, *forward, *backward)) return {};
  const auto formula = formula_of(*forward, site, as_operand(*call->arguments[0]));
  if (!formula) return {};
  return Patch(site)
      .replace(call->span, site.parent_of(call) ? fmt::format("({})", *formula) : *formula)
      .unsafe(fmt::format("write `{}`, and leave the gradient to autograd", *formula));
}

}  // namespace scriptlint::rules::fixes
