#include "analyzer/check/globals.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/scope.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/torch/release.h"

namespace scriptlint::check {
namespace {

using Marking = eval::Function::Marking;
using torch::Feature;

const eval::Function& innermost(const eval::Function& function) {
  // A chain that leads back to itself is cut short.
  const eval::Function* inner = &function;
  for (int i = 0; inner->wrapped && i < 100; ++i) inner = inner->wrapped;
  return *inner;
}

eval::Value listed_value(Program& program, std::string_view module, std::string_view name) {
  const std::string dotted = std::string(module) + "." + std::string(name);
  return program.release.find(dotted) ? eval::library_value(program.interpreter, dotted) : nullptr;
}

/// Of what the module of one of torch's wrappers imports, compiled code can use only these two.
bool is_imported_by_wrapper(const torch::Release& release, std::string_view module,
                            std::string_view name) {
  const bool has_both = module.ends_with(".autocast_mode");
  if (name == "torch") return has_both || release.has(Feature::TorchUnderNoGradDecorator);
  return name == "warnings" && (has_both || release.has(Feature::WarningsUnderNoGradDecorator));
}

eval::Value resolve(Program& program, const FunctionSource& source, eval::Scope* scope,
                    std::string_view name) {
  const std::string& wrapper_module = source.outer.wrapper_module;
  eval::Value found = nullptr;
  if (wrapper_module.empty()) {
    if (scope) found = eval::look_up(program.interpreter, *scope, name);
  } else if (is_imported_by_wrapper(program.release, wrapper_module, name)) {
    found = eval::library_value(program.interpreter, name);
  } else {
    found = listed_value(program, "builtins", name);
  }
  if (!found) found = listed_value(program, "typing", name);
  // The compiler's resolver answers None for a name that it cannot find.
  return found && found->is<eval::None>() ? nullptr : found;
}

/// For the other functions, the compiler has the frame around them or their evaluated annotations.
bool has_only_closure(const Program& program, const FunctionSource& source) {
  const eval::Class* owner = source.inner.owner;
  return source.outer.definition && !source.is_ignored() &&
         source.marking() != Marking::ScriptMethod && !program.classes.contains(owner) &&
         !program.release.has(Feature::LocalNameInAnnotation);
}

}  // namespace

FunctionSource::FunctionSource(const eval::Function& function)
    : outer(function), inner(innermost(function)) {}

Marking FunctionSource::marking() const {
  return outer.marking != Marking::None ? outer.marking : inner.marking;
}

bool FunctionSource::is_ignored() const {
  return marking() == Marking::Ignore || marking() == Marking::Unused;
}

Span FunctionSource::wrapping_decorator() const {
  if (!is_wrapped() || !inner.definition) return {};
  for (const ast::Expr* decorator : inner.definition->decorators) {
    const std::string name = ast::dotted_name(*decorator);
    const bool only_marks = name == "staticmethod" || name == "classmethod" || name == "property" ||
                            name.find("jit.") != std::string::npos;
    if (!only_marks) return decorator->span;
  }
  return outer.origin;
}

eval::Value find_global(Program& program, const FunctionSource& source, std::string_view name) {
  return resolve(program, source, source.outer.scope, name);
}

eval::Value find_in_annotation(Program& program, const FunctionSource& source,
                               std::string_view name) {
  if (eval::Class* own = find_own_class(program, source, name)) return own;
  eval::Scope* scope = source.outer.scope;
  const bool is_nested = scope && scope->kind != eval::Scope::Kind::Module;
  if (is_nested && has_only_closure(program, source) &&
      !ast::mentions(source.outer.definition->body, name))
    scope = scope->module->globals;
  return resolve(program, source, scope, name);
}

eval::Class* find_own_class(const Program& program, const FunctionSource& source,
                            std::string_view name) {
  eval::Class* owner = source.inner.owner;
  return owner && owner->name == name && program.classes.contains(owner) ? owner : nullptr;
}

std::string_view library_name(const eval::Object& object) {
  if (const auto* external = object.as<eval::External>()) return external->name;
  const auto* cls = object.as<eval::Class>();
  return cls && !cls->definition && cls->name.find('.') != std::string::npos ? cls->name
                                                                             : std::string_view();
}

}  // namespace scriptlint::check
