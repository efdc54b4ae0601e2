#include "analyzer/source/hash_index.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace scriptlint {

void HashIndex::grow() {
  constexpr size_t fewest_slots = 32;
  size_ = static_cast<uint32_t>(size());
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::max(4 * slots_.size(), fewest_slots)));
  mask_ = static_cast<uint32_t>(slots_.size() - 1);
  for (const Slot slot : old) {
    if (slot.number != 0) place(slot);
  }
}

void HashIndex::clear() {
  // One large scope must not make every later call that reuses it slow.
  constexpr size_t most_kept = 128;
  if (slots_.size() > most_kept) slots_ = std::vector<Slot>();
  if (std::exchange(size_, 0) > 0 && !slots_.empty())
    std::memset(static_cast<void*>(slots_.data()), 0, slots_.size() * sizeof(Slot));
}

}  // namespace scriptlint
