#include "analyzer/targets/script/expressions/variables.h"

#include "analyzer/eval/inspect.h"
#include "analyzer/targets/script/calls/builtins.h"
#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_type.h"

namespace scriptlint::script {
namespace {

/// Names are searched one by one.
constexpr size_t max_names_in_block = 5'000;

void refuse_lost(Body& body, const std::string& name, const LostName& lost, Span place) {
  using enum LostName::Why;
  const Cause cause{body.unit.header, name};
  if (lost.why == TypesDiffer) {
    refuse(body, lost.header, BranchTypes{name, lost.first, lost.second, place}, cause);
  } else if (lost.why == MissingFromThen || lost.why == MissingFromElse) {
    refuse(body, lost.header,
           PossiblyUndefined{name, lost.first, lost.why == MissingFromElse, place}, cause);
  } else {
    const auto why =
        lost.why == SetInLoop ? UndefinedName::Why::SetInLoop : UndefinedName::Why::BoundInBranch;
    refuse(body, place, UndefinedName{name, why, lost.first.span}, cause);
  }
}

void refuse_undefined(Body& body, std::string_view name, Span place) {
  if (const auto lost = body.locals.lost.find(name); lost != body.locals.lost.end()) {
    return refuse_lost(body, std::string(name), lost->second, place);
  }
  const eval::Value meant = eval::look_up(body.program.interpreter, *body.source.inner.scope, name);
  const Cause cause{body.unit.header, std::string(name)};
  if (meant && body.source.is_wrapped()) {
    const Span decorator = body.source.wrapping_decorator();
    refuse(body, place, HiddenByDecorator{std::string(name), decorator}, {decorator});
  } else if (meant) {
    refuse(body, place,
           GlobalValue{std::string(name), eval::python_type_name(*meant), meant->origin}, cause);
  } else {
    refuse(body, place, UndefinedName{std::string(name)}, cause);
  }
}

/// The type that a name of an outer block has after this assignment.
Type assign_outer(Body& body, const ast::Identifier& name, const Typed& outer, const Data& value) {
  if (value.is_empty_list && without_none(outer.type).is(TypeKind::List) &&
      body.has(torch::Feature::EmptyListArgument)) {
    return without_none(outer.type);
  }
  Type converted = convert(value.type, outer.type, body.conversions());
  if (!is_subtype(converted, outer.type)) {
    const Cause cause = outer.origin.kind == Origin::Kind::UnannotatedParameter
                            ? cause_of(body, outer)
                            : Cause{outer.span};
    const Span place = name.span;
    if (is_optional_value(value) && can_hold_none(value.type) &&
        is_subtype(without_none(value.type), outer.type)) {
      refuse(body, place,
             OptionalValue{value, OptionalValue::Use::Assignment, std::string(name.text)},
             cause_of(body, value));
    } else {
      refuse(body, place, VariableChangesType{std::string(name.text), outer, value}, cause);
    }
    return {};
  }
  if (value.type.is(TypeKind::Tensor) && !converted.is(TypeKind::Tensor)) {
    warn(body, name.span, TensorBecomesNumber{std::string(name.text), outer});
    note_conversion(body, value, outer.type);
  }
  return converted;
}

std::optional<Data> data_in(const Value& value) {
  if (const Data* plain = value.as<Data>()) return *plain;
  return value.as<RefusedFunction>() ? std::optional(unknown({})) : std::nullopt;
}

}  // namespace

Value look_up(Body& body, std::string_view name, Span place) {
  if (const Local* variable = body.locals.find(name)) {
    if (variable->object) return *variable->object;
    return data(variable->typed->type, place, variable->typed->origin);
  }
  if (const auto builtin = find_builtin(name)) return *builtin;
  if (const eval::Value global = find_global(body.program, body.source, name)) {
    // A lost local named like `input` falls through to Python's builtin, which is then refused.
    const auto lost = body.locals.lost.find(name);
    if (lost == body.locals.lost.end() || !library_name(*global).starts_with("builtins."))
      return python_value(body, *global, place);
    refuse(
        body, place,
        UndefinedName{std::string(name), UndefinedName::Why::NeverBound, lost->second.first.span});
    return unknown(place);
  }
  if (eval::Class* own = find_own_class(body.source, name)) return PythonObject{own, true};
  refuse_undefined(body, name, place);
  return unknown(place);
}

void bind_name(Body& body, const ast::Identifier& name, const Value& value) {
  if (body.locals.innermost().variables.size() > max_names_in_block)
    throw OverBudget("there are too many local names to check", name.span);
  record_type(body, name.span, value);
  std::optional<Data> plain = data_in(value);
  const Local* outer =
      body.locals.innermost().is_open ? nullptr : body.locals.find_outer(name.text);
  const bool is_outer_unknown = outer && !outer->object && outer->typed->type.is_unknown();
  if (outer && (outer->object || !plain)) {
    if (!is_outer_unknown && !value.is_unknown()) {
      refuse(body, name.span,
             ReboundInBranch{std::string(name.text), outer->typed ? outer->typed->span : Span()},
             {body.unit.header, std::string(name.text)});
    }
    plain = unknown(name.span);
  } else if (outer) {
    Type type = assign_outer(body, name, *outer->typed, *plain);
    // Converting to an unknown type gives an unknown result; a converted value keeps the old
    // origin.
    if (type != plain->type) plain->origin = outer->typed->origin;
    plain->type = is_outer_unknown ? Type() : std::move(type);
  }

  Local& variable = body.locals.innermost().find_or_add(name.text);
  if (plain) {
    variable.typed = {name.span, plain->type, plain->origin};
    if (plain->type.is_unknown()) variable.object.reset();
  } else {
    variable.object = value;
    if (!variable.typed) variable.typed = {name.span};
  }
}

void set_type(Body& body, std::string_view name, Typed typed) {
  body.locals.innermost().find_or_add(name).typed = std::move(typed);
}

void close_open_block(Body& body) {
  const Block block = body.locals.pop();
  for (const Local& variable : block.variables) {
    const Local* before = body.locals.find(variable.name);
    if (before && !before->object && !variable.object &&
        before->typed->type == variable.typed->type)
      continue;
    body.locals.innermost().find_or_add(variable.name) = {variable.name,
                                                          Typed{variable.typed->span}};
  }
}

void record_type(Body& body, Span name, const Value& value) {
  if (!name || name.file != body.program.options.record_types_in || value.is_unknown()) return;
  if (const Data* plain = value.as<Data>())
    body.program.typed_names.push_back({name, plain->type.str()});
  if (const ModuleRef* module = value.as<ModuleRef>())
    body.program.typed_names.push_back({name, module->type->type.str()});
}

}  // namespace scriptlint::script
