#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/aliases.h"
#include "rules/evidence/values.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"
#include "rules/substitutes.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The settings of a layer as its function takes them, after the inputs. Empty if we cannot say.
std::optional<std::vector<std::string>> settings_of(const Call& build, std::string_view layer) {
  std::vector<std::string> settings;
  if (has_star(build.arguments) || keyword(build, "")) return {};
  for (const Expr* each : build.arguments) settings.emplace_back(each->span.text());
  if (functional_form(layer) != "pad") {
    // The functions take the same settings in the same order, but for `max_pool`'s last two.
    if (layer.starts_with("MaxPool") && settings.size() > 4) return {};
    for (const Keyword& each : build.keywords) settings.emplace_back(each.span.text());
    return settings;
  }
  if (settings.empty() || !build.keywords.empty()) return {};
  if (is_int_literal(*build.arguments[0])) {
    settings[0] = fmt::format("[{}] * {}", settings[0], layer.ends_with("1d") ? 2 : 4);
  }
  if (layer.starts_with("Constant") && settings.size() == 2) settings[1].insert(0, "value=");
  if (layer.starts_with("Reflection")) settings.emplace_back("mode=\"reflect\"");
  if (layer.starts_with("Replication")) settings.emplace_back("mode=\"replicate\"");
  return settings;
}

/// Whether building it once gives what building it for each call does.
bool is_stateless(const Site& site, const ClassDef& type) {
  const FunctionDef* init = method(type, "__init__");
  const auto makes_state = [&](const Expr& each) {
    const auto* call = each.as<Call>();
    if (!call) return false;
    const std::string name = imported_name(site, *call->callee);
    return name.starts_with("torch.nn.") || name.find("rand") != name.npos ||
           top_level_definition(site, *call->callee) != nullptr;
  };
  const auto reads_mode = [](const Expr& each) { return self_attribute(each) == "training"; };
  return derives_only_from_module(site, type) && find_all(type.body, reads_mode).empty() &&
         (!init || find_all(init->body, makes_state).empty());
}

}  // namespace

MaybeFix call_functional(const script::LayerBuiltInForward& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* build = site.enclosing<Call>();
  const std::string_view layer = last_name(facts.layer);
  if (!build || functional_form(layer).empty() ||
      imported_name(site, *build->callee) != fmt::format("torch.nn.{}", layer)) {
    return {};
  }
  const auto settings = settings_of(*build, layer);
  const auto uses = calls_through(site, *build);
  const auto is_repeatable = [](const Expr* each) { return is_pure(*each); };
  if (!settings || !uses ||
      (uses->alias && (!std::ranges::all_of(build->arguments, is_repeatable) ||
                       !std::ranges::all_of(build->keywords, is_repeatable, &Keyword::value)))) {
    return {};
  }
  Patch patch(site);
  const std::string function =
      uses->calls.empty()
          ? ""
          : patch.name(fmt::format("torch.nn.functional.{}", functional_form(layer)));
  for (const Call* call : uses->calls) {
    if (call->arguments.empty() || !has_arguments(*call, call->arguments.size())) return {};
    patch.replace(call->callee->span, function);
    if (!settings->empty()) patch.add_argument(*call, join(*settings, ", "));
  }
  if (uses->alias) patch.remove_statement(*uses->alias);
  // A layer takes one number for all sides, and `pad` does not.
  const bool is_evident = functional_form(layer) != "pad" || build->arguments[0]->is<Tuple>() ||
                          build->arguments[0]->is<List>() || is_int_literal(*build->arguments[0]);
  return patch.finish(fmt::format("call `{}` in place of the layer", functional_form(layer)),
                      is_evident);
}

MaybeFix build_in_init(const script::LayerBuiltInForward&, const Context& context) {
  const Site site(context, context.span);
  const auto* build = site.enclosing<Call>();
  const auto* type = build ? as<ClassDef>(top_level_definition(site, *build->callee)) : nullptr;
  if (!type || !site.owner() || !site.parameter("self") || !is_stateless(site, *type) ||
      build->span.text().find('\n') != std::string_view::npos) {
    return {};
  }
  const auto is_fixed = [&](const Expr* each) {
    const std::string_view attribute = self_attribute(*each);
    return attribute.empty() ? !literal_type(*each).contains(TypeKind::Unknown)
                             : is_only_set_in_init(context, attribute);
  };
  if (!std::ranges::all_of(build->arguments, is_fixed) ||
      !std::ranges::all_of(build->keywords, is_fixed, &Keyword::value)) {
    return {};
  }
  const std::string name = snake_case(type->name.text);
  if (method(*site.owner(), name)) return {};
  return Patch(site)
      .keep_in_init(name, build->span.text(), true)
      .replace(build->span, "self." + name)
      .unsafe("build the module in `__init__`");
}

}  // namespace scriptlint::rules::fixes
