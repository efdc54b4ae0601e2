#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/hash.h"

namespace scriptlint {

/// The part of a `Memo` that is the same for all answers. Finding takes no lock, since threads that
/// only read would still fight over one.
class MemoTable {
 public:
  struct Entry {
    std::string key;
    uint32_t hash = 0;
    virtual ~Entry() = default;
  };

  /// Null if there is none yet.
  const Entry* find(const HashedName& key) const;
  /// Gives the one that is kept, which may be another thread's.
  const Entry& add(const HashedName& key, std::unique_ptr<Entry> entry);

 private:
  using Slots = std::vector<std::atomic<const Entry*>>;

  std::atomic<const Slots*> slots_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Entry>> entries_;
  /// The last is in use. A thread may still be reading an earlier one.
  std::vector<std::unique_ptr<Slots>> generations_;
};

/// Remembers one answer for each key. An answer never moves. Safe to share between threads.
template <class Answer>
class Memo {
 public:
  /// `compute` runs unlocked, so it may use the memo itself. Of two racing answers, one is kept.
  template <class Compute>
  const Answer& get(const HashedName& key, Compute compute) {
    const MemoTable::Entry* entry = table_.find(key);
    if (entry == nullptr) entry = &table_.add(key, Owner(new Entry(compute())));
    return static_cast<const Entry*>(entry)->answer;
  }

 private:
  using Owner = std::unique_ptr<MemoTable::Entry>;
  struct Entry : MemoTable::Entry {
    explicit Entry(Answer computed) : answer(std::move(computed)) {}
    Answer answer;
  };

  MemoTable table_;
};

}  // namespace scriptlint
