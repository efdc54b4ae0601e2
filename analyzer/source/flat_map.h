#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "analyzer/source/hash.h"
#include "analyzer/source/hash_index.h"

namespace scriptlint {

/// A hash table that only grows, with its items in one vector, in the order in which they came.
/// Adding one moves the others. Keys are names, pointers or numbers.
template <class Key, class T>
class FlatMap {
  static constexpr bool has_names = std::is_convertible_v<Key, std::string_view>;

 public:
  using Item = std::pair<Key, T>;
  using Sought = std::conditional_t<has_names, const HashedName&, Key>;

  FlatMap() = default;
  FlatMap(std::initializer_list<Item> items) {
    for (const Item& item : items) (*this)[item.first] = item.second;
  }

  Item* begin() { return items_.data(); }
  Item* end() { return items_.data() + items_.size(); }
  const Item* begin() const { return items_.data(); }
  const Item* end() const { return items_.data() + items_.size(); }
  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  /// Keeps memory for a few.
  void clear() {
    items_.clear();
    index_.clear();
  }

  /// Null if the key is not there.
  const T* find(Sought key) const {
    const size_t position = position_of(key);
    return position == HashIndex::missing ? nullptr : &items_[position].second;
  }
  T* find(Sought key) { return const_cast<T*>(std::as_const(*this).find(key)); }
  bool contains(Sought key) const { return find(key) != nullptr; }
  /// A copy, or `T{}` if the key is not there.
  T get(Sought key) const {
    const T* const found = find(key);
    return found ? *found : T{};
  }
  T& operator[](Sought key) {
    T* const found = find(key);
    return found ? *found : add(key);
  }
  /// For a key that is not there yet.
  T& add(Sought key) {
    if constexpr (has_names) {
      index_.add(key.hash);
      return items_.emplace_back(key, T{}).second;
    } else {
      index_.add(hash_of(key));
      return items_.emplace_back(key, T{}).second;
    }
  }

  size_t position_of(Sought key) const {
    if constexpr (has_names) {
      return index_.find(key.hash, [&](size_t at) { return is_same_text(items_[at].first, key); });
    } else {
      return index_.find(hash_of(key), [&](size_t at) { return items_[at].first == key; });
    }
  }

 private:
  std::vector<Item> items_;
  HashIndex index_;
};

/// Keeps a copy of each name.
template <class T>
using NameMap = FlatMap<std::string, T>;
/// Its names must outlive it.
template <class T>
using NameTable = FlatMap<std::string_view, T>;

/// The objects that a walk has seen, or the like.
class PointerSet {
 public:
  /// Gives whether it is new.
  bool insert(const void* address);
  bool contains(const void* address) const { return addresses_.contains(address); }

 private:
  FlatMap<const void*, bool> addresses_;
};

}  // namespace scriptlint
