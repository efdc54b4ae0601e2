#include "analyzer/source/hash_index.h"

#include <algorithm>
#include <utility>

namespace scriptlint {

void HashIndex::add(uint32_t hash) {
  constexpr size_t fewest_slots = 32;
  size_ = static_cast<uint32_t>(size());
  if (size_t{2} * size_ >= slots_.size()) {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max(4 * slots_.size(), fewest_slots)));
    mask_ = static_cast<uint32_t>(slots_.size() - 1);
    for (const Slot slot : old) {
      if (slot.number != 0) place(slot);
    }
  }
  place({hash, ++size_});
}

void HashIndex::clear() {
  // One large scope must not make every later call that reuses it slow.
  constexpr size_t most_kept = 128;
  if (slots_.size() > most_kept) slots_ = std::vector<Slot>();
  if (std::exchange(size_, 0) > 0) std::ranges::fill(slots_, Slot{});
}

void HashIndex::place(Slot slot) {
  uint32_t at = slot.hash & mask_;
  while (slots_[at].number != 0) at = (at + 1) & mask_;
  slots_[at] = slot;
}

}  // namespace scriptlint
