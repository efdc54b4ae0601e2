#include "analyzer/targets/tvm/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::targets {
namespace {

using eval::GraphValue;
using eval::Value;
using Record = std::vector<const GraphValue*>;
using NodeSet = std::unordered_set<const GraphValue*>;

const GraphValue* symbolic_or_null(Value value) {
  return value ? eval::as_graph_value(value) : nullptr;
}

/// The object whose method is called, or whose attribute or item is read.
const GraphValue* owner_of(const GraphValue& symbolic) {
  const GraphValue& read = symbolic.callee() ? *symbolic.callee() : symbolic;
  return read.operands.empty() || !read.name.empty() ? nullptr : symbolic_or_null(read.operands[0]);
}

/// Where a value was made.
struct Setting {
  /// The call that made the graph, or that last reset the default one. Null for the first.
  const GraphValue* graph = nullptr;
  bool is_in_layer = false;
  bool is_training = false;
};

/// Replays the `with` blocks of a run.
class Settings {
 public:
  explicit Settings(const Record& record) {
    struct Block {
      const GraphValue* entered;
      Setting setting;
    };
    std::vector<Block> open(1);
    for (const GraphValue* each : record) {
      // An import runs when it is first needed, but Python would have run it outside these blocks.
      const auto block = std::find_if(open.rbegin(), open.rend(), [&](const Block& candidate) {
        return !each->is_imported || !candidate.entered || candidate.entered->is_imported;
      });
      const Setting current = settings_[each] = block->setting;
      if (is_among(called_name(*each), "reset_default_graph clear_session"))
        open.front().setting.graph = each;
      if (each->operation == eval::graph_use::entered)
        open.push_back({each, within(*owner_of(*each), current)});
      if (each->operation == eval::graph_use::left && open.size() > 1) open.pop_back();
    }
  }

  Setting of(const GraphValue& symbolic) const {
    const auto found = settings_.find(&symbolic);
    return found == settings_.end() ? Setting{} : found->second;
  }

  /// The graph that a value is, holds or belongs to.
  const GraphValue* graph_in(const GraphValue* symbolic) const {
    while (called_name(*symbolic) != "Graph") {
      const std::string_view name = called_name(*symbolic);
      const GraphValue* next = owner_of(*symbolic);
      if (is_among(name, "Session InteractiveSession"))
        next = symbolic_or_null(symbolic->arguments.get(1, "graph"));
      if (next == nullptr) return of(*symbolic).graph;
      symbolic = next;
    }
    return symbolic;
  }

 private:
  Setting within(const GraphValue& manager, Setting outer) const {
    const std::string_view name = called_name(manager);
    if (is_among(name, "as_default Session")) outer.graph = graph_in(&manager);
    // What runs here is lifted out of the function that is being traced.
    if (name == "init_scope") return {&manager};
    if (name != "_layer") return outer;
    Value training = manager.arguments.keyword("training");
    return {outer.graph, true,
            eval::is_absent(training) ? outer.is_training : eval::int_of(training) == 1};
  }

  std::unordered_map<const GraphValue*, Setting> settings_;
};

/// What happened to a graph between its building and its import.
struct Passage {
  /// The value that stands for the graph as it was built.
  const GraphValue* source = nullptr;
  /// Later values are not in it.
  uint32_t last_serial = UINT32_MAX;
  /// What freezing keeps: tensors, or the names of nodes. Null if it keeps all.
  Value outputs = nullptr;
};

/// Takes in one step of the way back from the importer. Gives the value before it, if any.
const GraphValue* step_back(const GraphValue& step, const Record& record, Passage& passage,
                            Graph& graph) {
  const std::string_view name = called_name(step);
  const auto edits = [&](const GraphValue* each) {
    return each->operation == "node" && owner_of(*each) == &step;
  };
  if (step.callee() && std::ranges::any_of(record, edits))
    graph.condition = "unless the code that reads the graph's nodes changes them";
  const auto argument = [&](size_t position, std::string_view keyword) {
    return symbolic_or_null(step.arguments.get(position, keyword));
  };
  if (name == "as_graph_def" || step.operation == "graph_def") {
    Value flag = step.arguments.get(1, "add_shapes");
    const bool is_last = passage.last_serial == UINT32_MAX;
    if (is_last && (flag == nullptr || eval::int_of(flag) == 0))
      graph.written_without_shapes = step.origin;
    passage.last_serial = step.serial;
  } else if (name == "from_tensorflow" || name == "write_graph") {
    return argument(0, name == "write_graph" ? "graph_or_graph_def" : "graph");
  } else if (name == "convert_variables_to_constants") {
    graph.is_frozen = true;
    passage.outputs = step.arguments.get(2, "output_node_names");
    return argument(1, "input_graph_def");
  } else if (name == "extract_sub_graph" || name == "AddShapesToGraphDef") {
    graph.is_frozen |= name != "extract_sub_graph";
    passage.outputs = step.arguments.get(1, "dest_nodes");
    return argument(0, "graph_def");
  } else if (name.starts_with("convert_variables_to_constants_v2")) {
    graph.is_frozen = true;
    return argument(0, "func");
  } else if (name == "_concrete_function") {
    graph.is_function = true;
    if (graph.is_frozen) passage.outputs = step.arguments[1];
    return argument(0, "");
  } else if (name == "GraphDef") {
    // A graph that is read back from a file is taken for the one that this run wrote last.
    graph.condition = "if this is the graph that is read back";
    const auto written = std::find_if(record.rbegin(), record.rend(), [&](const GraphValue* each) {
      return each->serial < step.serial && eval::writes_graph(called_name(*each));
    });
    return written == record.rend() ? nullptr : *written;
  } else if (step.callee() && !owner_of(step) && !name.empty()) {
    const bool is_source =
        is_among(name, "Graph get_default_graph Session InteractiveSession get_session");
    if (is_source || is_graph_input(step)) {
      passage.source = &step;
      return nullptr;
    }
    graph.condition = fmt::format("unless `{}` changes the graph", name);
    return argument(0, "input_graph_def");
  }
  return owner_of(step);
}

/// The nodes that an output of freezing is, by its value or its name. Empty if we cannot tell.
Record nodes_named(Value output, const Record& nodes) {
  if (const GraphValue* symbolic = eval::as_graph_value(output)) {
    // As in `y.op.name`, or `y.name.split(":")[0]`.
    while (symbolic && symbolic->operation != "name") symbolic = owner_of(*symbolic);
    while (symbolic && is_among(symbolic->operation, "name op")) symbolic = owner_of(*symbolic);
    return symbolic ? Record{symbolic} : Record{};
  }
  Record named;
  for (const GraphValue* node : nodes) {
    Value name = node->arguments.keyword("name");
    const std::string* const own = name ? eval::text_of(name) : nullptr;
    const std::string* const scoped = eval::text_of(output);
    if (own && scoped && ("/" + *scoped).ends_with("/" + *own)) named.push_back(node);
  }
  return named;
}

/// A test or a loop may lie between other nodes, though we see none of them use it.
bool has_effect(const GraphValue& node) {
  return called_name(node) == "print" || called_name(node).starts_with("assign") ||
         node.operation == eval::graph_use::tested || is_graph_loop(node);
}

/// Freezing keeps only what its outputs need.
void prune(Graph& graph, Value outputs) {
  std::vector<const eval::Object*> kept;
  bool is_whole = true;
  if (graph.is_function) {
    kept.push_back(outputs);
  } else if (const std::vector<Value>* names = eval::sequence_of(outputs)) {
    for (Value output : *names) {
      const Record named = nodes_named(output, graph.nodes);
      is_whole &= named.size() == 1;
      if (named.size() == 1) kept.push_back(named.front());
    }
  } else {
    is_whole = false;
  }
  for (const GraphValue* node : graph.nodes) {
    if (graph.is_function && has_effect(*node)) kept.push_back(node);
  }
  const NodeSet needed = needed_for(std::move(kept));
  std::erase_if(graph.nodes, [&](const GraphValue* node) {
    if (needed.contains(node) || node->operation == eval::graph_use::given_to_unseen_code)
      return false;
    if (!is_whole) graph.maybe_dropped.insert(node);
    return is_whole;
  });
}

/// A functional model of Keras makes its nodes again in each graph that calls it.
void add_models(Graph& graph, const Record& record, const Settings& settings) {
  NodeSet symbolic;
  for (const GraphValue* each : record) {
    bool is_symbolic = called_name(*each) == "Input" || settings.of(*each).is_in_layer;
    for (const GraphValue* operand : direct_operands(*each))
      is_symbolic |= symbolic.contains(operand);
    if (is_symbolic) symbolic.insert(each);
  }
  // A model that holds another comes after it.
  for (size_t index = record.size(); index-- > 0;) {
    const GraphValue* const call = record[index];
    if (called_name(*call) != "_model" || !graph.members.contains(call)) continue;
    for (const GraphValue* node : needed_for({call->arguments[0]})) {
      if (!symbolic.contains(node)) continue;
      graph.members.insert(node);
      if (called_name(*node) == "Input") graph.model_inputs.emplace(node, call->arguments[1]);
      if (settings.of(*call).is_training) graph.in_training.insert(node);
    }
  }
}

}  // namespace

std::string_view called_name(const GraphValue& symbolic) {
  return symbolic.callee() ? std::string_view(symbolic.callee()->operation) : "";
}

std::vector<Value> made_from(const eval::Object* value) {
  if (const std::vector<Value>* items = eval::items_of(*value)) return *items;
  if (const auto* slice = dynamic_cast<const eval::Slice*>(value))
    return {slice->lower, slice->upper, slice->step};
  std::vector<Value> parts;
  if (const auto* dict = value->as<eval::Dict>()) {
    for (const eval::Dict::Item& item : dict->items) parts.push_back(item.value);
  } else if (const GraphValue* symbolic = eval::as_graph_value(value)) {
    parts = symbolic->operands;
    for (const auto* given : {&symbolic->arguments.positional, &symbolic->arguments.keywords}) {
      for (const eval::Argument& argument : *given) parts.push_back(argument.value);
    }
  }
  return parts;
}

std::vector<const GraphValue*> direct_operands(const GraphValue& symbolic) {
  Record operands;
  for (Value part : made_from(&symbolic)) {
    const std::vector<Value>* const items = eval::items_of(*part);
    for (Value each : items ? *items : std::vector{part}) {
      if (const GraphValue* operand = eval::as_graph_value(each)) operands.push_back(operand);
    }
  }
  return operands;
}

NodeSet needed_for(std::vector<const eval::Object*> waiting) {
  std::unordered_set<const eval::Object*> seen;
  NodeSet needed;
  while (!waiting.empty()) {
    const eval::Object* const next = waiting.back();
    waiting.pop_back();
    if (!seen.insert(next).second) continue;
    const GraphValue* const symbolic = eval::as_graph_value(next);
    if (symbolic) needed.insert(symbolic);
    if (symbolic && (is_variable(*symbolic) || is_python_value(*symbolic))) continue;
    for (Value part : made_from(next)) waiting.push_back(part);
  }
  return needed;
}

bool is_graph_loop(const GraphValue& symbolic) {
  return symbolic.operation == "item" && owner_of(symbolic) &&
         called_name(*owner_of(symbolic)) == "range";
}

bool is_graph_input(const GraphValue& symbolic) {
  return is_among(called_name(symbolic), "placeholder placeholder_with_default Input _input");
}

bool is_variable(const GraphValue& symbolic) {
  return is_among(called_name(symbolic), "Variable get_variable");
}

bool is_python_value(const GraphValue& symbolic) {
  return !symbolic.name.empty() ||
         is_among(symbolic.operation, "shape get_shape dtype name op run eval numpy ndim graph") ||
         is_among(called_name(symbolic),
                  "TensorShape TensorSpec int_shape ndim is_tensor executing_eagerly floatx "
                  "epsilon image_data_format dimension_value get_static_value");
}

Graph graph_of(eval::Interpreter& in, const GraphValue& call) {
  const Record& record = in.libraries().graph_calls;
  Graph graph;
  Passage passage;
  if (called_name(call) != "from_tensorflow")
    graph.condition = "if it is imported as it is written";
  for (const GraphValue* step = &call; step;) step = step_back(*step, record, passage, graph);
  if (passage.source == nullptr) return graph;

  const Settings settings(record);
  const GraphValue* const scope = settings.graph_in(passage.source);
  for (const GraphValue* each : record) {
    const Setting setting = settings.of(*each);
    if (setting.graph == scope && each->serial < passage.last_serial) graph.members.insert(each);
    if (setting.is_training) graph.in_training.insert(each);
    graph.is_first_api |= each->callee() && each->callee()->name == "tensorflow.placeholder";
    graph.has_learning_phase |= graph.is_function || called_name(*each) == "set_learning_phase";
    graph.has_plain_control_flow |=
        is_among(called_name(*each), "disable_v2_behavior disable_control_flow_v2");
  }
  graph.has_plain_control_flow |= graph.is_first_api;
  add_models(graph, record, settings);
  for (const GraphValue* each : record) {
    if (graph.members.contains(each)) graph.nodes.push_back(each);
  }
  if (passage.outputs) prune(graph, passage.outputs);
  for (const GraphValue* node : graph.nodes) {
    if (node->callee() ? node->arguments.size() == 0 || is_variable(*node)
                       : node->operands.size() < 2)
      continue;
    // An initializer or another setting is mostly given by its keyword.
    for (const GraphValue* operand : direct_operands(*node)) {
      const auto is_it = [&](const eval::Argument& keyword) { return keyword.value == operand; };
      if (operand != node->callee() && std::ranges::none_of(node->arguments.keywords, is_it))
        graph.operands.insert(operand);
    }
  }
  return graph;
}

}  // namespace scriptlint::targets
