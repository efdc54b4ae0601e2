#include "analyzer/eval/explore/steering.h"

#include <algorithm>

#include "analyzer/eval/explore/choices.h"
#include "analyzer/source/override.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// A loop may make the same one in each round.
constexpr size_t most_detours = 32;

bool leaves(ast::Block block) {
  return ends_in_raise(block) ||
         (!block.empty() && (block.back()->is<ast::Return>() || block.back()->is<ast::Continue>()));
}

/// The side of an `if` that leads to a goal, if only one does.
std::optional<bool> side_towards_goal(const Path& path, const Scope& scope,
                                      const ast::If& statement) {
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

}  // namespace

bool holds_goal(const Path& path, ast::Block block) {
  if (block.empty() || path.goals.empty()) return false;
  const SourceFile* const file = block.front()->span.file;
  if (std::ranges::none_of(path.goals, [&](Span goal) { return goal.file == file; })) return false;
  const Span span = ast::decorated_span(*block.front()).through(block.back()->span);
  return std::ranges::any_of(path.goals, [&](Span goal) { return span.contains(goal); });
}

bool has_goal_from(const Path& path, const Scope& scope, const ast::Stmt& statement) {
  const ast::FunctionDef* const function = scope.function ? scope.function->definition : nullptr;
  const Span rest{statement.span.file, statement.span.begin,
                  function ? function->span.end : UINT32_MAX};
  return std::ranges::any_of(path.goals, [&](Span goal) { return rest.contains(goal); });
}

std::optional<bool> steer(Interpreter& in, const Scope& scope, const ast::If& statement,
                          const Object& test, std::optional<bool> known) {
  Path& path = in.path();
  const std::optional<bool> wanted = side_towards_goal(path, scope, statement);
  if (!wanted || wanted == known) return known;
  if (known) {
    if (path.blocking_input == 0) path.blocking_input = test.input;
    const ast::Block avoided = *wanted ? statement.body : statement.otherwise;
    if (test.input != 0 && !avoided.empty() && path.detours.size() < most_detours)
      path.detours.push_back({avoided.front()->span.through(avoided.back()->span), test.input});
    return known;
  }
  if (!path.has_one_target) {
    const Override place(in.here, statement.test->span);
    return choose_first(in, test, *wanted);
  }
  settle(in, test, *wanted);
  return wanted;
}

bool ends_in_raise(ast::Block block) {
  if (block.empty()) return false;
  const auto* const assertion = block.back()->as<ast::Assert>();
  const auto* const literal = assertion ? assertion->test->as<ast::BoolLiteral>() : nullptr;
  return literal ? !literal->value : block.back()->is<ast::Raise>();
}

}  // namespace scriptlint::eval
