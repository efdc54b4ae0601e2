#include <fmt/core.h>

#include "analyzer/targets/trace/findings.h"
#include "rules/families.h"
#include "rules/fixes/tracing.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

constexpr const char* script_it =
    "move this code into a function under `@torch.jit.script_if_tracing`, which keeps it in the "
    "graph";

Wording trace_not_a_tensor(const UntraceableValue& facts, const Context& context) {
  using enum UntraceableValue::Kind;
  const char* const role = facts.is_result ? "return" : "take";
  Wording wording{.notes = {note_outside(context.span, facts.origin, "it comes from here")}};
  if (facts.kind == Dict) {
    wording.message = "a traced model cannot return a dict";
    wording.help = "return a tuple, or trace with `strict=False` if the keys are always the same";
  } else if (facts.kind == List) {
    wording.message = fmt::format("a traced model cannot {} this `{}`", role, facts.type);
    wording.help = "use a tuple; a list must hold tensors, and at least one";
  } else if (facts.kind == Constant) {
    wording.message = "a traced model cannot return a tensor that it has not computed";
    wording.help = "return a copy, with `.clone()`";
  } else {
    wording.message = fmt::format("a traced model cannot {} {}", role,
                                  facts.type == "NoneType" ? "None" : "a `" + facts.type + "`");
    wording.help = facts.is_result
                       ? "return only tensors, alone or in tuples"
                       : "give only tensors: leave the others to their defaults, or set them in a "
                         "module that wraps this one";
  }
  return wording;
}

Wording trace_refused_module(const UntraceableSubject& facts, const Context&) {
  using enum UntraceableSubject::Kind;
  if (facts.kind == Method) {
    return {.message = "`torch.jit.trace` takes no method of a module but `forward`",
            .help = fmt::format("use `torch.jit.trace_module(model, {{\"{}\": inputs}})`",
                                facts.detail)};
  }
  if (facts.kind == Arguments) {
    return {.message = "the samples do not fit: " + facts.detail,
            .help = "give a tuple with one sample for each parameter"};
  }
  if (facts.kind == BackwardHook) {
    return {.message = "a module with a backward hook cannot be traced",
            .help = "register the hook only for training, or remove it before tracing"};
  }
  return {.message = "a module that holds one weight under two names cannot be traced",
          .label = fmt::format("`{}` is the second", facts.detail),
          .help = "keep one name, and make the other a property"};
}

Wording trace_captured_gradient(const CapturedGradient& facts, const Context& context) {
  if (facts.is_layer) {
    return {.message = "this layer is no part of what is traced, so its weights cannot be kept",
            .notes = {note_outside(context.span, facts.origin, "it is built here")},
            .help =
                "trace a module that holds it as a child; a list of layers must be an "
                "`nn.ModuleList`"};
  }
  return {.message = "a tensor that needs gradients cannot become a constant of the trace",
          .notes = {note_outside(context.span, facts.origin, "it is made here")},
          .help = "store it with `.detach()`, or make it an `nn.Parameter` of the traced module"};
}

Wording trace_size_is_tensor(const SizeIsTensor& facts, const Context&) {
  if (facts.use == SizeIsTensor::Use::ScaleFactor) {
    return {.message = "a size is a tensor while tracing, and `scale_factor` needs a float",
            .help = "pass the wanted `size`, which may follow from the input's"};
  }
  if (facts.use == SizeIsTensor::Use::FloatUpdate) {
    return {
        .message = "a size is a tensor of ints while tracing, which cannot take a float in place",
        .help = "assign a new value, as in `n = n / 2`"};
  }
  return {.message = facts.callee.empty()
                         ? "a size is a tensor while tracing, so it fails this test of its type"
                         : fmt::format("a size is a tensor while tracing, and `{}` needs an int",
                                       facts.callee),
          .help = facts.callee == "torch.Tensor.new"
                      ? "use `new_empty` or `new_zeros`"
                      : "skip this under `torch.jit.is_tracing()`, or freeze the size with `int`"};
}

Wording trace_graphs_differ(const GraphsDiffer& facts, const Context&) {
  if (facts.is_fast_path) {
    return {.message =
                "this attention takes a fast path without gradients, so the tracer's own "
                "check fails",
            .help = "trace under `with torch.no_grad():`"};
  }
  return {
      .message =
          fmt::format("this change{} makes the next call differ, so the tracer's own check fails",
                      facts.attribute.empty() ? "" : " to `" + facts.attribute + "`"),
      .help = "compute it in `__init__`, or call the model once before tracing if it is a cache"};
}

Wording trace_python_function(const PythonFunctionSaved& facts, const Context&) {
  return {.message = fmt::format("a trace that calls `{}` cannot be saved", facts.name),
          .notes = {note_at(facts.saved_at, "it is saved here")},
          .help =
              "compute it with torch's operators; `x + (f(x) - x).detach()` passes gradients "
              "straight through"};
}

Wording trace_lost_field(const FieldLost&, const Context&) {
  return {.message = "a traced module returns a plain tuple, which has no fields",
          .help = "unpack the result, or rebuild the named tuple: `Result(*traced(x))`"};
}

std::string_view what_is_frozen(tracing::Demand demand) {
  using enum tracing::Demand;
  switch (demand) {
    case Branch:
      return "the side that this test takes";
    case Assertion:
      return "the outcome of this assertion";
    case LoopCount:
      return "the number of rounds";
    case Index:
    case Extreme:
    case Ordering:
      return "which item is picked";
    case Array:
      return "what NumPy computes";
    default:
      return "this number";
  }
}

Wording trace_frozen_value(const FrozenContents& facts, const Context& context) {
  using enum FrozenContents::Way;
  using tracing::Demand;
  Wording wording{.changes_result = facts.demand != Demand::Assertion};
  const std::string_view others =
      facts.is_size_of_selection ? "an input that selects another number of elements"
      : facts.is_of_input        ? "an input with other contents"
                                 : "a call with other weights or random numbers";
  if (facts.way == RawData) {
    wording.message = "the tracer does not see `.data`, so every input gets the sample's numbers";
    wording.help = "use `.detach()`";
  } else if (facts.way == PythonRandom) {
    wording.message = "the trace keeps this one draw, so no call gets another";
    wording.help = "draw with torch, as with `torch.rand`";
  } else if (facts.way == NewTensor) {
    wording.message = "the trace keeps the sample's numbers in this tensor, whatever the input";
    wording.help = "join the tensors with `torch.stack`";
  } else {
    wording.message =
        fmt::format("the trace freezes {}, so {} {}", what_is_frozen(facts.demand), others,
                    wording.changes_result ? "gets a wrong result" : "is not checked");
    wording.notes = {note_outside(context.span, facts.source, "it hangs on the contents of this")};
    wording.help = facts.demand == Demand::Branch
                       ? std::string("pick with `torch.where(test, a, b)`, or ") + script_it
                       : std::string("compute with tensors throughout, or ") + script_it;
  }
  return wording;
}

Wording trace_frozen_size(const FrozenSize& facts, const Context& context) {
  const bool is_length = facts.demand == tracing::Demand::Length;
  return {.message = fmt::format(
              "the trace freezes {}, so an input of another shape may get a wrong result",
              what_is_frozen(facts.demand)),
          .notes = {note_outside(context.span, facts.input, "it follows from the shape of this")},
          .help = is_length ? "use `.size(0)`, which the tracer follows" : script_it,
          .changes_result = true};
}

Wording trace_dropped_update(const DroppedUpdate& facts, const Context&) {
  return {.message = fmt::format("the trace drops this change to `{}`, so every call after the "
                                 "first starts from the old value",
                                 facts.attribute),
          .help = fmt::format("{}change it in place: `self.{}.copy_(value)`",
                              facts.is_buffer ? "" : "make it a buffer, and ", facts.attribute),
          .changes_result = true};
}

Wording trace_in_training(const TracedInTraining& facts, const Context& context) {
  return {.message = "the model is traced in training mode, which `.eval()` cannot undo afterwards",
          .notes = {note_outside(context.span, facts.place,
                                 facts.layer.empty()
                                     ? "this hangs on the mode"
                                     : fmt::format("this `{}` hangs on the mode", facts.layer))},
          .help = "call `.eval()` on the model before tracing it",
          .changes_result = true};
}

}  // namespace

std::vector<Rule> trace_rules() {
  return {
      rule<trace_not_a_tensor>("trace-not-a-tensor"),
      rule<trace_refused_module>("trace-refused-module"),
      rule<trace_captured_gradient>("trace-captured-gradient"),
      rule<trace_size_is_tensor>("trace-size-is-tensor"),
      rule<trace_graphs_differ>("trace-graphs-differ"),
      rule<trace_python_function>("trace-python-function"),
      rule<trace_lost_field>("trace-lost-field"),
      rule<trace_frozen_value, fixes::keep_traced_test>("trace-frozen-value"),
      rule<trace_frozen_size, fixes::ask_size_for_length>("trace-frozen-size"),
      rule<trace_dropped_update>("trace-dropped-update"),
      rule<trace_in_training>("trace-in-training"),
  };
}

}  // namespace scriptlint::rules
