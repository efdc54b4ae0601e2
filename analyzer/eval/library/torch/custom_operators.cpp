// How a program extends torch: operators, native libraries, `__torch_function__` and names.

#include <fmt/core.h>

#include <algorithm>
#include "analyzer/eval/explore/choices.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

/// `schema` is in full: "lab::shift(Tensor x) -> Tensor".
void define_operator(Interpreter& in, const std::string& schema) {
  std::optional<Signature> signature = torch::parse_schema(schema);
  if (!signature) return;
  std::vector<Signature>& defined = in.libraries().defined_operators;
  modify_global(in, [&defined, name = signature->name] {
    std::erase_if(defined, [&](const Signature& other) { return other.name == name; });
  });
  defined.push_back(std::move(*signature));
}

Value define_from_text(Interpreter& in, const Arguments& arguments) {
  define_operator(in, need_text(arguments[0]));
  return in.none();
}

Value qualified_name(Interpreter& in, const Arguments& arguments) {
  Value object = arguments[0];
  if (Value given = find_attribute(in, object, "_jit_override_qualname")) return given;
  const std::string& module = need_text(get_attribute(in, object, "__module__"));
  const std::string name = fmt::format("__torch__.{}{}", module == "__main__" ? "" : module + ".",
                                       need_text(get_attribute(in, object, "__name__")));
  if (auto* cls = object->as<Class>()) in.libraries().classes[name] = cls;
  return in.string(name);
}

/// The wrapper has the globals of torch's own module, which is all that the compiler sees of it.
Value disable_compiler(Interpreter& in, const Arguments& arguments) {
  Value target = arguments.get(0, "fn");
  if (is_absent(target)) return handler_value(in, "torch.compiler.disable");
  auto* const inner = target->as<Function>();
  return inner ? library_wrapper(in, *inner, "torch._dynamo.eval_frame") : target;
}

/// The value itself or an item of it, if that overrides torch's operations. May be null.
Value overrider_in(Value value) {
  const auto overrides = [](Value item) {
    return item->is<Instance>() && item->as<Instance>()->cls->find("__torch_function__");
  };
  const std::vector<Value>* const items = items_of(*value);
  if (items == nullptr) return overrides(value) ? value : nullptr;
  const auto found = std::ranges::find_if(*items, overrides);
  return found == items->end() ? nullptr : *found;
}

bool is_tensor_operation(const External& callee) {
  constexpr WordList owners{
      "torch torch.Tensor torch.functional torch.nn.functional torch.linalg torch.fft "
      "torch.special"};
  constexpr WordList others{"torch.is_tensor torch.save torch.compile torch.typename"};
  return owners.contains(std::string_view(callee.name).substr(0, callee.name.rfind('.'))) &&
         !others.contains(callee.name) && !(callee.symbol && callee.symbol->is_class);
}

/// With no environment to go by, a library that is missing here may have been built there.
Value load_native_library(Interpreter& in, const Arguments& arguments) {
  if (!in.frames().is_trying) return in.none();
  Value path = path_text(in, arguments[0]);
  const std::string* const text = text_of(path);
  const size_t slash = text && text->starts_with('/') ? text->rfind('/') : std::string::npos;
  const auto beside =
      slash == std::string::npos ? std::nullopt : entries_of(in, text->substr(0, slash));
  const bool is_there =
      beside && std::ranges::count(*beside, text->substr(slash + 1), &FolderEntry::name) > 0;
  const bool is_missing = beside && !is_there && in.project().has_search_paths();
  if (is_missing ||
      (!is_there && !choose(in, *derived(in, Kind::Bool, "loads", {path}),
                            "the native library loads", "the native library is missing")))
    raise(in, "OSError", "the library cannot be loaded");
  return in.none();
}

}  // namespace

Value call_torch_function(Interpreter& in, const External& callee, const Arguments& arguments) {
  if (callee.layer || callee.name.starts_with("torch.nn.Module.")) return nullptr;
  Value overrider = nullptr;
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given)
      overrider = overrider ? overrider : overrider_in(argument.value);
  }
  if (overrider == nullptr || !is_tensor_operation(callee)) return nullptr;
  Items positional{{}, arguments.open_spread};
  for (const Argument& argument : arguments.positional) positional.values.push_back(argument.value);
  auto* const keywords = in.make<Dict>();
  for (const Argument& keyword : arguments.keywords)
    dict_set(in, *keywords, keyword.name, keyword.value);
  return call_method(in, overrider, "__torch_function__",
                     {handler_value(in, callee.name), in.tuple({type_of(in, overrider)}),
                      tuple_of(in, std::move(positional)), keywords});
}

void add_custom_operators(Library& library) {
  library.add({"torch._jit_internal._qualified_name", "torch.jit._qualified_name"}, qualified_name,
              Kind::Str);
  library.add({"torch.compiler.disable", "torch._dynamo.disable"}, disable_compiler);
  library.add({{"_host.define_operator", define_from_text},
               {"torch.ops.load_library", load_native_library},
               {"torch.classes.load_library", load_native_library}});
}

}  // namespace scriptlint::eval
