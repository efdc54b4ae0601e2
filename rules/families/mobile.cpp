#include <fmt/core.h>

#include "analyzer/targets/mobile/findings.h"
#include "rules/families.h"
#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using namespace targets;

// The lite interpreter

Wording lite_unsupported(const LiteConstruct& facts, const Context& context) {
  if (!facts.keyword_only.empty()) {
    return {.message = fmt::format(
                "the keyword-only parameter `{}` cannot be saved for the lite interpreter",
                facts.keyword_only),
            .help = "drop the `*`: an app passes its arguments by position"};
  }
  if (!facts.named_tuple.empty()) {
    return {
        .message = fmt::format("this release's lite interpreter has no named tuple such as `{}`",
                               facts.named_tuple),
        .help = "return a plain tuple"};
  }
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

std::string_view conversion_for(std::string_view element) {
  if (element == "bool") return ".to(torch.uint8)";
  if (element == "16-bit int") return ".int()";
  if (element.starts_with("Complex")) return "torch.view_as_real(...)";
  return element.starts_with('Q') ? ".dequantize()" : ".float()";
}

Wording android_no_java_form(const NoJavaForm& facts, const Context&) {
  if (facts.is_mixed_list) {
    return {.message = "Java cannot receive a list that holds None beside other values",
            .notes = {{"the app says \"List must contain items of the same type\"", {}}},
            .help = "return a tuple, or put an empty tensor or another marker in place of None"};
  }
  if (!facts.element.empty()) {
    return {.message = fmt::format("Java cannot receive a {} tensor", facts.element),
            .notes = {{"it has tensors of uint8, int8, int32, int64, float32 and float64", {}}},
            .help = fmt::format("convert it first: `{}`", conversion_for(facts.element))};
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
  if (facts.part.is(TypeKind::Union)) {
    return {.message = fmt::format("this Android runtime cannot check `{}` against {}",
                                   facts.parameter, facts.part.str()),
            .help = "give it one type, or make an Optional parameter for each member"};
  }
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

Wording android_unsupported(const MissingOnAndroid& facts, const Context& context) {
  if (facts.kind == MissingOnAndroid::Kind::Cuda)
    return {.message = "a phone has no CUDA", .help = "use the device of an input: `x.device`"};
  if (facts.kind == MissingOnAndroid::Kind::Enum) {
    return {.message = fmt::format("this Android runtime cannot load {}, a member of an Enum",
                                   quoted(context.span, "this value")),
            .help = "use its `.value`, a plain int or str"};
  }
  return {.message = fmt::format("`{}` fails in the Android runtime", facts.name),
          .notes = {{fmt::format("the app says \"{}\"", facts.message), {}}},
          .help = "compute it with other operators, before saving, or in the app"};
}

}  // namespace

std::vector<Rule> mobile_rules() {
  return {
      rule<lite_unsupported>("lite-unsupported"),
      rule<lite_unloadable_type>("lite-unloadable-type"),
      rule<lite_dropped_hook>("lite-dropped-hook"),
      rule<android_no_java_form>("android-no-java-form"),
      rule<android_argument_type>("android-argument-type"),
      rule<android_unsupported>("android-unsupported"),
      rule<android_tensor_container>("android-tensor-container"),
  };
}

}  // namespace scriptlint::rules
