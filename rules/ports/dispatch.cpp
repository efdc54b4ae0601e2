#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/evidence/aliases.h"
#include "rules/fixes/shared.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The compiler cannot look a module up by a value, but it can unroll a loop that compares each in
/// turn. So a lookup becomes a call to a new method with such a loop.
struct Selector {
  std::string method;
  /// The first parameter, with its annotation.
  std::string key;
  std::string loop;
  std::string test;
  std::string failure;
};

std::vector<std::string> selector_lines(const Selector& selector, const std::string& inputs,
                                        const std::string& result) {
  return {fmt::format("def {}(self, {}{}{}):", selector.method, selector.key,
                      inputs.empty() ? "" : ", ", inputs),
          "\t" + selector.loop, fmt::format("\t\tif {}:", selector.test), "\t\t\treturn " + result,
          "\traise " + selector.failure};
}

/// Turns each call of `lookup`, which finds a module by `key`, into a call of the selector.
MaybeFix call_through(const Site& site, const Expr& lookup, const Expr& key, Selector selector) {
  const std::optional<CallsThrough> uses = calls_through(site, lookup);
  if (!uses || uses->calls.empty()) return {};
  const size_t count = uses->calls[0]->arguments.size();
  std::vector<std::string> inputs;
  inputs.reserve(count);
  for (size_t index = 1; index <= count; ++index) {
    inputs.push_back(count == 1 ? "x" : fmt::format("x{}", index));
  }
  if (count > 1) selector.method += fmt::format("_with_{}", count);

  Patch patch(site);
  for (const Call* call : uses->calls) {
    if (count == 0 || !has_arguments(*call, count)) return {};
    const Span opening{call->span.file, call->span.begin, call->arguments[0]->span.begin};
    if (std::ranges::count(opening.text().substr(call->callee->span.end - call->span.begin), '(') !=
        1) {
      return {};
    }
    patch.replace(opening, fmt::format("self.{}({}, ", selector.method, key.span.text()));
  }
  if (uses->alias) patch.remove_statement(*uses->alias);
  if (!method(*site.owner(), selector.method)) {
    const std::string list = join(inputs, ", ");
    patch.add_method(selector_lines(selector, list, fmt::format("module({})", list)));
  }
  return patch.unsafe(fmt::format("pick the module in a new method, `{}`", selector.method));
}

bool holds_parameters(const Site& site, std::string_view container) {
  return std::ranges::any_of(assignments_to(container, site.owner()->body), [&](const Stmt* each) {
    const auto* made = as<Call>(assigned_value(each));
    return made && imported_name(site, *made->callee).ends_with(".ParameterList");
  });
}

}  // namespace

MaybeFix select_by_index(const script::ModuleIndex& facts, const Context& context) {
  const Site site(context, facts.container);
  const auto* lookup = as<Subscript>(site.parent_of(site.expression()));
  if (facts.problem != script::ModuleIndex::Problem::NotConstant || !lookup || !site.owner() ||
      lookup->index->is<Slice>() || !dotted_name(*lookup->value).starts_with("self.")) {
    return {};
  }
  if (const ast::Parameter* index = site.parameter(dotted_name(*lookup->index));
      index && !index->annotation) {
    return annotate_parameter(context, index->span,
                              Type(facts.is_dict ? TypeKind::Str : TypeKind::Int), false);
  }
  const std::string container = dotted_name(*lookup->value);
  const std::string stem = snake_case(container.substr(container.find('.') + 1));
  if (facts.is_dict) {
    return call_through(
        site, *lookup, *lookup->index,
        {"_call_" + stem, "key: str", fmt::format("for name, module in {}.items():", container),
         "name == key", "KeyError(key)"});
  }
  const auto selector = [&](std::string_view verb, std::string_view item) {
    return Selector{fmt::format("_{}_{}", verb, stem), "index: int",
                    fmt::format("for i, {} in enumerate({}):", item, container),
                    fmt::format("index in [i, i - len({})]", container), "IndexError(index)"};
  };
  if (!holds_parameters(site, container)) {
    return call_through(site, *lookup, *lookup->index, selector("call", "module"));
  }
  if (std::ranges::count(targets_of(*site.statement()), lookup) > 0) return {};
  Selector getter = selector("get", "parameter");
  getter.test = "index == i";  // The compiler has no `len` for a ParameterList.
  Patch patch(site);
  patch.replace(lookup->span,
                fmt::format("self.{}({})", getter.method, lookup->index->span.text()));
  if (!method(*site.owner(), getter.method))
    patch.add_method(selector_lines(getter, "", "parameter"));
  return patch.unsafe(fmt::format("pick the parameter in a new method, `{}`", getter.method));
}

MaybeFix select_by_name(const Context& context) {
  const Site site(context, context.span);
  // The name may be a method's, where a string spells one.
  const auto is_named_method = [&](const Stmt* each) {
    const auto* function = each->as<FunctionDef>();
    return function &&
           std::ranges::any_of(context.index.uses_of(function->name.text),
                               [](const Expr* use) { return use->is<StringLiteral>(); });
  };
  if (!site.owner() || std::ranges::any_of(site.owner()->body, is_named_method)) return {};
  for (auto each = site.expressions.rbegin(); each != site.expressions.rend(); ++each) {
    const Expr* name = nullptr;
    if (const auto* item = (*each)->as<Subscript>()) {
      if (self_attribute(*item->value) == "_modules") name = item->index;
    } else if (const auto* call = (*each)->as<Call>()) {
      if (self_attribute(*call->callee) == "__getattr__" && has_arguments(*call, 1)) {
        name = call->arguments[0];
      } else if (dotted_name(*call->callee) == "getattr" && has_arguments(*call, 2) &&
                 dotted_name(*call->arguments[0]) == "self") {
        name = call->arguments[1];
      }
    }
    if (!name) continue;
    return call_through(site, **each, *name,
                        {"_call_child", "key: str", "for name, module in self.named_children():",
                         "name == key", "AttributeError(key)"});
  }
  return {};
}

MaybeFix walk_children(const script::MissingAttribute& facts, const Context& context) {
  if (facts.why != script::MissingAttribute::Why::ModuleMethod) return {};
  const Site site(context, context.span);
  for (const Expr* each : site.expressions) {
    const auto* view = each->as<Attribute>();
    const auto* table = view ? view->value->as<Attribute>() : nullptr;
    if (!table || table->name.text != "_modules" || !is_among(view->name.text, "values items"))
      continue;
    const std::string name = view->name.text == "values" ? "children" : "named_children";
    return Patch(site)
        .replace(table->name.span.through(view->span), name)
        .unsafe(fmt::format("loop over `{}()`", name));
  }
  return select_by_name(context);
}

}  // namespace scriptlint::rules::fixes
