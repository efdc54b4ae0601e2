#include "analyzer/targets/script/expressions/globals.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using Marking = eval::Function::Marking;
using torch::Feature;

eval::Value listed_value(Program& program, std::string_view module, std::string_view name) {
  const std::string dotted = std::string(module) + "." + std::string(name);
  return program.release.find(dotted) ? eval::library_value(program.interpreter, dotted) : nullptr;
}

/// Of what the module of one of torch's wrappers imports, compiled code can use only these two.
bool is_imported_by_wrapper(const torch::Release& release, const FunctionSource& source,
                            std::string_view name) {
  const bool has_both =
      source.is_under_autocast() || source.outer.wrapper_module == "torch._dynamo.eval_frame";
  if (name == "torch") return has_both || release.has(Feature::TorchUnderNoGradDecorator);
  return name == "warnings" && (has_both || release.has(Feature::WarningsUnderNoGradDecorator));
}

eval::Value resolve(Program& program, const FunctionSource& source, eval::Scope* scope,
                    std::string_view name) {
  eval::Value found = nullptr;
  if (source.outer.wrapper_module.empty() || program.release.has(Feature::NamesUnderDecorator)) {
    if (scope) found = eval::look_up(program.interpreter, *scope, name);
  } else if (is_imported_by_wrapper(program.release, source, name)) {
    found = eval::library_value(program.interpreter, name);
  } else {
    found = listed_value(program, "builtins", name);
  }
  if (!found) found = listed_value(program, "typing", name);
  // The compiler's resolver answers None for a name that it cannot find.
  return found && found->is<eval::None>() ? nullptr : found;
}

/// The class that is compiled together with this method. Null for any other function.
eval::Class* script_class_of(const FunctionSource& source) {
  eval::Class* owner = source.inner.owner;
  const bool is_static = source.outer.binding == eval::Function::Binding::Static;
  return owner && !is_static && is_compilable(*owner) ? owner : nullptr;
}

/// For the other functions, the compiler has the frame around them or their evaluated annotations.
bool has_only_closure(const Program& program, const FunctionSource& source) {
  return source.outer.definition && !source.is_ignored() &&
         source.marking() != Marking::ScriptMethod && !script_class_of(source) &&
         !program.release.has(Feature::LocalNameInAnnotation);
}

}  // namespace

FunctionSource::FunctionSource(const eval::Function& function)
    : outer(function), inner(eval::unwrapped(function)) {}

Marking FunctionSource::marking() const {
  // A mark on top of `staticmethod` is on that object, which the compiler never looks at.
  if (outer.unbound) return FunctionSource(*outer.unbound).marking();
  return outer.marking != Marking::None ? outer.marking : inner.marking;
}

bool FunctionSource::is_ignored() const {
  return marking() == Marking::Ignore || marking() == Marking::Unused;
}

Span FunctionSource::wrapping_decorator() const {
  if (!is_wrapped() || !inner.definition) return {};
  // The innermost wrapper was made while its decorator was being called.
  const eval::Function* wrapper = &outer;
  while (wrapper->wrapped != &inner) wrapper = wrapper->wrapped;
  const ast::Exprs decorators = inner.definition->decorators;
  const auto found = std::ranges::find(decorators, wrapper->decorated_at, &ast::Expr::span);
  return found == decorators.end() ? outer.origin : (*found)->span;
}

eval::Value find_global(Program& program, const FunctionSource& source, std::string_view name) {
  return resolve(program, source, source.outer.scope, name);
}

eval::Value find_in_annotation(Program& program, const FunctionSource& source,
                               std::string_view name) {
  if (eval::Class* own = find_own_class(source, name)) return own;
  eval::Scope* scope = source.outer.scope;
  const bool is_nested = scope && scope->kind != eval::Scope::Kind::Module;
  if (is_nested && has_only_closure(program, source) &&
      !ast::mentions(source.outer.definition->body, name))
    scope = scope->module->globals;
  const eval::Value found = resolve(program, source, scope, name);
  // An interface is compiled before Python binds its name.
  const eval::Class* owner = source.inner.owner;
  return owner && owner->is_interface && found == owner ? nullptr : found;
}

eval::Class* find_own_class(const FunctionSource& source, std::string_view name) {
  const eval::Class* owner = source.inner.owner;
  return owner && owner->name == name && !owner->is_interface ? script_class_of(source) : nullptr;
}

std::string_view library_name(const eval::Object& object) {
  if (const auto* external = object.as<eval::External>()) return external->name;
  const auto* cls = object.as<eval::Class>();
  return cls && !cls->definition && cls->name.find('.') != std::string::npos ? cls->name
                                                                             : std::string_view();
}

}  // namespace scriptlint::script
