#include "rules/editing/site.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/project/project.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

std::vector<Block> blocks_of(const Stmt& statement) {
  if (const auto* branch = statement.as<If>()) return {branch->body, branch->otherwise};
  if (const auto* loop = statement.as<For>()) return {loop->body, loop->otherwise};
  if (const auto* loop = statement.as<While>()) return {loop->body, loop->otherwise};
  if (const auto* with = statement.as<With>()) return {with->body};
  if (const auto* function = statement.as<FunctionDef>()) return {function->body};
  if (const auto* type = statement.as<ClassDef>()) return {type->body};
  if (const auto* attempt = statement.as<Try>()) {
    std::vector<Block> blocks{attempt->body, attempt->otherwise, attempt->finally};
    for (const Try::Handler& handler : attempt->handlers) blocks.push_back(handler.body);
    return blocks;
  }
  return {};
}

void flatten(const Expr* target, std::vector<const Expr*>& targets) {
  const Exprs items = items_of(*target);
  if (items.empty())
    targets.push_back(target->is<Starred>() ? target->to<Starred>().value : target);
  for (const Expr* item : items) flatten(item, targets);
}

/// Unknown for anything but an int or a float.
Type number_type(const Expr& value) {
  const Type type = literal_type(value);
  return type.is(TypeKind::Int) || type.is(TypeKind::Float) ? type : Type();
}

Type arithmetic_type(const Binary& binary) {
  const Type left = number_type(*binary.left);
  const Type right = number_type(*binary.right);
  if (left.is_unknown() || right.is_unknown()) return {};
  if (binary.op == BinaryOp::Div || left != right) return Type(TypeKind::Float);
  if (binary.op != BinaryOp::Pow || left.is(TypeKind::Float)) return left;
  // `10**6` is an int, and `10**-6` a float.
  if (!is_int_literal(*binary.right)) return {};
  return binary.right->is<Unary>() ? Type(TypeKind::Float) : left;
}

bool has_parameter(std::span<const ast::Parameter> parameters, std::string_view name) {
  return std::ranges::any_of(parameters,
                             [&](const ast::Parameter& each) { return each.name.text == name; });
}

}  // namespace

Site::Site(const Context& context, Span place) : context(context), span(place) {
  if (place) tree = context.project.tree(place.file->path());
  if (!tree || tree->file != place.file) {
    tree = nullptr;
    return;
  }
  const auto keep_in = [&](auto& nodes) {
    return [&nodes, place](const auto& node) {
      if (node.span.contains(place)) nodes.push_back(&node);
      return node.span.contains(place);
    };
  };
  const auto holder = std::ranges::lower_bound(tree->body, place.end, {},
                                               [](const Stmt* each) { return each->span.end; });
  statements.reserve(8);
  expressions.reserve(8);
  if (holder != tree->body.end()) walk(**holder, {keep_in(statements), keep_in(expressions)});
}

const Expr* Site::expression() const {
  return !expressions.empty() && expressions.back()->span == span ? expressions.back() : nullptr;
}

const Expr* Site::parent_of(const Expr* child) const {
  const auto found = std::ranges::find(expressions, child);
  return found == expressions.end() || found == expressions.begin() ? nullptr : *(found - 1);
}

const Call* Site::call_taking(const Expr* argument) const {
  const auto* call = as<Call>(parent_of(argument));
  return call && call->callee != argument ? call : nullptr;
}

const Call* Site::call_of(const Expr* callee) const {
  const auto* call = as<Call>(parent_of(callee));
  return call && call->callee == callee ? call : nullptr;
}

const ClassDef* Site::owner() const {
  const auto function = std::ranges::find(statements, enclosing<FunctionDef>());
  if (function == statements.end() || function == statements.begin()) return nullptr;
  return (*(function - 1))->as<ClassDef>();
}

Block Site::block_of(const Stmt* statement) const {
  const auto found = std::ranges::find(statements, statement);
  if (found == statements.end()) return {};
  if (found == statements.begin()) return tree->body;
  for (const Block block : blocks_of(**(found - 1))) {
    if (std::ranges::count(block, statement) > 0) return block;
  }
  return {};
}

const ast::Parameter* Site::parameter(std::string_view name) const {
  const auto* function = enclosing<FunctionDef>();
  if (!function) return nullptr;
  for (const ast::Parameter& parameter : function->parameters) {
    if (parameter.name.text == name) return &parameter;
  }
  return nullptr;
}

std::vector<const Stmt*> Site::statements_in_function() const {
  const auto function = std::ranges::find(statements, enclosing<FunctionDef>());
  if (function == statements.end()) return {};
  return {function + 1, statements.end()};
}

bool Site::is_always_evaluated() const {
  if (const auto* check = as<Assert>(statement()); check && !check->test->span.contains(span)) {
    return false;
  }
  return std::ranges::none_of(expressions, [&](const Expr* outer) {
    if (const auto* choice = outer->as<Conditional>()) return !choice->test->span.contains(span);
    if (const auto* logic = outer->as<BoolOp>()) return !logic->left->span.contains(span);
    return outer->is<Comprehension>() || outer->is<Lambda>();
  });
}

std::string_view self_attribute(const Expr& expression) {
  const auto* attribute = expression.as<Attribute>();
  return attribute && attribute->value->span.text() == "self" ? attribute->name.text : "";
}

std::string_view called_name(const Call& call) {
  if (const auto* attribute = call.callee->as<Attribute>()) return attribute->name.text;
  return call.callee->is<Name>() ? call.callee->to<Name>().id : "";
}

const Keyword* keyword(const Call& call, std::string_view name) {
  for (const Keyword& each : call.keywords) {
    if (each.name.text == name) return &each;
  }
  return nullptr;
}

const Call* call_made_by(const Stmt& statement) {
  return statement.is<ExprStmt>() ? statement.to<ExprStmt>().value->as<Call>() : nullptr;
}

Exprs items_of(const Expr& value) {
  return value.is<Tuple>()  ? value.to<Tuple>().items
         : value.is<List>() ? value.to<List>().items
                            : Exprs{};
}

bool is_none_check(const Expr& expression, std::string_view checked) {
  const auto* compare = expression.as<Compare>();
  return compare && compare->ops.size() == 1 && compare->operands[1]->is<NoneLiteral>() &&
         compare->operands[0]->span.text() == checked;
}

bool has_star(Exprs items) {
  return std::ranges::any_of(items, [](const Expr* item) { return item->is<Starred>(); });
}

bool has_arguments(const Call& call, size_t count) {
  return call.arguments.size() == count && call.keywords.empty() && !has_star(call.arguments);
}

const Expr* decorator(const FunctionDef& function, std::string_view name) {
  for (const Expr* each : function.decorators) {
    const Expr& named = each->is<Call>() ? *each->to<Call>().callee : *each;
    if (last_name(dotted_name(named)) == name) return each;
  }
  return nullptr;
}

std::vector<const Expr*> targets_of(const Stmt& statement) {
  std::vector<const Expr*> targets;
  if (const auto* assign = statement.as<Assign>()) {
    for (const Expr* target : assign->targets) flatten(target, targets);
  }
  if (const auto* assign = statement.as<AnnAssign>()) flatten(assign->target, targets);
  if (const auto* assign = statement.as<AugAssign>()) flatten(assign->target, targets);
  if (const auto* loop = statement.as<For>()) flatten(loop->target, targets);
  return targets;
}

std::vector<const Expr*> uses_of_variable(Block block, std::string_view name) {
  return find_all(block,
                  [&](const Expr& each) { return each.is<Name>() && each.to<Name>().id == name; });
}

std::span<const Expr* const> uses_in_file(const Site& site, std::string_view name) {
  return site.context.index.of(*site.tree).uses_of(name);
}

bool is_local(const Site& site, std::string_view name) {
  const auto binds_in_scope = [&](const Stmt* scope) {
    if (const auto* function = scope->as<FunctionDef>()) {
      return has_parameter(function->parameters, name) || binds(function->body, name);
    }
    // A method's body does not see its class's names, but its header does.
    const auto* function = site.enclosing<FunctionDef>();
    return scope->is<ClassDef>() && (!function || function->header.contains(site.span)) &&
           binds(scope->to<ClassDef>().body, name);
  };
  const auto binds_in_expression = [&](const Expr* scope) {
    if (const auto* lambda = scope->as<Lambda>()) return has_parameter(lambda->parameters, name);
    const auto* built = scope->as<Comprehension>();
    return built && std::ranges::any_of(built->clauses, [&](const Comprehension::Clause& clause) {
             std::vector<const Expr*> targets;
             flatten(clause.target, targets);
             return std::ranges::any_of(
                 targets, [&](const Expr* each) { return dotted_name(*each) == name; });
           });
  };
  return std::ranges::any_of(site.statements, binds_in_scope) ||
         std::ranges::any_of(site.expressions, binds_in_expression);
}

const Stmt* top_level_definition(const Site& site, const Expr& name) {
  if (!site.tree || !name.is<Name>()) return nullptr;
  const std::string_view id = name.to<Name>().id;
  if (!site.context.index.of(*site.tree).globals.contains(id) || is_local(site, id)) {
    return nullptr;
  }
  const Stmt* found = nullptr;
  for (const Stmt* each : site.tree->body) {
    // Code at the top level sees what stands above it, and a function's body the last of all.
    if (found && !site.enclosing<FunctionDef>() && each->span.end >= site.span.begin) break;
    const auto* function = each->as<FunctionDef>();
    const auto* type = each->as<ClassDef>();
    if (function || type
            ? (function ? function->name : type->name).text == id
            : each->is<Assign>() && dotted_name(*each->to<Assign>().targets[0]) == id) {
      found = each;
    }
  }
  return found;
}

bool is_int_literal(const Expr& expression) {
  const auto* unary = expression.as<Unary>();
  const Expr& number = unary && unary->op == UnaryOp::Minus ? *unary->operand : expression;
  return number.is<IntLiteral>() && number.span.end == expression.span.end &&
         number.span.text().find_first_not_of("0123456789_") == std::string_view::npos;
}

Type literal_type(const Expr& value) {
  if (const auto* unary = value.as<Unary>()) {
    return unary->op == UnaryOp::Not ? Type(TypeKind::Bool) : number_type(*unary->operand);
  }
  if (const auto* binary = value.as<Binary>()) return arithmetic_type(*binary);
  if (const auto* tuple = value.as<Tuple>()) {
    std::vector<Type> items;
    for (const Expr* item : tuple->items) items.push_back(literal_type(*item));
    return Type::tuple(items);
  }
  return Type(value.is<BoolLiteral>()     ? TypeKind::Bool
              : value.is<IntLiteral>()    ? TypeKind::Int
              : value.is<FloatLiteral>()  ? TypeKind::Float
              : value.is<StringLiteral>() ? TypeKind::Str
                                          : TypeKind::Unknown);
}

bool is_pure(const Expr& expression) {
  bool pure = true;
  walk(expression, {.expression = [&](const Expr& part) {
         if (const auto* call = part.as<Call>()) {
           const std::string_view name = called_name(*call);
           pure &= name == "len" || name == "size" || name == "dim";
         }
         pure &= !part.is<Walrus>() && !part.is<Await>() && !part.is<Yield>();
         return pure;
       }});
  return pure;
}

std::string as_operand(const Expr& expression) {
  const std::string_view text = expression.span.text();
  const bool binds_tightly = expression.is<Name>() || expression.is<Attribute>() ||
                             expression.is<Call>() || expression.is<Subscript>() ||
                             expression.is<List>();
  return binds_tightly && text.find('\n') == text.npos ? std::string(text)
                                                       : fmt::format("({})", text);
}

std::string as_term(const Expr& expression) {
  const bool is_number = expression.is<IntLiteral>() || expression.is<FloatLiteral>();
  return is_number ? std::string(expression.span.text()) : as_operand(expression);
}

std::string as_arguments(Exprs items) {
  std::string text;
  for (const Expr* each : items) text.append(text.empty() ? "" : ", ").append(each->span.text());
  return text;
}

std::string in_place_of(const Site& site, const Expr& replaced, const std::string& text) {
  const bool stands_alone = !site.parent_of(&replaced) || site.call_taking(&replaced);
  return stands_alone ? text : fmt::format("({})", text);
}

std::vector<const Expr*> find_all(Block block, const std::function<bool(const Expr&)>& matches) {
  std::vector<const Expr*> found;
  walk(block, {.expression = [&](const Expr& expression) {
         if (matches(expression)) found.push_back(&expression);
         return true;
       }});
  return found;
}

std::vector<const Stmt*> assignments_to(std::string_view target, Block block) {
  std::vector<const Stmt*> found;
  const auto is_target = [&](const Expr* each) { return dotted_name(*each) == target; };
  walk(block, {[&](const Stmt& statement) {
                 if (std::ranges::any_of(targets_of(statement), is_target)) {
                   found.push_back(&statement);
                 }
                 return true;
               },
               [](const Expr&) { return false; }});
  return found;
}

const Expr* assigned_value(const Stmt* statement) {
  if (const auto* assign = as<Assign>(statement)) {
    return assign->targets.size() == 1 && !assign->targets[0]->is<Tuple>() ? assign->value
                                                                           : nullptr;
  }
  return as<AnnAssign>(statement) ? statement->to<AnnAssign>().value : nullptr;
}

const FunctionDef* method(const ClassDef& type, std::string_view name) {
  const FunctionDef* last = nullptr;
  for (const Stmt* statement : type.body) {
    const auto* function = statement->as<FunctionDef>();
    if (function && function->name.text == name) last = function;
  }
  return last;
}

bool declares(const ClassDef& type, std::string_view name) {
  return std::ranges::any_of(type.body, [&](const Stmt* statement) {
    return !statement->is<FunctionDef>() && !assignments_to(name, {&statement, 1}).empty();
  });
}

std::string unused_name(const FunctionDef& function, std::string_view wish) {
  constexpr std::string_view keywords =
      "and as assert async await break class continue def del elif else except finally for from "
      "global if import in is lambda nonlocal not or pass raise return try while with yield";
  const auto is_taken = [&](const std::string& name) {
    return is_among(name, keywords) || mentions(function.header.text(), name) ||
           ast::mentions(function.body, name);
  };
  std::string name(wish);
  for (int attempt = 2; is_taken(name); ++attempt) name = fmt::format("{}_{}", wish, attempt);
  return name;
}

bool mentions(std::string_view text, std::string_view word) { return syntax::has_word(text, word); }

}  // namespace scriptlint::rules::fixes
