// `torch.library`, and other ways in which a program tells the compiler about its own names.

#include <fmt/core.h>

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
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

}  // namespace

void add_custom_operators(Library& library) {
  library.add({"torch._jit_internal._qualified_name", "torch.jit._qualified_name"}, qualified_name,
              Kind::Str);
  library.add({"torch.compiler.disable", "torch._dynamo.disable"}, disable_compiler);
  library.add({{"_host.define_operator", define_from_text}});
}

}  // namespace scriptlint::eval
