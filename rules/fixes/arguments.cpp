#include <fmt/core.h>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/causes.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"
#include "rules/substitutes.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

MaybeFix remove_default(const Site& site, const Keyword& given) {
  return Patch(site)
      .remove_item(given.span)
      .safe(fmt::format("remove `{}={}`, which is the default", given.name.text,
                        given.value->span.text()));
}

/// Where a layer's constructor takes the parameters that must be floats.
std::optional<size_t> position_of(std::string_view layer, std::string_view parameter) {
  if (layer.find("Dropout") != layer.npos || layer == "LeakyReLU" || layer == "ELU") return 0;
  if (parameter == "min_val" || parameter == "threshold") return 0;
  if (parameter == "max_val" || parameter == "value") return 1;
  if (parameter == "eps" && layer.find("Norm") != layer.npos) return layer == "GroupNorm" ? 2 : 1;
  if (parameter == "momentum") return 2;
  return {};
}

const Expr* argument_for(const Call& call, const script::LayerArgument& facts) {
  if (const Keyword* named = keyword(call, facts.parameter)) return named->value;
  const std::optional<size_t> position = position_of(last_name(facts.layer), facts.parameter);
  if (!position || *position >= call.arguments.size() || has_star(call.arguments)) return nullptr;
  return call.arguments[*position];
}

/// For a value that may be None, in a tuple or a list of which torch needs every item.
MaybeFix narrow_argument(const Site& site, const Type& type, const Type& expected) {
  const Type tensor(TypeKind::Tensor);
  const Exprs items = items_of(*site.expression());
  if (expected != Type::list(tensor)) return {};
  // A list's type does not say which item it is, but a default of None does.
  const bool is_list = type == Type::list(Type::optional(tensor));
  if (!is_list && items.size() != type.parts().size()) return {};
  for (size_t index = 0; index < items.size(); ++index) {
    const ast::Parameter* parameter = site.parameter(dotted_name(*items[index]));
    const bool may_be_none = is_list ? parameter && as<NoneLiteral>(parameter->default_value)
                                     : type.parts()[index] == Type::optional(tensor);
    if (!may_be_none) continue;
    if (MaybeFix fix = rule_out_none(Site(site.context, items[index]->span))) return fix;
  }
  return {};
}

}  // namespace

MaybeFix convert(const Site& site, std::string_view type) {
  if (!site.expression() || site.expression()->is<Starred>()) return {};
  if (const auto* call = site.expression()->as<Call>(); call && called_name(*call) == type)
    return {};
  return Patch(site).wrap(site.span, type).unsafe(fmt::format("convert it with `{}(...)`", type));
}

MaybeFix convert_power(const Site& site) {
  const auto* function = site.enclosing<FunctionDef>();
  const auto is_power = [](const Expr& each) {
    return each.is<Binary>() && each.to<Binary>().op == BinaryOp::Pow;
  };
  if (!function || !site.expression() || find_all(function->body, is_power).empty() ||
      evident_type(site.context, *site.expression()).is(TypeKind::Float)) {
    return {};
  }
  return convert(site, "int");
}

MaybeFix write_as_float(const Context& context, Span literal, bool is_safe) {
  const Site site(context, literal);
  const Expr* value = site.expression();
  if (!value) return {};
  const Exprs numbers = items_of(*value).empty() ? Exprs{&value, 1} : items_of(*value);
  Patch patch(site);
  for (const Expr* number : numbers) {
    if (is_int_literal(*number)) {
      patch.after(number->span, ".0");
    } else if (!number->is<FloatLiteral>()) {
      return {};
    }
  }
  return patch.finish(is_int_literal(*value) ? fmt::format("write `{}.0`", literal.text())
                                             : "write the numbers as floats",
                      is_safe);
}

MaybeFix mend_argument(const script::ArgumentType& facts, const Context& context) {
  const script::Typed& argument = facts.argument;
  if (MaybeFix fix = annotate_from_defaults(context, {argument, facts.receiver})) return fix;
  if (facts.parameter.is_inferred && facts.parameter.span) {
    return annotate_parameter(context, facts.parameter.span, argument.type, true, argument.span);
  }
  const Site site(context, argument.span);
  const Call* call = site.call_taking(site.expression());
  if (!call) return {};
  const Type wanted = without_none(facts.expected);
  if (MaybeFix fix = narrow_argument(site, argument.type, facts.expected)) return fix;

  const script::Typed& receiver = facts.receiver;
  if (receiver.origin.kind == script::Origin::Kind::EmptyContainer &&
      receiver.type.is(TypeKind::List)) {
    return annotate_variable(context, receiver.origin.span,
                             wanted.is(TypeKind::List) ? argument.type : Type::list(argument.type));
  }
  if (receiver.type.is(TypeKind::Dict) && called_name(*call) == "get" &&
      call->arguments.size() == 2 && call->arguments[1]->span == argument.span &&
      call->arguments[1]->is<NoneLiteral>()) {
    return Patch(site).remove_item(argument.span).safe("drop the None, which is the default");
  }
  const bool is_torchs = !facts.parameter.span;
  for (const Keyword& each : call->keywords) {
    if (is_torchs && is_among(each.name.text, "out stride") && each.value == site.expression() &&
        each.value->is<NoneLiteral>())
      return remove_default(site, each);
  }
  if (!is_torchs && wanted.is(TypeKind::Int) && argument.type.is(TypeKind::Float) &&
      evident_type(context, *site.expression()) != Type(TypeKind::Int)) {
    return retype_parameter(context, facts.parameter.span, argument.type);
  }
  if (facts.callee == "sum" && argument.type == Type::list(Type(TypeKind::Tensor)) &&
      has_arguments(*call, 1) && !may_be_empty(site)) {
    Patch patch(site);
    // `stack` takes no generator.
    if (const auto* built = site.expression()->as<Comprehension>();
        built && built->form == Comprehension::Form::Generator) {
      const std::string_view text = argument.span.text();
      const std::string list = fmt::format("[{}]", text.substr(1, text.size() - 2));
      patch.replace(argument.span, argument.span.end == call->span.end ? "(" + list + ")" : list);
    }
    return patch.replace(call->callee->span, patch.name("torch.stack"))
        .after(call->span, ".sum(0)")
        .unsafe("use `torch.stack(...).sum(0)`");
  }
  if (MaybeFix fix = annotate_from_use(context, argument, wanted)) return fix;
  if (is_tensor_by_default(argument)) return {};
  if (argument.origin.kind == script::Origin::Kind::EmptyContainer) {
    return annotate_variable(context, argument.origin.span, wanted);
  }

  // torch's functions take the number as a float anyway. Any other code may compute with the int.
  const bool is_converted_anyway =
      imported_name(site, *call->callee).starts_with("torch.nn.functional.") ||
      (wanted.is(TypeKind::Float) && is_torchs &&
       (receiver.type.is(TypeKind::Tensor) ||
        imported_name(site, *call->callee).starts_with("torch.")));
  if (wanted.contains(TypeKind::Float) || facts.parameter.name == "scale_factor") {
    if (MaybeFix fix = write_as_float(context, argument.span, is_converted_anyway)) return fix;
  }
  const bool is_int = argument.type.is(TypeKind::Int);
  if (is_int &&
      (wanted.is(TypeKind::Float) || (is_torchs && facts.parameter.name == "scale_factor")))
    return convert(site, "float");
  if (is_int && wanted.is(TypeKind::Bool)) return convert(site, "bool");
  if (argument.type.is(TypeKind::Float) && wanted.is(TypeKind::Int)) return convert_power(site);
  if (const auto* factors = site.expression()->as<Tuple>();
      factors && is_torchs && facts.parameter.name == "scale_factor") {
    Patch patch(site);
    for (const Expr* factor : factors->items) {
      if (!evident_type(context, *factor).is(TypeKind::Float)) patch.wrap(factor->span, "float");
    }
    return patch.unsafe("convert each with `float(...)`");
  }
  return {};
}

MaybeFix mend_argument_list(const script::ArgumentList& facts, const Context& context) {
  using enum script::ArgumentList::Problem;
  if (facts.problem == NoneDefault) {
    return annotate_parameter(context, facts.culprit, Type(TypeKind::None), true);
  }
  const Site site(context, facts.problem == UnknownKeyword ? facts.culprit : context.span);
  const auto* call = site.enclosing<Call>();
  const bool is_operator = facts.signature.name.starts_with("aten::");
  if (!call || !is_operator) return {};
  Patch patch(site);

  if (facts.signature.name == "aten::norm" && call->arguments.empty() && !keyword(*call, "p") &&
      keyword(*call, "dim")) {
    return patch.before(call->keywords.front().span, "p=2, ").safe("pass `p=2`");
  }
  const Keyword* given = facts.problem == UnknownKeyword ? keyword(*call, facts.name) : nullptr;
  if (!given) return {};
  const std::string_view spelling = torch_keyword(facts.name);
  if (!spelling.empty() && !keyword(*call, spelling)) {
    return patch.replace(given->name.span, std::string(spelling))
        .finish(
            fmt::format("write `{}=`", spelling),
            imported_name(site, *call->callee).starts_with("torch.") || runs_only_on_tensors(site));
  }
  const std::string_view value = given->value->span.text();
  if (facts.name == "requires_grad" && value == "False") return remove_default(site, *given);
  if (facts.name == "requires_grad" && value == "True") {
    return patch.remove_item(given->span)
        .after(call->span, ".requires_grad_()")
        .safe("call `.requires_grad_()` on the result");
  }
  return {};
}

MaybeFix mend_operands(const script::OperandTypes& facts, const Context& context) {
  if (MaybeFix fix = annotate_from_defaults(context, facts.operands)) return fix;
  if (facts.operands.size() != 2) return {};
  const script::Typed& left = facts.operands[0];
  const script::Typed& right = facts.operands[1];
  const bool is_equality = facts.op == "==" || facts.op == "!=";

  if (is_equality && right.span.text() == "None") {
    const Span between{left.span.file, left.span.end, right.span.begin};
    const size_t at = between.text().find(facts.op);
    if (at == std::string_view::npos) return {};
    const std::string_view spelling = facts.op == "==" ? "is" : "is not";
    const std::string_view before = between.text().substr(0, at);
    const std::string_view after = between.text().substr(at + 2);
    const Site site(context, between);
    return Patch(site)
        .replace(between, fmt::format("{}{}{}{}{}", before, before.ends_with(' ') ? "" : " ",
                                      spelling, after.starts_with(' ') ? "" : " ", after))
        .finish(fmt::format("write `{} None`", spelling),
                without_none(left.type).kind() != TypeKind::Class && runs_only_on_tensors(site));
  }
  if (is_equality && right.type.is(TypeKind::Str))
    return annotate_from_use(context, left, right.type);
  if (facts.op.ends_with("in") && right.type == Type::list(Type(TypeKind::Str))) {
    return annotate_from_use(context, left, right.type.element());
  }
  return {};
}

MaybeFix mend_layer_argument(const script::LayerArgument& facts, const Context& context) {
  if (facts.expected != "float" || facts.python_type != "int") return {};
  const Site site(context, context.span);
  // The innermost call that builds the layer, or that of its subclass's `super().__init__`.
  const auto* call = site.enclosing<Call>();
  const Expr* argument = call ? argument_for(*call, facts) : nullptr;
  if (!argument) return {};
  const bool is_the_layer = last_name(imported_name(site, *call->callee)) == last_name(facts.layer);
  if (!is_the_layer && !keyword(*call, facts.parameter)) return {};

  if (MaybeFix fix = write_as_float(context, argument->span, is_the_layer)) return fix;
  return convert(Site(context, argument->span), "float");
}

}  // namespace scriptlint::rules::fixes
