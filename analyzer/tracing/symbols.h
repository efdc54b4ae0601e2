#pragma once

#include <deque>

#include "analyzer/tracing/policy.h"

namespace scriptlint::tracing {

/// The numbers that are symbols to the tracer. A symbol never moves.
class Symbols {
 public:
  bool empty() const { return count_ == 0; }
  /// Null for any other value, and for null.
  Symbol* find(Value value) const {
    return !empty() && value && eval::is_number(value) ? by_value_.get(value) : nullptr;
  }
  void set(Value number, const Symbol& symbol) {
    Symbol*& own = by_value_[number];
    if (own == nullptr) {
      own = &symbols_.emplace_back();
      ++count_;
    }
    *own = symbol;
  }
  /// Does nothing if it is a symbol already.
  void add(Value number, const Symbol& symbol) {
    if (!find(number)) set(number, symbol);
  }
  void erase(Value value) {
    if (!find(value)) return;
    by_value_[value] = nullptr;
    --count_;
  }

 private:
  FlatMap<const void*, Symbol*> by_value_;
  std::deque<Symbol> symbols_;
  size_t count_ = 0;
};

}  // namespace scriptlint::tracing
