#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

bool is_identity(const Expr& expression) {
  const auto* lambda = expression.as<Lambda>();
  return lambda && lambda->parameters.size() == 1 &&
         lambda->parameters[0].span.text() == lambda->body->span.text();
}

bool is_container(const Expr* value) {
  return as<List>(value) || as<Tuple>(value) || as<Dict>(value) || as<Comprehension>(value);
}

/// Whether it is plainly a dict, or holds containers. `nn.ModuleList` raises on either.
bool is_dict_or_nested(const Expr& value) {
  if (const auto* list = value.as<List>()) return std::ranges::any_of(list->items, is_container);
  if (const auto* built = value.as<Comprehension>())
    return built->key || is_container(built->element);
  return value.is<Dict>() ||
         (value.is<Call>() && is_among(called_name(value.to<Call>()), "dict OrderedDict"));
}

/// Whether `nn.ModuleList` can take the value, going by what the function assigns to a name.
bool may_be_list_of_modules(const Expr& value, const Site& site) {
  const auto* function = site.enclosing<FunctionDef>();
  if (!value.is<Name>() || !function)
    return is_container(&value) && !value.is<Tuple>() && !is_dict_or_nested(value);
  return std::ranges::none_of(assignments_to(value.span.text(), function->body),
                              [](const Stmt* each) {
                                const Expr* assigned = assigned_value(each);
                                return assigned && is_dict_or_nested(*assigned);
                              });
}

/// The type of the items that the class appends to `self.name`, where that is plain to see.
Type appended_type(const ClassDef& owner, std::string_view name) {
  const auto appends = [&](const Expr& each) {
    const auto* call = each.as<Call>();
    return call && call->arguments.size() == 1 && call->callee->is<Attribute>() &&
           called_name(*call) == "append" &&
           self_attribute(*call->callee->to<Attribute>().value) == name;
  };
  const auto calls = find_all(owner.body, appends);
  if (calls.empty()) return {};
  const Expr& item = *calls.front()->to<Call>().arguments[0];
  const std::string_view maker = item.is<Call>() ? called_name(item.to<Call>()) : "";
  if (item.is<IntLiteral>() || maker == "int" || maker == "len") return Type(TypeKind::Int);
  if (item.is<FloatLiteral>() || maker == "float" || maker == "item") return Type(TypeKind::Float);
  return Type(item.is<StringLiteral>() ? TypeKind::Str : TypeKind::Tensor);
}

}  // namespace

MaybeFix declare_attribute(const Site& site, std::string_view name, const Type& type) {
  const auto* owner = site.enclosing<ClassDef>();
  if (!owner || declares(*owner, name) || has_string_annotations(site)) return {};
  Patch patch(site);
  // An annotation on the assignment is the user's own word on the type, so it is preferred.
  const auto* annotated = as<AnnAssign>(site.statement());
  // Python never looks at it there, but would in the class body, so its names must exist.
  const auto is_unimported = [&](const Expr& each) {
    return each.is<Name>() && !is_among(each.to<Name>().id, "int float bool str self") &&
           annotated->annotation->span.contains(each.span) && imported_name(site, each).empty();
  };
  const Stmt* statement = site.statement();
  const bool is_usable = annotated && annotated->annotation->is<Subscript>() &&
                         find_all({&statement, 1}, is_unimported).empty();
  const std::string line = fmt::format(
      "{}: {}", name, is_usable ? annotated->annotation->span.text() : patch.annotation(type));
  return patch.declare(*owner, line).safe(fmt::format("declare `{}` in the class", line));
}

bool can_annotate(const Site& site, const Expr& target) {
  const auto* function = site.enclosing<FunctionDef>();
  if (!function || !target.is<Name>()) return false;
  bool is_shared = false;
  walk(function->body, {.statement = [&](const Stmt& statement) {
         if (const auto* declared = statement.as<Global>()) {
           is_shared |=
               std::ranges::count(declared->names, target.to<Name>().id, &Identifier::text) > 0;
         }
         return true;
       }});
  return !is_shared;
}

std::string placeholder(Patch& patch, const Type& type) {
  switch (type.kind()) {
    case TypeKind::Tensor:
      return patch.name("torch.empty") + "(0)";
    case TypeKind::Bool:
      return "False";
    case TypeKind::Int:
      return "0";
    case TypeKind::Float:
      return "0.0";
    case TypeKind::Str:
      return "\"\"";
    default:
      return type == Type::list(Type(TypeKind::Int)) ? "[0]" : "";
  }
}

MaybeFix annotate_variable(const Context& context, Span value, const Type& type) {
  const Site site(context, value);
  const auto* assign = as<Assign>(site.statement());
  if (!assign || assign->value->span != value || assign->targets.size() != 1 ||
      !can_annotate(site, *assign->targets[0])) {
    return {};
  }
  const Span name = assign->targets[0]->span;
  Patch patch(site);
  const std::string annotation = patch.annotation(type);
  return patch.after(name, ": " + annotation)
      .safe(fmt::format("annotate `{}` as `{}`", name.text(), annotation));
}

MaybeFix declare_variable(const script::VariableChangesType& facts, const Context& context) {
  if (MaybeFix fix = annotate_from_defaults(context, {facts.before, facts.after})) return fix;
  const Type& before = facts.before.type;
  const Type& after = facts.after.type;
  const Expr* value = assigned_value(Site(context, facts.before.span).statement());
  if (!value) return freeze_flags(Site(context, context.span));

  // `shortcut = []` only holds the name until a branch assigns it.
  if (as<List>(value) && value->to<List>().items.empty() && after.is(TypeKind::Tensor)) {
    const Site start(context, value->span);
    Patch patch(start);
    return patch.replace(value->span, placeholder(patch, after))
        .unsafe(fmt::format("start `{}` as a Tensor", facts.name));
  }

  if (value->is<NoneLiteral>()) {
    return annotate_variable(context, value->span, Type::optional(without_none(after)));
  }
  if (before.is(TypeKind::Int) && after.is(TypeKind::Float)) {
    return write_as_float(context, value->span, false);
  }
  if (facts.before.origin.kind == script::Origin::Kind::EmptyContainer &&
      before.kind() == after.kind()) {
    return annotate_variable(context, value->span, after);
  }
  return freeze_flags(Site(context, context.span));
}

MaybeFix declare_container(const script::InvalidSubscript& facts, const Context& context) {
  using enum script::InvalidSubscript::Problem;
  if (MaybeFix fix = annotate_from_defaults(context, {facts.object, facts.index})) return fix;
  const Type& type = facts.object.type;
  const Type& index = facts.index.type;
  if (facts.problem == IndexType && index.is(TypeKind::Str)) {
    return annotate_from_use(context, facts.object, Type::dict(index, type));
  }
  if (facts.problem == IndexType && index.is(TypeKind::Float) && !type.is(TypeKind::Dict)) {
    return convert_power(Site(context, facts.index.span));
  }
  if (facts.object.origin.kind != script::Origin::Kind::EmptyContainer ||
      !type.is(TypeKind::Dict)) {
    return {};
  }
  if (facts.problem != IndexType && facts.problem != ItemType) return {};
  return annotate_variable(context, facts.object.origin.span,
                           facts.problem == IndexType ? Type::dict(index, type.parts()[1])
                                                      : Type::dict(type.parts()[0], index));
}

MaybeFix declare_assigned_attribute(const script::AttributeAssignment& facts,
                                    const Context& context) {
  using enum script::AttributeAssignment::Problem;
  if (MaybeFix fix = annotate_from_defaults(context, {facts.value})) return fix;
  const Type& type = facts.attribute.type;
  const Type& assigned = facts.value.type;
  const Site first_set(context, facts.attribute.origin.span);
  if (facts.problem == Untyped) return declare_attribute(first_set, facts.name, assigned);
  if (facts.problem != WrongType) return {};

  if (type.is(TypeKind::None) || assigned.is(TypeKind::None)) {
    const Type both = unify_or_union(type, assigned);
    // A buffer that starts as None is registered by a call, and not assigned.
    return declare_attribute(
        first_set.enclosing<ClassDef>() ? first_set : Site(context, context.span), facts.name,
        both);
  }
  const Expr* value = assigned_value(first_set.statement());
  if (value && type.is(TypeKind::Int) && assigned.is(TypeKind::Float)) {
    return write_as_float(context, value->span, false);
  }
  return {};
}

MaybeFix allow_none_attribute(const script::AttributeValue& facts, const Context& context) {
  const Site site(context, facts.annotation);
  const auto* declaration = as<AnnAssign>(site.statement());
  if (!declaration || facts.python_type != "NoneType" || can_hold_none(facts.declared)) return {};
  const Span annotation = declaration->annotation->span;
  if (mentions(annotation.text(), "Final") || mentions(annotation.text(), "Optional")) return {};
  return Patch(site).make_optional(annotation).safe(fmt::format("make `{}` Optional", facts.name));
}

MaybeFix give_attribute_a_type(const script::UntypedAttribute& facts, const Context& context) {
  using enum script::UntypedAttribute::Why;
  const Site site(context, facts.assignment);
  const Expr* value = assigned_value(site.statement());
  const auto* owner = site.enclosing<ClassDef>();
  if (!value || !owner || !site.enclosing<FunctionDef>()) return {};
  Patch patch(site);

  if (facts.why == EmptyContainer && (value->is<List>() || value->is<Dict>())) {
    // A dict's type is not guessed, so it is declared only where the assignment is annotated.
    const Type guess = value->is<List>() ? Type::list(appended_type(*owner, facts.name)) : Type();
    return declare_attribute(site, facts.name, guess);
  }
  if (facts.why == ModulesInList && may_be_list_of_modules(*value, site)) {
    return patch.wrap(value->span, patch.name("torch.nn.ModuleList"))
        .unsafe("keep the modules in an `nn.ModuleList`");
  }
  if (facts.why == MixedItems) return write_as_float(context, value->span, false);
  if (facts.why == Lambda) {
    const Site made(context, facts.value ? facts.value : value->span);
    if (!made.expression() || !value->span.contains(made.span) ||
        !is_identity(*made.expression())) {
      return {};
    }
    return patch.replace(made.span, patch.name("torch.nn.Identity") + "()")
        .unsafe("use `nn.Identity()`");
  }
  for (const std::string_view number : {"int", "float"}) {
    if (!facts.python_type.starts_with(fmt::format("numpy.{}", number))) continue;
    if (!facts.is_item) return convert(Site(context, value->span), number);
    const std::string item = unused_name(*site.enclosing<FunctionDef>(), "item");
    const bool is_copy = value->is<Call>() && has_arguments(value->to<Call>(), 1) &&
                         is_among(value->to<Call>().callee->span.text(), "tuple list");
    return patch
        .replace(value->span,
                 fmt::format("[{0}({1}) for {1} in {2}]", patch.builtin(number), item,
                             as_operand(is_copy ? *value->to<Call>().arguments[0] : *value)))
        .unsafe(fmt::format("convert each item with `{}(...)`", number));
  }
  return {};
}

}  // namespace scriptlint::rules::fixes
