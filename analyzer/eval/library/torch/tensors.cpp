// Tensors, and the functions of torch, whose results we mostly take from their signatures.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensors/tensors.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/joined.h"

namespace scriptlint::eval {
namespace {

using Element = TensorFacts::Element;

Value value_of_result(Interpreter& in, const Type& result) {
  Value value = value_of_type(in, result);
  if (result.fields().empty()) return value;
  std::vector<Value> names;
  for (const std::string& field : result.fields()) names.push_back(in.string(field));
  Value cls = call(in, handler_value(in, "collections.namedtuple"),
                   {in.string_of(operator_result_class), in.list(names)});
  return call(in, cls, need_items(in, value));
}

/// `torch.Tensor(2, 3)` takes sizes, and `torch.Tensor([2, 3])` data.
Value legacy_tensor(Interpreter& in, torch::ElementType type, const Arguments& arguments) {
  TensorFacts facts;
  // A `torch.Size` gives sizes too, and we cannot tell one from a tuple.
  if (arguments.size() > 0 && !arguments[0]->is<Tuple>()) {
    const bool takes_sizes = arguments.size() > 1 || arguments[0]->is<Int>();
    facts =
        *contents_of(array_function(in, takes_sizes ? "empty" : "tensor", in.tensor(), arguments));
  }
  facts.element = type.element;
  facts.element_bytes = type.bytes;
  return array_like(in, in.tensor(), std::move(facts));
}

torch::ElementType type_of_elements(Value tensor) {
  return element_type_of(tensor).value_or(torch::ElementType{});
}

Value new_tensor(Interpreter& in, const Arguments& arguments) {
  Value dtype = arguments.keyword("dtype");
  const TensorFacts data = contents_from(in, arguments[1]);
  const torch::ElementType type = type_of_elements(is_absent(dtype) ? arguments[0] : dtype);
  return array_like(in, in.tensor(), {type.element, data.shape, data.numbers, type.bytes});
}

template <Element element, uint8_t bytes>
Value cast(Interpreter& in, const Arguments& arguments) {
  const TensorFacts old = contents_from(in, arguments[0]);
  return array_like(in, in.tensor(), {element, old.shape, old.numbers, bytes});
}

/// A new tensor that shares the memory of this one.
Tensor* alias_of(Interpreter& in, Value data) {
  if (data == nullptr || !data->is<Tensor>()) return in.tensor();
  const TensorFacts& old = data->as<Tensor>()->contents;
  Tensor* const alias = in.tensor({old.element, old.shape, old.numbers, old.element_bytes});
  as_view_of(in, data, alias);
  return alias;
}

template <bool is_parameter>
Value wrap(Interpreter& in, const Arguments& arguments) {
  Tensor* const tensor = alias_of(in, arguments.get(0, "data"));
  Value is_wanted = arguments.get(1, "requires_grad");
  tensor->is_parameter = is_parameter;
  if (is_wanted) set_tensor_attribute(in, *tensor, "requires_grad", is_wanted);
  return tensor;
}

Value require_gradient(Interpreter& in, const Arguments& arguments) {
  Value is_wanted = arguments.get(1, "requires_grad");
  set_tensor_attribute(in, need<Tensor>(arguments[0]), "requires_grad",
                       is_wanted ? is_wanted : in.boolean(true));
  return arguments[0];
}

Value detach_in_place(Interpreter& in, const Arguments& arguments) {
  set_tensor_attribute(in, need<Tensor>(arguments[0]), "requires_grad", in.boolean(false));
  return arguments[0];
}

Value make_buffer(Interpreter& in, const Arguments& arguments) {
  Tensor* const buffer = alias_of(in, arguments.get(0, "data"));
  buffer->is_buffer = true;
  return buffer;
}

Value meshgrid(Interpreter& in, const Arguments& arguments) {
  std::vector<Value> axes;
  for (const Argument& argument : arguments.positional) axes.push_back(argument.value);
  if (axes.size() == 1 && !axes[0]->is<Tensor>()) axes = need_items(in, axes[0]);
  Value indexing = arguments.keyword("indexing");
  std::optional<std::vector<Value>> shape;
  if (!arguments.open_spread && (is_absent(indexing) || text_of(indexing))) shape.emplace();
  for (Value axis : axes) {
    const std::optional<std::vector<Value>> own = contents_from(in, axis).shape;
    if (!own || own->size() != 1) shape.reset();
    if (shape) shape->push_back(own->front());
  }
  if (shape && shape->size() > 1 && !is_absent(indexing) && need_text(indexing) == "xy")
    std::swap((*shape)[0], (*shape)[1]);
  for (Value& axis : axes) axis = in.tensor({contents_from(in, axis).element, shape});
  return tuple_of(in, {std::move(axes), arguments.open_spread});
}

Value to_numpy(Interpreter& in, const Arguments& arguments) {
  auto* const array = in.make<Array>();
  array->contents = contents_from(in, arguments[0]);
  return as_view_of(in, arguments[0], array);
}

Value from_numpy(Interpreter& in, const Arguments& arguments) {
  return as_view_of(in, arguments[0], array_function(in, "from_numpy", in.tensor(), arguments));
}

Value n_tuple(Interpreter& in, Value value, Value count) {
  if (value->is<Unknown>()) {
    expect_kind(in, value, Kind::Int);
    throw NotKnown{value};
  }
  if (!is_number(value) && !value->is<None>()) return tuple_of(in, iterate(in, value));
  return binary(in, ast::BinaryOp::Mul, in.tuple({value}), count);
}

template <int64_t count>
Value fixed_tuple(Interpreter& in, const Arguments& arguments) {
  return n_tuple(in, arguments[0], in.integer(count));
}

Value tuple_maker(Interpreter& in, const Arguments& arguments) {
  return make_native(in, "function", [&in, count = arguments[0]](const Arguments& later) -> Value {
    return later[0]->is<Unknown>() ? later[0] : n_tuple(in, later[0], count);
  });
}

Value is_tensor(Interpreter& in, const Arguments& arguments) {
  if (arguments[0]->is<Unknown>()) throw NotKnown{arguments[0]};
  return in.boolean(arguments[0]->is<Tensor>());
}

Value reduction_number(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[0]);
  return in.integer(name == "none" ? 0 : (name == "sum" ? 2 : 1));
}

Value skip_validation(Interpreter& in, const Arguments& /*arguments*/) {
  in.libraries().may_skip_validation = true;
  return in.none();
}

Value device(Interpreter& in, const Arguments& /*arguments*/) { return in.opaque("torch.device"); }
Value dtype(Interpreter& in, const Arguments& arguments) {
  auto* const result = in.make<DataType>();
  result->type =
      arguments.size() > 0 ? type_of_elements(arguments[0]) : torch::ElementType{Element::Float};
  return result;
}
/// The probed laws give no shape to a sparse tensor.
Value layout(Interpreter& in, const Arguments& arguments) {
  return contents_from(in, arguments[0]).shape ? library_value(in, "torch.strided")
                                               : in.opaque("torch.layout");
}
Value is_floating_point(Interpreter& in, const Arguments& arguments) {
  const Element element = type_of_elements(arguments[0]).element;
  if (element == Element::Unknown) throw NotKnown{arguments[0]};
  return in.boolean(element == Element::Float);
}

Value broadcast_shapes(Interpreter& in, const Arguments& arguments) {
  Value all = in.tensor({Element::Float, std::vector<Value>{}});
  for (const Argument& shape : arguments.positional) {
    Value each = array_function(in, "empty", in.tensor(), {{shape}});
    all = array_arithmetic(in, ast::BinaryOp::Add, all, each);
  }
  return get_attribute(in, arguments.open_spread ? in.tensor() : all, "shape");
}

Value plain_tensor(Interpreter& in, const Arguments& /*arguments*/) { return in.tensor(); }

/// The same answer wherever it is asked, so that it makes one choice.
Value machine_fact(Interpreter& in, const Arguments& /*arguments*/) {
  return derived(in, Kind::Bool, "has a GPU", {in.none()});
}

}  // namespace

Value value_of_type(Interpreter& in, const Type& type) {
  std::vector<Value> parts;
  for (const Type& part : type.parts()) parts.push_back(value_of_type(in, part));
  switch (type.kind()) {
    case TypeKind::None:
      return in.none();
    case TypeKind::Bool:
      return in.boolean({});
    case TypeKind::Int:
      return in.integer({});
    case TypeKind::Float:
      return in.real({});
    case TypeKind::Str:
      return in.string({});
    case TypeKind::Tensor:
      return in.tensor();
    case TypeKind::Device:
      return in.opaque("torch.device");
    case TypeKind::Tuple:
      return in.tuple(std::move(parts));
    case TypeKind::List:
      // In Python, torch gives a tuple where its schema says a list.
      return tuple_of(in, {std::move(parts), in.integer({})});
    default:
      return in.unknown(fmt::format("a value of type {} is not modelled", type.str()));
  }
}

Value result_of(Interpreter& in, std::span<const Signature> signatures) {
  if (signatures.empty()) return nullptr;
  const Type& result = signatures.front().result;
  const bool agree = std::ranges::all_of(
      signatures, [&](const Signature& other) { return other.result == result; });
  return agree ? value_of_result(in, result) : nullptr;
}

Value call_torch(Interpreter& in, const External& callee, const Arguments& arguments) {
  const torch::Symbol* const symbol = callee.symbol;
  if (const auto type = torch::element_type_named(callee.name))
    return legacy_tensor(in, *type, arguments);
  // We know no more of these than their types.
  const bool is_inert = callee.name.starts_with("torch.optim.") ||
                        callee.name.starts_with("torch.distributions.") ||
                        callee.name == "torch.Generator";
  if (is_inert && (symbol == nullptr || symbol->is_class)) {
    Native* const object = make_native(in, callee.name);
    if (Value validates = arguments.keyword("validate_args"); !is_absent(validates))
      object->attributes.set({"_validate_args", validates});
    return object;
  }
  if (symbol && symbol->is_class) return nullptr;
  if (Value result = operation_result(in, operation_of(in, callee, arguments))) return result;
  if (symbol == nullptr) return nullptr;
  const torch::Function& function = symbol->function;
  const std::span<const Signature> signatures = function.signatures;
  if (signatures.size() != 2 || function.dispatch_flag.empty()) return result_of(in, signatures);
  const std::vector<Parameter>& parameters = signatures[0].parameters;
  const auto position =
      std::ranges::find(parameters, function.dispatch_flag, &Parameter::name) - parameters.begin();
  const bool is_set = flag(in, arguments.get(position, function.dispatch_flag), false);
  return result_of(in, signatures.subspan(is_set ? 1 : 0, 1));
}

Value tensor_attribute(Interpreter& in, Tensor& tensor, std::string_view name) {
  if (name == "data") return alias_of(in, &tensor);
  if (name == "grad") return in.unknown("a tensor's gradient is not known");
  if (const Type* type = in.release().tensor_property(name)) return value_of_type(in, *type);
  if (!in.release().is_eager_tensor_attribute(name)) {
    // Code may have set it, which we do not record.
    return name.starts_with("__") ? nullptr
                                  : in.unknown(fmt::format("a tensor's `{}` is not known", name));
  }
  return bind_method(in, handler_value(in, Joined{"torch.Tensor.", name}), &tensor);
}

void add_tensors(Library& library) {
  library.add(
      {"torch.distributions.Distribution.sample", "torch.distributions.Distribution.rsample",
       "torch.distributions.Distribution.log_prob", "torch.distributions.Distribution.entropy"},
      [](In in, Args) -> Value { return in.tensor(); });
  library.add({"torch.Tensor.new_tensor"}, new_tensor);
  library.add({"torch.manual_seed"},
              [](In in, Args) -> Value { return in.unknown("a generator is not modelled"); });
  library.add({"torch.range"}, plain_tensor);
  library.add({"torch.result_type", "torch.promote_types"},
              [](In in, Args) -> Value { return in.make<DataType>(); });
  library.add({"torch.is_autocast_enabled", "torch.is_grad_enabled"}, return_open, Kind::Bool);
  library.add({"torch.Tensor.register_hook", "torch.Tensor.backward", "torch.cuda.manual_seed",
               "torch.cuda.manual_seed_all", "torch.cuda.synchronize", "torch._assert",
               "torch._C._log_api_usage_once", "torch.set_num_threads",
               "torch.testing.assert_close", "torch.cuda.empty_cache"},
              return_none);
  library.add({
      {"torch.Tensor", [](In in, Args a) { return legacy_tensor(in, {Element::Float}, a); }},
      {"torch.Tensor.new",
       [](In in, Args a) { return legacy_tensor(in, type_of_elements(a[0]), a.without_first()); }},
      {"torch.Tensor.half", cast<Element::Float, 2>},
      {"torch.Tensor.bfloat16", cast<Element::Float, 2>},
      {"torch.Tensor.float", cast<Element::Float, 4>},
      {"torch.Tensor.double", cast<Element::Float, 8>},
      {"torch.Tensor.byte", cast<Element::Int, 1>},
      {"torch.Tensor.short", cast<Element::Int, 2>},
      {"torch.Tensor.int", cast<Element::Int, 4>},
      {"torch.Tensor.long", cast<Element::Int, 8>},
      {"torch.Tensor.bool", cast<Element::Bool, 1>},
      {"torch.Tensor.requires_grad_", require_gradient},
      {"torch.Tensor.detach_", detach_in_place},
      {"torch.nn.Parameter", wrap<true>},
      {"torch.autograd.Variable", wrap<false>},
      {"torch.nn.Buffer", make_buffer},
      {"torch.autograd.Function.apply",
       [](In in, Args) -> Value { return in.unknown("an `autograd.Function` is not run"); }},
      {"torch.from_numpy", from_numpy},
      {"torch.meshgrid", meshgrid},
      {"torch.Tensor.numpy", to_numpy},
      {"torch.is_tensor", is_tensor, Kind::Bool},
      {"torch.device", device},
      {"torch.get_default_dtype", dtype},
      {"torch.get_default_device", device},
      {"torch.distributions.Distribution.set_default_validate_args", skip_validation},
      {"torch.nn._reduction.get_enum", reduction_number, Kind::Int},
      {"torch.spmm", [](In in, Args a) { return binary(in, ast::BinaryOp::MatMul, a[0], a[1]); }},
      {"torch.cuda.is_available", machine_fact},
      {"torch.distributed.is_available", return_open, Kind::Bool},
      {"torch.get_num_threads", return_open, Kind::Int},
      {"torch.broadcast_shapes", broadcast_shapes},
      {"torch.are_deterministic_algorithms_enabled", return_open, Kind::Bool},
      {"torch.is_deterministic_algorithms_warn_only_enabled", return_open, Kind::Bool},
      {"torch.cuda.device_count", return_open, Kind::Int},
      {"torch.nn.init.calculate_gain", return_open, Kind::Float},
      {"torch.nn.init._calculate_correct_fan", return_open, Kind::Int},
      {"torch.nn.init._calculate_fan_in_and_fan_out",
       [](In in, Args) -> Value {
         return in.tuple({in.integer({}), in.integer({})});
       }},
      {"torch.nn.modules.utils._single", fixed_tuple<1>},
      {"torch.nn.modules.utils._pair", fixed_tuple<2>},
      {"torch.nn.modules.utils._triple", fixed_tuple<3>},
      {"torch.nn.modules.utils._quadruple", fixed_tuple<4>},
      {"torch.nn.modules.utils._ntuple", tuple_maker},
      {"builtins.tuple.numel",
       [](In in, Args a) { return call(in, handler_value(in, "math.prod"), a); }},
  });
  library.add_attributes({
      {"torch.Tensor.device", device},
      {"torch.Tensor.dtype", dtype},
      {"torch.Tensor.layout", layout},
      {"torch.dtype.is_floating_point", is_floating_point, Kind::Bool},
      {"torch.device.type", return_open, Kind::Str},
      {"torch.__version__",
       [](In in, Args) -> Value { return in.string(in.version().str() + ".0"); }},
  });
}

}  // namespace scriptlint::eval
