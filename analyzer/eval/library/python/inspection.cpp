// What the stand-in for `inspect` cannot learn in Python alone.

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/python/records.h"
#include "analyzer/eval/library/torch/layers.h"

namespace scriptlint::eval {
namespace {

using DeclaredKind = ast::Parameter::Kind;

/// The parameters of a callable, each as a tuple of its name, its kind and any default.
class ParameterList {
 public:
  explicit ParameterList(Interpreter& in) : in_(in) {}

  /// Gives the list, and the function or class that has the annotations.
  Value describe(Value callee, bool follows_wrapped) && {
    const auto* const function = callee->as<Function>();
    if (const Member* stated = function ? function->attributes.find("__signature__") : nullptr)
      return stated->value;
    follows_wrapped_ = follows_wrapped;
    add_all(callee);
    return in_.tuple({in_.list(std::move(parameters_)), annotated_ ? annotated_ : in_.none()});
  }

 private:
  /// `ast::Parameter::Kind` counts as `inspect` does.
  void add(std::string_view name, DeclaredKind kind, Value default_value = nullptr) {
    Tuple* const parameter =
        in_.tuple({in_.string_of(name), in_.integer(static_cast<int64_t>(kind))});
    if (default_value) parameter->items.push_back(default_value);
    parameters_.push_back(parameter);
  }

  void add_function(Function& outer) {
    Function* function = &outer;
    while (function->wrapped && (follows_wrapped_ || !(function->definition || function->lambda)))
      function = function->wrapped;
    annotated_ = function;
    const auto declared = parameters_of(*function);
    for (size_t index = 0; index < declared.size(); ++index)
      add(declared[index].name.text, declared[index].kind, function->defaults[index]);
  }

  void add_fields(const std::vector<Member>& fields, size_t positional) {
    add("self", DeclaredKind::Ordinary);
    for (size_t index = 0; index < fields.size(); ++index)
      add(fields[index].name,
          index < positional ? DeclaredKind::Ordinary : DeclaredKind::KeywordOnly,
          fields[index].value);
  }

  /// One of torch's Python functions, or a layer's `forward`. We do not know its defaults.
  void add_compiled(const torch::Function& function) {
    for (const Parameter& parameter : function.signatures.front().parameters) {
      add(parameter.name,
          parameter.keyword_only ? DeclaredKind::KeywordOnly : DeclaredKind::Ordinary,
          parameter.has_default ? in_.unknown("this default is not known") : nullptr);
    }
    annotated_ = in_.unknown("the annotations of torch's functions are not known");
  }

  void add_handler(const External& handler) {
    const torch::Function* function =
        handler.symbol && handler.symbol->kind == torch::Symbol::Kind::Function
            ? &handler.symbol->function
            : nullptr;
    if (handler.layer && handler.name.ends_with(".forward"))
      function = handler.layer->method("forward");
    if (function && function->signatures.size() == 1 && !function->is_python_call) {
      if (handler.layer) add("self", DeclaredKind::Ordinary);
      return add_compiled(*function);
    }
    const bool is_init = handler.name.ends_with(".__init__");
    constexpr WordList variadic{
        "builtins.object.__init__ torch.nn.Module.__init__ torch.nn.Module.__call__ "
        "torch.nn.Sequential.__init__"};
    const bool takes_anything = variadic.contains(handler.name);
    if (!takes_anything && !(is_init && handler.layer && handler.layer->is_probed))
      throw NotKnown{in_.unknown("the signature of `" + handler.name + "` is not known")};
    add("self", DeclaredKind::Ordinary);
    if (!takes_anything) {
      for (const torch::LayerParameter& parameter : handler.layer->parameters)
        add(parameter.name,
            parameter.keyword_only ? DeclaredKind::KeywordOnly : DeclaredKind::Ordinary,
            layer_default(in_, *handler.layer, parameter));
    }
    if (takes_anything || handler.layer->is_variadic) {
      add("args", DeclaredKind::VarArgs);
      if (handler.name != "torch.nn.Sequential.__init__") add("kwargs", DeclaredKind::VarKeywords);
    }
  }

  /// Leaves out the first parameter, which the call supplies itself.
  void add_bound(Value function) {
    add_all(function);
    const bool is_first_variadic =
        !parameters_.empty() && int_of(parameters_.front()->as<Tuple>()->items[1]) ==
                                    static_cast<int64_t>(DeclaredKind::VarArgs);
    if (!parameters_.empty() && !is_first_variadic) parameters_.erase(parameters_.begin());
  }

  void add_constructor(Class& cls) {
    if (cls.doubt) throw NotKnown{in_.unknown_because(*cls.doubt)};
    if (const Member* own = cls.metaclass ? cls.metaclass->find("__call__") : nullptr)
      return add_bound(own->value);
    for (Class* base : cls.mro) {
      for (const char* name : {"__new__", "__init__"}) {
        if (const Member* own = base->members.find(name)) return add_bound(own->value);
      }
      if (base->is_named_tuple) {
        annotated_ = base;
        for (const Member& field : base->fields.all)
          add(field.name, DeclaredKind::Ordinary, field.value);
        return;
      }
      if (base->layer) return add_bound(get_attribute(in_, base, "__init__"));
      if (base->is_library &&
          (!base->facts || base->facts->may_have("__init__") || base->facts->may_have("__new__")))
        throw NotKnown{in_.unknown("the signature of `" + base->name + "` is not known")};
    }
  }

  void add_all(Value callee) {
    const Nesting nesting(in_);
    if (auto* function = callee->as<Function>()) return add_function(*function);
    if (const auto* method = callee->as<BoundMethod>()) return add_bound(method->function);
    if (auto* cls = callee->as<Class>()) return add_constructor(*cls);
    if (const auto* handler = callee->as<External>()) return add_handler(*handler);
    if (const auto* native = opaque_as<Native>(callee)) {
      if (const Member* wrapped = native->attributes.find("__wrapped__"))
        return add_all(wrapped->value);
      if (const Member* owner = native->attributes.find("__objclass__")) {
        std::vector<Member> fields;
        const size_t positional = init_parameters(need<Class>(owner->value), fields);
        annotated_ = owner->value;
        return add_fields(fields, positional);
      }
    }
    Value method = callee->is<Instance>() ? find_special(in_, callee, "__call__") : nullptr;
    if (method == nullptr) throw NotKnown{callee};
    add_all(method);
  }

  Interpreter& in_;
  bool follows_wrapped_ = true;
  std::vector<Value> parameters_;
  Value annotated_ = nullptr;
};

/// From its first decorator on.
Span definition_of(Value value) {
  if (const auto* method = value->as<BoundMethod>()) value = method->function;
  const auto whole = [&](const auto* definition) {
    if (definition == nullptr || !definition->span) throw NotKnown{value};
    return definition->decorators.empty()
               ? definition->span
               : definition->decorators.front()->span.through(definition->span);
  };
  if (const auto* cls = value->as<Class>()) return whole(cls->definition);
  return whole(unwrapped(need<Function>(value)).definition);
}

Value source_lines(Interpreter& in, const Arguments& arguments) {
  const Span span = definition_of(arguments[0]);
  const std::string_view text = span.file->text();
  const size_t begin = span.begin == 0 ? 0 : text.rfind('\n', span.begin - 1) + 1;
  const size_t end = std::min(text.find('\n', span.end), text.size());
  return in.string(std::string(text.substr(begin, end - begin)) + "\n");
}

Value source_file(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Module>()) return get_attribute(in, arguments[0], "__file__");
  return in.string(definition_of(arguments[0]).file->path());
}

template <bool is_generator, bool is_async>
Value is_function_of_sort(Interpreter& in, const Arguments& arguments) {
  const auto* const method = arguments[0]->as<BoundMethod>();
  const ast::FunctionDef* const definition =
      need<Function>(method ? method->function : arguments[0]).definition;
  return in.boolean(definition && definition->is_generator == is_generator &&
                    definition->is_async == is_async);
}

constexpr Handler is_generator_function = is_function_of_sort<true, false>;
constexpr Handler is_coroutine_function = is_function_of_sort<false, true>;

Value is_abstract_class(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>() || arguments[0]->is<External>()) throw NotKnown{arguments[0]};
  const auto* const cls = arguments[0]->as<Class>();
  if (cls == nullptr || cls->metaclass == nullptr || !cls->metaclass->derives_from("abc.ABCMeta"))
    return in.boolean(false);
  for (const Class* base : cls->mro) {
    if (base->is_library && base->facts && base->facts->metaclass == "abc.ABCMeta" &&
        base->name != "abc.ABC")
      throw NotKnown{arguments[0]};
    for (const Member& member : base->members.all) {
      const auto* const property = member.value->as<Property>();
      const Function* const function = property ? property->getter : member.value->as<Function>();
      if (function && function->attributes.find("__isabstractmethod__") &&
          cls->find(member.name) == &member)
        return in.boolean(true);
    }
  }
  return in.boolean(false);
}

Value is_of_type(Interpreter& in, const Arguments& arguments, std::string_view type) {
  return call(in, handler_value(in, "builtins.isinstance"),
              {arguments[0], handler_value(in, type)});
}

/// The globals that a function or class was defined in.
Value defining_module(Interpreter& in, const Arguments& arguments) {
  if (Value module = property_value(in, find_models(qualified_type_name(*arguments[0]), "<module>"),
                                    arguments[0]))
    return module;
  Value value =
      arguments[0]->is<BoundMethod>() ? arguments[0]->as<BoundMethod>()->function : arguments[0];
  if (value->is<Module>()) return value;
  const Scope* const scope =
      value->is<Class>() ? value->as<Class>()->scope : unwrapped(need<Function>(value)).scope;
  if (scope == nullptr) throw NotKnown{value};
  return scope->module;
}

}  // namespace

void add_inspection(Library& library) {
  library.add({"inspect.getfile", "inspect.getsourcefile"}, source_file, Kind::Str);
  library.add({"inspect.iscoroutinefunction", "asyncio.iscoroutinefunction"}, is_coroutine_function,
              Kind::Bool);
  library.add({
      {"_host.declared_parameters",
       [](In in, Args a) { return ParameterList(in).describe(a[0], truth(in, a[1])); }},
      {"inspect.getsource", source_lines, Kind::Str},
      {"inspect.isabstract", is_abstract_class, Kind::Bool},
      {"inspect.getmodule", defining_module},
      {"inspect.isgeneratorfunction", is_generator_function, Kind::Bool},
      {"inspect.isclass", [](In in, Args a) { return is_of_type(in, a, "builtins.type"); }},
      {"inspect.isfunction", [](In in, Args a) { return is_of_type(in, a, "builtins.function"); }},
      {"inspect.ismethod", [](In in, Args a) { return is_of_type(in, a, "builtins.method"); }},
      {"inspect.ismodule", [](In in, Args a) { return is_of_type(in, a, "builtins.module"); }},
      {"inspect.isbuiltin",
       [](In in, Args a) { return is_of_type(in, a, "builtins.builtin_function_or_method"); }},
  });
}

}  // namespace scriptlint::eval
