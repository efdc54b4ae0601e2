// The `copy` module, and the methods of pickling that it calls.

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/compiled.h"

namespace scriptlint::eval {
namespace {

class Copier {
 public:
  /// `memo` is the dict that a `__deepcopy__` has handed on, or null.
  Copier(Interpreter& in, bool is_deep, Value memo)
      : in_(in), is_deep_(is_deep), memo_(memo ? memo->as<Dict>() : nullptr) {}

  Value copy(Value value) {
    const Nesting nesting(in_);
    if (is_number(value) || value->is<Str>() || value->is<None>()) return value;
    if (Value done = copies_.get(value)) return done;
    if (Value done = memo_ ? dict_find(in_, *memo_, in_.integer(value->serial)) : nullptr)
      return done;
    if (const auto* list = value->as<List>()) return with_items(*list);
    if (const auto* tuple = value->as<Tuple>()) return with_items(*tuple);
    if (const auto* tensor = value->as<Tensor>()) return remembered(*tensor);
    if (const auto* array = opaque_as<Array>(value)) return remembered(*array);
    if (const auto* set = opaque_as<Set>(value))
      return set->is_frozen ? value : set_of(in_, iterate(in_, value));
    if (const auto* dict = value->as<Dict>()) {
      Dict* const result = dict_copy(in_, *dict);
      remember(*value, result);
      for (Dict::Item& item : result->items) item.value = part(item.value);
      return result;
    }
    if (const auto* method = value->as<BoundMethod>(); method && is_deep_) {
      return bind_method(in_, method->function, copy(method->self));
    }
    auto* const instance = value->as<Instance>();
    return instance && !instance->cls->derives_from("enum.Enum") ? copy_instance(*instance) : value;
  }

 private:
  Value part(Value value) { return is_deep_ ? copy(value) : value; }

  void remember(const Object& original, Value result) {
    copies_[&original] = result;
    if (memo_) dict_set(in_, *memo_, in_.integer(original.serial), result);
  }

  template <class T>
  T* remembered(const T& original) {
    T* const result = shallow_copy(in_, original);
    remember(original, result);
    return result;
  }

  template <class Sequence>
  Value with_items(const Sequence& original) {
    Sequence* const result = remembered(original);
    in_.spend(result->items.size() / 4);
    for (Value& item : result->items) item = part(item);
    return result;
  }

  Value copy_instance(Instance& original) {
    if (Value own = find_special(in_, &original, is_deep_ ? "__deepcopy__" : "__copy__")) {
      if (!is_deep_) return call(in_, own, Arguments{.call = in_.here});
      if (memo_ == nullptr) memo_ = in_.make<Dict>();
      Value result = call(in_, own, {memo_});
      remember(original, result);
      return result;
    }
    const auto defines = [&](const char* method) {
      return original.cls->find(method) != nullptr && !is_compiled_instance(original);
    };
    if (defines("__reduce_ex__"))
      return rebuild(original, call_method(in_, &original, "__reduce_ex__", {in_.integer(4)}));
    if (defines("__reduce__")) return rebuild(original, call_method(in_, &original, "__reduce__"));
    if (defines("__getstate__") || defines("__setstate__")) return copy_by_state(original);
    Instance* const result = remembered(original);
    in_.spend(3 * result->attributes.all.size());
    for (Member& member : result->attributes.all) member.value = part(member.value);
    for (Instance::Hook& hook : result->hooks) {
      if (hook.callable->is<BoundMethod>()) hook.callable = part(hook.callable);
    }
    if (result->payload) result->payload = copy(result->payload);
    if (result->assigned_dict) result->assigned_dict = copy(result->assigned_dict)->as<Dict>();
    return result;
  }

  Value copy_by_state(Instance& original) {
    Value state = original.cls->find("__getstate__") ? call_method(in_, &original, "__getstate__")
                                                     : instance_dict(in_, original);
    Instance* const result = remembered(original);
    result->attributes = {};
    result->assigned_dict = nullptr;
    result->hooks.clear();
    if (result->payload) result->payload = copy(result->payload);
    restore(result, state);
    // A note should point at the constructor, rather than at the copy.
    for (Member& member : result->attributes.all) {
      const Member* const twin = original.attributes.find(member.name);
      if (twin && twin->value->kind == member.value->kind) member.assigned_at = twin->assigned_at;
    }
    return result;
  }

  /// `recipe` is a callable, its arguments, and then perhaps a state, items and pairs.
  Value rebuild(Instance& original, Value recipe) {
    if (recipe->is<Str>()) return &original;
    std::vector<Value> steps = need_items(in_, recipe);
    if (steps.size() < 2) throw NotKnown{recipe};
    steps.resize(5, in_.none());
    Value result = call(in_, steps[0], need_items(in_, part(steps[1])));
    remember(original, result);
    restore(result, steps[2]);
    if (!steps[3]->is<None>()) {
      for (Value item : need_items(in_, steps[3])) call_method(in_, result, "append", {part(item)});
    }
    if (!steps[4]->is<None>()) {
      for (Value pair : need_items(in_, steps[4])) {
        set_item(in_, result, part(get_item(in_, pair, in_.integer(0))),
                 part(get_item(in_, pair, in_.integer(1))));
      }
    }
    return result;
  }

  void restore(Value object, Value state) {
    if (state->is<None>()) return;
    Instance& instance = need_instance(object);
    if (instance.cls->find("__setstate__")) {
      call_method(in_, object, "__setstate__", {part(state)});
    } else {
      dict_update(in_, *instance_dict(in_, instance), part(state));
    }
  }

  Interpreter& in_;
  bool is_deep_;
  Dict* memo_;
  FlatMap<const void*, Value> copies_;
};

}  // namespace

void add_copying(Library& library) {
  library.add({
      {"copy.copy", [](In in, Args a) { return Copier(in, false, nullptr).copy(a[0]); }},
      {"copy.deepcopy",
       [](In in, Args a) { return Copier(in, true, a.get(1, "memo")).copy(a[0]); }},
      {"torch.nn.Module.__getstate__",
       [](In in, Args a) -> Value {
         return dict_copy(in, *instance_dict(in, need_instance(a[0])));
       }},
      {"torch.nn.Module.__setstate__",
       [](In in, Args a) -> Value {
         dict_update(in, *instance_dict(in, need_instance(a[0])), a[1]);
         return in.none();
       }},
  });
}

}  // namespace scriptlint::eval
