#pragma once

#include "analyzer/eval/values/objects.h"

/// Classes that a library builds from their declarations: enums, named tuples and dataclasses.
namespace scriptlint::eval {

// enums.cpp

/// Turns the values in the body of an enum into its members.
void finish_enum(Interpreter& in, Class& cls);
/// `Color(1)`, or `Enum("Color", names)`.
Value call_enum(Interpreter& in, Class& cls, const Arguments& arguments);

// dataclasses.cpp

/// Lists the fields that `__init__` takes, in its order. Gives how many may be given by position.
size_t init_parameters(Class& cls, std::vector<Member>& parameters);

// records.cpp

void finish_named_tuple(Class& cls);
/// The class in `cls.mro` that declares the fields, or null if it is no named tuple.
const Class* named_tuple_base(const Class& cls);
/// The argument for each field, or null where the call leaves it to its default. The first
/// `positional` fields may be given without their names.
std::vector<Value> match_fields(Interpreter& in, const std::vector<Member>& fields,
                                size_t positional, const Arguments& arguments);
/// Calls `cls` with the values of `current`, but for those that `changes` gives anew.
Value rebuilt(Interpreter& in, Class& cls, const Dict& current, const Arguments& changes);

}  // namespace scriptlint::eval
