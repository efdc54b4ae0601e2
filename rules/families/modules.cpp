#include "analyzer/targets/script/findings/modules.h"

#include <fmt/core.h>

#include "analyzer/judge/findings.h"
#include "analyzer/source/word_list.h"
#include "analyzer/types/relations.h"
#include "rules/causes.h"
#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules {
namespace {

using namespace script;

Wording missing_attribute(const MissingAttribute& facts, const Context& context) {
  using enum MissingAttribute::Why;
  const std::string& name = facts.name;
  if (follows_on_its_line(context.span, "hasattr(self") &&
      follows_on_its_line(context.span, " and ")) {
    return {.message = fmt::format("`{}` has no attribute `{}`", facts.owner, name),
            .label = "compiled even when `hasattr` is false",
            .help = "the compiler types both sides of `and`: nest two `if` statements"};
  }
  if (name.starts_with("__") && !name.ends_with("__") && facts.why != ModuleMethod) {
    return {.message = fmt::format("compiled code cannot read the private attribute `{}`", name),
            .notes = {{fmt::format("Python keeps it as `_{}{}`, but the compiler looks for the "
                                   "name as it is written",
                                   facts.owner, name),
                       {}}},
            .help = fmt::format("rename it to `{}` throughout the class", name.substr(1))};
  }
  switch (facts.why) {
    case NeverSet:
      return {
          .message = fmt::format("`{}` has no attribute `{}`", facts.owner, name),
          .help = fmt::format(
              "set `self.{0}` in `__init__`; if only some instances have it, put this code under "
              "`if hasattr(self, \"{0}\"):`",
              name)};
    case SkippedInInit:
      return {
          .message = fmt::format("this `{}` has no `{}`, because `__init__` skipped setting it",
                                 facts.owner, name),
          .label = "compiled even if it never runs",
          .notes = {note_at(facts.condition, "the constructor's arguments decide this condition"),
                    note_at(facts.assignment, "and with these, this line does not run")},
          .help = fmt::format("put this code under `if hasattr(self, \"{}\"):`, or under a flag "
                              "that is declared `Final[bool]`; the compiler then drops it",
                              name)};
    case ClassLevel:
      return {
          .message = fmt::format("`{}` is set on the class `{}`, where compiled code cannot see it",
                                 name, facts.owner),
          .notes = {note_at(facts.assignment, "it is set here")},
          .help = fmt::format("declare it `Final`, or set `self.{}` in `__init__`", name)};
    case SetOutsideInit:
      return {.message = fmt::format("`{}` has no `{}` yet when it is compiled", facts.owner, name),
              .notes = {note_at(facts.assignment, "it is first set here, outside `__init__`")},
              .help = fmt::format("give `self.{}` a value of the same type in `__init__`", name)};
    case Ignored:
      return {
          .message = fmt::format("`{}` hides `{}` from the compiler, but compiled code reads it",
                                 facts.owner, name),
          .help =
              "take it out of `__jit_ignored_attributes__` or `__jit_unused_properties__`, "
              "or read it under `if not torch.jit.is_scripting():`"};
    case ModuleMethod:
      return {.message = fmt::format("compiled code cannot use `nn.Module.{}`", name),
              .help = name.ends_with("parameters")
                          ? "name the parameter that you need, as in `self.linear.weight`"
                      : name == "_modules"
                          ? "loop over `self.children()`, or keep the modules in an `nn.ModuleList`"
                          : "use it from Python, before or after the compiled code"};
  }
  return {};
}

Wording untyped_attribute(const UntypedAttribute& facts, const Context&) {
  using enum UntypedAttribute::Why;
  const std::string_view type = facts.python_type;
  const auto say = [&](std::string_view holds, std::string help) {
    return Wording{
        .message = fmt::format("compiled code cannot read `{}.{}`, which holds {}", facts.owner,
                               facts.name, holds),
        .label = "it has no TorchScript type",
        .notes = {note_at(facts.assignment, "it is set here"),
                  note_outside(facts.assignment, facts.value, "its value comes from here")},
        .help = std::move(help)};
  };
  switch (facts.why) {
    case EmptyContainer: {
      const bool is_dict = type.find("ict") != type.npos;
      return say(is_dict ? "an empty dict" : "an empty list",
                 fmt::format("declare it in the class body: `{}: {}`; an annotation inside "
                             "`__init__` is not seen",
                             facts.name, is_dict ? "Dict[str, Tensor]" : "List[Tensor]"));
    }
    case MixedItems:
      return say("items of different types",
                 "give all items one type, as in `[1.0, 0.5]`, or use a tuple");
    case ModulesInList:
      return say("modules in a plain container",
                 "keep them in an `nn.ModuleList` or `nn.ModuleDict`");
    case Lambda:
      return say("a lambda",
                 "use a function written with `def`, or a module such as `nn.Identity()`");
    case ClassDoesNotCompile:
      return say(a_python(type) + ", whose class does not compile",
                 "copy the fields that you need to attributes of the module, or use a NamedTuple");
    case PythonType:
      break;
  }
  std::string help = "store a Tensor, number, str or module, or a list, tuple or dict of one type";
  if (type.ends_with("ndarray")) {
    help = "keep it as a Tensor with `register_buffer`, or as a list with `.tolist()`";
  } else if (type.starts_with("numpy.")) {
    help = "convert it in `__init__` with `int(...)`, `float(...)` or `bool(...)`";
  } else if (type.ends_with("partial")) {
    help = "keep the arguments in attributes, and call the function directly";
  } else if (type.ends_with("set") || type.ends_with("range")) {
    help = "convert it in `__init__` with `list(...)`";
  } else if (type.ends_with("Namespace")) {
    help = "copy the fields that you need to attributes of the module";
  }
  return say(a_python(type), help);
}

Wording invalid_attribute_assignment(const AttributeAssignment& facts, const Context&) {
  using enum AttributeAssignment::Problem;
  const std::string attribute = fmt::format("`{}.{}`", without_package(facts.owner), facts.name);
  const Type& type = facts.value.type;
  switch (facts.problem) {
    case Undeclared:
      return {.message = fmt::format("compiled code cannot add the attribute `{}` to `{}`",
                                     facts.name, facts.owner),
              .help = fmt::format("set `self.{}` to {} in `__init__`, or use a local variable",
                                  facts.name, a_type(type))};
    case Untyped:
      return {
          .message = attribute + " cannot be assigned, because its first value has no type",
          .notes = {note_at(facts.attribute.origin.span, "it is first set here")},
          .help = fmt::format("declare it in the class body: `{}: {}`", facts.name, type.str())};
    case WrongType:
      return {.message = fmt::format("{} is {}, so it cannot be assigned {}", attribute,
                                     a_type(facts.attribute.type), a_type(type)),
              .notes = why_typed(facts.attribute),
              .help = facts.attribute.type.is(TypeKind::None) || type.is(TypeKind::None)
                          ? fmt::format("declare it in the class body: `{}: {}`", facts.name,
                                        unify_or_union(facts.attribute.type, type).str())
                          : fmt::format("start it as {} in `__init__`, or assign {} here",
                                        a_type(type), a_type(facts.attribute.type))};
    case Constant:
      return {
          .message = attribute + " is a constant, so it cannot be assigned",
          .help = facts.owner.starts_with("torch.")
                      ? "pass the changing value to the layer's function in `torch.nn.functional`"
                      : "remove its `Final`, or take it out of `__constants__`"};
    case ReadOnlyProperty:
      return {.message = attribute + " is a property with no setter",
              .help = "assign to the attribute behind it, or add a setter"};
    case NotAnObject:
      return {.message = fmt::format("TorchScript cannot assign to `.{}` of {}", facts.name,
                                     with_article(facts.owner)),
              .help = facts.name == "data"            ? "write in place: `x.data.copy_(value)`"
                      : facts.name == "requires_grad" ? "call `x.requires_grad_(flag)`"
                                                      : "keep the value in a variable of its own"};
    case OwnClass:
      return {.message = fmt::format("{} cannot be {}: a class may not hold its own instances",
                                     attribute, a_type(type)),
              .help = "keep the instances in one list, and refer to them by position"};
    case FirstSetInBranch:
      return {.message = attribute + " is first set inside a branch or loop",
              .help = "set it once at the top level of `__init__`, before the branch"};
  }
  return {};
}

Wording attribute_type_mismatch(const AttributeValue& facts, const Context&) {
  const std::string value = a_python(facts.python_type);
  const std::string_view declaration = facts.annotation.text();
  if (!declaration.empty() && declaration.find(':') == declaration.npos &&
      facts.declared.is(TypeKind::Tensor)) {
    return {.message = fmt::format("`{}.{}` holds {} where its class expects a Tensor", facts.owner,
                                   facts.name, value),
            .notes = {{fmt::format("{} has no annotation, so it is a Tensor",
                                   quoted(facts.annotation, "this")),
                       facts.annotation}},
            .help = "annotate the parameters of that class's `__init__`"};
  }
  return {.message = fmt::format("`{}.{}` is declared as {}, but holds {}", facts.owner, facts.name,
                                 facts.declared.str(), value),
          .notes = {note_at(facts.annotation, "the annotation is here")},
          .help = value == "None"
                      ? fmt::format("declare it as `Optional[{}]`", facts.declared.str())
                      : fmt::format("store {}, or correct the annotation", a_type(facts.declared))};
}

Wording invalid_constant(const InvalidConstant& facts, const Context& context) {
  return {
      .message = fmt::format("`{}.{}` is declared a constant, but holds {}",
                             without_package(facts.owner), facts.name, a_python(facts.python_type)),
      .notes = {note_outside(context.span, facts.value, "its value comes from here")},
      .help = facts.python_type.starts_with("numpy.")
                  ? "convert it to a Python number with `int(...)`, `float(...)` or `bool(...)`"
                  : "a constant is a number, bool, str, None, dtype, device or a tuple of them; "
                    "make anything else a plain attribute"};
}

Wording invalid_module_index(const ModuleIndex& facts, const Context&) {
  const std::string container = quoted(facts.container, "this container");
  const std::string_view text = code(facts.container, "self.layers");
  switch (facts.problem) {
    case ModuleIndex::Problem::NotConstant:
      return {
          .message = fmt::format("{} holds modules, so its index must be a literal, not {}",
                                 container, quoted(facts.index, "an expression")),
          .notes = {{"each module has a type of its own, so the compiler must know which is meant",
                     {}}},
          .help = facts.is_dict
                      ? fmt::format(
                            "loop with `for name, layer in {}.items():`, and compare `name`", text)
                      : fmt::format("loop with `for i, layer in enumerate({}):`; `zip` walks "
                                    "several ModuleLists in step",
                                    text)};
    case ModuleIndex::Problem::NoSuchItem:
      return {.message = fmt::format("{} has no module at {}", container,
                                     quoted(facts.index, "this index")),
              .label = "compiled even if it never runs",
              .help = "loop over the modules that it has, or guard this with a `Final[bool]` flag"};
    case ModuleIndex::Problem::CalledFromSlice:
      return {
          .message = "modules that come from a slice or a list cannot be called directly",
          .help =
              "loop over the slice and call each module's `.forward(...)`, or loop over the whole "
              "container and test the index"};
  }
  return {};
}

Wording invalid_unrolled_loop(const UnrolledLoop& facts, const Context&) {
  const Note why{"the compiler unrolls a loop over modules or a tuple", facts.iterable};
  if (facts.problem == UnrolledLoop::Problem::ZippedWithList) {
    return {
        .message = "modules or a tuple cannot be zipped with something of unknown length",
        .notes = {why},
        .help = "loop with `for i, layer in enumerate(self.layers):`, and index the list with `i`"};
  }
  const bool is_break = facts.problem == UnrolledLoop::Problem::Break;
  return {.message = fmt::format("`{}` cannot be used in a loop over modules or a tuple",
                                 is_break ? "break" : "continue"),
          .notes = {why},
          .help = is_break ? "set a flag, and put the loop's body under `if not done:`"
                           : "put the rest of the loop's body under the opposite condition"};
}

Wording invalid_layer_argument(const LayerArgument& facts, const Context& context) {
  const std::string_view layer = last_name(facts.layer);
  std::string help = fmt::format("give `{}` the type that the layer documents", facts.parameter);
  if (facts.expected == "float" && facts.python_type == "int") {
    const std::string_view value = code(facts.value, "1");
    help = fmt::format(
        "write `{}`: TorchScript never turns an int into a float",
        is_digits(value) ? fmt::format("{}.0", value) : fmt::format("float({})", value));
  } else if (!facts.expected.empty()) {
    help = fmt::format("pass {} for `{}`", with_article(facts.expected), facts.parameter);
  }
  return {.message = fmt::format("`{}` does not compile when its `{}` is {}", layer,
                                 facts.parameter, a_python(facts.python_type)),
          .notes = {note_outside(context.span, facts.value, "the value comes from here")},
          .help = help};
}

Wording unscriptable_module(const UnscriptableModule& facts, const Context&) {
  using enum UnscriptableModule::Why;
  const std::string_view name = last_name(facts.name);
  switch (facts.why) {
    case Refused:
      return {.message = fmt::format("torch's `{}` cannot be scripted", name),
              .notes = {{facts.detail.empty() ? "" : "the compiler says: " + facts.detail, {}}},
              .help = name.ends_with("DataParallel") ? "script the module inside it: `model.module`"
                      : name == "SyncBatchNorm"
                          ? "script a copy of the model that uses `nn.BatchNorm2d`; the weights "
                            "are the same"
                          : "replace the layer: every submodule is compiled, called or not"};
    case NotInitialised:
      return {.message = fmt::format("`{}.__init__` never calls `super().__init__()`", name),
              .help = "call `super().__init__()` first"};
    case Lazy:
      return {.message = fmt::format("`{}` has no weights until it has seen an input", name),
              .help = "run the model once before scripting it"};
    case ClassGiven:
      return {.message = fmt::format(
                  "`{}` is a module's class, but only an instance can be scripted", name),
              .help = fmt::format("write `torch.jit.script({}(...))`", name)};
    case Compiled:
      return {.message = "what `torch.compile` gives cannot be scripted",
              .help = "script the module that was given to `torch.compile`"};
    case Parametrized:
      return {
          .message = fmt::format("torch's parametrization `{}` cannot be scripted", name),
          .help =
              "before scripting, call `parametrize.remove_parametrizations(layer, \"weight\")`"};
    case NoForward:
      return {.message = fmt::format("`{}` is called, but has no `forward`", name),
              .help = name.starts_with("Module")
                          ? "loop over it and call each module, or use an `nn.Sequential`"
                          : "define `forward`; the compiler does not use a module's `__call__`"};
  }
  return {};
}

Wording hook_without_name(std::string_view hook) {
  for (const auto& [type, function] :
       {std::pair{"WeightNorm", "weight_norm"}, std::pair{"SpectralNorm", "spectral_norm"}}) {
    if (last_name(hook) != type && last_name(hook) != function) continue;
    return {.message = fmt::format("`{}` adds a hook that TorchScript cannot compile", function),
            .help = fmt::format("call `torch.nn.utils.remove_{}(layer)` on each such layer before "
                                "scripting, which keeps the weights that it has learnt",
                                function),
            .shares_remedy = true};
  }
  if (hook.starts_with("torch.nn.utils.prune.")) {
    return {.message = "pruning adds a hook that TorchScript cannot compile",
            .help =
                "call `prune.remove(layer, name)` for each pruned tensor before scripting, "
                "which keeps the zeros",
            .shares_remedy = true};
  }
  return {
      .message = fmt::format("the hook `{}` is an object, but the compiler needs a function", hook),
      .help = "register a function written with `def`, or remove the hook before scripting"};
}

Wording invalid_hook(const InvalidHook& facts, const Context&) {
  const auto must_annotate = [&](std::string_view parameter) {
    return Wording{
        .message = fmt::format("the {} of the hook `{}` must be declared as {}", parameter,
                               facts.hook, facts.expected.str()),
        .help = fmt::format("annotate its {} parameter as `{}`",
                            parameter == "input" ? "second" : "third", facts.expected.str())};
  };
  switch (facts.problem) {
    case InvalidHook::Problem::NoName:
      return hook_without_name(facts.hook);
    case InvalidHook::Problem::ParameterCount:
      return {
          .message = fmt::format("the hook `{}` has the wrong number of parameters", facts.hook),
          .help =
              "a pre-hook takes `(module, input)`, and a forward hook `(module, input, output)`"};
    case InvalidHook::Problem::InputType:
      return must_annotate("input");
    case InvalidHook::Problem::OutputType:
      return must_annotate("output");
  }
  return {};
}

Wording class_inheritance(const ClassInheritance& facts, const Context&) {
  return {
      .message = fmt::format("`{}` inherits from `{}`, but a compiled class cannot have a base",
                             facts.name, facts.base),
      .help = "copy in the methods that it needs, or make it an `nn.Module`, which can inherit"};
}

Wording prepare_scriptable_raises(const PrepareScriptableRaises& facts, const Context&) {
  return {
      .message = fmt::format("`__prepare_scriptable__` raises `{}`{}{}", last_name(facts.exception),
                             facts.message.empty() ? "" : ": ", facts.message),
      .notes = {{"`torch.jit.script` calls this method on every module before it compiles", {}}},
      .help = "build the module with settings that it allows for scripting"};
}

Wording property_raises(const PropertyRaises& facts, const Context&) {
  return {.message = fmt::format("the property `{}` raises `{}`{}{}", facts.property,
                                 last_name(facts.exception), facts.message.empty() ? "" : ": ",
                                 facts.message),
          .notes = {{"scripting and tracing read every property of every module, used or not", {}}},
          .help = facts.is_of_lightning
                      ? "call the module's `to_torchscript()`, or take the network out of it"
                      : "raise `AttributeError`, which torch passes over, or make it a method"};
}

}  // namespace

std::vector<Rule> module_rules() {
  return {
      rule<missing_attribute, fixes::make_forward_a_method, fixes::nest_conditions,
           fixes::guard_attribute, fixes::walk_children, fixes::leave_to_autograd,
           fixes::choose_in_statement, fixes::rename_private_attribute,
           fixes::spell_out_class_name>("missing-attribute"),
      rule<untyped_attribute, fixes::give_attribute_a_type, fixes::replace_untyped>(
          "untyped-attribute"),
      rule<invalid_attribute_assignment, fixes::declare_assigned_attribute, fixes::mend_assignment>(
          "invalid-attribute-assignment"),
      rule<attribute_type_mismatch, fixes::allow_none_attribute>("attribute-type-mismatch"),
      rule<invalid_constant, fixes::convert_constant>("invalid-constant"),
      rule<invalid_module_index, fixes::loop_over_modules, fixes::select_by_index,
           fixes::drop_side_without_module>("invalid-module-index"),
      rule<invalid_unrolled_loop, fixes::zip_as_list>("invalid-unrolled-loop"),
      rule<invalid_layer_argument, fixes::mend_layer_argument>("invalid-layer-argument"),
      rule<unscriptable_module, fixes::rename_call_to_forward>("unscriptable-module"),
      rule<invalid_hook, fixes::remove_norm_hooks>("invalid-hook"),
      rule<property_raises>("property-raises"),
      rule<class_inheritance>("class-inheritance"),
      rule<prepare_scriptable_raises>("prepare-scriptable-raises"),
  };
}

}  // namespace scriptlint::rules
