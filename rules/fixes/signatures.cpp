#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/causes.h"
#include "rules/editing/imports.h"
#include "rules/evidence/callers.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"

namespace scriptlint::rules::fixes {
namespace {

using Kind = ast::Parameter::Kind;

const ast::Parameter* parameter_at(const Site& site) {
  const auto* function = site.enclosing<ast::FunctionDef>();
  if (!function) return nullptr;
  for (const ast::Parameter& parameter : function->parameters) {
    if (parameter.span.contains(site.span)) return &parameter;
  }
  return nullptr;
}

MaybeFix annotate(Patch& patch, const ast::Parameter& parameter, const std::string& annotation,
                  bool is_safe) {
  Span name = parameter.name.span;
  std::string text = fmt::format("{}: {}", parameter.name.text, annotation);
  if (parameter.default_value) {
    const std::string_view whole = parameter.span.text();
    name.end = parameter.span.begin + whole.find_first_not_of(' ', whole.find('=') + 1);
    text += " = ";
  }
  return patch.replace(name, text)
      .finish(fmt::format("annotate `{}` as `{}`", parameter.name.text, annotation), is_safe);
}

bool has_kind(const ast::FunctionDef& function, Kind kind) {
  return std::ranges::count(function.parameters, kind, &ast::Parameter::kind) > 0;
}

/// Whether Python would accept the parameters with no `*` among them.
bool defaults_come_last(const ast::FunctionDef& function) {
  bool has_seen_default = false;
  for (const ast::Parameter& parameter : function.parameters) {
    if (parameter.kind == Kind::VarArgs || parameter.kind == Kind::VarKeywords) continue;
    if (has_seen_default && !parameter.default_value) return false;
    has_seen_default |= parameter.default_value != nullptr;
  }
  return true;
}

/// Whether the function reads an attribute of this parameter, as it would a Tensor's.
bool is_used_as_object(const ast::FunctionDef& function, std::string_view name) {
  const auto is_member = [&](const ast::Expr& each) {
    return each.is<ast::Attribute>() && each.to<ast::Attribute>().value->span.text() == name;
  };
  return assignments_to(name, function.body).empty() && !find_all(function.body, is_member).empty();
}

bool is_number(const Type& type) {
  return type.is(TypeKind::Int) || type.is(TypeKind::Float) || type.is(TypeKind::Bool);
}

/// Annotates with `type`, or with the type that the known callers show to be the one meant. A
/// number's annotation converts what it is given without a word: it cuts off a fraction, and takes
/// a Tensor out of the graph.
MaybeFix annotate_for_callers(const Site& site, const ast::Parameter& parameter, Type type,
                              bool is_safe, Span argument = {}) {
  for (const Type& passed : types_passed_to(parameter, site, argument)) {
    const Type held = without_none(type);
    if (passed.is_unknown()) {
      is_safe &= !held.contains(TypeKind::Int) && !held.contains(TypeKind::Float) &&
                 !held.contains(TypeKind::Bool);
    } else if (passed.is(TypeKind::None) && !can_hold_none(type)) {
      type = Type::optional(type);
    } else if (held.is(TypeKind::Int) &&
               (passed.is(TypeKind::Float) || passed.is(TypeKind::Scalar))) {
      type = can_hold_none(type) ? Type::optional(Type(TypeKind::Float)) : Type(TypeKind::Float);
      is_safe = false;
    } else if (!is_subtype(passed, type)) {
      if (!is_number(passed) || !is_number(held)) return {};
      is_safe = false;
    }
  }
  Patch patch(site);
  return annotate(patch, parameter, patch.annotation(type), is_safe);
}

/// What a parameter that defaults to None is otherwise: what its callers or its function show.
Type type_beside_none(const Site& site, const ast::Parameter& parameter) {
  std::vector<Type> types = types_passed_to(parameter, site);
  for (const ast::Stmt* each :
       assignments_to(parameter.name.text, site.enclosing<ast::FunctionDef>()->body)) {
    if (const ast::Expr* value = assigned_value(each)) {
      types.push_back(evident_type(site.context, *value));
    }
  }
  // As in `mode if mode else self.mode`, or `mode in (None, "sum")`.
  const ast::Block body = site.enclosing<ast::FunctionDef>()->body;
  for (const ast::Expr* use : uses_of_variable(body, parameter.name.text)) {
    const ast::Expr* parent = Site(site.context, use->span).parent_of(use);
    if (const auto* choice = as<ast::Conditional>(parent); choice && choice->test != use) {
      types.push_back(
          evident_type(site.context, *(choice->then == use ? choice->otherwise : choice->then)));
    } else if (const auto* compare = as<ast::Compare>(parent)) {
      walk(*compare->operands.back(), {.expression = [&](const ast::Expr& part) {
        if (part.is<ast::StringLiteral>()) types.emplace_back(TypeKind::Str);
        return part.is<ast::Tuple>() || part.is<ast::List>();
      }});
    }
  }
  std::erase_if(types, [](const Type& each) {
    return each.is_unknown() || each.is(TypeKind::None) || each.is(TypeKind::Scalar);
  });
  return types.empty() ? Type(TypeKind::Tensor) : types.front();
}

}  // namespace

MaybeFix annotate_from_defaults(const Context& context, const std::vector<script::Typed>& values) {
  for (const script::Typed& value : values) {
    if (!is_tensor_by_default(value) || !value.origin.value) continue;
    const Site site(context, value.origin.span);
    const ast::Parameter* parameter = parameter_at(site);
    if (!parameter || parameter->annotation || !parameter->default_value) continue;
    const Type type = literal_type(*parameter->default_value);
    if (type.contains(TypeKind::Unknown)) continue;
    if (MaybeFix fix = annotate_for_callers(site, *parameter, type, true)) return fix;
  }
  return {};
}

MaybeFix annotate_parameter(const Context& context, Span place, const Type& type, bool is_certain,
                            Span argument) {
  const Site site(context, place);
  const ast::Parameter* parameter = parameter_at(site);
  if (!parameter || parameter->annotation) return {};
  if (parameter->kind == Kind::VarArgs || parameter->kind == Kind::VarKeywords) return {};

  const bool defaults_to_none = as<ast::NoneLiteral>(parameter->default_value) != nullptr;
  Type declared =
      type.is(TypeKind::None) ? Type::optional(type_beside_none(site, *parameter)) : type;
  if (parameter->default_value && !defaults_to_none) {
    // The default must fit too, and `gain: float = 1` does.
    const Type own = literal_type(*parameter->default_value);
    const bool widens = own.is(TypeKind::Int) && type.is(TypeKind::Float);
    if (!own.contains(TypeKind::Unknown) && !widens) declared = own;
    is_certain &= own.contains(TypeKind::Unknown) || own == type;
  }
  if (defaults_to_none && !can_hold_none(declared)) declared = Type::optional(declared);
  return annotate_for_callers(site, *parameter, declared, is_certain, argument);
}

MaybeFix retype_parameter(const Context& context, Span place, const Type& type) {
  const Site site(context, place);
  const ast::Parameter* parameter = parameter_at(site);
  if (!parameter || !parameter->annotation) return {};
  Patch patch(site);
  const std::string annotation = patch.annotation(type);
  return patch.replace(parameter->annotation->span, annotation)
      .unsafe(fmt::format("annotate `{}` as `{}`", parameter->name.text, annotation));
}

MaybeFix annotate_from_use(const Context& context, const script::Typed& value, const Type& wanted) {
  // A default of None gets `Optional[Tensor]` first, for want of a better guess.
  if (value.origin.kind == script::Origin::Kind::AnnotatedParameter &&
      value.type == Type::optional(Type(TypeKind::Tensor)) && wanted.is(TypeKind::Tuple)) {
    return retype_parameter(context, value.origin.span, Type::optional(wanted));
  }
  if (!is_tensor_by_default(value) || wanted.is(TypeKind::Tensor)) return {};
  const Site site(context, value.origin.span);
  const auto* function = site.enclosing<ast::FunctionDef>();
  if (!function || is_used_as_object(*function, value.origin.name)) return {};
  return annotate_parameter(context, value.origin.span, wanted, false);
}

MaybeFix annotate_from_default(const script::UnannotatedDefault& facts, const Context& context) {
  if (facts.default_type.is(TypeKind::None)) {
    return annotate_parameter(context, facts.parameter, facts.default_type, true);
  }
  const Site site(context, facts.parameter);
  const ast::Parameter* parameter = parameter_at(site);
  if (!parameter || parameter->annotation) return {};
  if (facts.python_type != "torch.dtype") {
    return annotate_for_callers(site, *parameter, facts.default_type, true);
  }
  Patch patch(site);
  return annotate(patch, *parameter, patch.name("torch.dtype"), true);
}

MaybeFix annotate_from_callers(const Context& context) {
  const Site site(context, context.span);
  if (!site.enclosing<ast::FunctionDef>()) return {};
  for (const ast::Parameter& parameter : inputs_of(site)) {
    if (parameter.annotation || parameter.kind != Kind::Ordinary) continue;
    for (const Type& passed : types_passed_to(parameter, site)) {
      if (!is_number(passed) && !passed.is(TypeKind::Str)) continue;
      if (MaybeFix fix = annotate_parameter(context, parameter.span, passed, false)) return fix;
    }
  }
  return {};
}

MaybeFix annotate_none_default(const script::NoneDefault& facts, const Context& context) {
  const ast::Parameter* parameter = Site(context, context.span).parameter(facts.name);
  if (!parameter) return {};
  return annotate_parameter(context, parameter->span, Type(TypeKind::None), true);
}

MaybeFix annotate_from_python_call(const script::NumberForTensor& facts, const Context& context) {
  return annotate_parameter(context, context.span, facts.argument.type, true, facts.argument.span);
}

MaybeFix allow_none_default(const script::InvalidDefault& facts, const Context& context) {
  const Site site(context, facts.parameter);
  const ast::Parameter* parameter = parameter_at(site);
  if (!parameter || !parameter->annotation || !as<ast::NoneLiteral>(parameter->default_value) ||
      parameter->annotation->is<ast::StringLiteral>() || can_hold_none(facts.declared)) {
    return {};
  }
  return Patch(site)
      .make_optional(parameter->annotation->span)
      .safe(fmt::format("make `{}` Optional", facts.name));
}

MaybeFix annotate_unpacked(const script::InvalidUnpacking& facts, const Context& context) {
  if (MaybeFix fix = annotate_from_defaults(context, {facts.value})) return fix;
  if (facts.targets == 0) return {};
  return annotate_from_use(context, facts.value,
                           Type::tuple(std::vector(facts.targets, Type(TypeKind::Tensor))));
}

MaybeFix remove_bare_star(const script::KeywordOnlyDefault&, const Context& context) {
  const Site site(context, context.span);
  const auto* function = site.enclosing<ast::FunctionDef>();
  if (!function || has_kind(*function, Kind::VarArgs) || !defaults_come_last(*function)) return {};
  const auto first =
      std::ranges::find(function->parameters, Kind::KeywordOnly, &ast::Parameter::kind);
  if (first == function->parameters.end()) return {};

  const std::string_view text = site.span.file->text();
  const size_t comma = text.find_last_not_of(" \t\n", first->span.begin - 1);
  const auto star = static_cast<uint32_t>(text.find_last_not_of(" \t\n", comma - 1));
  const bool is_in_comment = std::ranges::any_of(site.tree->comments, [&](Span comment) {
    return comment.begin <= star && star < comment.end;
  });
  if (text[comma] != ',' || text[star] != '*' || is_in_comment) return {};
  return Patch(site).replace({site.span.file, star, first->span.begin}, "").safe("remove the `*`");
}

MaybeFix pass_global_as_default(const script::GlobalValue& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* name = as<ast::Name>(site.expression());
  const auto* function = site.enclosing<ast::FunctionDef>();
  if (!name || !function || function->parameters.empty() || site.parameter(name->id)) return {};
  if (!is_among(facts.python_type, "int float bool str")) return {};
  if (function->parameters.back().kind != Kind::Ordinary || !function->decorators.empty())
    return {};

  // A default is read when `def` runs, so the global must have its one value by then.
  const auto assignments = assignments_to(name->id, site.tree->body);
  if (assignments.size() != 1 || assignments.front()->span.begin > function->span.begin) return {};
  return Patch(site)
      .after(function->parameters.back().span,
             fmt::format(", {0}: {1} = {0}", name->id, facts.python_type))
      .unsafe(fmt::format("pass `{}` as a default argument", name->id));
}

}  // namespace scriptlint::rules::fixes
