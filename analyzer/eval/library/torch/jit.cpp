// The ways into the compilers, and the decorators that speak to them.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/library/torch/tracers.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using Stage = CompilerCall::Stage;
using Marking = Function::Marking;

/// Lets each module of a tree put something else in its place, as `torch.jit.script` does first.
Value prepared(Interpreter& in, Value value, FlatMap<const void*, Value>& done) {
  const Nesting nesting(in);
  const Instance* const original = as_module(value);
  if (original == nullptr || is_compiled_instance(*original)) return value;
  if (Value earlier = done.get(value)) return earlier;
  Value result = original->cls->find("__prepare_scriptable__")
                     ? call_method(in, value, "__prepare_scriptable__")
                     : value;
  done[value] = result;
  Instance* const module = as_module(result);
  for (size_t index = 0; module && index < module->attributes.all.size(); ++index) {
    if (module->attributes.all[index].role != Member::Role::Submodule) continue;
    Value child = prepared(in, module->attributes.all[index].value, done);
    if (index < module->attributes.all.size() && module->attributes.all[index].value != child)
      modify(in, *module).attributes.all[index].value = child;
  }
  return result;
}

/// What scripting gives back. A class is changed in place, and anything else is left as it was.
Value scripted_form(Interpreter& in, Value subject) {
  if (auto* cls = subject->as<Class>()) {
    modify(in, *cls).is_scripted = true;
  }
  if (const auto* function = subject->as<Function>()) {
    Function* const copy = shallow_copy(in, *function);
    copy->is_scripted = true;
    return copy;
  }
  if (const auto* instance = subject->as<Instance>()) {
    Instance* const copy = shallow_copy(in, *instance);
    in.spend(3 * copy->attributes.all.size());
    copy->is_scripted = true;
    return copy;
  }
  return subject;
}

/// With `is_deferred`, Python goes on calling the original, as after `script_if_tracing`.
template <bool is_deferred = false>
Value script(Interpreter& in, const Arguments& arguments) {
  CompilerCall compiler_call{.subject = arguments[0], .span = in.here, .arguments = &arguments};
  if (in.version() >= torch::Version{1, 8}) {
    try {
      FlatMap<const void*, Value> done;
      compiler_call.subject = prepared(in, arguments[0], done);
    } catch (const Raised& raised) {
      compiler_call.raised = raised;
    }
  }
  Value subject = compiler_call.subject;
  Value result = compiler_call.result = scripted_form(in, subject);
  const Instance* const module = as_module(subject);
  const auto* const function = subject->as<Function>();
  const bool is_new = module ? !is_compiled_instance(*module) : function && !function->is_scripted;
  // Example inputs may give the parameters other types than we see.
  if (is_new && !is_deferred && is_absent(arguments.keyword("example_inputs")))
    note_compiled_form(in, result, {.first = result, .source = subject});
  return announce(in, compiler_call);
}

Value script_lightning_module(Interpreter& in, const Arguments& arguments) {
  Class& base = need<Class>(find_library_value(in, "lightning.LightningModule"));
  const Override<Value> scripting(base.members.find("_jit_is_scripting")->value, in.boolean(true));
  Value method = arguments.get(2, "method");
  if (method && truth(in, compare(in, ast::CompareOp::Eq, method, in.string("trace")))) {
    // Lightning passes its other keywords on, and traces in eval mode.
    Arguments passed{{arguments.positional.front()}, arguments.keywords, arguments.call};
    Value samples = arguments.get(3, "example_inputs");
    if (is_absent(samples)) samples = get_attribute(in, arguments[0], "example_input_array");
    passed.positional.push_back({samples, samples->origin, {}});
    call_method(in, arguments[0], "eval");
    return trace_call(in, passed);
  }
  Value scripted = script(in, arguments);
  // Lightning scripts in eval mode, and then restores the mode of the original.
  Instance* const module = as_module(scripted);
  if (module && module->attributes.find("training"))
    modify(in, *module).attributes.find("training")->value = in.boolean(false);
  return scripted;
}

template <Stage stage>
Value later_stage(Interpreter& in, const Arguments& arguments) {
  announce_later_stage(in, stage, arguments);
  if (stage == Stage::SaveForLite) {
    note_overwritten(in, arguments.get(1, "f"));
    return in.none();
  }
  // What is left of an optimized module is not followed.
  const Instance* const module = as_module(arguments[0]);
  const Compiled* const record = module ? compiled_record(in, *module) : nullptr;
  if (record == nullptr) return arguments[0];
  Compiled optimized = *record;
  optimized.frozen_at = in.here;
  Instance* const copy = shallow_copy(in, *module);
  note_compiled_form(in, copy, std::move(optimized));
  return copy;
}

template <Marking marking>
Value mark(Interpreter& in, const Arguments& arguments) {
  Value target = arguments.get(0);
  if (target == nullptr || target->is<Bool>()) {
    // `ignore(drop=True)` is the older spelling of `unused`.
    Value drop = target ? target : (arguments.keywords.empty() ? nullptr : arguments[0]);
    return handler_value(
        in, flag(in, drop, false) ? HashedName("torch.jit.unused") : "torch.jit.ignore");
  }
  if (auto* function = target->as<Function>()) modify(in, *function).marking = marking;
  if (auto* cls = target->as<Class>()) modify(in, *cls).is_ignored = true;
  if (const auto* property = target->as<Property>()) {
    if (property->getter) modify(in, *property->getter).marking = marking;
    if (property->setter) modify(in, *property->setter).marking = marking;
  }
  return target;
}

Value interface(Interpreter& in, const Arguments& arguments) {
  modify(in, need<Class>(arguments[0])).is_interface = true;
  return arguments[0];
}

Value attribute(Interpreter& in, const Arguments& arguments) {
  auto* const result = in.make<JitAttribute>();
  result->value = arguments[0];
  result->annotation = arguments[1];
  return result;
}

/// A context manager of torch. As a decorator, it wraps a function in one from `module`.
Value context(Interpreter& in, std::string type, std::string_view module) {
  return make_native(in, std::move(type), [&in, module](const Arguments& arguments) -> Value {
    auto* const inner = arguments[0]->as<Function>();
    if (inner == nullptr) return arguments[0];
    Function* const wrapper = shallow_copy(in, *inner);
    wrapper->definition = nullptr;
    wrapper->lambda = nullptr;
    wrapper->wrapped = inner;
    wrapper->wrapper_module = module;
    return wrapper;
  });
}

Value gradient_mode(Interpreter& in, const Arguments& arguments) {
  // As a statement, `set_grad_enabled` holds from there on.
  if (arguments.size() == 1 && !arguments[0]->is<Function>())
    in.libraries().may_lack_gradients = true;
  Value mode =
      context(in, "torch.no_grad",
              in.version().major >= 2 ? "torch.utils._contextlib" : "torch.autograd.grad_mode");
  return arguments.size() == 1 && arguments[0]->is<Function>() ? call(in, mode, arguments) : mode;
}

Value autocast(Interpreter& in, const Arguments& /*arguments*/) {
  return context(in, "torch.autocast", "torch.amp.autocast_mode");
}

/// A decorator that may also be called for its options first.
Value optional_decorator(Interpreter& in, const Arguments& arguments) {
  return arguments.size() == 0 ? return_identity(in, arguments) : arguments[0];
}

Value load_from_checkpoint(Interpreter& in, const Arguments& arguments) {
  return call_with_assumptions(in, arguments[0]);
}

Value dimension(Interpreter& in, const Arguments& arguments) {
  Native* const dim = make_native(in, "torch.export.Dim");
  dim->attributes.set({"__name__", arguments[0]});
  for (const char* bound : {"min", "max"}) {
    dim->attributes.set({bound, arguments.keyword(bound) ? arguments.keyword(bound) : in.none()});
  }
  return dim;
}

Value dimensions(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> dims;
  for (Arguments rest = arguments; rest.size() > 0; rest = rest.without_first()) {
    dims.push_back(dimension(in, rest));
  }
  return in.tuple(std::move(dims));
}

Value register_pytree_node(Interpreter& in, const Arguments& arguments) {
  modify(in, need<Class>(arguments[0])).is_pytree_node = true;
  return in.none();
}

/// One that changes how operators run or are timed, and not what they give.
Value plain_context(Interpreter& in, const Arguments& /*arguments*/) {
  return context(in, "context manager", "contextlib");
}

Value always_false(Interpreter& in, const Arguments& /*arguments*/) { return in.boolean(false); }

}  // namespace

void note_compiled(Interpreter& in, Value subject) {
  if (Instance* module = as_module(subject))
    (in.is_importing ? in.libraries().compiled_by_imports : in.path().compiled_modules)
        .push_back(module);
}

Value announce(Interpreter& in, const CompilerCall& compiler_call) {
  commit(in);
  if (in.libraries().on_compiler_call) in.libraries().on_compiler_call(compiler_call);
  if (compiler_call.stage == Stage::Script) note_compiled(in, compiler_call.subject);
  return compiler_call.result;
}

void announce_later_stage(Interpreter& in, Stage stage, const Arguments& arguments) {
  const Compiled* const record = compiled_record(in, *arguments[0]);
  announce(in, {.stage = stage,
                .subject = record && !record->is_part ? record->first : arguments[0],
                .result = arguments[0],
                .span = in.here,
                .arguments = &arguments,
                .held = record});
}

void script_constructed(Interpreter& in, Instance& module) {
  if (module.cls->is_library) return;
  note_compiled_form(in, &module, {Compiled::Form::Legacy, &module, &module});
  announce(in, {.subject = &module, .result = &module, .span = in.here, .is_construction = true});
  module.is_scripted = true;
}

std::span<const EntryCall> entry_calls() {
  using enum EntryCall::Form;
  static constexpr std::array rows = std::to_array<EntryCall>({
      {"torch.jit.script", Stage::Script, Function, script<>},
      {"torch.jit.script_if_tracing", Stage::Script, Function, script<true>},
      {"torch.jit._script_if_tracing", Stage::Script, Function, script<true>},
      {"torch.jit.ScriptModule", Stage::Script, BaseClass},
      {"lightning.LightningModule.to_torchscript", Stage::Script, Method, script_lightning_module},
      {"torch.export.export", Stage::Export, Function, export_call},
      {"torch.export.export_for_training", Stage::Export, Function, export_call},
      {"torch.jit.trace", Stage::Trace, Function, trace_call},
      {"torch.jit.trace_module", Stage::Trace, Function, trace_module_call},
      {"torch.onnx.export", Stage::Export, Function, onnx_call},
      {"torch.compile", Stage::Compile, Function, compile_call},
      {"torch.nn.Module.compile", Stage::Compile, Method, compile_method_call},
  });
  return rows;
}

void add_jit(Library& library) {
  for (const EntryCall& row : entry_calls()) {
    if (row.handler) library.add({row.name}, row.handler);
  }
  library.add({"torch.jit._overload", "torch._jit_internal._overload", "torch.jit._overload_method",
               "torch._jit_internal._overload_method"},
              mark<Marking::Overload>);

  library.add({"torch.export.Dim", "torch.export.dynamic_shapes.Dim"}, dimension);
  library.add({"torch.export.dims", "torch.export.dynamic_shapes.dims"}, dimensions);
  library.add({"torch.export.register_dataclass", "torch.utils._pytree.register_dataclass",
               "torch.utils._pytree.register_constant", "torch.utils._pytree.register_pytree_node",
               "torch.utils._pytree._register_pytree_node"},
              register_pytree_node);
  library.add({"torch.jit.ScriptModule._save_for_lite_interpreter",
               "torch.jit.ScriptModule._save_to_buffer_for_lite_interpreter"},
              later_stage<Stage::SaveForLite>);
  library.add(
      {"torch.no_grad", "torch.enable_grad", "torch.inference_mode", "torch.set_grad_enabled"},
      gradient_mode);
  library.add({"torch.autocast", "torch.cuda.amp.autocast", "torch.cpu.amp.autocast"}, autocast);
  library.add(
      {"torch.nn.attention.sdpa_kernel", "torch.backends.cuda.sdp_kernel",
       "torch.backends.cudnn.flags", "torch.autograd.profiler.record_function",
       "torch.profiler.record_function", "torch.jit.optimized_execution", "torch.random.fork_rng"},
      plain_context);
  library.add(
      {"torch.jit.is_tracing", "torch._C._get_tracing_state", "torch.onnx.is_in_onnx_export",
       "torch.compiler.is_compiling", "torch.compiler.is_exporting",
       "torch.compiler.is_dynamo_compiling", "torch.distributed.is_initialized"},
      always_false);
  library.add(
      {"torch.fx.wrap", "torch.compiler.allow_in_graph", "torch.compiler.assume_constant_result",
       "torch._jit_internal._copy_to_script_wrapper",
       "torch.autograd.function.once_differentiable"},
      return_first);
  library.add({"torch.cuda.amp.custom_fwd", "torch.cuda.amp.custom_bwd", "torch.amp.custom_fwd",
               "torch.amp.custom_bwd"},
              optional_decorator);
  library.add({
      {"torch.jit.export", mark<Marking::Export>},
      {"torch.jit.ignore", mark<Marking::Ignore>},
      {"torch.jit.unused", mark<Marking::Unused>},
      {"torch.jit.script_method", mark<Marking::ScriptMethod>},
      {"torch.jit.interface", interface},
      {"torch.jit.Attribute", attribute},
      {"torch.jit.annotate", [](In, Args a) { return a[1]; }},
      {"torch.jit.is_scripting", is_scripting},
      {"torch.utils.mobile_optimizer.optimize_for_mobile", later_stage<Stage::OptimizeForMobile>},
      {"lightning.LightningModule.load_from_checkpoint", load_from_checkpoint},
  });
}

}  // namespace scriptlint::eval
