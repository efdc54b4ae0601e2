// Attributes, subscripts and operators of tensors, and of the numbers that are taken from them.

#include <algorithm>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/word_list.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

using Element = TensorFacts::Element;
using eval::Tensor;

/// The serial number from which on objects were made for a result, which is made last.
uint32_t serial_after(const Values& operands) {
  uint32_t latest = 0;
  for (Value operand : operands) latest = std::max(latest, operand->serial);
  return latest + 1;
}

Step step_on(Run& run, std::string_view name, const Values& operands, Step::Keeps keeps) {
  const Sources sources = sources_of(run, operands);
  const uint32_t first_serial = serial_after(operands);
  return {name, operands, sources, keeps, first_serial};
}

void record_operator(Run& run, Value left, Value right, Tensor& result) {
  const Step step = step_on(run, "operator", {left, right}, Step::Keeps::All);
  report_operands(run, step.operands);
  (&result == left ? record_change : record)(run, step, result);
}

bool is_whole_slice(Value index) {
  const auto* const slice = eval::opaque_as<eval::Slice>(index);
  return slice && eval::is_absent(slice->lower) && eval::is_absent(slice->upper) &&
         eval::is_absent(slice->step);
}

/// Infinite unless all its sizes are constants.
double most_elements(const Run& run, const Tensor& tensor) {
  if (!tensor.contents.shape) return INFINITY;
  double count = 1;
  for (Value size : *tensor.contents.shape) {
    if (symbol_of(run, size) || !eval::number_of(size)) return INFINITY;
    count *= *eval::number_of(size);
  }
  return count > 1 ? count : INFINITY;
}

void record_item(Run& run, Tensor& tensor, Value index, Tensor& result) {
  const auto* const tuple = index->as<eval::Tuple>();
  const Values parts = tuple ? Values(tuple->items) : Values{index};
  const bool keeps_first = !parts.empty() && is_whole_slice(parts.front());
  const Step step = step_on(run, "item", leaves_of({&tensor, index}),
                            keeps_first ? Step::Keeps::First : Step::Keeps::None);
  report_operands(run, step.operands);
  record(run, step, result);
  result.contents.base = &tensor;
  for (Value part : parts) {
    const Values leaves = leaves_of({part});
    const auto found = std::ranges::find_if(leaves, &eval::Object::is<Tensor>);
    if (found == leaves.end()) continue;
    const Tensor& selector = *(*found)->as<Tensor>();
    const bool is_bound = eval::opaque_as<eval::Slice>(part) != nullptr;
    const bool is_mask = !is_bound && eval::is_mask(selector.contents);
    if (!is_bound) result.contents.base = nullptr;
    if (part == &selector || is_bound) run.policy->on_index(selector, !is_bound);
    if (is_mask) {
      mark_selection(run, step, result, sources_of(run, selector), part == parts.front(),
                     most_elements(run, selector));
    } else if (is_bound || selector.contents.element != Element::Int) {
      // Its length may hang on contents, though we cannot tell how.
      Sources sources = sources_of(run, selector);
      if (sources.has(~(Sources::Generated | Sources::Literal))) sources = {Sources::Unseen};
      mark_selection(run, step, result, sources, false);
    }
  }
}

/// A size of a tensor, as the tracer gives it to Python.
Value size_for_python(Run& run, Value size, std::optional<Symbol> symbol) {
  if (!symbol && run.manner.sizes_are_tensors) symbol = Symbol{.kind = Symbol::Kind::FixedSize};
  if (symbol && !symbol_of(run, size) && size->is<eval::Int>()) {
    size = eval::shallow_copy(run.in, *size->as<eval::Int>());
    run.symbols.add(size, *symbol);
  }
  if (eval::is_open(*size)) run.sizes.insert(size);
  return size;
}

Value shape_for_python(Run& run, Tensor& tensor, Value shape) {
  auto* const tuple = shape->as<eval::Tuple>();
  if (tuple == nullptr) return shape;
  if (!tuple->is_complete) run.shapes[shape] = &tensor;
  for (Value& size : tuple->items)
    size = size_for_python(run, size, tuple->is_complete ? std::nullopt : size_of(run, tensor, -1));
  return shape;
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

std::optional<bool> compare_sizes(const Run& run, ast::CompareOp op, Value left, Value right) {
  using enum ast::CompareOp;
  const Symbol* const first = symbol_of(run, left);
  const Symbol* const second = symbol_of(run, right);
  if (run.manner.sizes_are_tensors) return std::nullopt;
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

Value compare_tensors(Run& run, ast::CompareOp op, Value left, Value right, Tensor& result) {
  Value other = left->is<Tensor>() ? right : left;
  if (eval::contents_of(other) || eval::is_number(other) || other->assumption) {
    record_operator(run, left, right, result);
    return &result;
  }
  if (other->is<eval::Unknown>()) return doubt_if_unknown(run, other);
  // A tensor equals no str or list. But what we only took for a tensor may be one.
  const Sources sources = sources_of(run, {other == left ? right : left});
  if (sources.has(Sources::Input) || !sources.has(Sources::GuessedInput))
    return run.in.boolean(op == ast::CompareOp::NotEq);
  return doubt_if_unknown(run, run.in.unknown("the type of what is compared here is not known"));
}

/// A tracer's algebra settles many a test between symbols, or of what is computed from a size.
bool may_be_settled(const Run& run, Value left, Value right) {
  const Symbol* const first = symbol_of(run, left);
  const Symbol* const second = symbol_of(run, right);
  if (first && second) {
    return std::max(first->kind, second->kind) != Symbol::Kind::Contents ||
           first->computation == second->computation;
  }
  const Symbol* const only = first ? first : second;
  return only == nullptr || (only->kind == Symbol::Kind::SelectionSize && !only->bounds);
}

}  // namespace

Value Run::attribute(Value object, std::string_view name, Value result) {
  policy->on_attribute(object, name);
  if (const eval::Instance* module = eval::as_module(object)) note_read(*this, *module, name);
  auto* const cls =
      object->is<eval::Instance>() ? object->as<eval::Instance>()->cls : object->as<eval::Class>();
  if (cls && name == "apply" && cls->derives_from("torch.autograd.Function")) {
    return eval::bind_method(in, eval::handler_value(in, "torch.autograd.Function.apply"), cls);
  }
  auto* const tensor = object->as<Tensor>();
  if (tensor == nullptr || result->is<eval::Unknown>()) return doubt_if_unknown(*this, result);
  confirm_tensor(*this, *tensor);
  if (name == "shape") return shape_for_python(*this, *tensor, result);
  if (auto* view = result->as<Tensor>(); view && view->serial > tensor->serial) {
    const bool is_raw = name == "data";
    record(*this, step_on(*this, name, {tensor}, is_raw ? Step::Keeps::All : Step::Keeps::None),
           *view);
    view->contents.base = tensor;
    if (is_raw) view->contents.raw_alias = in.here;
  }
  return result;
}

Value Run::as_tensor(Value number) {
  if (!manner.sizes_are_tensors || !symbol_of(*this, number)) return nullptr;
  Tensor* const tensor = in.tensor(eval::contents_from(in, number));
  record(*this, {"size", {number}, sources_of(*this, Values{number})}, *tensor);
  return tensor;
}

Value Run::item(Value object, Value index, Value result) {
  if (auto* tensor = object->as<Tensor>()) {
    if (result->is<Tensor>()) record_item(*this, *tensor, index, *result->as<Tensor>());
    return result;
  }
  if (Value tensor = shapes.get(object); tensor && eval::int_of(index)) {
    symbols.erase(result);
    return size_for_python(*this, result,
                           size_of(*this, *tensor->as<Tensor>(), eval::int_of(index).value_or(0)));
  }
  // A dict takes a tensor by its identity.
  const bool is_builtin = eval::items_of(*object) || eval::as_module(object) ||
                          (object->is<eval::Dict>() && !index->is<Tensor>());
  for (Value part : is_builtin ? leaves_of({index}) : Values{}) {
    const std::optional<Symbol> symbol = symbol_in(*this, part);
    if (!symbol) continue;
    report_read(*this, *symbol, Demand::Index, part->is<Tensor>());
    if (result->serial > index->serial) symbols.erase(result);
  }
  return doubt_if_unknown(*this, result);
}

void Run::storing_item(Value object, Value index, Value value) {
  auto* const tensor = object->as<Tensor>();
  if (tensor == nullptr) {
    has_changed_state |= object->serial < first_serial;
    return;
  }
  const Step step = step_on(*this, "store", leaves_of({object, index, value}), Step::Keeps::All);
  report_operands(*this, step.operands);
  for (Value part : leaves_of({index})) {
    if (part->is<Tensor>()) policy->on_index(*part->as<Tensor>(), false);
  }
  record_change(*this, step, *tensor);
}

Value Run::operated(Value left, Value right, Value result) {
  if (result->is<Tensor>() && (left->is<Tensor>() || right->is<Tensor>())) {
    record_operator(*this, left, right, *result->as<Tensor>());
  } else if (left->is<eval::Str>()) {
    for (Value field : leaves_of({right})) {
      if (const auto symbol = symbol_in(*this, field))
        report_read(*this, *symbol, Demand::Inspection, field->is<Tensor>());
    }
  } else if (eval::items_of(*result)) {
    if (const Symbol* count = symbol_of(*this, eval::is_number(left) ? left : right))
      report_read(*this, *count, Demand::LoopCount);
    if (result == left) note_container_change(*this, left);
  } else if (result != left && result != right && !symbol_of(*this, result)) {
    derived({left, right}, result);
  }
  return doubt_if_unknown(*this, result);
}

Value Run::compared(ast::CompareOp op, Value left, Value right, Value result) {
  using enum ast::CompareOp;
  if (op == Is || op == IsNot) return result;
  if (result->is<Tensor>()) return compare_tensors(*this, op, left, right, *result->as<Tensor>());
  const bool is_search = op == In || op == NotIn;
  if (is_search && (left->is<Tensor>() || right->is<Tensor>()) && !right->is<eval::Dict>()) {
    if (const auto symbol = symbol_in(*this, left->is<Tensor>() ? left : right))
      report_read(*this, *symbol, Demand::Inspection, true);
    return result;
  }
  if (symbols.empty() || result == left || result == right) return result;
  if (const auto known = is_search ? std::nullopt : compare_sizes(*this, op, left, right))
    return in.boolean(known);
  if (!eval::is_open(*result) && !manner.sizes_are_tensors) return result;
  // Sequences are compared item by item.
  symbols.erase(result);
  for (Value operand : leaves_of({left, right})) derived({result, operand}, result);
  Symbol* const found = symbols.find(result);
  if (found && (is_search || may_be_settled(*this, left, right))) found->is_certain = false;
  return result;
}

void Run::derived(std::initializer_list<Value> operands, Value result) {
  if (auto* tensor = result->as<Tensor>()) {
    // It stands for an item of a collection, and the last operand is a sample of those.
    Value sample = *std::prev(operands.end());
    if (sample->is<Tensor>())
      record(*this, step_on(*this, "item", {sample}, Step::Keeps::All), *tensor);
    return;
  }
  if (!eval::is_number(result)) return;
  const auto strength = [](const Symbol& each) { return std::pair(each.is_certain, each.kind); };
  const Symbol* strongest = nullptr;
  for (Value operand : operands) {
    const Symbol* const symbol = symbol_of(*this, operand);
    if (symbol == nullptr) continue;
    const bool is_stronger = strongest == nullptr ||
                             (manner.sizes_are_tensors ? symbol->kind > strongest->kind
                                                       : strength(*symbol) > strength(*strongest));
    if (is_stronger) strongest = symbol;
  }
  if (strongest == nullptr) return;
  Symbol symbol = *strongest;
  symbol.bounds.reset();
  if (result->is<eval::Bool>()) symbol.element = Element::Bool;
  if (result->is<eval::Float>() && symbol.element != Element::Unknown)
    symbol.element = Element::Float;
  symbols.set(result, symbol);
}

void Run::iterated(Value tensor, eval::Items& rows) {
  if (const auto size = size_of(*this, *tensor->as<Tensor>(), 0))
    report_read(*this, *size, Demand::LoopCount);
  Step step = step_on(*this, "row", {tensor}, Step::Keeps::None);
  step.first_serial = in.next_serial();
  for (Value row : rows.values) {
    record(*this, step, *row->as<Tensor>());
    eval::contents_of(row)->base = tensor;
  }
  if (rows.open) {
    rows.open = in.integer({});
    sizes.insert(rows.open);
  }
}

}  // namespace scriptlint::tracing
