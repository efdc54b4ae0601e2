// The `copy` module.

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"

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
  });
}

}  // namespace scriptlint::eval
