#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace scriptlint {

enum class TypeKind : uint8_t {
  /// Not a TorchScript type: we cannot tell, or the value's error is already reported.
  Unknown,
  Any,
  None,
  Bool,
  Int,
  Float,
  Complex,
  /// An int, float or complex, told apart only at run time. `Tensor.item()` gives one.
  Scalar,
  Str,
  Tensor,
  Device,
  Generator,
  Stream,
  List,
  Tuple,
  Dict,
  Optional,
  Union,
  Future,
  Await,
  Class,
  Module,
  Interface,
  Enum,
  /// A type that only operators make and take, such as `Storage` or `AnyEnumType`.
  Opaque,
  /// The `t` of a generic operator.
  Variable,
};

/// An immutable TorchScript type. Cheap to copy, and safe to share between threads.
class Type {
 public:
  /// The unknown type.
  Type() = default;
  /// A type with no name and no parts.
  explicit Type(TypeKind kind) : kind_(kind) {}

  static Type list(Type element);
  static Type tuple(std::vector<Type> elements);
  static Type named_tuple(std::string name, std::vector<std::string> fields,
                          std::vector<Type> elements);
  static Type dict(Type key, Type value);
  static Type optional(Type element);
  /// Flattened and without repeats, so the result may be an Optional or a single type.
  static Type union_of(const std::vector<Type>& members);
  static Type future(Type element);
  static Type await(Type element);
  /// A type that is known by its name. `identity` tells apart two user types of one name.
  static Type named(TypeKind kind, std::string name, const void* identity = nullptr);

  TypeKind kind() const { return kind_; }
  bool is(TypeKind kind) const { return kind_ == kind; }
  bool is_unknown() const { return kind_ == TypeKind::Unknown; }
  /// Whether it or any of its parts has this kind.
  bool contains(TypeKind kind) const;
  /// How many types it is written with, itself included.
  size_t size() const;

  /// The element of a list, Optional or Future; key and value; a tuple's items; a Union's members.
  std::span<const Type> parts() const;
  const Type& element() const { return parts().front(); }
  Type with_parts(std::vector<Type> parts) const;

  /// Empty unless it is a named tuple or was made by `named`.
  const std::string& name() const;
  std::span<const std::string> fields() const;
  const void* identity() const;

  /// As a user would annotate it.
  std::string str() const;

  bool operator==(const Type& other) const;

 private:
  struct Details;
  Type(TypeKind kind, Details details);

  TypeKind kind_ = TypeKind::Unknown;
  std::shared_ptr<const Details> details_;
};

}  // namespace scriptlint
