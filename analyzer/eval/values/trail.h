#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "analyzer/eval/interpreter.h"

/// Every change to an object that already exists is announced with `modify`. That lets one heap
/// serve many paths, and lets a branch be tried without being taken.
namespace scriptlint::eval {

/// Thrown where going on would take a choice or a change that the caller has ruled out.
struct Undecided {};

/// Undoes, at the end of the block, the changes to the objects that are there now and to those that
/// imports make. What imports change stays, since they are no part of what happened to need them.
class Checkpoint {
 public:
  /// With `forbids_changes`, a change to an object throws `Undecided` instead.
  explicit Checkpoint(Interpreter& in, bool forbids_changes = false);
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  Checkpoint* outer() const { return outer_; }
  bool forbids_changes() const { return forbids_changes_; }
  /// Whether a change to an object with this serial number has to be undone.
  bool covers(uint32_t serial) const { return serial < first_serial_; }
  /// An import has built on something that will be undone, so the heap serves no other run.
  bool is_spoiled() const { return is_spoiled_; }

  /// Whether the caller must now say how to undo the change that it is about to make.
  bool needs_undo(const Object& changed);
  /// `changes_names` is for a global, or an attribute of a class or function.
  void on_undo(std::function<void()> undo, bool changes_names = false);

 private:
  Interpreter& in_;
  Checkpoint* outer_;
  uint32_t first_serial_;
  bool forbids_changes_;
  bool is_spoiled_ = false;
  bool has_changed_names_ = false;
  PointerSet saved_;
  std::vector<std::function<void()>> undo_;
};

/// To be called before an object is changed, unless the caller has just made it.
template <class T>
T& modify(Interpreter& in, T& object) {
  constexpr bool holds_code = std::is_same_v<T, Class> || std::is_same_v<T, Function>;
  if (holds_code && !in.is_importing) ++in.patches;
  in.oldest_changed = std::min(in.oldest_changed, object.serial);
  Checkpoint* const checkpoint = in.checkpoint;
  if (checkpoint && (object.is_imported || checkpoint->covers(object.serial)) &&
      checkpoint->needs_undo(object)) {
    checkpoint->on_undo([&object, saved = object]() mutable { object = std::move(saved); },
                        holds_code);
  }
  return object;
}

/// To be called before a change to what is no object, such as a library's global.
void modify_global(Interpreter& in, std::function<void()> undo);

/// To be called before doing what cannot be taken back, such as reporting a finding. It throws
/// `Undecided` in a branch that is only being tried.
void commit(const Interpreter& in);

}  // namespace scriptlint::eval
