// Decorators and helpers for functions: `functools`, `contextlib`, `abc` and `typing`.

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/contexts.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"

namespace scriptlint::eval {
namespace {

/// A later keyword replaces an earlier one.
Arguments joined(Arguments all, const Arguments& later) {
  all.call = later.call;
  if (later.open_spread) all.open_spread = later.open_spread;
  all.positional.append(later.positional);
  all.keywords.erase_if(
      [&](const Argument& keyword) { return later.keyword(keyword.name) != nullptr; });
  all.keywords.append(later.keywords);
  return all;
}

Value partial(Interpreter& in, const Arguments& arguments) {
  Value function = arguments[0];
  Arguments fixed = arguments.without_first();
  if (const auto* inner = opaque_as<Partial>(function)) {
    function = inner->function;
    fixed = joined(inner->fixed, fixed);
  }
  in.spend(2 * (fixed.size() + fixed.keywords.size()));
  auto* const result = in.make<Partial>();
  result->type_name = "functools.partial";
  result->function = function;
  result->fixed = fixed;
  result->call = [&in, result](const Arguments& later) {
    return call(in, result->function, joined(result->fixed, later));
  };
  std::vector<Value> positional;
  positional.reserve(fixed.size());
  for (const Argument& argument : fixed.positional) positional.push_back(argument.value);
  auto* const keywords = in.make<Dict>();
  for (const Argument& keyword : fixed.keywords)
    dict_set(in, *keywords, keyword.name, keyword.value);
  result->attributes = {{"func", function}, {"args", in.tuple(positional)}, {"keywords", keywords}};
  return result;
}

Value partial_method(Interpreter& in, const Arguments& arguments) {
  Native* const method =
      make_native(in, "functools.partialmethod", [&in, arguments](const Arguments& later) {
        Value bound = bind_method(in, arguments[0], later[0]);
        return call(in, partial(in, arguments.without_first().with_first(bound)),
                    later.without_first());
      });
  method->is_method = true;
  return method;
}

Value update_wrapper(Interpreter& in, Value wrapper, Value wrapped) {
  auto* const outer = wrapper->as<Function>();
  auto* const inner = wrapped->as<Function>();
  if (outer == nullptr || inner == nullptr) {
    if (wrapper->is<Unknown>()) return wrapper;
    for (const char* name : {"__name__", "__qualname__", "__module__", "__doc__"}) {
      if (Value value = find_attribute(in, wrapped, name)) set_attribute(in, wrapper, name, value);
    }
    set_attribute(in, wrapper, "__wrapped__", wrapped);
    return wrapper;
  }
  for (const Function* link = inner; link != nullptr; link = link->wrapped) {
    if (link == outer) return wrapper;
  }
  outer->wrapped = inner;
  outer->name = inner->name;
  // torch keeps its marks in the function's `__dict__`, which is copied.
  if (inner->marking != Function::Marking::None) outer->marking = inner->marking;
  for (const Member& member : inner->attributes.all) outer->attributes.set(member);
  return wrapper;
}

Value wraps(Interpreter& in, const Arguments& arguments) {
  return make_native(in, "functools.partial",
                     [&in, wrapped = arguments[0]](const Arguments& later) {
                       return update_wrapper(in, later[0], wrapped);
                     });
}

/// A callable that torch sees as an object, not as a function.
Native* wrapper_object(Interpreter& in, std::string type, Value function) {
  Native* const wrapper = make_native(in, std::move(type), [&in, function](const Arguments& later) {
    return call(in, function, later);
  });
  wrapper->is_method = true;
  wrapper->attributes.set({"__wrapped__", function});
  if (const auto* named = function->as<Function>())
    wrapper->attributes.set({"__name__", in.string(named->name)});
  return wrapper;
}

/// Only a result that can be changed is kept, since no other can be told from a new one.
Value call_cached(Interpreter& in, Value function, Dict& results, const Arguments& arguments) {
  Tuple* const key = in.tuple({});
  for (const Argument& argument : arguments.positional) key->items.push_back(argument.value);
  for (const Argument& keyword : arguments.keywords) {
    key->items.insert(key->items.end(), {in.string_of(keyword.name), keyword.value});
  }
  if (dict_has(in, results, key) == true) return dict_find(in, results, key);
  Value result = call(in, function, arguments);
  const bool has_identity = result->is<List>() || result->is<Dict>() || result->is<Instance>() ||
                            result->is<Class>() || opaque_as<Set>(result);
  if (has_identity && !arguments.open_spread) dict_set(in, results, key, result);
  return result;
}

Value lru_cache(Interpreter& in, const Arguments& arguments) {
  Value first = arguments.get(0);
  if (is_absent(first) || is_number(first)) return handler_value(in, "functools.cache");
  Native* const wrapper = wrapper_object(in, "functools._lru_cache_wrapper", first);
  auto* const results = in.make<Dict>();
  wrapper->call = [&in, first, results](const Arguments& later) {
    return call_cached(in, first, *results, later);
  };
  wrapper->attributes.set(
      {"cache_clear", make_native(in, "method", [&in, results](const Arguments&) {
         return call_method(in, results, "clear");
       })});
  return wrapper;
}

Value cached_property(Interpreter& in, const Arguments& arguments) {
  Native* const descriptor = make_native(in, "functools.cached_property");
  const auto compute = [&in, descriptor, function = arguments[0]](const Arguments& later) {
    Value value = call(in, function, {later[0]});
    auto* const instance = later[0]->as<Instance>();
    const Member* const member = instance && function->is<Function>()
                                     ? instance->cls->find(function->as<Function>()->name)
                                     : nullptr;
    if (member && member->value == descriptor)
      register_member(in, *instance, member->name, value, Member::Role::Plain);
    return value;
  };
  descriptor->attributes = {{"__get__", make_native(in, "method", compute)},
                            {"func", arguments[0]}};
  return descriptor;
}

Value mark_abstract(Interpreter& in, const Arguments& arguments) {
  if (auto* function = arguments[0]->as<Function>())
    function->attributes.set({"__isabstractmethod__", in.boolean(true)});
  return arguments[0];
}

Value leave_context(Interpreter& in, Value manager, Value exception) {
  if (exception->is<None>()) return in.boolean(exit_context(in, manager, nullptr));
  const Raised raised{python_type_name(*exception), "", in.here, exception};
  return in.boolean(exit_context(in, manager, &raised));
}

/// A context manager as a decorator.
Value run_in_context(Interpreter& in, const Arguments& arguments) {
  return call(in, find_library_value(in, "contextlib._decorate"),
              {make_native(in, "function",
                           [&in, &context = need<PendingContext>(arguments[0])](const Arguments&) {
                             return shallow_copy(in, context);
                           }),
               arguments[1]});
}

Value context_manager(Interpreter& in, const Arguments& arguments) {
  Function* const generator = &need<Function>(arguments[0]);
  Native* const manager = wrapper_object(in, "contextlib.contextmanager", generator);
  manager->call = [&in, generator](const Arguments& later) {
    auto* const context = in.make<PendingContext>();
    context->generator = generator;
    context->arguments = later;
    return context;
  };
  return manager;
}

}  // namespace

void add_function_tools(Library& library) {
  library.add({
      {"functools.partial", partial},
      {"functools.partialmethod", partial_method},
      {"functools.wraps", wraps},
      {"functools.update_wrapper", [](In in, Args a) { return update_wrapper(in, a[0], a[1]); }},
      {"functools.cached_property", cached_property},
      {"contextlib.contextmanager", context_manager},
      {"contextlib._GeneratorContextManager.__enter__",
       [](In in, Args a) { return enter_context(in, a[0]); }},
      {"contextlib._GeneratorContextManager.__exit__",
       [](In in, Args a) { return leave_context(in, a[0], a[2]); }},
      {"contextlib._GeneratorContextManager.__call__", run_in_context},
      {"_host.enter_context", [](In in, Args a) { return enter_context(in, a[0]); }},
      {"_host.exit_context", [](In in, Args a) { return leave_context(in, a[0], a[1]); }},
      {"abc.abstractmethod", mark_abstract},
      {"typing.cast", [](In, Args a) { return a[1]; }},
      {"typing.NewType", [](In, Args a) { return a[1]; }},
      {"typing.TypeVar", [](In in, Args) -> Value { return make_native(in, "typing.TypeVar"); }},
      {"typing.ParamSpec",
       [](In in, Args) -> Value { return make_native(in, "typing.ParamSpec"); }},
  });
  library.add({"functools.lru_cache", "functools.cache"}, lru_cache);
  library.add({"typing.overload", "typing.final", "typing.override", "typing.no_type_check",
               "typing.runtime_checkable", "enum.unique", "atexit.register"},
              return_first);
  library.add({"typing.deprecated", "warnings.deprecated"}, return_identity);
  library.add_attributes({
      {"typing.TYPE_CHECKING", [](In in, Args) -> Value { return in.boolean(false); }},
  });
}

}  // namespace scriptlint::eval
