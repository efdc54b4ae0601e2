#include "analyzer/targets/tvm/graph.h"

#include <algorithm>
#include <unordered_set>

#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::targets {
namespace {

using eval::GraphValue;
using eval::Value;
using Kind = Operand::Kind;

constexpr int deepest_operand = 200;

std::vector<Value> parts_of(const GraphValue& symbolic) {
  std::vector<Value> parts = symbolic.operands;
  for (const eval::Argument& argument : symbolic.arguments.positional)
    parts.push_back(argument.value);
  for (const eval::Argument& argument : symbolic.arguments.keywords)
    parts.push_back(argument.value);
  return parts;
}

/// What a graph value or a container is made of.
std::vector<Value> parts_of(Value value) {
  if (const auto* list = value->as<eval::List>()) return list->items;
  if (const auto* tuple = value->as<eval::Tuple>()) return tuple->items;
  if (const auto* slice = eval::opaque_as<eval::Slice>(value))
    return {slice->lower, slice->upper, slice->step};
  const GraphValue* const symbolic = eval::as_graph_value(value);
  return symbolic ? parts_of(*symbolic) : std::vector<Value>{};
}

/// These values and all that they are made of, the latest first.
std::vector<const GraphValue*> ancestry(std::vector<const GraphValue*> values) {
  std::unordered_set<const eval::Object*> seen(values.begin(), values.end());
  std::vector<Value> waiting;
  const auto visit = [&](const std::vector<Value>& parts) {
    for (Value part : parts) {
      if (seen.insert(part).second) waiting.push_back(part);
    }
  };
  for (const GraphValue* symbolic : values) visit(parts_of(*symbolic));
  while (!waiting.empty()) {
    Value next = waiting.back();
    waiting.pop_back();
    if (const GraphValue* symbolic = eval::as_graph_value(next)) values.push_back(symbolic);
    visit(parts_of(next));
  }
  std::ranges::sort(values, std::greater(), &GraphValue::serial);
  return values;
}

std::string_view called_name(const GraphValue& symbolic) {
  return symbolic.callee() ? std::string_view(symbolic.callee()->operation) : "";
}

const GraphValue* find_call(const std::vector<const GraphValue*>& values, std::string_view names) {
  const auto found = std::ranges::find_if(
      values, [&](const GraphValue* symbolic) { return is_among(called_name(*symbolic), names); });
  return found == values.end() ? nullptr : *found;
}

/// The calls that were made while `graph` was the default one. With null, all of them.
std::vector<const GraphValue*> calls_in(const std::vector<const GraphValue*>& calls,
                                        const GraphValue* graph) {
  std::vector<const GraphValue*> within;
  const GraphValue* current = graph;
  for (const GraphValue* call : calls) {
    if (called_name(*call) == "reset_default_graph" && graph == nullptr) within.clear();
    if (called_name(*call) == "as_default" && graph) {
      if (const GraphValue* entered = find_call(ancestry({call}), "Graph")) current = entered;
    }
    if (current == graph && !function_of(*call).empty()) within.push_back(call);
  }
  return within;
}

/// Freezing keeps only what its outputs need.
void prune(std::vector<const GraphValue*>& nodes, const GraphValue& freezing) {
  Value outputs = called_name(freezing) == "extract_sub_graph"
                      ? freezing.arguments.get(1, "dest_nodes")
                      : freezing.arguments.get(2, "output_node_names");
  const auto* const names = outputs ? eval::sequence_of(outputs) : nullptr;
  if (names == nullptr) return;
  std::vector<const GraphValue*> kept;
  for (Value output : *names) {
    const auto named = std::ranges::find_if(nodes, [&](const GraphValue* node) {
      Value name = node->arguments.keyword("name");
      const std::string* const own = name ? eval::text_of(name) : nullptr;
      const std::string* const scoped = eval::text_of(output);
      return own && scoped && ("/" + *scoped).ends_with("/" + *own);
    });
    if (named == nodes.end()) return;
    kept.push_back(*named);
  }
  kept = ancestry(std::move(kept));
  const std::unordered_set<const GraphValue*> needed(kept.begin(), kept.end());
  std::erase_if(nodes, [&](const GraphValue* node) { return !needed.contains(node); });
}

Span written_without_shapes(eval::Interpreter& in, const std::vector<const GraphValue*>& history) {
  if (find_call(history, "AddShapesToGraphDef")) return {};
  if (const GraphValue* written = find_call(history, "as_graph_def")) {
    Value flag = written->arguments.get(1, "add_shapes");
    return flag == nullptr || eval::known_truth(in, flag) == false ? written->origin : Span();
  }
  const auto property = std::ranges::find(history, "graph_def", &GraphValue::operation);
  return property == history.end() ? Span() : (*property)->origin;
}

}  // namespace

std::string_view function_of(const GraphValue& symbolic) {
  const GraphValue* const callee = symbolic.callee();
  return callee && callee->name.starts_with("tensorflow.") ? last_name(callee->name) : "";
}

Graph graph_of(eval::Interpreter& in, const GraphValue& call) {
  const std::vector<const GraphValue*>& calls = in.libraries().graph_calls;
  std::vector<const GraphValue*> history = ancestry({&call});
  // A graph that is read back from a file is taken for the one that this run wrote last.
  if (find_call(history, "GraphDef")) {
    const auto written = std::find_if(calls.rbegin(), calls.rend(), [](const GraphValue* symbolic) {
      return eval::writes_graph(called_name(*symbolic));
    });
    if (written == calls.rend()) return {};
    history = ancestry({*written});
  }
  Graph graph{calls_in(calls, find_call(history, "Graph")), written_without_shapes(in, history)};
  if (const GraphValue* freezing =
          find_call(history, "convert_variables_to_constants extract_sub_graph")) {
    prune(graph.nodes, *freezing);
  }
  const std::vector<const GraphValue*> all = ancestry(graph.nodes);
  std::ranges::copy_if(all, std::back_inserter(graph.nodes),
                       [](const GraphValue* symbolic) { return symbolic->operation == "[]"; });
  std::ranges::sort(graph.nodes, {}, &GraphValue::serial);
  return graph;
}

Operand Operands::of(Value value, int depth) {
  if (depth > deepest_operand) return {};
  // Entered first, so that a list that holds itself ends here.
  if (const auto [known, is_new] = known_.try_emplace(value); !is_new) return known->second;
  const GraphValue* const symbolic = eval::as_graph_value(value);
  const Operand operand =
      symbolic ? of_term(*symbolic, depth + 1) : joined(parts_of(value), depth + 1);
  return known_[value] = operand;
}

Operand Operands::joined(const std::vector<Value>& values, int depth) {
  Operand result;
  for (Value value : values) {
    if (const Operand part = of(value, depth); part.kind > result.kind) result = part;
  }
  if (result.kind != Kind::Python) result.kind = std::max(result.kind, Kind::Computed);
  result.is_placeholder = false;
  return result;
}

Operand Operands::of_term(const GraphValue& symbolic, int depth) {
  const std::string_view function = function_of(symbolic);
  if (!symbolic.name.empty() ||
      is_among(symbolic.operation, "shape get_shape dtype name op run eval numpy"))
    return {};
  if (is_among(function, "placeholder placeholder_with_default TensorSpec Input")) {
    return {Kind::Fed, symbolic.origin, true};
  }
  if (is_among(function, "constant shape rank Variable get_variable")) return {Kind::Constant};
  const std::vector<Value> parts = parts_of(symbolic);
  if (is_among(function, "identity convert_to_tensor") && symbolic.arguments.size() > 0) {
    Operand same = of(symbolic.arguments[0], depth);
    same.kind = std::max(same.kind, Kind::Constant);
    return same;
  }
  if (function == "size") return {Kind::Computed};
  const auto is_constant = [&](Value part) { return of(part, depth).kind <= Kind::Constant; };
  if (function == "range" && std::ranges::all_of(parts, is_constant)) return {Kind::Range};
  Operand result = joined(parts, depth);
  // TensorFlow folds these itself, when their operands are plain numbers.
  if (result.kind == Kind::Python && !function.empty()) {
    result.kind =
        is_among(function, "stack zeros ones cast TensorShape") ? Kind::Constant : Kind::Computed;
  }
  return result;
}

}  // namespace scriptlint::targets
