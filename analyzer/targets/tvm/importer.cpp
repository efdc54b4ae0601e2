// What `relay.frontend.from_tensorflow` makes of a whole graph.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/project/project.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/findings.h"
#include "analyzer/targets/tvm/import.h"
#include "analyzer/targets/tvm/tvm.h"

namespace scriptlint::targets {
namespace {

/// Reports the first variable. Gives what only serves to initialize them, and goes when they go.
std::unordered_set<const eval::GraphValue*> check_variables(Import& import) {
  const Graph& graph = import.graph;
  const eval::GraphValue* first = nullptr;
  std::vector<const eval::Object*> initial_values;
  for (const eval::GraphValue* node : graph.nodes) {
    std::vector<const eval::GraphValue*> near = direct_operands(*node);
    if (is_python_value(*node)) near.clear();
    near.push_back(node);
    for (const eval::GraphValue* each : near) {
      if (!is_variable(*each)) continue;
      first = first ? first : each;
      for (eval::Value part : made_from(each)) initial_values.push_back(part);
    }
    const GraphFunction* const function =
        node->callee()
            ? find_graph_function(defining_call(*node).callee()->name, graph.is_first_api)
            : nullptr;
    const bool is_applied = function && (!is_layer(*function) || &defining_call(*node) != node);
    if (!first && is_applied && is_among("VarHandleOp", function->trials.front().operators))
      first = node;
  }
  if (first == nullptr || graph.is_frozen) return {};
  import.refuse(*first, UnfrozenVariable{graph.is_function});
  return needed_for(std::move(initial_values));
}

/// That of the project's environment, or else the one that was tried.
torch::Version tensorflow_version(const Project& project) {
  return torch::Version::parse(
             project.installed_version("tensorflow tensorflow_cpu tensorflow_gpu"))
      .value_or(probed_tensorflow);
}

}  // namespace

void Import::refuse(const eval::GraphValue& node, std::any facts, std::string condition) {
  if (graph.maybe_dropped.contains(&node)) condition = "unless freezing drops it";
  if (condition.empty()) condition = graph.condition;
  if (condition.empty() && release != probed_tvm)
    condition = fmt::format("with TVM {}, which was not run", release.str());
  Finding finding{std::move(facts), defining_call(node).origin, true, std::move(condition)};
  const auto same = std::ranges::find_if(
      outcome.findings, [&](const Finding& earlier) { return earlier.is_same_as(finding); });
  if (same == outcome.findings.end()) {
    outcome.findings.push_back(std::move(finding));
  } else if (finding.is_certain_refusal() && !same->is_certain_refusal()) {
    *same = std::move(finding);
  }
}

void Import::doubt(const eval::GraphValue& node, std::string reason) {
  outcome.doubts.push_back({std::move(reason), defining_call(node).origin});
}

Outcome check_tvm(eval::Interpreter& in, eval::Object& call, torch::Version release) {
  const eval::GraphValue* const symbolic = eval::as_graph_value(&call);
  if (symbolic == nullptr)
    return {{}, {{"TVM's TensorFlow importer takes no torch model", in.here}}};
  if (release > probed_tvm) {
    return {
        {},
        {{fmt::format("TVM has no TensorFlow importer after {}", probed_tvm.str()), call.origin}}};
  }
  Graph graph = graph_of(in, *symbolic);
  const torch::Version tensorflow = tensorflow_version(in.project());
  graph.has_plain_control_flow |= tensorflow.major < 2;
  if (symbolic->callee()->name.find(".tensorflow2.") != std::string::npos) {
    graph.condition = "if the importer for TensorFlow 2 is like the first";
    graph.has_plain_control_flow = true;
  }
  std::vector<Doubt> doubts;
  if (in.path().last_failure) doubts.push_back(in.path().last_failure->doubt);
  // A function that was cut off has left only some of its nodes. This has it run again in full.
  for (auto& [function, matters] : in.path().cut_early) matters = true;
  if (!in.path().cut_early.empty() || !in.path().skipped.empty()) {
    graph.condition = "on the paths that were tried";
    doubts.push_back({"a function hangs on more unknown values than can be tried", call.origin,
                      Doubt::Kind::UntriedPath});
  }
  const bool has_shapes = called_name(*symbolic) == "from_tensorflow" &&
                          !eval::is_absent(symbolic->arguments.get(2, "shape"));
  Import import{release,
                graph,
                Operands(graph, has_shapes),
                has_shapes,
                graph.is_first_api || tensorflow < probed_tensorflow,
                {{}, std::move(doubts)}};
  if (std::ranges::none_of(graph.members, [](const auto* node) { return is_graph_input(*node); }))
    import.outcome.doubts.push_back({"we do not see the code that builds this graph", call.origin});

  const std::unordered_set<const eval::GraphValue*> initializers = check_variables(import);
  for (const eval::GraphValue* node : graph.nodes) {
    if (!initializers.contains(node)) check_node(import, *node);
  }
  return std::move(import.outcome);
}

}  // namespace scriptlint::targets
