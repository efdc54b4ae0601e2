#include <fmt/core.h>

#include "analyzer/targets/findings.h"
#include "rules/families.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

// The lite interpreter

Wording lite_unsupported(const LiteConstruct& facts, const Context& context) {
  using enum check::Use::Kind;
  switch (facts.kind) {
    case With:
      return {
          .message = "a `with` block cannot be saved for the lite interpreter",
          .help = context.span.text().find("no_grad") != std::string_view::npos
                      ? "drop the block, and call `.detach()` on its results if training needs that"
                      : "write out what the context manager does, before and after the block"};
    case Fork:
      return {.message = "`torch.jit.fork` cannot be saved for the lite interpreter",
              .help = "call the function directly, and drop the `torch.jit.wait`"};
    case PythonCall:
      return {.message = "a call back into Python cannot be saved for the lite interpreter",
              .help = std::string(keep_out_of_script)};
    case InterfaceCall:
      return {.message = "this release's lite interpreter cannot call through a module interface",
              .notes = {{"the model saves and loads, and then this call fails", {}}},
              .help = "call `torch.jit.freeze` on the scripted model before you save it"};
    default:
      return {.message = "building an instance of a class cannot be saved for the lite interpreter",
              .help = "use a NamedTuple, a tuple or plain variables"};
  }
}

Wording lite_unloadable_type(const UnloadableType& facts, const Context& context) {
  const Note when{"saving succeeds; the failure comes when the file is loaded", {}};
  if (!facts.is_enum) {
    return {
        .message =
            fmt::format("the lite interpreter cannot load the named tuple `{}` inside another type",
                        facts.name),
        .notes = {when},
        .help = "use a plain tuple here, or make the named tuple the whole parameter or result"};
  }
  return {.message = fmt::format("the lite interpreter cannot load {}",
                                 facts.name.empty() ? quoted(context.span, "this value") +
                                                          ", which is a member of an Enum"
                                                    : fmt::format("the Enum `{}`", facts.name)),
          .notes = {when},
          .help = "use its `.value`, a plain int or str"};
}

Wording lite_dropped_hook(const DroppedHook& facts, const Context&) {
  return {.message = fmt::format(
              "the lite interpreter drops this hook on `{}`, so the results change", facts.module),
          .notes = {{"only the hooks of submodules are saved", {}}},
          .help = "move the hook's code into `forward`, or wrap the model in another module"};
}

// The Java boundary

Wording android_no_java_form(const NoJavaForm& facts, const Context&) {
  if (!facts.element.empty()) {
    return {.message = fmt::format("Java cannot receive a {} tensor", facts.element),
            .help = facts.element == "bool" ? "convert it first: `.to(torch.uint8)`"
                                            : "convert it first: `.float()`"};
  }
  return {
      .message = facts.parameter.empty()
                     ? fmt::format("Java cannot receive the result, since {} has no Java form",
                                   facts.part.str())
                     : fmt::format("Java cannot pass `{}`, since {} has no Java form",
                                   facts.parameter, facts.part.str()),
      .help =
          facts.part.is(TypeKind::Dict)
              ? "key the dict by `str` or `int`"
              : "use tensors, bools, ints, floats and strs, or tuples, lists and dicts of them"};
}

Wording android_argument_type(const JavaTypeDiffers& facts, const Context&) {
  if (facts.part.is(TypeKind::Tuple)) {
    return {
        .message = fmt::format("Java builds only plain tuples, but `{}` needs the named tuple `{}`",
                               facts.parameter, facts.part.name()),
        .help = "annotate it as a plain `Tuple[...]`, and build the named tuple inside"};
  }
  return {.message = fmt::format("Java cannot build the {} that `{}` needs", facts.part.str(),
                                 facts.parameter),
          .notes = {{"it types a list or dict by its first entry, and the types must match exactly",
                     {}}},
          .help = "give all the entries one type, with an empty tensor or another marker for None"};
}

Wording android_tensor_container(const TensorContainer& facts, const Context&) {
  return {.message = fmt::format("before 1.5, the Android runtime fails to pass the {} in `{}`",
                                 facts.part.str(), facts.parameter),
          .notes = {{fmt::format("the phone says \"Expected a value of type '{0}' ... but instead "
                                 "found type '{0}'\"",
                                 facts.part.str()),
                     {}},
                    {"the model is not at fault: the Java binding keeps the first tensor's shape "
                     "in the container's type",
                     {}}},
          .help =
              "use a newer runtime (pytorch_android 1.5 or later), or pass the tensors as a tuple "
              "or as a `Tensor[]`, which is `List[Tensor]`"};
}

// torch.export

std::string_view unknown_to_export(bool is_size) {
  return is_size ? "the size of a data-dependent selection" : "a tensor's contents";
}

Note source_note(bool is_size, Span source, const Context& context) {
  if (context.span.contains(source)) return {};
  return note_at(source, is_size
                             ? "how many elements this selects is not known until the model runs"
                             : "export knows no more than the shape and type of this");
}

Wording export_data_dependent(const DataDependentFlow& facts, const Context& context) {
  const std::string_view unknown = unknown_to_export(facts.is_size);
  Wording wording{.notes = {source_note(facts.is_size, facts.source, context)}};
  if (facts.demand == Demand::LoopCount) {
    wording.message = fmt::format("export cannot run a loop whose length hangs on {}", unknown);
    wording.help =
        "compute on the whole tensor at once, with a mask, or loop with `torch.while_loop`";
  } else if (facts.demand == Demand::Index) {
    wording.message = fmt::format("export cannot pick from a Python container by {}", unknown);
    wording.help = "stack the choices and index the tensor: `torch.stack(choices)[index]`";
  } else if (facts.demand == Demand::Assertion) {
    wording.message = fmt::format("export cannot check an assertion on {}", unknown);
    wording.help =
        "use `torch._check(test)`, with `.item()` on a tensor, which the exported program checks "
        "as it runs";
  } else {
    wording.message = fmt::format("export cannot branch on {}", unknown);
    wording.help =
        "compute both sides and pick with `torch.where(test, a, b)`, or use `torch.cond(test, "
        "if_true, if_false, operands)`; "
        "if the answer is always the same, say so with `torch._check`";
  }
  return wording;
}

Wording export_conversion(const ContentsConverted& facts, const Context& context) {
  const bool is_array = facts.demand == Demand::Array;
  Wording wording{
      .message = fmt::format("export cannot turn {} into {}", unknown_to_export(facts.is_size),
                             is_array ? "a NumPy array" : "a Python number"),
      .notes = {source_note(facts.is_size, facts.source, context)}};
  if (facts.is_default_mode_only)
    wording.notes.push_back({"with `strict=True`, export may follow this", {}});
  if (is_array) {
    wording.help = "use torch's own functions on the tensor";
  } else if (facts.demand == Demand::Length) {
    wording.help = "use `.shape[0]`, which may stay a symbol";
  } else {
    wording.help = "compute with the tensor, or with a bare `.item()`, which may stay a symbol";
  }
  return wording;
}

Wording export_dynamic_size(const DynamicSizeFixed& facts, const Context&) {
  const Note declared = note_at(facts.declaration, "it is declared dynamic here");
  if (facts.demand == Demand::Branch || facts.demand == Demand::Assertion) {
    return {.message = fmt::format("this test holds for only some of the sizes that `{}` may have",
                                   facts.dimension),
            .notes = {declared},
            .help =
                "use `torch.cond`, or narrow the `Dim` with `min=` and `max=` so that it settles "
                "the test"};
  }
  return {
      .message = fmt::format("this fixes `{}` to the size that the sample has", facts.dimension),
      .notes = {declared},
      .help = facts.demand == Demand::LoopCount
                  ? "compute on the whole tensor at once"
                  : "use `.shape[...]` as it is, without `len` or `int`"};
}

Wording export_unregistered_class(const UnregisteredClass& facts, const Context&) {
  Wording wording{.message = fmt::format("export cannot take apart the `{}` that `forward` {}",
                                         facts.name, facts.is_result ? "returns" : "takes"),
                  .notes = {note_at(facts.definition, "nothing registers this class")},
                  .help = "use tensors and numbers, in tuples, NamedTuples, lists or dicts"};
  if (facts.is_dataclass) {
    wording.help = fmt::format("register it: `torch.export.register_dataclass({})`", facts.name);
  } else if (facts.definition) {
    wording.help =
        "make it a NamedTuple, or register it with `torch.utils._pytree.register_pytree_node`";
  }
  return wording;
}

Wording export_scripted_module(const ScriptedModule& facts, const Context&) {
  return {.message = fmt::format("export cannot {} `{}`, which is a ScriptModule",
                                 facts.is_root ? "take" : "call", facts.name),
          .notes = {note_at(facts.scripted_at, "it is built here")},
          .help = "use the plain `nn.Module`, without scripting or tracing it"};
}

Wording export_lost_state(const LostState& facts, const Context&) {
  return {
      .message = fmt::format("the exported program forgets this change to `{}`", facts.attribute),
      .notes = {note_at(facts.initialized_at, "every call starts again from this value")},
      .help =
          facts.is_buffer
              ? fmt::format("in strict mode, change the buffer in place: `self.{}.copy_(value)`",
                            facts.attribute)
              : fmt::format("make it a buffer, with `self.register_buffer(\"{}\", tensor)`, and "
                            "change that in place",
                            facts.attribute)};
}

Wording export_unsupported(const UntraceableCall& facts, const Context&) {
  if (facts.kind == UntraceableCall::Kind::RawData) {
    return {
        .message = "export cannot compute with a tensor's `.data`",
        .notes = {{"torch says \"We found a fake tensor in the exported program constant's list\"",
                   {}}},
        .help = "use `.detach()`"};
  }
  if (facts.kind == UntraceableCall::Kind::Fork) {
    return {.message = "strict export cannot follow `torch.jit.fork`",
            .help = "call the function directly, or export with `strict=False`"};
  }
  return {.message = "export cannot run a recurrent layer on a packed sequence",
          .help = "give it the padded tensor, and pick each sequence's last output by its length"};
}

// TVM's TensorFlow importer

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

std::vector<Rule> target_rules() {
  return {
      rule<lite_unsupported>("lite-unsupported"),
      rule<lite_unloadable_type>("lite-unloadable-type"),
      rule<lite_dropped_hook>("lite-dropped-hook"),
      rule<android_no_java_form>("android-no-java-form"),
      rule<android_argument_type>("android-argument-type"),
      rule<android_tensor_container>("android-tensor-container"),
      rule<export_data_dependent>("export-data-dependent"),
      rule<export_conversion>("export-conversion"),
      rule<export_dynamic_size>("export-dynamic-size"),
      rule<export_unregistered_class>("export-unregistered-class"),
      rule<export_scripted_module>("export-scripted-module"),
      rule<export_lost_state>("export-lost-state"),
      rule<export_unsupported>("export-unsupported"),
      rule<tvm_computed_operand>("tvm-computed-operand"),
      rule<tvm_refused_argument>("tvm-refused-argument"),
      rule<tvm_missing_converter>("tvm-missing-converter"),
      rule<tvm_missing_shapes>("tvm-missing-shapes"),
  };
}

}  // namespace scriptlint::rules
