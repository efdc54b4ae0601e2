// These releases could not be run. The table is read from their `relay/frontend/tensorflow.py`.

#include <array>

#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/findings.h"
#include "analyzer/targets/tvm/import.h"

namespace scriptlint::targets {
namespace {

constexpr torch::Version from_the_first{0, 0};
constexpr torch::Version seventh{0, 7};
constexpr torch::Version in_no_release{99, 0};

/// An operand that had to be a constant. Later releases compute it while they import, which fails
/// only if it is fed, and still later ones leave it to run time.
struct Need {
  std::string_view op;
  std::string_view parameters;
  torch::Version folded_from;
  torch::Version dynamic_from = in_no_release;
};

constexpr Need strided_slice{"StridedSlice", "begin end strides", first_late_tvm};
constexpr std::array needs = std::to_array<Need>({
    strided_slice,
    {"Max", "axis", first_late_tvm},
    {"Min", "axis", first_late_tvm},
    {"All", "axis", first_late_tvm},
    {"Any", "axis", first_late_tvm},
    {"ConcatV2", "axis", first_late_tvm},
    {"Tile", "multiples", seventh},
    {"Transpose", "perm", seventh},
    {"SpaceToBatchND", "block_shape paddings", seventh},
    {"BatchToSpaceND", "block_shape crops", seventh},
    {"Reshape", "shape", from_the_first, seventh},
    {"Fill", "dims", from_the_first, seventh},
    {"TopKV2", "k", seventh, seventh},
    {"Slice", "begin size", seventh, seventh},
    {"Range", "start limit delta", seventh, seventh},
    {"Pad", "paddings", first_late_tvm, first_late_tvm},
});

void check_need(Import& import, const eval::GraphValue& node, const Need& need,
                std::string_view parameter, eval::Value value) {
  const Operand operand = value ? import.operands.of(value) : Operand{};
  const torch::Version accepted =
      operand.kind == Operand::Kind::Fed ? need.dynamic_from : need.folded_from;
  // What no release takes is among the trials.
  if (!operand.is_node() || import.release >= accepted || accepted == in_no_release) return;
  import.refuse(node, ComputedOperand{std::string(need.op), std::string(parameter),
                                      operand.placeholder, "", accepted.str()});
}

}  // namespace

void check_early_call(Import& import, const eval::GraphValue& call, const GraphFunction& function) {
  for (const Need& need : needs) {
    if (function.trials.front().operators != need.op) continue;
    for (const std::string_view parameter : function.parameters) {
      if (is_among(parameter, need.parameters))
        check_need(import, call, need, parameter, argument_of(call, function, parameter));
    }
  }
}

void check_early_subscript(Import& import, const eval::GraphValue& subscript) {
  check_need(import, subscript, strided_slice, "index", subscript.operands[1]);
}

}  // namespace scriptlint::targets
