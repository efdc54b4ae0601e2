// Calling a compiled object, and reading its attributes.

#include "analyzer/eval/library/torch/compiled.h"

#include <algorithm>

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/class_facts.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/misuses.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/outcome/outcome.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/override.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

using CompiledForm = Compiled::Form;
using Why = LostMember::Why;

constexpr torch::Version first_with_known_afterlife{1, 4};

/// Null too while compiled or traced code is running, which sees all that the Python object has.
const Compiled* seen_from_python(Interpreter& in, const Object& value) {
  return in.libraries().compiled_call || observer_of(in) ? nullptr : compiled_record(in, value);
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_marked(const Member* member, Function::Marking marking) {
  const auto* const function = member ? member->value->as<Function>() : nullptr;
  return function && function->marking == marking;
}

/// Whether torch's own classes answer to the name, whatever the user's have made of it.
bool belongs_to_torch(Interpreter& in, const Class& cls, std::string_view name) {
  const torch::Symbol* const scripted = in.release().find("torch.jit.RecursiveScriptModule");
  return name.starts_with('_') || name == "forward" || name == "training" || name == "code" ||
         name == "graph" || (scripted && scripted->layer && scripted->layer->has_attribute(name)) ||
         class_has(in, *library_class(in, "torch.nn.Module"), name) != false ||
         cls.find("__getattr__") || cls.find("__setattr__");
}

/// All modules of one type share their compiled methods, so a parent's call may have added one.
bool is_also_submodule(Interpreter& in, const Class& cls) {
  const auto holds_one = [&](Instance* root) {
    const std::vector<Instance*> tree = modules_in(*root);
    return std::any_of(tree.begin() + 1, tree.end(),
                       [&](const Instance* part) { return part->cls == &cls; });
  };
  return std::ranges::any_of(in.path().compiled_modules, holds_one) ||
         std::ranges::any_of(in.libraries().compiled_by_imports, holds_one);
}

/// Freezing keeps what the code changes, and folds the rest away.
bool cannot_change(Value value) {
  Instance* const module = as_module(value);
  if (module == nullptr) return is_number(value) || value->is<Str>();
  for (const Instance* part : modules_in(*module)) {
    for (const Member& member : part->attributes.all) {
      if (member.role == Member::Role::Buffer && !member.value->is<None>()) return false;
      const bool is_mutable =
          member.value->is<Tensor>() || member.value->is<List>() || member.value->is<Dict>();
      if (member.role == Member::Role::Plain && is_mutable) return false;
    }
  }
  return true;
}

std::optional<Why> why_attribute_is_lost(const Compiled& record, const Member& own) {
  const bool is_plain = own.role == Member::Role::Plain;
  if (record.form == CompiledForm::Traced && is_plain) return Why::Traced;
  if (!record.members) return std::nullopt;
  if (lists(record.members->untyped, own.name)) return Why::NotTyped;
  const bool is_folded = record.preserved && !lists(*record.preserved, own.name) &&
                         !record.members->keeps_state &&
                         !lists(record.members->constants, own.name) && cannot_change(own.value);
  return is_folded ? std::optional(Why::Frozen) : std::nullopt;
}

std::optional<Why> why_class_member_is_lost(const Compiled& record, const Member& shared) {
  if (!record.members || lists(record.members->constants, shared.name)) return std::nullopt;
  const bool is_function = shared.value->is<Function>();
  if (!is_function && !is_number(shared.value) && !shared.value->is<Str>() &&
      !items_of(*shared.value) && !shared.value->is<Dict>())
    return std::nullopt;
  if (lists(record.members->methods, shared.name)) {
    const bool is_dropped = record.preserved && !lists(*record.preserved, shared.name);
    return is_dropped ? std::optional(Why::Frozen) : std::nullopt;
  }
  if (record.form == CompiledForm::Traced) return Why::Traced;
  if (is_marked(&shared, Function::Marking::Ignore) ||
      is_marked(&shared, Function::Marking::Unused))
    return record.saved_at ? std::optional(Why::Loaded) : std::nullopt;
  // A decorator may have marked the function within.
  if (is_function && shared.value->as<Function>()->wrapped) return std::nullopt;
  return is_function ? Why::NotCompiled : Why::NotTyped;
}

/// Nothing unless the Python module has it, and this one certainly has not.
std::optional<LostMember> find_lost(Interpreter& in, const Compiled& record, const Instance& module,
                                    std::string_view name) {
  if (record.is_part || module.doubt || module.cls->doubt ||
      (record.form != CompiledForm::Scripted && record.form != CompiledForm::Traced))
    return std::nullopt;
  const Member* const own = module.attributes.find(name);
  const Member* const member = own ? own : module.cls->find(name);
  if (member == nullptr) return std::nullopt;
  const std::optional<Why> why =
      own ? why_attribute_is_lost(record, *own) : why_class_member_is_lost(record, *member);
  if (!why || belongs_to_torch(in, *module.cls, name)) return std::nullopt;
  if (why == Why::NotCompiled && is_also_submodule(in, *module.cls)) return std::nullopt;
  // Python may have set it on the compiled module itself.
  const Member* const original = record.source->as<Instance>()->attributes.find(name);
  if (own && (original == nullptr || original->assigned_at != own->assigned_at))
    return std::nullopt;
  const auto* const function = own ? nullptr : member->value->as<Function>();
  return LostMember{
      std::string(name), *why,
      function && function->definition ? function->definition->header : member->assigned_at};
}

/// The user's `train`, `to` or `save` stays behind, and torch's own takes its place. Null for a
/// member that is no such method.
Value overridden_method(Interpreter& in, const Compiled& record, Instance& module,
                        const Member& shared) {
  const auto* const function = shared.value->as<Function>();
  if (function == nullptr || function->marking != Function::Marking::None ||
      shared.name == "forward" || (record.members && lists(record.members->methods, shared.name)))
    return nullptr;
  for (const char* owner : {"torch.jit.ScriptModule", "torch.nn.Module"}) {
    if (Value method = library_method(in, owner, shared.name))
      return bind_method(in, method, &module);
  }
  return nullptr;
}

/// A submodule is compiled with its parent. It is only copied once Python asks for it.
Value compiled_part(Interpreter& in, Compiled record, Instance& parent, const Member& member) {
  Instance* const child = as_module(member.value);
  const Compiled* const own = child ? compiled_record(in, *child) : nullptr;
  const bool is_compiled = child && is_compiled_instance(*child);
  if (child == nullptr || (is_compiled && (!own || !record.saved_at || own->saved_at)))
    return member.value;
  Instance* const part = shallow_copy(in, *child);
  if (!is_compiled) {
    part->is_scripted = parent.is_scripted;
    part->is_traced = parent.is_traced;
  }
  if (record.form == CompiledForm::Traced) record.form = traced_form_of(*child);
  note_compiled_form(in, part,
                     {.form = own ? own->form : record.form,
                      .first = record.first,
                      .source = child,
                      .is_part = true,
                      .saved_at = record.saved_at});
  const std::string name = member.name;
  modify(in, parent).attributes.find(name)->value = part;
  return part;
}

/// Whether the test decides that the expression runs: it is in an arm, or after one that returns.
bool picks(Interpreter& in, Span test, Span expression) {
  const std::vector<const ast::Stmt*> around = statements_around(in.project(), test);
  if (around.empty()) return false;
  const auto* const branch = around.back()->as<ast::If>();
  const ast::FunctionDef* const function = function_around(in.project(), test);
  const bool may_return = function && branch && branch->body.back()->is<ast::Return>();
  return (may_return ? function->span : around.back()->span).contains(expression);
}

/// An operator's named tuple, and any that a traced module gives, arrives as a plain one.
Value as_python_gets(Interpreter& in, const Compiled& callee, Value result,
                     const std::vector<Span>& mode_tests) {
  const auto* const tuple = result->as<Tuple>();
  const bool is_named = tuple && tuple->cls && tuple->cls->is_named_tuple;
  if (is_named && (callee.is_traced() || tuple->cls->name == operator_result_class)) {
    Value plain = in.tuple(tuple->items);
    note_compiled_form(in, plain, {CompiledForm::Result, callee.first, result});
    return plain;
  }
  const auto picks_result = [&](Span test) { return picks(in, test, result->origin); };
  if ((items_of(*result) || result->is<Dict>()) && std::ranges::any_of(mode_tests, picks_result))
    note_compiled_form(in, result, {CompiledForm::Result, callee.first});
  return result;
}

}  // namespace

Compiled* compiled_record(Interpreter& in, const Object& value) {
  auto& records = in.libraries().compiled_records;
  const auto found = records.empty() ? records.end() : records.find(&value);
  return found == records.end() ? nullptr : found->second.get();
}

void note_compiled_form(Interpreter& in, Value value, Compiled record) {
  if (in.version() >= first_with_known_afterlife)
    in.libraries().compiled_records[value] = std::make_shared<Compiled>(std::move(record));
}

CompiledForm traced_form_of(const Instance& module) {
  for (const Class* cls : module.cls->mro) {
    for (const Member& member : cls->members.all) {
      if (is_marked(&member, Function::Marking::Export)) return CompiledForm::TracedWithExports;
    }
  }
  return CompiledForm::Traced;
}

void fail_compiled(Interpreter& in, const Compiled& record, Span span, std::any facts,
                   std::string exception) {
  const Finding failure{std::move(facts), span};
  announce(in, {.stage = CompilerCall::Stage::Fail,
                .subject = record.first,
                .span = in.here,
                .held = &record,
                .failure = &failure});
  raise(in, std::move(exception), "a compiled model does not allow this");
}

Value call_compiled(Interpreter& in, Value callee, std::string_view method,
                    const Arguments& arguments, const std::function<Value()>& run) {
  const Compiled* const record = seen_from_python(in, *callee);
  if (record == nullptr) return run();
  const auto* const module = callee->as<Instance>();
  const bool is_script = record->form == CompiledForm::Legacy
                             ? is_marked(module->cls->find(method), Function::Marking::ScriptMethod)
                             : record->form == CompiledForm::Scripted;
  if (record->form == CompiledForm::Legacy && !is_script) return run();

  // An arm that is only tried is no certain call, and is not worth a path of its own.
  if (!record->is_part && !(in.checkpoint && in.checkpoint->forbids_changes())) {
    announce(in, {.stage = CompilerCall::Stage::Call,
                  .subject = record->first,
                  .result = callee,
                  .span = in.here,
                  .arguments = &arguments,
                  .held = record,
                  .method = method});
  }
  CompiledCall running{in.frames().call_stack.size(), is_script};
  const Override entered(in.libraries().compiled_call, &running);
  Value result = run();
  return as_python_gets(in, *record, result, running.mode_tests);
}

Value is_scripting(Interpreter& in, const Arguments& /*arguments*/) {
  CompiledCall* const running = in.libraries().compiled_call;
  const Frames& frames = in.frames();
  if (running == nullptr || !running->is_script || frames.first_of_import > running->depth)
    return in.boolean(false);
  for (const Function* function : std::span(frames.call_stack).subspan(running->depth)) {
    if (function->marking == Function::Marking::Ignore) return in.boolean(false);
  }
  if (in.here && std::ranges::count(running->mode_tests, in.here) == 0)
    running->mode_tests.push_back(in.here);
  return in.boolean(true);
}

Class* compiled_class(Interpreter& in, const Instance& module) {
  const Compiled* const record = seen_from_python(in, module);
  if (record == nullptr || record->form == CompiledForm::Legacy) return nullptr;
  const bool is_trace = record->is_traced() && !record->saved_at && !record->frozen_at;
  if (!is_trace) return library_class(in, "torch.jit.RecursiveScriptModule");
  return library_class(
      in, record->is_part ? "torch.jit.TracedModule" : "torch.jit.TopLevelTracedModule");
}

std::optional<Value> compiled_attribute(Interpreter& in, Instance& module, std::string_view name) {
  const Compiled* const record = seen_from_python(in, module);
  if (record == nullptr || record->form == CompiledForm::Legacy) return std::nullopt;
  if (find_lost(in, *record, module, name)) return nullptr;
  const Member* const own = module.attributes.find(name);
  if (own && own->role == Member::Role::Submodule) return compiled_part(in, *record, module, *own);
  if (own) return std::nullopt;
  if (const Member* shared = module.cls->find(name)) {
    Value method = overridden_method(in, *record, module, *shared);
    return method ? std::optional(method) : std::nullopt;
  }
  // Until it is saved, a traced module is an ordinary one around its graph.
  if ((record->form == CompiledForm::Traced && !record->saved_at) ||
      !in.release().is_refused_when_scripted(name))
    return std::nullopt;
  return make_native(
      in, "method", [&in, record, method = std::string(name)](const Arguments&) -> Value {
        fail_compiled(in, *record, in.here,
                      RefusedOperation{RefusedOperation::Kind::Method, method}, "RuntimeError");
      });
}

void blame_missing_attribute(Interpreter& in, Value object, std::string_view name) {
  const Compiled* const record = seen_from_python(in, *object);
  if (record == nullptr) return;
  std::optional<LostMember> lost;
  if (const auto* module = object->as<Instance>()) {
    lost = find_lost(in, *record, *module, name);
  } else if (record->form == CompiledForm::Result && record->source) {
    if (record->source->as<Tuple>()->cls->fields.find(name))
      lost = {std::string(name), Why::Field, record->source->origin};
  } else if (record->form == CompiledForm::Result &&
             !class_facts("builtins.list")->may_have(name)) {
    // What we take for a tuple may have been converted to a list.
    lost = {std::string(name), Why::OtherResult, object->origin};
  }
  if (!lost) return;
  const bool is_frozen = lost->why == Why::Frozen;
  if (is_frozen) lost->related = in.here;
  fail_compiled(in, *record, is_frozen ? record->frozen_at : in.here, *lost, "AttributeError");
}

void check_container(Interpreter& in, const Instance& container) {
  const Compiled* const record =
      is_compiled_instance(container) ? seen_from_python(in, container) : nullptr;
  if (record == nullptr || !container.cls->layer) return;
  if (record->saved_at || record->form == CompiledForm::Traced) {
    fail_compiled(in, *record, in.here,
                  RefusedOperation{RefusedOperation::Kind::Container, container.cls->name},
                  record->saved_at ? "NotImplementedError" : "TypeError");
  }
}

}  // namespace scriptlint::eval
