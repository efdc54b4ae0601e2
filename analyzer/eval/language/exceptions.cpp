#include "analyzer/eval/language/exceptions.h"

#include <fmt/format.h>
#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/override.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

Value exception_of(Interpreter& in, const Raised& raised) {
  if (raised.exception) return raised.exception;
  Instance* const exception = allocate(in, exception_class(in, raised));
  // Our messages are not Python's. This one is tested often, and each test would be a choice.
  Value message = raised.type == "ModuleNotFoundError"
                      ? in.string("No module named '" + raised.message + "'")
                      : in.string({});
  exception->attributes.set({"args", in.tuple({message}), raised.span});
  return exception;
}

/// `types` is null for a bare `except`.
bool catches(Interpreter& in, Value types, const Raised& raised) {
  if (types == nullptr || raised.has_unknown_type) return true;
  const std::optional<bool> known = is_instance(in, exception_of(in, raised), types);
  return known ? *known : truth(in, derived(in, Kind::Bool, "catches " + raised.type, {types}));
}

void note_caught(Interpreter& in, const Raised& raised) {
  if (raised.refusal != 0) in.path().caught_refusals.push_back(raised.refusal);
}

/// Whether a handler leaves the program with other values than its `try` would have.
bool is_fallback(const ast::Try::Handler& handler) {
  return std::ranges::any_of(handler.body,
                             [](const ast::Stmt* statement) {
                               return statement->is<ast::Return>() ||
                                      statement->is<ast::Assign>() ||
                                      !names_bound_by(*statement).empty();
                             }) &&
         !handler.body.back()->is<ast::Raise>();
}

Flow run_handled(Interpreter& in, Scope& scope, const ast::Try& statement) {
  Frames& frames = in.frames();
  std::optional<Raised> raised;
  Flow flow = Flow::Next;
  try {
    const Override trying(frames.is_trying, frames.is_trying || !statement.handlers.empty());
    const Override fallible(frames.fallible_try,
                            std::ranges::any_of(statement.handlers, is_fallback)
                                ? statement.header
                                : frames.fallible_try);
    flow = execute(in, scope, statement.body);
  } catch (const Raised& caught) {
    raised = caught;
  }
  if (!raised) return flow == Flow::Next ? execute(in, scope, statement.otherwise) : flow;
  for (const ast::Try::Handler& handler : statement.handlers) {
    const Place place(in, handler.header);
    if (raised->has_unknown_type && !is_fallback(handler)) continue;
    if (!catches(in, handler.type ? evaluate(in, scope, *handler.type) : nullptr, *raised))
      continue;
    if (!handler.name.text.empty())
      bind_name(in, scope, handler.name.text, exception_of(in, *raised));
    const Override handling(frames.handled, &*raised);
    flow = execute(in, scope, handler.body);
    if (flow != Flow::Abandoned) note_caught(in, *raised);
    return flow;
  }
  throw Raised(*raised);
}

/// Whether an `__exit__` method can return anything but None.
bool may_swallow(Value exit) {
  const auto* const method = exit->as<BoundMethod>();
  const auto* const function = method ? method->function->as<Function>() : nullptr;
  if (function == nullptr || function->definition == nullptr) return true;
  bool returns = false;
  ast::walk(function->definition->body, {.statement = [&](const ast::Stmt& statement) {
              returns |= statement.is<ast::Return>() && statement.to<ast::Return>().value;
              return !returns;
            }});
  return returns;
}

Value context_method(Interpreter& in, Value context, std::string_view name) {
  const auto* const native = opaque_as<Native>(context);
  const Member* const own = native ? native->attributes.find(name) : nullptr;
  return own ? own->value : find_special(in, context, name);
}

Flow run_with(Interpreter& in, Scope& scope, const ast::With& statement, size_t index) {
  if (index == statement.items.size()) return execute(in, scope, statement.body);
  const ast::With::Item& item = statement.items[index];
  Value context = evaluate(in, scope, *item.context);
  Flow flow = Flow::Next;
  const std::function<void(Value)> run_body = [&](Value entered) {
    if (item.target) assign(in, scope, *item.target, entered);
    flow = run_with(in, scope, statement, index + 1);
  };
  if (const auto* pending = opaque_as<PendingContext>(context)) {
    call_function(in, *pending->generator, pending->arguments, &run_body);
    return flow;
  }
  if (const auto* filter = opaque_as<ExceptionFilter>(context)) {
    run_filtered(in, *filter, [&] { run_body(in.unknown("what was caught here is not known")); });
    return flow;
  }
  if (as_graph_value(context)) {
    within_graph_value(in, context, [&] { run_body(context); });
    return flow;
  }
  Value enter = context_method(in, context, "__enter__");
  Value exit = enter ? context_method(in, context, "__exit__") : nullptr;
  if (exit == nullptr) {
    const Override entered(in.frames().library_contexts, in.frames().library_contexts + 1);
    run_body(context->is<Unknown>() ? context : in.unknown_from(*context));
    return flow;
  }
  Value entered = call(in, enter, Arguments{.call = in.here});
  try {
    const Override trying(in.frames().is_trying,
                          in.frames().is_trying || (context->is<Instance>() && may_swallow(exit)));
    run_body(entered);
  } catch (const Raised& raised) {
    Value exception = exception_of(in, raised);
    if (!truth(in, call(in, exit, {type_of(in, exception), exception, in.none()}))) throw;
    note_caught(in, raised);
    return Flow::Next;
  }
  if (flow != Flow::Abandoned) call(in, exit, {in.none(), in.none(), in.none()});
  return flow;
}

}  // namespace

Flow execute_try(Interpreter& in, Scope& scope, const ast::Try& statement) {
  Flow flow = Flow::Next;
  try {
    flow = run_handled(in, scope, statement);
  } catch (const Raised&) {
    flow = execute(in, scope, statement.finally);
    if (flow == Flow::Next) throw;
    return flow;
  }
  if (flow == Flow::Abandoned) return flow;
  const Flow last = execute(in, scope, statement.finally);
  return last == Flow::Next ? flow : last;
}

Flow execute_with(Interpreter& in, Scope& scope, const ast::With& statement) {
  return run_with(in, scope, statement, 0);
}

void run_filtered(Interpreter& in, const ExceptionFilter& filter,
                  const std::function<void()>& work) {
  Frames& frames = in.frames();
  try {
    const Override trying(frames.is_trying, true);
    const Override expecting(frames.expects_exception,
                             frames.expects_exception || filter.is_expectation);
    work();
  } catch (const Raised& raised) {
    if (!catches(in, filter.types, raised)) throw;
    note_caught(in, raised);
  }
}

void may_raise(Interpreter& in) {
  const Span attempt = in.frames().fallible_try;
  if (!attempt) return;
  Value succeeds = in.boolean({});
  succeeds->fingerprint = fingerprint_of(attempt);
  const std::string place =
      fmt::format("the `try` on line {}", attempt.file->position(attempt.begin).line);
  if (!choose(in, *succeeds, place + " succeeds", place + " fails"))
    throw Raised{.type = "Exception", .span = in.here, .has_unknown_type = true};
}

}  // namespace scriptlint::eval
