#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/types/python_types.h"

/// A module instance becomes a type, made of the values that it holds after `__init__`.
namespace scriptlint::script {

struct Attribute {
  enum class Kind : uint8_t { Data, Constant, Submodule, Function, Untyped };

  std::string name;
  Kind kind = Kind::Data;
  eval::Member::Role role = eval::Member::Role::Plain;
  eval::Value value = nullptr;
  Span assigned_at;
  /// For `Data` and `Constant`.
  Data data;
  ModuleType* submodule = nullptr;
  /// For `Untyped`, and for `Data` of a type that we cannot tell.
  Inferred inferred;

  Origin origin() const { return {Origin::Kind::Attribute, name, assigned_at, value->origin}; }
};

enum class Container : uint8_t { None, Sequential, List, Dict, ParameterList, ParameterDict };

struct ModuleType {
  /// The first instance that has this type.
  eval::Instance& instance;
  Type type;
  Container container = Container::None;
  std::vector<Attribute> attributes;
  /// Equal for the same attributes. A model may have thousands of types of one class to tell apart.
  size_t digest = 0;
  std::map<std::string, Unit*, std::less<>> methods;
  /// Reaches all that is compiled whether or not it is called.
  Unit* roots = nullptr;
  /// What a forward hook turns the result into.
  std::optional<Type> hooked_result;
  /// One of its methods assigns to this attribute.
  std::string_view assigned_attribute;
  /// Declaring `instance` gave no report and no doubt.
  bool is_flawless = false;
  /// The latest `Program::call` that has asked for its roots.
  std::optional<size_t> compiled_in;

  eval::Class& cls() const { return *instance.cls; }
  const Attribute* find(std::string_view name) const;
  /// Why it may have attributes and methods that we do not know of.
  const std::optional<Doubt>& doubt() const {
    return instance.doubt ? instance.doubt : cls().doubt;
  }
  /// The header of the user's class.
  Span definition() const { return cls().definition ? cls().definition->header : Span(); }
};

/// Gives a type to the instance and to everything in it. No method is compiled yet.
DeclaredModule declare_module(Program& program, eval::Instance& instance);

/// Whether the compiler would give both instances one type.
bool is_same_type(const ModuleType& first, const ModuleType& second);

bool is_module_class(const eval::Class& cls);
bool is_compile_wrapper(const eval::Class& cls);
/// That of a traced function, or of a traced module's `forward`. Null if it is not known.
const Signature* traced_signature(Program& program, const eval::Object& traced);
/// Null when no instance of the class has been declared.
const ModuleType* first_type_of(Program& program, const eval::Class& cls);
/// Null for any other type.
ModuleType* module_of(Program& program, const Type& type);

/// Whether a class-level list of strings, such as `__constants__`, is there and holds `name`.
bool is_listed(const eval::Member* list, std::string_view name);

}  // namespace scriptlint::script
