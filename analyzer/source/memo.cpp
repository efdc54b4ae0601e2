#include "analyzer/source/memo.h"

#include <span>

namespace scriptlint {

const MemoTable::Entry* MemoTable::find(const HashedName& key) const {
  const Slots* const slots = slots_.load(std::memory_order_acquire);
  for (size_t at = key.hash; slots != nullptr; ++at) {
    const Entry* const entry = (*slots)[at & (slots->size() - 1)].load(std::memory_order_acquire);
    if (entry == nullptr || (entry->hash == key.hash && is_same_text(entry->key, key)))
      return entry;
  }
  return nullptr;
}

const MemoTable::Entry& MemoTable::add(const HashedName& key, std::unique_ptr<Entry> entry) {
  entry->key = key;
  entry->hash = key.hash;
  const std::lock_guard lock(mutex_);
  if (const Entry* earlier = find(key)) return *earlier;
  entries_.push_back(std::move(entry));

  const size_t room = generations_.empty() ? 0 : generations_.back()->size();
  const bool grows = 2 * entries_.size() > room;
  if (grows) generations_.push_back(std::make_unique<Slots>(room == 0 ? 16 : 4 * room));
  Slots& slots = *generations_.back();
  for (const std::unique_ptr<Entry>& each : std::span(entries_).last(grows ? entries_.size() : 1)) {
    size_t at = each->hash;
    while (slots[at & (slots.size() - 1)].load(std::memory_order_relaxed) != nullptr) ++at;
    slots[at & (slots.size() - 1)].store(each.get(), std::memory_order_release);
  }
  slots_.store(&slots, std::memory_order_release);
  return *entries_.back();
}

}  // namespace scriptlint
