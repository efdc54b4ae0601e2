// The `enum` module.

#include <fmt/core.h>
#include <algorithm>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

bool is_enum_value(const Class& cls, const Member& member) {
  const std::string& name = member.name;
  const bool is_reserved = name.starts_with('_') && name.ends_with('_');
  if (is_reserved || name.starts_with("_" + cls.name + "__")) return false;
  Value value = member.value;
  const auto* const native = opaque_as<Native>(value);
  const auto* const instance = value->as<Instance>();
  const bool is_descriptor =
      value->is<Function>() || value->is<Property>() || opaque_as<StaticMethod>(value) ||
      (native && (native->is_method || native->attributes.find("__get__"))) ||
      (instance && instance->cls->find("__get__"));
  // Whether a nested class is a member hangs on the release of Python.
  return !is_descriptor &&
         !(value->is<Class>() && cls.definition && cls.definition->span.contains(value->origin));
}

Value value_of_member(Value member) {
  return member->as<Instance>()->attributes.find("value")->value;
}

/// What `auto()` stands for.
Value next_value(Interpreter& in, Class& cls, const std::string& name,
                 const std::vector<Value>& made) {
  std::vector<Value> earlier;
  earlier.reserve(made.size());
  for (Value member : made) earlier.push_back(value_of_member(member));
  if (const Member* own = cls.find("_generate_next_value_")) {
    return call(in, own->value,
                {in.string(name), in.integer(1), in.integer(std::ssize(made)), in.list(earlier)});
  }
  if (cls.derives_from("enum.StrEnum")) return call_method(in, in.string(name), "lower");
  if (earlier.empty()) return in.integer(1);
  return cls.derives_from("enum.Flag")
             ? binary(in, ast::BinaryOp::Mul, earlier.back(), in.integer(2))
             : binary(in, ast::BinaryOp::Add, earlier.back(), in.integer(1));
}

Instance* make_member(Interpreter& in, Class& cls, const Member& written, Value value) {
  const std::vector<Value> parts =
      value->is<Tuple>() ? value->as<Tuple>()->items : std::vector{value};
  Instance* member = nullptr;
  if (const Member* maker = cls.find("__new__")) {
    std::vector<Value> arguments = parts;
    arguments.insert(arguments.begin(), &cls);
    member = call(in, maker->value, arguments)->as<Instance>();
    if (member == nullptr) give_up(in, fmt::format("the members of `{}` are not known", cls.name));
    if (const Member* given = member->attributes.find("_value_")) value = given->value;
  } else {
    member = allocate(in, cls);
    if (cls.derives_from("builtins.str") && !value->is<Str>())
      value = call(in, handler_value(in, "builtins.str"), parts);
    if (cls.derives_from("builtins.str") || cls.derives_from("builtins.int") ||
        cls.derives_from("builtins.float"))
      member->payload = value = unwrap(value);
  }
  member->origin = written.assigned_at;
  Value name = in.string(written.name);
  for (const char* key : {"name", "_name_"})
    member->attributes.set({key, name, written.assigned_at});
  for (const char* key : {"value", "_value_"})
    member->attributes.set({key, value, written.assigned_at});
  if (cls.find("__init__")) call_method(in, member, "__init__", parts);
  return member;
}

/// With its aliases.
Dict* members_by_name(Interpreter& in, Value enumeration) {
  Members members = need<Class>(enumeration).members;
  std::erase_if(members.all, [&](const Member& member) {
    return !member.value->is<Instance>() || member.value->as<Instance>()->cls != enumeration;
  });
  return dict_of(in, members);
}

List* distinct_members(Interpreter& in, Value enumeration) {
  std::vector<Value> members;
  for (const auto& [name, member] : members_by_name(in, enumeration)->items) {
    if (std::ranges::count(members, member) == 0) members.push_back(member);
  }
  in.spend(members.size() * members.size() / 64);
  return in.list(std::move(members));
}

Dict* members_by_value(Interpreter& in, Value enumeration) {
  auto* const dict = in.make<Dict>();
  for (Value member : distinct_members(in, enumeration)->items)
    dict_set(in, *dict, value_of_member(member), member);
  return dict;
}

Value has_member(Interpreter& in, const Arguments& arguments) {
  Value found = contains(in, distinct_members(in, arguments[0]), arguments[1]);
  // For a plain value, Python 3.12 looks among the values, where earlier ones raise.
  return arguments[1]->is<Instance>()
             ? found
             : contains(in, members_by_value(in, arguments[0]), arguments[1]);
}

/// `Enum("Color", "RED GREEN")`, or with a list or dict of the names.
Value define_enum(Interpreter& in, Class& base, const Arguments& arguments) {
  Value names = arguments[1];
  if (names->is<Str>())
    names = call_method(in, call_method(in, names, "replace", {in.string(","), in.string(" ")}),
                        "split");
  auto* const members = in.make<Dict>();
  int64_t next = arguments.keyword("start") ? need_int(arguments.keyword("start")) : 1;
  for (Value item : need_items(in, names->is<Dict>() ? call_method(in, names, "items") : names)) {
    dict_update(in, *members,
                in.tuple({item->is<Str>() ? in.tuple({item, in.integer(next++)}) : item}));
  }
  std::vector<Value> bases{&base};
  if (Value mixin = arguments.keyword("type")) bases.insert(bases.begin(), mixin);
  return new_class(in, {{{base.metaclass}, {arguments[0]}, {in.tuple(bases)}, {members}}});
}

Value call_library_enum(Interpreter& in, std::string_view name, const Arguments& arguments) {
  return define_enum(in, *library_class(in, name), arguments);
}

}  // namespace

void finish_enum(Interpreter& in, Class& cls) {
  std::vector<Value> made;
  for (size_t index = 0; index < cls.members.all.size(); ++index) {
    const Member written = cls.members.all[index];
    if (!is_enum_value(cls, written)) continue;
    const auto* const marker = written.value->as<Opaque>();
    Value value = marker && marker->type_name == "enum.auto"
                      ? next_value(in, cls, written.name, made)
                      : written.value;
    const auto same = std::ranges::find_if(made, [&](Value earlier) {
      Value held = value_of_member(earlier);
      return held == value || (!value->is<Instance>() && equals(in, held, value) == true);
    });
    Value member =
        same == made.end() ? made.emplace_back(make_member(in, cls, written, value)) : *same;
    cls.members.all[index].value = member;
  }
}

Value call_enum(Interpreter& in, Class& cls, const Arguments& arguments) {
  const std::vector<Value>& members = distinct_members(in, &cls)->items;
  if (members.empty() && arguments.size() > 1)
    return call(in, handler_value(in, "enum.EnumType._create_"), arguments.with_first(&cls));
  Value value = arguments[0];
  bool is_certain = !cls.doubt && !cls.derives_from("enum.Flag");
  for (Value member : members) {
    const auto same = member == value ? true : equals(in, value_of_member(member), value);
    if (same == true) return member;
    is_certain &= same.has_value();
  }
  if (!is_certain) return in.unknown_from(*value);
  Value found = cls.find("_missing_") ? call_method(in, &cls, "_missing_", {value}) : nullptr;
  if (is_absent(found))
    raise(in, "ValueError", fmt::format("the value is not one of `{}`", cls.name));
  return found;
}

void add_enums(Library& library) {
  library.add({
      {"enum.auto", [](In in, Args) -> Value { return in.opaque("enum.auto"); }},
      {"enum.Enum", [](In in, Args a) { return call_library_enum(in, "enum.Enum", a); }},
      {"enum.IntEnum", [](In in, Args a) { return call_library_enum(in, "enum.IntEnum", a); }},
      {"enum.Enum._missing_", return_none},
      {"enum.EnumType._create_",
       [](In in, Args a) { return define_enum(in, need<Class>(a[0]), a.without_first()); }},
      {"enum.EnumType.__bool__", [](In in, Args) -> Value { return in.boolean(true); }},
      {"enum.EnumType.__contains__", has_member, Kind::Bool},
      {"enum.EnumType.__getitem__",
       [](In in, Args a) { return get_item(in, members_by_name(in, a[0]), a[1]); }},
      {"enum.EnumType.__iter__",
       [](In in, Args a) -> Value {
         return make_iterator(in, {distinct_members(in, a[0])->items});
       }},
      {"enum.EnumType.__len__",
       [](In in, Args a) { return length_of(in, distinct_members(in, a[0])); }, Kind::Int},
  });
  library.add_attributes({
      {"enum.EnumType.__members__",
       [](In in, Args a) -> Value { return members_by_name(in, a[0]); }},
      {"enum.EnumType._member_map_",
       [](In in, Args a) -> Value { return members_by_name(in, a[0]); }},
      {"enum.EnumType._value2member_map_",
       [](In in, Args a) -> Value { return members_by_value(in, a[0]); }},
  });
}

}  // namespace scriptlint::eval
