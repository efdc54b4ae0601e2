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

Tuple& need_named_tuple(Value value) {
  if (need<Tuple>(value).cls == nullptr) throw NotKnown{value};
  return need<Tuple>(value);
}

Value initialize_namespace(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() > 1)
    dict_update(in, *instance_dict(in, need_instance(arguments[0])), arguments[1]);
  for (const Argument& keyword : arguments.keywords)
    set_attribute(in, arguments[0], keyword.name, keyword.value);
  if (arguments.open_spread)
    escape(in, arguments[0], in.unknown_from(*arguments.open_spread)->doubt);
  return in.none();
}

Value new_named_tuple(Interpreter& in, const Arguments& arguments) {
  Class& cls = need<Class>(arguments[0]);
  const std::vector<Member>& declared = named_tuple_base(cls)->fields.all;
  std::vector<Value> values =
      match_fields(in, declared, declared.size(), arguments.without_first());
  for (size_t index = 0; index < values.size(); ++index) {
    if (values[index] == nullptr) values[index] = declared[index].value;
  }
  Tuple* const tuple = in.tuple(std::move(values));
  tuple->cls = &cls;
  return tuple;
}

}  // namespace

std::vector<Value> match_fields(Interpreter& in, const std::vector<Member>& fields,
                                size_t positional, const Arguments& arguments) {
  Value open = arguments.open_spread;
  if (arguments.size() > positional && !open)
    raise(in, "TypeError", "there are more arguments than fields");
  for (const Argument& keyword : arguments.keywords) {
    if (std::ranges::find(fields, keyword.name, &Member::name) == fields.end()) {
      raise(in, "TypeError", fmt::format("there is no field `{}`", keyword.name));
    }
  }
  std::vector<Value> values;
  values.reserve(fields.size());
  for (const Member& field : fields) {
    Value given = arguments.get(values.size() < positional ? values.size() : SIZE_MAX, field.name);
    if (!given && open && (!open->assumption || !field.value))
      given = derived(in, Kind::Unknown, field.name, {open});
    if (!given && !field.value)
      raise(in, "TypeError", fmt::format("the field `{}` needs a value", field.name));
    values.push_back(given);
  }
  return values;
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

Value rebuilt(Interpreter& in, Class& cls, const Dict& current, const Arguments& changes) {
  Arguments arguments{{}, changes.keywords, changes.call, changes.open_spread};
  for (const auto& [key, value] : current.items) {
    if (changes.keyword(need_text(key))) continue;
    Value open = changes.open_spread;
    arguments.keywords.push_back(
        {open && !open->assumption ? derived(in, Kind::Unknown, need_text(key), {open}) : value,
         value->origin, need_text(key)});
  }
  return instantiate(in, cls, arguments);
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
      {"typing.NamedTuple.__new__", new_named_tuple},
      {"typing.NamedTuple._make",
       [](In in, Args a) { return call(in, a[0], need_items(in, a[1])); }},
      {"types.SimpleNamespace",
       [](In in, Args a) {
         return instantiate(in, *library_class(in, "types.SimpleNamespace"), a);
       }},
      {"argparse.Namespace.__contains__",
       [](In in, Args a) { return contains(in, instance_dict(in, need_instance(a[0])), a[1]); }},
      {"argparse.Namespace",
       [](In in, Args a) { return instantiate(in, *library_class(in, "argparse.Namespace"), a); }},
  });
}

}  // namespace scriptlint::eval
