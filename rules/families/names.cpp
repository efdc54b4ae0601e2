#include "analyzer/targets/script/findings/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"
#include "rules/releases.h"
#include "rules/substitutes.h"

namespace scriptlint::rules {
namespace {

using namespace script;

Wording undefined_name(const UndefinedName& facts, const Context&) {
  switch (facts.why) {
    case UndefinedName::Why::NeverBound:
      return {.message = fmt::format("`{}` is not defined", facts.name),
              .help =
                  "define or import it: the compiler resolves every name, even on a path that "
                  "never runs"};
    case UndefinedName::Why::SetInLoop:
      return {
          .message =
              fmt::format("`{}` is only set inside a loop, so it is not defined here", facts.name),
          .notes = {note_at(facts.cause, "it is first set here, and ends with the loop's body")},
          .help = fmt::format("give `{}` a value of the same type before the loop", facts.name)};
    case UndefinedName::Why::BoundInBranch:
      return {.message =
                  fmt::format("`{}` names a module, function or slice that is chosen in a branch, "
                              "so it is not defined here",
                              facts.name),
              .notes = {note_at(facts.cause, "it is bound here, and ends with the branch")},
              .help = "use it inside each branch, and keep the result"};
  }
  return {};
}

Wording hidden_by_decorator(const HiddenByDecorator& facts, const Context&) {
  const bool is_no_grad = facts.decorator.text().find("no_grad") != std::string_view::npos;
  return {.message = fmt::format("a decorator hides `{}` from the compiler", facts.name),
          .notes = {{"the compiler looks up this function's globals in the file that defines the "
                     "decorator",
                     facts.decorator}},
          .help = is_no_grad ? "remove the decorator and put the body under `with torch.no_grad():`"
                             : "remove the decorator: it has no effect in compiled code"};
}

Wording possibly_undefined(const PossiblyUndefined& facts, const Context&) {
  return {.message = fmt::format("`{}` is not set when this condition is {}, and is read later",
                                 facts.name, facts.is_missing_from_else ? "false" : "true"),
          .notes = {note_at(facts.assigned.span, "it is set on one side only"),
                    note_at(facts.read, "it is read here")},
          .help = fmt::format("set `{}` before the `if`, or {}", facts.name,
                              facts.is_missing_from_else ? "add an `else` that sets it or raises"
                                                         : "set it in both branches")};
}

Wording global_value(const GlobalValue& facts, const Context& context) {
  const std::string_view type = last_name(facts.python_type);
  const bool is_plain = type == "int" || type == "float" || type == "bool" || type == "str";
  const std::string_view name = last_name(facts.name);
  std::string help =
      "keep what you need of it in attributes that `__init__` sets, or pass it as an argument";
  if (type == "Logger") {
    help = "use `print`, or log under `if not torch.jit.is_scripting():`";
  } else if (is_plain) {
    help = fmt::format(
        "make it a default, `{0}: {1} = {2}`, or keep it in an attribute that "
        "`__init__` sets",
        name, type, code(context.span, name));
  } else if (type == "Tensor") {
    help = "keep it in the module with `register_buffer`, or pass it as an argument";
  }
  return {.message = fmt::format("compiled code cannot read the global `{}`, which is {}",
                                 facts.name, a_python(facts.python_type)),
          .notes = {note_at(facts.value, "its value comes from here")},
          .help = help};
}

Wording not_a_value(const NotAValue& facts, const Context& context) {
  const auto say = [&](std::string_view what, std::string_view help) {
    return Wording{.message = fmt::format("{} is {}, which TorchScript cannot use as a value",
                                          quoted(context.span, "this"), what),
                   .help = std::string(help)};
  };
  if (context.span.text().starts_with("torch.") && context.span.text().ends_with("Tensor")) {
    return say("a Tensor class", "use a dtype: `x.to(torch.int64)`, or `x.dtype == torch.float32`");
  }
  switch (facts.what) {
    case NotAValue::What::Function:
      return say("a function", "call it by name; to choose among functions, call each in a branch");
    case NotAValue::What::Class:
      return say("a class", "call it by name, or test for it with `isinstance`");
    case NotAValue::What::PythonModule:
      return say("a Python module", "name one of its functions or constants");
    case NotAValue::What::Iterator:
      return say("an iterator", "loop over it directly, or turn it into a list with `list(...)`");
    case NotAValue::What::Slice:
      return say("a slice", "write the slice in the subscript: `x[start:end]`");
    case NotAValue::What::Exception:
      return say("an exception", "make it in the `raise` statement itself");
    case NotAValue::What::PrintResult:
      return say("the result of `print`", "call `print` in a statement of its own");
  }
  return {};
}

std::string help_for(const UnsupportedFunction& facts) {
  if (const std::string_view help = help_for_function(facts.name); !help.empty()) {
    return std::string(help);
  }
  if (facts.why == UnsupportedFunction::Why::AutogradFunction) {
    return "compute the result with Tensor operations under `if torch.jit.is_scripting():`, and "
           "call `apply` in the `else`; a custom backward needs a custom operator";
  }
  if (!facts.name.starts_with("numpy.")) return std::string(keep_out_of_script);

  const std::string_view name = last_name(facts.name);
  const bool takes_tensor = std::ranges::any_of(
      facts.arguments, [](const Type& type) { return type.is(TypeKind::Tensor); });
  if (!takes_tensor && !math_function(name).empty()) {
    return fmt::format("use `math.{}`", math_function(name));
  }
  if (!torch::known_releases().back()->overloads(fmt::format("aten::{}", name)).empty()) {
    return fmt::format("use `torch.{}`, or compute the value in `__init__`", name);
  }
  return "use Tensor operations, or compute the value in `__init__`";
}

Wording unsupported_function(const UnsupportedFunction& facts, const Context& context) {
  using enum UnsupportedFunction::Why;
  const std::string_view name =
      facts.name.starts_with("builtins.") ? last_name(facts.name) : std::string_view(facts.name);
  Wording wording{.help = help_for(facts)};
  switch (facts.why) {
    case Native:
    case TensorsOnly:
      wording.message = fmt::format("TorchScript does not support `{}`", name);
      break;
    case NoOperator:
      wording.message = fmt::format("`{}` exists only in Python, not in TorchScript", name);
      break;
    case Refused:
      wording.message = fmt::format("`{}` is written in Python that does not compile", name);
      break;
    case Class:
      wording.message = fmt::format("TorchScript cannot create {}",
                                    with_article(fmt::format("`{}`", last_name(name))));
      break;
    case AutogradFunction:
      wording.message = fmt::format("TorchScript cannot call `{}`, an `autograd.Function`", name);
      break;
    case Overloaded:
      return {
          .message = fmt::format("`{}` has overloads, so it cannot be scripted by itself", name),
          .help = "script a function that calls it"};
    case Renamed:
      return {
          .message = fmt::format("the method `{}` is called by another name than its own", name),
          .help = "define a method of that name, and call the function from it"};
    case Missing:
      wording.message = fmt::format("`{}` does not exist in this release", name);
      if (help_for_function(facts.name).empty()) {
        wording.help = "check the spelling, and that `--torch-version` is the release you use";
      }
      break;
  }
  if (facts.name.starts_with("numpy.")) {
    wording.message = fmt::format("TorchScript cannot call NumPy's `{}`", facts.name.substr(6));
  }
  if (!facts.detail.empty()) wording.notes.push_back({"the compiler says: " + facts.detail, {}});

  std::string releases;
  if (facts.why == AutogradFunction) {
    releases = releases_with(torch::Feature::AutogradFunctionApply, context.version);
    if (!releases.empty()) {
      wording.notes.push_back({releases + " compiled such a call, but could not save it", {}});
    }
  } else if (facts.name.starts_with("torch.") && facts.why != TensorsOnly) {
    releases = releases_with_function(facts.name, context.version);
    if (!releases.empty())
      wording.message = fmt::format("`{}` needs {} to compile", name, releases);
  }
  return wording;
}

Wording layer_built_in_forward(const LayerBuiltInForward& facts, const Context&) {
  const std::string_view layer = last_name(facts.layer);
  std::string help = "build it in `__init__`, keep it in an attribute, and call that";
  if (const std::string_view function = functional_form(layer); !function.empty()) {
    help += fmt::format("; or call `torch.nn.functional.{}`", function);
  }
  return {.message = fmt::format("compiled code cannot build the module `{}`", layer),
          .help = help};
}

Wording super_call(const SuperCall&, const Context& context) {
  return {.message = context.span.text().starts_with("super")
                         ? "TorchScript does not support `super()`"
                         : "TorchScript cannot call a method through its class",
          .help =
              "move the base class's code to a method of another name and call that on "
              "`self`; for a layer of torch, call its function, such as `F.linear`"};
}

Wording recursive_call(const RecursiveCall& facts, const Context&) {
  return {
      .message = fmt::format("`{}` calls itself, and TorchScript has no recursion", facts.function),
      .help = "rewrite it as a loop"};
}

Wording rebound_in_branch(const ReboundInBranch& facts, const Context&) {
  return {.message = fmt::format("a branch or loop cannot rebind `{}` to or from a module or "
                                 "function",
                                 facts.name),
          .notes = {note_at(facts.first_bound, "it is first bound here")},
          .help = "make the call inside each branch, and keep its result"};
}

}  // namespace

std::vector<Rule> name_rules() {
  return {
      rule<undefined_name, fixes::define_before_loop>("undefined-name"),
      rule<hidden_by_decorator, fixes::move_no_grad_inside>("hidden-by-decorator"),
      rule<possibly_undefined, fixes::define_on_every_path, fixes::define_before_branch>(
          "possibly-undefined"),
      rule<global_value, fixes::qualify_constant, fixes::pass_global_as_default>("global-value"),
      rule<not_a_value, fixes::rewrite_use_as_value, fixes::test_function_in_init,
           fixes::raise_returned_exception>("not-a-value"),
      rule<rebound_in_branch>("rebound-in-branch"),
      rule<unsupported_function, fixes::replace_function, fixes::rewrite_call,
           fixes::leave_to_autograd, fixes::script_plain_forward, fixes::script_without_checkpoint,
           fixes::write_out_distribution, fixes::name_a_parameter, fixes::compute_float_limit>(
          "unsupported-function"),
      rule<layer_built_in_forward, fixes::call_functional, fixes::build_in_init>(
          "layer-built-in-forward"),
      rule<super_call, fixes::inline_super_forward, fixes::split_base_method>("super-call"),
      rule<recursive_call>("recursive-call"),
  };
}

}  // namespace scriptlint::rules
