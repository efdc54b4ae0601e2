#include "rules/causes.h"

#include <fmt/core.h>

#include "analyzer/types/relations.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using script::Typed;
using Kind = script::Origin::Kind;

std::vector<Note> why_attribute_typed(const Typed& value) {
  const script::Origin& origin = value.origin;
  const std::string attribute = fmt::format("`{}`", origin.name);
  if (value.type.is(TypeKind::None) &&
      origin.span.text().find("Optional[") != std::string_view::npos) {
    return {{fmt::format(
                 "{} is None, because the compiler does not see an annotation inside `__init__`",
                 attribute),
             origin.span}};
  }
  // Only a declaration makes an attribute Optional, whatever its value.
  if (value.type.is(TypeKind::Optional)) return {note_at(origin.span, attribute + " is set here")};
  if (!origin.value || origin.span.contains(origin.value)) {
    return {note_at(origin.span,
                    fmt::format("{} is set here, so it is {}", attribute, a_type(value.type)))};
  }
  return {
      note_at(origin.span, attribute + " is set here"),
      {fmt::format("its value comes from here, so it is {}", a_type(value.type)), origin.value}};
}

std::string how_to_make_float(const Typed& value) {
  const script::Origin& origin = value.origin;
  std::string advice = fmt::format("write `float({})`", code(value.span));
  if (is_digits(value.span.text())) {
    advice = fmt::format("write `{}.0`", value.span.text());
  } else if (origin.kind == Kind::Literal && is_digits(origin.span.text())) {
    advice = fmt::format("write `{0}.0` in place of `{0}`", origin.span.text());
  } else if (origin.kind == Kind::Attribute && is_digits(origin.value.text())) {
    advice =
        fmt::format("give `{}` the value `{}.0`, or {}", origin.name, origin.value.text(), advice);
  }
  return advice + ": TorchScript never turns an int into a float";
}

bool is_number(const Type& type) {
  return type.is(TypeKind::Int) || type.is(TypeKind::Float) || type.is(TypeKind::Bool) ||
         type.is(TypeKind::Scalar);
}

}  // namespace

std::vector<Note> why_typed(const Typed& value) {
  const script::Origin& origin = value.origin;
  const Span elsewhere = value.span.contains(origin.span) ? Span{} : origin.span;
  switch (origin.kind) {
    case Kind::Unstated:
      if (value.type.is(TypeKind::Float) &&
          value.span.text().find("**") != std::string_view::npos) {
        return {{"in TorchScript `**` gives a float, even on ints", {}}};
      }
      return {};
    case Kind::UnannotatedParameter:
      return {{fmt::format("`{}` has no annotation, so it is a Tensor{}", origin.name,
                           origin.value ? " whatever its default" : ""),
               origin.span}};
    case Kind::AnnotatedParameter:
      return {note_at(origin.span, fmt::format("`{}` is declared here", origin.name))};
    case Kind::Attribute:
      return why_attribute_typed(value);
    case Kind::ReturnsNone:
      return {{origin.span.text().starts_with("def ")
                   ? fmt::format("`{}` can end without a `return`, which gives None", origin.name)
                   : fmt::format("`{}` returns None on this path", origin.name),
               origin.span}};
    case Kind::Literal:
      return {note_at(elsewhere, origin.span.text() == "None" ? "the None comes from here"
                                                              : "its type comes from here")};
    case Kind::EmptyContainer:
      return {{value.type.is(TypeKind::Dict)
                   ? "an empty dict with no annotation is a Dict[str, Tensor]"
                   : "an empty list with no annotation is a List[Tensor]",
               elsewhere}};
    case Kind::Shape:
      return {{"in TorchScript a shape is a List[int], not a tuple", elsewhere}};
    case Kind::Dtype:
      return {{"in TorchScript a dtype is an int", elsewhere}};
    case Kind::Rounded:
      return {{"in TorchScript `round` gives a float", elsewhere}};
  }
  return {};
}

std::string but_it_is(const Typed& value) {
  const std::string_view text = code(value.span, "");
  const bool is_literal = value.origin.kind == Kind::Literal && value.origin.span == value.span;
  if (text.empty() || text == "None" || is_literal) return "not " + a_type(value.type);
  return fmt::format("but `{}` is {}", text, a_type(value.type));
}

bool is_tensor_by_default(const Typed& value) {
  return value.origin.kind == Kind::UnannotatedParameter && value.type.is(TypeKind::Tensor);
}

std::string how_to_annotate(const Typed& value, std::string_view annotation) {
  const bool may_be_none =
      value.origin.value.text() == "None" && !annotation.starts_with("Optional");
  return may_be_none
             ? fmt::format("annotate the parameter: `{}: Optional[{}]`", value.origin.name,
                           annotation)
             : fmt::format("annotate the parameter: `{}: {}`", value.origin.name, annotation);
}

std::string how_to_convert(const Typed& value, const Type& wanted) {
  const Type target = without_none(wanted);
  const Type& type = value.type;
  const std::string_view text = code(value.span);
  if (target.contains(TypeKind::Unknown) || target.contains(TypeKind::Variable)) return "";

  if (is_tensor_by_default(value) && !target.is(TypeKind::Tensor)) {
    return how_to_annotate(value, target.is(TypeKind::Scalar) ? "float" : target.str());
  }
  if (value.origin.kind == Kind::EmptyContainer && type.kind() == target.kind()) {
    return fmt::format("annotate it where it is made: `{}: {} = {}`",
                       value.span == value.origin.span ? "items" : code(value.span, "items"),
                       target.str(), code(value.origin.span));
  }
  if (without_none(type).contains(TypeKind::Any) && !target.contains(TypeKind::Any)) {
    return "declare its precise type in place of `Any`, or narrow a local variable with "
           "`isinstance`";
  }
  if (type.is(TypeKind::Union)) {
    return "declare it with one type, or narrow a local variable with `isinstance`";
  }
  if (type.is(TypeKind::Optional) && !can_hold_none(wanted) && is_subtype(type.element(), target)) {
    return fmt::format("rule out None first: `assert {} is not None`", text);
  }
  if (target.is(TypeKind::Float) && type.is(TypeKind::Int)) return how_to_make_float(value);
  if (type.is(TypeKind::Bool) && value.span.text().find(" or ") != std::string_view::npos) {
    return "in TorchScript `or` gives a bool: use a conditional expression, as in `a if a != 0 "
           "else b`";
  }
  if (is_number(target) && (is_number(type) || type.is(TypeKind::Tensor))) {
    return fmt::format("convert it: `{}({})`", target.is(TypeKind::Scalar) ? "float" : target.str(),
                       text);
  }
  if (target.is(TypeKind::Tensor)) {
    if (is_number(type) || (type.is(TypeKind::List) && is_number(type.element()))) {
      return fmt::format("make it a Tensor: `torch.tensor({})`", text);
    }
    if (type == Type::list(target)) return fmt::format("join the items: `torch.stack({})`", text);
  }
  if (target.is(TypeKind::List)) {
    if (type == target.element()) return fmt::format("put it in a list: `[{}]`", text);
    if (target.element() == Type::optional(type)) {
      return fmt::format("put it in a list: `torch.jit.annotate({}, [{}])`", target.str(), text);
    }
    const bool has_items = type.is(TypeKind::List) || type.is(TypeKind::Tuple);
    if (has_items && is_number(target.element())) {
      return fmt::format("convert each item: `[{}(item) for item in {}]`", target.element().str(),
                         code(value.span, "items"));
    }
  }
  if (target.is(TypeKind::Tuple) && type.is(TypeKind::List)) {
    return fmt::format("build the tuple item by item: `({0}[0], {0}[1])`",
                       code(value.span, "items"));
  }
  if (target.is(TypeKind::Str)) return fmt::format("convert it: `str({})`", text);
  return "";
}

std::string how_to_convert(const Typed& value, const Type& wanted, std::string otherwise) {
  std::string help = how_to_convert(value, wanted);
  return help.empty() ? std::move(otherwise) : std::move(help);
}

}  // namespace scriptlint::rules
