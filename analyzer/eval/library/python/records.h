#pragma once

#include "analyzer/eval/values/objects.h"

/// Classes that a library builds from their declarations: enums, named tuples and dataclasses.
namespace scriptlint::eval {

/// Turns the values in the body of an enum into its members.
void finish_enum(Interpreter& in, Class& cls);
/// Without aliases.
std::vector<Value> enum_members(const Class& cls);
/// `Color(1)`.
Value enum_member_with(Interpreter& in, Class& cls, Value value);

void finish_named_tuple(Class& cls);
/// The class in `cls.mro` that declares the fields, or null if it is no named tuple.
const Class* named_tuple_base(const Class& cls);
Value make_named_tuple(Interpreter& in, Class& cls, const Arguments& arguments);

}  // namespace scriptlint::eval
