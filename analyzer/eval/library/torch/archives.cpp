// Freezing a compiled module, and the ways to save one or its weights and to load them again.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/stores.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/misuses.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/source/path.h"

namespace scriptlint::eval {
namespace {

constexpr int deepest_pickled_container = 3;

/// A state dict. What it holds is not known, but whose it is still tells which keys it has.
struct Weights : Unknown {
  Instance* module = nullptr;
};

Weights* weights_of(Interpreter& in, Instance* module) {
  auto* const weights = in.make<Weights>();
  weights->doubt = {"a module's weights are not known", in.here};
  weights->fingerprint = fingerprint_of(in.here);
  weights->module = module;
  return weights;
}

/// Null too if the program has had the chance to change it since `expression` made it.
Instance* owner_of_weights(const Argument& expression) {
  const auto* const weights = dynamic_cast<const Weights*>(expression.value);
  return weights && weights->origin == expression.span ? weights->module : nullptr;
}

/// A copy at its next stage. A function has no copy of its own, and stays as it is.
Value next_form(Interpreter& in, Value held, Compiled record) {
  const auto* const module = held->as<Instance>();
  if (module == nullptr) return held;
  Instance* const copy = shallow_copy(in, *module);
  record.source = held;
  note_compiled_form(in, copy, std::move(record));
  return copy;
}

/// The names in `preserved_attrs`. Of a dotted one, the submodule that it starts with.
std::optional<std::vector<std::string>> preserved_by(Value given) {
  std::vector<std::string> names;
  if (is_absent(given)) return names;
  if (sequence_of(given) == nullptr) return std::nullopt;
  for (Value item : *sequence_of(given)) {
    const std::string* const name = text_of(item);
    if (name == nullptr) return std::nullopt;
    names.push_back(name->substr(0, name->find('.')));
  }
  return names;
}

/// `optimize_for_inference` sets the mode itself, and leaves alone what is frozen already.
template <bool optimizes>
Value freeze(Interpreter& in, const Arguments& arguments) {
  using enum RefusedOperation::Kind;
  Value held = arguments[0];
  announce_later_stage(in, CompilerCall::Stage::Freeze, arguments);
  const Compiled* const known = compiled_record(in, *held);
  if (known == nullptr) return held;
  const auto* const module = held->as<Instance>();
  if (module == nullptr)
    fail_compiled(in, *known, in.here, RefusedOperation{FreezeFunction}, "RuntimeError");
  Compiled record = *known;
  if (optimizes) record.optimized_at = in.here;
  if (!record.frozen_at) {
    const Member* const mode = module->attributes.find("training");
    // Our submodules are shared with the Python model, whose mode may have changed since.
    if (!optimizes && !module->doubt && !record.is_part && mode && int_of(mode->value) == 1)
      fail_compiled(in, *known, in.here, RefusedOperation{FreezeInTraining}, "RuntimeError");
    record.frozen_at = in.here;
    if (!arguments.open_spread)
      record.preserved =
          preserved_by(arguments.get(1, optimizes ? "other_methods" : "preserved_attrs"));
  }
  return next_form(in, held, std::move(record));
}

/// A path, or else the object itself, such as a buffer.
Value name_of_file(Interpreter& in, Value file) {
  const auto* const stream = file->as<Instance>();
  const bool is_open_file = stream && stream->cls->derives_from("io.TextIOWrapper");
  const Member* const name = is_open_file ? stream->attributes.find("name") : nullptr;
  return name ? name->value : path_text(in, file);
}

/// Whether two paths that are not spelled alike may yet lead to one file.
bool may_be_one_file(Value first, Value second) {
  if (!first->is<Str>() || !second->is<Str>()) return false;
  return !text_of(first) || !text_of(second) ||
         paths::name(*text_of(first)) == paths::name(*text_of(second));
}

/// The latest that was written to the file, or null.
const SavedFile* saved_in(Interpreter& in, Value file) {
  const std::vector<SavedFile>& files = in.libraries().saved_files;
  if (file == nullptr || files.empty()) return nullptr;
  Value name = name_of_file(in, file);
  for (auto each = files.rbegin(); each != files.rend(); ++each) {
    const bool is_same = each->name == name || (text_of(name) && text_of(each->name) &&
                                                *text_of(name) == *text_of(each->name));
    if (is_same) return each->module ? &*each : nullptr;
    if (may_be_one_file(each->name, name)) break;
  }
  return nullptr;
}

void note_saved(Interpreter& in, Value file, Value module, bool is_archive) {
  if (file == nullptr || (module == nullptr && in.libraries().saved_files.empty())) return;
  const SavedFile saved{name_of_file(in, file), module, is_archive, in.here};
  std::vector<SavedFile>& files = in.libraries().saved_files;
  modify_global(in, [&files, count = files.size()] { files.resize(count); });
  files.push_back(saved);
}

Value save_archive(Interpreter& in, const Arguments& arguments) {
  announce_later_stage(in, CompilerCall::Stage::Save, arguments);
  const Compiled* const record = compiled_record(in, *arguments[0]);
  note_saved(in, arguments.get(1, "f"), record ? next_form(in, arguments[0], *record) : nullptr,
             true);
  return in.none();
}

Value load_from(Interpreter& in, const SavedFile& file) {
  Compiled record = *compiled_record(in, *file.module);
  record.saved_at = file.saved_at;
  announce(in, {.stage = CompilerCall::Stage::Load,
                .subject = record.first,
                .result = file.module,
                .span = in.here,
                .held = &record});
  // A function comes back as a module, and a `ScriptModule` without its class.
  if (!file.module->is<Instance>() || record.form == Compiled::Form::Legacy)
    return in.unknown("what is loaded here is not followed");
  return next_form(in, file.module, std::move(record));
}

Value load_archive(Interpreter& in, const Arguments& arguments) {
  const SavedFile* const file = saved_in(in, arguments.get(0, "f"));
  if (file == nullptr) return in.unknown("what `torch.jit.load` reads is not known");
  if (file->is_archive) return load_from(in, *file);
  fail_compiled(in, *compiled_record(in, *file->module), in.here,
                WrongLoader{WrongLoader::Kind::CheckpointAsArchive, file->saved_at},
                "RuntimeError");
}

/// Fails if `pickle` would meet something compiled in this value.
void check_pickled(Interpreter& in, Value value, int depth = 0) {
  if (in.libraries().compiled_records.empty() || in.libraries().has_reducers ||
      depth > deepest_pickled_container)
    return;
  in.spend(1);
  const auto* const instance = value->as<Instance>();
  if (instance && (instance->doubt || instance->cls->find("__getstate__") ||
                   instance->cls->find("__reduce__") || instance->cls->find("__reduce_ex__")))
    return;
  const Compiled* const record = compiled_record(in, *value);
  if (record && record->form != Compiled::Form::Result) {
    fail_compiled(in, *record, in.here, RefusedOperation{RefusedOperation::Kind::Pickle},
                  "RuntimeError");
  }
  if (const std::vector<Value>* items = sequence_of(value)) {
    for (Value item : *items) check_pickled(in, item, depth + 1);
  } else if (const auto* dict = value->as<Dict>(); dict && dict->is_complete) {
    for (const Dict::Item& item : dict->items) check_pickled(in, item.value, depth + 1);
  } else if (as_module(value)) {
    for (const Member& member : instance->attributes.all) {
      if (member.role == Member::Role::Submodule) check_pickled(in, member.value, depth + 1);
    }
  }
}

Value save_checkpoint(Interpreter& in, const Arguments& arguments) {
  const Argument* const saved = arguments.find(0, "obj");
  if (saved == nullptr) return in.none();
  if (!arguments.get(2, "pickle_module")) check_pickled(in, saved->value);
  Instance* const owner = owner_of_weights(*saved);
  note_saved(in, arguments.get(1, "f"), owner && compiled_record(in, *owner) ? owner : nullptr,
             false);
  return in.none();
}

Value register_reducer(Interpreter& in, const Arguments& /*arguments*/) {
  bool& has_reducers = in.libraries().has_reducers;
  modify_global(in, [&has_reducers, earlier = has_reducers] { has_reducers = earlier; });
  has_reducers = true;
  return in.none();
}

Value dump_with_pickle(Interpreter& in, const Arguments& arguments) {
  check_pickled(in, arguments[0]);
  return in.unknown("what `pickle` writes is not known");
}

bool has_own_state_dict(const Instance& module) {
  return module.doubt || module.cls->doubt || module.cls->find("_load_from_state_dict") ||
         module.cls->find("_save_to_state_dict") || module.cls->find("state_dict");
}

/// Fails if the compiled module has a buffer that the Python one leaves out of its state dict.
void compare_buffers(Interpreter& in, const Compiled& record, const Instance& compiled,
                     const Instance& plain) {
  const Nesting nesting(in);
  if (has_own_state_dict(compiled) || has_own_state_dict(plain) || is_compiled_instance(plain))
    return;
  for (const Member& member : plain.attributes.all) {
    const Member* const twin =
        member.role == Member::Role::Plain ? nullptr : compiled.attributes.find(member.name);
    if (twin == nullptr || twin->role != member.role) continue;
    if (twin->value->is<Tensor>() &&
        in.libraries().transient_buffers.contains({&plain, member.name}))
      fail_compiled(in, record, member.assigned_at, BufferInStateDict{member.name, in.here},
                    "RuntimeError");
    if (as_module(member.value) && as_module(twin->value))
      compare_buffers(in, record, *as_module(twin->value), *as_module(member.value));
  }
}

constexpr std::array loaders{"_load_from_state_dict", "set_extra_state"};

/// A module may fill in attributes of its own from the checkpoint.
void forget_restored(Interpreter& in, Instance& module) {
  for (const char* loader : loaders) {
    const Member* const member = module.cls->find(loader);
    const auto* const method = member ? member->value->as<Function>() : nullptr;
    if (method == nullptr || method->definition == nullptr) continue;
    for (const std::string_view name : attributes_assigned_by(*method->definition)) {
      const Member* const earlier = module.attributes.find(name);
      if (earlier && !earlier->value->is<None>() && !is_number(earlier->value)) continue;
      Value restored = in.unknown(fmt::format("what `{}` gives `{}` is not known", loader, name));
      if (earlier && is_number(earlier->value))
        restored = derived(in, earlier->value->kind, name, {restored});
      register_member(in, module, name, restored, earlier ? earlier->role : Member::Role::Plain);
    }
  }
}

Value load_state_dict(Interpreter& in, const Arguments& arguments) {
  Value result = in.unknown("a module's weights are not known");
  const Argument* const given = arguments.find(1, "state_dict");
  Instance* const target = as_module(arguments[0]);
  if (given == nullptr || target == nullptr) return result;
  const std::vector<Instance*> parts = modules_in(*target);
  for (Instance* part : parts) forget_restored(in, *part);
  for (const char* loader : loaders) doubt_overrides(in, parts, loader);
  if (const Compiled* record =
          as_module(given->value) ? compiled_record(in, *given->value) : nullptr)
    fail_compiled(in, *record, in.here,
                  WrongLoader{WrongLoader::Kind::ModuleAsWeights, record->saved_at}, "TypeError");
  const Instance* const source = owner_of_weights(*given);
  Value strict = arguments.get(2, "strict");
  if (source == nullptr || arguments.open_spread || (strict && int_of(strict) != 1)) return result;
  using Both = std::pair<const Instance*, const Instance*>;
  for (const auto& [compiled, plain] : {Both(source, target), Both(target, source)}) {
    const Compiled* const record = compiled_record(in, *compiled);
    if (record && !record->frozen_at && !in.libraries().transient_buffers.empty())
      compare_buffers(in, *record, *compiled, *plain);
  }
  return result;
}

template <bool with_module>
Value register_load_hook(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> given;
  if (flag(in, arguments.get(2, "with_module"), with_module)) given.push_back(arguments[0]);
  if (Value hook = arguments.get(1, "hook"))
    doubt_stores(in, hook, given, {"a hook may change this", in.here});
  return in.unknown("a hook's handle is not known");
}

Value state_dict(Interpreter& in, const Arguments& arguments) {
  const bool is_plain = arguments.size() == 1 && arguments.keywords.empty();
  return weights_of(in, is_plain ? as_module(arguments[0]) : nullptr);
}

}  // namespace

void note_overwritten(Interpreter& in, Value file) { note_saved(in, file, nullptr, false); }

Value load_saved(Interpreter& in, const Arguments& arguments) {
  const SavedFile* const file = saved_in(in, arguments.get(0, "f"));
  if (file == nullptr || arguments.open_spread) return nullptr;
  if (!file->is_archive) return weights_of(in, as_module(file->module));
  Value only_weights = arguments.keyword("weights_only");
  if (in.release().has(torch::Feature::ArchiveInTorchLoad) ||
      (only_weights && int_of(only_weights) == 0))
    return load_from(in, *file);
  if (only_weights && int_of(only_weights) != 1) return nullptr;
  fail_compiled(in, *compiled_record(in, *file->module), in.here,
                WrongLoader{WrongLoader::Kind::ArchiveAsCheckpoint, file->saved_at},
                "RuntimeError");
}

void add_archives(Library& library) {
  library.add({"torch.jit.save", "torch.jit.ScriptModule.save"}, save_archive);
  library.add({"torch.nn.Module._register_load_state_dict_pre_hook"}, register_load_hook<false>);
  library.add({"torch.nn.Module.register_load_state_dict_pre_hook",
               "torch.nn.Module.register_load_state_dict_post_hook"},
              register_load_hook<true>);
  library.add({"copyreg.pickle"}, register_reducer);
  library.add({"pickle.dump", "pickle.dumps"}, dump_with_pickle);
  library.add({
      {"torch.jit.freeze", freeze<false>},
      {"torch.jit.optimize_for_inference", freeze<true>},
      {"torch.jit.load", load_archive},
      {"torch.save", save_checkpoint},
      {"torch.nn.Module.state_dict", state_dict},
      {"torch.nn.Module.load_state_dict", load_state_dict},
  });
}

}  // namespace scriptlint::eval
