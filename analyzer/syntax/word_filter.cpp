#include "analyzer/syntax/word_filter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "analyzer/syntax/words.h"

namespace scriptlint::syntax {
namespace {

/// One bit for each of up to 64 bytes, set where it belongs to a word.
uint64_t word_bits(std::string_view text) {
  std::array<char, 64> bytes{};
  std::ranges::copy(text, bytes.begin());
  // Compilers turn this loop into vector instructions.
  for (char& byte : bytes) byte = static_cast<char>(is_word_byte(byte));
  uint64_t bits = 0;
  // The product gathers the lowest bits of eight bytes in its top byte.
  for (size_t at = 0; at < bytes.size(); at += 8)
    bits |= (hashing::load<uint64_t>(&bytes[at]) * 0x0102040810204080ULL >> 56) << at;
  return bits;
}

}  // namespace

WordFilter::WordFilter(std::string_view text) : blocks_(text.size() / 128 + 1) {
  size_t start = 0;
  bool is_in_word = false;
  // Going from one edge of a word to the next spares a branch for each byte.
  for (size_t base = 0; base <= text.size(); base += 64) {
    const uint64_t bits = word_bits(text.substr(base, 64));
    for (uint64_t edges = bits ^ (bits << 1 | (is_in_word ? 1 : 0)); edges != 0;
         edges &= edges - 1) {
      const size_t edge = base + std::countr_zero(edges);
      is_in_word = !is_in_word;
      if (is_in_word) {
        start = edge;
      } else {
        const uint32_t hash = hash_of(std::string_view(text.data() + start, edge - start));
        blocks_[block_of(hash)] |= bits_of(hash);
      }
    }
  }
}

}  // namespace scriptlint::syntax
