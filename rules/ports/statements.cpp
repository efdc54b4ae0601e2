#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

/// What the compiler takes only as another statement, or in another place.
namespace scriptlint::rules::fixes {

using namespace ast;

MaybeFix loop_for_comprehension(const script::UnsupportedSyntax& facts, const Context& context) {
  using Construct = script::UnsupportedSyntax::Construct;
  const Site site(context, context.span);
  const auto* assign = as<Assign>(site.statement());
  const auto* built = as<Comprehension>(assigned_value(assign));
  const auto* function = site.enclosing<FunctionDef>();
  if ((facts.construct != Construct::ComprehensionFilter &&
       facts.construct != Construct::NestedComprehension) ||
      !function || !built || built->form != Comprehension::Form::List ||
      built != site.enclosing<Comprehension>() || !assign->targets[0]->is<Name>()) {
    return {};
  }
  const std::string_view list = assign->targets[0]->span.text();
  if (mentions(built->span.text(), list) ||
      built->span.text().find('\n') != std::string_view::npos) {
    return {};
  }
  std::vector<std::string> lines;
  const auto add = [&](const std::string& line) {
    lines.push_back(std::string(lines.size(), '\t') + line);
  };
  for (const Comprehension::Clause& clause : built->clauses) {
    // A loop's variable outlives it, and a comprehension's does not.
    bool is_shared = false;
    walk(*clause.target, {.expression = [&](const Expr& part) {
      is_shared |= part.is<Name>() && is_local(Site(context, assign->span), part.to<Name>().id);
      return true;
    }});
    if (is_shared) return {};
    add(fmt::format("for {} in {}:", clause.target->span.text(), clause.iterable->span.text()));
    for (const Expr* test : clause.conditions) add(fmt::format("if {}:", test->span.text()));
  }
  const std::string_view element = built->element->span.text();
  const bool is_bare_tuple = built->element->is<Tuple>() && !element.ends_with(')');
  if (is_bare_tuple) return {};
  add(fmt::format("{}.append({})", list, element));
  return Patch(site)
      .replace(built->span, "[]")
      .lines_after(*assign, lines)
      .unsafe("fill the list in a loop");
}

MaybeFix define_global_lambda(const Context& context) {
  const Site site(context, context.span);
  const auto* assign = as<Assign>(site.statement());
  const auto* lambda = as<Lambda>(assigned_value(assign));
  if (!lambda || site.statements.size() != 1 || !assign->targets[0]->is<Name>()) return {};
  std::vector<std::string> parameters;
  for (const ast::Parameter& each : lambda->parameters) {
    if (each.kind != ast::Parameter::Kind::Ordinary) return {};
    parameters.emplace_back(each.span.text());
  }
  const std::string_view body = lambda->body->span.text();
  return Patch(site)
      .replace(assign->span,
               fmt::format("def {}({}):", assign->targets[0]->span.text(), join(parameters, ", ")))
      .lines_after(*assign, {fmt::format("\treturn {}", body.find('\n') == body.npos
                                                            ? std::string(body)
                                                            : as_operand(*lambda->body))})
      .unsafe("define it with `def`");
}

MaybeFix import_at_top(const script::UnsupportedSyntax& facts, const Context& context) {
  const Site site(context, context.span);
  if (facts.construct != script::UnsupportedSyntax::Construct::Import ||
      site.statements_in_function().size() != 1) {
    return {};
  }
  const Stmt& statement = *site.statement();
  const auto* from = statement.as<ImportFrom>();
  if (from ? from->level > 0 : !statement.is<Import>()) return {};
  const auto names = from ? from->names : statement.to<Import>().names;
  // Any other import may stand there because it is circular, slow or optional.
  if (names.size() != 1 ||
      !is_among(eval::package_of(from ? from->module : names[0].name.text), "torch math typing")) {
    return {};
  }
  const auto& imports = context.index.of(*site.tree).imports;
  const auto is_same = [&](const Stmt* each) { return each->span.text() == statement.span.text(); };
  const bool is_there = std::ranges::any_of(imports, is_same);
  const std::string_view name = eval::name_bound_by(names[0]);
  if (context.index.of(*site.tree).globals.contains(name) || (!is_there && binds(imports, name))) {
    return {};
  }
  MaybeFix fix = Patch(site).remove_statement(statement).unsafe("import it at the top of the file");
  if (fix && !is_there)
    fix->edits.insert(fix->edits.begin(), add_import(site, statement.span.text()));
  return fix;
}

MaybeFix raise_returned_exception(const script::NotAValue& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* exit = as<Return>(site.statement());
  if (facts.what != script::NotAValue::What::Exception || !exit || !exit->value ||
      exit->value != site.expression()) {
    return {};
  }
  return Patch(site)
      .replace(exit->span, fmt::format("raise {}", site.span.text()))
      .unsafe("raise the exception");
}

MaybeFix start_lists_apart(const script::ArgumentType& facts, const Context& context) {
  // In `rows, columns = [], []` neither list can be annotated.
  const Site use(context, facts.receiver.span);
  const auto* function = use.enclosing<FunctionDef>();
  if (!function || !as<Name>(use.expression()) || !facts.receiver.type.is(TypeKind::List))
    return {};
  const auto starts = assignments_to(use.span.text(), function->body);
  const auto* assign = starts.empty() ? nullptr : starts[0]->as<Assign>();
  if (!assign || assign->targets.size() != 1) return {};
  const Exprs targets = items_of(*assign->targets[0]);
  const Exprs values = items_of(*assign->value);
  if (targets.empty() || targets.size() != values.size() || !is_free(use, "list")) return {};
  std::vector<std::string> lines;
  for (size_t index = 0; index < targets.size(); ++index) {
    const Expr& value = *values[index];
    const auto* call = value.as<Call>();
    const bool is_empty = call ? dotted_name(*call->callee) == "list" && has_arguments(*call, 0)
                               : value.is<List>() && items_of(value).empty();
    if (!is_empty || !targets[index]->is<Name>()) return {};
    lines.push_back(fmt::format("{} = []", targets[index]->span.text()));
  }
  const Site site(context, assign->span);
  return Patch(site)
      .replace(assign->span, lines[0])
      .lines_after(*assign, {lines.begin() + 1, lines.end()})
      .safe("start each list in a statement of its own");
}

MaybeFix join_around_slice(const script::InvalidSubscript& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* assign = as<Assign>(site.statement());
  const auto* target = assigned_value(assign) ? assign->targets[0]->as<Subscript>() : nullptr;
  const auto* slice = target ? target->index->as<Slice>() : nullptr;
  if (facts.problem != script::InvalidSubscript::Problem::SliceAssignment || !slice ||
      slice->step || !target->value->is<Name>() || (!slice->lower == !slice->upper)) {
    return {};
  }
  // The new list is not the old one, so nothing else may hold that.
  const std::string_view list = target->value->span.text();
  const auto* function = site.enclosing<FunctionDef>();
  const auto is_fresh = [&](const Stmt* each) {
    const Expr* value = assigned_value(each);
    return as<List>(value) || (as<Call>(value) && dotted_name(*value->to<Call>().callee) == "list");
  };
  if (!function || site.parameter(list) ||
      !std::ranges::all_of(assignments_to(list, function->body), is_fresh)) {
    return {};
  }
  Patch patch(site);
  const std::string items = patch.listed(*assign->value);
  return patch
      .replace(assign->span,
               slice->lower
                   ? fmt::format("{0} = {0}[:{1}] + {2}", list, slice->lower->span.text(), items)
                   : fmt::format("{0} = {2} + {0}[{1}:]", list, slice->upper->span.text(), items))
      .unsafe("join the lists with `+`");
}

}  // namespace scriptlint::rules::fixes
