#include "analyzer/eval/imports/deferred.h"

#include <strings.h>

#include <algorithm>
#include <cstring>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

/// From this many bytes on, a value or a class without methods is a table.
constexpr size_t table_size = 600;

bool is_table(const ast::Stmt& statement) {
  if (statement.span.end - statement.span.begin < table_size) return false;
  if (const auto* cls = statement.as<ast::ClassDef>()) {
    return cls->decorators.empty() && std::ranges::all_of(cls->body, &ast::Stmt::is<ast::Assign>);
  }
  const auto* const assignment = statement.as<ast::Assign>();
  return assignment && assignment->targets.size() == 1 && assignment->targets[0]->is<ast::Name>();
}

bool is_registration(const ast::Stmt& statement) {
  const auto* const function = statement.as<ast::FunctionDef>();
  return function && !function->decorators.empty() &&
         function->decorators[0]->span.text().starts_with("register");
}

void set_pending(Scope& globals, const ast::Stmt& statement, bool is_pending) {
  for (const std::string_view name : names_bound_by(statement)) {
    if (is_pending) {
      bind_lazily(globals, name, statement);
    } else if (const auto found = globals.variables.find(name);
               found != globals.variables.end() && found->second.pending == &statement) {
      found->second.pending = nullptr;
    }
  }
}

/// Gives false if the statement branches on an unknown, and so has not been run to its end.
bool run_without_choices(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  try {
    execute_contained(in, globals, statement, limits::steps_per_statement);
    return true;
  } catch (const Undecided&) {
    return false;
  }
}

/// Whether a dict's origin is all that follows the `=` of a plain assignment.
bool is_declared_alone(Span origin) {
  if (!origin) return false;
  const std::string_view text = origin.file->text();
  const size_t line_start = text.rfind('\n', origin.begin) + 1;
  const std::string_view before = text.substr(line_start, origin.begin - line_start);
  const bool is_global_or_attribute =
      !before.starts_with(' ') || before.find_first_of(".:") != std::string_view::npos ||
      before.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == before.find_first_not_of(' ');
  return is_global_or_attribute && before.ends_with("= ") &&
         before.find('(') == std::string_view::npos;
}

bool run_registrations(Interpreter& in, SourceModule& module, std::string_view key) {
  bool any_ran = false;
  for (const ast::FunctionDef* function : std::vector(module.registrations)) {
    const std::string_view name = function->name.text;
    const bool is_named =
        name.size() == key.size() && strncasecmp(name.data(), key.data(), key.size()) == 0;
    if (!is_named && function->decorators[0]->span.text().find(key) == std::string_view::npos)
      continue;
    std::erase(module.registrations, function);
    find_local(in, *module.globals, name);
    any_ran = true;
  }
  return any_ran;
}

/// Runs the imports that have not run, and theirs in turn, where they may register `key`.
bool run_imports(Interpreter& in, std::string_view home_package, const std::string& key) {
  const auto may_register = [&](const SourceModule& module) {
    if (module.has_started || module.location.file.empty()) return false;
    if (in.project().is_dependency(module.location.file) && package_of(module.name) != home_package)
      return false;
    if (key.empty() || !module.location.folders.empty()) return true;
    // Keys are often the names of classes, in lower case.
    const SourceFile* const file = in.project().source(module.location.file);
    return file && strcasestr(file->text().data(), key.c_str()) != nullptr;
  };
  std::vector<SourceModule*> running;
  std::ranges::copy_if(in.modules().all, std::back_inserter(running), &SourceModule::has_started);
  const size_t had_started = running.size();
  for (size_t next = 0; next < running.size(); ++next) {
    for (const ast::Stmt* statement : std::vector(running[next]->imports)) {
      for (SourceModule* module : imported_by(in, *running[next], *statement)) {
        if (!may_register(*module)) continue;
        load(in, *module);
        running.push_back(module);
      }
    }
  }
  return running.size() > had_started;
}

}  // namespace

void execute_top_level(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const ast::Stmt* const alone = &statement;
  const bool may_wait = in.is_importing && (is_table(statement) || is_registration(statement)) &&
                        !holds_goal(in.path(), {&alone, 1});
  if (may_wait && is_registration(statement))
    globals.module->registrations.push_back(&statement.to<ast::FunctionDef>());
  if (may_wait || !run_without_choices(in, globals, statement))
    set_pending(globals, statement, true);
}

void run_deferred(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const bool may_choose = !in.path().is_speculating;
  const Override importing(in.is_importing, true);
  const Override speculating(in.path().is_speculating, true);
  const Override trying(in.frames().is_trying, false);
  const Override loop(in.frames().open_loop, {});
  set_pending(globals, statement, false);
  if (run_without_choices(in, globals, statement)) return;
  if (!may_choose) {
    set_pending(globals, statement, true);
    throw Undecided{};
  }
  in.path().is_speculating = false;
  execute_contained(in, globals, statement, limits::steps_per_statement);
}

bool fill_registry(Interpreter& in, const Dict& dict, std::string_view key) {
  if (!dict.may_be_registry || (in.is_importing && key.empty()) || !is_declared_alone(dict.origin))
    return false;
  bool any_ran = false;
  if (!in.is_importing && in.modules().registry_keys_sought.emplace(key).second) {
    const std::string& home = in.project().module_name(dict.origin.file->path());
    any_ran = run_imports(in, package_of(home), std::string(key));
  }
  for (size_t index = 0; index < in.modules().all.size(); ++index) {
    any_ran |= run_registrations(in, *in.modules().all[index], key);
  }
  return any_ran;
}

}  // namespace scriptlint::eval
