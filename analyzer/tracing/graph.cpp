// How an operator passes on what its operands' contents and sizes hang on.

#include <algorithm>
#include <array>
#include <cmath>

#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

using eval::mix;
using eval::Tensor;

void add_leaves(Value value, int depth, Values& leaves) {
  const auto add_all = [&](std::span<const Value> parts) {
    for (Value part : parts) add_leaves(part, depth + 1, leaves);
  };
  if (depth > 3) return;
  if (const std::vector<Value>* items = eval::items_of(*value)) {
    add_all(*items);
  } else if (const auto* slice = eval::opaque_as<eval::Slice>(value)) {
    add_all(std::array{slice->lower, slice->upper, slice->step});
  } else if (const auto* iterator = eval::opaque_as<eval::Iterator>(value)) {
    add_all(iterator->items.values);
  } else {
    leaves.push_back(value);
  }
}

/// Each of its sizes, or what stands for them. Some may be null.
Values sizes_in(const Tensor& tensor) {
  const TensorFacts& facts = tensor.contents;
  return facts.shape ? Values(*facts.shape) : Values{facts.first_size, facts.other_size};
}

/// The strongest symbol among the sizes that go into a step, but not into its result as they are.
const Symbol* spent_size(const Run& run, const Step& step, const Tensor& result) {
  const Values kept = sizes_in(result);
  const Symbol* strongest = nullptr;
  const auto consider = [&](Value size) {
    const Symbol* const symbol = symbol_of(run, size);
    if (symbol && symbol->kind > (strongest ? strongest->kind : Symbol::Kind::FixedSize) &&
        std::ranges::find(kept, size) == kept.end()) {
      strongest = symbol;
    }
  };
  for (Value operand : step.operands) {
    if (const auto* tensor = operand->as<Tensor>()) {
      std::ranges::for_each(sizes_in(*tensor), consider);
    } else if (step.keeps != Step::Keeps::All) {
      consider(operand);
    }
  }
  return strongest;
}

bool is_made_by(const Step& step, Value size) {
  return size->serial >= step.first_serial && eval::int_of(size) != 1;
}

void pass_sizes(Run& run, const Step& step, Tensor& result) {
  TensorFacts& facts = result.contents;
  const auto first = std::ranges::find_if(step.operands, &eval::Object::is<Tensor>);
  if (!facts.shape && step.keeps != Step::Keeps::None && first != step.operands.end()) {
    const Values sizes = sizes_in(*(*first)->as<Tensor>());
    if (!sizes.empty() && symbol_of(run, sizes.front())) facts.first_size = sizes.front();
  }
  const Symbol* const spent = spent_size(run, step, result);
  if (spent == nullptr) return;
  const Symbol symbol = widened(*spent);
  if (!facts.shape) {
    facts.other_size = make_symbol(run, symbol);
    return;
  }
  for (Value size : *facts.shape) {
    if (is_made_by(step, size)) run.symbols.add(size, symbol);
  }
}

uint64_t graph_of(const Run& run, const Step& step) {
  uint64_t graph = eval::fingerprint_of(step.name);
  for (Value operand : step.operands) graph = mix(graph, graph_of(run, operand));
  return graph;
}

bool is_in_tried_arm(const Run& run, const Tensor& tensor) {
  const eval::Checkpoint* const checkpoint = run.in.checkpoint;
  return checkpoint && checkpoint->forbids_changes() && checkpoint->covers(tensor.serial);
}

}  // namespace

Values leaves_of(std::span<const Value> values) {
  Values leaves;
  for (Value value : values) add_leaves(value, 0, leaves);
  return leaves;
}

Values leaves_of(const eval::Arguments& arguments) {
  Values leaves;
  for (const eval::Argument& argument : arguments.positional) add_leaves(argument.value, 0, leaves);
  for (const eval::Argument& argument : arguments.keywords) add_leaves(argument.value, 0, leaves);
  return leaves;
}

Sources sources_of(const Run& run, const Tensor& tensor) {
  Sources sources = tensor.contents.sources;
  if (tensor.is_parameter) sources.add({Sources::Weights});
  if (sources != Sources{}) return sources;
  return {tensor.serial < run.first_serial ? Sources::Stored : Sources::Unseen};
}

Sources sources_of(Run& run, const Values& operands) {
  run.in.spend(operands.size());
  Sources sources;
  for (Value operand : operands) {
    if (const Symbol* symbol = symbol_of(run, operand)) {
      if (symbol->kind == Symbol::Kind::FixedSize) continue;
      if (!symbol->hangs_on_contents()) {
        sources.add({Sources::Size});
      } else {
        sources.add(symbol->is_certain ? symbol->sources : Sources{Sources::Unseen});
      }
    } else if (const auto* tensor = operand->as<Tensor>()) {
      sources.add(sources_of(run, *tensor));
    } else if (doubt_if_unknown(run, operand)->is<eval::Unknown>()) {
      sources.add({Sources::Unseen});
    }
  }
  return sources;
}

uint64_t graph_of(const Run& run, Value value) {
  // What was there before is an attribute or a constant, whatever it holds.
  if (value->is<Tensor>()) return value->serial < run.first_serial ? 0 : value->fingerprint;
  if (symbol_of(run, value) && value->serial >= run.first_serial) return 1;
  return eval::is_number(value) && !eval::is_open(*value) ? eval::fingerprint_of(value) : 2;
}

std::optional<Symbol> size_of(const Run& run, const Tensor& tensor, int64_t axis) {
  const TensorFacts& facts = tensor.contents;
  Value size = axis == 0 && facts.first_size ? facts.first_size : facts.other_size;
  if (facts.shape) {
    if (axis < 0) axis += std::ssize(*facts.shape);
    size = axis >= 0 && axis < std::ssize(*facts.shape) ? (*facts.shape)[axis] : nullptr;
  } else if (const Symbol* first = symbol_of(run, facts.first_size); first && !size && axis < 0) {
    return widened(*first);
  }
  const Symbol* const symbol = symbol_of(run, size);
  return symbol ? std::optional(*symbol) : std::nullopt;
}

bool takes_unknown_size(const Run& run, const eval::Operation& operation) {
  if (run.symbols.empty() || !operation.traits->gives_tensor) return false;
  const Symbol* first = nullptr;
  for (Value operand : leaves_of(operation.arguments)) {
    const auto* const tensor = operand->as<Tensor>();
    const Values sizes = tensor ? sizes_in(*tensor) : Values{operand};
    const Symbol* const size = sizes.empty() ? nullptr : symbol_of(run, sizes.front());
    if (size == nullptr || !size->is_certain || !size->hangs_on_contents()) continue;
    // A loss also asks whether the sizes of its two operands are the same.
    const bool is_compared = first && first->origin != size->origin && tensor &&
                             operation.traits->shape == torch::Traits::Shape::Reduced;
    if (!operation.traits->takes_any_size || is_compared) return true;
    first = size;
  }
  return false;
}

void report_operands(Run& run, const Values& operands) {
  for (Value operand : operands) {
    if (auto* tensor = operand->as<Tensor>()) run.policy->on_operand(*tensor);
  }
}

void record(Run& run, const Step& step, Tensor& result) {
  TensorFacts& facts = result.contents;
  facts.sources = step.sources == Sources{} ? Sources{Sources::Generated} : step.sources;
  facts.first_size = facts.other_size = facts.base = nullptr;
  facts.raw_alias = {};
  result.fingerprint = graph_of(run, step);
  if (!run.symbols.empty()) pass_sizes(run, step, result);
  run.policy->on_result(result);
}

void record_change(Run& run, const Step& step, Tensor& target) {
  const uint64_t graph = graph_of(run, step);
  bool is_seen = step.name != "data";
  for (Tensor* tensor = &target; tensor;) {
    is_seen &= !tensor->contents.raw_alias;
    Sources sources = sources_of(run, *tensor);
    sources.add(step.sources);
    if (sources != sources_of(run, *tensor))
      eval::modify(run.in, *tensor).contents.sources = sources;
    eval::forget_numbers(run.in, tensor);
    if (tensor->serial >= run.first_serial && !is_in_tried_arm(run, *tensor))
      tensor->fingerprint = mix(tensor->fingerprint, graph);
    if (tensor->serial < run.first_serial && is_seen) run.effects = mix(run.effects, graph);
    tensor = tensor->contents.base ? tensor->contents.base->as<Tensor>() : nullptr;
  }
}

void mark_selection(Run& run, const Step& step, Tensor& result, Sources selector,
                    bool is_first_axis, double most) {
  const Symbol size{.kind = Symbol::Kind::SelectionSize,
                    .origin = run.in.here,
                    .sources = selector,
                    .bounds = {{0, most}}};
  TensorFacts& facts = result.contents;
  if (!facts.shape) {
    (is_first_axis ? facts.first_size : facts.other_size) =
        make_symbol(run, is_first_axis ? size : widened(size));
    return;
  }
  const auto is_selected = [&](Value each) {
    return is_made_by(step, each) && eval::is_open(*each);
  };
  const bool is_sole = std::ranges::count_if(*facts.shape, is_selected) == 1;
  for (Value each : *facts.shape) {
    const bool is_first = is_first_axis && each == facts.shape->front();
    if (is_selected(each)) run.symbols.set(each, is_sole || is_first ? size : widened(size));
  }
}

void confirm_tensor(Run& run, Tensor& tensor) {
  Sources& sources = tensor.contents.sources;
  if (sources.has(Sources::GuessedInput) && !is_in_tried_arm(run, tensor))
    sources.add({Sources::Input});
}

Value Run::joined(Value first, Value second) {
  auto* const one = first->as<Tensor>();
  auto* const other = second->as<Tensor>();
  if (one == nullptr || other == nullptr || one->contents.raw_alias != other->contents.raw_alias)
    return nullptr;
  const TensorFacts& left = one->contents;
  const TensorFacts& right = other->contents;
  Step step{"either", {first, second}, sources_of(*this, *one), {}, in.next_serial()};
  const Sources more = sources_of(*this, *other);
  const bool is_of_input = step.sources.has(Sources::Input) && more.has(Sources::Input);
  const bool may_be_constant = first->serial < first_serial || second->serial < first_serial;
  if ((step.sources != more && !is_of_input) || (may_be_constant && !is_of_input)) return nullptr;
  step.sources.add(more);

  TensorFacts facts{left.element == right.element ? left.element : TensorFacts::Element::Unknown};
  if (left.shape && right.shape) {
    // Later code is likely to tell them apart again, by a test that we could then not follow.
    if (!std::ranges::equal(*left.shape, *right.shape, [](Value a, Value b) {
          return a == b || (eval::int_of(a) && eval::int_of(a) == eval::int_of(b));
        })) {
      return nullptr;
    }
    facts.shape = left.shape;
  }
  if (left.first_size && left.first_size == right.first_size) step.keeps = Step::Keeps::First;
  Tensor* const either = in.tensor(std::move(facts));
  record(*this, step, *either);
  either->contents.raw_alias = left.raw_alias;
  return either;
}

}  // namespace scriptlint::tracing
