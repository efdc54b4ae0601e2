// What the traced code changes in its modules. A graph holds operations on tensors, and no more.

#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {

using Role = eval::Member::Role;

void note_read(Run& run, const eval::Instance& module, std::string_view name) {
  const eval::Member* const member = module.attributes.find(name);
  if (member == nullptr || member->role == Role::Submodule || member->role == Role::Parameter)
    return;
  AttributeUse& use = run.attribute_uses[{module.serial, member->name}];
  (use.first_change ? use.is_read_later : use.is_read_first) = true;
}

void Run::storing(Value object, std::string_view name, Value value) {
  policy->on_store(object, name, value);
  if (auto* tensor = object->as<eval::Tensor>(); tensor && name == "data")
    record_change(*this, {"data", {}, sources_of(*this, {value})}, *tensor);
  if (object->serial >= first_serial || object->is<eval::Tensor>()) return;
  eval::commit(in);
  has_changed_state = true;
  if (!first_change) first_change = in.here;
  const eval::Instance* const module = eval::as_module(object);
  const eval::Member* const member = module ? module->attributes.find(name) : nullptr;
  if (member == nullptr || member->value == value || name == "training") return;
  if (member->role != Role::Plain && member->role != Role::Buffer) return;
  if (member->value->serial >= first_serial) return;
  // `self.table = self.table.to(device)` changes nothing that a graph could keep.
  if (const TensorFacts* facts = eval::contents_of(value);
      facts && facts->base == member->value &&
      facts->shape == eval::contents_of(facts->base)->shape)
    return;
  if (!value->is<eval::Tensor>() && eval::equals(in, member->value, value) == true) return;
  AttributeUse& use = attribute_uses[{module->serial, member->name}];
  if (!use.first_change) use.first_change = {*member, in.here, chain};
}

void note_container_change(Run& run, Value container) {
  if (container->serial >= run.first_serial) return;
  eval::commit(run.in);
  run.has_changed_state = true;
  const eval::Member* const found = run.stored_lists.find(container);
  if (found == nullptr) return;
  AttributeUse& use = run.attribute_uses[{container->serial, found->name}];
  if (!use.first_change) use.first_change = {*found, run.in.here, run.chain};
}

std::vector<StateChange> lasting_changes(const Run& run) {
  std::vector<StateChange> changes;
  for (const auto& [attribute, use] : run.attribute_uses) {
    if (use.first_change && (use.is_read_first || !use.is_read_later)) {
      changes.push_back(*use.first_change);
      changes.back().is_read_first = use.is_read_first;
    }
  }
  return changes;
}

}  // namespace scriptlint::tracing
