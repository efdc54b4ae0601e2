#include "analyzer/targets/script/findings/types.h"

#include <fmt/core.h>

#include "analyzer/source/word_list.h"
#include "analyzer/types/relations.h"
#include "rules/causes.h"
#include "rules/editing/site.h"
#include "rules/families.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"
#include "rules/releases.h"
#include "rules/substitutes.h"

namespace scriptlint::rules {
namespace {

using namespace script;

Wording invalid_annotation(const InvalidAnnotation& facts, const Context& context) {
  using enum InvalidAnnotation::Problem;
  const std::string part = facts.detail.empty() ? quoted(context.span, "this annotation")
                                                : fmt::format("`{}`", facts.detail);
  switch (facts.problem) {
    case UnknownType: {
      const std::string_view help =
          help_for_annotation(last_name(facts.detail.substr(0, facts.detail.find('['))));
      return {.message = part + " is not a TorchScript type",
              .help = std::string(help.empty() ? "use Tensor, int, float, bool, str, or a List, "
                                                 "Tuple, Dict, Optional or NamedTuple of them"
                                               : help)};
    }
    case LocalName:
      return {
          .message = part + " is local to an enclosing function, where the compiler does not look",
          .help = "define or import it at the top level of the file"};
    case OpenTuple:
      return {.message = "a TorchScript tuple has a fixed length, so its type cannot hold `...`",
              .help = "use `List[...]`, or list each item's type: `Tuple[int, int]`"};
    case WrongArguments:
      return {.message = part + " does not say exactly what it holds",
              .help =
                  "give the types in brackets: `List[int]`, `Optional[Tensor]`, "
                  "`Tuple[int, int]`, `Dict[str, Tensor]`"};
    case DictKey:
      return {.message = part + " cannot be the key type of a dict",
              .help = "use str, int, float, bool or Tensor keys"};
    case StringOnAttribute:
      return {.message = "the compiler cannot resolve an attribute's annotation that is a string",
              .help = context.span.text().find_first_of("'\"") != std::string_view::npos
                          ? "remove the quotes"
                          : "remove `from __future__ import annotations`, which makes every "
                            "annotation of this file a string"};
    case StringOnField:
      return {.message = fmt::format("the compiler cannot resolve the annotations of `{}` through "
                                     "a module, since they are strings",
                                     facts.detail),
              .help = "import the class by its own name"};
    case StringOnIgnored:
      return {.message = fmt::format(
                  "the compiler cannot resolve the annotations of `{}`, since they are strings",
                  facts.detail),
              .help =
                  "remove the quotes, or `from __future__ import annotations` from that function's "
                  "file"};
    case Submodule:
      return {.message = "a submodule cannot be annotated with its class",
              .help = "remove the annotation, or move it to the assignment in `__init__`"};
    case SharedName:
      return {.message = fmt::format("two named tuples with different fields are both called `{}`",
                                     facts.detail),
              .help = "give each a name of its own: the compiler knows a type by its name"};
    case InnerBlock:
      return {.message = "a branch or loop cannot annotate a variable from outside it",
              .help = "move the annotation to the variable's first assignment"};
  }
  return {};
}

Wording unannotated_default(const UnannotatedDefault& facts, const Context&) {
  const Type& type = facts.default_type;
  const bool has_type = !type.contains(TypeKind::Unknown);
  return {.message = fmt::format("`{}` has no annotation, so it is a Tensor, but its default is {}",
                                 facts.name, has_type ? a_type(type) : a_python(facts.python_type)),
          .help = has_type ? fmt::format("annotate the parameter: `{}: {}`", facts.name,
                                         type.is(TypeKind::None) ? "Optional[Tensor]" : type.str())
                           : "the default has no TorchScript type: remove the parameter, and use "
                             "the object directly in the body"};
}

Wording invalid_default(const InvalidDefault& facts, const Context&) {
  const std::string declared = facts.declared.str();
  if (facts.is_mutable) {
    return {.message = fmt::format("the default of `{}` is mutable, which TorchScript forbids",
                                   facts.name),
            .help = fmt::format(
                "write `{}: Optional[{}] = None`, and build the value in the body", facts.name,
                facts.declared.is(TypeKind::Tensor) ? "List[...]"
                                                    : without_none(facts.declared).str())};
  }
  const std::string value = a_python(facts.python_type);
  return {.message = fmt::format("`{}` is declared as {}, but its default is {}", facts.name,
                                 declared, value),
          .help = value == "None" ? fmt::format("declare it as `Optional[{}]`", declared)
                                  : fmt::format("make the default {}, or change the annotation",
                                                a_type(facts.declared))};
}

/// Help for two values that must have one type.
std::string how_to_agree(const Typed& first, const Typed& second, std::string otherwise) {
  if (first.type.is(TypeKind::Int) && second.type.is(TypeKind::Float)) {
    return how_to_convert(first, second.type);
  }
  if (second.type.is(TypeKind::Int) && first.type.is(TypeKind::Float)) {
    return how_to_convert(second, first.type);
  }
  for (const auto& [one, other] : {std::pair{&first, &second}, std::pair{&second, &first}}) {
    if (!one->type.is(TypeKind::Tensor)) continue;
    if (is_tensor_by_default(*one) && one->origin.value)
      return how_to_annotate(*one, other->type.str());
    if (other->type.is(TypeKind::Int) || other->type.is(TypeKind::Float)) {
      return fmt::format(
          "make the number a Tensor with `torch.tensor(...)`, or the Tensor a number with "
          "`{}(...)`",
          other->type.str());
    }
  }
  return otherwise;
}

Wording branch_type_mismatch(const BranchTypes& facts, const Context&) {
  const std::string first = a_type(facts.first.type);
  const std::string second = a_type(facts.second.type);
  Wording wording{
      .message =
          fmt::format("{} is {} on one side of this condition and {} on the other",
                      facts.name.empty() ? "the result" : "`" + facts.name + "`", first, second),
      .help = how_to_agree(facts.first, facts.second,
                           "give both sides one type; if the condition is a flag of the module, "
                           "declare it `Final[bool]` so that only one side is compiled")};
  if (!facts.name.empty()) {
    wording.notes = {note_at(facts.first.span, "here it is " + first),
                     note_at(facts.second.span, "here it is " + second),
                     note_at(facts.read, "it is read here")};
  }
  for (const Typed* side : {&facts.first, &facts.second}) {
    if (side->origin.kind != Origin::Kind::Literal &&
        side->origin.kind != Origin::Kind::AnnotatedParameter)
      wording.notes = wording.notes + why_typed(*side);
  }
  return wording;
}

Wording return_type_mismatch(const ReturnTypes& facts, const Context&) {
  const Type& earlier = facts.earlier.type;
  const Type& later = facts.later.type;
  return {.message = fmt::format("this function returns {} on one path and {} on another",
                                 a_type(earlier), a_type(later)),
          .label = "this returns " + a_type(later),
          .notes = {note_at(facts.earlier.span, "this returns " + a_type(earlier))},
          .help = how_to_agree(facts.earlier, facts.later,
                               fmt::format("return one type on every path, or declare `-> {}`",
                                           Type::union_of({earlier, later}).str()))};
}

Wording annotation_mismatch(const AnnotationMismatch& facts, const Context&) {
  const std::string_view subject =
      facts.place == AnnotationMismatch::Place::Return     ? "the function is declared to return"
      : facts.place == AnnotationMismatch::Place::Variable ? "the variable is declared as"
                                                           : "the annotation calls for";
  return {
      .message = fmt::format("{} {}, {}", subject, facts.declared.str(), but_it_is(facts.value)),
      .label = "this gives " + a_type(facts.value.type),
      .notes =
          std::vector{note_at(facts.annotation, "the annotation is here")} + why_typed(facts.value),
      .help = how_to_convert(facts.value, facts.declared,
                             "the compiler enforces annotations: correct this one, or the value")};
}

Wording missing_return(const MissingReturn& facts, const Context&) {
  return {.message = fmt::format("`{}` is declared to return {}, but can end without a `return`",
                                 facts.function, facts.declared.str()),
          .help = can_hold_none(facts.declared)
                      ? "end the function with an explicit `return None`"
                      : "end every path with `return` or `raise`, even one that never runs"};
}

Wording variable_changes_type(const VariableChangesType& facts, const Context&) {
  const Type& before = facts.before.type;
  const Type& after = facts.after.type;
  std::string help = fmt::format("use another name for the {}, or start `{}` as {}", after.str(),
                                 facts.name, a_type(after));
  if (is_tensor_by_default(facts.before) && facts.before.origin.name == facts.name) {
    help = fmt::format("use another name for the {}, or {}", after.str(),
                       how_to_annotate(facts.before, after.str()));
  } else if (before.is(TypeKind::None)) {
    help = fmt::format("declare it where it is first set: `{}: Optional[{}] = None`", facts.name,
                       without_none(after).str());
  } else if (after.is(TypeKind::None) || (can_hold_none(after) && without_none(after) == before)) {
    help = fmt::format(
        "declare it as `Optional[{}]` where it is first set; if a check has narrowed it, assign "
        "None outside that check",
        before.str());
  } else if (before.is(TypeKind::Int) && after.is(TypeKind::Float)) {
    help = fmt::format("start `{}` as a float, such as `0.0`, or convert this with `int(...)`",
                       facts.name);
  }
  const bool is_parameter = facts.before.origin.kind == Origin::Kind::UnannotatedParameter;
  return {.message = fmt::format("`{}` is {}, and a branch or loop cannot make it {}", facts.name,
                                 a_type(before), a_type(after)),
          .label = "this assigns " + a_type(after),
          .notes = is_parameter
                       ? why_typed(facts.before)
                       : std::vector{note_at(facts.before.span,
                                             fmt::format("it is {} from here on", a_type(before)))},
          .help = help};
}

Wording unknown_tensor_member(const UnknownMember& facts, const Context& context) {
  Wording wording{
      .message = fmt::format("`Tensor.{}` exists only in Python, not in TorchScript", facts.name),
      .help = std::string(help_for_tensor_member(facts.name))};
  if (const std::string releases = releases_with_tensor_member(facts.name, context.version);
      !releases.empty()) {
    wording.message = fmt::format("`Tensor.{}` needs {} to compile", facts.name, releases);
  } else if (!facts.exists_in_python) {
    wording.message =
        fmt::format("{} is a Tensor, which has no `.{}`", quoted(facts.object.span), facts.name);
    wording.notes = why_typed(facts.object);
    wording.help = is_tensor_by_default(facts.object)
                       ? fmt::format("annotate `{}` with its real type", facts.object.origin.name)
                       : "check the spelling; compiled code cannot add attributes to a Tensor";
  }
  if (wording.help.empty()) wording.help = keep_out_of_script;
  return wording;
}

Wording unknown_member(const UnknownMember& facts, const Context& context) {
  const Typed& object = facts.object;
  if (is_tensor_by_default(object) && object.origin.name == "self") {
    return {
        .message = "this method is compiled as a plain function, so `self` is taken for a Tensor",
        .help = "remove `@torch.jit.script` from the method, and script an instance of the module"};
  }
  if (object.type.is(TypeKind::Tensor)) return unknown_tensor_member(facts, context);

  if (object.type.is(TypeKind::Module) && object.span.text().starts_with("self.") &&
      facts.name.starts_with("__")) {
    return {
        .message = fmt::format("{} is {}, which cannot be an operand", quoted(object.span),
                               a_type(object.type)),
        .help = "compare a module only with `is None` or `is not None`; call it for its result"};
  }

  std::string help = fmt::format("use only what TorchScript's {} has", object.type.str());
  if (object.origin.kind == Origin::Kind::Shape && facts.name == "numel") {
    help = "call `.numel()` on the Tensor itself, or multiply the sizes in a loop";
  } else if (object.type.is(TypeKind::Tuple)) {
    help = "a tuple has no methods in TorchScript: use a list, or index it";
  } else if (object.type.is(TypeKind::Union) || object.type.is(TypeKind::Any)) {
    help = "declare it with one precise type, or narrow a local variable with `isinstance`";
  } else if (object.type.is(TypeKind::Module) && !object.span.text().starts_with("self")) {
    help =
        "the compiler passes the module as `forward`'s first argument, even under `@staticmethod`: "
        "make it a plain method with `self`";
  } else if (object.type.is(TypeKind::None)) {
    help = "check where it comes from: a function that returns nothing gives None";
  } else if (object.type.is(TypeKind::Class)) {
    help = fmt::format("set `self.{}` in the class's `__init__`", facts.name);
  } else if (object.type.is(TypeKind::Int) || object.type.is(TypeKind::Float)) {
    help =
        fmt::format("if it should be a Tensor, make it one: `torch.tensor({})`", code(object.span));
  }
  return {.message = fmt::format("{} is {}, which has no `.{}`", quoted(object.span),
                                 a_type(object.type), facts.name),
          .label = type_label(object.type),
          .notes = why_typed(object),
          .help = help};
}

/// The test that Python makes of the value, written out.
std::string explicit_test(const Typed& value) {
  const std::string_view text = code(value.span);
  const Type held = without_none(value.type);
  if (value.type.is(TypeKind::Tuple))
    return fmt::format("`len({0}) > 0`, or `{0} is not None` if it may be None", text);
  if (held.is(TypeKind::Module) &&
      (held.name().ends_with("List") || held.name().ends_with("Dict"))) {
    return fmt::format("`len({}) > 0`", text);
  }
  switch (held.kind()) {
    case TypeKind::Complex:
      return fmt::format("`{} != 0`", text);
    case TypeKind::Bool:
      return fmt::format("`{0} is not None and {0}`", text);
    case TypeKind::Int:
    case TypeKind::Float:
      return fmt::format("`{0} is not None`, with `and {0} != 0` if zero should be false too",
                         text);
    case TypeKind::Str:
    case TypeKind::List:
    case TypeKind::Dict:
      return fmt::format("`{0} is not None`, with `and len({0}) > 0` if empty should be false too",
                         text);
    default:
      return fmt::format("`{} is not None`", text);
  }
}

Wording union_narrowing(const UnionNarrowing& facts, const Context&) {
  return {.message = fmt::format("the compiler cannot narrow `{}` to {} where this test is false",
                                 facts.name, a_type(facts.rest)),
          .help = fmt::format("test `{} is None` first, and use `isinstance` on the other side",
                              facts.name)};
}

Wording invalid_condition(const InvalidCondition& facts, const Context&) {
  const Typed& value = facts.value;
  return {.message = fmt::format("{} is {}, which TorchScript cannot test for truth",
                                 quoted(value.span), a_type(value.type)),
          .label = type_label(value.type),
          .notes = why_typed(value),
          .help = "write " + explicit_test(value)};
}

Wording list_spread(const ListSpread& facts, const Context&) {
  const std::string list = quoted(facts.list.span, "this");
  const std::string_view text = code(facts.list.span, "sizes");
  Wording wording{.label = type_label(facts.list.type), .notes = why_typed(facts.list)};
  std::string_view action = "spread with `*`";
  switch (facts.form) {
    case ListSpread::Form::Argument:
      wording.help = fmt::format(
          "pass all the sizes in one list, joined as in `[n] + list({})`; to other functions, pass "
          "each item by its index",
          text);
      break;
    case ListSpread::Form::Item:
      wording.help = fmt::format("join lists with `+`, as in `[n] + list({})`", text);
      break;
    case ListSpread::Form::Target:
      action = "unpacked into a starred name";
      wording.help = fmt::format("index and slice it: `rest, last = {0}[:-1], {0}[-1]`", text);
      break;
    case ListSpread::Form::TupleCall:
      action = "made a tuple";
      wording.help = fmt::format("keep the list, or name each item: `({0}[0], {0}[1])`",
                                 text.ends_with(']') ? "sizes" : text);
      break;
  }
  wording.message = fmt::format("{} is a list of unknown length, so it cannot be {}", list, action);
  return wording;
}

/// `nonzero(as_tuple=True)` gives Python a Tensor for each dimension: the columns of its result.
bool asks_for_tuple(const Context& context, Span value) {
  const auto* call = fixes::as<ast::Call>(fixes::Site(context, value).expression());
  return call && fixes::keyword(*call, "as_tuple");
}

Wording invalid_unpacking(const InvalidUnpacking& facts, const Context& context) {
  const Typed& value = facts.value;
  Wording wording{
      .message =
          fmt::format("{} is {}, which cannot be unpacked", quoted(value.span), a_type(value.type)),
      .label = type_label(value.type),
      .notes = why_typed(value),
      .help = "unpack only a tuple or a list; if this is a call, check its return annotation"};
  if (value.type.is(TypeKind::Tuple)) {
    wording.message =
        fmt::format("{} has {}, but is unpacked into {}", quoted(value.span, "this tuple"),
                    counted(value.type.parts().size(), "item"), counted(facts.targets, "name"));
    wording.help = "give each item one name, with `_` for those that you do not need";
  } else if (is_tensor_by_default(value)) {
    const std::vector<Type> items(facts.targets, value.type);
    const Type guess = items.empty() ? Type::list(value.type) : Type::tuple(items);
    wording.help = how_to_annotate(value, guess.str());
  } else if (asks_for_tuple(context, value.span)) {
    wording.help = "drop `as_tuple=True`, and split the result with `.unbind(1)`";
  } else if (value.type.is(TypeKind::Tensor)) {
    wording.help = fmt::format("split it first: `{}.unbind(0)`", code(value.span, "x"));
  }
  return wording;
}

Wording invalid_subscript(const InvalidSubscript& facts, const Context&) {
  using enum InvalidSubscript::Problem;
  const Typed& object = facts.object;
  const Typed& index = facts.index;
  const std::string is_a = fmt::format("{} is {}", quoted(object.span), a_type(object.type));
  const bool is_dict = object.type.is(TypeKind::Dict);
  switch (facts.problem) {
    case NotSubscriptable:
      return {
          .message = is_a + ", which cannot be indexed",
          .notes = why_typed(object),
          .help = "index only a Tensor, tuple, str, or a List or Dict whose items are declared"};
    case IndexType: {
      const Type key = is_dict ? object.type.parts().front() : Type(TypeKind::Int);
      std::string help = how_to_convert(index, key, "index it with " + a_type(key));
      if (object.type.is(TypeKind::Tensor) &&
          (index.type.is(TypeKind::Bool) || index.type.is(TypeKind::None))) {
        help = "add a dimension with `unsqueeze`, or select with a Tensor of bools";
      } else if (index.type.is(TypeKind::Str) && is_tensor_by_default(object)) {
        help = how_to_annotate(object, "Dict[str, Tensor]");
      } else if (is_dict && object.origin.kind == Origin::Kind::EmptyContainer) {
        help = how_to_convert(object, Type::dict(index.type, object.type.parts().back()), help);
      }
      return {
          .message = fmt::format("{}, which cannot be indexed with {}", is_a, a_type(index.type)),
          .notes = why_typed(object) + why_typed(index),
          .help = help};
    }
    case OutOfRange:
      return {.message = fmt::format("{} has only {}, so this index is out of range",
                                     quoted(object.span, "this tuple"),
                                     counted(object.type.parts().size(), "item")),
              .label = type_label(object.type),
              .notes = why_typed(object),
              .help =
                  "a tuple's length is part of its type, so the index must fit on every path; "
                  "use a list if the length varies"};
    case SeveralIndices:
      return {.message = is_a + ", which takes one index at a time",
              .notes = why_typed(object),
              .help = "write `items[i][j]`"};
    case SeveralEllipses:
      return {.message = "a subscript can hold only one `...`",
              .help = "write the other dimensions as `:`"};
    case TensorAfterEllipsis:
      return {.message = "TorchScript cannot index with a Tensor or a list after `...`",
              .help = "write out the dimensions as `:`, or use `x.index_select(-1, indices)`"};
    case SliceAssignment:
      return {.message = "TorchScript cannot assign to a slice of a list",
              .help = "build a new list: `items = items[:start] + new + items[end:]`"};
    case Immutable:
      return {.message = is_a + ", whose items cannot be assigned",
              .notes = why_typed(object),
              .help = "copy it to a list first, with `list(...)`"};
    case ItemType: {
      const Type item = object.type.parts().empty() ? object.type : object.type.parts().back();
      const Type holder =
          is_dict ? Type::dict(object.type.parts().front(), index.type) : Type::list(index.type);
      return {.message = fmt::format("{}, which cannot hold {}", is_a, a_type(index.type)),
              .notes = why_typed(object) + why_typed(index),
              .help = object.origin.kind == Origin::Kind::EmptyContainer
                          ? how_to_convert(object, holder, "annotate it where it is made")
                          : how_to_convert(index, item, "store " + a_type(item))};
    }
  }
  return {};
}

Wording not_iterable(const NotIterable& facts, const Context&) {
  const Typed& value = facts.value;
  return {.message = fmt::format("{} is {}, which TorchScript cannot loop over", quoted(value.span),
                                 a_type(value.type)),
          .label = type_label(value.type),
          .notes = why_typed(value),
          .help = value.type.is(TypeKind::Int)
                      ? fmt::format("write `range({})`", code(value.span))
                      : "loop over a list, tuple, dict, str, Tensor, `range` or `nn.ModuleList`"};
}

Wording wrong_kind_of_object(const WrongKindOfObject& facts, const Context&) {
  using enum WrongKindOfObject::Needed;
  const Typed& value = facts.value;
  const auto say = [&](std::string_view consequence, std::string help) {
    return Wording{
        .message = fmt::format("{} is {}, {}", quoted(value.span), a_type(value.type), consequence),
        .notes = why_typed(value),
        .help = std::move(help)};
  };
  switch (facts.needed) {
    case ContextManager:
      return say("which `with` cannot enter",
                 "use an instance of a compiled class that has `__enter__` and `__exit__`");
    case Exception:
      return say("which cannot be raised", "raise an exception: `raise ValueError(\"...\")`");
    case ObjectForHasattr:
      return say("but `hasattr` and `getattr` work only on modules and class instances",
                 "test the type with `isinstance`, and name the attribute directly");
    case DictKey:
      return say("which cannot be a dict's key", "use str, int, float, bool or Tensor keys");
    case SameKeyType:
      return say("unlike the dict's other keys", "give every key the same type");
    case Interface:
      return say(fmt::format("which does not implement `{}`", facts.detail),
                 "define that method with the interface's parameter names and types, and mark it "
                 "`@torch.jit.export` unless it is `forward`");
  }
  return {};
}

}  // namespace

std::vector<Rule> type_rules() {
  return {
      rule<invalid_annotation, fixes::replace_annotation>("invalid-annotation"),
      rule<unannotated_default, fixes::annotate_from_default, fixes::move_type_out_of_default>(
          "unannotated-default"),
      rule<invalid_default, fixes::allow_none_default, fixes::default_to_none>("invalid-default"),
      rule<branch_type_mismatch, fixes::unify_branches, fixes::annotate_from_callers,
           fixes::agree_on_number, fixes::agree_on_tensor>("branch-type-mismatch"),
      rule<return_type_mismatch, fixes::unify_returns>("return-type-mismatch"),
      rule<annotation_mismatch, fixes::correct_result>("annotation-mismatch"),
      rule<missing_return, fixes::end_every_path>("missing-return"),
      rule<variable_changes_type, fixes::declare_variable, fixes::annotate_from_callers>(
          "variable-changes-type"),
      rule<unknown_member, fixes::make_forward_a_method, fixes::replace_method,
           fixes::multiply_sizes>("unknown-member"),
      rule<invalid_condition, fixes::compare_with_none, fixes::spell_out_truth>(
          "invalid-condition"),
      rule<union_narrowing>("union-narrowing"),
      rule<list_spread, fixes::join_lists>("list-spread"),
      rule<invalid_unpacking, fixes::annotate_unpacked, fixes::annotate_from_callers,
           fixes::unbind_tensor>("invalid-unpacking"),
      rule<invalid_subscript, fixes::declare_container, fixes::lengthen_tuple,
           fixes::join_around_slice>("invalid-subscript"),
      rule<not_iterable>("not-iterable"),
      rule<wrong_kind_of_object>("wrong-kind-of-object"),
  };
}

}  // namespace scriptlint::rules
