#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/source/hash.h"

namespace scriptlint::syntax {

/// A Bloom filter of the words of a text: its runs of letters, digits and underscores.
class WordFilter {
 public:
  WordFilter() = default;
  explicit WordFilter(std::string_view text);

  /// False only if the text certainly lacks this word.
  bool may_have(const HashedName& word) const {
    return (blocks_[block_of(word.hash)] & bits_of(word.hash)) == bits_of(word.hash);
  }

 private:
  static uint64_t bits_of(uint32_t hash) {
    return uint64_t{1} << hash % 64 | uint64_t{1} << hash / 64 % 64;
  }
  size_t block_of(uint32_t hash) const { return hash * uint64_t{blocks_.size()} >> 32; }

  std::vector<uint64_t> blocks_;
};

}  // namespace scriptlint::syntax
