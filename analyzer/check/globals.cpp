#include "analyzer/check/globals.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/torch/release.h"

namespace scriptlint::check {
namespace {

using Marking = eval::Function::Marking;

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
  eval::Value found = nullptr;
  if (source.outer.wrapper_module.empty()) {
    if (source.outer.scope) found = eval::look_up(program.interpreter, *source.outer.scope, name);
  } else if (name == "torch") {
    if (!program.release.has(torch::Feature::TorchUnderNoGradDecorator)) return nullptr;
    found = eval::library_value(program.interpreter, name);
  } else if (name == "warnings" &&
             !program.release.has(torch::Feature::TorchUnderNoGradDecorator)) {
    // Of what the wrapper's own module imports, only this is of use to compiled code.
    found = eval::library_value(program.interpreter, name);
  } else {
    found = listed_value(program, "builtins", name);
  }
  if (!found) found = listed_value(program, "typing", name);
  // The compiler's resolver answers None for a name that it cannot find.
  return found && found->is<eval::None>() ? nullptr : found;
}

std::string_view library_name(const eval::Object& object) {
  if (const auto* external = object.as<eval::External>()) return external->name;
  const auto* cls = object.as<eval::Class>();
  return cls && !cls->definition && cls->name.find('.') != std::string::npos ? cls->name
                                                                             : std::string_view();
}

}  // namespace scriptlint::check
