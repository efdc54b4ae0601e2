#include "analyzer/eval/language/classes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

/// The base of each class that we model although no installation shows it as such.
constexpr std::array modelled_bases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"torch.jit.ScriptModule", "torch.nn.Module"},
    {"typing.NamedTuple", "builtins.tuple"},
});

/// Python's C3 merge. Where the orders conflict, the first one wins.
std::vector<Class*> merge_orders(Interpreter& in, std::vector<std::vector<Class*>> orders) {
  std::vector<Class*> merged;
  while (true) {
    std::erase_if(orders, [](const auto& order) { return order.empty(); });
    if (orders.empty()) return merged;
    const auto is_ready = [&](const std::vector<Class*>& candidate) {
      return std::ranges::none_of(orders, [&](const std::vector<Class*>& order) {
        in.spend(1 + order.size() / 16);
        return std::find(order.begin() + 1, order.end(), candidate.front()) != order.end();
      });
    };
    const auto ready = std::ranges::find_if(orders, is_ready);
    Class* const next = (ready == orders.end() ? orders.front() : *ready).front();
    merged.push_back(next);
    for (std::vector<Class*>& order : orders) std::erase(order, next);
  }
}

bool has_base(const Class& cls, const Class* base) { return std::ranges::count(cls.mro, base) > 0; }

/// Of the metaclasses that a class is offered, it takes the most derived.
void offer_metaclass(Class& cls, Class* metaclass) {
  if (metaclass == nullptr || metaclass->name == "builtins.type") return;
  if (cls.metaclass == nullptr || has_base(*metaclass, cls.metaclass)) cls.metaclass = metaclass;
  if (metaclass->doubt) cls.doubt = metaclass->doubt;
}

/// What `type.__new__` does once the class has its members.
void finish_class(Interpreter& in, Class& cls, const Arguments& keywords) {
  for (const char* name :
       {"__name__", "__qualname__", "__module__", "__doc__", "__annotations__"}) {
    const Member* const written = cls.members.find(name);
    if (written == nullptr || written->value->is<Property>()) continue;
    store_attribute(in, cls, name, written->value);
    cls.members.erase(name);
  }
  for (size_t index = 0; index < cls.members.all.size(); ++index) {
    const Member& member = cls.members.all[index];
    const auto* const descriptor = member.value->as<Instance>();
    if (descriptor && descriptor->cls->find("__set_name__")) {
      call_method(in, member.value, "__set_name__", {&cls, in.string(member.name)});
    } else if (const auto* function = member.value->as<Function>();
               function && function->binding == Function::Binding::Instance &&
               (member.name == "__init_subclass__" || member.name == "__class_getitem__")) {
      cls.members.all[index].value =
          call(in, handler_value(in, "builtins.classmethod"), {member.value});
    }
  }
  cls.subclasses = in.make<Dict>();
  for (const Class* base : cls.bases) {
    if (base->subclasses == nullptr) continue;
    commit(in);
    std::vector<Dict::Item>& known = base->subclasses->items;
    known.push_back({&cls, &cls});
    // Imports add subclasses too, and those must stay when this one is taken back.
    if (in.checkpoint && !in.is_importing) {
      in.checkpoint->on_undo([&known, &cls] {
        std::erase_if(known, [&](Dict::Item item) { return item.key == &cls; });
      });
    }
  }
  cls.intercepts_reads = cls.find("__getattribute__") != nullptr;
  if (cls.derives_from("enum.Enum")) finish_enum(in, cls);
  if (cls.mro.size() > 1 && cls.mro[1]->name == "typing.NamedTuple") finish_named_tuple(cls);

  for (size_t index = 1; index < cls.mro.size(); ++index) {
    const Member* const hook = cls.mro[index]->members.find("__init_subclass__");
    if (hook == nullptr) continue;
    // A hook that we cannot follow costs this class alone, and not its name.
    try {
      call(in, hook->value, keywords.with_first(&cls));
    } catch (const CannotEvaluate& failure) {
      cls.doubt = failure.doubt;
    }
    return;
  }
}

/// Hands the name, bases and members of a class to a metaclass that has code of its own.
Value call_metaclass(Interpreter& in, Value metaclass, Class& cls, std::vector<Value> bases,
                     Arguments arguments) {
  Dict* const members = dict_of(in, cls.members);
  for (const char* name : {"__module__", "__qualname__"}) {
    dict_set(in, *members, name, describe_class(in, cls, name));
  }
  if (!cls.annotations.all.empty())
    dict_set(in, *members, "__annotations__", dict_of(in, cls.annotations));
  arguments.positional = {{in.string(cls.name)}, {in.tuple(std::move(bases))}, {members}};
  const Override unfinished(in.libraries().unfinished_class, &cls);
  Value made = call(in, metaclass, arguments);
  if (!made->is<Unknown>()) return made;
  // A class stays of use behind a metaclass that we cannot follow.
  cls.doubt = made->as<Unknown>()->doubt;
  return &cls;
}

void add_class_keyword(Interpreter& in, const ast::Keyword& keyword, Value value,
                       Arguments& keywords) {
  if (!keyword.name.text.empty()) {
    keywords.keywords.push_back({value, keyword.span, keyword.name.text});
    return;
  }
  auto* const spread = in.make<Dict>();
  dict_update(in, *spread, value);
  if (!spread->is_complete) keywords.open_spread = value;
  for (const auto& [key, item] : spread->items) {
    if (const std::string* name = text_of(key)) keywords.keywords.push_back({item, {}, *name});
  }
}

}  // namespace

Class* library_class(Interpreter& in, std::string_view name) {
  NameMap<Class*>& classes = in.libraries().classes;
  if (Class* known = classes.get(name)) return known;
  const ClassFacts* const facts = class_facts(name);
  if (facts && facts->name != name) {
    Class* const same = library_class(in, facts->name);
    return classes[name] = same;
  }
  if (Value stand_in = find_stand_in(in, name); stand_in && stand_in->is<Class>())
    return classes[name] = stand_in->as<Class>();
  const Override nowhere(in.here, {});
  Class* const cls = classes[name] = in.make<Class>();
  cls->name = name;
  cls->facts = facts;
  cls->is_library = name.find('.') != std::string_view::npos;
  cls->is_imported = true;
  cls->mro = {cls};
  const torch::Symbol* const symbol = facts ? nullptr : in.release().find(name);
  if (symbol && symbol->layer) {
    cls->layer = symbol->layer;
    cls->is_module = true;
    for (const std::string& base : cls->layer->bases) cls->mro.push_back(library_class(in, base));
    if (cls->mro.size() > 1) cls->bases = {cls->mro[1]};
    return cls;
  }
  WordList base_names = facts ? facts->bases : WordList{};
  if (symbol && symbol->is_exception) base_names = {"builtins.Exception"};
  for (const auto& [derived, base] : modelled_bases) {
    if (derived == name) base_names = {base};
  }
  std::vector<Value> bases;
  for (const std::string_view base : base_names.words()) bases.push_back(library_class(in, base));
  inherit(in, *cls, bases);
  if (facts && !facts->metaclass.empty()) cls->metaclass = library_class(in, facts->metaclass);
  return cls;
}

Class* class_named_by(Interpreter& in, Value value) {
  if (auto* cls = value->as<Class>()) return cls;
  if (const auto* external = value->as<External>()) {
    if (external->as_class == nullptr) external->as_class = library_class(in, external->name);
    return external->as_class;
  }
  const auto* const generic = value->as<Generic>();
  return generic ? library_class(in, generic->base) : nullptr;
}

Value class_value(Interpreter& in, Class& cls) {
  if (!cls.is_library || cls.layer || !cls.members.all.empty()) return &cls;
  return handler_value(in, cls.name);
}

void inherit(Interpreter& in, Class& cls, const std::vector<Value>& bases) {
  std::vector<std::vector<Class*>> orders;
  cls.bases.clear();
  for (Value value : bases) {
    Class* const base = class_named_by(in, value);
    if (base == nullptr) {
      cls.doubt = in.unknown_from(*value)->doubt;
    } else if (base->name != "builtins.object") {
      if (base->doubt) cls.doubt = base->doubt;
      offer_metaclass(cls, base->metaclass);
      orders.push_back(base->mro);
      cls.bases.push_back(base);
    }
  }
  in.spend(orders.empty() ? 0 : orders[0].size());
  if (cls.bases.size() > 1) orders.push_back(cls.bases);
  cls.mro = cls.bases.size() == 1 ? orders[0] : merge_orders(in, std::move(orders));
  std::erase(cls.mro, &cls);
  cls.mro.insert(cls.mro.begin(), &cls);
  cls.is_module = cls.derives_from("torch.nn.Module");
}

Value define_class(Interpreter& in, Scope& scope, const ast::ClassDef& definition) {
  if (Value model = replacing_stand_in(in, scope.module->name, definition.name.text)) return model;
  auto* const cls = in.make<Class>();
  cls->name = definition.name.text;
  cls->definition = &definition;
  cls->scope = capture(scope);
  std::vector<Value> bases;
  for (const ast::Expr* base : definition.bases) {
    const auto* const starred = base->as<ast::Starred>();
    const Items items = starred ? iterate(in, evaluate(in, scope, *starred->value))
                                : Items{{evaluate(in, scope, *base)}};
    bases.insert(bases.end(), items.values.begin(), items.values.end());
    if (items.open) cls->doubt = in.unknown_from(*items.open)->doubt;
  }
  inherit(in, *cls, bases);

  Arguments keywords{.call = in.here};
  Value maker = nullptr;
  for (const ast::Keyword& keyword : definition.keywords) {
    Value value = evaluate(in, scope, *keyword.value);
    if (keyword.name.text != "metaclass") {
      add_class_keyword(in, keyword, value, keywords);
    } else if (Class* metaclass = class_named_by(in, value)) {
      offer_metaclass(*cls, metaclass);
    } else {
      maker = value;
    }
  }

  const LocalScope body(in, Scope::Kind::Class, *cls->scope);
  body->owner = cls;
  execute(in, *body, definition.body);

  if (Class* metaclass = cls->metaclass; metaclass && maker == nullptr) {
    if (metaclass->find("__prepare__"))
      cls->doubt = {"a metaclass's `__prepare__` is not evaluated", definition.header};
    if (metaclass->find("__new__") || metaclass->find("__init__")) maker = metaclass;
  }
  if (maker) return call_metaclass(in, maker, *cls, std::move(bases), std::move(keywords));
  finish_class(in, *cls, keywords);
  return cls;
}

Value new_class(Interpreter& in, const Arguments& arguments) {
  const std::vector<Value> bases = need_items(in, arguments[2]);
  const Dict& members = need<Dict>(arguments[3]);
  // The methods of a class statement already refer to its class, so that object is used.
  Class*& unfinished = in.libraries().unfinished_class;
  const std::string* const name = text_of(arguments[1]);
  const bool is_stated = unfinished && name && unfinished->name == *name;
  Class* const cls = is_stated ? std::exchange(unfinished, nullptr) : in.make<Class>();
  if (!is_stated) {
    cls->name = name ? *name : "type";
    std::ranges::replace(cls->name, '.', '_');
    cls->identity.set({"__name__", arguments[1]});
    if (Scope* caller = in.frames().calling_scope) cls->scope = caller->module->globals;
  }
  const Members stated = std::exchange(cls->members, {});
  for (const auto& [key, value] : members.items) {
    const std::string* const member = text_of(key);
    const Member* const earlier = member ? stated.find(*member) : nullptr;
    if (member) cls->members.set({*member, value, earlier ? earlier->assigned_at : in.here});
  }
  if (!members.is_complete) cls->doubt = in.unknown_from(members)->doubt;
  offer_metaclass(*cls, class_named_by(in, arguments[0]));
  inherit(in, *cls, bases);
  finish_class(in, *cls, {{}, arguments.keywords, arguments.call, arguments.open_spread});
  return cls;
}

void set_annotations(Interpreter& in, Class& cls, Value annotations) {
  const auto* const dict = annotations->as<Dict>();
  if (dict == nullptr || !dict->is_complete) {
    cls.doubt = {"the class's `__annotations__` are not known", annotations->origin};
    return;
  }
  const Members stated = std::exchange(cls.annotations, {});
  for (const auto& [key, annotation] : dict->items) {
    in.spend(1 + dict->items.size() / 16);
    const std::string* const name = text_of(key);
    const Member* const earlier = name ? stated.find(*name) : nullptr;
    if (name)
      cls.annotations.set({*name, annotation, earlier ? earlier->assigned_at : key->origin});
  }
}

Instance* allocate(Interpreter& in, Class& cls) {
  auto* const instance = in.make<Instance>();
  instance->cls = &cls;
  instance->doubt = cls.doubt;
  for (const Class* base : cls.mro) {
    if (base->facts == nullptr) continue;
    if (base->name == "builtins.dict") instance->payload = in.make<Dict>();
    if (base->name == "builtins.list") instance->payload = in.list({});
    if (base->name == "builtins.set") instance->payload = set_of(in, {});
  }
  return instance;
}

Value instantiate(Interpreter& in, Class& cls, const Arguments& arguments) {
  const Member* const own = cls.metaclass ? cls.metaclass->find("__call__") : nullptr;
  return own ? call(in, own->value, arguments.with_first(&cls)) : construct(in, cls, arguments);
}

Value construct(Interpreter& in, Class& cls, const Arguments& arguments) {
  if (cls.metaclass && cls.derives_from("enum.Enum")) return call_enum(in, cls, arguments);
  if (cls.derives_from("typing.TypedDict")) {
    return call(in, handler_value(in, "builtins.dict"), arguments);
  }
  if (cls.derives_from("torch.Tensor")) {
    return in.unknown(fmt::format("an instance of `{}` is not evaluated", cls.name));
  }
  const bool is_plain = cls.mro.back()->layer && !cls.find("__new__");
  Value made = is_plain ? allocate(in, cls)
                        : call(in, get_attribute(in, &cls, "__new__"), arguments.with_first(&cls));
  const Class* const made_class = class_named_by(in, type_of(in, made));
  if (made_class == nullptr || !has_base(*made_class, &cls)) return made;

  if (Value initializer = find_special(in, made, "__init__")) {
    call(in, initializer, initializer->is<Unknown>() ? arguments.with_first(made) : arguments);
  }
  auto* const instance = made->as<Instance>();
  if (instance && cls.derives_from("torch.jit.ScriptModule")) script_constructed(in, *instance);
  return made;
}

}  // namespace scriptlint::eval
