#include "analyzer/eval/values/picks.h"

#include <algorithm>

#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/trail.h"

namespace scriptlint::eval {

Value part_of(Value whole, Value part) {
  if (auto* unknown = part->as<Unknown>(); unknown && !part->assumption)
    unknown->whole = whole->is<Unknown>() ? whole_of(whole) : whole;
  return part;
}

std::vector<Value> candidates_in(Value whole) {
  if (const std::vector<Value>* items = items_of(*whole)) return *items;
  std::vector<Value> parts{whole};
  if (const auto* dict = whole->as<Dict>())
    std::ranges::transform(dict->items, std::back_inserter(parts), &Dict::Item::value);
  return parts;
}

Value whole_of(Value part) { return part->is<Unknown>() ? part->as<Unknown>()->whole : nullptr; }

void doubt_refusals(Interpreter& in, Value whole, const Object& pick) {
  // `forward` picks its layers only to run them.
  if (!whole || pick.assumption || in.frames().is_in_forward || in.frames().observer) return;
  for (Value part : candidates_in(whole)) {
    if (Instance* module = as_module(part)) modify(in, *module).may_be_mended = true;
  }
}

}  // namespace scriptlint::eval
