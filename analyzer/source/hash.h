#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

/// Hashing and comparing short keys without a call. A run looks up a name at nearly every step, and
/// the standard library's functions are made for long texts.
namespace scriptlint {
namespace hashing {

template <class Word>
constexpr Word load(const char* bytes) {
  if (std::is_constant_evaluated()) {
    std::array<char, sizeof(Word)> copy{};
    for (char& byte : copy) byte = *bytes++;
    return std::bit_cast<Word>(copy);
  }
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// All the bytes of a text of up to eight. Some may come twice.
constexpr uint64_t packed(const char* bytes, size_t size) {
  if (size >= 4) return load<uint32_t>(bytes) | uint64_t{load<uint32_t>(bytes + size - 4)} << 32;
  const auto at = [&](size_t index) { return uint64_t{static_cast<unsigned char>(bytes[index])}; };
  return size == 0 ? 0 : at(0) | at(size / 2) << 8 | at(size - 1) << 16;
}

constexpr uint64_t scrambled(uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15ULL;
  return bits ^ bits >> 32;
}

}  // namespace hashing

constexpr uint32_t hash_of(uint64_t number) {
  return static_cast<uint32_t>(hashing::scrambled(hashing::scrambled(number)));
}

inline uint32_t hash_of(const void* address) {
  return static_cast<uint32_t>(hashing::scrambled(reinterpret_cast<uintptr_t>(address)));
}

constexpr uint32_t hash_of(std::string_view text) {
  using namespace hashing;
  if (text.size() <= 8) return hash_of(packed(text.data(), text.size()) + text.size());
  uint64_t bits = text.size();
  for (size_t at = 0; at + 8 < text.size(); at += 8)
    bits = scrambled(bits ^ load<uint64_t>(text.data() + at));
  return hash_of(bits ^ load<uint64_t>(text.data() + text.size() - 8));
}

inline bool is_same_text(std::string_view first, std::string_view second) {
  using namespace hashing;
  const size_t size = first.size();
  if (size != second.size()) return false;
  if (size <= 8) return packed(first.data(), size) == packed(second.data(), size);
  for (size_t at = 0; at + 8 < size; at += 8) {
    if (load<uint64_t>(first.data() + at) != load<uint64_t>(second.data() + at)) return false;
  }
  return load<uint64_t>(first.data() + size - 8) == load<uint64_t>(second.data() + size - 8);
}

/// A name that is hashed once, to be sought in many tables.
struct HashedName : std::string_view {
  // NOLINTBEGIN(google-explicit-constructor): it is the same name.
  HashedName(const std::convertible_to<std::string_view> auto& name)
      : std::string_view(name), hash(hash_of(*this)) {}
  /// Not `consteval`: Clang 14 would leave the result of an implicit conversion unset.
  template <size_t size>
  constexpr HashedName(const char (&literal)[size])
      : std::string_view(literal), hash(hash_of(*this)) {}
  // NOLINTEND(google-explicit-constructor)
  /// `hash` must be that of the text.
  HashedName(std::string_view text, uint32_t hash) : std::string_view(text), hash(hash) {}

  uint32_t hash;
};

}  // namespace scriptlint
