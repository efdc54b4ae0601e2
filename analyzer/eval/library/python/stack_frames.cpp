// The call stack, by which a registry learns which file called it, and Lightning its settings.

#include <algorithm>

#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"

namespace scriptlint::eval {
namespace {

struct StackFrame final : Opaque {
  StackFrame() { type_name = "frame"; }
  /// Where each frame is running, as far out as the innermost import. This one is the last.
  std::vector<Span> places;
};

Value frame_at(Interpreter& in, std::vector<Span> places, int64_t depth) {
  if (depth < 0 || depth >= std::ssize(places)) return in.unknown("this frame is not known");
  places.resize(places.size() - depth);
  in.spend(places.size());
  auto* const frame = in.make<StackFrame>();
  frame->places = std::move(places);
  return frame;
}

Value current_frame(Interpreter& in, const Arguments& arguments) {
  const Frames& frames = in.frames();
  std::vector<Span> places;
  for (size_t index = frames.first_of_import; index < frames.calls.size(); ++index)
    places.push_back(frames.calls[index].span);
  places.push_back(in.here);
  return frame_at(in, std::move(places), arguments.size() > 0 ? need_int(arguments[0]) : 0);
}

const std::string& file_of_frame(Value frame) {
  const Span place = need<StackFrame>(frame).places.back();
  if (!place) throw NotKnown{frame};
  return place.file->path();
}

Value module_of_frame(Interpreter& in, const Arguments& arguments) {
  const std::string& path = file_of_frame(arguments[0]);
  for (SourceModule* module : in.modules().all) {
    if (module->has_started && module->location.file == path) return module;
  }
  throw NotKnown{arguments[0]};
}

Value code_of_frame(Interpreter& in, const Arguments& arguments) {
  Native* const code = make_native(in, "code");
  code->attributes.set({"co_filename", in.string(file_of_frame(arguments[0]))});
  return code;
}

Value initializer_arguments(Interpreter& in, const Arguments& arguments) {
  const Class* const wanted = &need<Class>(arguments[0]);
  const auto initializes = [&](const Frames::Call& call) {
    const Scope* const scope = call.scope;
    if (!scope || scope->function->name != "__init__" || !scope->owner) return false;
    return std::ranges::count(scope->owner->mro, wanted) > 0;
  };
  const std::vector<Frames::Call>& calls = in.frames().calls;
  auto* const found = in.make<Dict>();
  auto call = std::find_if(calls.rbegin(), calls.rend(), initializes);
  for (; call != calls.rend() && initializes(*call); ++call) {
    const Scope& scope = *call->scope;
    for (const ast::Parameter& parameter : parameters_of(*scope.function).subspan(1)) {
      Value value = scope.variables.find(parameter.name.text)->value;
      if (value == nullptr) throw NotKnown{in.unknown("a parameter was deleted")};
      if (parameter.kind == ast::Parameter::Kind::VarKeywords) {
        call_method(in, found, "update", {value});
      } else if (parameter.kind != ast::Parameter::Kind::VarArgs) {
        dict_set(in, *found, parameter.name.text, value);
      }
    }
  }
  return found;
}

}  // namespace

void add_stack_frames(Library& library) {
  library.add({"sys._getframe", "inspect.currentframe"}, current_frame);
  library.add({"_host.initializer_arguments"}, initializer_arguments);
  library.add_attributes({
      {"builtins.frame.f_back",
       [](In in, Args a) { return frame_at(in, need<StackFrame>(a[0]).places, 1); }},
      {"builtins.frame.f_code", code_of_frame},
      {"builtins.frame.f_globals",
       [](In in, Args a) {
         return call(in, handler_value(in, "builtins.vars"), {module_of_frame(in, a)});
       }},
      {"builtins.frame.<module>", module_of_frame},
  });
}

}  // namespace scriptlint::eval
