#include "analyzer/eval/library/python/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

Value attribute_or_null(Value object, std::string_view name) {
  const auto* const native = opaque_as<Native>(object);
  const Member* const member = native ? native->attributes.find(name) : nullptr;
  return member ? member->value : nullptr;
}

bool has_type(Value value, std::string_view type) {
  return value && value->is<Opaque>() && value->as<Opaque>()->type_name == type;
}

/// The argument for each field, or null where the call leaves it out.
std::vector<Value> match_fields(Interpreter& in, const std::vector<Member>& fields,
                                const Arguments& arguments) {
  if (arguments.size() > fields.size())
    raise(in, "TypeError", "there are more arguments than fields");
  for (const Argument& keyword : arguments.keywords) {
    if (std::ranges::find(fields, keyword.name, &Member::name) == fields.end()) {
      raise(in, "TypeError", fmt::format("there is no field `{}`", keyword.name));
    }
  }
  std::vector<Value> values;
  Value open = arguments.open_spread;
  for (const Member& field : fields) {
    Value given = arguments.get(values.size(), field.name);
    const bool may_be_spread = !given && open && (!open->assumption || !field.value);
    values.push_back(may_be_spread ? derived(in, Kind::Unknown, field.name, {open}) : given);
  }
  return values;
}

Value default_of(Interpreter& in, const Member& field) {
  if (!has_type(field.value, "dataclasses.Field")) return field.value;
  Value factory = attribute_or_null(field.value, "default_factory");
  return factory ? call(in, factory, Arguments{.call = in.here})
                 : attribute_or_null(field.value, "default");
}

Value required(Interpreter& in, const Member& field, Value given) {
  Value value = given ? given : default_of(in, field);
  if (value == nullptr)
    raise(in, "TypeError", fmt::format("the field `{}` needs a value", field.name));
  return value;
}

// Named tuples

Value namedtuple(Interpreter& in, const Arguments& arguments) {
  auto* const cls = in.make<Class>();
  cls->name = need_text(arguments[0]);
  std::ranges::replace(cls->name, '.', '_');
  inherit(in, *cls, {library_class(in, "builtins.tuple")});
  cls->is_named_tuple = true;
  Value names = arguments[1];
  if (names->is<Str>()) {
    names = call_method(in, call_method(in, names, "replace", {in.string(","), in.string(" ")}),
                        "split");
  }
  for (Value field : need_items(in, names)) {
    // `typing.NamedTuple` takes pairs of a name and a type.
    const bool is_typed = !field->is<Str>();
    const std::string& name = need_text(is_typed ? get_item(in, field, in.integer(0)) : field);
    cls->fields.set({name, nullptr, in.here});
    if (is_typed) cls->annotations.set({name, get_item(in, field, in.integer(1)), in.here});
  }
  if (Value given = arguments.keyword("defaults"); !is_absent(given)) {
    const std::vector<Value> defaults = need_items(in, given);
    auto field = cls->fields.all.rbegin();
    for (auto value = defaults.rbegin();
         value != defaults.rend() && field != cls->fields.all.rend(); ++value) {
      (field++)->value = *value;
    }
  }
  return cls;
}

Dict* named_items(Interpreter& in, const Tuple& tuple) {
  auto* const dict = in.make<Dict>();
  for (const Member& field : named_tuple_base(*tuple.cls)->fields.all) {
    dict_set(in, *dict, field.name, tuple.items.at(dict->items.size()));
  }
  return dict;
}

/// Calls `cls` with the values of `current`, but for those that `changes` gives anew.
Value rebuilt(Interpreter& in, Class& cls, const Dict& current, const Arguments& changes) {
  Arguments arguments{{}, changes.keywords, changes.call, changes.open_spread};
  for (const auto& [key, value] : current.items) {
    if (!changes.keyword(need_text(key)))
      arguments.keywords.push_back({value, value->origin, need_text(key)});
  }
  return instantiate(in, cls, arguments);
}

Tuple& need_named_tuple(Value value) {
  if (need<Tuple>(value).cls == nullptr) throw NotKnown{value};
  return need<Tuple>(value);
}

// Dataclasses

bool is_init_field(const Member& field) {
  Value init = field.value ? attribute_or_null(field.value, "init") : nullptr;
  return init == nullptr || int_of(init) != 0;
}

bool is_class_variable(Value annotation) {
  const auto* const generic = annotation->as<Generic>();
  const std::string* const text = text_of(annotation);
  return (generic && generic->base == "typing.ClassVar") ||
         is_external(annotation, "typing.ClassVar") ||
         (text && text->find("ClassVar") != std::string::npos);
}

Value dataclass(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return handler_value(in, "dataclasses.dataclass");
  Class& cls = modify(in, need<Class>(arguments[0]));
  cls.is_dataclass = true;
  for (size_t index = cls.mro.size(); index-- > 1;) {
    for (const Member& field : cls.mro[index]->fields.all) cls.fields.set(field);
  }
  for (const Member& annotation : cls.annotations.all) {
    if (is_class_variable(annotation.value) || annotation.name == "_") continue;
    const Member* const member = cls.find(annotation.name);
    Value value = member ? member->value : nullptr;
    if (has_type(value, "dataclasses.Field")) {
      Value plain = attribute_or_null(value, "default");
      cls.members.erase(annotation.name);
      if (plain) cls.members.set({annotation.name, plain, annotation.assigned_at});
      const bool needs_more =
          attribute_or_null(value, "default_factory") || attribute_or_null(value, "init");
      if (!needs_more) value = plain;
    }
    cls.fields.set({annotation.name, value, annotation.assigned_at});
  }
  return &cls;
}

const Class* dataclass_of(Value value) {
  const Class* const cls = value->is<Instance>() ? value->as<Instance>()->cls : value->as<Class>();
  if (cls == nullptr) return nullptr;
  const auto found = std::ranges::find_if(cls->mro, &Class::is_dataclass);
  return found == cls->mro.end() ? nullptr : *found;
}

const std::vector<Member>& need_fields(Value value) {
  if (dataclass_of(value) == nullptr) throw NotKnown{value};
  return dataclass_of(value)->fields.all;
}

Value initialize_dataclass(Interpreter& in, const Arguments& arguments) {
  Instance* const instance = &need_instance(arguments[0]);
  std::vector<Member> fields = need_fields(instance);
  for (const Member& field : fields) {
    Value value = is_init_field(field) ? nullptr : default_of(in, field);
    if (value) store_attribute(in, *instance, field.name, value);
  }
  std::erase_if(fields, std::not_fn(is_init_field));
  const std::vector<Value> values = match_fields(in, fields, arguments.without_first());
  for (size_t index = 0; index < fields.size(); ++index) {
    Value value = required(in, fields[index], values[index]);
    const Override place(in.here, fields[index].assigned_at);
    store_attribute(in, *instance, fields[index].name, value);
  }
  if (instance->cls->find("__post_init__")) call_method(in, instance, "__post_init__");
  return in.none();
}

Value keyword_holder(Interpreter& in, std::string type, const Arguments& arguments) {
  Native* const holder = make_native(in, std::move(type));
  for (const Argument& keyword : arguments.keywords)
    holder->attributes.set({std::string(keyword.name), keyword.value});
  return holder;
}

Value fields(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> described;
  for (const Member& field : need_fields(arguments[0])) {
    described.push_back(
        keyword_holder(in, "dataclasses.Field", {{}, {{in.string(field.name), {}, "name"}}}));
  }
  return in.tuple(std::move(described));
}

Dict* field_values(Interpreter& in, Value instance, bool only_init) {
  auto* const dict = in.make<Dict>();
  for (const Member& field : need_fields(instance)) {
    if (!only_init || is_init_field(field))
      dict_set(in, *dict, field.name, get_attribute(in, instance, field.name));
  }
  return dict;
}

Value as_dict(Interpreter& in, const Arguments& arguments) {
  const Nesting nesting(in);
  Dict* const dict = field_values(in, arguments[0], false);
  for (Dict::Item& item : dict->items) {
    const bool is_nested = item.value->is<Instance>() && dataclass_of(item.value);
    item.value = call(in, handler_value(in, is_nested ? "dataclasses.asdict" : "copy.deepcopy"),
                      {item.value});
  }
  return dict;
}

Value replace(Interpreter& in, const Arguments& arguments) {
  const Dict& current = *field_values(in, arguments[0], true);
  return rebuilt(in, need<Class>(type_of(in, arguments[0])), current, arguments);
}

// Namespaces

Value initialize_namespace(Interpreter& in, const Arguments& arguments) {
  for (const Argument& keyword : arguments.keywords)
    set_attribute(in, arguments[0], keyword.name, keyword.value);
  if (arguments.open_spread)
    escape(in, arguments[0], in.unknown_from(*arguments.open_spread)->doubt);
  return in.none();
}

bool is_enum_value(const Member& member) {
  return !member.name.starts_with('_') && !member.value->is<Function>() &&
         !member.value->is<Property>();
}

Value value_of_member(Value member) {
  return member->as<Instance>()->attributes.find("value")->value;
}

}  // namespace

void finish_enum(Interpreter& in, Class& cls) {
  const bool is_mixed = cls.derives_from("builtins.str") || cls.derives_from("builtins.int") ||
                        cls.derives_from("builtins.float");
  std::vector<Value> made;
  int64_t last = 0;
  for (size_t index = 0; index < cls.members.all.size(); ++index) {
    const Member member = cls.members.all[index];
    if (!is_enum_value(member)) continue;
    Value value = member.value;
    if (has_type(value, "enum.auto")) {
      value = cls.derives_from("enum.StrEnum")
                  ? call_method(in, in.string(member.name), "lower")
                  : binary(in, ast::BinaryOp::Add, in.integer(last), in.integer(1));
    }
    last = int_of(value).value_or(last);
    const auto same = std::ranges::find_if(made, [&](Value earlier) {
      Value held = value_of_member(earlier);
      return held == value || (!value->is<Instance>() && equals(in, held, value) == true);
    });
    if (same != made.end()) {
      cls.members.all[index].value = *same;
      continue;
    }
    Instance* const instance = allocate(in, cls);
    instance->origin = member.assigned_at;
    instance->attributes.all = {{"name", in.string(member.name), member.assigned_at},
                                {"value", value, member.assigned_at}};
    if (is_mixed) instance->payload = value;
    if (cls.find("__init__")) {
      call_method(in, instance, "__init__",
                  value->is<Tuple>() ? value->as<Tuple>()->items : std::vector{value});
    }
    cls.members.all[index].value = instance;
    made.push_back(instance);
  }
}

std::vector<Value> enum_members(const Class& cls) {
  std::vector<Value> members;
  for (const Member& member : cls.members.all) {
    const auto* const instance = member.value->as<Instance>();
    const Member* const name =
        instance && instance->cls == &cls ? instance->attributes.find("name") : nullptr;
    if (name && text_of(name->value) && *text_of(name->value) == member.name)
      members.push_back(member.value);
  }
  return members;
}

Value enum_member_with(Interpreter& in, Class& cls, Value value) {
  bool is_certain = true;
  for (Value member : enum_members(cls)) {
    const auto same =
        member == value ? true : equals(in, get_attribute(in, member, "value"), value);
    if (same == true) return member;
    is_certain &= same.has_value();
  }
  if (!is_certain || cls.find("_missing_")) return in.unknown_from(*value);
  raise(in, "ValueError", fmt::format("the value is not one of `{}`", cls.name));
}

void finish_named_tuple(Class& cls) {
  cls.is_named_tuple = true;
  for (const Member& annotation : cls.annotations.all) {
    const Member* const member = cls.members.find(annotation.name);
    cls.fields.set({annotation.name, member ? member->value : nullptr, annotation.assigned_at});
  }
}

const Class* named_tuple_base(const Class& cls) {
  const auto found = std::ranges::find_if(cls.mro, &Class::is_named_tuple);
  return found == cls.mro.end() ? nullptr : *found;
}

Value make_named_tuple(Interpreter& in, Class& cls, const Arguments& arguments) {
  if (cls.find("__new__"))
    return in.unknown(fmt::format("`{}.__new__` is not evaluated", cls.name));
  const std::vector<Member>& declared = named_tuple_base(cls)->fields.all;
  std::vector<Value> values = match_fields(in, declared, arguments);
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = required(in, declared[index], values[index]);
  Tuple* const tuple = in.tuple(std::move(values));
  tuple->cls = &cls;
  return tuple;
}

void add_records(Library& library) {
  library.add({"collections.namedtuple", "typing.NamedTuple"}, namedtuple);
  library.add({"types.SimpleNamespace.__init__", "argparse.Namespace.__init__"},
              initialize_namespace);
  library.add({
      {"typing.NamedTuple._asdict",
       [](In in, Args a) -> Value { return named_items(in, need_named_tuple(a[0])); }},
      {"typing.NamedTuple._replace",
       [](In in, Args a) {
         return rebuilt(in, *need_named_tuple(a[0]).cls, *named_items(in, need_named_tuple(a[0])),
                        a);
       }},
      {"dataclasses.dataclass", dataclass},
      {"dataclasses.dataclass.__init__", initialize_dataclass},
      {"dataclasses.field",
       [](In in, Args a) { return keyword_holder(in, "dataclasses.Field", a); }},
      {"dataclasses.fields", fields},
      {"dataclasses.asdict", as_dict},
      {"dataclasses.replace", replace},
      {"dataclasses.is_dataclass",
       [](In in, Args a) -> Value {
         if (a[0]->is<Unknown>()) throw NotKnown{a[0]};
         return in.boolean(dataclass_of(a[0]) != nullptr);
       },
       Kind::Bool},
      {"enum.auto", [](In in, Args) -> Value { return in.opaque("enum.auto"); }},
      {"types.SimpleNamespace",
       [](In in, Args a) {
         return instantiate(in, *library_class(in, "types.SimpleNamespace"), a);
       }},
      {"argparse.Namespace",
       [](In in, Args a) { return instantiate(in, *library_class(in, "argparse.Namespace"), a); }},
  });
}

}  // namespace scriptlint::eval
