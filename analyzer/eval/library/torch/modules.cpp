// `nn.Module`, and the functions of torch that change a module.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/stores.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/layers.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

using Role = Member::Role;

Value initialize(Interpreter& in, const Arguments& arguments) {
  Instance& module = modify(in, need_instance(arguments[0]));
  ++in.path().modules_made;
  // torch starts its registries afresh, so a second call drops what the first was followed by.
  if (module.attributes.find("training")) {
    std::erase_if(module.attributes.all,
                  [](const Member& member) { return member.role != Role::Plain; });
  }
  register_member(in, module, "training", in.boolean(true), Role::Plain);
  return in.none();
}

template <Role role>
Value register_as(Interpreter& in, const Arguments& arguments) {
  Instance& module = need_instance(arguments[0]);
  if (role == Role::Submodule && (arguments[2]->is<Class>() || arguments[2]->is<Function>()))
    raise(in, "TypeError", "a submodule is no module");
  if (const std::string* name = text_of(arguments[1])) {
    register_member(in, module, *name, unless_mask(in, arguments[2]), role);
    if (role != Role::Buffer) return in.none();
    Value persistent = arguments.get(3, "persistent");
    auto& transient = in.libraries().transient_buffers;
    if (persistent && int_of(persistent) == 0) {
      transient.emplace(&module, *name);
    } else if (!transient.empty()) {
      transient.erase({&module, *name});
    }
    return in.none();
  }
  register_member(in, module, fmt::format("<{}>", module.attributes.all.size()), arguments[2],
                  role);
  // A container's children are mostly run in order, whatever their names.
  if (module.cls->derives_from("torch.nn.Sequential") ||
      module.cls->derives_from("torch.nn.ModuleList")) {
    module.has_assumed_length = true;
  } else {
    module.doubt = {"the name of this attribute is not known", in.here};
  }
  return in.none();
}

struct Named {
  std::string name;
  Value value = nullptr;
};

/// Adds the members that have this role. With no prefix, their names are not wanted.
void add_members(const Instance& module, Role role, const std::string* prefix,
                 std::vector<Named>& found) {
  for (const Member& member : module.attributes.all) {
    if (member.role != role || member.value->is<None>()) continue;
    std::string& name = found.emplace_back(Named{{}, member.value}).name;
    if (prefix == nullptr) continue;
    name.reserve(prefix->size() + 1 + member.name.size());
    name.append(*prefix).append(prefix->empty() ? "" : ".").append(member.name);
  }
}

/// A copy, since the caller goes on to run code that may change them.
SmallVector<Instance*, 16> children_of(const Instance& module) {
  SmallVector<Instance*, 16> children;
  for (const Member& member : module.attributes.all) {
    if (member.role == Role::Submodule && member.value->is<Instance>())
      children.push_back(member.value->as<Instance>());
  }
  return children;
}

std::vector<Named> named_tree(Interpreter& in, Instance& root, const std::string* prefix) {
  std::vector<Named> found;
  PointerSet seen;
  for (std::vector<Named> waiting{{prefix ? *prefix : "", &root}}; !waiting.empty();) {
    Named next = std::move(waiting.back());
    waiting.pop_back();
    in.spend(2 + next.name.size() / 16);
    if (!seen.insert(next.value)) continue;
    if (const auto* module = next.value->as<Instance>()) {
      const auto first = std::ssize(waiting);
      add_members(*module, Role::Submodule, prefix ? &next.name : nullptr, waiting);
      std::reverse(waiting.begin() + first, waiting.end());
    }
    found.push_back(std::move(next));
  }
  return found;
}

/// `children`, `named_parameters` and their kin.
Value list_members(Interpreter& in, const Arguments& arguments, Role role, bool is_recursive,
                   bool with_names) {
  Instance& module = need_instance(arguments[0]);
  Value given_prefix = arguments.keyword("prefix");
  const std::string start = given_prefix ? need_text(given_prefix) : "";
  const std::string* const prefix = with_names ? &start : nullptr;
  std::vector<Named> found;
  if (!is_recursive || !flag(in, arguments.keyword("recurse"), true)) {
    add_members(module, role, prefix, found);
  } else if (role == Role::Submodule) {
    found = named_tree(in, module, prefix);
  } else {
    for (const Named& owner : named_tree(in, module, prefix)) {
      if (const auto* instance = owner.value->as<Instance>())
        add_members(*instance, role, prefix ? &owner.name : nullptr, found);
    }
  }
  Items items;
  for (Named& member : found) {
    // What is done to every module of a tree is nearly always to its weights. One that we cannot
    // see would only raise questions whose answers change nothing.
    if (is_recursive && member.value->is<Unknown>()) continue;
    items.values.push_back(with_names ? in.tuple({in.string(std::move(member.name)), member.value})
                                      : member.value);
  }
  const auto is_partly_seen = [](const Instance* part) {
    return part->doubt || std::ranges::any_of(part->attributes.all, [](const Member& member) {
             return member.value->is<Unknown>();
           });
  };
  // Finding none is no proof that there is none.
  if (is_recursive && items.values.empty() &&
      std::ranges::any_of(modules_in(module), is_partly_seen)) {
    Value sample = role == Role::Parameter ? in.parameter() : in.tensor();
    items = {{with_names ? in.tuple({in.string({}), sample}) : sample}, &module};
  }
  if (!is_recursive && (module.doubt || module.has_assumed_length)) {
    items.open = &module;
    if (items.values.empty()) items.values.push_back(in.unknown_from(module));
  }
  return make_iterator(in, std::move(items));
}

template <Role role, bool is_recursive, bool with_names>
Value list_members(Interpreter& in, const Arguments& arguments) {
  return list_members(in, arguments, role, is_recursive, with_names);
}

void apply_within(Interpreter& in, Instance& module, Value function) {
  const Nesting nesting(in);
  for (Instance* child : children_of(module)) apply_within(in, *child, function);
  call(in, function, {&module});
}

Value apply(Interpreter& in, const Arguments& arguments) {
  apply_within(in, need_instance(arguments[0]), arguments[1]);
  return arguments[0];
}

/// `to`, `float` and their kin.
Value convert(Interpreter& in, const Arguments& arguments) {
  if (Instance* module = as_module(arguments[0]))
    doubt_overrides(in, modules_in(*module), "_apply");
  return arguments[0];
}

Value train(Interpreter& in, const Arguments& arguments) {
  Instance& module = modify(in, need_instance(arguments[0]));
  Value mode = arguments.get(1, "mode") ? arguments.get(1, "mode") : in.boolean(true);
  if (Member* training = module.attributes.find("training"))
    training->value = negated(in, negated(in, mode));
  for (Instance* child : children_of(module)) call_method(in, child, "train", {mode});
  return &module;
}

Value stop_training(Interpreter& in, const Arguments& arguments) {
  return call_method(in, arguments[0], "train", {in.boolean(false)});
}

Value require_gradients(Interpreter& in, const Arguments& arguments) {
  for (Value parameter : iterate(in, call_method(in, arguments[0], "parameters")).values)
    call(in, get_attribute(in, parameter, "requires_grad_"), arguments.without_first());
  return arguments[0];
}

Value embedding_from_weights(Interpreter& in, const Arguments& arguments) {
  Tensor& weights = need<Tensor>(arguments[1]);
  const auto size = [&](int64_t dim) {
    return call_method(in, &weights, "size", {in.integer(dim)});
  };
  Arguments options{
      {{size(0)}, {size(1)}}, arguments.keywords, arguments.call, arguments.open_spread};
  if (arguments.size() > 3) throw NotKnown{arguments[3]};
  options.keywords.erase_if([](const Argument& keyword) {
    return keyword.name == "freeze" || keyword.name == "embeddings";
  });
  return call(in, arguments[0], options);
}

Value get_submodule(Interpreter& in, const Arguments& arguments) {
  Value module = arguments[0];
  if (text_of(arguments[1]) == nullptr)
    return part_of(module, derived(in, Kind::Unknown, "get_submodule", {arguments[1], module}));
  if (need_text(arguments[1]).empty()) return module;
  for (Value name : need_items(in, call_method(in, arguments[1], "split", {in.string(".")}))) {
    module = get_attribute(in, module, need_text(name));
  }
  return module;
}

/// Whether running these statements of a method may give an attribute another value.
bool sets_attributes(const Instance& module, std::string_view self, ast::Block block) {
  const auto value_of = [&](const ast::Expr& expression) -> Value {
    const auto* const attribute = expression.as<ast::Attribute>();
    const auto* const owner = attribute ? attribute->value->as<ast::Name>() : nullptr;
    const Member* const member =
        owner && owner->id == self ? module.attributes.find(attribute->name.text) : nullptr;
    return member ? member->value : nullptr;
  };
  bool found = false;
  const auto visit = [&](const ast::Stmt& statement) {
    const auto* const branch = statement.as<ast::If>();
    if (Value test = branch ? value_of(*branch->test) : nullptr; test && int_of(test)) {
      found |= sets_attributes(module, self, *int_of(test) != 0 ? branch->body : branch->otherwise);
      return false;
    }
    if (const auto* assignment = statement.as<ast::Assign>()) {
      found |= std::ranges::any_of(assignment->targets, [&](const ast::Expr* target) {
        Value old = assignment->value->is<ast::NoneLiteral>() ? value_of(*target) : nullptr;
        return target->is<ast::Attribute>() && !(old && old->is<None>());
      });
    }
    return !found;
  };
  ast::walk(block, {.statement = visit});
  return found;
}

bool forward_sets_attributes(const Instance& module) {
  const Member* const forward = module.cls->find("forward");
  const auto* const function = forward ? forward->value->as<Function>() : nullptr;
  const ast::FunctionDef* const definition = function ? function->definition : nullptr;
  return definition && !definition->parameters.empty() &&
         sets_attributes(module, definition->parameters.front().name.text, definition->body);
}

/// Whether a call of it may change what the compiler sees.
bool may_change_when_called(const Instance& module) {
  const auto is_lazy = [](const Member& member) {
    return member.value->is<Tensor>() && member.value->as<Tensor>()->is_uninitialized;
  };
  return forward_sets_attributes(module) ||
         !std::ranges::all_of(module.hooks, only_computes_weight) ||
         std::ranges::any_of(module.attributes.all, is_lazy);
}

/// Whether a hook changes the module that it is called for, as one does that removes itself.
bool has_changing_hook(Interpreter& in, Instance& module) {
  Effects effects;
  for (const Instance::Hook& hook : module.hooks) {
    if (!only_computes_weight(hook)) add_effects(in, hook.callable, effects);
  }
  return effects.changes_arguments || std::ranges::count(effects.changed, &module) > 0;
}

/// Runs `forward` as far as that takes no choices, since what it computes seldom matters to us.
Value try_forward(Interpreter& in, Instance& module, const Arguments& inputs) {
  ++in.path().modules_called;
  try {
    const Override speculating(in.path().is_speculating, true);
    const Override inside(in.frames().is_in_forward, true);
    return run_module(in, module, inputs);
  } catch (const Undecided&) {
    commit(in);
  } catch (const Raised&) {
  }
  Unknown* const result =
      in.unknown(fmt::format("what this call of `{}` does is not known", module.cls->name));
  for (Instance* part : modules_in(module)) {
    in.spend(5);
    // Any lazy layer within may have run.
    materialize_layer(in, *part);
    if (may_change_when_called(*part) && !part->doubt) modify(in, *part).doubt = result->doubt;
    if (has_changing_hook(in, *part)) modify(in, *part).has_escaped = true;
  }
  return result;
}

Value call_module(Interpreter& in, const Arguments& arguments) {
  Instance& module = need_instance(arguments[0]);
  const Arguments inputs = arguments.without_first();
  if (!is_compiled_instance(module)) return try_forward(in, module, inputs);
  return call_compiled(in, &module, "forward", inputs,
                       [&] { return try_forward(in, module, inputs); });
}

Value find_layer_method(Interpreter& in, const Class& cls, std::string_view name) {
  const bool is_modelled = name == "__init__" || name.starts_with("reset_") ||
                           name == "_reset_parameters" || name == "flatten_parameters";
  if (name != "__init__") {
    if (cls.name == "torch.nn.Module" || library_method(in, "torch.nn.Module", name))
      return nullptr;
    if (!cls.layer->method(name) && !(is_modelled && cls.layer->has_attribute(name)))
      return nullptr;
  }
  return handler_value(in, std::string(cls.name).append(".").append(name));
}

}  // namespace

Value layer_method(Interpreter& in, const Class& cls, const HashedName& name) {
  if (const Value* known = cls.layer_methods.find(name)) return *known;
  return cls.layer_methods[name] = find_layer_method(in, cls, name);
}

Value call_layer_method(Interpreter& in, const torch::Layer& layer, std::string_view name,
                        const Arguments& arguments) {
  if (name == "__init__") {
    auto* const module = arguments[0]->as<Instance>();
    if (module == nullptr) return in.none();
    initialize(in, arguments);
    const bool is_lazy = !layer.is_probed && settled_layer(in, *library_class(in, layer.name));
    (is_lazy ? initialize_lazy_layer : initialize_layer)(in, *module, layer,
                                                         arguments.without_first());
    complete_layer(in, *module, layer, arguments.without_first());
    return in.none();
  }
  if (name.find("reset_") != std::string_view::npos || name == "flatten_parameters")
    return in.none();
  const bool is_forward = name == "forward" || name == "_conv_forward";
  if (Value result = is_forward ? layer_result(in, layer, arguments) : nullptr) return result;
  const torch::Function* const method = layer.method(name);
  Value result = method ? result_of(in, method->signatures) : nullptr;
  return result ? result
                : in.unknown(fmt::format("the result of `{}.{}` is not known", layer.name, name));
}

std::vector<Instance*> modules_in(Instance& root) {
  std::vector<Instance*> found{&root};
  PointerSet seen;
  seen.insert(&root);
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Member& member : found[next]->attributes.all) {
      auto* const child = member.role == Role::Submodule ? member.value->as<Instance>() : nullptr;
      if (child && seen.insert(child)) found.push_back(child);
    }
  }
  return found;
}

void add_modules(Library& library) {
  library.add({"torch.nn.Module.__init__", "torch.jit.ScriptModule.__init__"}, initialize);
  library.add({"torch.nn.Module.eval"}, stop_training);
  library.add({"torch.nn.Module.add_module", "torch.nn.Module.register_module"},
              register_as<Role::Submodule>);
  library.add(
      {"torch.nn.Module.to", "torch.nn.Module.cpu", "torch.nn.Module.cuda", "torch.nn.Module.float",
       "torch.nn.Module.double", "torch.nn.Module.half", "torch.nn.Module.bfloat16",
       "torch.nn.Module.type", "torch.nn.Module.to_empty", "torch.nn.Module.share_memory"},
      convert);
  library.add({"torch.nn.Module.zero_grad", "torch.nn.Module.register_state_dict_pre_hook",
               "torch.nn.Module.register_state_dict_post_hook",
               "torch.nn.Module._register_state_dict_hook"},
              return_none);
  library.add({
      {"torch.nn.Module.__call__", call_module},
      {"torch.nn.Module.register_parameter", register_as<Role::Parameter>},
      {"torch.nn.Module.register_buffer", register_as<Role::Buffer>},
      {"torch.nn.Module.children", list_members<Role::Submodule, false, false>},
      {"torch.nn.Module.named_children", list_members<Role::Submodule, false, true>},
      {"torch.nn.Module.modules", list_members<Role::Submodule, true, false>},
      {"torch.nn.Module.named_modules", list_members<Role::Submodule, true, true>},
      {"torch.nn.Module.parameters", list_members<Role::Parameter, true, false>},
      {"torch.nn.Module.named_parameters", list_members<Role::Parameter, true, true>},
      {"torch.nn.Module.buffers", list_members<Role::Buffer, true, false>},
      {"torch.nn.Module.named_buffers", list_members<Role::Buffer, true, true>},
      {"torch.nn.Module.get_submodule", get_submodule},
      {"torch.nn.Module.get_parameter", get_submodule},
      {"torch.nn.Module.get_buffer", get_submodule},
      {"torch.nn.Embedding.from_pretrained", embedding_from_weights},
      {"torch.nn.EmbeddingBag.from_pretrained", embedding_from_weights},
      {"torch.nn.Module.apply", apply},
      {"torch.nn.Module.requires_grad_", require_gradients},
      {"torch.nn.Module.train", train},
      {"torch.nn.Module._get_name",
       [](In in, Args a) { return get_attribute(in, type_of(in, a[0]), "__name__"); }},
  });
}

}  // namespace scriptlint::eval
