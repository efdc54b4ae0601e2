#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/callers.h"
#include "rules/evidence/values.h"
#include "rules/ports/ports.h"

/// What Python can do with a module's members and the compiler cannot: list them, name them at run
/// time, or pass them on.
namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The name in `torch.nn` of what the expression builds. Empty for anything else.
std::string layer_built_by(const Context& context, const Expr* value) {
  const auto* call = as<Call>(value);
  const std::string name = call ? imported_name(Site(context, call->span), *call->callee) : "";
  return name.starts_with("torch.nn.") ? std::string(last_name(name)) : "";
}

/// The way from a module of this class to a parameter that it always has, such as ".fc.weight".
/// With a `child`, the way must lead through that attribute.
std::string path_to_parameter(const Context& context, const ClassDef& type,
                              std::string_view child) {
  const FunctionDef* init = method(type, "__init__");
  for (const Stmt* statement : init ? init->body : Block{}) {
    const auto* made = as<Call>(assigned_value(statement));
    const std::string_view name = made ? self_attribute(*targets_of(*statement)[0]) : "";
    if (name.empty() || (!child.empty() && name != child) || !is_only_set_in_init(context, name)) {
      continue;
    }
    const std::string layer = layer_built_by(context, made);
    const std::string path = fmt::format(".{}", name);
    if (layer == "Parameter") return path;
    if (is_among(layer, "Linear Embedding Conv1d Conv2d Conv3d")) return path + ".weight";
    if (is_among(layer, "RNN LSTM GRU")) return path + ".weight_ih_l0";
    const auto* own = as<ClassDef>(top_level_definition(Site(context, made->span), *made->callee));
    if (!own || own->span.begin >= type.span.begin) continue;
    if (const std::string rest = path_to_parameter(context, *own, ""); !rest.empty()) {
      return path + rest;
    }
  }
  return "";
}

/// Each `self.name` in the site's class. Empty if code elsewhere may mean that attribute too.
std::vector<const Expr*> private_uses(const Site& site, std::string_view name) {
  std::vector<const Expr*> own;
  const bool has_heirs = !site.context.index.subclasses_of(*site.owner()).empty();
  for (const Expr* use : site.context.index.uses_of(name)) {
    if (!use->is<Attribute>()) continue;
    if (self_attribute(*use).empty()) {
      if (imported_name(Site(site.context, use->span), *use).empty()) return {};
    } else if (site.owner()->span.contains(use->span)) {
      own.push_back(use);
    } else if (has_heirs && !name.starts_with("__")) {
      return {};
    }
  }
  return own;
}

bool is_dropout(const Site& site) {
  if (!site.owner() || self_attribute(*site.expression()).empty()) return false;
  const auto assignments = assignments_to(site.span.text(), site.owner()->body);
  return assignments.size() == 1 &&
         layer_built_by(site.context, assigned_value(assignments[0])) == "Dropout";
}

}  // namespace

MaybeFix name_a_parameter(const script::UnsupportedFunction& facts, const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  if (facts.name != "builtins.next" || !call || !has_arguments(*call, 1) || !site.owner())
    return {};
  const auto* listing = call->arguments[0]->as<Call>();
  const auto* lister = listing ? listing->callee->as<Attribute>() : nullptr;
  const auto* wanted = as<Attribute>(site.parent_of(call));
  // For these, any of the parameters will do.
  if (!lister || lister->name.text != "parameters" || !wanted ||
      !is_among(wanted->name.text, "device dtype is_cuda new_zeros new_ones new_empty")) {
    return {};
  }
  const std::string_view child = self_attribute(*lister->value);
  if (child.empty() && dotted_name(*lister->value) != "self") return {};
  const std::string path = path_to_parameter(context, *site.owner(), child);
  if (path.empty()) return {};
  return Patch(site).replace(call->span, "self" + path).unsafe(fmt::format("ask `self{}`", path));
}

MaybeFix inline_module_property(const Context& context) {
  const Site site(context, context.span);
  const auto* getter = site.enclosing<FunctionDef>();
  const auto* exit = as<Return>(site.statement());
  const auto* lookup = exit ? as<Call>(exit->value) : nullptr;
  if (!site.owner() || !lookup || dotted_name(*lookup->callee) != "getattr" ||
      getter->decorators.size() != 1 || !decorator(*getter, "property") ||
      getter->body.size() != (is_docstring(*getter->body[0]) ? 2 : 1) ||
      method(*site.owner(), getter->name.text) != getter || site.owner()->body[0] == getter) {
    return {};
  }
  const std::vector<const Expr*> uses = private_uses(site, getter->name.text);
  if (uses.empty()) return {};
  Patch patch(site);
  for (const Expr* use : uses) patch.replace(use->span, std::string(lookup->span.text()));
  return patch.remove_method(*getter).unsafe(
      fmt::format("look the module up where `{}` is used", getter->name.text));
}

MaybeFix rename_private_attribute(const script::MissingAttribute& facts, const Context& context) {
  const Site site(context, context.span);
  const std::string_view name = facts.name;
  if (!name.starts_with("__") || name.ends_with("__") || !site.owner() ||
      assignments_to("self." + facts.name, site.owner()->body).empty() ||
      declares(*site.owner(), name) || may_be_probed(context, name) ||
      !context.index.uses_of(name.substr(1)).empty() ||
      is_among(name.substr(1), "_parameters _buffers _modules _version")) {
    return {};
  }
  Patch patch(site);
  for (const Expr* use : private_uses(site, name)) {
    patch.replace(use->to<Attribute>().name.span, std::string(name.substr(1)));
  }
  return patch.unsafe(fmt::format("rename it to `{}`", name.substr(1)));
}

MaybeFix spell_out_class_name(const Context& context) {
  const Site site(context, context.span);
  const auto* check = as<Assert>(site.statement());
  const bool is_in_message =
      as<Raise>(site.statement()) || (check && !check->test->span.contains(site.span));
  if (!is_in_message || !site.owner()) return {};
  for (const Expr* each : site.expressions) {
    if (!is_among(dotted_name(*each), "self.__class__.__name__ self.__name__")) continue;
    const std::string_view name = site.owner()->name.text;
    Patch patch(site);
    if (const auto* text = as<FString>(site.parent_of(each))) {
      const auto field = std::ranges::find(text->parts, each, &FString::Part::value);
      if (field == text->parts.end() || field->conversion != 0 || field->format) return {};
      patch.replace(field->span, std::string(name));
    } else if (!site.enclosing<FString>()) {
      patch.replace(each->span, fmt::format("\"{}\"", name));
    }
    return patch.unsafe("write the class's name out");
  }
  return {};
}

MaybeFix pass_dropout_rate(const Context& context) {
  const Site site(context, context.span);
  const auto* applied = site.enclosing<Call>();
  const ast::Parameter* layer = applied ? site.parameter(dotted_name(*applied->callee)) : nullptr;
  const bool is_optional = layer && as<NoneLiteral>(layer->default_value) != nullptr;
  if (!layer || (layer->default_value && !is_optional)) return {};

  Patch patch(site);
  bool is_passed = false;
  for (const KnownCall& known : known_calls(site)) {
    const Passed passed = passed_to(*layer, site, known);
    if (!passed.is_hidden && (!passed.value || passed.value->is<NoneLiteral>())) continue;
    if (passed.is_hidden || passed.value->span.file != site.span.file ||
        !is_dropout(Site(context, passed.value->span))) {
      return {};
    }
    patch.replace(passed.value->span,
                  fmt::format("{0}.p if {0}.training else 0.0", passed.value->span.text()));
    is_passed = true;
  }
  if (!is_passed) return {};
  const std::string_view name = layer->name.text;
  for (const Expr* use : uses_of_variable(site.enclosing<FunctionDef>()->body, name)) {
    const Site place(context, use->span);
    if (const Call* call = place.call_of(use); call && has_arguments(*call, 1)) {
      patch.replace(use->span, patch.name("torch.nn.functional.dropout")).add_argument(*call, name);
    } else if (!place.parent_of(use) || !is_none_check(*place.parent_of(use), name)) {
      return {};
    }
  }
  const Type rate(TypeKind::Float);
  return patch
      .replace(layer->span, fmt::format("{}: {}{}", name,
                                        patch.annotation(is_optional ? Type::optional(rate) : rate),
                                        is_optional ? " = None" : ""))
      .unsafe("pass the dropout's rate in place of the layer");
}

}  // namespace scriptlint::rules::fixes
