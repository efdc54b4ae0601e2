#pragma once

#include <vector>

#include "analyzer/eval/interpreter.h"

/// What is picked from an object by a name or an index that is not known. It is unknown, but a
/// change to it is a change to that object.
namespace scriptlint::eval {

/// Notes that an unknown was picked from `whole`, so that a store into it is not lost. Gives
/// `part`.
Value part_of(Value whole, Value part);
/// The object from which this value was picked, or null.
Value whole_of(Value part);
/// What a pick starts from: the items of a sequence, or else the object with its values as a dict.
std::vector<Value> candidates_in(Value whole);
/// Some part of this module, or some module in this list or dict, may have been changed or dropped.
/// So their refusals are not certain. It does nothing for null, or for a pick that is only assumed.
void doubt_refusals(Interpreter& in, Value whole, const Object& pick);

}  // namespace scriptlint::eval
