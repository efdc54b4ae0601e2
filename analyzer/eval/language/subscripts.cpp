#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

std::optional<int64_t> index_of(Interpreter& in, Value index) {
  expect_kind(in, index, Kind::Int);
  if (Value method = index->is<Instance>() ? find_special(in, index, "__index__") : nullptr)
    index = call(in, method, Arguments{.call = in.here});
  return int_of(contents_of(index) ? array_number(in, index) : index);
}

Value generic_alias(Interpreter& in, std::string base, Value index) {
  auto* const generic = in.make<Generic>();
  generic->base = std::move(base);
  generic->arguments = index->is<Tuple>() ? index->as<Tuple>()->items : std::vector{index};
  const bool is_sole_member = generic->base == "typing.Union" && generic->arguments.size() == 1;
  return is_sole_member && !generic->arguments[0]->is<Str>() ? generic->arguments[0] : generic;
}

Value sequence_item(Interpreter& in, Value sequence, Value index) {
  const std::vector<Value>* const items = sequence_of(sequence);
  if (const auto* slice = opaque_as<Slice>(index)) {
    Items picked;
    const auto positions = items ? slice_positions(in, *slice, items->size()) : std::nullopt;
    if (positions) {
      for (const size_t position : *positions) picked.values.push_back((*items)[position]);
    } else {
      picked = iterate(in, sequence);
      if (!picked.open) {
        picked.open = derived(in, Kind::Int, "slice", {slice->lower, slice->upper});
        doubt_refusals(in, sequence, *picked.open);
      }
    }
    if (sequence->is<List>()) return list_of(in, std::move(picked));
    return tuple_of(in, std::move(picked));
  }
  const auto position = index_of(in, index);
  if (items && position) return (*items)[position_of(in, *position, items->size())];
  const Items samples = iterate(in, sequence);
  Value item = any_item(in, samples.values, items ? index : sequence);
  if (is_open(*item)) item->fingerprint = mix(item->fingerprint, fingerprint_of(index));
  return part_of(sequence, item);
}

/// The positions that a slice picks.
struct Stride {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};

/// Nothing if a bound is not known.
std::optional<Stride> stride_of(Interpreter& in, const Slice& slice, size_t size) {
  for (Value bound : {slice.lower, slice.upper, slice.step}) {
    if (!is_absent(bound) && !index_of(in, bound)) return std::nullopt;
  }
  const auto count = static_cast<int64_t>(size);
  const int64_t step = std::clamp(index_of(in, slice.step).value_or(1), -count - 1, count + 1);
  if (step == 0) raise(in, "ValueError", "a slice's step is zero");
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + count;
  const auto clamped = [&](Value bound, int64_t otherwise) {
    const auto given = index_of(in, bound);
    return given ? std::clamp(*given < 0 ? *given + count : *given, lowest, highest) : otherwise;
  };
  const int64_t stop = clamped(slice.upper, step > 0 ? highest : lowest);
  const int64_t start = clamped(slice.lower, step > 0 ? lowest : highest);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  const Stride stride{start, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
  in.spend(stride.count / 4);
  return stride;
}

Value string_item(Interpreter& in, Value string, Value index) {
  const std::string* const text = text_of(string);
  if (text && is_ascii(*text)) {
    if (const auto position = int_of(index)) {
      return in.string(std::string(1, (*text)[position_of(in, *position, text->size())]));
    }
    const auto* const slice = opaque_as<Slice>(index);
    if (const auto stride = slice ? stride_of(in, *slice, text->size()) : std::nullopt) {
      if (stride->step == 1)
        return in.string_of(std::string_view(*text).substr(stride->start, stride->count));
      std::string result;
      for (int64_t at = 0; at < stride->count; ++at)
        result += (*text)[stride->start + at * stride->step];
      return in.string(std::move(result));
    }
  }
  return derived(in, Kind::Str, in.here.text(), {string, index});
}

Value range_item(Interpreter& in, Range& range, Value index) {
  const auto* const slice = opaque_as<Slice>(index);
  if (slice == nullptr) return sequence_item(in, list_of(in, iterate(in, &range)), index);
  auto* const part = in.make<Range>();
  if (const auto stride = range.open ? std::nullopt : stride_of(in, *slice, range.length)) {
    part->length = stride->count;
    if (stride->count > 0) part->start = range.start + stride->start * range.step;
    if (stride->count > 1) part->step = stride->step * range.step;
  } else {
    part->open = range.open ? range.open : in.integer({});
  }
  return part;
}

Value dict_item(Interpreter& in, Dict& dict, Value key) {
  if (Value value = dict_find(in, dict, key)) return value;
  if (dict.default_factory) {
    Value value = call(in, dict.default_factory, Arguments{.call = in.here});
    dict_set(in, dict, key, value);
    return value;
  }
  if (dict.may_be_registry && !in.frames().is_trying && run_skipped_imports(in, dict)) {
    return dict_item(in, dict, key);
  }
  raise(in, "KeyError", to_repr(in, key).value_or(""));
}

void set_list_item(Interpreter& in, List& list, Value index, Value value) {
  modify(in, list);
  const auto* const slice = opaque_as<Slice>(index);
  if (const auto position = int_of(index); position && list.is_complete) {
    list.items[position_of(in, *position, list.items.size())] = value;
    return;
  }
  const Items added = slice ? iterate(in, value) : Items{{value}};
  const bool is_plain_slice = slice && is_absent(slice->step) && list.is_complete && !added.open;
  const auto positions =
      is_plain_slice ? slice_positions(in, *slice, list.items.size()) : std::nullopt;
  auto place = list.items.end();
  if (positions && !positions->empty()) {
    const auto first = list.items.begin() + static_cast<ptrdiff_t>(positions->front());
    place = list.items.erase(first, first + std::ssize(*positions));
  } else if (positions) {
    const int64_t start = int_of(slice->lower).value_or(0);
    const int64_t size = std::ssize(list.items);
    place = list.items.begin() + std::clamp<int64_t>(start < 0 ? start + size : start, 0, size);
  } else {
    lose_length(in, &list, *index);
    if (is_open(*index)) doubt_refusals(in, &list, *index);
  }
  list.items.insert(place, added.values.begin(), added.values.end());
}

}  // namespace

size_t position_of(Interpreter& in, int64_t index, size_t size) {
  const auto count = static_cast<int64_t>(size);
  if (index < -count || index >= count) raise(in, "IndexError", "the index is out of range");
  return index < 0 ? index + count : index;
}

std::optional<std::vector<size_t>> slice_positions(Interpreter& in, const Slice& slice,
                                                   size_t size) {
  const std::optional<Stride> stride = stride_of(in, slice, size);
  if (!stride) return std::nullopt;
  std::vector<size_t> positions(stride->count);
  for (int64_t at = 0; at < stride->count; ++at) positions[at] = stride->start + at * stride->step;
  return positions;
}

Value get_item(Interpreter& in, Value object, Value index) {
  if (const auto* tuple = object->as<Tuple>();
      tuple && tuple->cls && tuple->cls->find("__getitem__"))
    return call_method(in, object, "__getitem__", {index});
  if (object->is<List>() || object->is<Tuple>()) return sequence_item(in, object, index);
  if (auto* dict = object->as<Dict>()) return dict_item(in, *dict, index);
  if (object->is<Str>()) return string_item(in, object, index);
  if (const auto* external = object->as<External>())
    return generic_alias(in, external->name, index);
  if (contents_of(object)) return as_view_of(in, object, array_item(in, object, index));
  if (auto* range = opaque_as<Range>(object)) return range_item(in, *range, index);
  if (Value method = find_special(in, object, "__getitem__")) return call(in, method, {index});
  if (unwrap(object) != object) return get_item(in, unwrap(object), index);
  if (const auto* cls = object->as<Class>()) {
    if (cls->is_library) return generic_alias(in, cls->name, index);
    return cls->find("__class_getitem__") ? call_method(in, object, "__class_getitem__", {index})
                                          : object;
  }
  if (object->is<Generic>()) return object;
  object = unless_mask(in, object);
  if ((object->is<None>() || is_number(object)) && !object->assumption) {
    raise(in, "TypeError", fmt::format("`{}` cannot be indexed", python_type_name(*object)));
  }
  if (object->is<Unknown>())
    return part_of(object, derived(in, Kind::Unknown, "[]", {object, index}));
  return in.unknown_from(*object);
}

void set_item(Interpreter& in, Value object, Value index, Value value) {
  if (Observer* observer = observer_of(in)) observer->storing_item(object, index, value);
  if (Value method = find_special(in, object, "__setitem__")) {
    call(in, method, {index, value});
  } else if (auto* dict = unwrap(object)->as<Dict>()) {
    dict_set(in, *dict, index, value);
  } else if (auto* list = unwrap(object)->as<List>()) {
    set_list_item(in, *list, index, value);
  } else if (contents_of(object)) {
    forget_numbers(in, object);
  } else if (Value whole = as_module(value) ? whole_of(object) : nullptr) {
    escape(in, whole, object->as<Unknown>()->doubt);
  }
}

void delete_item(Interpreter& in, Value object, Value index) {
  if (Value method = find_special(in, object, "__delitem__")) {
    call(in, method, {index});
  } else if (auto* dict = unwrap(object)->as<Dict>()) {
    dict_item(in, *dict, index);
    dict_erase(in, *dict, index);
  } else if (auto* list = unwrap(object)->as<List>()) {
    if (opaque_as<Slice>(index)) {
      set_list_item(in, *list, index, in.list({}));
    } else {
      call_method(in, list, "pop", {index});
    }
  }
}

}  // namespace scriptlint::eval
