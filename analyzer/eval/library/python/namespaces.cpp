// `dir`, and the mappings that `globals()` and `vars` give.

#include <algorithm>
#include <set>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"
#include "analyzer/torch/table.h"

namespace scriptlint::eval {
namespace {

Value owner_of_names(const Arguments& arguments) { return need<Namespace>(arguments[0]).owner; }

/// Gives false if there may be more. `seen` guards against a cycle of star imports.
bool list_globals(Interpreter& in, SourceModule& module, std::vector<std::string>& names,
                  std::vector<const SourceModule*>& seen) {
  if (std::ranges::count(seen, &module) > 0) return true;
  seen.push_back(&module);
  load(in, module);
  bool is_complete = !module.doubt;
  for (const ast::ImportFrom* star : std::vector(module.star_imports)) {
    Value source = source_of(in, module, *star);
    is_complete &= source && source->is<Module>() &&
                   list_globals(in, static_cast<SourceModule&>(*source), names, seen);
  }
  for (const auto& [name, variable] : module.globals->variables) names.emplace_back(name);
  return is_complete;
}

/// Gives false if there may be more.
bool list_library_names(const External& module, std::vector<std::string>& names) {
  static const std::vector<std::string_view> keys = torch::Table::embedded("symbols.txt").keys();
  const std::string prefix = module.name + ".";
  for (auto key = std::ranges::lower_bound(keys, std::string_view(prefix));
       key != keys.end() && key->starts_with(prefix); ++key) {
    if (key->find('.', prefix.size()) == std::string_view::npos)
      names.emplace_back(key->substr(prefix.size()));
  }
  return module.symbol && module.symbol->is_complete;
}

/// For a module without star imports, whose names are all distinct.
Dict* snapshot_of_own_globals(Interpreter& in, SourceModule& module) {
  auto* const dict = in.make<Dict>();
  const Variables& variables = module.globals->variables;
  const size_t count = variables.size();
  in.spend(count);
  dict->items.reserve(count);
  for (size_t position = 0; position < count; ++position) {
    const auto [name, variable] = variables.begin()[position];
    if (position == module.keys.size()) module.keys.push_back(in.string_of(name));
    Value value = variable.is_ready() ? variable.value : find_local(in, *module.globals, name);
    if (value) dict->items.push_back({module.keys[position], value});
  }
  dict->is_complete = !module.doubt;
  return dict;
}

/// A copy of all that a namespace holds now.
Dict* snapshot(Interpreter& in, Value owner) {
  if (auto* module = static_cast<SourceModule*>(owner->as<Module>())) {
    load(in, *module);
    if (module->star_imports.empty()) return snapshot_of_own_globals(in, *module);
  }
  if (const auto* function = owner->as<Function>()) return dict_of(in, function->attributes);
  std::vector<std::string> names;
  std::vector<const SourceModule*> seen;
  const bool is_complete = owner->is<External>()
                               ? list_library_names(*owner->as<External>(), names)
                               : list_globals(in, need<SourceModule>(owner), names, seen);
  auto* const dict = in.make<Dict>();
  for (const std::string& name : names) {
    Value value = owner->is<External>() ? find_attribute(in, owner, name)
                                        : find_local(in, *owner->as<Module>()->globals, name);
    if (value) dict_set(in, *dict, name, value);
  }
  dict->is_complete = is_complete;
  return dict;
}

Value on_snapshot(Interpreter& in, std::string_view method, const Arguments& arguments) {
  return call_method(in, snapshot(in, owner_of_names(arguments)), method);
}

/// Calls a builtin such as `setattr` with the owner in place of the namespace.
Value on_owner(Interpreter& in, std::string_view builtin, Arguments arguments) {
  Value owner = owner_of_names(arguments);
  arguments.positional[0].value = owner;
  return call(in, handler_value(in, builtin), arguments);
}

/// Null if the name is not bound.
Value find_in_namespace(Interpreter& in, const Arguments& arguments) {
  Value owner = owner_of_names(arguments);
  const std::string& name = need_text(arguments[1]);
  const auto* const function = owner->as<Function>();
  return function && !function->attributes.find(name) ? nullptr : find_attribute(in, owner, name);
}

Value namespace_item(Interpreter& in, const Arguments& arguments) {
  if (Value value = find_in_namespace(in, arguments)) return value;
  raise(in, "KeyError", need_text(arguments[1]));
}

Value namespace_get(Interpreter& in, const Arguments& arguments) {
  if (Value value = find_in_namespace(in, arguments)) return value;
  return arguments.size() > 2 ? arguments[2] : in.none();
}

Value namespace_contains(Interpreter& in, const Arguments& arguments) {
  if (find_in_namespace(in, arguments) == nullptr) return in.boolean(false);
  return on_owner(in, "builtins.hasattr", arguments);
}

Value namespace_set_default(Interpreter& in, const Arguments& arguments) {
  Value value = namespace_get(in, arguments);
  set_attribute(in, owner_of_names(arguments), need_text(arguments[1]), value);
  return value;
}

Value namespace_pop(Interpreter& in, const Arguments& arguments) {
  Value value = arguments.size() > 2 ? namespace_get(in, arguments) : namespace_item(in, arguments);
  erase_attribute(in, owner_of_names(arguments), need_text(arguments[1]));
  return value;
}

Value update_namespace(Interpreter& in, const Arguments& arguments) {
  Value owner = owner_of_names(arguments);
  const Dict& dict =
      need<Dict>(call(in, handler_value(in, "builtins.dict"), arguments.without_first()));
  for (const Dict::Item& item : dict.items) {
    if (const std::string* name = text_of(item.key)) set_attribute(in, owner, *name, item.value);
  }
  if (!dict.is_complete) {
    forget_settings(in, &need<SourceModule>(owner),
                    {"the names that this sets are not known", in.here, Doubt::Kind::UnseenChange});
  }
  return in.none();
}

/// Gives false if there may be more.
bool list_class_names(const Class& cls, std::set<std::string>& names) {
  bool is_complete = !cls.doubt;
  for (const Class* base : cls.mro) {
    for (const Member& member : base->members.all) names.insert(member.name);
    if (base->layer) {
      names.insert(base->layer->class_attributes.begin(), base->layer->class_attributes.end());
    } else if (base->facts) {
      for (const std::string_view name : base->facts->methods.words()) names.emplace(name);
    } else if (base->is_library) {
      is_complete = false;
    }
  }
  return is_complete;
}

Value list_attributes(Interpreter& in, const Arguments& arguments) {
  Value object = arguments.size() > 0 ? arguments[0]
                                      : call(in, handler_value(in, "builtins.locals"), arguments);
  if (Value own = object->is<Instance>() ? find_special(in, object, "__dir__") : nullptr)
    return call(in, handler_value(in, "builtins.sorted"),
                {call(in, own, Arguments{.call = in.here})});
  if (arguments.size() == 0) return call(in, handler_value(in, "builtins.sorted"), {object});
  std::set<std::string> names;
  bool is_complete = false;
  const auto* const instance = object->as<Instance>();
  const auto* const external = object->as<External>();
  if (object->is<Module>() || (external && !class_facts(external->name))) {
    const Dict& all = *snapshot(in, object);
    for (const Dict::Item& item : all.items) names.insert(need_text(item.key));
    is_complete = all.is_complete;
  } else if (const Class* cls = class_named_by(
                 in, external || object->is<Class>() ? object : type_of(in, object))) {
    is_complete = list_class_names(*cls, names);
  }
  if (const auto* function = object->as<Function>()) {
    names.insert({"__name__", "__qualname__", "__module__", "__defaults__", "__annotations__"});
    for (const Member& member : function->attributes.all) names.insert(member.name);
  }
  if (instance) {
    for (const Member& member : instance->attributes.all) names.insert(member.name);
    is_complete &= !instance->doubt && !instance->assigned_dict;
  }
  Items items{{}, is_complete ? nullptr : in.unknown_from(*object)};
  for (const std::string& name : names) items.values.push_back(in.string(name));
  return list_of(in, std::move(items));
}

}  // namespace

void add_namespaces(Library& library) {
  library.add({
      {"builtins.dir", list_attributes},
      {"builtins.mappingproxy", return_first},
      {"types.MappingProxyType", return_first},
      {"builtins.mappingproxy.__getitem__", namespace_item},
      {"builtins.mappingproxy.__contains__", namespace_contains, Kind::Bool},
      {"builtins.mappingproxy.__setitem__",
       [](In in, Args a) { return on_owner(in, "builtins.setattr", a); }},
      {"builtins.mappingproxy.__delitem__", namespace_pop},
      {"builtins.mappingproxy.__iter__", [](In in, Args a) { return on_snapshot(in, "keys", a); }},
      {"builtins.mappingproxy.__len__",
       [](In in, Args a) { return on_snapshot(in, "__len__", a); }},
      {"builtins.mappingproxy.keys", [](In in, Args a) { return on_snapshot(in, "keys", a); }},
      {"builtins.mappingproxy.values", [](In in, Args a) { return on_snapshot(in, "values", a); }},
      {"builtins.mappingproxy.items", [](In in, Args a) { return on_snapshot(in, "items", a); }},
      {"builtins.mappingproxy.copy",
       [](In in, Args a) -> Value { return snapshot(in, owner_of_names(a)); }},
      {"builtins.mappingproxy.get", namespace_get},
      {"builtins.mappingproxy.pop", namespace_pop},
      {"builtins.mappingproxy.setdefault", namespace_set_default},
      {"builtins.mappingproxy.update", update_namespace},
  });
}

}  // namespace scriptlint::eval
