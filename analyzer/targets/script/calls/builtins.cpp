#include "analyzer/targets/script/calls/builtins.h"

#include <algorithm>

#include "analyzer/targets/script/calls/calls.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/conditions.h"
#include "analyzer/targets/script/expressions/containers.h"
#include "analyzer/targets/script/expressions/operators.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/statements/assignments.h"
#include "analyzer/targets/script/statements/loops.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using torch::Feature;
using enum TypeKind;

/// A builtin that is an operator under another name.
struct OperatorBuiltin {
  std::string_view name;
  std::string_view operator_name;
  std::string_view special_method;
  /// A cast leaves a value of this kind as it is.
  TypeKind cast = Unknown;
  std::optional<Feature> feature;
};

constexpr OperatorBuiltin operator_builtins[] = {
    {"abs", "prim::abs"},
    {"all", "aten::all"},
    {"any", "aten::any", "", Unknown, Feature::AnyBuiltin},
    {"bin", "aten::bin"},
    {"bool", "aten::Bool", "__bool__", Bool},
    {"chr", "aten::chr"},
    {"complex", "aten::Complex", "__complex__", Complex},
    {"divmod", "aten::divmod"},
    {"float", "aten::Float", "__float__", Float},
    {"hash", "aten::hash"},
    {"hex", "aten::hex", "__hex__"},
    {"id", "prim::id"},
    {"int", "aten::Int", "__int__", Int},
    {"len", "aten::len", "__len__"},
    {"max", "prim::max"},
    {"min", "prim::min"},
    {"oct", "aten::oct", "__oct__"},
    {"ord", "aten::ord"},
    {"pow", "aten::pow", "", Unknown, Feature::PowBuiltin},
    {"round", "aten::round", "__round__"},
    {"sorted", "aten::sorted"},
    {"str", "aten::str", "__str__", Str},
    {"sum", "aten::sum", "", Unknown, Feature::SumBuiltin},
};

Value call_as_operator(Body& body, const OperatorBuiltin& builtin, const ast::Call& node) {
  const Call call = check_arguments(body, node);
  if (builtin.feature && !require(body, *builtin.feature, call.callee)) return unknown(node.span);
  const Data* only = call.arguments.size() == 1 ? &call.arguments[0].data : nullptr;
  if (builtin.cast != Unknown && only) {
    if (only->type.is(builtin.cast)) return *only;
    const bool is_sized = only->type.is(List) || only->type.is(Str) || only->type.is(Dict);
    if (only->type.is_unknown() || (builtin.cast == Bool && is_sized))
      return data(builtin.cast, node.span);
  }
  Data result = call_special(body, builtin.special_method, builtin.operator_name, call);
  if (builtin.cast != Unknown) result.type = Type(builtin.cast);
  if (builtin.name == "len") result.type = Type(Int);
  if (builtin.name == "round" && only && result.type.is(Float))
    result.origin = {Origin::Kind::Rounded, {}, node.span};
  return result;
}

void refuse_list(Body& body, const ast::Call& node, ArgumentList::Problem problem,
                 std::string_view name, Span culprit) {
  refuse(
      body, node.span,
      ArgumentList{std::string(node.callee->span.text()), problem, std::string(name), {}, culprit});
}

bool has_no_keywords(Body& body, const ast::Call& node) {
  for (const ast::Keyword& keyword : node.keywords) {
    if (!keyword.name.text.empty())
      refuse_list(body, node, ArgumentList::Problem::UnknownKeyword, keyword.name.text,
                  keyword.name.span);
  }
  return node.keywords.empty();
}

Value call_print(Body& body, const ast::Call& node, const Type* /*hint*/) {
  check_arguments(body, node);
  has_no_keywords(body, node);
  return Transient{NotAValue::What::PrintResult};
}

Value call_slice(Body& body, const ast::Call& node, const Type* /*hint*/) {
  check_arguments(body, node);
  has_no_keywords(body, node);
  return Transient{NotAValue::What::Slice};
}

/// `range` takes ints and converts nothing. The compiler ignores its keywords.
Value call_range(Body& body, const ast::Call& node, const Type* /*hint*/) {
  Call call = check_arguments(body, node);
  std::erase_if(call.arguments, [](const Passed& passed) { return !passed.keyword.text.empty(); });
  for (const Passed& passed : call.arguments) {
    const Data& bound = passed.data;
    if (is_subtype(bound.type, Type(Int))) continue;
    if (can_hold_none(bound.type) && without_none(bound.type).is(Int)) {
      refuse(body, node.span, OptionalValue{bound, OptionalValue::Use::Argument, "range"},
             cause_of(body, bound));
    } else {
      refuse(body, node.span,
             ArgumentType{"range", bound, {"stop", Type(Int)}, Type(Int), node.span},
             cause_of(body, bound));
    }
    break;
  }
  if (!call.is_open && call.arguments.empty())
    refuse_list(body, node, ArgumentList::Problem::Missing, "stop", {});
  if (call.arguments.size() > 3)
    refuse_list(body, node, ArgumentList::Problem::TooMany, "", call.arguments[3].data.span);
  return Iterator{data(Int, node.span)};
}

Value check_iterable(Body& body, const ast::Expr& node) {
  const auto* starred = node.as<ast::Starred>();
  if (!starred) return iterate(body, check_expression(body, node), node.span);
  // The compiler spreads nothing here, not even a tuple.
  const Data spread_value = check_data(body, *starred->value);
  if (!spread_value.type.is_unknown())
    refuse(body, node.span, ListSpread{spread_value, ListSpread::Form::Argument, node.span});
  return unknown(node.span);
}

Value call_zip(Body& body, const ast::Call& node, const Type* /*hint*/) {
  std::vector<Value> iterables;
  std::vector<Span> places;
  for (const ast::Expr* argument : node.arguments) {
    iterables.push_back(check_iterable(body, *argument));
    places.push_back(argument->span);
  }
  if (!iterables.empty()) return zip(body, iterables, places, node.span);
  refuse_list(body, node, ArgumentList::Problem::Missing, "iterable", {});
  return unknown(node.span);
}

Value call_enumerate(Body& body, const ast::Call& node, const Type* /*hint*/) {
  if (node.arguments.empty()) {
    refuse_list(body, node, ArgumentList::Problem::Missing, "iterable", {});
    return unknown(node.span);
  }
  const Value items = check_iterable(body, *node.arguments[0]);
  const Signature rest{.name = "enumerate", .parameters = {{"start", Type(Int), true}}};
  call_signatures(body, {{&rest, 1}}, check_arguments(body, node, 1));

  // The counter is no constant, even in an unrolled loop.
  const Data counter = data(Int, node.span);
  const Unrolled* unrolled = items.as<Unrolled>();
  const Value counters = unrolled
                             ? Value(Unrolled{std::vector<Value>(unrolled->items.size(), counter)})
                             : Iterator{counter};
  return zip(body, {counters, items}, {node.span, node.span}, node.span);
}

Value call_tuple(Body& body, const ast::Call& node, const Type* /*hint*/) {
  if (!has_arguments(body, node, 1, 1)) return unknown(node.span);
  const ast::Expr& argument = *node.arguments[0];
  const auto items = spread(body, check_expression(body, argument), argument.span,
                            ListSpread::Form::TupleCall, node.span);
  return items ? as_data(body, Unrolled{*items}, node.span) : unknown(node.span);
}

/// The items that a loop over this expression would give. Empty when they are not known.
std::optional<std::vector<Data>> items_in(Body& body, const Value& value, Span place) {
  const Value items = iterate(body, value, place);
  if (const Iterator* iterator = items.as<Iterator>()) return std::vector{iterator->element};
  const Unrolled* unrolled = items.as<Unrolled>();
  if (!unrolled) return std::nullopt;
  std::vector<Data> all;
  for (const Value& item : unrolled->items) all.push_back(as_data(body, item, place));
  return all;
}

Value call_list(Body& body, const ast::Call& node, const Type* hint) {
  if (!has_arguments(body, node, 0, 1)) return unknown(node.span);
  if (node.arguments.empty()) return make_list(body, {}, hint, node.span);
  const Value source = check_expression(body, *node.arguments[0]);
  if (const Data* whole = source.as<Data>(); whole && whole->type.is(List))
    return data(whole->type, node.span);
  const auto items = items_in(body, source, node.arguments[0]->span);
  return items ? make_list(body, *items, hint, node.span) : unknown(node.span);
}

Value call_dict(Body& body, const ast::Call& node, const Type* hint) {
  std::vector<Data> keys;
  std::vector<Data> values;
  if (!node.keywords.empty() && !require(body, Feature::DictKeywords, node.span))
    return unknown(node.span);
  const auto* empty_list = node.arguments.empty() ? nullptr : node.arguments[0]->as<ast::List>();
  if (!node.arguments.empty() && !(empty_list && empty_list->items.empty())) {
    const Span place = node.arguments[0]->span;
    const Value source = check_expression(
        body, *node.arguments[0], {.hint = node.arguments[0]->is<ast::Dict>() ? hint : nullptr});
    const Data* whole = source.as<Data>();
    const auto pairs =
        whole && whole->type.is(Dict)
            ? std::vector{data(Type::tuple({whole->type.parts()[0], whole->type.parts()[1]}),
                               place)}
            : items_in(body, source, place);
    if (!pairs) return unknown(node.span);
    for (const Data& pair : *pairs) {
      const bool is_pair =
          pair.type.is(List) || (pair.type.is(Tuple) && pair.type.parts().size() == 2);
      if (!is_pair && !pair.type.is_unknown()) refuse(body, place, InvalidUnpacking{pair, 2});
      if (!is_pair) return unknown(node.span);
      keys.push_back(data(pair.type.parts().front(), place));
      values.push_back(data(pair.type.parts().back(), place));
    }
  }
  for (const ast::Keyword& keyword : node.keywords) {
    if (keyword.name.text.empty()) return unknown(node.span);
    keys.push_back(data(Str, keyword.name.span));
    values.push_back(check_data(body, *keyword.value));
  }
  return make_dict(body, keys, values, hint, node.span);
}

Value call_getattr(Body& body, const ast::Call& node, const Type* /*hint*/) {
  if (!has_arguments(body, node, 2, 3)) return unknown(node.span);
  const ast::Expr& owner = *node.arguments[0];
  const Value object = check_expression(body, owner);
  const auto* name = node.arguments[1]->as<ast::StringLiteral>();
  if (!name) {
    refuse(body, node.span, NeedsConstant{NeedsConstant::What::AttributeName, "getattr"});
    return unknown(node.span);
  }
  if (node.arguments.size() == 3) {
    const bool is_supported = require(body, Feature::GetattrDefault, node.span);
    const std::optional<bool> has =
        is_supported ? has_attribute(body, object, owner.span, name->value) : std::nullopt;
    if (!has) return unknown(node.span);
    if (!*has) return check_data(body, *node.arguments[2]);
  }
  return get_attribute(body, object, owner.span, name->value, node.span);
}

Value call_hasattr(Body& body, const ast::Call& node, const Type* /*hint*/) {
  return value_of(check_hasattr(body, node), node.span);
}

Value call_isinstance(Body& body, const ast::Call& node, const Type* /*hint*/) {
  return value_of(check_isinstance(body, node), node.span);
}

/// `torch.jit.annotate` types an empty container or a None, and leaves any other value's type.
Value call_annotate(Body& body, const ast::Call& node, const Type* /*hint*/) {
  if (!has_arguments(body, node, 2, 2)) return unknown(node.span);
  const Type declared = resolve_annotation(body, body.source, *node.arguments[0]);
  const Data value = check_data(body, *node.arguments[1], &declared);
  const Type converted = convert(value.type, declared, body.conversions());
  if (!is_subtype(converted, declared)) {
    refuse(body, node.span,
           AnnotationMismatch{AnnotationMismatch::Place::Variable, declared, value,
                              node.arguments[0]->span});
    return data(declared, node.span);
  }
  return data(
      converted.is(None) || converted.is_unknown() || declared.is_unknown() || declared.is(Any)
          ? declared
          : converted,
      node.span);
}

Value call_tolist(Body& body, const ast::Call& node, const Type* hint) {
  const Type* element = hint;
  while (element && element->is(List)) element = &element->element();
  const Type elements = Type::union_of({Type(Scalar), Type(Bool)});
  if (element && is_subtype(*element, elements)) return data(*hint, node.span);
  refuse(body, node.span, UntypedToList{});
  return unknown(node.span);
}

Data call_later(Body& body, const ast::Call& node) {
  if (node.arguments.empty()) {
    refuse_list(body, node, ArgumentList::Problem::Missing, "func", {});
    return unknown(node.span);
  }
  note_use(body, Use::Kind::Fork, node.span);
  const Value function = check_expression(body, *node.arguments[0]);
  Call call = check_arguments(body, node, 1);
  call.label = node.arguments[0]->span.text();
  if (function.as<Builtin>()) {
    doubt(body, "forking a builtin is not modelled", node.span);
    return unknown(node.span);
  }
  return as_data(body, call_value(body, function, call), node.span);
}

Value call_fork(Body& body, const ast::Call& node, const Type* /*hint*/) {
  return data(Type::future(call_later(body, node).type), node.span);
}

Value call_awaitable(Body& body, const ast::Call& node, const Type* /*hint*/) {
  return data(Type::await(call_later(body, node).type), node.span);
}

struct SpecialForm {
  std::string_view name;
  Value (*call)(Body&, const ast::Call&, const Type* hint);
  /// The library's name for it, when it is not one of Python's builtins.
  std::string_view dotted_name;
};

constexpr SpecialForm special_forms[] = {
    {"dict", call_dict},
    {"enumerate", call_enumerate},
    {"getattr", call_getattr},
    {"hasattr", call_hasattr},
    {"isinstance", call_isinstance},
    {"list", call_list},
    {"print", call_print},
    {"range", call_range},
    {"tuple", call_tuple},
    {"zip", call_zip},
    {"annotate", call_annotate, "torch.jit.annotate"},
    {"awaitable", call_awaitable, "torch.jit._awaitable"},
    {"fork", call_fork, "torch.jit.fork"},
    {"fork", call_fork, "torch.jit._fork"},
    {"isinstance", call_isinstance, "torch.jit.isinstance"},
    {"slice", call_slice, "builtins.slice"},
    {"tolist", call_tolist, "torch.Tensor.tolist"},
};

}  // namespace

std::optional<Builtin> find_builtin(std::string_view name) {
  const auto* form = std::ranges::find(special_forms, name, &SpecialForm::name);
  const bool is_form = form != std::end(special_forms) && form->dotted_name.empty();
  const bool is_operator = std::ranges::count(operator_builtins, name, &OperatorBuiltin::name) > 0;
  return is_form || is_operator ? std::optional(Builtin{name}) : std::nullopt;
}

std::optional<Builtin> find_library_builtin(std::string_view dotted_name) {
  const auto* form = std::ranges::find(special_forms, dotted_name, &SpecialForm::dotted_name);
  return form == std::end(special_forms) ? std::nullopt : std::optional(Builtin{form->name});
}

Value call_builtin(Body& body, std::string_view name, const ast::Call& node, const Type* hint) {
  const auto* form = std::ranges::find(special_forms, name, &SpecialForm::name);
  if (form != std::end(special_forms)) return form->call(body, node, hint);
  return call_as_operator(body, *std::ranges::find(operator_builtins, name, &OperatorBuiltin::name),
                          node);
}

bool has_arguments(Body& body, const ast::Call& node, size_t least, size_t most) {
  if (node.arguments.size() < least) {
    refuse_list(body, node, ArgumentList::Problem::Missing, "", {});
  } else if (node.arguments.size() > most) {
    refuse_list(body, node, ArgumentList::Problem::TooMany, "", node.arguments[most]->span);
  } else {
    return has_no_keywords(body, node);
  }
  return false;
}

}  // namespace scriptlint::script
