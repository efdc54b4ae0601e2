// The builtins that work on iterables, and `itertools`.

#include <algorithm>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"

namespace scriptlint::eval {
namespace {

using ast::BinaryOp;
using ast::CompareOp;

bool is_endless(Value value) {
  const auto* const iterator = opaque_as<Iterator>(value);
  return iterator && iterator->endless;
}

Value endless(Interpreter& in, std::function<Value(size_t)> item) {
  Iterator* const iterator = make_iterator(in, {});
  iterator->endless = std::move(item);
  return iterator;
}

/// As in `zip(*[iter(items)] * 2)`, where the columns take turns at one iterator.
bool shares_iterator(const Arguments& arguments, size_t index) {
  const auto* const iterator = opaque_as<Iterator>(arguments[index]);
  return iterator && !iterator->is_view &&
         std::ranges::count(arguments.positional, arguments[index], &Argument::value) > 1;
}

/// Tuples of the items of `arguments` from position `first` on, as far as the shortest goes.
Items zipped(Interpreter& in, const Arguments& arguments, size_t first) {
  std::vector<Items> columns(arguments.size());
  size_t rows = SIZE_MAX;
  size_t samples = 1;
  Value open = arguments.open_spread;
  for (size_t index = first; index < arguments.size(); ++index) {
    if (is_endless(arguments[index])) continue;
    if (shares_iterator(arguments, index)) throw NotKnown{arguments[index]};
    Items& column = columns[index] = iterate(in, arguments[index]);
    if (column.open) {
      if (column.values.empty()) column.values.push_back(in.unknown_from(*column.open));
      open = column.open;
      samples = std::max(samples, column.values.size());
    } else {
      rows = std::min(rows, column.values.size());
    }
  }
  // An argument that no call supplies is taken to be as long as what it is zipped with.
  if (open && open->assumption && rows != SIZE_MAX) open = nullptr;
  const bool never_ends = rows == SIZE_MAX && !open && arguments.size() > first;
  if (never_ends) throw NotKnown{arguments[first]};
  if (rows == SIZE_MAX) rows = open ? samples : 0;

  Items result{{}, rows == 0 ? nullptr : open};
  for (size_t row = 0; row < rows; ++row) {
    std::vector<Value> items;
    for (size_t index = first; index < arguments.size(); ++index) {
      const std::vector<Value>& column = columns[index].values;
      items.push_back(is_endless(arguments[index]) ? iterate(in, arguments[index], 1).values.at(0)
                                                   : column[row % column.size()]);
    }
    result.values.push_back(tuple_of(in, {std::move(items), arguments.open_spread}));
  }
  return result;
}

Value enumerate(Interpreter& in, const Arguments& arguments) {
  Items items = iterate(in, arguments[0]);
  Value start = arguments.get(1, "start");
  int64_t count = 0;
  for (Value& item : items.values) {
    Value index = in.integer(count++);
    if (items.open) index = derived(in, Kind::Int, "enumerate", {items.open, index});
    item = in.tuple({start ? binary(in, BinaryOp::Add, start, index) : index, item});
  }
  return make_iterator(in, std::move(items));
}

Value call_spread(Interpreter& in, Value function, Items rows) {
  for (Value& row : rows.values) row = call(in, function, iterate(in, row).values);
  return make_iterator(in, std::move(rows));
}

Value filter(Interpreter& in, const Arguments& arguments) {
  Items items = iterate(in, arguments[1]);
  std::erase_if(items.values, [&](Value item) {
    Value test = arguments[0]->is<None>() ? item : call(in, arguments[0], {item});
    const auto known = known_truth(in, test);
    if (!known) items.open = test;
    return known == false;
  });
  return make_iterator(in, std::move(items));
}

Value reversed(Interpreter& in, const Arguments& arguments) {
  if (const auto* instance = arguments[0]->as<Instance>();
      instance && instance->cls->find("__reversed__"))
    return call_method(in, arguments[0], "__reversed__");
  if (arguments[0]->is<Tensor>()) return call_method(in, arguments[0], "flip", {in.integer(0)});
  Items items = iterate(in, arguments[0]);
  std::ranges::reverse(items.values);
  return make_iterator(in, std::move(items));
}

Value key_of(Interpreter& in, const Arguments& arguments, Value item) {
  Value key = arguments.keyword("key");
  return is_absent(key) ? item : call(in, key, {item});
}

Value sorted(Interpreter& in, const Arguments& arguments) {
  Items items = iterate(in, arguments[0]);
  std::vector<Dict::Item> keyed;
  keyed.reserve(items.values.size());
  for (Value item : items.values) keyed.push_back({key_of(in, arguments, item), item});
  const CompareOp op =
      flag(in, arguments.keyword("reverse"), false) ? CompareOp::Gt : CompareOp::Lt;
  // An insertion sort, since the user's order need not be a consistent one.
  std::vector<Dict::Item> ordered;
  for (const Dict::Item& item : keyed) {
    const auto place =
        std::partition_point(ordered.begin(), ordered.end(), [&](const Dict::Item& other) {
          Value is_before = compare(in, op, item.key, other.key);
          const auto known = known_truth(in, is_before);
          if (!known) items.open = is_before;
          return known != true;
        });
    in.spend(1 + (ordered.end() - place) / 64);
    ordered.insert(place, item);
  }
  std::ranges::transform(ordered, items.values.begin(), &Dict::Item::value);
  return list_of(in, std::move(items));
}

Items all_arguments(const Arguments& arguments) {
  Items items{{}, arguments.open_spread};
  for (const Argument& argument : arguments.positional) items.values.push_back(argument.value);
  return items;
}

template <CompareOp is_better>
Value extreme(Interpreter& in, const Arguments& arguments) {
  Items items = all_arguments(arguments);
  if (arguments.size() == 1 && !items.open) items = iterate(in, arguments[0]);
  if (items.open) return any_item(in, items.values, items.open);
  if (items.values.empty()) {
    if (Value otherwise = arguments.keyword("default")) return otherwise;
    raise(in, "ValueError", "the sequence is empty");
  }
  Value best = items.values.front();
  for (size_t index = 1; index < items.values.size(); ++index) {
    Value item = items.values[index];
    Value test = compare(in, is_better, key_of(in, arguments, item), key_of(in, arguments, best));
    if (const auto known = known_truth(in, test)) {
      best = *known ? item : best;
    } else {
      Value either = merged(in, test, item, best);
      best = either ? either : derived(in, Kind::Unknown, "either", {test, item, best});
    }
  }
  return best;
}

/// What comes of combining some samples of items whose number is not known.
Value with_open_count(Interpreter& in, Value total, Value open) {
  if (open == nullptr) return total;
  if (total->is<List>() || total->is<Tuple>()) {
    return total->is<List>() ? static_cast<Value>(list_of(in, {iterate(in, total).values, open}))
                             : tuple_of(in, {iterate(in, total).values, open});
  }
  return derived(in, total->kind, "total", {open, total});
}

template <BinaryOp op, int64_t neutral>
Value fold(Interpreter& in, const Arguments& arguments) {
  const Items items = iterate(in, arguments[0]);
  Value total = arguments.get(1, "start") ? arguments.get(1, "start") : in.integer(neutral);
  for (Value item : items.values) total = binary(in, op, total, item);
  return with_open_count(in, total, items.open);
}

Value reduce(Interpreter& in, const Arguments& arguments) {
  const Items items = iterate(in, arguments[1]);
  Value total = arguments.get(2);
  for (Value item : items.values) total = total ? call(in, arguments[0], {total, item}) : item;
  if (total == nullptr && items.open) throw NotKnown{items.open};
  if (total == nullptr) raise(in, "TypeError", "the sequence is empty");
  Value result = with_open_count(in, total, items.open);
  return total->is<Unknown>() ? part_of(total, result) : result;
}

/// `any` when `decisive` is true, and `all` when it is false.
template <bool decisive>
Value quantify(Interpreter& in, const Arguments& arguments) {
  const Items items = iterate(in, arguments[0]);
  Value open = items.open;
  for (Value item : items.values) {
    const auto known = known_truth(in, item);
    if (known == decisive) return in.boolean(decisive);
    if (!known) open = item;
  }
  if (open == nullptr) return in.boolean(!decisive);
  // The first path takes it that no item decides.
  Value is_undecided = derived(in, Kind::Bool, in.here.text(), {open});
  return decisive ? negated(in, is_undecided) : is_undecided;
}

Value next(Interpreter& in, const Arguments& arguments) {
  const Items items = iterate(in, arguments[0], 1);
  if (items.open) return any_item(in, items.values, items.open);
  if (!items.values.empty()) return items.values.front();
  if (arguments.size() < 2) raise(in, "StopIteration", "");
  return arguments[1];
}

Value iter(Interpreter& in, const Arguments& arguments) {
  const auto* const iterator = opaque_as<Iterator>(arguments[0]);
  if (arguments.size() > 1) throw NotKnown{arguments[0]};
  return iterator && !iterator->is_view ? arguments[0]
                                        : make_iterator(in, iterate(in, arguments[0]));
}

Value chained(Interpreter& in, const Items& iterables) {
  Items all{{}, iterables.open};
  for (Value iterable : iterables.values) {
    const Items items = iterate(in, iterable);
    all.values.insert(all.values.end(), items.values.begin(), items.values.end());
    if (items.open) all.open = items.open;
  }
  return make_iterator(in, std::move(all));
}

Value repeat(Interpreter& in, const Arguments& arguments) {
  Value item = arguments[0];
  Value times = arguments.get(1, "times");
  if (times == nullptr) return endless(in, [item](size_t) { return item; });
  return make_iterator(in, iterate(in, binary(in, BinaryOp::Mul, in.list({item}), times)));
}

Value count_from(Interpreter& in, const Arguments& arguments) {
  Value start = arguments.get(0, "start") ? arguments.get(0, "start") : in.integer(0);
  Value step = arguments.get(1, "step") ? arguments.get(1, "step") : in.integer(1);
  return endless(in, [&in, start, step](size_t index) {
    return binary(in, BinaryOp::Add, start,
                  binary(in, BinaryOp::Mul, step, in.integer(static_cast<int64_t>(index))));
  });
}

Value cycle(Interpreter& in, const Arguments& arguments) {
  const std::vector<Value> items = need_items(in, arguments[0]);
  if (items.empty()) return make_iterator(in, {});
  return endless(in, [items](size_t index) { return items[index % items.size()]; });
}

Value islice(Interpreter& in, const Arguments& arguments) {
  auto& slice =
      need<Slice>(call(in, handler_value(in, "builtins.slice"), arguments.without_first()));
  const size_t limit = is_absent(slice.upper) ? SIZE_MAX : need_int(slice.upper);
  return make_iterator(
      in, iterate(in, get_item(in, list_of(in, iterate(in, arguments[0], limit)), &slice)));
}

Value product(Interpreter& in, const Arguments& arguments) {
  Value rounds = arguments.keyword("repeat");
  std::vector<Value> rows{in.tuple({})};
  std::vector<std::vector<Value>> columns;
  for (const Argument& argument : arguments.positional)
    columns.push_back(need_items(in, argument.value));
  for (int64_t round = rounds ? need_int(rounds) : 1; round > 0; --round) {
    in.spend(1);
    for (const std::vector<Value>& column : columns) {
      std::vector<Value> longer;
      for (Value row : rows) {
        for (Value item : column) {
          std::vector<Value> items = row->as<Tuple>()->items;
          items.push_back(item);
          in.spend(1);
          longer.push_back(in.tuple(std::move(items)));
        }
      }
      rows = std::move(longer);
    }
  }
  return make_iterator(in, {std::move(rows)});
}

Value accumulate(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> items = need_items(in, arguments[0]);
  if (!is_absent(arguments.keyword("initial")))
    items.insert(items.begin(), arguments.keyword("initial"));
  Value function = arguments.get(1, "func");
  for (size_t index = 1; index < items.size(); ++index) {
    items[index] = is_absent(function) ? binary(in, BinaryOp::Add, items[index - 1], items[index])
                                       : call(in, function, {items[index - 1], items[index]});
  }
  return make_iterator(in, {std::move(items)});
}

Value pairwise(Interpreter& in, const Arguments& arguments) {
  const std::vector<Value> items = need_items(in, arguments[0]);
  Items pairs;
  for (size_t index = 1; index < items.size(); ++index) {
    pairs.values.push_back(in.tuple({items[index - 1], items[index]}));
  }
  return make_iterator(in, std::move(pairs));
}

}  // namespace

void add_iteration_tools(Library& library) {
  library.add({
      {"builtins.zip", [](In in, Args a) -> Value { return make_iterator(in, zipped(in, a, 0)); }},
      {"builtins.map", [](In in, Args a) { return call_spread(in, a[0], zipped(in, a, 1)); }},
      {"builtins.enumerate", enumerate},
      {"builtins.filter", filter},
      {"builtins.sorted", sorted},
      {"builtins.min", extreme<CompareOp::Lt>},
      {"builtins.max", extreme<CompareOp::Gt>},
      {"builtins.sum", fold<BinaryOp::Add, 0>},
      {"math.prod", fold<BinaryOp::Mul, 1>},
      {"builtins.any", quantify<true>},
      {"builtins.all", quantify<false>},
      {"builtins.iter", iter},
      {"functools.reduce", reduce},
      {"itertools.chain", [](In in, Args a) { return chained(in, all_arguments(a)); }},
      {"itertools.chain.from_iterable",
       [](In in, Args a) { return chained(in, iterate(in, a[0])); }},
      {"itertools.starmap", [](In in, Args a) { return call_spread(in, a[0], iterate(in, a[1])); }},
      {"itertools.repeat", repeat},
      {"itertools.count", count_from},
      {"itertools.cycle", cycle},
      {"itertools.islice", islice},
      {"itertools.product", product},
      {"itertools.accumulate", accumulate},
      {"itertools.pairwise", pairwise},
  });
  library.add({"builtins.reversed", "builtins.range.__reversed__", "builtins.list.__reversed__"},
              reversed);
  library.add({"builtins.next", "builtins.generator.__next__"}, next);
}

}  // namespace scriptlint::eval
