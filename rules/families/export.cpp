#include <fmt/core.h>

#include "analyzer/targets/export/findings.h"
#include "rules/families.h"
#include "rules/fixes/tracing.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

std::string_view unknown_to_export(bool is_size) {
  return is_size ? "the size of a data-dependent selection" : "a tensor's contents";
}

Note source_note(bool is_size, Span source, const Context& context) {
  return note_outside(context.span, source,
                      is_size ? "how many elements this selects is not known until the model runs"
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
  if (facts.kind == UntraceableCall::Kind::Distribution) {
    return {.message = "export cannot run a distribution's checks of its arguments",
            .help = "build the distribution with `validate_args=False`"};
  }
  if (facts.kind == UntraceableCall::Kind::ByteMask) {
    return {.message = "export cannot index with a mask of bytes",
            .help = "make it a mask of bools, with `.bool()`"};
  }
  if (facts.kind == UntraceableCall::Kind::Fork) {
    return {.message = "strict export cannot follow `torch.jit.fork`",
            .help = "call the function directly, or export with `strict=False`"};
  }
  return {.message = "export cannot run a recurrent layer on a packed sequence",
          .help = "give it the padded tensor, and pick each sequence's last output by its length"};
}

}  // namespace

std::vector<Rule> export_rules() {
  return {
      rule<export_data_dependent, fixes::keep_exported_test>("export-data-dependent"),
      rule<export_conversion>("export-conversion"),
      rule<export_dynamic_size>("export-dynamic-size"),
      rule<export_unregistered_class>("export-unregistered-class"),
      rule<export_scripted_module>("export-scripted-module"),
      rule<export_lost_state>("export-lost-state"),
      rule<export_unsupported>("export-unsupported"),
  };
}

}  // namespace scriptlint::rules
