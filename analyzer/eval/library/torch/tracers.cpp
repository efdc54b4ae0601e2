// The ways into the tracers. Each finds the subject and the samples among its own arguments.

#include "analyzer/eval/library/torch/tracers.h"

#include <optional>
#include <vector>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using Api = CompilerCall::Api;

constexpr torch::Version first_to_export_for_onnx{2, 9};

/// Null unless all of them are known. A lone tensor or dict stands for a tuple of one.
std::optional<Arguments> samples_in(Value positional, Value keywords) {
  Arguments samples;
  if (!is_absent(positional)) {
    const std::vector<Value>* const items = sequence_of(positional);
    if (!items && !positional->is<Tensor>() && !positional->is<Dict>()) return std::nullopt;
    for (Value item : items ? *items : std::vector{positional})
      samples.positional.push_back({item, item->origin, {}});
  }
  if (is_absent(keywords)) return samples;
  const auto* const dict = unwrap(keywords)->as<Dict>();
  if (dict == nullptr || !dict->is_complete) return std::nullopt;
  for (const Dict::Item& item : dict->items) {
    const std::string* const name = text_of(item.key);
    if (name == nullptr) return std::nullopt;
    samples.keywords.push_back({item.value, item.value->origin, *name});
  }
  return samples;
}

Value announce_with(Interpreter& in, CompilerCall call, const std::optional<Arguments>& samples) {
  call.span = in.here;
  call.samples = samples ? &*samples : nullptr;
  return announce(in, call);
}

/// The module itself for its `forward`, which is what the tracers make of that.
Value module_for_forward(Value subject) {
  const auto* const method = subject->as<BoundMethod>();
  const Instance* const module = method ? as_module(method->self) : nullptr;
  const Member* const forward = module ? module->cls->find("forward") : nullptr;
  return forward && forward->value == method->function ? method->self : subject;
}

Value traced_form(Interpreter& in, Value subject) {
  const Instance* const module = as_module(subject);
  if (module == nullptr) {
    Value traced = in.unknown("the signature of a traced function is not known");
    const auto* const function = subject->as<Function>();
    if (function && !function->is_scripted)
      note_compiled_form(in, traced, {Compiled::Form::Traced, traced, subject});
    return traced;
  }
  note_compiled(in, subject);
  Instance* const traced = shallow_copy(in, *module);
  traced->is_traced = !traced->is_scripted;
  if (!is_compiled_instance(*module)) {
    note_compiled_form(in, traced,
                       {.form = traced_form_of(*module),
                        .first = traced,
                        .source = subject,
                        .members = CompiledMembers{}});
  }
  return traced;
}

/// Judges the subject when the wrapper is first called, since that call has the samples.
Native* compiled_form(Interpreter& in, Value subject, const Arguments& options) {
  // Dynamo switches this off for the whole process.
  in.libraries().may_skip_validation = true;
  Native* const wrapper = make_native(in, "function");
  wrapper->is_method = subject->is<Function>();
  wrapper->call = [&in, wrapper, subject, options](const Arguments& inputs) {
    if (observer_of(in) == nullptr && !wrapper->attributes.find("is_called")) {
      modify(in, *wrapper).attributes.set({"is_called", in.none()});
      announce(in, {.stage = CompilerCall::Stage::Compile,
                    .subject = subject,
                    .result = wrapper,
                    .span = options.call,
                    .arguments = &options,
                    .samples = &inputs});
    }
    return call(in, subject, inputs);
  };
  if (const auto* function = subject->as<Function>()) {
    wrapper->attributes.set({"__wrapped__", subject});
    wrapper->attributes.set({"__name__", in.string(function->name)});
  }
  announce(in, {.stage = CompilerCall::Stage::Compile,
                .subject = subject,
                .result = wrapper,
                .span = options.call,
                .arguments = &options,
                .awaits_samples = true});
  return wrapper;
}

Value compile_with(Interpreter& in, Value subject, const Arguments& options) {
  if (flag(in, options.keyword("disable"), false)) return subject;
  Native* const wrapper = compiled_form(in, subject, options);
  if (subject->is<Unknown>()) return in.unknown_from(*subject);
  Value holder = as_module(subject)
                     ? find_library_value(in, "torch._dynamo.eval_frame.OptimizedModule")
                     : nullptr;
  return holder ? call(in, holder, {subject, wrapper}) : wrapper;
}

}  // namespace

Value trace_call(Interpreter& in, const Arguments& arguments) {
  Value subject = module_for_forward(arguments[0]);
  return announce_with(
      in,
      {.stage = CompilerCall::Stage::Trace,
       .subject = subject,
       .result = traced_form(in, subject),
       .arguments = &arguments},
      samples_in(arguments.get(1, "example_inputs"), arguments.get(10, "example_kwarg_inputs")));
}

Value trace_module_call(Interpreter& in, const Arguments& arguments) {
  Value module = arguments[0];
  CompilerCall call{.stage = CompilerCall::Stage::Trace,
                    .subject = module,
                    .result = traced_form(in, module),
                    .arguments = &arguments,
                    .api = Api::TraceModule};
  const std::optional<Arguments> methods = samples_in(nullptr, arguments.get(1, "inputs"));
  Compiled* const record = compiled_record(in, *call.result);
  if (record && !methods) record->members.reset();
  if (!methods) return announce_with(in, call, std::nullopt);
  const bool is_by_name = flag(in, arguments.keyword("example_inputs_is_kwarg"), false);
  for (const Argument& method : methods->keywords) {
    if (record && record->members) record->members->methods.emplace_back(method.name);
    call.subject = method.name == "forward" ? module : get_attribute(in, module, method.name);
    announce_with(
        in, call,
        is_by_name ? samples_in(nullptr, method.value) : samples_in(method.value, nullptr));
  }
  return call.result;
}

Value export_call(Interpreter& in, const Arguments& arguments) {
  Value samples = arguments.get(1, "args");
  return announce_with(in,
                       {.stage = CompilerCall::Stage::Export,
                        .subject = arguments[0],
                        .result = in.unknown("an exported program is not evaluated"),
                        .arguments = &arguments},
                       samples && samples->is<Tensor>()
                           ? std::nullopt
                           : samples_in(samples, arguments.get(2, "kwargs")));
}

Value onnx_call(Interpreter& in, const Arguments& arguments) {
  Value subject = arguments[0];
  Value result = in.unknown("an ONNX program is not evaluated");
  // A scripted model is converted as it is.
  if (as_module(subject) && is_compiled_instance(*subject)) return result;
  const bool uses_export =
      flag(in, arguments.keyword("dynamo"), in.version() >= first_to_export_for_onnx);
  Value positional = arguments.get(1, "args");
  Value keywords = arguments.keyword("kwargs");
  // To the older exporter, a list is one input, and a dict at the end holds the keywords.
  if (positional && positional->is<List>() && !uses_export) positional = in.tuple({positional});
  if (positional && positional->is<Dict>()) positional = in.tuple({positional});
  if (const auto* items = positional && !uses_export ? sequence_of(positional) : nullptr;
      items && !items->empty() && items->back()->is<Dict>()) {
    keywords = items->back();
    positional = in.tuple({items->begin(), items->end() - 1});
  }
  return announce_with(
      in,
      {.stage = uses_export ? CompilerCall::Stage::Export : CompilerCall::Stage::Trace,
       .subject = subject,
       .result = result,
       .arguments = &arguments,
       .api = Api::Onnx},
      samples_in(positional, keywords));
}

Value compile_call(Interpreter& in, const Arguments& arguments) {
  Arguments options = arguments;
  options.call = in.here;
  if (Value subject = arguments.get(0, "model"); !is_absent(subject))
    return compile_with(in, subject, options);
  return make_native(in, "function", [&in, options](const Arguments& decorated) {
    return compile_with(in, decorated[0], options);
  });
}

Value compile_method_call(Interpreter& in, const Arguments& arguments) {
  Arguments options = arguments;
  options.call = in.here;
  if (!flag(in, options.keyword("disable"), false)) compiled_form(in, arguments[0], options);
  return in.none();
}

}  // namespace scriptlint::eval
