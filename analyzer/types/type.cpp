#include "analyzer/types/type.h"

#include <algorithm>

#include "analyzer/types/relations.h"

namespace scriptlint {

struct Type::Details {
  std::vector<Type> parts;
  std::string name;
  std::vector<std::string> fields;
  const void* identity = nullptr;
  /// A bit for each kind among the parts, at any depth.
  uint32_t kinds = 0;
  size_t size = 1;
};

namespace {

uint32_t bit(TypeKind kind) { return 1U << static_cast<unsigned>(kind); }

std::string subscripted(const std::string& base, std::span<const Type> parts) {
  std::string text;
  for (const Type& part : parts) text += (text.empty() ? "" : ", ") + part.str();
  return base + "[" + (text.empty() ? "()" : text) + "]";
}

/// Adds `type` to a Union's members, unless one of them already covers it.
void add_member(std::vector<Type>& members, const Type& type) {
  if (type.is(TypeKind::Union) || type.is(TypeKind::Optional)) {
    for (const Type& part : type.parts()) add_member(members, part);
    if (type.is(TypeKind::Optional)) add_member(members, Type(TypeKind::None));
    return;
  }
  if (std::ranges::any_of(members, [&](const Type& member) { return is_subtype(type, member); })) {
    return;
  }
  std::erase_if(members, [&](const Type& member) { return is_subtype(member, type); });
  members.push_back(type);
}

}  // namespace

Type::Type(TypeKind kind, Details details) : kind_(kind) {
  for (const Type& part : details.parts) {
    details.kinds |= bit(part.kind_) | (part.details_ ? part.details_->kinds : 0);
    details.size += part.size();
  }
  details_ = std::make_shared<const Details>(std::move(details));
}

Type Type::list(Type element) { return {TypeKind::List, {.parts = {std::move(element)}}}; }

Type Type::tuple(std::vector<Type> elements) {
  return {TypeKind::Tuple, {.parts = std::move(elements)}};
}

Type Type::named_tuple(std::string name, std::vector<std::string> fields,
                       std::vector<Type> elements) {
  return {TypeKind::Tuple,
          {.parts = std::move(elements), .name = std::move(name), .fields = std::move(fields)}};
}

Type Type::dict(Type key, Type value) {
  return {TypeKind::Dict, {.parts = {std::move(key), std::move(value)}}};
}

Type Type::optional(Type element) {
  if (element.is(TypeKind::Optional) || element.is(TypeKind::None)) return element;
  if (element.is(TypeKind::Union)) return union_of({element, Type(TypeKind::None)});
  return {TypeKind::Optional, {.parts = {std::move(element)}}};
}

Type Type::union_of(const std::vector<Type>& members) {
  std::vector<Type> distinct;
  for (const Type& member : members) {
    if (member.contains(TypeKind::Unknown)) return {};
    add_member(distinct, member);
  }
  if (distinct.size() == 1) return distinct.front();
  if (distinct.size() == 2 && distinct[0].is(TypeKind::None)) return optional(distinct[1]);
  if (distinct.size() == 2 && distinct[1].is(TypeKind::None)) return optional(distinct[0]);
  return {TypeKind::Union, {.parts = std::move(distinct)}};
}

Type Type::future(Type element) { return {TypeKind::Future, {.parts = {std::move(element)}}}; }

Type Type::await(Type element) { return {TypeKind::Await, {.parts = {std::move(element)}}}; }

Type Type::named(TypeKind kind, std::string name, const void* identity) {
  return {kind, {.name = std::move(name), .identity = identity}};
}

bool Type::contains(TypeKind kind) const {
  return kind_ == kind || (details_ && (details_->kinds & bit(kind)) != 0);
}

size_t Type::size() const { return details_ ? details_->size : 1; }

std::span<const Type> Type::parts() const {
  return details_ ? details_->parts : std::span<const Type>();
}

Type Type::with_parts(std::vector<Type> parts) const {
  if (!details_) return *this;
  if (kind_ == TypeKind::Optional) return optional(parts.front());
  return {kind_, {std::move(parts), details_->name, details_->fields, details_->identity}};
}

const std::string& Type::name() const {
  static const std::string nameless;
  return details_ ? details_->name : nameless;
}

std::span<const std::string> Type::fields() const {
  return details_ ? details_->fields : std::span<const std::string>();
}

const void* Type::identity() const { return details_ ? details_->identity : nullptr; }

std::string Type::str() const {
  if (!name().empty()) return name();
  switch (kind_) {
    case TypeKind::Any:
      return "Any";
    case TypeKind::None:
      return "None";
    case TypeKind::Bool:
      return "bool";
    case TypeKind::Int:
      return "int";
    case TypeKind::Float:
      return "float";
    case TypeKind::Complex:
      return "complex";
    case TypeKind::Scalar:
      return "number";
    case TypeKind::Str:
      return "str";
    case TypeKind::Tensor:
      return "Tensor";
    case TypeKind::Device:
      return "torch.device";
    case TypeKind::Generator:
      return "torch.Generator";
    case TypeKind::Stream:
      return "torch.Stream";
    case TypeKind::List:
      return subscripted("List", parts());
    case TypeKind::Tuple:
      return subscripted("Tuple", parts());
    case TypeKind::Dict:
      return subscripted("Dict", parts());
    case TypeKind::Optional:
      return subscripted("Optional", parts());
    case TypeKind::Union:
      return subscripted("Union", parts());
    case TypeKind::Future:
      return subscripted("Future", parts());
    case TypeKind::Await:
      return subscripted("Await", parts());
    default:
      return "...";
  }
}

bool Type::operator==(const Type& other) const {
  if (kind_ != other.kind_) return false;
  if (details_ == other.details_) return true;
  if (kind_ == TypeKind::Union) return std::ranges::is_permutation(parts(), other.parts());
  return identity() == other.identity() && name() == other.name() &&
         std::ranges::equal(parts(), other.parts());
}

}  // namespace scriptlint
