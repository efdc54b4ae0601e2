#include "analyzer/targets/script/reuse.h"

#include <algorithm>
#include <utility>
#include "analyzer/eval/interpreter.h"

namespace scriptlint::script {
namespace {

/// In all that a method reads of a value beyond its type, and that a finding may quote.
bool looks_alike(const eval::Object* first, const eval::Object* second) {
  if (first == second) return true;
  if (!first || !second || first->kind != second->kind || first->origin != second->origin ||
      !first->assumption != !second->assumption)
    return false;
  switch (first->kind) {
    case eval::Kind::Unknown:
      return first->as<eval::Unknown>()->doubt == second->as<eval::Unknown>()->doubt;
    case eval::Kind::Bool:
      return first->as<eval::Bool>()->value == second->as<eval::Bool>()->value &&
             !first->as<eval::Bool>()->compared == !second->as<eval::Bool>()->compared;
    case eval::Kind::Opaque:
      return first->as<eval::Opaque>()->type_name == second->as<eval::Opaque>()->type_name;
    case eval::Kind::Instance:
      return first->as<eval::Instance>()->cls == second->as<eval::Instance>()->cls;
    case eval::Kind::BoundMethod:
      return first->as<eval::BoundMethod>()->function == second->as<eval::BoundMethod>()->function;
    case eval::Kind::Class:
    case eval::Kind::External:
    case eval::Kind::Function:
    case eval::Kind::Module:
      return false;
    default:
      return true;
  }
}

bool is_twin(const ModuleType& first, const ModuleType& second) {
  const auto is_set_alike = [](const Attribute& a, const Attribute& b) {
    return a.assigned_at == b.assigned_at && a.role == b.role && looks_alike(a.value, b.value) &&
           looks_alike(a.inferred.culprit, b.inferred.culprit);
  };
  // One instance may have changed between the two calls. Hooks are too rare to compare.
  return is_same_type(first, second) && &first.instance != &second.instance &&
         first.instance.hooks.empty() &&
         std::ranges::equal(first.attributes, second.attributes, is_set_alike);
}

}  // namespace

bool restart(Program& program) {
  if (program.hangs_on_subject || !program.frozen_reads.empty() ||
      program.options.record_types_in || program.patches != program.interpreter.patches)
    return false;
  for (auto& [cls, types] : program.module_types)
    std::ranges::move(types, std::back_inserter(program.earlier_types[cls]));
  program.module_types.clear();
  program.instances.clear();
  program.named_tuples.clear();
  program.reports_made = 0;
  program.steps = 0;
  ++program.call;
  return true;
}

std::unique_ptr<ModuleType> take_earlier_type(Program& program, const ModuleType& made) {
  const auto earlier = program.earlier_types.find(&made.cls());
  if (earlier == program.earlier_types.end()) return nullptr;
  auto& types = earlier->second;
  const auto twin =
      std::ranges::find_if(types, [&](const auto& type) { return is_twin(*type, made); });
  if (twin == types.end()) return nullptr;
  std::unique_ptr<ModuleType> taken = std::move(*twin);
  types.erase(twin);
  return taken;
}

void meet_again(Program& program, const Unit& met) {
  Unit& unit = program.units[met.index];
  if (std::exchange(unit.call, program.call) == program.call) return;
  auto edge = unit.edges.begin();
  size_t position = 0;
  for (Report& report : unit.reports) {
    for (; edge != unit.edges.end() && edge->reports_before <= position; ++edge)
      meet_again(program, *edge->target);
    report.order = program.reports_made++;
    ++position;
  }
  for (; edge != unit.edges.end(); ++edge) meet_again(program, *edge->target);
}

}  // namespace scriptlint::script
