// Binds a call to torch's parameters, and gives its result by a rule, a law or its signature.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensors/shapes.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

using namespace shapes;
using torch::Traits;

constexpr std::string_view method_prefix = "torch.Tensor.";

/// Python takes these keywords for the parameter that a schema calls otherwise.
std::string_view schema_name(std::string_view keyword) {
  if (keyword == "axis") return "dim";
  return keyword == "keepdims" ? "keepdim" : keyword;
}

/// The keyword argument for a parameter, or the end.
template <class Keywords>
auto keyword_for(Keywords& keywords, const Parameter& parameter) {
  return std::ranges::find_if(keywords, [&](const Argument& keyword) {
    return schema_name(keyword.name) == parameter.name ||
           (keyword.name == "input" && parameter.name == "self");
  });
}

/// Whether Python could pass this value for a parameter of this type. It errs towards yes.
bool may_pass(Value value, const Type& type) {
  if (value->is<Unknown>()) return true;
  if (type.is(TypeKind::Tensor)) return value->is<Tensor>();
  if (type.is(TypeKind::Bool) && value->is<Int>()) return false;
  return !value->is<Tensor>() || type.contains(TypeKind::Tensor) || type.is(TypeKind::Scalar);
}

/// Python lacks the overloads that the compiler adds for numbers and lists.
bool is_for_tensors(const Signature& signature) {
  return signature.result.contains(TypeKind::Tensor) ||
         std::ranges::any_of(signature.parameters, [](const Parameter& parameter) {
           return parameter.type.is(TypeKind::Tensor);
         });
}

bool may_fit(const Signature& signature, const Arguments& arguments) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const bool takes_rest = std::ranges::any_of(
      parameters, [](const Parameter& parameter) { return parameter.type.is(TypeKind::List); });
  if (arguments.size() > parameters.size() && !takes_rest && !signature.is_variadic) return false;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    const bool is_positional = index < arguments.size();
    if (parameter.keyword_only && is_positional && !takes_rest) return false;
    const auto keyword = keyword_for(arguments.keywords, parameter);
    Value value = keyword == arguments.keywords.end() ? nullptr : keyword->value;
    if (is_positional && !parameter.keyword_only) value = arguments[index];
    if (value ? !may_pass(value, parameter.type) : !parameter.has_default && !arguments.open_spread)
      return false;
  }
  return is_for_tensors(signature) &&
         std::ranges::all_of(arguments.keywords, [&](const Argument& keyword) {
           return schema_name(keyword.name) != "dim" ||
                  std::ranges::count(parameters, "dim", &Parameter::name) > 0;
         });
}

void put_in_order(Arguments& arguments, const Signature* signature) {
  static const std::vector<Parameter> only_input{{.name = "self"}};
  const std::vector<Parameter>& parameters = signature ? signature->parameters : only_input;
  while (arguments.size() < parameters.size() && !parameters[arguments.size()].keyword_only) {
    const auto keyword = keyword_for(arguments.keywords, parameters[arguments.size()]);
    if (keyword == arguments.keywords.end()) break;
    arguments.positional.push_back({keyword->value, keyword->span, {}});
    arguments.keywords.erase(keyword);
  }
  for (Argument& keyword : arguments.keywords) keyword.name = schema_name(keyword.name);
}

std::string form_of(const Arguments& arguments) {
  std::string form;
  for (const Argument& argument : arguments.positional) {
    const std::vector<Value>* const items = items_of(*argument.value);
    const bool is_list = items && !items->empty() && items->front()->is<Tensor>();
    // What we cannot see is more likely a tensor than not, when it comes first.
    const bool is_tensor =
        argument.value->is<Tensor>() || (form.empty() && argument.value->is<Unknown>());
    form += is_tensor ? 'T' : (is_list ? 'L' : '.');
  }
  return form;
}

void bind(Operation& operation) {
  const std::span<const Signature> signatures = operation.callee->signatures;
  static constexpr Traits unprobed;
  const auto fitting = std::ranges::find_if(
      signatures, [&](const Signature& each) { return may_fit(each, operation.arguments); });
  if (fitting != signatures.end()) operation.signature = &*fitting;
  if (!operation.arguments.keywords.empty()) put_in_order(operation.arguments, operation.signature);
  operation.traits = &unprobed;
  const std::string form = form_of(operation.arguments);
  for (const auto& [start, traits] : *operation.callee->forms) {
    if (form.starts_with(start)) operation.traits = &traits;
  }
  operation.is_probed = operation.traits != &unprobed;
}

const Rules& rules() {
  static const Rules all = [] {
    Rules filled;
    add_views(filled);
    add_layers(filled);
    return filled;
  }();
  return all;
}

Operator operator_named(Interpreter& in, const External& callee) {
  Operator found{callee.name};
  const torch::Symbol* const symbol = callee.symbol;
  if (callee.name.starts_with(method_prefix)) {
    found.name = "aten::" + callee.name.substr(method_prefix.size());
  } else if (symbol && symbol->kind == torch::Symbol::Kind::Operator) {
    found.name = symbol->operator_name;
  }
  const bool is_function = symbol && symbol->kind == torch::Symbol::Kind::Function;
  found.signatures = is_function ? symbol->function.signatures : in.release().overloads(found.name);
  return found;
}

Operator operator_named(Interpreter& /*in*/, const torch::Layer& layer) {
  Operator found{layer.name};
  for (const std::string& base : layer.bases) {
    if (!rules().by_name.contains(found.name) && rules().by_name.contains(base)) found.name = base;
  }
  if (const torch::Function* forward = layer.method("forward"))
    found.signatures = forward->signatures;
  return found;
}

template <class Callee>
const Operator* operator_of(Interpreter& in, const Callee& callee) {
  std::shared_ptr<const Operator>& known = in.libraries().operators[&callee];
  if (!known) {
    Operator found = operator_named(in, callee);
    found.forms = &torch::forms_of(callee.name);
    found.rule = rules().by_name.get(found.name);
    known = std::make_shared<const Operator>(std::move(found));
  }
  return known.get();
}

/// Each tensor among the arguments, or in a list among them. With `takes_numbers`, those too.
Values operands_of(const Operation& operation, bool takes_numbers = false) {
  Values operands;
  for (const auto* given : {&operation.arguments.positional, &operation.arguments.keywords}) {
    for (const Argument& argument : *given) {
      const std::vector<Value>* const items = items_of(*argument.value);
      for (Value value : items ? std::span(*items) : std::span(&argument.value, 1)) {
        const bool is_operand = takes_numbers && argument.name.empty() && is_number(value);
        const bool may_be_one = value->is<Unknown>() && argument.name.empty();
        if (contents_of(value) || is_operand || may_be_one) operands.push_back(value);
      }
    }
  }
  return operands;
}

std::optional<Shape> reduced_shape(Interpreter& in, const Operation& operation, Value dims,
                                   Value keep) {
  const bool keeps = known_flag(in, keep);
  if (dims == nullptr && !keeps) return Shape{};
  if (!has_shape(operation.input())) return std::nullopt;
  const Shape& old = shape_of(operation.input());
  std::vector<bool> is_reduced(old.size(), dims == nullptr);
  if (dims && !old.empty()) {
    const std::vector<Value> axes = sequence_of(dims) ? *sequence_of(dims) : std::vector{dims};
    if (axes.empty()) throw NoShape{};
    for (Value axis : axes) is_reduced[axis_in(known_int(axis), old.size())] = true;
  }
  Shape shape;
  for (size_t axis = 0; axis < old.size(); ++axis) {
    if (keeps || !is_reduced[axis]) shape.push_back(is_reduced[axis] ? in.integer(1) : old[axis]);
  }
  return shape;
}

std::optional<Shape> shape_by_law(Interpreter& in, const Operation& operation) {
  const Arguments& arguments = operation.arguments;
  if (arguments.open_spread) return std::nullopt;
  if (operation.callee->name == "torch.norm" || operation.callee->name == "aten::norm") {
    return reduced_shape(in, operation, operation.argument(2, "dim"),
                         operation.argument(3, "keepdim"));
  }
  switch (operation.traits->shape) {
    case Traits::Shape::Same:
      // A tensor that is given by keyword was not probed, and may be broadcast.
      if (std::ranges::none_of(arguments.keywords, &Object::is<Tensor>, &Argument::value) ||
          operation.layer || operation.callee->name == operation.name) {
        return operation.input() ? operation.input()->contents.shape : std::nullopt;
      }
      return std::nullopt;
    case Traits::Shape::Broadcast: {
      TensorFacts all{.shape = Shape{}};
      for (Value operand : operands_of(operation)) {
        if (!has_shape(operand)) return std::nullopt;
        all.shape = broadcast_shape(all, *contents_of(operand));
      }
      return std::move(all.shape);
    }
    case Traits::Shape::Reduced:
      if (Value mode = operation.argument("reduction")) {
        if (!text_of(mode) || *text_of(mode) == "none") return std::nullopt;
      }
      if (operation.argument("reduce") || (!operation.signature && arguments.size() > 1))
        return std::nullopt;
      return reduced_shape(in, operation, operation.argument("dim"), operation.argument("keepdim"));
    case Traits::Shape::Sized: {
      Shape shape = listed(operation, operation.input() ? 1 : 0, "size");
      // As in `hann_window(400, True)`.
      if (shape.size() > 1 && shape.back()->is<Bool>()) shape.pop_back();
      for (Value& size : shape) size = Size(in, size).value();
      return shape;
    }
    default:
      return std::nullopt;
  }
}

torch::ElementType element_by_law(Interpreter& in, const Operation& operation) {
  using Element = TensorFacts::Element;
  const Traits::Element law = operation.traits->element;
  if (law == Traits::Element::Bool) return {Element::Bool};
  if (law == Traits::Element::Int) return {Element::Int};
  if (law == Traits::Element::Float) return {Element::Float};
  const Values operands = operands_of(operation, law == Traits::Element::Widest);
  if (law == Traits::Element::Unknown || operands.empty()) return {};
  const auto type_of = [&](Value operand) -> torch::ElementType {
    const TensorFacts* const facts = contents_of(operand);
    if (facts) return {facts->element, facts->element_bytes};
    return {contents_from(in, operand).element};
  };
  torch::ElementType type = type_of(law == Traits::Element::Last ? operands.back() : operands[0]);
  if (law == Traits::Element::Counted) return {widest(type.element, Element::Int)};
  if (law == Traits::Element::First || law == Traits::Element::Last) return type;
  for (Value operand : operands) type.element = widest(type.element, type_of(operand).element);
  return {type.element};
}

TensorFacts facts_by_laws(Interpreter& in, const Operation& operation) {
  const torch::ElementType type = element_by_law(in, operation);
  TensorFacts facts{.element = type.element, .element_bytes = type.bytes};
  try {
    facts.shape = shape_by_law(in, operation);
  } catch (const NoShape&) {
  }
  if (!facts.shape) return facts;
  const bool is_plain_copy =
      operation.traits->is_copy && operation.arguments.size() == 1 && !operation.layer;
  if (is_plain_copy && operation.input()) facts.numbers = operation.input()->contents.numbers;
  return facts;
}

/// The result on which the fitting overloads agree, or null.
Value result_by_signature(Interpreter& in, const Operation& operation) {
  const Signature* const first = operation.signature;
  if (operation.traits->gives_tensor) return in.tensor();
  if (first == nullptr) return nullptr;
  for (const Signature& other : in.release().overloads(operation.callee->name)) {
    if (other.result != first->result && may_fit(other, operation.arguments)) return nullptr;
  }
  return result_of(in, {first, 1});
}

/// Gives the tensors of a result, or of its pair of values and indices, these facts.
Value with_facts(Value result, const TensorFacts& facts, bool has_indices) {
  const std::vector<Value>* const parts = result ? items_of(*result) : nullptr;
  if (result && result->is<Tensor>()) *contents_of(result) = facts;
  for (size_t index = 0; parts && index < parts->size(); ++index) {
    TensorFacts* const part = contents_of((*parts)[index]);
    if (part == nullptr || (index > 0 && !has_indices)) continue;
    *part = index == 0 ? facts : TensorFacts{TensorFacts::Element::Int, facts.shape};
  }
  return result;
}

Value result_by_rule(Interpreter& in, const Operation& operation) {
  const Rule& rule = operation.callee->rule;
  const bool lacks_shape = operation.input() && !operation.input()->contents.shape;
  if (rule.apply == nullptr || (rule.needs_shape && lacks_shape)) return nullptr;
  try {
    return rule.apply(in, operation);
  } catch (const NoShape&) {
    return nullptr;
  }
}

Value change_in_place(Interpreter& in, const Operation& operation) {
  Tensor* const tensor = operation.input();
  if (tensor == nullptr) return operation.arguments[0];
  forget_numbers(in, tensor);
  if (!operation.traits->resizes && operation.is_probed) return tensor;
  if (Value changed = result_by_rule(in, operation)) {
    modify(in, *tensor).contents.shape = contents_of(changed)->shape;
  } else if (operation.traits->resizes) {
    forget_shape(in, *tensor);
  }
  return tensor;
}

Value new_result(Interpreter& in, const Operation& operation) {
  Value result = result_by_rule(in, operation);
  Value wants_indices = operation.argument("return_indices");
  if (wants_indices && flag(in, wants_indices, false)) {
    const TensorFacts facts = result ? *contents_of(result) : TensorFacts{};
    return in.tuple({in.tensor(facts), in.tensor({TensorFacts::Element::Int, facts.shape})});
  }
  if (result && result->is<Tensor>() && operation.traits->gives_indices)
    return with_facts(result_by_signature(in, operation), *contents_of(result), true);
  // The few numbers that we keep are computed as NumPy's are.
  const std::string_view name = operation.callee->name;
  if (result == nullptr && name.starts_with("aten::"))
    result = array_function(in, name.substr(6), in.tensor(), operation.arguments);
  if (result) return result;
  return with_facts(result_by_signature(in, operation), facts_by_laws(in, operation),
                    operation.traits->gives_indices);
}

}  // namespace

Value Operation::argument(size_t position, std::string_view parameter) const {
  Value value = arguments.get(position, parameter);
  return is_absent(value) ? nullptr : value;
}

Value Operation::argument(std::string_view parameter) const {
  if (layer) {
    const Member* const member = layer->attributes.find(parameter);
    return member && !is_absent(member->value) ? member->value : nullptr;
  }
  size_t position = SIZE_MAX;
  for (size_t index = 0; signature && index < signature->parameters.size(); ++index) {
    const Parameter& each = signature->parameters[index];
    if (each.name == parameter && !each.keyword_only) position = index;
  }
  // Without a signature, we cannot tell whether a further argument is this one.
  return argument(position, parameter);
}

Tensor* Operation::input() const {
  return arguments.size() > 0 ? arguments[0]->as<Tensor>() : nullptr;
}

Operation operation_of(Interpreter& in, const External& callee, const Arguments& arguments) {
  Operation operation{callee.name, operator_of(in, callee), arguments};
  bind(operation);
  return operation;
}

Operation layer_operation(Interpreter& in, const torch::Layer& layer, const Arguments& arguments) {
  Operation operation{layer.name, operator_of(in, layer), arguments.without_first()};
  operation.layer = arguments[0]->as<Instance>();
  bind(operation);
  return operation;
}

Value operation_result(Interpreter& in, const Operation& operation) {
  // By torch's own convention, which serves for what the probes could not call.
  const bool is_named_in_place =
      !operation.is_probed && operation.name.ends_with('_') && !operation.name.ends_with("__");
  if ((operation.traits->is_in_place || is_named_in_place) && operation.arguments.size() > 0)
    return change_in_place(in, operation);
  Value result = new_result(in, operation);
  auto* const tensor = result ? result->as<Tensor>() : nullptr;
  if (tensor == nullptr) return result;
  // The probes cannot tell a copy from `detach`, which shares the memory.
  const torch::Traits& traits = *operation.traits;
  if (traits.is_view || traits.may_give_itself || traits.is_copy || !operation.is_probed)
    as_view_of(in, operation.arguments.get(0), tensor);
  TensorFacts& facts = tensor->contents;
  if (const auto type = element_type_of(operation.arguments.keyword("dtype"))) {
    if (type->element != facts.element && type->element != TensorFacts::Element::Float)
      facts.numbers.reset();
    facts.element = type->element;
    facts.element_bytes = type->bytes;
  }
  Value is_wanted = operation.arguments.keyword("requires_grad");
  facts.needs_gradient = is_wanted && known_truth(in, is_wanted) == true;
  // What gives back the very tensor leaves a parameter a parameter, which ours would not be.
  const bool is_recorded = traits.is_differentiable && !traits.may_give_itself;
  if (is_recorded && operation.input() && facts.element == TensorFacts::Element::Float)
    pass_gradient(in, operation.input(), facts);
  if (Value weight = operation.layer ? operation.argument("weight") : nullptr)
    pass_gradient(in, weight, facts);
  if (Value out = operation.arguments.keyword("out"); out && out->is<Tensor>()) {
    forget_numbers(in, out);
    forget_shape(in, *out->as<Tensor>());
  }
  return result;
}

Value layer_result(Interpreter& in, const torch::Layer& layer, const Arguments& arguments) {
  const Operation operation = layer_operation(in, layer, arguments);
  if (operation.layer == nullptr || operation.arguments.size() == 0) return nullptr;
  return layer.name == "torch.nn.Identity" ? operation.arguments[0]
                                           : operation_result(in, operation);
}

}  // namespace scriptlint::eval
