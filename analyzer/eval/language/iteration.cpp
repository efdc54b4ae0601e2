#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

Items unknown_items(Interpreter& in, Value cause, Kind kind = Kind::Unknown) {
  return {{derived(in, kind, "item", {cause})}, cause};
}

Items stored_items(Interpreter& in, Value container, std::vector<Value> values, bool is_complete) {
  in.spend(values.size() / 4);
  if (is_complete) return {std::move(values)};
  return values.empty() ? unknown_items(in, container) : Items{std::move(values), container};
}

Items keys_of(Interpreter& in, Dict& dict) {
  fill_registry(in, dict);
  std::vector<Value> keys;
  keys.reserve(dict.items.size());
  for (const Dict::Item& item : dict.items) keys.push_back(item.key);
  return stored_items(in, &dict, std::move(keys), dict.is_complete);
}

Items range_items(Interpreter& in, const Range& range, size_t limit) {
  if (range.open) return unknown_items(in, range.open, Kind::Int);
  const auto count = static_cast<int64_t>(std::min<uint64_t>(range.length, limit));
  in.spend(count);
  Items items;
  for (int64_t index = 0; index < count; ++index) {
    items.values.push_back(in.integer(range.start + index * range.step));
  }
  return items;
}

Items take(Interpreter& in, Iterator& iterator, size_t limit) {
  if (iterator.is_view || iterator.items.open) {
    in.spend(iterator.items.values.size() / 4);
    return iterator.items;
  }
  modify(in, iterator);
  Items items;
  const size_t end = iterator.endless ? SIZE_MAX : iterator.items.values.size();
  for (; iterator.position < end && items.values.size() < limit; ++iterator.position) {
    in.spend(1);
    items.values.push_back(iterator.endless ? iterator.endless(iterator.position)
                                            : iterator.items.values[iterator.position]);
  }
  return items;
}

/// Calls `next` with 0, 1, 2 and so on until it raises `last_exception`.
template <class Next>
Items collect_until(Interpreter& in, std::string_view last_exception, size_t limit,
                    const Next& next) {
  Items items;
  try {
    while (items.values.size() < limit) {
      items.values.push_back(next(static_cast<int64_t>(items.values.size())));
      if (items.values.back()->template is<Unknown>()) return {items.values, items.values.back()};
    }
  } catch (const Raised& raised) {
    if (!is_raised(in, raised, last_exception)) throw;
  }
  return items;
}

Items instance_items(Interpreter& in, Instance& instance, size_t limit) {
  if (Value method = find_special(in, &instance, "__iter__")) {
    Value iterator = call(in, method, Arguments{.call = in.here});
    if (iterator != &instance) return iterate(in, iterator, limit);
  }
  if (instance.cls->find("__next__")) {
    return collect_until(in, "StopIteration", limit,
                         [&](int64_t) { return call_method(in, &instance, "__next__"); });
  }
  if (instance.payload) return iterate(in, instance.payload, limit);
  if (instance.doubt || !instance.cls->find("__getitem__")) {
    if (class_has(in, *instance.cls, "__iter__") == false &&
        class_has(in, *instance.cls, "__getitem__") == false)
      raise(in, "TypeError", fmt::format("`{}` is not iterable", instance.cls->name));
    return unknown_items(in, &instance);
  }
  return collect_until(in, "IndexError", limit,
                       [&](int64_t index) { return get_item(in, &instance, in.integer(index)); });
}

template <class Sequence>
Sequence* with_length(Interpreter& in, Sequence* sequence, Value open) {
  if (open) lose_length(in, sequence, *open);
  return sequence;
}

}  // namespace

Items iterate(Interpreter& in, Value iterable, size_t limit) {
  const Nesting nesting(in);
  if (const auto* list = iterable->as<List>()) {
    return stored_items(in, iterable, list->items, list->is_complete);
  }
  if (const auto* tuple = iterable->as<Tuple>();
      tuple && !(tuple->cls && tuple->cls->find("__iter__"))) {
    return stored_items(in, iterable, tuple->items, tuple->is_complete);
  }
  if (auto* dict = iterable->as<Dict>()) return keys_of(in, *dict);
  if (auto* instance = iterable->as<Instance>()) return instance_items(in, *instance, limit);
  if (const auto* range = opaque_as<Range>(iterable)) return range_items(in, *range, limit);
  if (auto* iterator = opaque_as<Iterator>(iterable)) return take(in, *iterator, limit);
  if (const auto* set = opaque_as<Set>(iterable)) return keys_of(in, *set->members);
  if (contents_of(iterable)) {
    Items rows = array_rows(in, iterable);
    if (observer_of(in) && iterable->is<Tensor>()) observer_of(in)->iterated(iterable, rows);
    return rows;
  }
  if (iterable->is<Str>()) {
    const std::string* const text = text_of(iterable);
    const auto characters = text ? characters_of(*text) : std::nullopt;
    if (!characters) return unknown_items(in, iterable, Kind::Str);
    Items items;
    for (const std::string_view character : *characters)
      items.values.push_back(in.string_of(character));
    return items;
  }
  if (Value method = find_special(in, iterable, "__iter__"))
    return iterate(in, call(in, method, Arguments{.call = in.here}), limit);
  iterable = unless_mask(in, iterable);
  if ((iterable->is<None>() || is_number(iterable)) && !iterable->assumption) {
    raise(in, "TypeError", fmt::format("`{}` is not iterable", python_type_name(*iterable)));
  }
  return unknown_items(in, iterable);
}

List* list_of(Interpreter& in, Items items) {
  return with_length(in, in.list(std::move(items.values)), items.open);
}

Tuple* tuple_of(Interpreter& in, Items items) {
  return with_length(in, in.tuple(std::move(items.values)), items.open);
}

Value length_of(Interpreter& in, Value value) {
  if (Value method = find_special(in, value, "__len__")) {
    return call(in, method, Arguments{.call = in.here});
  }
  value = unless_mask(in, unwrap(value));
  const auto known = [&](size_t size) { return in.integer(static_cast<int64_t>(size)); };
  if (const auto* items = sequence_of(value)) return known(items->size());
  if (const std::string* text = text_of(value); text) {
    if (is_ascii(*text)) return known(text->size());
    if (const auto characters = characters_of(*text)) return known(characters->size());
  }
  if (const auto* set = opaque_as<Set>(value)) value = set->members;
  if (const auto* dict = value->as<Dict>(); dict && dict->is_complete) {
    return known(dict->items.size());
  }
  if (const auto* range = opaque_as<Range>(value); range && !range->open) {
    return in.integer(range->length);
  }
  if (const auto* view = opaque_as<Iterator>(value); view && !view->items.open) {
    return known(view->items.values.size());
  }
  if (const TensorFacts* contents = contents_of(value);
      contents && contents->shape && !contents->shape->empty()) {
    return contents->shape->front();
  }
  if ((value->is<None>() || is_number(value)) && !value->assumption) {
    raise(in, "TypeError", fmt::format("`{}` has no length", python_type_name(*value)));
  }
  return derived(in, Kind::Int, "len", {value});
}

Value contains(Interpreter& in, Value container, Value item) {
  if (Value method = find_special(in, container, "__contains__")) {
    return call(in, method, {item});
  }
  container = unwrap(container);
  if (const auto* set = opaque_as<Set>(container)) container = set->members;
  std::optional<bool> found;
  if (auto* dict = container->as<Dict>()) {
    found = dict_has(in, *dict, item);
  } else if (container->is<Str>()) {
    if (text_of(container) && text_of(item)) {
      found = text_of(container)->find(*text_of(item)) != std::string::npos;
    }
  } else if (const Items items = iterate(in, container); !items.open) {
    found = false;
    for (Value candidate : items.values) {
      Value same = compare(in, ast::CompareOp::Eq, item, candidate);
      const auto known = known_truth(in, same);
      if (known == true) return in.boolean(true);
      if (!known) found.reset();
    }
  }
  return found ? in.boolean(found) : derived(in, Kind::Bool, "in", {item, container});
}

Value any_item(Interpreter& in, const std::vector<Value>& items, Value cause) {
  if (items.empty()) return derived(in, Kind::Unknown, "item", {cause});
  Value first = items.front();
  in.spend(items.size() / 4);
  const auto is_alike = [&](Value item) { return item->kind == first->kind; };
  if (!std::ranges::all_of(items, is_alike)) return derived(in, Kind::Unknown, "item", {cause});
  if (is_number(first) || first->is<Str>() || first->is<Tensor>() || first->is<Unknown>()) {
    return derived(in, first->kind, in.here.text(), {cause, first});
  }
  // The one sample from a loop of unknown length stands for every round.
  const bool is_sole = std::ranges::count(items, first) == std::ssize(items);
  return is_sole ? first : derived(in, Kind::Unknown, "item", {cause});
}

}  // namespace scriptlint::eval
