#pragma once

#include <optional>
#include <string_view>

#include "analyzer/eval/interpreter.h"

/// Classes, instances and their attributes.
namespace scriptlint::eval {

// classes.cpp

/// Runs a class statement, short of its decorators. A metaclass may make anything of it.
Value define_class(Interpreter& in, Scope& scope, const ast::ClassDef& definition);
/// `type.__new__(metaclass, name, bases, members, **keywords)`.
Value new_class(Interpreter& in, const Arguments& arguments);
/// Gives a class its bases, in Python's order of resolution.
void inherit(Interpreter& in, Class& cls, const std::vector<Value>& bases);
/// Our model of a class of torch or the standard library, by any of its public names.
Class* library_class(Interpreter& in, std::string_view name);
/// The class that a value stands for in a list of bases or in `isinstance`, or null.
Class* class_named_by(Interpreter& in, Value value);
/// The value by which Python code holds a class: an `External` for most of a library's.
Value class_value(Interpreter& in, Class& cls);

/// Does what assigning to a class's `__annotations__` does.
void set_annotations(Interpreter& in, Class& cls, Value annotations);

/// An instance on which `__init__` has not run.
Instance* allocate(Interpreter& in, Class& cls);
/// Calls a class.
Value instantiate(Interpreter& in, Class& cls, const Arguments& arguments);
/// `type.__call__`: the same, but for what its metaclass does around that.
Value construct(Interpreter& in, Class& cls, const Arguments& arguments);

// type_tests.cpp

Value type_of(Interpreter& in, Value value);
/// Nothing when it is not known. `classes` may be a tuple or a union.
std::optional<bool> is_instance(Interpreter& in, Value value, Value classes);
std::optional<bool> is_subclass(Interpreter& in, Value cls, Value classes);
/// `issubclass`, without asking a metaclass.
std::optional<bool> derives(Interpreter& in, Class& cls, Class& base);
/// Whether `except` with this builtin class, such as "KeyError", catches it.
bool is_raised(Interpreter& in, const Raised& raised, std::string_view builtin);
Class& exception_class(Interpreter& in, const Raised& raised);

// attributes.cpp

/// Null if there is certainly no such attribute.
Value find_attribute(Interpreter& in, Value object, const HashedName& name);
/// `object.__getattribute__`: the same, without the class's own hooks.
Value find_plain_attribute(Interpreter& in, Instance& instance, const HashedName& name);
/// A method such as `__len__`, which Python looks for on the type alone. Bound, or null.
Value find_special(Interpreter& in, Value object, const HashedName& name);
/// Whether a class gives its instances this attribute. Nothing when that is not known.
std::optional<bool> class_has(Interpreter& in, const Class& cls, std::string_view name);

// attribute_stores.cpp

/// Sets an attribute without asking the class's own `__setattr__`.
void store_attribute(Interpreter& in, Instance& instance, const HashedName& name, Value value);
void store_attribute(Interpreter& in, Class& cls, const HashedName& name, Value value);
void delete_attribute(Interpreter& in, Value object, std::string_view name);
/// Deletes an attribute without asking the class's own `__delattr__`.
void erase_attribute(Interpreter& in, Value object, std::string_view name);
/// A dict of an instance's attributes, or of its submodules, that writes through to it.
Dict* attribute_dict(Interpreter& in, Instance& instance, Member::Role role);

// introspection.cpp

/// An attribute that describes the class or function itself, such as `__mro__` or `__defaults__`.
/// Null for any other name.
Value describe_class(Interpreter& in, Class& cls, std::string_view name);
Value describe_function(Interpreter& in, Function& function, std::string_view name);
/// An instance's `__dict__`.
Dict* instance_dict(Interpreter& in, Instance& instance);
/// `vars` of a module or a function.
Value namespace_of(Interpreter& in, Value owner);
Dict* dict_of(Interpreter& in, const Members& members);

}  // namespace scriptlint::eval
