#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/targets/script/value.h"

namespace scriptlint::script {

struct Local {
  std::string_view name;
  /// Its span is the name where it was last bound.
  std::optional<Typed> typed;
  /// A module or function bound to the name. As in the compiler, it hides later data in its block.
  std::optional<Value> object;
};

/// The names bound in one arm, loop body or comprehension.
struct Block {
  std::vector<Local> variables;
  /// Every path through it ends in `return` or `raise`.
  bool exits = false;
  /// It may be no scope to the compiler, so it may give outer names new types.
  bool is_open = false;

  const Local* find(std::string_view name) const;
  Local& find_or_add(std::string_view name);
};

/// Why a name that was once bound is gone. It only matters if the name is read again.
struct LostName {
  enum class Why { MissingFromThen, MissingFromElse, TypesDiffer, SetInLoop, BoundInBranch };
  Why why = Why::SetInLoop;
  /// The `if` that lost it. Nowhere for a loop.
  Span header;
  Typed first;
  Typed second;
};

/// A function's local names.
class Environment {
 public:
  void push(bool is_open = false) { blocks_.push_back({.is_open = is_open}); }
  Block pop();
  Block& innermost() { return blocks_.back(); }
  Block& outermost() { return blocks_.front(); }
  bool is_top_level() const { return blocks_.size() == 1; }

  const Local* find(std::string_view name) const;
  /// Skips the innermost block.
  const Local* find_outer(std::string_view name) const;
  bool erase(std::string_view name);

  std::map<std::string_view, LostName> lost;

 private:
  std::vector<Block> blocks_{1};
};

}  // namespace scriptlint::script
