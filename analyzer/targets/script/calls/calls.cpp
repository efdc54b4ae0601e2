#include "analyzer/targets/script/calls/calls.h"

#include <algorithm>

#include "analyzer/targets/script/calls/builtins.h"
#include "analyzer/targets/script/expressions/attributes.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/modules/module_access.h"
#include "analyzer/targets/script/statements/assignments.h"

namespace scriptlint::script {
namespace {

using Difference = DifferentResult::Kind;
using enum TypeKind;

bool changes_container(std::string_view operator_name) {
  constexpr std::string_view names[] = {
      "aten::append", "aten::extend", "aten::insert",  "aten::pop",    "aten::clear",
      "aten::remove", "aten::sort",   "aten::reverse", "aten::update", "aten::popitem"};
  return std::ranges::find(names, operator_name) != std::end(names);
}

/// Whether calling the operator twice differs from calling it once.
bool has_effect(std::string_view operator_name) {
  constexpr std::string_view draws[] = {"aten::bernoulli", "aten::multinomial", "aten::normal",
                                        "aten::poisson"};
  const bool is_in_place = operator_name.ends_with('_') && !operator_name.ends_with("__");
  return is_in_place || changes_container(operator_name) ||
         operator_name.starts_with("aten::rand") ||
         std::ranges::find(draws, operator_name) != std::end(draws);
}

/// Whether a format string has a field such as `{:.2f}` or `{0}`. The compiler fills in only `{}`.
bool has_format_spec(std::string_view format) {
  for (size_t open = format.find('{'); open != std::string_view::npos;
       open = format.find('{', open + 1)) {
    if (format.substr(open).starts_with("{:") || format.substr(open).starts_with("{!")) return true;
  }
  return false;
}

/// Operators that compile, and then do something else than in Python.
void warn_of_operator(Body& body, const Callable& callee, const Call& call) {
  const std::string_view name = callee.signatures.front().name;
  const Data* first = call.arguments.empty() ? nullptr : &call.arguments.front().data;
  if (name == "aten::view" && first && first->origin.kind == Origin::Kind::Dtype) {
    warn(body, call.span, DifferentResult{Difference::ViewAsDtype});
  } else if (name == "aten::tensor" && first && first->type.is(List) &&
             first->type.contains(Union)) {
    warn(body, call.span, DifferentResult{Difference::MixedTensorData});
  } else if (callee.receiver && changes_container(name)) {
    warn_of_copied_argument(body, *callee.receiver, call.span);
  } else if (name == "aten::format" && callee.receiver) {
    const auto* format = std::get_if<std::string_view>(&callee.receiver->constant);
    if (format && has_format_spec(*format))
      warn(body, callee.receiver->span, DifferentResult{Difference::FormatSpec});
  }
}

/// What the compiler knows of some operators' results beyond their types.
void describe_result(const Body& body, std::string_view name, Data& result) {
  if (name == "aten::size" && result.type.is(List))
    result.origin = {Origin::Kind::Shape, {}, result.span};
  if ((name == "aten::is_scripting" && body.has(torch::Feature::DropsByIsScripting)) ||
      name == "aten::has_torch_function") {
    result.is_constant = true;
    result.constant = name == "aten::is_scripting";
  }
}

Data call_callable(Body& body, const Callable& callee, const Call& call) {
  const bool is_operator = callee.role == Callable::Role::Operator;
  if (is_operator && callee.signatures.empty()) {
    UnsupportedFunction facts{callee.name, UnsupportedFunction::Why::NoOperator, {}, call.span};
    facts.arguments = call.positional_types();
    refuse(body, call.callee, std::move(facts));
    return unknown(call.span);
  }
  Data result = call_signatures(body, callee, call);
  if (is_operator) {
    warn_of_operator(body, callee, call);
    if (has_effect(callee.signatures.front().name)) ++body.effects;
    describe_result(body, callee.signatures.front().name, result);
  }
  if (callee.role == Callable::Role::Unused && body.is_always_reached()) {
    warn_python_callers(body, call.span, UnusedFunctionCalled{call.callee_name()});
    body.note_raise(call.span);
  }
  if (callee.unit) body.note_raise(callee.unit->certain_raise);
  return result;
}

Data call_data(Body& body, const Data& callee, const Call& call) {
  // A submodule that is declared as an interface is still called as a module.
  const bool is_submodule =
      callee.type.is(Interface) && callee.origin.kind == Origin::Kind::Attribute;
  if (callee.type.is(Class) || is_submodule) {
    const std::optional<Value> method =
        find_data_attribute(body, callee, is_submodule ? "forward" : "__call__", call.callee);
    if (method)
      return method->as<Callable>() ? call_callable(body, *method->as<Callable>(), call)
                                    : unknown(call.span);
  }
  if (callee.type.is(Module) || (callee.type.is(Tuple) && callee.type.contains(Module))) {
    refuse(body, call.callee, ModuleIndex{ModuleIndex::Problem::CalledFromSlice, callee.span});
  } else if (is_optional_value(callee)) {
    refuse(body, call.callee, OptionalValue{callee, OptionalValue::Use::Call},
           cause_of(body, callee));
  } else if (!callee.type.is_unknown()) {
    refuse(body, call.callee, NotCallable{callee}, cause_of(body, callee));
  } else if (callee.origin.kind == Origin::Kind::Attribute) {
    // Even an assumed argument is code that the compiler must compile, and we have not seen it.
    doubt(
        body,
        "we cannot see the module or function that `" + std::string(callee.origin.name) + "` holds",
        call.callee);
  }
  return unknown(call.span);
}

void describe_refused_call(Report& report, const Call& call) {
  auto* facts = std::any_cast<UnsupportedFunction>(&report.finding.facts);
  if (!facts || facts->call) return;
  facts->call = call.span;
  facts->arguments = call.positional_types();
}

/// The arguments of `next(self.parameters())` or `map(f, items)` are not data, and need not be.
bool takes_iterators(const Value& callee) {
  const RefusedFunction* refused = callee.as<RefusedFunction>();
  const auto* facts = refused && refused->report
                          ? std::any_cast<UnsupportedFunction>(&refused->report->finding.facts)
                          : nullptr;
  return facts && facts->name.starts_with("builtins.");
}

/// The `[]` in `f(([], 1))` converts to whichever list the parameter has in its place.
std::optional<Type> hint_for_empty_lists(const ast::Expr& argument) {
  const auto is_empty_list = [](const ast::Expr* item) {
    return item->is<ast::List>() && item->to<ast::List>().items.empty();
  };
  const auto* tuple = argument.as<ast::Tuple>();
  if (!tuple || std::ranges::none_of(tuple->items, is_empty_list)) return std::nullopt;
  return Type::tuple(std::vector(tuple->items.size(), Type::list(Type())));
}

}  // namespace

Value apply(Body& body, const Value& callee, const ast::Call& node, Wanted wanted) {
  if (const Builtin* builtin = callee.as<Builtin>())
    return call_builtin(body, builtin->name, node, wanted.hint);
  Call call;
  {
    // Whatever we do not know may be like `isinstance` or `fork`, whose arguments are not all data.
    const bool may_be_special =
        callee.is_unknown() &&
        !(callee.as<Data>() && callee.as<Data>()->origin.kind == Origin::Kind::Attribute);
    const Speculation speculation(body, takes_iterators(callee));
    call = check_arguments(body, node, 0, may_be_special);
  }
  call.targets = wanted.targets;
  return call_value(body, callee, call);
}

Call check_arguments(Body& body, const ast::Call& node, size_t first, bool takes_anything) {
  Call call{.span = node.span, .callee = node.callee->span};
  const auto check_argument = [&](const ast::Expr& argument) {
    const std::optional<Type> hint = hint_for_empty_lists(argument);
    const Value value = check_expression(body, argument, {.hint = hint ? &*hint : nullptr});
    return takes_anything && !value.as<Data>() ? unknown(argument.span)
                                               : as_data(body, value, argument.span);
  };
  for (const ast::Expr* argument : node.arguments.subspan(first)) {
    const auto* starred = argument->as<ast::Starred>();
    if (!starred) {
      call.arguments.push_back({check_argument(*argument)});
      continue;
    }
    const auto items = spread(body, check_expression(body, *starred->value), starred->value->span,
                              ListSpread::Form::Argument, node.span);
    call.is_open |= !items;
    for (const Value& item : items.value_or(std::vector<Value>()))
      call.arguments.push_back({as_data(body, item, argument->span)});
  }
  for (const ast::Keyword& keyword : node.keywords) {
    if (keyword.name.text.empty()) {
      call.is_open = true;
    } else {
      call.arguments.push_back({check_argument(*keyword.value), keyword.name});
    }
  }
  return call;
}

Value call_value(Body& body, const Value& callee, const Call& call) {
  if (const Callable* callable = callee.as<Callable>()) return call_callable(body, *callable, call);
  if (const ModuleRef* module = callee.as<ModuleRef>()) {
    Data result = call_module(body, *module->type, call);
    if (!module->type->assigned_attribute.empty()) ++body.effects;
    const auto forward = module->type->methods.find("forward");
    if (forward != module->type->methods.end()) body.note_raise(forward->second->certain_raise);
    return result;
  }
  if (const ModuleView* view = callee.as<ModuleView>()) return view->result;
  if (const PythonObject* object = callee.as<PythonObject>())
    return call_python_object(body, *object->object, call);
  if (const RefusedFunction* refused = callee.as<RefusedFunction>(); refused && refused->report)
    describe_refused_call(*refused->report, call);
  return call_data(body, as_data(body, callee, call.callee), call);
}

}  // namespace scriptlint::script
