#include "analyzer/eval/imports/deferred.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/steering.h"
#include "analyzer/eval/imports/import_context.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

void set_pending(Scope& globals, const ast::Stmt& statement, bool is_pending) {
  for (const std::string_view name : names_bound_by(statement)) {
    if (is_pending) {
      bind_lazily(globals, name, statement);
    } else if (Variable* found = globals.variables.find(name);
               found && found->pending == &statement) {
      found->pending = nullptr;
    }
  }
}

/// Gives false if the statement branches on an unknown, and so has not been run to its end.
bool run_without_choices(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  try {
    execute_contained(in, globals, statement, limits::steps_per_statement);
    return true;
  } catch (const Undecided&) {
    in.modules().undecided[&statement] = in.path().answers.size();
    return false;
  }
}

/// From this many expressions on, a value or a class without methods is worth deferring.
constexpr size_t table_size = 40;

bool is_mutable(Value value) {
  return value->is<Dict>() || value->is<List>() || value->is<Instance>() || value->is<Class>();
}

/// A large definition that changes nothing, so that nobody can tell when it runs.
bool is_table(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const auto* const cls = statement.as<ast::ClassDef>();
  const auto* const assignment = statement.as<ast::Assign>();
  const bool has_form = cls ? cls->decorators.empty() && cls->keywords.empty() &&
                                  std::ranges::all_of(cls->body, &ast::Stmt::is<ast::Assign>)
                            : assignment && assignment->targets.size() == 1 &&
                                  assignment->targets[0]->is<ast::Name>();
  if (!has_form || statement.span.end - statement.span.begin < 2 * table_size) return false;
  size_t size = 0;
  std::vector<const ast::Expr*> callees;
  std::vector<std::string_view> arguments;
  ast::walk(statement, {.expression = [&](const ast::Expr& part) {
              ++size;
              const auto* const call = part.as<ast::Call>();
              if (call == nullptr) return true;
              const auto is_same = [&](const ast::Expr* other) {
                return other->span.text() == call->callee->span.text();
              };
              if (is_dotted(*call->callee) && std::ranges::none_of(callees, is_same))
                callees.push_back(call->callee);
              for (const ast::Expr* argument : call->arguments) {
                if (const auto* name = argument->as<ast::Name>()) arguments.push_back(name->id);
              }
              return true;
            }});
  if (size < table_size) return false;
  Effects effects;
  for (const ast::Expr* callee : callees)
    add_effects(in, evaluate_in(in, globals, *callee), effects);
  for (const ast::Expr* base : cls ? cls->bases : ast::Exprs{}) {
    const auto* const parent = evaluate_in(in, globals, *base)->as<Class>();
    effects.has_other_effects |= parent && parent->find("__init_subclass__");
  }
  const auto is_shared = [&](std::string_view name) {
    Value value = look_up(in, globals, name);
    return value && is_mutable(value);
  };
  return effects.changed.empty() && !effects.has_other_effects &&
         !(effects.changes_arguments && std::ranges::any_of(arguments, is_shared));
}

/// Takes note of a function whose decorators do nothing but fill registries. Gives whether it is
/// one.
bool defer_registration(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const auto* const function = statement.as<ast::FunctionDef>();
  if (function == nullptr || function->decorators.empty()) return false;
  Effects effects;
  for (const ast::Expr* decorator : function->decorators) {
    const ast::Expr& callee =
        decorator->is<ast::Call>() ? *decorator->to<ast::Call>().callee : *decorator;
    Value value = is_dotted(callee) ? evaluate_in(in, globals, callee) : nullptr;
    if (value == nullptr || !value->is<Function>()) return false;
    add_effects(in, value, effects);
  }
  const auto is_registry = [](Value value) {
    return table_in(value) && table_in(value)->may_be_registry;
  };
  if (effects.has_other_effects || effects.changed.empty() ||
      !std::ranges::all_of(effects.changed, is_registry))
    return false;
  ModuleTable& modules = in.modules();
  const Span decorators =
      function->decorators.front()->span.through(function->decorators.back()->span);
  modules.registrations.push_back(
      {globals.module, function, lower_case(function->name.text), lower_case(decorators.text())});
  std::ranges::transform(effects.changed, std::back_inserter(modules.fills[function]), table_in);
  return true;
}

Doubt undecided(const ast::Stmt& statement) {
  return {"what this statement does hangs on a value that is not known", statement.header,
          Doubt::Kind::SkippedStatement};
}

/// A statement that branches on an unknown waits until one of its names is read. If none is, what
/// it would have changed must not be trusted.
void defer_undecided(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  set_pending(globals, statement, true);
  forget_changes(in, globals, statement, undecided(statement));
}

/// False for a file of an installed package that does not import torch.
bool may_bear_on_models(Interpreter& in, const SourceModule& module) {
  if (module.location.file.empty()) return true;
  ImportGraph& graph = import_graph(in);
  ImportGraph::File& file = graph.file(module.location.file);
  return ImportGraph::is_first_party(file) ||
         std::ranges::any_of(graph.outline(file).imports, [](const ImportLine& line) {
           return line.level == 0 && package_of(line.module) == "torch";
         });
}

}  // namespace

void execute_top_level(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  if (!in.is_importing) {
    execute_contained(in, globals, statement, limits::steps_per_statement);
    return;
  }
  const Override running(in.modules().running, {globals.module, &statement});
  const ast::Stmt* const alone = &statement;
  if (!holds_goal(in.path(), {&alone, 1}) &&
      (is_table(in, globals, statement) || defer_registration(in, globals, statement))) {
    set_pending(globals, statement, true);
  } else if (!run_without_choices(in, globals, statement)) {
    defer_undecided(in, globals, statement);
  }
}

void run_deferred(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const bool may_choose = !in.path().is_speculating;
  // With no new answer, it would stop where it did before.
  const size_t* const answers = in.modules().undecided.find(&statement);
  const bool is_stuck = answers && *answers == in.path().answers.size();
  if (is_stuck && !may_choose && may_bear_on_models(in, *globals.module)) throw Undecided{};
  const ImportContext context(in);
  set_pending(globals, statement, false);
  if (!statement.span) return define_stand_in_class(in, globals, statement.to<ast::ClassDef>());
  const Override running(in.modules().running, {globals.module, &statement});
  if (run_without_choices(in, globals, statement)) return;
  // Each choice of an import costs a run of all the imports.
  if (!may_bear_on_models(in, *globals.module)) {
    forget_effects(in, globals, statement, *in.unknown_because(undecided(statement)));
    return;
  }
  // A choice that comes too late for this run's entries would multiply the paths of the next.
  if (!may_choose || in.path().is_past_goals) {
    set_pending(globals, statement, true);
    if (may_choose) throw CannotEvaluate{undecided(statement)};
    throw Undecided{};
  }
  in.path().is_speculating = false;
  execute_contained(in, globals, statement, limits::steps_per_statement);
}

}  // namespace scriptlint::eval
