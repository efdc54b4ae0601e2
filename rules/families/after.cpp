// What fails once a model has compiled: when it is called, saved, loaded or frozen.

#include <fmt/core.h>

#include "analyzer/eval/library/torch/misuses.h"
#include "analyzer/targets/after/findings.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "rules/families.h"
#include "rules/fixes/fixes.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

Wording call_mismatch(const after::CallMismatch& facts, const Context&) {
  using enum after::CallMismatch::Problem;
  Wording wording{
      .notes = {note_at(facts.parameter, fmt::format("`{}` is declared here", facts.name))},
      .help = "pass what the signature asks for"};
  if (facts.problem == WrongType) {
    wording.message = fmt::format("compiled code takes {} for `{}`, and {} does not convert to one",
                                  a_type(facts.expected), facts.name, a_python(facts.given));
  } else if (facts.problem == Missing) {
    wording.message = fmt::format("compiled code needs a value for `{}`", facts.name);
  } else if (facts.problem == TooMany) {
    wording.message = "compiled code is given more arguments than it takes";
  } else {
    wording.message = fmt::format("compiled code has no parameter `{}`", facts.name);
  }
  if (facts.is_inferred)
    wording.help = fmt::format("annotate `{}`: without an annotation it is a Tensor", facts.name);
  if (facts.is_traced) wording.help = "pass the same kinds of argument that it was traced with";
  return wording;
}

Wording undefined_tensor(const after::UndefinedTensor& facts, const Context&) {
  const std::string help =
      fmt::format("annotate the parameter: `{}: Optional[Tensor]`", facts.name);
  if (facts.is_saved) {
    return {.message = fmt::format("`{}` is a Tensor with the default None, which cannot be saved",
                                   facts.name),
            .notes = {note_at(facts.cause, "the model is saved here")},
            .help = help};
  }
  return {
      .message = fmt::format("`{}` is an undefined Tensor here, so this fails", facts.name),
      .notes = {note_at(facts.parameter, "it is a Tensor, so compiled code never finds it None"),
                note_at(facts.cause, "this call gives it None")},
      .help = help};
}

MaybeFix annotate_undefined(const after::UndefinedTensor& facts, const Context& context) {
  Context at_parameter = context;
  at_parameter.span = facts.parameter;
  return facts.parameter ? fixes::annotate_none_default({facts.name}, at_parameter) : std::nullopt;
}

Wording tensor_not_a_number(const after::TensorNotANumber& facts, const Context&) {
  using enum after::TensorNotANumber::Why;
  const char* const fault = facts.why == HasDimensions   ? "has dimensions"
                            : facts.why == NeedsGradient ? "needs a gradient"
                                                         : "holds floats";
  return {.message = fmt::format("compiled code converts this Tensor to {}, which fails as it {}",
                                 facts.why == NotInteger ? "an int" : "a number", fault),
          .notes = {note_at(facts.called_at, "it is called here")},
          .help =
              "make what it is combined with a Tensor too, or convert it with `int(...)` or "
              "`float(...)`"};
}

Wording always_raises(const script::AlwaysRaises& facts, const Context&) {
  return {.message = "every call of the compiled code raises here",
          .notes = {note_at(facts.called_at, "it is called here")},
          .help =
              "give compiled code a way around it: the compiler decides `is_scripting()`, "
              "`isinstance` and `is None` once, by the types"};
}

Wording unloadable_archive(const after::UnloadableArchive& facts, const Context&) {
  using enum after::UnloadableArchive::Why;
  if (facts.why == OptimizedConvolution) {
    return {.message =
                "once its convolutions are optimized for the CPU, a model can be saved, but "
                "not loaded",
            .help = "save the frozen model, and call `optimize_for_inference` after loading it"};
  }
  return {.message = fmt::format("`{}` is {}, so the saved model cannot be loaded", facts.name,
                                 facts.why == ReservedWord ? "a keyword" : "not ASCII"),
          .notes = {note_at(facts.saved_at, "the model is saved here")},
          .help = "rename it: an archive holds the model's code as text"};
}

Wording lost_member(const eval::LostMember& facts, const Context&) {
  using enum eval::LostMember::Why;
  const auto lacks = [&](std::string_view owner, std::string_view note, std::string help) {
    return Wording{.message = fmt::format("{} has no `{}`", owner, facts.name),
                   .notes = {note_at(facts.related, std::string(note))},
                   .help = std::move(help)};
  };
  switch (facts.why) {
    case NotCompiled:
    case NotTyped:
      return lacks("the scripted module", "the compiler leaves this out",
                   "set it in `__init__` to a value with a TorchScript type, or read it from the "
                   "Python model");
    case Traced:
      return lacks("a traced module", "tracing keeps only weights, submodules and what it ran",
                   "read it from the Python model, or script the model");
    case Loaded:
      return lacks("the loaded module", "this stays in Python, and is not saved",
                   "mark it `@torch.jit.export` instead");
    case Frozen:
      return lacks(
          "the frozen module", "the program asks for it at this point",
          fmt::format("keep it: `torch.jit.freeze(..., preserved_attrs=[\"{}\"])`", facts.name));
    case Field:
      return lacks("the plain tuple that compiled code gives", "only inside has this field names",
                   "unpack or index the result, or return a NamedTuple of your own");
    case OtherResult:
      return lacks("what the code returns under `is_scripting()`", "compiled code returns this",
                   "unpack the result as compiled code gives it");
  }
  return {};
}

Wording refused_when_compiled(const eval::RefusedOperation& facts, const Context&) {
  using enum eval::RefusedOperation::Kind;
  switch (facts.kind) {
    case Method:
      return {.message = fmt::format("a scripted or loaded module refuses `{}`", facts.name),
              .help = "call it on the Python model, before that is compiled"};
    case Container:
      return {.message = fmt::format("once it is traced or loaded, `{}` can be neither indexed nor "
                                     "looped over",
                                     without_package(facts.name)),
              .help = "use `list(container.children())`"};
    case Pickle:
      return {.message = "a compiled module or function cannot be pickled",
              .help = "save it with `torch.jit.save`, or save its `state_dict()`"};
    case FreezeInTraining:
      return {.message = "only a module in eval mode can be frozen",
              .help = "call `.eval()` on it first"};
    case FreezeFunction:
      return {.message = "only a module can be frozen", .help = "call the function as it is"};
  }
  return {};
}

Wording wrong_loader(const eval::WrongLoader& facts, const Context&) {
  using enum eval::WrongLoader::Kind;
  Wording wording{.notes = {note_at(facts.saved_at, "the file is written here")}};
  if (facts.kind == ArchiveAsCheckpoint) {
    wording.message = "`torch.load` refuses a TorchScript archive";
    wording.help = "use `torch.jit.load`; for the weights, add `.state_dict()`";
  } else if (facts.kind == CheckpointAsArchive) {
    wording.message = "`torch.jit.load` is given a state dict, which is no TorchScript archive";
    wording.help = "write the module itself, with `torch.jit.save`";
  } else {
    wording.message = "`load_state_dict` is given a compiled module, and not its weights";
    wording.help = "pass its `.state_dict()`";
  }
  return wording;
}

Wording buffer_in_state_dict(const eval::BufferInStateDict& facts, const Context&) {
  return {.message = fmt::format("compiling makes `{}` persistent, so the two state dicts have "
                                 "different keys",
                                 facts.name),
          .notes = {note_at(facts.loaded_at, "one is loaded into the other here")},
          .help = "make the buffer persistent, or pass `strict=False`"};
}

}  // namespace

std::vector<Rule> after_rules() {
  return {
      rule<call_mismatch>("call-mismatch"),
      rule<undefined_tensor, annotate_undefined>("undefined-tensor"),
      rule<tensor_not_a_number>("tensor-not-a-number"),
      rule<always_raises>("always-raises"),
      rule<unloadable_archive>("unloadable-archive"),
      rule<lost_member>("lost-member"),
      rule<refused_when_compiled>("refused-when-compiled"),
      rule<wrong_loader>("wrong-loader"),
      rule<buffer_in_state_dict>("buffer-in-state-dict"),
  };
}

}  // namespace scriptlint::rules
