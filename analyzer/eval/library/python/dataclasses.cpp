// The `dataclasses` module.

#include <fmt/core.h>
#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// What an annotation in the body of a dataclass declares.
enum class FieldKind : uint8_t { Field, ClassVariable, InitVariable, KeywordMarker };

Value missing(Interpreter& in) { return find_library_value(in, "dataclasses.MISSING"); }

/// Null if it was left out.
Value option_of(const Instance& field, std::string_view name) {
  const Member* const option = field.attributes.find(name);
  return option && !is_external(option->value, "dataclasses.MISSING") ? option->value : nullptr;
}

bool has_option(const Instance& field, std::string_view name) {
  Value option = option_of(field, name);
  return option && int_of(option) != 0;
}

Instance* as_field(Value value) {
  auto* const instance = value ? value->as<Instance>() : nullptr;
  return instance && instance->cls->name == "dataclasses.Field" ? instance : nullptr;
}

Value make_field(Interpreter& in, const Arguments& arguments) {
  Instance* const field = allocate(in, *library_class(in, "dataclasses.Field"));
  Value absent = missing(in);
  Value yes = in.boolean(true);
  field->attributes = {{"default", absent},
                       {"default_factory", absent},
                       {"kw_only", absent},
                       {"init", yes},
                       {"repr", yes},
                       {"compare", yes},
                       {"metadata", in.make<Dict>()}};
  for (const Argument& keyword : arguments.keywords) {
    if (keyword.name != "metadata" || !keyword.value->is<None>())
      field->attributes.set({std::string(keyword.name), keyword.value});
  }
  return field;
}

/// As in Python, an annotation in a string goes by what the dotted name at its start is bound to.
Value head_of_annotation(Interpreter& in, const Class& cls, Value annotation) {
  const std::string* const text = text_of(annotation);
  if (text == nullptr) return annotation;
  if (cls.scope == nullptr) return nullptr;
  const auto fragment = syntax::parse_fragment(*text, in.here);
  const ast::Expr* head = fragment->expression;
  if (const auto* subscript = head ? head->as<ast::Subscript>() : nullptr) head = subscript->value;
  const std::string name = head ? ast::dotted_name(*head) : "";
  if (name.empty()) return nullptr;
  const size_t dot = name.find('.');
  Value owner = find_local(in, *cls.scope->module->globals, name.substr(0, dot));
  if (owner == nullptr || dot == std::string::npos) return owner;
  return owner->is<External>() ? find_attribute(in, owner, name.substr(dot + 1)) : nullptr;
}

FieldKind kind_declared_by(Interpreter& in, const Class& cls, Value annotation) {
  Value head = head_of_annotation(in, cls, annotation);
  std::string_view name;
  if (const auto* generic = head ? head->as<Generic>() : nullptr) name = generic->base;
  if (const auto* external = head ? head->as<External>() : nullptr) name = external->name;
  if (name == "typing.ClassVar") return FieldKind::ClassVariable;
  if (name == "dataclasses.InitVar") return FieldKind::InitVariable;
  return name == "dataclasses.KW_ONLY" ? FieldKind::KeywordMarker : FieldKind::Field;
}

/// Null if it is neither a dataclass nor an instance of one.
const Dict* find_field_table(Value value) {
  const Class* const cls = value->is<Instance>() ? value->as<Instance>()->cls : value->as<Class>();
  const Member* const table = cls ? cls->find("__dataclass_fields__") : nullptr;
  return table ? table->value->as<Dict>() : nullptr;
}

bool is_init_variable(const Instance& field) { return field.attributes.find("<init variable>"); }

std::vector<Instance*> fields_of(Value value, bool with_init_variables = false) {
  const Dict* const table = find_field_table(value);
  if (table == nullptr) throw NotKnown{value};
  std::vector<Instance*> fields;
  for (const Dict::Item& item : table->items) {
    Instance* const field = as_field(item.value);
    if (field && (with_init_variables || !is_init_variable(*field))) fields.push_back(field);
  }
  return fields;
}

const std::string& field_name(const Instance& field) { return need_text(option_of(field, "name")); }

/// Null if it has none.
Value default_or_factory(const Instance& field) {
  Value factory = option_of(field, "default_factory");
  return factory ? factory : option_of(field, "default");
}

Value initialize_dataclass(Interpreter& in, Class& cls, const std::vector<Member>& parameters,
                           size_t positional, const Arguments& arguments) {
  const std::vector<Value> given =
      match_fields(in, parameters, positional, arguments.without_first());
  std::vector<Value> init_variables;
  const std::vector<Instance*> fields = fields_of(&cls, true);
  if (auto* instance = arguments[0]->as<Instance>())
    instance->attributes.all.reserve(fields.size());
  for (size_t index = 0; index < fields.size(); ++index) {
    const Instance* const field = fields[index];
    const std::string& name = field_name(*field);
    // Unless some are keyword-only or left out, the parameters are in the fields' order.
    const auto parameter = index < parameters.size() && parameters[index].name == name
                               ? parameters.begin() + static_cast<ptrdiff_t>(index)
                               : std::ranges::find(parameters, name, &Member::name);
    Value value = parameter == parameters.end() ? nullptr : given[parameter - parameters.begin()];
    if (Value factory = value ? nullptr : option_of(*field, "default_factory"))
      value = call(in, factory, Arguments{.call = in.here});
    if (value == nullptr) value = option_of(*field, "default");
    if (value == nullptr) continue;
    const Override place(in.here, field->origin ? field->origin : in.here);
    if (is_init_variable(*field)) {
      init_variables.push_back(value);
    } else if (auto* instance = arguments[0]->as<Instance>();
               instance && cls.identity.find("<frozen>")) {
      store_attribute(in, *instance, name, value);
    } else {
      set_attribute(in, arguments[0], name, value);
    }
  }
  if (cls.find("__post_init__")) call_method(in, arguments[0], "__post_init__", init_variables);
  return in.none();
}

Tuple* compared_values(Interpreter& in, Value instance) {
  std::vector<Value> values;
  for (const Instance* field : fields_of(instance)) {
    if (has_option(*field, "compare"))
      values.push_back(get_attribute(in, instance, field_name(*field)));
  }
  return in.tuple(std::move(values));
}

void add_method(Interpreter& in, Class& cls, const char* name,
                std::function<Value(const Arguments&)> body) {
  if (cls.members.find(name)) return;
  Native* const method = make_native(
      in, "function", [&in, body = std::move(body)](const Arguments& arguments) -> Value {
        try {
          return body(arguments);
        } catch (const NotKnown& cause) {
          return in.unknown_from(*cause.value);
        }
      });
  method->is_method = true;
  cls.members.set({name, method, in.here});
}

void add_comparison(Interpreter& in, Class& cls, const char* name, ast::CompareOp op) {
  add_method(in, cls, name, [&in, op](const Arguments& arguments) {
    if (arguments[1]->is<Unknown>()) throw NotKnown{arguments[1]};
    if (type_of(in, arguments[0]) != type_of(in, arguments[1]))
      return find_library_value(in, "builtins.NotImplemented");
    return compare(in, op, compared_values(in, arguments[0]), compared_values(in, arguments[1]));
  });
}

void freeze_fields(Interpreter& in, Class& cls) {
  cls.identity.set({"<frozen>", in.none()});
  add_method(in, cls, "__setattr__", [&in, &cls](const Arguments& arguments) {
    Instance& instance = need_instance(arguments[0]);
    const std::string& name = need_text(arguments[1]);
    if (instance.cls == &cls || cls.fields.find(name))
      raise(in, "dataclasses.FrozenInstanceError", name);
    store_attribute(in, instance, name, arguments[2]);
    return in.none();
  });
}

/// Makes a field of an annotation, and leaves its default in the class.
Instance* declare_field(Interpreter& in, Class& cls, const Member& annotation,
                        bool is_keyword_only) {
  const Override place(in.here, annotation.assigned_at);
  const Member* const member = cls.find(annotation.name);
  Instance* field = as_field(member ? member->value : nullptr);
  if (field) {
    field = shallow_copy(in, *field);
    field->origin = annotation.assigned_at;
    cls.members.erase(annotation.name);
    if (Value value = option_of(*field, "default"))
      cls.members.set({annotation.name, value, annotation.assigned_at});
  } else {
    field = make_field(in, {})->as<Instance>();
    if (member) field->attributes.set({"default", member->value});
  }
  field->attributes.set({"name", in.string(annotation.name)});
  field->attributes.set({"type", annotation.value});
  if (!option_of(*field, "kw_only"))
    field->attributes.set({"kw_only", in.boolean(is_keyword_only)});
  return field;
}

void declare_fields(Interpreter& in, Class& cls, bool is_keyword_only) {
  auto* const table = in.make<Dict>();
  for (size_t index = cls.mro.size(); index-- > 1;) {
    if (const Member* inherited = cls.mro[index]->members.find("__dataclass_fields__"))
      dict_update(in, *table, inherited->value);
  }
  for (const Member& annotation : cls.annotations.all) {
    const FieldKind kind = kind_declared_by(in, cls, annotation.value);
    is_keyword_only |= kind == FieldKind::KeywordMarker;
    if (kind == FieldKind::ClassVariable || kind == FieldKind::KeywordMarker) continue;
    Instance* const field = declare_field(in, cls, annotation, is_keyword_only);
    if (kind == FieldKind::InitVariable) field->attributes.set({"<init variable>", in.none()});
    dict_set(in, *table, annotation.name, field);
  }
  cls.members.set({"__dataclass_fields__", table, in.here});
  for (const Instance* field : fields_of(&cls))
    cls.fields.set({field_name(*field), default_or_factory(*field), field->origin});
}

Value dataclass(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) {
    return call(in, handler_value(in, "functools.partial"),
                arguments.with_first(handler_value(in, "dataclasses.dataclass")));
  }
  Class& cls = modify(in, need<Class>(arguments[0]));
  cls.is_dataclass = true;
  declare_fields(in, cls, flag(in, arguments.keyword("kw_only"), false));
  if (flag(in, arguments.keyword("init"), true)) {
    std::vector<Member> parameters;
    const size_t positional = init_parameters(cls, parameters);
    add_method(in, cls, "__init__", [&in, &cls, parameters, positional](const Arguments& given) {
      return initialize_dataclass(in, cls, parameters, positional, given);
    });
    if (auto* init = opaque_as<Native>(cls.members.find("__init__")->value))
      init->attributes.set({"__objclass__", &cls});
  }
  if (flag(in, arguments.keyword("eq"), true))
    add_comparison(in, cls, "__eq__", ast::CompareOp::Eq);
  if (flag(in, arguments.keyword("order"), false)) {
    add_comparison(in, cls, "__lt__", ast::CompareOp::Lt);
    add_comparison(in, cls, "__le__", ast::CompareOp::LtEq);
    add_comparison(in, cls, "__gt__", ast::CompareOp::Gt);
    add_comparison(in, cls, "__ge__", ast::CompareOp::GtEq);
  }
  if (flag(in, arguments.keyword("frozen"), false)) freeze_fields(in, cls);
  return &cls;
}

Value list_fields(Interpreter& in, const Arguments& arguments) {
  const std::vector<Instance*> fields = fields_of(arguments[0]);
  return in.tuple({fields.begin(), fields.end()});
}

Value is_dataclass(Interpreter& in, const Arguments& arguments) {
  if (find_field_table(arguments[0])) return in.boolean(true);
  const Class* const cls =
      arguments[0]->is<Instance>() ? arguments[0]->as<Instance>()->cls : arguments[0]->as<Class>();
  if (arguments[0]->is<Unknown>() || (cls && cls->doubt)) throw NotKnown{arguments[0]};
  return in.boolean(false);
}

/// `asdict`, or with `as_tuple` `astuple`, of any value within a dataclass.
Value unpacked(Interpreter& in, Value value, bool as_tuple) {
  const Nesting nesting(in);
  if (value->is<Instance>() && find_field_table(value)) {
    auto* const dict = in.make<Dict>();
    for (const Instance* field : fields_of(value)) {
      dict_set(in, *dict, field_name(*field),
               unpacked(in, get_attribute(in, value, field_name(*field)), as_tuple));
    }
    return as_tuple ? static_cast<Value>(tuple_of(in, iterate(in, call_method(in, dict, "values"))))
                    : dict;
  }
  const bool is_container = items_of(*value) || value->is<Dict>();
  Value copy = call(in, handler_value(in, is_container ? "copy.copy" : "copy.deepcopy"), {value});
  if (auto* dict = copy->as<Dict>()) {
    for (Dict::Item& item : dict->items) item.value = unpacked(in, item.value, as_tuple);
  } else if (is_container) {
    for (Value& item : copy->is<List>() ? copy->as<List>()->items : copy->as<Tuple>()->items)
      item = unpacked(in, item, as_tuple);
  }
  return copy;
}

Value as_dict(Interpreter& in, const Arguments& arguments) {
  Value dict = unpacked(in, arguments[0], false);
  Value factory = arguments.keyword("dict_factory");
  return factory ? call(in, factory, {list_of(in, iterate(in, call_method(in, dict, "items")))})
                 : dict;
}

Value replace_fields(Interpreter& in, const Arguments& arguments) {
  auto* const current = in.make<Dict>();
  for (const Instance* field : fields_of(arguments[0])) {
    if (has_option(*field, "init"))
      dict_set(in, *current, field_name(*field),
               get_attribute(in, arguments[0], field_name(*field)));
  }
  return rebuilt(in, need<Class>(type_of(in, arguments[0])), *current, arguments);
}

}  // namespace

size_t init_parameters(Class& cls, std::vector<Member>& parameters) {
  size_t positional = 0;
  for (const bool is_keyword : {false, true}) {
    positional = parameters.size();
    for (const Instance* field : fields_of(&cls, true)) {
      if (has_option(*field, "init") && has_option(*field, "kw_only") == is_keyword)
        parameters.push_back({field_name(*field), default_or_factory(*field), field->origin});
    }
  }
  return positional;
}

void add_dataclasses(Library& library) {
  library.add({
      {"dataclasses.dataclass", dataclass},
      {"dataclasses.field", make_field},
      {"dataclasses.fields", list_fields},
      {"dataclasses.is_dataclass", is_dataclass, Kind::Bool},
      {"dataclasses.asdict", as_dict},
      {"dataclasses.astuple", [](In in, Args a) { return unpacked(in, a[0], true); }},
      {"dataclasses.replace", replace_fields},
  });
}

}  // namespace scriptlint::eval
