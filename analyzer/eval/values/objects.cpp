#include "analyzer/eval/values/objects.h"

#include <utility>

#include "analyzer/eval/inspect.h"
#include "analyzer/source/memo.h"
#include "analyzer/source/word_list.h"

namespace scriptlint::eval {

bool is_set_like(Value value) {
  const auto* const iterator = opaque_as<Iterator>(value);
  return opaque_as<Set>(value) || (iterator && iterator->is_view);
}

bool is_vague(Value value) {
  const auto* const opaque = value->as<Opaque>();
  return opaque && !opaque->is_native &&
         is_among(opaque->type_name, "torch.dtype torch.device torch.layout bytes complex range");
}

Iterator* make_iterator(Interpreter& in, Items items) {
  in.spend(items.values.size());
  auto* const iterator = in.make<Iterator>();
  iterator->items = std::move(items);
  return iterator;
}

Native* make_native(Interpreter& in, std::string type_name,
                    std::function<Value(const Arguments&)> call) {
  auto* const native = in.make<Native>();
  native->type_name = std::move(type_name);
  native->call = std::move(call);
  return native;
}

BoundMethod* bind_method(Interpreter& in, Value function, Value self) {
  auto* const method = in.make<BoundMethod>();
  method->function = function;
  method->self = self;
  return method;
}

Function* library_wrapper(Interpreter& in, Function& inner, std::string_view module) {
  Function* const wrapper = shallow_copy(in, inner);
  wrapper->definition = nullptr;
  wrapper->lambda = nullptr;
  wrapper->wrapped = &inner;
  wrapper->wrapper_module = module;
  return wrapper;
}

bool is_external(Value value, std::string_view name) {
  const auto* const external = value->as<External>();
  return external && external->name == name;
}

TensorFacts* contents_of(Value value) {
  if (auto* tensor = value->as<Tensor>()) return &tensor->contents;
  auto* const array = opaque_as<Array>(value);
  return array ? &array->contents : nullptr;
}

std::string python_type_name(const Object& value) {
  switch (value.kind) {
    case Kind::Unknown:
      return "unknown";
    case Kind::None:
      return "NoneType";
    case Kind::Bool:
      return value.as<Bool>()->is_numpy ? "numpy.bool" : "bool";
    case Kind::Int:
      return value.as<Int>()->is_numpy ? "numpy.int64" : "int";
    case Kind::Float:
      return "float";
    case Kind::Str:
      return "str";
    case Kind::Tuple:
      return value.as<Tuple>()->cls ? value.as<Tuple>()->cls->name : "tuple";
    case Kind::List:
      return "list";
    case Kind::Dict:
      return "dict";
    case Kind::Tensor:
      return value.as<Tensor>()->is_parameter ? "torch.nn.Parameter" : "torch.Tensor";
    case Kind::Opaque:
      return value.as<Opaque>()->type_name;
    case Kind::Function:
      return "function";
    case Kind::BoundMethod:
      return "method";
    case Kind::Property:
      return "property";
    case Kind::Class:
      return "type";
    case Kind::Instance:
      return value.as<Instance>()->cls->name;
    case Kind::Module:
      return "module";
    case Kind::External:
      return value.as<External>()->name;
    case Kind::Generic:
      return value.as<Generic>()->base;
    case Kind::JitAttribute:
      return "torch.jit.Attribute";
  }
  return {};
}

std::string_view qualified_type_name(const Object& value) {
  if (value.is<Tuple>()) return "builtins.tuple";
  if (value.is<Tensor>()) return "torch.Tensor";
  if (value.is<Int>()) return "builtins.int";
  if (value.is<Str>()) return "builtins.str";
  if (value.is<List>()) return "builtins.list";
  if (value.is<Dict>()) return "builtins.dict";
  if (value.is<None>()) return "builtins.NoneType";
  if (value.is<Float>()) return "builtins.float";
  if (value.is<Bool>() && !value.as<Bool>()->is_numpy) return "builtins.bool";
  const auto qualified = [](std::string_view name) -> std::string_view {
    static Memo<std::string> names;
    return names.get(name, [&] {
      return std::string(name.find('.') == std::string::npos ? "builtins." : "").append(name);
    });
  };
  return value.is<Opaque>() ? qualified(value.as<Opaque>()->type_name)
                            : qualified(python_type_name(value));
}

}  // namespace scriptlint::eval
