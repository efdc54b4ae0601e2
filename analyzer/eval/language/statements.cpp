#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/explore/steering.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

constexpr uint64_t steps_after_goal = 40'000;

void unpack(Interpreter& in, Scope& scope, ast::Exprs targets, Value value) {
  const bool has_star = std::ranges::any_of(targets, &ast::Expr::is<ast::Starred>);
  // A plain tuple cannot change meanwhile, so its items need no copy.
  if (const auto* tuple = value->as<Tuple>(); tuple && !tuple->cls && tuple->is_complete &&
                                              tuple->items.size() == targets.size() && !has_star) {
    in.spend(1 + targets.size() / 4);
    for (size_t index = 0; index < targets.size(); ++index)
      assign(in, scope, *targets[index], tuple->items[index]);
    return;
  }
  const Items items = iterate(in, value);
  const std::vector<Value>& values = items.values;
  if (items.open) {
    for (size_t index = 0; index < targets.size(); ++index) {
      Value item = any_item(in, values, items.open);
      if (is_open(*item)) item->fingerprint = mix(item->fingerprint, index);
      if (Observer* observer = observer_of(in); observer && !has_star && value->is<Tuple>()) {
        item = observer->item(value, in.integer(static_cast<int64_t>(index)), item);
      }
      assign(in, scope, *targets[index],
             targets[index]->is<ast::Starred>() ? list_of(in, items) : item);
    }
    return;
  }
  if (has_star ? values.size() + 1 < targets.size() : values.size() != targets.size()) {
    raise(in, "ValueError",
          fmt::format("{} values are unpacked into {} names", values.size(), targets.size()));
  }
  auto next = values.begin();
  for (const ast::Expr* target : targets) {
    if (target->is<ast::Starred>()) {
      const auto end = next + static_cast<ptrdiff_t>(values.size() + 1 - targets.size());
      assign(in, scope, *target, in.list({next, end}));
      next = end;
    } else {
      assign(in, scope, *target, *next++);
    }
  }
}

void execute_annotated(Interpreter& in, Scope& scope, const ast::AnnAssign& statement) {
  const auto* const name = statement.target->as<ast::Name>();
  if (name && scope.kind == Scope::Kind::Class) {
    Value annotation = nullptr;
    if (scope.module->has_string_annotations) {
      const Place place(in, statement.annotation->span);
      annotation = in.string_of(statement.annotation->span.text());
    } else {
      annotation = contained(in, [&] { return evaluate(in, scope, *statement.annotation); });
    }
    scope.owner->annotations.set(
        {std::string(mangled(in, scope, name->id)), annotation, statement.span});
  }
  if (statement.value) assign(in, scope, *statement.target, evaluate(in, scope, *statement.value));
}

/// What an update leaves in a part of `object`, which a loop of unknown length would repeat.
Value updated_part(Interpreter& in, Value object, Value value) {
  const OpenLoop& loop = in.frames().open_loop;
  return loop.cause && object->serial < loop.first_serial ? accumulated(in, value, loop.cause)
                                                          : value;
}

void execute_assignment(Interpreter& in, Scope& scope, const ast::Assign& statement) {
  Value value = evaluate(in, scope, *statement.value);
  const ast::Expr* const total = in.frames().open_loop.cause ? accumulator_of(statement) : nullptr;
  if (const auto* attribute = total ? total->as<ast::Attribute>() : nullptr)
    value = updated_part(in, evaluate(in, scope, *attribute->value), value);
  for (const ast::Expr* target : statement.targets) assign(in, scope, *target, value);
}

void execute_augmented(Interpreter& in, Scope& scope, const ast::AugAssign& statement) {
  const auto update = [&](Value old) {
    Value operand = evaluate(in, scope, *statement.value);
    Value result = augmented(in, statement.op, old, operand);
    Observer* const observer = observer_of(in);
    if (observer) observer->updated(old, result);
    return observer ? observer->operated(old, operand, result) : result;
  };
  if (const auto* attribute = statement.target->as<ast::Attribute>()) {
    Value object = evaluate(in, scope, *attribute->value);
    const HashedName name = mangled(in, scope, attribute->name);
    set_attribute(in, object, name,
                  updated_part(in, object, update(get_attribute(in, object, name))));
  } else if (const auto* subscript = statement.target->as<ast::Subscript>()) {
    Value object = evaluate(in, scope, *subscript->value);
    Value index = evaluate(in, scope, *subscript->index);
    set_item(in, object, index, updated_part(in, object, update(get_item(in, object, index))));
  } else {
    assign(in, scope, *statement.target, update(evaluate(in, scope, *statement.target)));
  }
}

void delete_target(Interpreter& in, Scope& scope, const ast::Expr& target) {
  if (const auto* name = target.as<ast::Name>()) {
    unbind_name(scope, name->id);
  } else if (const auto* attribute = target.as<ast::Attribute>()) {
    delete_attribute(in, evaluate(in, scope, *attribute->value),
                     mangled(in, scope, attribute->name));
  } else if (const auto* subscript = target.as<ast::Subscript>()) {
    Value object = evaluate(in, scope, *subscript->value);
    delete_item(in, object, evaluate(in, scope, *subscript->index));
  } else if (const auto* tuple = target.as<ast::Tuple>()) {
    for (const ast::Expr* item : tuple->items) delete_target(in, scope, *item);
  }
}

[[noreturn]] void execute_raise(Interpreter& in, Scope& scope, const ast::Raise& statement) {
  if (statement.exception == nullptr) {
    if (in.frames().handled) throw Raised(*in.frames().handled);
    raise(in, "RuntimeError", "there is no exception to raise again");
  }
  Value exception = evaluate(in, scope, *statement.exception);
  if (exception->is<Class>() || exception->is<External>()) {
    exception = call(in, exception, Arguments{.call = in.here});
  }
  std::string type = exception->is<Instance>() ? python_type_name(*exception) : "Exception";
  type.erase(0, type.rfind('.') + 1);
  in.spend(50);
  throw Raised{type, to_str(in, exception).value_or(""), statement.span, exception};
}

void execute_assert(Interpreter& in, Scope& scope, const ast::Assert& statement) {
  if (Observer* observer = observer_of(in)) observer->asserting(statement);
  Value test = evaluate_test(in, scope, *statement.test);
  note_decision(in, *test);
  const auto known = known_truth(in, test);
  if (known == false) raise(in, "AssertionError", quoted(statement.test->span.text()));
  if (!known && is_open(*test)) settle(in, *test, true);
}

/// Evaluates the decorators, makes the function or class, and binds it as they leave it.
template <class Definition, class Make>
void define(Interpreter& in, Scope& scope, const Definition& definition, const Make& make) {
  std::vector<Value> decorators;
  for (const ast::Expr* decorator : definition.decorators) {
    decorators.push_back(evaluate(in, scope, *decorator));
  }
  Value value = make();
  for (size_t index = decorators.size(); index-- > 0;) {
    const Place place(in, definition.decorators[index]->span);
    const Override caller(in.frames().calling_scope, &scope);
    Value decorated = call(in, decorators[index], {value});
    if (auto* wrapper = decorated->as<Function>(); wrapper && wrapper->wrapped == value)
      wrapper->decorated_at = in.here;
    // A class stays of use behind a decorator that we cannot follow, which mostly registers it.
    if (auto* cls = value->as<Class>(); cls && decorated->is<Unknown>()) {
      cls->doubt = decorated->as<Unknown>()->doubt;
      cls->has_escaped = true;
    } else {
      value = decorated;
    }
  }
  bind_name(in, scope, {definition.name.text, definition.name.hash}, value);
}

/// Hands on the declarations that `torch.jit._overload` made under this name.
void inherit_overloads(Scope& scope, Function& function) {
  Value previous = nullptr;
  if (scope.kind == Scope::Kind::Class) {
    const Member* const member = scope.owner->members.find(function.name);
    previous = member ? member->value : nullptr;
  } else {
    previous = scope.variables.get(function.name).value;
  }
  auto* const declaration = previous ? previous->as<Function>() : nullptr;
  if (declaration == nullptr || declaration->marking != Function::Marking::Overload) return;
  function.overloads = declaration->overloads;
  function.overloads.push_back(declaration);
}

}  // namespace

Function* undecorated_function(Interpreter& in, Scope& scope, const ast::FunctionDef& definition) {
  Function* const function = make_function(in, scope, definition.parameters);
  function->name = definition.name.text;
  function->definition = &definition;
  inherit_overloads(scope, *function);
  return function;
}

void assign(Interpreter& in, Scope& scope, const ast::Expr& target, Value value) {
  if (const auto* name = target.as<ast::Name>()) {
    bind_name(in, scope, {name->id, name->hash}, value);
  } else if (const auto* attribute = target.as<ast::Attribute>()) {
    set_attribute(in, evaluate(in, scope, *attribute->value), mangled(in, scope, attribute->name),
                  value);
  } else if (const auto* subscript = target.as<ast::Subscript>()) {
    Value object = evaluate(in, scope, *subscript->value);
    set_item(in, object, evaluate(in, scope, *subscript->index), value);
  } else if (const auto* tuple = target.as<ast::Tuple>()) {
    unpack(in, scope, tuple->items, value);
  } else if (const auto* list = target.as<ast::List>()) {
    unpack(in, scope, list->items, value);
  } else if (const auto* starred = target.as<ast::Starred>()) {
    assign(in, scope, *starred->value, value);
  }
}

Flow execute(Interpreter& in, Scope& scope, const ast::Stmt& statement) {
  const Place place(in, statement.header);
  const Nesting nesting(in);
  using enum ast::StmtKind;
  switch (statement.kind) {
    case ExprStmt: {
      const ast::Expr& expression = *statement.to<ast::ExprStmt>().value;
      if (!expression.is<ast::StringLiteral>()) evaluate(in, scope, expression);
      break;
    }
    case Assign:
      execute_assignment(in, scope, statement.to<ast::Assign>());
      break;
    case AnnAssign:
      execute_annotated(in, scope, statement.to<ast::AnnAssign>());
      break;
    case AugAssign:
      execute_augmented(in, scope, statement.to<ast::AugAssign>());
      break;
    case Return: {
      const ast::Expr* const value = statement.to<ast::Return>().value;
      scope.returned = value ? evaluate(in, scope, *value) : in.none();
      return Flow::Return;
    }
    case Raise:
      execute_raise(in, scope, statement.to<ast::Raise>());
    case Assert:
      execute_assert(in, scope, statement.to<ast::Assert>());
      break;
    case Delete:
      for (const ast::Expr* target : statement.to<ast::Delete>().targets) {
        delete_target(in, scope, *target);
      }
      break;
    case Pass:
      break;
    case Break:
      return Flow::Break;
    case Continue:
      return Flow::Continue;
    case If:
      return execute_if(in, scope, statement.to<ast::If>());
    case While:
      return execute_while(in, scope, statement.to<ast::While>());
    case For:
      return execute_for(in, scope, statement.to<ast::For>());
    case With:
      return execute_with(in, scope, statement.to<ast::With>());
    case Try:
      return execute_try(in, scope, statement.to<ast::Try>());
    case Match:
      return execute_match(in, scope, statement.to<ast::Match>());
    case FunctionDef: {
      const auto& definition = statement.to<ast::FunctionDef>();
      define(in, scope, definition, [&] { return undecorated_function(in, scope, definition); });
      break;
    }
    case ClassDef: {
      const auto& definition = statement.to<ast::ClassDef>();
      define(in, scope, definition, [&] { return define_class(in, scope, definition); });
      break;
    }
    case Import:
    case ImportFrom:
      execute_import(in, scope, statement);
      break;
    case Global:
      scope.declarations.push_back(&statement.to<ast::Global>());
      break;
    case TypeAlias:
      bind_name(in, scope, statement.to<ast::TypeAlias>().name.text,
                in.opaque("typing.TypeAliasType"));
      break;
  }
  return Flow::Next;
}

Flow execute_contained(Interpreter& in, Scope& scope, const ast::Stmt& statement, uint64_t steps) {
  Path& path = in.path();
  const uint16_t earlier_input = std::exchange(path.last_input, 0);
  Flow flow = Flow::Next;
  const ast::Stmt* const whole = &statement;
  bool exits = false;
  const auto run = [&]() -> Value {
    try {
      if (!in.is_importing && !statement.is<ast::FunctionDef>() &&
          path.skipped.contains(&statement))
        in.spend(UINT64_MAX);
      flow = execute(in, scope, statement);
    } catch (const Raised& raised) {
      exits = raised.type == "SystemExit";
      throw;
    }
    return nullptr;
  };
  // What follows the compiler call may save its result, but it may also train for ever.
  const bool is_past_goals =
      path.has_reached_goal && !in.is_importing && !has_goal_from(path, scope, statement);
  if (is_past_goals) steps = std::min(steps, steps_after_goal);
  const Override past(path.is_past_goals, is_past_goals);
  const uint64_t start = in.budget().steps;
  Value failure = contained(in, run, steps);
  if (failure && in.budget().steps - start >= steps && !holds_goal(path, {&whole, 1}))
    path.skipped.insert(&statement);
  const uint16_t input = path.last_input;
  if (input == 0) path.last_input = earlier_input;
  if (failure == nullptr) return flow;
  // What follows would only run with another value for that input, so it must not see this one.
  if ((input != 0 || exits) && failure->as<Unknown>()->is_raised && !in.is_importing &&
      !path.goals.empty()) {
    if (path.blocking_input == 0) path.blocking_input = input;
    throw RunEnded{};
  }
  forget_effects(in, scope, statement, *failure->as<Unknown>());
  return flow;
}

Flow execute(Interpreter& in, Scope& scope, ast::Block block) {
  // On the way to a goal, a statement that we cannot follow, or that trains for ever, is skipped.
  const Path& path = in.path();
  const bool must_go_on = !path.goals.empty() && !in.frames().is_trying && holds_goal(path, block);
  for (const ast::Stmt* const& statement : block) {
    const bool is_loop = statement->is<ast::For>() || statement->is<ast::While>();
    const Flow flow = must_go_on && !holds_goal(path, {&statement, 1})
                          ? execute_contained(in, scope, *statement,
                                              limits::steps_per_statement / (is_loop ? 16 : 1))
                          : execute(in, scope, *statement);
    if (flow != Flow::Next) return flow;
  }
  return Flow::Next;
}

}  // namespace scriptlint::eval
