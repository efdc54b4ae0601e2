#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/value.h"

/// Plain classes, enums and interfaces in compiled code.
namespace scriptlint::script {

struct ClassType {
  eval::Class& cls;
  Type type;
  /// Reaches every method, since naming a class compiles them all.
  Unit* declaration = nullptr;
  /// In the order in which `__init__` sets them. An enum has `name` and `value`.
  std::vector<std::pair<std::string, Typed>> attributes;
  std::map<std::string, Unit*, std::less<>> methods;

  const Typed* find(std::string_view name) const;
};

/// Whether the compiler tries to compile the class when code names it.
bool is_compilable(const eval::Class& cls);

ClassType& compile_class(Context& context, eval::Class& cls, Span place);

/// Null for one of torch's own classes, and for any other type.
ClassType* class_of(Program& program, const Type& type);

/// An attribute, a method or a property's result. Empty when the class has none by this name.
std::optional<Value> find_member(Context& context, ClassType& cls, std::string_view name,
                                 Span place);

/// Refuses an object that lacks one of the interface's methods, or has it with other types.
void check_implements(Context& context, const Data& object, const Type& interface);

}  // namespace scriptlint::script
