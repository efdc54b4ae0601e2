#include <fmt/core.h>

#include <algorithm>

#include "analyzer/project/locations.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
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
  const auto is_untyped = [&](const Expr* each) {
    return is_among(imported_name(site, *each), "numpy.ndarray typing.Tuple");
  };
  if (name == "typing.Union" && items.size() == 2 && is_untyped(items[0]) != is_untyped(items[1])) {
    return std::string(items[is_untyped(items[0]) ? 1 : 0]->span.text());
  }
  const bool is_open_tuple = items.size() == 2 && items[1]->is<Ellipsis>();
  if (is_open_tuple || (items.size() == 1 && is_among(last_name(name), "Sequence Iterable"))) {
    return fmt::format("{}[{}]", patch.name("typing.List"), items[0]->span.text());
  }
  if (last_name(name) == "Mapping") {
    return fmt::format("{}[{}]", patch.name("typing.Dict"), generic->index->span.text());
  }
  return "";
}

/// `isinstance` takes the builtin classes, and none of their abstract bases.
MaybeFix test_for_builtin(const Site& site) {
  const Call* test = site.call_taking(site.expression());
  if (!test || dotted_name(*test->callee) != "isinstance") return {};
  const std::string name = imported_name(site, *site.expression());
  const std::string text = name == "typing.List"                           ? "list"
                           : name == "typing.Tuple"                        ? "tuple"
                           : name == "numbers.Integral"                    ? "int"
                           : is_among(name, "numbers.Real numbers.Number") ? "(int, float)"
                                                                           : "";
  if (text.empty() || !is_free(site, text.starts_with('(') ? "int" : text)) return {};
  return Patch(site).replace(site.span, text).unsafe(fmt::format("test for `{}`", text));
}

/// Whether it is a chain of `if mode == ...: return ...` that has no `else`.
bool picks_among_modes(const Stmt& statement) {
  const auto* branch = statement.as<If>();
  const auto* test = branch ? branch->test->as<Compare>() : nullptr;
  return test && test->ops[0] == CompareOp::Eq && branch->body.back()->is<Return>() &&
         (branch->otherwise.empty() ||
          (branch->otherwise.size() == 1 && picks_among_modes(*branch->otherwise[0])));
}

MaybeFix end_with(const Site& site, bool returns_none) {
  const std::string line = returns_none ? "return None" : "raise RuntimeError(\"no case applies\")";
  return Patch(site)
      .lines_after(*site.enclosing<FunctionDef>()->body.back(), {line})
      .finish(fmt::format("end with `{}`", line), returns_none);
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
  // The finding may start at a decorator, which is outside the function.
  const Site site(context, {context.span.file, context.span.end - 1, context.span.end});
  const auto* function = site.enclosing<FunctionDef>();
  if (!function) return {};
  if (returned_by(*function).empty()) return leave_result_to_compiler(site);
  return end_with(site, can_hold_none(facts.declared));
}

MaybeFix raise_for_other_modes(const script::OptionalValue& facts, const Context& context) {
  if (facts.value.origin.kind != script::Origin::Kind::ReturnsNone) return {};
  const Site site(context, facts.value.origin.span);
  const auto* function = as<FunctionDef>(site.statement());
  const auto* chain = function ? function->body.back()->as<If>() : nullptr;
  if (!chain || chain->otherwise.empty() || !picks_among_modes(*chain)) return {};
  return end_with(site, false);
}

MaybeFix lengthen_tuple(const script::InvalidSubscript& facts, const Context& context) {
  // `Tuple[Tensor]` is often written for a tuple of any length.
  const script::Origin& origin = facts.object.origin;
  if (facts.problem != script::InvalidSubscript::Problem::OutOfRange ||
      origin.kind != script::Origin::Kind::AnnotatedParameter) {
    return {};
  }
  const Site site(context, origin.span);
  const ast::Parameter* parameter = site.parameter(origin.name);
  const auto* index = as<IntLiteral>(Site(context, facts.index.span).expression());
  const auto* tuple = parameter ? as<Subscript>(parameter->annotation) : nullptr;
  if (tuple && imported_name(site, *tuple->value) == "typing.Optional")
    tuple = tuple->index->as<Subscript>();
  if (!tuple || !index || index->value != 1 || indices_of(*tuple).size() != 1) return {};
  return Patch(site)
      .after(indices_of(*tuple)[0]->span, fmt::format(", {}", indices_of(*tuple)[0]->span.text()))
      .unsafe(fmt::format("declare `{}` a pair", origin.name));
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
  if (!declaration && !function) return test_for_builtin(site);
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
