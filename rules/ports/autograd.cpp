#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/derivatives.h"
#include "rules/evidence/gradients.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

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

/// The body of `forward` without the `spare` statements, one level further out. Empty if its lines
/// cannot be moved.
std::string plain_body(Patch& patch, const AutogradFunction& function,
                       const std::vector<const Stmt*>& spare) {
  const Block body = function.forward.body;
  const Span whole = whole_lines(body.front()->span.through(body.back()->span));
  std::vector<Edit> removals;
  for (const Stmt* each : spare) {
    removals.push_back({whole_lines(each->span), ""});
    if (!removals.back().span) return "";
  }
  if (!whole || has_long_string(body.subspan(is_docstring(*body[0]) ? 1 : 0))) return "";
  const std::string margin = "\n" + patch.indentation(function.forward);
  std::string text = "\n" + text_after(whole, removals);
  for (size_t at = text.find(margin); at != text.npos; at = text.find(margin, at + 1)) {
    text.erase(at + 1, margin.size() - 1);
  }
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

/// As a wrapper of a compiled extension does, whose copy would compile no better.
bool calls_other_library(const Context& context, const FunctionDef& forward) {
  const auto is_foreign = [&](const Expr& each) {
    const auto* member = each.is<Call>() ? each.to<Call>().callee->as<Attribute>() : nullptr;
    const std::string path = member ? dotted_name(*member) : "";
    const Site site(context, path.empty() ? Span{} : each.span);
    if (path.empty() || is_local(site, path.substr(0, path.find('.')))) return false;
    const std::string name = imported_name(site, *member);
    return !name.starts_with("torch.") && !name.starts_with("math.");
  };
  return !find_all(forward.body, is_foreign).empty();
}

/// What gives the result of `forward` with no `ctx`: its one expression, or else a call of a copy,
/// which is added below the class. Empty if neither will do.
std::string plain_forward(Patch& patch, const Site& site, const Call& call,
                          const AutogradFunction& function) {
  const auto spare = bookkeeping_of(function);
  if (!spare || function.inputs().empty() || calls_other_library(site.context, function.forward))
    return "";
  const Block body = function.forward.body;
  const auto is_spare = [&](const Stmt* each) { return std::ranges::count(*spare, each) > 0; };
  const auto is_hidden = [&](const Expr& each) {
    return each.is<Name>() && is_local(site, each.to<Name>().id) &&
           !is_local(Site(site.context, each.span), each.to<Name>().id);
  };
  if (const auto* exit = body.back()->as<Return>();
      exit && exit->value && std::ranges::all_of(body.first(body.size() - 1), is_spare) &&
      find_all(body.last(1), is_hidden).empty() &&
      exit->span.text().find('\n') == std::string_view::npos) {
    if (const auto text = inlined(*exit->value, function.inputs(), call)) {
      return exit->value->is<Call>() || exit->value->is<Name>() ? *text
                                                                : fmt::format("({})", *text);
    }
  }

  const std::string name = snake_case(function.type.name.text) + "_forward";
  const Span inputs = function.inputs().front().span.through(function.inputs().back().span);
  const std::string header = fmt::format("def {}({}):", name, inputs.text());
  const auto place = std::ranges::find(site.tree->body, &function.type);
  if (place == site.tree->body.end()) return "";
  const auto* next = place + 1 == site.tree->body.end() ? nullptr : place[1]->as<FunctionDef>();
  if (!next || next->name.text != name) {
    const std::string copy = plain_body(patch, function, *spare);
    if (copy.empty() || !is_free(site, name)) return "";
    patch.lines_after(function.type, {"", "", header + copy});
  }
  return fmt::format("{}({})", name, as_arguments(call.arguments));
}

/// `x - x.detach()` is zero and has the gradient of `x`, so it carries any multiple of that.
std::string with_gradient(const std::string& result, const std::string& input,
                          const GradientScale& scale) {
  const bool is_copy =
      result == input + ".clone()" || result == fmt::format("{0}.view_as({0})", input);
  std::string text =
      fmt::format("{}.detach() {} ", is_copy ? input : result, scale.is_negated ? '-' : '+');
  for (const Expr* factor : scale.factors) text += as_term(*factor) + " * ";
  return text + fmt::format("({0} - {0}.detach())", input);
}

/// Gives the compiler `scripted` in place of the call, which Python still makes.
MaybeFix unless_scripting(Patch& patch, const Site& site, const Call& call,
                          const std::string& scripted, std::string title) {
  const std::string text = fmt::format("{} if {}() else {}", scripted,
                                       patch.name("torch.jit.is_scripting"), call.span.text());
  return patch.replace(call.span, in_place_of(site, call, text)).unsafe(std::move(title));
}

/// The call whose callee the finding is about.
const Call* refused_call(const Site& site) {
  const auto* call = site.enclosing<Call>();
  return call && (call->span == site.span || call->callee->span.contains(site.span)) ? call
                                                                                     : nullptr;
}

}  // namespace

MaybeFix leave_to_autograd(const Context& context) {
  const Site site(context, context.span);
  const Call* call = refused_call(site);
  const auto function = call ? function_applied_by(site, *call) : std::nullopt;
  if (!function || !has_arguments(*call, 1) || !is_pure(*call->arguments[0]) ||
      !has_true_derivative(site, function->forward, function->backward)) {
    return {};
  }
  const auto formula = formula_of(function->forward, site, as_operand(*call->arguments[0]));
  if (!formula) return {};
  return Patch(site)
      .replace(call->span, in_place_of(site, *call, *formula))
      .unsafe(fmt::format("write `{}`, and leave the gradient to autograd", *formula));
}

MaybeFix script_plain_forward(const Context& context) {
  const Site site(context, context.span);
  const Call* call = refused_call(site);
  const auto function = call ? function_applied_by(site, *call) : std::nullopt;
  if (!function || has_star(call->arguments) || !call->keywords.empty()) return {};
  Patch patch(site);
  const std::string result = plain_forward(patch, site, *call, *function);
  if (result.empty()) return {};

  const std::string_view name = function->type.name.text;
  const std::optional<GradientScale> scale = gradient_scale(*function, *call);
  const auto is_repeatable = [](const Expr* each) { return is_pure(*each); };
  if (scale && std::ranges::all_of(call->arguments, is_repeatable)) {
    const std::string text = with_gradient(result, as_operand(*call->arguments[0]), *scale);
    return unless_scripting(
        patch, site, *call, text,
        fmt::format("script the result and the gradient of `{}` with `detach()`", name));
  }
  // The title is not shown once the fix is applied, so the code says it too.
  patch.line_before(
      *site.statement(),
      fmt::format("# Scripted for inference only: `{}.backward` is not used there.", name));
  return unless_scripting(
      patch, site, *call, result,
      fmt::format(
          "script `{}.forward` alone, for inference: once scripted, its `backward` is not used",
          name));
}

MaybeFix script_without_checkpoint(const script::UnsupportedFunction& facts,
                                   const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  const auto is_option = [](const Keyword& each) {
    return is_among(each.name.text, "use_reentrant preserve_rng_state");
  };
  if (!call || facts.name != "torch.utils.checkpoint.checkpoint" || call->arguments.empty() ||
      dotted_name(*call->arguments[0]).empty() || !std::ranges::all_of(call->keywords, is_option)) {
    return {};
  }
  Patch patch(site);
  return unless_scripting(patch, site, *call,
                          fmt::format("{}({})", call->arguments[0]->span.text(),
                                      as_arguments(call->arguments.subspan(1))),
                          "call it without a checkpoint once scripted");
}

}  // namespace scriptlint::rules::fixes
