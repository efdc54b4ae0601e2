#include "analyzer/targets/script/python_callers.h"

#include <algorithm>
#include <set>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/project/locations.h"
#include "analyzer/project/project.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/findings/hazards.h"

namespace scriptlint::script {
namespace {

/// The name that holds the scripted thing, and the code that can use it.
struct Holder {
  std::string name;
  ast::Block scope;
  /// Uses before this byte, or from `until` on, are of something else.
  uint32_t from = 0;
  uint32_t until = UINT32_MAX;
};

/// From the first statement that does not end before this byte.
ast::Block from_byte(ast::Block block, uint32_t byte) {
  return {std::ranges::lower_bound(block, byte, {},
                                   [](const ast::Stmt* each) { return each->span.end; }),
          block.end()};
}

Holder find_holder(const syntax::Tree& tree, Span script_call) {
  Holder holder{.scope = from_byte(tree.commands, script_call.end)};
  const auto is_call = [&](const ast::Expr* node) { return node->span == script_call; };
  const auto visit = [&](const ast::Stmt& statement) {
    const auto* function = statement.as<ast::FunctionDef>();
    const auto* assign = statement.as<ast::Assign>();
    if (function && std::ranges::any_of(function->decorators, is_call)) {
      holder.name = function->name.text;
      holder.from = statement.span.end;
      return false;
    }
    if (assign && is_call(assign->value)) {
      holder.name = ast::dotted_name(*assign->targets.front());
      holder.from = statement.span.end;
    } else if (assign && holder.from > 0 &&
               ast::dotted_name(*assign->targets.front()) == holder.name) {
      holder.until = std::min(holder.until, statement.span.end);
    } else if (function && statement.span.contains(script_call)) {
      holder.scope = function->body;
    }
    // Until it is found, only what holds the call can matter.
    return holder.from > 0 || statement.span.contains(script_call);
  };
  const ast::Visitor visitor{visit, [](const ast::Expr&) { return false; }};
  const ast::Block rest = from_byte(tree.body, script_call.end);
  if (rest.empty()) return holder;
  ast::walk(*rest.front(), visitor);
  if (holder.from > 0) ast::walk(from_byte(tree.commands, rest.front()->span.end + 1), visitor);
  return holder;
}

std::optional<Type> literal_type(const ast::Expr& node) {
  if (const auto* unary = node.as<ast::Unary>()) return literal_type(*unary->operand);
  if (node.is<ast::IntLiteral>()) return Type(TypeKind::Int);
  if (node.is<ast::FloatLiteral>()) return Type(TypeKind::Float);
  if (node.is<ast::BoolLiteral>()) return Type(TypeKind::Bool);
  return node.is<ast::StringLiteral>() ? std::optional(Type(TypeKind::Str)) : std::nullopt;
}

void check_literal_arguments(Context& context, const ast::Call& call, const Signature& signature) {
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    const ast::Expr* argument = i < call.arguments.size() ? call.arguments[i] : nullptr;
    if (argument && argument->is<ast::Starred>()) return;
    for (const ast::Keyword& keyword : call.keywords) {
      if (keyword.name.text == parameter.name) argument = keyword.value;
    }
    const std::optional<Type> type = argument && parameter.is_inferred && parameter.span
                                         ? literal_type(*argument)
                                         : std::nullopt;
    if (type)
      warn(context, parameter.span, NumberForTensor{parameter.name, {argument->span, *type}});
  }
}

/// What a dotted name stands for among the globals of the file that it is in. May be null.
eval::Value global_named(Program& program, const ast::Expr& node) {
  if (const auto* attribute = node.as<ast::Attribute>()) {
    const eval::Value owner = global_named(program, *attribute->value);
    const bool is_module = owner && (owner->is<eval::Module>() || owner->is<eval::External>());
    return is_module
               ? eval::attribute_of(program.interpreter, owner, attribute->name.text, node.span)
               : nullptr;
  }
  const auto* name = node.as<ast::Name>();
  return name ? eval::look_up(
                    program.interpreter,
                    *eval::module_in_file(program.interpreter, node.span.file->path()).globals,
                    name->id)
              : nullptr;
}

/// A handler for an exception class that the compiled code raises, which arrives as another class.
void check_handlers(Context& context, const ast::Try& attempt, const Unit& callee) {
  for (const ast::Try::Handler& handler : attempt.handlers) {
    const eval::Value caught =
        handler.type ? global_named(context.program, *handler.type) : nullptr;
    if (!caught || library_name(*caught) == "builtins.Exception" ||
        library_name(*caught) == "builtins.BaseException")
      continue;
    if (std::ranges::count(callee.raised, caught) > 0)
      warn(context, handler.header, DifferentResult{DifferentResult::Kind::ExceptionType});
  }
}

/// Whether a test or a handler that is not also around the compiler call stands over this one. Only
/// evaluation can then tell whether it goes wrong.
bool is_guarded(Program& program, Span call, Span script_call, bool counts_tests) {
  return std::ranges::any_of(
      statements_around(program.interpreter.project(), call), [&](const ast::Stmt* around) {
        const bool is_guard = around->is<ast::Try>() || around->is<ast::With>() ||
                              (counts_tests && around->is<ast::If>());
        return is_guard && !around->span.contains(script_call);
      });
}

void check_method_exists(Context& context, const ModuleType& module, std::string_view name,
                         Span place) {
  const eval::Member* member = module.cls().find(name);
  const auto* method = member ? member->value->as<eval::Function>() : nullptr;
  if (!method || !method->definition || module.methods.contains(name) ||
      module.cls().derives_from("torch.jit.ScriptModule") || FunctionSource(*method).is_ignored())
    return;
  // The scripted module has torch's own `train`, `save` and the like.
  if (eval::attribute_of(context.program.interpreter,
                         eval::library_value(context.program.interpreter, "torch.jit.ScriptModule"),
                         name, place))
    return;
  warn(context, place, MethodNotExported{std::string(name), method->definition->header});
}

/// A module's attribute that compiled code has read, and that Python assigns to afterwards.
void check_frozen_globals(Context& context, const ast::Assign& assign) {
  const auto* target = assign.targets.front()->as<ast::Attribute>();
  for (const FrozenRead& read : context.program.frozen_reads) {
    if (target && target->name.text == read.name &&
        global_named(context.program, *target->value) == read.module)
      warn(context, read.place, FrozenGlobal{assign.span});
  }
}

}  // namespace

void check_python_callers(Context& context, Span script_call, const ModuleType* module,
                          const std::vector<const Unit*>& entry_points) {
  const syntax::Tree* tree =
      script_call ? context.program.interpreter.project().tree(script_call.file->path()) : nullptr;
  if (!tree) return;
  const Holder holder = find_holder(*tree, script_call);
  if (holder.name.empty() && context.program.frozen_reads.empty()) return;
  std::vector<const ast::Try*> attempts;
  std::set<std::string> assigned;
  const auto check_call = [&](const ast::Call& call) {
    const std::string callee = ast::dotted_name(*call.callee);
    const bool is_method = module && callee.starts_with(holder.name + ".");
    if (holder.name.empty() || (callee != holder.name && !is_method)) return;
    const std::string method = is_method ? callee.substr(holder.name.size() + 1) : "forward";
    if (is_method && !assigned.contains(callee) &&
        !is_guarded(context.program, call.span, script_call, true))
      check_method_exists(context, *module, method, call.callee->span);
    for (const Unit* unit : entry_points) {
      if (unit->signatures.size() != 1 || (module && unit->signatures.front().name != method))
        continue;
      if (!is_guarded(context.program, call.span, script_call, false))
        check_literal_arguments(context, call, unit->signatures.front());
      for (const ast::Try* attempt : attempts) {
        if (attempt->body.front()->span.through(attempt->body.back()->span).contains(call.span))
          check_handlers(context, *attempt, *unit);
      }
    }
  };
  ast::walk(holder.scope, {.statement =
                               [&](const ast::Stmt& statement) {
                                 if (statement.span.end <= script_call.end) return false;
                                 if (const auto* attempt = statement.as<ast::Try>())
                                   attempts.push_back(attempt);
                                 if (const auto* assign = statement.as<ast::Assign>()) {
                                   check_frozen_globals(context, *assign);
                                   assigned.insert(ast::dotted_name(*assign->targets.front()));
                                 }
                                 // Inside another function the name may be anything, and the caller
                                 // may be compiled.
                                 return !statement.is<ast::FunctionDef>() &&
                                        !statement.is<ast::ClassDef>();
                               },
                           .expression =
                               [&](const ast::Expr& node) {
                                 const bool is_held = node.span.begin >= holder.from &&
                                                      node.span.begin < holder.until;
                                 if (const auto* call = node.as<ast::Call>(); call && is_held)
                                   check_call(*call);
                                 return !node.is<ast::Lambda>() && !node.is<ast::Conditional>();
                               }});
}

}  // namespace scriptlint::script
