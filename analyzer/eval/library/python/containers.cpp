// The methods of lists, tuples, dicts and sets.

#include <algorithm>

#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

List& resized_list(Interpreter& in, const Arguments& arguments) {
  List& list = modify(in, need<List>(arguments[0]));
  in.spend(1);
  note_resize(in, &list);
  return list;
}

Value append(Interpreter& in, const Arguments& arguments) {
  resized_list(in, arguments).items.push_back(arguments[1]);
  return in.none();
}

Value extend(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() < 2) return in.none();
  const Items items = iterate(in, arguments[1]);
  List& list = resized_list(in, arguments);
  list.items.insert(list.items.end(), items.values.begin(), items.values.end());
  if (items.open) lose_length(in, &list, *items.open);
  return in.none();
}

Value insert(Interpreter& in, const Arguments& arguments) {
  List& list = resized_list(in, arguments);
  const int64_t size = std::ssize(list.items);
  const int64_t index = int_of(arguments[1]).value_or(size);
  if (!int_of(arguments[1])) lose_length(in, &list, *arguments[1]);
  in.spend(size / 64);
  list.items.insert(
      list.items.begin() + std::clamp<int64_t>(index < 0 ? index + size : index, 0, size),
      arguments[2]);
  return in.none();
}

Value pop_item(Interpreter& in, const Arguments& arguments) {
  List& list = resized_list(in, arguments);
  const auto index = arguments.size() > 1 ? int_of(arguments[1]) : -1;
  if (!index) {
    lose_length(in, &list, *arguments[1]);
    doubt_refusals(in, &list, *arguments[1]);
  }
  if (!list.is_complete) return any_item(in, list.items, &list);
  const auto place =
      list.items.begin() + static_cast<ptrdiff_t>(position_of(in, *index, list.items.size()));
  Value item = *place;
  in.spend((list.items.end() - place) / 64);
  list.items.erase(place);
  return item;
}

Value index_of(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() > 2) throw NotKnown{arguments[2]};
  int64_t index = 0;
  for (Value item : need_items(in, arguments[0])) {
    const auto same = equals(in, item, arguments[1]);
    if (!same) throw NotKnown{is_open(*item) ? item : arguments[1]};
    if (*same) return in.integer(index);
    ++index;
  }
  raise(in, "ValueError", "the item is not in the sequence");
}

Value remove(Interpreter& in, const Arguments& arguments) {
  Value list = &need<List>(arguments[0]);
  call_method(in, list, "pop", {call_method(in, list, "index", {arguments[1]})});
  return in.none();
}

Value count(Interpreter& in, const Arguments& arguments) {
  return in.integer(std::ranges::count_if(need_items(in, arguments[0]), [&](Value item) {
    const auto same = equals(in, item, arguments[1]);
    if (!same) throw NotKnown{is_open(*item) ? item : arguments[1]};
    return *same;
  }));
}

Value sort(Interpreter& in, const Arguments& arguments) {
  List& sorted = need<List>(call(in, handler_value(in, "builtins.sorted"), arguments));
  modify(in, need<List>(arguments[0])).items = sorted.items;
  if (!sorted.is_complete) lose_length(in, &need<List>(arguments[0]), sorted);
  return in.none();
}

Value reverse(Interpreter& in, const Arguments& arguments) {
  in.spend(need<List>(arguments[0]).items.size() / 16);
  std::ranges::reverse(modify(in, need<List>(arguments[0])).items);
  return in.none();
}

Value clear(Interpreter& in, const Arguments& arguments) {
  Value container = unwrap(arguments[0]);
  if (const auto* set = opaque_as<Set>(container)) container = set->members;
  if (auto* list = container->as<List>()) modify(in, *list).items.clear();
  if (auto* dict = container->as<Dict>()) {
    for (const Dict::Item& item : std::vector(dict->items)) dict_erase(in, *dict, item.key);
  }
  return in.none();
}

void fill(Interpreter& in, Dict& dict, const Arguments& arguments, size_t source) {
  if (source < arguments.size()) dict_update(in, dict, arguments[source]);
  // What was spread into the call may replace any value.
  if (arguments.open_spread && !arguments.open_spread->assumption)
    dict_update(in, dict, in.unknown_from(*arguments.open_spread));
  for (const Argument& keyword : arguments.keywords)
    dict_set(in, dict, keyword.name, keyword.value);
  if (arguments.open_spread) lose_length(in, &dict, *arguments.open_spread);
}

Value update(Interpreter& in, const Arguments& arguments) {
  fill(in, need<Dict>(arguments[0]), arguments, 1);
  return in.none();
}

Dict* new_dict(Interpreter& in, std::string_view type, const Arguments& arguments, size_t source) {
  const bool is_empty = arguments.size() <= source && arguments.keywords.empty();
  Dict* const dict = is_empty ? empty_dict(in) : in.make<Dict>();
  dict->type_name = type;
  fill(in, *dict, arguments, source);
  return dict;
}

Value default_dict(Interpreter& in, const Arguments& arguments) {
  Dict* const dict = new_dict(in, "collections.defaultdict", arguments, 1);
  if (!is_absent(arguments.get(0))) dict->default_factory = arguments[0];
  return dict;
}

Value initialize_default_dict(Interpreter& in, const Arguments& arguments) {
  Dict& dict = modify(in, need<Dict>(arguments[0]));
  if (!is_absent(arguments.get(1))) dict.default_factory = arguments[1];
  fill(in, dict, arguments, 2);
  return in.none();
}

/// A subclass may say what a missing key gives.
Value stored_item(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  Value fallback = find_special(in, arguments[0], "__missing__");
  if (fallback && dict_has(in, dict, arguments[1]) == false)
    return call(in, fallback, {arguments[1]});
  return get_item(in, &dict, arguments[1]);
}

/// `OrderedDict` fills itself through the `__setitem__` of a subclass, where `dict` does not.
Value update_ordered(Interpreter& in, const Arguments& arguments) {
  const auto* const instance = arguments[0]->as<Instance>();
  if (instance == nullptr || !instance->cls->find("__setitem__")) return update(in, arguments);
  auto* const added = in.make<Dict>();
  fill(in, *added, arguments, 1);
  for (const auto& [key, value] : added->items) set_item(in, arguments[0], key, value);
  if (!added->is_complete) lose_length(in, instance->payload, *added);
  return in.none();
}

Value from_keys(Interpreter& in, const Arguments& arguments) {
  auto* const dict = in.make<Dict>();
  for (Value key : need_items(in, arguments[1])) {
    dict_set(in, *dict, key, arguments.size() > 2 ? arguments[2] : in.none());
  }
  return call(in, class_value(in, need<Class>(arguments[0])), {dict});
}

Value get(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  Value otherwise = arguments.get(2, "default") ? arguments.get(2, "default") : in.none();
  const auto has = dict_has(in, dict, arguments[1]);
  if (has == false) return otherwise;
  Value value = dict_find(in, dict, arguments[1]);
  return has || value->is<Unknown>() || (is_open(*value) && value->kind == otherwise->kind)
             ? value
             : in.unknown_from(*arguments[1]);
}

Value pop_key(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  if (arguments.size() < 3 && dict_has(in, dict, arguments[1]) == false) {
    raise(in, "KeyError", to_repr(in, arguments[1]).value_or(""));
  }
  Value value = get(in, arguments);
  dict_erase(in, dict, arguments[1]);
  return value;
}

Value pop_pair(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  if (!dict.is_complete) throw NotKnown{&dict};
  if (dict.items.empty()) raise(in, "KeyError", "the dict is empty");
  const Dict::Item item =
      flag(in, arguments.get(1, "last"), true) ? dict.items.back() : dict.items.front();
  dict_erase(in, dict, item.key);
  return in.tuple({item.key, item.value});
}

Value set_default(Interpreter& in, const Arguments& arguments) {
  Value value = get(in, arguments);
  dict_set(in, need<Dict>(arguments[0]), arguments[1], value);
  return value;
}

Value move_to_end(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  Value value = get_item(in, &dict, arguments[1]);
  dict_erase(in, dict, arguments[1]);
  dict.items.insert(
      flag(in, arguments.get(2, "last"), true) ? dict.items.end() : dict.items.begin(),
      {arguments[1], value});
  dict.index.clear();
  return in.none();
}

enum class Part : uint8_t { Key, Value, Both };

template <Part part>
Value view(Interpreter& in, const Arguments& arguments) {
  Dict& dict = need<Dict>(arguments[0]);
  fill_registry(in, dict);
  Items items{{}, dict.is_complete ? nullptr : &dict};
  std::vector<Dict::Item> pairs = dict.items;
  items.values.reserve(pairs.size());
  if (pairs.empty() && items.open) pairs.push_back({in.unknown_from(dict), in.unknown_from(dict)});
  for (const auto& [key, value] : pairs) {
    items.values.push_back(part == Part::Both ? in.tuple({key, value})
                                              : (part == Part::Key ? key : value));
  }
  Iterator* const result = make_iterator(in, std::move(items));
  result->type_name =
      part == Part::Both ? "dict_items" : (part == Part::Key ? "dict_keys" : "dict_values");
  result->is_view = true;
  return result;
}

Dict& members(const Arguments& arguments) { return *need<Set>(arguments[0]).members; }

Value update_set(Interpreter& in, const Arguments& arguments) {
  for (size_t index = 1; index < arguments.size(); ++index) {
    dict_update(in, members(arguments), set_of(in, iterate(in, arguments[index]))->members);
  }
  return in.none();
}

Value set_union(Interpreter& in, const Arguments& arguments) {
  Set* const result = set_of(in, {});
  update_set(in, arguments.with_first(result));
  return result;
}

/// The members of a set that are in all the other iterables, or those that are in none.
template <bool in_other>
Value select(Interpreter& in, const Arguments& arguments) {
  Items items = iterate(in, arguments[0]);
  if (arguments.open_spread) items.open = arguments.open_spread;
  for (size_t index = 1; index < arguments.size(); ++index) {
    Set* const other = set_of(in, iterate(in, arguments[index]));
    std::erase_if(items.values, [&](Value item) {
      const auto has = dict_has(in, *other->members, item);
      if (!has) items.open = arguments[index];
      return has == !in_other;
    });
  }
  return set_of(in, items);
}

template <bool in_other>
Value keep_selected(Interpreter& in, const Arguments& arguments) {
  modify(in, need<Set>(arguments[0])).members = need<Set>(select<in_other>(in, arguments)).members;
  return in.none();
}

/// Which of several members goes is not known.
Value pop_member(Interpreter& in, const Arguments& arguments) {
  Dict& all = members(arguments);
  if (all.is_complete && all.items.size() < 2)
    return get_item(in, pop_pair(in, {{{&all}}}), in.integer(0));
  lose_length(in, &all, all);
  return any_item(in, iterate(in, &all).values, &all);
}

template <Handler handler>
Value is_empty(Interpreter& in, const Arguments& arguments) {
  return negated(in, handler(in, arguments));
}

Value discard(Interpreter& in, const Arguments& arguments) {
  dict_erase(in, members(arguments), arguments[1]);
  return in.none();
}

}  // namespace

void add_containers(Library& library) {
  library.add({"collections.abc.KeysView"}, [](In in, Args a) {
    return call_method(in, call(in, handler_value(in, "builtins.dict"), a), "keys");
  });
  library.add({
      {"builtins.list.append", append},
      {"builtins.list.insert", insert},
      {"builtins.list.pop", pop_item},
      {"builtins.list.remove", remove},
      {"builtins.list.sort", sort},
      {"builtins.list.reverse", reverse},
      {"builtins.list.copy", [](In in, Args a) -> Value { return list_of(in, iterate(in, a[0])); }},
      {"builtins.dict", [](In in, Args a) -> Value { return new_dict(in, "builtins.dict", a, 0); }},
      {"collections.defaultdict", default_dict},
      {"builtins.dict.get", get},
      {"builtins.dict.pop", pop_key},
      {"builtins.dict.popitem", pop_pair},
      {"builtins.dict.setdefault", set_default},
      {"collections.OrderedDict.move_to_end", move_to_end},
      {"builtins.dict.keys", view<Part::Key>},
      {"builtins.dict.values", view<Part::Value>},
      {"builtins.dict.items", view<Part::Both>},
      {"builtins.dict.copy",
       [](In in, Args a) -> Value { return dict_copy(in, need<Dict>(a[0])); }},
      {"builtins.dict.__getitem__", stored_item},
      {"collections.defaultdict.__init__", initialize_default_dict},
      {"builtins.dict.__contains__",
       [](In in, Args a) { return contains(in, &need<Dict>(a[0]), a[1]); }},
      {"builtins.dict.__setitem__",
       [](In in, Args a) -> Value {
         dict_set(in, need<Dict>(a[0]), a[1], a[2]);
         return in.none();
       }},
      {"builtins.set.add",
       [](In in, Args a) {
         return update_set(in, {{{a[0]}, {in.tuple({a[1]})}}});
       }},
      {"builtins.set.issuperset",
       [](In in, Args a) {
         return is_empty<select<false>>(in, {{{a[1]}, {a[0]}}});
       }},
      {"builtins.set.symmetric_difference",
       [](In in, Args a) {
         return set_union(in, {{{select<false>(in, a)}, {select<false>(in, {{{a[1]}, {a[0]}}})}}});
       }},
      {"builtins.set.difference_update", keep_selected<false>},
      {"builtins.set.intersection_update", keep_selected<true>},
      {"builtins.set.remove",
       [](In in, Args a) {
         pop_key(in, {{{&members(a)}, {a[1]}}});
         return static_cast<Value>(in.none());
       }},
      {"builtins.set.pop", pop_member},
      {"builtins.set.intersection", select<true>},
      {"builtins.set.difference", select<false>},
      {"builtins.set.issubset", is_empty<select<false>>},
      {"builtins.set.isdisjoint", is_empty<select<true>>},
  });
  library.add({"collections.OrderedDict", "typing.OrderedDict"},
              [](In in, Args a) -> Value { return new_dict(in, "collections.OrderedDict", a, 0); });
  library.add({"builtins.list.extend", "builtins.list.__init__"}, extend);
  library.add({"builtins.list.index", "builtins.tuple.index"}, index_of, Kind::Int);
  library.add({"builtins.list.count", "builtins.tuple.count"}, count, Kind::Int);
  library.add({"builtins.list.clear", "builtins.dict.clear", "builtins.set.clear"}, clear);
  library.add({"builtins.dict.update", "builtins.dict.__init__"}, update);
  library.add({"collections.OrderedDict.update", "collections.OrderedDict.__init__"},
              update_ordered);
  library.add({"builtins.set.update", "builtins.set.__init__"}, update_set);
  library.add({"builtins.dict.__delitem__"}, pop_key);
  library.add({"builtins.dict.fromkeys", "collections.OrderedDict.fromkeys"}, from_keys);
  library.add({"builtins.set.union", "builtins.set.copy"}, set_union);
  library.add({"builtins.set.discard"}, discard);
}

}  // namespace scriptlint::eval
