#include "analyzer/eval/values/escape.h"

#include <vector>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

bool is_immutable(const Object& value) {
  return !value.is<List>() && !value.is<Tuple>() && !value.is<Dict>() && !value.is<Instance>() &&
         !value.is<Opaque>() && !value.is<Tensor>() && !value.is<BoundMethod>();
}

class Escape {
 public:
  Escape(Interpreter& in, Doubt doubt) : in_(in), doubt_(std::move(doubt)) {}

  void run(Value root) {
    for (add(root); !waiting_.empty();) {
      Value next = waiting_.back();
      waiting_.pop_back();
      // Only counted, since this may be what cleans up after an exhausted budget.
      ++in_.budget().steps;
      forget(next);
    }
  }

 private:
  void add(Value value) {
    if (!is_immutable(*value) && seen_.insert(value)) waiting_.push_back(value);
  }

  /// Something else may now stand in this place.
  void overwrite(Value& place) {
    add(place);
    if (place->is<Unknown>()) return;
    Unknown* const unknown = in_.unknown_because(doubt_);
    unknown->fingerprint = mix(unknown->fingerprint, mix(fingerprint_of(place), ++overwritten_));
    place = unknown;
  }

  void forget(Value value) {
    if (const std::vector<Value>* items = items_of(*value)) {
      for (Value item : *items) add(item);
      if (auto* list = value->as<List>()) modify(in_, *list).is_complete = false;
    } else if (auto* dict = value->as<Dict>()) {
      modify(in_, *dict).is_complete = false;
      for (Dict::Item& item : dict->items) overwrite(item.value);
      if (dict->owner) add(dict->owner);
    } else if (auto* instance = value->as<Instance>()) {
      forget_attributes(*instance);
    } else if (const auto* method = value->as<BoundMethod>()) {
      add(method->self);
    } else if (auto* set = opaque_as<Set>(value)) {
      modify(in_, *set->members).is_complete = false;
    } else if (TensorFacts* facts = contents_of(value)) {
      facts->numbers.reset();
    }
  }

  void forget_attributes(Instance& instance) {
    if (instance.has_escaped || instance.cls->derives_from("enum.Enum")) return;
    modify(in_, instance).has_escaped = true;
    if (!instance.doubt) instance.doubt = doubt_;
    if (instance.payload) add(instance.payload);
    if (instance.assigned_dict) add(instance.assigned_dict);
    // A module keeps its parts, so that their faults can still be shown, as warnings.
    const bool is_module = as_module(&instance) != nullptr;
    for (Member& member : instance.attributes.all) {
      if (!is_module) {
        overwrite(member.value);
      } else if (member.role == Member::Role::Submodule) {
        add(member.value);
      }
    }
  }

  Interpreter& in_;
  Doubt doubt_;
  std::vector<Value> waiting_;
  PointerSet seen_;
  uint64_t overwritten_ = 0;
};

}  // namespace

void escape(Interpreter& in, Value value, const Doubt& doubt) {
  if (is_immutable(*value)) return;
  Doubt change = doubt;
  if (change.kind == Doubt::Kind::Unmodelled || change.kind == Doubt::Kind::SkippedStatement)
    change.kind = Doubt::Kind::UnseenChange;
  Escape(in, std::move(change)).run(value);
}

void lose_length(Interpreter& in, Value container, Object& cause) {
  if (auto* instance = container->as<Instance>()) modify(in, *instance).has_assumed_length = true;
  if (auto* list = container->as<List>()) modify(in, *list).is_complete = false;
  if (auto* tuple = container->as<Tuple>()) modify(in, *tuple).is_complete = false;
  if (auto* dict = container->as<Dict>()) {
    modify(in, *dict).is_complete = false;
    if (const Unknown* gap = unknown_behind(cause)) dict->gap = gap;
  }
  container->assumption = cause.assumption;
  container->fingerprint = fingerprint_of(&cause);
}

void note_resize(Interpreter& in, Value container) {
  const OpenLoop& loop = in.frames().open_loop;
  if (loop.cause && container->serial < loop.first_serial) lose_length(in, container, *loop.cause);
  // What was asked about its length before does not hold now.
  if (auto* list = container->as<List>(); list && !list->is_complete)
    modify(in, *list).fingerprint = mix(list->fingerprint, fingerprint_of(in.here));
}

}  // namespace scriptlint::eval
