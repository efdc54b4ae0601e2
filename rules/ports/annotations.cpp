#include <fmt/core.h>

#include <algorithm>

#include "analyzer/project/locations.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The ` -> T` of a function that has one.
Span arrow_of(const FunctionDef& function) {
  const std::string_view text = function.span.file->text();
  const size_t close = text.rfind(')', text.rfind("->", function.returns->span.begin));
  return {function.span.file, static_cast<uint32_t>(close + 1), function.header.end - 1};
}

/// A decorator may read the annotation, as one that checks types does.
MaybeFix leave_result_to_compiler(const Site& site) {
  const auto* function = site.enclosing<FunctionDef>();
  if (!function || !function->returns) return {};
  return Patch(site)
      .replace(arrow_of(*function), "")
      .finish("leave the result's type to the compiler", function->decorators.empty());
}

/// What the compiler takes in place of this part of an annotation.
std::string stand_in_for(Patch& patch, const Site& site, const Expr& part) {
  const auto* generic = part.as<Subscript>();
  const std::string name = imported_name(site, generic ? *generic->value : part);
  if (name == "torch.Size") return patch.annotation(Type::list(Type(TypeKind::Int)));
  if (!generic) return "";
  const Exprs items = indices_of(*generic);
  const auto is_array = [&](const Expr* each) {
    return imported_name(site, *each) == "numpy.ndarray";
  };
  if (name == "typing.Union" && items.size() == 2 && is_array(items[0]) != is_array(items[1])) {
    return std::string(items[is_array(items[0]) ? 1 : 0]->span.text());
  }
  const bool is_open_tuple = items.size() == 2 && items[1]->is<Ellipsis>();
  if (is_open_tuple ||
      (items.size() == 1 && mentions("Sequence Iterable", last_name(name)) && !name.empty())) {
    return fmt::format("{}[{}]", patch.name("typing.List"), items[0]->span.text());
  }
  if (last_name(name) == "Mapping") {
    return fmt::format("{}[{}]", patch.name("typing.Dict"), generic->index->span.text());
  }
  return "";
}

}  // namespace

MaybeFix correct_result(const script::AnnotationMismatch& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* function = site.enclosing<FunctionDef>();
  if (!function || !function->returns || !as<Return>(site.statement())) return {};
  if (facts.place == script::AnnotationMismatch::Place::Return &&
      returned_by(*function).size() == 1) {
    Patch patch(site);
    const std::string annotation = patch.annotation(facts.value.type);
    if (MaybeFix fix = patch.replace(function->returns->span, annotation)
                           .finish(fmt::format("declare the result as `{}`", annotation),
                                   function->decorators.empty());
        fix && annotation != function->returns->span.text()) {
      return fix;
    }
  }
  return leave_result_to_compiler(site);
}

MaybeFix end_every_path(const script::MissingReturn& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* function = site.enclosing<FunctionDef>();
  if (!function) return {};
  if (returned_by(*function).empty()) return leave_result_to_compiler(site);
  const bool may_be_none = can_hold_none(facts.declared);
  const std::string line = may_be_none ? "return None" : "raise RuntimeError(\"no case applies\")";
  return Patch(site)
      .lines_after(*function->body.back(), {line})
      .finish(fmt::format("end with `{}`", line), may_be_none);
}

MaybeFix default_to_none(const script::InvalidDefault& facts, const Context& context) {
  const Site site(context, facts.parameter);
  const ast::Parameter* parameter = site.parameter(facts.name);
  if (!facts.is_mutable || !parameter || !parameter->annotation || !parameter->default_value ||
      can_hold_none(facts.declared) ||
      ast::mentions(site.enclosing<FunctionDef>()->body, facts.name)) {
    return {};
  }
  return Patch(site)
      .make_optional(parameter->annotation->span)
      .replace(parameter->default_value->span, "None")
      .safe(fmt::format("let `{}`, which is not read, default to None", facts.name));
}

MaybeFix move_type_out_of_default(const script::UnannotatedDefault& facts, const Context& context) {
  const Site site(context, facts.parameter);
  const ast::Parameter* parameter = site.parameter(facts.name);
  const auto* type = parameter ? as<Subscript>(parameter->default_value) : nullptr;
  if (!type || parameter->annotation || imported_name(site, *type->value) != "typing.Optional")
    return {};
  return Patch(site)
      .replace(parameter->span, fmt::format("{}: {} = None", facts.name, type->span.text()))
      .unsafe("make the type an annotation");
}

MaybeFix replace_annotation(const script::InvalidAnnotation& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* declaration = as<AnnAssign>(site.statement());
  const auto* function = as<FunctionDef>(site.statement());
  if (!declaration && !function) return {};
  Patch patch(site);
  if (facts.problem == script::InvalidAnnotation::Problem::Submodule) {
    if (!declaration || declaration->value || !site.enclosing<ClassDef>() ||
        reads_annotations(site, *site.enclosing<ClassDef>())) {
      return {};
    }
    return patch.remove_statement(*declaration).safe("remove the annotation");
  }
  std::vector<const Expr*> parts(site.expressions.rbegin(), site.expressions.rend());
  if (parts.empty() && declaration) parts.push_back(declaration->annotation);
  for (const Expr* part : parts) {
    const std::string text = stand_in_for(patch, site, *part);
    if (!text.empty())
      return patch.replace(part->span, text).unsafe(fmt::format("write `{}`", text));
  }
  const bool is_in_result =
      function && function->returns && function->returns->span.contains(site.span);
  return is_in_result ? leave_result_to_compiler(site) : MaybeFix{};
}

}  // namespace scriptlint::rules::fixes
