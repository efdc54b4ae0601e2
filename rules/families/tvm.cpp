#include <fmt/core.h>

#include "analyzer/targets/tvm/findings.h"
#include "rules/families.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

Note importer_says(const std::string& message) {
  return {message.empty() ? "" : fmt::format("the importer raises \"{}\"", message), {}};
}

Wording tvm_computed_operand(const ComputedOperand& facts, const Context&) {
  return {.message =
              fmt::format("TVM needs a constant for the `{}` of this {}, but the graph {}",
                          facts.operand, facts.op, facts.placeholder ? "is fed it" : "computes it"),
          .notes = {note_at(facts.placeholder, "it depends on this input"),
                    importer_says(facts.message)},
          .help = "give it as Python numbers, such as those of `x.shape.as_list()`" +
                  (facts.accepted_from.empty()
                       ? ""
                       : fmt::format(", or use TVM {} or later", facts.accepted_from))};
}

Wording tvm_refused_argument(const RefusedArgument& facts, const Context&) {
  switch (facts.kind) {
    case RefusedArgument::Kind::Unsorted:
      return {.message = "TVM imports `top_k` only with sorted results",
              .help = "drop `sorted=False`"};
    case RefusedArgument::Kind::SeveralAxes:
      return {.message = fmt::format("TVM imports a {} over only one axis", facts.op),
              .help = "make one call for each axis"};
    case RefusedArgument::Kind::OpenSize:
      return {
          .message =
              fmt::format("TVM cannot import this {} of a tensor with an open size", facts.op),
          .notes = {note_at(facts.placeholder, "this input has one"), importer_says(facts.message)},
          .help = "give the input all its sizes, or pass them to the importer as `shape=`"};
    case RefusedArgument::Kind::Other:
      break;
  }
  if (facts.attribute.empty()) {
    return {.message = fmt::format("TVM's converter fails on the {} that this makes", facts.op),
            .notes = {importer_says(facts.message)},
            .help = "compute it with other operators, or outside the graph"};
  }
  return {
      .message = fmt::format("TVM does not know the attribute `{}`, which TensorFlow gives this {}",
                             facts.attribute, facts.op),
      .notes = {importer_says(facts.message)},
      .help =
          "before the import, delete it from the GraphDef's nodes, and any other that TVM then "
          "names"};
}

Wording tvm_missing_converter(const MissingConverter& facts, const Context& context) {
  const bool is_one = facts.operators.find(',') == std::string::npos;
  const bool is_elsewhere = facts.applied_at && !facts.applied_at.contains(context.span);
  return {.message = fmt::format("TVM has no converter for the operator{} {}", is_one ? "" : "s",
                                 facts.operators),
          .notes = {{facts.cause.empty() ? ""
                                         : fmt::format("TensorFlow makes {} for `{}`",
                                                       is_one ? "it" : "them", facts.cause),
                     {}},
                    note_at(is_elsewhere ? facts.applied_at : Span(), "the layer is called here")},
          .help = facts.can_unroll ? "give the layer `unroll=True`"
                                   : "compute it with other operators, or outside the graph"};
}

Wording tvm_control_flow(const GraphControlFlow& facts, const Context&) {
  return {.message =
              fmt::format("TVM cannot import the control flow that TensorFlow 2 makes of this {}",
                          facts.is_loop ? "loop" : "test"),
          .help = facts.is_loop
                      ? "loop over Python's `range`, which unrolls the body"
                      : "compute both sides and choose with `tf.where`, or test a Python value"};
}

Wording tvm_unfrozen_variable(const UnfrozenVariable& facts, const Context&) {
  return {.message = "TVM imports only frozen graphs, and this makes a variable",
          .help = fmt::format("freeze the graph first, with `{}`",
                              facts.is_in_function ? "convert_variables_to_constants_v2"
                                                   : "convert_variables_to_constants")};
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
      rule<tvm_control_flow>("tvm-control-flow"),
      rule<tvm_unfrozen_variable>("tvm-unfrozen-variable"),
      rule<tvm_missing_shapes>("tvm-missing-shapes"),
  };
}

}  // namespace scriptlint::rules
