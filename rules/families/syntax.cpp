#include "analyzer/targets/script/findings/syntax.h"

#include <fmt/core.h>

#include "analyzer/source/word_list.h"
#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"
#include "rules/releases.h"

namespace scriptlint::rules {
namespace {

using namespace script;

/// Something that the compiler refuses, and what to write in its place.
struct Refused {
  std::string_view subject;
  std::string_view help;
};

Refused describe(UnsupportedSyntax::Construct construct) {
  using enum UnsupportedSyntax::Construct;
  switch (construct) {
    case Try:
      return {"`try`", "test the condition with `if` first, or catch around the call to the model"};
    case Lambda:
      return {"`lambda`",
              "write a loop, or call a function that is defined with `def` at the top "
              "of the file"};
    case NestedFunction:
      return {"a function inside a function",
              "move it to the top of the file, and pass it what it uses from here"};
    case NestedClass:
      return {"a class inside a function", "move it to the top of the file"};
    case Import:
      return {"`import` inside a function", "move the import to the top of the file"};
    case Global:
      return {"`global` or `nonlocal`",
              "keep the state in an attribute of the module, or pass it in and return it"};
    case Match:
      return {"`match`", "use `if` and `elif`"};
    case TypeAlias:
      return {"a `type` statement", "assign the alias at the top of the file: `Sizes = List[int]`"};
    case Yield:
      return {"`yield`", "collect the values in a list and return it"};
    case Async:
      return {"`async` or `await`",
              "use a plain function, with `torch.jit.fork` and "
              "`torch.jit.wait` to run work side by side"};
    case Walrus:
      return {"`:=`", "assign in a statement of its own first"};
    case Set:
      return {"sets", "use a list, or the keys of a dict"};
    case Bytes:
      return {"bytes", "use a str, or a List[int]"};
    case HugeInteger:
      return {"an integer beyond 64 bits", "write it as a float"};
    case InterfaceBody:
      return {"an interface's method without `pass`", "make `pass` its whole body"};
    case LoopElse:
      return {"`else` on a loop", "set a flag before `break`, and test it after the loop"};
    case ComprehensionFilter:
      return {"`if` in a comprehension", "write a `for` loop that appends under the `if`"};
    case NestedComprehension:
      return {"a comprehension with several `for` clauses", "write nested loops that append"};
    case FormatSpec:
      return {"a format specification in an f-string", "drop the part after the colon"};
    case FormatConversion:
      return {"`!r`, `!s`, `!a` or `=` in an f-string", "write the plain `{value}`"};
    case FloorDivideAssign:
      return {"`//=`", "write `n = n // k`"};
    case MatMulAssign:
      return {"`@=`", "write `x = x @ y`"};
    case UnaryPlus:
      return {"unary `+`", "drop the `+`"};
    case BareRaise:
      return {"a bare `raise`", "name an exception: `raise RuntimeError(\"...\")`"};
    case BareAnnotation:
      return {"an annotation with no value", "move the annotation to the first assignment"};
    case AttributeAnnotation:
      return {"annotating an attribute outside `__init__`",
              "drop the annotation here, and declare the attribute in the class body"};
    case DictExpansion:
      return {"`**` in a dict", "copy one dict and call `update` with the other"};
    case PositionalOnlyParameter:
      return {"positional-only parameters", "drop the `/`"};
    case ReservedName:
      return {"this name, which it reserves for itself", "choose another name"};
    case Ellipsis:
      return {"`...` outside a Tensor's subscript",
              "use `pass` for an empty body, and None for a placeholder"};
    case DeleteInBlock:
      return {"`del` of a name that is first set in a branch or a loop",
              "remove the `del`: the name ends with its block anyway"};
    case Target:
      return {"this kind of target",
              "assign to names, as in `a, b = ...`, and delete only a name or a single item"};
  }
  return {};
}

Wording unsupported_syntax(const UnsupportedSyntax& facts, const Context&) {
  const Refused refused = describe(facts.construct);
  return {.message = fmt::format("TorchScript does not support {}", refused.subject),
          .help = std::string(refused.help)};
}

Wording variadic_parameter(const VariadicParameter& facts, const Context&) {
  const std::string parameter = (facts.takes_keywords ? "**" : "*") + facts.name;
  Wording wording{.message = fmt::format("a compiled function cannot take `{}`", parameter)};
  if (!facts.is_used) {
    wording.label = "never used";
    wording.help = fmt::format("remove `{}`", parameter);
  } else if (facts.takes_keywords) {
    wording.help = "name each keyword that callers pass, with its type and default";
  } else {
    wording.help =
        fmt::format("name each parameter, or take one list: `{}: List[Tensor]`", facts.name);
  }
  return wording;
}

Wording keyword_only_default(const KeywordOnlyDefault& facts, const Context&) {
  return {.message = fmt::format("the keyword-only parameter `{}` cannot have a default in "
                                 "TorchScript",
                                 facts.name),
          .help = "remove the `*` before it; callers can still pass it by keyword"};
}

Wording keyword_expansion(const KeywordExpansion&, const Context&) {
  return {.message = "TorchScript cannot expand a dict into keyword arguments",
          .help = "pass each keyword by name: `f(x, dim=dim)`"};
}

Wording stray_type_comment(const StrayTypeComment& facts, const Context&) {
  using enum StrayTypeComment::Problem;
  const Note why{
      "the compiler searches a function's text for `# type:`, in strings too, and "
      "reads what it finds as the signature",
      {}};
  switch (facts.problem) {
    case NotASignature:
      return {
          .message = fmt::format("TorchScript takes this {} for the function's signature",
                                 facts.is_in_string ? "text in a string" : "comment"),
          .label = "not a signature",
          .notes = {why},
          .help =
              "reword it so that it does not contain `# type:`; to type a variable, annotate it"};
    case MalformedIgnore:
      return {
          .message = "TorchScript takes this `# type: ignore` for the function's signature",
          .notes = {{"the compiler skips a line only if it ends in `# type: ignore` or "
                     "`# type: ignore[one-code]`",
                     {}}},
          .help = "end the line with a plain `# type: ignore`, and put other comments before it"};
    case WrongPrefix:
      return {.message = "TorchScript takes this for a misspelt type comment",
              .help = "start a signature with exactly `# type:`, and reword anything else"};
    case WrongCount:
      return {
          .message = fmt::format("the type comment lists {} for {}", counted(facts.types, "type"),
                                 counted(facts.parameters, "parameter")),
          .notes = {note_at(facts.comment, "this comment is read as the signature")},
          .help = "list one type for each parameter but `self`, or use annotations"};
  }
  return {};
}

Wording unindented_line(const UnindentedLine& facts, const Context&) {
  return {
      .message = fmt::format("this {} is indented less than `def {}`, so torch cannot parse "
                             "the function",
                             facts.is_comment ? "comment" : "line", last_name(facts.function)),
      .notes = {{"torch cuts the function out of its file and removes the common indentation", {}}},
      .help = facts.is_comment
                  ? "indent the comment as far as the code around it"
                  : "indent the line; split a long string into adjacent literals in parentheses"};
}

/// For the features that the checker `require`s. The others are reported by rules of their own.
Refused describe(torch::Feature feature) {
  using enum torch::Feature;
  switch (feature) {
    case FString:
      return {"an f-string", "use `\"{}\".format(value)`"};
    case AnnotatedAssignment:
      return {"an annotated assignment", "use `torch.jit.annotate(List[int], [])`"};
    case Delete:
      return {"`del`", "remove the statement, or use `pop`"};
    case DeleteSeveral:
      return {"`del` with several targets", "write one `del` for each"};
    case BreakAndContinue:
      return {"`break` or `continue`", "set a flag, and put the rest of the loop under an `if`"};
    case ReturnInLoop:
      return {"`return` inside a loop", "keep the result in a variable and return it afterwards"};
    case InOperator:
      return {"`in`", "compare with each item in turn"};
    case SliceStep:
      return {"a slice with a step", "use `index_select`"};
    case ModuloAssignment:
      return {"`%=`", "write `n = n % k`"};
    case BitwiseAssignment:
      return {"a bitwise assignment", "write it out, as in `a = a | b`"};
    case PowerAssignment:
      return {"`**=`", "write `x = x ** k`"};
    case ShiftOperator:
      return {"`<<` or `>>`", "multiply or divide by a power of two"};
    case KeywordOnlyParameter:
      return {"a keyword-only parameter", "remove the `*`"};
    case WithName:
      return {"`with`", "move the `with` out to the Python code that calls the model"};
    case WithCall:
      return {"`with` on a call",
              "move the `with` out to the Python code that calls the model; "
              "for `no_grad`, `.detach()` on the result also does"};
    case DictComprehension:
      return {"a dict comprehension", "fill the dict in a `for` loop"};
    case GeneratorExpression:
      return {"a generator expression", "use a list comprehension"};
    case ComplexLiteral:
      return {"a complex literal", "keep the real and imaginary parts apart"};
    case TypeIgnoreComment:
      return {"`# type: ignore`", "remove the comment"};
    case TypeIgnoreCode:
      return {"`# type: ignore[code]`", "remove the code in brackets"};
    case Enum:
      return {"an Enum", "use plain ints or strings"};
    case Union:
      return {"`Union`", "use one type, or `Optional`"};
    case UnionOperator:
      return {"`X | Y` as a type", "write `Optional[X]` or `Union[X, Y]`"};
    case BuiltinGenerics:
      return {"a built-in generic such as `list[int]`",
              "use `List`, `Tuple` and `Dict` from `typing`"};
    case TensorSubclassAnnotation:
      return {"an annotation such as `torch.LongTensor`", "write `torch.Tensor`"};
    case NamedTupleDefaults:
      return {"a NamedTuple with defaults", "remove the defaults and pass every field"};
    case NamedTupleStringAnnotations:
      return {"a NamedTuple whose annotations are strings",
              "define it in a file without `from __future__ import annotations`"};
    case Dataclass:
      return {"a dataclass", "use a NamedTuple, or write `__init__` yourself"};
    case MixedLiteral:
      return {"a list or dict of mixed types", "give every item one type, or use a tuple"};
    case UnannotatedNoneDefault:
      return {"a default of None with no annotation", "annotate it as `Optional[Tensor]`"};
    case PercentFormat:
      return {"`%` formatting", "use `\"{}\".format(value)`"};
    case SubstringTest:
      return {"`in` on a string", "write `text.find(part) >= 0`"};
    case TupleSliceStep:
      return {"a tuple slice with a step", "build the tuple item by item"};
    case ListIndexInTuple:
      return {"a list among several indices", "index with `torch.tensor([...])`"};
    case DictKeywords:
      return {"`dict(key=value)`", "write `{\"key\": value}`"};
    case GetattrDefault:
      return {"`getattr` with a default", "test with `hasattr` first"};
    case SumBuiltin:
      return {"`sum`", "add in a loop"};
    case AnyBuiltin:
      return {"`any`", "test in a loop"};
    case PowBuiltin:
      return {"`pow`", "use `**`"};
    case ExitReturnsBool:
      return {"an `__exit__` that returns a value", "return nothing from `__exit__`"};
    case InputKeyword:
      return {"`input=` in a call to an operator", "pass the Tensor by position"};
    case EmptyListArgument:
      return {"`[]` for a list of anything but Tensors",
              "pass `torch.jit.annotate(List[int], [])`"};
    case BoolAsNumber:
      return {"a bool in place of a number", "convert it with `int(...)` or `float(...)`"};
    case ModuleInstance:
      return {"scripting a module instance",
              "derive from `torch.jit.ScriptModule` and mark `forward` as a `script_method`"};
    case ModuleDictIndex:
      return {"indexing a ModuleDict", "loop over its `items()` and compare the key"};
    case ModuleProperty:
      return {"a module's property", "make it a method"};
    case ParameterContainer:
      return {"a ParameterList or ParameterDict", "keep each parameter in an attribute of its own"};
    case TypeAlias:
      return {"an alias of a type", "write the type out"};
    case QuotedAnnotation:
      return {"an annotation in quotes", "remove the quotes"};
    case TypingPrefix:
      return {"a type such as `typing.List[int]`", "import `List` and its kin by name"};
    case DeviceAnnotation:
      return {"`torch.device` as a type", "pass a Tensor, and read its `device`"};
    case DtypeAnnotation:
      return {"`torch.dtype` as a type", "annotate it as `int`"};
    case ListUnderOptional:
    case EmptyUnderOptional:
      return {"this literal under an `Optional` annotation",
              "build it in a variable of its own type first"};
    case DictComprehensionAsAny:
      return {"a dict comprehension under `Any`",
              "assign it to a variable with no annotation first"};
    case ContainerTruth:
      return {"a list, dict or str as a condition", "test `len(...) > 0`"};
    case ModuleListIndex:
    case ModuleListSlice:
    case ModuleListInterfaceIndex:
      return {"this subscript of a ModuleList or Sequential",
              "loop over all of it, and count the rounds"};
    case OperatorAttribute:
      return {"one of torch's operators as an attribute",
              "hold a layer instead, such as `nn.Tanh()`"};
    case AnnotatedIgnoredMethod:
      return {"an ignored method with annotations", "give its types in a `# type:` comment"};
    case FunctionUnderAutocastDecorator:
      return {"`autocast` as a function's decorator",
              "use `with torch.autocast(...):` in the body"};
    default:
      return {"this code", "write it without the part that the compiler refuses"};
  }
}

Wording unsupported_in_release(const MissingFeature& facts, const Context& context) {
  const Refused refused = describe(facts.feature);
  const std::string releases = releases_with(facts.feature, context.version);
  Wording wording{.message = releases.empty()
                                 ? fmt::format("TorchScript does not support {}", refused.subject)
                                 : fmt::format("{} needs {}", refused.subject, releases),
                  .help = std::string(refused.help)};
  if (facts.feature == torch::Feature::WithCall && context.version >= torch::Version{1, 6}) {
    wording.notes = {{"torch 1.6 crashes on it with \"'Call' object has no attribute 'id'\"", {}}};
  }
  return wording;
}

}  // namespace

std::vector<Rule> syntax_rules() {
  return {
      rule<unsupported_syntax, fixes::rewrite_syntax, fixes::loop_for_comprehension,
           fixes::define_global_lambda, fixes::import_at_top>("unsupported-syntax"),
      rule<variadic_parameter, fixes::stop_forwarding, fixes::name_extra_inputs,
           fixes::take_a_list>("variadic-parameter"),
      rule<keyword_only_default, fixes::remove_bare_star>("keyword-only-default"),
      rule<keyword_expansion, fixes::spell_out_keywords>("keyword-expansion"),
      rule<stray_type_comment, fixes::defuse_type_comment>("stray-type-comment"),
      rule<unindented_line, fixes::indent_comment>("unindented-line"),
      rule<unsupported_in_release>("unsupported-in-release"),
  };
}

}  // namespace scriptlint::rules
