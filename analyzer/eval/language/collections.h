#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "analyzer/eval/values/objects.h"

/// Iteration, subscripts, and the workings of dicts and sets.
namespace scriptlint::eval {

// iteration.cpp

/// Takes at most `limit` items. Without one, an endless iterator exhausts the budget.
Items iterate(Interpreter& in, Value iterable, size_t limit = SIZE_MAX);
List* list_of(Interpreter& in, Items items);
Tuple* tuple_of(Interpreter& in, Items items);
/// Python's `len`.
Value length_of(Interpreter& in, Value value);
/// Python's `in`.
Value contains(Interpreter& in, Value container, Value item);
/// What any one item of a collection is like: its type if they all share one, else an unknown.
Value any_item(Interpreter& in, const std::vector<Value>& items, Value cause);

// subscripts.cpp

Value get_item(Interpreter& in, Value object, Value index);
void set_item(Interpreter& in, Value object, Value index, Value value);
void delete_item(Interpreter& in, Value object, Value index);
/// The positions that a slice picks from `size` items. Nothing if a bound is not known.
std::optional<std::vector<size_t>> slice_positions(Interpreter& in, const Slice& slice,
                                                   size_t size);
/// Counts a negative index from the end, and raises an IndexError for one out of range.
size_t position_of(Interpreter& in, int64_t index, size_t size);

// dicts.cpp

/// A dict that the user's code makes empty.
Dict* empty_dict(Interpreter& in);
/// Null if the key is certainly missing, and an `Unknown` if that cannot be told.
Value dict_find(Interpreter& in, Dict& dict, Value key);
/// Whether it has the key, or nothing if that cannot be told.
std::optional<bool> dict_has(Interpreter& in, Dict& dict, Value key);
void dict_set(Interpreter& in, Dict& dict, Value key, Value value);
void dict_set(Interpreter& in, Dict& dict, std::string_view key, Value value);
void dict_erase(Interpreter& in, Dict& dict, Value key);
/// From a mapping, or from pairs.
void dict_update(Interpreter& in, Dict& dict, Value source);
Dict* dict_copy(Interpreter& in, const Dict& dict);
Set* set_of(Interpreter& in, const Items& items);

}  // namespace scriptlint::eval
