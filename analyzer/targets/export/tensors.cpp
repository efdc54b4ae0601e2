// How operators, subscripts and attributes pass on what export does not know.

#include <algorithm>
#include <cmath>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {
namespace {

using Data = Provenance::Data;
using Element = TensorFacts::Element;
using eval::Tensor;

void add_leaves(Value value, int depth, std::vector<Value>& leaves) {
  const auto add_all = [&](const std::vector<Value>& parts) {
    for (Value part : parts) add_leaves(part, depth + 1, leaves);
  };
  if (depth > 3) return;
  if (const auto* list = value->as<eval::List>()) {
    add_all(list->items);
  } else if (const auto* tuple = value->as<eval::Tuple>()) {
    add_all(tuple->items);
  } else if (const auto* slice = eval::opaque_as<eval::Slice>(value)) {
    add_all({slice->lower, slice->upper, slice->step});
  } else if (const auto* iterator = eval::opaque_as<eval::Iterator>(value)) {
    add_all(iterator->items.values);
  } else {
    leaves.push_back(value);
  }
}

/// The same symbol, once we no longer know which size it is.
Symbol widened(Symbol symbol) {
  symbol.is_certain = false;
  symbol.bounds.reset();
  symbol.element = Element::Int;
  return symbol;
}

constexpr torch::Version first_to_refuse_raw_data{2, 10};

bool is_whole_slice(Value index) {
  const auto* const slice = eval::opaque_as<eval::Slice>(index);
  return slice && eval::is_absent(slice->lower) && eval::is_absent(slice->upper) &&
         eval::is_absent(slice->step);
}

Provenance indexed(Trace& trace, Value tensor, Value index) {
  const auto* const tuple = index->as<eval::Tuple>();
  const std::vector<Value> parts = tuple ? tuple->items : std::vector{index};
  Provenance facts =
      computed_from(trace, leaves_of({tensor, index}),
                    is_whole_slice(parts.empty() ? index : parts[0]) ? Kept::First : Kept::None);
  facts.is_mask = facts_of(trace, tensor).is_mask;
  bool follows_slices = true;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    Value part = parts[axis];
    if (part->is<Tensor>()) {
      const Provenance& selector = facts_of(trace, part);
      if (selector.is_mask && selector.data >= Data::Guessed && follows_slices) {
        facts.axes[static_cast<int64_t>(axis)] = selection_size(trace);
      } else if (selector.is_mask || eval::contents_of(part)->element != Element::Int) {
        facts.stray_size = widened(selection_size(trace));
      }
    } else if (eval::opaque_as<eval::Slice>(part)) {
      const auto is_unknown = [&](Value bound) { return bound->is<Tensor>(); };
      if (std::ranges::any_of(leaves_of({part}), is_unknown))
        facts.stray_size = widened(selection_size(trace));
      continue;
    }
    follows_slices = false;
  }
  return facts;
}

/// Whether `size op number` holds for every size within the bounds, or for none.
std::optional<bool> settled(ast::CompareOp op, Symbol::Bounds size, double number) {
  using enum ast::CompareOp;
  if (op == Eq || op == NotEq) {
    return number < size.low || number > size.high ? std::optional(op == NotEq) : std::nullopt;
  }
  const auto holds = [&](double end) {
    if (op == Lt || op == GtEq) return (end < number) == (op == Lt);
    return (end > number) == (op == Gt);
  };
  return holds(size.low) == holds(size.high) ? std::optional(holds(size.low)) : std::nullopt;
}

std::optional<bool> compare_sizes(const Trace& trace, ast::CompareOp op, Value left, Value right) {
  using enum ast::CompareOp;
  const Symbol* const first = symbol_of(trace, left);
  const Symbol* const second = symbol_of(trace, right);
  if (first && second) {
    if (!first->bounds || !second->bounds || first->origin != second->origin ||
        first->dimension != second->dimension) {
      return std::nullopt;
    }
    return op == Eq || op == LtEq || op == GtEq;
  }
  const Symbol* const size = first ? first : second;
  const auto number = eval::number_of(first ? right : left);
  if (size == nullptr || !size->bounds || !number) return std::nullopt;
  if (first) return settled(op, *size->bounds, *number);
  // `3 < size` is `-size < -3`.
  return settled(op, {-size->bounds->high, -size->bounds->low}, -*number);
}

}  // namespace

std::vector<Value> leaves_of(const std::vector<Value>& values) {
  std::vector<Value> leaves;
  for (Value value : values) add_leaves(value, 0, leaves);
  return leaves;
}

std::vector<Value> leaves_of(const eval::Arguments& arguments) {
  std::vector<Value> leaves;
  for (const eval::Argument& argument : arguments.positional) add_leaves(argument.value, 0, leaves);
  for (const eval::Argument& argument : arguments.keywords) add_leaves(argument.value, 0, leaves);
  return leaves;
}

void check_raw_data(Trace& trace, const std::vector<Value>& operands) {
  for (Value operand : operands) {
    const Span data = operand->is<Tensor>() ? facts_of(trace, operand).raw_data : Span();
    if (!data) continue;
    if (facts_of(trace, operand).data == Data::Hidden) {
      refuse(trace, data, UntraceableCall{UntraceableCall::Kind::RawData});
    } else {
      doubt(trace, "export may refuse this `.data`", data);
    }
  }
}

Provenance computed_from(Trace& trace, const std::vector<Value>& operands, Kept kept) {
  trace.in.spend(operands.size());
  Provenance result{.data = Data::Literal, .origin = trace.in.here};
  bool is_first = true;
  for (Value operand : operands) {
    if (const Symbol* symbol = symbol_of(trace, operand)) {
      const bool is_hidden = symbol->is_certain && symbol->source != Symbol::Source::DeclaredSize;
      result.data = std::max(result.data, is_hidden ? Data::Hidden : Data::Unsure);
      if (kept != Kept::All) result.stray_size = widened(*symbol);
    } else if (operand->is<Tensor>()) {
      const Provenance& facts = facts_of(trace, operand);
      // A literal may lend its known value to what it is combined with.
      const bool is_mixed = !is_first && std::max(result.data, facts.data) == Data::Stored &&
                            result.data != facts.data;
      result.data = is_mixed ? Data::Unsure : std::max(result.data, facts.data);
      if (facts.stray_size) result.stray_size = facts.stray_size;
      for (const auto& [axis, size] : facts.axes) {
        if (is_first && (kept == Kept::All || (kept == Kept::First && axis == 0))) {
          result.axes.emplace(axis, size);
        } else if (!result.axes.contains(axis)) {
          result.stray_size = widened(size);
        }
      }
      is_first = false;
    } else if (doubt_if_unknown(trace, operand)->is<eval::Unknown>()) {
      result.data = std::max(result.data, Data::Unsure);
    }
  }
  return result;
}

Symbol selection_size(const Trace& trace) {
  return {.source = Symbol::Source::SizeOfSelection,
          .origin = trace.in.here,
          .bounds = {{0, INFINITY}}};
}

std::optional<Symbol> size_of(Trace& trace, Value tensor, int64_t axis) {
  const Provenance& facts = facts_of(trace, tensor);
  const auto& shape = eval::contents_of(tensor)->shape;
  if (axis < 0 && shape) axis += std::ssize(*shape);
  if (const auto found = facts.axes.find(axis); found != facts.axes.end()) return found->second;
  if (shape && axis >= 0 && axis < std::ssize(*shape)) {
    if (const Symbol* symbol = symbol_of(trace, (*shape)[axis])) return *symbol;
  }
  if (axis < 0 && !facts.axes.empty()) return widened(facts.axes.begin()->second);
  return facts.stray_size;
}

Value shape_of(Trace& trace, Value tensor, Value shape) {
  auto* const sizes = shape->as<eval::Tuple>();
  if (sizes == nullptr) return shape;
  trace.shapes[shape] = tensor;
  for (size_t axis = 0; axis < sizes->items.size(); ++axis) {
    Value& size = sizes->items[axis];
    const auto symbol =
        size_of(trace, tensor, sizes->is_complete ? static_cast<int64_t>(axis) : -1);
    if (symbol && (symbol->is_certain || eval::is_open(*size))) size = make_symbol(trace, *symbol);
    trace.sizes.insert(size);
  }
  return shape;
}

Value Trace::attribute(Value object, std::string_view name, Value result) {
  if (const eval::Instance* module = eval::as_module(object)) {
    note_read(*this, *module, name);
    if (is_strict && module->is_scripted)
      doubt(*this, "strict mode may refuse any use of a ScriptModule", in.here);
  }
  auto* const cls =
      object->is<eval::Instance>() ? object->as<eval::Instance>()->cls : object->as<eval::Class>();
  if (cls && name == "apply" && cls->derives_from("torch.autograd.Function")) {
    return autograd_apply(*this, *cls);
  }
  if (object->is<Tensor>() && !result->is<eval::Unknown>() &&
      facts_of(*this, object).data == Data::Guessed) {
    facts_of(*this, object).data = Data::Hidden;
  }
  if (object->is<Tensor>() && name == "shape") return shape_of(*this, object, result);
  if (object->is<Tensor>() && result->is<Tensor>()) {
    tensors[result] = computed_from(*this, {object}, name == "data" ? Kept::All : Kept::None);
    if (name == "data" && !is_strict && in.version() >= first_to_refuse_raw_data)
      tensors[result].raw_data = in.here;
  }
  return doubt_if_unknown(*this, result);
}

Value Trace::item(Value object, Value index, Value result) {
  if (object->is<Tensor>()) {
    if (is_strict && index->is<Tensor>() &&
        eval::contents_of(index)->shape == std::vector<Value>{}) {
      doubt(*this, "strict mode may refuse an index that is a tensor of one number", in.here);
    }
    check_raw_data(*this, leaves_of({object, index}));
    if (result->is<Tensor>()) tensors[result] = indexed(*this, object, index);
    return result;
  }
  if (const auto shape = shapes.find(object);
      shape != shapes.end() && eval::int_of(index) && !eval::sequence_of(object)) {
    symbols.erase(result);
    if (const auto symbol = size_of(*this, shape->second, eval::int_of(index).value_or(0)))
      symbols[result] = *symbol;
    sizes.insert(result);
    return result;
  }
  const bool is_builtin =
      object->is<eval::List>() || object->is<eval::Tuple>() || eval::as_module(object);
  if (const auto symbol = read(*this, index);
      symbol && (is_builtin || (object->is<eval::Dict>() && !index->is<Tensor>()))) {
    demand(*this, *symbol, Demand::Index, in.here);
    symbols.erase(result);
  }
  return doubt_if_unknown(*this, result);
}

Value Trace::operated(Value left, Value right, Value result) {
  if (result->is<Tensor>() && (left->is<Tensor>() || right->is<Tensor>())) {
    const auto is_mask = [&](Value operand) {
      return operand->is<Tensor>() && facts_of(*this, operand).is_mask;
    };
    check_raw_data(*this, {left, right});
    Provenance facts = computed_from(*this, {left, right}, Kept::All);
    facts.is_mask = is_mask(left) && is_mask(right);
    tensors[result] = std::move(facts);
  } else if (left->is<eval::Str>() && std::ranges::any_of(leaves_of({right}), [&](Value field) {
               return read(*this, field).has_value();
             })) {
    doubt(*this, "export may not know the value that is formatted here", in.here);
  } else if (const Symbol* count = symbol_of(*this, eval::is_number(left) ? left : right);
             count && (result->is<eval::List>() || result->is<eval::Tuple>())) {
    demand(*this, *count, Demand::LoopCount, in.here);
  }
  return doubt_if_unknown(*this, result);
}

Value Trace::compared(ast::CompareOp op, Value left, Value right, Value result) {
  using enum ast::CompareOp;
  if (op == Is || op == IsNot) return result;
  if (op == In || op == NotIn) {
    if (left->is<Tensor>() || right->is<Tensor>())
      doubt(*this, "`in` may compare the contents of tensors", in.here);
    if (const Symbol* symbol = symbol_of(*this, left); symbol && eval::is_open(*result))
      symbols[result] = widened(*symbol);
    return result;
  }
  if (result->is<Tensor>()) {
    Value other = left->is<Tensor>() ? right : left;
    if (!eval::contents_of(other) && !eval::is_number(other) && !other->assumption) {
      // A tensor equals no str or list. But what we only took for a tensor may be one.
      const bool is_sure = !other->is<eval::Unknown>() &&
                           facts_of(*this, other == left ? right : left).data == Data::Hidden;
      if (is_sure) return in.boolean(op == NotEq);
      return doubt_if_unknown(*this,
                              other->is<eval::Unknown>()
                                  ? other
                                  : in.unknown("the type of what is compared here is not known"));
    }
    check_raw_data(*this, {left, right});
    Provenance facts = computed_from(*this, {left, right}, Kept::All);
    facts.is_mask = true;
    tensors[result] = std::move(facts);
    return result;
  }
  if (const auto known = compare_sizes(*this, op, left, right)) return in.boolean(known);
  if (!eval::is_open(*result) || result == left || result == right) return result;
  derived({left, right}, result);
  const auto found = symbols.find(result);
  if (found == symbols.end()) return result;
  // Export's algebra settles many a test between symbols, or of what is computed from a size.
  Symbol& symbol = found->second;
  const Symbol* const operand = symbol_of(*this, symbol_of(*this, left) ? left : right);
  const bool is_computed_size =
      operand && operand->source != Symbol::Source::Contents && !operand->bounds;
  const Symbol* const other = symbol_of(*this, left) ? symbol_of(*this, right) : nullptr;
  if ((other && (symbol.source != Symbol::Source::Contents ||
                 other->origin.text() == symbol.origin.text())) ||
      (is_computed_size && symbol.source == Symbol::Source::SizeOfSelection)) {
    symbol.is_certain = false;
  }
  return result;
}

void Trace::derived(std::initializer_list<Value> operands, Value result) {
  if (result->is<Tensor>()) {
    // It stands for an item of a collection, and the last operand is a sample of those.
    Value sample = *std::prev(operands.end());
    if (sample->is<Tensor>()) tensors.emplace(result, facts_of(*this, sample));
    return;
  }
  if (!eval::is_number(result)) return;
  const Symbol* strongest = nullptr;
  for (Value operand : operands) {
    const Symbol* const symbol = symbol_of(*this, operand);
    if (symbol && (!strongest || symbol->is_certain > strongest->is_certain)) strongest = symbol;
  }
  if (strongest == nullptr) return;
  Symbol symbol = *strongest;
  symbol.bounds.reset();
  if (result->is<eval::Bool>()) symbol.element = Element::Bool;
  if (result->is<eval::Float>() && symbol.element != Element::Unknown)
    symbol.element = Element::Float;
  symbols[result] = std::move(symbol);
}

void Trace::iterated(Value tensor, eval::Items& rows) {
  if (const auto size = size_of(*this, tensor, 0)) demand(*this, *size, Demand::LoopCount, in.here);
  const Provenance row{.data = computed_from(*this, {tensor}, Kept::None).data, .origin = in.here};
  for (Value value : rows.values) tensors[value] = row;
  if (rows.open) {
    rows.open = in.integer({});
    sizes.insert(rows.open);
  }
}

}  // namespace scriptlint::targets
