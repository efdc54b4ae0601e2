// `type`, `isinstance` and `issubclass`.

#include <algorithm>
#include <functional>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using Answer = std::optional<bool>;

bool is_abstract(const Class& cls) { return cls.facts && cls.facts->metaclass == "abc.ABCMeta"; }

/// A library's class of which we know neither the bases nor the members.
bool is_undescribed(const Class& cls) {
  return cls.is_library && !cls.facts && !cls.layer && cls.mro.size() == 1 &&
         cls.members.all.empty();
}

/// The members that make any class a subclass of this one, as `__len__` does for `Sized`.
std::vector<std::string_view> required_members(const Class& cls) {
  if (cls.facts) return cls.facts->required.words();
  std::vector<std::string_view> names;
  if (std::ranges::count(cls.bases, "typing.Protocol", &Class::name) == 0) return names;
  for (const Class* base : cls.mro) {
    for (const Members* members : {&base->members, &base->annotations}) {
      for (const Member& member : members->all) names.emplace_back(member.name);
    }
  }
  return names;
}

Answer has_all(const std::vector<std::string_view>& names,
               const std::function<Answer(std::string_view)>& has) {
  Answer result = true;
  for (const std::string_view name : names) {
    const Answer found = has(name);
    if (found == false) return false;
    if (!found) result.reset();
  }
  return result;
}

/// Python's `any` over the classes in a tuple or union.
template <class Test>
Answer any_class(Interpreter& in, Value classes, const Test& test) {
  const Nesting nesting(in);
  const auto* const generic = classes->as<Generic>();
  const bool is_union =
      generic && (generic->base == "types.UnionType" || generic->base == "typing.Union");
  const std::vector<Value>* const options = is_union ? &generic->arguments : sequence_of(classes);
  if (options == nullptr) {
    Class* const cls =
        classes->is<None>() ? library_class(in, "builtins.NoneType") : class_named_by(in, classes);
    return cls ? Answer(test(*cls)) : std::nullopt;
  }
  Answer result = false;
  for (Value option : *options) {
    const Answer matches = any_class(in, option, test);
    if (matches == true) return true;
    if (!matches) result.reset();
  }
  return result;
}

const Member* metaclass_member(const Class& cls, const HashedName& name) {
  return cls.metaclass ? cls.metaclass->find(name) : nullptr;
}

Value type_of_class(Interpreter& in, const Class& cls) {
  return cls.metaclass ? class_value(in, *cls.metaclass) : handler_value(in, "builtins.type");
}

Value type_of_external(Interpreter& in, const External& external) {
  using SymbolKind = torch::Symbol::Kind;
  const torch::Symbol* const symbol = external.symbol;
  const bool is_alias = external.name.starts_with("typing.") && !(symbol && symbol->is_class);
  if (is_alias) return handler_value(in, "typing._SpecialForm");
  if (external.facts || (symbol && symbol->is_class))
    return type_of_class(in, *library_class(in, external.name));
  if (external.layer || external.name.starts_with("torch.nn.Module."))
    return handler_value(in, "builtins.function");
  if (symbol == nullptr) return in.unknown_from(external);
  if (symbol->kind == SymbolKind::Module) return handler_value(in, "builtins.module");
  if (symbol->kind == SymbolKind::Function) return handler_value(in, "builtins.function");
  if (symbol->kind == SymbolKind::Object) {
    // Such as `dataclasses.MISSING`, whose class lies beside it.
    const std::string owner = external.name.substr(0, external.name.rfind('.') + 1);
    for (const std::string& name :
         {owner + symbol->python_type, "builtins." + symbol->python_type}) {
      if (class_facts(name) || in.release().find(name)) return handler_value(in, name);
    }
  }
  return in.unknown_from(external);
}

/// For a function or other object of a library whose own class is not known.
Answer is_external_instance(const External& value, const Class& cls) {
  if (!cls.is_library || cls.layer) return false;
  if (!is_known_to_exist(value)) return std::nullopt;
  const auto kind = value.symbol ? value.symbol->kind : torch::Symbol::Kind::Unknown;
  if (cls.name == "builtins.type") return value.symbol ? Answer(false) : std::nullopt;
  const bool is_called = value.model || kind == torch::Symbol::Kind::Operator ||
                         kind == torch::Symbol::Kind::NativeFunction ||
                         kind == torch::Symbol::Kind::PythonCallable;
  if (cls.name == "collections.abc.Callable") return is_called ? Answer(true) : std::nullopt;
  // We do not know which of Python's kinds of function it is.
  const bool is_kind_of_function = cls.name.starts_with("builtins.") &&
                                   cls.name != "builtins.method" && cls.facts &&
                                   cls.facts->has_method("__call__");
  return is_called && !is_kind_of_function ? Answer(false) : std::nullopt;
}

Answer is_plain_instance(Interpreter& in, Value value, Class* own, Class& cls) {
  if (cls.name == "builtins.object") return true;
  if (own == nullptr) return is_external_instance(*value->as<External>(), cls);
  const auto* const instance = value->as<Instance>();
  if (is_compiled_instance(*value) &&
      (cls.name == "torch.jit.ScriptModule" ||
       (cls.name == "torch.jit.RecursiveScriptModule" && instance->is_scripted))) {
    return true;
  }
  if (const auto* function = value->as<Function>(); function && cls.name == "torch.ScriptFunction")
    return function->is_scripted;
  if (const auto* function = value->as<Function>(); function && cls.name == "builtins.classmethod")
    return function->binding == Function::Binding::Class;
  if (const auto* native = opaque_as<Native>(value);
      native && native->call && cls.name == "collections.abc.Callable") {
    return true;
  }
  // We take a tensor's shape for a plain tuple.
  if (const auto* tuple = value->as<Tuple>(); tuple && cls.name == "torch.Size" && !tuple->cls &&
                                              std::ranges::all_of(tuple->items, &Object::is<Int>))
    return std::nullopt;
  // A protocol asks the instance, and not its class.
  if (const auto names = cls.facts ? std::vector<std::string_view>{} : required_members(cls);
      !names.empty()) {
    return has_all(names, [&](std::string_view name) -> Answer {
      Value member = find_attribute(in, value, name);
      return member && member->is<Unknown>() ? std::nullopt : Answer(member != nullptr);
    });
  }
  return derives(in, *own, cls);
}

}  // namespace

Value type_of(Interpreter& in, Value value) {
  if (const auto* instance = value->as<Instance>()) {
    if (Class* cls = is_compiled_instance(*instance) ? compiled_class(in, *instance) : nullptr)
      return cls;
    return instance->cls->facts ? class_value(in, *instance->cls) : instance->cls;
  }
  if (const auto* tuple = value->as<Tuple>(); tuple && tuple->cls) return tuple->cls;
  if (value->is<Unknown>()) return in.unknown_from(*value);
  if (const auto* cls = value->as<Class>()) return type_of_class(in, *cls);
  if (const auto* external = value->as<External>()) return type_of_external(in, *external);
  if (const auto* dict = value->as<Dict>()) return handler_value(in, dict->type_name);
  if (const auto* set = opaque_as<Set>(value); set && set->is_frozen)
    return handler_value(in, "builtins.frozenset");
  if (const auto* generic = value->as<Generic>()) {
    if (generic->base == "types.UnionType") return handler_value(in, generic->base);
    return handler_value(
        in, generic->base.starts_with("typing.") ? "typing._GenericAlias" : "types.GenericAlias");
  }
  if (const auto* tensor = value->as<Tensor>(); tensor && tensor->is_uninitialized) {
    return handler_value(in, tensor->is_parameter ? "torch.nn.UninitializedParameter"
                                                  : "torch.nn.UninitializedBuffer");
  }
  if (value->is<Tensor>() && value->as<Tensor>()->is_parameter) {
    return handler_value(in, "torch.nn.Parameter");
  }
  const bool is_numpy = value->is<Int>() && value->as<Int>()->is_numpy;
  return handler_value(in, is_numpy ? "numpy.int64" : qualified_type_name(*value));
}

std::optional<bool> derives(Interpreter& in, Class& cls, Class& base) {
  if (std::ranges::count(cls.mro, &base) > 0 || base.name == "builtins.object") return true;
  const Nesting nesting(in);
  if (const Member* hook = base.find("__subclasshook__")) {
    Value answer = call(in, hook->value, {&base, class_value(in, cls)});
    if (!is_external(answer, "builtins.NotImplemented")) return known_truth(in, answer);
  }
  for (Class* registered : base.registered) {
    if (derives(in, cls, *registered) == true) return true;
  }
  if (const auto names = required_members(base); !names.empty())
    return has_all(names, [&](std::string_view name) { return class_has(in, cls, name); });
  if (cls.doubt) return std::nullopt;
  if (!base.is_library || base.layer) return false;
  Answer result = false;
  // A stand-in's classes name their bases.
  const bool is_unseen = !base.facts && base.scope == nullptr;
  for (const Class* own : cls.mro) {
    if (own->facts && own->facts->implements.contains(base.name)) return true;
    if (is_undescribed(*own) &&
        (is_abstract(base) || (is_unseen && package_of(own->name) == package_of(base.name))))
      result.reset();
  }
  // A tensor's legacy type, such as `torch.FloatTensor`, goes by its dtype.
  const torch::Symbol* const symbol =
      cls.derives_from("torch.Tensor") && !base.facts ? in.release().find(base.name) : nullptr;
  return symbol && symbol->name.ends_with("Tensor") ? std::nullopt : result;
}

std::optional<bool> is_instance(Interpreter& in, Value value, Value classes) {
  if (unless_mask(in, value)->is<Unknown>()) return std::nullopt;
  Class* const own = class_named_by(in, type_of(in, value));
  return any_class(in, classes, [&](Class& cls) {
    const Member* const check = own == &cls ? nullptr : metaclass_member(cls, "__instancecheck__");
    return check ? known_truth(in, call(in, check->value, {&cls, value}))
                 : is_plain_instance(in, value, own, cls);
  });
}

std::optional<bool> is_subclass(Interpreter& in, Value cls, Value classes) {
  Class* const own = class_named_by(in, cls);
  if (own == nullptr) {
    if (cls->is<Unknown>() || cls->assumption || cls->is<Opaque>()) return std::nullopt;
    raise(in, "TypeError", "`issubclass` is given no class");
  }
  return any_class(in, classes, [&](Class& base) {
    const Member* const check = metaclass_member(base, "__subclasscheck__");
    return check ? known_truth(in, call(in, check->value, {&base, cls})) : derives(in, *own, base);
  });
}

Class& exception_class(Interpreter& in, const Raised& raised) {
  if (const auto* instance = raised.exception ? raised.exception->as<Instance>() : nullptr)
    return *instance->cls;
  const bool is_dotted = raised.type.find('.') != std::string::npos;
  return *library_class(in, is_dotted ? raised.type : "builtins." + raised.type);
}

bool is_raised(Interpreter& in, const Raised& raised, std::string_view builtin) {
  return raised.type == builtin ||
         exception_class(in, raised).derives_from(std::string("builtins.").append(builtin));
}

}  // namespace scriptlint::eval
