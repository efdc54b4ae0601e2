#include <fmt/core.h>

#include "analyzer/targets/mobile/findings.h"
#include "rules/families.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

// The lite interpreter

Wording lite_unsupported(const LiteConstruct& facts, const Context& context) {
  using enum script::Use::Kind;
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

}  // namespace

std::vector<Rule> mobile_rules() {
  return {
      rule<lite_unsupported>("lite-unsupported"),
      rule<lite_unloadable_type>("lite-unloadable-type"),
      rule<lite_dropped_hook>("lite-dropped-hook"),
      rule<android_no_java_form>("android-no-java-form"),
      rule<android_argument_type>("android-argument-type"),
      rule<android_tensor_container>("android-tensor-container"),
  };
}

}  // namespace scriptlint::rules
