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

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

MaybeFix write_instead(Patch& patch, const Expr& old, const std::string& text, bool is_safe) {
  return patch.replace(old.span, text)
      .finish(text.size() <= 40 ? fmt::format("write `{}`", text) : "write it with what compiles",
              is_safe);
}

/// `torch.from_numpy(np.array(items).astype(np.float32))`.
MaybeFix tensor_from_array(const Site& site, const Call& call) {
  if (!has_arguments(call, 1)) return {};
  const auto* array = call.arguments[0]->as<Call>();
  const Expr* dtype = nullptr;
  if (array && called_name(*array) == "astype" && has_arguments(*array, 1) &&
      array->callee->is<Attribute>()) {
    dtype = array->arguments[0];
    array = array->callee->to<Attribute>().value->as<Call>();
  }
  array = call_to(site, array, "numpy.array");
  if (!array || array->arguments.size() != 1) return {};
  if (const Keyword* named = keyword(*array, "dtype"); named && !dtype) dtype = named->value;
  const std::string kind = dtype ? imported_name(site, *dtype) : "";
  if (!is_among(last_name(kind), "float16 float32 float64 int32 int64 uint8")) return {};
  Patch patch(site);
  return write_instead(
      patch, call,
      fmt::format("{}({}, dtype={})", patch.name("torch.tensor"), array->arguments[0]->span.text(),
                  patch.name(fmt::format("torch.{}", last_name(kind)))),
      !literal_type(*array->arguments[0]).is_unknown() || array->arguments[0]->is<List>());
}

MaybeFix replace_arange(const Site& site, const Call& call) {
  Patch patch(site);
  if (const auto* loop = as<For>(site.statement()); loop && loop->iterable == &call) {
    return write_instead(patch, *call.callee, patch.builtin("range"), false);
  }
  const Call* outer = site.call_taking(&call);
  const std::string maker = outer ? imported_name(site, *outer->callee) : "";
  if ((maker != "torch.Tensor" && maker != "torch.FloatTensor") || !has_arguments(*outer, 1) ||
      !call.keywords.empty() || call.arguments.empty()) {
    return {};
  }
  const Span bounds = call.arguments.front()->span.through(call.arguments.back()->span);
  return write_instead(patch, *outer,
                       fmt::format("{}({}, dtype={})", patch.name("torch.arange"), bounds.text(),
                                   patch.name("torch.float32")),
                       false);
}

MaybeFix write_product(Patch& patch, const Call& call, const Expr& sizes) {
  return write_instead(patch, call,
                       fmt::format("{}({}({}).prod())", patch.builtin("int"),
                                   patch.name("torch.tensor"), sizes.span.text()),
                       false);
}

MaybeFix replace_product(const Site& site, const Call& call) {
  if (!has_arguments(call, 1)) return {};
  Patch patch(site);
  const Expr& sizes = *call.arguments[0];
  if (is_shape(sizes) && !sizes.is<Subscript>()) {
    const Expr& member = sizes.is<Call>() ? *sizes.to<Call>().callee : sizes;
    return write_instead(patch, call, as_operand(*member.to<Attribute>().value) + ".numel()",
                         false);
  }
  if (!is_shape(sizes) && self_attribute(sizes).empty()) return {};
  return write_product(patch, call, sizes);
}

/// Works out in `__init__` a value that does not depend on the inputs.
MaybeFix keep_in_attribute(const Site& site, const Expr& value, const std::string& name) {
  if (!site.parameter("self")) return {};
  return Patch(site)
      .keep_in_init(name, value.span.text(), false)
      .replace(value.span, "self." + name)
      .unsafe("work it out in `__init__`");
}

MaybeFix replace_lambda(const Site& site, const Lambda& lambda) {
  Patch patch(site);
  const Call* mapping = site.call_taking(&lambda);
  if (mapping && dotted_name(*mapping->callee) == "map" && has_arguments(*mapping, 2) &&
      lambda.parameters.size() == 1 && is_free(site, "map")) {
    const Call* consumer = site.call_taking(mapping);
    const std::string list =
        fmt::format("[{} for {} in {}]", lambda.body->span.text(), lambda.parameters[0].name.text,
                    as_operand(*mapping->arguments[1]));
    const std::string name = consumer ? dotted_name(*consumer->callee) : "";
    return write_instead(patch, name == "list" ? *consumer : *mapping, list,
                         name == "list" || name == "tuple" || name == "sum");
  }
  const auto uses = calls_through(site, lambda);
  if (!uses || !uses->alias) return {};
  for (const Call* call : uses->calls) {
    const std::optional<std::string> text = inlined(*lambda.body, lambda.parameters, *call);
    if (!text) return {};
    const bool is_bare = lambda.body->is<Call>() || !Site(site.context, call->span).parent_of(call);
    patch.replace(call->span, is_bare ? *text : fmt::format("({})", *text));
  }
  return patch.remove_statement(*uses->alias).unsafe("write the lambda out where it is called");
}

}  // namespace

MaybeFix rewrite_call(const script::UnsupportedFunction& facts, const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  if (!call) return {};
  const std::string_view name = facts.name;
  if (name == "torch.from_numpy") return tensor_from_array(site, *call);
  if (name == "numpy.arange") return replace_arange(site, *call);
  if (name == "numpy.prod" || name == "math.prod") return replace_product(site, *call);
  if (name == "torch.cuda.is_available") return keep_in_attribute(site, *call, "is_cuda_available");
  if (const auto* limit = as<Attribute>(site.parent_of(call));
      limit && name == "torch.finfo" && has_arguments(*call, 1)) {
    const std::string dtype = imported_name(site, *call->arguments[0]);
    if (dtype.empty()) return {};
    return keep_in_attribute(site, *limit,
                             fmt::format("{}_{}", last_name(dtype), limit->name.text));
  }

  Patch patch(site);
  if (name == "math.log2" && has_arguments(*call, 1)) {
    return write_instead(
        patch, *call,
        fmt::format("{}({}, 2)", patch.name("math.log"), call->arguments[0]->span.text()), false);
  }
  if (name == "builtins.reversed" && has_arguments(*call, 1) && facts.arguments.size() == 1 &&
      facts.arguments[0].is(TypeKind::List)) {
    return write_instead(patch, *call, as_operand(*call->arguments[0]) + "[::-1]", false);
  }
  if (name == "itertools.repeat" && has_arguments(*call, 2) && as<Starred>(site.parent_of(call))) {
    return write_instead(
        patch, *call,
        fmt::format("[{}] * {}", call->arguments[0]->span.text(), as_term(*call->arguments[1])),
        false);
  }
  if (name == "builtins.repr" && as<Raise>(site.statement())) {
    return write_instead(patch, *call->callee, patch.builtin("str"), false);
  }
  if (name.starts_with("torch.nn.") && last_name(name) == "Parameter" &&
      call->arguments.size() == 1 && site.parent_of(call)) {
    const Keyword* flag = keyword(*call, "requires_grad");
    if (!flag || !flag->value->is<BoolLiteral>() || flag->value->to<BoolLiteral>().value) return {};
    return write_instead(patch, *call, as_operand(*call->arguments[0]) + ".detach()", true);
  }
  if (name.starts_with("torch.nn.") && last_name(name) == "data_parallel" &&
      call->arguments.size() >= 2 && !has_star(call->arguments) &&
      !keyword(*call, "module_kwargs")) {
    const auto* several = call->arguments[1]->as<Tuple>();
    if (several && several->items.empty()) return {};
    const Span inputs = several ? several->items.front()->span.through(several->items.back()->span)
                                : call->arguments[1]->span;
    return write_instead(
        patch, *call, fmt::format("{}({})", as_operand(*call->arguments[0]), inputs.text()), false);
  }
  return {};
}

MaybeFix rewrite_use_as_value(const Context& context) {
  const Site site(context, context.span);
  const Expr* value = site.expression();
  if (!value) return {};
  Patch patch(site);
  const Call* taker = site.call_taking(value);
  if (call_to(site, taker, "typing.cast") && has_arguments(*taker, 2)) {
    return write_instead(patch, *taker, as_operand(*taker->arguments[1]), true);
  }
  if (taker && called_name(*taker) == "type" && taker->callee->is<Attribute>() &&
      has_arguments(*taker, 1)) {
    const std::string type = imported_name(site, *value);
    const std::string_view kind = last_name(type);
    if (!type.starts_with("torch.") ||
        !is_among(kind, "FloatTensor DoubleTensor HalfTensor LongTensor IntTensor ByteTensor")) {
      return {};
    }
    // Such a class names a device too.
    const std::string cast = snake_case(kind.substr(0, kind.find("Tensor")));
    return patch
        .replace(taker->callee->to<Attribute>().name.span.through(taker->span),
                 fmt::format("{}().{}()", cast, type.starts_with("torch.cuda.") ? "cuda" : "cpu"))
        .finish(fmt::format("write `.{}()`", cast), !type.starts_with("torch.sparse"));
  }
  if (const auto* compare = as<Compare>(site.parent_of(value));
      compare && compare->ops.size() == 1) {
    const auto* query = compare->operands[0]->as<Call>();
    const CompareOp op = compare->ops[0];
    const bool is_same = op == CompareOp::Is || op == CompareOp::Eq;
    if (!query || dotted_name(*query->callee) != "type" || value->span.text() == "range" ||
        !has_arguments(*query, 1) ||
        (!is_same && op != CompareOp::IsNot && op != CompareOp::NotEq)) {
      return {};
    }
    return write_instead(
        patch, *compare,
        fmt::format("{}{}({}, {})", is_same ? "" : "not ", patch.builtin("isinstance"),
                    query->arguments[0]->span.text(), value->span.text()),
        false);
  }
  if (value->is<Call>() && dotted_name(*value->to<Call>().callee) == "range" &&
      !(taker && dotted_name(*taker->callee) == "list")) {
    if (taker && dotted_name(*taker->callee) == "tuple") {
      // Python joins a tuple with no list.
      if (const auto* sum = as<Binary>(site.parent_of(taker))) {
        const Expr& other = *(sum->left == taker ? sum->right : sum->left);
        if (!other.is<Tuple>() || site.parent_of(sum)) return {};
        patch.replace(other.span, patch.listed(other));
      }
      return write_instead(patch, *taker->callee, patch.builtin("list"), false);
    }
    return patch.wrap(value->span, "list").unsafe("make it a list");
  }
  return {};
}

MaybeFix rewrite_syntax(const script::UnsupportedSyntax& facts, const Context& context) {
  using Construct = script::UnsupportedSyntax::Construct;
  const Site site(context, context.span);
  if (const auto* lambda = site.enclosing<Lambda>();
      lambda && facts.construct == Construct::Lambda) {
    return replace_lambda(site, *lambda);
  }
  const auto* update = as<AugAssign>(site.statement());
  if (!update || !is_pure(*update->target) ||
      (facts.construct != Construct::FloorDivideAssign &&
       facts.construct != Construct::MatMulAssign)) {
    return {};
  }
  return Patch(site)
      .replace(update->span, fmt::format("{0} = {0} {1} {2}", update->target->span.text(),
                                         spelling(update->op), as_term(*update->value)))
      .unsafe("write the assignment out");
}

MaybeFix rewrite_keyword(const script::ArgumentList& facts, const Context& context) {
  const Site site(context, facts.culprit);
  const auto* call = site.enclosing<Call>();
  const Keyword* given = call ? keyword(*call, facts.name) : nullptr;
  if (facts.problem != script::ArgumentList::Problem::UnknownKeyword || !given) return {};
  Patch patch(site);
  if (facts.name == "split_size_or_sections" && given == call->keywords.data() &&
      call->arguments.size() == 1 && call_to(site, call, "torch.split")) {
    return patch.replace(given->span, std::string(given->value->span.text()))
        .safe("give the size by position");
  }
  const auto* flag = given->value->as<BoolLiteral>();
  if (facts.name != "as_tuple" || !flag || facts.signature.name != "aten::nonzero") return {};
  patch.remove_item(given->span);
  if (!flag->value) return patch.safe("remove `as_tuple=False`, which is the default");
  // The compiler takes the result for a list, which as an index means something else.
  if (!as<Subscript>(site.parent_of(call)) &&
      !(as<Assign>(site.statement()) && site.statement()->to<Assign>().targets[0]->is<Tuple>())) {
    return {};
  }
  const auto* item = as<Subscript>(site.parent_of(call));
  if (item && item->value != call) return {};
  return patch.after(call->span, ".unbind(1)").unsafe("split the result with `.unbind(1)`");
}

MaybeFix compare_as_text(const script::OperandTypes& facts, const Context& context) {
  // An option that takes a number or a word, such as `padding`.
  if ((facts.op != "==" && facts.op != "!=") || facts.operands.size() != 2 ||
      !facts.operands[0].type.is(TypeKind::Int) ||
      facts.operands[0].origin.kind != script::Origin::Kind::Attribute) {
    return {};
  }
  const auto* word = as<StringLiteral>(Site(context, facts.operands[1].span).expression());
  const Site option(context, facts.operands[0].span);
  if (!word || is_digits(word->value) || !option.expression()) return {};
  return Patch(option).wrap(option.span, "str").unsafe("compare it as text");
}

MaybeFix multiply_sizes(const script::UnknownMember& facts, const Context& context) {
  const Site site(context, facts.object.span);
  const Call* call = site.call_of(site.parent_of(site.expression()));
  if (!call || facts.name != "numel" || facts.object.type != Type::list(Type(TypeKind::Int)))
    return {};
  const Call* copy = call_to(site, site.expression(), "torch.Size");
  Patch patch(site);
  return write_product(patch, *call,
                       copy && has_arguments(*copy, 1) ? *copy->arguments[0] : *site.expression());
}

MaybeFix drop_round_trip(const Context& context) {
  const Site site(context, context.span);
  const auto* call = site.enclosing<Call>();
  const auto* member = call ? call->callee->as<Attribute>() : nullptr;
  const Call* made = member ? call_to(site, member->value, "torch.tensor") : nullptr;
  if (!made || !has_arguments(*made, 1) || !is_shape(*made->arguments[0])) return {};
  Patch patch(site);
  return write_instead(
      patch, *call, fmt::format("{}({})", patch.builtin("list"), made->arguments[0]->span.text()),
      true);
}

MaybeFix qualify_constant(const Context& context) {
  const Site site(context, context.span);
  const std::string name =
      as<Name>(site.expression()) ? imported_name(site, *site.expression()) : "";
  if (!name.starts_with("math.") && name != "numpy.pi" && name != "numpy.inf") return {};
  Patch patch(site);
  return write_instead(patch, *site.expression(),
                       fmt::format("{}.{}", patch.name("math"), last_name(name)), true);
}

}  // namespace scriptlint::rules::fixes
