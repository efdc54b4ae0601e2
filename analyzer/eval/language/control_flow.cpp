#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

std::string callee_of(const ast::Stmt& statement) {
  const auto* const expression = statement.as<ast::ExprStmt>();
  const auto* const call = expression ? expression->value->as<ast::Call>() : nullptr;
  return call ? ast::dotted_name(*call->callee) : "";
}

bool only_fails(ast::Block block) {
  if (block.empty()) return false;
  const ast::Stmt& last = *block.back();
  if (const auto* assertion = last.as<ast::Assert>()) {
    const auto* const literal = assertion->test->as<ast::BoolLiteral>();
    return literal && !literal->value;
  }
  const std::string callee = callee_of(last);
  return last.is<ast::Raise>() || callee == "exit" || callee == "sys.exit" ||
         callee.ends_with("parser.error");
}

bool leaves(ast::Block block) {
  return only_fails(block) ||
         (!block.empty() && (block.back()->is<ast::Return>() || block.back()->is<ast::Continue>()));
}

/// Whether a block at most checks, prints or fills tensors, none of which the compiler sees.
bool is_inert(ast::Block block) {
  return std::ranges::all_of(block, [](const ast::Stmt* statement) {
    if (const auto* branch = statement->as<ast::If>()) {
      return is_inert(branch->body) && is_inert(branch->otherwise);
    }
    if (statement->is<ast::Pass>() || statement->is<ast::Assert>()) return true;
    const std::string callee = "." + callee_of(*statement);
    constexpr std::array endings = {".print", ".warn", ".warning", ".info", ".debug", ".makedirs"};
    return std::ranges::any_of(endings, [&](const char* end) { return callee.ends_with(end); }) ||
           callee.find(".init.") != std::string::npos || callee.find(".data.") != std::string::npos;
  });
}

/// A test that no argument or option can change.
bool is_fixed(const ast::Expr& test) {
  constexpr std::array words = {"TYPE_CHECKING", "version", "VERSION", "hasattr(torch"};
  return test.is<ast::BoolLiteral>() || test.is<ast::IntLiteral>() ||
         std::ranges::any_of(words, [&](const char* word) {
           return test.span.text().find(word) != std::string_view::npos;
         });
}

/// The side of an `if` that leads to a goal, if only one does.
std::optional<bool> side_towards_goal(const Path& path, const Scope& scope,
                                      const ast::If& statement) {
  if (path.goals.empty()) return std::nullopt;
  if (holds_goal(path, statement.body)) return true;
  if (holds_goal(path, statement.otherwise)) return false;
  const ast::FunctionDef* const function = scope.function ? scope.function->definition : nullptr;
  const bool goal_follows =
      function && std::ranges::any_of(path.goals, [&](Span goal) {
        return function->span.contains(goal) && goal.begin >= statement.span.end;
      });
  if (!goal_follows || leaves(statement.body) == leaves(statement.otherwise)) return std::nullopt;
  return leaves(statement.otherwise);
}

/// The local that a statement sets to the result of plain arithmetic, if that is all it does.
const ast::Name* adjusted_name(const ast::Stmt& statement) {
  const ast::Expr* target = nullptr;
  if (const auto* plain = statement.as<ast::Assign>(); plain && plain->targets.size() == 1)
    target = plain->targets[0];
  if (const auto* augmented = statement.as<ast::AugAssign>()) target = augmented->target;
  const bool may_call = statement.span.text().find('(') != std::string_view::npos;
  return target && !may_call ? target->as<ast::Name>() : nullptr;
}

/// Spares a choice for `if size < least: size += 8`, where only the value of a number is at stake.
bool merge_adjustment(Interpreter& in, Scope& scope, const ast::If& statement, Value test) {
  const ast::Name* const name = statement.body.size() == 1 && statement.otherwise.empty()
                                    ? adjusted_name(*statement.body[0])
                                    : nullptr;
  if (name == nullptr || scope.kind != Scope::Kind::Function || !scope.variables.contains(name->id))
    return false;
  Value before = scope.variables[name->id].value;
  if (before == nullptr || !(before->is<Int>() || before->is<Float>())) return false;
  try {
    execute(in, scope, statement.body);
  } catch (const Raised&) {
    return false;
  }
  Value either = merged(in, test, before, scope.variables[name->id].value);
  scope.variables[name->id].value = either ? either : before;
  return either != nullptr;
}

/// Forgets the numbers that a loop of unknown length changes from round to round.
void forget_counters(Interpreter& in, Scope& scope, ast::Block body, Value cause) {
  for (const ast::Stmt* statement : body) {
    for (const std::string_view name : names_bound_by(*statement)) {
      const auto found = scope.variables.find(name);
      if (found == scope.variables.end()) continue;
      Value& value = found->second.value;
      if (value && is_number(value) && !is_open(*value)) {
        value = derived(in, value->kind, name, {cause, value});
      }
    }
  }
}

/// Runs the body of a loop of unknown length once for each sample; `target` may be null.
Flow run_open_loop(Interpreter& in, Scope& scope, const ast::Expr* target, ast::Block body,
                   const Items& samples) {
  // A walk down a tree that we cannot see would never reach a leaf.
  if (samples.open->is<Unknown>() && in.frames().open_loop.cause &&
      std::ranges::count(in.frames().call_stack, scope.function) > 1)
    return Flow::Next;
  if (const Assumption* assumption = samples.open->assumption) {
    note_assumption(in, fmt::format("the loops over `{}` run", assumption->parameter));
  } else {
    note_assumption(in, fmt::format("the loop {} runs", quoted(in.here.text())));
  }
  const Override loop(in.frames().open_loop, {samples.open, in.next_serial()});
  forget_counters(in, scope, body, samples.open);
  Flow flow = Flow::Next;
  for (Value sample : samples.values) {
    if (target) assign(in, scope, *target, sample);
    flow = execute(in, scope, body);
    if (flow == Flow::Break || flow == Flow::Return) break;
  }
  forget_counters(in, scope, body, samples.open);
  return flow;
}

Flow finish_loop(Interpreter& in, Scope& scope, Flow last, ast::Block otherwise) {
  if (last == Flow::Return) return last;
  return last == Flow::Break ? Flow::Next : execute(in, scope, otherwise);
}

/// The next item of what must not be listed in advance: it may be huge, endless or growing.
Value live_item(Interpreter& in, Value iterable, size_t index) {
  if (const auto* list = iterable->as<List>()) {
    return index < list->items.size() ? list->items[index] : nullptr;
  }
  if (const auto* range = opaque_as<Range>(iterable)) {
    const auto position = static_cast<int64_t>(index);
    return position < range->length ? in.integer(range->start + position * range->step) : nullptr;
  }
  const Items next = iterate(in, iterable, 1);
  return next.values.empty() ? nullptr : next.values[0];
}

bool is_live(Value iterable) {
  if (const auto* list = iterable->as<List>()) return list->is_complete;
  if (const auto* range = opaque_as<Range>(iterable)) return range->open == nullptr;
  const auto* const iterator = opaque_as<Iterator>(iterable);
  return iterator && !iterator->is_view && !iterator->items.open;
}

Value exception_of(Interpreter& in, const Raised& raised) {
  if (raised.exception) return raised.exception;
  Instance* const exception = allocate(in, exception_class(in, raised));
  exception->attributes.set({"args", in.tuple({in.string({})}), raised.span});
  return exception;
}

Flow run_handled(Interpreter& in, Scope& scope, const ast::Try& statement) {
  std::optional<Raised> raised;
  Flow flow = Flow::Next;
  try {
    const Override trying(in.frames().is_trying,
                          in.frames().is_trying || !statement.handlers.empty());
    flow = execute(in, scope, statement.body);
  } catch (const Raised& caught) {
    raised = caught;
  }
  if (!raised) return flow == Flow::Next ? execute(in, scope, statement.otherwise) : flow;

  Value exception = exception_of(in, *raised);
  for (const ast::Try::Handler& handler : statement.handlers) {
    if (handler.type && is_instance(in, exception, evaluate(in, scope, *handler.type)) != true) {
      continue;
    }
    if (!handler.name.text.empty()) bind_name(in, scope, handler.name.text, exception);
    const Override handling(in.frames().handled, &*raised);
    return execute(in, scope, handler.body);
  }
  throw Raised(*raised);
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
  Value enter = context->is<Instance>() ? find_special(in, context, "__enter__") : nullptr;
  if (enter == nullptr) {
    run_body(context->is<Unknown>() ? context : in.unknown_from(*context));
    return flow;
  }
  Value entered = call(in, enter, Arguments{.call = in.here});
  try {
    run_body(entered);
  } catch (const Raised& raised) {
    Value exception = exception_of(in, raised);
    Value suppresses =
        call_method(in, context, "__exit__", {type_of(in, exception), exception, in.none()});
    if (known_truth(in, suppresses) != true) throw;
    return Flow::Next;
  }
  call_method(in, context, "__exit__", {in.none(), in.none(), in.none()});
  return flow;
}

/// Whether a subject matches a pattern of literals and dotted names. Null for any other pattern.
Value matches(Interpreter& in, Scope& scope, Value subject, std::string_view pattern) {
  if (pattern == "_") return in.boolean(true);
  const syntax::Fragment& fragment =
      *in.frames().fragments.emplace_back(syntax::parse_fragment(std::string(pattern), in.here));
  std::vector<Value> alternatives;
  for (const ast::Expr* rest = fragment.expression; rest != nullptr;) {
    const auto* const either = rest->as<ast::Binary>();
    const ast::Expr& last = either ? *either->right : *rest;
    if (!last.is<ast::StringLiteral>() && !last.is<ast::IntLiteral>() &&
        !last.is<ast::BoolLiteral>() && !last.is<ast::NoneLiteral>() &&
        !last.is<ast::Attribute>()) {
      return nullptr;
    }
    alternatives.push_back(evaluate(in, scope, last));
    rest = either ? either->left : nullptr;
  }
  return alternatives.empty() ? nullptr : contains(in, in.tuple(alternatives), subject);
}

}  // namespace

bool holds_goal(const Path& path, ast::Block block) {
  if (block.empty()) return false;
  Span span = block.front()->span.through(block.back()->span);
  // A definition's span leaves out its decorators.
  if (const auto* function = block.front()->as<ast::FunctionDef>()) {
    if (!function->decorators.empty()) span.begin = function->decorators.front()->span.begin;
  }
  return std::ranges::any_of(path.goals, [&](Span goal) { return span.contains(goal); });
}

Flow execute_if(Interpreter& in, Scope& scope, const ast::If& statement) {
  const Path& path = in.path();
  Value test = evaluate_test(in, scope, *statement.test);
  std::optional<bool> side = known_truth(in, test);
  const std::optional<bool> towards_goal = side_towards_goal(path, scope, statement);
  if (!side) {
    if (towards_goal) {
      side = towards_goal;
    } else if (only_fails(statement.body) != only_fails(statement.otherwise)) {
      side = only_fails(statement.otherwise);
    } else if (!observer_of(in) && ((is_inert(statement.body) && is_inert(statement.otherwise)) ||
                                    merge_adjustment(in, scope, statement, test))) {
      return Flow::Next;
    }
    if (side && is_open(*test)) settle(in, *test, *side);
  } else if (towards_goal && path.forces_goals && !is_fixed(*statement.test)) {
    side = towards_goal;
  }
  if (!side) {
    const Override place(in.here, statement.test->span);
    side = truth(in, test);
  }
  return execute(in, scope, *side ? statement.body : statement.otherwise);
}

Flow execute_while(Interpreter& in, Scope& scope, const ast::While& statement) {
  Flow flow = Flow::Next;
  while (flow != Flow::Break && flow != Flow::Return) {
    Value test = evaluate_test(in, scope, *statement.test);
    const auto known = known_truth(in, test);
    if (known == false) break;
    if (!known) {
      flow = run_open_loop(in, scope, nullptr, statement.body, {{test}, test});
      break;
    }
    flow = execute(in, scope, statement.body);
  }
  return finish_loop(in, scope, flow, statement.otherwise);
}

Flow execute_for(Interpreter& in, Scope& scope, const ast::For& statement) {
  Value iterable = evaluate(in, scope, *statement.iterable);
  if (!is_live(iterable)) {
    Items items = iterate(in, iterable);
    if (items.open) {
      const Flow last = run_open_loop(in, scope, statement.target, statement.body, items);
      return finish_loop(in, scope, last, statement.otherwise);
    }
    iterable = in.list(std::move(items.values));
  }
  Flow flow = Flow::Next;
  for (size_t index = 0; flow != Flow::Break && flow != Flow::Return; ++index) {
    Value item = live_item(in, iterable, index);
    if (item == nullptr) break;
    assign(in, scope, *statement.target, item);
    flow = execute(in, scope, statement.body);
  }
  return finish_loop(in, scope, flow, statement.otherwise);
}

Flow execute_try(Interpreter& in, Scope& scope, const ast::Try& statement) {
  Flow flow = Flow::Next;
  try {
    flow = run_handled(in, scope, statement);
  } catch (const Raised&) {
    flow = execute(in, scope, statement.finally);
    if (flow == Flow::Next) throw;
    return flow;
  }
  const Flow last = execute(in, scope, statement.finally);
  return last == Flow::Next ? flow : last;
}

Flow execute_with(Interpreter& in, Scope& scope, const ast::With& statement) {
  return run_with(in, scope, statement, 0);
}

Flow execute_match(Interpreter& in, Scope& scope, const ast::Match& statement) {
  Value subject = evaluate(in, scope, *statement.subject);
  for (const ast::Match::Case& option : statement.cases) {
    const Override place(in.here, option.pattern);
    in.spend(200);
    Value test = matches(in, scope, subject, option.pattern.text());
    if (test == nullptr) {
      throw CannotEvaluate{
          {fmt::format("the pattern {} is not evaluated", quoted(option.pattern.text())), in.here}};
    }
    if (truth(in, test) && (!option.guard || truth(in, evaluate_test(in, scope, *option.guard)))) {
      return execute(in, scope, option.body);
    }
  }
  return Flow::Next;
}

}  // namespace scriptlint::eval
