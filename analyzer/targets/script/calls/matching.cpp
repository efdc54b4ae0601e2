#include "analyzer/targets/script/calls/matching.h"

#include <algorithm>

#include "analyzer/source/small_vector.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"
#include "analyzer/types/matching.h"

namespace scriptlint::script {
namespace {

using CallableRole = Callable::Role;
using torch::Feature;

/// A call's arguments with the receiver first, as the matcher takes them.
struct Arguments {
  SmallVector<const Passed*, 8> passed;
  std::vector<Argument> types;
};

MatchRules rules_of(const Context& context) {
  return {context.has(Feature::BoolAsNumber), context.has(Feature::InputKeyword),
          context.has(Feature::WiderDictValues)};
}

Match match(const Context& context, std::span<const Signature> signatures,
            const Arguments& arguments) {
  return match_overloads(signatures, arguments.types, rules_of(context));
}

/// The compiler names the callee's line, so a culprit on a later line is left to a note.
Span primary_span(const Call& call, Span culprit) {
  if (!culprit || !call.span.contains(culprit)) return call.callee;
  const Span before{culprit.file, call.span.begin, culprit.begin};
  return before.text().find('\n') == std::string_view::npos ? culprit : call.callee;
}

/// Reports a call that only fails because of values that may be None. Gives its would-be result.
std::optional<Type> blame_optionals(Context& context, std::span<const Signature> signatures,
                                    const Call& call, const Arguments& arguments,
                                    const Match& failed) {
  Arguments present = arguments;
  const Data* culprit = nullptr;
  for (size_t i = 0; i < present.types.size(); ++i) {
    const Data& value = present.passed[i]->data;
    const bool is_at_fault =
        call.is_operator || std::ranges::any_of(failed.mismatches, [&](const Mismatch& m) {
          // An unannotated `mask=None` was meant to take None, so the parameter is at fault.
          return m.kind == Mismatch::Kind::WrongType && m.argument == i &&
                 !can_hold_none(m.expected) &&
                 !(m.parameter->is_inferred && m.parameter->has_default);
        });
    if (!is_at_fault || !is_optional_value(value)) continue;
    present.types[i].type = value.type.is(TypeKind::None) ? Type() : without_none(value.type);
    if (!culprit) culprit = &value;
  }
  if (!culprit) return std::nullopt;
  const Match retried = match(context, signatures, present);
  if (!retried.mismatches.empty()) return std::nullopt;
  const auto use = call.is_operator ? OptionalValue::Use::Operand : OptionalValue::Use::Argument;
  const Span place = primary_span(call, culprit->span);
  refuse(context, call.is_operator && place != culprit->span ? call.span : place,
         OptionalValue{*culprit, use, call.callee_name()}, cause_of(context, *culprit));
  return retried.result;
}

/// Reports a call that a newer release's rules would accept.
bool blame_release(Context& context, std::span<const Signature> signatures, const Call& call,
                   Arguments arguments) {
  const auto accepts = [&](MatchRules rules) {
    return match_overloads(signatures, arguments.types, rules).mismatches.empty();
  };
  const MatchRules own = rules_of(context);
  if (!own.bool_as_number && accepts({true, own.input_names_self, own.wider_dict_values}))
    return !require(context, Feature::BoolAsNumber, call.span);
  if (!own.input_names_self && accepts({own.bool_as_number, true, own.wider_dict_values}))
    return !require(context, Feature::InputKeyword, call.span);
  if (context.has(Feature::EmptyListArgument)) return false;
  for (size_t i = 0; i < arguments.types.size(); ++i)
    arguments.types[i].is_empty_list = arguments.passed[i]->data.is_empty_list;
  return accepts(own) && !require(context, Feature::EmptyListArgument, call.span);
}

void blame_operands(Context& context, const Call& call, const Arguments& arguments) {
  OperandTypes facts{call.label};
  for (const Passed* passed : arguments.passed) facts.operands.push_back(passed->data);
  std::ranges::stable_sort(facts.operands, {},
                           [](const Typed& operand) { return operand.span.begin; });
  const auto suspect = std::ranges::find_if(facts.operands, [](const Typed& operand) {
    return operand.type.is(TypeKind::Union) ||
           (operand.origin.kind == Origin::Kind::UnannotatedParameter && operand.origin.value);
  });
  const Cause cause = suspect == facts.operands.end() ? Cause() : cause_of(context, *suspect);
  refuse(context, call.span, std::move(facts), cause);
}

void blame_argument(Context& context, const Call& call, const Arguments& arguments,
                    const Mismatch& mismatch) {
  const Data& value = arguments.passed[mismatch.argument]->data;
  const Parameter& parameter = *mismatch.parameter;
  Cause cause = cause_of(context, value);
  if (parameter.is_inferred && parameter.span) cause = {parameter.span};
  // What is appended to `[]` shows that the list needs an annotation.
  const Data& first = arguments.passed.front()->data;
  if (first.origin.kind == Origin::Kind::EmptyContainer) cause = cause_of(context, first);
  ArgumentType facts{call.callee_name(), value, parameter, mismatch.expected, call.span};
  if (arguments.types.front().is_receiver) facts.receiver = first;
  refuse(context, primary_span(call, value.span), std::move(facts), cause);
}

void blame_list(Context& context, const Call& call, const Arguments& arguments,
                const Signature& signature, const Mismatch& mismatch) {
  using Problem = ArgumentList::Problem;
  ArgumentList facts{
      .callee = call.callee_name(), .problem = Problem::TooMany, .signature = signature};
  if (mismatch.kind == Mismatch::Kind::Missing) {
    const Parameter& parameter = *mismatch.parameter;
    facts.problem = parameter.has_lost_default ? Problem::DefaultLost : Problem::Missing;
    facts.name = parameter.name;
    facts.culprit = parameter.span;
  } else if (const Passed& passed = *arguments.passed[mismatch.argument];
             mismatch.kind == Mismatch::Kind::UnknownKeyword) {
    facts.problem = Problem::UnknownKeyword;
    facts.name = passed.keyword.text;
    facts.culprit = passed.keyword.span;
  } else {
    facts.culprit = passed.data.span;
  }
  const Span place = primary_span(call, facts.culprit);
  refuse(context, place, std::move(facts));
}

Type report_mismatch(Context& context, const Callable& callee,
                     std::span<const Signature> signatures, const Call& call,
                     const Arguments& arguments, const Match& failed) {
  if (const auto result = blame_optionals(context, signatures, call, arguments, failed))
    return *result;
  if (blame_release(context, signatures, call, arguments)) return {};
  if (call.is_operator) {
    blame_operands(context, call, arguments);
    return {};
  }
  // A misspelt keyword also leaves its parameter without an argument, so it goes first.
  const auto keyword =
      std::ranges::find(failed.mismatches, Mismatch::Kind::UnknownKeyword, &Mismatch::kind);
  const Mismatch& first = keyword == failed.mismatches.end() ? failed.mismatches.front() : *keyword;
  if (callee.role == CallableRole::PythonObject && !callee.name.empty()) {
    UnsupportedFunction facts{callee.name, UnsupportedFunction::Why::TensorsOnly, {}, call.span};
    for (const Passed* passed : arguments.passed) facts.arguments.push_back(passed->data.type);
    refuse(context, call.callee, std::move(facts));
    return {};
  }
  if (first.kind == Mismatch::Kind::WrongType) {
    blame_argument(context, call, arguments, first);
  } else {
    blame_list(context, call, arguments, *failed.signature, first);
  }
  return failed.result;
}

/// The value of a flag that picks one of a function's signatures. Empty if it is not a constant.
std::optional<bool> dispatch_flag(Context& context, const Signature& signature,
                                  const std::string& flag, const Call& call) {
  const auto position =
      static_cast<size_t>(std::ranges::find(signature.parameters, flag, &Parameter::name) -
                          signature.parameters.begin());
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Passed& passed = call.arguments[i];
    if (passed.keyword.text.empty() ? i != position : passed.keyword.text != flag) continue;
    if (const bool* value = std::get_if<bool>(&passed.data.constant)) return *value;
    if (!passed.data.type.is_unknown()) {
      refuse(context, primary_span(call, passed.data.span),
             NeedsConstant{NeedsConstant::What::DispatchFlag, flag});
    }
    return std::nullopt;
  }
  return false;
}

std::span<const Signature> dispatched(Context& context, const Callable& callee, const Call& call) {
  if (!callee.library || callee.library->dispatch_flag.empty()) return callee.signatures;
  const torch::Function& function = *callee.library;
  const std::optional<bool> first =
      dispatch_flag(context, callee.signatures[0], function.dispatch_flag, call);
  const std::optional<bool> second =
      function.second_dispatch_flag.empty()
          ? false
          : dispatch_flag(context, callee.signatures[0], function.second_dispatch_flag, call);
  if (!first || !second) return {};
  return callee.signatures.subspan((*first ? 1 : 0) + (*second ? 2 : 0), 1);
}

/// What matching alone does not see: None defaults that are relied on, and interfaces.
void check_accepted(Context& context, const Callable& callee, const Call& call,
                    const Match& accepted) {
  if (!callee.unit) return;
  for (const Parameter* parameter : accepted.omitted) {
    const bool is_none = std::ranges::count(callee.unit->none_defaults, parameter->name) > 0;
    if (!is_none && !callee.unit->lacks_defaults) continue;
    const auto problem = callee.unit->lacks_defaults ? ArgumentList::Problem::DefaultNotYetKnown
                                                     : ArgumentList::Problem::NoneDefault;
    refuse(context, call.callee,
           ArgumentList{call.callee_name(), problem, parameter->name, *accepted.signature,
                        parameter->span},
           {parameter->span});
  }
  const auto& parameters = accepted.signature->parameters;
  for (size_t i = 0; i < call.arguments.size() && i < parameters.size(); ++i) {
    if (parameters[i].type.is(TypeKind::Interface) && call.arguments[i].keyword.text.empty()) {
      check_implements(context, call.arguments[i].data, parameters[i].type);
    }
  }
}

void note_call(Context& context, const Callable& callee, const Call& call) {
  if (callee.role == CallableRole::Interface)
    note_use(context, Use::Kind::InterfaceCall, call.span);
  if (callee.role != CallableRole::Ignored && callee.role != CallableRole::PythonObject) return;
  note_use(context, Use::Kind::PythonCall, call.span);
  note_pitfall(context, Pitfall::Kind::PythonCall, call.span, call.callee_name());
  warn(context, call.span,
       PythonCallBlocksSave{call.callee_name(), callee.role == CallableRole::Ignored});
}

/// Notes the Tensors that the accepted overload takes as numbers.
void note_conversions(Context& context, const Arguments& arguments, const Signature& accepted) {
  const std::vector<Parameter>& parameters = accepted.parameters;
  const bool is_in_order = arguments.types.empty() || !arguments.types[0].is_receiver ||
                           (!parameters.empty() && parameters[0].name == "self");
  // An argument of unknown type may have led to another overload than the compiler takes.
  const auto is_unknown = [](const Argument& argument) { return argument.type.is_unknown(); };
  for (size_t i = 0; is_in_order && i < arguments.types.size(); ++i) {
    if (!arguments.types[i].type.is(TypeKind::Tensor)) continue;
    const std::string_view keyword = arguments.types[i].keyword;
    const auto parameter =
        keyword.empty()
            ? parameters.begin() + static_cast<ptrdiff_t>(std::min(i, parameters.size()))
            : std::ranges::find(parameters, keyword, &Parameter::name);
    if (parameter != parameters.end() && !parameter->type.is(TypeKind::Tensor) &&
        std::ranges::none_of(arguments.types, is_unknown))
      note_conversion(context, arguments.passed[i]->data, parameter->type);
  }
}

Type tensors_for(size_t targets) {
  if (targets <= 1) return Type(targets == 0 ? TypeKind::None : TypeKind::Tensor);
  return Type::tuple(std::vector<Type>(targets, Type(TypeKind::Tensor)));
}

}  // namespace

std::vector<Type> Call::positional_types() const {
  std::vector<Type> types;
  for (const Passed& passed : arguments) {
    if (passed.keyword.text.empty()) types.push_back(passed.data.type);
  }
  return types;
}

Data call_signatures(Context& context, const Callable& callee, const Call& call) {
  if (call.is_open || (callee.unit && callee.unit->accepts_any_call))
    return result_of(callee, call.span);
  const std::span<const Signature> signatures = dispatched(context, callee, call);
  if (signatures.empty()) return unknown(call.span);

  const Passed receiver{callee.receiver.value_or(Data())};
  Arguments arguments;
  arguments.types.reserve(call.arguments.size() + 1);
  if (callee.receiver) arguments.passed.push_back(&receiver);
  for (const Passed& passed : call.arguments) arguments.passed.push_back(&passed);
  for (const Passed* passed : arguments.passed) {
    arguments.types.push_back(
        {passed->data.type, passed->keyword.text, passed == &receiver,
         passed->data.is_empty_list && context.has(Feature::EmptyListArgument)});
  }

  const Match found = match(context, signatures, arguments);
  if (!found.mismatches.empty())
    return data(report_mismatch(context, callee, signatures, call, arguments, found), call.span);
  check_accepted(context, callee, call, found);
  note_call(context, callee, call);
  if (found.signature) note_conversions(context, arguments, *found.signature);
  return data(callee.result_follows_targets ? tensors_for(call.targets) : found.result, call.span,
              callee.unit ? callee.unit->result_origin : Origin());
}

Data call_operator(Context& context, std::string_view name, const Call& call) {
  const std::span<const Signature> overloads = context.program.release.overloads(name);
  if (overloads.empty())
    doubt(context, "the operator `" + std::string(name) + "` is not known in this release",
          call.span);
  return call_signatures(context, {overloads, CallableRole::Operator}, call);
}

bool is_optional_value(const Typed& value) {
  const Origin::Kind origin = value.origin.kind;
  return can_hold_none(value.type) ||
         (value.type.is(TypeKind::None) &&
          (origin == Origin::Kind::Attribute || origin == Origin::Kind::ReturnsNone));
}

Cause cause_of(const Context& context, const Typed& value) {
  using enum Origin::Kind;
  const Origin& origin = value.origin;
  if (origin.kind == UnannotatedParameter || origin.kind == EmptyContainer) return {origin.span};
  // Each function needs its own test for None.
  const Cause in_this_function{context.unit.header, std::string(value.span.text())};
  if (can_hold_none(value.type) || value.type.is(TypeKind::Union) || value.type.is(TypeKind::Any))
    return in_this_function;
  if (origin.kind == Attribute || origin.kind == Literal) return {origin.span, "type"};
  if (value.type.is(TypeKind::None)) return in_this_function;
  return {};
}

}  // namespace scriptlint::script
