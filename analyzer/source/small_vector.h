#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>

namespace scriptlint {

/// A vector of plain items, whose first few need no allocation. It is for what is made and dropped
/// at every step of a run, such as the arguments of a call.
template <class T, size_t few>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;  // NOLINT(readability-identifier-naming)

  // NOLINTNEXTLINE(modernize-use-equals-default): that would let `{}` fill the buffer with zeros.
  SmallVector() {}
  SmallVector(std::initializer_list<T> items) { append(items); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (&other == this) return *this;
    clear();
    append(other);
    return *this;
  }
  ~SmallVector() { release(); }

  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }
  T& front() { return items_[0]; }
  const T& front() const { return items_[0]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  void clear() { size_ = 0; }
  void push_back(T item) {
    if (size_ == capacity_) grow(size_ + 1);
    items_[size_++] = item;
  }
  /// They must not be its own.
  void append(std::span<const T> items) {
    if (size_ + items.size() > capacity_) grow(size_ + items.size());
    // A call of `memcpy` pays only for bytes.
    if constexpr (std::is_same_v<T, char>) {
      std::copy(items.begin(), items.end(), end());
    } else {
      for (size_t at = 0; at < items.size(); ++at) items_[size_ + at] = items[at];
    }
    size_ += static_cast<uint32_t>(items.size());
  }
  void erase(T* item) {
    std::copy(item + 1, end(), item);
    --size_;
  }
  template <class Test>
  void erase_if(const Test& is_unwanted) {
    size_ = static_cast<uint32_t>(std::remove_if(begin(), end(), is_unwanted) - begin());
  }

 private:
  [[gnu::noinline]] void grow(size_t needed) {
    T* const larger = std::allocator<T>().allocate(2 * needed);
    std::copy(begin(), end(), larger);
    release();
    items_ = larger;
    capacity_ = static_cast<uint32_t>(2 * needed);
  }
  void release() {
    if (capacity_ > few) std::allocator<T>().deallocate(items_, capacity_);
  }

  T* items_ = reinterpret_cast<T*>(buffer_);
  uint32_t size_ = 0;
  uint32_t capacity_ = few;
  alignas(T) std::byte buffer_[sizeof(T[few])];
};

}  // namespace scriptlint
