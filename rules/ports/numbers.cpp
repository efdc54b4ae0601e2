#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/editing/patch.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

/// Where Python lets a number, a tuple and a Tensor stand for one another.
namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// Whether the block does nothing with the variable but set it and compute with it.
bool is_only_an_operand(const Context& context, Block block, std::string_view name, Span after) {
  return std::ranges::all_of(uses_of_variable(block, name), [&](const Expr* use) {
    if (use->span.begin < after.end) return true;
    const Site site(context, use->span);
    return as<Binary>(site.parent_of(use)) ||
           std::ranges::count(targets_of(*site.statement()), use) > 0;
  });
}

/// The dtype whose limits `torch.finfo(dtype)` gives, or the same by way of NumPy:
/// `np.finfo(torch.tensor(0, dtype=dtype).numpy().dtype)`.
const Expr* dtype_asked_of(const Site& site, const Call& call) {
  if (!has_arguments(call, 1)) return nullptr;
  if (call_to(site, &call, "torch.finfo")) return call.arguments[0];
  const auto* member =
      call_to(site, &call, "numpy.finfo") ? call.arguments[0]->as<Attribute>() : nullptr;
  const auto* array = member && member->name.text == "dtype" ? member->value->as<Call>() : nullptr;
  const auto* converter =
      array && called_name(*array) == "numpy" ? array->callee->as<Attribute>() : nullptr;
  const Call* made = converter ? call_to(site, converter->value, "torch.tensor") : nullptr;
  const Keyword* dtype = made ? keyword(*made, "dtype") : nullptr;
  return dtype ? dtype->value : nullptr;
}

}  // namespace

MaybeFix compute_float_limit(const script::UnsupportedFunction& facts, const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  const auto* limit = call ? as<Attribute>(site.parent_of(call)) : nullptr;
  const Expr* dtype = limit ? dtype_asked_of(site, *call) : nullptr;
  if (!dtype || !is_among(limit->name.text, "min max")) return {};
  const Call* cast = site.call_taking(limit);
  const bool is_cast = cast && dotted_name(*cast->callee) == "float";
  Patch patch(site);
  return patch
      .replace(is_cast ? cast->span : limit->span,
               fmt::format("{}({}({}{}, dtype={}).nan_to_num())", patch.builtin("float"),
                           patch.name("torch.tensor"), limit->name.text == "min" ? "-" : "",
                           patch.name("math.inf"), dtype->span.text()))
      .unsafe("get the limit from `nan_to_num`");
}

MaybeFix name_scale_factors(const script::ArgumentType& facts, const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  if (!call || facts.parameter.span) return {};
  std::string_view name = called_name(*call);
  if (name.ends_with('_')) name.remove_suffix(1);
  const bool is_function = imported_name(site, *call->callee).starts_with("torch.");
  if (!is_among(name, "addmm addmv addr addbmm baddbmm") ||
      !has_arguments(*call, is_function ? 5 : 4)) {
    return {};
  }
  // The old order is `beta`, the input, `alpha`, and the two that are multiplied.
  std::vector<std::string> parts;
  for (const Expr* each : call->arguments) parts.emplace_back(each->span.text());
  parts.push_back("beta=" + parts[0]);
  parts.push_back("alpha=" + parts[is_function ? 2 : 1]);
  parts.erase(parts.begin() + (is_function ? 2 : 1));
  parts.erase(parts.begin());
  return Patch(site)
      .replace(call->span, fmt::format("{}({})", call->callee->span.text(), join(parts, ", ")))
      .unsafe("pass `beta` and `alpha` by name");
}

MaybeFix convert_sizes(const script::ArgumentType& facts, const Context& context) {
  const Site site(context, facts.argument.span);
  const Type& type = facts.argument.type;
  const Exprs items = site.expression() ? items_of(*site.expression()) : Exprs{};
  if (facts.parameter.span || facts.expected != Type::list(Type(TypeKind::Int)) ||
      (!type.is(TypeKind::List) && type.parts().size() != items.size())) {
    return {};
  }
  Patch patch(site);
  for (size_t index = 0; index < items.size(); ++index) {
    if (!type.parts()[type.is(TypeKind::List) ? 0 : index].is(TypeKind::Tensor)) continue;
    // A parameter more likely lacks its annotation.
    if (site.parameter(dotted_name(*items[index]))) return {};
    patch.wrap(items[index]->span, "int");
  }
  return patch.unsafe("convert each Tensor with `int(...)`");
}

MaybeFix take_tuple_of_sizes(const script::ArgumentType& facts, const Context& context) {
  const Site site(context, facts.parameter.span);
  const ast::Parameter* parameter = site.parameter(facts.parameter.name);
  const Type& type = facts.argument.type;
  if (!parameter || !parameter->default_value || !is_int_literal(*parameter->default_value) ||
      type.parts().size() < 2 ||
      type != Type::tuple(std::vector(type.parts().size(), Type(TypeKind::Int)))) {
    return {};
  }
  // torch takes an int as so many of it, and an int that is indexed never worked.
  for (const Expr* use :
       uses_of_variable(site.enclosing<FunctionDef>()->body, parameter->name.text)) {
    const Site place(context, use->span);
    const Call* call = place.call_taking(use);
    const auto* item = as<Subscript>(place.parent_of(use));
    if (call ? !imported_name(place, *call->callee).starts_with("torch.nn.functional.")
             : !item || item->value != use) {
      return {};
    }
  }
  Patch patch(site);
  const std::vector sizes(type.parts().size(), std::string(parameter->default_value->span.text()));
  return patch
      .replace(parameter->span, fmt::format("{}: {} = ({})", parameter->name.text,
                                            patch.annotation(type), join(sizes, ", ")))
      .unsafe(fmt::format("take `{}` as a tuple", parameter->name.text));
}

MaybeFix agree_on_tensor(const script::BranchTypes& facts, const Context& context) {
  const bool is_first = facts.first.type.is(TypeKind::Tensor);
  const script::Typed& number = is_first ? facts.second : facts.first;
  if (facts.name.empty() || !(is_first || facts.second.type.is(TypeKind::Tensor)) ||
      !(number.type.is(TypeKind::Int) || number.type.is(TypeKind::Float)) ||
      number.origin.kind != script::Origin::Kind::Literal) {
    return {};
  }
  const Site site(context, number.origin.span);
  const Stmt* branch = Site(context, context.span).statement();
  if (!branch || !branch->span.contains(site.span) || !site.expression() ||
      assigned_value(site.statement()) != site.expression() ||
      !is_only_an_operand(context, site.enclosing<FunctionDef>()->body, facts.name, branch->span)) {
    return {};
  }
  Patch patch(site);
  return patch
      .replace(site.span, fmt::format("{}({})", patch.name("torch.tensor"), site.span.text()))
      .unsafe(fmt::format("make `{}` a Tensor on both sides", facts.name));
}

MaybeFix zip_as_list(const script::UnrolledLoop& facts, const Context& context) {
  const Site site(context, facts.iterable);
  const Call* zip = site.call_taking(site.expression());
  const auto* function = site.enclosing<FunctionDef>();
  if (facts.problem != script::UnrolledLoop::Problem::ZippedWithList || !zip || !function)
    return {};
  const Expr* target = nullptr;
  const Stmt* holder = site.statement();
  if (const auto* built = as<Comprehension>(site.parent_of(zip))) {
    target = built->clauses[0].iterable == zip ? built->clauses[0].target : nullptr;
  } else if (const auto* loop = holder->as<For>(); loop && loop->iterable == zip) {
    target = loop->target;
  }
  if (!target || items_of(*target).size() != zip->arguments.size()) return {};

  // The finding is the same for modules, which are not computed with.
  const auto position =
      std::ranges::find(zip->arguments, site.expression()) - zip->arguments.begin();
  const auto is_computed_with = [&](const Expr* use) {
    return as<Binary>(Site(context, use->span).parent_of(use)) != nullptr;
  };
  const auto uses = uses_of_variable({&holder, 1}, dotted_name(*items_of(*target)[position]));
  if (std::ranges::none_of(uses, is_computed_with)) return {};
  if (const auto* call = as<Call>(site.expression()); call && called_name(*call) == "list")
    return {};
  Patch patch(site);
  return patch.replace(site.span, patch.listed(*site.expression())).unsafe("make it a list");
}

MaybeFix unbind_tensor(const script::InvalidUnpacking& facts, const Context& context) {
  const Site site(context, facts.value.span);
  const auto* call = as<Call>(site.expression());
  if (!call || facts.targets == 0 || !facts.value.type.is(TypeKind::Tensor)) return {};
  // A layer or a flag may give Python a tuple where the compiler sees a Tensor, as `as_tuple` does.
  const auto is_plain = [](const Keyword& each) {
    return is_among(each.name.text, "dim offset dtype device");
  };
  if (!std::ranges::all_of(call->keywords, is_plain)) return {};
  const FunctionDef* own =
      site.owner() ? method(*site.owner(), self_attribute(*call->callee)) : nullptr;
  if (!(own && own->returns) &&
      imported_name(site, *call->callee) != fmt::format("torch.{}", called_name(*call))) {
    return {};
  }
  return Patch(site).after(call->span, ".unbind(0)").unsafe("split it with `.unbind(0)`");
}

}  // namespace scriptlint::rules::fixes
