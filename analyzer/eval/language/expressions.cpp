#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/joined.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

constexpr size_t longest_display = 100'000;

/// For a name that no scope has as it is written.
[[gnu::noinline]] Value evaluate_missing_name(Interpreter& in, Scope& scope,
                                              const ast::Name& name) {
  if (Value value = find_name(in, scope, mangled(in, scope, name.id))) return value;
  // A local that this path never set means that the path is not one that the code supports.
  const ast::FunctionDef* const function = scope.function ? scope.function->definition : nullptr;
  const bool is_local = function && std::ranges::any_of(function->body, [&](const ast::Stmt* line) {
                          return std::ranges::count(names_bound_by(*line), name.id) > 0;
                        });
  const std::string message = fmt::format("`{}` is not defined", name.id);
  if (is_local || in.frames().is_trying) raise(in, "NameError", message);
  return in.unknown(message);
}

Value evaluate_f_string(Interpreter& in, Scope& scope, const ast::FString& string) {
  std::string text;
  Value open = nullptr;
  for (const ast::FString::Part& part : string.parts) {
    if (part.value == nullptr) {
      text += part.text;
      continue;
    }
    Value value = evaluate(in, scope, *part.value);
    Value format = part.format ? evaluate_f_string(in, scope, *part.format) : nullptr;
    std::optional<std::string> field;
    if (!format || text_of(format)) {
      field = format_field(in, value, part.conversion, format ? *text_of(format) : "");
    }
    text += field.value_or("");
    if (!field) open = derived(in, Kind::Str, string.span.text(), {value, open ? open : value});
  }
  return open ? open : in.string(std::move(text));
}

Items evaluate_items(Interpreter& in, Scope& scope, ast::Exprs expressions) {
  Items items;
  if (expressions.size() > longest_display) {
    items.open = in.unknown_because(
        {"this table is too long to evaluate", in.here, Doubt::Kind::ExhaustedBudget});
    items.values = {items.open};
    return items;
  }
  items.values.reserve(expressions.size());
  for (const ast::Expr* expression : expressions) {
    if (const auto* starred = expression->as<ast::Starred>()) {
      const Items spread = iterate(in, evaluate(in, scope, *starred->value));
      items.values.insert(items.values.end(), spread.values.begin(), spread.values.end());
      if (spread.open) items.open = spread.open;
    } else {
      items.values.push_back(evaluate(in, scope, *expression));
    }
  }
  return items;
}

Value evaluate_dict(Interpreter& in, Scope& scope, const ast::Dict& literal) {
  Dict* const dict = literal.items.empty() ? empty_dict(in) : in.make<Dict>();
  for (const ast::Dict::Item& item : literal.items) {
    if (item.key) {
      Value key = evaluate(in, scope, *item.key);
      dict_set(in, *dict, key, evaluate(in, scope, *item.value));
    } else {
      dict_update(in, *dict, evaluate(in, scope, *item.value));
    }
  }
  return dict;
}

void spread_positional(Interpreter& in, Value iterable, Arguments& arguments) {
  const Items items = iterate(in, iterable);
  if (items.open) arguments.open_spread = items.open;
  // What stands for the items of a wholly unknown value is left to `open_spread`.
  if (iterable->is<Unknown>()) return;
  for (Value value : items.values) arguments.positional.push_back({value, value->origin, {}});
}

void spread_keywords(Interpreter& in, Value mapping, Arguments& arguments) {
  auto* dict = unwrap(mapping)->as<Dict>();
  if (dict == nullptr) {
    dict = in.make<Dict>();
    dict_update(in, *dict, mapping);
  }
  if (!dict->is_complete) arguments.open_spread = mapping->is<Instance>() ? dict : mapping;
  for (const Dict::Item& item : dict->items) {
    if (const std::string* name = text_of(item.key)) {
      arguments.keywords.push_back({item.value, item.value->origin, *name});
    }
  }
}

/// A method that we cannot see into may change its instance.
Value evaluate_callee(Interpreter& in, Scope& scope, const ast::Expr& expression) {
  const auto* const attribute = expression.as<ast::Attribute>();
  if (attribute == nullptr) return evaluate(in, scope, expression);
  const Place place(in, expression.span);
  Value object = evaluate(in, scope, *attribute->value);
  if (object->is<None>()) note_decision(in, *object);
  const HashedName name = mangled(in, scope, attribute->name);
  Value callee = get_attribute(in, object, name);
  const auto* const instance = object->as<Instance>();
  if (instance && callee->is<Unknown>() && !instance->attributes.find(name)) {
    escape(in, object, callee->as<Unknown>()->doubt);
  }
  return callee;
}

Value evaluate_call(Interpreter& in, Scope& scope, const ast::Call& expression) {
  Value callee = evaluate_callee(in, scope, *expression.callee);
  // A method's `self` goes in at once, which spares a copy of the arguments.
  const auto* method = observer_of(in) ? nullptr : callee->as<BoundMethod>();
  if (method && is_compiled_instance(*method->self)) method = nullptr;
  Arguments arguments{.call = expression.span};
  if (method) arguments.positional.push_back({method->self, method->self->origin, {}});
  for (const ast::Expr* argument : expression.arguments) {
    if (const auto* starred = argument->as<ast::Starred>()) {
      spread_positional(in, evaluate(in, scope, *starred->value), arguments);
    } else {
      arguments.positional.push_back({evaluate(in, scope, *argument), argument->span, {}});
    }
  }
  for (const ast::Keyword& keyword : expression.keywords) {
    Value value = evaluate(in, scope, *keyword.value);
    if (keyword.name.text.empty()) {
      spread_keywords(in, value, arguments);
    } else {
      arguments.keywords.push_back({value, keyword.value->span, keyword.name.text});
    }
  }
  const Override caller(in.frames().calling_scope, &scope);
  Value result = call(in, method ? method->function : callee, arguments);
  for (const Argument& argument : arguments.positional) {
    if (argument.value->input != 0) result = with_input_of(in, result, *argument.value);
  }
  return result;
}

/// Evaluates what Python may skip. Null if it raises, as `x.size` does under `x is not None`.
Value evaluate_if_possible(Interpreter& in, Scope& scope, const ast::Expr& expression,
                           bool is_test) {
  try {
    return is_test ? evaluate_test(in, scope, expression) : evaluate(in, scope, expression);
  } catch (const Raised&) {
    return nullptr;
  }
}

bool has_call(const ast::Expr& expression) {
  bool found = false;
  ast::walk(expression, {.expression = [&](const ast::Expr& part) {
              found |= part.is<ast::Call>() || part.is<ast::Walrus>() || part.is<ast::Yield>();
              return !found;
            }});
  return found;
}

bool truth_at(Interpreter& in, Value value, Span span) {
  const Place place(in, span);
  note_decision(in, *value);
  return truth(in, value);
}

Value with_inputs(Interpreter& in, Value result, Value left, Value right) {
  return (left->input | right->input) == 0
             ? result
             : with_input_of(in, result, left->input != 0 ? *left : *right);
}

Value observed_test(Interpreter& in, Value value, Span test) {
  if (Observer* observer = observer_of(in)) observer->tested(value, test);
  return value;
}

Value observed_operator(Interpreter& in, Value left, Value right, Value result) {
  Observer* const observer = observer_of(in);
  return observer ? observer->operated(left, right, result) : result;
}

Value evaluate_bool_op(Interpreter& in, Scope& scope, const ast::BoolOp& expression, bool is_test) {
  const auto operand = is_test ? evaluate_test : evaluate;
  Value left = operand(in, scope, *expression.left);
  if (!is_test) observed_test(in, left, expression.left->span);
  if (!observer_of(in) && !known_truth(in, left) &&
      (is_test || left->is<Bool>() || !has_call(*expression.right))) {
    Value right = evaluate_if_possible(in, scope, *expression.right, is_test);
    if (right && (is_test || (left->is<Bool>() && right->is<Bool>()))) {
      const auto known = known_truth(in, right);
      if (known) return *known == expression.is_and ? left : right;
      return connective(in, expression.is_and, left, right);
    }
    if (Value either = right ? merged(in, left, left, right) : nullptr) return either;
    // A side that ends the program is not one that the code supports.
    if (!right && is_test && left->is<Unknown>() && !left->assumption && !in.frames().is_trying) {
      settle(in, *left, !expression.is_and);
      return in.boolean(!expression.is_and);
    }
  }
  const bool goes_on = truth_at(in, left, expression.left->span) == expression.is_and;
  return goes_on ? operand(in, scope, *expression.right) : left;
}

Value evaluate_comparison(Interpreter& in, Scope& scope, const ast::Compare& expression) {
  Value left = evaluate(in, scope, *expression.operands[0]);
  Value result = nullptr;
  Value open = nullptr;
  for (size_t index = 0; index < expression.ops.size(); ++index) {
    Value right = evaluate(in, scope, *expression.operands[index + 1]);
    result = with_inputs(in, compare(in, expression.ops[index], left, right), left, right);
    Observer* const observer = observer_of(in);
    if (observer) result = observer->compared(expression.ops[index], left, right, result);
    if (expression.ops.size() == 1) break;
    if (index + 1 < expression.ops.size()) observed_test(in, result, expression.span);
    const auto known = known_truth(in, result);
    if (known == false) return result;
    if (!known) open = open ? derived(in, Kind::Bool, "and", {open, result}) : result;
    left = right;
  }
  return open ? open : result;
}

Value evaluate_conditional(Interpreter& in, Scope& scope, const ast::Conditional& expression) {
  Value test = evaluate_test(in, scope, *expression.test);
  if (!observer_of(in) && !known_truth(in, test) && !has_call(*expression.then) &&
      !has_call(*expression.otherwise)) {
    Value first = evaluate_if_possible(in, scope, *expression.then, false);
    Value second = evaluate_if_possible(in, scope, *expression.otherwise, false);
    if (Value either = first && second ? merged(in, test, first, second) : nullptr) {
      return either;
    }
  }
  const bool holds = truth_at(in, test, expression.test->span);
  return evaluate(in, scope, holds ? *expression.then : *expression.otherwise);
}

struct Comprehending {
  const ast::Comprehension& expression;
  Scope& scope;
  Items items;
};

void run_clause(Interpreter& in, Comprehending& run, size_t index, Value iterable) {
  const ast::Comprehension::Clause& clause = run.expression.clauses[index];
  const Items source = iterate(in, iterable);
  if (source.open) run.items.open = source.open;
  OpenLoop& loop = in.frames().open_loop;
  const Override open(loop, source.open ? OpenLoop{source.open, in.next_serial()} : loop);
  for (Value item : source.values) {
    assign(in, run.scope, *clause.target, item);
    const bool is_kept = std::ranges::all_of(clause.conditions, [&](const ast::Expr* condition) {
      Value test = evaluate_test(in, run.scope, *condition);
      if (observer_of(in)) return truth_at(in, test, condition->span);
      const auto known = known_truth(in, test);
      if (!known) run.items.open = test;
      return known.value_or(true);
    });
    if (!is_kept) continue;
    if (index + 1 < run.expression.clauses.size()) {
      run_clause(in, run, index + 1,
                 evaluate(in, run.scope, *run.expression.clauses[index + 1].iterable));
      continue;
    }
    Value key = run.expression.key ? evaluate(in, run.scope, *run.expression.key) : nullptr;
    Value element = evaluate(in, run.scope, *run.expression.element);
    run.items.values.push_back(key ? in.tuple({key, element}) : element);
  }
}

Value evaluate_comprehension(Interpreter& in, Scope& scope, const ast::Comprehension& expression) {
  Value iterable = evaluate(in, scope, *expression.clauses[0].iterable);
  const LocalScope inner(in, Scope::Kind::Comprehension, scope);
  Comprehending run{expression, *inner, {}};
  run_clause(in, run, 0, iterable);
  switch (expression.form) {
    case ast::Comprehension::Form::List:
      return list_of(in, std::move(run.items));
    case ast::Comprehension::Form::Set:
      return set_of(in, run.items);
    case ast::Comprehension::Form::Generator:
      return make_iterator(in, std::move(run.items));
    case ast::Comprehension::Form::Dict:
      break;
  }
  auto* const dict = in.make<Dict>();
  dict_update(in, *dict, list_of(in, std::move(run.items)));
  return dict;
}

Value evaluate_slice(Interpreter& in, Scope& scope, const ast::Slice& expression) {
  const auto bound = [&](const ast::Expr* part) -> Value {
    return part ? evaluate(in, scope, *part) : in.none();
  };
  auto* const slice = in.make<Slice>();
  slice->lower = bound(expression.lower);
  slice->upper = bound(expression.upper);
  slice->step = bound(expression.step);
  return slice;
}

Value evaluate_lambda(Interpreter& in, Scope& scope, const ast::Lambda& lambda) {
  Function* const function = make_function(in, scope, lambda.parameters);
  function->name = "<lambda>";
  function->lambda = &lambda;
  return function;
}

Value evaluate_walrus(Interpreter& in, Scope& scope, const ast::Walrus& expression) {
  Value value = evaluate(in, scope, *expression.value);
  Scope* home = &scope;
  while (home->kind == Scope::Kind::Comprehension) home = home->parent;
  bind_name(in, *home, expression.target->id, value);
  return value;
}

Value evaluate_yield(Interpreter& in, Scope& scope, const ast::Yield& expression) {
  Value value = expression.value ? evaluate(in, scope, *expression.value) : in.none();
  if (scope.on_yield == nullptr) return in.unknown("this `yield` is not evaluated");
  const Items items = expression.is_from ? iterate(in, value) : Items{{value}};
  OpenLoop& loop = in.frames().open_loop;
  const Override open(loop, items.open ? OpenLoop{items.open, in.next_serial()} : loop);
  for (Value item : items.values) (*scope.on_yield)(item);
  return in.none();
}

[[gnu::noinline]] Value evaluate_by_kind(Interpreter& in, Scope& scope,
                                         const ast::Expr& expression) {
  const Place place(in, expression.span);
  const Nesting nesting(in);
  using enum ast::ExprKind;
  switch (expression.kind) {
    case Name: {
      const auto& name = expression.to<ast::Name>();
      Value value = find_name(in, scope, {name.id, name.hash});
      return value ? value : evaluate_missing_name(in, scope, name);
    }
    case NoneLiteral:
      return in.none();
    case Ellipsis:
      return find_library_value(in, "builtins.Ellipsis");
    case BoolLiteral:
      return in.boolean(expression.to<ast::BoolLiteral>().value);
    case IntLiteral:
      return in.integer(expression.to<ast::IntLiteral>().value);
    case FloatLiteral:
      return in.real(expression.to<ast::FloatLiteral>().value);
    case ComplexLiteral:
      return in.opaque("complex");
    case StringLiteral: {
      const auto& literal = expression.to<ast::StringLiteral>();
      if (literal.is_bytes) return in.opaque("bytes");
      return in.string_of(literal.value);
    }
    case FString:
      return evaluate_f_string(in, scope, expression.to<ast::FString>());
    case Attribute: {
      const auto& attribute = expression.to<ast::Attribute>();
      Value object = evaluate(in, scope, *attribute.value);
      return get_attribute(in, object, mangled(in, scope, attribute.name));
    }
    case Subscript: {
      const auto& subscript = expression.to<ast::Subscript>();
      Value object = evaluate(in, scope, *subscript.value);
      Value index = evaluate(in, scope, *subscript.index);
      Value item = get_item(in, object, index);
      return observer_of(in) ? observer_of(in)->item(object, index, item) : item;
    }
    case Slice:
      return evaluate_slice(in, scope, expression.to<ast::Slice>());
    case Call:
      return evaluate_call(in, scope, expression.to<ast::Call>());
    case Unary: {
      const auto& operation = expression.to<ast::Unary>();
      if (operation.op == ast::UnaryOp::Not) {
        Value test = evaluate_test(in, scope, *operation.operand);
        return with_input_of(in, negated(in, test), *test);
      }
      Value operand = evaluate(in, scope, *operation.operand);
      return observed_operator(in, operand, operand, unary(in, operation.op, operand));
    }
    case Binary: {
      const auto& operation = expression.to<ast::Binary>();
      Value left = evaluate(in, scope, *operation.left);
      Value right = evaluate(in, scope, *operation.right);
      if (left->is<None>() || right->is<None>())
        note_decision(in, left->is<None>() ? *left : *right);
      return observed_operator(in, left, right,
                               with_inputs(in, binary(in, operation.op, left, right), left, right));
    }
    case BoolOp:
      return evaluate_bool_op(in, scope, expression.to<ast::BoolOp>(), false);
    case Compare:
      return evaluate_comparison(in, scope, expression.to<ast::Compare>());
    case Conditional:
      return evaluate_conditional(in, scope, expression.to<ast::Conditional>());
    case Tuple:
      return tuple_of(in, evaluate_items(in, scope, expression.to<ast::Tuple>().items));
    case List:
      return list_of(in, evaluate_items(in, scope, expression.to<ast::List>().items));
    case Set:
      return set_of(in, evaluate_items(in, scope, expression.to<ast::Set>().items));
    case Dict:
      return evaluate_dict(in, scope, expression.to<ast::Dict>());
    case Comprehension:
      return evaluate_comprehension(in, scope, expression.to<ast::Comprehension>());
    case Lambda:
      return evaluate_lambda(in, scope, expression.to<ast::Lambda>());
    case Walrus:
      return evaluate_walrus(in, scope, expression.to<ast::Walrus>());
    case Yield:
      return evaluate_yield(in, scope, expression.to<ast::Yield>());
    case Await:
      return evaluate(in, scope, *expression.to<ast::Await>().value);
    case Starred:
      break;
  }
  return in.unknown(fmt::format("{} is not evaluated", quoted(expression.span.text())));
}

}  // namespace

Value evaluate(Interpreter& in, Scope& scope, const ast::Expr& expression) {
  // Half of all expressions are names, and most of those have a value at hand.
  if (const auto* name = expression.as<ast::Name>()) {
    if (Value value = ready_value(in, scope, {name->id, name->hash})) {
      ++in.budget().steps;
      return value;
    }
  }
  return evaluate_by_kind(in, scope, expression);
}

Value evaluate_test(Interpreter& in, Scope& scope, const ast::Expr& expression) {
  const auto* const operation = expression.as<ast::BoolOp>();
  if (operation == nullptr)
    return observed_test(in, evaluate(in, scope, expression), expression.span);
  const Place place(in, expression.span);
  const Nesting nesting(in);
  return evaluate_bool_op(in, scope, *operation, true);
}

const ast::Expr* parse_expression(Interpreter& in, std::string_view text) {
  std::unique_ptr<syntax::Fragment>& fragment =
      in.frames().fragments[Joined{std::to_string(fingerprint_of(in.here)), " ", text}];
  if (!fragment) fragment = syntax::parse_fragment(std::string(text), in.here);
  return fragment->expression;
}

Value evaluate_text(Interpreter& in, Scope& scope, std::string_view text) {
  in.spend(200 + 10 * text.size());
  const ast::Expr* const expression = parse_expression(in, text);
  if (expression == nullptr) raise(in, "SyntaxError", std::string(text));
  return evaluate(in, scope, *expression);
}

}  // namespace scriptlint::eval
