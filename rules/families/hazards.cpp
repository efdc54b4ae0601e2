#include "analyzer/targets/script/findings/hazards.h"

#include <fmt/core.h>

#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules {
namespace {

using namespace script;

Wording untyped_none_default(const NoneDefault& facts, const Context&) {
  return {.message = fmt::format("`{}` has no annotation, so compiled code takes it for a Tensor "
                                 "that is never None",
                                 facts.name),
          .notes = {{fmt::format("the compiler drops any branch for `{} is None`, and a call that "
                                 "leaves it out fails",
                                 facts.name),
                     {}}},
          .help = fmt::format("annotate the parameter: `{}: Optional[Tensor] = None`", facts.name)};
}

Wording number_for_tensor(const NumberForTensor& facts, const Context&) {
  return {.message = fmt::format("`{}` has no annotation, so it is a Tensor, but Python passes {}",
                                 facts.name, a_type(facts.argument.type)),
          .notes = {note_at(facts.argument.span, "it is passed here")},
          .help = fmt::format("annotate the parameter: `{}: {}`", facts.name,
                              facts.argument.type.str())};
}

Wording python_call_blocks_save(const PythonCallBlocksSave& facts, const Context&) {
  return {.message = fmt::format(
              "`{}` calls back into Python, so the scripted model cannot be saved", facts.callee),
          .notes = {note_at(facts.saved_at, "the model is saved here")},
          .help = facts.is_ignored_function
                      ? "remove `@torch.jit.ignore`; if the saved model never needs the call, use "
                        "`@torch.jit.unused`"
                      : "use Tensor operations or a submodule, or put the call under "
                        "`if not torch.jit.is_scripting():`"};
}

Wording unused_function_called(const UnusedFunctionCalled& facts, const Context&) {
  return {.message = fmt::format(
              "`{}` is marked `@torch.jit.unused`, so this call raises on every run", facts.callee),
          .help = "put the call under `if not torch.jit.is_scripting():`, or remove the decorator"};
}

Wording decorator_dropped(const DecoratorDropped& facts, const Context& context) {
  const bool is_no_grad = context.span.text().find("no_grad") != std::string_view::npos;
  return {
      .message = fmt::format("this decorator has no effect once `{}` is compiled", facts.function),
      .notes = {{"the compiler reads the function's own source, not its wrapper's", {}}},
      .help = is_no_grad ? "put the body under `with torch.no_grad():`"
                         : "move what the decorator does into the function"};
}

Wording tensor_becomes_number(const TensorBecomesNumber& facts, const Context&) {
  return {.message = fmt::format("`{0}` is {1}, so this Tensor silently becomes {1}", facts.name,
                                 a_type(facts.before.type)),
          .label = "loses its gradient, and fails if it has several elements",
          .notes = {note_at(facts.before.span,
                            fmt::format("it is {} from here on", a_type(facts.before.type)))},
          .help = fmt::format("start it as a Tensor, `{0} = torch.zeros([])`, and write `{0} = {0} "
                              "+ ...` in place of `+=` if the terms have dimensions",
                              facts.name),
          .changes_result = true};
}

Wording lost_mutation(const LostMutation& facts, const Context&) {
  if (facts.kind == LostMutation::Kind::CopiedArgument) {
    return {.message = fmt::format("`{}` is copied on its way in, so a Python caller does not see "
                                   "this change",
                                   facts.target),
            .help = fmt::format("return `{}`, and use the result in the caller", facts.target)};
  }
  return {
      .message = fmt::format("in TorchScript this makes a new Tensor, where Python changes `{}` "
                             "in place",
                             facts.target),
      .help = "call the in-place method: `bitwise_or_`, `bitwise_and_`, `bitwise_xor_` or `pow_`",
      .changes_result = true};
}

Wording shared_module_state(const SharedModuleState& facts, const Context&) {
  return {.message = fmt::format("this module is held under two names, and each gets its own copy "
                                 "of `{}` when scripted",
                                 facts.attribute),
          .notes = {note_at(facts.first_held, "it is first held here")},
          .help = "hold it under one name, or keep the state in a buffer that is changed in place",
          .changes_result = true};
}

Wording parametrized_tensor(const ParametrizedTensor& facts, const Context&) {
  return {.message = fmt::format("this parametrization compiles, but raises when the scripted "
                                 "module reads `{}`",
                                 facts.name),
          .help = fmt::format("before scripting, call `parametrize.remove_parametrizations(layer, "
                              "\"{}\")`, which keeps the values",
                              facts.name)};
}

Wording frozen_global(const FrozenGlobal& facts, const Context& context) {
  return {
      .message = fmt::format("{} is read once, when the code is compiled", quoted(context.span)),
      .notes = {note_at(facts.assignment, "compiled code does not see this assignment")},
      .help = "pass the value as an argument, or keep it in an attribute of the module"};
}

Wording different_result(const DifferentResult& facts, const Context&) {
  using enum DifferentResult::Kind;
  switch (facts.kind) {
    case ModuloSign:
      return {.message = "in TorchScript `%=` keeps the sign of its left side, unlike in Python",
              .help = "write `a = a % b`",
              .changes_result = true};
    case BoolOperator:
      return {.message = "in TorchScript `and` and `or` give a bool, not one of their operands",
              .help = "use a conditional expression: `n if n != 0 else 8`",
              .changes_result = true};
    case ShapeAsList:
      return {
          .message = "this shape reaches Python as a list, not a `torch.Size`",
          .help = "return its sizes as a tuple, or wrap the result in `torch.Size(...)` in Python"};
    case DtypeAsInt:
      return {.message = "this dtype reaches Python as an int",
              .help = "return a Tensor, and read its `.dtype` in Python"};
    case ViewAsDtype:
      return {.message = "in TorchScript a dtype is an int, so this `view` takes it for a size",
              .help = "reinterpret the Tensor in Python; to convert its values, use `.to(dtype)`",
              .changes_result = true};
    case FormatSpec:
      return {.message = "TorchScript's `format` fills only a plain `{}`",
              .help = "use `{}`, and round the number first if need be"};
    case RepeatedOperand:
      return {.message = "TorchScript evaluates the middle of a chained comparison twice",
              .help = "assign it to a variable first"};
    case MixedTensorData:
      return {
          .message = "`torch.tensor` of mixed ints and floats compiles, but raises when it runs",
          .help = "write every number as a float: `[1.0, 2.5]`"};
    case ExceptionType:
      return {.message =
                  "an exception from compiled code reaches Python as `torch.jit.Error`, "
                  "whatever its class",
              .help = "catch `torch.jit.Error` too"};
    case ForElseDropped:
      return {.message = "this release of torch drops the `else` of a `for` without a word",
              .help = "set a flag in the loop, and test it afterwards",
              .changes_result = true};
    case RoundedAsFloat:
      return {.message = "in TorchScript `round` gives a float, so Python gets no int here",
              .help = "wrap it in `int(...)`"};
    case SwappedTensors:
      return {.message =
                  "TorchScript can lose this write, as the loop swaps the Tensor among its "
                  "variables",
              .help = "make a new Tensor in each round, in place of writing into one",
              .changes_result = true};
  }
  return {};
}

Wording method_not_exported(const MethodNotExported& facts, const Context&) {
  return {.message = fmt::format("`{}` is never compiled, so the scripted module does not have it",
                                 facts.name),
          .notes = {note_at(facts.definition, "`forward` does not call it")},
          .help = "mark it `@torch.jit.export`"};
}

}  // namespace

std::vector<Rule> hazard_rules() {
  return {
      rule<untyped_none_default, fixes::annotate_none_default>("untyped-none-default"),
      rule<number_for_tensor, fixes::annotate_from_python_call>("number-for-tensor"),
      rule<python_call_blocks_save>("python-call-blocks-save"),
      rule<unused_function_called>("unused-function-called"),
      rule<decorator_dropped>("decorator-dropped"),
      rule<tensor_becomes_number, fixes::start_as_tensor>("tensor-becomes-number"),
      rule<lost_mutation>("lost-mutation"),
      rule<shared_module_state>("shared-module-state"),
      rule<parametrized_tensor>("parametrized-tensor"),
      rule<frozen_global>("frozen-global"),
      rule<different_result>("different-result"),
      rule<method_not_exported>("method-not-exported"),
  };
}

}  // namespace scriptlint::rules
