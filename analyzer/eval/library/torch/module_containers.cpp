// `nn.Sequential`, `nn.ModuleList`, `nn.ModuleDict` and the containers of parameters.

#include <algorithm>
#include <array>
#include <string>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"

namespace scriptlint::eval {
namespace {

using Role = Member::Role;

Instance& container(const Arguments& arguments) { return need_instance(arguments[0]); }

/// For an operation that not every compiled container has.
Instance& opened_container(Interpreter& in, const Arguments& arguments) {
  check_container(in, container(arguments));
  return container(arguments);
}

Role item_role(const Instance& container) {
  const bool holds_parameters = container.cls->derives_from("torch.nn.ParameterList") ||
                                container.cls->derives_from("torch.nn.ParameterDict");
  return holds_parameters ? Role::Parameter : Role::Submodule;
}

Dict* contents(Interpreter& in, Instance& container) {
  Dict* const dict = attribute_dict(in, container, item_role(container));
  dict->assumption = container.assumption;
  return dict;
}

std::vector<Member*> slots(Interpreter& in, Instance& container) {
  const Role role = item_role(container);
  in.spend(container.attributes.all.size() / 8);
  std::vector<Member*> found;
  for (Member& member : container.attributes.all) {
    if (member.role == role) found.push_back(&member);
  }
  return found;
}

Items children(Interpreter& in, Instance& container) {
  Items items;
  for (const Member* slot : slots(in, container)) items.values.push_back(slot->value);
  if (container.has_assumed_length || container.doubt) items.open = &container;
  if (items.open && items.values.empty()) items.values.push_back(in.unknown_from(container));
  return items;
}

void add_child(Interpreter& in, Instance& container, std::string_view name, Value child) {
  const Role role = item_role(container);
  if (const auto* tensor = child->as<Tensor>();
      tensor && role == Role::Parameter && !tensor->is_parameter) {
    child = in.parameter(tensor->contents);
  }
  if (role == Role::Submodule && !as_module(child) && !child->is<None>() && !child->is<Unknown>()) {
    const auto* const instance = child->as<Instance>();
    const bool may_be_module = child->is<Opaque>() || child->assumption ||
                               (instance && class_has(in, *instance->cls, "_modules") != false);
    if (!may_be_module) raise(in, "TypeError", "a container's child is no module");
    child = in.unknown_from(*child);
    if (instance && instance->doubt) child->as<Unknown>()->doubt = *instance->doubt;
  }
  // Where the child was built says more than where it was added.
  const Override place(in.here, in.here.contains(child->origin) ? child->origin : in.here);
  register_member(in, container, name, child, role);
  note_resize(in, &container);
}

void append_all(Interpreter& in, Instance& container, const Items& items) {
  size_t count = slots(in, container).size();
  for (Value child : items.values) add_child(in, container, std::to_string(count++), child);
  if (items.open) lose_length(in, &container, *items.open);
}

/// Numbers the children afresh.
void replace_all(Interpreter& in, Instance& container, const Items& items) {
  const Role role = item_role(container);
  std::erase_if(modify(in, container).attributes.all,
                [&](const Member& member) { return member.role == role; });
  append_all(in, container, items);
}

void set_child(Interpreter& in, Instance& container, Value key, Value child) {
  const std::string* const name = text_of(key);
  add_child(in, container,
            name ? *name : "<" + std::to_string(container.attributes.all.size()) + ">", child);
  if (name) return;
  lose_length(in, &container, *key);
  if (container.cls->derives_from("torch.nn.Sequential")) return;
  container.doubt = {"this key is not known", in.here};
  if (key->is<Unknown>()) doubt_refusals(in, &container, *key);
}

void update_from(Interpreter& in, Instance& container, Value source) {
  auto* const dict = in.make<Dict>();
  dict_update(in, *dict, source);
  for (const auto& [key, child] : dict->items) set_child(in, container, key, child);
  if (dict->is_complete) return;
  lose_length(in, &container, *dict);
  if (dict->items.empty()) set_child(in, container, source, in.unknown_from(*source));
}

Instance& initialized(Interpreter& in, const Arguments& arguments) {
  call(in, handler_value(in, "torch.nn.Module.__init__"), {arguments[0]});
  return container(arguments);
}

Value initialize_sequential(Interpreter& in, const Arguments& arguments) {
  Instance& sequential = initialized(in, arguments);
  if (arguments.size() == 2 && unwrap(arguments[1])->is<Dict>()) {
    update_from(in, sequential, arguments[1]);
    return in.none();
  }
  Items items{{}, arguments.open_spread};
  for (size_t index = 1; index < arguments.size(); ++index)
    items.values.push_back(arguments[index]);
  if (items.open && items.open->is<Unknown>() &&
      (items.values.empty() || !items.open->assumption)) {
    items.values.push_back(in.unknown_from(*items.open));
  }
  append_all(in, sequential, items);
  return in.none();
}

Value given_items(const Arguments& arguments) {
  if (arguments.size() + arguments.keywords.size() < 2) return nullptr;
  return is_absent(arguments[1]) ? nullptr : arguments[1];
}

Value extend_modules(Interpreter& in, const Arguments& arguments) {
  if (Value items = given_items(arguments))
    append_all(in, container(arguments), iterate(in, items));
  return arguments[0];
}

Value update_modules(Interpreter& in, const Arguments& arguments) {
  if (Value items = given_items(arguments)) update_from(in, container(arguments), items);
  return in.none();
}

template <Handler fill>
Value initialize(Interpreter& in, const Arguments& arguments) {
  initialized(in, arguments);
  fill(in, arguments);
  return in.none();
}

Value append_module(Interpreter& in, const Arguments& arguments) {
  append_all(in, container(arguments), {{arguments[1]}});
  return arguments[0];
}

/// Does to the children what this method of `list` would.
Value as_list(Interpreter& in, std::string_view method, const Arguments& arguments) {
  List* const list = list_of(in, children(in, container(arguments)));
  Value result = call(in, get_attribute(in, list, method), arguments.without_first());
  replace_all(in, container(arguments), iterate(in, list));
  return result;
}

Value child_at(Interpreter& in, const Arguments& arguments) {
  Instance& whole = opened_container(in, arguments);
  const auto* const slice = opaque_as<Slice>(arguments[1]);
  const Items all = children(in, whole);
  const auto positions =
      slice && !all.open ? slice_positions(in, *slice, all.values.size()) : std::nullopt;
  if (positions && whole.cls->derives_from("torch.nn.Sequential")) {
    const Dict& named = *contents(in, whole);
    auto* const picked = in.make<Dict>();
    for (const size_t position : *positions) picked->items.push_back(named.items[position]);
    return call(in, whole.cls, {picked});
  }
  // Of children whose number is not known, the first and the last are those that we have.
  if (all.open && (int_of(arguments[1]) == 0 || int_of(arguments[1]) == -1)) {
    return int_of(arguments[1]) == 0 ? all.values.front() : all.values.back();
  }
  Value result = get_item(in, list_of(in, all), arguments[1]);
  return slice && whole.cls->derives_from("torch.nn.ModuleList") ? call(in, whole.cls, {result})
                                                                 : result;
}

Value set_child_at(Interpreter& in, const Arguments& arguments) {
  Instance& whole = container(arguments);
  const std::vector<Member*> all = slots(in, whole);
  if (int_of(arguments[1]) && !whole.has_assumed_length) {
    add_child(in, whole,
              std::string(all[position_of(in, need_int(arguments[1]), all.size())]->name),
              arguments[2]);
  } else {
    const Doubt doubt{"which child this replaces is not known", in.here};
    modify(in, whole).doubt = doubt;
    if (!arguments[1]->assumption) escape(in, &whole, doubt);
  }
  return in.none();
}

Value delete_child_at(Interpreter& in, const Arguments& arguments) {
  List* const list = list_of(in, children(in, container(arguments)));
  delete_item(in, list, arguments[1]);
  replace_all(in, container(arguments), iterate(in, list));
  return in.none();
}

Value concatenate(Interpreter& in, const Arguments& arguments) {
  const bool is_sequential = container(arguments).cls->derives_from("torch.nn.Sequential");
  Value joined =
      call(in, library_class(in, is_sequential ? "torch.nn.Sequential" : "torch.nn.ModuleList"),
           Arguments{.call = in.here});
  for (Value part : {arguments[0], arguments[1]})
    append_all(in, *joined->as<Instance>(), iterate(in, part));
  return joined;
}

Value run_in_order(Interpreter& in, const Arguments& arguments) {
  Value value = arguments[1];
  for (Value child : children(in, container(arguments)).values) value = call(in, child, {value});
  return value;
}

/// Does to the children what this method of `dict` would.
Value as_dict(Interpreter& in, std::string_view method, const Arguments& arguments) {
  Instance& whole =
      method == "__getitem__" ? opened_container(in, arguments) : container(arguments);
  return call(in, get_attribute(in, contents(in, whole), method), arguments.without_first());
}

/// Lists a method under several classes. The names live as long as the table.
void add_methods(Library& library, std::initializer_list<const char*> classes,
                 std::initializer_list<Model> methods) {
  for (const char* cls : classes) {
    for (const Model& method : methods) {
      const std::string& name =
          library.joined_names.emplace_back(std::string(cls) + "." + std::string(method.name));
      library.add({{name, method.handler, method.result}});
    }
  }
}

}  // namespace

void add_module_containers(Library& library) {
  add_methods(library, {"torch.nn.Sequential"},
              {{"__init__", initialize_sequential}, {"forward", run_in_order}});
  add_methods(library, {"torch.nn.ModuleList", "torch.nn.ParameterList"},
              {{"__init__", initialize<extend_modules>}});
  add_methods(
      library, {"torch.nn.Sequential", "torch.nn.ModuleList", "torch.nn.ParameterList"},
      {
          {"append", append_module},
          {"extend", extend_modules},
          {"insert", [](In in, Args a) { return as_list(in, "insert", a); }},
          {"pop", [](In in, Args a) { return as_list(in, "pop", a); }},
          {"__iadd__", extend_modules},
          {"__add__", concatenate},
          {"__getitem__", child_at},
          {"__setitem__", set_child_at},
          {"__delitem__", delete_child_at},
          {"__iter__",
           [](In in, Args a) -> Value {
             return make_iterator(in, children(in, opened_container(in, a)));
           }},
          {"__len__",
           [](In in, Args a) { return length_of(in, list_of(in, children(in, container(a)))); }},
      });
  add_methods(library, {"torch.nn.ParameterDict"},
              {{"get", [](In in, Args a) { return as_dict(in, "get", a); }}});
  add_methods(library, {"torch.nn.ModuleDict", "torch.nn.ParameterDict"},
              {
                  {"__init__", initialize<update_modules>},
                  {"update", update_modules},
                  {"keys", [](In in, Args a) { return as_dict(in, "keys", a); }},
                  {"values", [](In in, Args a) { return as_dict(in, "values", a); }},
                  {"items", [](In in, Args a) { return as_dict(in, "items", a); }},
                  {"pop", [](In in, Args a) { return as_dict(in, "pop", a); }},
                  {"clear", [](In in, Args a) { return as_dict(in, "clear", a); }},
                  {"__delitem__", [](In in, Args a) { return as_dict(in, "pop", a); }},
                  {"__getitem__", [](In in, Args a) { return as_dict(in, "__getitem__", a); }},
                  {"__contains__", [](In in, Args a) { return as_dict(in, "__contains__", a); }},
                  {"__iter__", [](In in, Args a) { return as_dict(in, "__iter__", a); }},
                  {"__len__", [](In in, Args a) { return as_dict(in, "__len__", a); }},
                  {"__setitem__",
                   [](In in, Args a) -> Value {
                     set_child(in, container(a), a[1], a[2]);
                     return in.none();
                   }},
              });
}

}  // namespace scriptlint::eval
