#include "rules/evidence/gradients.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"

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

/// Whether `holds` is true of the statement or, for an `if`, of all that is under it.
bool is_made_of(const Stmt* statement, const std::function<bool(const Stmt&)>& holds) {
  const auto* branch = statement->as<If>();
  if (!branch) return holds(*statement);
  const auto is_too = [&](const Stmt* each) { return is_made_of(each, holds); };
  return is_pure(*branch->test) && std::ranges::all_of(branch->body, is_too) &&
         std::ranges::all_of(branch->otherwise, is_too);
}

bool fills_context(const Stmt& statement, std::string_view context) {
  const auto is_member = [&](const Expr* each) {
    return each->is<Attribute>() && dotted_name(*each->to<Attribute>().value) == context;
  };
  if (statement.is<Assign>()) return std::ranges::all_of(targets_of(statement), is_member);
  const Call* call = call_made_by(statement);
  // An input that is changed in place would be refused where autograd watches it.
  return call && is_member(call->callee) && called_name(*call) != "mark_dirty";
}

/// Whether it only sets variables, which none of the `later` statements mentions.
bool is_unread(const Stmt& statement, const std::vector<const Stmt*>& later) {
  const auto may_have_effect = [](const Expr& each) {
    const auto* call = each.as<Call>();
    return call && (call->callee->is<Name>() || called_name(*call).ends_with('_'));
  };
  const auto is_dead = [&](const Expr* target) {
    return target->is<Name>() && !ast::mentions(later, target->to<Name>().id);
  };
  const Stmt* const alone = &statement;
  return statement.is<Assign>() && std::ranges::all_of(targets_of(statement), is_dead) &&
         find_all({&alone, 1}, may_have_effect).empty();
}

/// Reads `backward` as a product, of which the incoming gradient must be one factor.
class ScaleReader {
 public:
  ScaleReader(const AutogradFunction& function, const Call& call)
      : function_(function), call_(call) {}

  std::optional<GradientScale> read() {
    for (const Stmt* statement : function_.backward.body) {
      if (const auto* exit = statement->as<Return>()) return of_result(exit->value);
      if (is_docstring(*statement)) continue;
      const Expr* value = assigned_value(statement);
      if (!value || !targets_of(*statement)[0]->is<Name>()) break;
      variables_[targets_of(*statement)[0]->span.text()] = of(*value);
    }
    return {};
  }

 private:
  struct Product {
    GradientScale scale;
    int gradients = 0;
  };

  std::optional<GradientScale> of_result(const Expr* result) {
    if (!result) return {};
    const Exprs items = result->is<Tuple>() ? result->to<Tuple>().items : Exprs{&result, 1};
    const auto is_none = [](const Expr* each) { return each->is<NoneLiteral>(); };
    if (items.empty() || !std::ranges::all_of(items.subspan(1), is_none)) return {};
    const std::optional<Product> product = of(*items[0]);
    return product && product->gradients == 1 ? std::optional(product->scale) : std::nullopt;
  }

  std::optional<Product> of(const Expr& value) {
    if (value.is<IntLiteral>() || value.is<FloatLiteral>()) return Product{{.factors = {&value}}};
    if (const auto* name = value.as<Name>()) {
      if (variables_.contains(name->id)) return variables_[name->id];
      if (name->id == function_.backward.parameters[1].name.text) return Product{.gradients = 1};
    }
    if (const auto* unary = value.as<Unary>(); unary && unary->op == UnaryOp::Minus) {
      return negated(of(*unary->operand));
    }
    if (const auto* binary = value.as<Binary>(); binary && binary->op == BinaryOp::Mul) {
      return multiplied(of(*binary->left), of(*binary->right));
    }
    if (const auto* member = value.as<Attribute>()) return of_saved(*member);
    const auto* call = value.as<Call>();
    if (!call || !call->callee->is<Attribute>()) return {};
    const std::string_view name = called_name(*call);
    if (name == "new_tensor" && has_arguments(*call, 1)) return of(*call->arguments[0]);
    if (!is_among(name, "neg clone") || !has_arguments(*call, 0)) return {};
    const std::optional<Product> receiver = of(*call->callee->to<Attribute>().value);
    return name == "neg" ? negated(receiver) : receiver;
  }

  /// `ctx.gain`, where `forward` puts an input there as it came.
  std::optional<Product> of_saved(const Attribute& member) const {
    const Block body = function_.forward.body;
    const auto saves =
        assignments_to(fmt::format("{}.{}", function_.context_name(), member.name.text), body);
    const auto* saved = saves.size() == 1 ? as<Name>(assigned_value(saves[0])) : nullptr;
    if (!saved || !assignments_to(saved->id, body).empty() ||
        dotted_name(*member.value) != function_.backward.parameters[0].name.text) {
      return {};
    }
    for (size_t index = 1; index < call_.arguments.size(); ++index) {
      if (function_.inputs()[index].name.text != saved->id) continue;
      return Product{{.factors = {call_.arguments[index]}}};
    }
    return {};
  }

  static std::optional<Product> negated(std::optional<Product> product) {
    return multiplied(std::move(product), Product{{.is_negated = true}});
  }

  static std::optional<Product> multiplied(std::optional<Product> left,
                                           const std::optional<Product>& right) {
    if (!left || !right) return {};
    left->gradients += right->gradients;
    left->scale.is_negated ^= right->scale.is_negated;
    for (const Expr* factor : right->scale.factors) left->scale.factors.push_back(factor);
    return left;
  }

  const AutogradFunction& function_;
  const Call& call_;
  std::map<std::string_view, std::optional<Product>> variables_;
};

}  // namespace

std::string_view AutogradFunction::context_name() const {
  return method(type, "setup_context") ? "" : forward.parameters[0].name.text;
}

std::span<const ast::Parameter> AutogradFunction::inputs() const {
  return forward.parameters.subspan(context_name().empty() ? 0 : 1);
}

std::optional<AutogradFunction> function_applied_by(const Site& site, const Call& call) {
  const Expr* callee = call.callee;
  if (callee->is<Name>()) callee = assigned_value(top_level_definition(site, *callee));
  const auto* member = as<Attribute>(callee);
  const ClassDef* type =
      member && member->name.text == "apply" ? class_named(site, *member->value) : nullptr;
  const FunctionDef* forward = type ? method(*type, "forward") : nullptr;
  const FunctionDef* backward = type ? method(*type, "backward") : nullptr;
  // Any other decorator, such as `custom_fwd`, may change what `forward` gets.
  if (!forward || !backward || forward->parameters.empty() ||
      forward->decorators.size() != (decorator(*forward, "staticmethod") ? 1U : 0U)) {
    return {};
  }
  return AutogradFunction{*type, *forward, *backward};
}

std::optional<std::vector<const Stmt*>> bookkeeping_of(const AutogradFunction& function) {
  const std::string_view context = function.context_name();
  std::vector<const Stmt*> found;
  const auto is_for_context = [&](const Stmt& each) { return fills_context(each, context); };
  bool needs_context = false;
  walk(function.forward.body,
       {[&](const Stmt& statement) {
          const bool is_spare = is_docstring(statement) || is_made_of(&statement, is_for_context);
          if (is_spare) found.push_back(&statement);
          return !is_spare;
        },
        [&](const Expr& part) {
          const std::string name = dotted_name(part);
          needs_context |= !name.empty() && (name == context || name == function.type.name.text);
          return true;
        }});
  if (needs_context) return {};

  std::vector<const Stmt*> later;
  const auto is_left_over = [&](const Stmt& each) { return is_unread(each, later); };
  for (auto each = function.forward.body.rbegin(); each != function.forward.body.rend(); ++each) {
    if (std::ranges::count(found, *each) > 0) continue;
    (is_made_of(*each, is_left_over) ? found : later).push_back(*each);
  }
  return found;
}

std::optional<GradientScale> gradient_scale(const AutogradFunction& function, const Call& call) {
  if (function.backward.parameters.size() != 2 || call.arguments.empty() ||
      !has_arguments(call, function.inputs().size())) {
    return {};
  }
  return ScaleReader(function, call).read();
}

}  // namespace scriptlint::rules::fixes
