#pragma once

#include <optional>
#include <string_view>

#include "analyzer/eval/interpreter.h"

/// Classes, instances and their attributes.
namespace scriptlint::eval {

// classes.cpp

/// Runs a class statement, short of its decorators.
Class* define_class(Interpreter& in, Scope& scope, const ast::ClassDef& definition);
/// Gives a class its bases, in Python's order of resolution.
void inherit(Interpreter& in, Class& cls, const std::vector<Value>& bases);
/// The stand-in for a class of torch or the standard library, by its public name.
Class* library_class(Interpreter& in, std::string_view name);
bool is_library_class(const Class& cls);

/// Does what assigning to a class's `__annotations__` does.
void set_annotations(Interpreter& in, Class& cls, Value annotations);

/// An instance on which `__init__` has not run.
Instance* allocate(Interpreter& in, Class& cls);
Value instantiate(Interpreter& in, Class& cls, const Arguments& arguments);

Value type_of(Interpreter& in, Value value);
/// Nothing when it is not known. `classes` may be a tuple or a union.
std::optional<bool> is_instance(Interpreter& in, Value value, Value classes);
std::optional<bool> is_subclass(Interpreter& in, Value cls, Value classes);

// attributes.cpp

/// Null if there is certainly no such attribute.
Value find_attribute(Interpreter& in, Value object, std::string_view name);
/// A method such as `__len__`, which Python looks for on the type alone. Bound, or null.
Value find_special(Interpreter& in, Value object, std::string_view name);
/// Sets an attribute without asking the class's own `__setattr__`.
void store_attribute(Interpreter& in, Instance& instance, std::string_view name, Value value);
void delete_attribute(Interpreter& in, Value object, std::string_view name);
/// A dict of an instance's attributes, or of its submodules, that writes through to it.
Dict* attribute_dict(Interpreter& in, Instance& instance, Member::Role role);

}  // namespace scriptlint::eval
