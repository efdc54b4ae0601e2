#include <fmt/format.h>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/choices.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/explore/joins.h"
#include "analyzer/eval/explore/steering.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/override.h"

namespace scriptlint::eval {
namespace {

/// Whether a subject matches a pattern of literals and dotted names. Null for any other pattern.
Value matches(Interpreter& in, Scope& scope, Value subject, std::string_view pattern) {
  if (pattern == "_") return in.boolean(true);
  std::vector<Value> alternatives;
  for (const ast::Expr* rest = parse_expression(in, pattern); rest != nullptr;) {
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

Flow execute_if(Interpreter& in, Scope& scope, const ast::If& statement) {
  Value test = evaluate_test(in, scope, *statement.test);
  note_decision(in, *test);
  std::optional<bool> side = known_truth(in, test);
  if (!in.path().goals.empty()) side = steer(in, scope, statement, *test, side);
  if (!side) {
    const Place place(in, statement.test->span);
    if (const std::optional<Flow> flow = join_arms(in, scope, statement, test)) return *flow;
    side = known_truth(in, test);
    if (!side && abandons(in, scope, *test)) return Flow::Abandoned;
    if (!side) side = choose(in, *test);
  }
  return execute(in, scope, *side ? statement.body : statement.otherwise);
}

Flow execute_match(Interpreter& in, Scope& scope, const ast::Match& statement) {
  Value subject = evaluate(in, scope, *statement.subject);
  for (const ast::Match::Case& option : statement.cases) {
    const Place place(in, option.pattern);
    in.spend(200);
    Value test = matches(in, scope, subject, option.pattern.text());
    if (test == nullptr) {
      give_up(in, fmt::format("the pattern {} is not evaluated", quoted(option.pattern.text())));
    }
    if (truth(in, test) && (!option.guard || truth(in, evaluate_test(in, scope, *option.guard)))) {
      return execute(in, scope, option.body);
    }
  }
  return Flow::Next;
}

}  // namespace scriptlint::eval
