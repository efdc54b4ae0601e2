#include "analyzer/eval/values/trail.h"

#include <utility>

namespace scriptlint::eval {

Checkpoint::Checkpoint(Interpreter& in, bool forbids_changes)
    : in_(in),
      outer_(std::exchange(in.checkpoint, this)),
      first_serial_(in.next_serial()),
      forbids_changes_(forbids_changes) {}

Checkpoint::~Checkpoint() {
  for (auto undo = undo_.rbegin(); undo != undo_.rend(); ++undo) (*undo)();
  if (has_changed_names_) ++in_.patches;
  if (outer_) outer_->is_spoiled_ |= is_spoiled_;
  in_.checkpoint = outer_;
}

bool Checkpoint::needs_undo(const Object& changed) {
  if (forbids_changes_) throw Undecided{};
  if (!in_.is_importing) return saved_.insert(&changed);
  for (Checkpoint* each = this; each; each = each->outer_)
    each->is_spoiled_ |= each->saved_.contains(&changed);
  return false;
}

void Checkpoint::on_undo(std::function<void()> undo, bool changes_names) {
  undo_.push_back(std::move(undo));
  has_changed_names_ |= changes_names;
}

void modify_global(Interpreter& in, std::function<void()> undo) {
  commit(in);
  ++in.patches;
  if (in.checkpoint && !in.is_importing) in.checkpoint->on_undo(std::move(undo), true);
}

void commit(const Interpreter& in) {
  if (in.checkpoint && in.checkpoint->forbids_changes()) throw Undecided{};
}

}  // namespace scriptlint::eval
