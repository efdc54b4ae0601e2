#pragma once

#include <mutex>
#include <shared_mutex>

#include "analyzer/source/name_map.h"

namespace scriptlint {

/// Remembers one answer for each key. An answer never moves. Safe to share between threads.
template <class Answer>
class Memo {
 public:
  /// `compute` runs unlocked, so it may use the memo itself. Of two racing answers, one is kept.
  template <class Compute>
  const Answer& get(std::string_view key, Compute compute) {
    {
      const std::shared_lock lock(mutex_);
      if (const auto found = answers_.find(key); found != answers_.end()) return found->second;
    }
    Answer answer = compute();
    const std::unique_lock lock(mutex_);
    return answers_.try_emplace(std::string(key), std::move(answer)).first->second;
  }

 private:
  std::shared_mutex mutex_;
  NameMap<Answer> answers_;
};

}  // namespace scriptlint
