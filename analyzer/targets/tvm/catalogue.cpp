#include "analyzer/targets/tvm/catalogue.h"

#include <algorithm>
#include <deque>
#include <string>
#include <unordered_map>

#include "analyzer/eval/values/objects.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/word_list.h"
#include "embedded/tvm_data.h"

namespace scriptlint::targets {
namespace {

// In the order of their names.
constexpr size_t converters_file = 0;
constexpr size_t functions_file = 1;

struct Catalogue {
  std::deque<GraphFunction> functions;
  std::unordered_map<std::string_view, const GraphFunction*> by_name;

  Catalogue() {
    for (const auto& cells : rows_of_table(embedded::tvm_data()[functions_file].contents, 6)) {
      if (cells[0].empty()) {
        functions.back().trials.push_back({cells[1], cells[2], cells[3], cells[4], cells[5]});
        continue;
      }
      const std::vector<std::string_view> names = parts_between(cells[0], ' ');
      functions.push_back({names.front(), parts_between(cells[1], ' ')});
      for (const std::string_view name : names) by_name.emplace(name, &functions.back());
    }
  }

  const GraphFunction* find(std::string_view name) const {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }
};

bool take_prefix(std::string_view& name, std::string_view prefix) {
  const bool has_it = name.starts_with(prefix);
  if (has_it) name.remove_prefix(prefix.size());
  return has_it;
}

}  // namespace

bool has_converter(std::string_view op) {
  const std::string_view lines = embedded::tvm_data()[converters_file].contents;
  return lines.find('\n' + std::string(op) + '\n') != std::string_view::npos;
}

std::string missing_operators(const Trial& trial) {
  std::string missing;
  for (const std::string_view op : parts_between(trial.operators, ' ')) {
    if (op != "VarHandleOp" && !has_converter(op))
      missing += (missing.empty() ? "" : ", ") + std::string(op);
  }
  return missing;
}

bool fails(const Trial& trial) {
  return !trial.refused.empty() || !missing_operators(trial).empty();
}

bool has_trial(const GraphFunction& function, std::string_view label) {
  return std::ranges::count(function.trials, label, &Trial::label) > 0;
}

bool is_layer(const GraphFunction& function) {
  return function.name.starts_with("keras.layers.") && last_name(function.name).front() <= 'Z';
}

const GraphFunction* find_graph_function(std::string_view name, bool is_first_api) {
  static const Catalogue catalogue;
  if (!take_prefix(name, "tensorflow.") && !name.starts_with("keras.")) return nullptr;
  is_first_api =
      !take_prefix(name, "compat.v2.") && (take_prefix(name, "compat.v1.") || is_first_api);
  const GraphFunction* const first = catalogue.find("v1." + std::string(name));
  const GraphFunction* const second = catalogue.find(name);
  return first && (is_first_api || !second) ? first : second;
}

const eval::GraphValue& defining_call(const eval::GraphValue& call) {
  const eval::GraphValue* const callee = call.callee();
  return callee && callee->callee() ? *callee : call;
}

eval::Value argument_of(const eval::GraphValue& call, const GraphFunction& function,
                        std::string_view parameter) {
  const auto position = std::ranges::find(function.parameters, parameter);
  const eval::Arguments& given = defining_call(call).arguments;
  eval::Value value = position == function.parameters.end()
                          ? call.arguments.keyword(parameter)
                          : given.get(position - function.parameters.begin(), parameter);
  if (parameter == "axis") {
    for (const char* older : {"reduction_indices", "dim", "dimension"})
      value = eval::is_absent(value) ? given.keyword(older) : value;
  }
  return eval::is_absent(value) ? nullptr : value;
}

}  // namespace scriptlint::targets
