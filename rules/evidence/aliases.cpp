#include "rules/evidence/aliases.h"

#include <algorithm>

#include "analyzer/syntax/walk.h"

namespace scriptlint::rules::fixes {

using namespace ast;

std::optional<CallsThrough> calls_through(const Site& site, const Expr& made) {
  if (const Call* call = site.call_of(&made)) return CallsThrough{{call}};
  const auto* function = site.enclosing<FunctionDef>();
  const auto* assign = as<Assign>(site.statement());
  if (!function || assigned_value(assign) != &made || !assign->targets[0]->is<Name>()) return {};
  const std::string_view name = assign->targets[0]->to<Name>().id;
  if (site.parameter(name) || assignments_to(name, function->body).size() != 1) return {};

  CallsThrough found{.alias = assign};
  const Block block = site.block_of(assign);
  Block rest(std::ranges::find(block, assign) + 1, block.end());
  for (const Expr* use : uses_of_variable(function->body, name)) {
    if (use == assign->targets[0]) continue;
    const Call* call = Site(site.context, use->span).call_of(use);
    if (!call || rest.empty() ||
        !rest.front()->span.through(rest.back()->span).contains(use->span)) {
      return {};
    }
    found.calls.push_back(call);
  }
  // A lambda reads its variables when it is called, as its text would.
  if (made.is<Lambda>() || found.calls.empty()) return found;

  while (!rest.back()->span.contains(found.calls.back()->span)) rest = rest.first(rest.size() - 1);
  if (assigned_value(rest.back())) rest = rest.first(rest.size() - 1);
  bool is_steady = true;
  walk(made, {.expression = [&](const Expr& part) {
         const std::string read = dotted_name(part);
         is_steady &= read.empty() || assignments_to(read, rest).empty();
         return true;
       }});
  return is_steady ? std::optional(found) : std::nullopt;
}

}  // namespace scriptlint::rules::fixes
