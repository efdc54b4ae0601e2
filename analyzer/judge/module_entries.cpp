#include <algorithm>
#include <set>

#include "analyzer/eval/inspect.h"
#include "analyzer/judge/entries.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

bool has_forward(const eval::Class& cls) {
  return cls.find("forward") || std::ranges::any_of(cls.mro, [](const eval::Class* base) {
           return base->layer && !base->name.ends_with("Module") && !base->name.ends_with("List") &&
                  !base->name.ends_with("Dict");
         });
}

bool is_unscripted_module(const eval::Class& cls) {
  // A base that we cannot see may well be a module.
  const bool may_be_module =
      cls.is_module || (cls.doubt && !cls.derives_from("torch.autograd.Function"));
  return may_be_module && has_forward(cls) && !cls.is_interface &&
         !cls.derives_from("torch.jit.ScriptModule");
}

bool defines_forward(const ast::ClassDef& definition) {
  return std::ranges::any_of(definition.body, [](const ast::Stmt* statement) {
    return std::ranges::count(eval::names_bound_by(*statement), "forward") > 0;
  });
}

/// Whether a class is a table that nothing has needed, and that has no `forward`. One that lists
/// pretrained weights is costly to build.
bool is_idle_table(Interpreter& in, eval::Scope& globals, const ast::ClassDef& definition) {
  if (globals.variables.get(definition.name.text).pending != &definition) return false;
  const auto lacks_forward = [&](const ast::Expr* base) {
    const auto* const cls = eval::evaluate_in(in, globals, *base)->as<eval::Class>();
    return cls && !has_forward(*cls);
  };
  return definition.decorators.empty() && !defines_forward(definition) &&
         std::ranges::all_of(definition.bases, lacks_forward);
}

}  // namespace

TaskResult module_entries(ScenarioRunner& runner, const syntax::Tree& tree,
                          const std::vector<Span>& compiled) {
  TaskResult result;
  std::set<uint32_t> compiled_here;
  for (const Span header : compiled) {
    if (header.file == tree.file) compiled_here.insert(header.begin);
  }
  for (const ast::ClassDef* definition : top_level_classes(tree)) {
    if (definition->bases.empty() || compiled_here.contains(definition->header.begin)) continue;
    const auto build = [&](Interpreter& in) {
      eval::Scope& globals = *loaded_module(in, tree.file->path()).globals;
      if (is_idle_table(in, globals, *definition)) return;
      Value value = eval::find_local(in, globals, definition->name.text);
      const auto* const cls = value ? value->as<eval::Class>() : nullptr;
      const bool is_lost = value && value->is<eval::Unknown>() &&
                           definition->span.contains(value->origin) && defines_forward(*definition);
      if (is_lost || (cls && cls->definition == definition && is_unscripted_module(*cls)))
        script_class(in, value, definition->header);
    };
    for (Entry& entry :
         explore_guarded(runner, {build, Scenario::Start::Constructor, {definition->header}},
                         result)
             .entries) {
      entry.result.name = definition->name.text;
      entry.result.has_call = false;
      result.entries.push_back(std::move(entry));
    }
  }
  return result;
}

}  // namespace scriptlint::judging
