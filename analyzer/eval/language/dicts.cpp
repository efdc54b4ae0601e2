#include <algorithm>

#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"

namespace scriptlint::eval {
namespace {

/// From this size on, a dict keeps an index.
constexpr size_t indexed_size = 16;

bool is_known_key(Value key) {
  const auto* const tuple = key->as<Tuple>();
  if (tuple == nullptr) return !is_open(*key);
  return tuple->is_complete &&
         std::ranges::none_of(tuple->items, [](Value item) { return is_open(*item); });
}

/// Whether it is certainly none of the keys, given that it was not found among them.
bool is_certainly_absent(const Dict& dict, Value key) {
  const auto may_be_it = [&](const Dict::Item& item) {
    return (is_vague(key) || is_vague(item.key)) && item.key->is<Opaque>() &&
           item.key->as<Opaque>()->type_name == key->as<Opaque>()->type_name;
  };
  return is_known_key(key) && (!key->is<Opaque>() || std::ranges::none_of(dict.items, may_be_it));
}

bool is_same_key(Interpreter& in, Value stored, Value key) {
  if (const auto* a = text_of(stored), *b = text_of(key); a && b) return *a == *b;
  if (is_open(*stored) && is_open(*key)) return stored->fingerprint == key->fingerprint;
  // A module or tensor is a key by its identity.
  if (stored->is<Tensor>() || as_module(stored)) return stored == key;
  return equals(in, stored, key) == true;
}

std::optional<size_t> position_in(Interpreter& in, Dict& dict, Value key) {
  const std::string* const name = text_of(key);
  // Many other keys share a fingerprint, so the index pays later for them.
  if (dict.items.size() < (name ? indexed_size : 3 * indexed_size)) {
    for (size_t position = 0; position < dict.items.size(); ++position) {
      Value stored = dict.items[position].key;
      const auto* const text = name ? stored->as<Str>() : nullptr;
      if (text && text->value ? is_same_text(*text->value, *name) : is_same_key(in, stored, key))
        return position;
    }
    return std::nullopt;
  }
  for (size_t position = dict.index.size(); position < dict.items.size(); ++position) {
    in.spend(1);
    dict.index.add(hash_of(fingerprint_of(dict.items[position].key)));
  }
  // Comparing may run the user's code, which may change the dict. So the candidates are listed
  // first.
  SmallVector<size_t, 8> candidates;
  dict.index.find(hash_of(fingerprint_of(key)), [&](size_t position) {
    candidates.push_back(position);
    return false;
  });
  in.spend(candidates.size() / 4);
  for (const size_t position : candidates) {
    if (position < dict.items.size() && is_same_key(in, dict.items[position].key, key)) {
      return position;
    }
  }
  return std::nullopt;
}

/// As `position_in`, but a registry first gets the chance to be filled.
std::optional<size_t> look_up_key(Interpreter& in, Dict& dict, Value key) {
  std::optional<size_t> position = position_in(in, dict, key);
  const std::string* const name = text_of(key);
  while (!position && dict.may_be_registry && is_known_key(key) &&
         (name ? supply_key(in, dict, *name) : fill_registry(in, dict)))
    position = position_in(in, dict, key);
  // The `__dict__` of an instance has what was assigned to the instance since it was taken.
  if (const auto* owner = !position && name && dict.owner ? dict.owner->as<Instance>() : nullptr) {
    if (const Member* later = owner->attributes.find(*name);
        later && later->role == dict.owner_role) {
      position = dict.items.size();
      modify(in, dict).items.push_back({key, later->value});
    }
  }
  return position;
}

/// What we cannot see may have replaced the value under any key.
void forget_values(Interpreter& in, Dict& dict, Value cause) {
  in.spend(dict.items.size());
  for (Dict::Item& item : modify(in, dict).items) {
    if (is_known_key(item.key)) item.value = derived(in, Kind::Unknown, "[]", {cause, item.key});
  }
}

/// An unknown key gives an unknown that may be any of the tables within, and may then be changed.
void lose_track_of_tables(Interpreter& in, const std::vector<Value>& values, const Object& key) {
  for (Value value : values) {
    if (value->is<Dict>() || (value->is<Instance>() && !as_module(value)))
      escape(in, value, in.unknown_from(key)->doubt);
  }
}

void write_through(Interpreter& in, const Dict& dict, Value key, Value value) {
  const std::string* const name = text_of(key);
  if (auto* cls = dict.owner->as<Class>()) {
    if (name && value) modify(in, *cls).annotations.set({*name, value, in.here});
    return;
  }
  auto& owner = modify(in, *dict.owner->as<Instance>());
  if (name == nullptr) {
    owner.doubt = in.unknown_from(*key)->doubt;
    if (key->is<Unknown>() && !key->assumption) escape(in, &owner, *owner.doubt);
  } else if (value == nullptr) {
    owner.attributes.erase(*name);
  } else {
    register_member(in, owner, *name, value, dict.owner_role);
  }
}

}  // namespace

Dict* empty_dict(Interpreter& in) {
  auto* const dict = in.make<Dict>();
  if (in.is_importing) note_registry(in, *dict);
  return dict;
}

Value dict_find(Interpreter& in, Dict& dict, Value key) {
  if (const auto position = look_up_key(in, dict, key)) return dict.items[*position].value;
  if (!dict.is_complete || (dict.may_be_registry && !is_known_key(key)))
    return derived(in, Kind::Unknown, "[]", {&dict, key});
  if (is_certainly_absent(dict, key) || dict.items.empty()) return nullptr;
  std::vector<Value> values;
  for (const Dict::Item& item : dict.items) values.push_back(item.value);
  if (key->is<Unknown>() && !key->assumption) lose_track_of_tables(in, values, *key);
  return part_of(&dict, any_item(in, values, key));
}

std::optional<bool> dict_has(Interpreter& in, Dict& dict, Value key) {
  if (look_up_key(in, dict, key)) return true;
  if (dict.is_complete &&
      (is_certainly_absent(dict, key) || (dict.items.empty() && !dict.may_be_registry)))
    return false;
  return std::nullopt;
}

void dict_set(Interpreter& in, Dict& dict, Value key, Value value) {
  modify(in, dict);
  if (dict.owner) write_through(in, dict, key, value);
  if (const auto position = position_in(in, dict, key)) {
    dict.items[*position].value = value;
    return;
  }
  in.spend(1);
  if (!is_known_key(key)) {
    lose_length(in, &dict, *key);
    if (!key->assumption) forget_values(in, dict, key);
  }
  dict.items.push_back({key, value});
}

void dict_set(Interpreter& in, Dict& dict, std::string_view key, Value value) {
  dict_set(in, dict, in.string_of(key), value);
}

void dict_erase(Interpreter& in, Dict& dict, Value key) {
  modify(in, dict);
  if (dict.owner) write_through(in, dict, key, nullptr);
  if (const auto position = position_in(in, dict, key)) {
    in.spend(dict.items.size() / 16);
    dict.items.erase(dict.items.begin() + static_cast<ptrdiff_t>(*position));
    dict.index.clear();
  } else if (!is_known_key(key)) {
    lose_length(in, &dict, *key);
    if (!key->assumption) forget_values(in, dict, key);
  }
}

void dict_update(Interpreter& in, Dict& dict, Value source) {
  Value open = nullptr;
  if (opaque_as<Namespace>(source)) source = call_method(in, source, "copy");
  if (const auto* mapping = unwrap(source)->as<Dict>()) {
    if (!mapping->is_complete && !mapping->assumption) forget_values(in, dict, source);
    if (dict.items.empty() && !dict.owner && mapping->is_complete) {
      // No two of its keys are equal, so none need be sought.
      in.spend(mapping->items.size());
      modify(in, dict).items = mapping->items;
      dict.index = mapping->index;
    } else {
      for (const Dict::Item& item : std::vector(mapping->items))
        dict_set(in, dict, item.key, item.value);
    }
    if (!mapping->is_complete) open = source;
  } else if (source->is<Unknown>()) {
    open = source;
  } else {
    const bool has_keys = source->is<Instance>() ? find_attribute(in, source, "keys")
                                                 : find_special(in, source, "keys");
    const Items items = iterate(in, has_keys ? call_method(in, source, "keys") : source);
    open = items.open;
    for (Value item : items.values) {
      Value key = has_keys ? item : get_item(in, item, in.integer(0));
      dict_set(in, dict, key,
               has_keys ? get_item(in, source, key) : get_item(in, item, in.integer(1)));
    }
  }
  if (open == nullptr) return;
  lose_length(in, &dict, *open);
  if (dict.owner) escape(in, dict.owner, in.unknown_from(*open)->doubt);
  if (source->is<Unknown>()) forget_values(in, dict, source);
}

Dict* dict_copy(Interpreter& in, const Dict& dict) {
  in.spend(dict.items.size());
  Dict* const copy = shallow_copy(in, dict);
  copy->owner = nullptr;
  copy->may_be_registry = false;
  return copy;
}

Set* set_of(Interpreter& in, const Items& items) {
  auto* const set = in.make<Set>();
  set->members = in.make<Dict>();
  for (Value item : items.values) dict_set(in, *set->members, item, item);
  if (items.open) lose_length(in, set->members, *items.open);
  return set;
}

}  // namespace scriptlint::eval
