#include <algorithm>
#include <array>
#include <compare>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/cutoffs.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using enum ast::CompareOp;

/// The constant that this path has taken an open value to equal, or else the value.
Value solved(Interpreter& in, Value value) {
  if (!is_open(*value)) return value;
  const auto& solutions = in.path().solutions;
  const auto found = solutions.find(value->fingerprint);
  return found == solutions.end() ? value : found->second;
}

/// The name of a library's class or function, which may be held as either kind of value.
const std::string* library_name(Value value) {
  if (const auto* external = value->as<External>()) return &external->name;
  const auto* const cls = value->as<Class>();
  return cls && cls->is_library ? &cls->name : nullptr;
}

/// `typing.List` stands for `list` in a list of bases, but is another object.
bool is_same_library_name(const std::string& first, const std::string& second) {
  if (first == second) return true;
  if (first.starts_with("typing.") || second.starts_with("typing.")) return false;
  const ClassFacts* const a = class_facts(first);
  const ClassFacts* const b = a ? class_facts(second) : nullptr;
  return b && a->name == b->name;
}

/// Tries `left`'s own method for a comparison, then `right`'s mirror of it. Null if neither has one
/// that answers.
Value call_comparison(Interpreter& in, std::string_view method, std::string_view mirror, Value left,
                      Value right) {
  for (const bool is_mirrored : {false, true}) {
    Value own = find_special(in, is_mirrored ? right : left, is_mirrored ? mirror : method);
    Value result = own ? call(in, own, {is_mirrored ? left : right}) : nullptr;
    if (result && !is_external(result, "builtins.NotImplemented")) return result;
  }
  return nullptr;
}

std::optional<bool> all_equal(Interpreter& in, const std::vector<Value>& left,
                              const std::vector<Value>& right) {
  if (left.size() != right.size()) return false;
  std::optional<bool> result = true;
  for (size_t index = 0; index < left.size() && index < right.size(); ++index) {
    const auto same = equals(in, left[index], right[index]);
    if (same == false) return false;
    if (!same) result.reset();
  }
  return result;
}

std::optional<bool> dicts_equal(Interpreter& in, const Dict& left, Dict& right) {
  if (!left.is_complete || !right.is_complete) return std::nullopt;
  if (left.items.size() != right.items.size()) return false;
  std::vector<Value> own;
  std::vector<Value> other;
  for (const Dict::Item& item : std::vector(left.items)) {
    own.push_back(item.value);
    other.push_back(dict_find(in, right, item.key));
    if (other.back() == nullptr) return false;
  }
  return all_equal(in, own, other);
}

std::optional<bool> opaques_equal(Interpreter& in, Value left, Value right) {
  if (const auto* a = opaque_as<Set>(left), *b = opaque_as<Set>(right); a && b) {
    return dicts_equal(in, *a->members, *b->members);
  }
  if (is_set_like(left) && is_set_like(right))
    return opaques_equal(in, set_of(in, iterate(in, left)), set_of(in, iterate(in, right)));
  if (left->as<Opaque>()->type_name != right->as<Opaque>()->type_name) return false;
  // These are made once for each name, or are equal only to themselves.
  if ((opaque_as<Native>(left) && opaque_as<Native>(right)) ||
      left->as<Opaque>()->type_name == "object")
    return false;
  return std::nullopt;
}

bool is_union(const Generic& generic) {
  return generic.base == "typing.Union" || generic.base == "typing.Optional" ||
         generic.base == "types.UnionType";
}

std::optional<bool> same_kind_equal(Interpreter& in, Value left, Value right) {
  switch (left->kind) {
    case Kind::None:
      return true;
    case Kind::Str:
      return left->as<Str>()->value == right->as<Str>()->value;
    case Kind::List:
    case Kind::Tuple:
      if (!sequence_of(left) || !sequence_of(right)) return std::nullopt;
      return all_equal(in, *sequence_of(left), *sequence_of(right));
    case Kind::Dict:
      return dicts_equal(in, *left->as<Dict>(), *right->as<Dict>());
    case Kind::Generic:
      if (is_union(*left->as<Generic>()) && is_union(*right->as<Generic>())) {
        const auto members = [&](Value value) {
          return set_of(in, iterate(in, get_attribute(in, value, "__args__")));
        };
        return opaques_equal(in, members(left), members(right));
      }
      if (left->as<Generic>()->base != right->as<Generic>()->base) return false;
      return all_equal(in, left->as<Generic>()->arguments, right->as<Generic>()->arguments);
    case Kind::BoundMethod:
      return left->as<BoundMethod>()->self == right->as<BoundMethod>()->self &&
             left->as<BoundMethod>()->function == right->as<BoundMethod>()->function;
    case Kind::Opaque:
      return opaques_equal(in, left, right);
    default:
      return false;
  }
}

/// Instances are equal only to themselves, unless their class says otherwise.
std::optional<bool> instances_equal(Interpreter& in, Instance& left, Instance& right) {
  if (left.cls != right.cls) return false;
  if (left.cls->derives_from("argparse.Namespace") ||
      left.cls->derives_from("types.SimpleNamespace"))
    return dicts_equal(in, *instance_dict(in, left), *instance_dict(in, right));
  return false;
}

std::optional<bool> is_identical(Interpreter& in, Value left, Value right) {
  if (left == right) return true;
  if (right->is<None>() && expect_optional(in, left)) return false;
  if (left->is<Unknown>() || right->is<Unknown>()) {
    const auto* const sentinel = (left->is<Unknown>() ? right : left)->as<Opaque>();
    return sentinel && sentinel->type_name == "object" ? std::optional(false) : std::nullopt;
  }
  if (library_name(left) && !right->is<Instance>()) return equals(in, left, right);
  if (left->kind != right->kind) return false;
  if (left->is<None>() || is_number(left) || left->is<Str>()) return equals(in, left, right);
  if (is_vague(left) || is_vague(right)) return opaques_equal(in, left, right);
  return false;
}

std::optional<std::partial_ordering> order(Interpreter& in, Value left, Value right) {
  const Nesting nesting(in);
  if (contents_of(left)) left = array_number(in, left);
  if (contents_of(right)) right = array_number(in, right);
  left = solved(in, left);
  right = solved(in, right);
  if (const auto a = number_of(left), b = number_of(right); a && b) return *a <=> *b;
  if (const auto* a = text_of(left), *b = text_of(right); a && b) return *a <=> *b;
  const auto* const a = sequence_of(left);
  const auto* const b = sequence_of(right);
  if (a == nullptr || b == nullptr) return std::nullopt;
  for (size_t index = 0; index < std::min(a->size(), b->size()); ++index) {
    if (equals(in, (*a)[index], (*b)[index]) != true) return order(in, (*a)[index], (*b)[index]);
  }
  return a->size() <=> b->size();
}

Value equality(Interpreter& in, Value left, Value right) {
  if (const auto known = equals(in, left, right)) return in.boolean(known);
  if (!is_open(*left)) std::swap(left, right);
  if (left->is<Bool>() && int_of(right)) return int_of(right) == 1 ? left : negated(in, left);
  Value result = derived(in, Kind::Bool, "==", {left, right});
  if (is_open(*left) && (number_of(right) || text_of(right))) {
    in.path().equations[result->fingerprint] = {left->fingerprint, right};
  }
  return result;
}

Value ordering(Interpreter& in, ast::CompareOp op, Value left, Value right) {
  constexpr std::array methods = {"__lt__", "__le__", "__gt__", "__ge__"};
  const size_t index = static_cast<size_t>(op) - static_cast<size_t>(Lt);
  if (Value result = call_comparison(in, methods.at(index), methods.at(index ^ 2), left, right))
    return result;
  if (const auto known = order(in, left, right)) {
    const std::array answers = {std::is_lt(*known), std::is_lteq(*known), std::is_gt(*known),
                                std::is_gteq(*known)};
    return in.boolean(answers.at(index));
  }
  if (opaque_as<Set>(left) && opaque_as<Set>(right) && (op == LtEq || op == GtEq))
    return call_method(in, op == LtEq ? left : right, "issubset", {op == LtEq ? right : left});
  const auto is_plain = [](Value value) {
    return !value->is<Unknown>() && !value->is<Opaque>() && !value->is<External>();
  };
  const auto is_none = [](Value value) { return value->is<None>() && !value->assumption; };
  if ((is_none(left) || is_none(right)) && is_plain(left) && is_plain(right))
    raise(in, "TypeError", "None has no order");
  // All four are put as `<`, so that a path answers `a < b` and `a >= b` consistently.
  if (op == Gt || op == LtEq) std::swap(left, right);
  Value less = derived(in, Kind::Bool, "<", {left, right});
  return op == Lt || op == Gt ? less : negated(in, less);
}

/// The operand that may be a tensor or an array, which is compared item by item. Otherwise null.
const Unknown* possible_array(Value left, Value right) {
  if (!left->is<Unknown>()) std::swap(left, right);
  const bool is_elementwise = is_number(right) || right->is<Unknown>();
  return is_elementwise && !left->assumption ? left->as<Unknown>() : nullptr;
}

/// What a tensor is never equal to, rather than being compared with item by item.
bool is_foreign_to_tensors(Value value) {
  return !value->assumption &&
         (value->is<Str>() || value->is<Dict>() || value->is<Function>() || items_of(*value));
}

std::optional<bool> has_items(size_t count, bool is_complete, const Object& container) {
  if (is_complete) return count > 0;
  return count > 0 && container.assumption ? std::optional(true) : std::nullopt;
}

std::optional<bool> own_method_truth(Interpreter& in, Value value) {
  for (const char* name : {"__bool__", "__len__"}) {
    if (Value method = find_special(in, value, name)) {
      return known_truth(in, call(in, method, Arguments{.call = in.here}));
    }
  }
  return true;
}

std::optional<bool> own_truth(Interpreter& in, Value value) {
  if (is_open(*value)) return std::nullopt;
  if (value->is<None>()) return false;
  if (const auto number = number_of(value)) return *number != 0;
  if (const std::string* text = text_of(value)) return !text->empty();
  if (const auto* list = value->as<List>()) {
    return has_items(list->items.size(), list->is_complete, *list);
  }
  if (const auto* tuple = value->as<Tuple>()) {
    return has_items(tuple->items.size(), tuple->is_complete, *tuple);
  }
  if (const auto* dict = value->as<Dict>()) {
    return has_items(dict->items.size(), dict->is_complete, *dict);
  }
  if (contents_of(value)) return own_truth(in, array_number(in, value));
  if (is_set_like(value) || opaque_as<Range>(value)) return own_truth(in, length_of(in, value));
  if (const auto* external = value->as<External>()) {
    // A library's variable that we have no facts about may hold anything.
    return is_known_to_exist(*external) || external->name.starts_with("builtins.")
               ? std::optional(true)
               : std::nullopt;
  }
  return own_method_truth(in, value);
}

}  // namespace

std::optional<bool> equals(Interpreter& in, Value left, Value right) {
  if (left == right) return true;
  const Nesting nesting(in);
  if (const auto* a = left->as<Int>(), *b = right->as<Int>(); a && b && a->value && b->value)
    return a->value == b->value;
  if (left->is<Instance>() || right->is<Instance>()) {
    if (Value result = call_comparison(in, "__eq__", "__eq__", left, right))
      return known_truth(in, result);
  }
  left = solved(in, unwrap(left));
  right = solved(in, unwrap(right));
  if (left->is<Unknown>() || right->is<Unknown>()) return std::nullopt;
  if (contents_of(left) || contents_of(right) || (is_number(left) && is_number(right))) {
    if (const auto a = int_of(left), b = int_of(right); a && b) return a == b;
    if (left->is<None>() || right->is<None>()) return false;
    if (is_open(*left) && is_open(*right) && left->fingerprint == right->fingerprint) return true;
    const auto known = order(in, left, right);
    return known ? std::optional(std::is_eq(*known)) : std::nullopt;
  }
  if (const auto* a = library_name(left), *b = library_name(right); a && b)
    return is_same_library_name(*a, *b);
  if (left->kind != right->kind) {
    Value other = left->is<External>() ? right : left;
    const auto* const external = (left->is<External>() ? left : right)->as<External>();
    const bool may_be_constant =
        external && !is_known_to_exist(*external) && !external->name.starts_with("builtins.");
    return may_be_constant && (is_number(other) || other->is<Str>()) ? std::nullopt
                                                                     : std::optional(false);
  }
  if (is_open(*left) || is_open(*right)) return std::nullopt;
  if (auto* instance = left->as<Instance>()) {
    return instances_equal(in, *instance, *right->as<Instance>());
  }
  return same_kind_equal(in, left, right);
}

Value compare(Interpreter& in, ast::CompareOp op, Value left, Value right) {
  if (op == ast::CompareOp::In) return contains(in, right, left);
  if (op == NotIn) return negated(in, contains(in, right, left));
  if (op == IsNot) return negated(in, compare(in, Is, left, right));
  if (left->is<Unknown>() || right->is<Unknown>()) {
    if (Value node = compare_graph_values(in, op, left, right)) return node;
  }
  if (op == Is) {
    if (const auto known = is_identical(in, left, right)) return in.boolean(known);
    return left->is<Bool>() ? equality(in, left, right)
                            : derived(in, Kind::Bool, "is", {left, right});
  }
  // A tracer may only have guessed that it is a tensor.
  if ((op == Eq || op == NotEq) && !observer_of(in) &&
      ((left->is<Tensor>() && is_foreign_to_tensors(right)) ||
       (right->is<Tensor>() && is_foreign_to_tensors(left))))
    return in.boolean(op == NotEq);
  if ((contents_of(left) || contents_of(right)) && !left->is<None>() && !right->is<None>()) {
    TensorFacts contents{TensorFacts::Element::Bool};
    const auto known = order(in, left, right);
    if (known) {
      Value answer =
          compare(in, op, in.integer(*known < 0 ? -1 : (*known > 0 ? 1 : 0)), in.integer(0));
      contents = contents_from(in, answer);
    }
    contents.shape = broadcast_shape(contents_from(in, left), contents_from(in, right));
    return array_like(in, left->is<Tensor>() ? left : right, std::move(contents));
  }
  // An instance's own comparison may give anything, as that of a tensor does.
  if ((op == Eq || op == NotEq) && (left->is<Instance>() || right->is<Instance>())) {
    const std::string_view method = op == Eq ? "__eq__" : "__ne__";
    if (Value result = call_comparison(in, method, method, left, right)) return result;
  }
  Value result =
      op == Eq || op == NotEq ? equality(in, left, right) : ordering(in, op, left, right);
  if (op == NotEq) result = negated(in, result);
  if (auto* flag = result->as<Bool>(); flag && !flag->value && flag != left && flag != right)
    flag->compared = possible_array(left, right);
  const auto is_numpy = [](Value operand) {
    return operand->is<Int>() && operand->as<Int>()->is_numpy;
  };
  if (result->is<Bool>() && result->serial > std::max(left->serial, right->serial) &&
      (is_numpy(left) || is_numpy(right)) && is_number(left) && is_number(right))
    result->as<Bool>()->is_numpy = true;
  return result;
}

std::optional<bool> known_truth(Interpreter& in, Value value) {
  if (const auto* boolean = value->as<Bool>(); boolean && boolean->value) return boolean->value;
  const auto* const instance = value->as<Instance>();
  const bool decides_itself =
      instance && (instance->cls->find("__bool__") || instance->cls->find("__len__"));
  const auto known =
      decides_itself ? own_method_truth(in, value) : own_truth(in, solved(in, unwrap(value)));
  if (known) return known;
  if (value->is<Unknown>()) derived_graph_value(in, graph_use::tested, {value});
  value->fingerprint = fingerprint_of(value);
  note_use(in, *value);
  return earlier_answer(in, *value);
}

bool truth(Interpreter& in, Value value) {
  const auto known = known_truth(in, value);
  return known ? *known : choose(in, *value);
}

}  // namespace scriptlint::eval
