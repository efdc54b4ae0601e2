#include "analyzer/types/relations.h"

#include <algorithm>

namespace scriptlint {
namespace {

using enum TypeKind;

bool is_number(const Type& type) { return type.is(Int) || type.is(Float) || type.is(Complex); }

/// Operators and bare annotations name whole families of types.
bool is_in_family(const Type& type, const std::string& family) {
  if (family == "list") return type.is(List);
  if (family == "tuple") return type.is(Tuple);
  if (family == "AnyEnumType") return type.is(Enum);
  if (family == "AnyClassType") return type.is(Class) || type.is(Module);
  return false;
}

bool holds_every_number(const Type& type) {
  return is_subtype(Type(Int), type) && is_subtype(Type(Float), type) &&
         is_subtype(Type(Complex), type);
}

std::optional<Type> unify_tuples(const Type& first, const Type& second, bool allow_union) {
  if (first.parts().size() != second.parts().size()) return std::nullopt;
  std::vector<Type> items;
  for (size_t i = 0; i < first.parts().size(); ++i) {
    const Type& left = first.parts()[i];
    const Type& right = second.parts()[i];
    const std::optional<Type> item = allow_union ? unify_or_union(left, right) : unify(left, right);
    if (!item) return std::nullopt;
    items.push_back(*item);
  }
  return Type::tuple(std::move(items));
}

std::optional<Type> join(const Type& first, const Type& second, bool allow_union) {
  if (first.is_unknown() || second.is_unknown()) return Type();
  const bool is_partly_unknown = first.contains(Unknown) || second.contains(Unknown);
  if (is_partly_unknown && first.is(Tuple) && second.is(Tuple)) {
    return unify_tuples(first, second, allow_union);
  }
  if (is_partly_unknown && may_be_equal(first, second)) {
    return first.contains(Unknown) ? first : second;
  }
  if (is_subtype(first, second)) return second;
  if (is_subtype(second, first)) return first;
  if (first.is(None)) return Type::optional(second);
  if (second.is(None)) return Type::optional(first);
  if (first.is(Optional) || second.is(Optional)) {
    const std::optional<Type> element =
        first.is(Optional) ? unify(first.element(), second) : unify(second.element(), first);
    if (element) return Type::optional(*element);
  }
  if (first.is(Tuple) && second.is(Tuple)) return unify_tuples(first, second, allow_union);
  return std::nullopt;
}

Type convert_tuple(const Type& tuple, const Type& target, Conversions conversions) {
  if (target.is(List)) {
    const bool all_fit = std::ranges::all_of(
        tuple.parts(), [&](const Type& item) { return is_subtype(item, target.element()); });
    return all_fit ? target : tuple;
  }
  if (!target.is(Tuple) || target.parts().size() != tuple.parts().size() ||
      is_subtype(tuple, target)) {
    return tuple;
  }
  std::vector<Type> items;
  for (size_t i = 0; i < tuple.parts().size(); ++i) {
    items.push_back(convert(tuple.parts()[i], target.parts()[i], conversions));
  }
  return Type::tuple(std::move(items));
}

}  // namespace

bool is_subtype(const Type& type, const Type& of) {
  if (type.is_unknown() || of.is_unknown() || of.is(Any)) return true;
  if (type.is(Union)) {
    return std::ranges::all_of(type.parts(),
                               [&](const Type& member) { return is_subtype(member, of); });
  }
  if (type.is(Optional)) return is_subtype(Type(None), of) && is_subtype(type.element(), of);

  switch (of.kind()) {
    case Optional:
      return type.is(None) || is_subtype(type, of.element());
    case Union:
      return (type.is(Scalar) && holds_every_number(of)) ||
             std::ranges::any_of(of.parts(),
                                 [&](const Type& member) { return is_subtype(type, member); });
    case Scalar:
      return type.is(Scalar) || is_number(type);
    case Tuple:
      return type.is(Tuple) && std::ranges::equal(type.parts(), of.parts(), is_subtype) &&
             (of.fields().empty() || std::ranges::equal(type.fields(), of.fields()));
    case List:
    case Dict:
      return type.is(of.kind()) && std::ranges::equal(type.parts(), of.parts(), may_be_equal);
    case Future:
    case Await:
      return type.is(of.kind()) && is_subtype(type.element(), of.element());
    case Interface:
      // Whether the methods fit is for the checker to say, which knows them.
      return type.is(Class) || type.is(Module) || type.is(Interface);
    case Opaque:
      return type == of || is_in_family(type, of.name());
    default:
      return type == of;
  }
}

bool may_be_equal(const Type& first, const Type& second) {
  return is_subtype(first, second) && is_subtype(second, first);
}

std::optional<Type> unify(const Type& first, const Type& second) {
  return join(first, second, false);
}

Type unify_or_union(const Type& first, const Type& second) {
  const std::optional<Type> joined = join(first, second, true);
  return joined ? *joined : Type::union_of({first, second});
}

std::optional<Type> unify_all(std::span<const Type> types) {
  if (types.empty()) return std::nullopt;
  std::optional<Type> joined = types.front();
  for (const Type& type : types.subspan(1)) {
    if (joined) joined = unify(*joined, type);
  }
  return joined;
}

bool can_hold_none(const Type& type) {
  return type.is(Optional) || (type.is(Union) && is_subtype(Type(None), type));
}

Type without_none(const Type& type) {
  if (type.is(Optional)) return type.element();
  if (!type.is(Union)) return type;
  std::vector<Type> members(type.parts().begin(), type.parts().end());
  std::erase(members, Type(None));
  return Type::union_of(members);
}

bool is_valid_dict_key(const Type& type) {
  return is_number(type) || type.is(Bool) || type.is(Str) || type.is(Tensor) || type.is(Device) ||
         type.is(Any) || type.is_unknown();
}

Type convert(const Type& type, const Type& target, Conversions conversions) {
  if (target.is(Optional) && !type.is(Optional) && !type.is(None)) {
    return convert(type, target.element(), conversions);
  }
  if (type.is(Tuple)) return convert_tuple(type, target, conversions);
  if (conversions.wider_dict_values && type.is(Dict) && target.is(Dict) &&
      std::ranges::equal(type.parts(), target.parts(), is_subtype))
    return target;
  if (!conversions.implicit) return type;

  if (type.is(Tensor) && (is_number(target) || target.is(Scalar))) return target;
  if (type.is(Scalar) && is_number(target)) return target;
  if (type.is(Bool) && conversions.bool_as_number) {
    if (target.is(Float)) return target;
    if (target.is(Int) || target.is(Scalar)) return Type(Int);
  }
  if (type.is(Str) && target.is(Device)) return target;
  return type;
}

}  // namespace scriptlint
