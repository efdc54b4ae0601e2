#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/patch.h"
#include "rules/fixes/fixes.h"

/// Rewrites `for i in range(n): self.layers[i](x)` as a loop over `enumerate(self.layers)`.
/// A loop that indexes several lists gains one each round, in a `zip`.
namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

const Call* call_to(const Expr& expression, std::string_view function) {
  const auto* call = expression.as<Call>();
  return call && call->callee->span.text() == function && call->keywords.empty() &&
                 !call->arguments.empty() && !has_star(call->arguments)
             ? call
             : nullptr;
}

std::string_view counter_of(const For& loop) {
  if (call_to(*loop.iterable, "range") && loop.target->is<Name>()) return loop.target->span.text();
  const Call* counted = call_to(*loop.iterable, "enumerate");
  const auto* pair = loop.target->as<Tuple>();
  if (!counted || counted->arguments.size() != 1 || !pair || pair->items.size() != 2) return "";
  return pair->items[0]->span.text();
}

/// The loop's statements, from under the `if i < n:` that an earlier round put around them.
Block work_of(const For& loop, std::string_view counter) {
  const auto* guard = loop.body.size() == 1 ? loop.body[0]->as<If>() : nullptr;
  const auto* test = guard && guard->otherwise.empty() ? guard->test->as<Compare>() : nullptr;
  const bool is_upper_bound = test && test->ops.back() == CompareOp::Lt &&
                              test->operands[test->ops.size() - 1]->span.text() == counter;
  return is_upper_bound ? guard->body : loop.body;
}

/// Whether each pass indexes the list, which shows that the list is long enough for the loop.
bool is_used_on_every_pass(const Context& context, Block work,
                           const std::vector<const Expr*>& uses) {
  return std::ranges::any_of(uses, [&](const Expr* use) {
    const Site site(context, use->span);
    return std::ranges::count(work, site.statement()) > 0 && site.is_always_evaluated();
  });
}

/// Whether the loop leaves alone every name that this expression reads.
bool is_invariant(const Expr& expression, const For& loop) {
  bool is_assigned = false;
  walk(expression, {.expression = [&](const Expr& part) {
         const std::string name = dotted_name(part);
         is_assigned |= !name.empty() && !assignments_to(name, loop.body).empty();
         return true;
       }});
  return !is_assigned && is_pure(expression);
}

std::string as_bound(const Expr& bound) {
  return bound.is<Binary>() || bound.is<IntLiteral>() ? std::string(bound.span.text())
                                                      : as_operand(bound);
}

/// "conv" for `self.convs`.
std::string item_name(std::string_view container) {
  std::string_view name = last_name(container);
  if (name.size() > 5 && name.ends_with("_list")) name.remove_suffix(5);
  if (name.size() > 2 && name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("es")) {
    name.remove_suffix(1);
  }
  return std::string(name.starts_with("__") ? "layer" : name);
}

bool replace_range(Patch& patch, const For& loop, const Call& range, std::string_view container,
                   const std::string& item) {
  const Exprs bounds = range.arguments;
  const auto is_steady = [&](const Expr* bound) { return is_invariant(*bound, loop); };
  if (bounds.size() > 2 || !std::ranges::all_of(bounds, is_steady)) return false;
  if (bounds.size() == 2 && !bounds[0]->is<IntLiteral>()) return false;

  const std::string_view counter = loop.target->span.text();
  patch.after(loop.target->span, ", " + item)
      .replace(range.span, fmt::format("{}({})", patch.builtin("enumerate"), container));
  const bool starts_late = bounds.size() == 2 && bounds[0]->span.text() != "0";
  if (starts_late || bounds.back()->span.text() != fmt::format("len({})", container)) {
    patch.nest(loop.body,
               fmt::format("if {}{} < {}:", starts_late ? as_bound(*bounds[0]) + " <= " : "",
                           counter, as_bound(*bounds.back())));
  }
  return true;
}

bool add_to_zip(Patch& patch, const For& loop, std::string_view container,
                const std::string& item) {
  const Expr& walked = *loop.iterable->to<Call>().arguments[0];
  const Expr& target = *loop.target->to<Tuple>().items[1];
  if (const Call* zip = call_to(walked, "zip"); zip && target.is<Tuple>()) {
    patch.after(target.to<Tuple>().items.back()->span, ", " + item)
        .after(zip->arguments.back()->span, fmt::format(", {}", container));
    return true;
  }
  // Only modules can be zipped with modules, and a loop over modules calls its item.
  const auto calls_item = [&](const Expr& each) {
    return each.is<Call>() && each.to<Call>().callee->span.text() == target.span.text();
  };
  if (!target.is<Name>() || find_all(loop.body, calls_item).empty()) return false;
  patch.replace(target.span, fmt::format("({}, {})", target.span.text(), item))
      .replace(walked.span,
               fmt::format("{}({}, {})", patch.builtin("zip"), walked.span.text(), container));
  return true;
}

}  // namespace

MaybeFix loop_over_modules(const script::ModuleIndex& facts, const Context& context) {
  if (facts.problem != script::ModuleIndex::Problem::NotConstant || facts.is_dict) return {};
  const Site site(context, facts.container);
  if (!site.expression() || !dotted_name(*site.expression()).starts_with("self.")) return {};
  const std::string_view container = facts.container.text();
  const std::string_view counter = facts.index.text();

  const For* loop = nullptr;
  for (const Stmt* statement : site.statements_in_function()) {
    if (statement->is<For>() && counter_of(statement->to<For>()) == counter)
      loop = statement->as<For>();
  }
  if (!loop || !loop->otherwise.empty() || !assignments_to(counter, loop->body).empty() ||
      holds(loop->body, StmtKind::Break) || holds(loop->body, StmtKind::Continue)) {
    return {};
  }
  const auto uses = find_all(loop->body, [&](const Expr& each) {
    const auto* subscript = each.as<Subscript>();
    return subscript && subscript->value->span.text() == container &&
           subscript->index->span.text() == counter;
  });

  Patch patch(site);
  const Call* range = call_to(*loop->iterable, "range");
  std::string item = unused_name(*site.enclosing<FunctionDef>(), item_name(container));
  const bool covers_it =
      range && range->arguments.back()->span.text() == fmt::format("len({})", container);
  if (!range && loop->iterable->to<Call>().arguments[0]->span.text() == container) {
    item = loop->target->to<Tuple>().items[1]->span.text();
    if (!assignments_to(item, loop->body).empty() || item == "_") return {};
  } else if (!covers_it && !is_used_on_every_pass(context, work_of(*loop, counter), uses)) {
    return {};
  } else if (!(range ? replace_range(patch, *loop, *range, container, item)
                     : add_to_zip(patch, *loop, container, item))) {
    return {};
  }
  for (const Expr* use : uses) patch.replace(use->span, item);
  return patch.unsafe(fmt::format("loop over `{}`", container));
}

}  // namespace scriptlint::rules::fixes
