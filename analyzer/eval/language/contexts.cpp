#include "analyzer/eval/language/contexts.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// What is left to do of a generator that has stopped. It gets the exception to go on with, if any.
using Rest = std::function<void(const Raised*)>;

bool has_yield(const ast::Stmt& statement) {
  bool found = false;
  ast::walk(
      statement,
      {.statement = [](const ast::Stmt& part) { return !part.is<ast::FunctionDef>(); },
       .expression = [&](const ast::Expr& part) { return !(found |= part.is<ast::Yield>()); }});
  return found;
}

/// Runs a generator in two parts. We have no coroutines, so this follows the statements around the
/// `yield` itself, and leaves all others to `execute`.
class Suspension {
 public:
  Suspension(Interpreter& in, Scope& scope) : in_(in), scope_(scope) {}

  Value yielded() const { return yielded_; }

  /// Empty if the block ended without a `yield`.
  Rest run(ast::Block block) {
    for (size_t index = 0; index < block.size(); ++index) {
      const ast::Stmt& statement = *block[index];
      if (!has_yield(statement)) {
        if (execute(in_, scope_, statement) != Flow::Next) lose_track();
      } else if (Rest inner = run(statement)) {
        return [&in = in_, &scope = scope_, inner,
                later = block.subspan(index + 1)](const Raised* raised) {
          inner(raised);
          // A `return` in the part that has just run ends the generator.
          if (scope.returned == nullptr) execute(in, scope, later);
        };
      }
    }
    return {};
  }

 private:
  [[noreturn]] void lose_track() { give_up(in_, "this context manager's `yield` is not followed"); }

  Rest run(const ast::Stmt& statement) {
    if (const auto* branch = statement.as<ast::If>())
      return run(truth(in_, evaluate_test(in_, scope_, *branch->test)) ? branch->body
                                                                       : branch->otherwise);
    if (const auto* attempt = statement.as<ast::Try>()) return run_try(*attempt);
    if (const auto* with = statement.as<ast::With>()) return run_with(*with, 0);
    const auto* const line = statement.as<ast::ExprStmt>();
    const auto* const yield = line ? line->value->as<ast::Yield>() : nullptr;
    if (yield == nullptr || yield->is_from) lose_track();
    yielded_ = yield->value ? evaluate(in_, scope_, *yield->value) : in_.none();
    return [](const Raised* raised) {
      if (raised) throw Raised(*raised);
    };
  }

  /// Runs a part of a `try` block. An exception is followed only if no handler may take it.
  static void guard(Interpreter& in, Scope& scope, const ast::Try& attempt,
                    const std::function<void()>& part) {
    try {
      part();
    } catch (const Raised&) {
      if (!attempt.handlers.empty())
        give_up(in, "an exception in this context manager is not followed");
      execute(in, scope, attempt.finally);
      throw;
    }
  }

  Rest run_try(const ast::Try& attempt) {
    Rest inner;
    guard(in_, scope_, attempt, [&] { inner = run(attempt.body); });
    if (!inner) lose_track();
    return [&in = in_, &scope = scope_, &attempt, inner](const Raised* raised) {
      guard(in, scope, attempt, [&] { inner(raised); });
      if (scope.returned == nullptr) execute(in, scope, attempt.otherwise);
      execute(in, scope, attempt.finally);
    };
  }

  Rest run_with(const ast::With& with, size_t index) {
    if (index == with.items.size()) return run(with.body);
    Value manager = evaluate(in_, scope_, *with.items[index].context);
    Value entered = enter_context(in_, manager);
    if (const ast::Expr* target = with.items[index].target) assign(in_, scope_, *target, entered);
    const Rest inner = run_with(with, index + 1);
    if (!inner) lose_track();
    return [&in = in_, manager, inner](const Raised* raised) {
      try {
        inner(raised);
      } catch (const Raised& escaping) {
        if (exit_context(in, manager, &escaping)) return;
        throw;
      }
      exit_context(in, manager, nullptr);
    };
  }

  Interpreter& in_;
  Scope& scope_;
  Value yielded_ = nullptr;
};

/// The scope of a call, with its parameters bound, that outlives it.
Scope& start_call(Interpreter& in, Function& generator, const Arguments& arguments) {
  const LocalScope scope(in, Scope::Kind::Function, *generator.scope);
  scope->function = &generator;
  if (generator.owner) scope->owner = generator.owner;
  bind_parameters(in, *scope, generator, arguments);
  capture(*scope);
  return *scope;
}

}  // namespace

Value enter_context(Interpreter& in, Value manager) {
  if (auto* pending = opaque_as<PendingContext>(manager)) {
    Function& generator = *pending->generator;
    if (generator.definition == nullptr || !generator.definition->is_generator)
      give_up(in, "this context manager is not followed");
    const Nesting nesting(in);
    Suspension suspension(in, start_call(in, generator, pending->arguments));
    Rest rest = suspension.run(generator.definition->body);
    if (!rest) raise(in, "RuntimeError", "the generator did not yield");
    modify(in, *pending).resume = std::move(rest);
    return suspension.yielded();
  }
  if (Value entered = derived_graph_value(in, graph_use::entered, {manager})) return entered;
  Value enter = find_special(in, manager, "__enter__");
  return enter ? call(in, enter, Arguments{.call = in.here}) : in.unknown_from(*manager);
}

bool exit_context(Interpreter& in, Value manager, const Raised* raised) {
  if (auto* pending = opaque_as<PendingContext>(manager)) {
    const Rest rest = std::exchange(modify(in, *pending).resume, {});
    try {
      if (rest) rest(raised);
    } catch (const Raised& escaping) {
      if (raised && escaping.exception == raised->exception) return false;
      throw;
    }
    return raised && rest;
  }
  if (derived_graph_value(in, graph_use::left, {manager})) return false;
  Value exit = find_special(in, manager, "__exit__");
  if (exit == nullptr) return false;
  Value exception = in.none();
  if (raised)
    exception = raised->exception ? raised->exception : allocate(in, exception_class(in, *raised));
  Value swallows =
      call(in, exit, {raised ? type_of(in, exception) : exception, exception, in.none()});
  return raised && known_truth(in, swallows) == true;
}

}  // namespace scriptlint::eval
