#include "analyzer/targets/script/modules/hooks.h"

#include "analyzer/eval/inspect.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/modules/module_methods.h"

namespace scriptlint::script {
namespace {

using HookProblem = InvalidHook::Problem;

/// The tuple of `forward`'s parameters, which is what a hook receives.
Type input_of(const Signature& forward) {
  std::vector<Type> types;
  for (const Parameter& parameter : forward.parameters) types.push_back(parameter.type);
  return Type::tuple(std::move(types));
}

void check_signature(Context& context, ModuleType& module, const Unit& hook, bool is_pre_hook) {
  const std::optional<Value> method = find_method(context, module, "forward", {});
  const Callable* forward = method ? method->as<Callable>() : nullptr;
  if (!forward || forward->signatures.size() != 1 || hook.accepts_any_call) {
    return doubt(context, "we cannot tell which signature this hook must have", hook.header);
  }
  const Signature& signature = hook.signatures.front();
  const Type input = input_of(forward->signatures.front());
  const Type output = module.hooked_result.value_or(forward->signatures.front().result);

  if (signature.parameters.size() != (is_pre_hook ? 1U : 2U)) {
    refuse(context, hook.header, InvalidHook{HookProblem::ParameterCount, hook.name});
  } else if (!may_be_equal(signature.parameters[0].type, input)) {
    refuse(context, hook.header, InvalidHook{HookProblem::InputType, hook.name, input});
  } else if (is_pre_hook) {
    const bool replaces_only_input = input.parts().size() == 1 &&
                                     !input.element().is(TypeKind::Tuple) &&
                                     may_be_equal(signature.result, input.element());
    if (!hook.has_result_annotation ||
        (!signature.result.is(TypeKind::None) && !may_be_equal(signature.result, input) &&
         !replaces_only_input)) {
      refuse(context, hook.header, InvalidHook{HookProblem::OutputType, hook.name, input});
    }
  } else if (!may_be_equal(signature.parameters[1].type, output)) {
    refuse(context, hook.header, InvalidHook{HookProblem::OutputType, hook.name, output});
  } else if (!signature.result.is(TypeKind::None)) {
    module.hooked_result = signature.result;
  }
}

}  // namespace

void compile_hooks(Context& context, ModuleType& module) {
  for (const eval::Instance::Hook& hook : module.instance.hooks) {
    const auto* bound = hook.callable->as<eval::BoundMethod>();
    const eval::Object& callable = bound ? *bound->function : *hook.callable;
    if (const auto* function = callable.as<eval::Function>()) {
      Unit& unit = context.program.add_unit(function->name);
      const Value self = ModuleRef{&module};
      compile_into(context.program, unit, *function, &self);
      reach(context, unit, hook.registered_at);
      check_signature(context, module, unit, hook.is_pre_hook);
    } else if (callable.is<eval::Opaque>() || callable.is<eval::Instance>()) {
      refuse(context, hook.registered_at,
             InvalidHook{HookProblem::NoName, eval::python_type_name(callable)});
    } else {
      doubt(context, "this hook is something that we cannot follow", hook.registered_at);
    }
  }
}

}  // namespace scriptlint::script
