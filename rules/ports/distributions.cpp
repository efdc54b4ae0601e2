#include <fmt/args.h>
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/values.h"
#include "rules/ports/ports.h"

/// Keeps a distribution's parameters in plain variables, and writes its methods out.
namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// In each formula `{d}` starts the names of the variables, and `{0}` and `{1}` are arguments.
struct Formula {
  /// Methods end in a `()` or a `(x)`.
  std::string_view members;
  std::string_view text;
  bool is_sum = false;
};

struct Distribution {
  std::string_view name;
  std::vector<std::string_view> parameters;
  std::string_view setup;
  std::vector<Formula> formulas;
};

const std::vector<Distribution>& distributions() {
  static const std::vector<Distribution> all{
      {"Normal",
       {"loc", "scale"},
       "{d}_loc, {d}_scale = {torch}.broadcast_tensors({0}, {1})",
       {{"loc mean", "{d}_loc"},
        {"scale stddev", "{d}_scale"},
        {"sample()", "{torch}.normal({d}_loc, {d}_scale).detach()"},
        {"rsample()", "{d}_loc + {torch}.randn_like({d}_loc) * {d}_scale", true},
        {"log_prob(x)",
         "-({0} - {d}_loc) ** 2 / (2 * {d}_scale**2) - {d}_scale.log() - "
         "{math}.log({math}.sqrt(2 * {math}.pi))",
         true},
        {"entropy()", "0.5 + 0.5 * {math}.log(2 * {math}.pi) + {d}_scale.log()", true}}},
      {"Categorical",
       {"probs"},
       "{d}_probs = {torch}.nn.functional.normalize({0}, p=1.0, dim=-1)",
       {{"probs", "{d}_probs"},
        {"sample()",
         "{torch}.multinomial({d}_probs.reshape(-1, {d}_probs.size(-1)), 1, True)"
         ".view({d}_probs.shape[:-1])"},
        {"log_prob(x)", "{d}_probs.take_along_dim({0}.long().unsqueeze(-1), -1).squeeze(-1).log()"},
        {"entropy()", "{torch}.special.entr({d}_probs).sum(-1)"}}},
      {"Categorical",
       {"logits"},
       "{d}_logits = {torch}.log_softmax({0}, -1)",
       {{"logits", "{d}_logits"},
        {"probs", "{d}_logits.exp()"},
        {"sample()",
         "{torch}.multinomial({d}_logits.exp().reshape(-1, {d}_logits.size(-1)), 1, True)"
         ".view({d}_logits.shape[:-1])"},
        {"log_prob(x)", "{d}_logits.take_along_dim({0}.long().unsqueeze(-1), -1).squeeze(-1)"},
        // A masked logit is -inf, and must add nothing.
        {"entropy()", "-({d}_logits.exp() * {d}_logits.clamp(min=-1e4)).sum(-1)", true}}},
      {"Bernoulli",
       {"probs"},
       "{d}_probs = {torch}.as_tensor({0})",
       {{"probs mean", "{d}_probs"},
        {"sample()", "{torch}.bernoulli({d}_probs.detach())"},
        {"sample(x)",
         "{torch}.bernoulli({d}_probs.detach().expand({0} + list({d}_probs.shape)))"}}},
  };
  return all;
}

/// The text of the argument for each parameter. Empty unless the call gives just these.
std::vector<std::string> arguments_for(const Distribution& distribution, const Call& call) {
  std::vector<std::string> arguments;
  if (has_star(call.arguments) ||
      call.arguments.size() + call.keywords.size() != distribution.parameters.size()) {
    return {};
  }
  for (const Expr* each : call.arguments) arguments.emplace_back(each->span.text());
  while (arguments.size() < distribution.parameters.size()) {
    const Keyword* named = keyword(call, distribution.parameters[arguments.size()]);
    if (!named) return {};
    arguments.emplace_back(named->value->span.text());
  }
  return arguments;
}

std::string filled_in(Patch& patch, std::string_view formula, std::string_view variable,
                      const std::vector<std::string>& arguments) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const std::string& each : arguments) values.push_back(each);
  values.push_back(fmt::arg("d", std::string(variable)));
  for (const char* module : {"torch", "math"}) {
    if (mentions(formula, module)) values.push_back(fmt::arg(module, patch.name(module)));
  }
  if (mentions(formula, "list")) patch.builtin("list");
  return fmt::vformat(formula, values);
}

/// Says whether the distribution has a formula for what is done with `use`.
bool write_out(Patch& patch, const Site& use, const Distribution& distribution) {
  const auto* member = as<Attribute>(use.parent_of(use.expression()));
  if (!member) return false;
  const Call* call = use.call_of(member);
  std::vector<std::string> arguments;
  if (call && has_arguments(*call, 1)) {
    const Expr& given = *call->arguments[0];
    arguments.push_back(member->name.text == "sample" ? patch.listed(given) : as_operand(given));
  }
  if (call && !has_arguments(*call, arguments.size())) return false;
  const std::string wanted = fmt::format("{}{}", member->name.text,
                                         !call               ? ""
                                         : arguments.empty() ? "()"
                                                             : "(x)");
  const Expr* whole = call ? static_cast<const Expr*>(call) : member;
  for (const Formula& formula : distribution.formulas) {
    if (!is_among(wanted, formula.members)) continue;
    // One edit cannot hold another.
    if (call && !arguments.empty() && mentions(arguments[0], use.span.text())) return false;
    const std::string text = filled_in(patch, formula.text, use.span.text(), arguments);
    patch.replace(whole->span, formula.is_sum ? in_place_of(use, *whole, text) : text);
    return true;
  }
  return false;
}

}  // namespace

MaybeFix write_out_distribution(const Context& context) {
  const Site site(context, context.span);
  const auto* function = site.enclosing<FunctionDef>();
  const auto* call = as<Call>(assigned_value(site.statement()));
  const std::string type = call ? imported_name(site, *call->callee) : "";
  if (!function || !type.starts_with("torch.distributions.")) return {};
  const auto* variable = targets_of(*site.statement())[0]->as<Name>();
  if (!variable || site.parameter(variable->id)) return {};

  for (const Distribution& distribution : distributions()) {
    const std::vector<std::string> arguments = arguments_for(distribution, *call);
    if (distribution.name != last_name(type) || arguments.empty()) continue;
    for (const std::string_view parameter : distribution.parameters) {
      const std::string name = fmt::format("{}_{}", variable->id, parameter);
      if (unused_name(*function, name) != name) return {};
    }
    // `Normal` makes a Tensor of a number, and `broadcast_tensors` does not.
    const auto is_number = [&](const Expr* each) {
      const Type given = evident_type(context, *each);
      return given.is(TypeKind::Int) || given.is(TypeKind::Float);
    };
    if (arguments.size() > 1 && (std::ranges::any_of(call->arguments, is_number) ||
                                 std::ranges::any_of(call->keywords, is_number, &Keyword::value))) {
      return {};
    }
    Patch patch(site);
    patch.replace(site.statement()->span,
                  filled_in(patch, distribution.setup, variable->id, arguments));
    for (const Expr* use : uses_of_variable(function->body, variable->id)) {
      if (use != variable && !write_out(patch, Site(context, use->span), distribution)) return {};
    }
    return patch.unsafe(fmt::format("write out what `{}` computes", distribution.name));
  }
  return {};
}

}  // namespace scriptlint::rules::fixes
