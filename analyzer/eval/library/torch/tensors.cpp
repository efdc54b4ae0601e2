// Tensors, and the functions of torch, whose results we mostly take from their signatures.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

using Element = TensorFacts::Element;

/// Whether Python could pass this value for a parameter of this type. It errs towards yes.
bool may_pass(Value value, const Type& type) {
  if (value->is<Unknown>()) return true;
  if (type.is(TypeKind::Tensor)) return value->is<Tensor>();
  return !value->is<Tensor>() || type.contains(TypeKind::Tensor) || type.is(TypeKind::Scalar);
}

bool may_fit(const Signature& signature, const Arguments& arguments) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const bool takes_rest = std::ranges::any_of(
      parameters, [](const Parameter& parameter) { return parameter.type.is(TypeKind::List); });
  if (arguments.size() > parameters.size() && !takes_rest && !signature.is_variadic) return false;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    if (parameter.keyword_only && index < arguments.size() && !takes_rest) return false;
    Value value = arguments.get(parameter.keyword_only ? SIZE_MAX : index, parameter.name);
    if (value == nullptr && parameter.name == "self") value = arguments.keyword("input");
    if (value == nullptr && parameter.name == "dim") value = arguments.keyword("axis");
    if (value ? !may_pass(value, parameter.type) : !parameter.has_default && !arguments.open_spread)
      return false;
  }
  return std::ranges::all_of(arguments.keywords, [&](const Argument& keyword) {
    const std::string_view name = keyword.name == "axis" ? "dim" : keyword.name;
    return name != "dim" ||
           std::ranges::find(parameters, name, &Parameter::name) != parameters.end();
  });
}

Value value_of_result(Interpreter& in, const Type& result) {
  Value value = value_of_type(in, result);
  if (result.fields().empty()) return value;
  std::vector<Value> names;
  for (const std::string& field : result.fields()) names.push_back(in.string(field));
  Value cls = call(in, handler_value(in, "collections.namedtuple"),
                   {in.string("return_types"), in.list(names)});
  return call(in, cls, need_items(in, value));
}

/// The result on which the fitting overloads agree, or null. Python lacks those that the compiler
/// adds for numbers and lists.
Value eager_result(Interpreter& in, std::string_view operator_name, const Arguments& arguments) {
  const Type* result = nullptr;
  for (const Signature& signature : in.release().overloads(operator_name)) {
    const bool is_for_tensors =
        signature.result.contains(TypeKind::Tensor) ||
        std::ranges::any_of(signature.parameters, [](const Parameter& parameter) {
          return parameter.type.is(TypeKind::Tensor);
        });
    if (!is_for_tensors || !may_fit(signature, arguments)) continue;
    if (result && *result != signature.result) return nullptr;
    if (!result) result = &signature.result;
  }
  return result ? value_of_result(in, *result) : nullptr;
}

Value changed_in_place(Value value) {
  if (auto* tensor = value->as<Tensor>()) tensor->contents.numbers.reset();
  return value;
}

Value call_operator(Interpreter& in, std::string_view name, std::string_view operator_name,
                    const Arguments& arguments) {
  if (name.ends_with('_') && !name.ends_with("__") && arguments.size() > 0) {
    if (auto* tensor = arguments[0]->as<Tensor>();
        tensor &&
        (name.starts_with("resize") || name.ends_with("squeeze_") || name.starts_with('t'))) {
      tensor->contents.shape.reset();
    }
    return changed_in_place(arguments[0]);
  }
  if (Value result = array_function(in, name, in.tensor(), arguments)) return result;
  return eager_result(in, operator_name, arguments);
}

/// `torch.Tensor(2, 3)` takes sizes, and `torch.Tensor([2, 3])` data.
template <Element element>
Value legacy_tensor(Interpreter& in, const Arguments& arguments) {
  if (arguments.size() == 0) return in.tensor({element});
  const bool takes_sizes = arguments.size() > 1 || arguments[0]->is<Int>();
  Value tensor = array_function(in, takes_sizes ? "empty" : "tensor", in.tensor(), arguments);
  TensorFacts& contents = tensor->as<Tensor>()->contents;
  // A `torch.Size` gives sizes too, and we cannot tell one from a tuple.
  if (arguments[0]->is<Tuple>()) contents = {};
  contents.element = element;
  return tensor;
}

template <Element element>
Value cast(Interpreter& in, const Arguments& arguments) {
  TensorFacts contents = contents_from(in, arguments[0]);
  contents.element = element;
  return array_like(in, in.tensor(), std::move(contents));
}

TensorFacts wrapped_contents(const Arguments& arguments) {
  Value data = arguments.get(0, "data");
  return data && data->is<Tensor>() ? data->as<Tensor>()->contents : TensorFacts{};
}

Value make_buffer(Interpreter& in, const Arguments& arguments) {
  Tensor* const buffer = in.tensor(wrapped_contents(arguments));
  buffer->is_buffer = true;
  return buffer;
}

Value split(Interpreter& in, const Arguments& arguments) {
  const TensorFacts contents = contents_from(in, arguments[0]);
  const auto* const sizes = sequence_of(arguments[1]);
  if (sizes == nullptr) return tuple_of(in, {{in.tensor({contents.element})}, in.integer({})});
  std::vector<Value> parts;
  auto* const slice = in.make<Slice>();
  slice->upper = in.integer(0);
  slice->step = in.none();
  for (Value size : *sizes) {
    slice->lower = slice->upper;
    slice->upper = binary(in, ast::BinaryOp::Add, slice->lower, size);
    Value part = array_item(in, in.tensor(contents), slice);
    if (contents.shape && contents.shape->size() == 1 && !contents_of(part)->shape) {
      contents_of(part)->shape = {derived(in, Kind::Int, "split", {size})};
    }
    parts.push_back(part);
  }
  return in.tuple(std::move(parts));
}

Value meshgrid(Interpreter& in, const Arguments& arguments) {
  const size_t count = arguments.size() == 1 && !arguments[0]->is<Tensor>()
                           ? need_items(in, arguments[0]).size()
                           : arguments.size();
  return tuple_of(in, {std::vector<Value>(count, in.tensor()), arguments.open_spread});
}

Value to_numpy(Interpreter& in, const Arguments& arguments) {
  auto* const array = in.make<Array>();
  array->contents = contents_from(in, arguments[0]);
  return array;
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

Value device(Interpreter& in, const Arguments& /*arguments*/) { return in.opaque("torch.device"); }
Value dtype(Interpreter& in, const Arguments& /*arguments*/) { return in.opaque("torch.dtype"); }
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
  const std::string_view owner = std::string_view(callee.name).substr(0, callee.name.rfind('.'));
  const std::string_view name = std::string_view(callee.name).substr(owner.size() + 1);
  if (owner == "torch.Tensor")
    return call_operator(in, name, fmt::format("aten::{}", name), arguments);
  if (owner == "torch.nn.init" && !name.starts_with("_calc") && name != "calculate_gain") {
    return changed_in_place(arguments[0]);
  }
  // We know no more of these than their types.
  const bool is_inert = owner.starts_with("torch.optim") ||
                        owner.starts_with("torch.distributions") ||
                        callee.name == "torch.Generator";
  if (is_inert && name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 0)
    return in.opaque(callee.name);
  const torch::Symbol* const symbol = callee.symbol;
  if (symbol == nullptr || symbol->is_class) return nullptr;
  if (owner == "torch" || symbol->kind == torch::Symbol::Kind::Operator) {
    if (Value result = call_operator(in, name, symbol->operator_name, arguments)) return result;
  }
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
  if (name == "data") {
    // It shares the tensor's memory, so what is done to it may change the numbers.
    if (tensor.is_parameter) tensor.contents.numbers.reset();
    return in.tensor(tensor.contents);
  }
  if (name == "grad") return in.unknown("a tensor's gradient is not known");
  if (const Type* type = in.release().tensor_property(name)) return value_of_type(in, *type);
  if (!in.release().is_eager_tensor_attribute(name)) {
    // Code may have set it, which we do not record.
    return name.starts_with("__") ? nullptr
                                  : in.unknown(fmt::format("a tensor's `{}` is not known", name));
  }
  return bind_method(in, handler_value(in, fmt::format("torch.Tensor.{}", name)), &tensor);
}

void add_tensors(Library& library) {
  library.add({"torch.Tensor", "torch.FloatTensor", "torch.DoubleTensor", "torch.HalfTensor",
               "torch.cuda.FloatTensor"},
              legacy_tensor<Element::Float>);
  library.add({"torch.LongTensor", "torch.IntTensor", "torch.ByteTensor", "torch.cuda.LongTensor"},
              legacy_tensor<Element::Int>);
  library.add({"torch.BoolTensor"}, legacy_tensor<Element::Bool>);
  library.add(
      {"torch.Tensor.float", "torch.Tensor.double", "torch.Tensor.half", "torch.Tensor.bfloat16"},
      cast<Element::Float>);
  library.add({"torch.Tensor.long", "torch.Tensor.int", "torch.Tensor.short", "torch.Tensor.byte"},
              cast<Element::Int>);
  library.add({"torch.Tensor.bool"}, cast<Element::Bool>);
  library.add({"torch.Tensor.new", "torch.Tensor.new_tensor", "torch.nn.functional.pad",
               "torch.einsum", "torch.norm", "torch.Tensor.norm", "torch.range"},
              plain_tensor);
  library.add({"torch.split", "torch.Tensor.split"}, split);
  library.add({"torch.Tensor.register_hook", "torch.Tensor.backward", "torch.manual_seed",
               "torch.cuda.manual_seed", "torch.cuda.manual_seed_all", "torch.cuda.synchronize",
               "torch.save", "torch._assert", "torch._C._log_api_usage_once",
               "torch.set_num_threads", "torch.testing.assert_close", "torch.ops.load_library"},
              return_none);
  library.add({
      {"torch.nn.Parameter",
       [](In in, Args a) -> Value { return in.parameter(wrapped_contents(a)); }},
      {"torch.autograd.Variable",
       [](In in, Args a) -> Value { return in.tensor(wrapped_contents(a)); }},
      {"torch.nn.Buffer", make_buffer},
      {"torch.autograd.Function.apply",
       [](In in, Args) -> Value { return in.unknown("an `autograd.Function` is not run"); }},
      {"torch.meshgrid", meshgrid},
      {"torch.Tensor.numpy", to_numpy},
      {"torch.is_tensor", is_tensor, Kind::Bool},
      {"torch.device", device},
      {"torch.get_default_dtype", dtype},
      {"torch.cuda.is_available", machine_fact},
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
      {"torch.device.type", return_open, Kind::Str},
      {"torch.__version__",
       [](In in, Args) -> Value { return in.string(in.version().str() + ".0"); }},
  });
}

}  // namespace scriptlint::eval
