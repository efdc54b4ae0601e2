#include "analyzer/targets/script/findings/calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/types/relations.h"
#include "rules/causes.h"
#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"
#include "rules/releases.h"
#include "rules/substitutes.h"

namespace scriptlint::rules {
namespace {

using namespace script;

/// An operator calls its first parameter `self`, which no user of `torch.f` does.
std::string_view users_name(const Parameter& parameter) {
  return parameter.name == "self" ? "input" : std::string_view(parameter.name);
}

/// "sum(input: Tensor, dim: List[int], keepdim: bool = ...)".
std::string spelled(const Signature& signature) {
  std::vector<std::string> parameters;
  bool is_past_star = false;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.keyword_only && !is_past_star) parameters.emplace_back("*");
    is_past_star |= parameter.keyword_only;
    parameters.push_back(fmt::format("{}: {}{}", users_name(parameter), parameter.type.str(),
                                     parameter.has_default ? " = ..." : ""));
  }
  const std::string_view name = signature.name;
  return fmt::format("{}({})", name.substr(name.find_last_of(".:") + 1), join(parameters, ", "));
}

/// A callee may be a whole chain of calls, of which the last name is enough.
std::string short_callee(std::string_view callee) {
  const bool is_plain = callee.size() <= 40 && callee.find_first_of("(\n") == callee.npos;
  return fmt::format("`{}`", is_plain ? callee : last_name(callee));
}

Wording wrong_argument_type(const ArgumentType& facts, const Context&) {
  const Parameter& parameter = facts.parameter;
  const Typed& argument = facts.argument;
  // Where both may be None, None is not what is wrong.
  const bool are_optional = can_hold_none(facts.expected) && can_hold_none(argument.type);
  const Type wanted = are_optional ? facts.expected : without_none(facts.expected);
  Wording wording{
      .message = fmt::format("{} needs {} for `{}`, {}", short_callee(facts.callee), a_type(wanted),
                             users_name(parameter), but_it_is(argument)),
      .label = type_label(argument.type),
      .notes = are_optional ? std::vector<Note>{} : why_typed(argument)};

  if (parameter.is_inferred) {
    wording.notes.insert(
        wording.notes.begin(),
        {fmt::format("`{}` has no annotation, so it is a Tensor", parameter.name), parameter.span});
    const bool is_none = argument.type.is(TypeKind::None);
    wording.help = argument.type.is(TypeKind::Module)
                       ? "a module cannot be an argument: call it here, and pass its result"
                       : fmt::format("annotate the parameter: `{}: {}`", parameter.name,
                                     is_none ? "Optional[Tensor]" : argument.type.str());
    if (parameter.span) return wording;
  } else {
    wording.notes.push_back(
        note_at(parameter.span, fmt::format("`{}` is declared here", parameter.name)));
  }
  wording.help = how_to_convert(argument, facts.expected, fmt::format("pass {}", a_type(wanted)));
  const Typed& receiver = facts.receiver;
  const bool started_empty = receiver.origin.kind == Origin::Kind::EmptyContainer;
  if (receiver.type.is(TypeKind::List) && (started_empty || last_name(facts.callee) == "append")) {
    wording.message =
        fmt::format("{} is {}, so it cannot take {}", quoted(receiver.span, "this list"),
                    a_type(receiver.type), a_type(argument.type));
    if (started_empty) {
      const Type list = wanted.is(TypeKind::List) ? argument.type : Type::list(argument.type);
      wording.notes = why_typed(receiver);
      wording.help = how_to_convert(receiver, list, "annotate the list where it is made");
    }
  } else if (receiver.type.is(TypeKind::Dict) && last_name(facts.callee) == "get" &&
             argument.type.is(TypeKind::None)) {
    wording.help = "drop the None: `get(key)` alone gives an Optional";
  } else if (last_name(facts.callee) == "grad" && !parameter.span) {
    wording.help =
        "pass lists, and check each gradient for None:\n"
        "weights: List[Optional[Tensor]] = [torch.ones_like(y)]\n"
        "gradient = torch.autograd.grad([y], [x], weights)[0]\n"
        "assert gradient is not None";
  } else if (facts.callee == "sum" && argument.type == Type::list(Type(TypeKind::Tensor))) {
    wording.message = "TorchScript's `sum` cannot add up a list of Tensors";
    wording.help = "write `torch.stack(items).sum(0)`, or add them in a loop";
  }
  return wording;
}

Wording unknown_keyword(const ArgumentList& facts, const Context& context) {
  Wording wording{
      .message = fmt::format("{} has no keyword `{}` in TorchScript", short_callee(facts.callee),
                             facts.name),
      .help = "remove it, or give the value by position or under the name that TorchScript has"};
  if (const std::string_view keyword = torch_keyword(facts.name); !keyword.empty()) {
    wording.help = fmt::format("write `{}=`: only Python accepts NumPy's spelling", keyword);
  } else if (facts.name == "as_tuple") {
    wording.help = "drop it; for `as_tuple=True`, split the result with `.unbind(1)`";
  } else if (facts.name == "requires_grad") {
    wording.help = "drop it, and call `.requires_grad_()` on the result if it needs a gradient";
  } else if (const std::string releases =
                 releases_with_keyword(facts.signature.name, facts.name, context.version);
             !releases.empty()) {
    wording.notes.push_back({fmt::format("it takes `{}` on {}", facts.name, releases), {}});
  }
  return wording;
}

Wording wrong_arguments(const ArgumentList& facts, const Context& context) {
  const std::string callee = short_callee(facts.callee);
  Note signature;
  if (!facts.signature.name.empty()) {
    signature.message = fmt::format("the nearest signature is `{}`", spelled(facts.signature));
  }
  const auto despite_default = [&](std::string why) {
    return Wording{
        .message = fmt::format("this call to {} must pass `{}`, although it has a default", callee,
                               facts.name),
        .notes = {{std::move(why), facts.culprit}},
        .help = fmt::format("pass `{}` explicitly", facts.name)};
  };
  switch (facts.problem) {
    case ArgumentList::Problem::Missing:
      return {.message = fmt::format("this call to {} lacks the argument `{}`", callee, facts.name),
              .notes = {facts.culprit ? Note{"the parameter is declared here", facts.culprit}
                                      : signature},
              .help = fmt::format("pass `{}`{}", facts.name,
                                  facts.culprit ? "" : ", even if Python lets you leave it out")};
    case ArgumentList::Problem::DefaultLost:
      return despite_default(
          "the compiler does not see the defaults of a function that it does not compile");
    case ArgumentList::Problem::DefaultNotYetKnown:
      return despite_default(
          "`forward` and the exported methods only get their defaults once they are all compiled");
    case ArgumentList::Problem::NoneDefault:
      return {
          .message = fmt::format("this call to {} leaves `{}` as None, but it is a Tensor", callee,
                                 facts.name),
          .notes = {{fmt::format("`{}` has no annotation, so it is a Tensor whatever its default",
                                 facts.name),
                     facts.culprit}},
          .help = fmt::format("annotate the parameter: `{}: Optional[Tensor] = None`", facts.name)};
    case ArgumentList::Problem::TooMany:
      return {.message = fmt::format("this call gives {} too many positional arguments", callee),
              .notes = {signature},
              .help = "remove the extra arguments, or pass them by keyword"};
    case ArgumentList::Problem::UnknownKeyword: {
      Wording wording = unknown_keyword(facts, context);
      if (torch_keyword(facts.name).empty()) wording.notes.insert(wording.notes.begin(), signature);
      return wording;
    }
  }
  return {};
}

std::string help_for_operands(const OperandTypes& facts) {
  const auto any_is = [&](TypeKind kind) {
    return std::ranges::any_of(facts.operands,
                               [&](const Typed& each) { return each.type.is(kind); });
  };
  if ((facts.op == "==" || facts.op == "!=") && any_is(TypeKind::None)) {
    return fmt::format("write `{} None`", facts.op == "==" ? "is" : "is not");
  }
  if (any_is(TypeKind::Union) || any_is(TypeKind::Any)) {
    return "declare the operand with one type, or narrow a local variable with `isinstance`";
  }
  if (facts.op == "~" && any_is(TypeKind::Bool)) return "negate a bool with `not`";
  if (any_is(TypeKind::Module)) return "call the module, and use its result";
  if (facts.operands.size() != 2) return "convert the operand to a number or a Tensor first";
  const Typed& left = facts.operands[0];
  const Typed& right = facts.operands[1];
  if (facts.op == "in" || facts.op == "not in") {
    return "compare with each item in turn, or search a list of numbers or strings of one type";
  }
  if (is_tensor_by_default(left)) return how_to_annotate(left, right.type.str());
  if (is_tensor_by_default(right)) return how_to_annotate(right, left.type.str());
  if (any_is(TypeKind::Tuple)) return "use lists, or build the tuple item by item";
  if (facts.op.starts_with('*') && any_is(TypeKind::Str)) {
    return "repeat it with `\"\".join([text] * n)`";
  }
  return how_to_convert(right, left.type, "convert one operand to the type of the other");
}

Wording unsupported_operands(const OperandTypes& facts, const Context&) {
  std::vector<std::string> types;
  std::vector<Note> notes;
  for (const Typed& operand : facts.operands) {
    types.push_back(a_type(operand.type));
    notes = notes + why_typed(operand);
  }
  return {.message = fmt::format("TorchScript has no `{}` for {}", facts.op, join(types, " and ")),
          .notes = notes,
          .help = help_for_operands(facts)};
}

bool is_subscripted(Span value) {
  return value && value.file->text().substr(value.end).starts_with('[');
}

std::string consequence(const OptionalValue& facts) {
  switch (facts.use) {
    case OptionalValue::Use::Attribute:
      return fmt::format("it has no `.{}`", facts.detail);
    case OptionalValue::Use::Argument:
      return fmt::format("it cannot be passed to {}", short_callee(facts.detail));
    case OptionalValue::Use::Operand:
      return fmt::format("it cannot be an operand of `{}`", facts.detail);
    case OptionalValue::Use::Subscript:
      return is_subscripted(facts.value.span) ? "it cannot be indexed" : "it cannot be an index";
    case OptionalValue::Use::Iteration:
      return "it has no items";
    case OptionalValue::Use::Call:
      return "it cannot be called";
    case OptionalValue::Use::Return:
      return "it does not fit the return annotation";
    case OptionalValue::Use::Assignment:
      return "it does not fit what it is assigned to";
  }
  return {};
}

bool is_plain_name(std::string_view text) {
  return !text.empty() && text.find_first_of(".([ ") == text.npos;
}

Wording optional_value(const OptionalValue& facts, const Context&) {
  const Typed& value = facts.value;
  const std::string_view text = code(value.span);
  const bool is_always_none = value.type.is(TypeKind::None);
  Wording wording{.message = fmt::format("{} {} None here, so {}", quoted(value.span),
                                         is_always_none ? "is" : "may be", consequence(facts)),
                  .label = type_label(value.type),
                  .notes = why_typed(value)};
  if (text == "None") {
    wording.message = fmt::format("this value is None, so {}", consequence(facts));
    wording.label.clear();
    wording.help = "use a real value, or declare the receiving side `Optional[...]`";
  } else if (is_always_none && follows_on_its_line(value.span, " is not None and ")) {
    wording.help = "the compiler types both sides of `and`: nest two `if` statements";
  } else if (is_always_none) {
    wording.help = fmt::format(
        "put this under `if {} is not None:`, a branch that the compiler drops for None", text);
    if (value.origin.kind == Origin::Kind::Attribute) {
      wording.help +=
          fmt::format("; if `{}` is assigned later, declare it `Optional[...]` in the class body",
                      value.origin.name);
    }
  } else if (is_plain_name(value.span.text())) {
    wording.help = fmt::format("check `if {0} is None:` or `assert {0} is not None` first", text);
  } else {
    const std::string_view local = is_plain_name(last_name(text)) ? last_name(text) : "value";
    wording.help = fmt::format(
        "a check for None narrows only a local variable: write `{0} = {1}`, "
        "check `{0} is not None`, and use `{0}`",
        local, code(value.span, "..."));
  }
  return wording;
}

Wording not_callable(const NotCallable& facts, const Context&) {
  const Typed& callee = facts.callee;
  std::string help = "call a function, a method or a submodule";
  if (is_tensor_by_default(callee)) {
    help = "a function or module cannot be an argument: keep it in an attribute and call that";
  } else if (callee.type.is(TypeKind::Module)) {
    help = "loop over it and call each module, or use an `nn.Sequential`";
  }
  return {.message = fmt::format("{} is {}, which cannot be called", quoted(callee.span),
                                 a_type(callee.type)),
          .label = type_label(callee.type),
          .notes = why_typed(callee),
          .help = help};
}

Wording non_constant_argument(const NeedsConstant& facts, const Context&) {
  constexpr const char* label = "only known when the code runs";
  switch (facts.what) {
    case NeedsConstant::What::AttributeName:
      return {.message = fmt::format("`{}` needs a string literal for the name", facts.detail),
              .label = label,
              .help =
                  "name the attribute directly, or keep the modules in an `nn.ModuleList` and "
                  "loop over it"};
    case NeedsConstant::What::DispatchFlag:
      return {.message = fmt::format("`{}` decides the result's type, so it must be a constant",
                                     facts.detail),
              .label = label,
              .help = "pass `True` or `False`, or an attribute that is declared `Final[bool]`"};
    case NeedsConstant::What::TupleIndex:
      return {
          .message = fmt::format("the items of {} differ in type, so its index must be a constant",
                                 with_article(facts.detail)),
          .label = label,
          .help = "index with a literal, unpack the tuple, or loop over it"};
    case NeedsConstant::What::TupleSlice:
      return {.message = "the bounds of a tuple's slice must be constants",
              .label = label,
              .help = "slice with literals, or make it a list first: `list(items)[start:end]`"};
  }
  return {};
}

Wording untyped_tolist(const UntypedToList&, const Context&) {
  return {.message = "`tolist()` needs an annotation that says what list it gives",
          .help =
              "assign it to an annotated variable, `values: List[int] = x.tolist()`, with int, "
              "float or bool to match the Tensor's dtype"};
}

}  // namespace

std::vector<Rule> call_rules() {
  return {
      rule<wrong_argument_type, fixes::make_forward_a_method, fixes::take_tuple_of_sizes,
           fixes::mend_argument, fixes::annotate_from_callers, fixes::name_scale_factors,
           fixes::convert_sizes, fixes::start_lists_apart>("wrong-argument-type"),
      rule<wrong_arguments, fixes::mend_argument_list, fixes::rewrite_keyword>("wrong-arguments"),
      rule<unsupported_operands, fixes::make_forward_a_method, fixes::mend_operands,
           fixes::annotate_from_callers, fixes::compare_as_text, fixes::test_none_apart>(
          "unsupported-operands"),
      rule<optional_value, fixes::raise_for_other_modes, fixes::narrow_optional,
           fixes::handle_none>("optional-value"),
      rule<not_callable, fixes::pass_dropout_rate>("not-callable"),
      rule<non_constant_argument, fixes::select_by_name, fixes::inline_module_property>(
          "non-constant-argument"),
      rule<untyped_tolist, fixes::drop_round_trip>("untyped-tolist"),
  };
}

}  // namespace scriptlint::rules
