#include <fmt/core.h>

#include "analyzer/targets/compile/findings.h"
#include "rules/families.h"
#include "rules/fixes/tracing.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

Wording graph_break(std::string_view cause, std::string help, const Context& context) {
  return {
      .message = fmt::format("{} breaks the graph{}", cause,
                             context.finding.is_refusal ? ", which `fullgraph=True` refuses" : ""),
      .help = std::move(help)};
}

Wording compile_data_dependent(const BreakOnContents& facts, const Context& context) {
  using enum tracing::Demand;
  const std::string_view what = facts.is_size ? "the size of a selection" : "a tensor's contents";
  std::string_view use = "taking a Python value from";
  std::string help = "compute with tensors throughout";
  if (facts.demand == Branch) {
    use = "a test of";
    help = "pick with `torch.where(test, a, b)`, or use `torch.cond`";
  } else if (facts.demand == Assertion) {
    use = "this assertion on";
    help = "use `torch._check(test.item())`, or assert one comparison with a literal message";
  } else if (facts.demand == LoopCount) {
    use = "a loop whose length hangs on";
    help = "compute on the whole tensor at once, with a mask";
  } else if (!context.finding.is_refusal && (facts.demand == Item || facts.demand == Number)) {
    help += ", or set `torch._dynamo.config.capture_scalar_outputs`";
  }
  Wording wording = graph_break(fmt::format("{} {}", use, what), std::move(help), context);
  wording.notes = {
      note_outside(context.span, facts.source, "this is not known until the graph runs")};
  return wording;
}

Wording compile_skipped_call(const BreakOnCall& facts, const Context& context) {
  using enum BreakOnCall::Kind;
  switch (facts.kind) {
    case Recurrent:
      return graph_break(fmt::format("the recurrent layer `{}`", facts.name),
                         "compile the code around it, or loop over its cell, such as `nn.LSTMCell`",
                         context);
    case Disabled:
      return graph_break(fmt::format("`{}`, which asks not to be compiled,", facts.name),
                         "call it outside the compiled code, or drop `fullgraph=True`", context);
    case Scripted:
      return graph_break(fmt::format("the ScriptModule `{}`", facts.name),
                         "use the plain `nn.Module`, without scripting or tracing it", context);
    case ScriptedRoot:
      return {.message = fmt::format("`torch.compile` refuses the ScriptModule `{}`", facts.name),
              .help = "give it the plain `nn.Module`, without scripting or tracing it"};
    case BackwardHook:
      return graph_break(fmt::format("the backward hook of `{}`", facts.name),
                         "remove the hook before compiling", context);
    default:
      return graph_break(fmt::format("`{}`, which Dynamo does not follow,", facts.name),
                         facts.name == "torch.autograd.Variable"
                             ? "use the tensor itself, with `.detach()` if it may need gradients"
                             : "move the call out of the compiled code, or skip it under "
                               "`torch.compiler.is_compiling()`",
                         context);
  }
}

Wording compile_unsupported(const BreakOnOperation& facts, const Context& context) {
  using enum BreakOnOperation::Kind;
  switch (facts.kind) {
    case NewParameter:
      return graph_break("making a parameter", "build it in `__init__`", context);
    case RequiresGradient:
      return graph_break("setting `requires_grad`",
                         "leave it out, or use `.detach()` for a tensor without gradients",
                         context);
    case Selection:
      return graph_break("a result whose size hangs on contents",
                         "keep the shape, with `torch.where(mask, a, b)`, or set "
                         "`torch._dynamo.config.capture_dynamic_output_shape_ops`",
                         context);
    case ByteMask:
      return graph_break("a mask of bytes", "make it a mask of bools, with `.bool()`", context);
    case TensorIndex:
      return graph_break("an index that is a tensor of one number",
                         "use `torch.index_select(x, dim, index[None])`", context);
    case VariableTest:
      return graph_break("a test for `Variable`", "test for `torch.Tensor`", context);
    case Backward:
      return graph_break("a `backward` that Dynamo cannot read",
                         "define `backward`, and have it read `ctx.saved_tensors`", context);
    default:
      return graph_break("this use of NumPy", "use torch, or compute it in `__init__`", context);
  }
}

}  // namespace

std::vector<Rule> compile_rules() {
  return {
      rule<compile_data_dependent, fixes::keep_compiled_test>("compile-data-dependent"),
      rule<compile_skipped_call, fixes::drop_legacy_variable>("compile-skipped-call"),
      rule<compile_unsupported>("compile-unsupported"),
  };
}

}  // namespace scriptlint::rules
