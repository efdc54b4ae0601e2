#include "analyzer/judge/entries.h"

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/library/library.h"

namespace scriptlint::judging {

using eval::Interpreter;
using eval::Value;

Entry undetermined_entry(std::string name, Span span, Doubt doubt) {
  Entry entry{{std::move(name), span}, span};
  entry.is_unresolved = doubt.kind != Doubt::Kind::UntriedPath;
  entry.result.outcome.doubts.push_back(std::move(doubt));
  return entry;
}

Exploration explore_guarded(ScenarioRunner& runner, const Scenario& scenario, TaskResult& result) {
  try {
    return runner.explore(scenario);
  } catch (const std::exception& fault) {
    result.internal_faults.push_back({fault.what(), scenario.sites.front()});
    Exploration exploration;
    for (const Span site : scenario.sites) {
      exploration.entries.push_back(
          undetermined_entry("", site, {"scriptlint met a fault of its own", site}));
    }
    return exploration;
  }
}

eval::SourceModule& loaded_module(Interpreter& in, const std::string& path) {
  eval::SourceModule& module = eval::module_in_file(in, path);
  eval::load(in, module);
  return module;
}

void script_at(Interpreter& in, Value subject, Span span) {
  in.here = span;
  eval::call(in, eval::handler_value(in, "torch.jit.script"), {subject});
}

void script_class(Interpreter& in, Value cls, Span span) {
  in.here = span;
  script_at(in, eval::contained(in, [&] { return eval::call_with_assumptions(in, cls); }), span);
}

}  // namespace scriptlint::judging
