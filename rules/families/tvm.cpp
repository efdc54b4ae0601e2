#include <fmt/core.h>

#include "analyzer/targets/tvm/findings.h"
#include "rules/families.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

std::string how_tvm_fails(const ComputedOperand& facts) {
  if (facts.is_placeholder)
    return "the importer looks for it among the constants, and raises a KeyError";
  return facts.is_folded ? "the importer tries to compute it, and fails in `_infer_value`"
                         : "the importer says \"'Call' object has no attribute 'name_hint'\"";
}

Wording tvm_computed_operand(const ComputedOperand& facts, const Context&) {
  return {
      .message =
          fmt::format("TVM needs a constant for the `{}` of this {}, but the graph {}",
                      facts.operand, facts.op, facts.placeholder ? "is fed it" : "computes it"),
      .notes = {note_at(facts.placeholder, "it depends on this input"), {how_tvm_fails(facts), {}}},
      .help = "give it as Python numbers, such as those of `x.shape.as_list()`" +
              (facts.accepted_from.empty()
                   ? ""
                   : fmt::format(", or use TVM {} or later", facts.accepted_from))};
}

Wording tvm_refused_argument(const RefusedArgument& facts, const Context&) {
  if (facts.kind == RefusedArgument::Kind::Unsorted) {
    return {.message = "TVM imports `top_k` only with sorted results",
            .help = "drop `sorted=False`"};
  }
  return {.message = fmt::format("TVM imports a {} over only one axis", facts.op),
          .help = "make one call for each axis"};
}

Wording tvm_missing_converter(const MissingConverter& facts, const Context&) {
  return {.message = fmt::format("TVM has no converter for the operator {}", facts.op),
          .help = "compute it with other operators, or outside the graph"};
}

Wording tvm_missing_shapes(const MissingShapes& facts, const Context&) {
  return {.message = fmt::format("TVM needs the recorded shape of this {}, but the graph has none",
                                 facts.op),
          .notes = {note_at(facts.written_at, "it is written out here, without its shapes")},
          .help = "write it with `graph.as_graph_def(add_shapes=True)`"};
}

}  // namespace

std::vector<Rule> tvm_rules() {
  return {
      rule<tvm_computed_operand>("tvm-computed-operand"),
      rule<tvm_refused_argument>("tvm-refused-argument"),
      rule<tvm_missing_converter>("tvm-missing-converter"),
      rule<tvm_missing_shapes>("tvm-missing-shapes"),
  };
}

}  // namespace scriptlint::rules
