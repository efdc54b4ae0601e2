#include "analyzer/eval/language/scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/deferred.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

std::unique_ptr<Scope> blank_scope(Interpreter& in) {
  if (in.frames().spare_scopes.empty()) return std::make_unique<Scope>();
  std::unique_ptr<Scope> scope = std::move(in.frames().spare_scopes.back());
  in.frames().spare_scopes.pop_back();
  scope->variables.clear();
  *scope = {.variables = std::move(scope->variables)};
  return scope;
}

uint32_t star_count(const Scope& scope) {
  return scope.kind == Scope::Kind::Module ? scope.module->star_imports.size() : 0;
}

/// The scope that `global` or `nonlocal` sends a name to.
Scope& home_of(Scope& scope, std::string_view name) {
  for (const ast::Global* declaration : scope.declarations) {
    if (std::ranges::find(declaration->names, name, &ast::Identifier::text) ==
        declaration->names.end()) {
      continue;
    }
    if (!declaration->is_nonlocal) return *scope.module->globals;
    for (Scope* outer = scope.parent; outer != nullptr; outer = outer->parent) {
      if (outer->variables.contains(name)) return *outer;
    }
  }
  return scope;
}

/// Runs the import or the deferred statement that a variable waits for.
[[gnu::noinline]] Value resolve(Interpreter& in, Scope& scope, std::string_view name,
                                Variable& variable) {
  if (variable.imported == nullptr) {
    run_deferred(in, scope, *variable.pending);
    return find_local(in, scope, name);
  }
  const Variable import = variable;
  Value value = nullptr;
  // While it is resolved the name is unbound, so that `from . import x` finds the submodule.
  variable.pending = nullptr;
  try {
    value = resolve_import(in, *scope.module, *import.pending, *import.imported);
  } catch (...) {
    scope.variables[name] = import;
    throw;
  }
  scope.variables[name] = {value, nullptr, nullptr, import.stars_before};
  return value;
}

Value find_builtin(Interpreter& in, const HashedName& name) {
  if (const Value* known = in.libraries().builtins.find(name)) return *known;
  return in.libraries().builtins[name] = find_library_value(in, "builtins", name);
}

void add_target_names(const ast::Expr& target, std::vector<std::string_view>& names) {
  ast::walk(target, {.expression = [&](const ast::Expr& part) {
              if (const auto* name = part.as<ast::Name>()) names.push_back(name->id);
              return !part.is<ast::Attribute>() && !part.is<ast::Subscript>();
            }});
}

}  // namespace

LocalScope::LocalScope(Interpreter& in, Scope::Kind kind, Scope& parent)
    : in_(in), scope_(blank_scope(in)) {
  scope_->kind = kind;
  scope_->serial = in.is_importing ? 0 : in.next_serial();
  scope_->parent = &parent;
  scope_->module = parent.module;
  scope_->owner = parent.owner;
}

LocalScope::~LocalScope() {
  Interpreter& in = in_;
  if (scope_->is_captured) in.budget().steps += 8 + 3 * scope_->variables.size();
  (scope_->is_captured ? in.frames().captured_scopes : in.frames().spare_scopes)
      .push_back(std::move(scope_));
}

Scope* capture(Scope& scope) {
  for (Scope* outer = &scope; outer && !outer->is_captured; outer = outer->parent) {
    outer->is_captured = true;
  }
  Scope* seen = &scope;
  while (seen->kind == Scope::Kind::Class) seen = seen->parent;
  return seen;
}

Value find_local(Interpreter& in, Scope& scope, const HashedName& name) {
  if (scope.kind == Scope::Kind::Class) {
    const Member* const member = scope.owner->members.find(name);
    return member ? member->value : nullptr;
  }
  Variable* found = scope.variables.find(name);
  if (star_count(scope) > 0) {
    const uint32_t skipped = found && (found->value || found->pending) ? found->stars_before : 0;
    const bool is_own = name.starts_with("__") && name != "__version__";
    if (skipped < star_count(scope) && !is_own) {
      if (Value value = star_import_of(in, *scope.module, name, skipped)) return value;
      found = scope.variables.find(name);
    }
  }
  if (found == nullptr) return nullptr;
  if (found->pending) return resolve(in, scope, name, *found);
  return found->value && found->value->is<Unknown>() ? without_phi(in, found->value) : found->value;
}

Value find_name(Interpreter& in, Scope& scope, const HashedName& name) {
  for (Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
    if (Value value = find_local(in, *outer, name)) return value;
  }
  if (Value builtin = find_builtin(in, name)) return builtin;
  return scope.module->doubt ? in.unknown_because(*scope.module->doubt) : nullptr;
}

Value ready_value(Interpreter& in, const Scope& scope, const HashedName& name) {
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
    if (outer->kind == Scope::Kind::Class || star_count(*outer) > 0) return nullptr;
    const Variable* const found = outer->variables.find(name);
    if (found == nullptr) continue;
    return found->is_ready() ? found->value : nullptr;
  }
  return in.libraries().builtins.get(name);
}

void bind_name(Interpreter& in, Scope& scope, const HashedName& name, Value value) {
  Scope& home = home_of(scope, name);
  if (&home != &scope) return patch_name(in, home, name, value);
  if (home.kind == Scope::Kind::Class) {
    home.owner->members.set({std::string(mangled(in, home, name)), value, in.here});
  } else {
    home.variables[name] = {value, nullptr, nullptr, star_count(home)};
  }
}

void patch_name(Interpreter& in, Scope& scope, std::string_view name, Value value) {
  in.oldest_changed = 0;
  // A call's own closures may change its locals freely.
  if (!in.checkpoint || scope.kind == Scope::Kind::Module || in.checkpoint->covers(scope.serial)) {
    modify_global(
        in, [&scope, name, earlier = scope.variables[name]] { scope.variables[name] = earlier; });
  }
  scope.variables[name] = {value, nullptr, nullptr, star_count(scope)};
}

void bind_lazily(Scope& scope, std::string_view name, const ast::Stmt& statement,
                 const ast::ImportedName* imported) {
  Scope& home = home_of(scope, name);
  Variable& variable = home.variables[name];
  if (imported) variable.value = nullptr;
  variable.pending = &statement;
  variable.imported = imported;
  variable.stars_before = star_count(home);
}

void unbind_name(Scope& scope, std::string_view name) {
  Scope& home = home_of(scope, name);
  if (home.kind == Scope::Kind::Class) home.owner->members.erase(name);
  if (Variable* variable = home.variables.find(name)) *variable = {};
}

std::string_view mangle(Interpreter& in, const Class& owner, std::string_view name) {
  const size_t start = owner.name.find_first_not_of('_');
  if (start == std::string_view::npos) return name;
  return in.intern(fmt::format("_{}{}", owner.name.substr(start), name));
}

std::string_view name_bound_by(const ast::ImportedName& imported) {
  if (!imported.alias.text.empty()) return imported.alias.text;
  return package_of(imported.name.text);
}

std::vector<std::string_view> names_bound_by(const ast::Stmt& statement) {
  std::vector<std::string_view> names;
  const auto visit = [&](const ast::Stmt& part) {
    if (const auto* function = part.as<ast::FunctionDef>()) {
      names.push_back(function->name.text);
      return false;
    }
    if (const auto* cls = part.as<ast::ClassDef>()) {
      names.push_back(cls->name.text);
      return false;
    }
    if (const auto* plain = part.as<ast::Assign>()) {
      for (const ast::Expr* target : plain->targets) add_target_names(*target, names);
    } else if (const auto* annotated = part.as<ast::AnnAssign>()) {
      add_target_names(*annotated->target, names);
    } else if (const auto* augmented = part.as<ast::AugAssign>()) {
      add_target_names(*augmented->target, names);
    } else if (const auto* loop = part.as<ast::For>()) {
      add_target_names(*loop->target, names);
    } else if (const auto* with = part.as<ast::With>()) {
      for (const ast::With::Item& item : with->items) {
        if (item.target) add_target_names(*item.target, names);
      }
    } else if (const auto* deletion = part.as<ast::Delete>()) {
      for (const ast::Expr* target : deletion->targets) add_target_names(*target, names);
    } else if (const auto* import = part.as<ast::Import>()) {
      for (const ast::ImportedName& name : import->names) names.push_back(name_bound_by(name));
    } else if (const auto* from = part.as<ast::ImportFrom>()) {
      for (const ast::ImportedName& name : from->names) names.push_back(name_bound_by(name));
    }
    return true;
  };
  ast::walk(statement, {.statement = visit, .expression = [](const ast::Expr&) { return false; }});
  return names;
}

}  // namespace scriptlint::eval
