// How a stand-in speaks of what is not known. See python/_host.pyi.

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/import_context.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/exceptions.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/project.h"

namespace scriptlint::eval {
namespace {

Value placed_like(Interpreter& in, const Arguments& arguments) {
  Value value = arguments[0];
  // Only what has just been made is the caller's to move.
  const bool is_data = value->is<Instance>() || value->is<Dict>() || is_number(value) ||
                       value->is<Str>() || value->is<None>() || items_of(*value);
  if (is_data && value->origin == in.here && arguments[1]->origin)
    value->origin = arguments[1]->origin;
  return value;
}

Value attempt(Interpreter& in, const Arguments& arguments) {
  const Arguments given = arguments.without_first().without_first();
  const Override place(in.here, arguments[0]->origin ? arguments[0]->origin : in.here);
  Value result = nullptr;
  Value outcome = contained(in, [&] { return result = call(in, arguments[1], given); });
  return result ? result : call_unknown(in, *outcome, given);
}

bool is_definition(Value value) { return value->is<Function>() || value->is<Class>(); }

std::string key_of(const Interpreter& in, Value argument) {
  if (is_definition(argument))
    return std::to_string(argument->serial) + " " + std::to_string(in.patches);
  const std::string* const text = text_of(argument);
  return text ? *text : std::to_string(need_int(argument));
}

Value once(Interpreter& in, const Arguments& arguments) {
  std::string key = need<Function>(arguments[0]).name;
  const Arguments given = arguments.without_first();
  for (const Argument& argument : given.positional) {
    key.append(1, '\0').append(key_of(in, argument.value));
  }
  if (Value known = in.libraries().results.get(key)) return known;
  const ImportContext context(in);
  return in.libraries().results[key] = call(in, arguments[0], given);
}

Value choose_way(Interpreter& in, const Arguments& arguments) {
  const std::string& description = need_text(arguments[0]);
  Value question = derived(in, Kind::Bool, "is chosen", {arguments[0]});
  return in.boolean(choose(in, *question, description, "it is not so that " + description));
}

/// What an option's `type` makes of a word.
Kind kind_made_by(Value type) {
  if (is_external(type, "builtins.int")) return Kind::Int;
  if (is_external(type, "builtins.float")) return Kind::Float;
  return is_external(type, "builtins.str") ? Kind::Str : Kind::Unknown;
}

Value assumed(Interpreter& in, const Arguments& arguments) {
  return assumed_argument(in, need_text(arguments[0]), arguments[1]->origin,
                          kind_made_by(arguments[2]));
}

Value option_default(Interpreter& in, const Arguments& arguments) {
  // The user has said how the script is run.
  if (in.libraries().command_line) return arguments[0];
  return as_input(in, need_text(arguments[1]), arguments[0], kind_made_by(arguments[2]));
}

Value is_whole(Interpreter& in, const Arguments& arguments) {
  Value value = unwrap(arguments[0]);
  if (const auto* dict = value->as<Dict>()) return in.boolean(dict->is_complete);
  return in.boolean(items_of(*value) ? sequence_of(value) != nullptr : !is_open(*value));
}

Value some_text(Interpreter& in, const Arguments& arguments) {
  return arguments.size() > 0 ? derived(in, Kind::Str, "text", {arguments[0]}) : in.string({});
}

}  // namespace

void add_host(Library& library) {
  library.add({
      {"_host.unknown", [](In in, Args a) -> Value { return in.unknown(need_text(a[0])); }},
      {"_host.give_up", [](In in, Args a) -> Value { give_up(in, need_text(a[0])); }},
      {"_host.is_unknown", [](In in, Args a) -> Value { return in.boolean(a[0]->is<Unknown>()); }},
      {"_host.is_definition",
       [](In in, Args a) -> Value { return in.boolean(is_definition(a[0])); }},
      {"_host.is_pytree_node",
       [](In in, Args a) -> Value {
         return in.boolean(a[0]->is<Class>() && a[0]->as<Class>()->is_pytree_node);
       }},
      {"_host.is_known", is_whole},
      {"_host.some_text", some_text},
      {"_host.like", placed_like},
      {"_host.attempt", attempt},
      {"_host.once", once},
      {"_host.installed_version",
       [](In in, Args a) -> Value {
         return in.string(in.project().installed_version(need_text(a[0])));
       }},
      {"_host.run_imports_naming",
       [](In in, Args a) -> Value {
         run_imports_naming(in, need_text(a[0]));
         return in.none();
       }},
      {"_host.choose", choose_way},
      {"_host.assumed", assumed},
      {"_host.calling_file",
       [](In in, Args) -> Value {
         return in.string(in.here ? std::optional(in.here.file->path()) : std::nullopt);
       }},
      {"_host.as_input", option_default},
      {"_host.may_raise",
       [](In in, Args) -> Value {
         may_raise(in);
         return in.none();
       }},
      {"_host.graph_library",
       [](In in, Args) -> Value { return graph_library_value(in, "tensorflow"); }},
      {"_host.is_trying", [](In in, Args) -> Value { return in.boolean(in.frames().is_trying); }},
  });
}

}  // namespace scriptlint::eval
