#include "analyzer/eval/language/classes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

/// Library classes and their bases. Torch's layers bring their own.
constexpr std::array library_bases = std::to_array<NamePair>({
    {"builtins.bool", "builtins.int"},
    {"builtins.Exception", "builtins.BaseException"},
    {"builtins.FloatingPointError", "builtins.ArithmeticError"},
    {"builtins.IndexError", "builtins.LookupError"},
    {"builtins.KeyError", "builtins.LookupError"},
    {"builtins.KeyboardInterrupt", "builtins.BaseException"},
    {"builtins.FileNotFoundError", "builtins.OSError"},
    {"builtins.ModuleNotFoundError", "builtins.ImportError"},
    {"builtins.NotImplementedError", "builtins.RuntimeError"},
    {"builtins.StopIteration", "builtins.Exception"},
    {"builtins.SystemExit", "builtins.BaseException"},
    {"builtins.ZeroDivisionError", "builtins.ArithmeticError"},
    {"collections.Counter", "builtins.dict"},
    {"collections.OrderedDict", "builtins.dict"},
    {"collections.defaultdict", "builtins.dict"},
    {"collections.deque", "builtins.list"},
    {"enum.Flag", "enum.Enum"},
    {"enum.IntEnum", "builtins.int"},
    {"enum.IntEnum", "enum.Enum"},
    {"enum.IntFlag", "builtins.int"},
    {"enum.IntFlag", "enum.Enum"},
    {"enum.StrEnum", "builtins.str"},
    {"enum.StrEnum", "enum.Enum"},
    {"lightning.LightningModule", "torch.nn.Module"},
    {"torch.jit.ScriptModule", "torch.nn.Module"},
    {"torch.nn.Parameter", "torch.Tensor"},
    {"typing.NamedTuple", "builtins.tuple"},
});

/// Abstract classes, and the method whose presence makes a value one.
constexpr std::array protocols = std::to_array<NamePair>({
    {"Callable", "__call__"},
    {"Collection", "__len__"},
    {"Container", "__contains__"},
    {"Iterable", "__iter__"},
    {"Iterator", "__next__"},
    {"Sized", "__len__"},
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

/// The class that a value stands for in a list of bases or in `isinstance`, or null.
Class* class_named_by(Interpreter& in, Value value) {
  if (auto* cls = value->as<Class>()) return cls;
  std::string name;
  if (const auto* external = value->as<External>()) name = external->name;
  if (const auto* generic = value->as<Generic>()) name = generic->base;
  if (name == "typing.Dict") name = "builtins.dict";
  if (name == "typing.List") name = "builtins.list";
  if (name == "typing.Tuple") name = "builtins.tuple";
  if (name == "typing.OrderedDict") name = "collections.OrderedDict";
  return name.empty() ? nullptr : library_class(in, name);
}

/// A metaclass matters to us only if it takes part in making classes or instances.
void apply_metaclass(Class& cls, Value metaclass, Span span) {
  const auto* const user_class = metaclass->as<Class>();
  const bool is_harmless = user_class
                               ? !user_class->find("__new__") && !user_class->find("__init__") &&
                                     !user_class->find("__call__") && !user_class->doubt
                               : metaclass->is<External>();
  if (!is_harmless) {
    cls.doubt = {fmt::format("the metaclass {} is not evaluated", quoted(span.text())), span};
  }
}

void call_subclass_hook(Interpreter& in, Class& cls, const Arguments& keywords) {
  for (size_t index = 1; index < cls.mro.size(); ++index) {
    if (const Member* hook = cls.mro[index]->members.find("__init_subclass__")) {
      call(in, hook->value, keywords.with_first(&cls));
      return;
    }
  }
}

std::optional<bool> is_abstract_instance(Interpreter& in, Value value, std::string_view name) {
  const Value inner = unwrap(value);
  if (name == "Number" || name == "Real" || name == "Complex") return is_number(inner);
  if (name == "Integral" || name == "Rational") return inner->is<Int>() || inner->is<Bool>();
  if (name == "Mapping" || name == "MutableMapping") return inner->is<Dict>();
  if (name == "MutableSequence") return inner->is<List>();
  if (name == "Set") return opaque_as<Set>(inner) != nullptr;
  if (name == "Sequence") {
    return inner->is<List>() || inner->is<Tuple>() || inner->is<Str>() || opaque_as<Range>(inner);
  }
  const auto* const protocol = std::ranges::find(protocols, name, &NamePair::first);
  if (protocol == protocols.end()) return std::nullopt;
  if (value->is<External>() && name != "Callable") return std::nullopt;
  Value method = find_attribute(in, value, protocol->second);
  if (method && method->is<Unknown>()) return std::nullopt;
  return method != nullptr;
}

std::optional<bool> is_library_instance(Interpreter& in, Value value, const Class& cls) {
  const std::string_view name = cls.name;
  const std::string_view last = name.substr(name.rfind('.') + 1);
  if (name == "builtins.object") return true;
  if (name.starts_with("collections.abc.") || name.starts_with("numbers.") ||
      name.starts_with("typing.") || name == "collections.Iterable" ||
      name == "collections.Sequence" || name == "collections.Mapping") {
    return is_abstract_instance(in, value, last);
  }
  if (name == "builtins.type" && value->is<External>()) {
    const torch::Symbol* const symbol = value->as<External>()->symbol;
    return symbol ? std::optional(symbol->is_class) : std::nullopt;
  }
  if (name == "types.FunctionType") return value->is<Function>();
  if (name == "types.MethodType") return value->is<BoundMethod>();
  if (name == "types.ModuleType") return value->is<Module>();
  if (name == "numpy.integer") return value->is<Int>() && value->as<Int>()->is_numpy;
  if (name == "torch.jit.ScriptModule" && value->is<Instance>()) {
    return value->as<Instance>()->is_scripted || value->as<Instance>()->is_traced;
  }
  // We do not keep a tensor's legacy type, and take a `torch.Size` for a plain tuple.
  if (value->is<Tensor>() && last.ends_with("Tensor") && last != "Tensor") return std::nullopt;
  return false;
}

/// Python's `any` over the classes in a tuple or union.
template <class Test>
std::optional<bool> any_class(Interpreter& in, Value classes, const Test& test) {
  const Nesting nesting(in);
  const auto* const generic = classes->as<Generic>();
  const bool is_union =
      generic && (generic->base == "types.UnionType" || generic->base == "typing.Union");
  const std::vector<Value>* const options = is_union ? &generic->arguments : sequence_of(classes);
  if (options == nullptr) {
    const Class* const cls =
        classes->is<None>() ? library_class(in, "builtins.NoneType") : class_named_by(in, classes);
    return cls ? test(*cls) : std::nullopt;
  }
  std::optional<bool> result = false;
  for (Value option : *options) {
    const std::optional<bool> matches = any_class(in, option, test);
    if (matches == true) return true;
    if (!matches) result.reset();
  }
  return result;
}

bool has_base(const Class& cls, const Class& base) {
  return std::ranges::find(cls.mro, &base) != cls.mro.end();
}

}  // namespace

bool is_library_class(const Class& cls) { return cls.name.find('.') != std::string::npos; }

Class* library_class(Interpreter& in, std::string_view name) {
  NameMap<Class*>& classes = in.libraries().classes;
  if (const auto known = classes.find(name); known != classes.end()) return known->second;
  const Override nowhere(in.here, {});
  Class* const cls = classes[std::string(name)] = in.make<Class>();
  cls->name = name;
  cls->is_imported = true;
  cls->mro = {cls};
  const torch::Symbol* const symbol =
      name.starts_with("torch.") ? in.release().find(name) : nullptr;
  if (symbol && symbol->layer) {
    cls->layer = symbol->layer;
    for (const std::string& base : cls->layer->bases) cls->mro.push_back(library_class(in, base));
    return cls;
  }
  std::vector<Value> bases;
  for (const auto& [derived, base] : library_bases) {
    if (derived == name) bases.push_back(library_class(in, base));
  }
  if (bases.empty() && (name.ends_with("Error") || name.ends_with("Warning"))) {
    bases.push_back(library_class(in, "builtins.Exception"));
  }
  inherit(in, *cls, bases);
  return cls;
}

void inherit(Interpreter& in, Class& cls, const std::vector<Value>& bases) {
  std::vector<std::vector<Class*>> orders;
  std::vector<Class*> direct;
  for (Value value : bases) {
    Class* const base = class_named_by(in, value);
    if (base == nullptr) {
      cls.doubt = in.unknown_from(*value)->doubt;
    } else if (base->name != "builtins.object") {
      if (base->doubt) cls.doubt = base->doubt;
      orders.push_back(base->mro);
      direct.push_back(base);
    }
  }
  in.spend(orders.empty() ? 0 : orders[0].size());
  if (direct.size() > 1) orders.push_back(direct);
  cls.mro = direct.size() == 1 ? orders[0] : merge_orders(in, std::move(orders));
  cls.mro.insert(cls.mro.begin(), &cls);
}

Class* define_class(Interpreter& in, Scope& scope, const ast::ClassDef& definition) {
  auto* const cls = in.make<Class>();
  cls->name = definition.name.text;
  cls->definition = &definition;
  cls->scope = capture(scope);
  std::vector<Value> bases;
  for (const ast::Expr* base : definition.bases) bases.push_back(evaluate(in, scope, *base));
  inherit(in, *cls, bases);

  Arguments keywords{.call = in.here};
  for (const ast::Keyword& keyword : definition.keywords) {
    Value value = evaluate(in, scope, *keyword.value);
    if (keyword.name.text == "metaclass") {
      apply_metaclass(*cls, value, keyword.value->span);
    } else {
      keywords.keywords.push_back({value, keyword.span, keyword.name.text});
    }
  }

  const LocalScope body(in, Scope::Kind::Class, *cls->scope);
  body->owner = cls;
  execute(in, *body, definition.body);
  if (const Member* written = cls->members.find("__annotations__")) {
    set_annotations(in, *cls, written->value);
    cls->members.erase("__annotations__");
  }
  if (cls->derives_from("enum.Enum")) finish_enum(in, *cls);
  if (cls->mro.size() > 1 && cls->mro[1]->name == "typing.NamedTuple") finish_named_tuple(*cls);
  call_subclass_hook(in, *cls, keywords);
  return cls;
}

void set_annotations(Interpreter& in, Class& cls, Value annotations) {
  const auto* const dict = annotations->as<Dict>();
  if (dict == nullptr || !dict->is_complete) {
    cls.doubt = {"the class's `__annotations__` are not known", annotations->origin};
    return;
  }
  cls.annotations = {};
  for (const auto& [key, annotation] : dict->items) {
    in.spend(1 + dict->items.size() / 16);
    if (const std::string* name = text_of(key))
      cls.annotations.set({*name, annotation, key->origin});
  }
}

Instance* allocate(Interpreter& in, Class& cls) {
  auto* const instance = in.make<Instance>();
  instance->cls = &cls;
  instance->doubt = cls.doubt;
  if (cls.definition) instance->attributes.all.reserve(8);
  for (const Class* base : cls.mro) {
    if (base->name == "builtins.dict") instance->payload = in.make<Dict>();
    if (base->name == "builtins.list") instance->payload = in.list({});
  }
  return instance;
}

Value instantiate(Interpreter& in, Class& cls, const Arguments& arguments) {
  if (named_tuple_base(cls)) return make_named_tuple(in, cls, arguments);
  if (cls.derives_from("enum.Enum")) return enum_member_with(in, cls, arguments[0]);
  if (cls.derives_from("typing.TypedDict")) {
    return call(in, handler_value(in, "builtins.dict"), arguments);
  }
  if (cls.derives_from("torch.Tensor") || cls.derives_from("builtins.type")) {
    return in.unknown(fmt::format("an instance of `{}` is not evaluated", cls.name));
  }
  const Member* const maker = cls.find("__new__");
  Value made = maker ? call(in, maker->value, arguments.with_first(&cls)) : allocate(in, cls);
  auto* const instance = made->as<Instance>();
  if (instance == nullptr || !has_base(*instance->cls, cls)) return made;

  Value initializer = find_special(in, instance, "__init__");
  call(in, initializer, initializer->is<Unknown>() ? arguments.with_first(instance) : arguments);
  if (cls.derives_from("torch.jit.ScriptModule")) script_constructed(in, *instance);
  return instance;
}

Value type_of(Interpreter& in, Value value) {
  if (const auto* instance = value->as<Instance>()) return instance->cls;
  if (const auto* tuple = value->as<Tuple>(); tuple && tuple->cls) return tuple->cls;
  if (value->is<Unknown>()) return in.unknown_from(*value);
  if (value->is<External>()) {
    const torch::Symbol* const symbol = value->as<External>()->symbol;
    if (!symbol || !symbol->is_class) return in.unknown_from(*value);
    return handler_value(in, "builtins.type");
  }
  if (const auto* dict = value->as<Dict>()) return handler_value(in, dict->type_name);
  if (value->is<Tensor>() && value->as<Tensor>()->is_parameter) {
    return handler_value(in, "torch.nn.Parameter");
  }
  const bool is_numpy = value->is<Int>() && value->as<Int>()->is_numpy;
  return handler_value(in, is_numpy ? "numpy.int64" : qualified_type_name(*value));
}

std::optional<bool> is_instance(Interpreter& in, Value value, Value classes) {
  if (value->is<Unknown>()) return std::nullopt;
  const Class* const own = class_named_by(in, type_of(in, value));
  return any_class(in, classes, [&](const Class& cls) -> std::optional<bool> {
    if (own && has_base(*own, cls)) return true;
    if (own && own->doubt) return std::nullopt;
    return is_library_class(cls) ? is_library_instance(in, value, cls) : false;
  });
}

std::optional<bool> is_subclass(Interpreter& in, Value cls, Value classes) {
  const Class* const own = class_named_by(in, cls);
  if (own == nullptr) return std::nullopt;
  return any_class(in, classes, [&](const Class& base) -> std::optional<bool> {
    if (has_base(*own, base) || base.name == "builtins.object") return true;
    return own->doubt ? std::nullopt : std::optional(false);
  });
}

}  // namespace scriptlint::eval
