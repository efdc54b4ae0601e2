#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace scriptlint {

/// Finds the items of a sequence by the hashes of their keys. Python's dicts and scopes keep their
/// order, so the items stay in a vector, and this is all that a table needs beside it.
class HashIndex {
 public:
  static constexpr size_t missing = SIZE_MAX;

  /// How many items it knows.
  size_t size() const { return slots_.empty() ? 0 : size_; }
  /// Takes note of the item at position `size()`.
  void add(uint32_t hash) {
    if (size_t{2} * size_ >= slots_.size()) grow();
    place({hash, ++size_});
  }
  void clear();

  /// The first position with this hash that `is_match` accepts, or `missing`.
  template <class IsMatch>
  size_t find(uint32_t hash, const IsMatch& is_match) const {
    if (slots_.empty()) return missing;
    for (uint32_t at = hash & mask_; slots_[at].number != 0; at = (at + 1) & mask_) {
      if (slots_[at].hash == hash && is_match(slots_[at].number - 1)) return slots_[at].number - 1;
    }
    return missing;
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    /// The item's position, counted from one. Zero in a free slot.
    uint32_t number = 0;
  };

  void grow();
  void place(Slot slot) {
    uint32_t at = slot.hash & mask_;
    while (slots_[at].number != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
  }

  /// At most half are taken. Their number is a power of two.
  std::vector<Slot> slots_;
  uint32_t mask_ = 0;
  /// Void while there are no slots, as after a move.
  uint32_t size_ = 0;
};

}  // namespace scriptlint
