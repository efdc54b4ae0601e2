// What `forward` changes in its modules. Export records the operations on tensors, and no more.

#include "analyzer/eval/language/execute.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {

using Role = eval::Member::Role;

void note_read(Trace& trace, const eval::Instance& module, std::string_view name) {
  const eval::Member* const member = module.attributes.find(name);
  if (member == nullptr || member->role == Role::Submodule || member->role == Role::Parameter)
    return;
  AttributeUse& use = trace.attribute_uses[{module.serial, member->name}];
  (use.change ? use.is_read_later : use.is_read_first) = true;
}

void Trace::storing(Value object, std::string_view name, Value value) {
  const eval::Instance* const module = eval::as_module(object);
  const eval::Member* const member =
      module && module->serial < first_serial ? module->attributes.find(name) : nullptr;
  if (member == nullptr || member->value == value || name == "training") return;
  const bool is_buffer = member->role == Role::Buffer;
  if (is_buffer && (!value->is<eval::Tensor>() || !member->value->is<eval::Tensor>())) {
    doubt(*this, "export may refuse a buffer that becomes, or stops being, None", in.here);
  }
  if (member->role != Role::Plain && !(is_buffer && is_strict)) return;
  if (member->value->serial >= first_serial) return;
  if (!value->is<eval::Tensor>() && eval::equals(in, member->value, value) == true) return;
  AttributeUse& use = attribute_uses[{module->serial, member->name}];
  if (!use.change)
    use.change = {
        LostState{member->name, is_buffer, member->assigned_at}, in.here, false, {}, chain};
}

void note_list_change(Trace& trace, Value list) {
  const auto found = trace.stored_lists.find(list);
  if (found == trace.stored_lists.end()) return;
  const eval::Member& member = found->second;
  trace.sightings.push_back(
      {{LostState{member.name, false, member.assigned_at}, trace.in.here, false, {}, trace.chain}});
  trace.stored_lists.erase(found);
}

void report_lost_state(Trace& trace) {
  for (const auto& [attribute, use] : trace.attribute_uses) {
    // What is set and then read within one call is a scratch variable.
    if (use.change && (use.is_read_first || !use.is_read_later))
      trace.sightings.push_back({*use.change});
  }
}

}  // namespace scriptlint::targets
