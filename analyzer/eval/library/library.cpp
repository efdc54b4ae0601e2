#include "analyzer/eval/library/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/word_list.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::eval {
namespace {

/// The packages that are never read from source.
constexpr WordList modelled_packages{
    "torch numpy typing typing_extensions collections math functools itertools os sys re abc copy"
    " enum dataclasses warnings builtins operator contextlib inspect types numbers argparse logging"
    " time random __future__ lightning pytorch_lightning"};

/// Names that stand for another in every release, with all that is under them.
constexpr std::array aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"typing_extensions", "typing"},
    {"torch.jit.Final", "typing.Final"},
    {"pytorch_lightning", "lightning"},
    {"lightning.pytorch", "lightning"},
    {"lightning.core", "lightning"},
    {"lightning.module", "lightning"},
    {"lightning.lightning", "lightning"},
    {"lightning.utilities", "lightning"},
    {"lightning.parsing", "lightning"},
});

std::string without_aliases(std::string_view written) {
  std::string name(written);
  for (const auto& [alias, meaning] : aliases) {
    if (name.starts_with(alias) && (name.size() == alias.size() || name[alias.size()] == '.')) {
      name.replace(0, alias.size(), meaning);
    }
  }
  return name;
}

bool is_exception(Interpreter& in, const External& callee) {
  if (callee.symbol) return callee.symbol->is_exception;
  return callee.facts && library_class(in, callee.name)->derives_from("builtins.BaseException");
}

Value open_result(Interpreter& in, const Model& model, const Arguments& arguments, Value missing) {
  Value result = derived(in, model.result, model.name, {missing});
  for (const Argument& argument : arguments.positional)
    result->fingerprint = mix(result->fingerprint, fingerprint_of(argument.value));
  return result;
}

Value run_model(Interpreter& in, const Model& model, const Arguments& arguments) {
  if (model.handler == return_open) {
    Value result = derived(in, model.result, model.name, {in.integer({})});
    for (const Argument& argument : arguments.positional) {
      if (argument.value->assumption)
        result = derived(in, model.result, "", {result, argument.value});
    }
    return result;
  }
  for (size_t index = 0; model.is_strict && index < arguments.size(); ++index) {
    if (is_open(*arguments[index])) return open_result(in, model, arguments, arguments[index]);
  }
  try {
    return model.handler(in, arguments);
  } catch (const NotKnown& missing) {
    return open_result(in, model, arguments, missing.value);
  }
}

Value constant_of(Interpreter& in, const torch::Symbol& symbol) {
  if (!symbol.python_type.empty()) {
    Native* const constant = make_native(in, symbol.python_type);
    constant->attributes.set({"name", in.string(symbol.name), {}});
    return constant;
  }
  if (symbol.float_value) {
    Float* const number = in.real(symbol.float_value);
    number->is_math_inf = symbol.name == "math.inf" || symbol.name == "torch.inf";
    return number;
  }
  if (symbol.int_value && symbol.type.is(TypeKind::Bool)) return in.boolean(*symbol.int_value != 0);
  return symbol.int_value ? in.integer(symbol.int_value) : value_of_type(in, symbol.type);
}

bool is_certainly_missing(Interpreter& in, std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return false;
  const std::string_view owner = name.substr(0, dot);
  const std::string_view member = name.substr(dot + 1);
  if (owner == "builtins") return !is_builtin_name(member);
  if (owner == "torch.Tensor") return !in.release().is_eager_tensor_attribute(member);
  if (member.starts_with("__")) return false;
  const torch::Symbol* const module = in.release().find(owner);
  return module && module->is_complete;
}

External* make_external(Interpreter& in, std::string_view name, const torch::Symbol* symbol) {
  auto* const external = in.make<External>();
  external->origin = {};
  external->name = name;
  external->symbol = symbol;
  external->model = library().functions.find(name);
  external->facts = class_facts(name);
  external->may_have_stand_in = may_have_stand_in(name);
  if (external->model == nullptr && symbol == nullptr && name.starts_with("torch.")) {
    const torch::Symbol* const owner = in.release().find(name.substr(0, name.rfind('.')));
    external->layer = owner ? owner->layer : nullptr;
  }
  return external;
}

/// Whether a function that we do not model may rebuild or change a model that it is given.
bool may_change_arguments(std::string_view name) {
  constexpr std::array harmless = std::to_array<std::string_view>({
      "torch.optim",
      "torch.nn.init",
      "torch.onnx",
      "torch.utils.data",
      "torch.distributions",
      "torch.cuda",
      "numpy",
      "logging",
      "os",
      "json",
      "pickle",
      "pprint",
      "inspect",
      "typing",
      "torch.testing",
      "time",
      "pathlib",
      "torch.nn.utils.clip_grad",
      "torch.autograd",
      "torch.ops",
      "torch.utils.tensorboard",
      "torch.profiler",
      "torch._C",
      "re.",
      "math",
  });
  return std::ranges::none_of(harmless,
                              [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

void Library::add(std::initializer_list<Model> models) {
  for (const Model& model : models) add({model.name}, model.handler, model.result);
}

void Library::add(std::initializer_list<std::string_view> names, Handler handler, Kind result) {
  for (const std::string_view name : names) {
    if (!functions.contains(name)) functions.add(name) = {name, handler, result};
  }
}

void Library::mark_strict(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) functions[name].is_strict = true;
}

void Library::add_attributes(std::initializer_list<Model> models) {
  for (const Model& model : models) attributes[model.name] = model;
}

const Library& library() {
  static const Library all = [] {
    Library filled;
    for (const auto add_family : {add_builtins,
                                  add_reflection,
                                  add_namespaces,
                                  add_class_tools,
                                  add_operations,
                                  add_copying,
                                  add_enums,
                                  add_dataclasses,
                                  add_inspection,
                                  add_module_hooks,
                                  add_custom_operators,
                                  add_module_changes,
                                  add_quantization,
                                  add_iteration_tools,
                                  add_numbers,
                                  add_strings,
                                  add_regular_expressions,
                                  add_containers,
                                  add_function_tools,
                                  add_records,
                                  add_system,
                                  add_stack_frames,
                                  add_os_paths,
                                  add_file_contents,
                                  add_module_files,
                                  add_source_text,
                                  add_formats,
                                  add_host,
                                  add_testing,
                                  add_numpy,
                                  add_numpy_dtypes,
                                  add_tensors,
                                  add_modules,
                                  add_module_containers,
                                  add_jit,
                                  add_archives}) {
      add_family(filled);
    }
    for (const auto* table : {&filled.functions, &filled.attributes}) {
      for (const auto& [name, model] : *table) {
        const size_t dot = name.rfind('.');
        std::vector<Library::TypeMember>& owners = filled.members[name.substr(dot + 1)];
        const std::string_view type = name.substr(0, dot);
        auto owner = std::ranges::find(owners, type, &Library::TypeMember::type);
        if (owner == owners.end()) owner = owners.insert(owner, {type});
        (table == &filled.attributes ? owner->property : owner->method) = &model;
      }
    }
    return filled;
  }();
  return all;
}

bool is_modelled_package(std::string_view name) {
  static const NameTable<bool> names = [] {
    NameTable<bool> table;
    for (const std::string_view package : modelled_packages.words()) table[package] = true;
    return table;
  }();
  return names.contains(name);
}

Value find_library_value(Interpreter& in, std::string_view dotted_name) {
  auto& cache = in.libraries().values;
  if (const Value* cached = cache.find(dotted_name)) return *cached;

  std::string name = without_aliases(dotted_name);
  if (Value value = find_stand_in(in, name)) return cache[dotted_name] = value;
  if (const Model* constant = library().attributes.find(name)) {
    // A property of a class has no value without an instance.
    const std::string_view owner = std::string_view(name).substr(0, name.rfind('.'));
    if (owner != "builtins" && class_facts(owner)) return make_external(in, name, nullptr);
    return run_model(in, *constant, {.call = in.here});
  }
  const torch::Symbol* const symbol = in.release().find(name);
  if (symbol && !library().functions.contains(name)) name = symbol->name;

  Value value = nullptr;
  if (const Value* same = cache.find(name)) {
    value = *same;
  } else if (symbol && symbol->layer) {
    value = library_class(in, name);
  } else if (symbol && symbol->kind == torch::Symbol::Kind::Constant) {
    value = constant_of(in, *symbol);
    // A number's origin is the place that reads it. A dtype is one object for all who read it.
    if (!value->is<Opaque>()) return value;
    value->origin = {};
  } else if (symbol || !is_certainly_missing(in, name)) {
    value = make_external(in, name, symbol);
  }
  for (const std::string_view key : {std::string_view(name), dotted_name}) {
    if (!cache.contains(key)) cache.add(key) = value;
  }
  return value;
}

Value find_library_value(Interpreter& in, std::string_view owner, std::string_view name) {
  return find_library_value(in, Joined{owner, ".", name});
}

Value handler_value(Interpreter& in, const HashedName& name) {
  if (Value named = in.libraries().values.get(name)) return named;
  if (Value unnamed = in.libraries().unnamed_models.get(name)) return unnamed;
  return in.libraries().unnamed_models[name] = make_external(in, name, in.release().find(name));
}

bool is_known_to_exist(const External& external) {
  return external.symbol || external.model || external.facts;
}

Value call_external(Interpreter& in, const External& callee, const Arguments& arguments) {
  const std::string_view name = callee.name;
  if (Value result =
          name.starts_with("torch.") ? call_torch_function(in, callee, arguments) : nullptr)
    return result;
  if (callee.model) return run_model(in, *callee.model, arguments);
  if (Value result = callee.may_have_stand_in ? call_stand_in(in, name, arguments) : nullptr)
    return result;
  if (callee.layer) return call_layer_method(in, *callee.layer, last_name(name), arguments);
  if (is_exception(in, callee)) return instantiate(in, *library_class(in, name), arguments);
  if (name.starts_with("torch.")) {
    if (Value result = call_torch(in, callee, arguments)) return result;
  }
  if (name.starts_with("numpy.")) {
    if (Value result = call_numpy(in, name, arguments)) return result;
  }
  Unknown* const result = in.unknown(fmt::format("`{}` is not modelled", name));
  if (may_change_arguments(name)) return call_unknown(in, *result, arguments);
  forget_callbacks(in, arguments, result->doubt);
  return result;
}

const Library::TypeMember* find_models(std::string_view type, const HashedName& name) {
  const std::vector<Library::TypeMember>* const owners = library().members.find(name);
  if (owners == nullptr) return nullptr;
  for (const Library::TypeMember& owner : *owners) {
    if (is_same_text(owner.type, type)) return &owner;
  }
  return nullptr;
}

Value property_value(Interpreter& in, const Library::TypeMember* models, Value self) {
  if (models == nullptr || models->property == nullptr) return nullptr;
  return run_model(in, *models->property, {{{self, self->origin, {}}}, {}, in.here});
}

Value method_value(Interpreter& in, const Library::TypeMember* models) {
  if (models == nullptr || models->method == nullptr) return nullptr;
  Value& method = in.libraries().handlers[models];
  if (method == nullptr) method = handler_value(in, models->method->name);
  return method;
}

int64_t need_int(Value value) {
  const auto integer = int_of(value);
  if (!integer) throw NotKnown{value};
  return *integer;
}

double need_number(Value value) {
  if (const auto number = number_of(value)) return *number;
  const TensorFacts* const contents = contents_of(value);
  if (!contents || !contents->numbers || contents->numbers->size() != 1) throw NotKnown{value};
  return contents->numbers->front();
}

const std::string& need_text(Value value) {
  const std::string* const text = text_of(value);
  if (text == nullptr) throw NotKnown{value};
  return *text;
}

Instance& need_instance(Value value) {
  auto* const instance = value->as<Instance>();
  if (instance == nullptr) throw NotKnown{value};
  return *instance;
}

std::vector<Value> need_items(Interpreter& in, Value iterable) {
  Items items = iterate(in, iterable);
  if (items.open) throw NotKnown{items.open};
  return std::move(items.values);
}

bool flag(Interpreter& in, Value value, bool otherwise) {
  return value ? truth(in, value) : otherwise;
}

Value return_none(Interpreter& in, const Arguments& /*arguments*/) { return in.none(); }

Value return_first(Interpreter& /*in*/, const Arguments& arguments) { return arguments[0]; }

Value return_identity(Interpreter& in, const Arguments& /*arguments*/) {
  return make_native(in, "function", [](const Arguments& decorated) { return decorated[0]; });
}

Value return_open(Interpreter& in, const Arguments& /*arguments*/) {
  throw NotKnown{in.integer({})};
}

}  // namespace scriptlint::eval
