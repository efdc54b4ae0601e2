#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/cutoffs.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/exceptions.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

using ParameterKind = ast::Parameter::Kind;

/// Puts a function on the call stack until the end of the block.
class StackEntry {
 public:
  StackEntry(Frames& frames, const Function& function, Frames::Call call) : frames_(frames) {
    frames.call_stack.push_back(&function);
    frames.calls.push_back(call);
  }
  ~StackEntry() {
    frames_.call_stack.pop_back();
    frames_.calls.pop_back();
  }
  StackEntry(const StackEntry&) = delete;
  StackEntry& operator=(const StackEntry&) = delete;

 private:
  Frames& frames_;
};

[[noreturn]] void reject(Interpreter& in, const Function& function, std::string_view problem) {
  // A stand-in, which has no spans, may take fewer forms of a call than its library does.
  if (function.definition && !function.definition->span)
    give_up(in, fmt::format("a call of `{}` with these arguments is not modelled", function.name));
  raise(in, "TypeError", fmt::format("`{}` {}", function.name, problem));
}

bool takes_keyword(const ast::Parameter& parameter) {
  return parameter.kind == ParameterKind::Ordinary || parameter.kind == ParameterKind::KeywordOnly;
}

/// Adds a variable for each parameter, in order. One that the call leaves out has no value.
void match_arguments(Interpreter& in, const Function& function, const Arguments& arguments,
                     Variables& variables) {
  const auto parameters = parameters_of(function);
  Dict* other_keywords = nullptr;
  size_t next = 0;
  for (const ast::Parameter& parameter : parameters) {
    const ParameterKind kind = parameter.kind;
    Value& value = variables.add({parameter.name.text, parameter.name.hash}).value;
    if (kind == ParameterKind::VarArgs) {
      Items rest{{}, arguments.open_spread};
      while (next < arguments.size()) rest.values.push_back(arguments[next++]);
      if (rest.open && rest.open->is<Dict>()) rest.open = nullptr;
      value = rest.open && rest.values.empty() ? static_cast<Value>(in.unknown_from(*rest.open))
                                               : tuple_of(in, std::move(rest));
    } else if (kind == ParameterKind::VarKeywords) {
      value = other_keywords = in.make<Dict>();
      if (arguments.open_spread) lose_length(in, other_keywords, *arguments.open_spread);
    } else if (kind != ParameterKind::KeywordOnly && next < arguments.size()) {
      value = arguments[next++];
    }
  }
  if (next < arguments.size() && !arguments.open_spread) {
    reject(in, function, "is given too many arguments");
  }
  for (const Argument& keyword : arguments.keywords) {
    const size_t position = variables.position_of(keyword.name);
    if (position != HashIndex::missing && takes_keyword(parameters[position])) {
      Value& value = variables.begin()[position].second.value;
      if (value && !arguments.open_spread) {
        reject(in, function, fmt::format("is given `{}` twice", keyword.name));
      }
      value = keyword.value;
    } else if (other_keywords) {
      dict_set(in, *other_keywords, keyword.name, keyword.value);
    } else {
      reject(in, function, fmt::format("has no parameter `{}`", keyword.name));
    }
  }
}

/// For an argument of code that we cannot follow.
void hand_over(Interpreter& in, Value argument, const Doubt& doubt) {
  escape(in, argument, doubt);
  doubt_refusals(in, whole_of(argument), *argument);
  // It is mostly only registered, but its methods may as well be replaced.
  auto* const cls = argument->as<Class>();
  if (cls && cls->is_module && !cls->is_library && !cls->has_escaped)
    modify(in, *cls).has_escaped = true;
}

Value run_generator(Interpreter& in, Scope& scope, const ast::FunctionDef& definition) {
  Items items;
  const OpenLoop outer = in.frames().open_loop;
  const std::function<void(Value)> collect = [&](Value item) {
    items.values.push_back(item);
    const OpenLoop& loop = in.frames().open_loop;
    if (loop.first_serial != outer.first_serial) items.open = loop.cause;
  };
  const Override collecting(scope.on_yield, &collect);
  execute(in, scope, definition.body);
  return make_iterator(in, std::move(items));
}

}  // namespace

void bind_parameters(Interpreter& in, Scope& scope, const Function& function,
                     const Arguments& arguments) {
  match_arguments(in, function, arguments, scope.variables);
  Value open = arguments.open_spread;
  for (size_t index = 0; index < scope.variables.size(); ++index) {
    const std::string_view name = scope.variables.begin()[index].first;
    Value& value = scope.variables.begin()[index].second.value;
    if (value == nullptr && (open == nullptr || open->assumption)) value = function.defaults[index];
    if (value == nullptr && open) value = derived(in, Kind::Unknown, name, {open});
    if (value == nullptr) reject(in, function, fmt::format("needs a value for `{}`", name));
  }
}

Function* make_function(Interpreter& in, Scope& scope, std::span<const ast::Parameter> parameters) {
  auto* const function = in.make<Function>();
  function->scope = capture(scope);
  function->owner = scope.kind == Scope::Kind::Class ? scope.owner : nullptr;
  function->has_string_annotations = scope.module->has_string_annotations;
  function->defaults.reserve(parameters.size());
  for (const ast::Parameter& parameter : parameters) {
    function->defaults.push_back(
        parameter.default_value ? evaluate(in, scope, *parameter.default_value) : nullptr);
  }
  return function;
}

const Function& unwrapped(const Function& function) {
  const Function* inner = &function;
  while (inner->wrapped) inner = inner->wrapped;
  return *inner;
}

std::span<const ast::Parameter> parameters_of(const Function& function) {
  if (function.definition) return function.definition->parameters;
  return function.lambda ? function.lambda->parameters : std::span<const ast::Parameter>{};
}

Value call_function(Interpreter& in, Function& function, const Arguments& arguments,
                    const std::function<void(Value)>* on_yield) {
  if (std::ssize(in.frames().call_stack) >= limits::call_depth) {
    throw CannotEvaluate{{fmt::format("calls are nested more than {} deep", limits::call_depth),
                          in.here, Doubt::Kind::ExhaustedBudget}};
  }
  if (Value unknown = cut_off_again(in, function, arguments)) return unknown;
  const size_t depth = in.frames().call_stack.size();
  const size_t first_choice = in.path().choices.size();
  const StackEntry entry(in.frames(), function, {arguments.call, first_choice, &arguments});
  if (!function.definition && !function.lambda) {
    const Override entered(in.frames().library_contexts, in.frames().library_contexts + 1);
    return call_function(in, *function.wrapped, arguments, on_yield);
  }
  const LocalScope scope(in, Scope::Kind::Function, *function.scope);
  in.frames().calls.back().scope = &*scope;
  scope->function = &function;
  scope->on_yield = on_yield;
  if (function.owner) scope->owner = function.owner;
  bind_parameters(in, *scope, function, arguments);

  if (function.lambda) return evaluate(in, *scope, *function.lambda->body);
  try {
    if (function.definition->is_generator && on_yield == nullptr) {
      return run_generator(in, *scope, *function.definition);
    }
    const Flow flow = execute(in, *scope, function.definition->body);
    if (flow != Flow::Abandoned) return flow == Flow::Return ? scope->returned : in.none();
  } catch (const CutOff& cut) {
    if (cut.depth != depth) throw;
    in.frames().calls.back().is_cut_early = cut.is_early;
  }
  return cut_off(in, function, arguments, first_choice, in.frames().calls.back().is_cut_early);
}

Value call_unknown(Interpreter& in, const Object& callee, const Arguments& arguments) {
  Unknown* const result = in.unknown_from(callee);
  // What a caller would supply is taken to leave its arguments alone.
  if (callee.assumption) return result;
  may_raise(in);
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given) hand_over(in, argument.value, result->doubt);
  }
  if (const auto* method = callee.as<Unknown>()) doubt_refusals(in, method->whole, callee);
  forget_callbacks(in, arguments, result->doubt);
  return result;
}

Observer* observer_of(Interpreter& in) { return in.is_importing ? nullptr : in.frames().observer; }

Value call(Interpreter& in, Value callee, const Arguments& arguments) {
  Observer* const observer = observer_of(in);
  return observer ? observer->call(callee, arguments) : call_unobserved(in, callee, arguments);
}

Value call_unobserved(Interpreter& in, Value callee, const Arguments& arguments) {
  const Nesting nesting(in);
  if (auto* function = callee->as<Function>()) {
    const auto run = [&] { return call_function(in, *function, arguments); };
    return function->is_scripted ? call_compiled(in, function, {}, arguments, run) : run();
  }
  if (const auto* method = callee->as<BoundMethod>()) {
    const auto run = [&] { return call(in, method->function, arguments.with_first(method->self)); };
    const auto* const own = method->function->as<Function>();
    const bool is_compiled = own && is_compiled_instance(*method->self);
    return is_compiled ? call_compiled(in, method->self, own->name, arguments, run) : run();
  }
  if (auto* cls = callee->as<Class>()) return instantiate(in, *cls, arguments);
  if (const auto* external = callee->as<External>()) return call_external(in, *external, arguments);
  if (const auto* generic = callee->as<Generic>()) {
    if (Value base = find_library_value(in, generic->base)) return call(in, base, arguments);
  }
  if (const auto* native = opaque_as<Native>(callee); native && native->call) {
    return native->call(arguments);
  }
  if (const auto* wrapper = opaque_as<StaticMethod>(callee))
    return call(in, wrapper->callable, arguments);
  if (Value method = find_special(in, callee, "__call__")) return call(in, method, arguments);
  if (callee->is<None>() && !callee->assumption) raise(in, "TypeError", "None is called");
  if (as_graph_value(callee)) return call_graph_value(in, callee, arguments);
  if (!in.libraries().graph_calls.empty()) note_unseen_call(in, arguments);
  return call_unknown(in, *callee, arguments);
}

Value call(Interpreter& in, Value callee, std::span<const Value> positional) {
  Arguments arguments{.call = in.here};
  for (Value value : positional) arguments.positional.push_back({value, value->origin, {}});
  return call(in, callee, arguments);
}

Value call_method(Interpreter& in, Value object, const HashedName& name,
                  std::span<const Value> positional) {
  return call(in, get_attribute(in, object, name), positional);
}

}  // namespace scriptlint::eval
