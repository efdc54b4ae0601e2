// A module's hooks, and the tables in which torch keeps them and its members.

#include <algorithm>
#include <array>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

/// `_forward_hooks` or `_forward_pre_hooks`.
struct HookTable final : Opaque {
  HookTable() { type_name = "torch.nn.Module.<hooks>"; }
  Instance* module = nullptr;
  bool is_pre_hook = false;
};

constexpr std::array member_tables = std::to_array<std::pair<std::string_view, Member::Role>>({
    {"_parameters", Member::Role::Parameter},
    {"_buffers", Member::Role::Buffer},
    {"_modules", Member::Role::Submodule},
});

Value hook_table(Interpreter& in, Instance& module, bool is_pre_hook) {
  auto* const table = in.make<HookTable>();
  table->module = &module;
  table->is_pre_hook = is_pre_hook;
  return table;
}

Dict* hooks_by_id(Interpreter& in, const HookTable& table) {
  auto* const dict = in.make<Dict>();
  for (const Instance::Hook& hook : table.module->hooks) {
    if (hook.is_pre_hook == table.is_pre_hook)
      dict->items.push_back({in.integer(hook.id), hook.callable});
  }
  dict->type_name = "collections.OrderedDict";
  dict->is_complete = !table.module->doubt;
  return dict;
}

void replace_hooks(Interpreter& in, Instance& module, bool is_pre_hook, const Dict& hooks) {
  const std::vector<Instance::Hook> earlier = modify(in, module).hooks;
  std::erase_if(module.hooks,
                [&](const Instance::Hook& hook) { return hook.is_pre_hook == is_pre_hook; });
  for (const auto& [key, callable] : hooks.items) {
    const int64_t id = int_of(key).value_or(key->serial);
    const auto same = std::ranges::find(earlier, id, &Instance::Hook::id);
    module.hooks.push_back(
        same == earlier.end() ? Instance::Hook{callable, in.here, is_pre_hook, id} : *same);
    module.hooks.back().callable = callable;
  }
  if (!hooks.is_complete) escape(in, &module, in.unknown_from(hooks)->doubt);
}

/// Does to the hooks what this method of `dict` would.
Value on_hooks(Interpreter& in, std::string_view method, const Arguments& arguments,
               bool changes = false) {
  const HookTable& table = need<HookTable>(arguments[0]);
  Dict* const hooks = hooks_by_id(in, table);
  Value result = call(in, get_attribute(in, hooks, method), arguments.without_first());
  if (changes) replace_hooks(in, *table.module, table.is_pre_hook, *hooks);
  return result;
}

Native* make_handle(Interpreter& in, std::function<void()> remove) {
  Native* const handle = make_native(in, "torch.utils.hooks.RemovableHandle");
  handle->attributes = {
      {"id", in.integer(handle->serial)},
      {"remove", make_native(in, "method", [&in, remove = std::move(remove)](const Arguments&) {
         remove();
         return in.none();
       })}};
  return handle;
}

template <bool is_pre_hook>
Value register_hook(Interpreter& in, const Arguments& arguments) {
  Instance& module = need_instance(arguments[0]);
  const Instance::Hook hook{arguments[1], in.here, is_pre_hook, in.next_serial(),
                            flag(in, arguments.keyword("with_kwargs"), false)};
  std::vector<Instance::Hook>& hooks = modify(in, module).hooks;
  hooks.insert(flag(in, arguments.keyword("prepend"), false) ? hooks.begin() : hooks.end(), hook);
  Native* const handle = make_handle(in, [&in, &module, id = hook.id] {
    std::erase_if(modify(in, module).hooks,
                  [&](const Instance::Hook& other) { return other.id == id; });
  });
  handle->attributes.set({"id", in.integer(hook.id)});
  return handle;
}

Value register_backward_hook(Interpreter& in, const Arguments& arguments) {
  Instance& module = modify(in, need_instance(arguments[0]));
  module.backward_hook = in.here;
  return make_handle(in, [&in, &module] { modify(in, module).backward_hook = {}; });
}

/// What a hook gets first: the module and the arguments of the call.
std::vector<Value> hook_arguments(Interpreter& in, Instance& module, const Instance::Hook& hook,
                                  const Arguments& arguments) {
  Items inputs{{}, arguments.open_spread};
  for (const Argument& argument : arguments.positional) inputs.values.push_back(argument.value);
  std::vector<Value> given{&module, tuple_of(in, std::move(inputs))};
  if (!hook.takes_keywords) return given;
  auto* const keywords = in.make<Dict>();
  for (const Argument& keyword : arguments.keywords)
    dict_set(in, *keywords, keyword.name, keyword.value);
  given.push_back(keywords);
  return given;
}

/// Takes what a pre-hook has returned as the arguments of `forward`.
void replace_arguments(Interpreter& in, Arguments& arguments, Value result, bool with_keywords) {
  if (with_keywords) {
    auto* const keywords = in.make<Dict>();
    dict_update(in, *keywords, get_item(in, result, in.integer(1)));
    arguments.keywords.clear();
    for (const auto& [key, value] : keywords->items) {
      if (const std::string* name = text_of(key))
        arguments.keywords.push_back({value, value->origin, *name});
    }
    result = get_item(in, result, in.integer(0));
  }
  const Items inputs =
      result->is<Tuple>() || result->is<Unknown>() ? iterate(in, result) : Items{{result}};
  arguments.positional.clear();
  for (Value input : inputs.values) arguments.positional.push_back({input, input->origin, {}});
  arguments.open_spread = inputs.open;
}

template <Member::Role role>
Value member_table(Interpreter& in, const Arguments& arguments) {
  return attribute_dict(in, need_instance(arguments[0]), role);
}

}  // namespace

bool only_computes_weight(const Instance::Hook& hook) {
  const auto* const instance = hook.callable->as<Instance>();
  return instance && instance->cls->is_library && !instance->cls->find("__call__");
}

Value run_module(Interpreter& in, Instance& module, const Arguments& inputs) {
  materialize_layer(in, module);
  if (module.hooks.empty()) return call(in, get_attribute(in, &module, "forward"), inputs);
  Arguments arguments = inputs;
  for (const Instance::Hook& hook : std::vector(module.hooks)) {
    if (!hook.is_pre_hook || only_computes_weight(hook)) continue;
    Value result = call(in, hook.callable, hook_arguments(in, module, hook, arguments));
    if (!result->is<None>()) replace_arguments(in, arguments, result, hook.takes_keywords);
  }
  Value output = call(in, get_attribute(in, &module, "forward"), arguments);
  for (const Instance::Hook& hook : std::vector(module.hooks)) {
    if (hook.is_pre_hook) continue;
    std::vector<Value> given = hook_arguments(in, module, hook, arguments);
    given.push_back(output);
    if (Value result = call(in, hook.callable, given); !result->is<None>()) output = result;
  }
  return output;
}

void add_module_tables(Interpreter& in, Instance& module, Dict& dict) {
  for (const auto& [name, role] : member_tables)
    dict.items.push_back({in.string_of(name), attribute_dict(in, module, role)});
  dict.items.push_back({in.string("_forward_hooks"), hook_table(in, module, false)});
  dict.items.push_back({in.string("_forward_pre_hooks"), hook_table(in, module, true)});
}

bool replace_module_table(Interpreter& in, Instance& module, std::string_view name, Value table) {
  const auto* const members =
      std::ranges::find(member_tables, name, &std::pair<std::string_view, Member::Role>::first);
  const bool is_hooks = name == "_forward_hooks" || name == "_forward_pre_hooks";
  if ((members == member_tables.end() && !is_hooks) || !as_module(&module)) return false;
  auto* const given = in.make<Dict>();
  const auto* const hooks = opaque_as<HookTable>(table);
  dict_update(in, *given, hooks ? hooks_by_id(in, *hooks) : table);
  if (is_hooks) {
    replace_hooks(in, module, name == "_forward_pre_hooks", *given);
    return true;
  }
  std::erase_if(module.attributes.all,
                [&](const Member& member) { return member.role == members->second; });
  dict_update(in, *attribute_dict(in, module, members->second), given);
  return true;
}

void add_module_hooks(Library& library) {
  library.add(
      {"torch.nn.Module.register_backward_hook", "torch.nn.Module.register_full_backward_hook"},
      register_backward_hook);
  library.add({
      {"torch.nn.Module.register_forward_hook", register_hook<false>},
      {"torch.nn.Module.register_forward_pre_hook", register_hook<true>},
      {"torch.nn.Module.<hooks>.__iter__",
       [](In in, Args a) { return on_hooks(in, "__iter__", a); }},
      {"torch.nn.Module.<hooks>.__len__", [](In in, Args a) { return on_hooks(in, "__len__", a); }},
      {"torch.nn.Module.<hooks>.__contains__",
       [](In in, Args a) { return on_hooks(in, "__contains__", a); }},
      {"torch.nn.Module.<hooks>.__getitem__",
       [](In in, Args a) { return on_hooks(in, "__getitem__", a); }},
      {"torch.nn.Module.<hooks>.get", [](In in, Args a) { return on_hooks(in, "get", a); }},
      {"torch.nn.Module.<hooks>.keys", [](In in, Args a) { return on_hooks(in, "keys", a); }},
      {"torch.nn.Module.<hooks>.values", [](In in, Args a) { return on_hooks(in, "values", a); }},
      {"torch.nn.Module.<hooks>.items", [](In in, Args a) { return on_hooks(in, "items", a); }},
      {"torch.nn.Module.<hooks>.copy", [](In in, Args a) { return on_hooks(in, "copy", a); }},
      {"torch.nn.Module.<hooks>.__setitem__",
       [](In in, Args a) { return on_hooks(in, "__setitem__", a, true); }},
      {"torch.nn.Module.<hooks>.__delitem__",
       [](In in, Args a) { return on_hooks(in, "__delitem__", a, true); }},
      {"torch.nn.Module.<hooks>.pop", [](In in, Args a) { return on_hooks(in, "pop", a, true); }},
      {"torch.nn.Module.<hooks>.clear",
       [](In in, Args a) { return on_hooks(in, "clear", a, true); }},
      {"torch.nn.Module.<hooks>.update",
       [](In in, Args a) { return on_hooks(in, "update", a, true); }},
      {"torch.nn.Module.<hooks>.move_to_end",
       [](In in, Args a) { return on_hooks(in, "move_to_end", a, true); }},
  });
  library.add_attributes({
      {"torch.nn.Module._modules", member_table<Member::Role::Submodule>},
      {"torch.nn.Module._parameters", member_table<Member::Role::Parameter>},
      {"torch.nn.Module._buffers", member_table<Member::Role::Buffer>},
      {"torch.nn.Module._forward_hooks",
       [](In in, Args a) { return hook_table(in, need_instance(a[0]), false); }},
      {"torch.nn.Module._forward_pre_hooks",
       [](In in, Args a) { return hook_table(in, need_instance(a[0]), true); }},
  });
}

}  // namespace scriptlint::eval
